"""Expressions as functions of a case. The same function serves one case's cells and whole columns.

A condition gives two truths: whether it surely holds, and whether it may. Unknown is "may, but not surely".
`live` marks the cases in which the expression is reached, and so in which bad arithmetic is an error.
"""

import math
import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np

from ...knowledge.concepts import INAPPLICABLE, OPEN, UNKNOWN, Cell, Concept, Number
from ...knowledge.concepts.partial import AGREEMENT
from ...knowledge.errors import ExpertError
from ...knowledge.expressions import (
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
    concepts_in,
    walk,
)

Case = Mapping[Any, Cell]  # cells by concept name, and a network's (cases, values) chances by `chances_of(name)`
Test = Callable[[Case, Any], tuple[Any, Any]]
Sum = Callable[[Case, Any], Any]

_MOST_SLACK = 1e-6  # or a number so large that its fraction lies past 12 digits would always round up


def _round(number: Any) -> Any:
    """Halves go away from zero. So does a half on paper, such as 0.285 * 100, which a float holds as a little less."""
    fraction, whole = np.modf(np.abs(number))
    slack = np.minimum(np.abs(number) * AGREEMENT, _MOST_SLACK)
    return np.copysign(whole + (fraction >= 0.5 - slack), number) + 0.0  # adding 0 turns −0 into 0


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "^": np.float_power,
    "abs": np.abs,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "round": _round,
    "min": lambda *numbers: reduce(np.minimum, numbers),
    "max": lambda *numbers: reduce(np.maximum, numbers),
}
_ORDERS: dict[str, Callable[[Any, Any], Any]] = {  # of the gap between two numbers, and the gap that counts as none
    "<": lambda gap, margin: gap < -margin,
    "<=": operator.le,
    ">": operator.gt,
    ">=": lambda gap, margin: gap >= -margin,
    "=": lambda gap, margin: abs(gap) <= margin,
    "!=": lambda gap, margin: abs(gap) > margin,
}


class Miscalculation(ExpertError):
    """Arithmetic that fails on one case. `row` is its place among the cases that were run."""

    def __init__(self, message: str, row: int = 0) -> None:
        super().__init__(message)
        self.row = row


def chances_of(name: str) -> tuple[str, str]:
    return "chances", name


def where(condition: Any, this: Any, that: Any) -> Any:
    return np.where(condition, this, that) if type(condition) is np.ndarray else this if condition else that


def refuse(bad: Any, message: str) -> None:
    if bad is not False and np.any(bad):
        raise Miscalculation(message, int(np.argmax(bad)))


def can_fail(expression: Expression) -> bool:
    return any(isinstance(node, Operation) and node.operator in ("/", "^", "sqrt", "log") for node in walk(expression))


def _looked_up(rows: list[Any]) -> Callable[[Cell], Any]:
    """A row for each value, then one for each mark."""
    table = np.array(rows)
    return lambda cells: table.take(cells) if type(cells) is np.ndarray else rows[cells]


