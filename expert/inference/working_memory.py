"""Every step of a knowledge base, worked through on columns of cases."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..knowledge.concepts import UNKNOWN, Array, Cell, Columns, Concept, Number, Several
from ..knowledge.model import Step
from .distinct import distinct, for_each, groups, places
from .engine import Engine
from .evidence.fusion import FusedEvidence, Support, degree
from .networks.network import NetworkOutput
from .networks.scores import Scores
from .rules.compiler import Compiler, chances_of
from .rules.rulebook import Rulebook, Ruling


@dataclass(frozen=True)
class Rulings:
    """What one concept's rules make of each case."""

    book: Rulebook
    standings: list[int]  # the distinct ones
    which: Array

    @cached_property
    def each(self) -> list[Ruling]:
        return [self.book.ruling(standing) for standing in self.standings]

    def column(self, field: str, dtype: Any = object) -> Array:
        return np.array([getattr(ruling, field) for ruling in self.each], dtype)[self.which]


class WorkingMemory:
    """`strict` makes bad arithmetic an error. In cases that are only supposed, it gives an unknown."""

    def __init__(
        self, engine: Engine, given: Columns, n: int, strict: bool = True, steps: Collection[Step] | None = None
    ) -> None:
        self.engine, self.model, self.given, self.n, self.strict = engine, engine.model, given, n, strict
        self.cells: dict[Any, Array] = {
            name: given[name] if name in given else concept.blank(n) for name, concept in self.model.asked.items()
        }
        self.readings: dict[str, dict[str, NetworkOutput]] = {}  # by network, then by concept
        self.leanings: dict[str, Scores] = {}
        self.rulings: dict[str, Rulings] = {}
        self.take(engine.steps if steps is None else [step for step in engine.steps if step in steps])

    @classmethod
    def of_one(cls, engine: Engine, cells: Mapping[str, Cell]) -> "WorkingMemory":
        asked = engine.model.asked
        return cls(
            engine, {name: np.array([cells[name]], each.dtype) for name, each in asked.items() if name in cells}, 1
        )

    def varied(self, columns: Columns, n: int) -> "WorkingMemory":
        """This one case, n times over, with these columns in place of its own."""
        same = {name: cells.repeat(n) for name, cells in self.given.items() if name not in columns}
        return WorkingMemory(self.engine, {**same, **columns}, n, strict=False)

    def supposing(self, name: str, cells: Array) -> "WorkingMemory":
        """The same cases, had a concluded concept come out otherwise."""
        other = WorkingMemory(self.engine, self.given, self.n, strict=False, steps=())
        other.cells, other.readings = self.cells | {name: cells}, dict(self.readings)
        other.leanings, other.rulings = dict(self.leanings), dict(self.rulings)
        changed = {Step(name)}
        for step in self.engine.steps:
            if not changed.isdisjoint(self.model.needs[step]):
                changed.add(step)
                other.take([step])
        return other

    def take(self, steps: list[Step]) -> None:
        with np.errstate(over="ignore", invalid="ignore"):
            for name, is_network in steps:
                if is_network:
                    self._run_network(name)
                else:
                    self._settle(self.model.concepts[name])

    def read(self, name: str) -> dict[str, NetworkOutput]:
        return self.engine.runners[name].many(self.cells, self.n)

    def _run_network(self, name: str) -> None:
        self.readings[name] = self.read(name)
        for output in self.engine.chanced & self.readings[name].keys():
            if all(network.name in self.readings for network in self.model.networks_for[output]):
                leaning = self._leaning(self.model.concepts[output], [])
                if leaning and leaning.chances is not None:
                    self.cells[chances_of(output)] = np.where(leaning.silent[:, None], np.nan, leaning.chances)

    def _settle(self, concept: Concept) -> None:
        name, engine = concept.name, self.engine
        sure, applies = engine.guards[name](self.cells, self.strict) if name in engine.guards else (True, True)
        live = sure & self.strict
        if name in engine.formulas:
            cells = np.full(self.n, engine.formulas[name](self.cells, live), concept.dtype)
        elif name in self.model.concluded:
            cells = self._conclude(concept, live)
        else:
            cells = self.given[name] if name in self.given else concept.blank(self.n)
        self.cells[name] = cells if applies is True else np.where(applies, cells, concept.marks.inapplicable)

    def _conclude(self, concept: Concept, live: Any) -> Array:
        name = concept.name
        if book := self.engine.rulebooks.get(name):
            standings, which = distinct(book.standing_many(self.cells, self.n, live))
            rulings = self.rulings[name] = Rulings(book, [standing for (standing,) in standings], which)
        if leaning := self._leaning(concept, self._supports(book) if book else []):
            self.leanings[name] = leaning
            if not book:
                return leaning.cells()
        cells = self._amounts(rulings, live) if isinstance(concept, Number) else rulings.column("cell", concept.dtype)
        ruled = rulings.column("cell") != UNKNOWN if isinstance(concept, Number) else cells != UNKNOWN
        rest = concept.blank(self.n)
        if leaning:
            vetoes = [[each.vetoed >> value & 1 for value in range(len(concept.values))] for each in rulings.each]
            rest = leaning.cells(np.array(vetoes, bool)[which] if any(map(any, vetoes)) else None)
        if name not in self.model.networks_for:
            rest = np.where(concept.known(rest), rest, rulings.column("fallback", concept.dtype))
        if isinstance(concept, Several) and leaning:
            cells = cells | np.where(leaning.silent, 0, np.maximum(rest, 0))
        return np.where(ruled, cells, rest)

    def _amounts(self, rulings: Rulings, live: Any) -> Array:
        amounts, winners = np.full(self.n, np.nan), rulings.column("cell", np.intp)
        for place, rows in enumerate(groups(winners + 1)[1:]):
            if len(rows):
                amounts[rows] = np.broadcast_to(
                    rulings.book.amounts[place](self.cells, live & (winners == place)), self.n
                )[rows]
        return amounts

    def _leaning(self, concept: Concept, supports: list[Support]) -> Scores | None:
        name, fusion = concept.name, self.model.fusions.get(concept.name)
        readings = [self.readings[network.name][name] for network in self.model.networks_for.get(name, [])]
        if not fusion and not supports:
            return readings[0] if readings else None
        source = fusion.name if fusion else readings[0].source if readings else ""
        rule = fusion.rule if fusion else "dempster"
        return FusedEvidence(concept, source, readings, supports, self.engine.trust(name), rule, self.n)

    def _supports(self, book: Rulebook) -> list[Support]:
        strong = dict.fromkeys(
            (book.clauses[place].rule, book.clauses[place].conclusion) for place in places(book.strong)
        )
        degrees = {
            name: self._degrees(name)
            for name in {read for rule, _ in strong for read in rule.reads} & self.leanings.keys()
        }
        degrees = {name: each for name, each in degrees.items() if each is not None}
        compiler = Compiler(self.model.concepts)
        return [
            Support(
                rule.name, each, np.full(self.n, each.strength) * degree(rule.condition, self.cells, degrees, compiler)
            )
            for rule, each in strong
        ]

    def _degrees(self, name: str) -> Any:
        """(cases, values): how strongly each value of a concluded concept is held."""
        leaning = self.leanings[name]
        held = leaning.belief if isinstance(leaning, FusedEvidence) and not leaning.readings else leaning.chances
        return None if held is None else self.overruled(name, held)

    def ranked(self, name: str) -> Array | None:
        """Where rules with strengths conclude several values: each case's values, the best supported first."""
        concept, weighing = self.model.concepts[name], self.leanings.get(name)
        if not isinstance(concept, Several) or not isinstance(weighing, FusedEvidence) or not weighing.supports:
            return None

        def in_order(cell: int, *order: int) -> tuple[str, ...] | None:
            return tuple(concept.names[value] for value in order if cell >> value & 1) if cell >= 0 else None

        return for_each(
            in_order,
            self.cells[name],
            *np.argsort(-self.overruled(name, weighing.belief).round(12), 1, kind="stable").T,
        )

    def verdicts(self, name: str) -> Array:
        """A column that differs between two cases just where their verdicts do."""
        ranked = self.ranked(name)
        return self.cells[name] if ranked is None else np.array(list(map(str, ranked)))

    def ruled(self, name: str) -> Array:
        """The cases in which a concept owes its value to no network and no evidence."""
        if name not in self.leanings:
            return np.ones(self.n, bool)
        concept, silent = self.model.concepts[name], self.leanings[name].silent
        if name not in self.rulings or isinstance(concept, Several):
            return silent
        return silent | (self.rulings[name].column("cell", np.intp) != UNKNOWN)

    def overruled(self, name: str, degrees: Array) -> Array:
        """Degrees of belief in each value, with what firm rules concluded made sure."""
        concept = self.model.concepts[name]
        degrees = np.where(self.ruled(name)[:, None], concept.bits(self.cells[name]), degrees)
        if isinstance(concept, Several) and name in self.rulings:
            had, vetoed = (
                concept.bits(self.rulings[name].column(field, concept.dtype)) for field in ("cell", "vetoed")
            )
            return np.where(had | vetoed, had, degrees)
        return degrees
