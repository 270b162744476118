"""The scale on which a number goal is learned."""

from dataclasses import replace

import numpy as np

from ...knowledge.concepts import Array
from ...knowledge.encodings import Head
from ..information import round_number_between

LEAST_SKEWNESS = 1.5  # with less, the few largest amounts do not swamp the rest
RIDGE = 1.0  # for the linear fits that choose the scale
MOST_CASES = 5000  # of those fits
SAFE_TO_CUBE = 1e100


def standardised(head: Head, amounts: Array) -> Head:
    scaled = np.log(amounts) if head.logarithmic else amounts
    return replace(head, origin=float(scaled.mean()), unit=float(scaled.std()) or 1.0)


def head_for_amounts(head: Head, amounts: Array, inputs: Array) -> Head:
    """It gives no negative amount where the cases have none. `inputs` is (cases, input nodes), beside the `amounts`."""
    if (smallest := amounts.min()) >= 0:
        head = replace(head, least=round_number_between(0, smallest))
    return standardised(replace(head, logarithmic=bool(smallest > 0) and _multiplies(amounts, inputs)), amounts)


def _multiplies(amounts: Array, inputs: Array) -> bool:
    """Whether the amounts are skewed, and the inputs' effects on them multiply rather than add."""
    amounts, inputs = np.minimum(amounts[:MOST_CASES], SAFE_TO_CUBE), inputs[:MOST_CASES].astype(float)
    deviations = amounts - amounts.mean()
    if np.mean(deviations**3) <= LEAST_SKEWNESS * amounts.std() ** 3:
        return False
    both = np.column_stack([amounts, np.log(amounts)])
    added, multiplied = _leave_one_out(inputs - inputs.mean(axis=0), both).T
    multiplied = np.exp(np.clip(multiplied, both[:, 1].min(), both[:, 1].max()))
    return bool(np.mean((multiplied - amounts) ** 2) < np.mean((added - amounts) ** 2))


def _leave_one_out(inputs: Array, targets: Array) -> Array:
    """What ridge regression predicts of each case from the others, in closed form."""
    centred = targets - targets.mean(axis=0)
    solved = np.linalg.solve(inputs.T @ inputs + RIDGE * np.eye(inputs.shape[1]), inputs.T)  # (nodes, cases)
    leverage = np.einsum("cn,nc->c", inputs, solved)[:, None]
    return targets - (centred - inputs @ (solved @ centred)) / (1 - leverage)
