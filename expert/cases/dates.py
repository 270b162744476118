"""Dates as a column of a table spells them. Whether the day or the month comes first, the whole column shows."""

import math
import re
from collections.abc import Sequence
from datetime import UTC, date, datetime
from typing import Any

import numpy as np

from ..knowledge.concepts import Array
from ..knowledge.errors import ExpertError
from ..knowledge.numerals import normalised
from ..knowledge.words import is_blank, spell
from .numerals import numbers
from .table import Table

SECONDS_A_DAY = 86_400
ORDERS = ("dmy", "mdy")
_COMPACT = re.compile(r"(19|20)\d\d[01]\d[0-3]\d")  # as in 20200413
_DAY_AND_MONTH = re.compile(r"(?<![\d./-])(\d{1,2})[./-](\d{1,2})[./-]\d{2,4}\b")
# dateutil reads `GMT+3` as POSIX does, three hours behind. People and browsers mean three hours ahead.
_NAMED_OFFSET = re.compile(r"\b(?:GMT|UTC) ?([+-]\d[\d:]*)( \(.*\))?")
_ZONE_HOURS = {
    **dict.fromkeys((None, "Z", "UTC", "GMT"), 0),
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "JST": 9,
    "EST": -5,
    "EDT": -4,
    "CST": -6,
    "CDT": -5,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
    "BST": 1,
}


def times(table: Table, name: str) -> Array:
    """A column of dates as days, or of numbers as they are. Every case needs one."""
    cells, which = table.columns[table.place(name)].coded()
    used = np.zeros(len(cells), bool)
    used[which] = True
    compact = all(_COMPACT.fullmatch(spell(cell)) for cell, there in zip(cells, used) if there)
    dated = compact or any(isinstance(cell, str) and _DAY_AND_MONTH.search(cell) for cell in cells)
    days = np.full(len(cells), math.nan) if dated else numbers(table, name, cells)
    if np.isnan(days[used]).any() and np.isfinite(dates := _dates(table, name, cells, used)).any():
        days = dates
    if (bad := ~np.isfinite(days[which])).any():
        cell = cells[which[bad.argmax()]]
        problem = "is blank" if is_blank(cell) else f"holds `{cell}`"
        raise ExpertError(
            f"{table.origin}, row {table.rows[int(bad.argmax())]}: `{name}` {problem}, where a date or a time is needed"
        )
    return days[which]


def _dates(table: Table, name: str, cells: Sequence[Any], used: Array) -> Array:
    both = np.array([_days(cell) for cell in cells]).reshape(-1, 2)  # (cells, orders)
    if table.format.dates:
        return both[:, ORDERS.index(table.format.dates)]
    unread = np.isnan(both[used]).sum(0)
    if not unread.any() and (differ := used & (both[:, 0] != both[:, 1])).any():
        raise ExpertError(
            f"{table.origin}, column `{name}`: `{cells[differ.argmax()]}` could have the day or the month first\n"
            "  help: say which, with --dates dmy or --dates mdy"
        )
    return both[:, unread.argmin()]


def is_date(cell: Any) -> bool:
    """Whether a cell gives a day, a month and a year. `1.2.3` and `10-12-14` are more likely something else."""
    if isinstance(cell, date):
        return True
    if not isinstance(cell, str) or not re.search(r"\d{4}|\d/\d+/\d|\d\W?[^\W\d]{3}", cell):
        return False
    return not all(map(math.isnan, _days(cell)))


def _days(cell: Any) -> tuple[float, float]:
    """Days since 1970: with the day first, and with the month first."""
    if isinstance(cell, date):
        moment = cell if isinstance(cell, datetime) else datetime(cell.year, cell.month, cell.day)
        days = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / SECONDS_A_DAY
        return days, days
    text = " ".join(normalised(spell(cell)).upper().split())
    text = _NAMED_OFFSET.sub(r"\1", re.sub("[年月]", "-", text).replace("日", " ")).strip()
    try:
        return _days(datetime.fromisoformat(text))
    except ValueError:
        return _parsed(text, day_first=True), _parsed(text, day_first=False)


def _zone(name: str | None, offset: int | None) -> Any:
    if offset is not None:
        return offset
    if name not in _ZONE_HOURS:
        raise ValueError(name)
    return _ZONE_HOURS[name] * 3600


def _parsed(text: str, day_first: bool) -> float:
    from dateutil import parser

    numeric = _DAY_AND_MONTH.search(text)
    try:  # two defaults show whether the text gives a whole date
        one, other = (
            parser.parse(text, default=default, dayfirst=day_first and bool(numeric), tzinfos=_zone)
            for default in (datetime(2001, 1, 1), datetime(2003, 3, 3))
        )
        swapped = numeric and int(numeric[1]) != (one.day if day_first else one.month)  # dateutil does so if it must
        return math.nan if one != other or swapped else _days(one)[0]
    except (ValueError, ArithmeticError):
        return math.nan
