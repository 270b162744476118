"""The verdicts that were given, measured against the outcomes that followed."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...cases.journal.entries import Entry
from ...knowledge.concepts import Number
from .. import metrics

Rows = dict[str, list[dict[str, Any]]]  # by goal: the figures of each group of entries


def by_month(entries: Sequence[Entry]) -> Rows:
    return _grouped(entries, lambda entry: {"month": entry.time[: len("yyyy-mm")]})


def by_version(entries: Sequence[Entry]) -> Rows:
    """A retraining is a version of its own, even where the author left `version` as it was."""
    return _grouped(entries, lambda entry: {"version": entry.version, "fingerprint": entry.fingerprint})


def _grouped(entries: Sequence[Entry], group_of: Callable[[Entry], dict[str, str]]) -> Rows:
    groups: dict[tuple[str, ...], list[Entry]] = {}
    for entry in entries:
        for goal in entry.decision:
            measure = metrics.score_name(entry.adviser.concepts[goal])  # a new version may make a word a number
            groups.setdefault((goal, measure, *group_of(entry).values()), []).append(entry)
    rows: Rows = {}
    for (goal, *_), members in groups.items():
        rows.setdefault(goal, []).append(group_of(members[0]) | _figures(members, goal))
    return rows


def _figures(entries: Sequence[Entry], goal: str) -> dict[str, Any]:
    concept = entries[0].adviser.concepts[goal]
    scores = np.array([_score(entry, goal) for entry in entries])
    confidence = np.array([entry.decision[goal]["confidence"] for entry in entries], float)
    # Where a verdict was tried and ruled out, the advice failed, and the confidence that is kept is of a second guess.
    was_ruled_out = np.array([goal in entry.answers for entry in entries])
    confidence[np.isnan(scores) | was_ruled_out] = np.nan
    scores[was_ruled_out] *= 0
    return {
        "entries": len(entries),
        "measure": metrics.score_name(concept),
        **metrics.summary(concept, scores),
        "confidence": metrics.mean(confidence),
        "calibration": metrics.calibration(confidence, scores),
    }


def _score(entry: Entry, goal: str) -> float:
    """Whether the verdict was right; for a number, how far off it was. NaN with no outcome."""
    verdict, truth = entry.decision[goal]["value"], (entry.outcome or {}).get(goal)
    if truth is None:
        return math.nan
    if isinstance(entry.adviser.concepts[goal], Number):
        return math.nan if verdict is None else abs(verdict - truth)
    return float(
        set(verdict) == set(truth) if isinstance(verdict, list) and isinstance(truth, list) else verdict == truth
    )
