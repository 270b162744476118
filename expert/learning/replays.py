"""Past cases replayed as consultations, all at once, to show which few answers a real consultation would have.

Each question is the one that tells most of the strata for its cost, by the model of answers alone. That is near what
`consult` asks, and needs no network. A question depends only on the answers before it, so that knowing which were
asked tells nothing more of the goal.
"""

from itertools import pairwise

import numpy as np

from ..inference.consultation.information import entropy
from ..knowledge.activations import softmax
from ..knowledge.concepts import Array
from .answer_model import AnswerModelFit
from .imputation import Imputations
from .task import Task

MOST_QUESTIONS = 16  # few consultations are longer
NOT_GIVEN = 255  # the turn of an answer that never came
CANNOT_SAY = 0.05  # the share of the questions that go unanswered
WAVERING = 0.25  # the spread of a random factor on each question's worth, on a log scale, so that near ties go each way
LEAST_MASS = 0.01  # of a stratum that is still in play
LEAST_COST = 1e-9
BLOCK = 1024  # cases at a time


def turns(task: Task, copies: Imputations) -> Array:
    """(copies, inputs): when each answer is given, from 0. A case is replayed by a model that has not counted it."""
    found = np.full((len(copies.origins), len(task.inputs)), NOT_GIVEN, np.uint8)
    if not task.has_answers:
        return found
    fit = task.answer_model
    categories = fit.categories_of(copies.columns)
    modelled = [task.network.inputs.index(name) for name in fit.names]
    costs = np.array([task.concepts[name].cost for name in fit.names])
    held_out = [test for _, test in task.folds]
    never_held_out = np.setdiff1d(copies.origins, np.concatenate([np.empty(0, int), *held_out]))
    for cases, without in [*zip(held_out, held_out), (never_held_out, None)]:
        if (rows := np.flatnonzero(np.isin(copies.origins, cases))).size:
            questioner = Questioner(fit, costs, without)
            for block in np.split(rows, range(BLOCK, len(rows), BLOCK)):
                found[block[:, None], modelled] = questioner.turns(categories[block], task.random, CANNOT_SAY)
    return found


class Questioner:
    """`without` are the rows of the cases that its model leaves out."""

    def __init__(self, fit: AnswerModelFit, costs: Array, without: Array | None) -> None:
        shares, self.chances = fit.parameters(without)  # (classes,) and (classes, categories)
        self.starts, self.costs = fit.starts, np.maximum(costs, LEAST_COST)
        self.log_shares = np.log(shares).astype(np.float32)
        self.log_chances = np.pad(np.log(self.chances.T), ((0, 1), (0, 0)))  # (categories and none, classes)
        self.strata = [slice(*ends) for ends in pairwise([*fit.first_classes, len(shares)])]  # each one's classes
        self.class_entropies = self._entropies(self.chances)  # (classes, concepts)

    def _entropies(self, chances: Array) -> Array:
        return np.add.reduceat(entropy(chances), self.starts, axis=1)

    def _information(self, posterior: Array) -> Array:
        """(cases, concepts): each answer's entropy, less what would be left of it if the stratum were known."""
        left_over = (
            posterior @ self.class_entropies
        )  # exact for a stratum of one class, and will do for an unlikely one
        for classes in (each for each in self.strata if each.stop - each.start > 1):
            masses = posterior[:, classes].sum(axis=1, keepdims=True)
            rows = np.flatnonzero(masses > LEAST_MASS)
            own, masses = posterior[rows, classes], masses[rows]
            exact = masses * self._entropies(own / masses @ self.chances[classes])
            left_over[rows] += exact - own @ self.class_entropies[classes]
        return self._entropies(posterior @ self.chances) - left_over

    def turns(self, categories: Array, random: np.random.Generator, cannot_say: float = 0) -> Array:
        cases, none = np.arange(len(categories)), len(self.log_chances) - 1
        found = np.full(categories.shape, NOT_GIVEN, np.uint8)
        asked = np.zeros(categories.shape, bool)
        logs = np.tile(self.log_shares, (len(cases), 1))
        appeal = random.lognormal(0, WAVERING, categories.shape) / self.costs
        for turn in range(min(MOST_QUESTIONS, categories.shape[1])):
            worth = self._information(softmax(logs)) * appeal
            questions = np.where(asked, -np.inf, worth).argmax(axis=1)
            answered = random.random(len(cases)) >= cannot_say
            asked[cases, questions] = True
            found[cases, questions] = np.where(answered, turn, NOT_GIVEN)
            logs += self.log_chances[np.where(answered, categories[cases, questions], none)]
        return found
