"""`rising` and `falling`, by construction: no path from such an input to a goal's score has the wrong sign."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from ..knowledge.concepts import Array, Concept, Number
from ..knowledge.encodings import FAR, Encoding, Head, output_nodes
from ..knowledge.errors import ExpertError
from ..knowledge.networks import Network
from ..knowledge.weights import Layer, Weights
from .backpropagation import INPUT_LAYER, Layers, flatten, map_parameters
from .optimizers import Constraints
from .task import Task, head_sizes


def direction(network: Network, name: str) -> int:
    """1 for a `rising` input, −1 for a `falling` one, and 0 for any other."""
    if name in network.rising:
        return 1
    if name in network.falling:
        return -1
    return 0


class MonotoneArchitecture:
    """A network with sign constraints on its weights, that ends in ordinal regression on one score for each goal.

    A value's sum is its rank times the score, less its own threshold, so a higher score can only move the verdict up.
    In training, the scores are a layer of their own, and the ranks are the fixed weights from them to the outputs.
    """

    def __init__(self, task: Task, heads: Sequence[Head], wiring: Layers, input_signs: Array) -> None:
        """`input_signs` is (input nodes,): the sign that each node's weights must have, or 0 if they are free."""
        if any(layer.activation == "softmax" for layer in wiring[:-1]):
            raise _no_guarantee(task.network, "a hidden softmax lowers some nodes as it raises others")
        for concept in task.outputs:
            _check_costs(task.network, concept)
        self._goals = task.network.outputs
        self._heads = heads
        self._wiring = wiring
        self._input_signs = input_signs[:, None]
        self._ranks = np.zeros((len(heads), len(wiring[-1].nodes)))  # (goals, output nodes)
        for goal, (head, concept) in enumerate(zip(heads, task.outputs)):
            one_node = len(output_nodes(concept)) == 1
            self._ranks[goal, head.nodes] = 1 if one_node else concept.ranks - concept.ranks.mean()

    def initial(self, layers: Layers) -> Layers:
        """An ordinary network's initial weights, with a score layer put in and every sign made right."""

        def signed(lower: int, matrix: Array) -> Array:
            signs = self._signs(lower)
            return np.where(signs == 0, matrix, signs * abs(matrix))

        return self._with_score_layer(layers, matrix=signed, learned_threshold=0)

    def constraints(self) -> Constraints:
        return Constraints(low=self._bound(-FAR), high=self._bound(FAR))

    def _bound(self, unbounded: float) -> Array:
        """(parameters,): `unbounded` for each that is free to go that way, and else where it must stop."""

        def bound(lower: int, joins: Array) -> Array:
            sign_allows = self._signs(lower) * unbounded >= 0
            return np.where((joins != 0) & sign_allows, unbounded, 0)

        layers = self._with_score_layer(self._wiring, matrix=bound, learned_threshold=unbounded)
        return flatten(layers).astype(np.float32)

    def _signs(self, lower: int) -> Array | int:
        """Of the weights out of a layer. Past the inputs, none is negative."""
        return self._input_signs if lower == INPUT_LAYER else 1

    def _with_score_layer(
        self, layers: Layers, *, matrix: Callable[[int, Array], Array], learned_threshold: float
    ) -> list[Layer]:
        """`matrix` makes each matrix below the ranks, from the number of the layer that it reads and the old one."""
        *hidden, output = layers
        # A score reads a node only if all of its goal's output nodes do.
        first_nodes = [head.start for head in self._heads]
        scores = Layer(
            nodes=self._goals,
            reads=output.reads,
            matrices=tuple(np.minimum.reduceat(abs(each), first_nodes, axis=1) for each in output.matrices),
            thresholds=np.zeros(len(self._goals)),
            activation="linear",
        )
        below = [replace(each, matrices=tuple(map(matrix, each.reads, each.matrices))) for each in (*hidden, scores)]
        ordinal = replace(output, reads=(len(below),), matrices=(self._ranks,))
        return map_parameters(
            [*below, ordinal], matrix=np.asarray, thresholds=lambda fixed: np.nan_to_num(fixed, nan=learned_threshold)
        )


