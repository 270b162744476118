"""What networks and evidence say of a concept, before firm rules overrule them."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from ...knowledge.concepts import UNKNOWN, Array, Concept, Number, Several

_LEAST_CHANCE = 1e-300  # so that ruling out every likely value leaves the others their shares


def without(chances: Array, denied: Array | None) -> Array:
    """The chances of one value, given that it is none of those denied. Both are (cases, values)."""
    if denied is None:
        return chances
    left = np.where(denied, 0, chances + _LEAST_CHANCE)
    return np.where(denied.any(1, keepdims=True), left / np.maximum(left.sum(1, keepdims=True), _LEAST_CHANCE), chances)


class Scores(ABC):
    """Every array is (cases, values), or (cases, 1) for an amount."""

    concept: Concept
    source: str
    silent: Array  # (cases,): where it concludes nothing
    calibrated: bool = False

    @cached_property
    @abstractmethod
    def outputs(self) -> Array:
        """The raw Oj."""

    @cached_property
    @abstractmethod
    def chances(self) -> Array | None:
        """Its best guess at each value's chance, calibrated or not. An amount has none."""

    @cached_property
    @abstractmethod
    def scores(self) -> Array:
        """For one value, the highest wins, and −∞ never does. Of several, those over 0 are had. Else the amount."""

    def cells(self, vetoed: Array | None = None, denied: Array | None = None) -> Array:
        """The best that is not vetoed. `denied` are those of the vetoed values that are known to be untrue."""
        concept, scores = self.concept, self.scores
        if isinstance(concept, Number):
            return np.where(self.silent, np.nan, scores[:, 0])
        if concept.mistakes and self.chances is not None:
            scores = np.where(scores > -np.inf, -without(self.chances, denied) @ concept.costs.T, -np.inf)
        if vetoed is not None:
            scores = np.where(vetoed, -np.inf, scores)
        if isinstance(concept, Several):
            return np.where(self.silent, UNKNOWN, self._several(scores))
        best = scores.argmax(1).astype(concept.dtype)
        best[self.silent | ((best == 0) & (scores[:, 0] == -np.inf))] = UNKNOWN
        return best

    def _several(self, scores: Array) -> Array:
        had = scores > 0
        if self.concept.at_least:
            ranks = np.argsort(np.argsort(-scores, 1, kind="stable"), 1)
            had |= (ranks < self.concept.at_least) & (scores > -np.inf)
        return self.concept.pack(had)
