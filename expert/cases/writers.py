"""Tables to CSV, Excel and JSON lines. Text that looks like a formula stays text."""

import csv
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import chain
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

import numpy as np

from ..knowledge.concepts import NONE_OF_THEM, from_numpy
from ..knowledge.errors import ExpertError
from ..knowledge.words import listed
from .cells import Percentage
from .files import PathLike
from .saving import check_writable, replacing
from .table import Table

_FORMULA = re.compile(r"\s*(=|[+\-@](?![\d.,]*([eE][+-]?\d+)?\s*$))")
_SUSPECT = re.compile(r"\0\s*(=|[+\-@](?![\d.]+\0))")
_NOT_IN_XML = re.compile(r"[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")  # and what looks like its escape
EXCEL_ROWS, EXCEL_TEXT, EXCEL_DIGITS = 1_048_576, 32_767, 15
EXCEL_FIRST_YEAR = 1900


def kind_of(path: PathLike) -> str:
    """The format that the file's name chooses."""
    kind = Path(path).suffix.lower().removeprefix(".") or "csv"
    if kind not in KINDS:
        names = listed((f".{each}" for each in KINDS), "or")
        raise ExpertError(f"cannot write `.{kind}` files\n  help: name the file {names}")
    return kind


def write_table(tables: Table | Iterable[Table], path: PathLike) -> None:
    """The file's name chooses the format. An old file stays whole if anything fails."""
    write_tables([(tables, path)])


def write_tables(files: Sequence[tuple[Table | Iterable[Table], PathLike]], private: bool = False) -> None:
    """Writes none of the files until the content of all is ready. A new `private` file is its owner's alone."""
    for _, path in files:
        kind_of(path)
        check_writable(path)
    with ExitStack() as saves:
        for tables, path in files:
            KINDS[kind_of(path)](
                [tables] if isinstance(tables, Table) else tables, saves.enter_context(replacing(path, private))
            )


def _scalar(cell: Any) -> Any:
    """None for a blank, and Python's own types for the rest."""
    if isinstance(cell, np.generic):
        cell = from_numpy(cell)
    if type(cell).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(cell, float) and not math.isfinite(cell):
        return None if math.isnan(cell) else str(cell)
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15 else cell


def cell_text(cell: Any) -> str:
    if type(cell) is str:
        return cell
    if type(cell) is float and cell % 1 > 0:
        return repr(cell)
    if isinstance(cell, list | tuple | np.ndarray):
        return "; ".join(map(cell_text, cell)) or NONE_OF_THEM
    if isinstance(cell := _scalar(cell), datetime) and cell.time() == time() and not cell.tzinfo:
        return str(cell.date())
    if isinstance(cell, timedelta) and cell.days > 0:  # in hours, as a sheet shows it
        return f"{cell.days * 24 + cell.seconds // 3600}:{str(cell).partition(':')[2]}"
    return "" if cell is None else str(cell)


def _texts(cells: Sequence[Any]) -> Sequence[str]:
    try:
        joined = "\0".join(cells)
    except TypeError:
        repeats = set(map(type, cells)) <= {str, float, type(None)}  # as confidences and verdicts do
        spell = {cell: cell_text(cell) for cell in set(cells)}.__getitem__ if repeats else cell_text
        joined = "\0".join(cells := list(map(spell, cells)))
    if any(sign in joined for sign in "=+-@") and _SUSPECT.search(f"\0{joined}\0"):
        return [f"'{cell}" if _FORMULA.match(cell) else cell for cell in cells]
    return cells


def _headed(tables: Iterable[Table]) -> tuple[Table, Iterator[Table]]:
    rest = iter(tables)
    return (first := next(rest)), chain([first], rest)


