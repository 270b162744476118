"""Concepts, and the cells that hold what a case says of them.

A cell is a value's index for a word, a bit for each value for several words, and a float for a number. Three
marks stand for a cell with no value. A column is an array of cells, a row a case.
"""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .errors import ExpertError
from .expressions import Condition, Formula
from .numerals import fits_unit, quantity
from .words import Vocabulary, as_number, is_blank, joined, listed, numeral, quoted, spell, suggestion

Array = NDArray[Any]
Cell = Any  # one cell, or a column of them where the same code serves both
Columns = Mapping[str, Array]
Answer = str | float | tuple[str, ...] | None


def from_numpy(scalar: np.generic) -> object:
    """Python's own value. A float goes by its digits, so that a 32-bit 0.1 stays 0.1."""
    return float(str(scalar)) if isinstance(scalar, np.floating) else scalar.item()


class Marks(NamedTuple):
    unknown: float
    inapplicable: float  # its `ask_if` is false
    open: float  # could yet be anything, "cannot say" included


# Negative, so that they index the last rows of a table that has a row for each value.
UNKNOWN, INAPPLICABLE, OPEN = -1, -2, -3
WORD_MARKS = Marks(UNKNOWN, INAPPLICABLE, OPEN)
NUMBER_MARKS = Marks(math.nan, math.inf, -math.inf)
NONE_OF_THEM = "none"
SEPARATORS = "[,;，；、،؛]"  # between the values of an answer that has several


@dataclass(frozen=True)
class Value:
    name: str
    label: str = ""
    also: tuple[str, ...] = ()
    advice: str = ""
    code: float | None = None  # its place on a scale

    def __str__(self) -> str:
        return f"{self.name} ({self.label})" if self.label else self.name


@dataclass(frozen=True)
class Band:
    limit: float
    inclusive: bool


