"""What the readers of workbooks share: choosing the sheet, and spreading merged cells."""

import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO, Any, NamedTuple

from ...knowledge import limits
from ...knowledge.errors import ExpertError
from ...knowledge.words import Vocabulary, count, listed, suggestion
from ..cells import Uncalculated
from ..table import Table
from .grid import Grid
from .header import filled
from .job import Job

TOP_ROWS = 20  # of each sheet, in which the concepts' names are looked for


class Merge(NamedTuple):
    """Cells that show as one. Counted from 0."""

    rows: range
    columns: range


@dataclass
class Cells:
    rows: list[list[Any]]
    merges: list[Merge] = field(default_factory=list)


class Sheet(NamedTuple):
    name: str
    visible: bool
    top: Iterable[Iterable[Any]]  # its first TOP_ROWS rows
    cells: Callable[[], Cells]


def check_unpacked_size(stream: IO[bytes], job: Job) -> None:
    with zipfile.ZipFile(stream) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > limits.WORKBOOK_BYTES:
            raise ExpertError(
                f"{job.origin} unpacks to more than the limit of {limits.WORKBOOK_BYTES:,} bytes\n"
                "  help: save it as CSV"
            )


def check_cell_count(cells: int, job: Job) -> None:
    if cells > limits.SHEET_CELLS:
        raise ExpertError(
            f"{job.origin} has a sheet of more than {limits.SHEET_CELLS:,} cells\n"
            "  help: delete what stands far from the table, or save it as CSV"
        )


def chosen(sheets: Sequence[Sheet], job: Job) -> Sheet:
    sheet = _best(sheets, job)
    job.sheets_read.append(sheet.name)
    return sheet


def _best(sheets: Sequence[Sheet], job: Job) -> Sheet:
    """The sheet asked for; else the first visible one of those whose top rows name the most concepts."""
    visible = [sheet for sheet in sheets if sheet.visible]
    if job.format.sheet is not None:
        return _asked_for([*visible, *(sheet for sheet in sheets if not sheet.visible)], job)
    words = [{str(cell) for row in sheet.top for cell in row if cell} for sheet in visible]
    used = [(sheet, own) for sheet, own in zip(visible, words) if own]
    if not used and len(visible) < len(sheets):
        hidden = listed(sheet.name for sheet in sheets if not sheet.visible)
        raise ExpertError(f"{job.origin} shows no table\n  help: --sheet reads a hidden sheet: {hidden}")
    if not used:
        return visible[0]
    best, _ = max(used, key=lambda pair: sum(map(job.names_concept, pair[1])))
    if len(used) > 1:
        job.note(f"reading sheet `{best.name}` of {listed(sheet.name for sheet in visible)}; --sheet chooses")
    return best


def _asked_for(sheets: Sequence[Sheet], job: Job) -> Sheet:
    names, wanted = [sheet.name for sheet in sheets], str(job.format.sheet)
    if found := Vocabulary([name] for name in names).find(wanted):
        return sheets[found[0]]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return sheets[int(wanted) - 1]
    help = suggestion(wanted, names) or f"it has {listed(names)}"
    raise ExpertError(f"{job.origin} has no sheet `{wanted}`\n  help: {help}")


def tables(cells: Cells, job: Job) -> Iterator[Table]:
    rows = cells.rows
    used = {place for row in rows for place in filled(row)}
    width = max(used, default=0) + 1
    check_cell_count(len(rows) * width, job)
    for row in rows:
        row[width:] = [None] * (width - len(row))
    _spread(rows, cells.merges, used)
    if uncalculated := sum(type(cell) is Uncalculated for row in rows for cell in row):
        job.note(f"{count(uncalculated, 'formula')} in it had no result; recalculate it in a spreadsheet program")
    return Grid(rows, job, guess=None, padded=True).tables()


def _spread(rows: list[list[Any]], merges: Sequence[Merge], used: set[int]) -> None:
    """Gives each cell of a merge the value that the merge shows.

    A title or note that is alone in its rows stays one cell. A column with no value of its own only makes room for
    its neighbour, and stays empty.
    """
    for merge in sorted(merges, key=lambda each: each.rows.start):
        covered, first = rows[merge.rows.start : merge.rows.stop], merge.columns.start
        if not covered or first not in used:
            continue
        value = covered[0][first]
        if len(used) == 1 or any(place not in merge.columns for row in covered for place in filled(row)):
            for row in covered:
                for place in used.intersection(merge.columns):
                    row[place] = value
