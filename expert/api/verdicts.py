"""What a knowledge base concludes, as its users get it: for one case, and for a table of them."""

import math
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np

from ..inference.distinct import for_each, objects
from ..inference.explanation.caveats import caveats
from ..inference.explanation.profiles import chances_are_the_authors
from ..inference.one_case import IN_DOUBT, Cells, FastPath, PartlyKnownCase, QuickChances
from ..inference.remarks import Caveat, Notice, Origin, WatchedChance
from ..inference.results import Results
from ..inference.watching import usual_share, watched
from ..inference.working_memory import WorkingMemory
from ..knowledge.answers import Answers
from ..knowledge.concepts import Answer, Array, Concept, Number, plain
from ..knowledge.concepts.partial import Bounds, plain_bounds
from ..knowledge.errors import ExpertError
from ..knowledge.model import Model
from ..wording import remarks
from ..wording.caveats import caveat_sentences

FIELDS = ("value", "confidence", "probabilities", "outputs", "source", "pending", "missing", "notices", "advice")
EVIDENCE_FIELDS = ("belief", "plausibility", "conflict")
V = TypeVar("V")


class NoSuchGoal(ExpertError, KeyError):
    __str__ = ExpertError.__str__


def _source(origin: Origin | None) -> str | None:
    return None if origin is None else origin.source


def _advice(concept: Concept, value: Any) -> str | None:
    names = value if isinstance(value, tuple) else [value]
    by_name = {each.name: each.advice for each in concept.values if each.advice}
    return " ".join(by_name[name] for name in names if name in by_name) or None


class Verdicts:
    """One concept's verdicts: an array for each field of `Verdict`, a row a case. NaN stands for a number's None.

    Fields that go by value are (cases, values), with the columns in the order of `values`.
    """

    def __init__(self, every: Results, name: str) -> None:
        self._every, self.results, self.model = every, every.of(name), every.model
        self.concept, self.values, self.cells = name, self.results.concept.names, self.results.cells

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, row: int) -> "Verdict":
        return Verdict(self.results.answer(row), self.results.concept, self, row)

    def __repr__(self) -> str:
        return f"<verdicts on {self.concept} for {len(self):,} cases>"

    @property
    def value(self) -> Array:
        return self.results.value

    @property
    def confidence(self) -> Array:
        return self.results.confidence

    @property
    def probabilities(self) -> Array | None:
        return self.results.probabilities

    @cached_property
    def bounds(self) -> Array | None:
        """(cases, 2)."""
        if self.results.bounds is None:
            return None
        pairs = [each or (None, None) for each in for_each(plain_bounds, *self.results.bounds.T)]
        return np.array(pairs, float).reshape(-1, 2)

    @property
    def interval(self) -> Array | None:
        """(cases, 2)."""
        return self.results.interval

    @property
    def outputs(self) -> Array | None:
        return self.results.outputs

    @cached_property
    def source(self) -> Array:
        return for_each(_source, self.results.origin)

    @property
    def pending(self) -> Array:
        return self.results.pending

    @property
    def missing(self) -> Array:
        return self.results.missing

    @cached_property
    def notices(self) -> Array:
        return for_each(lambda found: tuple(remarks.notice(self.model, each) for each in found), self.results.notices)

    @cached_property
    def advice(self) -> Array:
        concept = self.results.concept
        if not any(value.advice for value in concept.values):
            return objects([None] * len(self))
        return for_each(lambda value: _advice(concept, value), self.value)

    @property
    def belief(self) -> Array | None:
        return self.results.belief

    @property
    def plausibility(self) -> Array | None:
        return self.results.plausibility

    @property
    def conflict(self) -> Array | None:
        return self.results.conflict

    @cached_property
    def chances_are_the_authors(self) -> bool:
        return chances_are_the_authors(self._every.memory.engine, self.concept)

    @cached_property
    def usual_shares(self) -> dict[str, float | None]:
        """By watched value: its share of the past cases."""
        engine, goal = self._every.memory.engine, self.concept
        return {self.values[value]: usual_share(engine, goal, value) for value in watched(engine, goal)}

    @cached_property
    def watched(self) -> Array:
        return objects([self[row].watched for row in range(len(self))])

    def caveat_remarks(self, row: int) -> tuple[Caveat, ...]:
        """They are worked out for one case at a time."""
        alone = self._every if len(self) == 1 else Results(self._every.memory.continued(np.array([row]), {}))
        return caveats(alone, self.concept)

    @cached_property
    def fields(self) -> list[str]:
        """Those of the JSON."""
        fields = list(FIELDS)
        if isinstance(self.results.concept, Number):
            fields += ("bounds", "interval")
        if self.results.evidence:
            fields += EVIDENCE_FIELDS
        if self.usual_shares:
            fields.append("watched")
        return fields

    def to_dict(self) -> dict[str, list[Any]]:
        rows = [self[row].to_dict() for row in range(len(self))]
        return {field: [row[field] for row in rows] for field in self.fields}


