"""Formulas as functions of the facts. The same function serves one case's cells and whole columns.

`live` marks the cases in which a formula is reached, and so in which bad arithmetic is an error.
"""

import math
import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np

from ...knowledge.concepts import INAPPLICABLE, UNKNOWN, Cell, Concept, Number
from ...knowledge.concepts.number import LARGEST
from ...knowledge.concepts.partial import AGREEMENT
from ...knowledge.errors import ExpertError
from ...knowledge.expressions import Amount, Chance, Constant, Expression, Formula, Operation, concepts_in, walk
from ..facts import Facts, Possibilities, narrowed_to_cells, possibilities_of, undecided
from ..plan import chances_of
from .arithmetic import FUNCTIONS, ORDERS, Range, range_of, rounded, total, where

Calculation = Callable[[Facts, Any], Any]  # gives NaN where the number is not known
_CAN_FAIL = ("/", "^", "sqrt", "log")


class Miscalculation(ExpertError):
    """Arithmetic that fails on one case. `row` is its place among the cases that were run."""

    def __init__(self, message: str, row: int = 0) -> None:
        super().__init__(message)
        self.row = row


def _refuse(bad: Any, message: str) -> None:
    if bad is not False and np.any(bad):
        raise Miscalculation(message, int(np.argmax(bad)))


def anywhere(flags: Any) -> bool:
    return bool(flags.any() if type(flags) is np.ndarray else flags)


def can_fail(expression: Expression) -> bool:
    return any(isinstance(node, Operation) and node.operator in _CAN_FAIL for node in walk(expression))


def looked_up(rows: list[Any]) -> Callable[[Cell], Any]:
    """A row for each value, then one for each mark."""
    table = np.array(rows)
    return lambda cells: table.take(cells) if type(cells) is np.ndarray else rows[cells]


class Quantity:
    """A formula, ready to give its number, or its range where that is not known. `owner` names it in an error."""

    def __init__(self, formula: Formula, concepts: Mapping[str, Concept], owner: str = "") -> None:
        self.formula, self.concepts, self.owner = formula, concepts, owner
        self.number = self._calculation(formula)
        self._read = [concepts[name] for name in concepts_in(formula)]

    def applies(self, facts: Facts) -> Any:
        """Whether every concept that is read applies, or may."""
        return reduce(operator.and_, [facts[each.name] != each.marks.inapplicable for each in self._read], True)

    def may_not_apply(self, facts: Facts) -> Any:
        flags = [
            undecided(each, facts[each.name]) & could.may_not_apply
            for each in self._read
            if (could := facts.get(possibilities_of(each.name)))
        ]
        return reduce(operator.or_, flags, np.False_)

    def range(self, facts: Facts) -> Range:
        return self._range(self.formula, facts)

    def _range(self, formula: Formula, facts: Facts) -> Range:
        match formula:
            case Constant(number):
                return number, number
            case Amount(name):
                return _range_of_concept(self.concepts[name], facts)
            case Chance():
                chance = self._calculation(formula)(facts, False)
                return np.nan_to_num(chance, nan=0), np.nan_to_num(chance, nan=1)
        return range_of(formula.operator, [self._range(operand, facts) for operand in formula.operands])

    def _calculation(self, formula: Formula) -> Calculation:
        match formula:
            case Constant(number):
                return lambda facts, live: number
            case Amount(name) if isinstance(self.concepts[name], Number):
                return lambda facts, live: where(abs(facts[name]) < math.inf, facts[name], math.nan)
            case Amount(name):
                concept = self.concepts[name]
                code = looked_up([*concept.codes.tolist(), *[math.nan] * len(concept.marks)])
                return lambda facts, live: code(facts[name])
            case Chance(name, values):
                key, columns = chances_of(name), sorted(values)
                return lambda facts, live: facts[key][:, columns].sum(1)
        return self._operation(formula.operator, [self._calculation(operand) for operand in formula.operands])

    def _operation(self, sign: str, operands: list[Calculation]) -> Calculation:
        no_result, by_zero = f"{self.owner} has no finite result for `{sign}`", f"{self.owner} divides by zero"

        def operate(facts: Facts, live: Any) -> Any:
            numbers = [operand(facts, live) for operand in operands]
            if sign == "+":
                result = total(numbers)
            elif sign == "*":
                result = numbers[0] * numbers[1]
            elif sign == "/":
                _refuse(live & (numbers[1] == 0), by_zero)
                result = numbers[0] / where(numbers[1] == 0, math.nan, numbers[1])
            else:
                with np.errstate(all="ignore"):
                    result = FUNCTIONS[sign](*numbers)
                known = ~np.isnan(sum(numbers))
                _refuse(live & known & np.isnan(result), no_result)
                result = where(known, result, math.nan)
            too_large = abs(result) > LARGEST
            _refuse(live & too_large, no_result)
            return where(too_large, math.nan, result)

        return operate


