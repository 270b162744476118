"""Cross-validation and testing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ...cases.assembling import histogram
from ...cases.folds import Cases, activity, required_folds
from ...knowledge.errors import ExpertError
from ...knowledge.model import Model
from ...knowledge.weights import Training
from ...knowledge.words import count, quoted
from ..relevance import relevant_concepts
from ..workers import Workers
from .measures import Figures, measures
from .predictions import is_labelled, pooled, predict
from .relaying import relayed


@dataclass(frozen=True)
class Evaluation:
    """`goals` holds the figures for each concept that was measured, as docs/python.md lists them."""

    method: str
    goals: dict[str, Figures]

    def __getitem__(self, goal: str) -> Figures:
        return self.goals[goal]

    def to_dict(self) -> dict[str, Any]:
        return {"method": self.method, "goals": self.goals}


@dataclass(frozen=True)
class Evaluator:
    """`subgroups` names each case's subgroup, for a score of each."""

    model: Model
    seed: int
    consultations: int  # how many cases to replay
    workers: Workers = field(default_factory=Workers)

    def cross_validate(self, cases: Cases, k: int, subgroups: Sequence[str] | None) -> Evaluation:
        goals = self._measurable(cases)
        folds = required_folds(activity(self.model.concepts, cases, goals), cases, k, self.seed)
        replays_a_fold = math.ceil(self.consultations / len(folds))
        tasks = [
            (self.model, None, cases.take(past), cases.take(test), goals, replays_a_fold, self.seed)
            for past, test in folds
        ]
        by_fold = list(relayed(self.workers, "evaluating", predict, tasks))
        if subgroups is not None:
            subgroups = [subgroups[row] for _, test in folds for row in test]

        report = {}
        for goal in goals:
            concept = self.model.concepts[goal]
            report[goal] = measures(self.model, concept, pooled([fold[goal] for fold in by_fold]), subgroups)
            report[goal]["outputs"] = histogram(concept, [cases.columns[goal][rows] for rows in folds[0]])
        return Evaluation(f"cross-validation of {count(cases.n, 'case')} in {len(folds)} {_folding(cases)}", report)

    def test(
        self, training: Training | None, past: Cases | None, test: Cases, subgroups: Sequence[str] | None
    ) -> Evaluation:
        goals = self._measurable(test)
        predictions = predict(self.model, training, past, test, goals, self.consultations, self.seed)
        report = {}
        for goal in goals:
            concept = self.model.concepts[goal]
            trained_on = past.columns[goal] if past and goal in past.columns else concept.blank(0)
            report[goal] = measures(self.model, concept, predictions[goal], subgroups)
            report[goal]["outputs"] = histogram(concept, [trained_on, test.columns[goal]])
        return Evaluation(f"a test on {count(test.n, 'case')}", report)

    def _measurable(self, cases: Cases) -> list[str]:
        """The goals that the cases record. For any other goal, the networks' outputs behind it that they record."""
        model = self.model
        recorded = {name for name, concept in model.concepts.items() if is_labelled(cases, concept)}
        behind_the_rest = relevant_concepts(model, [goal for goal in model.goals if goal not in recorded])
        stand_ins = [name for name in model.networks_for if name in behind_the_rest]
        wanted = dict.fromkeys([*model.goals, *stand_ins])
        if recorded.isdisjoint(wanted):
            raise ExpertError(f"no case has a value for {quoted(wanted, 'or')}, so there is nothing to measure against")
        return [name for name in wanted if name in recorded]


def _folding(cases: Cases) -> str:
    if cases.times is not None:
        return "folds in time order"
    if cases.groups is not None:
        return "folds of whole groups"
    return "folds"
