"""How a half-told case might go on: its continuations, weighted by the model of answers."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache

import numpy as np

from ...knowledge.activations import softmax
from ...knowledge.concepts import Array
from ..answer_model import strata
from ..networks.completions import every_combination
from ..sameness import cost_of_change
from ..working_memory import WorkingMemory

DRAWS = 384
_FLATTENING = 4  # of the posterior, where it shares out a value that it finds all but impossible
_TINY = 1e-9


def class_posterior(memory: WorkingMemory) -> Array:
    """(cases, classes)."""
    logs = memory.engine.answer_model.log_posterior(memory.cells, memory.answers)
    classes, posterior = memory.engine.training.latent_classes, softmax(logs)
    if classes is None or classes.values is None:
        return posterior
    values = np.maximum(classes.values, 0)  # (classes,): the goal's value in each; the unlabelled have none
    if (denied := memory.denied_values(classes.goal)) is not None:
        logs = logs + np.where(denied[:, values] & (classes.values >= 0), np.log(_TINY) * _FLATTENING**2, 0)
        posterior = softmax(logs)
    scores, chances = memory.scores.get(classes.goal), memory.chances(classes.goal)
    if scores is None or not scores.calibrated or chances is None:
        return posterior
    # The counts take the answers to be independent within a class, and the network does not. Each is half trusted.
    within = softmax(logs / _FLATTENING) * _TINY + posterior
    answer_model = memory.engine.answer_model
    share_of_value = within / answer_model.by_stratum(within)[:, answer_model.stratum_of_class]
    both = posterior + share_of_value * chances[:, values] * (classes.values >= 0)
    return both / both.sum(1, keepdims=True)


def draw_classes(posterior: Array, rarity: Array, draws: int) -> tuple[Array, Array]:
    """Importance sampling, which favours the unlikely classes and those of rare values, since they change verdicts.

    `posterior` is (cases, classes), and `rarity` (classes,). Gives each draw's class and its weight, (cases, draws).
    """
    favoured = np.sqrt(posterior * rarity)
    favoured /= favoured.sum(1, keepdims=True)
    classes = np.array([np.searchsorted(each, strata(draws)) for each in favoured.cumsum(1)[:, :-1]])
    times_drawn = np.array([np.bincount(each, minlength=posterior.shape[1]) for each in classes])
    # A class that is due less than one draw stands in for the others that are.
    due = np.where(favoured * draws < 1, favoured * draws, times_drawn)
    weights = np.take_along_axis(posterior, classes, 1) / np.take_along_axis(due, classes, 1)
    return classes, weights / weights.sum(1, keepdims=True)


@lru_cache(16)
def _luck(questions: int, draws: int, grain: int) -> Array:
    """(questions, draws): fixed draws, spread evenly, so that a consultation depends on its answers alone."""
    random = np.random.default_rng(0)
    evenly = random.permuted(np.tile(np.arange(draws), (questions, 1)), axis=1) + random.random((questions, draws))
    return (evenly * grain / draws).astype(np.int32)


class Sample:
    """The ways in which some questions of one case might turn out.

    `picks` has, by question, each continuation's place among its options. `classes` are those that the continuations
    were drawn from, or None where every continuation is listed.
    """

    def __init__(
        self,
        memory: WorkingMemory,
        goals: Sequence[str],
        posterior: Array,
        picks: Mapping[str, Array],
        weights: Array,
        classes: Array | None,
    ) -> None:
        self.memory, self.goals, self.answer_model = memory, goals, memory.engine.answer_model
        self.posterior, self.picks, self.weights, self.classes = posterior, picks, weights, classes
        self.rows = np.zeros(len(weights), np.intp)
        further = {name: self.answer_model.options(name).cells.take(own) for name, own in picks.items()}
        self.later = memory.continued(self.rows, further)

    @classmethod
    def of(cls, memory: WorkingMemory, names: Sequence[str], goals: Sequence[str], size: int = DRAWS) -> "Sample":
        """Every continuation if there are at most `size`, and else so many draws."""
        answer_model, posterior = memory.engine.answer_model, class_posterior(memory)
        options = [answer_model.options(name) for name in names]
        if math.prod(sizes := [len(each.cells) for each in options]) <= size:
            listed = every_combination(sizes)
            chances = np.ones((len(answer_model.shares), math.prod(sizes)), np.float32)
            for each, picks in zip(options, listed):
                chances *= each.chances[:, picks]
            return cls(memory, goals, posterior[0], dict(zip(names, listed)), posterior[0] @ chances, None)
        (classes,), (weights,) = draw_classes(posterior, answer_model.rarity, size)
        luck = dict(zip(memory.model.asked, _luck(len(memory.model.asked), size, answer_model.grain)))
        drawn = {name: answer_model.draw(name, classes, luck[name]) for name in names}
        return cls(memory, goals, posterior[0], drawn, weights, classes)

    @cached_property
    def costs(self) -> Array:
        """(continuations,): what it would cost to have stopped now."""
        return cost_of_change(self.memory, self.rows, self.later, self.goals)
