"""Stacking (Wolpert, 1992): the base learners' out-of-fold predictions decide how much each one counts.

A learner's `sums` are those predictions, (validation cases, output nodes).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...knowledge.concepts import Array
from ...knowledge.encodings import Head
from ..calibration.temperature import fit_inverse_temperature
from ..losses import matched_loss
from ..regression import fit_coefficients
from .dataset import ValidationSet

TEMPERATURE_SHRINKAGE = 4.0  # towards 1, so that a few lucky cases do not make a learner look certain
SHARE_SHRINKAGE = 10.0  # towards equal shares: with few cases to go on, the learners count about alike
FAVOURED_FOR = 100  # cases; with so many, half of the prior is still on the author's own learner
LEAST_SHARE = 0.02  # a learner with less is not worth the nodes that it adds
LEAST_NOISE_VARIANCE = 1e-4  # of a standardised amount; an exact fit must not divide by 0


class Band(NamedTuple):
    """The validation cases with a like number of answers known, for which the learners are weighed together."""

    rows: Array
    targets: Array  # (rows, output nodes)
    weights: Array  # (rows, output nodes)


def band_of(validation: ValidationSet, inside: Array, *, dropout_total: float) -> Band:
    """The copies with dropout that are `inside` count together for `dropout_total` times all the whole cases."""
    rows = np.flatnonzero(inside)
    has_dropout = validation.has_dropout[rows, None]
    copy_weight = min(1, dropout_total * (~validation.has_dropout).sum() / max(has_dropout.sum(), 1))
    return Band(rows, validation.targets[rows], validation.loss_weights[rows] * np.where(has_dropout, copy_weight, 1))


def validation_loss(heads: Sequence[Head], sums: Array, band: Band) -> float:
    """One learner's loss on all the goals, after temperature scaling, so that mere overconfidence is not counted."""
    losses = []
    for head in heads:
        own_sums, targets = sums[band.rows, head.nodes], band.targets[:, head.nodes]
        case_weights = band.weights[:, head.start]
        scaled = own_sums * _inverse_temperature(head, own_sums, targets, case_weights)
        losses.append(float(matched_loss(head.activation, scaled, targets) @ case_weights))
    return sum(losses)


def stacking_coefficients(heads: Sequence[Head], learners: Sequence[Array], band: Band, favoured: Array) -> Array:
    """(learners, output nodes): the factor on each learner's sums. It is the same for all the nodes of one goal.

    A learner that is `favoured`, (learners,), keeps most of the share until there are cases enough to say otherwise.
    """
    coefficients = np.empty((len(learners), heads[-1].stop))
    for head in heads:
        sums = np.array([each[band.rows, head.nodes] for each in learners])
        coefficients[:, head.nodes] = _coefficients_for_goal(head, sums, band, favoured)[:, None]
    return coefficients


def _coefficients_for_goal(head: Head, sums: Array, band: Band, favoured: Array) -> Array:
    """(learners,), from sums of (learners, cases, the goal's nodes): each one's inverse temperature times its share."""
    targets, case_weights = band.targets[:, head.nodes], band.weights[:, head.start]
    predicts = np.array([each.any() for each in sums])  # naive Bayes says nothing of an amount
    scales = np.where(predicts, [_inverse_temperature(head, each, targets, case_weights) for each in sums], 0)
    if head.activation == "linear":
        # Over the variance of the noise, squared error is a log-likelihood, so the same shrinkage suits it.
        case_weights = case_weights / _noise_variance(sums, targets, case_weights)
    favour = FAVOURED_FOR / (FAVOURED_FOR + band.weights[:, head.start].sum()) if favoured.any() else 0
    expected = favour * favoured + (1 - favour) * predicts / max(predicts.sum(), 1)
    shares = fit_coefficients(
        head.activation,
        sums * scales[:, None, None],
        targets,
        case_weights,
        prior=expected,
        penalty=SHARE_SHRINKAGE * np.eye(len(sums)),
    )
    shares = np.where(shares < LEAST_SHARE * shares.sum(), 0, shares)
    return shares * scales


def _inverse_temperature(head: Head, sums: Array, targets: Array, case_weights: Array) -> float:
    if head.activation == "linear":
        return 1.0
    return fit_inverse_temperature(head.activation, sums, targets, case_weights, shrinkage=TEMPERATURE_SHRINKAGE)


def _noise_variance(sums: Array, targets: Array, case_weights: Array) -> float:
    """The mean squared error of the best learner."""
    least_loss = min(matched_loss("linear", each, targets) @ case_weights for each in sums)
    return max(least_loss * 2 / (case_weights.sum() or 1), LEAST_NOISE_VARIANCE)
