"""Non-negative regression on output sums. Stacking and temperature scaling are both this fit."""

from dataclasses import dataclass

import numpy as np

from ..knowledge.activations import ACTIVATIONS
from ..knowledge.concepts import Array
from .losses import matched_loss

MOST_NEWTON_STEPS = 12  # the problem is convex and small, so a few are enough
STEP_SIZES = (1, 0.5, 0.2, 0.05)  # for the backtracking line search
LEAST_GAIN = 0.05  # in the loss over all the cases; far less than one case costs


def fit_coefficients(
    activation: str, terms: Array, targets: Array, case_weights: Array, *, prior: Array, penalty: Array
) -> Array:
    """(terms,): the coefficients, none negative, under which the sum of the terms has the least loss.

    `terms` is (terms, cases, nodes), `targets` is (cases, nodes) and `case_weights` is (cases,). `penalty` is
    (terms, terms): the matrix of a quadratic penalty on the coefficients' distance from `prior`.
    It is Newton's method, projected on the bounds.
    """
    objective = _Objective(activation, terms.astype(float), targets, case_weights, prior, penalty)
    coefficients = prior
    loss = objective.loss(coefficients)
    for _ in range(MOST_NEWTON_STEPS):
        step = objective.newton_step(coefficients)
        for size in STEP_SIZES:
            trial = np.maximum(coefficients - step * size, 0)
            trial_loss = objective.loss(trial)
            if trial_loss < loss:
                break
        else:
            return coefficients
        if loss - trial_loss < LEAST_GAIN:
            return trial
        coefficients = trial
        loss = trial_loss
    return coefficients


@dataclass(frozen=True)
class _Objective:
    activation: str
    terms: Array
    targets: Array
    case_weights: Array
    prior: Array
    penalty: Array

    def loss(self, coefficients: Array) -> float:
        losses = matched_loss(self.activation, self._sums(coefficients), self.targets)
        distance = coefficients - self.prior
        return float(losses @ self.case_weights + distance @ self.penalty @ distance / 2)

    def newton_step(self, coefficients: Array) -> Array:
        """What to subtract. A coefficient at 0 stays there unless the loss falls as it rises."""
        outputs = ACTIVATIONS[self.activation].apply(self._sums(coefficients))
        residuals = (outputs - self.targets) * self.case_weights[:, None]
        gradient = _rows(self.terms) @ residuals.ravel() + self.penalty @ (coefficients - self.prior)
        hessian = self._loss_hessian(outputs) + self.penalty

        free = (coefficients > 0) | (gradient < 0)
        step = np.zeros(len(coefficients))
        step[free] = np.linalg.solve(hessian[np.ix_(free, free)], gradient[free])
        return step

    def _sums(self, coefficients: Array) -> Array:
        return np.tensordot(coefficients, self.terms, axes=1)

    def _loss_hessian(self, outputs: Array) -> Array:
        """(terms, terms). Under a softmax, it is the covariance of the terms over each case's predicted chances."""
        terms = self.terms
        if self.activation == "softmax":
            terms = terms - np.einsum("tcn,cn->tc", terms, outputs)[..., None]
            curvature = outputs
        elif self.activation == "sigmoid":
            curvature = outputs * (1 - outputs)
        else:
            curvature = np.ones(1)
        return _rows(terms * (curvature * self.case_weights[:, None])) @ _rows(terms).T


def _rows(terms: Array) -> Array:
    """(terms, cases × nodes)."""
    return terms.reshape(len(terms), -1)
