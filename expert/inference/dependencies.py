"""What could still change each conclusion: the answers behind it that are not known, and the rules that wait on them.

The plan is walked again with every cell that could change marked open, and with all that it could become as its
possibilities. A condition is then sure only if it would hold whatever more were said.
"""

from collections.abc import Callable, Collection, Iterable
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

import numpy as np

from ..knowledge.concepts import UNKNOWN, Array, Concept, Number, Several
from .distinct import bit_type, distinct, for_each, places
from .facts import (
    Possibilities,
    anything,
    as_told,
    chosen,
    is_told,
    is_unknown,
    narrowed_to_cells,
    possibilities_of,
    put,
)
from .plan import FormulaStep, GuardStep, Key, NetworkStep, RulesStep, chances_of
from .rules.clauses import Part
from .rules.compiler import Truths
from .rules.rulebook import Rulebook
from .rules.rulings import Rulings
from .working_memory import WorkingMemory


class Doubts(NamedTuple):
    """Each is a column of bits: of the rules for `pending`, and of the questions for the others."""

    questions: Array  # those that are unknown or partly known, and could change it
    pending: Array  # the rules whose conditions are unknown, and could change it
    needed: Array  # the questions that a rule or `required` waits for
    unsettled: Array  # the questions that could move a `chance(…)` that it rests on, or decide a conclusion's guard

    def __or__(self, other: "Doubts") -> "Doubts":
        return Doubts(*map(or_, self, other))

    def only(self, cases: Any) -> "Doubts":
        return Doubts(*(np.where(cases, bits, 0) for bits in self))


class _InPlay(NamedTuple):
    clauses: int  # those that could yet decide the value
    waiting: int  # those of them whose conditions are unknown, and that would change it
    scores: bool  # whether networks and evidence could yet decide it


def _in_play(book: Rulebook, standing: int, open_standing: int, denied: int, cell: int) -> _InPlay:
    """`standing` is how the clauses stand now, and `open_standing` how they stand with cells marked open."""
    sure, may = book.split(open_standing)
    contest, unknown = book.contest(open_standing, denied), book.ruling(standing, denied).undecided
    evidence = 0 if contest.anchored else may & book.strong
    if isinstance(book.concept, Several):
        certain, had = book.values_of(sure & contest.conclusions), max(cell, 0)
        clauses = contest.conclusions & ~sure & ~book.saying(certain) | contest.vetoes | evidence
        adding = book.firm if book.concept.otherwise and not certain else book.firm & ~book.saying(had)
        return _InPlay(clauses, clauses & unknown & (adding | book.vetoing(had) | book.strong), scores=True)
    one_value = book.values_of(contest.conclusions).bit_count() == 1 and not isinstance(book.concept, Number)
    if contest.anchored and one_value:
        return _InPlay(0, 0, scores=False)
    clauses = contest.conclusions & (~sure | book.calculated) | contest.vetoes | evidence
    harmless = book.saying(1 << cell) | book.vetoing(~(1 << cell)) if cell >= 0 else 0
    return _InPlay(clauses, clauses & unknown & ~harmless, scores=not contest.anchored)


