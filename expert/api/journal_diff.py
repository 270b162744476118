"""Whose advice, among a journal's entries, a new version would change."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..authoring.comparison import Comparison, compare
from ..cases.binding import BadCells, bind, bind_questions
from ..cases.files import PathLike
from ..cases.journal.entries import Entry
from ..cases.journal.tables import table_of
from ..inference.results import Results
from ..inference.working_memory import WorkingMemory
from ..knowledge.concepts import Array
from ..knowledge.errors import ExpertError
from ..knowledge.model import Model
from .base import KnowledgeBase, rows_named
from .journal import Journal


def diff_on_journal(old: KnowledgeBase, new: KnowledgeBase, path: PathLike, bad_cells: str) -> Comparison:
    entries, origin, model = Journal(path, create=False).entries(), os.fspath(path), new.engine.model
    table = table_of(entries, origin, model)
    truths = bind(table, model, model.concluded, (), BadCells("unknown")).columns
    before, after = (_decided(kb, entries, origin, bad_cells) for kb in (old, new))
    return compare(before, after, table.rows, truths).with_ids([entry.id for entry in entries])


def _decided(kb: KnowledgeBase, entries: Sequence[Entry], origin: str, bad_cells: str) -> Results:
    """Each entry as it would be decided alone, so with its vetoes."""
    model, bad = kb.engine.model, BadCells(bad_cells)
    table = table_of(entries, origin, model)
    answers = bind_questions(table, model, partial=True, bad=bad)
    bad.report()
    with rows_named(table):
        return Results(
            WorkingMemory(kb.engine, replace(answers, partial={**answers.partial, **_vetoes(entries, model)}))
        )


def _vetoes(entries: Sequence[Entry], model: Model) -> dict[str, Array]:
    columns: dict[str, Array] = {}
    for row, entry in enumerate(entries):
        for name, text in entry.vetoes.items():
            with suppress(ExpertError):  # a value that is gone needs no ruling out
                [(goal, veto)] = model.read({name: text}).items()
                if model.takes_vetoes(goal):
                    columns.setdefault(goal, np.full(len(entries), None, object))[row] = veto
    return columns
