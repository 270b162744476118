"""OpenDocument spreadsheets, from their XML.

python-calamine reads an error as a blank and 98% as 0.98, and gives no merged cells. odfpy only parses the same XML.
"""

import re
import zipfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import IO, Any
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import iterparse

from ...knowledge import limits
from ...knowledge.errors import ExpertError
from ..cells import Percentage, Uncalculated
from ..table import Table
from . import workbook
from .job import Job
from .workbook import TOP_ROWS, Cells, Merge, Sheet

OFFICE, STYLE, TABLE, TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "style", "table", "text")
)
_DURATION = re.compile(r"(-?)PT(\d+)H(\d+)M([\d.]+)S")
_SPACING = {f"{TEXT}s": " ", f"{TEXT}tab": "\t", f"{TEXT}line-break": "\n"}
_MOST_SPACES = 1000  # in one run


def tables(stream: IO[bytes], job: Job) -> Iterator[Table]:
    with job.library_errors("ODS"):
        workbook.check_unpacked_size(stream, job)
        with zipfile.ZipFile(stream) as archive, archive.open("content.xml") as content:
            sheets = list(_sheets(content, job))
        found = workbook.chosen(sheets, job).cells()
    return workbook.tables(found, job)


def _sheets(content: IO[bytes], job: Job) -> Iterator[Sheet]:
    hidden_styles, sheet, depth = set(), _SheetReader(job), 0
    for event, element in iterparse(content, ("start", "end")):
        depth += 1 if event == "start" else -1
        if depth > limits.NESTING:
            raise ExpertError(f"{job.origin} is nested more than {limits.NESTING} deep")
        if event == "start":
            continue
        if element.tag == f"{TABLE}table-row":
            sheet.add_row(element)
            element.clear()
        elif element.tag == f"{STYLE}style" and any(part.get(f"{TABLE}display") == "false" for part in element):
            hidden_styles.add(element.get(f"{STYLE}name"))
        elif element.tag == f"{TABLE}table":
            visible = element.get(f"{TABLE}style-name") not in hidden_styles
            yield Sheet(element.get(f"{TABLE}name", ""), visible, sheet.found.rows[:TOP_ROWS], sheet.cells)
            sheet = _SheetReader(job)


def _times(element: Element, key: str) -> int:
    return max(int(element.get(f"{TABLE}number-{key}", 1)), 1)


class _SheetReader:
    """A sheet ends in a million repeated empty rows and cells, so those are written out only before a value."""

    def __init__(self, job: Job) -> None:
        self.job, self.found = job, Cells([])
        self.height = self.size = 0

    def cells(self) -> Cells:
        return self.found

    def add_row(self, element: Element) -> None:
        row, repeats = self._row(element), _times(element, "rows-repeated")
        if row:
            empty = self.height - len(self.found.rows)
            self.size += empty + repeats * len(row)
            workbook.check_cell_count(self.size, self.job)
            self.found.rows += [[] for _ in range(empty)] + [row.copy() for _ in range(repeats)]
        self.height += repeats

    def _row(self, element: Element) -> list[Any]:
        row: list[Any] = []
        width = 0
        for cell in element:
            repeats = _times(cell, "columns-repeated")
            if cell.tag == f"{TABLE}table-cell" and (value := _value(cell)) is not None:
                workbook.check_cell_count(width + repeats, self.job)
                row += [None] * (width - len(row)) + [value] * repeats
                down, across = _times(cell, "rows-spanned"), _times(cell, "columns-spanned")
                if down * across > 1:
                    self.found.merges.append(
                        Merge(range(self.height, self.height + down), range(width, width + min(across, limits.VALUES)))
                    )
            width += repeats
        return row


def _value(cell: Element) -> Any:
    match cell.get(f"{OFFICE}value-type"):
        case "float" | "currency":
            number = float(cell.attrib[f"{OFFICE}value"])
            return int(number) if number.is_integer() else number
        case "percentage":
            return Percentage.of(float(cell.attrib[f"{OFFICE}value"]))
        case "boolean":
            return cell.get(f"{OFFICE}boolean-value") == "true"
        case "date":
            return datetime.fromisoformat(cell.attrib[f"{OFFICE}date-value"])
        case "time" if parts := _DURATION.fullmatch(cell.attrib[f"{OFFICE}time-value"]):
            length = timedelta(hours=int(parts[2]), minutes=int(parts[3]), seconds=float(parts[4]))
            return -length if parts[1] else length if length.days else (datetime.min + length).time()
    paragraphs = cell.findall(f"{TEXT}p")
    if not paragraphs and (formula := cell.get(f"{TABLE}formula")):
        return Uncalculated(formula.removeprefix("of:"))
    return "\n".join(map(_text, paragraphs)) or cell.get(f"{OFFICE}string-value") or None


def _text(element: Element) -> str:
    if element.tag in _SPACING:
        return _SPACING[element.tag] * min(int(element.get(f"{TEXT}c", 1)), _MOST_SPACES)
    return (element.text or "") + "".join(_text(part) + (part.tail or "") for part in element)
