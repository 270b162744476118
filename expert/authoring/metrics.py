"""Verdicts measured against the truth. `predicted` and `truth` are columns of a concept's cells."""

import math
from typing import Any

import numpy as np

from ..knowledge.concepts import Array, Concept, Number, Word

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


def mistake_costs(concept: Concept, predicted: Array, truth: Array) -> Array:
    """For each case with a truth: what its verdict costs. No verdict costs as much as the dearest mistake. Else NaN."""
    true = np.maximum(truth, 0)
    costs = np.where(
        concept.known(predicted), concept.costs[np.maximum(predicted, 0), true], concept.costs.max(0)[true]
    )
    return np.where(concept.known(truth), costs, np.nan)


def mean(scores: Array, weights: Array | None = None) -> float | None:
    known = ~np.isnan(scores)
    if not known.any():
        return None
    return float(np.average(scores[known], weights=None if weights is None else weights[known]))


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


def rates(concept: Concept, predicted: Array) -> dict[str, float]:
    """By value: the share of the cases that get it."""
    return dict(zip(concept.names, concept.bits(predicted).mean(0).tolist()))


def agreement(concept: Concept, predicted: Array, reference: Array, weights: Array) -> dict[str, dict[str, Any]]:
    """By value: how many cases have it in `reference`, and the share of them that have it in `predicted` too."""
    said = concept.bits(predicted)
    due = concept.bits(reference)
    figures = {}
    for value, name in enumerate(concept.names):
        rows = due[:, value]
        figures[name] = {"cases": int(rows.sum()), "share": mean(said[rows, value], weights[rows])}
    return figures


def auc(concept: Concept, probabilities: Array, truth: Array, weights: Array) -> dict[str, Any] | None:
    """The area under the ROC curve, of each value against the rest, over the cases with a truth and probabilities.

    The overall figure is the unweighted mean over the values that have one. Of two values, both have the same.
    """
    rows = concept.known(truth) & ~np.isnan(probabilities).any(1)
    true = concept.bits(truth[rows])
    areas = [_area(probabilities[rows, value], true[:, value], weights[rows]) for value in range(len(concept.values))]
    if isinstance(concept, Word) and len(areas) == 2:
        areas[0] = areas[1]  # which rounding could otherwise set apart
    if not (found := [area for area in areas if area is not None]):
        return None
    return {"cases": int(rows.sum()), "overall": sum(found) / len(found), "values": dict(zip(concept.names, areas))}


def _area(scores: Array, positive: Array, weights: Array) -> float | None:
    """The chance that a positive case outscores a negative one. A tie counts half, as with mid-ranks."""
    if positive.all() or not positive.any():
        return None
    level = np.unique(scores, return_inverse=True)[1]
    positives = np.bincount(level, weights * positive)
    negatives = np.bincount(level, weights * ~positive)
    outscored = negatives.cumsum() - negatives / 2
    return min(float(positives @ outscored / (positives.sum() * negatives.sum())), 1.0)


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
