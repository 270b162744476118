"""The one training loop. It moves a stack of networks of one shape at once: folds, restarts or a sweep."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..inference.networks.forward import activate, forward
from ..knowledge.activations import ACTIVATIONS
from ..knowledge.concepts import Array
from ..knowledge.encodings import Head
from ..knowledge.weights import Layer

Slope = Callable[[Array, Array], Array]  # (output sums, targets) -> ∂E/∂sums


class Batch(NamedTuple):
    """Each is (networks, cases, nodes), or lacks the first axis where all the networks share it."""

    inputs: Array
    targets: Array
    weights: Any = None  # of each target's error


def flat(layers: Sequence[Layer]) -> Array:
    """All of one network's weights and thresholds, in the order of a stack's parameters."""
    return np.concatenate([part.ravel() for layer in layers for part in (*layer.matrices, layer.thresholds)])


def each_part(layers: Sequence[Layer], matrix: Callable[..., Array], thresholds: Callable[..., Array]) -> list[Layer]:
    """Layers of the same shape. Each function is given the old array."""
    return [
        replace(layer, matrices=tuple(map(matrix, layer.matrices)), thresholds=thresholds(layer.thresholds))
        for layer in layers
    ]


class Stack:
    """The parameters are (networks, P), and each layer's arrays are views of them."""

    def __init__(self, networks: Sequence[Sequence[Layer]], dtype: type) -> None:
        self.shape = networks[0]
        self.parameters: Array = np.array([flat(layers) for layers in networks], dtype)
        self.gradient = np.zeros_like(self.parameters)
        self.layers, self._slopes = self._views(self.parameters), self._views(self.gradient)

    def _views(self, array: Array) -> list[Layer]:
        start = 0

        def view(part: Array) -> Array:
            nonlocal start
            start += part.size
            return array[:, start - part.size : start].reshape(len(array), -1, part.shape[-1])

        return each_part(self.shape, view, view)

    def network(self, place: int) -> tuple[Layer, ...]:
        return tuple(each_part(self.layers, lambda matrix: matrix[place].copy(), lambda row: row[place, 0].copy()))

    def backpropagate(self, batch: Batch, slope: Slope) -> Array:
        """Fills the gradient, by Rumelhart, Hinton and Williams's rule. Returns ∂E/∂ output sums."""
        outputs: list[Array] = []
        last = delta = slope(forward(self.layers, batch.inputs, outputs), batch.targets)
        if batch.weights is not None:
            delta *= batch.weights
        single = delta.shape[1] == 1
        errors: dict[int, Array] = {}  # ∂E/∂Oj of each hidden layer
        for level in range(len(self.layers), 0, -1):
            layer, slopes = self.layers[level - 1], self._slopes[level - 1]
            if level < len(self.layers):
                if level not in errors:  # nothing reads it
                    continue
                delta = ACTIVATIONS[layer.activation].back(outputs[level], errors[level])  # type: ignore[misc]
            if single:
                np.negative(delta, out=slopes.thresholds)
            else:
                np.matmul(np.full((1, delta.shape[1]), -1, delta.dtype), delta, out=slopes.thresholds)
            for lower, matrix, gradient in zip(layer.reads, layer.matrices, slopes.matrices):
                # For one case, an outer product by broadcasting is faster than a matrix product.
                (np.multiply if single else np.matmul)(outputs[lower].mT, delta, out=gradient)
                if lower:
                    error = delta * matrix.mT if delta.shape[2] == 1 else delta @ matrix.mT
                    errors[lower] = errors[lower] + error if lower in errors else error
        return last


def plain_error(heads: Sequence[Head]) -> Slope:
    """O − t: the perceptron's rule, and the slope of the cross-entropy that matches each head's activation."""
    return lambda sums, targets: np.subtract(activate(heads, sums), targets, order="C")


def squared_error(heads: Sequence[Head]) -> Slope:
    """The slope of ½Σ(t − O)². An activation with no slope is left out, as in Widrow and Hoff's rule."""

    def of_head(head: Head, sums: Array, targets: Array) -> Array:
        apply, back = ACTIVATIONS[head.activation][:2]
        return back(outputs := apply(sums), outputs - targets) if back else sums - targets

    if len(heads) == 1:
        return lambda sums, targets: of_head(heads[0], sums, targets)
    return lambda sums, targets: np.concatenate(
        [of_head(h, sums[..., h.nodes], targets[..., h.nodes]) for h in heads], -1
    )


