"""Sound bounds on a network's sums, whatever its open inputs turn out to be.

Each hidden node is held between two lines, and the lines are followed back to the inputs, where the worst answer to
each question can be picked by itself (Zhang and others, CROWN, 2018).
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...knowledge.activations import ACTIVATIONS
from ...knowledge.concepts import Array, Concept, Number, Several
from ...knowledge.concepts.number import LARGEST, ramp
from ...knowledge.encodings import Encoding
from ...knowledge.weights import Layer
from ..facts import Facts, Possibilities, is_told, possibilities
from .network import CompiledNetwork
from .output import FIRES_ABOVE, NetworkOutput

if TYPE_CHECKING:
    from ..dependencies import Dependencies

MARGIN = 1e-4  # far above the rounding of the sums
SLACK = 1e-9  # keeps a node's two bounds apart, so that the line between them has a slope
LARGEST_EXPONENT = 500  # whose exp is still a float
LEAST_EXPONENT = -27  # a chance is never taken to be smaller than its exp


class Lines(NamedTuple):
    """For each node of a layer: a line below its activation, and one above."""

    under_slope: Array
    under_offset: Array
    over_slope: Array
    over_offset: Array


class Bounds:
    """For one case, whose cells that could change are marked open."""

    def __init__(self, network: CompiledNetwork, layers: Sequence[Layer], facts: Facts) -> None:
        self.layers, encoder = layers, network.encoder
        self.fixed = encoder.many(facts)[0].astype(float)
        self.low, self.high = np.zeros((2, encoder.size))  # of the open nodes that vary by themselves
        self.choices: list[tuple[slice, Array]] = []  # each open word's nodes, and their rows
        for concept, encoding, nodes, completed in zip(
            network.inputs, encoder.encodings, encoder.slices, network.completed
        ):
            cell = facts[concept.name][0]
            is_open = cell == concept.marks.open
            # A concept that is calculated from a partly known answer has a value in each of its completions.
            if is_open or (not concept.known(cell) and (completed or cell != concept.marks.inapplicable)):
                self.fixed[nodes] = 0
                could = possibilities(concept, facts) if is_told(concept, facts)[0] or not completed else None
                self._vary(concept, encoding, nodes, could, network.completes)
        self.lines: list[Lines] = []
        for level, layer in enumerate(self.layers[:-1]):
            self.lines.append(_lines(layer.activation, *self.between(level, None)))

    def _vary(
        self, concept: Concept, encoding: Encoding, nodes: slice, could: Possibilities | None, completes: bool
    ) -> None:
        """`could` is None where the outputs are a mean over completions, which heed no narrower possibilities."""
        told = could is not None and bool(np.all(could.told))
        # The own recipe reads "cannot say" as every node off. Other weights give a mean over the answers.
        may_be_off = not told and (not completes or bool(concept.ask_if or concept.formula))
        off = np.zeros((int(may_be_off), len(encoding.nodes)))
        if isinstance(concept, Several):
            self.high[nodes] = 1
        elif isinstance(concept, Number):
            ends = np.ravel([could.low, could.high]) if could else np.array([-LARGEST, LARGEST])
            heights = np.vstack([ramp(np.clip(ends, -LARGEST, LARGEST)[:, None], encoding.table), off])
            self.low[nodes], self.high[nodes] = heights.min(0), heights.max(0)
        else:
            rows = encoding.table[concept.members(np.ravel(could.values))[0]] if could and told else encoding.table
            self.choices.append((nodes, np.vstack([rows, off])))

    def between(self, level: int, mix: Array | None) -> tuple[Array, Array]:
        """The least and greatest of a layer's sums, or of mixes (nodes, mixes) of them."""
        layer = self.layers[level]
        if mix is None and layer.reads == (0,):
            low, high = self._over_inputs(layer.matrices[0])
            return low - layer.thresholds, high - layer.thresholds
        mix = np.eye(len(layer.nodes)) if mix is None else mix
        weights_on: dict[int, Array] = {level + 1: np.hstack([mix, -mix])}  # the greatest is minus the least of −mix
        least = np.zeros(2 * mix.shape[1])
        for upper in range(level + 1, 0, -1):
            if (weights := weights_on.get(upper)) is None:
                continue
            if upper <= level:
                lines = self.lines[upper - 1]
                least += lines.under_offset @ np.maximum(weights, 0) + lines.over_offset @ np.minimum(weights, 0)
                weights = weights * np.where(weights > 0, lines.under_slope[:, None], lines.over_slope[:, None])
            least -= self.layers[upper - 1].thresholds @ weights
            for lower, matrix in zip(self.layers[upper - 1].reads, self.layers[upper - 1].matrices):
                weights_on[lower] = weights_on.get(lower, 0) + matrix @ weights
        if 0 in weights_on:
            least += self._over_inputs(weights_on[0])[0]
        return least[: mix.shape[1]], -least[mix.shape[1] :]

    def _over_inputs(self, weights: Array) -> tuple[Array, Array]:
        low = high = (self.fixed + np.where(self.low == self.high, self.low, 0)) @ weights
        if (varies := np.flatnonzero(self.low != self.high)).size:
            ends = self.low[varies, None] * weights[varies], self.high[varies, None] * weights[varies]
            low, high = low + np.minimum(*ends).sum(0), high + np.maximum(*ends).sum(0)
        for nodes, rows in self.choices:
            each = rows @ weights[nodes]
            low, high = low + each.min(0), high + each.max(0)
        return low, high


