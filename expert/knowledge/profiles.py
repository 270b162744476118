"""Profiles: how often each value of a goal shows each sign, as an expert has it before there are cases."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .concepts import Array, Concept, Number
from .concepts.partial import AGREEMENT

NO_LEVEL = -1  # of an answer that is unknown, or does not apply
SHARE = "share"  # the header of the column that says how common each value of the goal is


class ProfileTable(NamedTuple):
    """The table as it was read from a file."""

    rows: list[list[str]]  # the header first
    origin: str  # its file and sheet
    numbers: tuple[int, ...] = ()  # of the rows under the header, as a spreadsheet shows them


class Column(NamedTuple):
    """One column, as the author wrote it."""

    header: str
    levels: tuple[int, ...]  # of its sign, at which the header is true
    cells: tuple[str, ...]  # for each of the goal's values; a blank is empty


class Cut(NamedTuple):
    """Where one band of a number ends and the next begins."""

    limit: float
    upper_has_it: bool  # as with `>=` and `<`


@dataclass(frozen=True)
class Sign:
    """What the table says of one concept, or of one value of a concept that has several.

    Its *levels* are a word's values; a number's bands, from low to high; or lacking that one value, and having it.
    """

    concept: str
    chances: tuple[tuple[float, ...], ...]  # (the goal's values, levels); each row sums to 1, and none is 0
    cuts: tuple[Cut, ...] = ()  # of a number, from low to high
    member: int | None = None  # of a concept that has several values: which of them
    columns: tuple[Column, ...] = ()  # those of a number go from low to high

    def levels(self, concept: Concept, cells: Array) -> Array:
        """(cases,)."""
        levels = cells
        if isinstance(concept, Number):
            levels = np.zeros(len(cells), int)
            for limit, upper_has_it in self.cuts:
                margin = abs(limit) * AGREEMENT
                levels += cells >= limit - margin if upper_has_it else cells > limit + margin
        elif self.member is not None:
            levels = concept.members(cells)[:, self.member]
        return np.where(concept.known(cells), levels, NO_LEVEL).astype(np.intp)


@dataclass(frozen=True)
class Profiles:
    """It has a row for every value of the goal, in the goal's order. An input with no sign tells nothing by it."""

    goal: str
    shares: tuple[float, ...]  # of the goal's values; they sum to 1, and none is 0
    signs: tuple[Sign, ...]
    worth: float | None = None  # how many cases a row counts as; None leaves it to be found from the cases
