"""dBase tables, with the memo and code page files that stand beside them."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import dbfread

from ...knowledge.errors import ExpertError
from ...knowledge.words import count
from ..cells import LostMemo
from ..files import Guess, encoding_of
from ..table import Table
from .job import Job

_COMPANIONS = (".cpg", ".dbt", ".fpt")


class _Fields(dbfread.FieldParser):  # type: ignore[misc]
    def parseM(self, field: Any, data: bytes) -> Any:
        if self.table.memofilename is None and data.strip(b" 0\0"):
            return LostMemo("(memo)")
        return super().parseM(field, data)


def tables(stream: IO[bytes], job: Job) -> Iterator[Table]:
    # dbfread reads only from a path, and takes that for a pattern. So it gets copies with plain names.
    with tempfile.TemporaryDirectory() as folder, job.library_errors("DBF"):
        path = Path(folder, "table.dbf")
        with path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        for companion in companions(job.origin):
            shutil.copyfile(companion, path.with_suffix(companion.suffix.lower()))
        raw = dbfread.DBF(str(path), "latin-1", raw=True, recfactory=list, ignore_missing_memofile=True)
        _check_length(raw.header, path.stat().st_size, job)
        encoding, guess = _encoding(raw, path, job)
        found = dbfread.DBF(str(path), encoding, parserclass=_Fields, recfactory=list, ignore_missing_memofile=True)
        rows = [[cell for _, cell in record] for record in found]
    yield Table.of_rows(found.field_names, rows, origin=job.origin, format=job.format, guess=guess)


def companions(table: str) -> list[Path]:
    if not os.path.isfile(table):
        return []
    suffixes = (spelling for suffix in _COMPANIONS for spelling in (suffix, suffix.upper()))
    return [path for path in map(Path(table).with_suffix, suffixes) if path.is_file()]


def _check_length(header: Any, size: int, job: Job) -> None:
    whole = max(size - header.headerlen, 0) // max(header.recordlen, 1)
    if whole < header.numrecords:
        raise ExpertError(
            f"{job.origin} is cut short: it should hold {count(header.numrecords, 'record')}, and holds {whole:,}\n"
            "  help: copy or export it again"
        )


def _encoding(raw: Any, path: Path, job: Job) -> tuple[str | None, Guess | None]:
    """The one asked for; else the code page file's; else the header's, which dbfread knows; else a guess."""
    named = job.format.encoding
    if named is None and (code_page := path.with_suffix(".cpg")).exists():
        named = code_page.read_text("utf-8-sig").strip()
        named = re.sub(r"(?i)^(?:ANSI|OEM)? ?(\d+)$", r"cp\1", re.sub(r"^8859-?", "iso8859-", named)) or None
    if named is None and raw.header.language_driver:
        return None, None
    texts = [name.encode("latin-1") for name in raw.field_names]
    if named is None:
        is_text = [field.type == "C" for field in raw.fields]
        texts += (cell.strip(b" \0") for record in raw for (_, cell), kept in zip(record, is_text) if kept)
    return encoding_of(b" ".join(texts), job.origin, named)
