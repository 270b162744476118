"""Calibrating the risk of stopping: held-out cases are replayed as consultations, and what the draws foretold at the
stop is compared with what all the answers then gave.

These consultations stop much sooner than real ones. At the usual certainty a verdict changes too seldom to count.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...inference.answer_model import weight_for_share
from ...inference.consultation.sampling import class_posterior, draw_classes
from ...inference.consultation.stopping import gained_values
from ...inference.engine import Engine
from ...inference.sameness import changed
from ...inference.working_memory import WorkingMemory
from ...knowledge.answers import Answers
from ...knowledge.concepts import Array, Concept

MOST_CASES = 1000  # that are replayed, over all the folds
CHECKED_AFTER = (1, 2, 3, 4, 6, 8, 12, 16)  # so many questions
DRAWS = 32  # continuations at each of those
HASTY_RISK = 0.05  # under which these consultations stop
PRIOR_CHANGES = 6.0  # the changes' worth of evidence that the draws foretell rightly
LEAST_FACTOR, MOST_FACTOR = 0.9, 5  # stopping too soon does more harm than asking too much


class HeldOut(NamedTuple):
    engine: Engine  # which has learned nothing from these cases
    answers: Answers
    turns: dict[str, Array]  # by question: when each case is asked it


class Changes(NamedTuple):
    """Each is (1 + values,): of any verdict, and then to each value of each goal."""

    real: Array
    foretold: Array


class RiskFactors(NamedTuple):
    overall: float
    by_value: dict[str, Array]  # by goal, (values,)


def risk_factors(folds: Sequence[HeldOut], goals: Sequence[Concept], random: np.random.Generator) -> RiskFactors:
    """How many times as often verdicts really changed as the draws foretold. A value's is shrunk to the overall one."""
    sizes = [1, *(len(goal.values) for goal in goals)]
    real, foretold = np.zeros((2, sum(sizes)))
    for changes in (each for fold in folds for each in _at_the_stops(fold, goals, random)):
        real += changes.real
        foretold += changes.foretold
    overall = (real[0] + PRIOR_CHANGES) / (foretold[0] + PRIOR_CHANGES)
    factors = np.r_[overall, (real[1:] + PRIOR_CHANGES * overall) / (foretold[1:] + PRIOR_CHANGES)]
    (overall,), *by_value = np.split(np.clip(factors, LEAST_FACTOR, MOST_FACTOR), np.cumsum(sizes)[:-1])
    return RiskFactors(float(overall), {goal.name: each for goal, each in zip(goals, by_value)})


def rarity_weights(goal: Concept, verdicts: Array) -> Array:
    """(values,), from the verdicts that the cases get. A value that none gets is taken to have half a case."""
    return weight_for_share(np.maximum(goal.bits(verdicts).sum(0), 0.5) / len(verdicts))


def _at_the_stops(fold: HeldOut, goals: Sequence[Concept], random: np.random.Generator) -> Iterator[Changes]:
    engine, concepts = fold.engine, fold.engine.model.concepts
    going = np.arange(fold.answers.n)
    for questions in (each for each in CHECKED_AFTER if each < len(fold.turns)):
        whole = fold.answers.take(going)
        unasked = {name: turns[going] >= questions for name, turns in fold.turns.items()}
        hidden = {name: (cases, concepts[name].marks.unknown) for name, cases in unasked.items()}
        early = WorkingMemory(engine, whole.changed(concepts, hidden), strict=False)

        classes, weights = draw_classes(class_posterior(early), engine.answer_model.rarity, DRAWS)
        drawn = engine.answer_model.draw_cells(list(unasked), classes.ravel(), random)
        rows = np.arange(early.n).repeat(DRAWS)
        foretold = _changes(early, rows, early.continued(rows, drawn), goals).reshape(early.n, DRAWS, -1)
        foretold = foretold * weights[..., None]
        real = _changes(early, np.arange(early.n), WorkingMemory(engine, whole, strict=False), goals)

        # Half of the draws decide the stop and the other half foretell, or luck in the draws would pass for bias.
        stops = 2 * foretold[:, ::2, 0].sum(1) < HASTY_RISK
        yield Changes(real[stops].sum(0), 2 * foretold[stops, 1::2].sum((0, 1)))
        if not (going := going[~stops]).size:
            return


def _changes(now: WorkingMemory, rows: Array, later: WorkingMemory, goals: Sequence[Concept]) -> Array:
    """(continuations, 1 + values), as in `Changes`."""
    by_value = (gained_values(now, rows, later, goal) for goal in goals)
    return np.column_stack([changed(now, rows, later, [goal.name for goal in goals]), *by_value])
