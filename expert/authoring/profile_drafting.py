"""A first knowledge base, read off a table of profiles."""

import difflib
from collections import defaultdict

import numpy as np

from ..knowledge.concepts import Array
from ..knowledge.errors import ExpertError
from ..knowledge.frequencies import frequency, word_for
from ..knowledge.numerals import quantity
from ..knowledge.profiles import SHARE, ProfileTable
from ..knowledge.words import fold, quoted
from ..language.builder import build
from ..language.profiles.builder import GOAL, check_size
from ..language.profiles.grid import HEADER, Grid
from ..language.profiles.headers import Parts, parts_of
from ..language.source import Document, Source
from .drafting import Draft

NETWORK = "main"
UNNAMED_GOAL = "fault"
OTHER = "other"
# Words are rough, so even columns that cover every value may add up to well under or over 1. They leave room for
# another value where they come to less than the first of these in some row, or than the second on average.
ROOM_IN_A_ROW, ROOM_ON_AVERAGE = 0.5, 0.75
LIKE_A_SLIP = 0.8  # difflib's ratio for one wrong letter in five
MOST_NAMES_COMPARED = 200  # each with every other
SEEN_TOGETHER = 1.6  # two values that are both `usually` so come to more


def draft(table: ProfileTable) -> Draft:
    """The document holds the rows. Raises an error that lists the table's faults, if it has any."""
    source = Source("", table.origin, tables={NETWORK: table})
    _check_layout(Grid(NETWORK, table.rows, source))
    source.stop_on_faults()
    header, *rows = table.rows
    goal = header[0] or UNNAMED_GOAL
    notes: list[str] = []
    columns: dict[str, dict[int, Parts]] = defaultdict(dict)  # by concept, then by place
    for place, text in enumerate(header):
        parts = parts_of(text)
        if place and parts.name and fold(text) != SHARE and fold(parts.name) != fold(goal):
            columns[fold(parts.name)][place] = parts

    concepts: Document = {}
    for own in columns.values():
        name = next(iter(own.values())).name
        cells = [[row[place] for place in own] for row in rows]
        concepts[name] = _concept(name, list(own.values()), cells, notes)
    notes += _near_misses(list(concepts))
    network = {"inputs": list(concepts), "outputs": [goal], "profiles": table.rows}
    concepts[goal] = {"values": _distinct([row[0] for row in rows]) or [OTHER]}
    if SHARE not in map(fold, header):
        notes.append(f"there is no column `{SHARE}`, so every `{goal}` is taken to be as common as any other")
    title = goal.replace("_", " ")
    document = {"title": title[:1].upper() + title[1:], "concepts": concepts, "networks": {NETWORK: network}}
    build(document, source)
    return Draft(document, notes)


def _check_layout(grid: Grid) -> None:
    check_size(grid)
    if grid.has_faults:
        return
    first = grid.header[GOAL]
    if fold(first) == SHARE or parts_of(first).operator or all(word_for(row[GOAL]) for row in grid.rows[1:]):
        help = "put the column of faults first, with a row for each fault and a column for each sign"
        grid.fault(HEADER, GOAL, "the first column should name what is concluded", help)


def _near_misses(names: list[str]) -> list[str]:
    """A slip in one header would make a concept of its own. Numbered names are meant to be alike."""
    words = [name for name in names if not any(map(str.isdigit, name))][:MOST_NAMES_COMPARED]
    return [
        f"took `{near}` and `{name}` for two concepts; if they are one, spell them alike"
        for place, name in enumerate(words)
        for near in difflib.get_close_matches(name, words[:place], n=1, cutoff=LIKE_A_SLIP)
    ]


def _distinct(words: list[str]) -> list[str]:
    """The first spelling of each."""
    firsts: dict[str, str] = {}
    for word in filter(None, words):
        firsts.setdefault(fold(word), word)
    return list(firsts.values())


def _totals(cells: list[list[str]]) -> Array:
    """(rows,): what these columns come to."""
    try:
        return np.array([sum(map(frequency, row)) for row in cells])
    except ExpertError:  # building reports the cell, with its place
        return np.ones(len(cells))


def _concept(name: str, columns: list[Parts], cells: list[list[str]], notes: list[str]) -> Document:
    if columns[0].operator.startswith(("<", ">")):
        limit = quantity(columns[0].rest)
        has_unit = limit and limit.unit and not parts_of(limit.unit).operator
        return {"type": "number", "unit": limit.unit} if limit and has_unit else {"type": "number"}
    values = _distinct([each.rest for each in columns])
    if set(map(fold, values)) <= {"yes", "no"}:
        return {"values": ["yes", "no"]}
    totals = _totals(cells)
    if totals.max() > SEEN_TOGETHER and len(values) > 1:
        notes.append(f"`{name}`: taken to have one value at a time; if it can have more, add `several: true`")
    has_blanks = not all(map(all, cells))  # so the author has named only what stands out
    has_room = has_blanks or len(values) == 1 or totals.min() < ROOM_IN_A_ROW or totals.mean() < ROOM_ON_AVERAGE
    if has_room and OTHER not in map(fold, values):
        notes.append(f"`{name}`: added the value `{OTHER}`, for when it is not {quoted(values, 'or')}")
        values.append(OTHER)
    return {"values": values}
