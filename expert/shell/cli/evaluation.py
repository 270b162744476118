"""The commands that measure a knowledge base: evaluate, report, tune and diff."""

import logging
import os
from typing import TYPE_CHECKING, Any

import click

from ...knowledge.errors import ExpertError
from ...knowledge.words import count, listed
from .. import terminal
from ..terminal import say
from . import inputs, options, outputs

if TYPE_CHECKING:
    from ...api.base import KnowledgeBase
    from ...api.loading import ParsedSource
    from ...authoring.comparison import Comparison
    from ...authoring.evaluation.validation import Evaluation
    from ...authoring.tuning.grid_search import Tuning
    from ...cases.table import Format, Table

log = logging.getLogger("expert")

LISTED_CHANGES = 100  # kinds of change, the commonest first; a person reads no more
LISTED_ROWS = 8  # for each kind: enough to look some up
LISTED_IDS = 3  # of a journal's entries, which are much longer

_evaluation_options = options.together(
    options.kb,
    options.cases,
    click.option("--test", metavar="FILE", help="Measure on these cases, in place of cross-validation."),
    click.option("--folds", type=click.IntRange(2), default=5, show_default=True),
    click.option("--by", metavar="COLUMN", help="Also measure each subgroup, and the rate of each verdict in it."),
    click.option(
        "--consultations",
        type=click.IntRange(0),
        default=100,
        show_default=True,
        help="How many cases to replay as consultations; more if some verdict would have none.",
    ),
    options.group,
    options.time,
    options.bad_cells,
    options.seed,
    options.jobs,
    options.scheduler,
    options.reading,
)


def _evaluate(kb: str, cases: str | None, test: str | None, format: "Format", **how: Any) -> "Evaluation":
    from ...api import authoring

    with terminal.progress() as progress:
        # With a test set, a format is for the files that are named, and not for the source's own.
        read_cases = inputs.training_table if test is None else inputs.named_table
        training_set = read_cases(kb, cases, format)
        test_set = inputs.named_table(kb, test, format)
        return authoring.evaluate(kb, training_set, test=test_set, progress=progress, **how)


@click.command()
@options.as_json
@_evaluation_options
def evaluate(as_json: bool, **how: Any) -> None:
    """Measure how good it is on held-out cases."""
    from ..report.figures import figures

    evaluation = _evaluate(**how)
    if as_json:
        terminal.emit_json(evaluation)
        return
    for goal, measures in evaluation.goals.items():
        say(f"{goal}, by {evaluation.method}", bold=True)
        for figure in figures(measures):
            say(f"\n{figure.title}", bold=True)
            terminal.table(figure.header, figure.rows)
            if figure.caption:
                say(f"  {figure.caption}", dim=True)


@click.command()
@click.option("-o", "--output", metavar="FILE", default="report.html", show_default=True)
@_evaluation_options
def report(output: str, kb: str, cases: str | None, test: str | None, format: "Format", **how: Any) -> None:
    """Write one HTML page: the network, its weights and how good it is."""
    from ...api import authoring, loading
    from ...cases.saving import write
    from ..report import notes
    from ..report.page import page

    outputs.check(output, kb=kb, reads=[cases, test])
    outputs.check_kind(output, (".html", ".htm"), "a page")
    with notes.collected() as noted:
        source = loading.parsed_source(kb)
        table = source.table(cases or None, format) if cases or source.case_files else None
        trained = _trained(source, table, how)
        if cases:
            _note_cases_left_out(source, cases)
        has_cases = table is not None and source.cases_to_learn(table, how["bad_cells"]) is not None
        evaluation = _evaluate(kb, cases, test, format, **how) if has_cases or test else None
        findings = authoring.check(trained, table, bad_cells=how["bad_cells"]).findings
    warnings = [f"note: {text}" for text in dict.fromkeys([*noted, *trained.warnings])]
    warnings += [f"{finding.severity}: {finding.message}" for finding in findings]
    write(output, page(trained, evaluation, warnings))
    say(f"Wrote {output}, with {count(len(warnings), 'warning')}." if warnings else f"Wrote {output}.")


def _trained(source: "ParsedSource", table: "Table | None", how: dict[str, Any]) -> "KnowledgeBase":
    """A trained file is drawn as it is. Cases that come with it are still learned, for what training warns of."""
    from ...api import loading

    if source.ready and table is None:
        return source.ready
    settings = {name: how[name] for name in ("seed", "group", "time", "bad_cells")}
    with terminal.progress() as progress:
        anew = loading.train(source, table, progress=progress, **settings)
    return source.ready or anew


