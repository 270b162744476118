"""The last stage of training: what a consultation needs, once the networks have their weights."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..cases.folds import Cases, Fold, activity
from ..inference.engine import Engine
from ..inference.working_memory import WorkingMemory
from ..knowledge.answers import Answers
from ..knowledge.concepts import Columns, Number, Word
from ..knowledge.expressions import concepts_in
from ..knowledge.model import Model
from ..knowledge.weights import Training, Weights
from .answer_model import MOST_STRATA, AnswerModelFit, cuts_at, strata_of
from .calibration.stopping import MOST_CASES, HeldOut, rarity_weights, risk_factors
from .disclosure.classes import StoredClasses, countable
from .replays import Questioner

COUNTED_CASES = 20_000  # whose verdicts show how rare each value is


def with_answer_model(
    model: Model,
    training: Training,
    cases: Cases,
    fold_weights: Sequence[Mapping[str, Weights]],
    folds: Sequence[Fold],
    random: np.random.Generator,
    *,
    made_up: Columns,
) -> Training:
    """Adds the model of answers, and the factors on the risk of stopping.

    Cases that are `made_up` from profiles join the model, but are never held out.
    """
    real = cases.n
    cases = cases.followed_by(made_up, model.concepts) if made_up else cases
    ignored = _ignored(model, training.weights)
    asked = {name: each for name, each in model.asked.items() if name in cases.columns and name not in ignored}
    if not any(each.known(cases.columns[name]).any() for name, each in asked.items()):
        return training
    recorded = [name for name in (*model.goals, *model.networks_for) if name in cases.columns]
    words = (each for each in map(model.concepts.get, recorded) if isinstance(each, Word))
    stratifier = next((each.name for each in words if len(each.values) <= MOST_STRATA), "")
    strata = cases.columns[stratifier] if stratifier else strata_of(activity(model.concepts, cases, recorded[:1]))
    steps, counted = _steps(model, training.weights), countable(model, cases)
    fit = AnswerModelFit(asked, cases, strata, random, steps=steps, limits=model.limits, counted=counted)
    cuts = {name: cuts_at(steps.get(name, ()), model.limits.get(name, ())) for name in asked}
    stored = StoredClasses(fit, stratifier, asked, cases, cuts)
    classes = stored.latent_classes()
    training = replace(training, latent_classes=classes)
    goals = [model.concepts[name] for name in model.goals if model.learned(name)]
    if not goals:
        return training

    answers = Answers(cases.columns, cases.n).only(asked)
    costs = np.array([asked[name].cost for name in fit.names])
    held_out = []
    for weights, (_, test) in zip(fold_weights, folds):
        engine = Engine(model, replace(training, weights=weights, latent_classes=stored.latent_classes(without=test)))
        rows = random.permutation(test)[: math.ceil(MOST_CASES / len(folds))]
        turns = Questioner(fit, costs, without=test).turns(fit.categories[rows], random)
        held_out.append(HeldOut(engine, answers.take(rows), dict(zip(fit.names, turns.T))))
    factors = risk_factors(held_out, goals, random)

    some = answers.take(random.permutation(real)[:COUNTED_CASES])
    verdicts = WorkingMemory(Engine(model, training), some, strict=False).cells
    with_values = (goal for goal in goals if goal.values)
    return replace(
        training,
        latent_classes=replace(classes, risk_factor=factors.overall),
        value_weights={
            goal.name: rarity_weights(goal, verdicts[goal.name]) * factors.by_value[goal.name] for goal in with_values
        },
    )


def _ignored(model: Model, weights: Mapping[str, Weights]) -> set[str]:
    """The inputs that every network has screened out, and that nothing else reads."""
    declared = {name for network in model.networks.values() for name in network.inputs}
    read = {encoding.concept for each in weights.values() for encoding in each.encodings}
    return declared - read - set(concepts_in(*model.expressions))


def _steps(model: Model, weights: Mapping[str, Weights]) -> dict[str, list[float]]:
    """By number concept, where the networks' step nodes turn."""
    encodings = (each for network in weights.values() for each in network.encodings)
    numbers = (each for each in encodings if isinstance(model.concepts[each.concept], Number))
    return {each.concept: each.table[0, each.steps].tolist() for each in numbers}
