"""The commands that make a knowledge base, and that look inside one."""

import os
from typing import TYPE_CHECKING, Any

import click

from ..knowledge.words import count, listed, printable
from . import options, outputs, terminal
from .terminal import say

if TYPE_CHECKING:
    from ..cases.table import Format


@click.command()
@click.argument("cases")
@click.option(
    "--goal",
    "goals",
    multiple=True,
    required=True,
    metavar="COLUMN",
    help="The column to conclude. Repeat it for several.",
)
@click.option("--groups", type=int, help="Split the inputs among this many networks, and fuse them.")
@options.source_output
@options.reading
def new(
    cases: str, goals: tuple[str, ...], groups: int | None, output: str | None, force: bool, format: "Format"
) -> None:
    """Draft a knowledge base from a table of cases."""
    from ..api.authoring import draft

    outputs.check(output, reads=[cases])
    folder = output and (os.path.dirname(output) or ".")
    outputs.write_source(
        draft(cases, goals, groups=groups, spelling=options.spelling(output) or "yaml", folder=folder, format=format),
        output,
        force,
    )


@click.command()
@options.kb
@options.cases
@click.option("--strict", is_flag=True, help="Exit 1 on warnings too.")
@options.bad_cells
@options.as_json
@options.reading
def check(kb: str, cases: str | None, strict: bool, bad_cells: str, as_json: bool, format: "Format") -> None:
    """Find mistakes, gaps and overlaps, and run the scenarios."""
    from ..api import authoring
    from ..language.source import SourceError

    try:
        table = options.table(kb, cases, format)
    except SourceError:
        table = None  # the check reports these faults itself
    with terminal.progress() as progress:
        checkup = authoring.check(kb, table, bad_cells=bad_cells, progress=progress)
    errors = sum(each.severity == "error" for each in checkup.findings)
    if as_json:
        terminal.emit_json(checkup)
    else:
        for finding in checkup.findings:
            terminal.emit(printable(f"{finding.severity}: {finding.message}\n\n"))
        say(
            f"{count(errors, 'error')}, {count(len(checkup.findings) - errors, 'warning')}; "
            f"{count(checkup.scenarios, 'scenario')} passed."
        )
    if errors or (strict and checkup.findings):
        raise SystemExit(1)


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
    from ..api import base, loading
    from ..api.case_files import same_file

    output = output or os.path.splitext(os.path.basename(kb))[0] + ".kbz"
    outputs.check(output, kb=kb, reads=cases)
    base.check_trained_name(output)
    found = loading.parsed_source(kb)
    left_out = [path for path in found.named.paths if not any(same_file(path, each) for each in cases)]
    if cases and (left_out or (found.ready and not found.named.paths)):
        earlier = listed(left_out) or "the earlier cases"
        say(f"note: it learns from {listed(cases)} alone; to learn from {earlier} too, give them all", err=True)
    with terminal.progress() as progress:
        table = found.table(cases or None, format) if cases or found.case_files else None
        trained = loading.train(found, table, progress=progress, **how)
    trained.save(output)
    accounts = trained.engine.training.reports
    if as_json:
        networks = {
            name: {
                "cases": each.cases,
                "iterations": each.iterations,
                "converged": each.converged,
                "held_out": dict(each.held_out),
            }
            for name, each in accounts.items()
        }
        return terminal.emit_json(
            {"file": output, "fingerprint": trained.fingerprint, "networks": networks, "warnings": trained.warnings}
        )
    for name, account in accounts.items():
        say(f"{name}: {account}")
    say(f"Wrote {output}.")


@click.command()
@options.kb
@click.argument("answers", nargs=-1, metavar="[NAME=VALUE]...")
@click.option("--all", "everything", is_flag=True, help="Print every weight, however many.")
@options.bad_cells
@options.as_json
def show(kb: str, answers: tuple[str, ...], everything: bool, bad_cells: str, as_json: bool) -> None:
    """Print the topology, encodings and weights; for a case, each node's sums."""
    from . import showing
    from .answering import given

    found = options.opened(kb, bad_cells)
    described = showing.described(found, given(found.engine.model, answers) if answers else None)
    terminal.emit_json(described) if as_json else showing.show(described, everything)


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
    from ..api import authoring

    outputs.check(output, kb=kb, reads=[cases])
    extraction = authoring.rules(kb, options.table(kb, cases, format), **how)
    if as_json:
        terminal.emit_json(extraction)
    if output or not as_json:
        outputs.write_source(extraction.text(options.spelling(output) or "yaml"), output, force)
        say(extraction.document["about"], err=True)


@click.command()
@options.kb
@click.option(
    "--to", type=click.Choice(["yaml", "kb"]), help="By default, what the output's name says, else the other spelling."
)
@options.source_output
def convert(kb: str, to: str | None, output: str | None, force: bool) -> None:
    """Turn YAML into the DSL, or back."""
    from ..api import authoring

    outputs.check(output, kb=kb)
    outputs.write_source(
        authoring.convert(kb, to or options.spelling(output), folder=output and (os.path.dirname(output) or ".")),
        output,
        force,
    )


@click.command()
def schema() -> None:
    """Print the JSON Schema of the YAML, for editors."""
    from ..language.schema import json_schema

    terminal.emit_json(json_schema())


COMMANDS = (new, check, train, show, rules, convert, schema)
