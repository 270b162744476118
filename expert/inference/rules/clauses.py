"""The rules for one concept as clauses, and the tables that find which of them hold.

Each way that a conclusion can be reached is a clause: a conjunction of tests, with one bit. The clauses' *standing* is
an integer with the bits of those that surely hold, and above them the bits of those that may. Each part of the tests
gives the standing that it alone would leave, so one `&` for each part finds every rule that fires.
"""

import math
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import cached_property, reduce
from itertools import accumulate, product
from operator import or_
from typing import Any, NamedTuple

import numpy as np

from ...knowledge.concepts import INAPPLICABLE, OPEN, UNKNOWN, Array, Concept, Number
from ...knowledge.concepts.partial import AGREEMENT
from ...knowledge.expressions import (
    AtLeast,
    Compare,
    Condition,
    Has,
    Is,
    IsUnknown,
    chances_in,
    concepts_in,
    threshold,
    walk,
)
from ...knowledge.rules import Conclusion, Rule
from ..distinct import OnDemand, bit_type, for_each
from ..facts import Facts, possibilities_of, undecided
from .compiler import Compiler
from .formulas import can_fail

MOST_CLAUSES = 32  # a condition that would spread into more is evaluated as it stands
_LEAST_MARGIN = 1e-300  # around a limit of 0
_BEYOND_NUMBERS = 1e301  # only the marks lie further out


class Clause(NamedTuple):
    rule: Rule
    conclusion: Conclusion
    tests: tuple[Condition, ...]

    @property
    def reads(self) -> tuple[str, ...]:
        return concepts_in(*self.tests, self.conclusion.amount)

    @property
    def chances(self) -> tuple[str, ...]:
        return chances_in(*self.tests, self.conclusion.amount)


def _is_plain(test: Condition) -> bool:
    return type(test) in (Is, Has, IsUnknown) or (type(test) is Compare and threshold(test) is not None)


def conjunctions(condition: Condition) -> list[tuple[Condition, ...]]:
    """The condition in disjunctive normal form, as far as that stays small and keeps the order of its arithmetic."""
    if not isinstance(condition, AtLeast):
        return [(condition,)]
    if condition.n == len(condition.parts) and all(map(_is_plain, condition.parts)):
        return [condition.parts]
    if can_fail(condition):
        return [(condition,)]
    parts = [conjunctions(part) for part in condition.parts]
    if condition.n == 1 and sum(map(len, parts)) <= MOST_CLAUSES:
        return [clause for part in parts for clause in part]
    if condition.n == len(parts) and math.prod(map(len, parts)) <= MOST_CLAUSES:
        return [sum(choice, ()) for choice in product(*parts)]
    return [(condition,)]


class Part(ABC):
    """Some of the tests. `users` are the clauses that have any of them."""

    reads: tuple[str, ...]
    chances: tuple[str, ...] = ()
    watches: tuple[str, ...] = ()  # the concepts of which it tests whether they are known

    def __init__(self, size: int, users: int) -> None:
        self.size, self.users, self.dtype = size, users, bit_type(2 * size)

    def _standing(self, not_sure: int, false: int) -> int:
        return ((1 << 2 * self.size) - 1) ^ (false << self.size | not_sure)

    @abstractmethod
    def one(self, facts: Facts, live: Any) -> int:
        """For one case, in which no concept has possibilities of its own."""

    @abstractmethod
    def rows(self, facts: Facts, live: Any) -> tuple[Array, Array]:
        """For columns: some standings, and which of them each case has."""