def _range_of_concept(concept: Concept, facts: Facts) -> Range:
    could = narrowed_to_cells(concept, facts)
    if isinstance(concept, Number):
        return could.low, could.high
    sets = np.asarray(could.values)
    members = concept.members(sets.ravel()).reshape(*sets.shape, -1)
    return np.where(members, concept.codes, math.inf).min(-1), np.where(members, concept.codes, -math.inf).max(-1)


class CalculatedConcept:
    """A formula's result as the cells of a concept: a number within its range, or a band."""

    def __init__(self, concept: Concept, formula: Formula, concepts: Mapping[str, Concept], owner: str) -> None:
        self.concept, self.quantity = concept, Quantity(formula, concepts, owner)
        self._outside = f"{owner} gives `{concept.name}` a number outside its range\n  help: {concept.expected}"
        self._limits = [(band.limit, ORDERS[">" if band.inclusive else ">="]) for band in concept.bands]

    def cells(self, facts: Facts, live: Any) -> Cell:
        """From the numbers that are known in full."""
        number, applies = self.quantity.number(facts, live), self.quantity.applies(facts)
        if isinstance(self.concept, Number):
            return where(applies, self._within_range(number, live), math.inf)
        return where(applies, where(number != number, UNKNOWN, self._band(number)), INAPPLICABLE)

    def facts(self, facts: Facts, live: Any, n: int) -> tuple[Cell, Possibilities | None]:
        """Also from ranges: where every possibility gives one result, that is the value."""
        cells = np.full(n, self.cells(facts, live), self.concept.dtype)
        unknown = self.concept.unknown(cells)
        if not unknown.any():
            return cells, None
        may_not_apply = self.quantity.may_not_apply(facts)
        low, high = self.range(facts)
        if isinstance(self.concept, Number):
            could = Possibilities(low=low, high=high, may_not_apply=may_not_apply)
        else:
            low, high = (np.broadcast_to(self._band(np.clip(end, -LARGEST, LARGEST)), n) for end in (low, high))
            bands = np.arange(len(self.concept.values))
            between = (bands >= low[:, None]) & (bands <= high[:, None])
            could = Possibilities(self.concept.pack(between), may_not_apply=may_not_apply)
        meet = unknown & (low == high) & ~may_not_apply
        return np.where(meet, low, cells).astype(self.concept.dtype), could

    def range(self, facts: Facts) -> Range:
        low, high = self.quantity.range(facts)
        if not isinstance(self.concept, Number):
            return low, high
        if self.concept.whole:
            low, high = range_of("round", [(low, high)])
        least, most = self.concept.extent
        outside = (low > most) | (high < least)  # every result would be an error
        return np.where(outside, least, np.maximum(low, least)), np.where(outside, most, np.minimum(high, most))

    def _within_range(self, number: Any, live: Any) -> Any:
        number = rounded(number) if self.concept.whole else number
        if not self.concept.range:
            return number
        low, high = self.concept.range
        margin = (high - low) * AGREEMENT
        beyond = (number < low - margin) | (number > high + margin)
        _refuse(live & beyond, self._outside)
        return where(beyond, math.nan, where(number < low, low, where(number > high, high, number)))

    def _band(self, number: Any) -> Any:
        return sum(beyond(number - limit, abs(limit) * AGREEMENT) for limit, beyond in self._limits)
