"""What one concept's rules make of each case in a table."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...knowledge.concepts import UNKNOWN, Array, Number
from ..distinct import distinct, groups, places
from ..facts import Facts, Possibilities, anything
from .rulebook import Rulebook, Ruling


@dataclass(frozen=True)
class Rulings:
    """Cases in which the clauses stand alike share one ruling."""

    book: Rulebook
    standings: list[int]
    denied: list[int]  # beside each standing: the values that the person has ruled out
    which: Array

    @classmethod
    def of(cls, book: Rulebook, facts: Facts, n: int, live: Any, denied: Array | None = None) -> "Rulings":
        standings = book.standings(facts, n, live)
        states, which = distinct(standings) if denied is None else distinct(standings, denied)
        return cls(book, [state[0] for state in states], [state[1] if state[1:] else 0 for state in states], which)

    @cached_property
    def each(self) -> list[Ruling]:
        return list(map(self.book.ruling, self.standings, self.denied))

    def column(self, field: str, dtype: Any = object) -> Array:
        return np.array([getattr(ruling, field) for ruling in self.each], dtype)[self.which]

    @cached_property
    def fired(self) -> Array:
        return np.array([ruling.cell != UNKNOWN for ruling in self.each], bool)[self.which]

    def cells(self, facts: Facts, live: Any) -> Array:
        """What the rules that fired conclude."""
        concept, n = self.book.concept, len(self.which)
        if not isinstance(concept, Number):
            return self.column("cell", concept.dtype)
        cells, winners = concept.blank(n), self.column("cell", np.intp)
        for place, rows in enumerate(groups(winners + 1)[1:]):
            if len(rows) and self.book.calculated >> place & 1:
                cells[rows] = self.book.amount(place).facts(facts, live & (winners == place), n)[0][rows]
            elif len(rows):
                cells[rows] = self.book.amount(place).cells(facts, np.any(np.broadcast_to(live, n)[rows]))
        return cells

    def possibilities(self, facts: Facts, unruled: Possibilities) -> Possibilities:
        """What the concept could be, however the undecided clauses turn out. `unruled` is where they cannot say."""
        book, concept = self.book, self.book.concept
        candidates = list(map(book.candidates, self.standings, self.denied))
        if isinstance(concept, Number):
            return self._ranges(candidates, facts, unruled)
        sets = []
        for each in candidates:
            values = book.values_of(each[0]) if each else concept.every_value
            sets.append(values | 1 << int(concept.otherwise or 0) if each and each[1] else values)
        return Possibilities(np.array(sets, concept.set_dtype)[self.which])

    def _ranges(self, candidates: list[tuple[int, bool] | None], facts: Facts, unruled: Possibilities) -> Possibilities:
        book, n = self.book, len(self.which)
        otherwise = math.nan if book.concept.otherwise is None else book.concept.otherwise
        low, high, may_not_apply = np.full(n, math.nan), np.full(n, math.nan), np.zeros(n, bool)
        ranges: dict[int, list[Array]] = {}
        for each, rows in zip(candidates, groups(self.which)):
            if each and each[1]:
                low[rows] = high[rows] = otherwise
            for place in places(each[0] if each else book.calculated):
                if place not in ranges:
                    amount = book.amount(place)
                    applies = amount.quantity.applies(facts)
                    ends = [np.where(applies, end, math.nan) for end in amount.range(facts)]  # NaN is passed over
                    lapses = amount.quantity.may_not_apply(facts) | np.logical_not(applies)
                    ranges[place] = [np.broadcast_to(part, n) for part in (*ends, lapses)]
                own_low, own_high, lapses = ranges[place]
                low[rows], high[rows] = np.fmin(low[rows], own_low[rows]), np.fmax(high[rows], own_high[rows])
                may_not_apply[rows] |= lapses[rows]
        ruled = np.array([each is not None for each in candidates], bool)[self.which] & ~np.isnan(low)
        return anything(book.concept)._replace(
            low=np.where(ruled, low, unruled.low), high=np.where(ruled, high, unruled.high), may_not_apply=may_not_apply
        )