class GeneralTest(Part):
    """One test of any kind."""

    def __init__(self, size: int, users: int, test: Condition, compiler: Compiler) -> None:
        super().__init__(size, users)
        self.reads, self.chances = concepts_in(test), chances_in(test)
        self.watches = tuple(node.concept for node in walk(test) if isinstance(node, IsUnknown))
        self._test = compiler.test(test)
        self._by_truth = [self._standing(users, users), self._standing(users, 0), self._standing(0, 0)]
        self._table = np.array(self._by_truth, self.dtype)

    def one(self, facts: Facts, live: Any) -> int:
        sure, may = self._test(facts, live)
        return self._by_truth[int(sure) + int(may)]

    def rows(self, facts: Facts, live: Any) -> tuple[Array, Array]:
        sure, may = self._test(facts, live)
        return self._table, np.add(sure, may, dtype=np.intp)


class Table(Part):
    """All the plain tests of one concept, with a row for each answer that they can tell apart."""

    def __init__(self, size: int, users: int, concept: Concept) -> None:
        super().__init__(size, users)
        self.concept, self.reads = concept, (concept.name,)

    @property
    @abstractmethod
    def answered(self) -> list[int]:
        """The rows for answers that are known in full."""

    def _with_possibilities(self, table: Array, which: Array, vague: Array, standings: Array) -> tuple[Array, Array]:
        """The table with one more row for each case that has possibilities of its own."""
        which = np.where(which < 0, which + len(table), which).astype(np.intp)
        which[vague] = len(table) + np.arange(len(standings))
        return np.concatenate([table, standings.astype(self.dtype)]), which


class WordTable(Table):
    def __init__(self, size: int, concept: Concept, tests: Sequence[tuple[Is, int]]) -> None:
        super().__init__(size, reduce(or_, (users for _, users in tests)), concept)
        self._tests = [(sum(1 << value for value in test.values), users) for test, users in tests]
        self.by_cell = OnDemand(self._of_cell)  # so that a large table opens at once

    def _of_cell(self, cell: int) -> int:
        if cell == INAPPLICABLE:
            return self._standing(self.users, self.users)
        return self._of_values(1 << int(cell) if cell >= 0 else self.concept.every_value)

    def _of_values(self, values: int, may_not_apply: bool = False) -> int:
        not_sure, false = self.users if may_not_apply else 0, 0
        for wanted, users in self._tests:
            if values & ~wanted:
                not_sure |= users
                false |= 0 if values & wanted else users
        return self._standing(not_sure, false)

    @property
    def answered(self) -> list[int]:
        return [self.by_cell[cell] for cell in range(len(self.concept.values))]

    @cached_property
    def _table(self) -> Array:
        return np.array([*self.answered, *(self.by_cell[mark] for mark in (OPEN, INAPPLICABLE, UNKNOWN))], self.dtype)

    def one(self, facts: Facts, live: Any) -> int:
        return self.by_cell[facts[self.concept.name]]

    def rows(self, facts: Facts, live: Any) -> tuple[Array, Array]:
        cells, could = facts[self.concept.name], facts.get(possibilities_of(self.concept.name))
        if could is None:
            return self._table, cells
        vague = undecided(self.concept, cells)
        states = (np.broadcast_to(each, len(cells))[vague] for each in (could.values, could.may_not_apply))
        return self._with_possibilities(self._table, cells, vague, for_each(self._of_values, *states))


