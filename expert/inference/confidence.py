"""Confidence: the chance that a verdict is right, counting every doubt on the way to it.

Propagation counts the doubt in earlier conclusions. Here the rest is added: a rule that is pending, a `chance(…)`
that more answers could move, and a conclusion that may not apply. The answers behind those are filled in from the model
of answers, and the plan is run on.
"""

from typing import NamedTuple

import numpy as np

from ..knowledge.concepts import Array
from ..knowledge.weights import LEAST_CASES_TO_CALIBRATE
from . import propagation
from .answer_model import DRAWS
from .dependencies import Dependencies, Doubts
from .distinct import places

LEAST_DOUBT = 1 / (2 * DRAWS)  # a pending rule that fires in none of the completions still might


class Confidence(NamedTuple):
    probabilities: Array  # (cases, values)
    confidence: Array  # NaN where there is nothing to reckon it from


def with_doubts(dependencies: Dependencies, goal: str, doubts: Doubts, own: Confidence) -> Confidence:
    """`own` takes the rules to stand as they do now."""
    memory, concept = dependencies.memory, dependencies.model.concepts[goal]
    doubtful = ((doubts.pending != 0) | (doubts.unsettled != 0)) & ~np.isnan(own.confidence)
    if not doubtful.any():
        return own
    awaited = np.where(doubtful, doubts.needed | doubts.unsettled, 0)
    later = _over_completions(dependencies, goal, awaited)
    ceiling = np.minimum(own.confidence, np.where(doubts.pending != 0, 1 - LEAST_DOUBT, 1))
    confidence = np.where(doubtful, np.minimum(later.confidence, ceiling), own.confidence)
    by_rule = doubtful & memory.ruled(goal) & concept.known(memory.cells[goal])  # a network keeps its own chances
    return Confidence(np.where(by_rule[:, None], later.probabilities, own.probabilities), confidence)


def _over_completions(dependencies: Dependencies, goal: str, awaited: Array) -> Confidence:
    """The mean over the ways in which the awaited questions could be answered. NaN where the cases cannot say."""
    memory, concept = dependencies.memory, dependencies.model.concepts[goal]
    answer_model = memory.engine.answer_model
    result = Confidence(np.full((memory.n, len(concept.values)), np.nan), np.full(memory.n, np.nan))
    if memory.engine.training.cases < LEAST_CASES_TO_CALIBRATE:
        return result
    everything = int(np.bitwise_or.reduce(awaited))
    wanted = {dependencies.questions[place]: (awaited >> place & 1) != 0 for place in places(everything)}
    reckoned = np.ones(memory.n, bool)
    for name in (name for name in wanted if not answer_model.has_learned(name)):
        reckoned &= ~wanted[name]
    wanted = {name: cases & reckoned for name, cases in wanted.items()}
    for batch in answer_model.complete(memory.cells, memory.answers, wanted) if wanted else ():
        later = memory.continued(batch.rows, batch.columns)
        has_verdict = concept.known(later.cells[goal])
        chances = np.where(has_verdict[:, None], propagation.chances(later, goal), 0)
        right = propagation.chance_of_value(concept, memory.cells[goal][batch.rows], chances) * has_verdict
        rows = batch.rows[batch.starts]
        result.probabilities[rows], result.confidence[rows] = batch.mean(chances), batch.mean(right)
    return result
