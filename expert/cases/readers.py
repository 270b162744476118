"""Tables from files, standard input and Python objects."""

import csv
import io
import json
import os
import re
import shutil
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from ..knowledge.errors import ExpertError
from ..knowledge.model import Model
from ..knowledge.words import Vocabulary, listed, suggestion
from . import grid
from .files import as_text, reading
from .table import Format, Table, concatenated

Chunks = Iterator[Table]


def read(source: Any, format: Format | None = None, expected: Model | None = None) -> Table:
    """The whole table. The concepts of `expected` help to tell its header and its cases from titles and notes."""
    return grid.without_empty_columns(concatenated(list(chunks(source, format, expected))))


def chunks(source: Any, format: Format | None = None, expected: Model | None = None) -> Chunks:
    """At least one table. A CSV file comes in pieces, so that it may be of any length."""
    format = format or Format()
    if isinstance(source, Table):
        yield source
    elif isinstance(source, str | os.PathLike):
        yield from _file(os.fspath(source), format, expected)
    elif isinstance(source, list | tuple) and source and all(isinstance(each, str | os.PathLike) for each in source):
        yield concatenated([read(each, format, expected) for each in source])
    elif isinstance(source, list | tuple | Iterator):
        yield Table.of_records(source, format=format)
    elif isinstance(source, Mapping):
        raise ExpertError("a mapping is one case, not a table\n  help: put it in a list")
    else:
        from .frames import of_frame

        yield of_frame(source, format=format)


def _file(path: str, format: Format, expected: Model | None) -> Chunks:
    origin = "standard input" if path == "-" else path
    kind = (format.kind or Path(path).suffix.removeprefix(".")).lower()
    with reading(origin), _seekable(path) as stream:
        start = stream.read(8)
        stream.seek(0)
        kind = next((name for magic, name in _MAGIC.items() if start.startswith(magic)), kind)
        if kind in ("xlsx", "xls") and not start.startswith(tuple(_MAGIC)):
            kind = "csv"  # as some programs export it
        if format.sheet is not None and kind not in ("xlsx", "xls"):
            raise ExpertError(f"{origin} is not a workbook, so it has no sheets")
        if kind in _WHOLE:
            with _library_errors(origin, kind):
                yield from _WHOLE[kind](stream, origin, format, expected)
        else:
            text = as_text(stream, format.encoding)
            lines = chain([head := text.readline().removeprefix("\ufeff")], text)
            reader = _arff if kind == "arff" else _json if kind in _JSON or re.match(r'\s*\[?\s*{\s*"', head) else _csv
            yield from reader(lines, origin, format, expected)


@contextmanager
def _seekable(path: str) -> Iterator[IO[bytes]]:
    with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as stream:
        if stream.seekable() and path != "-":
            yield stream
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(stream, copy)
            copy.seek(0)
            yield copy