def _note_cases_left_out(source: "ParsedSource", cases: str) -> None:
    from ...api.case_files import same_file

    left_out = [path for path in source.named.paths if not same_file(path, cases)]
    if left_out or (source.ready and not source.named.paths):
        log.warning("it learns from %s alone, and not from %s", cases, listed(left_out) or "the earlier cases")


def _sizes(context: click.Context, parameter: click.Parameter, text: str | None) -> list[float]:
    """A size that is not whole is passed on, for the sweep to refuse."""
    return [int(size) if size.is_integer() else size for size in options.numbers(context, parameter, text)]


def _scales(context: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> dict[str, list[list[float]]]:
    scales: dict[str, list[list[float]]] = {}
    for text in texts:
        name, _, codes = text.partition("=")
        scales.setdefault(name, []).append(options.numbers(context, parameter, codes))
    return scales


@click.command()
@options.kb
@options.cases
@click.option("--network", help="The network to tune, where several learn.")
@click.option("--rate", "rates", callback=options.numbers, metavar="A,B,…", help="Learning rates to try.")
@click.option("--momentum", "momenta", callback=options.numbers, metavar="A,B,…")
@click.option("--hidden", callback=_sizes, metavar="A,B,…", help="Numbers of hidden nodes to try.")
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
def tune(kb: str, cases: str | None, write: bool, as_json: bool, format: "Format", **how: Any) -> None:
    """Sweep rate, momentum, hidden nodes and scales."""
    from ...api import authoring, loading
    from ...cases import saving
    from ...language.editing import rewritten

    if write:
        if not os.path.isfile(kb) or loading.parsed_source(kb).ready:
            raise ExpertError(
                f"{kb} is not a source file of your own, so nothing can be written to it\n"
                "  help: `expert convert` gives its source"
            )
        saving.check_writable(kb)
    with terminal.progress() as progress:
        tuning = authoring.tune(kb, inputs.training_table(kb, cases, format), progress=progress, **how)
    if as_json:
        terminal.emit_json(tuning)
    else:
        _show_tuning(tuning)
    if write:
        saving.write(kb, rewritten(loading.parsed_source(kb).source, tuning.edits))
        say(f"Wrote the winner into {kb}.", err=True)


def _show_tuning(tuning: "Tuning") -> None:
    from ..report.layout import score, with_interval

    measure = tuning.measure
    header = [*tuning.rows[0]["settings"], measure, "iterations"]
    rows = [[*row["settings"].values(), score(measure, row["score"]), row["iterations"]] for row in tuning.rows]
    terminal.table(header, rows)
    say(
        f"The first wins. On {count(tuning.held_out['cases'], 'case')} kept out of the sweep, its "
        f"{measure} is {with_interval(measure, tuning.held_out)}."
    )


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
    from ...api import authoring
    from ...cases.journal.sharing import is_journal

    before = inputs.knowledge_base(old, bad_cells)
    after = inputs.knowledge_base(new, bad_cells)
    table = cases if is_journal(cases) else inputs.table_to_decide(after, cases, format)
    difference = authoring.diff(before, after, table, partial=partial, bad_cells=bad_cells)
    if as_json:
        terminal.emit_json(difference)
        return
    totals = difference.to_dict()
    summary = f"{totals['changed']:,} of {count(difference.cases, 'case')} change"
    if any(change.truth is not None for change in difference.changes):
        summary += f": {totals['now_right']:,} now right, {totals['now_wrong']:,} now wrong"
    say(f"{summary}.")
    if difference.changes:
        _show_changes(difference, before, after)


def _show_changes(difference: "Comparison", before: "KnowledgeBase", after: "KnowledgeBase") -> None:
    """A row for each kind of change: a goal, its old verdict and its new one."""
    rows_by_kind: dict[tuple[str, str, str], list[int | str]] = {}
    for change in difference.changes:
        old = before.concepts[change.goal].say(change.old)
        new = after.concepts[change.goal].say(change.new)
        rows_by_kind.setdefault((change.goal, old, new), []).append(change.id or change.row)
    by_id = difference.changes[0].id is not None
    commonest = sorted(rows_by_kind.items(), key=lambda pair: -len(pair[1]))[:LISTED_CHANGES]
    terminal.table(
        ("goal", "was", "is", "cases", "ids" if by_id else "rows"),
        [(*kind, len(rows), listed(rows, most=LISTED_IDS if by_id else LISTED_ROWS)) for kind, rows in commonest],
    )
    if left_out := len(rows_by_kind) - len(commonest):
        say(f"…and {left_out:,} other kinds of change; --json lists all.")
    elif by_id and any(len(rows) > LISTED_IDS for rows in rows_by_kind.values()):
        say("--json lists every id.", dim=True)
