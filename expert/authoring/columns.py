"""What one column of a table holds, judged from its cells alone."""

import math
import re
from collections import Counter
from functools import cached_property
from typing import Any

import numpy as np

from ..cases.cells import fault_in
from ..cases.dates import is_date
from ..cases.numerals import quantities
from ..cases.table import Table
from ..knowledge import limits
from ..knowledge.concepts.number import is_range
from ..knowledge.errors import ExpertError
from ..knowledge.numerals import is_currency_sign, unit_key
from ..knowledge.words import as_number, fold, is_blank, numeral, spell

FEW = 20  # distinct values; a goal with no more whole numbers than this holds classes, not an amount
SEVERAL = 5  # distinct numbers; a column with more is one of numbers, though some cells are words
STRAY_SHARE = 0.2  # of its cells, at most
FEWEST_FOR_IDENTIFIER = 8  # cases; fewer may all differ by chance
NEARLY_ALL = 0.9  # of the cells are distinct in an identifier; a case may have been entered twice
MANY_WORDS = 1000  # are free text, however many the cases
CODE_DIGITS = 12  # a whole number as long as this, in every case, is a code such as a barcode
DATES_TRIED = 50

_LIST = (list, tuple, set, np.ndarray)
_IDENTIFIER = re.compile(
    r"(?i)(^|[\W_])(id|no|nr|key|index|row|serial|uuid|udi|编号|序号)\.?$|^unnamed|^#$|(?-i:[a-z]I[dD]$)"
)
_MAYBE_MEASURED = re.compile(r"(?i)[^\W_][\W_]+(row|index)$")  # as in `centroid_row` or `mass index`
_UNIT = re.compile(r"[^\W\d_°][^\d\s]{0,11}\d?|°\w?|%|‰")
_SHORT_WORDS = ({"y", "n"}, {"m", "f"}, {"t", "f"}, {"x"})  # letters that stand for words, in any case
_TWO_LETTER_WORDS = {"no", "ok", "on", "up", "in", "si", "sí", "ja", "да"}
_VERSION = re.compile(r"(\d+\.[12])0")  # 1.10 beside 1.1


