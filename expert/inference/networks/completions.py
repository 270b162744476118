"""What an unknown concept might be, and how likely each answer is."""

import math
from collections.abc import Sequence

import numpy as np

from ...knowledge.concepts import Array, Concept, Number, Several, Word
from ...knowledge.weights import Tally

ALL_UP_TO = 1024
SAMPLE = 64


def possible(concept: Concept, tally: Tally | None) -> tuple[Array, Array]:
    """Cells and their chances: as in the cases, else even. A number with no range and no cases has none."""
    if tally is not None and tally.counts.any():
        return tally.cells.astype(concept.dtype), tally.counts / tally.counts.sum()
    cells: Array
    if isinstance(concept, Word):
        cells = np.arange(len(concept.values))
    elif isinstance(concept, Several):
        size = len(concept.values)
        few = size <= 6
        bits = concept.bits(np.arange(1 << size)) if few else np.random.default_rng(0).random((SAMPLE, size)) < 0.5
        enough = bits[bits.sum(1) >= concept.at_least]
        cells = concept.pack(enough if len(enough) else np.ones((1, size), bool))
    elif concept.range:
        low, high = concept.range
        cells = low + (high - low) * (np.arange(16) + 0.5) / 16
        cells = np.unique(np.clip(cells.round(), math.ceil(low), math.floor(high))) if concept.whole else cells
    else:
        cells = np.empty(0)
    return cells.astype(concept.dtype), np.ones(len(cells)) / max(len(cells), 1)


def gaps_in(concept: Concept, cells: Array) -> Array:
    """With a node a value, a concept that does not apply has all of them off. One node has no such state."""
    return ~concept.known(cells) if isinstance(concept, Number) or concept.scale else concept.unknown(cells)


def every_combination(sizes: Sequence[int]) -> list[Array]:
    """For each of several choices, its index in every combination of them."""
    total, strides = math.prod(sizes), np.cumprod([1, *sizes[:-1]])
    return [np.arange(total) // stride % size for size, stride in zip(sizes, strides)]


def complete(chances: Sequence[Array]) -> tuple[list[Array], Array]:
    """Completions of independent unknowns, all of them or a fixed sample: each one's picks, and their weights."""
    if math.prod(map(len, chances)) <= ALL_UP_TO:
        picks = every_combination(list(map(len, chances)))
        return picks, np.prod([each[pick] for each, pick in zip(chances, picks)], axis=0)
    random = np.random.default_rng(0)
    strata = (np.arange(SAMPLE) + 0.5) / SAMPLE
    return [np.searchsorted(each.cumsum(), random.permutation(strata)) for each in chances], np.full(SAMPLE, 1 / SAMPLE)
