"""What could still change each conclusion: the unknown concepts behind it, and the rules that wait on them.

The steps are walked again with every cell that could change marked open, so that a condition is sure only if it
would hold whatever those cells became.
"""

from collections.abc import Callable, Collection, Iterable
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

import numpy as np

from ..knowledge.concepts import UNKNOWN, Array, Concept, Number, Several
from ..knowledge.expressions import chances_in, concepts_in
from .distinct import bit_type, distinct, groups, places
from .rules.compiler import chances_of
from .rules.rulebook import Rulebook
from .working_memory import WorkingMemory


class Ends(NamedTuple):
    """Each is a column of bits."""

    missing: Array  # the asked concepts that are unknown, and could change it
    pending: Array  # the rules whose conditions are unknown, and could change it
    needed: Array  # those of the missing that a firm rule or `required` waits for

    def __or__(self, other: "Ends") -> "Ends":
        return Ends(*map(or_, self, other))

    def only(self, cases: Any) -> "Ends":
        return Ends(*(np.where(cases, bits, 0) for bits in self))


class Play(NamedTuple):
    clauses: int  # those that could yet decide the value
    waiting: int  # those of them whose conditions are unknown, and that would change it
    leans: bool  # whether networks and evidence could yet decide it


def play(book: Rulebook, standing: int, loose: int, cell: int) -> Play:
    """`standing` is how the clauses stand now, and `loose` how they stand with cells marked open."""
    sure, may = book.split(loose)
    now_sure, now_may = book.split(standing)
    unsure, unknown = may & ~sure, now_may & ~now_sure
    barred = book.vetoed(sure)
    possible = may & book.firm & ~book.saying(barred)
    if isinstance(book.concept, Several):
        certain = book.values_of(sure & possible)
        vetoes = reduce(or_, (each for value, each in book.vetoes.items() if not barred >> value & 1), 0)
        clauses = unsure & (possible & ~book.saying(certain) | vetoes) | may & book.strong
        had = max(cell, 0)
        differ = book.firm & ~book.saying(had) | reduce(or_, (book.vetoes.get(value, 0) for value in places(had)), 0)
        if not certain and book.concept.otherwise:
            differ |= book.firm
        return Play(clauses, clauses & unknown & (differ | book.strong), True)
    anchors = sure & possible & ~book.saying(book.vetoed(may))
    anchor = anchors & -anchors  # the first clause that fires whatever is said: nothing after it matters
    possible &= anchor * 2 - 1
    values = book.values_of(possible)
    if anchor and values.bit_count() == 1 and not book.amounts:
        return Play(0, 0, False)
    vetoes = reduce(
        or_, (each for v, each in book.vetoes.items() if not barred >> v & 1 and (values >> v & 1 or not anchor)), 0
    )
    clauses = unsure & (possible | vetoes) | possible & book.calculated | (0 if anchor else may & book.strong)
    same = book.says.get(cell, 0) | (vetoes & ~book.vetoes.get(cell, 0) if cell >= 0 else 0)
    return Play(clauses, clauses & unknown & ~same, not anchor)


