"""One network at work on cases, some of whose answers may be unknown."""

from collections.abc import Mapping
from functools import cached_property, lru_cache

import numpy as np

from ...knowledge.concepts import Array
from ...knowledge.model import Model
from ...knowledge.weights import Tally, Weights
from ..distinct import distinct, groups, packed, places
from ..facts import Facts, is_unknown
from ..plan import NetworkStep
from .completions import complete, gaps_in, possible
from .encoder import Encoder
from .forward import activate, forward
from .output import Mean, NetworkOutput, OutputNodes

BLOCK = 2048  # cases at a time, so that a layer stays in the processor's cache
REMEMBERED = 256  # patterns of unknown inputs, with their completions


class CompiledNetwork:
    def __init__(self, model: Model, step: NetworkStep, weights: Weights, tallies: Mapping[str, Tally]) -> None:
        self.name, self.weights, self.layers = step.network, weights, weights.layers
        self.encoder = Encoder(model.concepts, weights.encodings, weights.layers[0].thresholds.dtype.type)
        self.inputs = self.encoder.concepts
        self.required = [model.concepts[name] for name in step.required]
        self.outputs = [
            OutputNodes(
                step.network,
                model.concepts[head.concept],
                head,
                weights.calibrations.get(head.concept),
                abstains=weights.abstains,
                typed=model.networks[step.network].learn is None,
            )
            for head in weights.heads
        ]
        self.completes = weights.unknowns == "completed"
        self.possible = [possible(each, tallies.get(each.name)) for each in self.inputs] if self.completes else []
        # For each input: whether the outputs are averaged over its answers when it is unknown.
        self.completed = [self.completes and each.blank is None for each in weights.encodings]
        self._completions = lru_cache(REMEMBERED)(self._complete)

    @cached_property
    def heeded(self) -> list[str]:
        """The inputs that bear on the outputs: through a weight, or by counting as known."""
        layers = [layer for each in self.weights.layer_sets for layer in each]
        matrices = [matrix for layer in layers for lower, matrix in zip(layer.reads, layer.matrices) if not lower]
        joined = np.any([matrix.any(1) for matrix in matrices], axis=0)
        pairs = zip(self.inputs, self.encoder.slices)
        counts = self.weights.calibrations or self.weights.specialists
        return [each.name for each, nodes in pairs if joined[nodes].any() or counts]

    def count_known(self, facts: Facts) -> Array:
        """(cases,): of its inputs."""
        return np.array([concept.known(facts[concept.name]) for concept in self.inputs]).sum(0, np.int32)

    def sums(self, facts: Facts, n: int, weights: Weights) -> Array:
        """(cases, output nodes): Ij − θj. `weights` are its own, or others of the same inputs."""
        sums = np.empty((n, len(weights.layers[-1].nodes)), self.encoder.dtype)
        serving = weights.layer_set_for(self.count_known(facts)) if weights.specialists else np.zeros(n, int)
        for place, layers in enumerate(weights.layer_sets):
            own = np.flatnonzero(serving == place)
            for start in range(0, len(own), BLOCK):
                rows = slice(start, start + BLOCK) if len(own) == n else own[start : start + BLOCK]
                sums[rows] = forward(layers, self.encoder.many(facts, rows))
        return sums

    def run(self, facts: Facts, n: int, sums: Array | None = None) -> dict[str, NetworkOutput]:
        """By concept. `sums` stand in for its own."""
        sums = self.sums(facts, n, self.weights) if sums is None else sums
        silent = np.zeros(n, bool)
        for concept in self.required:
            silent |= is_unknown(concept, facts)
        mean = self._mean_over_completions(facts, silent) if any(self.completed) else None
        inputs = [(concept, facts[concept.name]) for concept in self.inputs]
        outputs = {}
        for each in self.outputs:
            means = [Mean(mean.rows, mean.outputs[:, each.head.nodes])] if mean else []
            outputs[each.concept.name] = NetworkOutput(each, inputs, sums[:, each.head.nodes], silent, means)
        return outputs

    def _mean_over_completions(self, facts: Facts, silent: Array) -> Mean | None:
        """For the cases with unknown inputs. One that has no completion is marked in `silent`."""
        gaps = [gaps_in(each, facts[each.name]) & completed for each, completed in zip(self.inputs, self.completed)]
        rows = np.flatnonzero(np.logical_or.reduce(gaps))
        if not len(rows):
            return None
        patterns, which = distinct(packed([gap[rows] for gap in gaps], len(rows)))
        outputs = np.zeros((len(rows), len(self.layers[-1].nodes)))
        for (pattern,), group in zip(patterns, groups(which)):
            fills, weights = self._completions(pattern)
            if not len(weights):
                silent[rows[group]] = True
                continue
            step = max(1, BLOCK // len(weights))
            for part in (group[start : start + step] for start in range(0, len(group), step)):
                inputs = np.ascontiguousarray(self.encoder.many(facts, rows[part]))[:, None] + fills
                sums = forward(self.layers, inputs.reshape(-1, self.encoder.size))
                outputs[part] = weights @ activate(self.weights.heads, sums).reshape(len(part), len(weights), -1)
        return Mean(rows, outputs)

    def _complete(self, pattern: int) -> tuple[Array, Array]:
        """(completions, nodes), which is 0 for the inputs that are known; and the completions' weights."""
        unknown = list(places(pattern))
        picks, weights = complete([self.possible[place][1] for place in unknown])
        columns = {each.name: np.full(len(weights), each.marks.open, each.dtype) for each in self.inputs}
        columns |= {self.inputs[place].name: self.possible[place][0][pick] for place, pick in zip(unknown, picks)}
        return np.ascontiguousarray(self.encoder.many(columns)), weights
