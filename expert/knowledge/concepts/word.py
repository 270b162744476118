"""A concept that has one of its values. Its cell is the value's index."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from ..errors import ExpertError
from .base import UNKNOWN, Answer, Array, Cell, Concept, from_numpy
from .partial import Among, Partial

_NOT = re.compile(r"(?i)\s*not\s+")
_OR = re.compile(r"(?i)(\s*,?\s+or\s+|\s*[,，]\s*)")
_MOST_PARTS = 5  # that one value's own name is cut into, as `moderate or severe` is into two


class Word(Concept):
    kind = "word"

    @property
    def dtype(self) -> Any:
        return np.int16 if len(self.values) < 2**15 else np.int32

    def read(self, answer: object) -> int:
        if isinstance(answer, np.generic):
            answer = from_numpy(answer)
        return UNKNOWN if self.says_nothing(answer) else self.index(answer)

    def read_partial(self, text: str, index: Callable[[str], int] | None = None) -> int | Among | None:
        """`index` finds the value that one word means, where more than its declared spellings are allowed."""
        if (among := self.read_among(text, index)) is None:
            return None
        if not among.values:
            raise ExpertError(f"`{text}` leaves `{self.name}` no value\n  help: {self.expected}")
        return among.values.bit_length() - 1 if among.values.bit_count() == 1 else among

    def read_among(self, text: str, index: Callable[[str], int] | None = None) -> Among | None:
        """`g or a`, `g, a or b`, `not b`, or `not a or b` for neither."""
        negated = self.is_denial(text)
        parts = _OR.split(_NOT.sub("", text, count=1) if negated else text)
        if not negated and not any("or" in joint.casefold() for joint in parts[1::2]):
            return None
        named = sorted(set(self._values_in(parts, index or self.index)))
        bits, words = sum(1 << value for value in named), " or ".join(self.names[value] for value in named)
        return Among(self.every_value ^ bits, f"not {words}") if negated else Among(bits, words)

    def read_veto(self, answer: object, index: Callable[[str], int] | None = None) -> Among | None:
        """`not v`, or `not v or w`, said of a goal. None for any other answer."""
        is_veto = isinstance(answer, str) and self.is_denial(answer) and not self.vocabulary.find(answer)
        return self.read_among(str(answer), index) if is_veto else None

    def is_denial(self, text: str) -> bool:
        """Whether it starts with a `not` that is no part of a value, as it is in `not sure or mild`."""
        return bool(_NOT.match(text)) and not self.vocabulary.find(_OR.split(text)[0].strip())

    def _values_in(self, parts: list[str], index: Callable[[str], int]) -> list[int]:
        """`parts` are words with what joins them between. The longest run that is a declared value is taken whole."""
        values, start = [], 0
        while start < len(parts):
            ends = range(min(start + 2 * _MOST_PARTS - 1, len(parts)), start + 1, -2)
            end = next((end for end in ends if self.vocabulary.find("".join(parts[start:end]).strip())), start + 1)
            values.append(index("".join(parts[start:end]).strip()))
            start = end + 1
        return values

    def even_cells(self) -> Array:
        return np.arange(len(self.values), dtype=self.dtype)

    def answer(self, cell: Cell | Partial) -> Answer:
        return self.names[cell] if type(cell) is int and cell >= 0 else super().answer(cell)  # the usual case first

    def _answer(self, cell: Cell) -> Answer:
        return self.names[cell]

    def answers(self, cells: Array) -> Array:
        return np.array([*self.names, *[None] * len(self.marks)], object).take(cells)

    def _spoken(self, answer: str, by_label: bool) -> str:
        if answer in self.names or (among := self.read_among(answer)) is None:
            return self._spoken_value(answer, by_label)
        negated = self.is_denial(answer)
        named = [name for place, name in enumerate(self.names) if (among.values >> place & 1) != negated]
        words = " or ".join(self._spoken_value(name, by_label) for name in named)
        return f"not {words}" if negated else words

    def schema(self) -> dict[str, Any]:
        return {"type": "string", "enum": list(self.names)}

    def node_table(self, table: Array, blank: Array | None, dtype: Any) -> Array:
        """(nodes, values and marks)."""
        marks = np.zeros((table.shape[1], len(self.marks)))
        marks[:, UNKNOWN] = 0 if blank is None else blank
        return np.hstack([table.T, marks]).astype(dtype, order="C")

    def encode(self, table: Array, cells: Array, nodes: Array) -> None:
        table.take(cells, 1, nodes, "wrap")

    def table_shape(self, nodes: int) -> tuple[int, int]:
        """Each value's row."""
        return len(self.values), nodes
