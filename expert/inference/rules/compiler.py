"""Conditions as functions of the facts. The same function serves one case's cells and whole columns.

A condition gives two truths: whether it surely holds, and whether it may. A test surely holds if it does for every
possibility, and may if it does for any. Tests combine in Kleene's three-valued logic.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ...knowledge.concepts import OPEN, UNKNOWN, Concept, Number
from ...knowledge.expressions import (
    AtLeast,
    Compare,
    Condition,
    Has,
    Is,
    IsUnknown,
    Not,
    chances_in,
    concepts_in,
    threshold,
)
from ..facts import Facts, is_unknown, possibilities_of, undecided
from .arithmetic import compare_ranges, holds, where
from .formulas import Quantity, anywhere, can_fail, looked_up

Truths = tuple[Any, Any]  # sure, may
Test = Callable[[Facts, Any], Truths]  # of the facts, and of the cases in which bad arithmetic is an error


class Compiler:
    """`owner` names the rule or concept in an error."""

    def __init__(self, concepts: Mapping[str, Concept], owner: str = "") -> None:
        self.concepts, self.owner = concepts, owner

    def test(self, condition: Condition) -> Test:
        match condition:
            case Is(name, values):
                return self._is(self.concepts[name], values)
            case Has(name, value, present):
                return self._has(name, value, present)
            case IsUnknown(name, unknown):
                return self._is_unknown(self.concepts[name], unknown)
            case Compare():
                return self._comparison(condition)
            case Not(part):
                return self._not(self.test(part))
            case AtLeast(n, parts):
                return self._at_least(n, [self.test(part) for part in parts], can_fail(condition))
        raise TypeError(condition)  # a theory's terms become nodes, and are never evaluated

    def _is(self, concept: Concept, values: frozenset[int]) -> Test:
        name, key = concept.name, possibilities_of(concept.name)
        by_value = [index in values for index in range(len(concept.values))]
        always, ever = all(by_value), any(by_value)
        sure_of = looked_up([*by_value, always, False, always])  # then: open, inapplicable, unknown
        may_of = looked_up([*by_value, ever, False, ever])
        wanted = sum(1 << value for value in values)
        others = concept.every_value ^ wanted

        def is_one_of(facts: Facts, live: Any) -> Truths:
            cells, could = facts[name], facts.get(key)
            if could is None:
                return sure_of(cells), may_of(cells)
            vague = undecided(concept, cells)
            sure = ((could.values & others) == 0) & np.logical_not(could.may_not_apply)
            return np.where(vague, sure, sure_of(cells)), np.where(vague, (could.values & wanted) != 0, may_of(cells))

        return is_one_of

    def _has(self, name: str, value: int, present: bool) -> Test:
        def has(facts: Facts, live: Any) -> Truths:
            cells = facts[name]
            sure = (cells >= 0) & ((cells >> value & 1) == present)
            return sure, sure | (cells == UNKNOWN) | (cells == OPEN)

        return has

    def _is_unknown(self, concept: Concept, unknown: bool) -> Test:
        name, key = concept.name, possibilities_of(concept.name)

        def tests_knowledge(facts: Facts, live: Any) -> Truths:
            cells, could = facts[name], facts.get(key)
            told = False if could is None else undecided(concept, cells) & could.told
            sure = is_unknown(concept, facts) if unknown else concept.known(cells) | told
            return sure, sure | ((cells == concept.marks.open) & (told ^ True))

        return tests_knowledge

    def _not(self, inner: Test) -> Test:
        def negation(facts: Facts, live: Any) -> Truths:
            sure, may = inner(facts, live)
            return may ^ True, sure ^ True

        return negation

    def _at_least(self, n: int, tests: list[Test], guarded: bool) -> Test:
        def at_least(facts: Facts, live: Any) -> Truths:
            sure = may = 0
            for done, test in enumerate(tests):
                # A part is reached only while those before it are known to leave the whole undecided.
                reached = live & (may < n) & (sure + len(tests) - done >= n) if guarded else live
                part_sure, part_may = test(facts, reached)
                sure, may = sure + part_sure, may + part_may
            return sure >= n, may >= n

        return at_least

    def _comparison(self, comparison: Compare) -> Test:
        sign = comparison.operator
        left, right = (Quantity(side, self.concepts, self.owner) for side in (comparison.left, comparison.right))
        if concept := self._only_word(comparison):  # its codes have gaps, which a range would fill
            each: Facts = {concept.name: concept.even_cells()}
            true_of = holds(sign, left.number(each, False), right.number(each, False))
            return self._is(concept, frozenset(np.flatnonzero(true_of).tolist()))
        never_equal = self._is_never_equal(comparison)

        def compare(facts: Facts, live: Any) -> Truths:
            this, that = left.number(facts, live), right.number(facts, live)
            sure, gap = holds(sign, this, that), this - that
            if not anywhere(gap != gap):
                return sure, sure
            vague = (gap != gap) & left.applies(facts) & right.applies(facts)
            always, ever = compare_ranges(sign, left.range(facts), right.range(facts))
            if never_equal:
                always = ever = np.bool_(sign == "!=")
            always = always & ~(left.may_not_apply(facts) | right.may_not_apply(facts))
            return where(vague, always, sure), where(vague, ever, sure)

        return compare

    def _only_word(self, comparison: Compare) -> Concept | None:
        names = concepts_in(comparison)
        if len(names) != 1 or isinstance(self.concepts[names[0]], Number):
            return None
        return None if can_fail(comparison) or chances_in(comparison) else self.concepts[names[0]]

    def _is_never_equal(self, comparison: Compare) -> bool:
        """As a whole number and 2.5 are."""
        found = threshold(comparison)
        return bool(found and found[1] in ("=", "!=") and self.concepts[found[0]].whole and found[2] % 1)
