"""The rules for one concept, compiled to tables of bits.

Each way that a conclusion can be reached is a clause: a conjunction, with one bit. For each thing that the rules
test, a table gives the clauses that each answer leaves standing. One `&` a table then finds every rule that fires.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from itertools import product
from operator import or_
from typing import Any, NamedTuple

import numpy as np

from ...knowledge.concepts import INAPPLICABLE, OPEN, UNKNOWN, Array, Cell, Concept, Number, Several
from ...knowledge.concepts.partial import AGREEMENT
from ...knowledge.expressions import (
    AtLeast,
    Condition,
    Constant,
    Is,
    IsUnknown,
    Not,
    chances_in,
    concepts_in,
    threshold,
    walk,
)
from ...knowledge.rules import Conclusion, Rule
from ..distinct import bit_type, places
from .compiler import Case, Compiler, Test, can_fail

MOST_CLAUSES = 32  # a condition that would spread into more is evaluated as it stands


@dataclass(frozen=True)
class Clause:
    rule: Rule
    conclusion: Conclusion
    tests: tuple[Condition, ...]

    @cached_property
    def reads(self) -> tuple[str, ...]:
        return concepts_in(*self.tests, self.conclusion.amount)

    @cached_property
    def chances(self) -> tuple[str, ...]:
        return chances_in(*self.tests, self.conclusion.amount)

    @cached_property
    def watches(self) -> tuple[str, ...]:
        """The concepts of which it tests whether they are known."""
        return tuple(node.concept for test in self.tests for node in walk(test) if isinstance(node, IsUnknown))


class Ruling(NamedTuple):
    """What the firm rules make of one case."""

    fired: int  # the clauses that conclude: the first one, or all of them for several values
    cell: int  # their value; for a number, the first one's place. UNKNOWN if none fired
    vetoed: int  # a bit a value
    fallback: Cell  # the value where nothing else concludes one


def _clauses(condition: Condition) -> list[tuple[Condition, ...]]:
    if not isinstance(condition, AtLeast) or can_fail(condition):
        return [(condition,)]
    parts = [_clauses(part) for part in condition.parts]
    if condition.n == 1 and sum(map(len, parts)) <= MOST_CLAUSES:
        return [clause for part in parts for clause in part]
    if condition.n == len(parts) and math.prod(map(len, parts)) <= MOST_CLAUSES:
        return [sum(choice, ()) for choice in product(*parts)]
    return [(condition,)]


def tabled(test: Condition, concepts: Mapping[str, Concept]) -> str | None:
    """The one concept that a test reads, where a table of its values or ranges can hold the test."""
    names = concepts_in(test)
    leaves = (node for node in walk(test) if isinstance(node, Condition) and not isinstance(node, Not | AtLeast))
    simple = all(isinstance(leaf, Is | IsUnknown) or threshold(leaf) for leaf in leaves)
    return names[0] if len(names) == 1 and simple and concepts[names[0]].kind != "several" else None


def limits_in(tests: Iterable[Condition], name: str) -> list[float]:
    found = (threshold(node) for test in tests for node in walk(test))
    return sorted({each[2] for each in found if each and each[0] == name})


class _Ranges:
    """Sorts numbers into the ranges between limits, with a narrow range on each limit, and one for each mark."""

    def __init__(self, name: str, limits: list[float]) -> None:
        margins = [max(abs(limit) * AGREEMENT, 1e-300) for limit in limits]
        inner = sorted(limit + side * margin for limit, margin in zip(limits, margins) for side in (-1, 1))
        self.name, self.edges = name, [-1e301, *inner, 1e301, math.inf]
        middles = [(low + high) / 2 for low, high in zip(self.edges, self.edges[1:])]
        self.cells = np.array([-math.inf, *middles, math.nan])

    def __call__(self, case: Case, live: Any) -> Any:
        cells = case[self.name]
        if type(cells) is np.ndarray:
            return np.searchsorted(self.edges, cells)
        return bisect_left(self.edges, cells) if cells == cells else -1


def _truth_of(test: Test) -> Callable[[Case, Any], Any]:
    return lambda case, live: 1 * (truths := test(case, live))[0] + truths[1]


class Rulebook:
    def __init__(self, concept: Concept, rules: Sequence[Rule], concepts: Mapping[str, Concept]) -> None:
        self.concept = concept
        self.clauses = [
            Clause(rule, conclusion, tests)
            for rule in rules
            for conclusion in rule.conclusions
            if conclusion.concept == concept.name
            for tests in _clauses(rule.condition)
        ]
        self.size = len(self.clauses)
        self.all = (1 << self.size) - 1
        self.dtype = bit_type(2 * self.size)
        self.says: dict[int | None, int] = {}  # by value: the firm clauses that conclude it
        self.vetoes: dict[int, int] = {}
        self.strong = self.calculated = 0  # the clauses with a strength, and those with a formula
        for place, clause in enumerate(self.clauses):
            conclusion = clause.conclusion
            if conclusion.strength is not None:
                self.strong |= 1 << place
            else:
                table: dict[Any, int] = self.vetoes if conclusion.veto else self.says
                table[conclusion.value] = table.get(conclusion.value, 0) | 1 << place
            self.calculated |= (not isinstance(conclusion.amount, Constant | None)) << place
        self.firm = reduce(or_, self.says.values(), 0)
        self.amounts = {
            place: Compiler(concepts, f"rule `{clause.rule.name}`").cell(concept, clause.conclusion.amount)
            for place, clause in enumerate(self.clauses)
            if clause.conclusion.amount is not None
        }
        self._tabulate(concepts)
        self.ruling = lru_cache(4096)(self._ruling)

    def _tabulate(self, concepts: Mapping[str, Concept]) -> None:
        users: dict[Condition, int] = {}
        for place, clause in enumerate(self.clauses):
            for test in clause.tests:
                users[test] = users.get(test, 0) | 1 << place
        by_concept: dict[str | None, list[Condition]] = {}
        for test in users:
            by_concept.setdefault(tabled(test, concepts), []).append(test)
        self._words: list[tuple[str, list[int]]] = []
        self._others: list[tuple[Callable[[Case, Any], Any], list[int]]] = []
        self.untabled = by_concept.pop(None, [])
        for test in self.untabled:
            owner = f"rule `{self.clauses[next(iter(places(users[test])))].rule.name}`"
            truths = np.array([False, False, True]), np.array([False, True, True])
            self._others.append((_truth_of(Compiler(concepts, owner).test(test)), self._table([(users[test], truths)])))
        for name, tests in by_concept.items():
            concept = concepts[str(name)]
            ranges = _Ranges(concept.name, limits_in(tests, concept.name)) if isinstance(concept, Number) else None
            cells = ranges.cells if ranges else np.array([*range(len(concept.values)), OPEN, INAPPLICABLE, UNKNOWN])
            table = self._table([(users[test], Compiler(concepts).test(test)({name: cells}, False)) for test in tests])
            if ranges:
                self._others.append((ranges, table))
            else:
                self._words.append((concept.name, table))
        self._everything = self.all << self.size | self.all

    def _table(self, tests: list[tuple[int, tuple[Array, Array]]]) -> list[int]:
        """For each answer: the clauses that surely still stand, and above them those that may."""
        fallen = np.zeros(len(tests[0][1][0]), object)
        for clauses, (sure, may) in tests:
            fallen[~sure] |= clauses
            fallen[~may] |= clauses << self.size
        return [(self.all << self.size | self.all) ^ each for each in fallen]

    def standing(self, case: Case, live: Any = True) -> int:
        bits = self._everything
        for name, table in self._words:
            bits &= table[case[name]]
        for row_of, table in self._others:
            bits &= table[row_of(case, live)]
        return bits

    @cached_property
    def _arrays(self) -> list[Array]:
        return [np.array(table, self.dtype) for _, table in (*self._words, *self._others)]

    def standing_many(self, case: Case, n: int, live: Any) -> Array:
        rows = [*(case[name] for name, _ in self._words), *(row_of(case, live) for row_of, _ in self._others)]
        bits = np.full(n, self._everything, self.dtype)
        for start in range(0, n, 512 if self.dtype is object else max(n, 1)):  # wide integers must stay in the cache
            block = slice(start, start + 512 if self.dtype is object else n)
            for table, row in zip(self._arrays, rows):
                bits[block] &= table.take(row[block] if np.ndim(row) else row)
        return bits

    def split(self, standing: int) -> tuple[int, int]:
        """The clauses that surely hold, and those that may."""
        return standing & self.all, standing >> self.size

    def vetoed(self, holding: int) -> int:
        return sum(1 << value for value, clauses in self.vetoes.items() if clauses & holding)

    def saying(self, values: int) -> int:
        """The firm clauses that conclude any of these values."""
        return reduce(or_, (self.says.get(value, 0) for value in places(values)), 0)

    def values_of(self, clauses: int) -> int:
        return sum(1 << (value or 0) for value, theirs in self.says.items() if theirs & clauses)

    def _ruling(self, standing: int) -> Ruling:
        concept, (sure, may) = self.concept, self.split(standing)
        vetoed = self.vetoed(sure)
        allowed = self.firm & ~self.saying(vetoed)
        fired, undecided = sure & allowed, may & ~sure & (allowed | self.strong)
        fallback: Cell = concept.marks.unknown if undecided else concept.otherwise
        if isinstance(concept, Several):
            fallback = UNKNOWN if undecided else (fallback or 0) & ~vetoed
            return Ruling(fired, self.values_of(fired) or UNKNOWN, vetoed, fallback)
        if fallback is None or (vetoed and fallback >= 0 and vetoed >> fallback & 1):
            fallback = concept.marks.unknown
        fired &= -fired
        value = self.clauses[fired.bit_length() - 1].conclusion.value if fired else UNKNOWN
        return Ruling(fired, fired.bit_length() - 1 if value is None else value, vetoed, fallback)
