"""Sound bounds on a network's sums, whatever its open inputs turn out to be.

Each hidden node is held between two lines, and the lines are followed back to the inputs, where the worst answer to
each question can be picked by itself (Zhang and others, CROWN, 2018).
"""

from collections.abc import Mapping

import numpy as np

from ...knowledge.activations import ACTIVATIONS
from ...knowledge.concepts import Array, Number, Several, Word
from ..dependencies import Dependencies
from .forward import ramp
from .network import RISING, CompiledNetwork, NetworkOutput

MARGIN = 1e-4  # far above the rounding of the sums

Lines = tuple[Array, Array, Array, Array]  # the slope and offset of the line below, then of the line above


class Bounds:
    def __init__(self, runner: CompiledNetwork, cells: Mapping[str, Array]) -> None:
        self.layers, encoder = runner.layers, runner.encoder
        self.fixed = encoder.many(cells)[0].astype(float)
        self.low, self.high = np.zeros((2, encoder.size))  # of the open nodes that vary by themselves
        self.choices: list[tuple[slice, Array]] = []  # each open word's nodes, and their rows
        for concept, encoding, nodes in zip(runner.inputs, encoder.encodings, encoder.slices):
            cell = cells[concept.name][0]
            if cell != concept.marks.open and (
                concept.known(cell) or not runner.completes or encoding.blank is not None
            ):
                continue
            # The own recipe reads "cannot say" as every node off. Other weights give a mean over the answers.
            off = np.zeros((int(not runner.completes or bool(concept.ask_if or concept.formula)), len(encoding.nodes)))
            if isinstance(concept, Word):
                self.choices.append((nodes, np.vstack([encoding.table, off])))
            elif isinstance(concept, Several):
                self.high[nodes] = 1
            else:
                raw = concept.name in runner.model.networks_for  # typed-in weights keep to no range
                ends = ramp(np.array((not raw and concept.range) or (-1e300, 1e300))[:, None], encoding.table)
                ends = np.vstack([ends, off])
                self.low[nodes], self.high[nodes] = ends.min(0), ends.max(0)
        self.lines: list[Lines] = []
        for level, layer in enumerate(self.layers[:-1]):
            self.lines.append(_lines(layer.activation, *self.between(level, None)))

    def between(self, level: int, mix: Array | None) -> tuple[Array, Array]:
        """The least and greatest of a layer's sums, or of mixes (nodes, mixes) of them."""
        layer = self.layers[level]
        if mix is None and layer.reads == (0,):
            low, high = self._over_inputs(layer.matrices[0])
            return low - layer.thresholds, high - layer.thresholds
        mix = np.eye(len(layer.nodes)) if mix is None else mix
        on_sums: dict[int, Array] = {level + 1: np.hstack([mix, -mix])}
        total = np.zeros(2 * mix.shape[1])
        for upper in range(level + 1, 0, -1):
            if (weights := on_sums.get(upper)) is None:
                continue
            if upper <= level:
                under, under_offset, over, over_offset = self.lines[upper - 1]
                total += under_offset @ np.maximum(weights, 0) + over_offset @ np.minimum(weights, 0)
                weights = weights * np.where(weights > 0, under[:, None], over[:, None])
            total -= self.layers[upper - 1].thresholds @ weights
            for lower, matrix in zip(self.layers[upper - 1].reads, self.layers[upper - 1].matrices):
                on_sums[lower] = on_sums.get(lower, 0) + matrix @ weights
        total += self._over_inputs(on_sums[0])[0] if 0 in on_sums else 0
        return total[: mix.shape[1]], -total[mix.shape[1] :]

    def _over_inputs(self, weights: Array) -> tuple[Array, Array]:
        low = high = self.fixed @ weights
        if (varies := np.flatnonzero(self.low != self.high)).size:
            ends = self.low[varies, None] * weights[varies], self.high[varies, None] * weights[varies]
            low, high = low + np.minimum(*ends).sum(0), high + np.maximum(*ends).sum(0)
        constant = np.where(self.low == self.high, self.low, 0) @ weights
        for nodes, rows in self.choices:
            each = rows @ weights[nodes]
            low, high = low + each.min(0), high + each.max(0)
        return low + constant, high + constant


