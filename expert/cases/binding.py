"""A table's cells, as the cells of concepts."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..knowledge.answers import Answers
from ..knowledge.concepts import Array, Between, Cell, Concept, Number, Partial, Word
from ..knowledge.errors import ExpertError
from ..knowledge.model import Model
from ..knowledge.numerals import is_currency_sign
from ..knowledge.words import as_number, count, is_blank, is_empty, joined, quoted, spell, suggestion
from .cells import Percentage, fault_in
from .numerals import decimal_mark, quantities
from .table import Table

SHOWN = 20  # bad cells or missing columns in one message
SHOWN_CHARACTERS = 80  # of a bad cell
_DECIMAL_COMMA = re.compile(r"^\s*([+-]?\d+),(\d+)\s*$")
log = logging.getLogger("expert")


@dataclass
class BadCells:
    """Gathers the bad cells of a whole file, so that they are reported together."""

    handling: str = "error"  # or "unknown"
    origin: str = ""
    total: int = 0
    broken: bool = False  # whether any is a spreadsheet's error, which is never taken as unknown
    encoding_help: str = ""
    from_journal: bool = False  # whether any is in an entry, which cannot be mended
    summed_up: int = 0  # those that share a line with another
    first: list[tuple[int, str]] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.handling not in ("error", "unknown"):
            raise ExpertError(f"bad cells are an `error` or `unknown`, not `{self.handling}`")

    @property
    def fatal(self) -> bool:
        return self.broken or (self.total > 0 and self.handling == "error")

    def add(self, table: Table, name: str, concept: Concept, bad: Array, cell_of: Callable[[int], Any]) -> None:
        rows = np.flatnonzero(bad).tolist()
        self.origin, self.total = table.origin, self.total + len(rows)
        self.encoding_help = table.guess.help if table.guess else self.encoding_help
        broken = [row for row in rows if fault_in(cell_of(row))]
        self.broken |= bool(broken)
        for row in [*broken[:SHOWN], *rows[:SHOWN]]:
            cell, number = cell_of(row), table.rows[row]
            help = fault_in(cell) or _expected(concept, spell(cell))
            entry = table.entries and table.entries[row]
            place = f"entry {entry.id}" if entry else f"row {number}"
            self.first.append((number, f"{place}, column `{name}`: `{spell(cell)[:SHOWN_CHARACTERS]}`; {help}"))
            self.from_journal |= bool(entry)
        self.first = sorted(set(self.first))[:SHOWN]

    def add_gone(self, table: Table, name: str, entries: int) -> None:
        """A concept of another version, which some entries of a journal give a value."""
        self.origin, self.total, self.from_journal = table.origin, self.total + entries, True
        self.summed_up += entries - 1
        self.first.append((0, f"there is no concept `{name}`, which has a value in {count(entries, 'case')}"))

    def report(self) -> None:
        lines = [line for _, line in self.first]
        if self.total - self.summed_up > len(lines):
            lines.append("…")
        if self.encoding_help:
            lines.append(f"help: {self.encoding_help}")
        if self.fatal:
            if self.from_journal and not self.broken:
                lines.append(
                    "help: another version of the source recorded these; if a concept or a value was renamed, "
                    "list its other name under `also`, or else go on with --bad-cells unknown"
                )
            elif not self.broken:
                lines.append("help: mend them, or go on with --bad-cells unknown")
            raise ExpertError("\n  ".join([f"{self.origin} has {count(self.total, 'bad cell')}", *lines]))
        if self.total:
            log.warning("%s", "\n  ".join([f"{self.origin}: took {count(self.total, 'bad cell')} as unknown", *lines]))


def _expected(concept: Concept, cell: str) -> str:
    if isinstance(concept, Number):
        return joined(concept.expected, concept.hint(cell), "write the lower end first" if _is_reversed(cell) else "")
    if len(concept.vocabulary.find(cell)) > 1:
        return "it fits more than one value"
    return joined(concept.expected, suggestion(cell, concept.vocabulary.spellings))


def _is_reversed(cell: str) -> bool:
    """As `60 to 40` is."""
    first, _, second = cell.partition(" to ")
    low, high = as_number(first), as_number(second)
    return low is not None and high is not None and low > high


def places_of(table: Table, model: Model, wanted: Collection[str]) -> dict[str, int]:
    """The column of each wanted concept that has one."""
    places: dict[str, int] = {}
    for place, name in enumerate(table.names):
        found = [name] if name in model.concepts else [model.names[index] for index in model.vocabulary.find(name)]
        if not any(each in wanted for each in found):
            continue
        if len(found) > 1:
            raise ExpertError(f"column `{name}` of {table.origin} fits more than one concept: {quoted(found)}")
        if found[0] in places:
            both = f"columns {places[found[0]] + 1} and {place + 1}"
            raise ExpertError(f"`{found[0]}` stands twice in {table.origin}, as {both}\n  help: remove or rename one")
        places[found[0]] = place
    return places


def _require(table: Table, model: Model, absent: Sequence[str], help: str = "") -> None:
    if not absent or not (len(table) or table.names):
        return
    spare = [name for name in table.names if not model.vocabulary.find(name)]
    near = [f"for `{name}`, {hint}" for name in absent[:SHOWN] if (hint := suggestion(name, spare))]
    hints = near or [f"its columns are {quoted(table.names)}"]
    help = joined(*hints, table.guess.help if table.guess else "", help)
    raise ExpertError(f"{table.origin} has no column for {quoted(absent)}\n  help: {help}")


def bind(
    table: Table, model: Model, wanted: Collection[str], needed: Collection[str], bad: BadCells, help: str = ""
) -> Answers:
    """The cells of each wanted concept that has a column. `help` is for when a needed one has none.

    A concluded concept's column holds labels: one that is partly known is its stand-in, and never a veto.
    """
    places = places_of(table, model, wanted)
    absent = [name for name in needed if name not in places]
    columns, partial = {}, {}
    if table.entries is None:
        _require(table, model, absent, help)
    else:  # a journal lacks no column: nobody was asked
        columns = {name: model.concepts[name].blank(len(table)) for name in absent}
        for name, entries in _gone_concepts(table, model, wanted).items():
            bad.add_gone(table, name, entries)
    for name, place in places.items():
        columns[name], own = _column(table, place, model.concepts[name], bad, model)
        if own is not None and name in model.asked:
            partial[name] = own
    return Answers(columns, len(table), partial)


def _gone_concepts(table: Table, model: Model, wanted: Collection[str]) -> Counter[str]:
    """The names that a journal's entries use and the model lacks, with how many entries give each a value."""
    wants_outcomes = any(name in model.concluded for name in wanted)
    used: Counter[str] = Counter()
    for entry in filter(None, table.entries or ()):
        used.update(
            name for name, answer in entry.answers.items() if answer is not None and name in entry.adviser.asked
        )
        used.update(list(entry.outcome or ()) if wants_outcomes else ())
    return Counter({name: entries for name, entries in used.items() if not model.vocabulary.find(name)})


