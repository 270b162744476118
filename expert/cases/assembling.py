"""Assembling training sets. Each function takes any table and leaves it as it was. Cases are numbered from 1."""

import heapq
import logging
import re
from collections import Counter, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from ..knowledge.answers import Answers
from ..knowledge.concepts import NONE_OF_THEM, Array, Concept, Number, Several, Value, Word
from ..knowledge.errors import ExpertError
from ..knowledge.words import as_number, count, fold, is_blank, numeral, spell
from . import folds
from .binding import BadCells, column_of
from .copies import find_copies
from .numerals import numbers
from .readers import read
from .table import Table, concatenated

Goals = str | Sequence[str] | None  # the output columns; by default, the last one
log = logging.getLogger("expert")


class Outputs:
    """A table's output columns as concepts. A cell that is a list, or holds a semicolon, means several values."""

    def __init__(self, table: Table, goal: Goals, several: bool = False) -> None:
        names = table.names[-1:] if goal is None else [goal] if isinstance(goal, str) else goal
        if not len(table) or not names:
            raise ExpertError(f"{table.origin} has no cases")
        self.places = [table.place(name) for name in names]
        self.concepts = {table.names[place]: _concept(table, place, several) for place in self.places}
        bad = BadCells()
        self.columns = {
            table.names[place]: column_of(table, place, self.concepts[table.names[place]], bad) for place in self.places
        }
        bad.report()
        self.activity = folds.activity(self.concepts, folds.Cases(self.columns, len(table)), list(self.concepts))

    @property
    def patterns(self) -> list[str]:
        said = (
            map(concept.say, map(concept.answer, self.columns[name].tolist()))
            for name, concept in self.concepts.items()
        )
        return [" | ".join(row) for row in zip(*said)]


def _concept(table: Table, place: int, several: bool) -> Concept:
    cells = [cell for cell in table.columns[place].coded()[0] if not is_blank(cell)]
    if len(cells) > 20 and not several and np.isfinite(numbers(table, table.names[place], cells)).all():
        return Number(table.names[place])
    several |= any(isinstance(cell, list | tuple | np.ndarray) or ";" in spell(cell) for cell in cells)
    if several:
        parts = (
            part
            for cell in cells
            for part in (re.split("[,;]", cell) if isinstance(cell, str) else np.ravel(cell).tolist())
        )
        cells = [part for part in parts if fold(spell(part)) not in ("", NONE_OF_THEM)]
    words = {_key(cell): spell(cell).strip() for cell in reversed(cells)}
    return (Several if several else Word)(table.names[place], tuple(map(Value, sorted(words.values()))))


def _key(cell: Any) -> object:
    """Equal for two spellings of one cell."""
    if cell is None or (not isinstance(cell, str) and is_blank(cell)):
        return ""
    padded = isinstance(cell, str) and re.match(r"\s*0\d", cell)
    return fold(spell(cell)) if padded or (number := as_number(cell)) is None else number


def split(
    table: Any,
    goal: Goals = None,
    test: float = 0.25,
    *,
    group: str | None = None,
    time: str | None = None,
    several: bool = False,
    seed: int = 0,
) -> tuple[Table, Table]:
    """A training set and a test set, with like shares of each output.

    Copies, and cases that share a `group`, stay on one side. With `time`, the latest cases are the test set.
    """
    if not 0 < test < 1:
        raise ExpertError(f"the test set's share lies between 0 and 1, not at {test:g}")
    outputs = Outputs(found := read(table), goal, several)
    cases = folds.cases_of(found, Answers(outputs.columns, len(found)), group, time)
    skipped = {*outputs.places, *(found.place(name) for name in (group, time) if name)}
    cases = replace(
        cases, copies=find_copies(_comparable(found, skipped), list(outputs.columns.values()), cases.from_journal)
    )
    for note in folds.notes_on_copies(cases):
        log.warning("%s", note)
    parts = folds.parts_of(outputs.activity, cases, [1 - test, test], np.random.default_rng(seed))
    if parts.all() or not parts.any():
        raise ExpertError(f"{found.origin} has too few cases, groups or times to give both sets some")
    return found.take(np.flatnonzero(parts == 0)), found.take(np.flatnonzero(parts))


def _comparable(table: Table, skipped: set[int]) -> list[Array]:
    """The other columns, as codes. One in which every cell differs, as an id's do, would hide every copy."""
    columns = []
    for column in (column for place, column in enumerate(table.columns) if place not in skipped):
        cells, which = column.coded()
        codes: dict[object, int] = {}
        coded = np.array([codes.setdefault(_key(cell), len(codes)) for cell in cells], np.int32)[which]
        if len(codes) < len(table):
            columns.append(coded)
    return columns


def shuffle(table: Any, seed: int = 0, *, alternate: bool = False, goal: Goals = None) -> Table:
    """The cases in a random order. With `alternate`, runs of one output pattern are as short as they can be."""
    found, random = read(table), np.random.default_rng(seed)
    order = random.permutation(len(found)).tolist()
    return found.take(_alternating(order, Outputs(found, goal).patterns, random) if alternate else order)


