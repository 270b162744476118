"""The commands for sources: new, check, convert and schema."""

from typing import TYPE_CHECKING

import click

from ...knowledge.words import count, printable
from .. import terminal
from ..terminal import say
from . import inputs, options, outputs

if TYPE_CHECKING:
    from ...cases.table import Format


@click.command()
@click.argument("cases")
@click.option(
    "--goal",
    "goals",
    multiple=True,
    metavar="COLUMN",
    help="The column to conclude. Repeat it for several.",
)
@click.option(
    "--profiles", is_flag=True, help="The table has a row for each fault, and says how often it shows each sign."
)
@click.option("--groups", type=int, help="Split the inputs among this many networks, and fuse them.")
@options.source_output
@options.reading
def new(
    cases: str,
    goals: tuple[str, ...],
    profiles: bool,
    groups: int | None,
    output: str | None,
    force: bool,
    format: "Format",
) -> None:
    """Draft a knowledge base from a table of cases, or of profiles."""
    from ...api.authoring import draft

    if not goals and not profiles:
        raise click.UsageError("Missing option '--goal'. For a table of profiles, give --profiles.")
    outputs.check(output, reads=[cases])
    spelling = outputs.spelling(output) or "yaml"
    text = draft(
        cases, goals, profiles=profiles, groups=groups, spelling=spelling, folder=outputs.folder(output), format=format
    )
    outputs.write_source(text, output, force)


@click.command()
@options.kb
@options.cases
@click.option("--strict", is_flag=True, help="Exit 1 on warnings too.")
@options.bad_cells
@options.as_json
@options.reading
def check(kb: str, cases: str | None, strict: bool, bad_cells: str, as_json: bool, format: "Format") -> None:
    """Find mistakes, gaps and overlaps, and run the scenarios."""
    from ...api import authoring
    from ...language.source import SourceError

    try:
        table = inputs.training_table(kb, cases, format)
    except SourceError:
        table = None  # the check reports these faults itself
    with terminal.progress() as progress:
        checkup = authoring.check(kb, table, bad_cells=bad_cells, progress=progress)
    errors = sum(each.severity == "error" for each in checkup.findings)
    warnings = len(checkup.findings) - errors
    if as_json:
        terminal.emit_json(checkup)
    else:
        for finding in checkup.findings:
            terminal.emit(printable(f"{finding.severity}: {finding.message}\n\n"))
        say(f"{count(errors, 'error')}, {count(warnings, 'warning')}; {count(checkup.scenarios, 'scenario')} passed.")
    if errors or (strict and warnings):
        raise SystemExit(1)


@click.command()
@options.kb
@click.option(
    "--to", type=click.Choice(["yaml", "kb"]), help="By default, what the output's name says, else the other spelling."
)
@options.source_output
def convert(kb: str, to: str | None, output: str | None, force: bool) -> None:
    """Turn YAML into the DSL, or back."""
    from ...api import authoring

    outputs.check(output, kb=kb)
    text = authoring.convert(kb, to or outputs.spelling(output), folder=outputs.folder(output))
    outputs.write_source(text, output, force)


@click.command()
def schema() -> None:
    """Print the JSON Schema of the YAML, for editors."""
    from ...language.schema import json_schema

    terminal.emit_json(json_schema())
