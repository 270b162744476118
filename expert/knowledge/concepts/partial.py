"""Answers that are partly known: `g or a`, `not b`, `<0.01`, `40 to 50`."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Bounds = tuple[float | None, float | None]
AGREEMENT = 1e-12  # numbers that agree to 12 digits are equal
_PAST_AGREEMENT = 3 * AGREEMENT
_PAST_ZERO = 1e-250  # too small for anything to be measured in, and large enough to be multiplied
_AS_GOOD_AS_ZERO = _PAST_ZERO * 1e50  # what a formula may make of that
# As shares of a round number: how far inside it `just_past` leaves a bound, once formulas have scaled it.
_LEAST_OFFSET, _MOST_OFFSET = AGREEMENT / 10, AGREEMENT * 100


@dataclass(frozen=True)
class Among:
    """One of some values."""

    values: int  # a bit for each
    text: str

    @property
    def members(self) -> list[int]:
        return [value for value in range(self.values.bit_length()) if self.values >> value & 1]

    def nearest(self, cells: NDArray[Any]) -> NDArray[Any]:
        """Each cell if it is possible, and else one that is."""
        members = np.array(self.members)
        return np.where(np.isin(cells, members), cells, members[cells % len(members)])


@dataclass(frozen=True)
class Between:
    """A number from `low` to `high`. An end that is left out, as in `<5`, is the nearest number that differs."""

    low: float
    high: float
    stand_in: float  # for training: the limit, or the middle of two
    text: str

    def nearest(self, cells: NDArray[Any]) -> NDArray[Any]:
        return np.clip(cells, self.low, self.high)


Partial = Among | Between


def just_past(limit: float, direction: int) -> float:
    """The nearest number above (1) or below (−1) a limit that is not equal to it."""
    return limit + direction * max(abs(limit) * _PAST_AGREEMENT, _PAST_ZERO)


def plain_limit(end: float, direction: int) -> float:
    """A lower (−1) or upper (1) bound as it is shown. One that stands just inside a round number is that number."""
    if abs(end) < _AS_GOOD_AS_ZERO:
        return 0.0 if end * direction <= 0 else end
    rounded = float(f"{end:.10g}")
    outwards = (rounded - end) * direction
    return rounded if _LEAST_OFFSET < outwards / abs(end) < _MOST_OFFSET else end


def plain_bounds(low: float, high: float) -> Bounds | None:
    """As they are shown: with None for an open end, and None for both where they are NaN."""
    if math.isnan(low):
        return None
    if low == high:
        return low, high
    return plain_limit(low, -1) if low > -math.inf else None, plain_limit(high, 1) if high < math.inf else None
