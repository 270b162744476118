"""Wild labels, which are left out when a network's usual error is measured."""

import numpy as np

from ..knowledge.concepts import Array

TAIL = 0.05  # of the cases at each end, and at least one, that have no say in what is usual
FAR_LABEL = 3  # times the range of the usual labels, beyond their ends
FAR_ERROR = 10  # times the greatest usual error
MOST_WILD = 0.01  # of the cases, or else one; more than that are a heavy tail, and no slip
LEAST_CASES = 10


def wild_labels(said: Array, truth: Array) -> Array:
    """(cases,): where a label is far from the other labels, and from what the network said out of fold."""
    wild = np.zeros(len(truth), bool)
    if len(truth) < LEAST_CASES:
        return wild
    errors, tail = abs(said - truth), max(int(TAIL * len(truth)), 1)
    low, high = np.sort(truth)[[tail, -1 - tail]]
    is_far = np.maximum(low - truth, truth - high) > FAR_LABEL * (high - low)
    wild = is_far & (errors > FAR_ERROR * np.sort(errors)[-1 - tail])
    return wild & (wild.sum() <= max(MOST_WILD * len(truth), 1))
