"""A journal's entries as a table of cases."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...knowledge.concepts import Concept
from ...knowledge.model import Model
from ...knowledge.words import BLANKS, count, listed
from ..files import PathLike
from ..table import Column, Format, Table
from ..writers import cell_text
from .entries import Entry, has_value

ID_COLUMN = "entry_id"
NOT_ASKED = "?"  # never an empty cell, which a concept's `blank` would give a meaning
CANNOT_SAY = "cannot say"

log = logging.getLogger("expert")


def read_journal(path: PathLike, origin: str, expected: Model | None) -> Table:
    """The entries that have an outcome. Each keeps its number in the whole journal."""
    from .store import Store

    entries = Store(path).entries()
    numbers = [number for number, entry in enumerate(entries, 1) if entry.outcome]
    if not numbers:
        log.warning("%s: no entry has an outcome yet, so it gives no cases", origin)
    return replace(table_of([entry for entry in entries if entry.outcome], origin, expected), rows=numbers)


def table_of(entries: Sequence[Entry], origin: str, expected: Model | None = None) -> Table:
    """A goal's column holds the outcome, and never the verdict or a veto."""
    concepts: dict[str, list[Concept]] = {}  # by column: the concept as each version had it
    column_of: dict[str, str] = {}
    has_outcome = {name for entry in entries for name in entry.outcome or ()}
    for adviser in dict.fromkeys(entry.adviser for entry in entries):
        for name, concept in adviser.concepts.items():
            if name in adviser.asked or name in adviser.goals or name in has_outcome:
                present = concept_named(expected, name) or concept
                column_of[name] = present.name
                concepts.setdefault(present.name, [present]).append(concept)

    cases = [{column_of[name]: cell for name, cell in said_in(entry).items()} for entry in entries]
    columns: dict[str, list[Any]] = {
        ID_COLUMN: [entry.id for entry in entries],
        "entry_time": [entry.time for entry in entries],
        "entry_version": [entry.version for entry in entries],
    }
    for name, versions in concepts.items():
        not_asked, cannot_say = (_unknown_mark(usual, versions) for usual in (NOT_ASKED, CANNOT_SAY))
        columns[name] = [_cell(case.get(name, not_asked), cannot_say) for case in cases]
    rows = range(1, len(entries) + 1)
    return Table(
        list(columns), list(map(Column, columns.values())), rows, origin, Format(decimal="point"), entries=entries
    )


def said_in(entry: Entry) -> dict[str, Any]:
    """Its answers and its outcome, without the vetoes."""
    answers = {name: answer for name, answer in entry.answers.items() if name in entry.adviser.asked}
    return answers | (entry.outcome or {})


def concept_named(model: Model | None, name: str) -> Concept | None:
    """It may have been renamed, with the old name under `also`."""
    found = model.vocabulary.find(name) if model else []
    return model.concepts[model.names[found[0]]] if model and len(found) == 1 else None


def _unknown_mark(usual: str, versions: Sequence[Concept]) -> str:
    """The usual mark, unless the author has made it a value."""
    marks = (usual, *sorted(BLANKS - {""}))
    return next((mark for mark in marks if not any(each.vocabulary.find(mark) for each in versions)), "")


def _cell(answer: Any, cannot_say: str) -> Any:
    if answer is None:
        return cannot_say
    return tuple(answer) if isinstance(answer, list) else answer


def without_new_outcomes(table: Table, model: Model) -> Table:
    """Leaves out the entries whose outcome is no value of this source, and tells the author of them."""
    if table.entries is None:
        return table
    lacking = [_lacking(entry, model) if entry else {} for entry in table.entries]
    for name, values in count_values(lacking).items():
        log.warning(
            "%s: left out %s whose `%s` the source has no value for: %s; add the value, or correct the outcome",
            table.origin,
            count(values.total(), "case"),
            name,
            listed(f"`{value}` ({n:,})" for value, n in values.most_common()),
        )
    return table.take(row for row, values in enumerate(lacking) if not values) if any(lacking) else table


def _lacking(entry: Entry, model: Model) -> dict[str, Any]:
    return {
        concept.name: value
        for name, value in (entry.outcome or {}).items()
        if (concept := concept_named(model, name)) and not has_value(concept, value)
    }


def shared_entries(one: Table, other: Table) -> int:
    """How many entries are in both."""
    these, those = ({entry.id for entry in table.entries or () if entry} for table in (one, other))
    return len(these & those)


def count_values(outcomes: Iterable[Mapping[str, Any]]) -> dict[str, Counter[str]]:
    """By concept."""
    counts: dict[str, Counter[str]] = {}
    for outcome in outcomes:
        for name, value in outcome.items():
            counts.setdefault(name, Counter())[cell_text(value)] += 1
    return counts


def exported(entries: Sequence[Entry], origin: str) -> Table:
    """For a person: the table, with the advice that each entry got."""
    table = table_of(entries, origin).with_column("entry_fingerprint", [entry.fingerprint for entry in entries])
    for goal in dict.fromkeys(goal for entry in entries for goal in entry.decision):
        verdicts = [entry.decision.get(goal, {}) for entry in entries]
        table = table.with_column(f"{goal}_verdict", [verdict.get("value") for verdict in verdicts])
        table = table.with_column(f"{goal}_verdict_confidence", [verdict.get("confidence") for verdict in verdicts])
        if any(vetoes := [entry.vetoes.get(goal) for entry in entries]):
            table = table.with_column(f"{goal}_veto", vetoes)
    return table
