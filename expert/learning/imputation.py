"""Multiple imputation (Rubin, 1987): blank answers are drawn from the model of answers before a network sees them.

Why a past record is blank is not why this person cannot say. A network that saw the blanks would learn what they
went with. It meets unknown answers only through dropout, which has nothing to do with the goal.
"""

from typing import NamedTuple

import numpy as np

from ..inference.networks.encoder import Encoder
from ..inference.networks.forward import forward
from ..knowledge.concepts import Array, Columns
from ..knowledge.weights import Weights
from .losses import matched_loss
from .task import Task

DRAWS_TO_PICK_FROM = 12  # for each copy; enough that one usually bears out the label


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
    gaps = {name: blank[origins[copies]] for name, blank in blanks.items()}
    for name, cells in _filled(task, origins[copies], gaps).items():
        columns[name][copies] = cells
    return Imputations(columns, origins, places)


def share_blank(task: Task) -> float:
    """Of all the inputs' cells."""
    return float(np.mean([each.unknown(task.cases.columns[each.name]).mean() for each in task.inputs]))


def _filled(task: Task, rows: Array, gaps: Columns) -> dict[str, Array]:
    """The inputs of these cases. An earlier network picks among several draws, by how each bears out the label."""
    own = task.cases.take(rows).columns

    def draw() -> dict[str, Array]:
        drawn = task.answer_model.drawn_answers(rows, task.random)
        return {
            name: np.where(gaps[name], drawn[name], own[name]) if name in gaps else own[name]
            for name in task.network.inputs
        }

    if task.earlier is None:
        return draw()
    picked, best = draw(), np.full(len(rows), -np.inf)
    for tried in (draw() for _ in range(DRAWS_TO_PICK_FROM)):
        luck = task.random.gumbel(size=len(rows)) - _losses(task, task.earlier, rows, tried)  # picks by likelihood
        picked = {name: np.where(luck > best, tried[name], cells) for name, cells in picked.items()}
        best = np.maximum(best, luck)
    return picked


def _losses(task: Task, weights: Weights, rows: Array, inputs: Columns) -> Array:
    """(rows,): how badly a network takes each case's label, given these inputs."""
    sums = forward(weights.layers, Encoder(task.concepts, weights.encodings, np.float32).many(inputs))
    targets, labelled = (each(weights.heads, np.float32)[rows] for each in (task.targets, task.labelled))
    by_head = [
        matched_loss(head.activation, sums[:, head.nodes], targets[:, head.nodes]) * labelled[:, head.start]
        for head in weights.heads
    ]
    return np.sum(by_head, axis=0)
