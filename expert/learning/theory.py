"""Rough rules as weights, after Towell and Shavlik's KBANN (1994).

Each condition becomes a node with weight ω on each of its parts, and threshold ω(n − ½) where it needs n of them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..inference.networks.forward import forward
from ..inference.rules.compiler import Compiler
from ..inference.rules.rulebook import limits_in
from ..knowledge.concepts import Array, Concept, Several, Word
from ..knowledge.encodings import Encoding, Head, known_node, one_node_a_value, output_nodes, ramps, step_above
from ..knowledge.expressions import AtLeast, Compare, Condition, Has, Is, Not, Term, all_of, any_of, concepts_in
from ..knowledge.networks import Network
from ..knowledge.rules import Rule, term_depths
from ..knowledge.weights import Layer

FIRM = 40.0  # the ω at which a node is off or on to nine places

Node = tuple[int, int]  # a layer, and a place in it
Form = tuple[dict[Node, float], float]  # weights and a constant, whose sum is 1 where a condition holds and else 0


def with_tests(encoding: Encoding, concept: Concept, theory: Sequence[Rule]) -> Encoding:
    """The encoding, with the nodes that make each of the theory's tests on this concept a sum of nodes."""
    if not any(concept.name in rule.reads for rule in theory) or isinstance(concept, Several):
        return encoding
    if isinstance(concept, Word):
        extra = one_node_a_value(concept)
    else:
        limits = limits_in([rule.condition for rule in theory], concept.name)
        extra = ramps(
            concept, [step_above(concept, limit, inclusive) for limit in limits for inclusive in (True, False)]
        )
    new = [place for place, node in enumerate(extra.nodes) if node not in encoding.nodes]
    return Encoding(
        concept.name,
        (*encoding.nodes, *(extra.nodes[place] for place in new)),
        np.hstack([encoding.table, extra.table[:, new]]),
    )


@dataclass
class _Unit:
    name: str
    form: Form  # its sum, before ω


