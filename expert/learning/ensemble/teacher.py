"""Distillation (Hinton and others, 2015): the learner for consultations has two teachers, less noisy than one label.

One is what the other learners make of the whole case, so that a few answers foretell what all of them will say. The
other is the model of answers, whose chances on a few answers are nearly right even where a value has few cases.
"""

from collections.abc import Sequence

import numpy as np

from ...inference.networks.forward import activate, forward
from ...knowledge.activations import softmax
from ...knowledge.concepts import Array, Word
from ..answer_model import MOST_STRATA
from ..backpropagation import Layers
from .dataset import Dataset

WHOLE_CASE_SHARE = 0.8  # of a target, beside the label
COUNTS_WORTH = 80  # cases of each value; with so many, the model of answers gives half of a target


class Teacher:
    """For a stack of networks, one for each of the `training_rows`. `fold_models` give the view of whole cases."""

    def __init__(self, dataset: Dataset, fold_models: Sequence[Layers], training_rows: Sequence[Array]) -> None:
        self._targets = dataset.targets[dataset.copies.origins]  # (copies, output nodes)
        for layers, (_, held_out) in zip(fold_models, dataset.task.folds):
            copies = np.flatnonzero(np.isin(dataset.copies.origins, held_out))
            copies = copies[dataset.loss_weights(dataset.copies.origins[copies]).all(axis=1)]
            said = activate(dataset.heads, forward(layers, dataset.inputs[copies]))
            self._targets[copies] += WHOLE_CASE_SHARE * (said - self._targets[copies])
        self._counts = _Counts(dataset, training_rows) if _strata_are_outputs(dataset) else None

    def __call__(self, copies: Array, known: Array) -> Array:
        """(networks, cases, output nodes), from (networks, cases) and (networks, cases, inputs)."""
        targets = self._targets.take(copies, axis=0)
        if self._counts:
            targets += self._counts.share * (self._counts.chances(copies, known) - targets)
        return targets


def _strata_are_outputs(dataset: Dataset) -> bool:
    task, (goal, *others) = dataset.task, dataset.task.outputs
    is_one_choice = isinstance(goal, Word) and not goal.single and not others
    return is_one_choice and len(goal.values) <= MOST_STRATA and task.has_answers and not task.rule_premises


class _Counts:
    """Each network's model of answers has counted only that network's rows."""

    def __init__(self, dataset: Dataset, training_rows: Sequence[Array]) -> None:
        task, fit = dataset.task, dataset.task.answer_model
        models = [fit.parameters(without=np.setdiff1d(dataset.all_rows, rows)) for rows in training_rows]
        self.share = COUNTS_WORTH / (COUNTS_WORTH + task.cases.n / len(fit.strata))
        self._log_shares = np.log([[shares] for shares, _ in models]).astype(np.float32)  # (networks, 1, classes)
        self._log_chances = np.log([chances.T for _, chances in models])  # (networks, categories, classes)
        self._answers = fit.one_hot(fit.categories_of(dataset.copies.columns), bool)  # (copies, categories)
        self._input_of_category = np.repeat([task.network.inputs.index(name) for name in fit.names], fit.sizes)
        self._values = task.outputs[0].bits(fit.strata[fit.stratum_of_class]).astype(np.float32)  # (classes, values)

    def chances(self, copies: Array, known: Array) -> Array:
        heard = self._answers.take(copies, axis=0) & known.take(self._input_of_category, axis=-1)
        return softmax(heard.astype(np.float32) @ self._log_chances + self._log_shares) @ self._values
