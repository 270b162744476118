"""The commands that use a knowledge base: consult, decide, explain and serve."""

import sys
from collections.abc import Iterator
from contextlib import redirect_stdout, suppress
from typing import TYPE_CHECKING

import click

from ...knowledge.errors import ExpertError
from .. import terminal
from . import inputs, options, outputs

if TYPE_CHECKING:
    from ...api.base import KnowledgeBase
    from ...cases.table import Format, Table

HIGHEST_PORT = 65535


@click.command()
@options.kb
@options.answers
@click.option(
    "--certainty",
    type=click.FloatRange(0, 1),
    default=0.99,
    show_default=True,
    help="How sure to be that more questions would not change the verdict.",
)
@click.option(
    "--most",
    callback=options.whole_number,
    metavar="N",
    help="Stop at this many answers, but for those that a rule or `required` needs.",
)
@options.goal
@click.option("--resume", metavar="FILE", help="Go on from saved answers.")
@options.journal
@options.bad_cells
@click.option(
    "--json", "as_json", is_flag=True, help="Print the last step as JSON; the dialogue goes to standard error."
)
def consult(
    kb: str,
    answers: tuple[str, ...],
    certainty: float,
    most: int | None,
    goal: str | None,
    resume: str | None,
    journal: str | None,
    bad_cells: str,
    as_json: bool,
) -> None:
    """Answer questions, and get a verdict with its reasons."""
    from ..repl import commands, loop
    from ..repl.answers import read_arguments, read_strictly
    from ..repl.session import Session

    session = Session(
        lambda: _to_consult(kb, bad_cells), kb, certainty=certainty, goal=goal, most=most, bad_cells=bad_cells
    )
    if journal is not None:  # after loading, so that a mistyped name leaves no empty journal behind
        session.journal = inputs.journal(journal)
    if resume:
        commands.resume(session, resume)
    if answers:
        session.add_answers(read_strictly(session.model, read_arguments(session.model, answers)))
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        loop.run(session)
    if as_json:
        terminal.emit_json(session.turn.to_dict() | ({"id": session.record.id} if session.record.id else {}))


def _to_consult(kb: str, bad_cells: str) -> "KnowledgeBase":
    """Its first cases may come from this very consultation, so their file need not exist yet."""
    from ..repl.case_base import before_its_cases

    try:
        return inputs.knowledge_base(kb, bad_cells)
    except ExpertError:
        with terminal.progress() as progress:
            if (loaded := before_its_cases(kb, bad_cells, progress)) is None:
                raise
        return loaded


@click.command()
@options.kb
@options.answers
@click.option("--cases", metavar="FILE", help="A table of cases, or - for standard input.")
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    help="A .csv, .tsv, .xlsx or .jsonl file for the table; by default, standard output.",
)
@options.journal
@options.partial
@options.bad_cells
@options.as_json
@options.reading
def decide(
    kb: str,
    answers: tuple[str, ...],
    cases: str | None,
    output: str | None,
    journal: str | None,
    partial: bool,
    bad_cells: str,
    as_json: bool,
    format: "Format",
) -> None:
    """Give the verdict on one case, or fill in a table of them."""
    if (cases and answers) or (output and not cases) or (output and as_json):
        raise click.UsageError("give either NAME=VALUE answers or --cases; -o goes with --cases, and without --json")
    if cases:
        outputs.check(output, kb=kb, reads=[cases, journal])
    elif journal is not None:
        outputs.check(None, reads=[journal])
    loaded = inputs.knowledge_base(kb, bad_cells)
    if cases is None:
        _decide_one(loaded, answers, journal, as_json)
    elif as_json:
        decisions = loaded.decide_many(inputs.table_to_decide(loaded, cases, format), partial, bad_cells)
        if journal is None:
            terminal.emit_json(decisions)
        else:
            ids = inputs.journal(journal).record_many(loaded, decisions)
            terminal.emit_json({"ids": ids, "decision": decisions.to_dict()})
    else:
        from ...api.tables import filled
        from ...cases.writers import csv_text, write_table

        if journal is None:
            tables = filled(loaded, cases, partial, bad_cells, format)
        else:
            tables = _filled_and_recorded(loaded, cases, partial, bad_cells, format, journal)
        if output:
            write_table(tables, output)
        else:
            outputs.emit_whole(csv_text(tables))


def _filled_and_recorded(
    kb: "KnowledgeBase", cases: str, partial: bool, bad_cells: str, format: "Format", journal: str
) -> Iterator["Table"]:
    """Nothing is recorded until the output has been opened, and the whole table has been decided."""
    from ...api.tables import decided_pieces
    from ...cases.journal.tables import ID_COLUMN

    [(table, decisions)] = decided_pieces(kb, inputs.table_to_decide(kb, cases, format), partial, bad_cells, format)
    yield table.with_column(ID_COLUMN, inputs.journal(journal).record_many(kb, decisions))


def _decide_one(kb: "KnowledgeBase", answers: tuple[str, ...], journal: str | None, as_json: bool) -> None:
    from ..repl.answers import read_arguments
    from ..repl.display import show_verdict

    model = kb.engine.model
    case = read_arguments(model, answers)
    decision = kb.decide(case)
    id = None if journal is None else inputs.journal(journal).record(kb, case)
    if as_json:
        terminal.emit_json(decision if id is None else {"id": id, "decision": decision.to_dict()})
        return
    for goal in decision:
        show_verdict(model, decision, goal)
    if id is not None:
        terminal.say(f"Kept in {journal} as {id}")


@click.command()
@options.kb
@options.answers
@options.goal
@options.bad_cells
@options.as_json
def explain(kb: str, answers: tuple[str, ...], goal: str | None, bad_cells: str, as_json: bool) -> None:
    """Say why a case gets its verdict, and what would change it."""
    from ..repl.answers import read_arguments
    from ..repl.display import show_explanation, show_verdict

    loaded = inputs.knowledge_base(kb, bad_cells)
    model = loaded.engine.model
    case = read_arguments(model, answers)
    if as_json:
        terminal.emit_json(loaded.explain(case, goal))
        return
    goals = (model.goal(goal),) if goal else model.goals
    decision = loaded.decide(case)
    for name in goals:
        show_verdict(model, decision, name)
        show_explanation(loaded, case, name)


@click.command()
@options.kb
@click.option("--port", type=click.IntRange(0, HIGHEST_PORT), default=8000, show_default=True)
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
@click.option("--journal", metavar="FILE", help="Add /record and /outcome, which keep cases in this journal.")
@options.bad_cells
def serve(
    kb: str,
    port: int,
    host: str,
    workers: int,
    origins: tuple[str, ...],
    hosts: tuple[str, ...],
    journal: str | None,
    bad_cells: str,
) -> None:
    """Serve HTTP calls and a consultation page."""
    from ..web import server

    loaded = inputs.knowledge_base(kb, bad_cells)
    if journal is not None:
        inputs.journal(journal)  # so that a fault in it stops the command, and not each worker
    with suppress(KeyboardInterrupt):
        server.run(loaded, host=host, port=port, workers=workers, origins=origins, hosts=hosts, journal=journal)
