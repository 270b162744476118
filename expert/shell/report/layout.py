"""A titled table, for the terminal and the page alike, and how the numbers in it are written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...wording import sentences

NOTHING = "–"  # in a cell with no figure

Measures = dict[str, Any]  # one goal's part of an evaluation, or a part of that
Point = tuple[float, float]


@dataclass(frozen=True)
class Chart:
    series: Mapping[str, Sequence[Point]]
    x_title: str
    y_title: str
    log: bool = False  # on both axes


@dataclass(frozen=True)
class Figure:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    chart: Chart | None = None  # which only the page draws
    caption: str = ""  # how to read it


def without_empty_columns(title: str, rows: Sequence[Mapping[str, str]], caption: str = "") -> Figure:
    """Each row has its cells by heading. A column after the first is left out if it has no figure."""
    first, *others = rows[0]
    header = [first, *(heading for heading in others if any(row[heading] != NOTHING for row in rows))]
    return Figure(title, header, [[row[heading] for heading in header] for row in rows], caption=caption)


def percent(share: float | None) -> str:
    return sentences.percent(share, 1)


def amount(value: float | None) -> str:
    """Four digits, or the whole of a larger number that people would still write out."""
    if value is None:
        return NOTHING
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e12 else f"{value:.4g}"


def area(auc: float | None) -> str:
    return NOTHING if auc is None else f"{auc:.3f}"


def score(measure: str, value: float | None) -> str:
    return percent(value) if measure == "accuracy" else amount(value)


def with_interval(measure: str, result: Measures) -> str:
    if not result["cases"]:
        return NOTHING
    interval = " to ".join(score(measure, end) for end in result["interval"])
    return f"{score(measure, result['score'])} ({interval})"
