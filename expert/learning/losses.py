"""Loss functions, and their gradients at the output layer.

A node's *sum* is Ij − θj, its value before the activation: the logit, where the output is a chance.
"""

from collections.abc import Callable, Sequence

import numpy as np

from ..inference.networks.forward import activate
from ..knowledge.activations import ACTIVATIONS
from ..knowledge.concepts import Array
from ..knowledge.encodings import Head

LossGradient = Callable[[Array, Array], Array]  # (output sums, targets) -> ∂E/∂sums, all of one shape

MATCHED_ACTIVATIONS = ("softmax", "sigmoid", "linear")  # those that have a `matched_loss`
LEAST_EXPONENT = -60  # e to a lower power adds nothing, and may be a subnormal number, which slows the processor


def matched_loss(activation: str, sums: Array, targets: Array) -> Array:
    """(cases,), from two arrays of (cases, nodes): cross-entropy, or half the squared error of a linear output."""
    if activation == "softmax":
        greatest = sums.max(axis=1)
        shifted = np.maximum(sums - greatest[:, None], LEAST_EXPONENT)
        log_sum_exp = np.log(np.exp(shifted).sum(axis=1)) + greatest
        return log_sum_exp - (sums * targets).sum(axis=1)
    if activation == "sigmoid":
        return (np.logaddexp(0, sums) - sums * targets).sum(axis=1)
    return ((sums - targets) ** 2 / 2).sum(axis=1)


def residual_gradient(heads: Sequence[Head]) -> LossGradient:
    """O − t: the gradient of each head's `matched_loss`, and also the perceptron's rule."""

    def gradient(sums: Array, targets: Array) -> Array:
        return np.subtract(activate(heads, sums), targets, order="C")

    return gradient


def squared_error_gradient(heads: Sequence[Head]) -> LossGradient:
    """The gradient of ½Σ(t − O)². An activation with no derivative is left out, as in Widrow and Hoff's rule."""

    def of_head(head: Head, sums: Array, targets: Array) -> Array:
        activation = ACTIVATIONS[head.activation]
        if activation.back is None:
            return sums - targets
        outputs = activation.apply(sums)
        return activation.back(outputs, outputs - targets)

    def gradient(sums: Array, targets: Array) -> Array:
        if len(heads) == 1:  # spares a copy at every step
            return of_head(heads[0], sums, targets)
        parts = [of_head(head, sums[..., head.nodes], targets[..., head.nodes]) for head in heads]
        return np.concatenate(parts, axis=-1)

    return gradient


def hebbian_gradient(sums: Array, targets: Array) -> Array:
    """−t: Hebb's rule joins an input to its target, whatever the output was."""
    return np.broadcast_to(-targets, sums.shape).copy()
