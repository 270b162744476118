"""Numbers as a column of a table spells them. What one cell leaves open, the others settle."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..knowledge.concepts import Array
from ..knowledge.concepts.number import is_range
from ..knowledge.errors import ExpertError
from ..knowledge.numerals import EITHER_MARK, DecimalMark, normalised, quantity
from ..knowledge.words import as_number
from .cells import Percentage
from .table import Notation, Table


def _cell_like(numeral: str) -> re.Pattern[str]:
    """Finds a cell with such a numeral, and perhaps a sign or a unit, among cells that stand a line each."""
    return re.compile(rf"(?m)^[^\d\n.,]{{0,6}}+{numeral}(?![\d.,])[^\n.,]*+$")


_NOT_EITHER = rf"(?!{EITHER_MARK}(?![\d.,eE]))"
_AMBIGUOUS = _cell_like(rf"(?<![$£¥₹]){EITHER_MARK}(?![eE][+-]?\d)")
_SHOWING: dict[DecimalMark, re.Pattern[str]] = {
    "point": _cell_like(rf"{_NOT_EITHER}([\d,]*+\.\d++|\d{{1,3}}(,\d{{2,3}})+,\d{{3}})"),
    "comma": _cell_like(rf"{_NOT_EITHER}([\d.]*+,\d++|\d{{1,3}}(\.\d{{3}}){{2,}})"),
}
_PLAIN_COMMAS = re.compile(r"[\d,\n+-]*")


class Quantities(NamedTuple):
    amounts: Array  # NaN where a cell is blank or no number
    units: dict[str, list[int]]  # the places of the cells that are written with each unit


def _text_of(cells: Sequence[Any]) -> str:
    """The cells that are text, a line each; and a range, such as `1,5 to 2`, as its two ends."""
    return "\n".join([cell for cell in cells if type(cell) is str]).replace(" to ", "\n")


def _has_marks(text: str) -> bool:
    return "." in text or "," in text or not text.isascii()


def _note_marks(notation: Notation, text: str) -> None:
    if _has_marks(text):
        text = normalised(text)
        notation.marks |= {mark for mark, form in _SHOWING.items() if mark not in notation.marks and form.search(text)}


def _survey(table: Table) -> None:
    """Looks through the whole file, so that a streamed piece is read as it would be in the whole."""
    if table.whole.surveyed:
        return
    for piece in table.whole.pieces or [table]:
        for name, column in zip(piece.names, piece.columns):
            notation = table.whole.notations[name]
            text = "" if column.numbers() is not None else _text_of(column.cells())
            _note_marks(notation, text)
            if not notation.ambiguous and _has_marks(text) and (found := _AMBIGUOUS.search(normalised(text))):
                notation.ambiguous = found[0].strip()
    table.whole.surveyed = True


def decimal_mark(table: Table, name: str, cells: Sequence[Any]) -> DecimalMark:
    """The mark with which to read cells such as `1,234` in this column."""
    if table.format.decimal:
        return table.format.decimal
    notation, text = table.whole.notations[name], _text_of(cells)
    _note_marks(notation, text)
    if len(notation.marks) > 1 or (not notation.marks and _has_marks(text) and _AMBIGUOUS.search(normalised(text))):
        _survey(table)
    if len(notation.marks) == 1:
        return next(iter(notation.marks))
    elsewhere = {mark for other in table.whole.notations.values() for mark in other.marks}
    if notation.ambiguous and (notation.marks or "," in notation.ambiguous or elsewhere == {"comma"}):
        raise ExpertError(
            f"{table.origin}, column `{name}`: the mark in `{notation.ambiguous}` could be a decimal mark or "
            "set off thousands\n  help: say which the decimal mark is, with --decimal comma or --decimal point"
        )
    return "point"


def _plain(cells: Sequence[Any], mark: DecimalMark) -> Array | None:
    """The quick way, where every cell is a bare numeral with this mark, or empty."""
    if not set(map(type, cells)) <= {str, type(None)}:
        return None
    text = "\n".join(filter(None, cells))
    if "_" in text or (mark == "comma" and not _PLAIN_COMMAS.fullmatch(text)):
        return None
    if mark == "comma":
        cells = [cell and cell.replace(",", ".") for cell in cells]
    try:
        return np.array([float(cell) if cell else math.nan for cell in cells])
    except ValueError:
        return None


def quantities(table: Table, name: str, cells: Sequence[Any]) -> Quantities:
    """Each cell's number as it is written, and its unit."""
    seen = table.whole.notations[name].marks
    settled = table.format.decimal or (next(iter(seen)) if len(seen) == 1 else None)
    if settled and (plain := _plain(cells, settled)) is not None:
        return Quantities(plain, {})
    mark = decimal_mark(table, name, cells)
    if not settled and (plain := _plain(cells, mark)) is not None:
        return Quantities(plain, {})
    amounts, units = np.full(len(cells), math.nan), defaultdict(list)
    for place, cell in enumerate(cells):
        if not isinstance(cell, str):
            amounts[place] = as_number(cell)
        elif (found := quantity(cell)) and not is_range(cell):
            own = "point" if isinstance(cell, Percentage) else table.format.decimal or found.mark
            amounts[place] = found.amount(own or mark)
            if found.unit and not math.isnan(amounts[place]):
                units[found.unit].append(place)
    return Quantities(amounts, dict(units))


def numbers(table: Table, name: str, cells: Sequence[Any]) -> Array:
    """Each cell's number, or NaN where it is not a number alone."""
    amounts, units = quantities(table, name, cells)
    for places in units.values():
        amounts[places] = math.nan
    return amounts
