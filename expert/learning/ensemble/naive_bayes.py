"""Naive Bayes as one linear layer. Its weights come from counts, and an unknown answer simply adds nothing."""

import numpy as np

from ...knowledge.concepts import Array
from ...knowledge.encodings import output_nodes
from ...knowledge.weights import Layer
from ..backpropagation import INPUT_LAYER, Layers
from ..task import head_sizes
from .dataset import Dataset

PSEUDOCOUNT = 0.5  # for each bin and each class, as in Jeffreys's prior
RIDGE = 1e-3  # keeps the least squares solvable where a concept's nodes are collinear


def fit_naive_bayes(dataset: Dataset, rows: Array) -> Layers:
    """A softmax's nodes get log-probabilities, and those of several values get log-odds. Amounts get 0."""
    heads = dataset.heads
    is_binary = np.repeat([head.reading == "each" for head in heads], head_sizes(heads))  # (output nodes,)
    is_amount = np.repeat([head.activation == "linear" for head in heads], head_sizes(heads))

    # Each is (cases, output nodes), and 0 outside the rows.
    case_weights = np.zeros_like(dataset.labelled)
    case_weights[rows] = dataset.loss_weights(rows)
    positives = dataset.targets * case_weights
    negatives = (1 - dataset.targets) * case_weights
    positives[:, is_amount] = negatives[:, is_amount] = 0

    matrix = np.zeros((dataset.encoder.size, len(is_amount)))
    for concept, bins, nodes in zip(dataset.task.inputs, dataset.bins, dataset.encoder.slices):
        evidence = _log_likelihood_ratios(bins.T @ positives)  # (bins, output nodes)
        if is_binary.any():
            evidence = np.where(is_binary, evidence - _log_likelihood_ratios(bins.T @ negatives), evidence)
        answered = concept.known(dataset.task.cases.columns[concept.name])[:, None]
        matrix[nodes] = _least_squares(dataset.inputs[: len(bins), nodes] * answered, bins, evidence)

    log_rest = np.where(is_binary, np.log(negatives.sum(axis=0) + PSEUDOCOUNT), np.log(len(rows)))
    log_prior = np.log(positives.sum(axis=0) + PSEUDOCOUNT) - log_rest
    layer = Layer(
        nodes=tuple(node for concept in dataset.task.outputs for node in output_nodes(concept)),
        reads=(INPUT_LAYER,),
        matrices=(np.where(is_amount, 0, matrix).astype(np.float32),),
        thresholds=np.where(is_amount, 0, -log_prior).astype(np.float32),
        activation=heads[0].activation,
    )
    return [layer]


def _log_likelihood_ratios(counts: Array) -> Array:
    """log P(bin | class) / P(bin), from counts of (bins, classes). Each class is smoothed towards all of them."""
    bins = len(counts)
    marginal = (counts.sum(axis=1, keepdims=True) + 1) / (counts.sum() + bins)
    prior_cases = PSEUDOCOUNT * bins
    conditional = (counts + prior_cases * marginal) / (counts.sum(axis=0) + prior_cases)
    return np.log(conditional / marginal)


def _least_squares(inputs: Array, bins: Array, evidence: Array) -> Array:
    """(its nodes, output nodes): the weights on a concept's nodes that come nearest to each case's evidence."""
    gram = (inputs.T @ inputs).astype(float)
    return np.linalg.solve(gram + RIDGE * np.eye(len(gram)), inputs.T @ bins @ evidence)
