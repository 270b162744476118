"""Telling rows of totals from cases."""

import math
import re
from collections.abc import Iterable, Sequence
from statistics import fmean

from .header import Row, amount, filled, is_word

_TOTAL = re.compile(
    r"(?i)(?<![^\W\d_])((sub|grand)?(total(s|e|es|i)?|totais|totaal)|sum|soma|somma|summe|gesamt|итого|всего|جمع|مجموع)"
    r"(?![^\W\d_])|[合总總小共][计計]"
)
_MEAN = re.compile(r"(?i)average|avg|mean|m[ée]dia|平均值?|میانگین")
_TOTAL_STEMS = ("tot", "sum", "som", "gesamt", "итого", "всего", "جمع", "مجموع", "计", "計")
_MEAN_STEMS = ("aver", "avg", "mean", "dia", "平均", "میانگین")
FEWEST_CASES = 5  # with fewer, a case may be their mean, or about their sum, by chance
ROUNDING = 0.005  # the share by which a total may differ from the sum of rounded cells
MEAN_ROUNDING = 0.02
STALE = 0.8  # the least share of its column's sum that a labelled total may be


def may_hold_totals(text: str) -> bool:
    """A quick look at a column's text, for the words of a total."""
    return any(stem in text for stem in (*_TOTAL_STEMS, *_MEAN_STEMS))


def _numbers(row: Row) -> dict[int, float]:
    return {place: number for place in filled(row) if (number := amount(row[place])) is not None}


def _column(rows: Iterable[Row], place: int) -> list[float]:
    return [number for row in rows if place < len(row) and (number := amount(row[place])) is not None]


def label_of(row: Row) -> int | None:
    """The place of the one word in a row that is otherwise numbers and blanks."""
    words = [place for place in filled(row) if is_word(row[place]) and row[place].strip() not in ("-", "–", "—")]
    return words[0] if len(words) == 1 else None


def labelled_totals(rows: Sequence[Row], places: Sequence[int]) -> list[int]:
    """The rows that say in one of these columns that they are totals or means, and whose numbers bear that out.

    `total` may also be a value, or a firm's name. So a label counts only if all of its rows add up.
    """
    labels = _summary_labels(rows, places)
    cases = [row for at, row in enumerate(rows) if at not in labels]
    refuted, previous = set(), -1
    for at, label in labels.items():
        group, numbers, previous = rows[previous + 1 : at], _numbers(rows[at]), at
        if label in refuted or (at == 0 and list(labels.values()).count(label) > 1):  # its group is in the last chunk
            continue
        if not (_are_means(numbers, cases) if _MEAN.fullmatch(label) else _are_sums(numbers, group or cases)):
            refuted.add(label)
    return [at for at, label in labels.items() if label not in refuted]


def _summary_labels(rows: Sequence[Row], places: Sequence[int]) -> dict[int, str]:
    labels = {}
    for place in places:
        words = {row[place] for row in rows if place < len(row) and isinstance(row[place], str)}
        words = {word for word in words if _TOTAL.search(word) or _MEAN.fullmatch(word.strip(" :"))}
        for at, row in enumerate(rows if words else ()):
            if place < len(row) and row[place] in words and label_of(row) == place and _numbers(row):
                labels[at] = row[place].strip(" :")
    return dict(sorted(labels.items()))


def _are_means(numbers: dict[int, float], rows: Sequence[Row]) -> bool:
    columns = {place: _column(rows, place) for place in numbers}
    return len(rows) >= FEWEST_CASES and all(
        column and math.isclose(numbers[place], fmean(column), rel_tol=MEAN_ROUNDING)
        for place, column in columns.items()
    )


def _are_sums(numbers: dict[int, float], rows: Sequence[Row]) -> bool:
    """All of them exactly; or one of them nearly or more, as where it is stale, or the rows are only the last ones."""
    columns = [(number, _column(rows, place)) for place, number in numbers.items()]
    if all(math.isclose(number, sum(column), rel_tol=ROUNDING) for number, column in columns):
        return True
    return any(
        len(column) >= FEWEST_CASES and number > max(column) and number >= STALE * sum(map(abs, column))
        for number, column in columns
    )


def is_sum_of(row: Row, nearby: Sequence[Row], every_case: Iterable[Row]) -> bool:
    """Whether a last row, with any label or none, holds the sums of its columns.

    `every_case` may mean reading the file again, so the rows `nearby` are asked first.
    """
    numbers, place = _numbers(row), label_of(row)
    if len(nearby) < FEWEST_CASES or len(numbers) < (1 if len(filled(row)) < len(filled(nearby[0])) else 2):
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
