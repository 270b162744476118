"""CSV, and its kin with semicolons, tabs or bars."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from ...knowledge.errors import ExpertError
from ..files import Lines, reading
from ..table import Table
from .grid import Grid
from .job import Job

SAMPLE_LINES = 60  # from which the separator is guessed
_EXCEL_HINT = re.compile(r"sep=(.)\s*")
_DECIMAL_COMMA = re.compile(r"\s*[^\w\s,]?\s*-?[\d. ]*\d,\d+ ?[^\d,]*")


def tables(lines: Lines, job: Job) -> Iterator[Table]:
    return Grid(_Rows(lines, job), job, lines.guess, padded=False).tables()


def _guessed_separator(lines: list[str]) -> str:
    """The one that gives the most rows a like number of cells."""

    def fit(separator: str) -> tuple[int, int]:
        widths = Counter[int]()
        with suppress(csv.Error):  # it is reported, with its line, when the rows are read
            for row in csv.reader(lines, delimiter=separator):
                widths[len(row)] += 1
        return max(((rows, width) for width, rows in widths.items() if width > 1), default=(0, 0))

    best = max("\t;,|", key=fit)
    if not fit(best)[0]:
        return ","
    is_one_column = best == "," and all(_DECIMAL_COMMA.fullmatch(line) for line in lines if "," in line)
    return ";" if is_one_column else best


class _Rows:
    """The file's rows, as often as they are asked for."""

    def __init__(self, lines: Lines, job: Job) -> None:
        self.lines, self.origin = lines, job.origin
        top = list(islice(lines, SAMPLE_LINES))
        self.hint = _EXCEL_HINT.fullmatch(top[0])
        given = {"tab": "\t", "\\t": "\t"}.get(job.format.separator or "", job.format.separator)
        self.separator = given or (self.hint[1] if self.hint else _guessed_separator(top))
        if len(self.separator) != 1 or self.separator in '"\r\n':
            raise ExpertError(f"a separator is one character or `tab`, not `{self.separator}`")

    def _reader(self) -> Iterator[list[str]]:
        separator = re.escape(self.separator)
        padding = re.compile(rf'((?:^|{separator}) *"(?:[^"]|"")*+") +(?={separator}|\r?$)')  # after a closing quote
        lines = chain(["\n"], islice(self.lines, 1, None)) if self.hint else self.lines
        unpadded = (padding.sub(r"\1", line) if '" ' in line else line for line in lines)
        return csv.reader(unpadded, delimiter=self.separator, skipinitialspace=self.separator != " ", strict=True)

    def __iter__(self) -> Iterator[list[str]]:
        try:
            with reading(self.origin):
                yield from self._reader()
        except csv.Error as error:
            problem = f"is not valid CSV: {error}"
            if "field limit" in str(error):
                problem = f"has a cell of more than {csv.field_size_limit():,} characters, or a quote that stays open"
            raise ExpertError(
                f"{self.origin}, line {self._first_bad_line()}, {problem}\n"
                '  help: close each quote, and write a quote inside quotes as ""'
            ) from None

    def _first_bad_line(self) -> int:
        """Where the row that cannot be read begins. An open quote fails only many lines later."""
        reader, last_good = self._reader(), 0
        with suppress(csv.Error):
            for _ in reader:
                last_good = reader.line_num  # type: ignore[attr-defined]
        return last_good + 1
