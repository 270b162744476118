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
    raised = sums.T.copy()  # numpy reduces over the first axis many times as fast as over a short last one
    raised -= raised.max(0)
    np.exp(np.maximum(raised, -60, out=raised), out=raised)  # never so small as to slow the processor
    raised /= raised.sum(0)
    return raised.T


def _relu_back(out: Array, error: Array) -> Array:
    passed = (out > 0).astype(error.dtype)
    passed *= error
    return passed


ACTIVATIONS: dict[str, Activation] = {
    "step": Activation(lambda sums: (sums >= -_ROUNDING).astype(sums.dtype), None),
    "sign": Activation(lambda sums: (sums >= -_ROUNDING).astype(sums.dtype) * 2 - 1, None, off=-1.0),
    "linear": Activation(lambda sums: sums, lambda out, error: error, bounded=False),
    "sigmoid": Activation(sigmoid, lambda out, error: error * out * (1 - out)),
    "tanh": Activation(np.tanh, lambda out, error: error * (1 - out * out), off=-1.0),
    "relu": Activation(lambda sums: np.maximum(sums, _ZERO, out=sums), _relu_back, bounded=False),
    "softmax": Activation(softmax, lambda out, error: out * (error - (error * out).sum(-1, keepdims=True))),
}
