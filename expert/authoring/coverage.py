"""Which cases one concept's rules cover. An example is always a case that was run; a "never" is always a proof."""

import math
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from ..inference.consultation.sampling import telling_numbers
from ..inference.distinct import places
from ..inference.engine import Engine
from ..inference.networks.completions import every_combination, possible
from ..inference.rules.compiler import Compiler
from ..inference.rules.rulebook import Rulebook, tabled
from ..inference.working_memory import WorkingMemory
from ..knowledge.concepts import Answer, Array, Concept, Number, Several
from ..knowledge.expressions import Has, IsUnknown, chances_in, walk
from ..knowledge.model import Model, Step
from ..knowledge.weights import Training

ALL_UP_TO = 200_000
SAMPLE = 8000
OVERLAPS = 20


def _alone(model: Model, name: str, whole: bool) -> Model:
    """The rules behind a concept. What a network or a chance has a part in is taken to be free, like an answer."""
    chancy = {each.concept for rule in model.rules if rule.chances for each in rule.conclusions}
    chancy |= {each.name for each in model.concepts.values() if chances_in(each.formula, each.ask_if)}
    free = {*model.networks_for, *chancy} if whole else set(model.concepts)
    concepts = {
        key: replace(each, formula=None, ask_if=None) if key in chancy or not whole else each
        for key, each in model.concepts.items()
    }
    kept = (
        replace(
            rule,
            conclusions=tuple(each for each in rule.conclusions if each.concept == name or each.concept not in free),
        )
        for rule in model.rules
    )
    alone = Model(
        concepts, rules=tuple(rule for rule in kept if rule.conclusions and not rule.chances and name not in rule.reads)
    )
    upstream = alone.upstream([Step(name)])
    rules = (
        replace(rule, conclusions=tuple(each for each in rule.conclusions if Step(each.concept) in upstream))
        for rule in alone.rules
    )
    return Model(
        {key: each for key, each in concepts.items() if Step(key) in upstream},
        rules=tuple(rule for rule in rules if rule.conclusions),
    )


