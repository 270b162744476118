"""Finding a table's header: under a title, on several rows, or missing."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from ...knowledge.errors import ExpertError
from ...knowledge.numerals import quantity
from ...knowledge.words import as_number, fold, is_blank, listed, spell
from .job import Job

Row = Sequence[Any]
LOOK = 60  # rows in which a header or notes are looked for
MOST_ROWS = 3  # of one header
NAMES_TRIED = 200  # of a row, to see whether it names the concepts
MOSTLY = 0.8  # the share of a column's cells that makes it one of numbers
_STARTS_AS_NUMBER = re.compile(r"\s*[<>≤≥]?=?\s*[+\-−]?[$€£¥]?\s*[.,]?\d")


def filled(row: Row) -> list[int]:
    return [place for place, cell in enumerate(row) if cell is not None and (not isinstance(cell, str) or cell.strip())]


def texts(row: Row) -> list[str]:
    return ["" if cell is None else spell(cell).strip().removeprefix("\ufeff") for cell in row]


def amount(cell: Any) -> float | None:
    """A cell's number, roughly: whatever its unit, and with the point for a mark that could be either."""
    if isinstance(cell, str):
        return found.amount() if _STARTS_AS_NUMBER.match(cell) and (found := quantity(cell)) else None
    return as_number(cell)


def is_word(cell: Any) -> bool:
    return isinstance(cell, str) and not is_blank(cell) and not _STARTS_AS_NUMBER.match(cell)


def holds_data(row: Row, others: Sequence[Row]) -> bool:
    """Whether a row holds a number, or a cell that another row has in the same column."""
    cells = [(place, row[place]) for place in filled(row)]
    if any(not isinstance(cell, str) or as_number(cell) is not None or is_blank(cell) for _, cell in cells):
        return True
    return any(place < len(other) and other[place] == cell for place, cell in cells for other in others)


class Header(NamedTuple):
    start: int  # its rows, among those that were searched
    stop: int
    names: list[str]


class _Sign(Enum):
    """What a cell suggests about its row, beside the column below it."""

    LIKE_THE_CASES = auto()
    NEW_WORD = auto()  # above words that repeat
    ABOVE_NUMBERS = auto()  # a word
    NOTHING = auto()


def _sign(cell: Any, column: Sequence[Any]) -> _Sign:
    if is_blank(cell) or not column:
        return _Sign.NOTHING
    if sum(not is_word(each) for each in column) >= MOSTLY * len(column):
        return _sign_above_numbers(cell, column)
    distinct = set(column)
    if cell in distinct:  # a column may hold its own name as a tick, and then holds nothing else
        return _Sign.LIKE_THE_CASES if len(distinct) > 1 else _Sign.NOTHING
    return _Sign.NEW_WORD if 2 * len(distinct) <= len(column) else _Sign.NOTHING


def _sign_above_numbers(cell: Any, column: Sequence[Any]) -> _Sign:
    if cell in column:
        return _Sign.LIKE_THE_CASES
    if is_word(cell):
        return _Sign.ABOVE_NUMBERS
    number, others = amount(cell), [each for each in map(amount, column) if each is not None]
    if number is None or not others or any(map(str.isalpha, str(cell))):  # such as `30-day risk`
        return _Sign.NOTHING
    span = max(others) - min(others)
    return _Sign.LIKE_THE_CASES if min(others) - span <= number <= max(others) + span else _Sign.NOTHING


def _signs(rows: Sequence[Row], at: int) -> Counter[_Sign]:
    row, signs = rows[at], Counter[_Sign]()
    below = [other for other in rows[at + 1 :] if other != row]
    for place in filled(row)[:NAMES_TRIED]:
        column = [other[place] for other in below if place < len(other) and not is_blank(other[place])]
        signs[_sign(row[place], column)] += 1
    return signs


def _counts_up(row: Row) -> bool:
    """As years do, or the 0, 1, 2 that stand for names."""
    numbers = [number for number in map(as_number, row) if number is not None]
    return len(numbers) > 1 and all(later == earlier + 1 for earlier, later in pairwise(numbers))


def _is_case(rows: Sequence[Row], at: int) -> bool:
    signs = _signs(rows, at)
    like = signs[_Sign.LIKE_THE_CASES]
    enough = 2 * like >= signs.total() and like > 2 * signs[_Sign.NEW_WORD]
    return enough and not signs[_Sign.ABOVE_NUMBERS] and not _counts_up(rows[at])


def _has_gaps(row: Row, other: Row) -> bool:
    """Whether the row leaves a column of the other unnamed, or gives two columns one name, as a merged cell does."""
    names = texts(row)
    unnamed = [place for place in filled(other) if place and not (place < len(names) and names[place])]
    return bool(unnamed) or any(name and name == after for name, after in pairwise(names))


