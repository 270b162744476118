"""A concept that has any number of its values. Its cell has a bit for each."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..errors import ExpertError
from ..words import listed
from .base import UNKNOWN, Answer, Array, Cell, Concept, from_numpy

NONE_OF_THEM = "none"
SEPARATORS = "[,;，；、،؛]"  # between the values of an answer
ALL_SETS_UP_TO = 6  # values; of more, a fixed sample of their sets stands for all
SAMPLED_SETS = 64
_LIKE_PARTIAL = re.compile(r"(?i)^\s*not\s|\sor\s")


class Several(Concept):
    kind = "several"

    @property
    def dtype(self) -> Any:
        return self.set_dtype

    def read(self, answer: object) -> int:
        if isinstance(answer, np.generic):
            answer = from_numpy(answer)
        if self.says_nothing(answer):
            return UNKNOWN
        if isinstance(answer, str) and _LIKE_PARTIAL.search(answer) and not self._names_values(answer):
            help = f"list all that it has, or say `{NONE_OF_THEM}` or `unknown`; {self.expected}"
            raise ExpertError(f"`{self.name}` takes no partly known answer, such as `{answer}`\n  help: {help}")
        chosen = {self.index(word) for word in self._words_in(answer)}
        if len(chosen) < self.at_least:
            raise ExpertError(f"`{self.name}` needs at least {self.at_least} of its values\n  help: {self.expected}")
        return sum(1 << index for index in chosen)

    def _names_values(self, answer: str) -> bool:
        return all(self.vocabulary.find(str(word)) for word in self._words_in(answer))

    def _words_in(self, answer: object) -> Iterable[object]:
        if isinstance(answer, list | tuple | set | frozenset | np.ndarray):
            return answer
        if not isinstance(answer, str) or self.vocabulary.find(answer):
            return [answer]
        if answer.strip().casefold() == NONE_OF_THEM:
            return []
        return filter(None, map(str.strip, re.split(SEPARATORS, answer)))

    def bits(self, cells: Array) -> Array:
        return self.members(cells)

    def even_cells(self) -> Array:
        size = len(self.values)
        if size <= ALL_SETS_UP_TO:
            sets = self.members(np.arange(1 << size))
        else:
            sets = np.random.default_rng(0).random((SAMPLED_SETS, size)) < 0.5
        enough = sets[sets.sum(1) >= self.at_least]
        return self.pack(enough if len(enough) else np.ones((1, size), bool))

    def _answer(self, cell: Cell) -> Answer:
        return tuple(name for place, name in enumerate(self.names) if int(cell) >> place & 1)

    def answers(self, cells: Array) -> Array:
        distinct, which = np.unique(cells, return_inverse=True)
        return np.fromiter(map(self.answer, distinct), object, len(distinct))[which]

    def _spoken(self, answer: str | tuple[str, ...], by_label: bool) -> str:
        words = [self._spoken_value(name, by_label) for name in ([answer] if isinstance(answer, str) else answer)]
        return (listed(words) if by_label else ", ".join(words)) or NONE_OF_THEM

    def schema(self) -> dict[str, Any]:
        return {"type": "array", "items": {"type": "string", "enum": list(self.names)}, "uniqueItems": True}

    def encode(self, table: Array, cells: Array, nodes: Array) -> None:
        """A node for each value, and perhaps a last one that says that the answer is known."""
        nodes[:] = np.vstack([self.members(cells).T, cells >= 0])[: len(nodes)]

    def table_shape(self, nodes: int) -> tuple[int, int]:
        return 0, 0
