"""Resolved expressions as plain data: a trained file's `expressions.json`. docs/formats.md describes it.

A node is a list of its tag and then its fields. A new kind of node needs an entry in `_TESTS`, `_CONDITIONS` or
`_FORMULAS`, and the method of `Decoder` that the entry names. A new field goes last, with a default there.
"""

import dataclasses
import json
import math
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from ..knowledge.concepts import Concept, Number, Several, Word
from ..knowledge.expressions import (
    MAX_DEPTH,
    MIRRORED,
    OPERATORS,
    Amount,
    AtLeast,
    Chance,
    Compare,
    Condition,
    Constant,
    Formula,
    Has,
    Is,
    IsUnknown,
    Not,
    Operation,
    Term,
    takes,
)
from ..knowledge.model import Model
from ..knowledge.rules import Conclusion, Rule

# With every shared test written out. Otherwise a small file could name one large test so often that deciding never
# ends. Ten thousand rules of ten comparisons take a sixth of this.
MAX_NODES = 2_000_000


class _SharedTest(NamedTuple):
    test: Condition
    nodes: int
    depth: int


class Decoder:
    """Builds only what the resolver could have built from text. Anything else raises an error, of any kind."""

    def __init__(self, concepts: Mapping[str, Concept], tests: list[Any]) -> None:
        self.concepts = concepts
        self.terms: Collection[str] = ()  # of the theory whose rule is being read
        self.nodes = self.deepest = 0
        self.tests: list[_SharedTest] = []
        for stored in tests:
            before, self.deepest = self.nodes, 0
            test = self._node(stored, _TEST_METHODS, depth=1)
            self.tests.append(_SharedTest(test, self.nodes - before, self.deepest))

    def condition(self, stored: Any, depth: int = 1) -> Condition:
        """A node, or the index of a shared test."""
        if type(stored) is not int or stored < 0:
            return self._node(stored, _CONDITION_METHODS, depth)
        test, nodes, own_depth = self.tests[stored]
        self.nodes += nodes
        if self.nodes > MAX_NODES or depth - 1 + own_depth > MAX_DEPTH:
            raise ValueError(_TOO_LARGE)
        return test

    def formula(self, stored: Any, depth: int = 1) -> Formula:
        return self._node(stored, _FORMULA_METHODS, depth)

    def rule(self, stored: Any, terms: Collection[str] = ()) -> tuple[Condition, tuple[Conclusion, ...]]:
        """Its condition and its conclusions. `terms` are those of the theory that it is in."""
        self.terms = terms
        condition = self.condition(stored["if"])
        conclusions = tuple([self._conclusion(**each) for each in stored["then"]])
        self.terms = ()
        _need(conclusions, "a rule concludes nothing")
        return condition, conclusions

    def concluded_terms(self, rule: Any) -> list[str]:
        terms = [each["concept"] for each in rule["then"] if each.keys() == {"concept"}]
        _need(all(type(term) is str and term not in self.concepts for term in terms), "a term has a bad name")
        return terms

    def _node(self, stored: Any, methods: Mapping[str, Callable[..., Any]], depth: int) -> Any:
        self.nodes += 1
        if self.nodes > MAX_NODES or depth > MAX_DEPTH:
            raise ValueError(_TOO_LARGE)
        if depth > self.deepest:
            self.deepest = depth
        if type(stored) is not list or stored[0] not in methods:
            raise ValueError("an expression is of the wrong kind")
        return methods[stored[0]](self, depth, *stored[1:])

    def _conclusion(
        self, concept: Any, value: Any = None, amount: Any = None, veto: Any = False, strength: Any = None
    ) -> Conclusion:
        self.nodes += 1
        _need(self.nodes <= MAX_NODES, _TOO_LARGE)
        if value is not None:
            _need(amount is None and type(veto) is bool, "a conclusion is malformed")
            _need(strength is None or (type(strength) is float and 0 < strength <= 1), "a strength is out of range")
            return Conclusion(concept, _index(self.concepts[concept], value), None, veto, strength)
        _need(veto is False and strength is None, "only a value takes a veto or a strength")
        if amount is None:
            _need(concept in self.terms, "a conclusion has no value")
            return Conclusion(concept)
        _need(isinstance(self.concepts[concept], Number), "an amount is concluded for words")
        return Conclusion(concept, amount=self.formula(amount))

    # A method for each kind of node. It takes the node's depth, and then its fields.

    def _constant(self, depth: int, number: Any) -> Constant:
        _need(type(number) in (int, float) and math.isfinite(number), "a constant is no finite number")
        return Constant(float(number))

    def _amount(self, depth: int, name: Any) -> Amount:
        concept = self.concepts[name]
        _need(isinstance(concept, Number) or concept.scale, "words are used as a number")
        return Amount(name)

    def _chance(self, depth: int, name: Any, values: Any) -> Chance:
        concept = self.concepts[name]
        is_one_of_several = isinstance(concept, Several) and len(values) == 1
        _need(isinstance(concept, Word) or is_one_of_several, "a chance is of no one test")
        return Chance(name, _indexes(concept, values))

    def _operation(self, depth: int, operator: Any, operands: Any) -> Operation:
        _need(operator in OPERATORS and takes(operator, len(operands)), "an operator does not fit its operands")
        return Operation(operator, tuple([self.formula(each, depth + 1) for each in operands]))

    def _is(self, depth: int, name: Any, values: Any) -> Is:
        _need(isinstance(self.concepts[name], Word), "`is` tests a concept that is not of one value")
        return Is(name, _indexes(self.concepts[name], values))

    def _has(self, depth: int, name: Any, value: Any, present: Any) -> Has:
        _need(isinstance(self.concepts[name], Several) and type(present) is bool, "a test of `has` is malformed")
        return Has(name, _index(self.concepts[name], value), present)

    def _is_unknown(self, depth: int, name: Any, unknown: Any) -> IsUnknown:
        _need(name in self.concepts and type(unknown) is bool, "a test of `is unknown` is malformed")
        return IsUnknown(name, unknown)

    def _compare(self, depth: int, left: Any, operator: Any, right: Any) -> Compare:
        _need(operator in MIRRORED, "there is no such comparison")
        return Compare(self.formula(left, depth + 1), operator, self.formula(right, depth + 1))

    def _term(self, depth: int, name: Any) -> Term:
        _need(name in self.terms, "a term stands outside its theory")
        return Term(name)

    def _not(self, depth: int, part: Any) -> Not:
        return Not(self.condition(part, depth + 1))

    def _at_least(self, depth: int, n: Any, parts: Any) -> AtLeast:
        _need(type(n) is int and 1 <= n <= len(parts), "`at least` asks for a number that its parts cannot give")
        return AtLeast(n, tuple([self.condition(each, depth + 1) for each in parts]))