class Coverage:
    def __init__(self, model: Model, name: str, whole: bool) -> None:
        self.never: list[str] = []
        self.shadowed: dict[str, list[str]] = {}
        self.overlaps: dict[tuple[str, str], dict[str, Answer]] = {}
        self.gap: dict[str, Answer] | None = None
        self.engine, self.name = Engine(_alone(model, name, whole), Training()), name
        if name not in self.engine.rulebooks:
            return
        self.model, self.book = self.engine.model, self.engine.rulebooks[name]
        self.watched = {
            node.concept for each in self.model.expressions for node in walk(each) if isinstance(node, IsUnknown)
        }
        self.exhaustive = True
        self.answers = {key: self._answers(each) for key, each in self.model.concepts.items()}
        self.boxes = self._boxes(self.book)
        self.run = self._trial()
        self._judge()
        concept = self.book.concept
        if (
            not isinstance(concept, Several)
            and self.book.firm
            and name not in model.networks_for
            and not any(each.chances for each in model.rules_for[name])
        ):
            answered = np.all(
                [
                    np.ones(self.run.n, bool),
                    *(~each.unknown(self.run.cells[key]) for key, each in self.model.concepts.items() if key != name),
                ],
                axis=0,
            )
            if (gaps := concept.unknown(self.run.cells[name]) & answered).any():
                self.gap = self._case(int(gaps.argmax()), list(self.model.asked))

    def _answers(self, concept: Concept) -> Array:
        cells = possible(concept, None)[0] if concept.values or concept.name in self.model.measured else np.empty(0)
        if isinstance(concept, Number):
            wide = (
                [0, 0.1, 1, 3, 10, 30, 100, 300, 1e3, 1e4, 1e5, -1, -100]
                if concept.name in self.model.measured and not concept.range
                else []
            )
            cells = np.unique(np.r_[cells, wide, telling_numbers(self.engine, concept)])
            cells = cells[concept.allows(cells)] if len(cells) else np.array(concept.range or (0.0,))[:1]
        if concept.name in self.model.asked and (
            len(concept.values) > 6
            if isinstance(concept, Several)
            else isinstance(concept, Number) and concept.name in self.model.measured
        ):
            self.exhaustive = False
        # Wherever a rule asks what is known, any answer may be unknown, since that can pass down a chain.
        chained = self.watched - self.model.asked.keys()
        blanks = [concept.marks.unknown] * bool(concept.name in self.watched or chained)
        return np.array(
            [*cells, *blanks, *[concept.marks.inapplicable] * bool(concept.ask_if or concept.formula)], concept.dtype
        )

    def _boxes(self, book: Rulebook) -> dict[str, Array]:
        """By concept, (clauses, answers): the answers that each clause's tests of that concept alone allow."""
        boxes: dict[str, Array] = {}
        truths: dict[object, tuple[str | None, Any]] = {}
        self.rest: list[set[object]] = [set() for _ in book.clauses]  # each clause's other tests
        for place, clause in enumerate(book.clauses):
            for test in clause.tests:
                if test not in truths:
                    few = isinstance(test, Has) and len(self.model.concepts[test.concept].values) <= 6
                    name = test.concept if isinstance(test, Has) and few else tabled(test, self.model.concepts)
                    truths[test] = (
                        name,
                        name and Compiler(self.model.concepts).test(test)({name: self.answers[name]}, False)[0],
                    )
                name, truth = truths[test]
                if name:
                    boxes.setdefault(name, np.ones((book.size, len(truth)), bool))[place] &= truth
                else:
                    self.rest[place].add(test)
        return boxes

    def _trial(self) -> WorkingMemory:
        asked = {
            name: cells[cells != self.model.concepts[name].marks.inapplicable]
            for name, cells in self.answers.items()
            if name in self.model.asked
        }
        sizes = list(map(len, asked.values()))
        if math.prod(sizes) <= ALL_UP_TO:
            picks, n = dict(zip(asked, every_combination(sizes))), math.prod(sizes)
        else:
            self.exhaustive, random = False, np.random.default_rng(0)
            aims = np.array([*((at, at) for at in range(self.book.size)), *islice(self._clashes(), 2000)]).repeat(4, 0)
            n = SAMPLE + len(aims)
            picks = {name: random.integers(len(cells), size=n) for name, cells in asked.items()}
            for name in picks.keys() & self.boxes.keys():
                allowed = (self.boxes[name][aims[:, 0]] & self.boxes[name][aims[:, 1]])[:, : len(asked[name])]
                picks[name][SAMPLE:] = (
                    allowed + (picks[name][SAMPLE:, None] == np.arange(allowed.shape[1])) / 2
                ).argmax(1)
        return WorkingMemory(self.engine, {name: asked[name][each] for name, each in picks.items()}, n, strict=False)

    def _related(self, inside: bool) -> Array:
        """(clauses, clauses): whether their boxes meet; or whether the first lies inside the second."""
        related = np.ones((self.book.size, self.book.size), bool)
        for box in (each.astype(np.float32) for each in self.boxes.values()):
            related &= box @ (1 - box).T == 0 if inside else box @ box.T > 0
        return related

    def _clashes(self) -> list[tuple[int, int]]:
        values = np.array([hash((each.conclusion.value, each.conclusion.amount)) for each in self.book.clauses])
        return [
            (a, b) for a, b in np.argwhere(np.triu(self._related(False) & (values[:, None] != values)))[:2000].tolist()
        ]

    def _judge(self) -> None:
        book, rulings = self.book, self.run.rulings[self.name]
        applies = self.run.cells[self.name] != book.concept.marks.inapplicable
        rows = np.flatnonzero(applies)[np.unique(rulings.which[applies], return_index=True)[1]].tolist()
        rule_of = [clause.rule.name for clause in book.clauses]
        beaten: dict[str, dict[str, int]] = {
            rule: {} for rule in rule_of
        }  # the rules that won where it held, with a case
        effective, alone = set(), {rule: set(rule_of) for rule in rule_of} if len(beaten) < 300 else {}
        for row in rows:
            holding, winner = (
                book.split(rulings.standings[rulings.which[row]])[0],
                rulings.each[rulings.which[row]].fired,
            )
            for place in places(holding):
                if (
                    isinstance(book.concept, Several)
                    or not winner
                    or not book.firm >> place & 1
                    or 1 << place <= winner
                ):
                    effective.add(rule_of[place])
                else:
                    beaten[rule_of[place]].setdefault(rule_of[winner.bit_length() - 1], row)
                if alone:
                    alone[rule_of[place]] &= {rule_of[each] for each in places(holding)}
        empty = np.any([np.zeros(book.size, bool), *(~box.any(1) for box in self.boxes.values())], axis=0)
        inside = np.tril(self._related(True), -1) if beaten.keys() - effective else np.empty(0)
        for rule in (rule for rule in beaten if rule not in effective):
            own = [place for place, name in enumerate(rule_of) if name == rule and not empty[place]]
            covers = [
                next((rule_of[at] for at in np.flatnonzero(inside[place]).tolist() if self._covers(at, place)), None)
                for place in own
            ]
            if not own or (self.exhaustive and not beaten[rule]):
                self.never.append(rule)
            elif self.exhaustive or all(covers):
                self.shadowed[rule] = list(beaten[rule] or dict.fromkeys(map(str, covers)))
        says = {clause.rule.name: clause for place, clause in enumerate(book.clauses) if book.firm >> place & 1}
        for later, winners in beaten.items():
            for first, row in winners.items():
                exception = later in alone.get(first, ())  # a special case before the general one is what order is for
                if (
                    says[first].conclusion != says[later].conclusion
                    and not exception
                    and later not in self.shadowed
                    and len(self.overlaps) < OVERLAPS
                ):
                    self.overlaps[first, later] = self._case(
                        row, self.model.questions_for([*says[first].rule.reads, *says[later].rule.reads])
                    )

    def _covers(self, earlier: int, later: int) -> bool:
        both_firm = self.book.firm >> earlier & self.book.firm >> later & 1 and not isinstance(
            self.book.concept, Several
        )
        return (
            bool(both_firm)
            and self.book.clauses[earlier].conclusion.value not in self.book.vetoes
            and self.rest[earlier] <= self.rest[later]
        )

    def _case(self, row: int, names: list[str]) -> dict[str, Answer]:
        cells = {name: (self.model.concepts[name], self.run.cells[name][row]) for name in names}
        return {
            name: concept.answer(cell) for name, (concept, cell) in cells.items() if cell != concept.marks.inapplicable
        }
