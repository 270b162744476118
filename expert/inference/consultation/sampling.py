"""How a half-told case might go on: a fixed sample of its continuations, drawn from the model of answers."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from ...knowledge.activations import softmax
from ...knowledge.concepts import Array
from ..answer_model import strata
from ..sameness import cost_of_change
from ..working_memory import WorkingMemory

DRAWS = 384
_FLATTENING = 4  # of the posterior, where it shares out a value that it finds all but impossible
_TINY = 1e-9


def class_posterior(memory: WorkingMemory, unsaid: Mapping[str, Array | bool]) -> Array:
    """(cases, classes). `unsaid` marks the answers that were asked for, and could not be given."""
    logs = memory.engine.answer_model.log_posterior(memory.cells, memory.answers, unsaid)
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
    share_of_value = within / (within @ (classes.values[:, None] == classes.values))
    both = posterior + share_of_value * chances[:, values] * (classes.values >= 0)
    return both / both.sum(1, keepdims=True)


@lru_cache(16)
def _luck(questions: int, grain: int) -> Array:
    """(questions, DRAWS): fixed draws, spread evenly, so that a consultation depends on its answers alone."""
    random = np.random.default_rng(0)
    draws = [random.permutation(DRAWS) + random.random(DRAWS) for _ in range(questions)]
    return (np.array(draws) * grain / DRAWS).astype(int)


class Sample:
    """The ways in which the questions `names` of one case might turn out.

    Without `blanks`, each has an answer in every draw, though the cases often left it blank.
    """

    def __init__(
        self,
        memory: WorkingMemory,
        unsaid: Sequence[str],
        names: Sequence[str],
        goals: Sequence[str],
        blanks: bool = True,
    ) -> None:
        self.memory, self.goals, self.answer_model = memory, goals, memory.engine.answer_model
        self.posterior = class_posterior(memory, dict.fromkeys(unsaid, True))[0]
        flattened = np.sqrt(self.posterior)  # unlikely classes are what changes a verdict
        favoured = flattened / flattened.sum()
        classes = np.searchsorted(favoured.cumsum()[:-1], strata(DRAWS))
        self.weights = (self.posterior / np.maximum(np.bincount(classes, minlength=len(favoured)), 1))[classes]
        self.weights /= self.weights.sum()
        luck = dict(zip(memory.model.asked, _luck(len(memory.model.asked), self.answer_model.grain)))
        self.picks = {name: self._picks(name, classes, luck[name], blanks) for name in names}
        further = {name: self.answer_model.options(name).cells.take(picks) for name, picks in self.picks.items()}
        rows = np.zeros(DRAWS, np.intp)
        self.later = memory.continued(rows, further)
        self.costs = cost_of_change(memory, rows, self.later, goals)

    def _picks(self, name: str, classes: Array, luck: Array, blanks: bool) -> Array:
        picks = self.answer_model.draw(name, classes, luck)
        if blanks or not self.answer_model.has_learned(name):
            return picks
        blank = len(self.answer_model.options(name).cells) - 1
        return np.where(picks == blank, luck % blank, picks)

    @property
    def risk(self) -> float:
        """The chance that the verdict changes, each change weighed by its cost."""
        classes = self.memory.engine.training.latent_classes
        return float(self.weights @ self.costs) * (classes.risk_factor if classes else 1)
