"""Gradient descent: the one training loop, its update rules, and the constraints and weight decay that it applies."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

import numpy as np

from ..knowledge.concepts import Array
from .backpropagation import Batch, Layers, NetworkStack, flatten, map_parameters
from .losses import LossGradient

# Kingma and Ba's defaults.
BETA1 = 0.9
BETA2 = 0.999
EPSILON = 1e-8
ONE_MINUS_BETA1 = 0.1  # written out, since 1 − 0.9 in floating point is not 0.1

# A moment that dwindles to a subnormal number would slow the processor many times. From these sizes, neither of Adam's
# moments can decay that far between two flushes.
STEPS_BETWEEN_FLUSHES = 64
LEAST_FIRST_MOMENT = 1e-20
LEAST_SECOND_MOMENT = 1e-24

LEAST_GAIN = 0.01  # so that an input that was turned down can come back


class Optimizer(Protocol):
    def step(self, gradient: Array) -> Array:
        """What to subtract from the parameters. Both are (networks, parameters), and `gradient` is overwritten."""


class Momentum:
    """Δw = −rate · ∂E/∂w + momentum · the last Δw. Each setting is (networks, 1)."""

    def __init__(self, *, rate: Array, momentum: Array) -> None:
        self._rate = rate
        self._momentum = momentum if momentum.any() else None
        self._velocity: Array | None = None

    def step(self, gradient: Array) -> Array:
        if self._velocity is None:
            self._velocity = np.zeros_like(gradient)
            # Whole arrays multiply faster than broadcast columns.
            self._rate = np.broadcast_to(self._rate, gradient.shape).copy()
        gradient *= self._rate
        if self._momentum is None:
            return gradient
        self._velocity *= self._momentum
        self._velocity += gradient
        return self._velocity


class Adam:
    """Kingma and Ba, 2015. `rate` is a number or (networks, 1). It falls linearly to 0 over `decay_steps`, if given."""

    def __init__(self, *, rate: Array | float, decay_steps: int | None = None, beta2: float = BETA2) -> None:
        self._rate = rate
        self._decay_steps = decay_steps
        self._beta2 = beta2
        self._steps_done = 0

    def step(self, gradient: Array) -> Array:
        if self._steps_done == 0:
            self._first_moment = np.zeros_like(gradient)
            self._second_moment = np.zeros_like(gradient)
        if self._steps_done % STEPS_BETWEEN_FLUSHES == 0:
            self._flush_tiny_moments()
        rate = self._rate
        if self._decay_steps:
            rate = rate * (1 - self._steps_done / self._decay_steps)
        self._steps_done += 1

        # The moments are kept without their factors of 1 − β. Those go into the two corrections, which are scalars.
        self._first_moment *= BETA1
        self._first_moment += gradient
        self._second_moment *= self._beta2
        self._second_moment += np.square(gradient, out=gradient)
        first_correction = ONE_MINUS_BETA1 / (1 - BETA1**self._steps_done)
        second_correction = ((1 - self._beta2) / (1 - self._beta2**self._steps_done)) ** 0.5

        # rate · m̂ / (√v̂ + ε), worked out in the gradient's own memory.
        update = np.sqrt(self._second_moment, out=gradient)
        update += EPSILON / second_correction
        np.divide(self._first_moment, update, out=update)
        update *= rate * (first_correction / second_correction)
        return update

    def _flush_tiny_moments(self) -> None:
        self._first_moment[abs(self._first_moment) < LEAST_FIRST_MOMENT] = 0
        np.maximum(self._second_moment, LEAST_SECOND_MOMENT, out=self._second_moment)


class InputGains:
    """Learns a gain for each group of input nodes, as a first layer of one weight a group would.

    The stack holds each gain already multiplied into its first matrix, so the networks need no such layer.
    """

    def __init__(self, stack: NetworkStack, group_of_node: Array, of_weights: Optimizer, of_gains: Optimizer) -> None:
        self._weights = stack.layers[0].matrices[0]  # (networks, input nodes, upper nodes): the first parameters
        self._of_weights, self._of_gains, self._group_of_node = of_weights, of_gains, group_of_node
        self._starts = np.flatnonzero(np.diff(group_of_node, prepend=-1))
        self._gains = np.ones((len(self._weights), len(self._starts)), self._weights.dtype)

    def _first_matrix(self, flat: Array) -> Array:
        return flat[:, : self._weights[0].size].reshape(self._weights.shape)

    def step(self, gradient: Array) -> Array:
        by_node = np.einsum("niu,niu->ni", self._first_matrix(gradient), self._weights)
        step = self._of_gains.step(np.add.reduceat(by_node, self._starts, axis=1) / self._gains)
        gains = np.maximum(self._gains - step, LEAST_GAIN)
        update = self._of_weights.step(gradient)
        own = self._first_matrix(update)
        own *= gains[:, self._group_of_node, None]
        own += self._weights * (1 - gains / self._gains)[:, self._group_of_node, None]
        self._gains = gains
        return update


class Constraints(NamedTuple):
    """The bounds of each parameter, (parameters,). They are equal where it is fixed."""

    low: Array
    high: Array

    def project(self, parameters: Array) -> None:
        np.maximum(parameters, self.low, out=parameters)
        np.minimum(parameters, self.high, out=parameters)


class WeightDecay(NamedTuple):
    """L2 regularisation."""

    strength: Array  # (networks, parameters)
    towards: Array | None = None  # (parameters,): the mean of the prior, where it is not 0

    def gradient(self, parameters: Array) -> Array:
        if self.towards is None:
            return self.strength * parameters
        return self.strength * (parameters - self.towards)


def descend(
    stack: NetworkStack,
    batches: Iterable[Batch],
    loss_gradient: LossGradient,
    optimizer: Optimizer,
    *,
    constraints: Constraints | None = None,
    weight_decay: WeightDecay | None = None,
) -> None:
    """Projected gradient descent: one step for each batch."""
    parameters = stack.parameters
    gradient = stack.gradient
    for batch in batches:
        stack.backpropagate(batch, loss_gradient)
        if weight_decay is not None:
            gradient += weight_decay.gradient(parameters)
        parameters -= optimizer.step(gradient)
        if constraints is not None:
            constraints.project(parameters)


def wiring_constraints(wiring: Layers, initial: Layers, dtype: type) -> Constraints | None:
    """Holds what `connect` leaves out at 0, and fixed thresholds where they start. None if everything is free."""
    free = flatten(map_parameters(wiring, matrix=lambda joins: joins != 0, thresholds=np.isnan))
    if free.all():
        return None
    fixed = flatten(initial)
    return Constraints(
        low=np.where(free, -np.inf, fixed).astype(dtype),
        high=np.where(free, np.inf, fixed).astype(dtype),
    )