@contextmanager
def _library_errors(origin: str, kind: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (ExpertError, UnicodeError):
        raise
    except Exception as error:  # these libraries have no root exception
        raise ExpertError(f"{origin} cannot be read as {kind.upper()}: {error}") from None


def _separator(lines: list[str]) -> str:
    """The one that gives the most rows a like number of cells."""

    def fit(separator: str) -> tuple[int, int]:
        widths = Counter(len(row) for row in csv.reader(lines, delimiter=separator) if len(row) > 1)
        return max(((rows, width) for width, rows in widths.items()), default=(0, 0))

    best = max("\t;,|", key=fit)
    return best if fit(best)[0] else ","


def _csv(lines: Iterator[str], origin: str, format: Format, expected: Model | None) -> Chunks:
    top = list(islice(lines, grid.LOOK))
    separator = {"tab": "\t", "\\t": "\t"}.get(format.separator or "", format.separator)
    if hint := re.fullmatch(r"sep=(.)\s*", top[0]):  # as Excel writes it
        top[0], separator = "\n", separator or hint[1]
    if separator and (len(separator) != 1 or separator in '"\r\n'):
        raise ExpertError(f"a separator is one character or `tab`, not `{separator}`")
    rows = None
    try:
        separator = separator or _separator(top)
        padded = re.compile(rf'((?:^|{re.escape(separator)}) *"(?:[^"]|"")*+") +(?={re.escape(separator)}|\r?$)')
        unpadded = (padded.sub(r"\1", line) if '" ' in line else line for line in chain(top, lines))
        rows = csv.reader(unpadded, delimiter=separator, skipinitialspace=separator != " ", strict=True)
        yield from grid.tables(rows, origin, format, expected, padded=False)
    except csv.Error as error:
        help = 'close each quote, and write a quote inside quotes as ""'
        raise ExpertError(
            f"{origin}, line {rows.line_num if rows else 1}, is not valid CSV: {error}\n  help: {help}"
        ) from None


def _json(lines: Iterator[str], origin: str, format: Format, expected: Model | None) -> Chunks:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(record := dict(pairs)) < len(pairs):
            raise ValueError(f"`{Counter(key for key, _ in pairs).most_common(1)[0][0]}` stands twice")
        return record

    decoder = json.JSONDecoder(object_pairs_hook=unique)
    texts = {number: line for number, line in enumerate(lines, 1) if line.strip()}
    as_list = next(iter(texts.values()), "").lstrip().startswith("[")
    records = []
    for number, text in {1: "".join(texts.values())}.items() if as_list else texts.items():
        try:
            records.append(decoder.decode(text))
        except (ValueError, RecursionError) as error:
            raise ExpertError(f"{origin}, line {number}, is not valid JSON: {error}") from None
    if not records:
        raise ExpertError(f"{origin} is empty")
    yield Table.of_records(
        records[0] if as_list else records, None if as_list else list(texts), origin=origin, format=format
    )


def _arff(lines: Iterator[str], origin: str, format: Format, expected: Model | None) -> Chunks:
    import arff

    dates = re.compile(r"""(?i)^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)(date|integer)\b.*""")
    # liac-arff reads no dates, and cuts the fraction off an `integer`, which Weka does not.
    plain = (dates.sub(lambda m: m[1] + ("string" if m[2].lower() == "date" else "numeric"), line) for line in lines)
    with _library_errors(origin, "arff"):
        found = arff.load(re.sub(r"(?i)^(\s*@\w+)\t", r"\1 ", line).strip() for line in plain)
    yield Table.of_rows([name for name, _ in found["attributes"]], found["data"], origin=origin, format=format)


def _sheet(tops: Mapping[str, Iterable[Iterable[Any]]], origin: str, format: Format, expected: Model | None) -> int:
    """The sheet asked for; else the first of those whose top rows name the most concepts, and that is not empty."""
    names = list(tops)
    if format.sheet is None:
        words = [{str(cell) for row in islice(rows, 20) for cell in row if cell} for rows in tops.values()]
        fits = [(sum(bool(expected and expected.vocabulary.find(word)) for word in own), bool(own)) for own in words]
        place = fits.index(max(fits))
        if sum(map(bool, words)) > 1:
            grid.log.warning("%s: reading sheet `%s` of %s; --sheet chooses", origin, names[place], listed(names))
        return place
    if found := Vocabulary([name] for name in names).find(wanted := str(format.sheet)):
        return found[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    raise ExpertError(
        f"{origin} has no sheet `{wanted}`\n  help: {suggestion(wanted, names) or 'it has ' + listed(names)}"
    )


def _cells(rows: Iterable[Iterable[Any]], origin: str, format: Format, expected: Model | None) -> Chunks:
    grid_rows = list(map(list, rows))
    width = max(map(len, grid_rows), default=0)
    yield from grid.tables(
        (row + [None] * (width - len(row)) for row in grid_rows), origin, format, expected, padded=True
    )


def _xlsx(stream: IO[bytes], origin: str, format: Format, expected: Model | None) -> Chunks:
    import openpyxl  # python-calamine is faster, but it reads `#DIV/0!` as a blank

    def sheets(values: bool) -> list[Any]:
        every = openpyxl.load_workbook(stream, read_only=True, data_only=values).worksheets
        for sheet in every:
            sheet.reset_dimensions()  # some programs record them wrongly
        return sorted(every, key=lambda sheet: sheet.sheet_state != "visible")

    calculated = sheets(True)
    place = _sheet({sheet.title: sheet.values for sheet in calculated}, origin, format, expected)
    # A formula that was never calculated has no value, and no type of text as one that gave "" has.
    rows = [
        ["" if cell.value is None and cell.data_type == "str" else cell.value for cell in row]
        for row in calculated[place].rows
    ]
    if any(None in row for row in rows):
        formulas = sheets(False)[place].iter_rows(values_only=True)
        rows = [[formula if cell is None else cell for cell, formula in zip(*pair)] for pair in zip(rows, formulas)]
    yield from _cells(rows, origin, format, expected)


def _xls(stream: IO[bytes], origin: str, format: Format, expected: Model | None) -> Chunks:
    import xlrd

    book = xlrd.open_workbook(file_contents=stream.read(), logfile=io.StringIO(), encoding_override=format.encoding)
    readers: dict[int, Callable[[Any], Any]] = {
        xlrd.XL_CELL_ERROR: xlrd.error_text_from_code.get,
        xlrd.XL_CELL_BOOLEAN: bool,
        xlrd.XL_CELL_DATE: lambda serial: xlrd.xldate_as_datetime(serial, book.datemode),
    }
    tops = {sheet.name: map(sheet.row_values, range(sheet.nrows)) for sheet in book.sheets()}
    rows = book.sheet_by_index(_sheet(tops, origin, format, expected)).get_rows()
    cells = ([readers[cell.ctype](cell.value) if cell.ctype in readers else cell.value for cell in row] for row in rows)
    yield from _cells(cells, origin, format, expected)


def _dbf(stream: IO[bytes], origin: str, format: Format, expected: Model | None) -> Chunks:
    import dbfread

    encoding = format.encoding
    if encoding is None and not dbfread.DBF(origin, ignorecase=False).header.language_driver:
        fields = (cell for record in dbfread.DBF(origin, raw=True, recfactory=list) for _, cell in record)
        encoding = as_text(io.BytesIO(b" ".join(cell.strip(b" \0") for cell in fields))).encoding
    found = dbfread.DBF(origin, encoding, recfactory=list)
    rows = [[cell for _, cell in record] for record in found]
    yield Table.of_rows(found.field_names, rows, origin=origin, format=format)


def _parquet(stream: IO[bytes], origin: str, format: Format, expected: Model | None) -> Chunks:
    from importlib.util import find_spec

    import narwhals

    from .frames import of_frame

    backend: Any = next((name for name in ("pyarrow", "polars") if find_spec(name)), None)
    if backend is None:
        raise ExpertError(f"{origin} is Parquet, which needs Arrow or polars\n  help: pip install pyarrow")
    yield of_frame(narwhals.read_parquet(origin, backend=backend), origin=origin, format=format)


_MAGIC = {b"PK\3\4": "xlsx", b"\xd0\xcf\x11\xe0": "xls", b"PAR1\x15": "parquet"}
_JSON = ("json", "jsonl", "ndjson")
_WHOLE = {"xlsx": _xlsx, "xls": _xls, "dbf": _dbf, "parquet": _parquet}
