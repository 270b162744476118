"""Thresholds as weights from a bias node, whose output is always 1.

On one case, subtracting θ takes numpy nearly as long as the whole product of a small layer.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ...knowledge.concepts import Array
from ...knowledge.weights import Layer

MOST_WEIGHTS = 100_000  # in a larger network the saving is too small to be worth a copy of the weights


class BiasedLayer(NamedTuple):
    """As `Layer.parts`, with no θ."""

    parts: tuple[int, Array, list[tuple[int, Array]], None, Callable[[Array], Array]]


def with_bias_nodes(layers: Sequence[Layer]) -> list[BiasedLayer] | None:
    """The same network, with a bias node after the inputs and after each hidden layer. None where it cannot be."""
    size = sum(matrix.size for layer in layers for matrix in layer.matrices)
    if size > MOST_WEIGHTS or any(layer.activation != "relu" for layer in layers[:-1]):  # which passes 1 on as 1
        return None
    return [_biased(layer, is_hidden=layer is not layers[-1]) for layer in layers]


def _biased(layer: Layer, is_hidden: bool) -> BiasedLayer:
    one_more = (0, 1), (0, int(is_hidden))  # a row for the bias node below, and a column for this layer's own
    matrices = [np.pad(matrix, one_more) for matrix in layer.matrices]
    matrices[0][-1] = np.r_[-layer.thresholds, 1] if is_hidden else -layer.thresholds
    (first, matrix), *others = zip(layer.reads, matrices)
    return BiasedLayer((first, matrix, others, None, layer.parts[-1]))
