"""The forward pass: Oj = f(Ij − θj)."""

from collections.abc import Sequence

import numpy as np

from ...knowledge.activations import ACTIVATIONS
from ...knowledge.concepts import Array
from ...knowledge.encodings import Head
from ...knowledge.weights import Layer
from .bias_nodes import BiasedLayer

_DOT = np.ndarray.dot  # for one case it gives the same product as `matmul`, and starts sooner


def forward(layers: Sequence[Layer | BiasedLayer], inputs: Array, outputs: list[Array] | None = None) -> Array:
    """The last layer's Ij − θj, for one case, (cases, nodes), or a stack of networks.

    The Oj of the inputs and of each hidden layer are added to `outputs`.
    """
    if outputs is None:
        outputs = [inputs]
    else:
        outputs.append(inputs)
    times = _DOT if inputs.ndim == 1 else np.matmul
    last = layers[-1]
    for layer in layers:
        first, matrix, others, thresholds, activation = layer.parts
        sums = times(outputs[first], matrix)
        for lower, matrix in others:
            sums += times(outputs[lower], matrix)
        if thresholds is not None:
            sums -= thresholds
        if layer is not last:
            outputs.append(activation(sums))
    return sums


def activate(heads: Sequence[Head], sums: Array) -> Array:
    """The last layer's Oj. It may overwrite the sums."""
    if len(heads) == 1:
        return ACTIVATIONS[heads[0].activation].apply(sums)
    return np.concatenate([ACTIVATIONS[head.activation].apply(sums[..., head.nodes]) for head in heads], -1)
