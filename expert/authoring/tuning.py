"""Sweeping a network's settings. The winner is chosen on some cases, and its score is measured on others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import numpy as np

from ..cases.folds import Cases, Fold, activity, required_folds
from ..inference.networks.network import CompiledNetwork
from ..knowledge.concepts import Array, Number
from ..knowledge.errors import ExpertError
from ..knowledge.model import Model, Step
from ..knowledge.networks import ONE_LAYER_METHODS, Network
from ..knowledge.words import listed, numeral, quoted
from ..language.builder import build
from ..language.editing import Edits, edited
from ..language.source import Document, Source
from ..learning.classic import ClassicTrainer, Run
from ..learning.ensemble.recipe import learn_by_recipe
from ..learning.pipeline import Rehearsal
from ..language.validation import validate
from . import scores
from .workers import Workers

ITERATIONS = 500  # where the author gives none


@dataclass(frozen=True)
class Grid:
    """What is left empty gets a few usual values."""

    rates: Sequence[float] = ()
    momenta: Sequence[float] = ()
    hidden: Sequence[int] = ()
    scales: Mapping[str, Sequence[Sequence[float]]] = field(default_factory=dict)  # other codes to try for each scale
    iterations: int | None = None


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


Option = tuple[dict[str, Any], Edits]  # as it is shown, and as it is written


def _network(model: Model, name: str | None) -> Network:
    learning = {each.name: each for each in model.networks.values() if each.learn}
    if name in learning or (name is None and len(learning) == 1):
        return learning[name or next(iter(learning))]
    raise ExpertError(
        f"say which network to tune: {quoted(learning, 'or')}"
        if learning
        else "no network here learns, so there is nothing to tune"
    )


def _options(document: Document, model: Model, network: Network, grid: Grid) -> tuple[list[Option], list[Option]]:
    """The shapes, each of which needs a stack of its own, and the learning settings, which share one."""
    where, keys = ("networks", network.name), document["networks"][network.name]
    assert network.learn is not None
    classic = not network.own_recipe or bool(grid.rates or grid.momenta)
    method = "backprop" if classic and network.own_recipe else network.learn.method
    common: dict[Any, Any] = {(*where, "learn", "method"): method} if method != network.learn.method else {}
    if (
        classic
        and method != "hebb"
        and (grid.iterations or not keys.get("learn", {}).keys() & {"epochs", "iterations"})
    ):
        common[(*where, "learn", "epochs" if "epochs" in keys.get("learn", {}) else "iterations")] = (
            grid.iterations or min(ITERATIONS, network.learn.iterations or ITERATIONS)
        )
    fixed = method in ONE_LAYER_METHODS or network.weights or network.connect or isinstance(network.activation, tuple)
    sizes = grid.hidden or (() if fixed else (4, 8, 16) if classic else (8, 32))
    axes: list[list[Option]] = [[({"hidden": n}, {(*where, "hidden"): [n] if n else []}) for n in sizes]]
    if not sizes or not (classic or grid.hidden):
        axes[0].insert(0, ({"hidden": "as it is"} if sizes else {}, {}))
    for scale in {
        **dict.fromkeys(filter(None, (model.concepts[name].scale for name in network.inputs))),
        **grid.scales,
    }:
        axes.append(_scales(document, scale, grid.scales.get(scale), classic))
    shapes: list[Option] = [
        (
            {k: v for shown, _ in each for k, v in shown.items()},
            common | {k: v for _, edits in each for k, v in edits.items()},
        )
        for each in product(*axes)
    ]
    rates = grid.rates or ((0.0003, 0.001, 0.01) if method == "adam" else (0.1, 0.3, 0.6))
    momenta: Sequence[Any] = grid.momenta or ((0.0, 0.2, 0.6) if method in ("backprop", "delta") else [None])
    settings = [
        {"rate": rate} | ({} if momentum is None else {"momentum": momentum})
        for rate, momentum in product(rates, momenta)
    ]
    return shapes, [
        (each, {(*where, "learn", key): value for key, value in each.items()}) for each in settings
    ] if classic else [({}, {})]


def _scales(document: Document, scale: str, others: Sequence[Sequence[float]] | None, classic: bool) -> list[Option]:
    if scale not in document.get("scales", {}):
        raise ExpertError(f"there is no scale `{scale}`")
    grades = document["scales"][scale]
    places = [("scales", scale, name, *["code"] * isinstance(grade, dict)) for name, grade in grades.items()]
    codes = np.array([grade["code"] if isinstance(grade, dict) else grade for grade in grades.values()])
    if others is None:
        others = [(codes - codes.mean()).round(3).tolist()] if classic and abs(codes.mean()) > 0.1 * codes.std() else []
    if any(len(each) != len(codes) or (np.argsort(each) != np.argsort(codes)).any() for each in others):
        raise ExpertError(
            f"each choice for scale `{scale}` needs a code for {listed(grades)}, in the same order of size as now"
        )
    choices = dict.fromkeys([tuple(codes.tolist()), *(tuple(map(float, each)) for each in others)])
    return [
        ({scale: ", ".join(map(numeral, each))} if others else {}, dict(zip(places, each)) if at else {})
        for at, each in enumerate(choices)
    ]


def _tried(models: Sequence[Model], name: str, cases: Cases, fold: Fold, seed: int) -> list[tuple[Array, int]]:
    """For models that differ only in rate and momentum: each one's marks on the held-out rows, and its iterations."""
    model, network = models[0], models[0].networks[name]
    both = Rehearsal(model, cases, seed)
    needed = model.upstream(model.needs[Step(name, True)])
    both.take([step for step in both.engine.steps if step in needed and step not in both.early])
    whole, rows = both.task(network)
    train, test = (np.flatnonzero(np.isin(rows, part)) for part in fold)
    task = replace(whole, cases=whole.cases.take(train), rule_premises={}, given_folds=None)
    if network.own_recipe:
        results: Sequence[Any] = [learn_by_recipe(task)[:2]]
    else:
        everything = np.arange(len(train))
        results = ClassicTrainer(task).train([Run(each.networks[name].learn, everything) for each in models], seed)  # type: ignore[arg-type]
    held, goal = whole.cases.take(test), whole.outputs[0]
    said = (
        CompiledNetwork(model, network, weights, both.tallies).many(held.columns, held.n)[goal.name].cells()
        if weights
        else goal.blank(held.n)
        for weights, _ in results
    )
    return [
        (scores.marks(goal, cells, held.columns[goal.name]), account.iterations)
        for cells, (_, account) in zip(said, results)
    ]


