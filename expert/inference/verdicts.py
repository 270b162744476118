"""What a knowledge base concludes: for one case, and for a table of them."""

import math
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np

from ..knowledge.concepts import Answer, Array, Cell, Concept
from ..knowledge.errors import ExpertError
from ..knowledge.model import Model
from . import propagation as doubt
from .dependencies import Dependencies
from .distinct import for_each, objects, places
from .engine import Engine
from .evidence.fusion import FusedEvidence
from .notices import Lookout
from .working_memory import WorkingMemory

FIELDS = ("value", "confidence", "probabilities", "outputs", "source", "pending", "missing", "notices", "advice")
EVIDENCE = ("belief", "plausibility", "conflict")
V = TypeVar("V")


class NoSuchGoal(ExpertError, KeyError):
    __str__ = ExpertError.__str__


class Verdicts:
    """One concept's verdicts: an array for each field of `Verdict`, a row a case. NaN stands for a number's None.

    Fields that go by value are (cases, values), with the columns in the order of `values`.
    """

    def __init__(self, decisions: "Decisions", concept: Concept) -> None:
        self._decisions, self._run, self._concept = decisions, decisions.run, concept
        self.concept, self.values = concept.name, concept.names
        self._leaning = self._run.leanings.get(concept.name)
        self._weighing = self._leaning if isinstance(self._leaning, FusedEvidence) else None
        self.cells = self._run.cells[concept.name]

    def __len__(self) -> int:
        return self._run.n

    def __getitem__(self, row: int) -> "Verdict":
        return Verdict(self.value[row] if self.values else self._concept.answer(self.cells[row]), self, row)

    def __repr__(self) -> str:
        return f"<verdicts on {self.concept} for {len(self):,} cases>"

    @cached_property
    def value(self) -> Array:
        ranked = self._run.ranked(self.concept)
        return self._concept.answers(self.cells) if ranked is None else ranked

    @cached_property
    def probabilities(self) -> Array | None:
        return doubt.chances(self._run, self.concept) if self.values else None

    @cached_property
    def confidence(self) -> Array:
        if self.probabilities is None:
            return np.full(len(self), np.nan)
        return doubt.chance_of_value(self._concept, self.cells, self.probabilities)

    @cached_property
    def outputs(self) -> Array | None:
        return np.where(self._leaning.silent[:, None], np.nan, self._leaning.outputs) if self._leaning else None

    @cached_property
    def belief(self) -> Array | None:
        return self._run.overruled(self.concept, self._weighing.belief) if self._weighing else None

    @cached_property
    def plausibility(self) -> Array | None:
        if not self._weighing:
            return None
        ruled = self._run.overruled(self.concept, self._weighing.plausibility)
        return np.where(self._concept.known(self.cells)[:, None], ruled, self._weighing.plausibility)

    @property
    def conflict(self) -> Array | None:
        return self._weighing.conflict if self._weighing else None

    @cached_property
    def source(self) -> Array:
        run, n = self._run, len(self)
        rulings, supports = run.rulings.get(self.concept), self._weighing.supports if self._weighing else ()
        had: Any = self._concept.bits(self.cells) if supports else None
        backing = [
            (each.strength > 0) & had[:, each.conclusion.value] & (not each.conclusion.veto) for each in supports
        ]

        def name(known: bool, ruled: bool, ruling: int, *backs: bool) -> str | None:
            fired = (
                [rulings.book.clauses[place].rule.name for place in places(rulings.each[ruling].fired)]
                if rulings
                else []
            )
            leaned = (
                []
                if ruled or not self._leaning
                else [self._leaning.source, *(s.rule for s, b in zip(supports, backs) if b)]
            )
            names = ", ".join(dict.fromkeys(filter(None, [*fired, *leaned])))
            return (names or ("formula" if self._concept.formula else "otherwise")) if known else None

        which = rulings.which if rulings else np.zeros(n, int)
        return for_each(name, self._concept.known(self.cells), run.ruled(self.concept), which, *backing)

    @cached_property
    def pending(self) -> Array:
        ends = self._decisions.loose_ends
        return for_each(ends.rule_names, ends.ends[self.concept].pending)

    @cached_property
    def missing(self) -> Array:
        ends = self._decisions.loose_ends
        return for_each(ends.names, ends.ends[self.concept].missing)

    @cached_property
    def notices(self) -> Array:
        engine = self._run.engine
        if self.concept not in engine.lookouts:
            engine.lookouts[self.concept] = Lookout(engine.model, engine.training, self.concept)
        return engine.lookouts[self.concept].notices(self._run)

    @cached_property
    def advice(self) -> Array:
        advice = {value.name: value.advice for value in self._concept.values if value.advice}

        def advise(value: Any) -> str | None:
            return (
                " ".join(advice[each] for each in (value if isinstance(value, tuple) else [value]) if each in advice)
                or None
            )

        return for_each(advise, self.value) if advice else objects([None] * len(self))

    def to_dict(self) -> dict[str, list[Any]]:
        rows = [self[row].to_dict() for row in range(len(self))]
        return {field: [row[field] for row in rows] for field in FIELDS + EVIDENCE * bool(self._weighing)}


def _number(number: float) -> float | None:
    return None if math.isnan(number) else float(number)


