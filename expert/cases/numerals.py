"""Numbers and dates as a column of a table spells them. What one cell leaves open, the others may settle."""

import math
import re
from collections.abc import Sequence
from datetime import UTC, date, datetime
from typing import Any

import numpy as np

from ..knowledge.concepts import Array
from ..knowledge.errors import ExpertError
from ..knowledge.words import as_number, fold, is_blank, spell
from .table import Table

_SPACED = re.compile(r"(?<=\d)[ '’٬](?=\d{3}(?!\d))")
_EITHER = re.compile(r"[+\-−]?[1-9]\d{0,2}[.,]\d{3}")
_STYLES = {
    "point": re.compile(r"[+\-−]?([1-9]\d{0,2}(,\d{3})+|\d*)(\.\d*)?(e[+-]?\d+)?"),
    "comma": re.compile(r"[+\-−]?([1-9]\d{0,2}(\.\d{3})+|\d*)(,\d+)?(e[+-]?\d+)?"),
}
_PLAIN = {"point": str.maketrans("", "", ","), "comma": str.maketrans(",", ".", ".")}


def numbers(table: Table, name: str, cells: Sequence[Any]) -> Array:
    """Each cell's number, or NaN where it is blank or no number."""
    seen = table.decimals.setdefault(name, set())
    try:
        whole = "\n".join(filter(None, cells)) if set(map(type, cells)) <= {str, type(None)} else "_"
        if table.format.decimal != "comma" and "comma" not in seen and "_" not in whole:
            return np.array([float(cell) if cell else math.nan for cell in cells])
    except ValueError:
        pass
    texts = {place: _SPACED.sub("", fold(cell)) for place, cell in enumerate(cells) if isinstance(cell, str)}
    fits = {place: [style for style, form in _STYLES.items() if form.fullmatch(text)] for place, text in texts.items()}
    seen.update(
        styles[0]
        for place, styles in fits.items()
        if len(styles) == 1 and as_number(texts[place].translate(_PLAIN[styles[0]])) is not None
    )
    found = []
    for place, cell in enumerate(cells):
        if styles := fits.get(place):
            style = table.format.decimal if table.format.decimal in styles else styles[0]
            if _EITHER.fullmatch(text := texts[place]) and not table.format.decimal:
                if len(seen) != 1 and ("," in text or "comma" in seen):
                    raise ExpertError(
                        f"{table.origin}, column `{name}`: the mark in `{cell}` could be a decimal mark or "
                        "set off thousands\n"
                        "  help: say which the decimal mark is, with --decimal comma or --decimal point"
                    )
                style = "comma" if "comma" in seen else "point"
            cell = texts[place].translate(_PLAIN[str(style)])
        found.append(math.nan if (number := as_number(cell)) is None else number)
    return np.array(found, float)


def times(table: Table, name: str) -> Array:
    """A column of dates as days, or of numbers as they are. Every case needs one."""
    cells, which = table.columns[table.place(name)].coded()
    used = np.zeros(len(cells), bool)
    used[which] = True
    compact = all(re.fullmatch(r"(19|20)\d\d[01]\d[0-3]\d", spell(cell)) for cell, there in zip(cells, used) if there)
    days = np.full(len(cells), math.nan) if compact else numbers(table, name, cells)
    if np.isnan(days[used]).any():
        # (cells, 2): each cell read with the day first, and with the month first.
        both = np.array([_days(cell) for cell in cells]).reshape(-1, 2)
        fit = [order for order in (0, 1) if not np.isnan(both[used, order]).any()]
        order = (
            ("dmy", "mdy").index(table.format.dates)
            if table.format.dates
            else fit[0]
            if fit
            else int(np.isnan(both).sum(0).argmin())
        )
        if len(fit) == 2 and not table.format.dates and (differ := used & (both[:, 0] != both[:, 1])).any():
            raise ExpertError(
                f"{table.origin}, column `{name}`: `{cells[differ.argmax()]}` could have the day or the month first\n"
                "  help: say which, with --dates dmy or --dates mdy"
            )
        days = both[:, order] if np.isfinite(both).any() else days
    if (bad := ~np.isfinite(days[which])).any():
        cell = cells[which[bad.argmax()]]
        problem = "is blank" if is_blank(cell) else f"holds `{cell}`"
        raise ExpertError(
            f"{table.origin}, row {table.rows[int(bad.argmax())]}: `{name}` {problem}, where a date or a time is needed"
        )
    return days[which]


def _days(cell: Any) -> tuple[float, float]:
    if isinstance(cell, date):
        moment = cell if isinstance(cell, datetime) else datetime(cell.year, cell.month, cell.day)
        return (days := moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / 86400), days
    text = re.sub(r"\d", lambda digit: str(int(digit[0])), fold(spell(cell))).upper()
    text = re.sub("[年月]", "-", text).replace("日", " ").strip()
    try:
        return _days(datetime.fromisoformat(text))
    except ValueError:
        return _parsed(text, day_first=True), _parsed(text, day_first=False)


def _parsed(text: str, day_first: bool) -> float:
    from dateutil import parser

    numeric = re.match(r"(\d{1,2})[./-](\d{1,2})[./-]\d{2,4}\b", text)
    try:  # two defaults show whether the text gives a whole date
        one, other = (
            parser.parse(text, default=datetime(y, y % 10, y % 10), dayfirst=day_first and bool(numeric))
            for y in (2001, 2003)
        )
    except (ValueError, OverflowError):
        return math.nan
    swapped = numeric and int(numeric[1]) != (one.day if day_first else one.month)  # dateutil does so where it must
    return math.nan if one != other or swapped else _days(one)[0]
