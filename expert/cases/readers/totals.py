"""Telling rows of totals from cases."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

from ...knowledge.words import is_blank
from .header import Row, amount, filled, is_word

_TOTAL = r"(sub|grand)?[ -]?(total(s|e|es|i)?|totais|totaal)|sum|soma|somma|summe|gesamt|итого|всего|جمع|مجموع"
_MEAN = r"average|avg|mean|média|media|平均值?|میانگین"
_SUMMARY = re.compile(rf"(?i)(?<![^\W\d_])({_TOTAL}|(?P<mean>{_MEAN}))(?![^\W\d_])|[合总總小共][计計]")
_SUMMARY_STEMS = ("tot", "sum", "som", "gesamt", "итого", "всего", "جمع", "مجموع", "计", "計")
FEWEST_CASES = 5  # above an unlabelled total; with fewer, a case may be their sum by chance
ROUNDING = 0.005  # the share by which a total may differ from the sum of rounded cells


def may_hold_totals(cells: Iterable[Any]) -> bool:
    """A quick look at a column, for the words of a total."""
    text = "\n".join(cell for cell in cells if isinstance(cell, str)).casefold()
    return any(stem in text for stem in _SUMMARY_STEMS)


def _numbers(row: Row) -> dict[int, float]:
    return {place: number for place in filled(row) if (number := amount(row[place])) is not None}


def _column(rows: Iterable[Row], place: int) -> list[float]:
    return [number for row in rows if place < len(row) and (number := amount(row[place])) is not None]


def label_of(row: Row) -> int | None:
    """The place of the one word in a row that is otherwise numbers and blanks."""
    words = [place for place in filled(row) if is_word(row[place]) and row[place].strip() not in ("-", "–", "—")]
    return words[0] if len(words) == 1 else None


def is_labelled_total(rows: Sequence[Row], at: int, is_last: bool) -> bool:
    """Whether a row says that it is a total, and its numbers bear that out. `Total` may also be a case's name."""
    row = rows[at]
    place = label_of(row)
    if place is None or not (word := _SUMMARY.search(row[place])) or not (numbers := _numbers(row)):
        return False
    others = [other for other in rows if place < len(other) and not _SUMMARY.search(str(other[place]))]
    if word["mean"]:
        alone = sum(place < len(other) and other[place] == row[place] for other in rows) == 1
        return is_last and alone and word[0] == row[place].strip(" :") and _are_means(numbers, others)
    if any(number > max(_column(others, column), default=math.inf) for column, number in numbers.items()):
        return True
    return _is_subtotal(numbers, rows[:at])


def _are_means(numbers: dict[int, float], rows: Sequence[Row]) -> bool:
    columns = {place: _column(rows, place) for place in numbers}
    return all(
        column and abs(numbers[place] - sum(column) / len(column)) <= (max(column) - min(column)) / 20
        for place, column in columns.items()
    )


def _is_subtotal(numbers: dict[int, float], above: Sequence[Row]) -> bool:
    """Whether the numbers are the sums of some run of rows just above."""
    sums = dict.fromkeys(numbers, 0.0)
    for row in reversed(above):
        for place, number in _numbers(row).items():
            if place in sums:
                sums[place] += number
        if all(math.isclose(sums[place], number, rel_tol=ROUNDING) for place, number in numbers.items()):
            return True
    return False


def is_sum_of(row: Row, nearby: Sequence[Row], every_case: Iterable[Row]) -> bool:
    """Whether a last row, with any label or none, holds the sums of its columns.

    `every_case` may mean reading the file again, so the rows `nearby` are asked first.
    """
    numbers, place = _numbers(row), label_of(row)
    blanks = any(is_blank(cell) and any(at in filled(other) for other in nearby) for at, cell in enumerate(row))
    if len(nearby) < FEWEST_CASES or len(numbers) < (1 if blanks else 2):
        return False
    if place is None and any(is_word(cell) for cell in row):
        return False
    if not any(number > max(_column(nearby, at), default=math.inf) for at, number in numbers.items()):
        return False
    sums = dict.fromkeys(numbers, 0.0)
    for case in every_case:
        for at in sums:
            sums[at] += (amount(case[at]) or 0) if at < len(case) else 0
    return all(math.isclose(sums[at], number, rel_tol=ROUNDING) for at, number in numbers.items())