def _lines(activation: str, low: Array, high: Array) -> Lines:
    slack = 1e-9 * (1 + abs(low) + abs(high))
    low, high, flat = low - slack, high + slack, np.zeros(len(low))
    if activation == "linear":
        return flat + 1, flat, flat + 1, flat
    if activation == "softmax":
        return flat, flat, flat, flat + 1
    apply, back = ACTIVATIONS[activation][:2]
    bottom, top = apply(low.copy()), apply(high.copy())
    if activation == "relu":
        chord = (top - bottom) / (high - low)
        return (high > -low) * 1.0, flat, chord, bottom - chord * low
    slope = np.minimum(back(bottom, flat + 1), back(top, flat + 1)) if back else flat
    return slope, bottom - slope * low, slope, top - slope * high


def holds(ends: Dependencies, name: str) -> bool:
    """Whether the network that concludes a concept is sure to keep its value, among those not surely vetoed."""
    reading = ends.run.leanings.get(name)
    if not isinstance(reading, NetworkOutput) or reading.silent[0] or isinstance(reading.concept, Number):
        return False
    if name in ends.run.engine.graded:
        return False
    runner, concept, head = reading.runner, reading.concept, reading.head
    unsure = [each for each in (*runner.required, *runner.inputs) if ends.cells[each.name][0] == each.marks.open]
    if not unsure or any(each.required for each in unsure) or reading.cells()[0] < 0:
        return False
    if runner.completes and not all(len(cells) for cells, _ in runner.possible):
        return False  # "cannot say" of a number with no range would silence it
    book, size = ends.run.engine.rulebooks.get(name), len(concept.values)
    vetoes = [book.vetoed(each) for each in book.split(ends.loose[name].tolist()[0])] if book else [0, 0]
    if vetoes[0] != vetoes[1]:
        return False
    barred = np.array([vetoes[0] >> value & 1 for value in range(size)], bool)
    bounds, own = Bounds(runner, ends.cells), np.eye(len(runner.layers[-1].nodes))[:, head.nodes]
    apply = ACTIVATIONS[head.activation].apply
    if head.activation == "softmax" and (head.reading != "best" or runner.weights.abstains):
        return False
    value = int(reading.cells(barred[None])[0])
    if head.reading == "best" and head.activation in RISING and not runner.weights.abstains:
        low, high = bounds.between(len(runner.layers) - 1, own - own[:, [value]])
        rivals = ~barred & (np.arange(size) != value)
        return (
            _cheapest(reading, value, rivals, low, high) if concept.mistakes else bool((high[rivals] < -MARGIN).all())
        )
    low, high = bounds.between(len(runner.layers) - 1, own)
    low, high = apply(low - MARGIN), apply(high + MARGIN)
    if head.reading == "nearest":
        distances = abs(head.origin + head.unit * np.array([low, high]) - concept.codes) + np.where(barred, np.inf, 0)
        return bool((distances.argmin(1) == value).all())
    if head.reading == "each":
        middle = (1 + ACTIVATIONS[head.activation].off) / 2
        had = (low > middle) & ~barred
        return bool((had | (high <= middle) | barred).all() and had.sum() >= concept.at_least)
    beaten = (
        barred | (high < low[value]) | ((high == low[value]) & (np.arange(size) > value)) | (np.arange(size) == value)
    )
    return bool(beaten.all() and not concept.mistakes and (low[value] > 0.5 or not runner.weights.abstains))


def _cheapest(reading: NetworkOutput, value: int, rivals: Array, low: Array, high: Array) -> bool:
    """Whether no rival can cost less. `low` and `high` bound each value's sum less the verdict's."""
    if reading.head.activation != "softmax" or reading.runner.completes:
        return False
    calibration = reading.runner.weights.calibrations.get(reading.concept.name)
    factors = np.array([calibration.factors.min(), calibration.factors.max()] if calibration else [1.0])[:, None]
    least, most = np.exp(np.clip((factors * low).min(0), -500, 500)), np.exp(np.clip((factors * high).max(0), -27, 500))
    extra = reading.concept.costs[rivals] - reading.concept.costs[value]
    return bool((np.maximum(extra, 0) @ least + np.minimum(extra, 0) @ most * (1 + MARGIN) > 0).all())