class Verdict:
    """What is concluded of one concept in one case. All but the value is worked out when it is first read."""

    __slots__ = ("_cells", "_concept", "_from", "_quick", "_row", "value")

    def __init__(
        self,
        value: Answer,
        concept: Concept,
        source: "Verdicts | Decision",
        row: int = 0,
        quick: QuickChances | None = None,
        cells: Any = None,
    ) -> None:
        """`quick` is the fast path's way to the probabilities, from its `cells`."""
        self.value = value
        self._concept = concept
        self._from = source
        self._row = row
        self._quick = quick
        self._cells = cells

    @property
    def _all(self) -> Verdicts:
        return self._from if isinstance(self._from, Verdicts) else self._from.decisions[self._concept.name]

    def _by_value(self, table: Array | None) -> dict[str, float] | None:
        if table is None or np.isnan(row := table[self._row]).any():
            return None
        names = self._concept.names
        return dict(zip(names if len(row) == len(names) else [self.concept], row.tolist()))

    @property
    def concept(self) -> str:
        return self._concept.name

    @property
    def confidence(self) -> float | None:
        """The chance that the value is right, where there is anything to reckon it from."""
        if self._quick:
            return self._quick.confidence(self._cells)
        confidence = self._all.confidence[self._row]
        return None if math.isnan(confidence) else float(confidence)

    @property
    def probabilities(self) -> dict[str, float] | None:
        if self._quick:
            chances = self._quick.probabilities(self._cells)
            return None if chances is None else dict(zip(self._concept.names, chances))
        return self._by_value(self._all.probabilities)

    @property
    def chances_are_the_authors(self) -> bool:
        """Whether they come from profiles that too few cases have tested."""
        return self._all.chances_are_the_authors

    @property
    def watched(self) -> dict[str, WatchedChance]:
        """By watched value: its chance, and the usual one. Empty where there are no probabilities."""
        usual_shares = self._all.usual_shares
        if not usual_shares or (chances := self.probabilities) is None:
            return {}
        return {value: WatchedChance(chances[value], usual) for value, usual in usual_shares.items()}

    @property
    def bounds(self) -> Bounds | None:
        """For a number from formulas: what it is sure to lie between, with None for an open end."""
        bounds = self._all.results.bounds
        return None if bounds is None else plain_bounds(*bounds[self._row].tolist())

    @property
    def interval(self) -> tuple[float, float] | None:
        """For a number from a network: where the truth lies nine times in ten, given what is known."""
        if (intervals := self._all.interval) is None:
            return None
        low, high = intervals[self._row].tolist()
        return None if math.isnan(low) else (low, high)

    @property
    def decimals(self) -> int | None:
        """For a number from a network: as many as its error supports, for `round`. Sentences show no more."""
        return self._all.results.decimals(self._row)

    @property
    def outputs(self) -> dict[str, float] | None:
        """The output nodes' raw Oj; after a fusion, the pignistic chances."""
        return self._by_value(self._all.outputs)

    @property
    def origin(self) -> Origin | None:
        """`source`, as a typed remark."""
        return self._all.results.origin[self._row]

    @property
    def source(self) -> str | None:
        """The rule, network or fusion that concluded it, or `formula` or `otherwise`."""
        return _source(self.origin)

    @property
    def pending(self) -> tuple[str, ...]:
        """The rules that could still change it."""
        return self._all.pending[self._row]

    @property
    def missing(self) -> tuple[str, ...]:
        """The unknown concepts that it depends on."""
        return self._all.missing[self._row]

    @property
    def remarks(self) -> tuple[Notice, ...]:
        """`notices`, as typed remarks."""
        return self._all.results.notices[self._row]

    @property
    def notices(self) -> tuple[str, ...]:
        return self._all.notices[self._row]

    @property
    def caveat_remarks(self) -> tuple[Caveat, ...]:
        """`caveats`, as typed remarks."""
        return self._all.caveat_remarks(self._row)

    @property
    def caveats(self) -> tuple[str, ...]:
        """Why it is not the likeliest value, and which earlier verdicts put it in doubt."""
        return caveat_sentences(self._all.model, self)

    @property
    def advice(self) -> str | None:
        return _advice(self._concept, self.value)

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
        return {field: self._as_json(field) for field in self._all.fields}

    def _as_json(self, field: str) -> Any:
        if field == "watched":
            return {value: each._asdict() for value, each in self.watched.items()}
        return plain(getattr(self, field))

    def __reduce__(self) -> tuple[Any, ...]:
        return Verdict, (self.value, self._concept, self._from, self._row)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Verdict) and self.to_dict() == other.to_dict()

    def __repr__(self) -> str:
        return f"Verdict(value={self.value!r}, confidence={self.confidence!r}, source={self.source!r})"


