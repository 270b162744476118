"""Multiple imputation (Rubin, 1987): blank answers are drawn from the model of answers before a network sees them.

Why a past record is blank is not why this person cannot say. A network that saw the blanks would learn what they
went with. It meets unknown answers only through dropout, which has nothing to do with the goal.
"""

from typing import NamedTuple

import numpy as np

from ..knowledge.concepts import Array, Columns
from .task import Task


class Imputations(NamedTuple):
    """Copies of the cases with their blanks filled. The first are the cases in order; further copies follow."""

    columns: Columns  # of the inputs
    origins: Array  # (copies,): the case that each one is a copy of
    places: Array  # (draws, cases): each case's copies. One with no blank has the same copy each time


def imputations(task: Task, draws: int) -> Imputations:
    """An answer that does not apply stays so, and so does a concept of which the rules conclude nothing."""
    cases, every_row = task.cases, np.arange(task.cases.n)
    blanks = {
        each.name: blank
        for each in task.inputs
        if each.name not in task.concluded_by_rules
        and (blank := each.unknown(cases.columns[each.name])).any()
        and each.known(cases.columns[each.name]).any()
    }
    if not blanks:
        return Imputations({name: cases.columns[name] for name in task.network.inputs}, every_row, every_row[None])

    has_blank = np.logical_or.reduce(list(blanks.values()))
    gapped = np.flatnonzero(has_blank)
    origins = np.concatenate([every_row, np.tile(gapped, draws - 1)])
    places = np.tile(every_row, (draws, 1))
    places[1:, gapped] = np.arange(cases.n, len(origins)).reshape(draws - 1, len(gapped))

    columns = {name: cases.columns[name][origins] for name in task.network.inputs}
    copies = np.flatnonzero(has_blank[origins])
    drawn = task.answer_model.drawn_answers(origins[copies], task.random)
    for name, blank in blanks.items():
        columns[name][copies] = np.where(blank[origins[copies]], drawn[name], columns[name][copies])
    return Imputations(columns, origins, places)
