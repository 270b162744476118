"""A theory's rules as layers of sigmoid nodes.

Each condition becomes a node with weight ω on each of its parts, and threshold ω(n − ½) where it needs n of them.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...inference.rules.compiler import Compiler
from ...knowledge.concepts import Concept, Several, Word
from ...knowledge.encodings import Encoding, known_node, one_node_a_value, output_nodes, ramps, step_above
from ...knowledge.expressions import (
    AtLeast,
    Compare,
    Condition,
    Has,
    Is,
    Not,
    Term,
    all_of,
    any_of,
    concepts_in,
    limits_in,
)
from ...knowledge.networks import Network
from ...knowledge.rules import Rule, term_depths
from ...knowledge.weights import Layer
from ..backpropagation import INPUT_LAYER

CRISP_OMEGA = 40.0  # the ω at which a node is off or on to nine places


class Node(NamedTuple):
    layer: int  # as in `Layer.reads`
    place: int


class LinearForm(NamedTuple):
    """A weighted sum of nodes, plus a constant. The form of a condition is 1 where it holds, and else 0."""

    weights: Mapping[Node, float]
    constant: float = 0.0


class _Unit(NamedTuple):
    name: str
    form: LinearForm  # its sum Ij − θj, before it is multiplied by ω


class ValueRule(NamedTuple):
    """A rule, with a value that it concludes or vetoes."""

    rule: Rule
    value: int


def with_theory_nodes(encoding: Encoding, concept: Concept, theory: Sequence[Rule]) -> Encoding:
    """The encoding, followed by the nodes that make each of the theory's tests on this concept a linear form."""
    tested = any(concept.name in rule.reads for rule in theory)
    if not tested or isinstance(concept, Several):  # which has a node for each value already
        return encoding
    if isinstance(concept, Word):
        needed = one_node_a_value(concept)
    else:
        limits = limits_in([rule.condition for rule in theory], concept.name)
        steps = [step_above(concept, limit, inclusive) for limit in limits for inclusive in (True, False)]
        needed = ramps(concept, steps)
    missing = [place for place, node in enumerate(needed.nodes) if node not in encoding.nodes]
    return Encoding(
        concept.name,
        nodes=(*encoding.nodes, *(needed.nodes[place] for place in missing)),
        table=np.hstack([encoding.table, needed.table[:, missing]]),
    )


