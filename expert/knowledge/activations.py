"""The functions f of Oj = f(Ij − θj), and how an error passes back through each."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from .concepts import Array

ActivationName = Literal["step", "sign", "linear", "sigmoid", "tanh", "relu", "softmax"]

_ROUNDING = 1e-12  # a sum that reaches its threshold on paper reaches it here, in whatever order it was added
_ZERO = np.zeros((), np.float32)  # numpy takes an array faster than a Python number


class Activation(NamedTuple):
    apply: Callable[[Array], Array]  # may overwrite its argument
    back: Callable[[Array, Array], Array] | None  # (outputs, ∂E/∂outputs) -> ∂E/∂sums; None if it has no slope
    off: float = 0.0  # the output that means "no"; "yes" is 1
    bounded: bool = True


def sigmoid(sums: Array) -> Array:
    return np.tanh(sums * 0.5) * 0.5 + 0.5  # 1 / (1 + e^−x), in a form that cannot overflow


def softmax(sums: Array) -> Array:
    raised = np.exp(np.maximum(sums - sums.max(-1, keepdims=True), -60))  # never so small as to slow the processor
    return raised / raised.sum(-1, keepdims=True)


ACTIVATIONS: dict[str, Activation] = {
    "step": Activation(lambda sums: (sums >= -_ROUNDING).astype(sums.dtype), None),
    "sign": Activation(lambda sums: (sums >= -_ROUNDING).astype(sums.dtype) * 2 - 1, None, off=-1.0),
    "linear": Activation(lambda sums: sums, lambda out, error: error, bounded=False),
    "sigmoid": Activation(sigmoid, lambda out, error: error * out * (1 - out)),
    "tanh": Activation(np.tanh, lambda out, error: error * (1 - out * out), off=-1.0),
    "relu": Activation(
        lambda sums: np.maximum(sums, _ZERO, out=sums), lambda out, error: error * (out > 0), bounded=False
    ),
    "softmax": Activation(softmax, lambda out, error: out * (error - (error * out).sum(-1, keepdims=True))),
}
