"""The rules for one concept, and their precedence.

- A veto beats any conclusion, wherever it stands.
- An earlier rule overrules a later one. Of several values, every rule adds its own.
- Rules overrule networks and evidence.
- With no network, `otherwise` holds where every rule is false.

`Rulebook.ruling` applies this to what is known, and `Rulebook.contest` to what could yet be.
"""

from collections.abc import Mapping
from functools import cached_property, lru_cache, reduce
from operator import or_
from typing import Any, NamedTuple

import numpy as np

from ...knowledge.concepts import UNKNOWN, Array, Cell, Concept, Several
from ...knowledge.expressions import Constant
from ..distinct import OnDemand, bit_type, places
from ..facts import Facts
from ..plan import RulesStep
from .arithmetic import where
from .clauses import Clause, Part, Table, WordTable, conjunctions, parts_of
from .formulas import CalculatedConcept

REMEMBERED = 4096  # rulings
WIDE_BLOCK = 512  # cases at a time, where a standing is a long integer that must stay in the processor's cache


class Ruling(NamedTuple):
    """What the firm rules make of one case."""

    fired: int  # the clauses that conclude: the first one, or all of them for several values
    cell: int  # their value; for a number, the first one's place. UNKNOWN if none fired
    vetoes: int  # the clauses that veto
    vetoed: int  # a bit a value
    fallback: Cell  # the value where nothing else concludes one
    undecided: int  # the clauses that are neither true nor false, of rules that are not true


class Contest(NamedTuple):
    """Which clauses could decide a case, however those that are undecided turn out."""

    conclusions: int  # the firm ones that could be the first to fire
    vetoes: int  # the undecided ones that could bear on those, or on a network's value
    anchored: bool  # whether one is sure to fire, so that networks, evidence and `otherwise` have no say


def overrule(ruled: Any, by_rules: Cell, proposed: Cell) -> Cell:
    return where(ruled, by_rules, proposed)


