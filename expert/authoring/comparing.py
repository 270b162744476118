"""Which verdicts an edit or a retraining changes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..inference.verdicts import Decisions, plain
from ..knowledge.concepts import Answer, Array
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


@dataclass(frozen=True)
class Difference:
    cases: int
    changes: tuple[Change, ...]

    def to_dict(self) -> dict[str, Any]:
        mended, broken = (
            sum(each.truth is not None and _same(getattr(each, side), each.truth, 0) for each in self.changes)
            for side in ("new", "old")
        )
        changed = len({each.row for each in self.changes})
        return {
            "cases": self.cases,
            "changed": changed,
            "now_right": mended,
            "now_wrong": broken,
            "changes": [plain(vars(each)) for each in self.changes],
        }


def _same(old: Answer, new: Answer, tolerance: float) -> bool:
    if isinstance(old, float) and isinstance(new, float):
        return math.isclose(old, new, rel_tol=1e-6, abs_tol=tolerance)
    return set(old) == set(new) if isinstance(old, tuple) and isinstance(new, tuple) else old == new


def compare(old: Decisions, new: Decisions, rows: Sequence[int], truths: Mapping[str, Array]) -> Difference:
    goals = [
        goal for goal in dict.fromkeys([*new, *old]) if goal in old.model.concluded and goal in new.model.concluded
    ]
    if not goals:
        raise ExpertError(f"these share no goal: one concludes {quoted(old)}, and the other {quoted(new)}")
    changes = []
    for goal in goals:
        concept = new.model.concepts[goal]
        before, after = (
            [None if value != value else value for value in each[goal].value.tolist()] for each in (old, new)
        )
        for at, (was, now) in enumerate(zip(before, after)):
            if was != now and not _same(was, now, concept.tolerance or 0):
                changes.append(
                    Change(
                        rows[at],
                        goal,
                        was,
                        now,
                        new[goal].source[at],
                        concept.answer(truths[goal][at]) if goal in truths else None,
                    )
                )
    return Difference(len(rows), tuple(sorted(changes, key=lambda each: each.row)))
