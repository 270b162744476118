"""The commands for networks: train, show and rules."""

import os
from typing import TYPE_CHECKING, Any

import click

from ...knowledge.words import listed
from .. import terminal
from ..terminal import say
from . import inputs, options, outputs

if TYPE_CHECKING:
    from ...api.base import KnowledgeBase
    from ...api.loading import ParsedSource
    from ...cases.table import Format


@click.command()
@options.kb
@click.argument("cases", nargs=-1)
@click.option("-o", "--output", metavar="FILE", help="The trained file; by default, the source's name with .kbz, here.")
@options.seed
@options.group
@options.time
@options.bad_cells
@options.as_json
@options.reading
def train(kb: str, cases: tuple[str, ...], output: str | None, as_json: bool, format: "Format", **how: Any) -> None:
    """Learn the weights from all the files of cases, and write a trained file."""
    from ...api import base, loading

    output = output or os.path.splitext(os.path.basename(kb))[0] + ".kbz"
    outputs.check(output, kb=kb, reads=cases)
    base.check_trained_name(output)
    source = loading.parsed_source(kb)
    if cases:
        _note_cases_left_out(source, cases)
    with terminal.progress() as progress:
        table = None
        if cases or source.case_files:
            table = source.table(cases or None, format)
        trained = loading.train(source, table, progress=progress, **how)
    trained.save(output)
    if as_json:
        terminal.emit_json(_training_summary(trained, output))
        return
    for name, report in trained.engine.training.reports.items():
        say(f"{name}: {report}")
    say(f"Wrote {output}.")


def _note_cases_left_out(source: "ParsedSource", files: tuple[str, ...]) -> None:
    """Training starts anew, which surprises someone who means to add cases to those that it has learned."""
    from ...api.case_files import same_file

    left_out = [path for path in source.named.paths if not any(same_file(path, file) for file in files)]
    trained_on_unnamed_cases = source.ready and not source.named.paths
    if left_out or trained_on_unnamed_cases:
        earlier = listed(left_out) or "the earlier cases"
        say(f"note: it learns from {listed(files)} alone; to learn from {earlier} too, give them all", err=True)


def _training_summary(kb: "KnowledgeBase", file: str) -> dict[str, Any]:
    networks = {
        name: {
            "cases": report.cases,
            "iterations": report.iterations,
            "converged": report.converged,
            "held_out": dict(report.held_out),
        }
        for name, report in kb.engine.training.reports.items()
    }
    return {"file": file, "fingerprint": kb.fingerprint, "networks": networks, "warnings": kb.warnings}


@click.command()
@options.kb
@options.answers
@click.option("--all", "everything", is_flag=True, help="Print every weight, however many.")
@options.bad_cells
@options.as_json
def show(kb: str, answers: tuple[str, ...], everything: bool, bad_cells: str, as_json: bool) -> None:
    """Print the topology, encodings and weights; for a case, each node's sums."""
    from ..repl.answers import read_arguments
    from ..report import listing, structure

    loaded = inputs.knowledge_base(kb, bad_cells)
    case = read_arguments(loaded.engine.model, answers) if answers else None
    description = structure.describe(loaded, case)
    if as_json:
        terminal.emit_json(description)
    else:
        listing.show(description, everything)


@click.command()
@options.kb
@options.cases
@options.goal
@click.option("--network", help="The network that is meant, in a fusion.")
@click.option("--most", type=click.IntRange(1), default=100, show_default=True, help="The greatest number of rules.")
@options.bad_cells
@options.seed
@options.source_output
@options.as_json
@options.reading
def rules(
    kb: str, cases: str | None, output: str | None, force: bool, as_json: bool, format: "Format", **how: Any
) -> None:
    """Read a network back as if-then rules."""
    from ...api import authoring

    outputs.check(output, kb=kb, reads=[cases])
    extraction = authoring.rules(kb, inputs.training_table(kb, cases, format), **how)
    if as_json:
        terminal.emit_json(extraction)
    if output or not as_json:
        outputs.write_source(extraction.text(outputs.spelling(output) or "yaml"), output, force)
        say(extraction.document["about"], err=True)
