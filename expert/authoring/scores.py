"""Verdicts measured against the truth."""

import math
from typing import Any

import numpy as np

from ..knowledge.concepts import Array, Concept, Number

Z = 1.96  # for intervals of 95%


def marks(concept: Concept, said: Array, truth: Array) -> Array:
    """For each case with a truth: whether the verdict is right; for a number, how far off it is. Else NaN."""
    if isinstance(concept, Number):
        both = concept.known(truth) & concept.known(said)
        return np.where(both, abs(np.where(both, said, 0) - truth), np.nan)
    return np.where(concept.known(truth), said == truth, np.nan).astype(float)


def mean(marked: Array) -> float | None:
    known = marked[~np.isnan(marked)]
    return float(known.mean()) if len(known) else None


def summary(concept: Concept, marked: Array) -> dict[str, Any]:
    """The score with its interval: Wilson's for an accuracy."""
    known = marked[~np.isnan(marked)]
    if not (n := len(known)):
        return {"cases": 0, "score": None, "interval": None}
    score = centre = float(known.mean())
    reach = Z * float(known.std()) / math.sqrt(n)
    if not isinstance(concept, Number):
        centre = (score + Z * Z / (2 * n)) / (1 + Z * Z / n)
        reach = Z * math.sqrt(score * (1 - score) / n + Z * Z / (4 * n * n)) / (1 + Z * Z / n)
    return {
        "cases": n,
        "score": score,
        "interval": [max(centre - reach, 0), centre + reach if isinstance(concept, Number) else min(centre + reach, 1)],
    }


def measure(concept: Concept) -> str:
    return "mean absolute error" if isinstance(concept, Number) else "accuracy"


def by_value(concept: Concept, said: Array, truth: Array) -> dict[str, dict[str, Any]]:
    says, has = concept.bits(said[concept.known(truth)]), concept.bits(truth[concept.known(truth)])
    counts = zip(concept.names, (says & has).sum(0).tolist(), says.sum(0).tolist(), has.sum(0).tolist())
    return {
        name: {"cases": true, "precision": right / told if told else None, "recall": right / true if true else None}
        for name, right, told, true in counts
    }


def confusion(concept: Concept, said: Array, truth: Array) -> list[list[int]]:
    """A row for each true value, and a column for each verdict; the last column is for none."""
    matrix = np.zeros((len(concept.values), len(concept.values) + 1), int)
    np.add.at(matrix, (truth[truth >= 0], np.maximum(said[truth >= 0], -1)), 1)
    return matrix.tolist()


def calibration(confidence: Array, marked: Array) -> dict[str, Any] | None:
    """The expected calibration error, over ten even bins."""
    known = ~np.isnan(confidence) & ~np.isnan(marked)
    if not known.any():
        return None
    which = np.minimum((confidence[known] * 10).astype(int), 9)
    sizes, sure, right = (np.bincount(which, each) for each in (None, confidence[known], marked[known]))
    bins = [
        {"cases": int(n), "confidence": a / n, "accuracy": b / n}
        for n, a, b in zip(sizes.tolist(), sure.tolist(), right.tolist())
        if n
    ]
    return {"error": float(abs(sure - right).sum() / known.sum()), "bins": bins}
