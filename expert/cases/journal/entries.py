"""What a journal holds: entries, and enough of each knowledge base to read an outcome without it."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...knowledge.concepts import Concept, Number, Several, Value, Word, from_numpy, plain
from ...knowledge.errors import ExpertError
from ...knowledge.model import Model
from ...knowledge.words import as_number, joined, listed, spell, suggestion

OUTCOME_CHARACTERS = 500  # of a value that the source lacks: room for a name and a remark, but not for a document
_TYPES: dict[str, type[Word | Number | Several]] = {each.kind: each for each in (Word, Number, Several)}


class JournalError(ExpertError):
    """The file cannot be read or written. `reason` says why without naming it."""

    def __init__(self, message: str, reason: str = "") -> None:
        super().__init__(message)
        self.reason = reason


class NoSuchEntry(ExpertError, KeyError):
    __str__ = ExpertError.__str__


@dataclass(frozen=True)
class Adviser:
    """The knowledge base that made an entry."""

    fingerprint: str
    version: str
    outline: str  # JSON: its concepts and their values, and no rule or weight

    @classmethod
    def of(cls, model: Model, fingerprint: str) -> "Adviser":
        concepts = {
            name: {
                "kind": concept.kind,
                "asked": name in model.asked,
                "spellings": [concept.label, *concept.also],
                "values": [[value.name, value.label, *value.also] for value in concept.values],
                "unit": concept.unit,
                "range": concept.range,
                "whole": concept.whole,
            }
            for name, concept in model.concepts.items()
        }
        return cls(fingerprint, model.version, json.dumps({"goals": model.goals, "concepts": concepts}))

    @cached_property
    def _outline(self) -> dict[str, Any]:
        return json.loads(self.outline)

    @cached_property
    def goals(self) -> list[str]:
        return self._outline["goals"]

    @cached_property
    def concepts(self) -> dict[str, Concept]:
        return {name: _concept(name, keys) for name, keys in self._outline["concepts"].items()}

    @cached_property
    def asked(self) -> dict[str, Concept]:
        return {name: each for name, each in self.concepts.items() if self._outline["concepts"][name]["asked"]}

    def read_outcome(self, outcome: Mapping[str, object]) -> dict[str, Any]:
        """As it is kept: by each concept's own name, with None for one that is taken back."""
        if not hasattr(outcome, "items") or not len(outcome):
            raise ExpertError(f"an outcome gives the true value of a goal\n  help: the goals are {listed(self.goals)}")
        concluded = Model({name: each for name, each in self.concepts.items() if name not in self.asked})
        values: dict[str, Any] = {}
        for name, value in outcome.items():
            if len(found := concluded.vocabulary.find(str(name))) != 1:
                help = joined(f"its goals are {listed(self.goals)}", suggestion(str(name), concluded.names))
                raise ExpertError(f"`{name}` is not something that this entry concludes\n  help: {help}")
            concept = self.concepts[concluded.names[found[0]]]
            if concept.name in values:
                raise ExpertError(f"the outcome gives `{concept.name}` twice")
            values[concept.name] = _true_value(concept, value)
        return values


def _concept(name: str, keys: Mapping[str, Any]) -> Concept:
    label, *also = keys["spellings"]
    return _TYPES[keys["kind"]](
        name,
        values=tuple(Value(value, meaning, tuple(others)) for value, meaning, *others in keys["values"]),
        label=label,
        also=tuple(also),
        unit=keys["unit"],
        range=keys["range"] and tuple(keys["range"]),
        whole=keys["whole"],
    )


def _true_value(concept: Concept, value: object) -> Any:
    """A value that the concept lacks is kept as it was given, since it shows the author what to add."""
    if isinstance(value, np.generic):
        value = from_numpy(value)
    try:
        return plain(concept.answer(concept.read(value)))
    except ExpertError:
        if isinstance(concept, Number):
            if (number := as_number(value)) is not None and math.isfinite(number):
                return number
            raise
        is_list = isinstance(concept, Several) and isinstance(value, list | tuple)
        words: Any = value if is_list else [value]
        if not all(isinstance(word, str | int | float) for word in words):
            raise
    texts = [spell(word).strip() for word in words]
    if sum(map(len, texts)) + len(texts) - 1 > OUTCOME_CHARACTERS:
        raise ExpertError(f"the outcome for `{concept.name}` is over the limit of {OUTCOME_CHARACTERS} characters")
    return texts if is_list else texts[0]


def has_value(concept: Concept, value: object) -> bool:
    try:
        concept.read(value)
    except ExpertError:
        return False
    return True


@dataclass(frozen=True)
class Entry:
    """One case, the advice that it got, and what turned out to be true."""

    id: str
    time: str  # ISO 8601, in UTC
    adviser: Adviser
    answers: dict[str, Any]  # None is "cannot say", a question that was not asked is absent, and a goal's is a veto
    decision: dict[str, Any]  # as `Decision.to_dict()` gave it
    outcome: dict[str, Any] | None = None

    @property
    def version(self) -> str:
        return self.adviser.version

    @property
    def fingerprint(self) -> str:
        return self.adviser.fingerprint

    @property
    def vetoes(self) -> dict[str, str]:
        return {name: answer for name, answer in self.answers.items() if name not in self.adviser.asked}

    @property
    def new_values(self) -> dict[str, Any]:
        """The part of the outcome that the knowledge base had no value for."""
        concepts = self.adviser.concepts
        return {name: value for name, value in (self.outcome or {}).items() if not has_value(concepts[name], value)}

    def to_dict(self) -> dict[str, Any]:
        fields = ("time", "version", "fingerprint", "answers", "decision", "outcome")
        return {field: getattr(self, field) for field in fields}

    def __repr__(self) -> str:
        return f"<entry {self.id} of {self.time}>"