def _lines(activation: str, low: Array, high: Array) -> Lines:
    slack = SLACK * (1 + abs(low) + abs(high))
    low, high = low - slack, high + slack
    zeros, ones = np.zeros(len(low)), np.ones(len(low))
    if activation == "linear":
        return Lines(ones, zeros, ones, zeros)
    if activation == "softmax":
        return Lines(zeros, zeros, zeros, ones)
    apply, back = ACTIVATIONS[activation][:2]
    bottom, top = apply(low.copy()), apply(high.copy())
    if activation == "relu":
        chord = (top - bottom) / (high - low)
        return Lines(np.where(high > -low, ones, zeros), zeros, chord, bottom - chord * low)
    slope = np.minimum(back(bottom, ones), back(top, ones)) if back else zeros
    return Lines(slope, bottom - slope * low, slope, top - slope * high)


def keeps_value(dependencies: "Dependencies", name: str) -> bool:
    """Whether the network that concludes a concept is sure to keep its value, among those not surely vetoed."""
    memory, output = dependencies.memory, dependencies.memory.scores.get(name)
    if not isinstance(output, NetworkOutput) or isinstance(output.concept, Number) or name in memory.engine.graded:
        return False
    network = memory.engine.networks[output.source]
    if output.silent[0] or output.cells()[0] < 0 or not _always_speaks(network, dependencies.cells):
        return False
    denied = memory.denied[name].tolist()[0] if name in memory.denied else 0
    vetoed = denied
    if rulings := dependencies.rulings.get(name):
        surely, maybe = (rulings.book.vetoed(each) for each in rulings.book.split(rulings.standings[0]))
        if surely != maybe:
            return False
        vetoed |= surely
    if denied and output.concept.mistakes:
        return False
    barred = output.concept.members(np.array([vetoed], output.concept.set_dtype))[0]
    value = int(output.cells(barred[None])[0])
    bounds = (Bounds(network, layers, dependencies.cells) for layers in _could_serve(network, dependencies.cells))
    return value < 0 or all(_holds(output, each, value, barred) for each in bounds)


def _could_serve(network: CompiledNetwork, facts: Facts) -> list[tuple[Layer, ...]]:
    """The layers for as many inputs as are sure to be known, and those for any more."""
    return network.weights.layer_sets[network.weights.layer_set_for(network.count_known(facts)[0]) :]


def _always_speaks(network: CompiledNetwork, facts: Facts) -> bool:
    """False where "cannot say" could silence it: of a required answer, or of a number with no range."""
    if any(facts[each.name][0] == each.marks.open and not is_told(each, facts)[0] for each in network.required):
        return False
    return all(len(cells) for cells, _ in network.possible)


def _holds(output: NetworkOutput, bounds: Bounds, value: int, barred: Array) -> bool:
    head, concept, last = output.nodes.head, output.concept, len(bounds.layers) - 1
    own = np.eye(len(bounds.layers[-1].nodes))[:, head.nodes]
    rivals = ~barred & (np.arange(len(concept.values)) != value)
    if output.nodes.by_greatest_sum:
        low, high = bounds.between(last, own - own[:, [value]])
        return (
            _is_cheapest(output, value, rivals, low, high) if concept.mistakes else bool((high[rivals] < -MARGIN).all())
        )
    if head.activation == "softmax":
        return False
    activation = ACTIVATIONS[head.activation]
    low, high = bounds.between(last, own)
    low, high = activation.apply(low - MARGIN), activation.apply(high + MARGIN)
    if head.reading == "nearest":
        distances = abs(head.origin + head.unit * np.array([low, high]) - concept.codes) + np.where(barred, np.inf, 0)
        return bool((distances.argmin(1) == value).all())
    if head.reading == "each":
        middle = (1 + activation.off) / 2
        had = (low > middle) & ~barred
        return bool((had | (high <= middle) | barred).all() and had.sum() >= concept.at_least)
    beaten = (high < low[value]) | ((high == low[value]) & (np.arange(len(high)) > value))  # the first wins a tie
    fires = low[value] > FIRES_ABOVE or not output.nodes.abstains
    return bool(beaten[rivals].all() and not concept.mistakes and fires)


def _is_cheapest(output: NetworkOutput, value: int, rivals: Array, low: Array, high: Array) -> bool:
    """Whether no rival can cost less. `low` and `high` bound each value's sum less the verdict's."""
    if output.nodes.head.activation != "softmax":
        return False
    calibration = output.nodes.calibration
    factors = np.array([calibration.factors.min(), calibration.factors.max()] if calibration else [1.0])[:, None]
    least = np.exp(np.clip((factors * low).min(0), -LARGEST_EXPONENT, LARGEST_EXPONENT))
    most = np.exp(np.clip((factors * high).max(0), LEAST_EXPONENT, LARGEST_EXPONENT))
    extra = output.concept.costs[rivals] - output.concept.costs[value]
    return bool((np.maximum(extra, 0) @ least + np.minimum(extra, 0) @ most * (1 + MARGIN) > 0).all())
