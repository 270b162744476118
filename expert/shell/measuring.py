"""The commands that measure a knowledge base: evaluate, report, tune and diff."""

import os
from typing import TYPE_CHECKING, Any

import click

from ..knowledge.errors import ExpertError
from ..knowledge.words import count, listed
from . import options, outputs, terminal
from .terminal import say

if TYPE_CHECKING:
    from ..cases.table import Format


def _examining(command: options.Command) -> options.Command:
    test = click.option("--test", metavar="FILE", help="Measure on these cases, in place of cross-validation.")
    folds = click.option("--folds", type=click.IntRange(2), default=5, show_default=True)
    by = click.option("--by", metavar="COLUMN", help="Also measure each subgroup.")
    replays = click.option(
        "--consultations",
        type=click.IntRange(0),
        default=100,
        show_default=True,
        help="How many cases to replay as consultations.",
    )
    shared = (
        options.group,
        options.time,
        options.bad_cells,
        options.seed,
        options.jobs,
        options.scheduler,
        options.reading,
    )
    for option in reversed((options.kb, options.cases, test, folds, by, replays, *shared)):
        command = option(command)
    return command


def _evaluation(kb: str, cases: str | None, test: str | None, jobs: int | None, format: "Format", **how: Any) -> Any:
    from ..api import authoring

    with terminal.progress() as progress:
        tables = options.table(kb, cases, format, own=test is None), options.table(kb, test, format, own=False)
        return authoring.evaluate(kb, tables[0], test=tables[1], jobs=jobs or -1, progress=progress, **how)


@click.command()
@options.as_json
@_examining
def evaluate(as_json: bool, **how: Any) -> None:
    """Measure how good it is on held-out cases."""
    from .figures import figures

    evaluation = _evaluation(**how)
    if as_json:
        return terminal.emit_json(evaluation)
    for goal, found in evaluation.goals.items():
        say(f"{goal}, by {evaluation.method}", bold=True)
        for figure in figures(found):
            say(f"\n{figure.title}", bold=True)
            terminal.table(figure.header, figure.rows)


@click.command()
@click.option("-o", "--output", metavar="FILE", default="report.html", show_default=True)
@_examining
def report(output: str, **how: Any) -> None:
    """Write one HTML page: the network, its weights and how good it is."""
    from ..api import loading
    from ..cases.saving import write
    from .report import page

    kb, cases, format = how["kb"], how["cases"], how["format"]
    outputs.check(output, kb=kb, reads=[cases, how["test"]])
    outputs.check_kind(output, (".html", ".htm"), "a page")
    found = loading.parsed_source(kb)
    with terminal.progress() as progress:
        learning = {key: how[key] for key in ("seed", "group", "time", "bad_cells")}
        trained = found.ready or loading.train(found, options.table(kb, cases, format), progress=progress, **learning)
    write(output, page(trained, _evaluation(**how) if cases or how["test"] or found.case_files else None))
    say(f"Wrote {output}.")


def _scales(context: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> dict[str, list[list[float]]]:
    scales: dict[str, list[list[float]]] = {}
    for name, _, codes in (text.partition("=") for text in texts):
        scales.setdefault(name, []).append(options.numbers(context, parameter, codes))
    return scales


@click.command()
@options.kb
@options.cases
@click.option("--network", help="The network to tune, where several learn.")
@click.option("--rate", "rates", callback=options.numbers, metavar="A,B,…", help="Learning rates to try.")
@click.option("--momentum", "momenta", callback=options.numbers, metavar="A,B,…")
@click.option("--hidden", callback=options.numbers, metavar="A,B,…", help="Numbers of hidden nodes to try.")
@click.option(
    "--scale",
    "scales",
    multiple=True,
    callback=_scales,
    metavar="NAME=A,B,…",
    help="Other codes to try for a scale. Repeat it for more.",
)
@click.option("--iterations", type=click.IntRange(1), help="Passes over the cases; by default the source's, else 500.")
@click.option("--folds", type=click.IntRange(1), default=3, show_default=True)
@click.option("--write", is_flag=True, help="Put the winner into the source, keeping its comments.")
@options.group
@options.time
@options.bad_cells
@options.seed
@options.jobs
@options.scheduler
@options.as_json
@options.reading
def tune(
    kb: str, cases: str | None, write: bool, jobs: int | None, as_json: bool, format: "Format", **how: Any
) -> None:
    """Sweep rate, momentum, hidden nodes and scales."""
    from ..api import authoring, loading
    from ..cases import saving
    from ..language.editing import rewritten
    from .figures import score, with_interval

    how["hidden"] = [int(size) if size.is_integer() else size for size in how["hidden"]]
    if write and (not os.path.isfile(kb) or loading.parsed_source(kb).ready):
        raise ExpertError(
            f"{kb} is not a source file of your own, so nothing can be written to it\n"
            "  help: `expert convert` gives its source"
        )
    if write:
        saving.check_writable(kb)
    with terminal.progress() as progress:
        tuning = authoring.tune(kb, options.table(kb, cases, format), jobs=jobs or -1, progress=progress, **how)
    if as_json:
        terminal.emit_json(tuning)
    else:
        rows = (
            [*each["settings"].values(), score(tuning.measure, each["score"]), each["iterations"]]
            for each in tuning.rows
        )
        terminal.table([*tuning.rows[0]["settings"], tuning.measure, "iterations"], rows)
        say(
            f"The first wins. On {count(tuning.held_out['cases'], 'case')} kept out of the sweep, its "
            f"{tuning.measure} is {with_interval(tuning.measure, tuning.held_out)}."
        )
    if write:
        saving.write(kb, rewritten(loading.parsed_source(kb).source, tuning.edits))
        say(f"Wrote the winner into {kb}.", err=True)


@click.command()
@click.argument("old")
@click.argument("new")
@click.option("--cases", required=True, metavar="FILE")
@options.partial
@options.bad_cells
@options.as_json
@options.reading
def diff(old: str, new: str, cases: str, partial: bool, bad_cells: str, as_json: bool, format: "Format") -> None:
    """List the verdicts that an edit or a retraining changes."""
    from ..api import authoring
    from ..cases.readers import read

    before, after = options.opened(old, bad_cells), options.opened(new, bad_cells)
    difference = authoring.diff(
        before,
        after,
        read(cases, after.case_files.format_for(cases, format), after.engine.model),
        partial=partial,
        bad_cells=bad_cells,
    )
    if as_json:
        return terminal.emit_json(difference)
    totals = difference.to_dict()
    labelled = any(each.truth is not None for each in difference.changes)
    say(
        f"{totals['changed']:,} of {count(difference.cases, 'case')} change"
        + f": {totals['now_right']:,} now right, {totals['now_wrong']:,} now wrong" * labelled
        + "."
    )
    moves: dict[tuple[str, str, str], list[int]] = {}
    for each in difference.changes:
        moves.setdefault(
            (each.goal, before.concepts[each.goal].say(each.old), after.concepts[each.goal].say(each.new)), []
        ).append(each.row)
    if moves:
        ranked = sorted(moves.items(), key=lambda pair: -len(pair[1]))
        terminal.table(
            ("goal", "was", "is", "cases", "rows"),
            ((*move, len(rows), listed(rows, most=8)) for move, rows in ranked[:100]),
        )
        say(f"…and {len(ranked) - 100:,} other kinds of change; --json lists all." * (len(ranked) > 100))


COMMANDS = (evaluate, report, tune, diff)
