"""The value of information: what each unasked question would tell of the verdicts."""

from collections.abc import Sequence

import numpy as np

from ...knowledge.concepts import Answer, Array, Concept, Number, Several
from ..propagation import own_chances
from .sampling import DRAWS, Sample

LOOKED_AHEAD = 160  # answers that are tried on the networks
POOLS = 10  # into which a question's answers are pooled, so that each pool has draws enough
AMOUNT_CLASSES = 5  # into which a number goal is sorted
MOST_OUTCOMES = 40  # verdicts that are told apart
TOLD_APART = 3  # values that are named
_LEAST_CHANCE = 1e-300


def _entropy(chances: Array) -> Array:
    return -chances * np.log(np.maximum(chances, _LEAST_CHANCE))


def _outcomes(sample: Sample, goal: str) -> Array:
    """A small number for each draw's verdict."""
    cells = sample.later.cells[goal]
    if isinstance(sample.memory.model.concepts[goal], Number) and len(np.unique(cells)) > AMOUNT_CLASSES:
        step = DRAWS // AMOUNT_CLASSES
        cells = np.searchsorted(np.sort(cells)[step::step], cells)
    return np.minimum(np.unique(cells, return_inverse=True)[1], MOST_OUTCOMES)


def _joint(sample: Sample, names: Sequence[str], goal: str) -> Array:
    """(names, pools, outcomes): the chance of each answer with each verdict."""
    outcomes = _outcomes(sample, goal)
    sizes = np.array([[len(sample.answer_model.options(name).cells)] for name in names])
    pools = np.array([sample.picks[name] for name in names], np.intp) * np.minimum(sizes, POOLS) // sizes
    width = outcomes.max() + 1
    index = (np.arange(len(names))[:, None] * POOLS + pools) * width + outcomes
    totals = np.bincount(index.ravel(), np.tile(sample.weights, len(names)), len(names) * POOLS * width)
    return totals.reshape(-1, POOLS, width)


def _mutual_information(joint: Array) -> Array:
    return np.maximum(_entropy(joint.sum(1)).sum(1) + _entropy(joint.sum(2)).sum(1) - _entropy(joint).sum((1, 2)), 0)


def information(sample: Sample, names: Sequence[str]) -> Array:
    """What each question would tell of the verdicts that the whole case will get, in nats."""
    sampled = np.sum([_mutual_information(_joint(sample, names, goal)) for goal in sample.goals], axis=0)
    scores = sample.memory.scores
    if calibrated := [goal for goal in sample.goals if goal in scores and scores[goal].calibrated]:
        order = np.argsort(-sampled, kind="stable")
        answers = np.cumsum([len(sample.answer_model.options(names[at]).cells) for at in order])
        best = order[: max(2, np.searchsorted(answers, LOOKED_AHEAD))]
        sampled /= 2
        sampled[best] += _looking_ahead(sample, [names[at] for at in best], calibrated)
    return sampled


def _looking_ahead(sample: Sample, names: Sequence[str], goals: Sequence[str]) -> Array:
    """The same from the networks' own chances after each answer, which have no sampling noise."""
    concepts, options = sample.memory.model.concepts, [sample.answer_model.options(name) for name in names]
    ends = np.cumsum([0, *(len(each.cells) for each in options)])
    starts = ends[:-1]
    further = {name: concepts[name].blank(ends[-1]) for name in names}
    for name, each, start in zip(names, options, starts):
        further[name][start : start + len(each.cells)] = each.cells
    ahead = sample.memory.continued(np.zeros(ends[-1], np.intp), further)
    likely = np.concatenate([sample.posterior @ each.chances for each in options])[:, None]
    told = np.zeros(len(names))
    for goal in goals:
        chances = own_chances(ahead, goal, calibrated=False)
        if isinstance(concepts[goal], Several):
            chances = np.c_[chances, 1 - chances]
        before = _entropy(np.add.reduceat(likely * chances, starts)).sum(1)
        told += before - np.add.reduceat(likely * _entropy(chances), starts).sum(1)
    return told


def told_apart(sample: Sample, name: str, goal: Concept) -> tuple[Answer, ...]:
    """The verdicts whose chances move most with a question's answer."""
    joint = _joint(sample, [name], goal.name)[0]
    moves = abs(joint - np.outer(joint.sum(1), joint.sum(0))).sum(0)
    cells = np.unique(sample.later.cells[goal.name])
    best = np.argsort(-moves, kind="stable")[:TOLD_APART]
    return tuple(goal.answer(cells[at]) for at in best if moves[at] > moves.max() / TOLD_APART and cells[at] >= 0)
