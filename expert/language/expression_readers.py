"""Where the builder gets its expressions: from their text, or ready-made from a trained file."""

from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Protocol

from ..knowledge.expressions import Condition, Formula
from ..knowledge.model import Model
from ..knowledge.rules import Rule
from .quoting import one_line
from .stored_expressions import Decoder

if TYPE_CHECKING:
    from .resolver import Resolver


class ExpressionReader(Protocol):
    """Each method takes the name of the concept or rule that holds the expression, and the expression's text."""

    def guard(self, name: str, text: str) -> Condition: ...

    def formula(self, name: str, text: str) -> Formula: ...

    def rule(self, name: str, text: str, because: str) -> Rule: ...

    def concluded_terms(self, name: str, text: str) -> list[str]:
        """The theory's own terms that one of its rules concludes."""

    def theory_rule(self, name: str, text: str, terms: Collection[str]) -> Rule: ...


class TextReader:
    """Parses each text; that of a guard or a rule only once, however often it stands. `names` holds the concepts."""

    def __init__(self, names: Model, wide_comma_is_letter: bool = False) -> None:
        self.names, self.wide_comma_is_letter = names, wide_comma_is_letter
        self._guards: dict[str, Condition] = {}
        self._rules: dict[str, Rule] = {}

    def _resolver(self, text: str, terms: Collection[str] | None = None) -> "Resolver":
        from .resolver import Resolver  # Lark is slow to start, and many knowledge bases hold no expression

        return Resolver(text, self.names, terms, self.wide_comma_is_letter)

    def guard(self, name: str, text: str) -> Condition:
        if text not in self._guards:
            self._guards[text] = self._resolver(text).as_condition()
        return self._guards[text]

    def formula(self, name: str, text: str) -> Formula:
        return self._resolver(text).as_formula()

    def rule(self, name: str, text: str, because: str) -> Rule:
        if text in self._rules:
            return replace(self._rules[text], name=name, because=because)
        self._rules[text] = self._resolver(text).as_rule(name, because)
        return self._rules[text]

    def concluded_terms(self, name: str, text: str) -> list[str]:
        return self._resolver(text).concluded_terms()

    def theory_rule(self, name: str, text: str, terms: Collection[str]) -> Rule:
        return self._resolver(text, terms).as_rule(name)


class StoredReader:
    """Looks each one up in a trained file's `expressions.json`, and parses nothing."""

    def __init__(self, stored: dict[str, Any], names: Model) -> None:
        self.stored, self.decoder = stored, Decoder(names.concepts, stored["tests"])

    def guard(self, name: str, text: str) -> Condition:
        return self.decoder.condition(self.stored["guards"][name])

    def formula(self, name: str, text: str) -> Formula:
        return self.decoder.formula(self.stored["formulas"][name])

    def rule(self, name: str, text: str, because: str) -> Rule:
        condition, conclusions = self.decoder.rule(self.stored["rules"][name])
        return Rule(name, condition, conclusions, one_line(text), because)

    def concluded_terms(self, name: str, text: str) -> list[str]:
        return self.decoder.concluded_terms(self.stored["theories"][name])

    def theory_rule(self, name: str, text: str, terms: Collection[str]) -> Rule:
        condition, conclusions = self.decoder.rule(self.stored["theories"][name], terms)
        return Rule(name, condition, conclusions, one_line(text))
