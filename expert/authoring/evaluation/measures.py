"""The figures of one goal, from its predictions. docs/python.md lists them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...inference.sameness import AS_SHOWN, same_cells
from ...knowledge.concepts import Array, Concept, Number, Word
from ...knowledge.model import Model
from .. import metrics
from .predictions import CERTAINTIES, Predictions
from .replay import Replay

Figures = dict[str, Any]


@dataclass(frozen=True)
class _Yardstick:
    """Some test cases, against which a column of verdicts is measured."""

    goal: Concept
    truth: Array
    full: Array  # the verdicts with all the answers
    tolerance: Any  # (cases,), since each fold has its own
    weights: Array

    def take(self, rows: Array, weights: Array | None = None) -> "_Yardstick":
        weights = self.weights if weights is None else weights
        return _Yardstick(self.goal, self.truth[rows], self.full[rows], self.tolerance[rows], weights[rows])

    def mean(self, scores: Array) -> float | None:
        return metrics.mean(scores, self.weights)

    def scores(self, verdicts: Array) -> Array:
        return metrics.case_scores(self.goal, verdicts, self.truth)

    def score(self, verdicts: Array) -> float | None:
        return self.mean(self.scores(verdicts))

    def same_as_full(self, verdicts: Array) -> float | None:
        return self.mean(same_cells(self.goal, verdicts, self.full, self.tolerance))

    def within_tolerance(self, verdicts: Array) -> float | None:
        """Of the truth, for a number. A case with no verdict is not."""
        if not isinstance(self.goal, Number):
            return None
        near = same_cells(self.goal, verdicts, self.truth, self.tolerance, AS_SHOWN)
        return self.mean(np.where(self.goal.known(self.truth), near, np.nan))

    def root_mean_square_error(self, verdicts: Array) -> float | None:
        mean_square = self.mean(self.scores(verdicts) ** 2)
        return None if mean_square is None else math.sqrt(mean_square)

    def coverage(self, intervals: Array) -> Figures | None:
        """Over the cases with a truth and an interval: the share of the truths inside, and the mean width."""
        low, high = intervals.T
        both = self.goal.known(self.truth) & ~np.isnan(low)
        if not both.any():
            return None
        some, low, high = self.take(both), low[both], high[both]
        inside = (low <= some.truth) & (some.truth <= high)
        return {"cases": len(inside), "inside": some.mean(inside), "width": some.mean(high - low)}

    def mistake_cost(self, verdicts: Array) -> float | None:
        return self.mean(metrics.mistake_costs(self.goal, verdicts, self.truth)) if self.goal.mistakes else None

    def auc(self, probabilities: Array) -> Figures | None:
        return metrics.auc(self.goal, probabilities, self.truth, self.weights)

    def confidence(self, verdicts: Array, stated: Array) -> Figures | None:
        """Both means are over the same cases: those with a confidence and a truth."""
        right = self.scores(verdicts)
        both = ~np.isnan(stated) & ~np.isnan(right)
        if not both.any():
            return None
        some = self.take(both)
        return {"stated": some.mean(stated[both]), "right": some.mean(right[both])}


def measures(model: Model, goal: Concept, found: Predictions, subgroups: Sequence[str] | None) -> Figures:
    cases = _Yardstick(goal, found.truth, found.verdicts, found.tolerance, np.ones(len(found.truth)))
    scores = cases.scores(found.verdicts)
    baselines = {name: cases.score(cells) for name, cells in found.baselines.items()}
    figures = {
        "measure": metrics.score_name(goal),
        **metrics.summary(goal, scores),
        "no_verdict": int((goal.known(found.truth) & ~goal.known(found.verdicts)).sum()),
        "majority": baselines["majority"],
        "tree": baselines.get("tree"),
        "auc": cases.auc(found.probabilities),
        "mistake_cost": cases.mistake_cost(found.verdicts),
        "within_tolerance": cases.within_tolerance(found.verdicts),
        "coverage": cases.coverage(found.intervals),
    }
    if goal.mistakes:
        figures["baseline_costs"] = {name: cases.mistake_cost(cells) for name, cells in found.baselines.items()}
    if isinstance(goal, Number):
        figures["tolerance"] = float(np.median(found.tolerance))
        figures["rmse"] = cases.root_mean_square_error(found.verdicts)
        figures["baseline_rmse"] = {
            name: cases.root_mean_square_error(cells) for name, cells in found.baselines.items()
        }
    else:
        figures["values"] = metrics.precision_and_recall(goal, found.verdicts, found.truth)
        figures["calibration"] = metrics.calibration(found.confidence, scores)
    if isinstance(goal, Word):
        figures["confusion"] = metrics.confusion(goal, found.verdicts, found.truth)
    if subgroups is not None:
        names = np.array(subgroups)
        figures["by"] = {str(name): _subgroup(cases.take(names == name)) for name in np.unique(names)}
    figures["faults"] = _fault_tolerance(cases, found)
    figures["consultations"] = []
    figures["all_answers"] = None
    if found.replay:
        rows = np.flatnonzero(found.sampling_weights)
        sample = cases.take(rows, found.sampling_weights)
        figures["consultations"] = _consultations(sample, found.replay, _has_prices(model, goal))
        figures["all_answers"] = _quality(sample, sample.full, found.confidence[rows], found.probabilities[rows])
        figures["all_answers"]["coverage"] = sample.coverage(found.intervals[rows])
    return figures


def _has_prices(model: Model, goal: Concept) -> bool:
    """Whether the author gave a cost to any question behind the goal."""
    return any(
        name in model.prices.procedure_for or model.concepts[name].cost != Concept.cost
        for name in model.questions_for([goal.name])
    )


def _subgroup(cases: _Yardstick) -> Figures:
    goal, verdicts = cases.goal, cases.full
    return {
        **metrics.summary(goal, cases.scores(verdicts)),
        "within_tolerance": cases.within_tolerance(verdicts),
        "size": len(verdicts),
        "verdicts": metrics.rates(goal, verdicts),
        "undecided": cases.mean(~goal.known(verdicts)),
    }


def _fault_tolerance(cases: _Yardstick, found: Predictions) -> dict[str, list[Figures]]:
    curves: dict[str, list[Figures]] = {}
    for fault, verdicts in found.under_faults.items():
        point: Figures = {
            "share": fault.share,
            "score": cases.score(verdicts),
            "within_tolerance": cases.within_tolerance(verdicts),
            "same_as_full": cases.same_as_full(verdicts),
        }
        if fault in found.intervals_withheld:
            point["coverage"] = cases.coverage(found.intervals_withheld[fault])
        curves.setdefault(fault.kind, []).append(point)
    return curves


def _consultations(sample: _Yardstick, stops: Replay, has_prices: bool) -> list[Figures]:
    return [
        {
            "certainty": certainty,
            "cases": len(sample.truth),
            "questions": sample.mean(stops.questions[:, at]),
            "cost": sample.mean(stops.cost[:, at]) if has_prices else None,
            "same_as_full": sample.same_as_full(stops.verdicts[:, at]),
            "agreement": metrics.agreement(sample.goal, stops.verdicts[:, at], sample.full, sample.weights),
            "coverage": sample.coverage(stops.intervals[:, at]),
            **_quality(sample, stops.verdicts[:, at], stops.confidence[:, at], stops.probabilities[:, at]),
        }
        for at, certainty in enumerate(CERTAINTIES)
    ]


def _quality(sample: _Yardstick, verdicts: Array, confidence: Array, probabilities: Array) -> Figures:
    """What is measured both at the stop of a consultation and with all the answers."""
    return {
        "score": sample.score(verdicts),
        "within_tolerance": sample.within_tolerance(verdicts),
        "auc": sample.auc(probabilities),
        "confidence": sample.confidence(verdicts, confidence),
        "mistake_cost": sample.mistake_cost(verdicts),
    }
