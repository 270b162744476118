"""The plan: a knowledge base as a list of typed steps, each after those that it reads. It is plain data.

A step reads and writes keys of the working memory. A concept's name is the key of its cells.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from ..knowledge.expressions import Condition, Formula, chances_in, concepts_in
from ..knowledge.model import Model
from ..knowledge.rules import Rule

Key = str | tuple[str, str]


def chances_of(name: str) -> Key:
    """What networks say of a concept, before rules overrule them."""
    return "chances", name


def guard_of(name: str) -> Key:
    return "guard", name


@dataclass(frozen=True, eq=False)
class GuardStep:
    """Finds whether a concept applies."""

    concept: str
    condition: Condition
    asked: bool

    @cached_property
    def reads(self) -> tuple[Key, ...]:
        return *concepts_in(self.condition), *map(chances_of, chances_in(self.condition))

    @property
    def writes(self) -> tuple[Key, ...]:
        return (self.concept,) if self.asked else (guard_of(self.concept),)


@dataclass(frozen=True, eq=False)
class FormulaStep:
    """Calculates a number, or the band that it falls in."""

    concept: str
    formula: Formula

    @cached_property
    def reads(self) -> tuple[Key, ...]:
        return guard_of(self.concept), *concepts_in(self.formula), *map(chances_of, chances_in(self.formula))

    @property
    def writes(self) -> tuple[Key, ...]:
        return (self.concept,)


@dataclass(frozen=True, eq=False)
class NetworkStep:
    """Scores the values of its outputs. It is silent while one of `required` is unknown."""

    network: str
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    required: tuple[str, ...]

    @property
    def reads(self) -> tuple[Key, ...]:
        return *self.inputs, *self.required

    @property
    def writes(self) -> tuple[Key, ...]:
        return tuple(map(chances_of, self.outputs))


@dataclass(frozen=True, eq=False)
class FusionStep:
    """Joins what several networks say of one concept."""

    concept: str
    fusion: str
    networks: tuple[str, ...]
    rule: str

    @property
    def reads(self) -> tuple[Key, ...]:
        return (chances_of(self.concept),)

    @property
    def writes(self) -> tuple[Key, ...]:
        return (chances_of(self.concept),)


@dataclass(frozen=True, eq=False)
class RulesStep:
    """Gives a concept its value: by its firm rules, if it has any; else by its networks and evidence."""

    concept: str
    rules: tuple[Rule, ...]
    has_network: bool

    @cached_property
    def has_evidence(self) -> bool:
        return any(each.strength and each.concept == self.concept for rule in self.rules for each in rule.conclusions)

    @cached_property
    def reads(self) -> tuple[Key, ...]:
        values = dict.fromkeys(name for rule in self.rules for name in rule.reads)
        chances = dict.fromkeys(name for rule in self.rules for name in rule.chances)
        return guard_of(self.concept), chances_of(self.concept), *values, *map(chances_of, chances)

    @property
    def writes(self) -> tuple[Key, ...]:
        return (self.concept,)


PlanStep = GuardStep | FormulaStep | NetworkStep | FusionStep | RulesStep


@dataclass(frozen=True)
class Plan:
    steps: tuple[PlanStep, ...]

    @cached_property
    def tested(self) -> frozenset[Key]:
        """What guards, formulas and rules read of other concepts."""
        keys: set[Key] = set()
        for step in self.steps:
            if isinstance(step, GuardStep | FormulaStep):
                keys.update(step.reads)
            elif isinstance(step, RulesStep):
                keys.update(key for rule in step.rules for key in (*rule.reads, *map(chances_of, rule.chances)))
        return frozenset(keys)

    @cached_property
    def scored(self) -> frozenset[str]:
        """The concepts that networks or evidence have a say in."""
        concluding = (step for step in self.steps if isinstance(step, RulesStep))
        return frozenset(step.concept for step in concluding if step.has_network or step.has_evidence)

    def after(self, name: str) -> list[PlanStep]:
        """The steps that must be taken again when a concept's cells change."""
        changed: set[Key] = {name}
        steps = []
        for step in self.steps:
            if not changed.isdisjoint(step.reads):
                changed.update(step.writes)
                steps.append(step)
        return steps

    def before(self, keys: Iterable[Key], given: frozenset[Key] = frozenset()) -> tuple[list[PlanStep], set[Key]]:
        """The steps that lead to these keys, not counting those that lead to `given` ones; and all that they read."""
        needed, steps = set(keys), []
        for step in reversed(self.steps):
            if any(key in needed and key not in given for key in step.writes):
                needed.update(step.reads)
                steps.append(step)
        return steps[::-1], needed


def plan_of(model: Model) -> Plan:
    return Plan(tuple(_steps(model)))


def _steps(model: Model) -> Iterator[PlanStep]:
    done: set[str] = set()
    for name, is_network in model.order:
        if is_network:
            done.add(name)
            yield from _network_steps(model, name, done)
            continue
        concept = model.concepts[name]
        if concept.ask_if:
            yield GuardStep(name, concept.ask_if, name in model.asked)
        if concept.formula:
            yield FormulaStep(name, concept.formula)
        elif name in model.concluded:
            yield RulesStep(name, tuple(model.rules_for.get(name, ())), name in model.networks_for)


def _network_steps(model: Model, name: str, done: set[str]) -> Iterator[PlanStep]:
    """A network, and then each fusion of which it is the last source."""
    network = model.networks[name]
    yield NetworkStep(name, network.inputs, network.outputs, model.required_for(name))
    for output in network.outputs:
        sources = tuple(each.name for each in model.networks_for[output])
        if (fusion := model.fusions.get(output)) and done.issuperset(sources):
            yield FusionStep(output, fusion.name, sources, fusion.rule)