def bind_questions(table: Table, model: Model, partial: bool, bad: BadCells) -> Answers:
    """The answers of a table that is to be decided."""
    needed = () if partial else model.asked
    return bind(table, model, model.asked, needed, bad, "--partial (partial=True) takes such questions as unknown")


def goals_with_vetoes(table: Table, model: Model) -> set[str]:
    """Those whose column holds `not v`, which a table does not act on."""
    found = set()
    for name, place in places_of(table, model, model.goals).items():
        if isinstance(goal := model.concepts[name], Word):
            with suppress(ExpertError):  # a label that is no value is the user's own affair
                if any(map(goal.read_veto, table.columns[place].coded()[0])):
                    found.add(name)
    return found


def warn_of_vetoes(goals: Collection[str]) -> None:
    for goal in sorted(goals):
        log.warning("`not …` in column `%s` rules nothing out: a table holds labels; decide such a case alone", goal)


def column_of(table: Table, place: int, concept: Concept, bad: BadCells) -> Array:
    return _column(table, place, concept, bad, None)[0]


def _column(
    table: Table, place: int, concept: Concept, bad: BadCells, model: Model | None
) -> tuple[Array, Array | None]:
    """The cells; and the partly known answers, if there are any."""
    name, column = table.names[place], table.columns[place]
    if isinstance(concept, Number) and (stored := column.numbers()) is not None:
        empty = np.isnan(stored)
        if (wrong := ~concept.allows(stored) & ~empty).any():
            bad.add(table, name, concept, wrong, stored.__getitem__)
        cells = np.where(wrong, np.nan, stored)
        return cells if concept.blank_means is None else np.where(empty, concept.blank_means, cells), None
    distinct, which = column.coded()
    if isinstance(concept, Number):
        cells, wrong = _numbers(table, name, concept, distinct, model)
    else:
        read = [_word(concept, cell) for cell in distinct]
        wrong = np.array([cell is None for cell in read], bool)
        cells = np.array([concept.marks.unknown if cell is None else cell for cell in read], concept.dtype)
    if concept.blank_means is not None:
        cells[np.array([is_empty(cell) for cell in distinct], bool)] = concept.blank_means
    partial = _read_partial(table, name, concept, distinct, cells, wrong) if wrong.any() else None
    if wrong.any() and wrong[which].any():
        bad.add(table, name, concept, wrong[which], lambda row: distinct[which[row]])
    return cells.take(which), None if partial is None else partial[which]


