"""The commands that use a knowledge base: consult, decide, explain and serve."""

import sys
from contextlib import redirect_stdout, suppress
from typing import TYPE_CHECKING

import click

from . import options, outputs, terminal

if TYPE_CHECKING:
    from ..cases.table import Format

answers = click.argument("answers", nargs=-1, metavar="[NAME=VALUE]...")


@click.command()
@options.kb
@answers
@click.option(
    "--certainty",
    type=click.FloatRange(0, 1),
    default=0.99,
    show_default=True,
    help="How sure to be that more questions would not change the verdict.",
)
@options.goal
@click.option("--resume", metavar="FILE", help="Go on from saved answers.")
@options.bad_cells
@click.option(
    "--json", "as_json", is_flag=True, help="Print the last step as JSON; the dialogue goes to standard error."
)
def consult(
    kb: str,
    answers: tuple[str, ...],
    certainty: float,
    goal: str | None,
    resume: str | None,
    bad_cells: str,
    as_json: bool,
) -> None:
    """Answer questions, and get a verdict with its reasons."""
    from . import answering, commands, repl
    from .session import Session

    session = Session(lambda: options.opened(kb, bad_cells), kb, certainty, goal, bad_cells)
    if resume:
        commands.resume(session, resume)
    if answers:
        given = session.model.read(answering.given(session.model, answers))
        session.become(
            session.answers | {name: session.model.concepts[name].answer(cell) for name, cell in given.items()}
        )
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        (repl.converse if sys.stdin.isatty() else repl.follow)(session)
    if as_json:
        terminal.emit_json(session.turn)


@click.command()
@options.kb
@answers
@click.option("--cases", metavar="FILE", help="A table of cases, or - for standard input.")
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    help="A .csv, .tsv, .xlsx or .jsonl file for the table; by default, standard output.",
)
@options.partial
@options.bad_cells
@options.as_json
@options.reading
def decide(
    kb: str,
    answers: tuple[str, ...],
    cases: str | None,
    output: str | None,
    partial: bool,
    bad_cells: str,
    as_json: bool,
    format: "Format",
) -> None:
    """Give the verdict on one case, or fill in a table of them."""
    if (cases and answers) or (output and not cases) or (output and as_json):
        raise click.UsageError("give either NAME=VALUE answers or --cases; -o goes with --cases, and without --json")
    if cases:
        outputs.check(output, kb=kb, reads=[cases])
    found = options.opened(kb, bad_cells)
    if cases is None:
        from .answering import given
        from .session import show_verdict

        decision = found.decide(given(found.engine.model, answers))
        for goal in () if as_json else decision:
            show_verdict(found.engine.model, decision, goal)
        return terminal.emit_json(decision) if as_json else None
    from ..api.tables import filled
    from ..cases import readers, writers

    if as_json:
        return terminal.emit_json(
            found.decide_many(
                readers.read(cases, found.case_files.format_for(cases, format), found.engine.model), partial, bad_cells
            )
        )
    tables = filled(found, cases, partial, bad_cells, format)
    if output:
        return writers.write_table(tables, output)
    outputs.emit_whole(writers.csv_text(tables))


@click.command()
@options.kb
@answers
@options.goal
@options.bad_cells
@options.as_json
def explain(kb: str, answers: tuple[str, ...], goal: str | None, bad_cells: str, as_json: bool) -> None:
    """Say why a case gets its verdict, and what would change it."""
    from ..wording import sentences
    from .answering import given
    from .session import show_verdict

    found = options.opened(kb, bad_cells)
    model, case = found.engine.model, given(found.engine.model, answers)
    if as_json:
        return terminal.emit_json(found.explain(case, goal))
    for name in [model.goal(goal)] if goal else model.goals:
        show_verdict(model, found.decide(case), name)
        for line in sentences.explanation(model, found.explain(case, name)):
            terminal.say(f"  {line}")


@click.command()
@options.kb
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option(
    "--host", default="127.0.0.1", show_default=True, help="The address to listen on. The service has no log-in."
)
@click.option("--workers", type=click.IntRange(1), default=1, show_default=True, help="Processes that answer requests.")
@click.option(
    "--allow-origin", "origins", multiple=True, metavar="URL", help="A web origin whose pages may call the service."
)
@click.option(
    "--allow-host",
    "hosts",
    multiple=True,
    metavar="NAME",
    help="Another host name that it answers to on 127.0.0.1, as behind a proxy.",
)
@options.bad_cells
def serve(
    kb: str, port: int, host: str, workers: int, origins: tuple[str, ...], hosts: tuple[str, ...], bad_cells: str
) -> None:
    """Serve HTTP calls and a consultation page."""
    from .serving import run

    found = options.opened(kb, bad_cells)
    with suppress(KeyboardInterrupt):
        run(found, host, port, workers, origins, hosts)


COMMANDS = (consult, decide, explain, serve)
