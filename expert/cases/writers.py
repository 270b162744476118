"""Tables to CSV, Excel and JSON lines. Text that looks like a formula stays text."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import IO, Any

import numpy as np

from ..knowledge.concepts import NONE_OF_THEM, from_numpy
from ..knowledge.errors import ExpertError
from ..knowledge.words import listed
from .files import PathLike, replacing
from .table import Table

_FORMULA = re.compile(r"\s*(=|[+\-@](?![\d.,]*([eE][+-]?\d+)?\s*$))")
_SUSPECT = re.compile(r"\0\s*(=|[+\-@](?![\d.]+\0))")
_UNPRINTABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
EXCEL_ROWS, EXCEL_TEXT = 1_048_576, 32_767


def write_table(tables: Table | Iterable[Table], path: PathLike) -> None:
    """The file's name chooses the format. An old file stays whole if anything fails."""
    kind = Path(path).suffix.lower().removeprefix(".") or "csv"
    if kind not in KINDS:
        raise ExpertError(
            f"cannot write `.{kind}` files\n  help: name the file {listed((f'.{each}' for each in KINDS), 'or')}"
        )
    with replacing(path) as stream:
        KINDS[kind]([tables] if isinstance(tables, Table) else tables, stream)


def _scalar(cell: Any) -> Any:
    """None for a blank, and Python's own types for the rest."""
    if isinstance(cell, np.generic):
        cell = from_numpy(cell)
    if isinstance(cell, float) and not math.isfinite(cell):
        return None if math.isnan(cell) else str(cell)
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15 else cell


def _text(cell: Any) -> str:
    if type(cell) is str:
        return cell
    if isinstance(cell, list | tuple | np.ndarray):
        return "; ".join(map(_text, cell)) or NONE_OF_THEM
    if isinstance(cell := _scalar(cell), datetime) and cell.time() == time() and not cell.tzinfo:
        return str(cell.date())
    return "" if cell is None else str(cell)


def _texts(cells: Sequence[Any]) -> Sequence[str]:
    try:
        joined = "\0".join(cells)
    except TypeError:
        repeats = set(map(type, cells)) <= {str, float, type(None)}  # as confidences and verdicts do
        spell = {cell: _text(cell) for cell in set(cells)}.__getitem__ if repeats else _text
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
        text = "".join([separator.join(row) + "\n" for row in zip(*columns)])
        rows = len(columns[0]) if columns else 0
        if (
            text.count(separator) + text.count("\n") != rows * len(columns)
            or '"' in text
            or "\r" in text
            or len(columns) < 2
        ):
            quoted = io.StringIO()  # the csv module is four times as slow, so it is kept for cells that need quotes
            csv.writer(quoted, delimiter=separator, lineterminator="\n").writerows(zip(*columns))
            text = quoted.getvalue()
        yield text


def _csv(tables: Iterable[Table], stream: IO[bytes], separator: str = ",") -> None:
    stream.writelines(text.encode() for text in csv_text(tables, separator))


def json_text(tables: Iterable[Table]) -> Iterator[str]:
    encoder = json.JSONEncoder(
        ensure_ascii=False, default=lambda cell: cell.tolist() if hasattr(cell, "tolist") else _text(cell)
    )
    for table in tables:
        if twice := [name for place, name in enumerate(table.names) if name in table.names[:place]]:
            raise ExpertError(f"JSON cannot hold two columns named `{twice[0]}`\n  help: rename one, or write CSV")
        yield "".join(
            encoder.encode({name: _scalar(cell) for name, cell in row.items()}) + "\n" for row in table.to_dicts()
        )


def _jsonl(tables: Iterable[Table], stream: IO[bytes]) -> None:
    stream.writelines(text.encode() for text in json_text(tables))


def _xlsx(tables: Iterable[Table], stream: IO[bytes]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    def typed(cell: Any) -> Any:
        cell = _scalar(cell)
        if (
            cell is None
            or isinstance(cell, int | float | Decimal)
            or (isinstance(cell, date) and not getattr(cell, "tzinfo", None))
        ):
            return cell
        if len(text := _UNPRINTABLE.sub("\ufffd", _text(cell))) > EXCEL_TEXT:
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


KINDS = {"csv": _csv, "tsv": lambda tables, stream: _csv(tables, stream, "\t"), "xlsx": _xlsx, "jsonl": _jsonl}
