"""Work done once for each distinct row, however many cases share it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import Any, TypeVar

import numpy as np

from ..knowledge.concepts import Array

V = TypeVar("V")
MOST_BITS = 62  # that a column of int64 holds, with room to shift


class OnDemand(dict[Any, V]):
    """A table whose entries are worked out when they are first needed."""

    def __init__(self, work_out: Callable[[Any], V]) -> None:
        self.work_out = work_out

    def __missing__(self, key: Any) -> V:
        self[key] = entry = self.work_out(key)
        return entry


def distinct(*columns: Array) -> tuple[list[tuple[Any, ...]], Array]:
    """The distinct rows of these columns, and which of them each case has."""
    if len(columns[0]) < 2 or all((column == column[:1]).all() for column in columns):
        return list(zip(*(column[:1].tolist() for column in columns))), np.zeros(len(columns[0]), np.intp)
    index: dict[tuple[Any, ...], int] = defaultdict(count().__next__)
    rows = zip(*(column.tolist() for column in columns))
    which = np.fromiter(map(index.__getitem__, rows), np.intp, len(columns[0]))
    return list(index), which


def objects(items: Sequence[Any]) -> Array:
    return np.fromiter(items, object, len(items))


def for_each(work: Callable[..., Any], *columns: Array) -> Array:
    rows, which = distinct(*columns)
    return objects([work(*row) for row in rows])[which]


def groups(which: Array) -> list[Array]:
    """The cases that have each distinct row."""
    return np.split(np.argsort(which, kind="stable"), np.bincount(which).cumsum()[:-1]) if len(which) else []


def bit_type(bits: int) -> Any:
    return np.int64 if bits <= MOST_BITS else object


def packed(flags: Sequence[Array], n: int) -> Array:
    """A bit for each column of flags."""
    bits = np.zeros(n, bit_type(len(flags)))
    for place, flag in enumerate(flags):
        bits[flag] |= 1 << place
    return bits


def places(bits: int) -> Iterable[int]:
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1
