"""Finding the table in a sheet or a CSV file: under a title, above notes, among empty rows and columns."""

import logging
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import Any

from ..knowledge.errors import ExpertError
from ..knowledge.model import Model
from ..knowledge.words import as_number, count, is_blank, listed
from .table import Format, Table

Row = Sequence[Any]
CHUNK = 1000  # rows; more would fall out of the processor's cache
LOOK = 60  # rows in which a header or notes are looked for
log = logging.getLogger("expert")


def _filled(row: Row) -> list[int]:
    return [place for place, cell in enumerate(row) if cell is not None and (not isinstance(cell, str) or cell.strip())]


def _is_data(row: Row, others: Sequence[Row]) -> bool:
    """Whether a row holds a number, or a cell that another row has in the same column."""
    cells = [(place, row[place]) for place in _filled(row)]
    if any(not isinstance(cell, str) or as_number(cell) is not None or is_blank(cell) for _, cell in cells):
        return True
    return any(place < len(other) and other[place] == cell for place, cell in cells for other in others)


def _header(rows: Sequence[Row], expected: Model | None) -> int:
    if expected:
        named = [sum(bool(expected.vocabulary.find(str(row[place]))) for place in _filled(row)[:200]) for row in rows]
        widest = max(len(_filled(row)) for row in rows)
        best = max(range(len(rows)), key=lambda at: (named[at], 2 * len(_filled(rows[at])) > widest))
        if named[best] > 1 or (named[best] and 2 * len(_filled(rows[best])) > widest):
            return best
    sizes = [len(_filled(row)) for row in rows]
    used = [at for at, size in enumerate(sizes) if size]
    for at, below in pairwise(used):
        above_data = _is_data(rows[below], rows[below + 1 :])
        if (sizes[at] == max(sizes) and (below == at + 1 or above_data)) or (2 * sizes[at] > max(sizes) and above_data):
            return at
    return sizes.index(max(sizes))


def tables(rows: Iterator[Row], origin: str, format: Format, expected: Model | None, padded: bool) -> Iterator[Table]:
    """The cases, a chunk at a time. `padded` says that a short row means blank cells, as in a sheet."""
    first, row = next(((number, row) for number, row in enumerate(rows, 1) if _filled(row)), (0, ()))
    if not first:
        raise ExpertError(f"{origin} is empty")
    top = [row, *islice(rows, LOOK)]
    at = _header(top, expected)
    if titles := sum(bool(_filled(row)) for row in top[:at]):
        log.warning("%s: the header is row %d; left out %s above it", origin, first + at, count(titles, "row"))
    body = _Body(top[at], origin, format, padded)
    number, rows = first + at + 1, chain(top[at + 1 :], rows)
    chunk = list(islice(rows, CHUNK))
    while len(more := list(islice(rows, CHUNK))) > LOOK:
        yield body.table(chunk, number)
        number, chunk = number + len(chunk), more
    chunk += more
    end = body.end(chunk, expected)
    if notes := [str(number + end + place) for place, row in enumerate(chunk[end:]) if _filled(row)]:
        log.warning(
            "%s: left out the notes below the table, in %s %s", origin, "row" + "s" * (len(notes) > 1), listed(notes)
        )
    yield body.table(chunk[:end], number)


class _Body:
    def __init__(self, header: Row, origin: str, format: Format, padded: bool) -> None:
        self.names = ["" if cell is None else str(cell).strip() for cell in header]
        self.origin, self.format, self.padded, self.decimals = origin, format, padded, dict[str, set[str]]()
        self.least = max(_filled(header)) + 1

    def end(self, rows: Sequence[Row], expected: Model | None) -> int:
        """Where the notes below the table begin. A row that might be a case is kept."""
        named = sum(map(bool, self.names))

        def may_be_note(at: int) -> bool:
            cells = [(self.names[place], rows[at][place]) for place in _filled(rows[at]) if place < len(self.names)]
            answers = expected and any(_is_answer(expected, name, cell) for name, cell in cells)
            return (
                len(_filled(rows[at])) <= max(1, named // 2)
                and not answers
                and not _is_data(rows[at], rows[max(0, at - 2000) : at])
            )

        start = len(rows)
        while start > max(len(rows) - LOOK, 1) and may_be_note(start - 1):
            start -= 1
        texts = [[row[place].strip() for place in _filled(row)] for row in rows[start:]]
        apart = (
            texts.index([]) if [] in texts else len(texts)
        )  # all after an empty row is notes, if the table has several columns
        if named == 1:
            return start + apart if any(" " in text for row in texts[apart:] for text in row) else len(rows)
        short = any(len(row) < self.least for row in rows[start : start + apart])
        prose = any(":" in text or text.count(" ") > (not short) for row in texts[:apart] for text in row)
        return start if prose else start + apart

    def table(self, rows: list[Row], first: int) -> Table:
        numbers: Sequence[int] = range(first, first + len(rows))
        width = len(self.names)
        if self.padded or set(map(len, rows)) != {width} or not all(map(str.strip, map("".join, rows))):
            kept = [
                (number, row)
                for number, row in zip(numbers, rows)
                if (row and row[0] and str(row[0]).strip()) or _filled(row)
            ]
            numbers, rows = [number for number, _ in kept], [row for _, row in kept]
            ragged = [
                f"row {number} has {count(len(row), 'cell')}"
                for number, row in kept
                if (len(row) < self.least and not self.padded) or _filled(row[width:])
            ]
            if ragged:
                help = "give each row a cell for each column, and quote a cell that holds the separator"
                raise ExpertError(
                    f"{self.origin} has {count(width, 'column')}, but {listed(ragged, most=6)}\n  help: {help}"
                )
            rows = [row if len(row) == width else [*row, *[None] * width][:width] for row in rows]
        return Table.of_rows(self.names, rows, numbers, origin=self.origin, format=self.format, decimals=self.decimals)


def _is_answer(model: Model, name: str, cell: Any) -> bool:
    try:
        model.concept(name).read(cell)
    except ExpertError:
        return False
    return True


def without_empty_columns(table: Table) -> Table:
    kept = [(name, column) for name, column in zip(table.names, table.columns) if name or _filled(column.cells())]
    return Table(
        [name for name, _ in kept],
        [column for _, column in kept],
        table.rows,
        table.origin,
        table.format,
        table.decimals,
    )
