"""A first knowledge base, read off a table. Every guess is said aloud, for the author to confirm."""

import math
import re
import textwrap
from collections import Counter
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import numpy as np

from ..cases.binding import SHEET_ERROR
from ..cases.numerals import numbers
from ..cases.table import Table
from ..knowledge import limits
from ..knowledge.errors import ExpertError
from ..knowledge.words import as_number, count, fold, is_blank, listed, numeral, printable, quoted, spell
from ..language.source import Document

FEW = 20  # a goal with no more whole numbers than this holds classes, not an amount
_IDENTIFIER = re.compile(
    r"(?i)(^|[\W_])(id|no|nr|key|index|row|serial|uuid|udi|编号|序号)\.?$|^unnamed|^#$|(?-i:[a-z]I[dD]$)"
)
_DATE = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?\b|\d\d?[-/.]\d\d?[-/.]\d{4}\b")


@dataclass
class Draft:
    document: Document = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def draft(table: Table, goals: list[str], given: Document | None = None, literal: bool = False) -> Draft:
    """`given` holds concepts that need no guess. With `literal`, every column of numbers is a number, and is kept."""
    result = Draft()
    if not len(table):
        raise ExpertError(f"{table.origin} has no cases")
    places = [table.place(goal) for goal in goals]
    concepts: Document = {}
    for place in [*(at for at in range(len(table.names)) if at not in places), *places]:
        name = table.names[place].strip()
        column = _Column(table, place, result.notes, place in places)
        if known := (given or {}).get(name, {"type": "number"} if literal and column.numeric else None):
            concepts[name] = known
        elif not (reason := column.useless()):
            if name in concepts:
                raise ExpertError(f"`{name}` stands twice in {table.origin}\n  help: remove or rename one")
            concepts[name] = column.keys()
        elif place in places:
            raise ExpertError(f"`{name}` cannot be the goal: it {reason}")
        else:
            result.notes.append(f"left out {f'`{name}`' if name else f'column {place + 1}'}: it {reason}")
    outputs = [table.names[place].strip() for place in places]
    if len(concepts) == len(outputs):
        raise ExpertError(
            f"{table.origin} has no column to learn {quoted(outputs)} from"
            + "".join(f"\n  {note}" for note in result.notes)
        )
    if numeric := [name for name, keys in concepts.items() if "type" in keys]:
        result.notes.append(f"read as numbers: {quoted(numeric)}; give `values` to any that holds codes")
    network = {"inputs": [name for name in concepts if name not in outputs], "outputs": outputs}
    title = listed(outputs).replace("_", " ")
    result.document = {"title": title[:1].upper() + title[1:], "concepts": concepts, "networks": {"main": network}}
    return result


def as_comments(notes: list[str]) -> str:
    lines = (line for note in notes for line in textwrap.wrap(printable(note), 116, subsequent_indent="  "))
    return "".join(f"# {line}\n" for line in lines) + "\n" * bool(notes)


