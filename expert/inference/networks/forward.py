"""Concepts onto input nodes, and the forward pass: Oj = f(Ij − θj)."""

from collections.abc import Mapping, Sequence
from itertools import accumulate

import numpy as np

from ...knowledge.activations import ACTIVATIONS
from ...knowledge.concepts import Array, Cell, Columns, Concept, Number, Word
from ...knowledge.encodings import Encoding, Head
from ...knowledge.weights import Layer


def forward(layers: Sequence[Layer], inputs: Array, outputs: list[Array] | None = None) -> Array:
    """The last layer's Ij − θj, for one case, (cases, nodes), or a stack of networks.

    The Oj of the inputs and of each hidden layer are added to `outputs`.
    """
    outputs = [] if outputs is None else outputs
    outputs.append(inputs)
    times = np.ndarray.dot if inputs.ndim == 1 else np.matmul  # the same product; `dot` starts sooner
    last = layers[-1]
    for layer in layers:
        first, matrix, others, thresholds, activation = layer.parts
        sums = times(outputs[first], matrix)
        for lower, matrix in others:
            sums += times(outputs[lower], matrix)
        sums -= thresholds
        if layer is not last:
            outputs.append(activation(sums))
    return sums


def activate(heads: Sequence[Head], sums: Array) -> Array:
    """The last layer's Oj. It may overwrite the sums."""
    if len(heads) == 1:
        return ACTIVATIONS[heads[0].activation].apply(sums)
    return np.concatenate([ACTIVATIONS[head.activation].apply(sums[..., head.nodes]) for head in heads], -1)


class _Bits:
    """The bytes of the input nodes for a cell of several values."""

    def __init__(self, encoder: "Encoder", place: int) -> None:
        concept = encoder.concepts[place]
        self.bytes = np.zeros(1, encoder.dtype).tobytes(), np.ones(1, encoder.dtype).tobytes()
        self.known, self.size = 1 << len(concept.values), len(encoder.encodings[place].nodes)

    def __getitem__(self, cell: int) -> bytes:
        bits = cell | self.known if cell >= 0 else 0
        return b"".join([self.bytes[bits >> place & 1] for place in range(self.size)])


class Encoder:
    def __init__(self, concepts: Mapping[str, Concept], encodings: Sequence[Encoding], dtype: type) -> None:
        self.encodings, self.dtype = encodings, np.dtype(dtype)
        self.concepts = [concepts[each.concept] for each in encodings]
        ends = list(accumulate((len(each.nodes) for each in encodings), initial=0))
        self.size, self.slices = ends[-1], list(map(slice, ends, ends[1:]))
        numbers = [place for place, concept in enumerate(self.concepts) if isinstance(concept, Number)]
        self._numbers = [self.concepts[place].name for place in numbers]
        self._ramps = tuple(np.hstack([np.empty((4, 0)), *(encodings[place].table for place in numbers)]))
        self._ramp_nodes = np.array([n for place in numbers for n in range(ends[place], ends[place + 1])], np.intp)
        self._ramp_of = np.repeat(np.arange(len(numbers)), [len(encodings[place].nodes) for place in numbers])
        # Words: (nodes, values and marks).
        self._tables: dict[str, Array] = {
            each.concept: np.hstack(
                [each.table.T, np.outer(np.zeros(len(each.nodes)) if each.blank is None else each.blank, [0, 0, 1])]
            ).astype(dtype, order="C")
            for each, concept in zip(encodings, self.concepts)
            if isinstance(concept, Word)
        }
        self._rows = [
            (each.concept, self._bytes(place)) for place, each in enumerate(encodings) if place not in numbers
        ]
        self._word_nodes = np.setdiff1d(np.arange(self.size), self._ramp_nodes)

    def _bytes(self, place: int) -> list[bytes] | _Bits:
        table = self._tables.get(self.concepts[place].name)
        return _Bits(self, place) if table is None else [row.tobytes() for row in table.T]

    def one(self, cells: Mapping[str, Cell]) -> Array:
        """(nodes,). Joining bytes is several times as fast as any way that numpy has to gather short rows."""
        words = np.frombuffer(b"".join([rows[cells[name]] for name, rows in self._rows]), self.dtype)
        if not self._numbers:
            return words
        nodes = np.empty(self.size, self.dtype)
        nodes[self._word_nodes] = words
        nodes[self._ramp_nodes] = ramp(np.array([cells[name] for name in self._numbers])[self._ramp_of], self._ramps)
        return nodes

    def many(self, columns: Columns, rows: slice | Array = slice(None)) -> Array:
        """(cases, nodes), laid out node by node, since that is how it is filled."""
        nodes = np.empty((self.size, len(columns[self.concepts[0].name][rows])), self.dtype)
        for concept, encoding, place in zip(self.concepts, self.encodings, self.slices):
            cells = columns[concept.name][rows]
            if isinstance(concept, Word):
                self._tables[concept.name].take(cells, 1, nodes[place], "wrap")
            elif isinstance(concept, Number):
                nodes[place] = ramp(cells, encoding.table[:, :, None])
            else:
                nodes[place] = np.vstack([concept.bits(cells).T, cells >= 0])[: len(encoding.nodes)]
        return nodes.T


def ramp(numbers: Array, table: Sequence[Array] | Array) -> Array:
    origin, slope, floor, ceiling = table
    heights = np.minimum(np.maximum(numbers, -1e200), 1e200) - origin  # a step's steep slope must not overflow
    heights *= slope
    np.minimum(np.maximum(heights, floor, out=heights), ceiling, out=heights)
    return np.where(np.isfinite(numbers), heights, 0)