class Translation:
    """`exact` also wires in that an earlier rule overrules a later one, and that a veto overrules both."""

    def __init__(
        self,
        network: Network,
        concepts: Mapping[str, Concept],
        encodings: Sequence[Encoding],
        exact: bool = False,
        without: Rule | None = None,
    ) -> None:
        self.network, self.concepts = network, concepts
        self.inputs = {node: (0, place) for place, node in enumerate(node for each in encodings for node in each.nodes)}
        self.levels: list[list[_Unit]] = []
        self.forms: dict[Condition, Form] = {}
        rules = [rule for rule in network.theory if rule is not without]
        for term in term_depths(network.theory):
            bodies = [
                rule for rule in rules if any(each.concept == term and each.value is None for each in rule.conclusions)
            ]
            parts = [self.form(rule.condition, term if len(bodies) == 1 else rule.name) for rule in bodies]
            self.forms[Term(term)] = parts[0] if len(parts) == 1 else self.unit(term, parts, 1)
        self.outputs = [form for name in network.outputs for form in self._output(concepts[name], rules, exact)]

    def unit(self, name: str, parts: Sequence[Form], n: int) -> Form:
        weights, constant = _added(parts)
        level = max((layer for layer, _ in weights), default=0)
        self.levels += [[] for _ in range(level + 1 - len(self.levels))]
        self.levels[level].append(_Unit(name, (weights, constant - n + 0.5)))
        return {(level + 1, len(self.levels[level]) - 1): 1.0}, 0.0

    def form(self, condition: Condition, name: str) -> Form:
        if condition not in self.forms:
            self.forms[condition] = self._form(condition, name)
        return self.forms[condition]

    def _form(self, condition: Condition, name: str) -> Form:
        match condition:
            case AtLeast(n, parts):
                return self.unit(name, [self.form(part, f"{name}.{place}") for place, part in enumerate(parts, 1)], n)
            case Not(part):
                return _added([self.form(part, name)], -1, 1)
            case Is(concept, values):
                return {self.inputs[f"{concept}={self.concepts[concept].names[value]}"]: 1.0 for value in values}, 0.0
            case Has(concept, value, present):
                has = {self.inputs[f"{concept}={self.concepts[concept].names[value]}"]: 1.0}, 0.0
                return has if present else _added([has], -1, 1)
        assert isinstance(condition, Compare)
        return self._comparison(condition, self.concepts[concepts_in(condition)[0]])

    def _comparison(self, test: Compare, concept: Concept) -> Form:
        holds = Compiler(self.concepts).test(test)
        if isinstance(concept, Word):
            values = np.flatnonzero(holds({concept.name: np.arange(len(concept.values))}, False)[0])
            return self._form(Is(concept.name, frozenset(values.tolist())), "")
        (limit,) = limits_in([test], concept.name)
        below, at, above = holds({concept.name: limit + np.array([-1, 0, 1]) * (abs(limit) + 1)}, False)[0] * 1.0
        reached, passed = (self.inputs[step_above(concept, limit, inclusive)[0]] for inclusive in (True, False))
        known = self.inputs.get(known_node(concept))  # where there is such a node, an unknown number passes no test
        weights = {reached: at - below, passed: above - at} | ({known: below} if known else {})
        return {node: weight for node, weight in weights.items() if weight}, 0.0 if known else below

    def _output(self, concept: Concept, rules: Sequence[Rule], exact: bool) -> list[Form]:
        said = [
            (rule, each)
            for rule in rules
            for each in rule.conclusions
            if each.concept == concept.name and each.value is not None
        ]
        ayes, noes = ([(rule, each.value) for rule, each in said if each.veto == veto] for veto in (False, True))

        def unvetoed(rule: Rule, value: int | None) -> Condition:
            return all_of(
                rule.condition, *(Not(veto.condition) for veto, against in noes if against == value and exact)
            )

        fired: list[list[Form]] = [[] for _ in concept.values]
        for place, (rule, value) in enumerate(ayes):
            earlier = [
                unvetoed(*each) for each in ayes[:place] if each[1] != value and exact and isinstance(concept, Word)
            ]
            condition = all_of(unvetoed(rule, value), *([Not(any_of(*earlier))] if earlier else []))
            fired[value or 0].append(self.form(condition, rule.name))
        sums = [_added(forms, 1, -0.5) for forms in fired]
        # The one value that no rule concludes is what is left when none holds.
        if isinstance(concept, Word) and len(rest := [value for value, forms in enumerate(fired) if not forms]) == 1:
            sums[rest[0]] = _added([form for forms in fired for form in forms], -1, 0.5)
        for rule, value in noes:
            sums[value or 0] = _added([sums[value or 0], _added([self.form(rule.condition, rule.name)], -1)])
        return sums

    def layers(self, omega: float, output_omega: float | None = None) -> list[Layer]:
        """Each layer reads the inputs, and each layer in which it has a part."""
        sizes = [len(self.inputs), *map(len, self.levels)]
        names = [node for name in self.network.outputs for node in output_nodes(self.concepts[name])]
        layers: list[Layer] = []
        for units in (*self.levels, list(map(_Unit, names, self.outputs))):
            scale = omega if len(layers) < len(self.levels) else output_omega or omega
            reads = sorted({0, *(layer for unit in units for layer, _ in unit.form[0])})
            matrices = {layer: np.zeros((sizes[layer], len(units))) for layer in reads}
            for column, unit in enumerate(units):
                for (layer, row), weight in unit.form[0].items():
                    matrices[layer][row, column] = scale * weight
            thresholds = np.array([-scale * unit.form[1] for unit in units])
            layers.append(
                Layer(tuple(unit.name for unit in units), tuple(reads), tuple(matrices.values()), thresholds, "sigmoid")
            )
        return layers


def _added(forms: Sequence[Form], factor: float = 1, constant: float = 0) -> Form:
    weights: dict[Node, float] = {}
    for form, offset in forms:
        constant += factor * offset
        for node, weight in form.items():
            weights[node] = weights.get(node, 0) + factor * weight
    return weights, constant