@dataclass(frozen=True)
class Concept:
    name: str
    kind: Literal["word", "several", "number"]
    values: tuple[Value, ...] = ()
    label: str = ""
    also: tuple[str, ...] = ()
    question: str = ""
    help: str = ""
    scale: str = ""
    ordered: bool = False
    single: bool = False  # as an output, one node read as the nearest code
    at_least: int = 0
    unit: str = ""
    range: tuple[float, float] | None = None
    whole: bool = False
    better: Literal["low", "high"] | None = None
    tolerance: float | None = None
    cost: float = 1.0
    change: Literal["any", "never", "up", "down"] = "any"
    required: bool = False
    otherwise: float | None = None  # a cell
    blank_means: float | None = None  # the cell that an empty cell of a table is read as
    mistakes: Mapping[tuple[int, int], float] = field(default_factory=dict)  # (said, true) -> cost
    ask_if: Condition | None = None
    formula: Formula | None = None
    formula_text: str = ""
    bands: tuple[Band, ...] = ()  # the upper limit of each value but the last, applied to the formula

    @property
    def marks(self) -> Marks:
        return NUMBER_MARKS if self.kind == "number" else WORD_MARKS

    @property
    def dtype(self) -> Any:
        if self.kind == "several":
            return np.int64 if len(self.values) < 63 else object
        return np.float64 if self.kind == "number" else np.int16 if len(self.values) < 2**15 else np.int32

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(value.name for value in self.values)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary((value.name, value.label, *value.also) for value in self.values)

    @cached_property
    def codes(self) -> Array:
        """Each value's code on the scale, else its place in the list."""
        return np.array([index if value.code is None else value.code for index, value in enumerate(self.values)], float)

    @cached_property
    def ranks(self) -> Array:
        """Each value's place from low to high."""
        return np.argsort(np.argsort(self.codes, kind="stable"))

    @cached_property
    def costs(self) -> Array:
        """(said, true): what each mistake costs."""
        costs = 1 - np.eye(len(self.values))
        for pair, cost in self.mistakes.items():
            costs[pair] = cost
        return costs

    @property
    def wording(self) -> str:
        return self.label or self.name.replace("_", " ")

    @property
    def asking(self) -> str:
        return self.question or f"{self.wording[:1].upper()}{self.wording[1:]}?"

    @property
    def expected(self) -> str:
        """What a good answer looks like."""
        if self.kind != "number":
            return f"its values are {listed(self.values)}"
        span = f" from {numeral(self.range[0])} to {numeral(self.range[1])}" if self.range else ""
        return f"it is a {'whole ' * self.whole}number{span}" + (f" ({self.unit})" if self.unit else "")

    def blank(self, n: int) -> Array:
        return np.full(n, self.marks.unknown, self.dtype)

    def known(self, cells: Cell) -> Cell:
        return abs(cells) < math.inf if self.kind == "number" else cells >= 0

    def unknown(self, cells: Cell) -> Cell:
        return cells != cells if self.kind == "number" else cells == UNKNOWN

    @property
    def bounds(self) -> tuple[float, float]:
        return self.range or (-1e300, 1e300)

    def allows(self, numbers: Cell) -> Cell:
        """Whether a number is an answer that this concept accepts."""
        low, high = self.bounds
        inside = (numbers >= low) & (numbers <= high)
        return inside & (numbers == np.floor(numbers)) if self.whole else inside

    def bits(self, cells: Array) -> Array:
        """(cases, values): which values each case has. A case with no value has none."""
        places = np.arange(len(self.values))
        if self.kind == "word":
            return cells[:, None] == places
        return (cells[:, None] >> places.astype(self.dtype) & 1 == 1) & (cells >= 0)[:, None]

    def pack(self, bits: Array) -> Array:
        """The cells of several words, from their bits."""
        return bits.astype(self.dtype) @ np.array([1 << place for place in range(len(self.values))], self.dtype)

    def read(self, answer: object) -> Cell:
        """The cell for an answer as a person or a program gives it."""
        if isinstance(answer, np.generic):
            answer = from_numpy(answer)
        if self.kind == "number":
            return self._read_number(answer)
        if self.kind == "several":
            return self._read_several(answer)
        return UNKNOWN if self._says_nothing(answer) else self.index(answer)

    def index(self, word: object) -> int:
        """The index of the value that a word means."""
        text = spell(word)
        found = self.vocabulary.find(text)
        if len(found) == 1:
            return found[0]
        if found:
            fits = quoted(self.names[index] for index in found)
            raise ExpertError(f"`{text}` fits more than one value of `{self.name}`: {fits}")
        help = joined(self.expected, suggestion(text, self.vocabulary.spellings))
        raise ExpertError(f"`{self.name}` has no value `{text}`\n  help: {help}")

    def answer(self, cell: Cell) -> Answer:
        """A cell in concept terms."""
        if self.kind == "word":
            return self.names[cell] if cell >= 0 else None
        if not self.known(cell):
            return None
        if self.kind == "number":
            return float(cell)
        return tuple(name for place, name in enumerate(self.names) if int(cell) >> place & 1)

    def answers(self, cells: Array) -> Array:
        """A column in concept terms. A number that is not known is NaN."""
        if self.kind == "number":
            return np.where(self.known(cells), cells, np.nan)
        if self.kind == "word":
            return np.array([*self.names, None, None, None], object).take(cells)
        distinct, which = np.unique(cells, return_inverse=True)
        return np.fromiter(map(self.answer, distinct), object, len(distinct))[which]

    def say(self, answer: Answer) -> str:
        """An answer as it is shown to a person."""
        if answer is None:
            return "unknown"
        if isinstance(answer, tuple):
            return ", ".join(map(self.say, answer)) or NONE_OF_THEM
        if isinstance(answer, str):
            return str(self.values[self.names.index(answer)])
        return f"{numeral(float(f'{answer:.6g}') if abs(answer) < 1e6 else round(answer))} {self.unit}".strip()

    def call(self, answer: Answer) -> str:
        """An answer within a sentence: by its label alone."""
        if isinstance(answer, tuple) and answer:
            return listed(map(self.call, answer))
        return self.values[self.names.index(answer)].label or answer if isinstance(answer, str) else self.say(answer)

    def _says_nothing(self, answer: object) -> bool:
        return is_blank(answer) and not (isinstance(answer, str) and self.vocabulary.find(answer))

    def divisor(self, unit: str) -> float | None:
        """What turns a number that is written with this unit into the concept's own. None if nothing does."""
        if fits_unit(unit, self.unit):
            return 1
        if unit == "%" and not self.unit and self.range:
            return {1.0: 100, 100.0: 1}.get(self.range[1])
        return None

    def unit_help(self, text: str) -> str:
        """Why a number's unit was refused, if it was."""
        found = quantity(text)
        if not found or self.divisor(found.unit) is not None or not found.unit.replace("%", "a").isalpha():
            return ""
        if found.unit == "%" and not self.unit:
            return 'to take percentages, the concept needs `unit: "%"`, or `range: [0, 1]` if it is a fraction'
        return f"give it in {self.unit}" if self.unit else "it has no `unit`"

    def _read_number(self, answer: object) -> float:
        number, hint = as_number(answer), ""
        if number is None and isinstance(answer, str) and (found := quantity(answer)):
            amount, divisor = found.amount(), self.divisor(found.unit)
            if found.ambiguous and "," in found.numeral:
                hint = "its comma could be a decimal mark or set off thousands: write a point, or no mark"
            elif amount is not None and divisor is not None:
                number = amount / divisor
        if number is not None and self.allows(number):
            return number
        if is_blank(answer):
            return math.nan
        help = joined(self.expected, hint or self.unit_help(spell(answer)))
        raise ExpertError(f"`{self.name}` cannot be `{spell(answer)}`\n  help: {help}")

    def _read_several(self, answer: object) -> int:
        if self._says_nothing(answer):
            return UNKNOWN
        words: Iterable[object] = [answer]
        if isinstance(answer, list | tuple | set | frozenset | np.ndarray):
            words = answer
        elif isinstance(answer, str) and not self.vocabulary.find(answer):
            parts = [part.strip() for part in re.split(SEPARATORS, answer)]
            words = [] if answer.strip().casefold() == NONE_OF_THEM else filter(None, parts)
        chosen = {self.index(word) for word in words}
        if len(chosen) < self.at_least:
            raise ExpertError(f"`{self.name}` needs at least {self.at_least} of its values\n  help: {self.expected}")
        return sum(1 << index for index in chosen)
