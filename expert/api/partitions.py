"""Filling in a Dask data frame, a partition at a time."""

from dataclasses import replace
from typing import Any

from ..cases.binding import BadCells, column_of, places_of
from ..cases.readers import read
from ..cases.table import Column, Table
from ..cases.writers import cell_text
from ..knowledge.concepts import Number
from ..knowledge.errors import ExpertError
from .base import KnowledgeBase
from .tables import filled


def decide_partitions(kb: KnowledgeBase, frame: Any, partial: bool = False, bad_cells: str = "error") -> Any:
    """A Dask data frame with the verdicts added, as `expert decide --cases` adds them.

    Nothing runs until it is computed.
    """
    if not hasattr(frame, "map_partitions"):
        raise ExpertError(f"this {type(frame).__name__} is not a Dask data frame\n  help: use `decide_many`")
    how = {"kb": kb, "partial": partial, "bad_cells": bad_cells, "from_zero": frame.divisions[0] == 0}
    return frame.map_partitions(_decide_partition, **how, meta=_decide_partition(frame._meta, **how))


def _numbered(frame: Any, from_zero: bool, partition: int) -> Table:
    """Its rows are counted through the whole frame where the index shows how; else the partition is named."""
    table, index = read(frame), frame.index
    counts = len(index) and index.dtype.kind in "iu" and index.is_unique and index[-1] - index[0] == len(index) - 1
    if from_zero and counts:
        return replace(table, rows=range(int(index[0]) + 1, int(index[-1]) + 2))
    return replace(table, origin=f"partition {partition} of the table")


def _decide_partition(
    frame: Any, kb: KnowledgeBase, partial: bool, bad_cells: str, from_zero: bool, partition_info: Any = None
) -> Any:
    import pandas

    partition = partition_info["number"] if partition_info else 0
    (table,) = filled(kb, _numbered(frame, from_zero, partition), partial, bad_cells)
    goals = {place: kb.concepts[goal] for goal, place in places_of(table, kb.engine.model, kb.goals).items()}
    frame = frame.copy()
    for place, (name, column) in enumerate(zip(table.names, table.columns)):
        if type(column) is not Column:  # the frame's own columns are read in place, and the others are the new ones
            continue
        if place in goals and isinstance(goals[place], Number):
            bad = BadCells(bad_cells)
            frame[name] = column_of(table, place, replace(goals[place], range=None, whole=False), bad)
            bad.report()
        elif place not in goals and name.endswith(("_confidence", "_conflict")):
            frame[name] = pandas.Series(column.cells(), frame.index, float)
        else:
            texts = [None if cell is None else cell_text(cell) for cell in column.cells()]
            frame[name] = pandas.Series(texts, frame.index, "string")
    return frame
