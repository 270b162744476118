"""When two verdicts are the same. Consulting, explaining, checking, comparing and evaluating all ask here."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..knowledge.concepts import Answer, Array, Concept, Number
from ..knowledge.concepts.partial import AGREEMENT
from .engine import Engine
from .spread import central_range
from .working_memory import WorkingMemory

# By how much a number that rests on a network may move. The two are alike where there are no outliers, since the
# middle nine tenths of the amounts then take about two thirds of their span.
SHARE_OF_CENTRAL_RANGE = 0.075
SHARE_OF_DECLARED_RANGE = 0.05  # where there are no past amounts
AS_SHOWN = 1e-6  # numbers that are typed, or come from other weights, agree at most to the six digits that are shown


def tolerance(engine: Engine, concept: Concept) -> float:
    """How far a number may move and count as the same: as the author says; else not at all, unless it is learned."""
    if concept.tolerance is not None or not isinstance(concept, Number) or not engine.model.learned(concept.name):
        return concept.tolerance or 0.0
    if (usual := central_range(engine.training.tallies.get(concept.name))) is not None:
        return usual * SHARE_OF_CENTRAL_RANGE
    low, high = concept.range or (0, 0)
    return (high - low) * SHARE_OF_DECLARED_RANGE


def _near(these: Any, those: Any, tolerance: float, precision: float) -> Any:
    return abs(these - those) <= tolerance + precision * abs(those)


def same_cells(concept: Concept, these: Array, those: Array, tolerance: float, precision: float = AGREEMENT) -> Array:
    """Two cases with no verdict are the same, whatever the reason."""
    known, also_known = concept.known(these), concept.known(those)
    if isinstance(concept, Number):
        equal = _near(np.where(known, these, 0), np.where(also_known, those, 0), tolerance, precision)
    else:
        equal = these == those
    return np.where(known & also_known, equal, known == also_known)


def same_answer(this: Answer, that: Answer, tolerance: float = 0) -> bool:
    """In concept terms, as between two knowledge bases. Several values may stand in any order."""
    if isinstance(this, float) and isinstance(that, float):
        return _near(this, that, tolerance, AS_SHOWN)
    return set(this) == set(that) if isinstance(this, tuple) and isinstance(that, tuple) else this == that


def same_verdicts(now: WorkingMemory, rows: Array, later: WorkingMemory, goal: str, exactly: bool = False) -> Array:
    """For each case of `later`: whether its verdict is that of the case of `now` that `rows` names.

    Where values are ranked, their order is part of the verdict. `exactly` allows only the author's own tolerance.
    """
    concept = now.model.concepts[goal]
    allowed = (concept.tolerance or 0) if exactly else tolerance(now.engine, concept)
    same = same_cells(concept, now.cells[goal][rows], later.cells[goal], allowed)
    ranked = now.ranked(goal)
    return same if ranked is None else same & (ranked[rows] == later.ranked(goal))


def cost_of_change(now: WorkingMemory, rows: Array, later: WorkingMemory, goals: Sequence[str]) -> Array:
    """What it would cost to have given the verdicts of `now` in each case of `later`: 0 where they are the same."""
    costs = np.zeros(later.n)
    for goal in goals:
        concept, cost = now.model.concepts[goal], 1.0 - same_verdicts(now, rows, later, goal)
        if concept.mistakes:
            said, true = now.cells[goal][rows], later.cells[goal]
            both = concept.known(said) & concept.known(true)
            cost[both] = concept.costs[said[both], true[both]]
        costs = np.maximum(costs, cost)
    return costs


def changed(now: WorkingMemory, rows: Array, later: WorkingMemory, goals: Sequence[str]) -> Array:
    return ~np.logical_and.reduce([same_verdicts(now, rows, later, goal) for goal in goals])
