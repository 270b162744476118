"""Evidence at work: fused networks, and rules with a strength."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...knowledge import evidence
from ...knowledge.activations import ACTIVATIONS
from ...knowledge.concepts import Array, Concept, Several, Word
from ...knowledge.expressions import AtLeast, Condition, Has, Is
from ...knowledge.rules import Conclusion
from ...knowledge.weights import Credibility
from ..networks.network import NetworkOutput
from ..networks.scores import Scores
from ..rules.compiler import Case, Compiler

YES, NO = 1, 2  # the frame on which each of several values is weighed


class Support(NamedTuple):
    """A rule's evidence. Its strength is 0 in the cases where it does not fire."""

    rule: str
    conclusion: Conclusion
    strength: Array


def degree(condition: Condition, case: Case, leanings: Mapping[str, Array], compiler: Compiler) -> Any:
    """How strongly a condition holds: as its weakest premise, in the manner of MYCIN.

    `leanings` has (cases, values) degrees for the concepts that are not sure.
    """
    if isinstance(condition, AtLeast):
        degrees = np.broadcast_arrays(*(degree(part, case, leanings, compiler) for part in condition.parts))
        return np.sort(degrees, axis=0)[-condition.n]
    holds = compiler.test(condition)(case, False)[0]
    match condition:
        case Is(name, values) if name in leanings:
            return holds * np.minimum(leanings[name][:, sorted(values)].sum(1), 1)
        case Has(name, value, present) if name in leanings:
            return holds * (leanings[name][:, value] if present else 1 - leanings[name][:, value])
    return holds * 1.0


class FusedEvidence(Scores):
    def __init__(
        self,
        concept: Concept,
        source: str,
        readings: Sequence[NetworkOutput],
        supports: Sequence[Support],
        trust: Credibility,
        rule: str,
        n: int,
    ) -> None:
        self.concept, self.source, self.readings, self.supports, self.trust, self.n = (
            concept,
            source,
            readings,
            supports,
            trust,
            n,
        )
        self.calibrated = trust.calibration is not None
        # A group with no answers knows only the usual shares of the values, which is no evidence on this case.
        self.heard = [~each.silent & (each.share_known > 0) if len(readings) > 1 else ~each.silent for each in readings]
        size = len(concept.values)
        if isinstance(concept, Word):
            combined = [self._combine((1 << size) - 1, {value: 1 << value for value in range(size)}, rule)]
            self._sets = [(combined[0][0], 1 << value) for value in range(size)]
        else:
            combined = [self._combine(YES | NO, {value: YES}, rule) for value in range(size)]
            self._sets = [(masses, YES) for masses, _ in combined]
        self.conflict = np.max([np.broadcast_to(conflict, n) for _, conflict in combined], axis=0)
        spoken = np.any([np.zeros(n, bool), *self.heard, *(each.strength > 0 for each in supports)], axis=0)
        self.silent = ~spoken | (self.plausibility.sum(1) == 0) if isinstance(concept, Word) else ~spoken

    def _combine(self, frame: int, sets: dict[int, int], rule: str) -> tuple[evidence.Masses, Any]:
        sources: list[evidence.Masses] = []
        for reading, heard in zip(self.readings, self.heard):
            chances = np.ascontiguousarray(np.transpose(reading.chances))  # type: ignore[arg-type]
            masses = {members: chances[value] for value, members in sets.items()}
            if isinstance(self.concept, Several):
                masses[NO] = 1 - masses[YES]
            sources.append(evidence.discount(masses, self.trust.by_network.get(reading.source, 1.0) * heard, frame))
        for _, conclusion, strength in self.supports:
            if members := sets.get(conclusion.value or 0):
                sources.append(evidence.support(frame ^ members if conclusion.veto else members, strength, frame))
        return evidence.combine([source for source in sources if 0 not in source] or [{frame: 1.0}], frame, rule)

    def _by_value(self, measure: Any) -> Array:
        return np.array([np.broadcast_to(measure(masses, members), self.n) for masses, members in self._sets]).T

    @cached_property
    def belief(self) -> Array:
        return self._by_value(evidence.belief)

    @cached_property
    def plausibility(self) -> Array:
        return self._by_value(evidence.plausibility)

    @cached_property
    def outputs(self) -> Array:
        return self._by_value(evidence.pignistic)

    @cached_property
    def share_known(self) -> Array:
        return np.mean([reading.share_known for reading in self.readings], axis=0)

    @cached_property
    def sums(self) -> Array:
        """The pignistic chances as log odds, which calibration scales."""
        logs = np.log(np.maximum(self.outputs, 1e-12))
        return logs if isinstance(self.concept, Word) else logs - np.log(np.maximum(1 - self.outputs, 1e-12))

    @cached_property
    def chances(self) -> Array:
        if self.trust.calibration is None:
            return self.outputs
        activation = ACTIVATIONS["softmax" if isinstance(self.concept, Word) else "sigmoid"]
        doubt = self.trust.by_conflict.at(self.conflict) if self.trust.by_conflict else 1
        return activation.apply(self.sums * self.trust.calibration.at(self.share_known) * doubt)

    @cached_property
    def scores(self) -> Array:
        outputs = self.outputs.round(12)  # so that a tie on paper is a tie here
        if isinstance(self.concept, Several):
            return np.where(self.belief > 0, outputs - 0.5, -np.inf)
        return np.where(self.belief > 0, outputs, -np.inf)
