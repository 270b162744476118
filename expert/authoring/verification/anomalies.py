"""The anomalies of one concept's rules: dead rules, shadowed rules, overlaps that disagree, and gaps.

An overlap or a gap comes with a case that was run. "Dead" and "shadowed" are proofs: from an exhaustive trial, or from
the boxes of the conditions.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from ...inference.distinct import places
from ...knowledge.concepts import Several
from .trials import Example, Trial

MOST_OVERLAPS = 20  # reported for one concept: rules that overlap more than that need redrafting, not a list
MOST_RULES_FOR_EXCEPTIONS = 300  # telling an exception from an overlap takes time as the square of the rules


class Overlap(NamedTuple):
    winner: str
    loser: str
    example: Example


class Anomalies:
    """A rule has a clause for each way in which it can hold. A set of clauses is a bit for each."""

    def __init__(self, trial: Trial, name: str) -> None:
        self._trial = trial
        self._name = name
        self._boxes = trial.boxes[name]
        self._book = self._boxes.book
        self._rule_of = [clause.rule.name for clause in self._book.clauses]
        self._clauses_of: dict[str, list[int]] = {}
        for place, rule in enumerate(self._rule_of):
            self._clauses_of.setdefault(rule, []).append(place)

        self._effective: set[str] = set()  # the rules that held in some case, and lost to no earlier one there
        self._lost_to: dict[str, dict[str, int]] = {rule: {} for rule in self._clauses_of}  # each winner, with a row
        self._held_with: dict[str, set[str]] = {}  # the rules that held in every case in which this one did
        self._observe()

        self.dead: list[str] = []
        self.shadowed: dict[str, list[str]] = {}  # each with the earlier rules that decide in its place
        for rule in self._clauses_of:
            if rule not in self._effective:
                self._prove_useless(rule)

    def overlaps(self) -> list[Overlap]:
        return list(islice(self._overlaps(), MOST_OVERLAPS))

    def gap(self) -> Example | None:
        """A case in which all is known, and yet no firm rule concludes a value."""
        concept = self._book.concept
        if isinstance(concept, Several) or not self._book.firm:
            return None
        undecided = concept.unknown(self._trial.memory.cells[self._name])
        if not undecided.any():
            return None
        gaps = np.flatnonzero(undecided & self._trial.fully_answered(self._name))
        return self._trial.example(int(gaps[0]), self._trial.reads(self._name)) if len(gaps) else None

    def _outcomes(self) -> Iterator[tuple[int, int, int]]:
        """A row for each distinct way in which the clauses stood, with those that held and those that fired."""
        memory = self._trial.memory
        rulings = memory.rulings[self._name]
        applicable = np.flatnonzero(memory.cells[self._name] != self._book.concept.marks.inapplicable)
        outcomes, firsts = np.unique(rulings.which[applicable], return_index=True)
        for outcome, row in zip(outcomes.tolist(), applicable[firsts].tolist()):
            holding, _ = self._book.split(rulings.standings[outcome])
            yield row, holding, rulings.each[outcome].fired

    def _observe(self) -> None:
        for row, holding, fired in self._outcomes():
            winner = fired.bit_length() - 1
            for place in places(holding):
                rule = self._rule_of[place]
                if fired and place > winner and self._competes(place):
                    self._lost_to[rule].setdefault(self._rule_of[winner], row)
                else:
                    self._effective.add(rule)
            if len(self._clauses_of) < MOST_RULES_FOR_EXCEPTIONS:
                together = {self._rule_of[place] for place in places(holding)}
                for rule in together:
                    self._held_with[rule] = self._held_with.get(rule, together) & together

    def _competes(self, clause: int) -> bool:
        """Whether its place in the order matters. Vetoes, evidence and rules for several values all take effect."""
        return bool(self._book.firm >> clause & 1) and not isinstance(self._book.concept, Several)

    @cached_property
    def _exhaustive(self) -> bool:
        return self._trial.is_exhaustive(self._name)

    def _prove_useless(self, rule: str) -> None:
        """For a rule that had no effect in any case: notes it as dead or as shadowed, if either can be proved."""
        possible = [place for place in self._clauses_of[rule] if not self._boxes.is_empty(place)]
        winners = list(self._lost_to[rule])
        if not possible or (self._exhaustive and not winners):
            self.dead.append(rule)
        elif self._exhaustive:
            self.shadowed[rule] = winners
        elif subsuming := self._subsuming_rules(possible):
            self.shadowed[rule] = winners or subsuming

    def _subsuming_rules(self, clauses: list[int]) -> list[str]:
        """For each clause, an earlier rule that surely decides wherever it holds. Empty unless each has one."""
        rules = []
        for clause in clauses:
            earlier = [place for place in self._boxes.subsuming(clause) if self._always_decides(place)]
            if not earlier or not self._competes(clause):
                return []
            rules.append(self._rule_of[earlier[0]])
        return list(dict.fromkeys(rules))

    def _always_decides(self, clause: int) -> bool:
        return self._competes(clause) and self._book.clauses[clause].conclusion.value not in self._book.vetoes

    def _overlaps(self) -> Iterator[Overlap]:
        firm = {self._rule_of[place]: self._book.clauses[place] for place in places(self._book.firm)}
        for loser, winners in self._lost_to.items():
            for winner, row in winners.items():
                agree = firm[winner].conclusion == firm[loser].conclusion
                is_exception = loser in self._held_with.get(winner, ())  # a special case, put before the general one
                if not (agree or is_exception or loser in self.shadowed):
                    reads = [*firm[winner].rule.reads, *firm[loser].rule.reads]
                    yield Overlap(winner, loser, self._trial.example(row, reads))
