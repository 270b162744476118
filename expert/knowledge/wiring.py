"""Which nodes of a network are joined, and where the author's own numbers go."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from .concepts import Concept
from .encodings import Encoding, output_nodes
from .errors import ExpertError
from .networks import Network
from .weights import Layer
from .words import count, joined, listed, suggestion


def wire(
    network: Network,
    concepts: Mapping[str, Concept],
    encodings: Sequence[Encoding],
    hidden: Sequence[tuple[str, ...]],
    activations: Sequence[str],
) -> tuple[Layer, ...]:
    """The network's layers, with 1 for each join and 0 elsewhere. A fixed threshold is in place; NaN is learned."""
    groups: list[dict[str, tuple[str, ...]]] = [{each.concept: each.nodes for each in encodings}]
    groups += [{node: (node,) for node in layer} for layer in hidden]
    groups.append({name: output_nodes(concepts[name]) for name in network.outputs})
    nodes = [tuple(node for group in layer.values() for node in group) for layer in groups]
    places = _places(groups, nodes)

    def find(name: str) -> tuple[int, list[int]]:
        if name not in places:
            help = joined("it takes concepts, nodes, `inputs`, `hidden1`… and `outputs`", suggestion(name, places))
            raise ExpertError(f"`connect` names `{name}`, which is not in network `{network.name}`\n  help: {help}")
        return places[name]

    joins = {(upper, upper - 1): np.ones((len(nodes[upper - 1]), len(nodes[upper]))) for upper in range(1, len(nodes))}
    for upper, columns in map(find, network.connect):
        if upper:
            joins[upper, upper - 1][:, columns] = 0
    for name, sources in network.connect.items():
        upper, columns = find(name)
        for source in sources:
            lower, rows = find(source)
            if lower >= upper:
                raise ExpertError(f"`{name}` cannot read `{source}`\n  help: a node reads only earlier layers")
            join = joins.setdefault((upper, lower), np.zeros((len(nodes[lower]), len(nodes[upper]))))
            join[np.ix_(rows, columns)] = 1

    fixed = network.thresholds if isinstance(network.thresholds, tuple) else (network.thresholds,) * len(activations)
    layers = []
    for upper, (activation, threshold) in enumerate(zip(activations, fixed), 1):
        reads = tuple(lower for lower in range(upper) if (upper, lower) in joins and joins[upper, lower].any())
        thresholds = np.full(len(nodes[upper]), np.nan if threshold is None else threshold)
        layers.append(Layer(nodes[upper], reads, tuple(joins[upper, lower] for lower in reads), thresholds, activation))
    return tuple(layers)


def _places(groups: list[dict[str, tuple[str, ...]]], nodes: list[tuple[str, ...]]) -> dict[str, tuple[int, list[int]]]:
    """For each name that `connect` may use: its layer, and its nodes there."""
    titles = ["inputs", *(f"hidden{n}" for n in range(1, len(nodes) - 1)), "outputs"]
    places = {title: (level, list(range(len(nodes[level])))) for level, title in enumerate(titles)}
    for level, layer in enumerate(groups):
        index = {node: place for place, node in enumerate(nodes[level])}
        places |= {node: (level, [place]) for node, place in index.items()}
        places |= {name: (level, [index[node] for node in group]) for name, group in layer.items()}
    return places


def typed_in(network: Network, encodings: Sequence[Encoding], wiring: Sequence[Layer]) -> tuple[Layer, ...]:
    """The wiring, filled with the weights that the author typed."""
    nodes = [tuple(node for each in encodings for node in each.nodes), *(layer.nodes for layer in wiring)]
    layers = []
    for number, (layer, typed) in enumerate(zip(wiring, network.weights), 1):
        lower = [node for level in layer.reads for node in nodes[level]]
        where = f"matrix {number} of network `{network.name}`"
        if len(typed.matrix) != len(layer.nodes) or any(len(row) != len(lower) for row in typed.matrix):
            raise ExpertError(
                f"{where} needs {count(len(layer.nodes), 'row')} of {count(len(lower), 'weight')}\n"
                f"  help: the rows are {listed(layer.nodes)}; the columns are {listed(lower)}"
            )
        matrix = np.array(typed.matrix, float).T
        if len(stray := np.argwhere((matrix != 0) & (np.vstack(layer.matrices) == 0))):
            raise ExpertError(
                f"{where} joins `{lower[stray[0, 0]]}` to `{layer.nodes[stray[0, 1]]}`, but `connect` does not\n"
                "  help: make that weight 0, or add the join"
            )
        thresholds = np.nan_to_num(layer.thresholds) if typed.thresholds is None else np.array(typed.thresholds, float)
        if len(thresholds) != len(layer.nodes):
            raise ExpertError(f"{where} needs {count(len(layer.nodes), 'threshold')}\n  help: one for each row")
        if (np.isfinite(layer.thresholds) & (layer.thresholds != thresholds)).any():
            raise ExpertError(f"the thresholds of {where} differ from the fixed ones\n  help: give them in one place")
        parts = np.split(matrix, np.cumsum([len(nodes[level]) for level in layer.reads])[:-1])
        layers.append(replace(layer, matrices=tuple(map(np.ascontiguousarray, parts)), thresholds=thresholds))
    return tuple(layers)


def declared_activations(network: Network, depth: int) -> tuple[str, ...]:
    """Each layer's activation, for typed-in weights and the named methods."""
    if isinstance(network.activation, tuple):
        return network.activation
    method = network.learn.method if network.learn and not network.theory else ""
    usual = {"hebb": "sign", "perceptron": "step", "adam": "relu"}.get(method, "sigmoid")
    return (network.activation or usual,) * depth
