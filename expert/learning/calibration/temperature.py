"""Temperature scaling (Guo and others, 2017): one factor on a goal's output sums makes its chances hold.

The factor is the inverse of the temperature. In this module, `sums` and `targets` are (cases, nodes), and
`case_weights` is (cases,).
"""

import numpy as np

from ...knowledge.concepts import Array
from ...knowledge.weights import Calibration
from ..regression import fit_coefficients

MOST_SEGMENTS = 5  # of a calibration curve, so that each knot has cases near it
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
    activation: str, sums: Array, targets: Array, case_weights: Array, shares: Array, *, segments: int = MOST_SEGMENTS
) -> Calibration:
    """A factor that is piecewise linear in `shares`, (cases,) from 0 to 1: say, the share of the answers known."""
    knots = np.linspace(0, 1, min(segments, MOST_SEGMENTS) + 1)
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
