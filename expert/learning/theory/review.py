"""Whether a trained network still follows each rule of the theory that it started from."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...inference.facts import Facts
from ...inference.networks.encoder import Encoder
from ...inference.networks.forward import forward
from ...inference.networks.network import CompiledNetwork
from ...knowledge.concepts import Array, Concept
from ...knowledge.encodings import Head
from ...knowledge.expressions import AtLeast, Condition, Term
from ...knowledge.networks import Network
from ...knowledge.rules import Rule
from .translation import CRISP_OMEGA, LinearForm, Translation

# The share of a rule's cases in which the network must follow it.
KEPT_FROM = 0.85  # short of 1, to allow for noise in the cases
WEAKENED_FROM = 0.35  # below this, the network goes against the rule about twice as often as with it


def review_rules(
    network: Network, concepts: Mapping[str, Concept], trained: CompiledNetwork, facts: Facts
) -> tuple[str, ...]:
    """For each rule: kept, weakened or overturned, and on what evidence.

    A rule is judged by ablation, on the cases in which the theory would say otherwise without it. Failing those, it is
    judged on all in which its condition holds.
    """
    encodings, heads = trained.weights.encodings, trained.weights.heads
    inputs = Encoder(concepts, encodings, np.float64).many(facts)  # (cases, input nodes)
    predictions = _predictions(trained, facts, len(inputs))
    theory = Translation(network, concepts, encodings, with_precedence=True)
    layer_outputs: list[Array] = []
    by_theory = forward(theory.layers(CRISP_OMEGA), inputs, layer_outputs) > 0  # (cases, output nodes)
    reviews = []
    for rule in network.theory:
        holds = _holds(theory.forms.get(rule.condition, LinearForm({})), layer_outputs)[:, None]
        ablated = Translation(network, concepts, encodings, with_precedence=True, without=rule)
        by_ablated = forward(ablated.layers(CRISP_OMEGA), inputs) > 0

        tested = holds & (by_theory != by_ablated)  # (cases, output nodes)
        expected = by_theory
        if not tested.any():
            tested = holds & _outputs_reached(rule, network.theory, heads)
            if not any(conclusion.veto for conclusion in rule.conclusions):
                expected = np.ones_like(by_theory)

        test_cases = tested.any(axis=1)
        contradicted = (tested & (predictions != expected)).any(axis=1)
        reviews.append(_review(followed=int((test_cases & ~contradicted).sum()), total=int(test_cases.sum())))
    return tuple(reviews)


def _predictions(trained: CompiledNetwork, facts: Facts, n_cases: int) -> Array:
    """(cases, output nodes): the values that the trained network gives."""
    outputs = trained.run(facts, n_cases).values()
    return np.hstack(
        [each.concept.bits(each.cells()) if each.concept.values else each.silent[:, None] for each in outputs]
    )


def _holds(condition: LinearForm, layer_outputs: Sequence[Array]) -> Array:
    """(cases,). Each layer's outputs are (cases, nodes)."""
    truth = np.full(len(layer_outputs[0]), condition.constant)
    for node, weight in condition.weights.items():
        truth += weight * layer_outputs[node.layer][:, node.place]
    return truth > 0.5


def _review(*, followed: int, total: int) -> str:
    if not total:
        return "kept: no case tests it"
    if followed >= KEPT_FROM * total:
        outcome = "kept"
    elif followed >= WEAKENED_FROM * total:
        outcome = "weakened"
    else:
        outcome = "overturned"
    return f"{outcome}: the network follows it in {followed} of {total} cases"


def _outputs_reached(rule: Rule, theory: Sequence[Rule], heads: Sequence[Head]) -> Array:
    """(output nodes,): those that a rule speaks for, directly or through terms that are not negated."""
    reached = np.zeros(heads[-1].stop, bool)
    first_node = {head.concept: head.start for head in heads}
    waiting = [rule]
    seen = {rule.name}
    while waiting:
        for conclusion in waiting.pop().conclusions:
            if conclusion.value is not None:
                reached[first_node[conclusion.concept] + conclusion.value] = True
            for other in theory:
                if other.name not in seen and _affirms(other.condition, conclusion.concept):
                    seen.add(other.name)
                    waiting.append(other)
    return reached


def _affirms(condition: Condition, term: str) -> bool:
    if isinstance(condition, AtLeast):
        return any(_affirms(part, term) for part in condition.parts)
    return condition == Term(term)
