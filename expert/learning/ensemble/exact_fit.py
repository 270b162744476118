"""A table that is tiny, or lists every possible case, is meant as it stands. Holding cases out of it misleads: each
row of XOR is the opposite of what the other three suggest.
"""

import math
from collections.abc import Sequence

import numpy as np

from ...inference.networks.forward import forward
from ...knowledge.concepts import Array, Word
from ...knowledge.encodings import Head
from ...knowledge.weights import LEAST_CASES_TO_CALIBRATE, Layer
from .base_learners import train_base_learner
from .dataset import Dataset
from .hyperparameters import EXACT
from .merging import WeightedNetwork, merge

SHARES = np.linspace(0.1, 1, 10)  # of the exact learner, in the order in which they are tried
LEAST_MARGIN = 0.5  # by which a right value's sum must lead


def fitting_every_case(dataset: Dataset, layers: tuple[Layer, ...]) -> tuple[Layer, ...]:
    """The layers, with as little of an exact learner mixed in as makes each case right, if that can be done."""
    task = dataset.task
    is_as_it_stands = task.cases.n < LEAST_CASES_TO_CALIBRATE or _lists_every_case(dataset)
    if not is_as_it_stands or task.network.theory or any(head.activation == "linear" for head in dataset.heads):
        return layers
    own_sums = forward(layers, dataset.inputs)
    if _fits(dataset, own_sums):
        return layers
    (as_trained,), _ = train_base_learner(dataset, EXACT, [dataset.all_rows])
    exact = dataset.view(EXACT.detail).on_input_nodes(as_trained)
    exact_sums, each_node = forward(exact, dataset.inputs), np.ones(own_sums.shape[1])
    for share in SHARES:
        if _fits(dataset, (1 - share) * own_sums + share * exact_sums):
            return merge([WeightedNetwork(layers, (1 - share) * each_node), WeightedNetwork(exact, share * each_node)])
    return layers


def _lists_every_case(dataset: Dataset) -> bool:
    """Each once, so that there is no noise to be seen in it."""
    inputs, n = dataset.task.inputs, dataset.task.cases.n
    if not all(isinstance(each, Word) for each in inputs) or math.prod(len(each.values) for each in inputs) != n:
        return False
    return len(np.unique(dataset.inputs[:n], axis=0)) == n


def _fits(dataset: Dataset, sums: Array) -> bool:
    """`sums` is (copies, output nodes)."""
    origins = dataset.copies.origins
    margins = _margins(dataset.heads, sums, dataset.targets[origins])
    return bool((margins[dataset.loss_weights(origins) > 0] >= LEAST_MARGIN).all())


def _margins(heads: Sequence[Head], sums: Array, targets: Array) -> Array:
    """(cases, output nodes): how far each sum is on the right side of its rival, or of 0."""
    margins = sums * (2 * targets - 1)
    for head in (each for each in heads if each.reading == "best"):
        own, is_right = sums[:, head.nodes], targets[:, head.nodes] > 0
        margins[:, head.nodes] = np.where(is_right, np.inf, (own * is_right).sum(axis=1, keepdims=True) - own)
    return margins
