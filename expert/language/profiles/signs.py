"""From the columns about one concept to the chance of each of its levels."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ...knowledge.concepts import Array, Concept, Number, Several
from ...knowledge.frequencies import LEAST
from ...knowledge.profiles import Column, Sign
from .grid import Grid
from .headers import Heading

# Words are rough: `often` low and `often` high come to 120%, and still mean "about half each".
OVERLAP_ALLOWED = 0.25


class Read(NamedTuple):
    """A column whose header and cells are sound. Its cells are in the goal's order."""

    place: int
    header: str
    heading: Heading
    cells: tuple[str, ...]
    chances: Array  # (the goal's values,)

    def column(self, levels: Sequence[int]) -> Column:
        return Column(self.header, tuple(levels), self.cells)


def signs_of(concept: Concept, columns: list[Read], grid: Grid, rows: Sequence[int]) -> Iterator[Sign]:
    """`rows` says where each value of the goal stands in the grid."""
    if isinstance(concept, Number):
        yield _of_number(concept, sorted(columns, key=_low_to_high), grid, rows)
    elif isinstance(concept, Several):
        for each in columns:
            chances = _normalised(np.column_stack([1 - each.chances, each.chances]))
            yield Sign(concept.name, chances, member=each.heading.value, columns=(each.column([1]),))
    else:
        yield _of_word(concept, columns)


def _normalised(chances: Array) -> tuple[tuple[float, ...], ...]:
    chances = np.maximum(chances, LEAST)
    return tuple(map(tuple, (chances / chances.sum(1, keepdims=True)).tolist()))


def _of_word(concept: Concept, columns: list[Read]) -> Sign:
    by_value = {each.heading.value: each for each in columns if each.heading.value is not None}
    left = 1 - np.sum([each.chances for each in columns], axis=0)
    share_of_left = left / max(len(concept.values) - len(columns), 1)
    chances = [by_value[value].chances if value in by_value else share_of_left for value in range(len(concept.values))]
    written = tuple(each.column([value]) for value, each in by_value.items())
    return Sign(concept.name, _normalised(np.column_stack(chances)), columns=written)


def _low_to_high(column: Read) -> tuple[float, bool]:
    assert column.heading.cut
    return column.heading.cut.limit, not column.heading.cut.upper_has_it


def _of_number(concept: Number, columns: list[Read], grid: Grid, rows: Sequence[int]) -> Sign:
    """A band's chance is that of being above its lower cut, less that of being above its upper one."""
    above = np.column_stack([each.chances if each.heading.above else 1 - each.chances for each in columns])
    for value, row in enumerate(rows):
        _check_order(columns, above[value], value, row, grid)
        _fit_blanks(above[value], np.array([bool(each.cells[value]) for each in columns]))
    bands = -np.diff(above, axis=1, prepend=1, append=0)
    written = tuple(
        each.column(range(cut + 1, len(columns) + 1) if each.heading.above else range(cut + 1))
        for cut, each in enumerate(columns)
    )
    cuts = tuple(each.heading.cut for each in columns if each.heading.cut)
    return Sign(concept.name, _normalised(bands), cuts, columns=written)


def _fit_blanks(above: Array, is_written: Array) -> None:
    """A blank gives way to what is written: what is often over 80 is at least as often over 60."""
    for cut in np.flatnonzero(~is_written):
        least = above[cut:][is_written[cut:]].max(initial=0)
        most = above[:cut][is_written[:cut]].min(initial=1)
        above[cut] = min(max(above[cut], least), most)


def _check_order(columns: list[Read], above: Array, value: int, row: int, grid: Grid) -> None:
    written = [(each, chance) for each, chance in zip(columns, above.tolist()) if each.cells[value]]
    for (lower, above_lower), (upper, above_upper) in combinations(written, 2):
        same_way = lower.heading.above == upper.heading.above
        if above_upper <= above_lower + (0 if same_way else OVERLAP_ALLOWED):
            continue
        if same_way:
            narrow, wide = (upper, lower) if upper.heading.above else (lower, upper)
            help = f"`{wide.header}` includes `{narrow.header}`, so make it at least as frequent"
        elif upper.heading.above:
            help = "they cannot both be so, so together they come to at most 100%"
        else:
            help = "one of them is always so, so together they come to at least 100%"
        message = f"`{upper.header}` {upper.cells[value]} contradicts `{lower.header}` {lower.cells[value]}"
        grid.fault(row, upper.place, message, help)
        return
