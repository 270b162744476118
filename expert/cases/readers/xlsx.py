"""Excel workbooks, through openpyxl. python-calamine is faster, but it reads `#DIV/0!` as a blank and 98% as 0.98."""

import re
import threading
import warnings
import zipfile
from collections.abc import Iterator
from functools import cache, partial
from typing import IO, Any

import openpyxl
from defusedxml.ElementTree import iterparse
from openpyxl.utils import coordinate_to_tuple, range_boundaries

from ..cells import Percentage, Uncalculated
from ..table import Table
from . import workbook
from .job import Job
from .workbook import TOP_ROWS, Cells, Merge, Sheet

_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_")  # as Excel writes what XML cannot hold
_FORMAT_TEXT = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')  # in a number format, where a % is only shown
_NEVER_CALCULATED = re.compile(rb'fullCalcOnLoad="(1|true)"')
_FORMULA_OR_MERGE = re.compile(rb"<(\w+:)?(f[ >/]|mergeCell )")
_WARNINGS = threading.Lock()  # the filters are the whole process's, so two readers must not restore each other's


def tables(stream: IO[bytes], job: Job) -> Iterator[Table]:
    with job.library_errors("XLSX"), _WARNINGS, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # they are of what it would drop if it saved the file
        workbook.check_unpacked_size(stream, job)
        book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        sheets, placeholders = [], _has_placeholders(stream)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs record them wrongly
            top = sheet.iter_rows(max_row=TOP_ROWS, values_only=True)
            cells = partial(_cells, sheet, placeholders, job)
            sheets.append(Sheet(sheet.title, sheet.sheet_state == "visible", top, cells))
        found = workbook.chosen(sheets, job).cells()
    return workbook.tables(found, job)


def _has_placeholders(stream: IO[bytes]) -> bool:
    """Whether the program that wrote the file left the calculating to Excel. It then puts 0 for each result."""
    with zipfile.ZipFile(stream) as archive:
        parts = (archive.read(name) for name in archive.namelist() if name.endswith("workbook.xml"))
        return any(_NEVER_CALCULATED.search(part) for part in parts)


@cache
def shows_percent(number_format: str) -> bool:
    return "%" in _FORMAT_TEXT.sub("", number_format)


def _value(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, str):
        return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), value) if "_x" in value else value
    if value is None:
        return "" if cell.data_type == "str" else None  # a formula that gave "" has the type of text
    return Percentage.of(value) if cell.data_type == "n" and shows_percent(cell.number_format) else value


def _cells(sheet: Any, placeholders: bool, job: Job) -> Cells:
    found, size = Cells([]), 0
    for row in sheet.rows:
        found.rows.append([_value(cell) for cell in row])
        size += len(row) + 1
        workbook.check_cell_count(size, job)
    for tag, reference, text in _formulas_and_merges(sheet):
        if tag == "mergeCell":
            left, top, right, bottom = range_boundaries(reference)
            found.merges.append(Merge(range(top - 1, bottom), range(left - 1, right)))
        elif reference:
            row, column = (number - 1 for number in coordinate_to_tuple(reference))
            result = found.rows[row][column]
            if result is None or (placeholders and result in (0, "", "0%")):
                found.rows[row][column] = Uncalculated(f"={text or '…'}")
    return found


def _formulas_and_merges(sheet: Any) -> Iterator[tuple[str, str, str | None]]:
    """Each one's tag, place and text. When it streams a sheet's values, openpyxl gives neither."""
    with sheet._get_source() as source:
        if not _FORMULA_OR_MERGE.search(source.read()):
            return
    with sheet._get_source() as source:
        formula = None
        for _, element in iterparse(source):
            tag = element.tag.rpartition("}")[2]
            if tag == "f":
                formula = element.text or ""
            elif tag == "c" and formula is not None:
                yield "f", element.get("r", ""), formula
                formula = None
            elif tag == "mergeCell":
                yield tag, element.get("ref", ""), None
            element.clear()