def _alternating(order: list[int], patterns: Sequence[str], random: np.random.Generator) -> list[int]:
    piles: dict[str, deque[int]] = {}
    for row in order:
        piles.setdefault(patterns[row], deque()).append(row)
    sizes = {pattern: len(pile) for pattern, pile in piles.items()}
    # Each pattern is due at even intervals. One that holds over half of what is left cannot wait for its turn.
    due = [(random.random() / size, pattern) for pattern, size in sizes.items()]
    heapq.heapify(due)
    large = [pattern for pattern, _ in Counter(sizes).most_common(50)]
    crowded = 2 * sizes[large[0]] > len(order) + 1
    dealt: list[int] = []
    while due:
        last = patterns[dealt[-1]] if dealt else None
        pressing = next((each for each in large if 2 * len(piles[each]) > len(order) - len(dealt)), None)
        if crowded:
            at = 0
        elif pressing not in (None, last):
            at = next(place for place, (_, pattern) in enumerate(due) if pattern == pressing)
        else:
            at = min(
                (place for place in range(min(3, len(due))) if due[place][1] != last), key=due.__getitem__, default=0
            )
        when, pattern = due[at]
        due[at] = (-1.0, pattern)
        if at:
            heapq.heapify(due)
        heapq.heappop(due)
        dealt.append(piles[pattern].popleft())
        if piles[pattern]:
            heapq.heappush(due, (when + 1 / sizes[pattern], pattern))
    return dealt


def _chosen(table: Table, cases: Iterable[int]) -> dict[int, None]:
    rows: dict[int, None] = {}
    for number in cases:
        if number not in range(1, len(table) + 1):
            raise ExpertError(
                f"there is no case {number}\n  help: {table.origin} has {count(len(table), 'case')}, numbered from 1"
            )
        rows[int(number) - 1] = None
    return rows


def drop(table: Any, cases: Iterable[int]) -> Table:
    chosen = _chosen(found := read(table), cases)
    return found.take(row for row in range(len(found)) if row not in chosen)


def move(table: Any, cases: Iterable[int], to: int) -> Table:
    """The first of the chosen cases becomes case number `to`, and the others follow it."""
    chosen = _chosen(found := read(table), cases)
    (place,) = _chosen(found, [to])
    rest = [row for row in range(len(found)) if row not in chosen]
    return found.take([*rest[:place], *chosen, *rest[place:]])


def patterns(table: Any, goal: Goals = None) -> list[str]:
    """The sequence of outputs."""
    return Outputs(read(table), goal).patterns


@dataclass(frozen=True)
class Cleaning:
    """What is left, and the numbers of the cases that were taken out."""

    table: Table
    duplicates: list[int]
    contradictions: list[int]
    inactive: list[int]

    def to_dict(self) -> dict[str, Any]:
        return {
            "kept": len(self.table),
            "duplicates": self.duplicates,
            "contradictions": self.contradictions,
            "inactive": self.inactive,
        }


def clean(
    table: Any, goal: Goals = None, *, ignore: Sequence[str] = (), several: bool = False, allow_none: bool = False
) -> Cleaning:
    """Takes out cases with no active output, repeats of an earlier case, and all cases that contradict another.

    Columns in `ignore`, such as an identifier, play no part in the comparison.
    """
    outputs = Outputs(found := read(table), goal, several)
    skipped = {*outputs.places, *map(found.place, ignore)}
    coded = (column.coded() for place, column in enumerate(found.columns) if place not in skipped)
    inputs = list(zip(*(np.array([_key(cell) for cell in cells], object)[which] for cells, which in coded)))
    labelled = np.any([each.known(outputs.columns[name]) for name, each in outputs.concepts.items()], axis=0)
    active: Any = labelled if allow_none else outputs.activity.any(1)
    seen: dict[Any, dict[str, list[int]]] = {}
    for row, (answers, pattern) in enumerate(zip(inputs or [()] * len(found), outputs.patterns)):
        if active[row]:
            seen.setdefault(answers, {}).setdefault(pattern, []).append(row + 1)
    contradictions = sorted(
        case for each in seen.values() if len(each) > 1 for cases in each.values() for case in cases
    )
    duplicates = sorted(
        case for each in seen.values() if len(each) == 1 for cases in each.values() for case in cases[1:]
    )
    inactive = (np.flatnonzero(~active) + 1).tolist()
    return Cleaning(drop(found, [*contradictions, *duplicates, *inactive]), duplicates, contradictions, inactive)


def histogram(concept: Concept, columns: Sequence[Array]) -> dict[str, list[int]]:
    """By output: how many cases of each column have it. Numbers are counted in ranges."""
    if not isinstance(concept, Number):
        return dict(zip(concept.names, np.array([concept.bits(cells).sum(0) for cells in columns]).T.tolist()))
    known = [cells[concept.known(cells)] for cells in columns]
    edges = np.histogram_bin_edges(np.concatenate(known), 8)
    names = [f"{numeral(float(f'{low:.4g}'))} to {numeral(float(f'{high:.4g}'))}" for low, high in pairwise(edges)]
    return dict(zip(names, np.array([np.histogram(cells, edges)[0] for cells in known]).T.tolist()))


def stats(table: Any, test: Any = None, goal: Goals = None, *, several: bool = False) -> dict[str, Any]:
    """`cases` counts the training set, then the test set. `outputs` does the same for each value of each goal."""
    tables = [read(each) for each in (table, test) if each is not None]
    goals = tables[0].names[-1:] if goal is None else [goal] if isinstance(goal, str) else goal
    only = [
        Table(goals, [each.columns[each.place(name)] for name in goals], each.rows, each.origin, each.format)
        for each in tables
    ]
    outputs = Outputs(concatenated(only), goals, several)
    parts = {name: np.split(cells, [len(tables[0])])[: len(tables)] for name, cells in outputs.columns.items()}
    return {
        "cases": list(map(len, tables)),
        "outputs": {name: histogram(outputs.concepts[name], each) for name, each in parts.items()},
    }