def _read_partial(
    table: Table, name: str, concept: Concept, distinct: Sequence[Any], cells: Array, wrong: Array
) -> Array | None:
    """Reads the `wrong` cells that are partly known answers, and mends `cells` and `wrong` for them."""
    partial = np.full(len(distinct), None, object)
    mark = decimal_mark(table, name, distinct) if isinstance(concept, Number) else None
    for at in np.flatnonzero(wrong).tolist():
        found: Cell | Partial | None = None
        with suppress(ExpertError):
            if isinstance(text := distinct[at], str):
                found = concept.read_partial(text, mark) if isinstance(concept, Number) else concept.read_partial(text)
        wrong[at] = found is None
        if isinstance(found, Partial):
            partial[at], cells[at] = found, found.stand_in if isinstance(found, Between) else concept.marks.unknown
        elif found is not None:
            cells[at] = found
    return partial if partial.astype(bool).any() else None


def _numbers(
    table: Table, name: str, concept: Number, distinct: Sequence[Any], model: Model | None
) -> tuple[Array, Array]:
    """The numbers in the concept's unit, and which cells are bad."""
    cells, units = quantities(table, name, distinct)
    for unit, places in units.items():
        if (divisor := concept.divisor(unit)) is not None:
            cells[places] /= divisor
        elif unit == "%" and _may_be_fractions(concept, model.limits.get(concept.name, ()) if model else ()):
            cells[places] = [distinct[at].fraction if isinstance(distinct[at], Percentage) else np.nan for at in places]
        else:
            cells[places] = np.nan
    if not concept.unit:
        _check_one_currency(table, name, [unit for unit in units if is_currency_sign(unit)])
    wrong = ~concept.allows(cells)
    cells[wrong] = np.nan
    wrong[wrong] = [not is_blank(distinct[at]) for at in np.flatnonzero(wrong).tolist()]
    return cells, wrong


def _may_be_fractions(concept: Concept, limits: Sequence[float]) -> bool:
    """Whether nothing speaks against taking a sheet's 98% as the 0.98 that it stores."""
    return not concept.unit and all(abs(limit) <= 1 for limit in limits)


def _check_one_currency(table: Table, name: str, signs: Sequence[str]) -> None:
    seen = table.whole.notations[name].currencies
    seen.update(signs)
    if len(seen) > 1:
        raise ExpertError(
            f"{table.origin}, column `{name}`, mixes {quoted(sorted(seen))}\n  help: turn the amounts into one currency"
        )


def _word(concept: Concept, cell: Any) -> int | None:
    try:
        return concept.read(cell)
    except ExpertError:
        if not isinstance(cell, str):
            return None
    # A numeral with a decimal comma, or text that was written with a mark to keep it from being a formula.
    other = _DECIMAL_COMMA.sub(r"\1.\2", cell).removeprefix("'")
    return _word(concept, other) if other != cell else None
