"""Fused networks, and rules with a strength."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...knowledge import evidence
from ...knowledge.activations import ACTIVATIONS
from ...knowledge.concepts import Array, Concept, Several
from ...knowledge.expressions import AtLeast, Condition, Has, Is
from ...knowledge.rules import Conclusion
from ...knowledge.weights import Credibility
from ..facts import Facts
from ..networks.output import NetworkOutput
from ..networks.scores import Scores
from ..plan import RulesStep
from ..rules.compiler import Compiler

YES, NO = 1, 2  # the frame on which each of several values is weighed
TIE_DIGITS = 12  # so that a tie on paper is a tie here
LEAST_CHANCE = 1e-12  # whose logarithm is taken

Degrees = Callable[[str], Array | None]  # by concept: (cases, values), how strongly each is held; None if simply so


class Support(NamedTuple):
    """A rule's evidence. Its strength is 0 in the cases where it does not fire."""

    rule: str
    conclusion: Conclusion
    strength: Array


def supports_of(
    step: RulesStep, facts: Facts, degrees: Degrees, concepts: Mapping[str, Concept], n: int
) -> list[Support]:
    strong = dict.fromkeys(
        (rule, each)
        for rule in step.rules
        for each in rule.conclusions
        if each.strength and each.concept == step.concept
    )
    held = {name: degrees(name) for name in {read for rule, _ in strong for read in rule.reads}}
    unsure = {name: each for name, each in held.items() if each is not None}
    compiler = Compiler(concepts)
    return [
        Support(rule.name, each, np.full(n, each.strength) * _degree(rule.condition, facts, unsure, compiler))
        for rule, each in strong
    ]


def _degree(condition: Condition, facts: Facts, unsure: Mapping[str, Array], compiler: Compiler) -> Any:
    """How strongly a condition holds: as its weakest premise, in the manner of MYCIN."""
    if isinstance(condition, AtLeast):
        degrees = np.broadcast_arrays(*(_degree(part, facts, unsure, compiler) for part in condition.parts))
        return np.sort(degrees, axis=0)[-condition.n]
    holds = compiler.test(condition)(facts, False)[0]
    match condition:
        case Is(name, values) if name in unsure:
            held = np.minimum(unsure[name][:, sorted(values)].sum(1), 1)
            return holds * np.where(facts[name] >= 0, held, 1)  # with no verdict, it holds of every possibility
        case Has(name, value, present) if name in unsure:
            return holds * (unsure[name][:, value] if present else 1 - unsure[name][:, value])
    return holds * 1.0


class FusedEvidence(Scores):
    def __init__(
        self,
        concept: Concept,
        source: str,
        networks: Sequence[NetworkOutput],
        supports: Sequence[Support],
        credibility: Credibility,
        rule: str,
        n: int,
    ) -> None:
        self.concept, self.source, self.rule, self.n = concept, source, rule, n
        self.networks, self.supports, self.credibility = networks, supports, credibility
        self.calibrated = credibility.calibration is not None
        self._is_several = isinstance(concept, Several)

    def with_supports(self, supports: Sequence[Support]) -> "FusedEvidence":
        return FusedEvidence(self.concept, self.source, self.networks, supports, self.credibility, self.rule, self.n)

    @cached_property
    def heard(self) -> list[Array]:
        """For each network. One with no answers knows only the usual shares, which are no evidence on this case."""
        if len(self.networks) == 1:
            return [~self.networks[0].silent]
        return [~each.silent & (each.share_known > 0) for each in self.networks]

    @cached_property
    def _combined(self) -> list[tuple[evidence.Masses, Any]]:
        """The masses and the conflict on each frame: one of all the values, or a yes-or-no one for each of several."""
        values = range(len(self.concept.values))
        if self._is_several:
            return [self._combine(YES | NO, {value: YES}) for value in values]
        return [self._combine(self.concept.every_value, {value: 1 << value for value in values})]

    def _combine(self, frame: int, sets: dict[int, int]) -> tuple[evidence.Masses, Any]:
        sources: list[evidence.Masses] = []
        for network, heard in zip(self.networks, self.heard):
            assert network.chances is not None
            chances = np.ascontiguousarray(network.chances.T)
            masses = {members: chances[value] for value, members in sets.items()}
            if self._is_several:
                masses[NO] = 1 - masses[YES]
            credibility = self.credibility.by_network.get(network.source, 1.0)
            sources.append(evidence.discount(masses, credibility * heard, frame))
        for _, conclusion, strength in self.supports:
            if members := sets.get(conclusion.value or 0):
                sources.append(evidence.support(frame ^ members if conclusion.veto else members, strength, frame))
        return evidence.combine([source for source in sources if 0 not in source] or [{frame: 1.0}], frame, self.rule)

    def _by_value(self, measure: Callable[[evidence.Masses, int], Any]) -> Array:
        if self._is_several:
            columns = [measure(masses, YES) for masses, _ in self._combined]
        else:
            columns = [measure(self._combined[0][0], 1 << value) for value in range(len(self.concept.values))]
        return np.array([np.broadcast_to(column, self.n) for column in columns]).T

    @cached_property
    def conflict(self) -> Array:
        return np.max([np.broadcast_to(conflict, self.n) for _, conflict in self._combined], axis=0)

    @cached_property
    def silent(self) -> Array:  # type: ignore[override]
        spoken = np.any([np.zeros(self.n, bool), *self.heard, *(each.strength > 0 for each in self.supports)], axis=0)
        return ~spoken if self._is_several else ~spoken | (self.plausibility.sum(1) == 0)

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
        return np.mean([each.share_known for each in self.networks], axis=0)

    @cached_property
    def sums(self) -> Array:
        """The pignistic chances as log odds, which calibration scales."""
        logs = np.log(np.maximum(self.outputs, LEAST_CHANCE))
        return logs - np.log(np.maximum(1 - self.outputs, LEAST_CHANCE)) if self._is_several else logs

    @cached_property
    def chances(self) -> Array:
        calibration, by_conflict = self.credibility.calibration, self.credibility.by_conflict
        if calibration is None:
            return self.outputs
        factors = calibration.at(self.share_known) * (by_conflict.at(self.conflict) if by_conflict else 1)
        return ACTIVATIONS["sigmoid" if self._is_several else "softmax"].apply(self.sums * factors)

    @cached_property
    def scores(self) -> Array:
        outputs = self.outputs.round(TIE_DIGITS)
        return np.where(self.belief > 0, outputs - 0.5 if self._is_several else outputs, -np.inf)