class _Column:
    def __init__(self, table: Table, place: int, notes: list[str], is_goal: bool) -> None:
        self.name, self.notes, self.is_goal = table.names[place].strip(), notes, is_goal
        cells, which = table.columns[place].coded()
        tally = np.bincount(np.arange(len(cells))[which], minlength=len(cells))
        found = [(cell, int(n)) for cell, n in zip(cells, tally) if n]
        self.lists = any(isinstance(cell, list | tuple | set | np.ndarray) for cell, _ in found)
        if self.lists:
            found = [
                (part, n)
                for cell, n in found
                for part in (cell if isinstance(cell, list | tuple | set | np.ndarray) else [cell])
            ]
        amounts = numbers(table, table.names[place], [cell for cell, _ in found])
        self.words: Counter[str] = Counter()  # every spelling of a cell that is not blank
        self.amounts: dict[str, float] = {}
        self.blanks: Counter[str] = Counter()
        for (cell, n), amount in zip(found, amounts):
            word = spell(cell).strip()
            if math.isfinite(amount):
                word = word if isinstance(cell, str) and as_number(word) == amount else numeral(amount)
                self.amounts[word] = amount
            elif SHEET_ERROR.match(word):
                raise ExpertError(
                    f"{table.origin}, column `{self.name}`, holds `{word}`\n  help: mend the formula in the spreadsheet"
                )
            elif is_blank(cell):
                self.blanks[word if isinstance(cell, str) else ""] += n
                continue
            self.words[word] += n
        self.dated = bool(found) and all(
            isinstance(cell, date) or is_blank(cell) or _DATE.match(spell(cell).strip()) for cell, _ in found
        )
        self.stray = [word for word in self.words if word not in self.amounts]
        strays = sum(self.words[word] for word in self.stray)
        self.codes = any(re.match(r"0\d+$", word) for word in self.amounts)  # such as 007
        self.numeric = (
            bool(self.amounts)
            and not self.lists
            and (not strays or (len(self.amounts) > 5 and 5 * strays <= self.words.total()))
        )
        if not self.numeric:
            self._keep_blank_words()

    def _keep_blank_words(self) -> None:
        """`unknown` among words is one of them. So is `NA` among other codes."""
        codes = all(len(word) <= 4 and word.isupper() for word in self.words) and any(
            len(word) == 2 and word != "NO" for word in self.words
        )
        for word in list(self.blanks):
            if (fold(word) == "unknown" and self.words and not self.is_goal) or (word == "NA" and self.words and codes):
                self.words[word] = self.blanks.pop(word)

    def useless(self) -> str:
        total, distinct = self.words.total(), len(self._spellings())
        if not self.words:
            return "is empty"
        if not self.name:
            return "has no name"
        if distinct == 1 and not self.lists and (self.is_goal or self.blanks.total() == 0):
            return f"is always `{next(iter(self.words))}`"
        if self.is_goal:
            return f"has more than {limits.VALUES:,} values" * (distinct > limits.VALUES and not self.numeric)
        if self.dated:
            return "holds dates"
        amounts = np.sort(list(self.amounts.values()))
        whole = self.numeric and (amounts == amounts.round()).all()
        counting = whole and distinct == total >= 8 and amounts[-1] - amounts[0] == total - 1
        named = (
            _IDENTIFIER.search(self.name)
            and (whole or not self.numeric)
            and (distinct == total > 2 or distinct > max(FEW, total / 20))
        )
        scattered = (
            (not self.numeric or self.codes)
            and not self.lists
            and (distinct == total >= 8 or distinct > max(FEW, total / 2) or distinct > 1000)
        )
        return "looks like an identifier or free text" * bool(counting or named or scattered)

    def _spellings(self) -> list[list[str]]:
        """The spellings of each value, the most usual first."""
        same: dict[object, list[str]] = {}
        for word, _ in self.words.most_common():
            same.setdefault(self.amounts[word] if word in self.amounts and not self.codes else fold(word), []).append(
                word
            )
        return list(same.values())

    def keys(self) -> dict[str, Any]:
        note, name, spellings = self.notes.append, self.name, self._spellings()
        if marks := [word for word in self.blanks if word]:
            note(f"`{name}`: read {quoted(marks)} as blank")
        if self.is_goal and self.blanks:
            note(f"{count(self.blanks.total(), 'case')} with a blank `{name}` will be skipped")
        if self.numeric and not self.codes:
            few_whole = len(spellings) <= FEW and all(each.is_integer() for each in self.amounts.values())
            if self.stray:
                note(
                    f"`{name}`: read as a number, though it holds the stray text {quoted(self.stray)}; mend "
                    "those cells, or use --bad-cells unknown"
                )
            if self.stray or not (len(spellings) == 2 or (self.is_goal and few_whole)):
                return {"type": "number"}
            note(
                f"`{name}`: read as words, since it holds only the numbers "
                f"{listed(sorted(each[0] for each in spellings))}"
            )
        elif self.amounts and self.stray:
            note(f"`{name}`: read as words, since it holds {quoted(self.stray[:3])} among its numbers")
        for each in spellings:
            if len(each) > 1:
                note(f"`{name}`: took {quoted(each)} as one value")
        values = sorted(
            (each[0] for each in spellings), key=lambda word: (self.amounts.get(word, math.inf), fold(word))
        )
        return {"values": values, "several": True} if self.lists else {"values": values}
