"""A table of profiles, from any format that holds cases."""

import os
import re
from typing import Any

from ...knowledge.errors import ExpertError
from ...knowledge.frequencies import amount
from ...knowledge.profiles import SHARE, ProfileTable
from ...knowledge.words import fold, is_empty, spell
from ..cells import fault_in
from ..table import Format, Table, concatenated
from . import file_chunks, read
from .job import Job

_SIGN = re.compile(r"\S\s*[=<>≤≥]\s*\S")


class _ProfilesJob(Job):
    """Tells the table from its title and notes by what profiles look like, since the concepts may be yet to come."""

    def names_concept(self, name: str) -> bool:
        return fold(name) == SHARE or bool(_SIGN.search(name))

    def is_answer(self, name: str, cell: Any) -> bool:
        return not is_empty(cell) and amount(spell(cell)) is not None


class _QuietJob(_ProfilesJob):
    def note(self, text: str) -> None:
        """The draft has said how the table is laid out, and a source checks its rows and columns anew."""


def _check_formulas(table: Table, origin: str) -> None:
    for name, column in zip(table.names, table.columns):
        for row, cell in zip(table.rows, column.cells()):
            if help := fault_in(cell):
                raise ExpertError(f"{origin}, row {row}, column `{name}`: this cell has no value\n  help: {help}")


def read_profiles(source: Any, format: Format | None = None, quiet: bool = False) -> ProfileTable:
    if isinstance(source, str | os.PathLike):
        path = os.fspath(source)
        kind = _QuietJob if quiet else _ProfilesJob
        job = kind("standard input" if path == "-" else path, format or Format(), expected=None)
        table = concatenated(list(file_chunks(path, job)))
        origin = ", sheet ".join([table.origin, *(f"`{name}`" for name in job.sheets_read)])
    else:
        table = read(source, format)
        origin = table.origin
    _check_formulas(table, origin)
    rows = [table.names, *zip(*(column.cells() for column in table.columns))]
    texts = [["" if is_empty(cell) else spell(cell).strip() for cell in row] for row in rows]
    return ProfileTable(texts, origin, tuple(table.rows))
