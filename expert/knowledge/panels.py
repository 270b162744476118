"""Panels of experts, whose fused weights turn indicators into scores."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from . import evidence
from .concepts import Concept, Word
from .errors import ExpertError
from .expressions import Amount, Constant, Formula, Operation


@dataclass(frozen=True)
class Panel:
    name: str
    experts: Mapping[str, float]  # each one's credibility
    weights: Mapping[str, Mapping[str, tuple[float, ...]]]  # score -> indicator -> each expert's weight

    @cached_property
    def fused(self) -> dict[str, dict[str, float]]:
        return {score: self._fuse(score) for score in self.weights}

    def _fuse(self, score: str) -> dict[str, float]:
        # Credibility is a discount. As a factor on an expert's weights, it would cancel when they are normalised.
        indicators = self.weights[score]
        frame = (1 << len(indicators)) - 1
        opinions = [
            evidence.discount({1 << place: weight for place, weight in enumerate(weights)}, credibility, frame)
            for weights, credibility in zip(zip(*indicators.values()), self.experts.values())
        ]
        masses, _ = evidence.combine(opinions, frame)
        if not any(masses.values()):
            raise ExpertError(f"the experts conflict totally on `{score}`\n  help: give one a credibility under 1")
        return {name: float(evidence.pignistic(masses, 1 << place)) for place, name in enumerate(indicators)}

    def formula(self, score: str, concepts: Mapping[str, Concept]) -> Formula:
        """The weighted sum of the indicators, each scaled from 0 at its worst to 1 at its best."""
        terms: list[Formula] = []
        for name, weight in self.fused[score].items():
            worst, best = (0.0, 1.0) if name in self.weights else _extremes(concepts[name])
            gain = Operation("+", (Amount(name), Constant(-worst)))
            terms.append(Operation("*", (gain, Constant(weight / (best - worst)))))
        return Operation("+", tuple(terms))


def _extremes(concept: Concept) -> tuple[float, float]:
    if isinstance(concept, Word) and concept.ordered and concept.codes.min() < concept.codes.max():
        low, high = float(concept.codes.min()), float(concept.codes.max())
    elif concept.range:
        low, high = concept.range
    else:
        help = "give a number its `range`, and words a `scale` or `ordered: true`"
        raise ExpertError(f"a panel scales `{concept.name}` from worst to best, which are not known\n  help: {help}")
    return (high, low) if concept.better == "low" else (low, high)
