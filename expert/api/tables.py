"""Tables in, and tables out with their verdicts filled in."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..cases.binding import BadCells, bind, places_of
from ..cases.readers import chunks, read
from ..cases.table import Column, Format, Table
from ..inference.distinct import for_each
from ..inference.run import Run
from ..inference.verdicts import Decisions, Verdicts
from ..knowledge.concepts import Concept
from ..knowledge.errors import ExpertError
from ..knowledge.words import is_blank
from .base import KnowledgeBase, rows_named

_CONFIDENCES = np.array([*(round(step / 1e4, 4) for step in range(10_001)), None], object)


def read_table(source: Any, **format: Any) -> Table:
    """A table that any function here takes.

    The keywords are `sheet`, `encoding`, `separator`, `decimal`, `dates`, `kind`.
    """
    found = Format(**format)
    if found.decimal not in (None, "point", "comma") or found.dates not in (None, "dmy", "mdy"):
        raise ExpertError("`decimal` is `point` or `comma`, and `dates` is `dmy` or `mdy`")
    return read(source, found)


def filled(
    kb: KnowledgeBase, cases: Any, partial: bool = False, bad_cells: str = "error", format: Format | None = None
) -> Iterator[Table]:
    """The table, a piece at a time, with each goal filled in and its confidence, source, pending rules and notices."""
    model, bad = kb.engine.model, BadCells(bad_cells)
    for table in chunks(cases, format, model):
        columns = bind(table, model, model.asked, () if partial else model.asked, bad)
        if bad.fatal:
            continue  # to report the rest of the bad cells with these
        with rows_named(table):
            decisions = Decisions(Run(kb.engine, columns, len(table)))
        places = places_of(table, model, model.goals)
        for goal, verdicts in decisions.items():
            table = _with_verdicts(table, model.concepts[goal], verdicts, places.get(goal))
        yield table
    bad.report()


def _with_verdicts(table: Table, goal: Concept, verdicts: Verdicts, place: int | None) -> Table:
    name = goal.name if place is None else table.names[place]
    steps = np.nan_to_num(np.rint(verdicts.confidence * 1e4), nan=-1).astype(int)
    added = {
        name: verdicts.value.astype(object),
        f"{name}_confidence": _CONFIDENCES[steps],
        f"{name}_source": verdicts.source.copy(),
        f"{name}_pending": for_each("; ".join, verdicts.pending),
        f"{name}_notices": for_each("; ".join, verdicts.notices),
    }
    if verdicts.conflict is not None:
        added[f"{name}_conflict"] = verdicts.conflict.round(4).astype(object)
    if place is not None:
        cells, which = table.columns[place].coded()
        labelled = np.array(
            [not is_blank(cell) or (isinstance(cell, str) and bool(goal.vocabulary.find(cell))) for cell in cells], bool
        )[which]
        for column, new in added.items() if labelled.any() else ():
            old = table.columns[table.names.index(column)].cells() if column in table.names else None
            new[labelled] = (
                np.fromiter(old, object, len(table))[labelled]
                if old is not None
                else "given"
                if column == f"{name}_source"
                else None
            )
    for column, new in added.items():
        table = table.with_column(column, new.tolist())
    return table


def decide_partitions(kb: KnowledgeBase, frame: Any, partial: bool = False, bad_cells: str = "error") -> Any:
    """A Dask data frame with the verdicts added, as `expert decide --cases` adds them.

    Nothing runs until it is computed.
    """
    if not hasattr(frame, "map_partitions"):
        raise ExpertError(f"this {type(frame).__name__} is not a Dask data frame\n  help: use `decide_many`")
    meta = _decide_partition(frame._meta, kb, partial, bad_cells)
    return frame.map_partitions(_decide_partition, kb=kb, partial=partial, bad_cells=bad_cells, meta=meta)


def _decide_partition(frame: Any, kb: KnowledgeBase, partial: bool, bad_cells: str) -> Any:
    import pandas

    (table,) = filled(kb, frame, partial, bad_cells)
    goals = {
        table.names[place]: kb.concepts[goal] for goal, place in places_of(table, kb.engine.model, kb.goals).items()
    }
    frame = frame.copy()
    for name, column in zip(table.names, table.columns):
        if type(column) is Column:  # the frame's own columns are read in place, and these are the new ones
            number = goals[name].kind == "number" if name in goals else name.endswith(("_confidence", "_conflict"))
            frame[name] = pandas.Series(column.cells(), frame.index, float if number else object)
    return frame
