"""Which verdicts an edit or a retraining changes."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..inference.verdicts import Decisions, plain
from ..knowledge.concepts import Answer, Array
from ..knowledge.errors import ExpertError
from ..knowledge.words import quoted

ROUNDING = 1e-6  # the relative gap between two numbers that is no change


@dataclass(frozen=True)
class Change:
    row: int
    goal: str
    old: Answer
    new: Answer
    source: str | None  # of the new verdict
    truth: Answer  # where the table has it


@dataclass(frozen=True)
class Comparison:
    cases: int
    changes: tuple[Change, ...]

    def to_dict(self) -> dict[str, Any]:
        labelled = [each for each in self.changes if each.truth is not None]
        return {
            "cases": self.cases,
            "changed": len({each.row for each in self.changes}),
            "now_right": sum(_same(each.new, each.truth, tolerance=0) for each in labelled),
            "now_wrong": sum(_same(each.old, each.truth, tolerance=0) for each in labelled),
            "changes": [plain(vars(each)) for each in self.changes],
        }


def compare(old: Decisions, new: Decisions, rows: Sequence[int], truths: Mapping[str, Array]) -> Comparison:
    """`rows` are the cases' numbers in their table."""
    concluded_by_both = old.model.concluded.keys() & new.model.concluded.keys()
    goals = [goal for goal in dict.fromkeys([*new, *old]) if goal in concluded_by_both]
    if not goals:
        raise ExpertError(f"these share no goal: one concludes {quoted(old)}, and the other {quoted(new)}")
    changes = [change for goal in goals for change in _changes(old, new, goal, rows, truths.get(goal))]
    return Comparison(len(rows), tuple(sorted(changes, key=lambda each: each.row)))


def _changes(old: Decisions, new: Decisions, goal: str, rows: Sequence[int], truth: Array | None) -> Iterator[Change]:
    concept = new.model.concepts[goal]
    for at, (was, now) in enumerate(zip(_values(old, goal), _values(new, goal))):
        if was != now and not _same(was, now, concept.tolerance or 0):
            recorded = None if truth is None else concept.answer(truth[at])
            yield Change(row=rows[at], goal=goal, old=was, new=now, source=new[goal].source[at], truth=recorded)


def _values(decisions: Decisions, goal: str) -> list[Answer]:
    """With None for an unknown number too, where the array has NaN."""
    values = decisions[goal].value.tolist()
    return [None if isinstance(value, float) and math.isnan(value) else value for value in values]


def _same(old: Answer, new: Answer, tolerance: float) -> bool:
    if isinstance(old, float) and isinstance(new, float):
        return math.isclose(old, new, rel_tol=ROUNDING, abs_tol=tolerance)
    if isinstance(old, tuple) and isinstance(new, tuple):
        return set(old) == set(new)
    return old == new
