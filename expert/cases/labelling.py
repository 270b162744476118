"""Labels from a dated log: in which window of time does each record's unit next fail?"""

from collections.abc import Sequence
from itertools import pairwise
from string import ascii_uppercase
from typing import Any

import numpy as np

from ..knowledge.errors import ExpertError
from ..knowledge.words import as_number, fold, is_blank, spell
from .dates import times
from .folds import group_numbers
from .readers import read
from .table import Table

_NO_FAILURE = ("no", "n", "false", "f", "ok", "none", "normal", "-")


def _failed(cell: Any) -> bool:
    return not (is_blank(cell) or as_number(cell) == 0 or fold(spell(cell)) in _NO_FAILURE)


def label(
    log: Any,
    *,
    unit: str,
    time: str,
    failure: str,
    windows: Sequence[float],
    names: Sequence[str] | None = None,
    column: str = "window",
    until: Any = None,
) -> Table:
    """The log with a label for each record: the first window that holds the unit's next failure, else the last name.

    `windows` are the ends of the windows, in days if the times are dates. A unit has been watched up to its last
    record, or `until`. A record stays unlabelled if its unit had not failed by then and its last window was still open.
    """
    table, names = read(log), list(names or ascii_uppercase[: len(windows) + 1])
    if not len(windows) or any(low >= high for low, high in pairwise([0, *windows])) or len(names) != len(windows) + 1:
        raise ExpertError(
            "windows end at rising times above 0, and there is one more name than windows\n"
            "  help: --windows 3,15 --names A,B,C"
        )
    if any(fold(name) == fold(column) for name in table.names):
        raise ExpertError(f"{table.origin} already has a column `{column}`\n  help: name another with --column")
    units = table.columns[table.place(unit)].cells()
    if blank := [row for row, cell in zip(table.rows, units) if cell is None or not spell(cell).strip()]:
        raise ExpertError(f"{table.origin}, row {blank[0]}: `{unit}` is blank, so the record belongs to no unit")
    when, unit_of = times(table, time), group_numbers(table, unit)
    cells, which = table.columns[table.place(failure)].coded()
    failed = np.array(list(map(_failed, cells)), bool)[which]
    if failed.all():
        raise ExpertError(
            f"every record of {table.origin} reads as a failure\n"
            f"  help: leave `{failure}` blank, or write 0 or no, where there was none"
        )
    end = (
        None
        if until is None
        else times(Table.of_rows(["until"], [[until]], origin="--until", format=table.format), "until")[0]
    )
    labels = np.full(len(table), None, object)
    order = np.argsort(unit_of, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(unit_of[order])) + 1):
        own = when[rows]
        failures = np.r_[np.sort(own[failed[rows]]), np.inf]
        wait = (failures[np.searchsorted(failures, own, "right")] - own).round(6)
        seen = np.isfinite(wait) | (((own.max() if end is None else end) - own).round(6) >= windows[-1])
        labels[rows[seen]] = np.array(names, object)[np.searchsorted(windows, wait[seen])]
    return table.with_column(column, labels.tolist())
