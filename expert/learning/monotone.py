"""`rising` and `falling`, by construction: no path from such an input to a goal's score has the wrong sign."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ..knowledge.concepts import Array, Concept, Number
from ..knowledge.encodings import FAR, known_node, output_nodes
from ..knowledge.errors import ExpertError
from ..knowledge.networks import Network
from ..knowledge.weights import Layer, Weights
from . import trainer
from .syllabus import Syllabus

Layers = Sequence[Layer]


class Ladder:
    """Ends a network in one score for each goal.

    A value's sum is its rank times the score, less its own threshold, so a higher score can only move the verdict up.
    """

    def __init__(self, syllabus: Syllabus, wiring: Layers) -> None:
        lesson, self.wiring = syllabus.lesson, wiring
        self.network, self.firsts = lesson.network, [head.start for head in syllabus.heads]
        if any(layer.activation == "softmax" for layer in wiring[:-1]):
            raise _broken(self.network, "a hidden softmax lowers some nodes as it raises others")
        self.signs = np.array(
            [
                [_sign(self.network, concept.name) * (node != known_node(concept))]
                for concept, encoding in zip(lesson.inputs, syllabus.encodings)
                for node in encoding.nodes
            ]
        )
        self.rungs = np.zeros((len(syllabus.heads), len(wiring[-1].nodes)))
        for row, (head, concept) in enumerate(zip(syllabus.heads, lesson.outputs)):
            self.rungs[row, head.nodes] = 1 if len(output_nodes(concept)) == 1 else concept.ranks - concept.ranks.mean()
            _check_costs(self.network, concept)

    def _scored(self, layers: Layers, matrix: Callable[[int, Array], Array], thresholds: float) -> list[Layer]:
        """`matrix` is given the layer read and the old matrix. `thresholds` stands for each learned one."""
        last = layers[-1]
        joins = tuple(np.minimum.reduceat(abs(each), self.firsts, 1) for each in last.matrices)
        lower = [*layers[:-1], Layer(self.network.outputs, last.reads, joins, np.zeros(len(self.rungs)), "linear")]
        lower = [replace(each, matrices=tuple(map(matrix, each.reads, each.matrices))) for each in lower]
        whole = [*lower, replace(last, reads=(len(layers),), matrices=(self.rungs,))]
        return trainer.each_part(whole, np.asarray, lambda fixed: np.nan_to_num(fixed, nan=thresholds))

    def start(self, layers: Layers) -> Layers:
        def signed(lower: int, matrix: Array) -> Array:
            return abs(matrix) if lower else np.where(self.signs, self.signs * abs(matrix), matrix)

        return self._scored(layers, signed, 0)

    def restraint(self) -> trainer.Restraint:
        def bound(far: float) -> Array:
            def limit(lower: int, joins: Array) -> Array:
                return np.where((joins != 0) & ((1 if lower else self.signs) * far >= 0), far, 0)

            return trainer.flat(self._scored(self.wiring, limit, far)).astype(np.float32)

        return trainer.Restraint(bound(-FAR), bound(FAR))


def folded(layers: Layers) -> Layers:
    """A trained ladder, with its scores multiplied into the output layer."""
    *hidden, scores, last = layers
    return [
        *hidden,
        replace(last, reads=scores.reads, matrices=tuple(each @ last.matrices[0] for each in scores.matrices)),
    ]


def _sign(network: Network, name: str) -> int:
    return (name in network.rising) - (name in network.falling)


def _broken(network: Network, reason: str) -> ExpertError:
    return ExpertError(f"network `{network.name}` cannot guarantee `rising` or `falling`: {reason}")


def _check_costs(network: Network, concept: Concept) -> None:
    """The cheapest verdict rises with the score if, for each pair of verdicts, the truths that favour the higher one
    all lie above those that favour the lower (Karlin and Rubin, 1956).
    """
    order = np.argsort(concept.ranks)
    costs = concept.costs[np.ix_(order, order)] if concept.mistakes else np.empty((0, 0))
    for low, high in zip(*np.triu_indices(len(costs), 1)):
        favours = np.sign(costs[low] - costs[high])
        if (np.diff(favours[favours != 0]) < 0).any():
            names = concept.names[order[low]], concept.names[order[high]]
            raise _broken(
                network, f"the `mistakes` of `{concept.name}` favour `{names[0]}` over `{names[1]}` at a higher truth"
            )


def check_typed(network: Network, concepts: Sequence[Concept], weights: Weights) -> None:
    """Typed-in weights keep the promise if every path has the right sign."""
    if any(head.stop - head.start > 1 for head in weights.heads) or any(
        each.activation == "softmax" for each in weights.layers
    ):
        raise _broken(network, "with typed-in weights, that takes one output node a goal, and no softmax")
    ends = np.cumsum([len(each.nodes) for each in weights.encodings])
    for concept, encoding, end in zip(concepts, weights.encodings, ends):
        if sign := _sign(network, concept.name):
            steps = (
                encoding.table[1:2]
                if isinstance(concept, Number)
                else np.diff(encoding.table[np.argsort(concept.ranks)], axis=0)
            )
            moves = np.zeros((len(steps), ends[-1]))
            moves[:, end - len(encoding.nodes) : end] = sign * steps
            rises: list[Array] = []  # for each layer, the nodes that a step may raise
            falls: list[Array] = []
            for layer in weights.layers:
                up = down = np.zeros((len(steps), len(layer.nodes)))
                for lower, matrix in zip(layer.reads, layer.matrices):
                    if lower:
                        up = up + rises[lower - 1] @ (matrix > 0) + falls[lower - 1] @ (matrix < 0)
                        down = down + rises[lower - 1] @ (matrix < 0) + falls[lower - 1] @ (matrix > 0)
                    else:
                        up, down = up + (moves @ matrix > 0), down + (moves @ matrix < 0)
                rises, falls = [*rises, up > 0], [*falls, down > 0]
            if falls[-1].any():
                raise _broken(network, f"its weights give a path from `{concept.name}` the wrong sign")