_TOO_LARGE = "the expressions are too large, or nested too deep"


def _need(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(what)


def _index(concept: Concept, value: Any) -> int:
    _need(type(value) is int and 0 <= value < len(concept.values), "a concept has no such value")
    return value


def _indexes(concept: Concept, values: Any) -> frozenset[int]:
    _need(type(values) is list, "values are not in a list")
    return frozenset([_index(concept, value) for value in values])


# Each kind of node, with its tag in the file and the method that reads it. Tests are stored once and shared. Formulas
# are not: `Model.measured` tells one use of an `Amount` from another by its identity.
_Kinds = dict[type, tuple[str, Callable[..., Any]]]
_TESTS: _Kinds = {
    Is: ("is", Decoder._is),
    Has: ("has", Decoder._has),
    IsUnknown: ("unknown", Decoder._is_unknown),
    Compare: ("compare", Decoder._compare),
}
_CONDITIONS: _Kinds = {
    Term: ("term", Decoder._term),
    Not: ("not", Decoder._not),
    AtLeast: ("at least", Decoder._at_least),
}
_FORMULAS: _Kinds = {
    Constant: ("constant", Decoder._constant),
    Amount: ("amount", Decoder._amount),
    Chance: ("chance", Decoder._chance),
    Operation: ("operation", Decoder._operation),
}
_TEST_METHODS = dict(_TESTS.values())
_CONDITION_METHODS = dict(_CONDITIONS.values())
_FORMULA_METHODS = dict(_FORMULAS.values())
_TAGS = {kind: tag for kind, (tag, _) in (_TESTS | _CONDITIONS | _FORMULAS).items()}


def write(model: Model) -> bytes | None:
    """None where they are more than `Decoder` accepts. The file then holds them only as text."""
    encoder = _Encoder()
    scores = {score for panel in model.panels for score in panel.weights}  # their formulas follow from the panel
    concepts, networks = model.concepts.values(), model.networks.values()
    stored = {
        "guards": {each.name: encoder.plain(each.ask_if) for each in concepts if each.ask_if},
        "formulas": {
            each.name: encoder.plain(each.formula) for each in concepts if each.formula and each.name not in scores
        },
        "rules": {rule.name: encoder.rule(rule) for rule in model.rules},
        "theories": {rule.name: encoder.rule(rule) for network in networks for rule in network.theory},
    }
    if encoder.nodes > MAX_NODES:
        return None
    return json.dumps({"tests": encoder.tests, **stored}, separators=(",", ":")).encode()


class _Encoder:
    def __init__(self) -> None:
        self.tests: list[Any] = []
        self.known: dict[Condition, tuple[int, int]] = {}  # each test's index, and its count of nodes
        self.nodes = 0  # as `Decoder` counts them

    def rule(self, rule: Rule) -> dict[str, Any]:
        return {"if": self.plain(rule.condition), "then": [self.conclusion(each) for each in rule.conclusions]}

    def conclusion(self, conclusion: Conclusion) -> dict[str, Any]:
        """Its fields by name, less those that have their defaults."""
        self.nodes += 1
        parts = ((field, getattr(conclusion, field.name)) for field in dataclasses.fields(conclusion))
        return {field.name: self.plain(part) for field, part in parts if part != field.default}

    def plain(self, part: Any) -> Any:
        if type(part) in _TESTS:
            return self.shared(part)
        if dataclasses.is_dataclass(part):
            return self.node(part)
        if isinstance(part, tuple):
            return [self.plain(each) for each in part]
        return sorted(part) if isinstance(part, frozenset) else part

    def node(self, node: Any) -> list[Any]:
        self.nodes += 1
        return [_TAGS[type(node)], *[self.plain(getattr(node, field.name)) for field in dataclasses.fields(node)]]

    def shared(self, test: Condition) -> int:
        if test not in self.known:
            before = self.nodes
            self.tests.append(self.node(test))
            self.known[test] = len(self.tests) - 1, self.nodes - before
        index, nodes = self.known[test]
        self.nodes += nodes
        return index
