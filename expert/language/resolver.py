"""The text of a rule, formula or guard to an expression, with each name and value checked."""

import math
import operator
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from ..knowledge import limits
from ..knowledge.concepts import Concept, Number, Several, Word
from ..knowledge.errors import ExpertError
from ..knowledge.expressions import (
    FUNCTIONS,
    MAX_DEPTH,
    MIRRORED,
    Amount,
    AtLeast,
    Chance,
    Compare,
    Condition,
    Constant,
    Expression,
    Formula,
    Has,
    Is,
    IsUnknown,
    Not,
    Operation,
    Term,
    all_of,
    any_of,
    depth_of,
    takes,
)
from ..knowledge.model import Model
from ..knowledge.rules import Conclusion, Rule
from ..knowledge.words import Vocabulary, as_number, fold, joined, listed, suggestion
from .quoting import one_line, unescape
from .source import Misread, with_help
from .syntax import Node, keep_whole, parse
from .syntax_errors import blamed_on_name

_SIGNS = {"==": "=", "≤": "<=", "≥": ">=", "≠": "!=", "−": "-", "×": "*", "÷": "/"}
_ORDERS: dict[str, Any] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}
_VETOES = ("not", "lacks", "!=", "≠")  # the last word of a conclusion's verb
_PARSED_LEVELS = 2 * limits.NESTING  # the parser makes a level of a bracket, and another of what it holds
_TOO_DEEP = f"this expression is nested more than {limits.NESTING} deep"