def tune(
    document: Document, model: Model, cases: Cases, name: str | None, grid: Grid, k: int, seed: int, workers: Workers
) -> Tuning:
    """A fifth of the cases is set aside.

    The rest are dealt into k folds; with k = 1, a third of them is held out once.
    """
    network = _network(model, name)
    goal, outputs = model.concepts[network.outputs[0]], activity(model.concepts, cases, network.outputs)
    shapes, settings = _options(document, model, network, grid)
    models = [[_model(edited(document, {**shape, **edits})) for _, edits in settings] for _, shape in shapes]
    final = required_folds(outputs, cases, 5, seed)[-1]
    choosing = cases.take(final[0])
    folds = required_folds(outputs[final[0]], choosing, k if k > 1 else 3, seed)[-k:]
    # The widest go first, so that no core is left waiting for one at the end.
    tasks = [(each, network.name, choosing, fold, seed) for each in models[::-1] for fold in folds]
    results = list(workers.map("tuning", _tried, tasks))[::-1]
    rows: list[dict[str, Any]] = []
    for at, (shape, setting) in enumerate(product(shapes, settings)):
        place, own = divmod(at, len(settings))
        marks, iterations = zip(*(each[own] for each in results[place * len(folds) : (place + 1) * len(folds)]))
        rows.append(
            {
                "settings": setting[0] | shape[0],
                "score": scores.mean(np.concatenate(marks)),
                "iterations": round(float(np.mean(iterations))),
            }
        )
    sign = 1 if isinstance(goal, Number) else -1
    order = sorted(
        range(len(rows)),
        key=lambda at: (np.inf if rows[at]["score"] is None else sign * rows[at]["score"], rows[at]["iterations"]),
    )
    place, own = divmod(order[0], len(settings))
    ((marked, _),) = next(
        workers.map("testing the winner", _tried, [([models[place][own]], network.name, cases, final, seed)])
    )
    return Tuning(
        network.name,
        scores.measure(goal),
        [rows[at] for at in order],
        scores.summary(goal, marked),
        {**shapes[place][1], **settings[own][1]},
    )


def _model(document: Document) -> Model:
    source = Source("", "the sweep")
    return build(validate(document, source), source)
