"""Which verdicts an edit or a retraining changes."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..inference.results import Results
from ..inference.sameness import same_answer
from ..knowledge.concepts import Answer, Array, plain
from ..knowledge.errors import ExpertError
from ..knowledge.words import quoted


@dataclass(frozen=True)
class Change:
    row: int
    goal: str
    old: Answer
    new: Answer
    source: str | None  # of the new verdict
    truth: Answer  # where the table has it
    id: str | None = None  # of a journal's entry

    def to_dict(self) -> dict[str, Any]:
        return {field: plain(value) for field, value in vars(self).items() if field != "id" or self.id}


@dataclass(frozen=True)
class Comparison:
    cases: int
    changes: tuple[Change, ...]

    def with_ids(self, ids: Sequence[str]) -> "Comparison":
        """`ids` has one for each row, from the first."""
        return replace(self, changes=tuple(replace(each, id=ids[each.row - 1]) for each in self.changes))

    def to_dict(self) -> dict[str, Any]:
        labelled = [each for each in self.changes if each.truth is not None]
        return {
            "cases": self.cases,
            "changed": len({each.row for each in self.changes}),
            "now_right": sum(same_answer(each.new, each.truth) for each in labelled),
            "now_wrong": sum(same_answer(each.old, each.truth) for each in labelled),
            "changes": [each.to_dict() for each in self.changes],
        }


def compare(old: Results, new: Results, rows: Sequence[int], truths: Mapping[str, Array]) -> Comparison:
    """`rows` are the cases' numbers in their table."""
    concluded_by_both = old.model.concluded.keys() & new.model.concluded.keys()
    goals = [goal for goal in dict.fromkeys([*new.model.goals, *old.model.goals]) if goal in concluded_by_both]
    if not goals:
        raise ExpertError(
            f"these share no goal: one concludes {quoted(old.model.goals)}, and the other {quoted(new.model.goals)}"
        )
    changes = [change for goal in goals for change in _changes(old, new, goal, rows, truths.get(goal))]
    return Comparison(len(rows), tuple(sorted(changes, key=lambda each: each.row)))


def _changes(old: Results, new: Results, goal: str, rows: Sequence[int], truth: Array | None) -> Iterator[Change]:
    concept = new.model.concepts[goal]
    for at, (was, now) in enumerate(zip(_values(old, goal), _values(new, goal))):
        if was != now and not same_answer(was, now, concept.tolerance or 0):
            recorded = None if truth is None else concept.answer(truth[at])
            origin = new.of(goal).origin[at]
            yield Change(row=rows[at], goal=goal, old=was, new=now, source=origin and origin.source, truth=recorded)


def _values(results: Results, goal: str) -> list[Answer]:
    """With None for an unknown number too, where the array has NaN."""
    values = results.of(goal).value.tolist()
    return [None if isinstance(value, float) and math.isnan(value) else value for value in values]
