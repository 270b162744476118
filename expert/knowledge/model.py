"""A knowledge base as its author wrote it: concepts, and the steps that conclude some from others."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from graphlib import TopologicalSorter
from typing import NamedTuple

from .concepts import Answer, Cell, Concept, Partial, Word
from .errors import ExpertError
from .expressions import Amount, Expression, chances_in, concepts_in, threshold, walk
from .networks import Fusion, Network
from .panels import Panel
from .procedures import Prices, Procedure
from .rules import Rule
from .words import Vocabulary, joined, listed, quoted, suggestion


class Step(NamedTuple):
    """A place in the order of work: running a network, or settling a concept."""

    name: str
    is_network: bool = False


@dataclass(frozen=True)
class Scenario:
    name: str
    given: Mapping[str, Answer]
    expect: Mapping[str, Answer]


@dataclass(frozen=True)
class Model:
    concepts: Mapping[str, Concept]
    networks: Mapping[str, Network] = field(default_factory=dict)
    rules: tuple[Rule, ...] = ()
    fusions: Mapping[str, Fusion] = field(default_factory=dict)  # by the concept concluded
    panels: tuple[Panel, ...] = ()
    title: str = ""
    about: str = ""
    version: str = ""
    cases: tuple[str, ...] = ()
    listed_goals: tuple[str, ...] = ()
    scenarios: tuple[Scenario, ...] = ()
    procedures: Mapping[str, Procedure] = field(default_factory=dict)

    @cached_property
    def prices(self) -> Prices:
        return Prices(self.concepts, self.procedures)

    @cached_property
    def has_costs(self) -> bool:
        """Whether the author has put a price on any answer."""
        return bool(self.procedures) or any(each.cost != Concept.cost for each in self.asked.values())

    @cached_property
    def networks_for(self) -> dict[str, list[Network]]:
        """The networks that conclude each concept: one, or the sources of its fusion."""
        networks: dict[str, list[Network]] = {}
        for network in self.networks.values():
            for name in network.outputs:
                networks.setdefault(name, []).append(network)
        return networks

    @cached_property
    def rules_for(self) -> dict[str, list[Rule]]:
        rules: dict[str, list[Rule]] = {}
        for rule in self.rules:
            for name in dict.fromkeys(conclusion.concept for conclusion in rule.conclusions):
                rules.setdefault(name, []).append(rule)
        return rules

    @cached_property
    def rule_places(self) -> dict[str, int]:
        return {rule.name: place for place, rule in enumerate(self.rules)}

    def required_for(self, network: str) -> tuple[str, ...]:
        """The `required` concepts that a network rests on."""
        required = [name for name, concept in self.concepts.items() if concept.required]
        upstream = self.upstream([Step(network, is_network=True)]) if required else set()
        return tuple(name for name in required if Step(name) in upstream)

    @cached_property
    def concluded(self) -> dict[str, Concept]:
        return {
            name: concept
            for name, concept in self.concepts.items()
            if name in self.networks_for or name in self.rules_for or concept.formula is not None
        }

    @cached_property
    def asked(self) -> dict[str, Concept]:
        return {name: concept for name, concept in self.concepts.items() if name not in self.concluded}

    @cached_property
    def needs(self) -> dict[Step, tuple[Step, ...]]:
        """What each step reads directly."""
        needs = {Step(name, True): tuple(map(Step, network.inputs)) for name, network in self.networks.items()}
        for name, concept in self.concepts.items():
            own, rules = (concept.ask_if, concept.formula), self.rules_for.get(name, [])
            values = [*concepts_in(*own), *(read for rule in rules for read in rule.reads)]
            outputs = [name, *chances_in(*own), *(read for rule in rules for read in rule.chances)]
            networks = [Step(each.name, True) for output in outputs for each in self.networks_for.get(output, [])]
            needs[Step(name)] = tuple(dict.fromkeys([*map(Step, values), *networks]))
        return needs

    @cached_property
    def order(self) -> tuple[Step, ...]:
        """Every step, after those that it reads. Raises graphlib's CycleError."""
        return tuple(TopologicalSorter(self.needs).static_order())

    @cached_property
    def goals(self) -> tuple[str, ...]:
        used = {step.name for reads in self.needs.values() for step in reads if not step.is_network}
        return self.listed_goals or tuple(
            name for name in self.concluded if name in self.networks_for or name not in used
        )

    def upstream(self, steps: Iterable[Step]) -> set[Step]:
        """These steps and all that they read, however indirectly."""
        found = set(waiting := list(steps))
        while waiting:
            fresh = set(self.needs[waiting.pop()]) - found
            found |= fresh
            waiting += fresh
        return found

    def learned(self, name: str) -> bool:
        """Whether a concept rests on any network."""
        return any(step.is_network for step in self.upstream([Step(name)]))

    @cached_property
    def expressions(self) -> list[Expression]:
        """All but those of theories."""
        own = (each for concept in self.concepts.values() for each in (concept.ask_if, concept.formula) if each)
        return [*own, *(each for rule in self.rules for each in rule.expressions)]

    @cached_property
    def limits(self) -> dict[str, list[float]]:
        """By concept, the numbers with which rules, guards and bands compare it."""
        found = [test[::2] for each in self.expressions for node in walk(each) if (test := threshold(node))]
        found += [
            (each.formula.concept, band.limit)
            for each in self.concepts.values()
            if isinstance(each.formula, Amount)
            for band in each.bands
        ]
        limits: dict[str, list[float]] = {}
        for name, limit in sorted(set(found)):
            limits.setdefault(name, []).append(limit)
        return limits

    @cached_property
    def measured(self) -> set[str]:
        """The concepts whose amounts count in some other way than by passing a limit."""
        banded = {id(each.formula) for each in self.concepts.values() if each.bands}
        nodes = [node for each in self.expressions for node in walk(each)]
        compared = {id(side) for node in nodes if threshold(node) for side in walk(node)}
        amounts = {
            node.concept
            for node in nodes
            if isinstance(node, Amount) and id(node) not in banded and id(node) not in compared
        }
        return amounts | {name for network in self.networks.values() for name in network.inputs}

    def questions_for(self, names: Iterable[str]) -> list[str]:
        """The asked concepts on which these concepts depend, in the author's order."""
        steps = self.upstream(map(Step, names))
        return [name for name in self.asked if Step(name) in steps]

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary((concept.name, concept.label, *concept.also) for concept in self.concepts.values())

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(self.concepts)

    def concept(self, name: object) -> Concept:
        """The concept that a name means, however it is spelled."""
        found = [self.names[index] for index in self.vocabulary.find(str(name))]
        if len(found) == 1:
            return self.concepts[found[0]]
        if found:
            raise ExpertError(f"`{name}` fits more than one concept: {quoted(found)}")
        help = suggestion(str(name), self.vocabulary.spellings) or f"the concepts are {listed(self.names)}"
        raise ExpertError(f"there is no concept `{name}`\n  help: {help}")

    def question(self, name: object) -> Concept:
        """The asked concept that a name means."""
        if (concept := self.concept(name)).name in self.concluded:
            veto = "or rule a value out with `not …`" if self.takes_vetoes(concept.name) else ""
            help = joined(
                f"leave it out, {veto}" if veto else "leave it out", f"the questions are {listed(self.asked)}"
            )
            raise ExpertError(f"`{concept.name}` is concluded, not asked\n  help: {help}")
        return concept

    def takes_vetoes(self, name: str) -> bool:
        return name in self.goals and isinstance(self.concepts[name], Word)

    def goal(self, name: str | None) -> str:
        """The concluded concept that a name means; with no name, the only goal."""
        if name is None and len(self.goals) == 1:
            return self.goals[0]
        if name is None or (found := self.concept(name).name) not in self.concluded:
            problem = "say which goal is meant" if name is None else f"`{name}` is asked, not concluded"
            raise ExpertError(f"{problem}\n  help: the goals are {listed(self.goals)}")
        return found

    def read(self, answers: Mapping[str, object], vetoes: bool = True) -> dict[str, Cell | Partial]:
        """The cells for a case's answers, by concept name. With `vetoes`, a goal may be given as `not v`."""
        if not hasattr(answers, "items"):
            raise ExpertError(f"answers are a mapping from concept to value, not {type(answers).__name__}")
        cells = {}
        for name, answer in answers.items():
            concept = self.asked.get(name) or self.concept(name)
            if concept.name in cells:
                raise ExpertError(f"`{concept.name}` is answered twice")
            may_veto = vetoes and concept.name not in self.asked and self.takes_vetoes(concept.name)
            veto = concept.read_veto(answer) if may_veto and isinstance(concept, Word) else None
            cells[concept.name] = veto or self.question(concept.name).read_any(answer)
        return cells
