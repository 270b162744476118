"""Temperature scaling (Guo and others, 2017): one factor on a goal's output sums makes its chances hold.

The factor is the inverse of the temperature. In this module, `sums` and `targets` are (cases, nodes), and
`case_weights` is (cases,).
"""

from collections.abc import Sequence

import numpy as np

from ...knowledge.concepts import Array
from ...knowledge.weights import Calibration
from ..regression import fit_coefficients

EVEN_KNOTS = np.linspace(0, 1, 6)  # of a calibration curve; few, so that each has cases near it
KNOTS_APART = 1.3  # the least ratio between a knot and the end of its curve
SHRINKAGE = 1.0  # the penalty on a factor's distance from 1, which leaves the sums as they are
SMOOTHNESS = 8.0  # the penalty on the difference between neighbouring knots
LEAST_FACTOR = 0.02  # above 0, so that the values keep their order


def fit_inverse_temperature(
    activation: str, sums: Array, targets: Array, case_weights: Array, *, shrinkage: float = SHRINKAGE
) -> np.float64:
    """One factor for all the cases."""
    (factor,) = fit_coefficients(
        activation, sums[None], targets, case_weights, prior=np.ones(1), penalty=shrinkage * np.eye(1)
    )
    return factor


def fit_calibration(
    activation: str, sums: Array, targets: Array, case_weights: Array, shares: Array, knots: Array = EVEN_KNOTS
) -> Calibration:
    """A factor that is piecewise linear in `shares`, (cases,) from 0 to 1: say, the share of the answers known."""
    identity = np.eye(len(knots))
    hat_functions = np.array([np.interp(shares, knots, row) for row in identity])  # (knots, cases)
    differences = np.diff(identity, axis=0)  # (segments, knots)
    factors = fit_coefficients(
        activation,
        hat_functions[..., None] * sums,
        targets,
        case_weights,
        prior=np.ones(len(knots)),
        penalty=SHRINKAGE * identity + SMOOTHNESS * differences.T @ differences,
    )
    return Calibration(knots, np.maximum(factors, LEAST_FACTOR))


def fit_by_count(
    activation: str, sums: Array, targets: Array, case_weights: Array, known: Array, bands: Sequence[int]
) -> Calibration:
    """A factor by the number of inputs `known`, (cases,). Its knots double, since each of the first answers tells most.

    `bands` are the greatest numbers that each set of layers serves, and each has a curve of its own.
    """
    inputs, curves = bands[-1], []
    doubling = 2 ** np.arange(inputs.bit_length())
    for least, most in zip([0, *np.add(bands, 1)], bands):
        between = doubling[(doubling > least * KNOTS_APART) & (doubling * KNOTS_APART < most)]
        knots, own = np.unique([least, *between, most]) / inputs, (known >= least) & (known <= most)
        curves.append(
            fit_calibration(activation, sums[own], targets[own], case_weights[own], known[own] / inputs, knots)
        )
    return Calibration(
        np.concatenate([each.shares for each in curves]), np.concatenate([each.factors for each in curves])
    )