def without_score_layer(layers: Layers) -> Layers:
    """A trained monotone network in the author's own shape: its scores are multiplied into the output layer."""
    *hidden, scores, output = layers
    (ranks,) = output.matrices
    return [*hidden, replace(output, reads=scores.reads, matrices=tuple(each @ ranks for each in scores.matrices))]


def _no_guarantee(network: Network, reason: str) -> ExpertError:
    return ExpertError(f"network `{network.name}` cannot guarantee `rising` or `falling`: {reason}")


def _check_costs(network: Network, concept: Concept) -> None:
    """Refuses `mistakes` under which the cheapest verdict could fall as the score rises.

    It cannot if, for each pair of verdicts, the truths that favour the higher one all lie above those that favour the
    lower (Karlin and Rubin, 1956).
    """
    if not concept.mistakes:
        return
    ascending = np.argsort(concept.ranks)
    for low, high in combinations(ascending, 2):
        favours_high = np.sign(concept.costs[low, ascending] - concept.costs[high, ascending])  # (truths,)
        if (np.diff(favours_high[favours_high != 0]) < 0).any():
            raise _no_guarantee(
                network,
                f"the `mistakes` of `{concept.name}` favour `{concept.names[low]}` over `{concept.names[high]}` "
                "at a higher truth",
            )


def check_typed_weights(network: Network, inputs: Sequence[Concept], weights: Weights) -> None:
    """Typed-in weights keep the guarantee if every path from a `rising` or `falling` input has the right sign."""
    has_softmax = any(layer.activation == "softmax" for layer in weights.layers)
    if has_softmax or max(head_sizes(weights.heads)) > 1:
        raise _no_guarantee(network, "with typed-in weights, that takes one output node a goal, and no softmax")
    ends = np.cumsum([len(encoding.nodes) for encoding in weights.encodings])
    for concept, encoding, end in zip(inputs, weights.encodings, ends):
        sign = direction(network, concept.name)
        if not sign:
            continue
        increments = _increments(concept, encoding)
        moves = np.zeros((len(increments), ends[-1]))
        moves[:, end - len(encoding.nodes) : end] = sign * increments
        if _may_lower_an_output(weights.layers, moves):
            raise _no_guarantee(network, f"its weights give a path from `{concept.name}` the wrong sign")


def _increments(concept: Concept, encoding: Encoding) -> Array:
    """(increments, its nodes): how a concept's nodes move as it rises, from each value to the next."""
    if isinstance(concept, Number):
        _origins, slopes, _floors, _ceilings = encoding.table
        return slopes[None]
    return np.diff(encoding.table[np.argsort(concept.ranks)], axis=0)


def _may_lower_an_output(layers: Layers, moves: Array) -> bool:
    """Propagates the signs of `moves`, (moves, input nodes), through layers whose activations never fall."""
    may_rise: dict[int, Array] = {}  # by layer number: (moves, nodes)
    may_fall: dict[int, Array] = {}
    for level, layer in enumerate(layers, 1):
        rises = np.zeros((len(moves), len(layer.nodes)), bool)
        falls = np.zeros_like(rises)
        for lower, matrix in zip(layer.reads, layer.matrices):
            if lower == INPUT_LAYER:
                change = moves @ matrix
                rises |= change > 0
                falls |= change < 0
            else:
                rises |= may_rise[lower] @ (matrix > 0) | may_fall[lower] @ (matrix < 0)
                falls |= may_rise[lower] @ (matrix < 0) | may_fall[lower] @ (matrix > 0)
        may_rise[level] = rises
        may_fall[level] = falls
    return bool(may_fall[len(layers)].any())
