"""A table of profiles, checked against its network. Every fault that can be found is reported at once."""

from collections import defaultdict
from contextlib import suppress

import numpy as np

from ...knowledge import limits
from ...knowledge.concepts import Concept
from ...knowledge.errors import ExpertError
from ...knowledge.frequencies import LEAST, amount, frequency
from ...knowledge.model import Model
from ...knowledge.networks import Network
from ...knowledge.profiles import SHARE, Profiles
from ...knowledge.words import count, fold, quoted
from ..source import KEY, LARGEST_NUMBER, Document, Source
from .grid import HEADER, Grid
from .headers import Heading, read_heading
from .signs import Read, signs_of

GOAL = 0  # the column
PROSE_CELLS = 3  # a column with so many cells, none of which says how often, is blamed as a whole


def build_profiles(keys: Document, network: Network, names: Model, source: Source) -> Profiles | None:
    """None where it has faults."""
    if len({type(row) for row in keys["profiles"]}) > 1:
        where = ("networks", network.name, "profiles", KEY)
        source.fault(where, "some rows are lists, and some have keys", "write them all in one way")
        return None
    grid, goal = Grid(network.name, keys["profiles"], source), names.concepts[network.outputs[0]]
    _check_shape(grid, goal, names)
    if grid.has_faults:
        return None
    rows = _rows_by_value(grid, goal)
    share = next((place for place, text in enumerate(grid.header) if place and _is_share(text, network, names)), None)
    headings = _headings(grid, share, network, names)
    for place in headings:
        _check_cells(grid, place)
    amounts = dict.fromkeys(rows, 1.0) if share is None else _amounts(grid, share)
    if grid.has_faults:
        return None

    by_concept: dict[str, list[Read]] = defaultdict(list)
    for place, heading in headings.items():
        cells = tuple(grid.rows[row][place] for row in rows)
        chances = np.array([frequency(cell) for cell in cells])
        by_concept[heading.concept].append(Read(place, grid.header[place], heading, cells, chances))
    signs = [sign for name, own in by_concept.items() for sign in signs_of(names.concepts[name], own, grid, rows)]
    shares = _shares([amounts[row] for row in rows])
    return None if grid.has_faults else Profiles(goal.name, shares, tuple(signs), keys.get("worth"))


def check_size(grid: Grid) -> None:
    rows, columns = len(grid.rows) - 1, len(grid.header)
    if rows > limits.PROFILE_ROWS or columns > limits.PROFILE_COLUMNS or rows * columns > limits.PROFILE_CELLS:
        most = f"{limits.PROFILE_ROWS:,} rows, {limits.PROFILE_COLUMNS:,} columns and {limits.PROFILE_CELLS:,} cells"
        help = "give each fault one row, not each case; or split the table among several networks"
        grid.fault(None, None, f"profiles have at most {most}, and these have {rows:,} rows of {columns:,}", help)
    elif not rows or columns < 2:
        help = "under a header such as `fault, leak, noise=whine`, give each fault a row"
        grid.fault(None, None, "the profiles have no signs" if rows else "the profiles have no rows", help)


def _check_shape(grid: Grid, goal: Concept, names: Model) -> None:
    check_size(grid)
    if grid.has_faults:
        return
    first = grid.header[GOAL]
    if first and goal.name not in (names.names[place] for place in names.vocabulary.find(first)):
        help = f"head it `{goal.name}`, and put a value of `{goal.name}` in each row"
        grid.fault(HEADER, GOAL, f"the first column should be the network's output, not `{first}`", help)
    for row, cells in enumerate(grid.rows):
        if len(cells) != len(grid.header):
            message = f"this row has {count(len(cells), 'cell')}, and the header has {len(grid.header)}"
            grid.fault(row, None, message, 'give it a cell for each column; a blank one is ""')


