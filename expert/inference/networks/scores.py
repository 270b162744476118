"""What networks and evidence say of a concept, before firm rules overrule them."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from ...knowledge.concepts import UNKNOWN, Array, Concept, Number, Several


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

    def cells(self, vetoed: Array | None = None) -> Array:
        """`vetoed` is (cases, values)."""
        concept, scores = self.concept, self.scores
        if isinstance(concept, Number):
            return np.where(self.silent, np.nan, scores[:, 0])
        if isinstance(concept, Several):
            return np.where(
                self.silent, UNKNOWN, self._several(scores if vetoed is None else np.where(vetoed, -np.inf, scores))
            )
        if concept.mistakes and self.chances is not None:
            scores = np.where(scores > -np.inf, -self.chances @ concept.costs.T, -np.inf)
        if vetoed is not None:
            scores = np.where(vetoed, -np.inf, scores)
        best = scores.argmax(1).astype(concept.dtype)
        best[self.silent | ((best == 0) & (scores[:, 0] == -np.inf))] = UNKNOWN
        return best

    def _several(self, scores: Array) -> Array:
        had = scores > 0
        if self.concept.at_least:
            had |= (np.argsort(np.argsort(-scores, 1, kind="stable"), 1) < self.concept.at_least) & (scores > -np.inf)
        return self.concept.pack(had)
