"""Prediction intervals: where the truth lies nine times in ten, for a number from a network.

A case's *ignorance* is the summed importance of the inputs that it lacks: 0 with all of them, and 1 with none. Training
has found how far the truth strays at each level of it, in `learning/calibration/intervals.py`.
"""

import numpy as np

from ..knowledge.concepts import Array, Concept, Number, Word
from ..knowledge.weights import ErrorQuantiles, Tally
from .facts import undecided
from .propagation import chance_of_value, own_chances
from .spread import central_range
from .working_memory import WorkingMemory


def intervals(memory: WorkingMemory, name: str) -> Array:
    """(cases, 2), for a number. NaN where it has no interval."""
    concept, quantiles = memory.model.concepts[name], memory.engine.training.error_quantiles.get(name)
    found = np.full((memory.n, 2), np.nan)
    if quantiles is None or not isinstance(concept, Number):
        return found
    (network,) = memory.model.networks_for[name]
    read = memory.engine.networks[network.name].inputs  # without any that were screened out
    lacking = np.column_stack([_share_unknown(memory, each) for each in read])
    rows = concept.known(memory.cells[name]) & ~memory.ruled(name)
    amounts = memory.cells[name][rows]
    below, above = margins(quantiles, amounts, lacking[rows]).T
    ends = np.column_stack([amounts - below, amounts + above])
    ends = np.clip(ends.round() if concept.whole else ends, *concept.extent)
    if quantiles.never_negative:
        ends = np.maximum(ends, 0)
    found[rows] = np.column_stack([np.minimum(ends[:, 0], amounts), np.maximum(ends[:, 1], amounts)])
    return found


def margins(quantiles: ErrorQuantiles, amounts: Array, lacking: Array) -> Array:
    """(cases, 2): how far each interval goes below and above. `lacking` is (cases, inputs), from 0 to 1."""
    # Any one unknown answer makes it a case with gaps. One that is only partly unknown takes it that part of the way.
    part = lacking.max(1)
    ignorance = lacking @ quantiles.importances / np.where(part > 0, part, 1)
    by_level = quantiles.by_ignorance.reshape(len(quantiles.levels), -1)
    with_gaps = np.column_stack([np.interp(ignorance, quantiles.levels, each) for each in by_level.T]).reshape(-1, 2, 2)
    lines = quantiles.complete + part[:, None, None] * (with_gaps - quantiles.complete)
    return lines[..., 0] + lines[..., 1] * abs(amounts - quantiles.origin)[:, None]


def _share_unknown(memory: WorkingMemory, concept: Concept) -> Array:
    """(cases,): 0 where an input is known or does not apply, 1 where it is unknown, and between for the rest."""
    name, tally = concept.name, memory.engine.training.tallies.get(concept.name)
    has_no_value = undecided(concept, memory.cells[name])
    share = has_no_value.astype(float)
    if tally is None or not tally.counts.sum():
        return share
    if name in memory.scores:
        return np.where(has_no_value | memory.ruled(name), share, _left_by_estimate(memory, concept, tally))
    if memory.answers.partial and (partly := has_no_value & _all_were_told(memory, name)).any():
        return np.where(partly, _left_by_possibilities(memory, concept, tally), share)
    return share


def _all_were_told(memory: WorkingMemory, name: str) -> Array:
    """Where every question behind a concept has an answer, and some are partly known."""
    some_partly, none_unknown = np.zeros(memory.n, bool), np.ones(memory.n, bool)
    for question in memory.model.questions_for([name]):
        is_partial = memory.answers.is_partial(question)
        some_partly |= is_partial
        none_unknown &= is_partial | ~undecided(memory.model.concepts[question], memory.cells[question])
    return some_partly & none_unknown


def _left_by_possibilities(memory: WorkingMemory, concept: Concept, tally: Tally) -> Array | float:
    """The spread of the answers that it could still be, over that of all the past ones."""
    could, shares = memory.could_be(concept.name), tally.counts / tally.counts.sum()
    if isinstance(concept, Number):
        low, high = (np.broadcast_to(end, memory.n) for end in (could.low, could.high))
        of_the_cases = ((tally.cells >= low[:, None]) & (tally.cells <= high[:, None])) @ shares
        # A narrow range may fall between the tally's cells. An open one has only the cases to go by.
        width = np.where(np.isfinite(high - low), high - low, 0)
        return np.clip(width / (central_range(tally) or np.inf), of_the_cases, 1)
    if not isinstance(concept, Word) or not (overall := _impurity(tally.counts)):
        return 1.0
    possible = concept.members(np.broadcast_to(could.values, memory.n))[:, tally.cells]
    return np.minimum(_impurity(possible * (tally.counts + 1)) / overall, 1)  # a value with no case is still possible


def _left_by_estimate(memory: WorkingMemory, concept: Concept, tally: Tally) -> Array:
    """An earlier network's verdict is only an estimate of the input, whose true value the past cases had."""
    cells = memory.cells[concept.name]
    if isinstance(concept, Number):
        low, high = intervals(memory, concept.name).T
        share = (high - low) / (central_range(tally) or np.inf)
    else:
        wrong = 1 - chance_of_value(concept, cells, own_chances(memory, concept.name))
        share = wrong / (_impurity(tally.counts) or np.inf)
    return np.where(concept.known(cells), np.clip(np.nan_to_num(share), 0, 1), 0)


def _impurity(counts: Array) -> Array:
    """Gini's, along the last axis: the chance that two cases differ."""
    shares = counts / np.maximum(counts.sum(-1, keepdims=True), 1)
    return 1 - (shares**2).sum(-1)
