"""Making a translated theory a good place to start training from."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...inference.networks.forward import forward
from ...knowledge.concepts import Array
from ...knowledge.weights import Layer
from ..backpropagation import INPUT_LAYER, Layers


def with_lowered_thresholds(layers: Layers, inputs: Array, *, firing_rate: float) -> list[Layer]:
    """Lowers each hidden node's threshold until it fires on at least this share of `inputs`, (cases, input nodes).

    A rule that is too strict, and that hardly any case meets in full, then counts how nearly it is met.
    """
    lowered = list(layers)
    for index, layer in enumerate(layers[:-1]):
        sums = forward(lowered[: index + 1], inputs)
        shortfall = np.minimum(np.quantile(sums, 1 - firing_rate, axis=0), 0)
        lowered[index] = replace(layer, thresholds=layer.thresholds + shortfall)
    return lowered


def with_free_nodes(layers: Layers, free: Sequence[tuple[str, ...]], random: np.random.Generator) -> list[Layer]:
    """Adds hidden layers with these nodes, for what the theory lacks. They start with no say in the outputs."""
    if not free:
        return list(layers)
    *hidden, output = layers
    lower = INPUT_LAYER
    fan_in = len(output.matrices[0])  # every layer of a theory reads the inputs first
    for nodes in free:
        matrix = random.normal(0, fan_in**-0.5, (fan_in, len(nodes)))  # LeCun's initialisation
        hidden.append(
            Layer(nodes, reads=(lower,), matrices=(matrix,), thresholds=np.zeros(len(nodes)), activation="sigmoid")
        )
        lower = len(hidden)
        fan_in = len(nodes)
    outgoing = np.zeros((fan_in, len(output.nodes)))
    return [*hidden, replace(output, reads=(*output.reads, lower), matrices=(*output.matrices, outgoing))]