def csv_text(tables: Iterable[Table], separator: str = ",") -> Iterator[str]:
    first, tables = _headed(tables)
    header: list[Sequence[str]] = [[name] for name in _texts(first.names)]
    for columns in chain([header], ([_texts(column.cells()) for column in table.columns] for table in tables)):
        text = "\n".join([*map(separator.join, zip(*columns)), ""])
        rows = len(columns[0]) if columns else 0
        plain = text.count(separator) + text.count("\n") == rows * len(columns) and '"' not in text and "\r" not in text
        if not plain or len(columns) < 2:  # joining is four times as fast, so quoting is kept for where it is needed
            text = _quoted(zip(*columns), separator)
        yield text


def _quoted(rows: Iterable[Sequence[str]], separator: str) -> str:
    lines: list[str] = []
    csv.writer(SimpleNamespace(write=lines.append), delimiter=separator).writerows(rows)
    return "".join([line[:-2] + "\n" for line in lines])  # with its own ending, the writer quotes a bare \r too


def _write_text(texts: Iterable[str], stream: IO[bytes]) -> None:
    stream.writelines(text.encode(errors="backslashreplace") for text in texts)


def json_text(tables: Iterable[Table]) -> Iterator[str]:
    encoder = json.JSONEncoder(
        ensure_ascii=False, default=lambda cell: cell.tolist() if hasattr(cell, "tolist") else cell_text(cell)
    )
    for table in tables:
        names = [name or f"column {place}" for place, name in enumerate(table.names, 1)]
        if twice := [name for place, name in enumerate(names) if name in names[:place]]:
            raise ExpertError(f"JSON cannot hold two columns named `{twice[0]}`\n  help: rename one, or write CSV")
        rows = zip(*(column.cells() for column in table.columns))
        yield "".join(encoder.encode(dict(zip(names, map(_scalar, row)))) + "\n" for row in rows)


def _fits_excel(cell: Any) -> bool:
    """Whether a sheet holds the cell as it is. It would round a long code, and knows no time zones."""
    if isinstance(cell, int | Decimal):
        return len(Decimal(cell).as_tuple().digits) <= EXCEL_DIGITS
    if isinstance(cell, date | time):
        return not getattr(cell, "tzinfo", None) and getattr(cell, "year", EXCEL_FIRST_YEAR) >= EXCEL_FIRST_YEAR
    return cell is None or isinstance(cell, float | timedelta)


def _xlsx(tables: Iterable[Table], stream: IO[bytes]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    def typed(cell: Any) -> Any:
        if isinstance(cell, Percentage):
            shown = WriteOnlyCell(sheet, cell.fraction)
            shown.number_format = "0.00%" if "." in cell else "0%"
            return shown
        if _fits_excel(cell := _scalar(cell)):
            return cell
        text = cell_text(cell).encode(errors="backslashreplace").decode()
        text = _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
        if len(text) > EXCEL_TEXT:
            raise ExpertError(f"a cell holds more than Excel's {EXCEL_TEXT:,} characters\n  help: write CSV")
        if not text.startswith(("=", "#")):
            return text or None
        as_text = WriteOnlyCell(sheet, text)
        as_text.data_type = "s"
        return as_text

    first, tables = _headed(tables)
    book = Workbook(write_only=True)
    sheet = book.create_sheet("cases")
    rows = (row for table in tables for row in zip(*(column.cells() for column in table.columns)))
    try:
        for number, row in enumerate(chain([first.names], rows)):
            if number == EXCEL_ROWS:
                raise ExpertError(f"a sheet holds at most {EXCEL_ROWS:,} rows\n  help: write CSV")
            sheet.append([typed(cell) for cell in row])
    finally:
        book.save(stream)  # this also removes the sheet's temporary file


KINDS: dict[str, Callable[[Iterable[Table], IO[bytes]], None]] = {
    "csv": lambda tables, stream: _write_text(csv_text(tables), stream),
    "tsv": lambda tables, stream: _write_text(csv_text(tables, "\t"), stream),
    "xlsx": _xlsx,
    "jsonl": lambda tables, stream: _write_text(json_text(tables), stream),
}
