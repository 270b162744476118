"""Verdicts measured against the truth. `predicted` and `truth` are columns of a concept's cells."""

import math
from typing import Any

import numpy as np

from ..knowledge.concepts import Array, Concept, Number

Z = 1.96  # standard deviations, for intervals of 95%
CALIBRATION_BINS = 10  # the usual number, so that the error compares with published ones


def score_name(concept: Concept) -> str:
    return "mean absolute error" if isinstance(concept, Number) else "accuracy"


def case_scores(concept: Concept, predicted: Array, truth: Array) -> Array:
    """For each case with a truth: whether the verdict is right; for a number, how far off it is. Else NaN."""
    if isinstance(concept, Number):
        both = concept.known(truth) & concept.known(predicted)
        return np.where(both, abs(np.where(both, predicted, 0) - truth), np.nan)
    return np.where(concept.known(truth), predicted == truth, np.nan).astype(float)


def mean(scores: Array) -> float | None:
    known = scores[~np.isnan(scores)]
    return float(known.mean()) if len(known) else None


def summary(concept: Concept, scores: Array) -> dict[str, Any]:
    """The mean of the cases' scores, with its interval."""
    known = scores[~np.isnan(scores)]
    if not len(known):
        return {"cases": 0, "score": None, "interval": None}
    interval = _normal_interval(known) if isinstance(concept, Number) else _wilson_interval(known)
    return {"cases": len(known), "score": float(known.mean()), "interval": interval}


def _normal_interval(errors: Array) -> list[float]:
    centre = float(errors.mean())
    margin = Z * float(errors.std()) / math.sqrt(len(errors))
    return [max(centre - margin, 0), centre + margin]


def _wilson_interval(hits: Array) -> list[float]:
    n = len(hits)
    accuracy = float(hits.mean())
    shrinkage = 1 + Z * Z / n
    centre = (accuracy + Z * Z / (2 * n)) / shrinkage
    margin = Z * math.sqrt(accuracy * (1 - accuracy) / n + Z * Z / (4 * n * n)) / shrinkage
    return [max(centre - margin, 0), min(centre + margin, 1)]


def precision_and_recall(concept: Concept, predicted: Array, truth: Array) -> dict[str, dict[str, Any]]:
    """By value."""
    labelled = concept.known(truth)
    said = concept.bits(predicted[labelled])
    true = concept.bits(truth[labelled])
    figures = {}
    for value, name in enumerate(concept.names):
        hits = int((said[:, value] & true[:, value]).sum())
        times_said = int(said[:, value].sum())
        times_true = int(true[:, value].sum())
        figures[name] = {
            "cases": times_true,
            "precision": hits / times_said if times_said else None,
            "recall": hits / times_true if times_true else None,
        }
    return figures


def confusion(concept: Concept, predicted: Array, truth: Array) -> list[list[int]]:
    """A row for each true value, and a column for each verdict; the last column is for none."""
    labelled = concept.known(truth)
    columns = np.where(concept.known(predicted), predicted, len(concept.values))
    matrix = np.zeros((len(concept.values), len(concept.values) + 1), int)
    np.add.at(matrix, (truth[labelled], columns[labelled]), 1)
    return matrix.tolist()


def calibration(confidence: Array, hits: Array) -> dict[str, Any] | None:
    """The expected calibration error, over even bins."""
    known = ~np.isnan(confidence) & ~np.isnan(hits)
    if not known.any():
        return None
    bin_of = np.minimum((confidence[known] * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    sizes = np.bincount(bin_of)
    expected_hits = np.bincount(bin_of, confidence[known])
    actual_hits = np.bincount(bin_of, hits[known])
    bins = [
        {"cases": size, "confidence": expected / size, "accuracy": actual / size}
        for size, expected, actual in zip(sizes.tolist(), expected_hits.tolist(), actual_hits.tolist())
        if size
    ]
    return {"error": float(abs(expected_hits - actual_hits).sum() / known.sum()), "bins": bins}
