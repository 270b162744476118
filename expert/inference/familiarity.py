"""How unlike the past cases a case is. A network's chances are calibrated only for cases like those.

A case's *surprise* is how much less likely its answers are than usual, among the past cases that got its verdict, in
nats. An unknown answer adds nothing.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ..knowledge.concepts import Array, Concept
from ..knowledge.weights import Familiarity
from .facts import Facts

LEAST_SCALE = 3.0  # nats past the usual, over which trust falls by a factor of e


def levels_of(concept: Concept, cells: Array, edges: Array | None) -> Array:
    """Places in a table of surprises. Those of a cell with no value count from its end, where there are zeros."""
    return cells if edges is None else np.where(concept.known(cells), np.searchsorted(edges, cells), -1)


def surprises(
    familiarity: Familiarity, concepts: Mapping[str, Concept], facts: Facts, verdicts: Array
) -> Iterator[Array]:
    """(cases,) for each of the inputs that count, in their order."""
    rows = np.maximum(verdicts, 0).astype(np.intp)
    for name, table in familiarity.surprises.items():
        # A place before a row's start is among the zeros that end another row.
        yield table.take(rows * table.shape[1] + levels_of(concepts[name], facts[name], familiarity.edges.get(name)))


def trust(familiarity: Familiarity, concepts: Mapping[str, Concept], facts: Facts, verdicts: Array) -> Array:
    """(cases,)."""
    surprise = np.zeros(len(verdicts))
    for each in surprises(familiarity, concepts, facts, verdicts):
        surprise += each
    return trust_for(familiarity, surprise)


def trust_for(familiarity: Familiarity, surprise: Any) -> Any:
    """1 where a case is no more surprising than past ones were, and falling to 0 beyond."""
    return np.exp(-np.maximum(surprise - familiarity.usual, 0) / max(LEAST_SCALE, familiarity.usual / 2))


def discounted(chance: Any, trust: Any, values: int) -> Any:
    """A verdict's chance, drawn towards that of a guess as far as the trust falls short."""
    return chance - (1 - trust) * np.maximum(chance - 1 / values, 0)
