"""The value of information: what each unasked question would tell of the verdicts."""

from collections.abc import Sequence

import numpy as np

from ...knowledge.concepts import Answer, Array, Concept, Number
from ...knowledge.model import Step
from .sampling import Sample

POOLS = 10  # into which a question's answers are pooled, so that each pool has draws enough
AMOUNT_CLASSES = 5  # into which a number is sorted
MOST_OUTCOMES = 40  # verdicts that are told apart
TOLD_APART = 3  # values that are named
NEW_SHARE = 0.7  # of what a further question tells, the share that another has not told already
_LEAST_CHANCE = 1e-30
TRUST_IN_DRAWS = 3  # beside the counts, where two values are in play


def entropy(chances: Array) -> Array:
    """Each chance's term, in nats."""
    return -chances * np.log(np.maximum(chances, _LEAST_CHANCE))


def _in_classes(amounts: Array) -> Array:
    """Amounts in classes of like size."""
    if len(np.unique(amounts)) <= AMOUNT_CLASSES:
        return amounts
    step = len(amounts) // AMOUNT_CLASSES
    return np.searchsorted(np.sort(amounts)[step::step], amounts)


def _verdicts(sample: Sample, goal: str) -> Array:
    cells = sample.later.cells[goal]
    return _in_classes(cells) if isinstance(sample.memory.model.concepts[goal], Number) else cells


def _joint(sample: Sample, names: Sequence[str], outcomes: Array) -> Array:
    """(names, pools, outcomes): the chance of each answer with each outcome."""
    outcomes = np.minimum(np.unique(outcomes, return_inverse=True)[1], MOST_OUTCOMES)
    sizes = np.array([[len(sample.answer_model.options(name).cells)] for name in names])
    pools = np.array([sample.picks[name] for name in names], np.intp) * np.minimum(sizes, POOLS) // sizes
    width = outcomes.max() + 1
    index = (np.arange(len(names))[:, None] * POOLS + pools) * width + outcomes
    totals = np.bincount(index.ravel(), np.tile(sample.weights, len(names)), len(names) * POOLS * width)
    return totals.reshape(-1, POOLS, width)


def _mutual_information(joint: Array) -> Array:
    return np.maximum(entropy(joint.sum(1)).sum(1) + entropy(joint.sum(2)).sum(1) - entropy(joint).sum((1, 2)), 0)


def information(sample: Sample, names: Sequence[str]) -> Array:
    """What each question would tell of the verdicts that the whole case will get, in nats.

    The draws follow the whole knowledge base, but are noisy. The counts are exact, but know only of one goal.
    """
    joints = (_joint(sample, names, _verdicts(sample, goal)) for goal in sample.goals)
    sampled = np.sum([_mutual_information(joint) for joint in joints], axis=0)
    if not _rests_on_counts(sample):
        return sampled
    answer_model = sample.answer_model
    of_strata = answer_model.by_stratum(sample.posterior[None])[0]
    chances = [answer_model.options(name).chances for name in names]
    starts = np.cumsum([0, *(each.shape[1] for each in chances[:-1])])
    joint = answer_model.by_stratum(np.hstack(chances).T * sample.posterior.astype(np.float32)).astype(float)
    doubt = entropy(of_strata).sum()
    counted = np.maximum(doubt + np.add.reduceat(entropy(joint.sum(1)) - entropy(joint).sum(1), starts), 0)
    values_in_play = np.exp(doubt)  # the more there are, the fewer draws each has
    return counted + sampled * TRUST_IN_DRAWS * min(1, 2 / values_in_play) ** 2


def in_all(told: Array) -> float:
    """About what several questions tell together. The lesser ones partly repeat the best."""
    return float(told.max() + NEW_SHARE * (told.sum() - told.max()))


def _rests_on_counts(sample: Sample) -> bool:
    """Whether the goals rest on a network's view of the concept by which the model of answers is stratified."""
    model, classes = sample.memory.model, sample.memory.engine.training.latent_classes
    networks = model.networks_for.get(classes.goal, ()) if classes else ()
    upstream = model.upstream(map(Step, sample.goals)) if networks else set()
    return any(Step(each.name, is_network=True) in upstream for each in networks)


def told_apart(sample: Sample, name: str, goal: Concept) -> tuple[Answer, ...]:
    """The verdicts whose chances move most with a question's answer."""
    joint = _joint(sample, [name], _verdicts(sample, goal.name))[0]
    moves = abs(joint - np.outer(joint.sum(1), joint.sum(0))).sum(0)
    cells = np.unique(sample.later.cells[goal.name])
    best = np.argsort(-moves, kind="stable")[:TOLD_APART]
    return tuple(goal.answer(cells[at]) for at in best if moves[at] > moves.max() / TOLD_APART and cells[at] >= 0)
