"""Gradients for a stack of networks of one shape, such as the folds of a cross-validation or the points of a sweep.

The networks are small, so one array operation over all of them costs little more than over one.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..inference.networks.forward import forward
from ..knowledge.activations import ACTIVATIONS
from ..knowledge.concepts import Array
from ..knowledge.weights import Layer
from .losses import LossGradient

Layers = Sequence[Layer]  # one network, from its first hidden layer to its outputs
INPUT_LAYER = 0  # its number in `Layer.reads`; the others count from 1


class Batch(NamedTuple):
    """Each array is (networks, cases, nodes), or lacks the first axis where all the networks share it."""

    inputs: Array
    targets: Array
    loss_weights: Array | float | None = None  # the factor on each target's loss


def flatten(layers: Layers) -> Array:
    """(parameters,): one network's weights and thresholds, in the order that a stack keeps them."""
    return np.concatenate([part.ravel() for layer in layers for part in (*layer.matrices, layer.thresholds)])


def map_parameters(
    layers: Layers, *, matrix: Callable[[Array], Array], thresholds: Callable[[Array], Array]
) -> list[Layer]:
    """The same layers with new arrays. Each function is given an old array, in the order of `flatten`."""
    return [
        replace(layer, matrices=tuple(map(matrix, layer.matrices)), thresholds=thresholds(layer.thresholds))
        for layer in layers
    ]


class NetworkStack:
    def __init__(self, networks: Sequence[Layers], dtype: type) -> None:
        self.parameters: Array = np.array([flatten(layers) for layers in networks], dtype)  # (networks, parameters)
        self.gradient = np.zeros_like(self.parameters)
        self.layers = _layer_views(self.parameters, like=networks[0])
        self._layer_gradients = _layer_views(self.gradient, like=networks[0])

    def network(self, index: int) -> tuple[Layer, ...]:
        """A copy of one of the networks."""
        layers = map_parameters(
            self.layers,
            matrix=lambda matrices: matrices[index].copy(),
            thresholds=lambda thresholds: thresholds[index, 0].copy(),
        )
        return tuple(layers)

    def backpropagate(self, batch: Batch, loss_gradient: LossGradient) -> None:
        """Fills `gradient`, by Rumelhart, Hinton and Williams's rule (1986)."""
        outputs: list[Array] = []  # by layer number: Oj, (networks, cases, nodes)
        sums = forward(self.layers, batch.inputs, outputs)
        delta = loss_gradient(sums, batch.targets)
        if batch.loss_weights is not None:
            delta *= batch.loss_weights

        errors: dict[int, Array] = {}  # by hidden layer's number: ∂E/∂Oj
        top = len(self.layers)
        self._through_layer(top, delta, outputs, errors)
        for level in range(top - 1, INPUT_LAYER, -1):
            if level in errors:  # else no layer reads this one
                back = ACTIVATIONS[self.layers[level - 1].activation].back
                assert back is not None
                self._through_layer(level, back(outputs[level], errors[level]), outputs, errors)

    def _through_layer(self, level: int, delta: Array, outputs: list[Array], errors: dict[int, Array]) -> None:
        """Fills one layer's gradient, and adds to the `errors` of the layers that it reads.

        `delta` is ∂E/∂sums, (networks, cases, nodes). Where a product runs over an axis of length 1, broadcasting
        gives the same result sooner.
        """
        layer = self.layers[level - 1]
        gradients = self._layer_gradients[level - 1]
        _, cases, nodes = delta.shape
        if cases == 1:
            np.negative(delta, out=gradients.thresholds)
        else:  # a threshold is a weight on a constant input of −1
            np.matmul(np.full((1, cases), -1, delta.dtype), delta, out=gradients.thresholds)

        product = np.multiply if cases == 1 else np.matmul
        for lower, matrix, gradient in zip(layer.reads, layer.matrices, gradients.matrices):
            product(outputs[lower].mT, delta, out=gradient)
            if lower != INPUT_LAYER:
                error = delta * matrix.mT if nodes == 1 else delta @ matrix.mT
                errors[lower] = errors[lower] + error if lower in errors else error


def _layer_views(flat: Array, like: Layers) -> list[Layer]:
    """Layers that share memory with `flat`. A matrix is (networks, lower, upper); thresholds, (networks, 1, upper)."""
    used = 0

    def next_view(part: Array) -> Array:
        nonlocal used
        columns = flat[:, used : used + part.size]
        used += part.size
        return columns.reshape(len(flat), -1, part.shape[-1])

    return map_parameters(like, matrix=next_view, thresholds=next_view)
