"""A weighted sum of networks as one network, so that the engine runs an ensemble as it runs any other."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from ...knowledge.concepts import Array
from ...knowledge.weights import Layer
from ..backpropagation import INPUT_LAYER, Layers

LEAST_INFLUENCE = 1e-4  # as a share of the strongest node's; weight decay leaves many nodes with less


class WeightedNetwork(NamedTuple):
    layers: Layers
    coefficients: Array  # (output nodes,): the factors on its output sums


class _WideLayer(NamedTuple):
    layer: Layer
    outgoing: Array  # (its nodes, output nodes)
    constant: Array  # (output nodes,): what the nodes that were pruned from it added to the sums


def merge(networks: Sequence[WeightedNetwork]) -> tuple[Layer, ...]:
    """One network whose output sums are the weighted sum of theirs.

    Those with one hidden layer of rectifiers stand side by side in one wider layer. Any others keep their own layers.
    """
    shallow = [network for network in networks if _has_one_relu_layer(network.layers)]
    others = [network for network in networks if not _has_one_relu_layer(network.layers)]
    hidden: list[Layer] = []
    outgoing: dict[int, Array] = {}  # by layer number: its weights to the outputs
    thresholds = sum(layers[-1].thresholds * coefficients for layers, coefficients in networks)

    for layers, coefficients in others:
        *own_hidden, output = _renumbered(layers, layers_before=len(hidden))
        hidden += own_hidden
        for lower, matrix in zip(output.reads, output.matrices):
            outgoing[lower] = outgoing.get(lower, 0) + matrix * coefficients
    if shallow:
        wide = _side_by_side(shallow, taken_names={name for layer in hidden for name in layer.nodes})
        hidden.append(wide.layer)
        outgoing[len(hidden)] = wide.outgoing
        thresholds = thresholds - wide.constant

    reads = tuple(sorted(outgoing))
    output = replace(
        networks[0].layers[-1],
        reads=reads,
        matrices=tuple(outgoing[lower].astype(np.float32) for lower in reads),
        thresholds=np.asarray(thresholds, np.float32),
    )
    return *hidden, output


def _has_one_relu_layer(layers: Layers) -> bool:
    return len(layers) == 2 and layers[0].activation == "relu" and layers[1].reads == (1,)


def _renumbered(layers: Layers, *, layers_before: int) -> list[Layer]:
    """The layers as they read each other when so many others come between them and the inputs."""

    def number(lower: int) -> int:
        return INPUT_LAYER if lower == INPUT_LAYER else lower + layers_before

    return [replace(layer, reads=tuple(map(number, layer.reads))) for layer in layers]


def _side_by_side(networks: Sequence[WeightedNetwork], taken_names: Collection[str]) -> _WideLayer:
    """The hidden nodes of all the networks, less those that have next to no influence."""
    incoming = np.hstack([layers[0].matrices[0] for layers, _ in networks])  # (input nodes, hidden nodes)
    thresholds = np.concatenate([layers[0].thresholds for layers, _ in networks])
    outgoing = np.vstack([layers[-1].matrices[0] * coefficients for layers, coefficients in networks])

    influence = np.linalg.norm(incoming, axis=0) * np.linalg.norm(outgoing, axis=1)
    kept = influence >= influence.max() * LEAST_INFLUENCE
    pruned_outputs = np.maximum(-thresholds[~kept], 0)  # what they give with no input
    layer = Layer(
        nodes=_new_names(int(kept.sum()), taken_names),
        reads=(INPUT_LAYER,),
        matrices=(np.ascontiguousarray(incoming[:, kept]),),
        thresholds=thresholds[kept],
        activation="relu",
    )
    return _WideLayer(layer, outgoing[kept], constant=pruned_outputs @ outgoing[~kept])


def _new_names(nodes: int, taken: Collection[str]) -> tuple[str, ...]:
    """The first of h1, h2 and so on that are free."""
    names = (f"h{number}" for number in count(1))
    return tuple(islice((name for name in names if name not in taken), nodes))
