"""The one language of rules, theories, formulas and guards, with every name resolved."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass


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


def all_of(*parts: Condition) -> Condition:
    return parts[0] if len(parts) == 1 else AtLeast(len(parts), parts)


def any_of(*parts: Condition) -> Condition:
    return parts[0] if len(parts) == 1 else AtLeast(1, parts)


def walk(expression: Expression | None) -> Iterator[Expression]:
    """An expression and everything inside it, left to right."""
    waiting = [] if expression is None else [expression]
    while waiting:
        yield (node := waiting.pop())
        match node:
            case Operation(_, parts) | AtLeast(_, parts):
                waiting += reversed(parts)
            case Compare(left, _, right):
                waiting += (right, left)
            case Not(part):
                waiting.append(part)


def concepts_in(*expressions: Expression | None) -> tuple[str, ...]:
    """The concepts whose values are read. `chance` reads a network instead."""
    nodes = (node for expression in expressions for node in walk(expression))
    return tuple(dict.fromkeys(node.concept for node in nodes if isinstance(node, Amount | Is | Has | IsUnknown)))


def chances_in(*expressions: Expression | None) -> tuple[str, ...]:
    nodes = (node for expression in expressions for node in walk(expression))
    return tuple(dict.fromkeys(node.concept for node in nodes if isinstance(node, Chance)))


def threshold(test: Expression) -> tuple[str, str, float] | None:
    """The concept, operator and number of a test that compares one concept with a constant."""
    match test:
        case Compare(Amount(concept), operator, Constant(number)):
            return concept, operator, number
        case Compare(Constant(number), operator, Amount(concept)):
            return concept, MIRRORED[operator], number
    return None
