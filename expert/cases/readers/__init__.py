"""Tables from files, standard input and Python objects. Each format has a module here."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from ...knowledge.errors import ExpertError
from ...knowledge.model import Model
from ..files import Lines, reading
from ..joining import joined_tables
from ..journal.sharing import SQLITE_MAGIC, is_journal
from ..table import Format, Table, WholeFile, concatenated
from .job import Job

_MAGIC = {b"PK\3\4": "xlsx", b"\xd0\xcf\x11\xe0": "xls", b"PAR1\x15": "parquet", SQLITE_MAGIC: "sqlite"}
_ODS_MARK = b"mimetypeapplication/vnd.oasis.opendocument.spreadsheet"  # the first member of its zip
_START_BYTES = 100  # enough to hold either
_WORKBOOKS = ("xlsx", "xls", "ods")
_BINARY = (*_WORKBOOKS, "dbf", "parquet")
_JSON = ("json", "jsonl", "ndjson")
_JSON_START = re.compile(r'\s*\[?\s*{\s*"')


def read(source: Any, format: Format | None = None, expected: Model | None = None) -> Table:
    """The whole table. The concepts of `expected` help to tell its header and its cases from titles and notes."""
    if isinstance(source, Table):
        return source
    return replace(concatenated(list(chunks(source, format, expected))), whole=WholeFile())


def chunks(source: Any, format: Format | None = None, expected: Model | None = None) -> Iterator[Table]:
    """At least one table. A CSV file comes in pieces, so that it may be of any length."""
    format = format or Format()
    if isinstance(source, Table):
        yield source
    elif isinstance(source, str | os.PathLike):
        path = os.fspath(source)
        yield from file_chunks(path, Job("standard input" if path == "-" else path, format, expected))
    elif is_list_of_tables(source):
        yield joined_tables([read(each, format, expected) for each in source], expected)
    elif isinstance(source, list | tuple | Iterator):
        yield Table.of_records(source, format=format)
    elif isinstance(source, Mapping):
        raise ExpertError("a mapping is one case, not a table\n  help: put it in a list")
    else:
        from .frames import of_frame

        yield of_frame(source, format=format)


def is_list_of_tables(source: Any) -> bool:
    listed = isinstance(source, list | tuple) and bool(source)
    return listed and all(isinstance(each, str | os.PathLike | Table) for each in source)


def file_chunks(path: str, job: Job) -> Iterator[Table]:
    origin, format = job.origin, job.format
    if path != "-" and is_journal(path):
        from ..journal.tables import read_journal

        yield read_journal(path, origin, job.expected)
        return
    with reading(origin), _seekable(path) as stream:
        kind = _kind(stream, (format.kind or Path(path).suffix.removeprefix(".")).lower())
        if kind == "sqlite":
            help = "give a journal by its file's name; export any other database as CSV"
            raise ExpertError(f"{origin} is an SQLite database, which cannot be read as a table\n  help: {help}")
        if format.sheet is not None and kind not in _WORKBOOKS:
            raise ExpertError(f"{origin} is not a workbook, so it has no sheets")
        content = stream if kind in _BINARY else Lines(stream, origin, format.encoding)
        if kind not in (*_BINARY, "arff"):
            kind = "records" if kind in _JSON or _JSON_START.match(str(next(iter(content)))) else "delimited"
        yield from import_module(f".{kind}", __name__).tables(content, job)


def _kind(stream: IO[bytes], named: str) -> str:
    """The format by the file's first bytes, else by its name."""
    start = stream.read(_START_BYTES)
    stream.seek(0)
    for magic, kind in _MAGIC.items():
        if start.startswith(magic):
            return "ods" if kind == "xlsx" and (_ODS_MARK in start or named == "ods") else kind
    return "csv" if named in _WORKBOOKS else named  # some programs export text under a workbook's name


@contextmanager
def _seekable(path: str) -> Iterator[IO[bytes]]:
    if path == "-" and sys.stdin is None:
        raise ExpertError("cannot read standard input: it is closed")
    with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as stream:
        if stream.seekable() and path != "-":
            yield stream
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(stream, copy)
            copy.seek(0)
            yield copy
