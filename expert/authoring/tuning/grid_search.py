"""Grid search. The winner is chosen by cross-validation on some cases, and its score is measured on others."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ...cases.folds import Cases, Fold, activity, required_folds
from ...inference.networks.network import CompiledNetwork
from ...inference.plan import NetworkStep
from ...knowledge.concepts import Array, Concept, Number
from ...knowledge.errors import ExpertError
from ...knowledge.model import Model
from ...knowledge.networks import Network
from ...knowledge.words import quoted
from ...language.builder import build
from ...language.editing import Edits, edited
from ...language.source import Document, Source, self_contained
from ...language.validation import validate
from ...learning.classic import ClassicTrainer, Run
from ...learning.ensemble.recipe import learn_by_recipe
from ...learning.pipeline import Pipeline
from .. import metrics
from ..workers import Workers
from .grid import Grid, SearchSpace, Setting

TEST_PARTS = 5  # one of so many is set aside, to score the winner on cases that had no part in the choice
HOLDOUT_PARTS = 3  # with one fold, one of so many is held out once


@dataclass(frozen=True)
class Tuning:
    network: str
    measure: str
    rows: list[dict[str, Any]]  # each with its `settings`, `score` and `iterations`; the winner is first
    held_out: dict[str, Any]  # the winner's score on cases that had no part in the choice
    edits: Edits  # what makes the source the winner

    def to_dict(self) -> dict[str, Any]:
        return {
            "network": self.network,
            "measure": self.measure,
            "rows": self.rows,
            "best": self.rows[0]["settings"],
            "held_out": self.held_out,
        }


class _Fit(NamedTuple):
    """One training, on one fold."""

    scores: Array  # of the held-out cases
    iterations: int


@dataclass
class _Candidate:
    setting: Setting
    model: Model
    fits: list[_Fit]

    @property
    def score(self) -> float | None:
        return metrics.mean(np.concatenate([fit.scores for fit in self.fits]))

    @property
    def iterations(self) -> int:
        return round(float(np.mean([fit.iterations for fit in self.fits])))

    def loss(self, goal: Concept) -> float:
        """Lower is better, whether the score is an error or an accuracy."""
        if (score := self.score) is None:
            return math.inf
        return score if isinstance(goal, Number) else -score


def tune(
    document: Document, model: Model, cases: Cases, name: str | None, grid: Grid, k: int, seed: int, workers: Workers
) -> Tuning:
    """Scores the network alone, on its first output. Of candidates that score alike, the quickest to train wins."""
    network = _network_to_tune(model, name)
    goal = model.concepts[network.outputs[0]]
    space = SearchSpace(document, model, network, grid)
    stacks = [
        [_candidate(document, architecture, optimizer) for optimizer in space.optimizers()]
        for architecture in space.architectures()
    ]

    strata = activity(model.concepts, cases, network.outputs)
    development_rows, test_rows = required_folds(strata, cases, TEST_PARTS, seed)[-1]
    development = cases.take(development_rows)
    parts = k if k > 1 else HOLDOUT_PARTS
    folds = required_folds(strata[development_rows], development, parts, seed)[-k:]

    # The widest go first, so that no core is left waiting for one at the end.
    runs = [(stack, fold) for stack in reversed(stacks) for fold in folds]
    tasks = [([each.model for each in stack], network.name, development, fold, seed) for stack, fold in runs]
    for fits, (stack, _) in zip(workers.map("tuning", _fit_stack, tasks), runs):
        for candidate, fit in zip(stack, fits):
            candidate.fits.append(fit)

    ranked = [candidate for stack in stacks for candidate in stack]
    ranked.sort(key=lambda each: (each.loss(goal), each.iterations))
    winner = ranked[0]
    final_task = ([winner.model], network.name, cases, (development_rows, test_rows), seed)
    [[final_fit]] = workers.map("testing the winner", _fit_stack, [final_task])
    return Tuning(
        network=network.name,
        measure=metrics.score_name(goal),
        rows=[{"settings": each.setting.shown, "score": each.score, "iterations": each.iterations} for each in ranked],
        held_out=metrics.summary(goal, final_fit.scores),
        edits=winner.setting.edits,
    )


def _network_to_tune(model: Model, name: str | None) -> Network:
    learning = {each.name: each for each in model.networks.values() if each.learn}
    if not learning:
        raise ExpertError("no network here learns, so there is nothing to tune")
    if name is None and len(learning) == 1:
        [name] = learning
    if name not in learning:
        raise ExpertError(f"say which network to tune: {quoted(learning, 'or')}")
    if learning[name].profiles:
        raise ExpertError(f"`{name}` has profiles, so it has no settings to tune\n  help: `expert train` refines them")
    return learning[name]


def _candidate(document: Document, architecture: Setting, optimizer: Setting) -> _Candidate:
    # The rate is shown first, but the method has to be written before it.
    setting = Setting(shown=(optimizer | architecture).shown, edits=(architecture | optimizer).edits)
    source = Source("", "the sweep")
    model = build(validate(edited(self_contained(document), setting.edits), source), source)
    return _Candidate(setting, model, fits=[])


def _fit_stack(models: Sequence[Model], name: str, cases: Cases, fold: Fold, seed: int) -> list[_Fit]:
    """Trains a network in each of these models, which differ only in its rate and momentum."""
    model = models[0]
    network = model.networks[name]
    pipeline = Pipeline(model, cases, seed)
    step = next(each for each in pipeline.plan.steps if isinstance(each, NetworkStep) and each.network == name)
    pipeline.walk(pipeline.plan.before(step.reads)[0])
    whole, labelled_rows = pipeline.task(network)
    train_rows, test_rows = (np.flatnonzero(np.isin(labelled_rows, rows)) for rows in fold)

    task = replace(whole, cases=whole.cases.take(train_rows), rule_premises={}, given_folds=None)
    trained: Sequence[Any]  # each model's weights and training report
    if network.own_recipe:
        trained = [learn_by_recipe(task)[:2]]
    else:
        every_row = np.arange(len(train_rows))
        trained = ClassicTrainer(task).train([Run(each.networks[name].learn, every_row) for each in models], seed)  # type: ignore[arg-type]

    test = whole.cases.take(test_rows)
    facts = {key: pipeline.memory.cells[key][labelled_rows[test_rows]] for key in step.reads}
    goal = whole.outputs[0]
    fits = []
    for weights, report in trained:
        if weights:
            outputs = CompiledNetwork(model, step, weights, pipeline.tallies).run(facts, test.n)
            predicted = outputs[goal.name].cells()
        else:  # it diverged
            predicted = goal.blank(test.n)
        fits.append(_Fit(metrics.case_scores(goal, predicted, test.columns[goal.name]), report.iterations))
    return fits
