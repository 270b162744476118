"""How good a knowledge base is on cases that it has not seen, and how it bears faults."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import Any

import numpy as np

from ..cases.assembling import histogram
from ..cases.folds import Cases, activity, required_folds
from ..inference.engine import Engine
from ..inference.verdicts import Decisions
from ..inference.working_memory import WorkingMemory
from ..knowledge.concepts import Array, Concept, Number, Word
from ..knowledge.errors import ExpertError
from ..knowledge.model import Model
from ..knowledge.weights import Training, Weights
from ..knowledge.words import count, quoted
from ..learning.pipeline import train
from . import scores
from .replay import replay
from .workers import Workers

SHARES = (0.1, 0.2, 0.3, 0.5)
CERTAINTIES = (0.8, 0.9, 0.95, 0.99, 1.0)
FAULTS = ("withheld", "corrupted", "knocked_out")

Trial = dict[Any, Array]  # columns of results on one goal, a row a test case


@dataclass(frozen=True)
class Evaluation:
    """`goals` holds the figures for each goal, as docs/python.md lists them."""

    method: str
    goals: dict[str, dict[str, Any]]

    def __getitem__(self, goal: str) -> dict[str, Any]:
        return self.goals[goal]

    def to_dict(self) -> dict[str, Any]:
        return {"method": self.method, "goals": self.goals}


@dataclass(frozen=True)
class Examiner:
    model: Model
    seed: int = 0
    consultations: int = 100
    workers: Workers = Workers()  # noqa: RUF009 - it is frozen

    def goals(self, cases: Cases) -> list[str]:
        found = [
            name
            for name in self.model.goals
            if name in cases.columns and self.model.concepts[name].known(cases.columns[name]).any()
        ]
        if not found:
            raise ExpertError(
                f"no case has a value for {quoted(self.model.goals, 'or')}, so there is nothing to measure against"
            )
        return found

    def cross_validate(self, cases: Cases, k: int, by: Sequence[str] | None) -> Evaluation:
        goals = self.goals(cases)
        folds = required_folds(activity(self.model.concepts, cases, goals), cases, k, self.seed)
        share = -(-self.consultations // len(folds))
        tasks = [
            (self.model, None, cases.take(past), cases.take(test), goals, share, self.seed) for past, test in folds
        ]
        trials = list(self.workers.map("evaluating", _trial, tasks))
        rows = np.concatenate([test for _, test in folds])
        kind = (
            "folds in time order"
            if cases.times is not None
            else "folds of whole groups"
            if cases.groups is not None
            else "folds"
        )
        report = {
            goal: self._report(goal, [each[goal] for each in trials], None if by is None else np.array(by)[rows])
            for goal in goals
        }
        for goal in goals:
            report[goal]["outputs"] = histogram(
                self.model.concepts[goal], [cases.columns[goal][part] for part in folds[0]]
            )
        return Evaluation(f"cross-validation of {count(cases.n, 'case')} in {len(folds)} {kind}", report)

    def test(self, training: Training | None, past: Cases | None, test: Cases, by: Sequence[str] | None) -> Evaluation:
        goals = self.goals(test)
        trial = _trial(self.model, training, past, test, goals, self.consultations, self.seed)
        report = {goal: self._report(goal, [trial[goal]], None if by is None else np.array(by)) for goal in goals}
        for goal in goals:
            earlier = past.columns[goal] if past and goal in past.columns else test.columns[goal][:0]
            report[goal]["outputs"] = histogram(self.model.concepts[goal], [earlier, test.columns[goal]])
        return Evaluation(f"a test on {count(test.n, 'case')}", report)

    def _report(self, goal: str, trials: Sequence[Trial], by: Array | None) -> dict[str, Any]:
        concept = self.model.concepts[goal]
        found = {
            key: np.concatenate([each[key] for each in trials])
            for key in trials[0]
            if all(key in each for each in trials)
        }
        said, truth = found["said"], found["truth"]
        marked = scores.marks(concept, said, truth)

        def score(key: Any) -> float | None:
            return scores.mean(scores.marks(concept, found[key], truth)) if key in found else None

        report = {"measure": scores.measure(concept), **scores.summary(concept, marked)}
        report |= {
            "no_verdict": int((concept.known(truth) & ~concept.known(said)).sum()),
            "majority": score("majority"),
            "tree": score("tree"),
        }
        if concept.values:
            report |= {
                "values": scores.by_value(concept, said, truth),
                "calibration": scores.calibration(found["confidence"], marked),
            }
        if isinstance(concept, Word):
            report["confusion"] = scores.confusion(concept, said, truth)
        if by is not None:
            report["by"] = {str(group): scores.summary(concept, marked[by == group]) for group in np.unique(by)}
        report["faults"] = {
            fault: [{"share": share, "score": score((fault, share))} for share in SHARES]
            for fault in FAULTS
            if (fault, SHARES[0]) in found
        }
        report["consultations"] = [
            {
                "certainty": certainty,
                "cases": len(found["asked"]),
                "questions": float(found["asked"][:, at].mean()),
                "score": scores.mean(scores.marks(concept, found["early"][:, at], found["replayed"])),
                "same_as_full": float(np.mean(found["same"][:, at])),
            }
            for at, certainty in enumerate(CERTAINTIES if "asked" in found else ())
        ]
        return report


def _trial(
    model: Model,
    training: Training | None,
    past: Cases | None,
    test: Cases,
    goals: Sequence[str],
    consultations: int,
    seed: int,
) -> dict[str, Trial]:
    engine, random = Engine(model, training or train(model, past, seed)), np.random.default_rng(seed)
    answers = {name: cells for name, cells in test.columns.items() if name in model.asked}
    decisions, runs = Decisions(WorkingMemory(engine, answers, test.n)), {}
    for share in SHARES:
        hit = {name: random.random(test.n) < share for name in answers}
        withheld = {
            name: np.where(hit[name], model.concepts[name].marks.unknown, cells) for name, cells in answers.items()
        }
        corrupted = {name: np.where(hit[name], random.permutation(cells), cells) for name, cells in answers.items()}
        runs["withheld", share], runs["corrupted", share] = (
            WorkingMemory(engine, each, test.n, strict=False).cells for each in (withheld, corrupted)
        )
        if any(len(each.layers) > 1 for each in engine.training.weights.values()):
            maimed = {name: _knocked_out(each, share, random) for name, each in engine.training.weights.items()}
            runs["knocked_out", share] = WorkingMemory(
                Engine(model, replace(engine.training, weights=maimed)), answers, test.n, strict=False
            ).cells
    trials = {}
    for goal in goals:
        concept, verdicts, truth = model.concepts[goal], decisions[goal], test.columns[goal]
        trial: Trial = {
            "said": verdicts.cells,
            "truth": truth,
            "confidence": verdicts.confidence,
            **{key: cells[goal] for key, cells in runs.items()},
        }
        earlier = past if past and goal in past.columns and concept.known(past.columns[goal]).any() else None
        trial["majority"] = np.full(test.n, _usual(concept, (earlier or test).columns[goal]), concept.dtype)
        if earlier and find_spec("sklearn"):
            trial["tree"] = _tree(
                model.concepts, [name for name in answers if name in earlier.columns], concept, earlier, test
            )
        if consultations:
            rows = random.permutation(test.n)[:consultations]
            trial["asked"], trial["early"] = replay(engine, test.take(rows), goal, CERTAINTIES)
            full = verdicts.cells[rows, None]
            trial["replayed"], trial["same"] = (
                truth[rows],
                (trial["early"] == full) | ~(concept.known(full) | concept.known(trial["early"])),
            )
        trials[goal] = trial
    return trials


def _usual(concept: Concept, cells: Array) -> Any:
    known = cells[concept.known(cells)]
    if isinstance(concept, Number) or not len(known):
        return np.median(known) if len(known) else concept.marks.unknown
    values, counts = np.unique(known, return_counts=True)
    return values[counts.argmax()]


def _knocked_out(weights: Weights, share: float, random: np.random.Generator) -> Weights:
    """The network with a share of its hidden nodes giving 0."""
    alive = [np.ones(1, bool), *(random.random(len(layer.nodes)) >= share for layer in weights.layers)]
    layers = (
        replace(
            each, matrices=tuple(matrix * alive[lower][:, None] for lower, matrix in zip(each.reads, each.matrices))
        )
        for each in weights.layers
    )
    return replace(weights, layers=tuple(layers))


def _tree(concepts: Mapping[str, Concept], names: Sequence[str], goal: Concept, past: Cases, test: Cases) -> Array:
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    def inputs(cases: Cases) -> Array:
        columns = [(concepts[name], cases.columns[name]) for name in names]
        return np.column_stack(
            [
                np.zeros(cases.n),
                *(each.bits(cells) if each.values else np.clip(cells, -1e30, 1e30) for each, cells in columns),
            ]
        )

    past = past.take(np.flatnonzero(goal.known(past.columns[goal.name])))
    if isinstance(goal, Number):
        return DecisionTreeRegressor(random_state=0).fit(inputs(past), past.columns[goal.name]).predict(inputs(test))
    cells, classes = np.unique(past.columns[goal.name], return_inverse=True)
    return cells[DecisionTreeClassifier(random_state=0).fit(inputs(past), classes).predict(inputs(test))]
