"""One concept's output nodes, read as scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...knowledge.activations import ACTIVATIONS
from ...knowledge.concepts import Array, Concept, Number
from ...knowledge.encodings import Head
from ...knowledge.weights import Calibration
from ..rules.arithmetic import rounded
from .scores import Scores

RISING = ("linear", "sigmoid", "tanh", "softmax")  # activations that keep the order of their sums
FIRES_ABOVE = 0.5  # the output at which a theory's rule counts as holding
_LEAST_HEIGHT = 1e-12  # so that outputs that are all off still have shares


@dataclass(frozen=True)
class OutputNodes:
    """How one concept is read off a network."""

    network: str
    concept: Concept
    head: Head
    calibration: Calibration | None
    abstains: bool  # it concludes nothing where no node fires
    typed: bool  # typed-in weights give their numbers as they are, in no range

    @property
    def by_greatest_sum(self) -> bool:
        return self.head.reading == "best" and self.head.activation in RISING and not self.abstains


class Mean(NamedTuple):
    """For some cases, a mean over their completions, which stands in for the network's own result."""

    rows: Array
    outputs: Array
    chances: Array | None = None
    share_known: Array | None = None


class NetworkOutput(Scores):
    """`inputs` are each input with its cells. How many of them are known bears on the chances."""

    def __init__(
        self,
        nodes: OutputNodes,
        inputs: Sequence[tuple[Concept, Array]],
        sums: Array,
        silent: Array,
        means: Sequence[Mean] = (),
    ) -> None:
        self.nodes, self.inputs, self.sums, self.silent, self.means = nodes, inputs, sums, silent, means
        self.concept, self.source, self.calibrated = nodes.concept, nodes.network, nodes.calibration is not None
        self._activation = ACTIVATIONS[nodes.head.activation]

    def averaged(self, mean: Mean, silent: Array) -> "NetworkOutput":
        return NetworkOutput(self.nodes, self.inputs, self.sums, silent, [*self.means, mean])

    def _with_means(self, own: Array, field: str) -> Array:
        for mean in self.means:
            if (instead := getattr(mean, field)) is not None:
                own[mean.rows] = instead
        return own

    @cached_property
    def share_known(self) -> Array:
        known = np.array([concept.known(cells) for concept, cells in self.inputs])
        return self._with_means(known.sum(0, np.int32) / len(known), "share_known")

    @cached_property
    def outputs(self) -> Array:
        return self._with_means(self._activation.apply(self.sums.astype(float)), "outputs")

    @cached_property
    def chances(self) -> Array | None:
        reading, off = self.nodes.head.reading, self._activation.off
        if reading in ("amount", "nearest"):
            return None
        if self.nodes.calibration:
            factors = self.nodes.calibration.at(self.share_known)
            scaled = np.multiply(self.sums, factors, order="F")  # numpy is slow along a short last axis
            return self._with_means(self._activation.apply(scaled), "chances")
        heights = np.clip((self.outputs - off) / (1 - off), _LEAST_HEIGHT, 1)
        return heights if reading == "each" else heights / heights.sum(1, keepdims=True)

    @cached_property
    def scores(self) -> Array:
        head, concept = self.nodes.head, self.concept
        if self.nodes.by_greatest_sum and not self.means:
            return self.sums
        if head.reading in ("each", "best"):
            return self._scores_of_values()
        amounts = head.amounts(self.outputs)
        if not isinstance(concept, Number):
            return -abs(amounts - concept.codes)
        if self.nodes.typed:
            return amounts
        return np.clip(rounded(amounts) if concept.whole else amounts, *concept.bounds)

    def _scores_of_values(self) -> Array:
        """A mean of calibrated chances is ranked as it stands, so that the verdict is the likeliest value."""
        heights = self.chances if self.calibrated and self.means and self.chances is not None else self.outputs
        if self.nodes.head.reading == "each":
            return heights - (1 + self._activation.off) / 2
        if self.nodes.abstains:
            return np.where(heights > FIRES_ABOVE, heights, -np.inf)
        if not self.nodes.by_greatest_sum:
            return heights
        scores = self.sums.astype(float)  # outputs that have levelled off would tie
        for mean in self.means:
            scores[mean.rows] = heights[mean.rows]
        return scores