def _rows_by_value(grid: Grid, goal: Concept) -> list[int]:
    found: dict[int, int] = {}
    for row in range(1, len(grid.rows)):
        name = grid.rows[row][GOAL]
        with grid.at(row, GOAL):
            if not name:
                raise ExpertError(f"this row names no `{goal.name}`\n  help: name one, or remove the row")
            if found.setdefault(goal.index(name), row) != row:
                raise ExpertError(f"`{name}` has a row already\n  help: merge the two rows, or rename one")
    missing = [name for value, name in enumerate(goal.names) if value not in found]
    if missing and not grid.has_faults:  # or a misspelt row would be blamed twice
        help = f"add a row for each value of `{goal.name}`, or remove the value"
        grid.fault(None, None, f"the profiles have no row for {quoted(missing)}", help)
    return [found[value] for value in sorted(found)]


def _is_share(header: str, network: Network, names: Model) -> bool:
    is_input = any(names.names[place] in network.inputs for place in names.vocabulary.find(header))
    return fold(header) == SHARE and not is_input


def _headings(grid: Grid, share: int | None, network: Network, names: Model) -> dict[int, Heading]:
    """By the place of each column that is about a sign."""
    headings: dict[int, Heading] = {}
    firsts: dict[Heading, int] = {}
    for place, text in enumerate(grid.header):
        if place in (GOAL, share):
            continue
        with grid.at(HEADER, place):
            if not text:
                raise ExpertError("this column has no header\n  help: name its sign, or remove it")
            if _is_share(text, network, names):
                raise ExpertError(f"`{text}` stands twice\n  help: remove one of them")
            heading = read_heading(text, network, names)
            if (first := firsts.setdefault(heading._replace(above=False), place)) != place:
                raise ExpertError(f"`{text}` repeats the column `{grid.header[first]}`\n  help: remove one of them")
            headings[place] = heading
    if not headings and not grid.has_faults:
        grid.fault(None, None, "the profiles have no signs", "add a column such as `leak` or `noise=whine`")
    return headings


def _check_cells(grid: Grid, place: int) -> None:
    cells = {row: grid.rows[row][place] for row in range(1, len(grid.rows)) if grid.rows[row][place]}
    with suppress(ExpertError):  # the usual case, quickly
        for cell in set(cells.values()):
            frequency(cell)
        return
    if len(cells) >= PROSE_CELLS and all(amount(cell) is None for cell in cells.values()):
        example = next(iter(cells.values()))
        help = f"give each value its own column, as in `{grid.header[place]}={example}`, with cells such as `usually`"
        grid.fault(HEADER, place, "no cell of this column says how often", f"{help}; or remove it")
        return
    for row, cell in cells.items():
        with grid.at(row, place):
            frequency(cell)


def _amounts(grid: Grid, place: int) -> dict[int, float]:
    """By row, what the column of shares holds."""
    cells = {row: grid.rows[row][place] for row in range(1, len(grid.rows))}
    if not any(cells.values()):
        return dict.fromkeys(cells, 1.0)
    has_percentages = any(cell.endswith("%") for cell in cells.values())
    amounts = {}
    for row, cell in cells.items():
        number = amount(cell) if cell else None
        if number is None or not 0 <= number <= LARGEST_NUMBER:
            message = f"`{cell}` is not a share" if cell else "this row has no share, though others have"
            grid.fault(row, place, message, "write it as 10%, as 0.1, or as a count of cases such as 1200")
        elif has_percentages and number >= 1 and not cell.endswith("%"):
            grid.fault(row, place, f"`{cell}` stands among percentages", f"write `{cell}%`, or make them all counts")
        else:
            amounts[row] = number
    if not grid.has_faults and not any(amounts.values()):
        grid.fault(HEADER, place, "every share is 0", "say how common each row is, or remove the column")
    return amounts


def _shares(amounts: list[float]) -> tuple[float, ...]:
    """A share of 0 becomes a small part of the least other one, so that strong signs can still point to it."""
    least = min(each for each in amounts if each > 0) * LEAST
    shares = np.maximum(np.array(amounts) / max(amounts), max(least / max(amounts), 1 / LARGEST_NUMBER))
    return tuple((shares / shares.sum()).tolist())
