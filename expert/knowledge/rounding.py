"""Round numbers to stand for those of the cases, so that no one case's own is kept or shown."""

import math
import sys
from collections.abc import Callable, Iterator
from decimal import Decimal

import numpy as np

from .concepts import Array

LEAST_STEPS = 3  # a span's ends are multiples of the coarsest step that it holds so many times
LARGEST_ROUNDED = 1e300  # beyond it, rounding outwards could overflow
MOST_STEPS_TRIED = 40  # two for each digit, which is more than a float has
GAP_SHARE = 0.25  # of the way to its nearer neighbour, by which a number that is shown may move
LEAST_SHARE = 0.02  # of itself or of the span, by which it may move however near that neighbour is


def _steps(most: float) -> Iterator[Decimal]:
    """…, 10, 5, 1, 0.5, …, from the greatest that is at most this. Each is a multiple of all that follow."""
    step = Decimal(10) ** (Decimal(most).adjusted() + 1)
    for turn in range(MOST_STEPS_TRIED):
        step /= 5 if turn % 2 else 2
        if float(step) <= most:
            yield step


def _in_steps(number: float, step: Decimal) -> Decimal:
    return Decimal(repr(float(number))) / step  # as it is written, so that 0.3 is three steps of 0.1


def _step_of(low: float, high: float) -> Decimal:
    width = float(_in_steps(high, Decimal(1)) - _in_steps(low, Decimal(1))) or abs(high) or 1
    return next(_steps(max(width / LEAST_STEPS, sys.float_info.min)))


def _rounded_down(number: float, step: Decimal) -> float:
    """A positive number stays positive, so that an answer which is far too small is still outside a span."""
    if 0 < _in_steps(number, step) < 1:
        return float(next(_steps(number)))
    return float(math.floor(_in_steps(number, step)) * step) + 0.0


def rounded_span(span: tuple[float, float], within: tuple[float, float] | None = None) -> tuple[float, float]:
    """Rounded outwards, but not past the limits `within`. A span that has been rounded stays as it is."""
    low, high = span
    if not math.isfinite(low) or max(abs(low), abs(high)) > LARGEST_ROUNDED:
        return span
    while True:  # a wider span may take a coarser step
        step = _step_of(low, high)
        wider = _rounded_down(low, step), 0.0 - _rounded_down(-high, step)
        if within:
            wider = min(low, max(wider[0], within[0])), max(high, min(wider[1], within[1]))
        if wider == (low, high):
            return wider
        low, high = wider


def grid(span: tuple[float, float]) -> Array:
    """Evenly spaced round numbers over a span, which say nothing of the cases within it."""
    low, high = np.clip(span, -LARGEST_ROUNDED, LARGEST_ROUNDED).tolist()
    step = _step_of(low, high)
    first, last = math.ceil(_in_steps(low, step)), math.floor(_in_steps(high, step))
    return np.array([float(multiple * step) for multiple in range(first, last + 1)])


def roundest(number: float, low: float, high: float, fits: Callable[[float], bool] = lambda _: True) -> float:
    """The roundest number from `low` to `high` that `fits`; of two, the nearer to `number`, which lies between them."""
    for step in _steps(min(max(abs(low), abs(high)), LARGEST_ROUNDED) or 1):
        below = math.floor(_in_steps(number, step))
        either_side = float(below * step), float((below + 1) * step)
        if found := [each for each in either_side if low <= each <= high and fits(each)]:
            return min(found, key=lambda each: abs(each - number))
    return float(number)


def rounded_apart(ascending: Array) -> Array:
    """Each of some distinct numbers, as round as leaves it near where it was among the others."""
    numbers = np.clip(ascending, -LARGEST_ROUNDED, LARGEST_ROUNDED)
    if len(numbers) < 2:
        rooms = LEAST_SHARE * abs(numbers)
    else:
        gaps = np.diff(numbers, prepend=-np.inf, append=np.inf)
        least = LEAST_SHARE * np.minimum(abs(numbers), np.ptp(numbers))
        rooms = np.maximum(GAP_SHARE * np.minimum(gaps[:-1], gaps[1:]), least)
    return np.array([roundest(each, each - room, each + room) for each, room in zip(numbers.tolist(), rooms.tolist())])
