"""Fault injection: the test cases with answers withheld or corrupted, and the networks with nodes knocked out."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ...inference.engine import Engine
from ...knowledge.answers import Answers
from ...knowledge.weights import Layer

SHARES = (0.1, 0.2, 0.3, 0.5)  # from a slip to half of everything: enough points to draw the decline


class Fault(NamedTuple):
    kind: str  # withheld, corrupted or knocked_out
    share: float  # of the answers, or of the hidden nodes


def injected(engine: Engine, answers: Answers, random: np.random.Generator) -> Iterator[tuple[Fault, Engine, Answers]]:
    """Each fault, with the engine and the answers that have it. A corrupted answer is another case's."""
    concepts = engine.model.concepts
    networks = engine.training.weights
    has_hidden_nodes = any(len(weights.layers) > 1 for weights in networks.values())
    for share in SHARES:
        hit = {name: random.random(answers.n) < share for name in answers.columns}
        withheld = {name: (cases, concepts[name].marks.unknown) for name, cases in hit.items()}
        corrupted = {name: (cases, random.permutation(answers.columns[name])) for name, cases in hit.items()}
        yield Fault("withheld", share), engine, answers.changed(concepts, withheld)
        yield Fault("corrupted", share), engine, answers.changed(concepts, corrupted)
        if has_hidden_nodes:
            damaged = {name: each.with_layers(partial(_knocked_out, share, random)) for name, each in networks.items()}
            training = replace(engine.training, weights=damaged)
            yield Fault("knocked_out", share), Engine(engine.model, training), answers


def _knocked_out(share: float, random: np.random.Generator, layers: tuple[Layer, ...]) -> tuple[Layer, ...]:
    """The layers with a share of their hidden nodes giving 0."""
    every_input = np.ones(1, bool)
    alive = [every_input, *(random.random(len(layer.nodes)) >= share for layer in layers)]
    damaged = []
    for layer in layers:
        matrices = (matrix * alive[lower][:, None] for lower, matrix in zip(layer.reads, layer.matrices))
        damaged.append(replace(layer, matrices=tuple(matrices)))
    return tuple(damaged)
