"""What every type of concept has.

A cell is one answer in the form that the engine computes with. Three marks stand for a cell with no value. A column
is an array of cells, a row a case.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import ExpertError
from ..expressions import Condition, Formula
from ..words import Vocabulary, is_blank, joined, listed, quoted, spell, suggestion
from .partial import Partial

Array = NDArray[Any]
Cell = Any  # one cell, or a column of them where the same code serves both
Columns = Mapping[str, Array]
Answer = str | float | tuple[str, ...] | None

# Negative, so that they index the last rows of a table that has a row for each value.
UNKNOWN, INAPPLICABLE, OPEN = -1, -2, -3


class Marks(NamedTuple):
    unknown: float
    inapplicable: float  # its `ask_if` is false
    open: float  # could yet be anything, "cannot say" included


def from_numpy(scalar: np.generic) -> object:
    """Python's own value. A float goes by its digits, so that a 32-bit 0.1 stays 0.1."""
    return float(str(scalar)) if isinstance(scalar, np.floating) else scalar.item()


def plain(part: Any) -> Any:
    """Answers as JSON has them."""
    if isinstance(part, Mapping):
        return {key: plain(each) for key, each in part.items()}
    return list(part) if isinstance(part, tuple) else part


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
class Concept(ABC):
    """The fields are the keys of the language. Those that a type has no use for keep their defaults."""

    kind: ClassVar[str]  # the type's name in JSON
    marks: ClassVar[Marks] = Marks(UNKNOWN, INAPPLICABLE, OPEN)

    name: str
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
    watch: tuple[int, ...] | None = None  # values whose chance matters; None leaves it to the default
    ask_if: Condition | None = None
    formula: Formula | None = None
    formula_text: str = ""
    bands: tuple[Band, ...] = ()  # the upper limit of each value but the last, applied to the formula

    # Its words

    @property
    def wording(self) -> str:
        return self.label or self.name.replace("_", " ")

    @property
    def asking(self) -> str:
        return self.question or f"{self.wording[:1].upper()}{self.wording[1:]}?"

    @property
    def expected(self) -> str:
        """What a good answer looks like."""
        return f"its values are {listed(self.values)}"

    def described(self) -> dict[str, Any]:
        """All that a form needs to ask about it, as JSON."""
        return {
            "concept": self.name,
            "label": self.wording,
            "text": self.asking,
            "help": self.help,
            "kind": self.kind,
            "values": list(self.names),
            "labels": {value.name: value.label for value in self.values if value.label},
            "at_least": self.at_least,
            "unit": self.unit,
            "range": list(self.range) if self.range else None,
            "whole": self.whole,
        }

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

    # Reading

    @abstractmethod
    def read(self, answer: object) -> Cell:
        """The cell for an answer that is known in full, or not at all."""

    def read_partial(self, text: str) -> Cell | Partial | None:
        """An answer in one of the forms for what is partly known, or None if it is in none.

        It is a cell where only one possibility is left.
        """
        return None

    def read_any(self, answer: object) -> Cell | Partial:
        """An answer as a person or a program gives it. A declared value wins over the forms for partly known ones."""
        try:
            return self.read(answer)
        except ExpertError:
            if isinstance(answer, str) and (partial := self.read_partial(answer)) is not None:
                return partial
            raise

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

    def says_nothing(self, answer: object) -> bool:
        return is_blank(answer) and not (isinstance(answer, str) and self.vocabulary.find(answer))

    # Cells

    @property
    @abstractmethod
    def dtype(self) -> Any: ...

    @property
    def set_dtype(self) -> Any:
        """For a column that holds a set of its values in each row, as a bit for each."""
        return np.int64 if len(self.values) < 63 else object

    @property
    def every_value(self) -> int:
        return (1 << len(self.values)) - 1

    def blank(self, n: int) -> Array:
        return np.full(n, self.marks.unknown, self.dtype)

    def known(self, cells: Cell) -> Cell:
        return cells >= 0

    def unknown(self, cells: Cell) -> Cell:
        return cells == UNKNOWN

    def members(self, sets: Array) -> Array:
        """(cases, values): which values each set holds. A mark holds none."""
        places = np.arange(len(self.values)).astype(self.set_dtype)
        return (sets[:, None] >> places & 1 == 1) & (sets >= 0)[:, None]

    def pack(self, members: Array) -> Array:
        """The sets that have these members."""
        bits = np.array([1 << place for place in range(len(self.values))], self.set_dtype)
        return members.astype(self.set_dtype) @ bits

    def bits(self, cells: Array) -> Array:
        """(cases, values): which values each case has. A case with no value has none."""
        return (cells == np.arange(len(self.values), dtype=cells.dtype)[:, None]).T  # faster along the cases

    @abstractmethod
    def even_cells(self) -> Array:
        """Answers that are spread evenly over all that it could be. Empty if there is no telling what that is."""

    # Back into answers

    def answer(self, cell: Cell | Partial) -> Answer:
        """A cell in concept terms."""
        if isinstance(cell, Partial):
            return cell.text
        return self._answer(cell) if self.known(cell) else None

    @abstractmethod
    def _answer(self, cell: Cell) -> Answer: ...

    @abstractmethod
    def answers(self, cells: Array) -> Array:
        """A column in concept terms."""

    def say(self, answer: Answer) -> str:
        """An answer as it is shown to a person: a value by its name and its label."""
        return "unknown" if answer is None else self._spoken(answer, by_label=False)

    def call(self, answer: Answer) -> str:
        """An answer within a sentence: a value by its label alone."""
        return "unknown" if answer is None else self._spoken(answer, by_label=True)

    @abstractmethod
    def _spoken(self, answer: Any, by_label: bool) -> str: ...

    def _spoken_value(self, name: str, by_label: bool) -> str:
        value = self.values[self.names.index(name)]
        return value.label or name if by_label else str(value)

    @abstractmethod
    def schema(self) -> dict[str, Any]:
        """The JSON Schema of an answer that is known in full."""

    # Input nodes

    @abstractmethod
    def encode(self, table: Array, cells: Array, nodes: Array) -> None:
        """Fills `nodes`, which is (nodes, cases). `table` is an `Encoding`'s, as `node_table` lays it out."""

    def node_table(self, table: Array, blank: Array | None, dtype: Any) -> Array:
        return table

    @abstractmethod
    def table_shape(self, nodes: int) -> tuple[int, int]:
        """The shape of the table of an `Encoding` that has so many nodes."""
