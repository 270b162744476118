"""The text of a rule, formula or guard to an expression, with each name and value checked."""

import math
import operator
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from ..knowledge import limits
from ..knowledge.concepts import Concept, Number, Several
from ..knowledge.errors import ExpertError
from ..knowledge.expressions import (
    MIRRORED,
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
    all_of,
    any_of,
)
from ..knowledge.model import Model
from ..knowledge.rules import Conclusion, Rule
from ..knowledge.words import Vocabulary, as_number, fold, joined, listed, suggestion
from .quoting import unescape
from .source import Misread
from .syntax import Node, blamed_on_name, keep_whole, one_line, parse

_SIGNS = {"==": "=", "≤": "<=", "≥": ">=", "≠": "!=", "−": "-", "×": "*", "÷": "/"}
_ORDERS: dict[str, Any] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}
_FUNCTIONS = {"abs": 1, "sqrt": 1, "exp": 1, "log": 1, "round": 1, "min": None, "max": None}  # how many operands


class Resolver:
    """Reads one text. `terms` are a theory's own terms, and None outside a theory."""

    def __init__(self, text: str, model: Model, terms: Collection[str] | None = None) -> None:
        self.text, self.line, self.model, self.terms = text, one_line(text), model, terms

    def as_condition(self) -> Condition:
        with self.minding_quotes():
            return self.condition(self.parsed("expression").children[0])

    def as_formula(self) -> Formula:
        with self.minding_quotes():
            return self.formula(self.parsed("expression").children[0])

    def as_rule(self, name: str, because: str = "") -> Rule:
        with self.minding_quotes():
            premise, *conclusions = self.parsed("rule").children
            condition = self.condition(premise.children[0])
            return Rule(name, condition, tuple(map(self.conclusion, conclusions)), self.line, because)

    def concluded_terms(self) -> list[str]:
        """The terms that a theory's rule concludes."""
        with self.minding_quotes():
            conclusions = self.parsed("rule").children[1:]
        bare = (each.children for each in conclusions if all(part.data != "verb" for part in each.children))
        return [self.word(parts[0]) for parts in bare]

    @property
    def vocabularies(self) -> list[Vocabulary]:
        return [self.model.vocabulary, *(concept.vocabulary for concept in self.model.concepts.values())]

    def is_declared(self, word: str) -> bool:
        return any(vocabulary.find(word) for vocabulary in self.vocabularies)

    @contextmanager
    def minding_quotes(self) -> Iterator[None]:
        try:
            yield
        except Misread as error:
            spellings = (spelling for vocabulary in self.vocabularies for spelling in vocabulary.spellings)
            raise blamed_on_name(error, self.text, spellings) from None

    def parsed(self, start: str) -> Node:
        level = [tree := parse(keep_whole(self.text, self.is_declared), start)]
        for _ in range(limits.NESTING * 2):
            if not (level := [child for node in level for child in node.children if not isinstance(child, str)]):
                return tree
        raise ExpertError(f"this expression is nested more than {limits.NESTING} deep")

    def fault(self, node: Node, message: str, help: str = "") -> Misread:
        return Misread(message + (f"\n  help: {help}" if help else ""), (node.meta.start_pos, node.meta.end_pos))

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
                n = self.number(parts[0])
                if n not in range(1, len(parts)):
                    raise self.fault(parts[0], f"this should be a whole number from 1 to {len(parts) - 1}")
                return AtLeast(int(n), tuple(map(self.condition, parts[1:])))
            case "compare":
                return all_of(*(self.comparison(*parts[at : at + 3]) for at in range(0, len(parts) - 1, 2)))
            case "named_test":
                return self.test(parts[0], [word.lower() for word in parts[1].children], parts[2:])
        word = self.word(node)
        if self.terms is not None and word in self.terms:
            return Term(word)
        if self.terms is not None and node.data == "name" and not self.names_concept(node):
            help = suggestion(word, self.terms) or f"add a rule that ends `then {word}`"
            raise self.fault(node, f"no rule of the theory concludes `{word}`", help)
        help = f"say what it should be, as in `{word} is …` or `{word} > …`"
        if node.data == "name" and not self.names_concept(node):
            help = joined(
                suggestion(word, self.model.names), "each side of `and` or `or` is a whole test: `x in (a, b)`"
            )
        raise self.fault(node, f"`{word}` is not a condition", help)

    def test(self, subject: Node, verb: list[str], objects: list[Node]) -> Condition:
        concept, negated = self.concept(subject), "not" in verb
        word = self.word(objects[0])
        if (
            verb[0] == "is"
            and "in" not in verb
            and fold(word) in ("unknown", "known")
            and not concept.vocabulary.find(word)
        ):
            return IsUnknown(concept.name, (fold(word) == "unknown") != negated)
        self.check_verb(subject, concept, verb[0])
        if isinstance(concept, Several):
            return Has(concept.name, self.index(concept, objects[0]), verb[0] == "has")
        if isinstance(concept, Number):
            tests = (Compare(Amount(concept.name), "!=" if negated else "=", self.formula(each)) for each in objects)
            return all_of(*tests) if negated else any_of(*tests)
        chosen = frozenset(self.index(concept, each) for each in objects)
        return Is(concept.name, frozenset(range(len(concept.values))) - chosen if negated else chosen)

    def check_verb(self, subject: Node, concept: Concept, verb: str) -> None:
        if isinstance(concept, Several) and verb not in ("has", "lacks"):
            raise self.fault(subject, f"`{concept.name}` holds several values", "write `has` or `lacks`")
        if not isinstance(concept, Several) and verb in ("has", "lacks"):
            raise self.fault(subject, f"`{concept.name}` holds one value", "write `is` or `is not`")

    def comparison(self, left: Node, sign: str, right: Node) -> Condition:
        sign = _SIGNS.get(sign, str(sign))
        for subject, order, other in ((left, sign, right), (right, MIRRORED[sign], left)):
            words = self.names_concept(subject) and self.concept(subject).kind == "word"
            if words and (test := self.word_comparison(subject, order, other)):
                return test
        return Compare(self.formula(left), sign, self.formula(right))

    def word_comparison(self, subject: Node, sign: str, other: Node) -> Condition | None:
        """A word concept compared with one of its values, or with a number where its values are numerals."""
        concept, word = self.concept(subject), self.word(other)
        numerals, number = [as_number(name) for name in concept.names], as_number(word)
        places: list[Any]
        if number is not None and None not in numerals and not concept.scale and not concept.vocabulary.find(word):
            places, limit = numerals, number
        elif concept.vocabulary.find(word) or (other.data == "name" and not self.names_concept(other)):
            index = self.index(concept, other)
            if None not in numerals and not concept.ordered:
                places = numerals
            elif sign in ("=", "!=") or concept.ordered:
                places = list(concept.ranks)
            else:
                raise self.fault(subject, f"`{concept.name}` has no order", "use `is`, or give it `ordered: true`")
            limit = float(places[index] or 0)
        elif sign in ("=", "!=") and self.names_concept(other) and not concept.scale:
            twin = self.concept(other)
            same = [(i, twin.names.index(name)) for i, name in enumerate(concept.names) if name in twin.names]
            if not same:
                raise self.fault(other, f"`{concept.name}` and `{twin.name}` share no value")
            keep = frozenset(range(len(twin.values)))
            match = {i: frozenset({j}) for i, j in same}
            pairs = ((i, match.get(i, frozenset())) for i in range(len(concept.values)))
            return any_of(
                *(
                    all_of(Is(concept.name, frozenset({i})), Is(twin.name, js if sign == "=" else keep - js))
                    for i, js in pairs
                )
            )
        else:
            return None
        return Is(concept.name, frozenset(index for index, place in enumerate(places) if _ORDERS[sign](place, limit)))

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
            concept = self.concept(node)
            if not isinstance(concept, Number) and not concept.scale:
                raise self.fault(node, f"`{concept.name}` is not a number", "test it with `is`, or put it on a scale")
            return Amount(concept.name)
        match node.data:
            case "bracket":
                return self.formula(parts[0])
            case "signed":
                inner = self.formula(parts[1])
                return inner if parts[0] == "+" else _negative(inner)
            case "power":
                return Operation("^", tuple(map(self.formula, parts)))
            case "sum":
                rest = [(sign, self.formula(part)) for sign, part in zip(parts[1::2], parts[2::2])]
                return Operation("+", (self.formula(parts[0]), *(f if s == "+" else _negative(f) for s, f in rest)))
            case "product" if len(parts) <= 2 * limits.NESTING:
                formula = self.formula(parts[0])
                for sign, part in zip(parts[1::2], parts[2::2]):
                    formula = Operation(_SIGNS.get(sign, str(sign)), (formula, self.formula(part)))
                return formula
            case "product":
                raise self.fault(node, f"this product has more than {limits.NESTING} factors")
            case "call":
                return self.call(parts[0], parts[1:])
        raise self.fault(node, "a number should stand here, not a condition")

    def call(self, function: Node, operands: list[Node]) -> Formula:
        name = fold(self.word(function))
        if name == "chance":
            match self.condition(operands[0]):
                case Is(concept, values) if len(operands) == 1:
                    return Chance(concept, values)
                case Has(concept, value, True) if len(operands) == 1:
                    return Chance(concept, frozenset({value}))
            raise self.fault(function, "`chance` takes one test of one concept", "write `chance(x is v)`")
        if name not in _FUNCTIONS:
            raise self.fault(function, f"there is no function `{name}`", f"there are {listed(['chance', *_FUNCTIONS])}")
        if _FUNCTIONS[name] not in (None, len(operands)):
            raise self.fault(function, f"`{name}` takes one number")
        return Operation(name, tuple(map(self.formula, operands)))

    def conclusion(self, node: Node) -> Conclusion:
        subject, *rest = node.children
        if not rest or rest[0].data != "verb":
            if self.terms is None or rest or self.names_concept(subject):
                raise self.fault(node, "this concludes no value", f"write `{self.word(subject)} is …`")
            return Conclusion(self.word(subject))
        verb, value = [word.lower() for word in rest[0].children], rest[1]
        if verb[0][0] in "<>≤≥":
            raise self.fault(rest[0], "a rule concludes one value, not a range", "write `is`")
        concept, veto = self.concept(subject), verb[-1] in ("not", "lacks", "!=", "≠")
        strength = self.number(rest[2]) if rest[2:] else None
        self.check_verb(subject, concept, verb[0])
        if strength is not None and not 0 < strength <= 1:
            raise self.fault(
                rest[2], "a strength is more than 0 and at most 1", "use `is not` or `lacks` to speak against"
            )
        if not isinstance(concept, Number):
            return Conclusion(concept.name, self.index(concept, value), veto=veto, strength=strength)
        if veto or strength:
            raise self.fault(node, f"`{concept.name}` is a number, so it takes no veto or strength")
        return Conclusion(concept.name, amount=self.formula(value))


def _negative(formula: Formula) -> Formula:
    return Constant(-formula.number) if isinstance(formula, Constant) else Operation("*", (Constant(-1), formula))
