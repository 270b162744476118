"""`expert journal`: reading a journal, and keeping it up to date."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from ...knowledge.errors import ExpertError
from ...knowledge.words import count, joined, listed, suggestion
from .. import terminal
from ..terminal import say
from . import inputs, options, outputs

if TYPE_CHECKING:
    from ...api.journal import Journal
    from ...cases.journal.entries import Entry

LATEST_ENTRIES = 5  # under the summary: enough to see that recording works
FINGERPRINT_DIGITS = 8  # enough to tell one journal's versions apart


@click.command()
@click.argument("file")
@click.argument("values", nargs=-1, metavar="[GOAL=VALUE]...")
@click.option("--list", "list_all", is_flag=True, help="List every entry.")
@click.option("--show", metavar="ID", help="Show one entry, with its answers.")
@click.option("-o", "--output", metavar="FILE", help="Export every entry, to a .csv, .tsv, .xlsx or .jsonl file.")
@click.option("--outcome", metavar="ID", help="Give this entry's outcome, as GOAL=VALUE. GOAL= takes it back.")
@click.option("--delete", metavar="ID", help="Erase this entry.")
@click.option("--against", metavar="KB", help="Seek drift from its past cases, and not from the earlier entries.")
@options.bad_cells
@options.as_json
def journal(
    file: str,
    values: tuple[str, ...],
    list_all: bool,
    show: str | None,
    output: str | None,
    outcome: str | None,
    delete: str | None,
    against: str | None,
    bad_cells: str,
    as_json: bool,
) -> None:
    """Show how the advice in a journal turned out; list, export or amend it."""
    from ...api.journal import Journal

    if list_all + sum(each is not None for each in (show, output, outcome, delete, against)) > 1:
        raise click.UsageError("give only one of --list, --show, -o, --outcome, --delete and --against")
    if bool(values) != (outcome is not None):
        raise click.UsageError("an outcome is given as --outcome ID GOAL=VALUE")
    outputs.check(output, reads=[file])
    opened = Journal(file, create=False)
    if outcome is not None:
        _give_outcome(opened, outcome, values, as_json)
    elif delete is not None:
        del opened[delete]
        _confirm(f"Erased {delete}.", {"deleted": delete}, as_json)
    elif output is not None:
        _export(opened.entries(), file, output, as_json)
    elif show is not None:
        _show_entry(opened[show], as_json)
    elif list_all:
        _list(opened.entries(), as_json)
    else:
        _review(opened.entries(), against, bad_cells, as_json)


def _confirm(sentence: str, result: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        terminal.emit_json(result)
    else:
        say(sentence)


def _with_id(entry: "Entry") -> dict[str, Any]:
    return {"id": entry.id, **entry.to_dict()}


def _spoken(values: Mapping[str, Any]) -> str:
    from ...cases.writers import cell_text

    texts = {name: f"{value:.6g}" if isinstance(value, float) else cell_text(value) for name, value in values.items()}
    return ", ".join(f"{name}={text or '?'}" for name, text in texts.items())


def _verdicts(entry: "Entry") -> str:
    return _spoken({goal: verdict["value"] for goal, verdict in entry.decision.items()})


def _give_outcome(opened: "Journal", id: str, arguments: Sequence[str], as_json: bool) -> None:
    values = {}
    for argument in arguments:
        name, equals, value = argument.partition("=")
        if not equals:
            raise ExpertError(f"`{argument}` names no goal\n  help: write GOAL=VALUE")
        if name in values:
            raise ExpertError(f"the outcome gives `{name}` twice")
        values[name] = value
    entry = opened.outcome(id, values)
    _confirm(
        f"Its outcome is {_spoken(entry.outcome)}." if entry.outcome else "It has no outcome.", _with_id(entry), as_json
    )
    for name, value in entry.new_values.items():
        concept = entry.adviser.concepts[name]
        help = joined(concept.expected, suggestion(str(value), concept.vocabulary.spellings))
        say(f"note: {_spoken({name: value})} is kept, though the source had no such value; {help}", err=True)


def _export(entries: Sequence["Entry"], file: str, output: str, as_json: bool) -> None:
    from ...cases.journal.tables import exported
    from ...cases.writers import write_tables

    write_tables([(exported(entries, file), output)], private=True)
    _confirm(f"Wrote {count(len(entries), 'case')} to {output}.", {"file": output, "entries": len(entries)}, as_json)


def _show_entry(entry: "Entry", as_json: bool) -> None:
    from ...cases.journal.tables import CANNOT_SAY

    answers = {name: CANNOT_SAY if answer is None else answer for name, answer in entry.answers.items()}
    lines = [
        f"time: {entry.time}",
        f"version: {_version(entry.version, entry.fingerprint)}",
        f"answers: {_spoken(answers) or 'none'}",
        f"verdict: {_verdicts(entry)}",
        f"outcome: {_spoken(entry.outcome or {}) or 'none yet'}",
    ]
    _confirm("\n".join(lines), _with_id(entry), as_json)


def _list(entries: Sequence["Entry"], as_json: bool = False, first_row: int = 1) -> None:
    """`row` is the number by which other commands' messages name an entry."""
    if as_json:
        terminal.emit_json([_with_id(entry) for entry in entries])
        return
    rows = [
        (row, entry.id, entry.time[: len("yyyy-mm-dd")], _verdicts(entry), _spoken(entry.outcome or {}))
        for row, entry in enumerate(entries, first_row)
    ]
    terminal.table(("row", "id", "date", "verdict", "outcome"), rows)


