"""Concepts onto a network's input nodes."""

from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate, pairwise
from operator import getitem, itemgetter
from typing import Any

import numpy as np

from ...knowledge.concepts import Array, Cell, Concept, Number
from ...knowledge.concepts.number import ramp
from ...knowledge.encodings import Encoding

REMEMBERED = 4096  # cells of one concept; one of several values has too many to keep them all


def cells_of(names: Sequence[str]) -> Callable[[Mapping[Any, Cell]], tuple[Cell, ...]]:
    """Picks these concepts' cells out of a case. `itemgetter` is the fastest way, but needs two names for a tuple."""
    return itemgetter(*names) if len(names) > 1 else lambda cells: tuple(cells[name] for name in names)


class _NodeBytes(dict[Cell, bytes]):
    """One concept's input nodes for each cell that has been met."""

    def __init__(self, concept: Concept, table: Array, size: int, dtype: Any) -> None:
        self.concept, self.table, self.size, self.dtype = concept, table, size, dtype

    def __missing__(self, cell: Cell) -> bytes:
        nodes = np.empty((self.size, 1), self.dtype)
        self.concept.encode(self.table, np.array([cell], self.concept.dtype), nodes)
        if len(self) < REMEMBERED:
            self[cell] = nodes.tobytes()
        return nodes.tobytes()


class Encoder:
    def __init__(self, concepts: Mapping[str, Concept], encodings: Sequence[Encoding], dtype: type) -> None:
        self.encodings, self.dtype = encodings, np.dtype(dtype)
        self.concepts = [concepts[each.concept] for each in encodings]
        ends = list(accumulate((len(each.nodes) for each in encodings), initial=0))
        self.size = ends[-1]
        self.slices = [slice(start, stop) for start, stop in pairwise(ends)]
        self._tables = [
            concept.node_table(each.table, each.blank, dtype) for concept, each in zip(self.concepts, encodings)
        ]
        # For one case, words are looked up, and all the numbers' ramps are calculated together.
        self._word_rows = [
            _NodeBytes(concept, table, len(each.nodes), dtype)
            for concept, table, each in zip(self.concepts, self._tables, encodings)
            if not isinstance(concept, Number)
        ]
        self._word_cells = cells_of([rows.concept.name for rows in self._word_rows])
        numbers = [place for place, concept in enumerate(self.concepts) if isinstance(concept, Number)]
        self._numbers = [self.concepts[place].name for place in numbers]
        self._ramps = tuple(np.hstack([np.empty((4, 0)), *(encodings[place].table for place in numbers)]))
        self._number_of_ramp = np.repeat(np.arange(len(numbers)), [len(encodings[place].nodes) for place in numbers])
        self._ramp_nodes = np.array([n for place in numbers for n in range(ends[place], ends[place + 1])], np.intp)
        self._word_nodes = np.setdiff1d(np.arange(self.size + 1), self._ramp_nodes)
        self._bias_node = np.ones(1, dtype).tobytes()

    def one(self, cells: Mapping[Any, Cell]) -> Array:
        """(nodes + 1,): the last is a bias node. Joining bytes is several times as fast as numpy on short rows."""
        joined = b"".join(map(getitem, self._word_rows, self._word_cells(cells)))
        words = np.frombuffer(joined + self._bias_node, self.dtype)
        if not self._numbers:
            return words
        nodes = np.empty(self.size + 1, self.dtype)
        nodes[self._word_nodes] = words
        numbers = np.array([cells[name] for name in self._numbers])
        nodes[self._ramp_nodes] = ramp(numbers[self._number_of_ramp], self._ramps)
        return nodes

    def many(self, columns: Mapping[Any, Array], rows: slice | Array = slice(None)) -> Array:
        """(cases, nodes), laid out node by node, since that is how it is filled."""
        nodes = np.empty((self.size, len(columns[self.concepts[0].name][rows])), self.dtype)
        for concept, table, place in zip(self.concepts, self._tables, self.slices):
            concept.encode(table, columns[concept.name][rows], nodes[place])
        return nodes.T