class Resolver:
    """Reads one text. `terms` are a theory's own terms, and None outside a theory."""

    def __init__(
        self, text: str, model: Model, terms: Collection[str] | None = None, wide_comma_is_letter: bool = False
    ) -> None:
        self.text, self.model, self.terms, self.wide_comma_is_letter = text, model, terms, wide_comma_is_letter

    def as_condition(self) -> Condition:
        with self.minding_quotes():
            condition = self.condition(self.parsed("expression").children[0])
        _check_depth(condition)
        return condition

    def as_formula(self) -> Formula:
        with self.minding_quotes():
            formula = self.formula(self.parsed("expression").children[0])
        _check_depth(formula)
        return formula

    def as_rule(self, name: str, because: str = "") -> Rule:
        with self.minding_quotes():
            premise, *conclusions = self.parsed("rule").children
            condition = self.condition(premise.children[0])
            rule = Rule(name, condition, tuple(map(self.conclusion, conclusions)), one_line(self.text), because)
        _check_depth(*rule.expressions)
        return rule

    def concluded_terms(self) -> list[str]:
        """The terms that a theory's rule concludes."""
        with self.minding_quotes():
            conclusions = self.parsed("rule").children[1:]
        bare = (each.children for each in conclusions if all(part.data != "verb" for part in each.children))
        return [self.word(parts[0]) for parts in bare]

    # Words

    @property
    def vocabularies(self) -> list[Vocabulary]:
        return [self.model.vocabulary, *(concept.vocabulary for concept in self.model.concepts.values())]

    def is_declared(self, word: str) -> bool:
        return any(vocabulary.find(word) for vocabulary in self.vocabularies)

    @contextmanager
    def minding_quotes(self) -> Iterator[None]:
        """Where a fault comes of a name that lacks its quotes, says so."""
        try:
            yield
        except Misread as error:
            spellings = (spelling for vocabulary in self.vocabularies for spelling in vocabulary.spellings)
            raise blamed_on_name(error, self.text, spellings) from None

    def parsed(self, start: str) -> Node:
        text = keep_whole(self.text, lambda word: self.wide_comma_is_letter or self.is_declared(word))
        tree = parse(text, start)
        level = [tree]
        for _ in range(_PARSED_LEVELS):
            level = [child for node in level for child in node.children if not isinstance(child, str)]
            if not level:
                return tree
        raise ExpertError(_TOO_DEEP)

    def fault(self, node: Node, message: str, help: str = "") -> Misread:
        return Misread(with_help(message, help), (node.meta.start_pos, node.meta.end_pos))

    def word(self, node: Node) -> str:
        """A name or value. One such as `gt-norm` has been parsed as arithmetic, so it is taken as written."""
        written = self.text[node.meta.start_pos : node.meta.end_pos]
        if node.data != "name" or node.children[0].type != "STRING":
            return written
        # A trained file keeps its values as they were read when it was made, even a path with a line break for `\n`.
        word, broken = unescape(written[1:-1]), unescape(written[1:-1], keep_paths=False)
        return broken if word != broken and self.is_declared(broken) else word

    def names_concept(self, node: Node) -> bool:
        return node.data != "number" and bool(self.model.vocabulary.find(self.word(node)))

    def concept(self, node: Node) -> Concept:
        try:
            return self.model.concept(self.word(node))
        except ExpertError as error:
            raise self.fault(node, str(error)) from None

    def index(self, concept: Concept, node: Node) -> int:
        try:
            return concept.index(self.word(node))
        except ExpertError as error:
            raise self.fault(node, str(error)) from None

    # Conditions

    def condition(self, node: Node) -> Condition:
        parts = node.children
        match node.data:
            case "bracket":
                return self.condition(parts[0])
            case "either":
                return any_of(*map(self.condition, parts))
            case "both":
                return all_of(*map(self.condition, parts))
            case "negated":
                return Not(self.condition(parts[0]))
            case "counted":
                return self.at_least(parts[0], parts[1:])
            case "compare":  # `a < b < c` is two comparisons
                sides, signs = parts[::2], parts[1::2]
                return all_of(*map(self.comparison, sides, signs, sides[1:]))
            case "named_test":
                return self.test(parts[0], _verb(parts[1]), parts[2:])
        return self.term(node)

    def at_least(self, how_many: Node, parts: list[Node]) -> AtLeast:
        n = self.number(how_many)
        if n not in range(1, len(parts) + 1):
            raise self.fault(how_many, f"this should be a whole number from 1 to {len(parts)}")
        return AtLeast(int(n), tuple(map(self.condition, parts)))

    def term(self, node: Node) -> Term:
        """A condition with no verb, which only one of a theory's own terms may be."""
        word = self.word(node)
        if self.terms is not None and word in self.terms:
            return Term(word)
        if node.data != "name" or self.names_concept(node):
            help = f"say what it should be, as in `{word} is …` or `{word} > …`"
        elif self.terms is None:
            help = joined(
                suggestion(word, self.model.names), "each side of `and` or `or` is a whole test: `x in (a, b)`"
            )
        else:
            help = suggestion(word, self.terms) or f"add a rule that ends `then {word}`"
            raise self.fault(node, f"no rule of the theory concludes `{word}`", help)
        raise self.fault(node, f"`{word}` is not a condition", help)

    def test(self, subject: Node, verb: list[str], objects: list[Node]) -> Condition:
        concept, negated = self.concept(subject), "not" in verb
        if verb in (["is"], ["is", "not"]):
            word = self.word(objects[0])
            if fold(word) in ("unknown", "known") and not concept.vocabulary.find(word):
                return IsUnknown(concept.name, (fold(word) == "unknown") != negated)
        self.check_verb(subject, concept, verb[0])
        if isinstance(concept, Several):
            return Has(concept.name, self.index(concept, objects[0]), verb[0] == "has")
        if isinstance(concept, Number):
            sign, join = ("!=", all_of) if negated else ("=", any_of)
            return join(*(Compare(Amount(concept.name), sign, self.formula(each)) for each in objects))
        chosen = frozenset(self.index(concept, each) for each in objects)
        return Is(concept.name, _all_but(concept, chosen) if negated else chosen)

    def check_verb(self, subject: Node, concept: Concept, verb: str) -> None:
        if isinstance(concept, Several) and verb not in ("has", "lacks"):
            raise self.fault(subject, f"`{concept.name}` holds several values", "write `has` or `lacks`")
        if not isinstance(concept, Several) and verb in ("has", "lacks"):
            raise self.fault(subject, f"`{concept.name}` holds one value", "write `is` or `is not`")

    def comparison(self, left: Node, sign: str, right: Node) -> Condition:
        sign = _SIGNS.get(sign, str(sign))
        for subject, order, other in ((left, sign, right), (right, MIRRORED[sign], left)):
            is_word = self.names_concept(subject) and isinstance(self.concept(subject), Word)
            if is_word and (test := self.word_comparison(subject, order, other)):
                return test
        return Compare(self.formula(left), sign, self.formula(right))

    def word_comparison(self, subject: Node, sign: str, other: Node) -> Condition | None:
        """A word concept compared with a value, a number or another word concept. None where it is arithmetic."""
        concept, word = self.concept(subject), self.word(other)
        is_value, number, numerals = bool(concept.vocabulary.find(word)), as_number(word), _numerals(concept)
        if number is not None and numerals and not concept.scale and not is_value:
            return _values_that_compare(concept, numerals, sign, number)
        if is_value or (other.data == "name" and not self.names_concept(other)):
            index = self.index(concept, other)
            places = self.places(subject, concept, sign)
            return _values_that_compare(concept, places, sign, places[index])
        if sign in ("=", "!=") and self.names_concept(other) and not concept.scale:
            return self.same_value(concept, sign, other)
        return None

    def places(self, subject: Node, concept: Concept, sign: str) -> list[float]:
        """Where each value stands when it is compared with another."""
        if not concept.ordered and (numerals := _numerals(concept)):
            return numerals
        if concept.ordered or sign in ("=", "!="):
            return concept.ranks.tolist()
        raise self.fault(subject, f"`{concept.name}` has no order", "use `is`, or give it `ordered: true`")

    def same_value(self, concept: Concept, sign: str, other: Node) -> Condition:
        """Whether two word concepts have values of one name, spelled out for each value of the first."""
        twin = self.concept(other)
        in_twin = {name: frozenset({index}) for index, name in enumerate(twin.names)}
        if in_twin.keys().isdisjoint(concept.names):
            raise self.fault(other, f"`{concept.name}` and `{twin.name}` share no value")
        cases = []
        for index, name in enumerate(concept.names):
            same = in_twin.get(name, frozenset())
            wanted = same if sign == "=" else _all_but(twin, same)
            cases.append(all_of(Is(concept.name, frozenset({index})), Is(twin.name, wanted)))
        return any_of(*cases)

    # Formulas

    def number(self, node: Node) -> float:
        number = as_number(self.word(node))
        if number is None or not math.isfinite(number):
            raise self.fault(node, "this number is too large")
        return number

    def formula(self, node: Node) -> Formula:
        parts = node.children
        if node.data == "number":
            return Constant(self.number(node))
        if node.data == "name" and fold(self.word(node)) == "pi" and not self.names_concept(node):
            return Constant(math.pi)
        if node.data == "name" or self.names_concept(node):
            return self.amount(node)
        match node.data:
            case "bracket":
                return self.formula(parts[0])
            case "signed":
                return self.signed(*parts)
            case "power":
                return Operation("^", tuple(map(self.formula, parts)))
            case "sum":
                later = list(map(self.signed, parts[1::2], parts[2::2]))
                return Operation("+", (self.formula(parts[0]), *later))
            case "product":
                return self.product(node)
            case "call":
                return self.call(parts[0], parts[1:])
        raise self.fault(node, "a number should stand here, not a condition")

    def amount(self, node: Node) -> Amount:
        concept = self.concept(node)
        if not isinstance(concept, Number) and not concept.scale:
            raise self.fault(node, f"`{concept.name}` is not a number", "test it with `is`, or put it on a scale")
        return Amount(concept.name)

    def signed(self, sign: str, node: Node) -> Formula:
        formula = self.formula(node)
        if sign == "+":
            return formula
        if isinstance(formula, Constant):
            return Constant(-formula.number)
        return Operation("*", (Constant(-1.0), formula))

    def product(self, node: Node) -> Formula:
        factors, signs = node.children[::2], node.children[1::2]
        if len(factors) > limits.NESTING:  # each is nested in the next
            raise self.fault(node, f"this product has more than {limits.NESTING} factors")
        formula = self.formula(factors[0])
        for sign, factor in zip(signs, factors[1:]):
            formula = Operation(_SIGNS.get(sign, str(sign)), (formula, self.formula(factor)))
        return formula

    def call(self, function: Node, operands: list[Node]) -> Formula:
        name = fold(self.word(function))
        if name == "chance":
            return self.chance(function, operands)
        if name not in FUNCTIONS:
            raise self.fault(function, f"there is no function `{name}`", f"there are {listed(['chance', *FUNCTIONS])}")
        if not takes(name, len(operands)):
            raise self.fault(function, f"`{name}` takes one number")
        return Operation(name, tuple(map(self.formula, operands)))

    def chance(self, function: Node, operands: list[Node]) -> Chance:
        match self.condition(operands[0]):
            case Is(concept, values) if len(operands) == 1:
                return Chance(concept, values)
            case Has(concept, value, present=True) if len(operands) == 1:
                return Chance(concept, frozenset({value}))
        raise self.fault(function, "`chance` takes one test of one concept", "write `chance(x is v)`")

    # Conclusions

    def conclusion(self, node: Node) -> Conclusion:
        subject, *rest = node.children
        if not rest or rest[0].data != "verb":
            if self.terms is None or rest or self.names_concept(subject):
                raise self.fault(node, "this concludes no value", f"write `{self.word(subject)} is …`")
            return Conclusion(self.word(subject))
        verb_node, value, *after_with = rest
        verb = _verb(verb_node)
        if verb[0].startswith(("<", ">", "≤", "≥")):
            raise self.fault(verb_node, "a rule concludes one value, not a range", "write `is`")
        concept, veto = self.concept(subject), verb[-1] in _VETOES
        self.check_verb(subject, concept, verb[0])
        strength = self.strength(after_with[0]) if after_with else None
        if not isinstance(concept, Number):
            return Conclusion(concept.name, self.index(concept, value), veto=veto, strength=strength)
        if veto or strength:
            raise self.fault(node, f"`{concept.name}` is a number, so it takes no veto or strength")
        return Conclusion(concept.name, amount=self.formula(value))

    def strength(self, node: Node) -> float:
        strength = self.number(node)
        if not 0 < strength <= 1:
            help = "use `is not` or `lacks` to speak against"
            raise self.fault(node, "a strength is more than 0 and at most 1", help)
        return strength


def _check_depth(*expressions: Expression) -> None:
    """Long products within one another are far deeper than their brackets."""
    if depth_of(*expressions) > MAX_DEPTH:
        raise ExpertError(_TOO_DEEP)


def _verb(node: Node) -> list[str]:
    return [word.lower() for word in node.children]


def _all_but(concept: Concept, values: frozenset[int]) -> frozenset[int]:
    return frozenset(range(len(concept.values))) - values


def _numerals(concept: Concept) -> list[float]:
    """The number that each value spells. Empty unless all of them do."""
    numbers = [number for name in concept.names if (number := as_number(name)) is not None]
    return numbers if len(numbers) == len(concept.names) else []


def _values_that_compare(concept: Concept, places: list[float], sign: str, limit: float) -> Is:
    return Is(concept.name, frozenset(index for index, place in enumerate(places) if _ORDERS[sign](place, limit)))