def loosened(layers: Sequence[Layer], inputs: Array, share: float) -> list[Layer]:
    """Lowers the threshold of each node that fires on less than this share of the cases.

    A rule that is too strict, and that hardly any case meets in full, then counts how nearly it is met.
    """
    layers = list(layers)
    for level, layer in enumerate(layers[:-1] if share else ()):
        reached = np.quantile(forward(layers[: level + 1], inputs), 1 - share, axis=0)
        layers[level] = replace(layer, thresholds=layer.thresholds + np.minimum(reached, 0))
    return layers


def with_free_nodes(
    layers: Sequence[Layer], free: Sequence[tuple[str, ...]], random: np.random.Generator
) -> list[Layer]:
    """Adds layers of nodes that start with no meaning, and with no say in the outputs."""
    *hidden, last = layers
    lower, size = 0, len(last.matrices[0])
    for nodes in free:
        matrix = random.normal(0, size**-0.5, (size, len(nodes)))
        hidden.append(Layer(nodes, (lower,), (matrix,), np.zeros(len(nodes)), "sigmoid"))
        lower, size = len(hidden), len(nodes)
    if free:
        last = replace(last, reads=(*last.reads, lower), matrices=(*last.matrices, np.zeros((size, len(last.nodes)))))
    return [*hidden, last]


def fates(
    network: Network,
    concepts: Mapping[str, Concept],
    encodings: Sequence[Encoding],
    heads: Sequence[Head],
    inputs: Array,
    concluded: Array,
) -> tuple[str, ...]:
    """What the cases made of each rule. `concluded` is (cases, outputs): what the trained network says.

    A rule is judged on the cases in which the theory would say otherwise without it; failing those, on the ones in
    which its condition holds and the theory concludes something.
    """
    whole = Translation(network, concepts, encodings, exact=True)
    outputs: list[Array] = []
    said = forward(whole.layers(FIRM), inputs, outputs) > 0
    found = []
    for rule in network.theory:
        weights, constant = whole.forms.get(rule.condition, ({}, 0))
        sums = sum(
            (weight * outputs[layer][:, place] for (layer, place), weight in weights.items()),
            np.full(len(said), constant),
        )
        holds = (sums > 0.5)[:, None]
        telling = holds & (
            said != (forward(Translation(network, concepts, encodings, True, rule).layers(FIRM), inputs) > 0)
        )
        agrees = concluded == said
        if not telling.any():
            telling = holds & _reached(rule, network, concepts, heads)
            agrees = concluded == (said | (not any(each.veto for each in rule.conclusions)))
        cases = telling.any(1)
        upheld, total = int((agrees | ~telling).all(1)[cases].sum()), int(cases.sum())
        fate = "kept" if upheld >= 0.85 * total else "weakened" if upheld >= 0.35 * total else "overturned"
        found.append(
            f"{fate}: the network follows it in {upheld} of {total} cases" if total else "kept: no case tests it"
        )
    return tuple(found)


def _reached(rule: Rule, network: Network, concepts: Mapping[str, Concept], heads: Sequence[Head]) -> Array:
    """The output nodes that a rule speaks for, directly or through terms that are not negated."""
    reached = np.zeros(heads[-1].stop, bool)
    starts = {head.concept: head.start for head in heads}
    waiting, seen = [rule], {rule.name}
    while waiting:
        for each in waiting.pop().conclusions:
            if each.value is not None:
                reached[starts[each.concept] + each.value] = True
            users = [
                other for other in network.theory if other.name not in seen and _affirms(other.condition, each.concept)
            ]
            seen |= {other.name for other in users}
            waiting += users
    return reached


def _affirms(condition: Condition, term: str) -> bool:
    return condition == Term(term) or (
        isinstance(condition, AtLeast) and any(_affirms(part, term) for part in condition.parts)
    )
