"""Excel's old binary workbooks, through xlrd."""

import io
import struct
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

import xlrd
from openpyxl.styles.numbers import is_timedelta_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

from ..cells import Percentage, Uncalculated
from ..table import Table
from . import workbook
from .job import Job
from .workbook import TOP_ROWS, Cells, Merge, Sheet
from .xlsx import shows_percent

_RECORD_HEAD = struct.Struct("<HH")  # its type and its length
_FORMULA_RECORD = 0x0006
_RESULT = slice(6, 14)  # within that record
_NO_RESULT = b"\3\0\0\0\0\0\xff\xff"


def tables(stream: IO[bytes], job: Job) -> Iterator[Table]:
    with job.library_errors("XLS"):
        book = xlrd.open_workbook(
            file_contents=stream.read(),
            logfile=io.StringIO(),
            encoding_override=job.format.encoding,
            formatting_info=True,
            on_demand=True,
        )
        calculated = _was_calculated(book)
        sheets = []
        for sheet in book.sheets():
            top = map(sheet.row_values, range(min(sheet.nrows, TOP_ROWS)))
            sheets.append(Sheet(sheet.name, not sheet.visibility, top, partial(_cells, sheet, calculated)))
        found = workbook.chosen(sheets, job).cells()
    return workbook.tables(found, job)


def _was_calculated(book: Any) -> bool:
    """False if it has formulas and none has a result. xlrd gives such a formula as empty text."""
    results, place = set(), book.base
    while place + _RECORD_HEAD.size <= min(book.base + book.stream_len, len(book.mem)):
        kind, length = _RECORD_HEAD.unpack_from(book.mem, place)
        place += _RECORD_HEAD.size
        if kind == _FORMULA_RECORD:
            results.add(bytes(book.mem[place : place + length][_RESULT]))
        place += length
    return results != {_NO_RESULT}


def _cells(sheet: Any, calculated: bool) -> Cells:
    rows = [[_value(cell, sheet.book, calculated) for cell in row] for row in sheet.get_rows()]
    return Cells(rows, [Merge(range(top, end), range(left, right)) for top, end, left, right in sheet.merged_cells])


def _value(cell: Any, book: Any, calculated: bool) -> Any:
    match cell.ctype:
        case xlrd.XL_CELL_TEXT:
            return cell.value if cell.value or calculated else Uncalculated("=…")
        case xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        case xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        case xlrd.XL_CELL_DATE:
            is_duration = is_timedelta_format(_number_format(cell, book))
            return from_excel(cell.value, MAC_EPOCH if book.datemode else WINDOWS_EPOCH, is_duration)
        case xlrd.XL_CELL_NUMBER if shows_percent(_number_format(cell, book)):
            return Percentage.of(cell.value)
        case xlrd.XL_CELL_NUMBER:
            return int(cell.value) if cell.value.is_integer() else cell.value
    return None


def _number_format(cell: Any, book: Any) -> str:
    return book.format_map[book.xf_list[cell.xf_index].format_key].format_str or ""
