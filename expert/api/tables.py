"""Tables in, and tables out with their verdicts filled in."""

import logging
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..cases.binding import BadCells, bind_questions, column_of, goals_with_vetoes, places_of, warn_of_vetoes
from ..cases.readers import chunks, read
from ..cases.table import Format, Table
from ..inference.distinct import for_each
from ..inference.working_memory import WorkingMemory
from ..knowledge.concepts import Array, Concept, Number
from ..knowledge.errors import ExpertError
from ..knowledge.model import Model
from ..knowledge.words import count, fold, is_blank, numeral, spell
from .base import KnowledgeBase, rows_named
from .verdicts import Decisions, Verdicts

GIVEN = "given"  # the source of a label that a person gave
CONFIDENCE_STEPS = 10_000  # a confidence is written to four places
_CONFIDENCES = np.array([*(step / CONFIDENCE_STEPS for step in range(CONFIDENCE_STEPS + 1)), None], object)
log = logging.getLogger("expert")


def read_table(source: Any, **format: Any) -> Table:
    """A table that any function here takes.

    The keywords are `sheet`, `encoding`, `separator`, `header`, `decimal`, `dates`, `kind`.
    """
    found = Format(**format)
    if found.decimal not in (None, "point", "comma") or found.dates not in (None, "dmy", "mdy"):
        raise ExpertError("`decimal` is `point` or `comma`, and `dates` is `dmy` or `mdy`")
    if not isinstance(found.header, int | None):
        raise ExpertError("`header` is the number of a row, counted from 1")
    return read(source, found)


def filled(
    kb: KnowledgeBase, cases: Any, partial: bool = False, bad_cells: str = "error", format: Format | None = None
) -> Iterator[Table]:
    """The table, a piece at a time, with each goal filled in and its confidence, source, pending rules and notices."""
    return (table for table, _ in decided_pieces(kb, cases, partial, bad_cells, format))


def decided_pieces(
    kb: KnowledgeBase, cases: Any, partial: bool, bad_cells: str, format: Format | None
) -> Iterator[tuple[Table, Decisions]]:
    """Each piece that `filled` gives, with its verdicts."""
    model, bad, changed = kb.engine.model, BadCells(bad_cells), 0
    vetoed: set[str] = set()
    for table in chunks(cases, kb.case_files.format_for(cases, format), model):
        answers = bind_questions(table, model, partial, bad)
        if bad.fatal:
            continue  # to report the rest of the bad cells with these
        with rows_named(table):
            decisions = Decisions(WorkingMemory(kb.engine, answers))
        places = places_of(table, model, model.goals)
        vetoed |= goals_with_vetoes(table, model)
        for goal, verdicts in decisions.items():
            name = table.names[places[goal]] if goal in places else goal
            added = _columns(name, verdicts)
            if goal in places:
                changed += _keep_labels(table, model, model.concepts[goal], places[goal], verdicts, added)
            for column, cells in added.items():
                table = table.with_column(column, cells.tolist())
        yield table, decisions
    bad.report()
    warn_of_vetoes(vetoed)
    if changed:
        log.warning(
            "%s of an earlier run changed; to keep a label of your own, set its source to `%s`",
            count(changed, "verdict"),
            GIVEN,
        )


def _columns(name: str, verdicts: Verdicts) -> dict[str, Array]:
    steps = np.nan_to_num(np.rint(verdicts.confidence * CONFIDENCE_STEPS), nan=-1).astype(int)
    columns = {
        name: verdicts.value.astype(object),
        f"{name}_confidence": _CONFIDENCES[steps],
        f"{name}_source": verdicts.source.copy(),
        f"{name}_pending": for_each("; ".join, verdicts.pending),
        f"{name}_notices": for_each("; ".join, verdicts.notices),
    }
    if verdicts.conflict is not None:
        columns[f"{name}_conflict"] = verdicts.conflict.round(4).astype(object)
    if verdicts.bounds is not None:
        columns[f"{name}_bounds"] = np.full(len(verdicts), None, object)
        vague = np.isnan(verdicts.value)
        columns[f"{name}_bounds"][vague] = for_each(_range, *verdicts.bounds[vague].T)
    if verdicts.interval is not None and verdicts.concept in verdicts.model.networks_for:
        columns[f"{name}_interval"] = for_each(_range, *verdicts.interval.T)
    return columns


def _range(low: float, high: float) -> str | None:
    """As a partly known answer is written, so that it can be read back."""
    if math.isnan(low):
        return None if math.isnan(high) else f"<={numeral(high)}"
    return f">={numeral(low)}" if math.isnan(high) else f"{numeral(low)} to {numeral(high)}"


def _keep_labels(
    table: Table, model: Model, goal: Concept, place: int, verdicts: Verdicts, added: dict[str, Array]
) -> int:
    """Puts the labels that a person gave back over the verdicts. Gives how many earlier verdicts have changed."""
    name = table.names[place]
    cells, which = table.columns[place].coded()
    said = [not is_blank(cell) or (isinstance(cell, str) and bool(goal.vocabulary.find(cell))) for cell in cells]
    labelled = np.array(said, bool)[which]
    filled_before = any(f"{name}_{part}" in table.names for part in ("pending", "notices"))
    earlier = labelled & _from_earlier_run(table, model, f"{name}_source", filled_before)
    given = labelled & ~earlier
    for column, new in added.items() if given.any() else ():
        if column in table.names and (column == name or not filled_before):  # the label, or the user's own column
            new[given] = np.fromiter(table.columns[table.names.index(column)].cells(), object, len(table))[given]
        else:
            new[given] = GIVEN if column == f"{name}_source" else None
    if not earlier.any():
        return 0
    before, now = column_of(table, place, goal, BadCells("unknown"))[earlier], verdicts.cells[earlier]
    return int(np.sum(~np.isclose(before, now) if isinstance(goal, Number) else before != now))


def _from_earlier_run(table: Table, model: Model, column: str, filled_before: bool) -> Array:
    """Which rows name a step as their source. A column of the user's own may bear the same name."""
    if column not in table.names:
        return np.zeros(len(table), bool)
    steps = {"formula", "otherwise", *model.networks, *(rule.name for rule in model.rules)}
    steps.update(fusion.name for fusion in model.fusions.values())
    cells, which = table.columns[table.names.index(column)].coded()
    words = ["" if is_blank(cell) else spell(cell).strip() for cell in cells]
    return np.array([fold(word) not in ("", GIVEN) and (filled_before or word in steps) for word in words], bool)[which]
