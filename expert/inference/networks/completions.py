"""Completions: the ways in which unknown answers could be filled in."""

import math
from collections.abc import Sequence

import numpy as np

from ...knowledge.concepts import Array, Concept, Number
from ...knowledge.weights import Tally

ALL_UP_TO = 1024
SAMPLE = 64


def possible(concept: Concept, tally: Tally | None) -> tuple[Array, Array]:
    """Cells and their chances: as in the cases, else even. A number with no range and no cases has none."""
    if tally is not None and tally.counts.any():
        return tally.cells.astype(concept.dtype), tally.counts / tally.counts.sum()
    cells = concept.even_cells()
    return cells, np.ones(len(cells)) / max(len(cells), 1)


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
