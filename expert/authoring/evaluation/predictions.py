"""All that is predicted for one set of test cases. Each array has a row for each case."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ...cases.folds import Cases
from ...inference.engine import Engine
from ...inference.intervals import intervals
from ...inference.results import Results
from ...inference.sameness import tolerance
from ...inference.working_memory import WorkingMemory
from ...knowledge.concepts import Array, Concept
from ...knowledge.model import Model
from ...knowledge.weights import Training
from ...learning.pipeline import train
from . import baselines, faults
from .faults import Fault
from .replay import Replay, replay
from .sampling import sampling_weights

CERTAINTIES = (0.8, 0.9, 0.95, 0.99, 1.0)  # from a hasty consultation to one that leaves no doubt

Key = TypeVar("Key")


@dataclass(frozen=True)
class Predictions:
    """On one goal."""

    truth: Array
    verdicts: Array
    confidence: Array
    probabilities: Array  # (cases, values); a number has no values
    intervals: Array  # (cases, 2), with NaN for none
    tolerance: Array  # within which two numbers are the same
    baselines: dict[str, Array]
    under_faults: dict[Fault, Array]
    intervals_withheld: dict[Fault, Array]  # under the faults that withhold answers
    sampling_weights: Array  # 0 where a case was not replayed
    replay: Replay | None  # a row for each of the others


def predict(
    model: Model,
    training: Training | None,
    past: Cases | None,
    test: Cases,
    goals: Sequence[str],
    consultations: int,
    seed: int,
) -> dict[str, Predictions]:
    """By goal. With no `training`, the model is first trained on the `past` cases."""
    engine = Engine(model, training or train(model, past, seed))
    random = np.random.default_rng(seed)
    answers = test.answers.only(model.asked)
    results = Results(WorkingMemory(engine, answers))
    under_faults, intervals_withheld = {}, {}
    for fault, faulty_engine, faulty_answers in faults.injected(engine, answers, random):
        memory = WorkingMemory(faulty_engine, faulty_answers, strict=False)
        under_faults[fault] = memory.cells
        if fault.kind == "withheld":
            intervals_withheld[fault] = {goal: intervals(memory, goal) for goal in goals}
    predictions = {}
    for goal in goals:
        concept, verdicts = model.concepts[goal], results.of(goal)
        weights, stops = np.zeros(test.n), None
        if consultations:
            weights = sampling_weights(concept, verdicts.cells, test.columns[goal], consultations, random)
            stops = replay(engine, test.take(np.flatnonzero(weights)), goal, CERTAINTIES)
        predictions[goal] = Predictions(
            truth=test.columns[goal],
            verdicts=verdicts.cells,
            confidence=verdicts.confidence,
            probabilities=np.empty((test.n, 0)) if verdicts.probabilities is None else verdicts.probabilities,
            intervals=intervals(results.memory, goal),
            tolerance=np.full(test.n, tolerance(engine, concept)),
            baselines=_baselines(model, concept, past, test),
            under_faults={fault: cells[goal] for fault, cells in under_faults.items()},
            intervals_withheld={fault: found[goal] for fault, found in intervals_withheld.items()},
            sampling_weights=weights,
            replay=stops,
        )
    return predictions


def is_labelled(cases: Cases, concept: Concept) -> bool:
    """Whether any case has a value for a concept."""
    return concept.name in cases.columns and bool(concept.known(cases.columns[concept.name]).any())


def pooled(folds: Sequence[Predictions]) -> Predictions:
    """The predictions of several folds, end to end."""
    replays = [vars(fold.replay) for fold in folds if fold.replay]
    return Predictions(
        truth=np.concatenate([fold.truth for fold in folds]),
        verdicts=np.concatenate([fold.verdicts for fold in folds]),
        confidence=np.concatenate([fold.confidence for fold in folds]),
        probabilities=np.concatenate([fold.probabilities for fold in folds]),
        intervals=np.concatenate([fold.intervals for fold in folds]),
        tolerance=np.concatenate([fold.tolerance for fold in folds]),
        baselines=_end_to_end([fold.baselines for fold in folds]),
        under_faults=_end_to_end([fold.under_faults for fold in folds]),
        intervals_withheld=_end_to_end([fold.intervals_withheld for fold in folds]),
        sampling_weights=np.concatenate([fold.sampling_weights for fold in folds]),
        replay=Replay(**_end_to_end(replays)) if replays else None,
    )


def _end_to_end(folds: Sequence[Mapping[Key, Array]]) -> dict[Key, Array]:
    """The columns that every fold has."""
    common = [key for key in folds[0] if all(key in fold for fold in folds)]
    return {key: np.concatenate([fold[key] for fold in folds]) for key in common}


def _baselines(model: Model, goal: Concept, past: Cases | None, test: Cases) -> dict[str, Array]:
    """With no past cases to learn from, the majority is the test cases' own, and there is no tree."""
    labelled = past if past and is_labelled(past, goal) else None
    labels = (labelled or test).columns[goal.name]
    found = {"majority": np.full(test.n, baselines.majority(goal, labels), goal.dtype)}
    if goal.mistakes:
        found["cheapest"] = np.full(test.n, baselines.cheapest(goal, labels), goal.dtype)
    if labelled:
        inputs = [model.asked[name] for name in test.columns if name in model.asked and name in labelled.columns]
        if (tree := baselines.decision_tree(inputs, goal, labelled, test)) is not None:
            found["tree"] = tree
    return found
