"""The operations of a formula: on numbers, and on ranges of them.

A range is a pair (low, high), whose ends may be infinite. The range of a result holds every result that numbers in
the operands' ranges could give. It may hold more (Moore, Interval Analysis, 1966).
"""

import math
import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from ...knowledge.concepts.number import LARGEST
from ...knowledge.concepts.partial import AGREEMENT

Range = tuple[Any, Any]
MOST_SLACK = 1e-6  # or a number so large that its fraction lies past 12 digits would always round up

# Each takes the gap between two numbers, and the gap that counts as none.
ORDERS: dict[str, Callable[[Any, Any], Any]] = {
    "<": lambda gap, margin: gap < -margin,
    "<=": operator.le,
    ">": operator.gt,
    ">=": lambda gap, margin: gap >= -margin,
    "=": lambda gap, margin: abs(gap) <= margin,
    "!=": lambda gap, margin: abs(gap) > margin,
}


def where(condition: Any, this: Any, that: Any) -> Any:
    """`np.where`, but as fast as Python on one case's own numbers."""
    if type(condition) is np.ndarray:
        return np.where(condition, this, that)
    return this if condition else that


def holds(sign: str, this: Any, that: Any) -> Any:
    return ORDERS[sign](this - that, (abs(this) + abs(that)) * (AGREEMENT / 2))


def total(numbers: Sequence[Any]) -> Any:
    """Terms that cancel on paper give exactly 0."""
    result = sum(numbers)
    return where(abs(result) < sum(map(abs, numbers)) * (AGREEMENT / 2), 0.0, result)


def rounded(number: Any) -> Any:
    """Halves go away from zero. So does a half on paper, such as 0.285 * 100, which a float holds as a little less."""
    fraction, whole = np.modf(np.abs(number))
    slack = np.minimum(np.abs(number) * AGREEMENT, MOST_SLACK)
    return np.copysign(whole + (fraction >= 0.5 - slack), number) + 0.0  # adding 0 turns −0 into 0


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "^": np.float_power,
    "abs": np.abs,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "round": rounded,
    "min": lambda *numbers: reduce(np.minimum, numbers),
    "max": lambda *numbers: reduce(np.maximum, numbers),
}


def _hull(corners: Sequence[Any]) -> Range:
    """A corner that has no result is passed over."""
    return reduce(np.fmin, corners), reduce(np.fmax, corners)


def _unless(unbounded: Any, ends: Range) -> Range:
    return np.where(unbounded, -math.inf, ends[0]), np.where(unbounded, math.inf, ends[1])


def _product(left: Range, right: Range) -> Range:
    corners = [np.multiply(one, other) for one in left for other in right]
    return _hull([np.where(np.isnan(corner), 0.0, corner) for corner in corners])  # 0 times anything is 0


def _quotient(left: Range, right: Range) -> Range:
    low, high = np.where(right[0] == 0, 0.0, right[0]), np.where(right[1] == 0, -0.0, right[1])  # 0, from inside
    ends = _hull([np.divide(one, other) for one in left for other in (low, high)])
    return _unless(((low < 0) & (high > 0)) | ((low == 0) & (high == 0)), ends)


def _power(base: Range, exponent: Range) -> Range:
    low, high = _hull([np.float_power(one, other) for one in base for other in exponent])
    whole = (exponent[0] == exponent[1]) & (np.floor(exponent[0]) == exponent[0])
    through_zero = (base[0] < 0) & (base[1] >= 0)
    low = np.where(through_zero & (exponent[0] > 0), np.minimum(low, 0), low)
    return _unless(((base[0] < 0) & np.logical_not(whole)) | (through_zero & (exponent[0] < 0)), (low, high))


def _absolute(inner: Range) -> Range:
    low, high = inner
    return np.maximum(np.maximum(low, -high), 0), np.maximum(abs(low), abs(high))


def _rising(sign: str, *operands: Range) -> Range:
    """For a function that never falls as an operand rises."""
    lows, highs = zip(*operands)
    if sign == "+":
        return total(lows), total(highs)
    if sign in ("sqrt", "log"):
        lows = (np.maximum(lows[0], 0),)
    return FUNCTIONS[sign](*lows), FUNCTIONS[sign](*highs)


_ON_RANGES: dict[str, Callable[..., Range]] = {"*": _product, "/": _quotient, "^": _power, "abs": _absolute}


def range_of(sign: str, operands: Sequence[Range]) -> Range:
    with np.errstate(all="ignore"):
        low, high = _ON_RANGES[sign](*operands) if sign in _ON_RANGES else _rising(sign, *operands)
    return np.where(abs(low) <= LARGEST, low, -math.inf), np.where(abs(high) <= LARGEST, high, math.inf)


def compare_ranges(sign: str, left: Range, right: Range) -> tuple[Any, Any]:
    """Whether a comparison holds for every pair of numbers from two ranges, and whether it holds for any."""
    if sign == "!=":
        always, ever = compare_ranges("=", left, right)
        return ~ever, ~always
    left_low, left_high, right_low, right_high = (np.clip(end, -LARGEST, LARGEST) for end in (*left, *right))
    at_least, at_most = holds(sign, left_low, right_high), holds(sign, left_high, right_low)  # of the gap's two ends
    overlap = (left_low < right_high) & (left_high > right_low)
    return at_least & at_most, at_least | at_most | (overlap & (sign == "="))