class Dependencies:
    """The answers to the `closed` questions stay as they are.

    `keeps_value(self, name)` may prove, for a single case, that a network keeps its value however open cells turn out.
    """

    def __init__(
        self,
        memory: WorkingMemory,
        closed: Collection[str] = (),
        keeps_value: Callable[["Dependencies", str], bool] | None = None,
    ) -> None:
        self.memory, self.model, self._keeps_value = memory, memory.model, keeps_value
        self.questions = list(self.model.asked)
        no_questions = np.zeros(memory.n, bit_type(len(self.questions)))
        no_rules = np.zeros(memory.n, bit_type(len(self.model.rules)))
        self.none = Doubts(no_questions, no_rules, no_questions, no_questions)
        self.cells: dict[Key, Any] = dict(memory.cells)
        self.doubts: dict[Key, Doubts] = {}  # by the key of the working memory; one that has none is absent
        self.rulings: dict[str, Rulings] = {}  # with cells marked open
        self._guards: dict[str, tuple[Truths, Doubts]] = {}
        for place, (name, concept) in enumerate(self.model.asked.items()):
            vague = concept.unknown(memory.answers.cells(concept))
            if name not in closed and vague.any():
                self.doubts[name] = self.none._replace(questions=vague.astype(no_questions.dtype) << place)
                self.cells[name] = np.where(vague, concept.marks.open, memory.cells[name])
        if self.doubts:
            with np.errstate(over="ignore", invalid="ignore"):
                self._walk()

    def _walk(self) -> None:
        for step in self.memory.engine.plan.steps:
            may_be_averaged = isinstance(step, NetworkStep) and self.memory.answers.partial
            if self.doubts.keys().isdisjoint(step.reads) and not (isinstance(step, GuardStep) or may_be_averaged):
                continue
            match step:
                case GuardStep():
                    self._guard(step)
                case FormulaStep():
                    self._formula(step)
                case NetworkStep():
                    self._network(step)
                case RulesStep():
                    self._rules(step)

    def of(self, *keys: Key) -> Doubts:
        """Of these concepts together."""
        found = [self.doubts[key] for key in keys if key in self.doubts]
        if len(found) < 2:
            return found[0] if found else self.none
        return Doubts(*(np.bitwise_or.reduce(bits) for bits in zip(*found)))

    def _read(self, keys: Iterable[Key]) -> Doubts:
        """Of what an expression reads."""
        doubts = self.of(*keys)
        chances = self.of(*(key for key in keys if not isinstance(key, str) and key == chances_of(key[1])))
        return doubts._replace(unsettled=doubts.unsettled | chances.questions)

    def names(self, questions: int) -> tuple[str, ...]:
        return tuple(self.questions[place] for place in places(questions))

    def rule_names(self, rules: int) -> tuple[str, ...]:
        return tuple(self.model.rules[place].name for place in places(rules))

    def _guard(self, step: GuardStep) -> None:
        name, concept, answers = step.concept, self.model.concepts[step.concept], self.memory.answers
        sure, may = self.memory.engine.guards[name](self.cells, False)
        doubts = self._read(step.reads).only(sure ^ may)
        if not step.asked:
            undecided = np.not_equal(*self.memory.guards[name])
            doubts = doubts._replace(unsettled=doubts.unsettled | doubts.only(undecided).questions)
        self._guards[name] = (sure, may), doubts
        if not step.asked:
            self.doubts[step.writes[0]] = doubts
            return
        given: dict[Key, Any] = {}
        put(given, name, answers.cells(concept), as_told(concept, answers))
        could = anything(concept) if isinstance(concept, Several) else narrowed_to_cells(concept, given)
        self._settle(concept, self.of(name), could)

    def _settle(self, concept: Concept, doubts: Doubts, could: Possibilities, applies: Any = True) -> None:
        """Records a concept's doubts under its guard, and marks it open where it has any.

        `applies` is false where it cannot apply, whatever its guard comes to.
        """
        name, now = concept.name, self.memory.cells[concept.name]
        if name in self._guards:
            (sure, may), guard_doubts = self._guards[name]
            doubts = (doubts | guard_doubts).only(may & applies)
            could = could._replace(may_not_apply=could.may_not_apply | (sure ^ True), told=could.told & sure)
        changing = doubts.questions != 0
        if changing.any():
            self.doubts[name] = doubts
            cells = np.where(changing, concept.marks.open, now)
            put(self.cells, name, cells, chosen(changing, could, self.memory.could_be(name)))
        else:
            self.doubts.pop(name, None)
            put(self.cells, name, now, self.memory.cells.get(possibilities_of(name)))

    def _formula(self, step: FormulaStep) -> None:
        name, concept = step.concept, self.model.concepts[step.concept]
        result: dict[Key, Any] = {}
        put(result, name, *self.memory.engine.formulas[name].facts(self.cells, False, self.memory.n))
        doubts = self._read(step.reads[1:]).only(concept.unknown(result[name]))  # less its guard
        could = narrowed_to_cells(concept, result)
        if name in self.memory.denied:  # a band that is ruled out leaves no verdict
            could = anything(concept)._replace(may_not_apply=could.may_not_apply)
        self._settle(concept, doubts, could, applies=result[name] != concept.marks.inapplicable)

    def _network(self, step: NetworkStep) -> None:
        network = self.memory.engine.networks[step.network]
        doubts = self.of(*network.heeded) | self._of_average(step)
        for concept in network.required:
            own = self.of(concept.name)
            lacking = own.only(is_unknown(concept, self.memory.cells)).questions
            doubts |= self.none._replace(questions=own.questions, needed=lacking)
        for key in step.writes:
            self.doubts[key] = self.of(key) | doubts
            if key in self.cells:
                self.cells[key] = np.where(self.doubts[key].questions[:, None] != 0, np.nan, self.cells[key])

    def _of_average(self, step: NetworkStep) -> Doubts:
        """Where a network is averaged over a partly known answer, all that leads to it bears on the weights."""
        memory = self.memory
        if not memory.answers.partial or memory.engine.training.latent_classes is None:
            return self.none
        read = memory.engine.feeders(step)[1]
        names = [name for name in self.questions if name in read]
        told = reduce(or_, (is_told(self.model.concepts[name], memory.cells) for name in names), False)
        gaps = reduce(
            or_, (each.unknown(memory.cells[each.name]) for each in memory.engine.networks[step.network].inputs)
        )
        return self.none._replace(questions=self.of(*names).questions).only(told & gaps)

    def _of_scores(self, name: str) -> Doubts:
        return self.none if self._keeps_value and self._keeps_value(self, name) else self.of(chances_of(name))

    def _rules(self, step: RulesStep) -> None:
        name, concept, memory = step.concept, self.model.concepts[step.concept], self.memory
        if not step.rules:
            self._settle(concept, self._of_scores(name), memory.unruled(concept))
            return
        now, book = memory.rulings[name], memory.engine.rulebooks[name]
        later = self.rulings[name] = Rulings.of(book, self.cells, memory.n, False, memory.denied.get(name))
        cells = np.full(memory.n, UNKNOWN) if isinstance(concept, Number) else memory.cells[name]
        states, which = distinct(now.which, later.which, cells)
        plays = [_in_play(book, now.standings[a], later.standings[b], now.denied[a], cell) for a, b, cell in states]
        clauses = np.array([each.clauses for each in plays], book.dtype)[which]
        waiting = np.array([each.waiting for each in plays], book.dtype)[which]
        doubts = self._of_scores(name).only(np.array([each.scores for each in plays], bool)[which])
        if (rows := np.flatnonzero(clauses)).size:
            doubts = doubts | self._of_clauses(book, rows, clauses[rows], waiting[rows])
        narrows = not isinstance(concept, Several) and (
            isinstance(concept, Number) or name in memory.engine.plan.tested
        )
        unruled = memory.unruled(concept)
        self._settle(concept, doubts, later.possibilities(self.cells, unruled) if narrows else unruled)

    def _of_clauses(self, book: Rulebook, rows: Array, clauses: Array, waiting: Array) -> Doubts:
        """The doubts that reach a concept through the clauses that are in play in these rows."""
        doubts = Doubts(*(bits.copy() for bits in self.none))
        pending = np.zeros(len(rows), book.dtype)

        def add(behind: Doubts, cases: Array) -> None:
            for total, bits in zip(doubts, behind):
                total[cases] |= bits[cases]

        for part in book.parts:
            keys = [*part.reads, *map(chances_of, part.chances)]
            if self.doubts.keys().isdisjoint(keys):
                continue
            # Evidence is as strong as its premises, so it depends on them even where they surely hold.
            unsure = self._undecided(book, part, self.cells, rows) | (part.users & book.strong)
            cases = rows[(unsure & clauses) != 0]
            add(self._read(keys), cases)
            doubts.needed[cases] |= self.of(*part.watches).questions[cases]
            waits = self._undecided(book, part, self.memory.cells, rows) & waiting
            awaited = np.where(waits != 0, self._awaited(part)[rows], 0)
            doubts.needed[rows] |= awaited
            pending |= np.where(awaited != 0, waits, 0)
        for place in places(reduce(or_, set(clauses.tolist())) & book.calculated):
            amount = book.clauses[place]._replace(tests=())
            add(self._read([*amount.reads, *map(chances_of, amount.chances)]), rows[(clauses >> place & 1) != 0])
        doubts.pending[rows] |= for_each(lambda bits: self._rules_of(book, bits), pending).astype(doubts.pending.dtype)
        return doubts

    def _undecided(self, book: Rulebook, part: Part, facts: dict[Key, Any], rows: Array) -> Array:
        """For each row: the clauses that this part leaves neither true nor false."""
        table, which = part.rows(facts, False)
        sure, may = book.split(table[np.broadcast_to(which, self.memory.n)[rows]])
        return may & ~sure

    def _awaited(self, part: Part) -> Array:
        """A rule waits only on what is not known now, and only while something could still make that known."""
        awaited, now = self.none.questions, self.memory.cells
        for name in part.reads:
            awaited = awaited | np.where(self.model.concepts[name].known(now[name]), 0, self.of(name).questions)
        for key in map(chances_of, part.chances):
            awaited = awaited | np.where(np.isnan(now[key][:, 0]), self.of(key).needed, 0)
        return awaited

    def _rules_of(self, book: Rulebook, clauses: int) -> int:
        return reduce(or_, (1 << self.model.rule_places[book.clauses[at].rule.name] for at in places(clauses)), 0)
