"""The one language of rules, theories, formulas and guards, with every name resolved."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from . import limits


@dataclass(frozen=True)
class Constant:
    number: float


@dataclass(frozen=True)
class Amount:
    """A number concept, or the code of a concept on a scale."""

    concept: str


@dataclass(frozen=True)
class Chance:
    """A network's calibrated chance that a concept has one of these values, before rules overrule it."""

    concept: str
    values: frozenset[int]


@dataclass(frozen=True)
class Operation:
    operator: str  # + * / ^ or a function's name; a difference is a sum with a negative term
    operands: tuple[Formula, ...]


@dataclass(frozen=True)
class Is:
    """A word concept has one of these values. `is not` is the same test on the other values."""

    concept: str
    values: frozenset[int]


@dataclass(frozen=True)
class Has:
    concept: str
    value: int
    present: bool = True


@dataclass(frozen=True)
class IsUnknown:
    concept: str
    unknown: bool = True


@dataclass(frozen=True)
class Compare:
    left: Formula
    operator: str  # < <= > >= = !=
    right: Formula


@dataclass(frozen=True)
class Term:
    """One of a theory's own terms."""

    name: str


@dataclass(frozen=True)
class Not:
    part: Condition


@dataclass(frozen=True)
class AtLeast:
    """At least `n` of the parts hold. `and` needs all of them, and `or` needs one."""

    n: int
    parts: tuple[Condition, ...]


Formula = Constant | Amount | Chance | Operation
Condition = Is | Has | IsUnknown | Compare | Term | Not | AtLeast
Expression = Formula | Condition

MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}
# The fewest and the most operands that each operator takes. None is any number.
FUNCTIONS: dict[str, tuple[int, int | None]] = {
    "abs": (1, 1),
    "sqrt": (1, 1),
    "exp": (1, 1),
    "log": (1, 1),
    "round": (1, 1),
    "min": (1, None),
    "max": (1, None),
}
OPERATORS: dict[str, tuple[int, int | None]] = {"+": (2, None), "*": (2, 2), "/": (2, 2), "^": (2, 2), **FUNCTIONS}
# Levels of nodes. A level of brackets may take two, and a product takes one for each factor.
MAX_DEPTH = 3 * limits.NESTING

_PARTS: dict[type, Callable[[Any], tuple[Expression, ...]]] = {
    Operation: attrgetter("operands"),
    AtLeast: attrgetter("parts"),
    Compare: attrgetter("left", "right"),
    Not: lambda node: (node.part,),
}
_READ_A_VALUE = frozenset({Amount, Is, Has, IsUnknown})


def takes(operator: str, operands: int) -> bool:
    """Whether an operator takes so many operands."""
    fewest, most = OPERATORS[operator]
    return operands >= fewest and (most is None or operands <= most)


def all_of(*parts: Condition) -> Condition:
    return parts[0] if len(parts) == 1 else AtLeast(len(parts), parts)


def any_of(*parts: Condition) -> Condition:
    return parts[0] if len(parts) == 1 else AtLeast(1, parts)


def parts_of(node: Expression) -> tuple[Expression, ...]:
    """What stands directly inside a node, left to right."""
    parts = _PARTS.get(type(node))
    return parts(node) if parts else ()


def walk(expression: Expression | None) -> Iterator[Expression]:
    """An expression and everything inside it, left to right."""
    waiting = [] if expression is None else [expression]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(parts_of(node))


def depth_of(*expressions: Expression) -> int:
    """The levels of nodes in the deepest of these."""
    depth, level = 0, list(expressions)
    while level:
        depth += 1
        level = [part for node in level for part in parts_of(node)]
    return depth


def names_in(*expressions: Expression | None) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The concepts whose values are read, and those whose chances are, each in the order first met."""
    values: dict[str, None] = {}
    chances: dict[str, None] = {}
    _gather_names(expressions, values, chances)
    return tuple(values), tuple(chances)


def _gather_names(nodes: Iterable[Any], values: dict[str, None], chances: dict[str, None]) -> None:
    """Opening a file does this for every test of every rule, and `walk` would take several times as long."""
    for node in nodes:
        kind = type(node)
        if kind in _READ_A_VALUE:
            values[node.concept] = None
        elif kind in _PARTS:
            _gather_names(_PARTS[kind](node), values, chances)
        elif kind is Chance:
            chances[node.concept] = None


def concepts_in(*expressions: Expression | None) -> tuple[str, ...]:
    """The concepts whose values are read. `chance` reads a network instead."""
    return names_in(*expressions)[0]


def chances_in(*expressions: Expression | None) -> tuple[str, ...]:
    return names_in(*expressions)[1]


def threshold(test: Expression) -> tuple[str, str, float] | None:
    """The concept, operator and number of a test that compares one concept with a constant."""
    match test:
        case Compare(Amount(concept), operator, Constant(number)):
            return concept, operator, number
        case Compare(Constant(number), operator, Amount(concept)):
            return concept, MIRRORED[operator], number
    return None


def limits_in(tests: Iterable[Condition], name: str) -> list[float]:
    """The numbers with which these tests compare a concept."""
    found = (threshold(node) for test in tests for node in walk(test))
    return sorted({limit for concept, _, limit in filter(None, found) if concept == name})
