"""A weighted sum of networks as one network, so that the engine runs an ensemble as it runs any other."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from ...knowledge.concepts import Array
from ...knowledge.weights import Layer
from ..backpropagation import INPUT_LAYER, Layers

MOST_ABREAST = 5  # deep networks in one pair of layers; the zeros between them grow as the square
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

    Those with one hidden layer of rectifiers stand side by side in one wider layer, and those with two in two such
    layers. Any others keep their own layers.
    """
    shallow, deep = ([each for each in networks if _relu_layers(each.layers) == depth] for depth in (1, 2))
    others = [network for network in networks if _relu_layers(network.layers) not in (1, 2)]
    others += [_abreast(deep[start : start + MOST_ABREAST]) for start in range(0, len(deep), MOST_ABREAST)]
    hidden: list[Layer] = []
    outgoing: dict[int, Array] = {}  # by layer number: its weights to the outputs
    thresholds = sum(layers[-1].thresholds * coefficients for layers, coefficients in networks)

    for layers, coefficients in others:
        *own_hidden, output = _renumbered(layers, layers_before=len(hidden))
        taken = {name for layer in hidden for name in layer.nodes}
        for layer in own_hidden:  # a theory's terms keep their names
            is_numbered = _relu_layers(layers) == 2
            hidden.append(replace(layer, nodes=_new_names(len(layer.nodes), taken)) if is_numbered else layer)
            taken.update(hidden[-1].nodes)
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


def _relu_layers(layers: Layers) -> int:
    """The number of hidden layers, where they are all rectifiers and each layer reads just the one below. Else 0."""
    is_plain = all(layer.reads == (lower,) for lower, layer in enumerate(layers))
    return len(layers) - 1 if is_plain and all(layer.activation == "relu" for layer in layers[:-1]) else 0


def _abreast(networks: Sequence[WeightedNetwork]) -> WeightedNetwork:
    """Networks with two hidden layers as one. Each second layer reads only its own first."""
    firsts, seconds, outputs = zip(*(layers for layers, _ in networks))
    between = np.zeros([sum(len(layer.nodes) for layer in each) for each in (firsts, seconds)], np.float32)
    row = column = 0
    for (matrix,) in (layer.matrices for layer in seconds):
        between[row : row + len(matrix), column : column + matrix.shape[1]] = matrix
        row, column = row + len(matrix), column + matrix.shape[1]

    def joined(layers: Sequence[Layer], matrix: Array) -> Layer:
        nodes = tuple(node for layer in layers for node in layer.nodes)
        return replace(
            layers[0], nodes=nodes, matrices=(matrix,), thresholds=np.hstack([each.thresholds for each in layers])
        )

    outgoing = np.vstack([layer.matrices[0] * coefficients for layer, (_, coefficients) in zip(outputs, networks)])
    first = joined(firsts, np.hstack([layer.matrices[0] for layer in firsts]))
    return WeightedNetwork(
        [first, joined(seconds, between), replace(outputs[0], matrices=(outgoing,))], np.ones(outgoing.shape[1])
    )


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
