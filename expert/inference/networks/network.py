"""One network at work on cases, some of whose answers may be unknown."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import compress

import numpy as np

from ...knowledge.activations import ACTIVATIONS
from ...knowledge.concepts import Array, Cell, Columns, Concept, Number
from ...knowledge.encodings import Head
from ...knowledge.model import Model, Step
from ...knowledge.networks import Network
from ...knowledge.weights import Layer, Tally, Weights
from ..distinct import distinct, groups, packed, places
from .completions import complete, gaps_in, possible
from .forward import Encoder, activate, forward
from .scores import Scores

BLOCK = 2048  # cases at a time, so that a layer stays in the processor's cache
RISING = ("linear", "sigmoid", "tanh", "softmax")  # activations that keep the order of their sums


class CompiledNetwork:
    def __init__(self, model: Model, network: Network, weights: Weights, tallies: Mapping[str, Tally]) -> None:
        self.name, self.weights, self.layers, self.concepts = network.name, weights, weights.layers, model.concepts
        self.encoder = Encoder(model.concepts, weights.encodings, weights.layers[0].thresholds.dtype.type)
        self.inputs = self.encoder.concepts
        self.model, self.typed = model, network.learn is None
        upstream = model.upstream([Step(network.name, True)])
        self.required = [each for name, each in model.concepts.items() if each.required and Step(name) in upstream]
        self.completes = weights.unknowns == "completed"
        self.possible = [possible(each, tallies.get(each.name)) for each in self.inputs] if self.completes else []
        self._completions = lru_cache(256)(self._complete)
        self._completed = [self.completes and each.blank is None for each in weights.encodings]
        self._needed = [*self.required, *compress(self.inputs, self._completed)]
        self._words = [each.name for each in self._needed if not isinstance(each, Number)]
        self._numbers = [each.name for each in self._needed if isinstance(each, Number)]
        self._heads = [(head, head.nodes if weights.heads[1:] else None, self._plain(head)) for head in weights.heads]

    @cached_property
    def heeded(self) -> list[str]:
        """The inputs that have any weight."""
        matrices = [matrix for layer in self.layers for lower, matrix in zip(layer.reads, layer.matrices) if not lower]
        joined = np.any([matrix.any(1) for matrix in matrices], axis=0)
        return [
            each.name
            for each, nodes in zip(self.inputs, self.encoder.slices)
            if joined[nodes].any() or self.weights.calibrations
        ]

    def _plain(self, head: Head) -> bool:
        """Whether the greatest sum is the value."""
        by_sum = head.reading == "best" and head.activation in RISING
        return by_sum and not self.weights.abstains and not self.concepts[head.concept].mistakes

    def one(self, cells: dict[str, Cell]) -> bool:
        """Puts the network's values for one case among its cells, unless the case needs the work of `many`."""
        if self._needed and (
            min(map(cells.__getitem__, self._words), default=0) < 0
            or not abs(sum(map(cells.__getitem__, self._numbers))) < np.inf
        ):
            return False
        sums = forward(self.layers, self.encoder.one(cells))
        for head, nodes, plain in self._heads:
            if plain:
                cells[head.concept] = int((sums if nodes is None else sums[nodes]).argmax())
            else:
                columns = {each.name: np.array([cells[each.name]], each.dtype) for each in self.inputs}
                cells[head.concept] = (
                    NetworkOutput(self, head, columns, sums[None], np.zeros(1, bool)).cells().tolist()[0]
                )
        return True

    def sums(self, columns: Columns, n: int, layers: Sequence[Layer]) -> Array:
        sums = np.empty((n, len(layers[-1].nodes)), self.encoder.dtype)
        for start in range(0, n, BLOCK):
            rows = slice(start, start + BLOCK)
            sums[rows] = forward(layers, self.encoder.many(columns, rows))
        return sums

    def many(self, columns: Columns, n: int, sums: Array | None = None) -> dict[str, "NetworkOutput"]:
        sums = self.sums(columns, n, self.layers) if sums is None else sums
        silent = np.zeros(n, bool)
        for concept in self.required:
            silent |= concept.unknown(columns[concept.name])
        judged = self._judge(columns, n, silent) if any(self._completed) else None
        return {head.concept: NetworkOutput(self, head, columns, sums, silent, judged) for head in self.weights.heads}

    def _judge(self, columns: Columns, n: int, silent: Array) -> tuple[Array, Array] | None:
        """The cases with unknown inputs, and their mean outputs over their completions."""
        gaps = [gaps_in(each, columns[each.name]) & completed for each, completed in zip(self.inputs, self._completed)]
        rows = np.flatnonzero(np.logical_or.reduce(gaps))
        if not len(rows):
            return None
        patterns, which = distinct(packed([gap[rows] for gap in gaps], len(rows)))
        outputs = np.zeros((len(rows), len(self.layers[-1].nodes)))
        for (pattern,), group in zip(patterns, groups(which)):
            fills, weights = self._completions(pattern)
            silent[rows[group]] |= not len(weights)
            step = max(1, BLOCK // max(len(weights), 1))
            for part in (group[start : start + step] for start in range(0, len(group) if len(weights) else 0, step)):
                inputs = np.ascontiguousarray(self.encoder.many(columns, rows[part]))[:, None] + fills
                sums = forward(self.layers, inputs.reshape(-1, self.encoder.size))
                outputs[part] = weights @ activate(self.weights.heads, sums).reshape(len(part), len(weights), -1)
        return rows, outputs

    def _complete(self, pattern: int) -> tuple[Array, Array]:
        unknown = list(places(pattern))
        picks, weights = complete([self.possible[place][1] for place in unknown])
        columns = {each.name: np.full(len(weights), each.marks.open, each.dtype) for each in self.inputs}
        columns |= {self.inputs[place].name: self.possible[place][0][pick] for place, pick in zip(unknown, picks)}
        return np.ascontiguousarray(self.encoder.many(columns)), weights


class NetworkOutput(Scores):
    """One concept's output nodes."""

    def __init__(
        self,
        runner: CompiledNetwork,
        head: Head,
        columns: Columns,
        sums: Array,
        silent: Array,
        judged: tuple[Array, Array] | None = None,
    ) -> None:
        self.runner, self.head, self.silent, self._judged = runner, head, silent, judged
        self.concept: Concept = runner.concepts[head.concept]
        self.source, self.sums = runner.name, sums[:, head.nodes]
        self._inputs = [columns[each.name] for each in runner.inputs]
        self.calibrated = head.concept in runner.weights.calibrations

    @cached_property
    def share_known(self) -> Array:
        known = np.array([each.known(cells) for each, cells in zip(self.runner.inputs, self._inputs)])
        return known.sum(0, np.int32) / len(known)

    def _with_judged(self, array: Array) -> Array:
        if self._judged:
            array = array.copy()
            array[self._judged[0]] = self._judged[1][:, self.head.nodes]
        return array

    @cached_property
    def outputs(self) -> Array:
        return self._with_judged(ACTIVATIONS[self.head.activation].apply(self.sums.astype(float)))

    @cached_property
    def chances(self) -> Array | None:
        activation = ACTIVATIONS[self.head.activation]
        if self.head.reading in ("amount", "nearest"):
            return None
        if self.calibrated:
            return activation.apply(
                self.sums * self.runner.weights.calibrations[self.concept.name].at(self.share_known)
            )
        heights = np.clip((self.outputs - activation.off) / (1 - activation.off), 1e-12, 1)
        return heights if self.head.reading == "each" else heights / heights.sum(1, keepdims=True)

    @cached_property
    def scores(self) -> Array:
        head, concept = self.head, self.concept
        if head.reading == "each":
            return self.outputs - (1 + ACTIVATIONS[head.activation].off) / 2
        if head.reading == "best" and self.runner.weights.abstains:
            return np.where(self.outputs > 0.5, self.outputs, -np.inf)
        if head.reading == "best":
            return self._with_judged(self.sums) if head.activation in RISING else self.outputs
        amounts = head.origin + head.unit * self.outputs
        if head.reading == "nearest":
            return -abs(amounts - concept.codes)
        if self.runner.typed or not isinstance(concept, Number):
            return amounts
        return np.clip(amounts.round() if concept.whole else amounts, *concept.bounds)