class Dependencies:
    """The concepts in `closed` stay unknown for good.

    `holds(self, name)` may prove, for a single case, that a network keeps its value however open cells turn out.
    """

    def __init__(
        self,
        run: WorkingMemory,
        closed: Collection[str] = (),
        holds: Callable[["Dependencies", str], bool] | None = None,
    ) -> None:
        self.run, self.holds, model = run, holds, run.model
        self.questions, self.rules = list(model.asked), {rule.name: place for place, rule in enumerate(model.rules)}
        concept_bits = np.zeros(run.n, bit_type(len(self.questions)))
        self.none = Ends(concept_bits, np.zeros(run.n, bit_type(len(self.rules))), concept_bits)
        self.cells = dict(run.cells)
        self.ends: dict[Any, Ends] = {}
        self.networks: dict[str, Ends] = {}
        self.loose: dict[str, Array] = {}  # how each concept's clauses stand
        for place, (name, concept) in enumerate(model.asked.items()):
            unknown = concept.unknown(run.given[name]) if name in run.given else np.ones(run.n, bool)
            self.ends[name] = self.none
            if name not in closed and unknown.any():
                missing = unknown.astype(concept_bits.dtype) << place
                self.ends[name] = Ends(missing, self.none.pending, concept_bits)
                self.cells[name] = np.where(unknown, concept.marks.open, self.cells[name])
        with np.errstate(over="ignore", invalid="ignore"):
            for name, is_network in run.engine.steps:
                if is_network:
                    self._network(name)
                else:
                    self._concept(model.concepts[name])

    def of(self, names: Iterable[str], chances: Iterable[str] = ()) -> Ends:
        ends = [*(self.ends[name] for name in names), *(self._leaning(name) for name in chances)]
        ends = [each for each in ends if each is not self.none]
        return Ends(*(np.bitwise_or.reduce(bits) for bits in zip(*ends))) if ends else self.none

    def _leaning(self, name: str) -> Ends:
        return reduce(or_, (self.networks[each.name] for each in self.run.model.networks_for.get(name, [])), self.none)

    def _network(self, name: str) -> None:
        network, runner = self.run.model.networks[name], self.run.engine.runners[name]
        ends = self.of(runner.heeded)
        for concept in runner.required:
            missing = self.of([concept.name]).only(concept.unknown(self.run.cells[concept.name])).missing
            ends |= Ends(missing, self.none.pending, missing)
        self.networks[name] = ends
        for key in map(chances_of, network.outputs):
            if key in self.cells:
                self.cells[key] = np.where(ends.missing[:, None] != 0, np.nan, self.cells[key])

    def _concept(self, concept: Concept) -> None:
        name, engine = concept.name, self.run.engine
        if concept.formula:
            ends = self.of(concepts_in(concept.formula), chances_in(concept.formula))
            ends = ends.only(engine.formulas[name](self.cells, False) != concept.marks.inapplicable)
        elif name in engine.rulebooks:
            ends = self._ruled(concept, engine.rulebooks[name])
        elif name in self.run.model.concluded:
            ends = self.none if self.holds and self.holds(self, name) else self._leaning(name)
        else:
            ends = self.ends[name]
        if concept.ask_if:
            sure, may = engine.guards[name](self.cells, False)
            ends = (ends | self.of(concepts_in(concept.ask_if), chances_in(concept.ask_if)).only(sure ^ True)).only(may)
        self.ends[name] = ends
        self.cells[name] = np.where(ends.missing != 0, concept.marks.open, self.run.cells[name])

    def _ruled(self, concept: Concept, book: Rulebook) -> Ends:
        run, name = self.run, concept.name
        rulings = run.rulings[name]
        loose = self.loose[name] = book.standing_many(self.cells, run.n, False)
        cells = np.full(run.n, UNKNOWN) if isinstance(concept, Number) else run.cells[name]
        states, which = distinct(rulings.which, loose, cells)
        leaning = self.none if self.holds and self.holds(self, name) else self._leaning(name)
        ends = Ends(*(bits.copy() for bits in self.none))
        for (standing, loose_standing, cell), rows in zip(states, groups(which)):
            clauses, waiting, leans = play(book, rulings.standings[standing], loose_standing, cell)
            for total, bits in zip(ends, leaning if leans else ()):
                total[rows] |= bits[rows]
            self._add_clauses(ends, rows, book, clauses, waiting)
        return ends

    def _add_clauses(self, ends: Ends, rows: Array, book: Rulebook, clauses: int, waiting: int) -> None:
        playing = [book.clauses[place] for place in places(clauses)]
        reads = {name: self.ends[name] for name in {name for clause in playing for name in clause.reads}}
        chances = {name: self._leaning(name) for name in {name for clause in playing for name in clause.chances}}
        for behind in (*reads.values(), *chances.values()):
            for total, bits in zip(ends, behind):
                total[rows] |= bits[rows]
        for name in {name for clause in playing for name in clause.watches}:
            ends.needed[rows] |= reads[name].missing[rows]
        waits: dict[tuple[str, bool], int] = {}  # what is read, and whether by `chance` -> the rules that wait on it
        for clause in (book.clauses[place] for place in places(waiting)):
            for key in (*((name, False) for name in clause.reads), *((name, True) for name in clause.chances)):
                waits[key] = waits.get(key, 0) | 1 << self.rules[clause.rule.name]
        for (name, by_chance), rules in waits.items():
            # A rule waits only on what is unknown now, and only while something could still make that known.
            if by_chance:
                missing = np.where(np.isnan(self.run.cells[chances_of(name)][rows, 0]), chances[name].needed[rows], 0)
            else:
                missing = np.where(
                    self.run.model.concepts[name].known(self.run.cells[name][rows]), 0, reads[name].missing[rows]
                )
            ends.needed[rows] |= missing
            ends.pending[rows[missing != 0]] |= rules

    def names(self, concepts: int) -> tuple[str, ...]:
        return tuple(self.questions[place] for place in places(concepts))

    def rule_names(self, rules: int) -> tuple[str, ...]:
        return tuple(self.run.model.rules[place].name for place in places(rules))
