"""A model's rules, formulas and guards, apart from its networks, and what each concept rests on."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ...inference.distinct import places
from ...knowledge.expressions import chances_in
from ...knowledge.model import Model, Step
from ...knowledge.rules import Rule

_TWIN = "\0rules"  # ends a name that no author can write


class RuleBase:
    """What a network or a `chance` has a part in is free: it may have any of its values, like an answer.

    A free concept's own rules still have to be verified, so here they conclude a twin of it, which nothing reads.
    `targets` gives, for each concept with rules to verify, the name that they conclude here.

    In a source that is not `complete`, a broken rule might feed any other. Every concept is then free, so that only
    each rule's own text counts.
    """

    def __init__(self, model: Model, complete: bool) -> None:
        underived = _resting_on_chances(model) if complete else set(model.concepts)
        free = underived | model.networks_for.keys()
        concepts = dict(model.concepts)
        for name in underived:
            concepts[name] = replace(concepts[name], formula=None, ask_if=None)

        self.targets: dict[str, str] = {}
        rules: list[Rule] = []
        for name, written in model.rules_for.items():
            target = name + _TWIN if name in free else name
            narrowed = (_narrowed(rule, name, target) for rule in written)
            kept = [rule for rule in narrowed if not rule.chances and name not in rule.reads]
            if kept:
                concepts[target] = replace(concepts[name], name=target)
                self.targets[name] = target
                rules += kept
        self.model = Model(concepts, rules=tuple(rules))

        # A set of concepts is a bit for each, in the author's order, so that all the sets of a long chain stay cheap.
        bit = {name: 1 << place for place, name in enumerate(concepts)}
        self._asked = sum(bit[name] for name in self.model.asked)
        self._upstream: dict[str, int] = {}
        for step in self.model.order:
            self._upstream[step.name] = bit[step.name] | self._behind(self.reads(step.name))

    def reads(self, name: str) -> list[str]:
        """The concepts that a concept's rules, formula and guard read directly."""
        return [step.name for step in self.model.needs[Step(name)]]

    def questions_for(self, names: Iterable[str]) -> Iterator[str]:
        """The free and asked concepts on which these depend, in the author's order."""
        return self._named(self._behind(names) & self._asked)

    def count_questions(self, names: Iterable[str]) -> int:
        return (self._behind(names) & self._asked).bit_count()

    def rests_on_more_than(self, name: str, most: int) -> bool:
        """Whether more than so many rules and formulas lie behind a concept. It stops counting there."""
        total = 0
        for each in self._named(self._behind(self.reads(name)) & ~self._asked):
            total += len(self.model.rules_for[each]) if each in self.model.rules_for else 1
            if total > most:
                return True
        return False

    def part_for(self, names: Iterable[str]) -> Model:
        """The model of these concepts and all that they rest on."""
        concepts = {name: self.model.concepts[name] for name in self._named(self._behind(names))}
        rules = (rule for name in concepts for rule in self.model.rules_for.get(name, []))
        return Model(concepts, rules=tuple(rules))

    def _behind(self, names: Iterable[str]) -> int:
        found = 0
        for name in names:
            found |= self._upstream[name]
        return found

    def _named(self, concepts: int) -> Iterator[str]:
        return (self.model.names[place] for place in places(concepts))


def _resting_on_chances(model: Model) -> set[str]:
    """The concepts with a `chance` in a rule, a formula or a guard of their own."""
    by_rule = {each.concept for rule in model.rules if rule.chances for each in rule.conclusions}
    return by_rule | {name for name, each in model.concepts.items() if chances_in(each.formula, each.ask_if)}


def _narrowed(rule: Rule, name: str, target: str) -> Rule:
    """The rule with only its conclusions on one concept, which are now on `target`."""
    if all(each.concept == name == target for each in rule.conclusions):
        return rule
    own = (replace(each, concept=target) for each in rule.conclusions if each.concept == name)
    return replace(rule, conclusions=tuple(own))
