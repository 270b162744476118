"""How widely a number's past amounts lie, by quantiles, so that one outlier makes no difference."""

import numpy as np

from ..knowledge.weights import Tally

TAILS = (0.05, 0.01, 0.0)  # the share left out at each end; a smaller one serves where nearly all amounts are equal
LEAST_CASES_TO_TRIM = 5  # among fewer, no amount can be called an outlier


def central_range(tally: Tally | None) -> float | None:
    """From the 5th to the 95th percentile, and never to the last case. None where no amounts were counted."""
    if tally is None or not (cases := int(tally.counts.sum())):
        return None
    ends = tally.counts.cumsum()
    for tail in TAILS:
        left_out = max(int(tail * cases), 1) if cases >= LEAST_CASES_TO_TRIM else 0
        low, high = tally.cells[np.searchsorted(ends, [left_out + 1, cases - left_out])]
        if high > low:
            return float(high - low)
    return 0.0
