"""Which nodes of a network are joined, and where the author's own numbers go."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .concepts import Array, Concept
from .encodings import Encoding, output_nodes
from .errors import ExpertError
from .networks import Network, TypedLayer
from .weights import Layer
from .words import count, joined, listed, suggestion

_USUAL_ACTIVATIONS = {"hebb": "sign", "perceptron": "step", "adam": "relu"}  # by method; any other has the sigmoid

_Groups = dict[str, tuple[str, ...]]  # one layer's nodes, by the concept or hidden node that they stand for
_Joins = dict[tuple[int, int], Array]  # by (upper layer, lower layer): (lower nodes, upper nodes), 1 for each join


class _Place(NamedTuple):
    """The nodes that a name in `connect` means."""

    level: int  # the inputs are layer 0
    nodes: list[int]


def wire(
    network: Network,
    concepts: Mapping[str, Concept],
    encodings: Sequence[Encoding],
    hidden: Sequence[tuple[str, ...]],
    activations: Sequence[str],
) -> tuple[Layer, ...]:
    """The network's layers, with 1 for each join and 0 elsewhere. A fixed threshold is in place; NaN is learned."""
    groups: list[_Groups] = [{each.concept: each.nodes for each in encodings}]
    groups += [{node: (node,) for node in layer} for layer in hidden]
    groups.append({name: output_nodes(concepts[name]) for name in network.outputs})
    nodes = [tuple(node for group in layer.values() for node in group) for layer in groups]
    joins = _joins(network, [len(layer) for layer in nodes], _places(groups, nodes))

    fixed = network.thresholds if isinstance(network.thresholds, tuple) else (network.thresholds,) * len(activations)
    layers = []
    for upper, (activation, threshold) in enumerate(zip(activations, fixed), 1):
        reads = tuple(lower for lower in range(upper) if (upper, lower) in joins and joins[upper, lower].any())
        thresholds = np.full(len(nodes[upper]), np.nan if threshold is None else threshold)
        layers.append(Layer(nodes[upper], reads, tuple(joins[upper, lower] for lower in reads), thresholds, activation))
    return tuple(layers)


def _places(groups: list[_Groups], nodes: list[tuple[str, ...]]) -> dict[str, _Place]:
    """Each name that `connect` may use: a layer's, a node's or a concept's."""
    titles = ["inputs", *(f"hidden{n}" for n in range(1, len(nodes) - 1)), "outputs"]
    places = {title: _Place(level, list(range(len(nodes[level])))) for level, title in enumerate(titles)}
    for level, layer in enumerate(groups):
        index = {node: place for place, node in enumerate(nodes[level])}
        places |= {node: _Place(level, [place]) for node, place in index.items()}
        places |= {name: _Place(level, [index[node] for node in group]) for name, group in layer.items()}
    return places


def _joins(network: Network, sizes: list[int], places: Mapping[str, _Place]) -> _Joins:
    """A node reads the whole layer below it, unless `connect` says what it reads."""

    def find(name: str) -> _Place:
        if name not in places:
            help = joined("it takes concepts, nodes, `inputs`, `hidden1`… and `outputs`", suggestion(name, places))
            raise ExpertError(f"`connect` names `{name}`, which is not in network `{network.name}`\n  help: {help}")
        return places[name]

    joins = {(level, level - 1): np.ones((sizes[level - 1], sizes[level])) for level in range(1, len(sizes))}
    for upper in map(find, network.connect):
        if upper.level > 0:
            joins[upper.level, upper.level - 1][:, upper.nodes] = 0
    for name, sources in network.connect.items():
        upper = find(name)
        for source in sources:
            lower = find(source)
            if lower.level >= upper.level:
                raise ExpertError(f"`{name}` cannot read `{source}`\n  help: a node reads only earlier layers")
            join = joins.setdefault((upper.level, lower.level), np.zeros((sizes[lower.level], sizes[upper.level])))
            join[np.ix_(lower.nodes, upper.nodes)] = 1
    return joins


def typed_in(network: Network, encodings: Sequence[Encoding], wiring: Sequence[Layer]) -> tuple[Layer, ...]:
    """The wiring, filled with the weights that the author typed."""
    nodes = [tuple(node for each in encodings for node in each.nodes), *(layer.nodes for layer in wiring)]
    layers = []
    for number, (layer, typed) in enumerate(zip(wiring, network.weights), 1):
        where = f"matrix {number} of network `{network.name}`"
        lower_nodes = [node for level in layer.reads for node in nodes[level]]
        matrix = _typed_matrix(typed, layer, lower_nodes, where)
        ends = np.cumsum([len(nodes[level]) for level in layer.reads])
        by_layer_read = tuple(map(np.ascontiguousarray, np.split(matrix, ends[:-1])))
        layers.append(replace(layer, matrices=by_layer_read, thresholds=_typed_thresholds(typed, layer, where)))
    return tuple(layers)


def _typed_matrix(typed: TypedLayer, layer: Layer, lower_nodes: list[str], where: str) -> Array:
    """(lower nodes, upper nodes), over all the layers that this one reads."""
    if len(typed.matrix) != len(layer.nodes) or any(len(row) != len(lower_nodes) for row in typed.matrix):
        raise ExpertError(
            f"{where} needs {count(len(layer.nodes), 'row')} of {count(len(lower_nodes), 'weight')}\n"
            f"  help: the rows are {listed(layer.nodes)}; the columns are {listed(lower_nodes)}"
        )
    matrix = np.array(typed.matrix, float).T
    strays = np.argwhere((matrix != 0) & (np.vstack(layer.matrices) == 0))
    if len(strays):
        lower, upper = strays[0]
        raise ExpertError(
            f"{where} joins `{lower_nodes[lower]}` to `{layer.nodes[upper]}`, but `connect` does not\n"
            "  help: make that weight 0, or add the join"
        )
    return matrix


def _typed_thresholds(typed: TypedLayer, layer: Layer, where: str) -> Array:
    """Where none are typed, they are the fixed ones, or 0."""
    if typed.thresholds is None:
        return np.nan_to_num(layer.thresholds)
    thresholds = np.array(typed.thresholds, float)
    if len(thresholds) != len(layer.nodes):
        raise ExpertError(f"{where} needs {count(len(layer.nodes), 'threshold')}\n  help: one for each row")
    is_fixed = np.isfinite(layer.thresholds)
    if (is_fixed & (layer.thresholds != thresholds)).any():
        raise ExpertError(f"the thresholds of {where} differ from the fixed ones\n  help: give them in one place")
    return thresholds


def declared_activations(network: Network, depth: int) -> tuple[str, ...]:
    """Each layer's activation, for typed-in weights and the named methods."""
    if isinstance(network.activation, tuple):
        return network.activation
    method = network.learn.method if network.learn and not network.theory else ""
    return (network.activation or _USUAL_ACTIVATIONS.get(method, "sigmoid"),) * depth