class Verdict:
    """What is concluded of one concept in one case. All but the value is worked out when it is first read."""

    __slots__ = ("_from", "_row", "value")

    def __init__(self, value: Answer, origin: "Verdicts | tuple[Decision, str]", row: int = 0) -> None:
        self.value, self._from, self._row = value, origin, row

    @property
    def _all(self) -> Verdicts:
        return self._from if isinstance(self._from, Verdicts) else self._from[0].decisions[self._from[1]]

    def _by_value(self, table: Array | None) -> dict[str, float] | None:
        if table is None or np.isnan(row := table[self._row]).any():
            return None
        return dict(zip(self._all.values if len(row) == len(self._all.values) else [self.concept], row.tolist()))

    @property
    def concept(self) -> str:
        return self._all.concept

    @property
    def confidence(self) -> float | None:
        """The calibrated chance that the value is right, where that is known."""
        return _number(self._all.confidence[self._row])

    @property
    def probabilities(self) -> dict[str, float] | None:
        return self._by_value(self._all.probabilities)

    @property
    def outputs(self) -> dict[str, float] | None:
        """The output nodes' raw Oj; after a fusion, the pignistic chances."""
        return self._by_value(self._all.outputs)

    @property
    def source(self) -> str | None:
        """The rule, network or fusion that concluded it, or `formula` or `otherwise`."""
        return self._all.source[self._row]

    @property
    def pending(self) -> tuple[str, ...]:
        """The rules that could still change it."""
        return self._all.pending[self._row]

    @property
    def missing(self) -> tuple[str, ...]:
        """The unknown concepts that it depends on."""
        return self._all.missing[self._row]

    @property
    def notices(self) -> tuple[str, ...]:
        return self._all.notices[self._row]

    @property
    def advice(self) -> str | None:
        return self._all.advice[self._row]

    @property
    def belief(self) -> dict[str, float] | None:
        """With a fusion or strengths: the evidence that supports each value."""
        return self._by_value(self._all.belief)

    @property
    def plausibility(self) -> dict[str, float] | None:
        """With a fusion or strengths: all the evidence that does not rule each value out."""
        return self._by_value(self._all.plausibility)

    @property
    def conflict(self) -> float | None:
        return None if self._all.conflict is None else float(self._all.conflict[self._row])

    def to_dict(self) -> dict[str, Any]:
        return {field: plain(getattr(self, field)) for field in FIELDS + EVIDENCE * (self.conflict is not None)}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Verdict) and self.to_dict() == other.to_dict()

    def __repr__(self) -> str:
        return f"Verdict(value={self.value!r}, confidence={self.confidence!r}, source={self.source!r})"


def plain(part: Any) -> Any:
    """As JSON has it."""
    if isinstance(part, Mapping):
        return {key: plain(each) for key, each in part.items()}
    return list(part) if isinstance(part, tuple) else part


class _ByGoal(Mapping[str, V], Generic[V]):
    """Iterates over the goals. Any other concluded concept can be looked up too."""

    __slots__ = ()
    model: Model

    def __iter__(self) -> Iterator[str]:
        return iter(self.model.goals)

    def __len__(self) -> int:
        return len(self.model.goals)

    def _concluded(self, name: str) -> Concept:
        try:
            return self.model.concepts[self.model.goal(name)]
        except ExpertError as error:
            raise NoSuchGoal(str(error)) from None

    def to_dict(self) -> dict[str, Any]:
        return {name: verdict.to_dict() for name, verdict in self.items()}  # type: ignore[attr-defined]

    def __repr__(self) -> str:
        return repr(dict(self))


class Decisions(_ByGoal[Verdicts]):
    """The verdicts on a table of cases, by goal."""

    def __init__(self, run: WorkingMemory) -> None:
        self.run, self.model = run, run.model
        self._verdicts: dict[str, Verdicts] = {}

    def __getitem__(self, name: str) -> Verdicts:
        if name not in self._verdicts:
            self._verdicts[name] = Verdicts(self, self._concluded(name))
        return self._verdicts[name]

    @cached_property
    def loose_ends(self) -> Dependencies:
        return Dependencies(self.run)


class Decision(_ByGoal[Verdict]):
    """The verdicts on one case, by goal."""

    __slots__ = ("_decisions", "_engine", "_given", "_values", "model")

    def __init__(self, engine: Engine, given: dict[str, Cell]) -> None:
        self._engine, self._given, self.model = engine, given, engine.model
        self._decisions: Decisions | None = None
        self._values: dict[str, Cell] | None = given.copy() if engine.guards else given
        for shortcut in engine.shortcuts:
            if not shortcut(self._values):
                self._values, self._decisions = None, self.decisions
                break

    @property
    def decisions(self) -> Decisions:
        """The same case, as a table of one row."""
        if self._decisions is None:
            self._decisions = Decisions(WorkingMemory.of_one(self._engine, self._given))
        return self._decisions

    def __getitem__(self, name: str) -> Verdict:
        if self._values is None:
            return self.decisions[name][0]
        concept = self.model.concluded.get(name) or self._concluded(name)
        return Verdict(concept.answer(self._values[concept.name]), (self, name))

    def __reduce__(self) -> tuple[Any, ...]:
        return Decision, (self._engine, self._given)