class ColumnProfile:
    def __init__(self, table: Table, place: int, is_goal: bool) -> None:
        self.name, self.is_goal = table.names[place].strip(), is_goal
        self._column = table.columns[place]
        found = _tallied(table, place)
        self.lists = any(isinstance(cell, _LIST) for cell, _ in found)
        if self.lists:
            found = [(part, n) for cell, n in found for part in (cell if isinstance(cell, _LIST) else [cell])]
        self.words: Counter[str] = Counter()  # every spelling of a cell that is not blank
        self.blanks: Counter[str] = Counter()
        self.amounts: dict[str, float] = {}  # by spelling
        cells = [cell for cell, _ in found]
        amounts, self.unit = _amounts_and_unit(table, place, cells)
        for (cell, n), amount in zip(found, amounts):
            if help := fault_in(cell):
                raise ExpertError(f"{table.origin}, column `{self.name}`, holds `{cell.strip()}`\n  help: {help}")
            self._count(cell, n, amount)
        filled = [cell for cell in cells if not is_blank(cell)][:DATES_TRIED]
        self.dated = bool(filled) and not self.amounts and all(map(is_date, filled))
        self.ranges = {word for word in self.words if word not in self.amounts and is_range(word)}  # such as `<0.01`
        self.stray = [word for word in self.words if word not in self.amounts and word not in self.ranges]
        if not self.numeric:
            self._keep_blank_words()

    def _count(self, cell: Any, n: int, amount: float) -> None:
        word = spell(cell).strip()
        if math.isfinite(amount):
            as_written = self.unit or isinstance(cell, int) or as_number(word) == amount
            word = word if as_written else numeral(amount)
            self.amounts[word] = amount
        elif is_blank(cell):
            self.blanks[word if isinstance(cell, str) else ""] += n
            return
        self.words[word] += n

    @cached_property
    def numeric(self) -> bool:
        strays = sum(self.words[word] for word in self.stray)
        mostly = len(self.amounts) > SEVERAL and strays <= STRAY_SHARE * self.words.total()
        predominate = 2 * sum(self.words[word] for word in self.amounts) > self.words.total()
        return predominate and not self.lists and (not strays or mostly)

    @cached_property
    def codes(self) -> bool:
        """Whether its numerals are names: 007, a barcode, or versions such as 1.1 and 1.10."""
        numerals = self.amounts.keys()
        padded = any(re.fullmatch(r"0\d+", word) for word in numerals)
        lengths = {len(word) if word.isdecimal() else 0 for word in numerals}
        long = len(lengths) == 1 and min(lengths) >= CODE_DIGITS
        versions = any((found := _VERSION.fullmatch(word)) and found[1] in numerals for word in numerals)
        return padded or long or (versions and len(numerals) <= FEW)

    def _keep_blank_words(self) -> None:
        """`unknown` among words is one of them. So is `NA` among other codes."""
        capitals = all(len(word) <= len("CODE") and word.isupper() for word in self.words)
        codes = capitals and any(len(word) == len("NA") and word != "NO" for word in self.words)
        for word in list(self.blanks) if self.words else ():
            if (fold(word) == "unknown" and not self.is_goal) or (word == "NA" and codes):
                self.words[word] = self.blanks.pop(word)

    @cached_property
    def case_matters(self) -> bool:
        """As in the genotypes `Aa` and `AA`; not in `Yes` and `YES`."""
        alike: dict[str, list[str]] = {}
        for word in self.words:
            alike.setdefault(fold(word), []).append(word)
        if any(alike.keys() <= letters for letters in _SHORT_WORDS):
            return False
        return any(_differ_as_codes(words) for words in alike.values() if len(words) > 1)

    @cached_property
    def spellings(self) -> list[list[str]]:
        """The spellings of each value, the most usual first."""
        same: dict[object, list[str]] = {}
        for word, _ in self.words.most_common():
            key: object = word if self.case_matters else fold(word)
            if word in self.amounts and not self.codes and (self.numeric or self.amounts[word].is_integer()):
                key = self.amounts[word]
            same.setdefault(key, []).append(word)
        return list(same.values())

    @property
    def whole(self) -> bool:
        return self.numeric and all(amount.is_integer() for amount in self.amounts.values())

    @property
    def named_as_identifier(self) -> bool:
        return bool(_IDENTIFIER.search(self.name)) and (self.whole or not self.numeric)

    @property
    def _is_measured(self) -> bool:
        """Under a name that a measurement may have too: numbers in no order, which repeat or are too few to."""
        if not _MAYBE_MEASURED.search(self.name) or not self.numeric or self.codes:
            return False
        if len(self.spellings) == self.words.total() > FEW:
            return False
        numbers = [number for cell in self._column.cells() if (number := as_number(cell)) is not None]
        steps = np.diff(numbers)
        return bool(min((steps > 0).sum(), (steps < 0).sum()) > (1 - NEARLY_ALL) * len(steps))

    @property
    def is_identifier(self) -> bool:
        """By what it holds. Its name only tips the balance where nearly every case has a value of its own."""
        total, distinct = self.words.total(), len(self.spellings)
        all_differ = distinct == total >= FEWEST_FOR_IDENTIFIER
        if self.named_as_identifier and distinct > 2 and distinct >= NEARLY_ALL * total and not self._is_measured:
            return True
        if self.numeric and not self.codes:
            return all_differ and self.whole and max(self.amounts.values()) - min(self.amounts.values()) == total - 1
        return not self.lists and (all_differ or distinct > min(max(FEW, total / 2), MANY_WORDS))

    def why_useless(self) -> str:
        """Why it can be no concept; empty if it can."""
        if not self.words:
            return "is empty"
        if not self.name:
            return "has no name"
        if len(self.spellings) == 1 and not self.lists and (self.is_goal or not self.blanks):
            return f"is always `{next(iter(self.words))}`"
        if self.is_goal:
            too_many = len(self.spellings) > limits.VALUES and not self.numeric
            return f"has more than {limits.VALUES:,} values" if too_many else ""
        if self.dated:
            return "holds dates"
        return "looks like an identifier or free text" if self.is_identifier else ""


def _tallied(table: Table, place: int) -> list[tuple[Any, int]]:
    cells, which = table.columns[place].coded()
    tally = np.bincount(np.arange(len(cells))[which], minlength=len(cells))
    return [(cell, int(n)) for cell, n in zip(cells, tally) if n]


def _amounts_and_unit(table: Table, place: int, cells: list[Any]) -> tuple[Any, str]:
    """Each cell's number or NaN, and the one unit that the column is written in, if it has one."""
    amounts, units = quantities(table, table.names[place], cells)
    unit = max(units, key=lambda each: len(units[each]), default="")
    one_unit = len(set(map(unit_key, units))) == 1
    places = [at for own in units.values() for at in own]
    if one_unit and (unit == "%" or is_currency_sign(unit)):
        return amounts, unit
    # `3 kg` is a weight. `3A` may be a class, unless there are many such.
    measured = len(places) > SEVERAL or all(" " in cells[at].strip() for at in places)
    after = not any(cells[at].strip()[0].isalpha() for at in places)
    if one_unit and measured and after and _UNIT.fullmatch(unit):
        return amounts, unit
    amounts[places] = math.nan
    return amounts, ""


def _differ_as_codes(words: list[str]) -> bool:
    """Whether spellings that differ only in letter case are likely to be different things."""
    letters = [char for char in fold(words[0]) if char.isalpha()]
    if len({word.lower() for word in words}) > 1 or fold(words[0]) in _TWO_LETTER_WORDS:
        return False
    irregular = [word for word in words if word not in (word.lower(), word.upper(), word.title(), word.capitalize())]
    return len(letters) <= 2 or len(set(letters)) == 1 or len(irregular) > 1