def _version(version: str, fingerprint: str) -> str:
    digits = fingerprint[:FINGERPRINT_DIGITS]
    return f"{version} ({digits})" if version else digits


def _review(entries: Sequence["Entry"], against: str | None, bad_cells: str, as_json: bool) -> None:
    from ...authoring.monitoring import review

    found = review(entries, None if against is None else inputs.knowledge_base(against, bad_cells).engine)
    if as_json:
        terminal.emit_json(found)
        return
    say(f"{count(len(entries), 'case')} recorded, {found['outcomes']:,} with an outcome.")
    if not entries:
        return
    for goal, months in found["by_month"].items():
        _show_figures(goal, "month", [(row["month"], row) for row in months])
        versions = found["by_version"][goal]
        _show_figures(goal, "version", [(_version(row["version"], row["fingerprint"]), row) for row in versions])
    if 0 < found["outcomes"] < len(entries):
        say("  Only cases with an outcome are measured, and they may not be typical.", dim=True)
    for name, values in found["new_values"].items():
        say(f"\nOutcomes that `{name}` had no value for", bold=True)
        say("  " + listed(f"`{value}` ({n:,})" for value, n in values.items()))
        say("  Training leaves these cases out until the source has the value.", dim=True)
    _show_drift(found["drift"], f"the past cases of {against}" if against else "the earlier half of the journal")
    say("\nThe latest", bold=True)
    latest = entries[-LATEST_ENTRIES:]
    _list(latest, first_row=len(entries) - len(latest) + 1)


def _show_figures(goal: str, grouping: str, groups: Sequence[tuple[str, dict[str, Any]]]) -> None:
    from ..report.layout import NOTHING, percent, with_interval, without_empty_columns

    measure = listed(dict.fromkeys(row["measure"] for _, row in groups), "or")
    rows = [
        {
            grouping: name,
            "cases": f"{row['entries']:,}",
            "measured": f"{row['cases']:,}",
            measure: with_interval(row["measure"], row),
            "confidence": percent(row["confidence"]) if row["calibration"] else NOTHING,
            "calibration error": percent(row["calibration"]["error"]) if row["calibration"] else NOTHING,
        }
        for name, row in groups
    ]
    figure = without_empty_columns(f"{goal}, by {grouping}", rows)
    say(f"\n{figure.title}", bold=True)
    terminal.table(figure.header, figure.rows)


def _show_drift(drifts: Sequence[dict[str, Any]], reference: str) -> None:
    say(f"\nDrift from {reference}", bold=True)
    if not drifts:
        say("  No answer's frequency has changed by more than chance explains.")
        return
    rows = [
        (each["concept"], each["answer"], f"{each['cases']:,}", f"{each['share']:.0%}", f"{each['expected']:.0%}")
        for each in drifts
    ]
    terminal.table(("question", "answer", "cases", "share", "expected"), rows)
    say("  What is expected allows for the earlier answers that led to the question.", dim=True)