def hebbian(heads: Sequence[Head]) -> Slope:
    """Hebb's rule joins an input to its target, whatever the output was."""
    return lambda sums, targets: np.broadcast_to(-targets, sums.shape).copy()


class Momentum:
    """Δw = −rate · ∂E/∂w + momentum · the last Δw. Each setting is (networks, 1)."""

    def __init__(self, rate: Array, momentum: Array) -> None:
        self.rate, self.momentum, self.last = rate, momentum if momentum.any() else None, np.zeros(())

    def __call__(self, gradient: Array) -> Array:
        if not self.last.ndim:  # whole arrays multiply faster than broadcast columns
            self.last, self.rate = np.zeros_like(gradient), np.broadcast_to(self.rate, gradient.shape).copy()
        gradient *= self.rate
        if self.momentum is None:
            return gradient
        self.last *= self.momentum
        self.last += gradient
        return self.last


class Adam:
    """Kingma and Ba, 2015. With `steps`, the rate falls evenly to 0 over that many."""

    def __init__(self, rate: Any, steps: int | None = None, memory: float = 0.999) -> None:
        self.rate, self.steps, self.memory, self.done = rate, steps, memory, 0

    def __call__(self, gradient: Array) -> Array:
        if not self.done:
            self.mean, self.square = np.zeros_like(gradient), np.zeros_like(gradient)
        if self.done % 64 == 0:  # a moment that dwindles to a subnormal number would slow the processor many times
            self.mean[abs(self.mean) < 1e-20] = 0
            np.maximum(self.square, 1e-24, out=self.square)
        rate = self.rate * (1 - self.done / self.steps) if self.steps else self.rate
        self.done += 1
        # The moments are kept without their factors of 1 − β, which go into the step instead.
        self.mean *= 0.9
        self.mean += gradient
        self.square *= self.memory
        self.square += np.square(gradient, out=gradient)
        spread = ((1 - self.memory) / (1 - self.memory**self.done)) ** 0.5
        np.sqrt(self.square, out=gradient)
        gradient += 1e-8 / spread
        np.divide(self.mean, gradient, out=gradient)
        gradient *= rate * (0.1 / (1 - 0.9**self.done) / spread)
        return gradient


class Restraint(NamedTuple):
    """Each is an array that broadcasts to the parameters."""

    low: Array | None = None  # with `high`: the bounds of each parameter, equal where it is fixed
    high: Array | None = None
    decay: Array | None = None  # the strength of a pull towards `anchor`, or towards 0
    anchor: Array | None = None


def descend(
    stack: Stack, batches: Iterable[Batch], slope: Slope, step: Callable[[Array], Array], restraint: Restraint
) -> None:
    parameters, gradient = stack.parameters, stack.gradient
    low, high, decay, anchor = restraint
    for batch in batches:
        stack.backpropagate(batch, slope)
        if decay is not None:
            gradient += decay * (parameters if anchor is None else parameters - anchor)
        parameters -= step(gradient)
        if low is not None:
            np.minimum(np.maximum(parameters, low, out=parameters), high, out=parameters)  # type: ignore[arg-type]


def bounds(wiring: Sequence[Layer], start: Sequence[Layer], dtype: type) -> Restraint:
    """Holds what `connect` leaves out at 0, and fixed thresholds where they are."""
    free = flat(each_part(wiring, lambda joins: joins != 0, np.isnan))
    if free.all():
        return Restraint()
    return Restraint(*(np.where(free, far, flat(start)).astype(dtype) for far in (-np.inf, np.inf)))


def shuffled(rows: Sequence[Array], size: int, random: np.random.Generator) -> Iterator[Array]:
    """Endless (networks, size) batches: each network passes through its own rows, in a new order each time."""
    length = max(1, max(map(len, rows)) // size) * size * 4
    while True:
        passes = [
            np.concatenate([random.permutation(own) for _ in range(-(-length // len(own)))])[:length] for own in rows
        ]
        yield from np.ascontiguousarray(np.reshape(passes, (len(rows), -1, size)).swapaxes(0, 1))
