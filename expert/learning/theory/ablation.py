"""What each rule of a theory says of some cases, when its rules are taken strictly."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...inference.networks.encoder import Encoder
from ...inference.networks.forward import forward
from ...knowledge.concepts import Array, Columns, Concept
from ...knowledge.networks import Network
from ...knowledge.rules import Rule
from ...knowledge.weights import Weights
from .translation import CRISP_OMEGA, LinearForm, Translation


class Influence(NamedTuple):
    """Both are (cases, output nodes)."""

    speaks: Array  # where the rule decides
    says: Array  # whether the case has the node's value, by the whole theory

    @property
    def cases(self) -> Array:
        """(cases,): those of which it speaks."""
        return np.asarray(self.speaks.any(axis=1))

    def only(self, where: Array) -> "Influence":
        return Influence(self.speaks & where, self.says)

    def broken_by(self, values: Array) -> Array:
        """(cases,): those whose `values`, (cases, output nodes), are not as it says."""
        return (self.speaks & (values != self.says)).any(axis=1)


class CrispTheory:
    """A network's theory, on the input and output nodes of its trained `weights`."""

    def __init__(self, network: Network, concepts: Mapping[str, Concept], weights: Weights) -> None:
        self._network, self._concepts = network, concepts
        self._encodings, self._heads = weights.encodings, weights.heads
        self._encoder = Encoder(concepts, weights.encodings, np.float64)
        self._whole = self._translated()

    def influences(self, cases: Columns) -> list[Influence]:
        """A rule decides what the theory would say otherwise without it (ablation), and what it concludes itself."""
        inputs = self._encoder.many(cases)  # (cases, input nodes)
        layer_outputs: list[Array] = []
        says = forward(self._whole.layers(CRISP_OMEGA), inputs, layer_outputs) > 0
        influences = []
        for rule in self._network.theory:
            holds = _holds(self._whole.forms.get(rule.condition, LinearForm({})), layer_outputs)
            speaks = np.zeros_like(says)
            if holds.any():
                without_it = forward(self._translated(without=rule).layers(CRISP_OMEGA), inputs[holds]) > 0
                speaks[holds] = (says[holds] != without_it) | (says[holds] & self._concluded_by(rule))
            influences.append(Influence(speaks, says))
        return influences

    def recorded(self, cases: Columns) -> tuple[Array, Array]:
        """Both are (cases, output nodes): whether a case has the node's value, and whether it records that at all."""
        goals = [self._concepts[head.concept] for head in self._heads]
        values = [goal.bits(cases[goal.name]) for goal in goals]
        known = [np.repeat(goal.known(cases[goal.name])[:, None], len(goal.values), axis=1) for goal in goals]
        return np.hstack(values), np.hstack(known)

    def _translated(self, without: Rule | None = None) -> Translation:
        return Translation(self._network, self._concepts, self._encodings, with_precedence=True, without=without)

    def _concluded_by(self, rule: Rule) -> Array:
        """(output nodes,)."""
        first_node = {head.concept: head.start for head in self._heads}
        concluded = np.zeros(self._heads[-1].stop, bool)
        for conclusion in rule.conclusions:
            if conclusion.value is not None and not conclusion.veto:
                concluded[first_node[conclusion.concept] + conclusion.value] = True
        return concluded


def _holds(condition: LinearForm, layer_outputs: Sequence[Array]) -> Array:
    """(cases,). Each layer's outputs are (cases, nodes)."""
    truth = np.full(len(layer_outputs[0]), condition.constant, float)
    for node, weight in condition.weights.items():
        truth += weight * layer_outputs[node.layer][:, node.place]
    return truth > 0.5