class Compiler:
    """`owner` names the rule or concept in an error."""

    def __init__(self, concepts: Mapping[str, Concept], owner: str = "") -> None:
        self.concepts, self.owner = concepts, owner

    def test(self, condition: Condition) -> Test:
        match condition:
            case Is(name, values):
                holds = [index in values for index in range(len(self.concepts[name].values))]
                sure, may = _looked_up([*holds, False, False, False]), _looked_up([*holds, True, False, True])
                return lambda case, live: (sure(case[name]), may(case[name]))
            case Has(name, value, present):
                return self._has(name, value, present)
            case IsUnknown(name, unknown):
                concept = self.concepts[name]
                check, open = concept.unknown if unknown else concept.known, concept.marks.open
                return lambda case, live: (sure := check(case[name]), sure | (case[name] == open))
            case Compare():
                return self._comparison(condition)
            case Not(part):
                inner = self.test(part)
                return lambda case, live: ((truths := inner(case, live))[1] ^ True, truths[0] ^ True)
            case AtLeast(n, parts):
                return self._at_least(n, [self.test(part) for part in parts], can_fail(condition))
        raise TypeError(condition)  # a theory's terms become nodes, and are never evaluated

    def _has(self, name: str, value: int, present: bool) -> Test:
        def has(case: Case, live: Any) -> tuple[Any, Any]:
            cells = case[name]
            sure = (cells >= 0) & ((cells >> value & 1) == present)
            return sure, sure | (cells == UNKNOWN) | (cells == OPEN)

        return has

    def _at_least(self, n: int, tests: list[Test], guarded: bool) -> Test:
        def at_least(case: Case, live: Any) -> tuple[Any, Any]:
            sure = may = 0
            for done, test in enumerate(tests):
                # A part is reached only while those before it are known to leave the whole undecided.
                truths = test(case, live & (may < n) & (sure + len(tests) - done >= n) if guarded else live)
                sure, may = sure + truths[0], may + truths[1]
            return sure >= n, may >= n

        return at_least

    def _comparison(self, comparison: Compare) -> Test:
        left, right, holds = self.sum(comparison.left), self.sum(comparison.right), _ORDERS[comparison.operator]
        applies = self.applies(comparison)

        def compare(case: Case, live: Any) -> tuple[Any, Any]:
            this, that = left(case, live), right(case, live)
            gap = this - that
            sure = holds(gap, (abs(this) + abs(that)) * (AGREEMENT / 2))
            return sure, sure | ((gap != gap) & applies(case))

        return compare

    def applies(self, expression: Expression) -> Callable[[Case], Any]:
        """Whether every concept that is read applies."""
        concepts = (self.concepts[name] for name in concepts_in(expression))
        marks = [(each.name, each.marks.inapplicable) for each in concepts if each.ask_if or each.formula]
        return lambda case: reduce(operator.and_, [case[name] != mark for name, mark in marks], True)

    def sum(self, formula: Formula) -> Sum:
        """NaN where the number is not known."""
        match formula:
            case Constant(number):
                return lambda case, live: number
            case Amount(name) if isinstance(self.concepts[name], Number):
                return lambda case, live: where(abs(case[name]) < math.inf, case[name], math.nan)
            case Amount(name):
                code = _looked_up([*self.concepts[name].codes.tolist(), *[math.nan] * 3])
                return lambda case, live: code(case[name])
            case Chance(name, values):
                return lambda case, live: case[chances_of(name)][:, sorted(values)].sum(1)
        return self._operation(formula.operator, [self.sum(operand) for operand in formula.operands])

    def _operation(self, sign: str, operands: list[Sum]) -> Sum:
        no_result, by_zero = f"{self.owner} has no finite result for `{sign}`", f"{self.owner} divides by zero"

        def operate(case: Case, live: Any) -> Any:
            numbers = [operand(case, live) for operand in operands]
            if sign == "+":
                total = sum(numbers)  # terms that cancel on paper give exactly 0
                result = where(abs(total) < sum(map(abs, numbers)) * (AGREEMENT / 2), 0.0, total)
            elif sign == "*":
                result = numbers[0] * numbers[1]
            elif sign == "/":
                refuse(live & (numbers[1] == 0), by_zero)
                result = numbers[0] / where(numbers[1] == 0, math.nan, numbers[1])
            else:
                with np.errstate(all="ignore"):
                    result = _FUNCTIONS[sign](*numbers)
                known = ~np.isnan(sum(numbers))
                refuse(live & known & np.isnan(result), no_result)
                result = where(known, result, math.nan)
            refuse(live & (endless := abs(result) > 1e300), no_result)
            return where(endless, math.nan, result)

        return operate

    def cell(self, concept: Concept, formula: Formula) -> Sum:
        """A formula's result as a cell of this concept: a number within its range, or a band."""
        amount, applies = self.sum(formula), self.applies(formula)
        low, high = concept.range or (-math.inf, math.inf)
        margin = (high - low) * AGREEMENT if concept.range else 0
        outside = f"{self.owner} gives `{concept.name}` a number outside its range\n  help: {concept.expected}"
        limits = [(band.limit, _ORDERS[">" if band.inclusive else ">="]) for band in concept.bands]

        def number(case: Case, live: Any) -> Any:
            result = _FUNCTIONS["round"](amount(case, live)) if concept.whole else amount(case, live)
            if concept.range:
                refuse(live & (beyond := (result < low - margin) | (result > high + margin)), outside)
                result = where(beyond, math.nan, where(result < low, low, where(result > high, high, result)))
            return where(applies(case), result, math.inf)

        def band(case: Case, live: Any) -> Any:
            result = amount(case, live)
            passed = sum(beyond(result - limit, abs(limit) * AGREEMENT) for limit, beyond in limits)
            return where(applies(case), where(result != result, UNKNOWN, passed), INAPPLICABLE)

        return number if isinstance(concept, Number) else band
