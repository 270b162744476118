"""Making up the answers of cases that meet a theory's rules."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from ...inference.rules.compiler import Compiler
from ...knowledge.concepts import Array, Columns, Concept, Number
from ...knowledge.expressions import AtLeast, Condition, Has, Not, Term, any_of, concepts_in, limits_in, walk
from ...knowledge.networks import Network
from ...knowledge.rules import Rule

CASES_A_RULE = 200  # other rules overrule it in many of them, and enough must be left
MOST_CASES, FEWEST_A_RULE = 6000, 20  # each rule is tried on all of them, so a long theory has fewer for each
PASSES = 2  # over a condition, since meeting one of its tests can undo another on the same concept
NUMBERS_A_STRETCH = 12  # between two limits of a number; enough to show a network where the stretch ends
MARGIN = 0.25  # of the span of its cases and limits; so far beyond them, a number is still a likely answer


class CaseMaker:
    """The answers that a rule leaves free are drawn one by one, so that no made-up case is a copy of a `real` one."""

    def __init__(
        self, network: Network, concepts: Mapping[str, Concept], real: Columns, random: np.random.Generator
    ) -> None:
        self._theory, self._concepts, self._real, self._random = network.theory, concepts, real, random
        self._compiler = Compiler(concepts)
        self._possible = {name: self._possible_answers(concepts[name]) for name in network.inputs}

    def cases(self) -> tuple[dict[str, Array], Array]:
        """Their columns, and for each case the place of the rule that it is made for, which may yet not decide it.

        The last are made for no rule, and have the place after the last rule's.
        """
        rules = len(self._theory)
        each = int(np.clip(MOST_CASES // rules, FEWEST_A_RULE, CASES_A_RULE))
        made_for = np.repeat(np.arange(rules + 1), each)
        columns = self._free_answers(len(made_for))
        for place, rule in enumerate(self._theory):
            for _ in range(PASSES):
                self._bring_to_bear(rule, columns, np.flatnonzero(made_for == place))
        return columns, made_for

    def _possible_answers(self, concept: Concept) -> Array:
        """A number's include some on either side of each limit that the theory sets."""
        if not isinstance(concept, Number):
            return concept.even_cells()
        real = self._real[concept.name]
        limits = limits_in([rule.condition for rule in self._theory], concept.name)
        seen = np.r_[real[concept.known(real)], concept.even_cells(), limits]
        if not len(seen):
            return concept.blank(1)
        margin = MARGIN * (np.ptp(seen) or abs(seen[0]) or 1)
        ends = [seen.min() - margin, *limits, seen.max() + margin]
        numbers = np.concatenate([np.linspace(low, high, NUMBERS_A_STRETCH) for low, high in pairwise(ends)])
        return np.unique(np.clip(numbers.round() if concept.whole else numbers, *concept.extent))

    def _free_answers(self, n: int) -> dict[str, Array]:
        """Some cases have answers as frequent as the real ones have, some have any at random, and most a mix."""
        share_at_random = self._random.random(n)
        columns = {}
        for name, possible in self._possible.items():
            usual = self._random.choice(self._real[name], n)
            at_random = (self._random.random(n) < share_at_random) | self._concepts[name].unknown(usual)
            columns[name] = np.where(at_random, self._random.choice(possible, n), usual).astype(usual.dtype)
        return columns

    def _bring_to_bear(self, rule: Rule, columns: Columns, rows: Array) -> None:
        """A term or a veto matters only through another rule, so one of those is met first."""
        others = [other for other in self._theory if _acts_through(rule, other)]
        if others and len(rows):
            chosen = self._random.integers(len(others), size=len(rows))
            for place, other in enumerate(others):
                self._bring_to_bear(other, columns, rows[chosen == place])
        self._make(rule.condition, True, columns, rows)

    def _make(self, condition: Condition, truth: bool, columns: Columns, rows: Array) -> None:
        """Changes answers in these rows, so that the condition has this truth."""
        if not len(rows):
            return
        match condition:
            case Term(name):
                ways = [rule.condition for rule in self._theory if name in _terms_of(rule)]
                self._make(any_of(*ways), truth, columns, rows)
            case Not(part):
                self._make(part, not truth, columns, rows)
            case AtLeast(n, parts):
                needed = n if truth else len(parts) - n + 1
                turns = self._random.random((len(parts), len(rows))).argsort(axis=0)
                for part, turn in zip(parts, turns):
                    self._make(part, truth, columns, rows[turn < needed])
            case Has(name, value, present):
                members = self._concepts[name].members(columns[name][rows])
                members[:, value] = present == truth
                columns[name][rows] = self._concepts[name].pack(members)
            case _:
                self._make_test(condition, truth, columns, rows)

    def _make_test(self, test: Condition, truth: bool, columns: Columns, rows: Array) -> None:
        (name,) = concepts_in(test)
        passes, possible = self._compiler.test(test), self._possible[name]
        fitting = possible[passes({name: possible}, False)[0] == truth]
        unfit = rows[passes({name: columns[name][rows]}, False)[0] != truth]
        if len(fitting):
            columns[name][unfit] = self._random.choice(fitting, len(unfit))


def _terms_of(rule: Rule) -> set[str]:
    return {each.concept for each in rule.conclusions if each.value is None}


def _acts_through(rule: Rule, other: Rule) -> bool:
    """Whether the other uses a term that the rule concludes, or does nothing but conclude what the rule vetoes."""
    if terms := _terms_of(rule):
        return any(isinstance(node, Term) and node.name in terms for node in walk(other.condition))
    vetoed = {(each.concept, each.value) for each in rule.conclusions if each.veto}
    return all(not each.veto and (each.concept, each.value) in vetoed for each in other.conclusions)
