"""A concept that is a number. Its cell is a float."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..errors import ExpertError
from ..numerals import DecimalMark, fits_unit, normalised, quantity
from ..words import as_number, is_blank, joined, numeral, spell
from .base import Answer, Array, Cell, Concept, Marks
from .partial import Between, just_past

LARGEST = 1e300  # an answer or a result; the infinities are marks
EVEN_CELLS = 16  # numbers that stand for a whole range
SHOWN_DIGITS = 6
_SAFE_TO_SCALE = 1e200  # times a step's steep slope, it does not overflow
_ONE_END = re.compile(r"\s*(<=|>=|≤|≥|<|>)(.+)")
_TWO_ENDS = re.compile(r"(?i)\s+to\s+")
_LIKE_PARTIAL = re.compile(r"(?i)^\s*(not|to)\s|\sto\s*$|\sor\s")
_SIGNS = {"≤": "<=", "≥": ">="}


def is_range(text: str) -> bool:
    """Whether text has the form of a partly known number, in any unit."""
    found = _ONE_END.fullmatch(text := normalised(text))
    ends = [found[2]] if found else _TWO_ENDS.split(text)
    return len(ends) == (1 if found else 2) and all(map(quantity, ends))


def ramp(numbers: Array, table: Sequence[Array] | Array) -> Array:
    """clip((x − origin) · slope, floor, ceiling), and 0 for a mark."""
    origin, slope, floor, ceiling = table
    heights = np.minimum(np.maximum(numbers, -_SAFE_TO_SCALE), _SAFE_TO_SCALE) - origin
    heights *= slope
    np.minimum(np.maximum(heights, floor, out=heights), ceiling, out=heights)
    return np.where(np.isfinite(numbers), heights, 0)


class Number(Concept):
    kind = "number"
    marks = Marks(unknown=math.nan, inapplicable=math.inf, open=-math.inf)

    @property
    def dtype(self) -> Any:
        return np.float64

    @property
    def form(self) -> str:
        """As in `a whole number from 0 to 120 (years)`."""
        words = ["a whole number" if self.whole else "a number"]
        if self.range:
            words.append(f"from {numeral(self.range[0])} to {numeral(self.range[1])}")
        if self.unit:
            words.append(f"({self.unit})")
        return " ".join(words)

    @property
    def expected(self) -> str:
        return f"it is {self.form}"

    @property
    def bounds(self) -> tuple[float, float]:
        """Of what it accepts."""
        return self.range or (-LARGEST, LARGEST)

    @property
    def extent(self) -> tuple[float, float]:
        """The least and the greatest that it could be, which are infinite where it has no range."""
        if self.range and self.whole:
            return float(math.ceil(self.range[0])), float(math.floor(self.range[1]))
        return self.range or (-math.inf, math.inf)

    def allows(self, numbers: Cell) -> Cell:
        """Whether a number is an answer that this concept accepts."""
        low, high = self.bounds
        inside = (numbers >= low) & (numbers <= high)
        return inside & (numbers == np.floor(numbers)) if self.whole else inside

    def known(self, cells: Cell) -> Cell:
        return abs(cells) < math.inf

    def unknown(self, cells: Cell) -> Cell:
        return cells != cells

    def divisor(self, unit: str) -> float | None:
        """What turns a number that is written with this unit into the concept's own. None if nothing does."""
        if fits_unit(unit, self.unit):
            return 1
        if unit == "%" and not self.unit and self.range:
            return {1.0: 100, 100.0: 1}.get(self.range[1])
        return None

    def hint(self, text: str) -> str:
        """Why text that looks like a number is not taken as one."""
        if _LIKE_PARTIAL.search(text):
            return "a partly known number is written `<5`, `>= 60` or `40 to 50`"
        one_end = _ONE_END.fullmatch(text)
        found = quantity(one_end[2] if one_end else text)
        if not found:
            return ""
        if found.ambiguous and "," in found.numeral:
            return "its comma could be a decimal mark or set off thousands: write a point, or no mark"
        if re.fullmatch(r"[-–~] ?\d.*", found.unit):
            return "write a range as `40 to 50`"
        if self.divisor(found.unit) is not None or not (found.unit.isalpha() or found.unit == "%"):
            return ""
        if found.unit == "%" and not self.unit:
            return 'to take percentages, the concept needs `unit: "%"`, or `range: [0, 1]` if it is a fraction'
        return f"give it in {self.unit}" if self.unit else "it has no `unit`"

    def _amount(self, text: str, mark: DecimalMark | None = None) -> float | None:
        found = quantity(text)
        if not found or (mark is None and found.ambiguous and "," in found.numeral):
            return None
        amount, divisor = found.amount(mark), self.divisor(found.unit)
        return None if amount is None or divisor is None else amount / divisor

    def read(self, answer: object) -> float:
        number = as_number(answer)
        if number is None and isinstance(answer, str):
            number = self._amount(answer)
        if number is not None and self.allows(number):
            return number
        if is_blank(answer):
            return math.nan
        help = joined(self.expected, self.hint(spell(answer)))
        raise ExpertError(f"`{self.name}` cannot be `{spell(answer)}`\n  help: {help}")

    def read_partial(self, text: str, mark: DecimalMark | None = None) -> float | Between | None:
        """`<0.01`, `>= 60`, or `40 to 50` with both ends. `mark` is the decimal mark, where a column shows it."""
        if (written := self._as_written(normalised(text), mark)) is None:
            return None
        low, high = max(written.low, self.extent[0]), min(written.high, self.extent[1])
        if self.whole:
            low, high = float(np.ceil(low)), float(np.floor(high))
        if low > high:
            order = "write the lower end first" if written.low > written.high else ""
            raise ExpertError(f"`{self.name}` cannot be `{text}`\n  help: {joined(self.expected, order)}")
        stand_in = min(max(written.stand_in, self.bounds[0]), self.bounds[1])
        return low if low == high else Between(low, high, stand_in, written.text)

    def _as_written(self, text: str, mark: DecimalMark | None) -> Between | None:
        one_end = _ONE_END.fullmatch(text)
        ends = [one_end[2]] if one_end else _TWO_ENDS.split(text)
        if len(ends) == 2 and ends[1].rstrip().endswith("%") and "%" not in ends[0]:
            ends[0] += "%"
        numbers = [each for end in ends if (each := self._amount(end, mark)) is not None and abs(each) <= LARGEST]
        if len(numbers) < len(ends) or len(ends) != (1 if one_end else 2):
            return None
        if not one_end:
            low, high = numbers
            return Between(low, high, (low + high) / 2, f"{_exact(low)} to {_exact(high)}")
        sign, limit = _SIGNS.get(one_end[1], one_end[1]), numbers[0]
        direction = -1 if sign.startswith("<") else 1
        near = limit if sign.endswith("=") else just_past(limit, direction)
        low, high = sorted((near, direction * math.inf))
        return Between(low, high, limit, f"{sign}{_exact(limit)}")

    def even_cells(self) -> Array:
        if not self.range:
            return np.empty(0)
        low, high = self.range
        cells = low + (high - low) * (np.arange(EVEN_CELLS) + 0.5) / EVEN_CELLS
        return np.unique(np.clip(cells.round(), *self.extent)) if self.whole else cells

    def _answer(self, cell: Cell) -> Answer:
        return float(cell)

    def answers(self, cells: Array) -> Array:
        """A number that is not known is NaN."""
        return np.where(self.known(cells), cells, np.nan)

    def _spoken(self, answer: float | str, by_label: bool) -> str:
        if not isinstance(answer, str):
            answer = numeral(float(f"{answer:.{SHOWN_DIGITS}g}") if abs(answer) < 10**SHOWN_DIGITS else round(answer))
        return f"{answer} {self.unit}".strip()

    def schema(self) -> dict[str, Any]:
        return {"type": "integer" if self.whole else "number", "minimum": self.bounds[0], "maximum": self.bounds[1]}

    def encode(self, table: Array, cells: Array, nodes: Array) -> None:
        nodes[:] = ramp(cells, table[:, :, None])

    def table_shape(self, nodes: int) -> tuple[int, int]:
        """Each node's origin, slope, floor and ceiling."""
        return 4, nodes


def _exact(number: float) -> str:
    """A numeral that reads back as the very same number."""
    return repr(number + 0.0).removesuffix(".0")
