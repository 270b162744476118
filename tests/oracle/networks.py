"""Plain forward passes: over typed-in weights, and over the weights that training stored."""

import itertools
from typing import NamedTuple

import numpy as np

from .conditions import CODES, NA, Vague

EVEN_POINTS = 16  # over which typed-in weights average a number that is not known
LEAST_OUTPUT = 1e-12
ACTIVATIONS = {
    "relu": lambda sums: np.maximum(sums, 0),
    "tanh": np.tanh,
    "sigmoid": lambda sums: 1 / (1 + np.exp(-np.clip(sums, -500, 500))),
    "step": lambda sums: 1.0 * (sums.round(10) >= 0),
    "linear": lambda sums: sums,
    "softmax": lambda sums: np.exp(sums - sums.max()) / np.exp(sums - sums.max()).sum(),
}


class Output(NamedTuple):
    """Each array has an entry for each value."""

    outputs: np.ndarray
    chances: np.ndarray
    share_known: float  # of the inputs


def is_known(fact):
    return not isinstance(fact, Vague) and fact != NA


def input_size(keys):
    return 1 if "scale" in keys or "values" not in keys else len(keys["values"])


def typed_output(network, concepts, facts):
    """The mean over every way to fill in the unknown inputs."""
    choices = [_typed_nodes(concepts[name], facts[name]) for name in network["inputs"]]
    nodes = np.array([[node for part in choice for node in part] for choice in itertools.product(*choices)], float)
    for layer, activation in zip(network["weights"], network["activation"]):
        nodes = ACTIVATIONS[activation](nodes @ np.array(layer["matrix"]).T - layer["thresholds"])
    outputs = nodes.mean(0)
    chances = np.maximum(outputs, LEAST_OUTPUT)
    if not concepts[network["outputs"][0]].get("several"):
        chances = chances / chances.sum()
    return Output(outputs, chances, np.mean([is_known(facts[name]) for name in network["inputs"]]))


def _typed_nodes(keys, fact):
    """One input's nodes, for each answer that it could have."""
    if "scale" in keys:
        return [[CODES[fact]]] if is_known(fact) else [[code] for code in CODES.values()]
    if "values" not in keys:
        return [[fact]] if is_known(fact) else [[number] for number in _even_numbers(keys)]
    values = keys["values"]
    if fact == NA:
        return [[0] * len(values)]
    if keys.get("several"):
        return (
            [[value in fact for value in values]] if is_known(fact) else itertools.product([0, 1], repeat=len(values))
        )
    return [[value == answer for value in values] for answer in ([fact] if is_known(fact) else values)]


def _even_numbers(keys):
    low, high = keys["range"]
    if keys.get("whole"):
        return range(low, high + 1)
    return [low + (high - low) * (step + 0.5) / EVEN_POINTS for step in range(EVEN_POINTS)]


def trained_output(weights, concepts, facts):
    """For the own recipe, with one output concept. `weights` is read as plain data."""
    inputs = [_trained_nodes(each, concepts[each.concept], facts[each.concept]) for each in weights.encodings]
    outputs = [np.concatenate(inputs).astype(float)]
    known = sum(is_known(facts[each.concept]) for each in weights.encodings)
    for layer in next((each.layers for each in weights.specialists if known <= each.most_known), weights.layers):
        sums = sum(outputs[lower] @ matrix for lower, matrix in zip(layer.reads, layer.matrices)) - layer.thresholds
        outputs.append(ACTIVATIONS[layer.activation](sums))
    (head,) = weights.heads
    share_known = np.mean([is_known(facts[each.concept]) for each in weights.encodings])
    calibration, activation = weights.calibrations[head.concept], ACTIVATIONS[head.activation]
    factor = np.interp(share_known, calibration.shares, calibration.factors)
    return Output(activation(sums), activation(sums * factor), share_known)


def _trained_nodes(encoding, keys, fact):
    size = len(encoding.nodes)
    if isinstance(fact, Vague) and encoding.blank is not None:
        return encoding.blank
    if not is_known(fact):
        return np.zeros(size)
    if "values" not in keys:
        origin, slope, floor, ceiling = encoding.table
        return np.clip((fact - origin) * slope, floor, ceiling)
    if keys.get("several"):
        return [*(value in fact for value in keys["values"]), True][:size]  # a last node may say that it is known
    return encoding.table[keys["values"].index(fact)]
