"""Weighing networks against each other on held-out cases, and folding them into one set of matrices."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..knowledge.activations import ACTIVATIONS
from ..knowledge.concepts import Array
from ..knowledge.weights import Calibration, Layer


def loss(activation: str, sums: Array, targets: Array) -> Array:
    """(cases,): cross-entropy, or half the squared error of an amount."""
    if activation == "softmax":
        top = sums.max(1)
        return np.log(np.exp(np.maximum(sums - top[:, None], -60)).sum(1)) + top - (sums * targets).sum(1)
    return (np.logaddexp(0, sums) - sums * targets if activation == "sigmoid" else (sums - targets) ** 2 / 2).sum(1)


def factors(activation: str, terms: Array, targets: Array, weights: Array, prior: Array, pull: Array) -> Array:
    """The factors, none negative, that make a sum of `terms` (terms, cases, nodes) fit best, by Newton's method.

    `pull` is the matrix of a quadratic penalty on their distance from `prior`.
    """
    terms = terms.astype(float)

    def objective(at: Array) -> float:
        return float(
            loss(activation, np.tensordot(at, terms, 1), targets) @ weights + (at - prior) @ pull @ (at - prior) / 2
        )

    found, least = prior, objective(prior)
    for _ in range(12):
        outputs = ACTIVATIONS[activation].apply(np.tensordot(found, terms, 1))
        slope = terms.reshape(len(terms), -1) @ ((outputs - targets) * weights[:, None]).ravel() + pull @ (
            found - prior
        )
        centred = terms - np.einsum("tck,ck->tc", terms, outputs)[..., None] if activation == "softmax" else terms
        bend = {"softmax": outputs, "sigmoid": outputs * (1 - outputs)}.get(activation, np.ones(1)) * weights[:, None]
        curve = (centred * bend).reshape(len(terms), -1) @ centred.reshape(len(terms), -1).T + pull
        free, step = (found > 0) | (slope < 0), np.zeros(len(found))
        step[free] = np.linalg.solve(curve[np.ix_(free, free)], slope[free])
        trials = (np.maximum(found - step * size, 0) for size in (1, 0.5, 0.2, 0.05))
        better = next(((at, value) for at in trials if (value := objective(at)) < least), None)
        if better is None:
            break
        gain, (found, least) = least - better[1], better
        if gain < 0.05:
            break
    return found


def calibration(
    activation: str, sums: Array, targets: Array, weights: Array, shares: Array, inputs: int
) -> Calibration:
    """A temperature that varies with the share of the answers that is known."""
    knots = np.linspace(0, 1, min(inputs, 5) + 1)
    tents = np.array([np.interp(shares, knots, row) for row in np.eye(len(knots))])
    steps = np.diff(np.eye(len(knots)), axis=0)
    pull = 1.0 * np.eye(len(knots)) + 8.0 * steps.T @ steps
    return Calibration(
        knots,
        np.maximum(factors(activation, tents[..., None] * sums, targets, weights, np.ones(len(knots)), pull), 0.02),
    )


def merged(parts: Sequence[tuple[Sequence[Layer], Array]]) -> tuple[Layer, ...]:
    """One network whose output sums are those of these, each times its (outputs,) factors.

    Plain hidden layers of one kind stand side by side as one wider layer. Any others keep their own.
    """
    plain = [layers[0] for layers, _ in parts if _plain(layers)]
    hidden: list[Layer] = []
    feeds: dict[int, Any] = {}
    for layers, factor in parts:
        if _plain(layers):
            continue
        moved = [0, *range(len(hidden) + 1, len(hidden) + len(layers))]
        hidden += [replace(layer, reads=tuple(moved[lower] for lower in layer.reads)) for layer in layers[:-1]]
        for lower, matrix in zip(layers[-1].reads, layers[-1].matrices):
            feeds[moved[lower]] = feeds.get(moved[lower], 0) + matrix * factor
    if plain:
        matrix, thresholds = (
            np.hstack([each.matrices[0] for each in plain]),
            np.concatenate([each.thresholds for each in plain]),
        )
        outgoing = np.vstack([layers[-1].matrices[0] * factor for layers, factor in parts if _plain(layers)])
        sway = np.linalg.norm(matrix, axis=0) * np.linalg.norm(outgoing, axis=1)
        alive = sway >= sway.max() * 1e-4  # weight decay leaves many nodes with nothing to say
        constant = np.maximum(-thresholds[~alive], 0) @ outgoing[~alive]
        named = sum(name[0] == "h" and name[1:].isdigit() for layer in hidden for name in layer.nodes)
        nodes = tuple(f"h{named + place + 1}" for place in range(alive.sum()))
        hidden.append(Layer(nodes, (0,), (np.ascontiguousarray(matrix[:, alive]),), thresholds[alive], "relu"))
        feeds[len(hidden)] = outgoing[alive]
    offsets = sum(layers[-1].thresholds * factor for layers, factor in parts) - (constant if plain else 0)
    matrices = tuple(feeds[lower].astype(np.float32) for lower in sorted(feeds))
    return *hidden, replace(
        parts[0][0][-1], reads=tuple(sorted(feeds)), matrices=matrices, thresholds=np.asarray(offsets, np.float32)
    )


def _plain(layers: Sequence[Layer]) -> bool:
    return len(layers) == 2 and layers[0].activation == "relu" and layers[1].reads == (1,)
