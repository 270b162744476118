"""What the past cases with each verdict were like, and how far they themselves strayed from that."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...inference.facts import Facts
from ...inference.familiarity import levels_of
from ...knowledge.concepts import Array, Concept, Number, Word
from ...knowledge.rounding import roundest
from ...knowledge.weights import Familiarity
from ..information import round_number_between

MOST_VALUES = 100  # of an input that counts; among more, most are rare
QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)  # between which a number's ranges lie
ROUNDING_ROOM = 0.05  # of the interquartile range, by which an edge may move so as to be no one case's number
FAR_BEYOND = (0.5, 1.0)  # a number is far outside the cases' span from some round number this many spans beyond it
LEAST_CASES = 5  # for a verdict with fewer, only an answer that no case gave is surprising
USUAL_SHARE = 0.995  # of the past cases with a right verdict, which are no more surprising than is usual
MOST_FOR_FAR = 500  # nats
_SAFE_TO_SUBTRACT = 1e300


class _Counted(NamedTuple):
    table: Array  # (verdicts, levels)
    held_out: Array  # (cases,): each case's surprise, by the counts of the others


def learn_familiarity(
    goal: Word, inputs: Sequence[Concept], facts: Facts, verdicts: Array, labels: Array
) -> Familiarity | None:
    """`verdicts` are the out-of-fold cells of the goal. None if there is nothing to judge a case by."""
    tables, edges = {}, {}
    surprise = np.zeros(len(verdicts))
    for concept in inputs:
        cells = facts[concept.name]
        rows = np.flatnonzero(concept.known(cells) & goal.known(verdicts))
        if isinstance(concept, Number) and len(rows):
            edges[concept.name] = _edges(cells[rows])
            size = len(edges[concept.name]) + 1
        elif isinstance(concept, Word) and len(rows) and len(concept.values) <= MOST_VALUES:
            size = len(concept.values)
        else:
            continue
        levels = levels_of(concept, cells[rows], edges.get(concept.name))
        tables[concept.name], held_out = _count(verdicts[rows], levels, (len(goal.values), size))
        surprise[rows] += held_out
    if not tables or not (verdicts == labels).any():
        return None
    usual = max(float(np.quantile(surprise[verdicts == labels], USUAL_SHARE)), 0)
    for name in edges:
        tables[name][:, [0, -1]] += min(usual, MOST_FOR_FAR)  # one number that is far outside is enough
    for_marks = (0, 0), (0, len(goal.marks))
    return Familiarity(
        {name: np.pad(each, for_marks).astype(np.float32) for name, each in tables.items()}, edges, usual
    )


def only_where_counted(familiarity: Familiarity, goal: Word, verdicts: Array) -> Familiarity:
    """Nothing is surprising of a verdict with few cases. For a network whose profiles say what those are like."""
    is_counted = goal.bits(verdicts).sum(axis=0)[:, None] >= LEAST_CASES
    return replace(familiarity, surprises={name: table * is_counted for name, table in familiarity.surprises.items()})


def _edges(numbers: Array) -> Array:
    """The first and the last range are far outside the cases."""
    numbers = np.clip(numbers, -_SAFE_TO_SUBTRACT, _SAFE_TO_SUBTRACT)
    levels = np.unique(numbers)
    below = np.unique(np.searchsorted(levels, np.quantile(numbers, QUANTILES, method="lower")))
    room = ROUNDING_ROOM * float(np.ptp(np.quantile(numbers, [0.25, 0.75])))
    inner = sorted({_round_edge(levels[at], levels[at + 1], room) for at in below if at + 1 < len(levels)})
    near, far = np.multiply(FAR_BEYOND, (levels[-1] - levels[0]) or abs(levels[0]) or 1)
    low = round_number_between(levels[0] - far, levels[0] - near)
    return np.array([low, *inner, round_number_between(levels[-1] + near, levels[-1] + far)])


def _round_edge(below: float, above: float, room: float) -> float:
    """In the middle half of a wide gap between two cases. It may leave a narrow one."""
    middle, room = (below + above) / 2, max(room, (above - below) / 4)
    return roundest(middle, middle - room, middle + room)


def _count(verdicts: Array, levels: Array, shape: tuple[int, int]) -> _Counted:
    """Each verdict's counts are smoothed towards those of all the cases, as if by one more case."""
    counts = np.zeros(shape)
    np.add.at(counts, (verdicts, levels), 1)
    overall = (counts.sum(0) + 1 / shape[1]) / (counts.sum() + 1)
    sizes = counts.sum(1, keepdims=True)
    chances = (counts + overall) / (sizes + 1)
    expected = -(chances * np.log(chances)).sum(1, keepdims=True)
    without_itself = (np.maximum(counts - 1, 0) + overall) / np.maximum(sizes, 1)
    is_judged = sizes >= LEAST_CASES
    table = np.where(is_judged, -np.log(chances) - expected, -np.log(overall) * (counts.sum(0) == 0))
    return _Counted(table, np.where(is_judged, -np.log(without_itself) - expected, 0)[verdicts, levels])
