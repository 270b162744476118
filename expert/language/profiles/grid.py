"""The cells of a table of profiles, and faults that point at them: in their file, or in the source."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ...knowledge.errors import ExpertError
from ..source import KEY, NULLS, Source, Where, with_help

HEADER = 0  # the row


def as_lists(rows: list[Any]) -> list[list[str]]:
    """The header, and then each row's cells."""
    if not all(isinstance(row, dict) for row in rows):
        return rows
    header = list(dict.fromkeys(key for row in rows for key in row))
    return [header, *([row.get(key, "") for key in header] for row in rows)]


class Grid:
    def __init__(self, network: str, rows: list[Any], source: Source) -> None:
        self._source, self._where = source, ("networks", network, "profiles")
        self._file, self._written = source.tables.get(network), rows
        self._faults_before = len(source.faults)
        self.rows = [[cell.strip() for cell in row] for row in as_lists(rows)]
        for row in self.rows[1:]:
            row[1:] = ["" if cell in NULLS else cell for cell in row[1:]]
        self.header = self.rows[HEADER]

    @property
    def has_faults(self) -> bool:
        return len(self._source.faults) > self._faults_before

    def fault(self, row: int | None, column: int | None, message: str, help: str = "") -> None:
        """With no row, it is a fault of the whole table."""
        if self._file:
            self._source.fault_elsewhere(f"{self._in_file(row, column)}: {with_help(message, help)}")
        else:
            self._source.fault(self._in_source(row, column), message, help)

    @contextmanager
    def at(self, row: int, column: int) -> Iterator[None]:
        """Blames this cell for an error, and goes on."""
        try:
            yield
        except ExpertError as error:
            self.fault(row, column, str(error))

    def _in_file(self, row: int | None, column: int | None) -> str:
        assert self._file
        parts = [self._file.origin]
        if row == HEADER:
            parts.append("header")
        elif row is not None:
            parts.append(f"row {self._file.numbers[row - 1] if self._file.numbers else row}")
        if column is not None:
            parts.append(f"column `{self.header[column]}`" if self.header[column] else f"column {column + 1}")
        return ", ".join(parts)

    def _in_source(self, row: int | None, column: int | None) -> Where:
        if row is None:
            return (*self._where, KEY)
        if isinstance(self._written[0], list):
            return (*self._where, row) if column is None else (*self._where, row, column)
        if column is None:
            return (*self._where, max(row - 1, 0))
        key = as_lists(self._written)[HEADER][column]
        if row == HEADER:
            return (*self._where, next(at for at, each in enumerate(self._written) if key in each), key, KEY)
        return (*self._where, row - 1, key)