class Rulebook:
    def __init__(self, step: RulesStep, concepts: Mapping[str, Concept], asked: Mapping[str, Concept]) -> None:
        self.concept, self._concepts, self._asked = concepts[step.concept], concepts, asked
        self.has_network = step.has_network
        self.clauses: list[Clause] = []
        self._alternatives: list[int] = []  # for each rule that can hold in several ways: the clauses of those
        for rule in step.rules:
            for conclusion in rule.conclusions:
                if conclusion.concept == step.concept:
                    self._add([Clause(rule, conclusion, tests) for tests in conjunctions(rule.condition)])
        self.size = len(self.clauses)
        self.all = (1 << self.size) - 1
        self.dtype = bit_type(2 * self.size)
        self.says: dict[int | None, int] = {}  # by value: the firm clauses that conclude it
        self.vetoes: dict[int, int] = {}
        self.strong = 0  # the clauses with a strength
        self.calculated = 0  # those whose number is not a constant
        for place, clause in enumerate(self.clauses):
            self._file(clause, 1 << place)
        self.firm = reduce(or_, self.says.values(), 0)
        self._amounts: dict[int, CalculatedConcept] = {}
        self.ruling = lru_cache(REMEMBERED)(self._ruling)

    def _add(self, ways: list[Clause]) -> None:
        if len(ways) > 1:
            self._alternatives.append(((1 << len(ways)) - 1) << len(self.clauses))
        self.clauses += ways

    def _file(self, clause: Clause, bit: int) -> None:
        conclusion = clause.conclusion
        if conclusion.strength is not None:
            self.strong |= bit
        else:
            by_value: dict[Any, int] = self.vetoes if conclusion.veto else self.says
            by_value[conclusion.value] = by_value.get(conclusion.value, 0) | bit
        if not isinstance(conclusion.amount, Constant | None):
            self.calculated |= bit

    def amount(self, place: int) -> CalculatedConcept:
        """The number that a clause concludes."""
        if place not in self._amounts:
            rule, conclusion, _ = self.clauses[place]
            assert conclusion.amount is not None
            owner = f"rule `{rule.name}`"
            self._amounts[place] = CalculatedConcept(self.concept, conclusion.amount, self._concepts, owner)
        return self._amounts[place]

    # Which clauses hold

    @cached_property
    def parts(self) -> list[Part]:
        return parts_of(self.clauses, self._concepts)

    @cached_property
    def _for_one_case(self) -> tuple[int, list[tuple[str, OnDemand[int]]], list[Part]]:
        words = [(part.concept.name, part.by_cell) for part in self.parts if isinstance(part, WordTable)]
        return self.all << self.size | self.all, words, [part for part in self.parts if not isinstance(part, WordTable)]

    def standing(self, facts: Facts, live: Any = True) -> int:
        """Of one case. A word's table is read here, since a call for each would double the time."""
        bits, words, others = self._for_one_case
        for name, rows in words:
            bits &= rows[facts[name]]
        for part in others:
            bits &= part.one(facts, live)
        return bits

    def standings(self, facts: Facts, n: int, live: Any) -> Array:
        found = [part.rows(facts, live) for part in self.parts]
        bits = np.full(n, self.all << self.size | self.all, self.dtype)
        step = WIDE_BLOCK if self.dtype is object else max(n, 1)
        for block in (slice(start, start + step) for start in range(0, n, step)):
            for table, which in found:
                bits[block] &= table.take(which[block] if np.ndim(which) else [which])
        return bits

    def split(self, standing: Any) -> tuple[Any, Any]:
        """The clauses that surely hold, and those that may."""
        return standing & self.all, standing >> self.size

    # Precedence. `denied` are the values that the person has ruled out.

    def vetoed(self, holding: int) -> int:
        return sum(1 << value for value, clauses in self.vetoes.items() if clauses & holding)

    def vetoing(self, values: int) -> int:
        """The clauses that veto any of these values."""
        return reduce(or_, (clauses for value, clauses in self.vetoes.items() if values >> value & 1), 0)

    def saying(self, values: int) -> int:
        """The firm clauses that conclude any of these values."""
        return reduce(or_, (self.says.get(value, 0) for value in places(values)), 0)

    def values_of(self, clauses: int) -> int:
        return sum(1 << (value or 0) for value, theirs in self.says.items() if theirs & clauses)

    def _ruling(self, standing: int, denied: int = 0) -> Ruling:
        sure, may = self.split(standing)
        vetoed = self.vetoed(sure) | denied
        allowed = self.firm & ~self.saying(vetoed)
        fired, undecided = sure & allowed, self._undecided(sure, may)
        fallback = self._fallback(bool(undecided & (allowed | self.strong)), vetoed)
        if isinstance(self.concept, Several):
            cell = self.values_of(fired) or UNKNOWN
        elif fired:
            fired &= -fired  # the first
            value = self.clauses[fired.bit_length() - 1].conclusion.value
            cell = fired.bit_length() - 1 if value is None else value
        else:
            cell = UNKNOWN
        return Ruling(fired, cell, sure & ~self.firm & ~self.strong, vetoed, fallback, undecided)

    def _undecided(self, sure: int, may: int) -> int:
        """A rule that holds in one way does not wait to learn whether it holds in another."""
        undecided = may & ~sure
        for ways in self._alternatives if sure and undecided else ():
            if ways & sure:
                undecided &= ~ways
        return undecided

    def _fallback(self, waiting: bool, vetoed: int) -> Cell:
        concept = self.concept
        if waiting or self.has_network:
            return concept.marks.unknown
        if isinstance(concept, Several):
            return int(concept.otherwise or 0) & ~vetoed
        if concept.otherwise is None or (vetoed and vetoed >> int(concept.otherwise) & 1):
            return concept.marks.unknown
        return concept.otherwise

    def contest(self, standing: int, denied: int = 0) -> Contest:
        sure, may = self.split(standing)
        barred = self.vetoed(sure) | denied
        possible = may & self.firm & ~self.saying(barred)
        open_vetoes = may & ~sure & self.vetoing(~barred)
        anchors = sure & possible & ~self.saying(self.vetoed(may))
        if isinstance(self.concept, Several) or not anchors:
            return Contest(possible, open_vetoes, anchored=False)
        possible &= (anchors & -anchors) * 2 - 1  # nothing after the first anchor matters
        return Contest(possible, open_vetoes & self.vetoing(self.values_of(possible)), anchored=True)

    def candidates(self, standing: int, denied: int = 0) -> tuple[int, bool] | None:
        """The clauses that could give the value, and whether `otherwise` could. None if the rules leave it open."""
        contest = self.contest(standing, denied)
        if contest.anchored or (not denied and self._is_exhaustive):
            return contest.conclusions, False
        if self.strong or self.concept.unknown(self._fallback(False, self.vetoed(self.split(standing)[1]) | denied)):
            return None
        return contest.conclusions, True

    @cached_property
    def _is_exhaustive(self) -> bool:
        """Whether the rules test just one question, and one of them fires whatever its answer."""
        if self.vetoes or len(self.parts) != 1 or not isinstance(table := self.parts[0], Table):
            return False
        always_applies = table.concept.name in self._asked and not table.concept.ask_if
        return always_applies and all(row & self.firm for row in table.answered)