class NumberTable(Table):
    """Each test needs the number to be above an edge, or not above one. A number's place is among the edges."""

    def __init__(self, size: int, concept: Number, tests: Sequence[tuple[str, float, int]]) -> None:
        super().__init__(size, reduce(or_, (users for _, _, users in tests)), concept)
        above: dict[float, int] = {}
        not_above: dict[float, int] = {}
        for sign, limit, users in tests:
            margin = max(abs(limit) * AGREEMENT, _LEAST_MARGIN)
            if sign in (">", ">=", "="):
                edge = limit + margin if sign == ">" else limit - margin
                above[edge] = above.get(edge, 0) | users
            if sign in ("<", "<=", "="):
                edge = limit - margin if sign == "<" else limit + margin
                not_above[edge] = not_above.get(edge, 0) | users
        self._edges = sorted({*above, *not_above})
        # By place: the clauses for which a number there is too low, and those for which it is too high.
        self._too_low = list(accumulate((above.get(edge, 0) for edge in reversed(self._edges)), or_, initial=0))[::-1]
        self._too_high = list(accumulate((not_above.get(edge, 0) for edge in self._edges), or_, initial=0))
        self._by_place = OnDemand(lambda place: self._between(place, place))
        low, high = (bisect_left(self._edges, end) for end in concept.extent)
        self._unknown = self._between(low, high)
        self._inapplicable = self._standing(self.users, self.users)

    def _between(self, low: int, high: int, may_not_apply: bool = False) -> int:
        not_sure = self.users if may_not_apply else self._too_low[low] | self._too_high[high]
        return self._standing(not_sure, self._too_low[high] | self._too_high[low])

    @property
    def answered(self) -> list[int]:
        return [self._by_place[place] for place in range(len(self._edges) + 1)]

    @cached_property
    def _table(self) -> tuple[Array, Array]:
        """With edges that also sort the marks: open is −∞, inapplicable ∞, and numpy puts NaN last."""
        edges = np.array([-_BEYOND_NUMBERS, *self._edges, _BEYOND_NUMBERS, math.inf])
        return edges, np.array([self._unknown, *self.answered, self._inapplicable, self._unknown], self.dtype)

    def one(self, facts: Facts, live: Any) -> int:
        cell = facts[self.concept.name]
        if abs(cell) < math.inf:
            return self._by_place[bisect_left(self._edges, cell)]
        return self._inapplicable if cell == math.inf else self._unknown

    def rows(self, facts: Facts, live: Any) -> tuple[Array, Array]:
        cells, could = facts[self.concept.name], facts.get(possibilities_of(self.concept.name))
        edges, table = self._table
        which: Array = np.asarray(np.searchsorted(edges, cells))
        if could is None:
            return table, which
        vague = undecided(self.concept, cells)
        low, high, lapses = (
            np.broadcast_to(each, len(cells))[vague] for each in (could.low, could.high, could.may_not_apply)
        )
        places = (np.searchsorted(edges[1:-2], end) for end in (low, high))
        return self._with_possibilities(table, which, vague, for_each(self._between, *places, lapses))


def parts_of(clauses: Sequence[Clause], concepts: Mapping[str, Concept]) -> list[Part]:
    words: dict[str, list[tuple[Is, int]]] = {}
    numbers: dict[str, list[tuple[str, float, int]]] = {}
    parts: list[Part] = []
    for test, users in _users(clauses).items():
        found = threshold(test) if type(test) is Compare else None
        if isinstance(test, Is):
            words.setdefault(test.concept, []).append((test, users))
        elif found and _fits_table(concepts[found[0]], *found[1:]):
            numbers.setdefault(found[0], []).append((*found[1:], users))
        else:
            first = clauses[(users & -users).bit_length() - 1].rule
            parts.append(GeneralTest(len(clauses), users, test, Compiler(concepts, f"rule `{first.name}`")))
    parts += [WordTable(len(clauses), concepts[name], tests) for name, tests in words.items()]
    for name, thresholds in numbers.items():
        concept = concepts[name]
        assert isinstance(concept, Number)
        parts.append(NumberTable(len(clauses), concept, thresholds))
    return parts


def _users(clauses: Sequence[Clause]) -> dict[Condition, int]:
    """Each distinct test, with the clauses that have it."""
    by_identity: dict[int, tuple[Condition, list[int]]] = {}  # a trained file shares its tests, and hashing is slow
    for place, clause in enumerate(clauses):
        for test in clause.tests:
            by_identity.setdefault(id(test), (test, []))[1].append(place)
    users: dict[Condition, int] = {}
    for test, places in by_identity.values():
        bits = users.get(test, 0)
        for place in places:
            bits |= 1 << place
        users[test] = bits
    return users


def _fits_table(concept: Concept, sign: str, limit: float) -> bool:
    return isinstance(concept, Number) and sign != "!=" and not (sign == "=" and concept.whole and limit % 1)