def _continues(rows: Sequence[Row], start: int, at: int, job: Job) -> bool:
    """Whether the row under a header is more of it: finer names, or units."""
    row, above = rows[at], rows[at - 1]
    pairs = [(name, row[place]) for place, name in enumerate(texts(above)) if place in filled(row)]
    if row == rows[start] or not all(is_word(row[place]) or is_blank(row[place]) for place in filled(row)):
        return False
    signs = _signs(rows, at)
    if signs[_Sign.LIKE_THE_CASES] or any(is_word(cell) and job.is_answer(name, cell) for name, cell in pairs):
        return False
    if _has_gaps(above, row):
        named = any(map(job.names_concept, texts(row)))
        return bool(signs[_Sign.ABOVE_NUMBERS] or signs[_Sign.NEW_WORD] or named)
    units = signs[_Sign.ABOVE_NUMBERS]  # one word among numbers is more likely a bad cell, unless it stands alone
    return units > 1 or (units == signs.total() == 1 and len(filled(above)) > 1 and _is_unit(*pairs[0], job))


def _is_unit(name: str, cell: str, job: Job) -> bool:
    if job.expected is None or not job.names_concept(name):
        return True
    unit = job.expected.concept(name).unit
    return not unit or fold(unit) in fold(cell)


def _size(row: Row) -> int:
    """How many cells a row fills. In a row of words alone, a merged cell counts once."""
    cells = [row[place] for place in filled(row)]
    return len(list(groupby(cells))) if all(map(is_word, cells)) else len(cells)


def _likeliest_row(rows: Sequence[Row], job: Job) -> int:
    """The row that names the most concepts; else the first wide one, above the data."""
    sizes = list(map(_size, rows))
    wide = [2 * size > max(sizes) for size in sizes]
    named = [sum(map(job.names_concept, set(texts(row[:NAMES_TRIED])))) for row in rows]
    best = max(range(len(rows)), key=lambda at: (named[at], wide[at]))
    if named[best] > 1 or (named[best] and wide[best]):
        return best
    for at, below in pairwise(at for at, size in enumerate(sizes) if size):
        above_data = holds_data(rows[below], rows[below + 1 :])
        full = sizes[at] + (0 not in filled(rows[at]) and 0 in filled(rows[below])) >= max(sizes)  # but for an index
        if (full and below == at + 1) or (wide[at] and above_data):
            return at
    return sizes.index(max(sizes))


def find_header(rows: Sequence[Row], first_number: int, job: Job) -> Header:
    """`rows` are the first of the file, from the one of this number."""
    if job.format.header is not None:
        at = int(job.format.header) - first_number
        if not 0 <= at < len(rows) or not filled(rows[at]):
            raise ExpertError(f"row {job.format.header} of {job.origin} is empty, or too far down to be its header")
        return Header(at, at + 1, texts(rows[at]))
    start = likeliest = _likeliest_row(rows[:LOOK], job)
    while start >= 0 and not any(map(job.names_concept, texts(rows[start]))) and _is_case(rows, start):
        start -= 1
    stop = start + 1
    while stop - start < MOST_ROWS and start > 0 and _fills_gaps(rows[start - 1], rows[start], rows[stop:]):
        start -= 1
    while stop - start < MOST_ROWS and 0 < stop < len(rows) and _continues(rows, start, stop, job):
        stop += 1
    names = _names([texts(row) for row in rows[start:stop]], job) if stop else []
    if stop <= likeliest and 2 * len(filled(names)) <= len(filled(rows[likeliest])):
        number = first_number + likeliest
        raise ExpertError(
            f"{job.origin} seems to have no header: row {number} ({listed(texts(rows[likeliest]), most=5)}) looks like "
            f"a case\n  help: add a row that names the columns; if that row does, give --header {number}"
        )
    return Header(start, stop, names)


def _fills_gaps(upper: Row, lower: Row, below: Sequence[Row]) -> bool:
    """Whether the row above a header is more of it, and not a title."""
    names = [name for name in texts(lower) if name]
    unnamed = set(filled(below[0]) if below else ()) - set(filled(lower))
    return len(filled(upper)) > 1 and (len(set(names)) < len(names) or bool(unnamed & set(filled(upper))))


def _names(rows: Sequence[list[str]], job: Job) -> list[str]:
    """One name for each column, from a header of any number of rows."""
    if len(rows) == 1:
        return rows[0]
    width = max(map(len, rows))
    rows = [[*row, *[""] * (width - len(row))] for row in rows]
    for upper, lower in pairwise(rows):  # a group's name stands once, above the first of its columns
        for place in range(1, width):
            if not upper[place] and lower[place] and lower[place - 1]:
                upper[place] = upper[place - 1]
    top, columns = rows[0], [list(dict.fromkeys(filter(None, parts))) or [""] for parts in zip(*rows)]
    grouped = [not name or top.count(name) > 1 for name in top]
    lowest_names_all = any(grouped) and all(name or not parts[0] for name, parts in zip(rows[-1], columns))
    short = [parts[-1] if in_group or lowest_names_all else parts[0] for parts, in_group in zip(columns, grouped)]
    names = []
    for name, parts in zip(short, columns):
        choices = [name, " ".join(parts), *parts] if short.count(name) == 1 else [" ".join(parts)]
        names.append(next(filter(job.names_concept, choices), choices[0]))
    return names
