"""What a network says of its own training cases, each through weights that were learned without it."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..cases.folds import Fold
from ..inference.facts import Facts
from ..inference.networks.network import CompiledNetwork
from ..inference.networks.output import NetworkOutput
from ..knowledge.concepts import Array, Number
from ..knowledge.weights import Weights
from .task import Task

NEVER_HELD_OUT = -1  # as the earliest cases are, in folds by time


class OutOfFold:
    """With no fold models, the network's own weights serve every case."""

    def __init__(self, network: CompiledNetwork, fold_models: Sequence[Weights], folds: Sequence[Fold], n: int) -> None:
        self.network, self.fold_models = network, fold_models
        self._fold_of = np.full(n, NEVER_HELD_OUT)
        for place, (_, test) in enumerate(folds):
            self._fold_of[test] = place

    def run(self, facts: Facts, rows: Array) -> dict[str, NetworkOutput]:
        """`facts` have a case for each of `rows`, which say what training case it comes from."""
        network = self.network
        if not self.fold_models:
            return network.run(facts, len(rows))
        sums = np.empty((len(rows), len(network.layers[-1].nodes)), network.encoder.dtype)
        for fold, weights in enumerate([network.weights, *self.fold_models], NEVER_HELD_OUT):
            own = np.flatnonzero(self._fold_of[rows] == fold)
            inputs: Facts = {each.name: facts[each.name][own] for each in network.inputs}
            sums[own] = network.sums(inputs, len(own), weights)
        return network.run(facts, len(rows), sums)


def held_out_scores(task: Task, outputs: Mapping[str, NetworkOutput], rows: Array) -> dict[str, float]:
    """By goal: the accuracy, or the mean absolute error without wild labels.

    `rows` are the task's cases among those of the outputs.
    """
    scores = {}
    held_out = np.isin(np.arange(len(rows)), np.concatenate([test for _, test in task.folds]))
    for concept in task.outputs:
        said, truth = outputs[concept.name].cells()[rows], task.cases.columns[concept.name]
        scored = held_out & concept.known(truth) & concept.known(said)
        if concept.name in task.rule_premises:
            scored &= ~task.rule_premises[concept.name].any(1)
        if scored.any():
            each = abs(said - truth) if isinstance(concept, Number) else said == truth
            scores[concept.name] = float(each[scored].mean())
    return scores
