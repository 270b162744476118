"""Finding the cases in a sheet or a CSV file: under a header, above notes, among totals and empty rows and columns."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from operator import itemgetter

from ...knowledge.errors import ExpertError
from ...knowledge.words import count, fold, listed
from ..files import Guess
from ..table import Table, WholeFile
from . import totals
from .header import LOOK, Row, filled, find_header, holds_data, is_word, texts
from .job import Job

CHUNK = 1000  # rows; more would fall out of the processor's cache
HEADER_SAMPLE = 300  # rows, which show what a case looks like
LABEL_COLUMNS = 2  # from the left, in which the label of a total is looked for
Piece = tuple[Sequence[int], list[Row]]  # rows, with their numbers


class Grid:
    """`rows` can be gone through more than once. `padded` says that a short row means blank cells, as in a sheet."""

    def __init__(self, rows: Iterable[Row], job: Job, guess: Guess | None, padded: bool) -> None:
        self.rows, self.job, self.guess, self.padded = rows, job, guess, padded
        empty = next((at for at, row in enumerate(rows) if filled(row)), None)
        if empty is None:
            raise ExpertError(f"{job.origin} is empty")
        top = list(islice(rows, empty, empty + HEADER_SAMPLE))
        header = find_header(top, empty + 1, job)
        self.names, self.start = header.names, empty + header.stop
        self.least = max(filled(top[header.stop - 1] if header.stop - header.start == 1 else self.names)) + 1
        self.header_rows = [_folded(row) for row in top[header.start : header.stop]]
        self.title_rows = [_folded(row) for row in top[: header.start] if filled(row)]
        names = "|".join(re.escape(text.casefold()) for text in texts(top[header.start]) if text)
        self.header_word = re.compile(rf"\n[ \ufeff]*+({names}) *\n")
        self.label_places = sorted({0, *filled(self.names)[:LABEL_COLUMNS]})
        self.left_out: dict[str, set[int]] = defaultdict(set)  # the rows' numbers, by what they are
        self.whole = WholeFile(pieces=self)
        self._note_header(range(empty + header.start + 1, self.start + 1))
        self.kept = self._used_columns()

    def _note_header(self, numbers: range) -> None:
        where = f"row {numbers[0]}" if len(numbers) == 1 else f"rows {listed(numbers)}"
        if self.title_rows:
            self.job.note(f"the header is {where}; left out {count(len(self.title_rows), 'row')} above it")
        elif len(numbers) > 1:
            self.job.note(f"the header is {where}")

    def _used_columns(self) -> list[int]:
        """Those that have a name or a cell."""
        empty = {place for place, name in enumerate(self.names) if not name}
        for _, rows in self._pieces() if empty else ():
            empty -= {place for place in empty if filled([row[place] for row in rows])}
            if not empty:
                break
        return [place for place in range(len(self.names)) if place not in empty]

    def tables(self) -> Iterator[Table]:
        """The cases, a chunk at a time, and then a note of what was left out."""
        yield from self
        for what, numbers in self.left_out.items():
            self.job.note(f"left out {what}, in {'row' if len(numbers) == 1 else 'rows'} {listed(sorted(numbers))}")

    def __iter__(self) -> Iterator[Table]:
        job, names = self.job, [self.names[place] for place in self.kept]
        for numbers, rows in self._pieces():
            if len(self.kept) < len(self.names):
                rows = [[row[place] for place in self.kept] for row in rows]
            yield Table.of_rows(
                names, rows, numbers, origin=job.origin, format=job.format, guess=self.guess, whole=self.whole
            )

    def _pieces(self) -> Iterator[Piece]:
        number, rows = self.start + 1, islice(self.rows, self.start, None)
        chunk = list(islice(rows, CHUNK))
        while len(more := list(islice(rows, LOOK + 1))) > LOOK:  # the last rows may be notes
            yield self._cases(chunk, number)
            number, chunk = number + len(chunk), [*more, *islice(rows, CHUNK - len(more))]
        chunk += more
        end = self._start_of_notes(chunk)
        self._leave_out(
            "the notes below the table", (number + at for at in range(end, len(chunk)) if filled(chunk[at]))
        )
        yield self._cases(chunk[: self._start_of_sums(chunk[:end], number)], number)

    def _leave_out(self, what: str, numbers: Iterable[int]) -> None:
        for number in numbers:
            self.left_out[what].add(number)

    def _may_be_note(self, rows: Sequence[Row], at: int) -> bool:
        places = filled(rows[at])
        if len(places) > max(1, len(filled(self.names)) // 2):
            return False
        if any(self.job.is_answer(self.names[place], rows[at][place]) for place in places if place < len(self.names)):
            return False
        return not holds_data(rows[at], rows[:at])

    def _start_of_notes(self, rows: Sequence[Row]) -> int:
        """Where the notes below the table begin. A row that might be a case is kept."""
        start = len(rows)
        while start > max(len(rows) - LOOK, 1) and self._may_be_note(rows, start - 1):
            start -= 1
        lines = [[row[place].strip() for place in filled(row)] for row in rows[start:]]
        gap = lines.index([]) if [] in lines else len(lines)  # all after an empty row is notes
        if len(filled(self.names)) == 1:  # unless there is one column, where an empty row is a case
            return start + gap if any(" " in text for line in lines[gap:] for text in line) else len(rows)
        short = any(len(row) < self.least for row in rows[start : start + gap])
        most_spaces = 0 if short else 1  # that a cell may hold, and not be prose
        prose = any(":" in text or text.count(" ") > most_spaces for line in lines[:gap] for text in line)
        return start if prose else start + gap

    def _start_of_sums(self, rows: Sequence[Row], first: int) -> int:
        """Where the cases end, if the last row holds their sums under no label that is known."""
        last = next((at for at in reversed(range(len(rows))) if filled(rows[at])), 0)
        if not rows or not totals.is_sum_of(rows[last], rows[:last], self._rows_between(self.start, first + last - 1)):
            return len(rows)
        self._leave_out("totals", [first + last])
        return last

    def _rows_between(self, start: int, stop: int) -> Iterator[Row]:
        yield from islice(self.rows, start, stop)

    def _cases(self, rows: list[Row], first: int) -> Piece:
        """The rows that are cases, each with a cell for each column."""
        numbers: Sequence[int] = range(first, first + len(rows))
        width = len(self.names)
        tidy = not self.padded and set(map(len, rows)) == {width} and _none_is_empty(rows)
        others = self._repeated_headers(rows, first) | self._totals(rows, first)
        if tidy and not others:
            return numbers, rows
        kept = [(number, row) for number, row in zip(numbers, rows) if number not in others and _has_cells(row)]
        ragged = [
            f"row {number} has {count(len(row), 'cell')}"
            for number, row in kept
            if (len(row) < self.least and not self.padded) or filled(row[width:])
        ]
        if ragged:
            raise ExpertError(
                f"{self.job.origin} has {count(width, 'column')}, but {listed(ragged, most=6)}\n"
                "  help: give each row a cell for each column, and quote a cell that holds the separator"
            )
        whole_rows = [row if len(row) == width else [*row, *[None] * width][:width] for _, row in kept]
        return [number for number, _ in kept], whole_rows

    def _totals(self, rows: Sequence[Row], first: int) -> set[int]:
        places = [place for place in self.label_places if totals.may_hold_totals(_text_at(rows, place))]
        found = set()
        for at in totals.labelled_totals(rows, places) if places else ():
            if not any(self.job.is_answer(name, cell) for name, cell in zip(self.names, rows[at]) if is_word(cell)):
                found.add(first + at)
        self._leave_out("totals", found)
        return found

    def _repeated_headers(self, rows: Sequence[Row], first: int) -> set[int]:
        """As where files were joined, or a report was printed in pages."""
        header = self.header_rows[0]
        if not self.header_word.search(_text_at(rows, filled(header)[0])):
            return set()
        folded = [_folded(row) for row in rows]
        if not self._tells_header_from_cases(folded):
            return set()
        for number, row in enumerate(folded, first):
            if row != header and sorted(row) == sorted(header):
                raise ExpertError(
                    f"{self.job.origin}, row {number}, repeats the header with the columns in another order\n"
                    "  help: give the parts as files of their own"
                )
        top = [*self.header_rows, *self.title_rows] if header in folded else []
        found = {number for number, row in enumerate(folded, first) if row in top}
        self._leave_out("the repeated header", found)
        return found

    def _tells_header_from_cases(self, folded: Sequence[list[str]]) -> bool:
        """False where each column holds its own name as a value, so that a case may look just like the header."""
        header = self.header_rows[0]
        cases = [row for row in folded if row != header]
        if len(filled(header)) == 1:
            return not any(is_word(cell) for row in cases for cell in row)
        return any(all(row[place : place + 1] != [header[place]] for row in cases) for place in filled(header))


def _text_at(rows: Sequence[Row], place: int) -> str:
    """A column's text in small letters, with each cell between line breaks, for a quick search."""
    try:
        text = "\n".join(map(itemgetter(place), rows))
    except (IndexError, TypeError):  # an empty line, or a sheet's numbers
        text = "\n".join(str(row[place]) for row in rows if place < len(row))
    return f"\n{text.casefold()}\n"


def _none_is_empty(rows: Sequence[Row]) -> bool:
    return all(map(str.strip, map(itemgetter(0), rows))) or all(map(str.strip, map("".join, rows)))


def _has_cells(row: Row) -> bool:
    return bool((row and row[0] and str(row[0]).strip()) or filled(row))


def _folded(row: Row) -> list[str]:
    """A row as it compares with another: in any letter case, and less the empty cells at its end."""
    words = [fold(text) for text in texts(row)]
    return words[: max(filled(words), default=-1) + 1]