class Translation:
    """The nodes of a network's theory, or of that theory `without` one rule.

    `with_precedence` also wires in that an earlier rule overrules a later one, and that a veto overrules both.
    """

    def __init__(
        self,
        network: Network,
        concepts: Mapping[str, Concept],
        encodings: Sequence[Encoding],
        *,
        with_precedence: bool = False,
        without: Rule | None = None,
    ) -> None:
        self.forms: dict[Condition, LinearForm] = {}  # of every condition translated, so that none gets two nodes
        self._concepts = concepts
        self._with_precedence = with_precedence
        self._rules = [rule for rule in network.theory if rule is not without]
        input_nodes = (name for encoding in encodings for name in encoding.nodes)
        self._inputs = {name: Node(INPUT_LAYER, place) for place, name in enumerate(input_nodes)}
        self._hidden: list[list[_Unit]] = []  # layer by layer

        for term in term_depths(network.theory):
            self._define(term)
        self._outputs: list[_Unit] = []
        for name in network.outputs:
            self._outputs += map(_Unit, output_nodes(concepts[name]), self._output_forms(concepts[name]))

    def layers(self, omega: float, *, output_omega: float | None = None) -> list[Layer]:
        hidden = [self._layer(units, omega) for units in self._hidden]
        return [*hidden, self._layer(self._outputs, output_omega or omega)]

    def layers_testing(self, conditions: Sequence[Condition], names: Sequence[str], omega: float) -> list[Layer]:
        """The hidden layers, and a last one with a node for each condition. Its sum is 1 where that holds, else 0."""
        units = [_Unit(name, self._form(condition, name)) for condition, name in zip(conditions, names)]
        return [*(self._layer(each, omega) for each in self._hidden), self._layer(units, 1)]

    def _layer(self, units: Sequence[_Unit], omega: float) -> Layer:
        """It reads each layer in which one of its units has a part, and the inputs, so that it can learn from any."""
        sizes = [len(self._inputs), *map(len, self._hidden)]
        reads = sorted({INPUT_LAYER, *(node.layer for unit in units for node in unit.form.weights)})
        matrices = {layer: np.zeros((sizes[layer], len(units))) for layer in reads}
        for column, unit in enumerate(units):
            for node, weight in unit.form.weights.items():
                matrices[node.layer][node.place, column] = omega * weight
        return Layer(
            nodes=tuple(unit.name for unit in units),
            reads=tuple(reads),
            matrices=tuple(matrices.values()),
            thresholds=np.array([-omega * unit.form.constant for unit in units]),
            activation="sigmoid",
        )

    # Conditions

    def _define(self, term: str) -> None:
        """A term holds if any of the rules that conclude it does."""
        rules = [rule for rule in self._rules if concludes_term(rule, term)]
        if len(rules) == 1:
            self.forms[Term(term)] = self._form(rules[0].condition, term)
        else:
            parts = [self._form(rule.condition, rule.name) for rule in rules]
            self.forms[Term(term)] = self._add_unit(term, parts, at_least=1)

    def _add_unit(self, name: str, parts: Sequence[LinearForm], *, at_least: int) -> LinearForm:
        """Adds a node in the first layer above all of its parts, and gives the form of its output."""
        total = _sum(parts)
        layer = 1 + max((node.layer for node in total.weights), default=INPUT_LAYER)
        if layer > len(self._hidden):
            self._hidden.append([])
        units = self._hidden[layer - 1]
        units.append(_Unit(name, LinearForm(total.weights, total.constant - at_least + 0.5)))
        return LinearForm({Node(layer, len(units) - 1): 1.0})

    def _form(self, condition: Condition, name: str) -> LinearForm:
        """`name` is for the condition's node, if it needs one and has none yet."""
        if condition not in self.forms:
            self.forms[condition] = self._translate(condition, name)
        return self.forms[condition]

    def _translate(self, condition: Condition, name: str) -> LinearForm:
        match condition:
            case AtLeast(n, parts):
                forms = [self._form(part, f"{name}.{number}") for number, part in enumerate(parts, 1)]
                return self._add_unit(name, forms, at_least=n)
            case Not(part):
                return _negation(self._form(part, name))
            case Is(concept, values):
                return self._any_value(self._concepts[concept], values)
            case Has(concept, value, present):
                has = self._any_value(self._concepts[concept], frozenset([value]))
                return has if present else _negation(has)
        assert isinstance(condition, Compare)
        compared = self._concepts[concepts_in(condition)[0]]
        if isinstance(compared, Word):
            passes = self._passes(condition, compared, range(len(compared.values)))
            return self._any_value(compared, frozenset(np.flatnonzero(passes).tolist()))
        return self._number_test(condition, compared)

    def _any_value(self, concept: Concept, values: frozenset[int]) -> LinearForm:
        one_hot = one_node_a_value(concept).nodes
        return LinearForm({self._inputs[one_hot[value]]: 1.0 for value in values})

    def _number_test(self, test: Compare, concept: Concept) -> LinearForm:
        """Any comparison with a limit is a sum of two steps: one on reaching the limit, and one on passing it."""
        (limit,) = limits_in([test], concept.name)
        distance = abs(limit) + 1  # clear of rounding, however large the limit
        below, at, above = self._passes(test, concept, [limit - distance, limit, limit + distance])
        weights = {
            self._step(concept, limit, inclusive=True): at - below,
            self._step(concept, limit, inclusive=False): above - at,
        }
        constant = below
        known = self._inputs.get(known_node(concept))
        if known is not None:  # it takes the constant's place, so that an unknown number passes no test
            weights[known] = below
            constant = 0.0
        return LinearForm({node: weight for node, weight in weights.items() if weight}, constant)

    def _step(self, concept: Concept, limit: float, *, inclusive: bool) -> Node:
        name, _ = step_above(concept, limit, inclusive)
        return self._inputs[name]

    def _passes(self, test: Compare, concept: Concept, cells: Sequence[float]) -> list[float]:
        """For each cell, 1 if it passes the test, else 0."""
        holds = Compiler(self._concepts).test(test)
        return holds({concept.name: np.array(cells)}, False)[0].astype(float).tolist()

    # Conclusions

    def _output_forms(self, concept: Concept) -> list[LinearForm]:
        """For each value: the number of its rules that fire, less the number of its vetoes, less ½."""
        rules = rules_about(concept, self._rules, veto=False)
        vetoes = rules_about(concept, self._rules, veto=True)
        support: list[list[LinearForm]] = [[] for _ in concept.values]
        for place, (rule, value) in enumerate(rules):
            condition = rule.condition
            if self._with_precedence:
                condition = prevails(concept, rules[place], earlier=rules[:place], vetoes=vetoes)
            support[value].append(self._form(condition, rule.name))
        sums = [_sum(forms, constant=-0.5) for forms in support]

        # The one value that no rule concludes is what is left when none fires.
        unsupported = [value for value, forms in enumerate(support) if not forms]
        if isinstance(concept, Word) and len(unsupported) == 1:
            every_rule = [form for forms in support for form in forms]
            sums[unsupported[0]] = _sum(every_rule, factor=-1, constant=0.5)

        for rule, value in vetoes:
            penalty = _sum([self._form(rule.condition, rule.name)], factor=-1)
            sums[value] = _sum([sums[value], penalty])
        return sums


def rules_about(concept: Concept, theory: Sequence[Rule], *, veto: bool) -> list[ValueRule]:
    return [
        ValueRule(rule, conclusion.value)
        for rule in theory
        for conclusion in rule.conclusions
        if conclusion.concept == concept.name and conclusion.value is not None and conclusion.veto == veto
    ]


def concludes_term(rule: Rule, term: str) -> bool:
    return any(conclusion.concept == term and conclusion.value is None for conclusion in rule.conclusions)


def prevails(
    concept: Concept, own: ValueRule, *, earlier: Sequence[ValueRule], vetoes: Sequence[ValueRule]
) -> Condition:
    """The condition under which a rule fires, and neither a veto nor an earlier rule overrules it."""

    def fires_unvetoed(each: ValueRule) -> Condition:
        no_veto = [Not(veto.rule.condition) for veto in vetoes if veto.value == each.value]
        return all_of(each.rule.condition, *no_veto)

    rivals = [fires_unvetoed(each) for each in earlier if each.value != own.value]
    if rivals and isinstance(concept, Word):  # several values do not compete
        return all_of(fires_unvetoed(own), Not(any_of(*rivals)))
    return fires_unvetoed(own)


def _sum(forms: Sequence[LinearForm], *, factor: float = 1, constant: float = 0) -> LinearForm:
    """constant + factor · Σ forms."""
    weights: dict[Node, float] = {}
    for form in forms:
        constant += factor * form.constant
        for node, weight in form.weights.items():
            weights[node] = weights.get(node, 0) + factor * weight
    return LinearForm(weights, constant)


def _negation(form: LinearForm) -> LinearForm:
    return _sum([form], factor=-1, constant=1)
