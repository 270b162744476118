"""All that is predicted for one set of test cases. Each array has a row for each case."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ...cases.folds import Cases
from ...inference.engine import Engine
from ...inference.results import Results
from ...inference.sameness import same_cells, tolerance
from ...inference.working_memory import WorkingMemory
from ...knowledge.concepts import Array, Concept
from ...knowledge.model import Model
from ...knowledge.weights import Training
from ...learning.pipeline import train
from . import baselines, faults
from .faults import Fault
from .replay import replay

CERTAINTIES = (0.8, 0.9, 0.95, 0.99, 1.0)  # from a hasty consultation to one that leaves no doubt

Key = TypeVar("Key")


@dataclass(frozen=True)
class Replays:
    """Some of the cases, replayed as consultations. All but `truth` are (cases, certainties)."""

    truth: Array
    questions: Array
    verdicts: Array
    same_as_full: Array


@dataclass(frozen=True)
class Predictions:
    """On one goal."""

    truth: Array
    verdicts: Array
    confidence: Array
    baselines: dict[str, Array]
    under_faults: dict[Fault, Array]
    replays: Replays | None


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
    under_faults = {
        fault: WorkingMemory(faulty_engine, faulty_answers, strict=False).cells
        for fault, faulty_engine, faulty_answers in faults.injected(engine, answers, random)
    }
    predictions = {}
    for goal in goals:
        verdicts = results.of(goal)
        replays = None
        if consultations:
            rows = random.permutation(test.n)[:consultations]
            replays = _replays(engine, model.concepts[goal], test.take(rows), verdicts.cells[rows])
        predictions[goal] = Predictions(
            truth=test.columns[goal],
            verdicts=verdicts.cells,
            confidence=verdicts.confidence,
            baselines=_baselines(model, model.concepts[goal], past, test),
            under_faults={fault: cells[goal] for fault, cells in under_faults.items()},
            replays=replays,
        )
    return predictions


def is_labelled(cases: Cases, concept: Concept) -> bool:
    """Whether any case has a value for a concept."""
    return concept.name in cases.columns and bool(concept.known(cases.columns[concept.name]).any())


def pooled(folds: Sequence[Predictions]) -> Predictions:
    """The predictions of several folds, end to end."""
    replays = [fold.replays for fold in folds if fold.replays]
    return Predictions(
        truth=np.concatenate([fold.truth for fold in folds]),
        verdicts=np.concatenate([fold.verdicts for fold in folds]),
        confidence=np.concatenate([fold.confidence for fold in folds]),
        baselines=_end_to_end([fold.baselines for fold in folds]),
        under_faults=_end_to_end([fold.under_faults for fold in folds]),
        replays=Replays(**_end_to_end([vars(each) for each in replays])) if replays else None,
    )


def _end_to_end(folds: Sequence[Mapping[Key, Array]]) -> dict[Key, Array]:
    """The columns that every fold has."""
    common = [key for key in folds[0] if all(key in fold for fold in folds)]
    return {key: np.concatenate([fold[key] for fold in folds]) for key in common}


def _baselines(model: Model, goal: Concept, past: Cases | None, test: Cases) -> dict[str, Array]:
    """With no past cases to learn from, the majority is the test cases' own, and there is no tree."""
    labelled = past if past and is_labelled(past, goal) else None
    usual = baselines.majority(goal, (labelled or test).columns[goal.name])
    found = {"majority": np.full(test.n, usual, goal.dtype)}
    if labelled:
        inputs = [model.asked[name] for name in test.columns if name in model.asked and name in labelled.columns]
        if (tree := baselines.decision_tree(inputs, goal, labelled, test)) is not None:
            found["tree"] = tree
    return found


def _replays(engine: Engine, goal: Concept, cases: Cases, full_verdicts: Array) -> Replays:
    questions, verdicts = replay(engine, cases, goal.name, CERTAINTIES)
    same = same_cells(goal, verdicts, full_verdicts[:, None], tolerance(engine, goal))
    return Replays(truth=cases.columns[goal.name], questions=questions, verdicts=verdicts, same_as_full=same)