class _ByGoal(Mapping[str, V], Generic[V]):
    """Iterates over the goals. Any other concluded concept can be looked up too."""

    __slots__ = ()

    @property
    def model(self) -> Model:
        raise NotImplementedError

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

    def __init__(self, memory: WorkingMemory) -> None:
        self.results = Results(memory)
        self._verdicts: dict[str, Verdicts] = {}

    @property
    def model(self) -> Model:
        return self.results.model

    def __getitem__(self, name: str) -> Verdicts:
        if name not in self._verdicts:
            self._verdicts[name] = Verdicts(self.results, self._concluded(name).name)
        return self._verdicts[name]


class Decision(_ByGoal[Verdict]):
    """The verdicts on one case, by goal. `cells` are what the fast path has worked out, unless it gave up."""

    __slots__ = ("_decisions", "_given", "_path", "cells")

    def __init__(self, path: FastPath, given: Cells) -> None:
        self._path = path
        self._given = given
        self._decisions: Decisions | None = None
        self.cells: Cells | None = None
        if type(given) is not PartlyKnownCase:
            cells = given.copy() if path.changes_answers else given
            for step in path.steps:
                if not step(cells):
                    break
            else:
                self.cells = cells
                return
        self._decisions = self.decisions  # now, so that bad arithmetic is an error here

    @property
    def model(self) -> Model:
        return self._path.model

    @property
    def decisions(self) -> Decisions:
        """The same case, as a table of one row."""
        if self._decisions is None:
            self._decisions = Decisions(WorkingMemory(self._path.engine, self._answers()))
        return self._decisions

    def _answers(self) -> Answers:
        return Answers.of_one(self.model.concepts, self._path.said(self._given))

    def __getitem__(self, name: str) -> Verdict:
        cells, path = self.cells, self._path
        if cells is None:
            return self.decisions[name][0]
        concept = path.concluded.get(name) or self._concluded(name)
        quick = None if IN_DOUBT in cells else path.chances[concept.name]
        return Verdict(concept.answer(cells[concept.name]), concept, self, 0, quick, cells)

    def __reduce__(self) -> tuple[Any, ...]:
        return Decision, (self._path, self._given)
