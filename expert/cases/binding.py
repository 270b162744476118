"""A table's cells, as the cells of concepts."""

import logging
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..knowledge.concepts import Array, Concept
from ..knowledge.errors import ExpertError
from ..knowledge.model import Model
from ..knowledge.words import count, is_blank, joined, quoted, spell, suggestion
from .numerals import numbers
from .table import Table

SHEET_ERROR = re.compile(r"\s*#(DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|SPILL!|CALC!)")
SHOWN = 20
log = logging.getLogger("expert")


@dataclass
class BadCells:
    """Gathers the bad cells of a whole file, so that they are reported together."""

    handling: str = "error"  # or "unknown"
    origin: str = ""
    total: int = 0
    fatal: bool = False
    first: list[tuple[int, str]] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.handling not in ("error", "unknown"):
            raise ExpertError(f"bad cells are an `error` or `unknown`, not `{self.handling}`")

    def add(self, table: Table, name: str, concept: Concept, bad: Array, cell_of: Any) -> None:
        rows = np.flatnonzero(bad).tolist()
        self.origin, self.total = table.origin, self.total + len(rows)
        broken = [row for row in rows if SHEET_ERROR.match(str(cell_of(row)))]
        self.fatal |= bool(broken) or self.handling == "error"
        for row in [*broken[:SHOWN], *rows[:SHOWN]]:
            cell = spell(cell_of(row))
            help = "mend the formula in the spreadsheet" if SHEET_ERROR.match(cell) else _expected(concept, cell)
            self.first.append((table.rows[row], f"row {table.rows[row]}, column `{name}`: `{cell[:80]}`; {help}"))
        self.first = sorted(set(self.first))[:SHOWN]

    def report(self) -> None:
        lines = "".join(f"\n  {line}" for _, line in self.first) + "\n  …" * (self.total > len(self.first))
        if self.fatal:
            help = "\n  help: mend them, or go on with --bad-cells unknown" * (self.handling == "error")
            raise ExpertError(f"{self.origin} has {count(self.total, 'bad cell')}{lines}{help}")
        if self.total:
            log.warning("%s: took %s as unknown%s", self.origin, count(self.total, "bad cell"), lines)


def _expected(concept: Concept, cell: str) -> str:
    if len(concept.vocabulary.find(cell)) > 1:
        return "it fits more than one value"
    return joined(concept.expected, suggestion(cell, concept.vocabulary.spellings))


def places_of(table: Table, model: Model, wanted: Collection[str], needed: Collection[str] = ()) -> dict[str, int]:
    """The column of each wanted concept that has one."""
    places: dict[str, int] = {}
    spare = []
    for place, name in enumerate(table.names):
        found = [name] if name in model.concepts else [model.names[index] for index in model.vocabulary.find(name)]
        if len(found) > 1 and any(each in wanted for each in found):
            raise ExpertError(f"column `{name}` of {table.origin} fits more than one concept: {quoted(found)}")
        if not found:
            spare.append(name)
        elif found[0] in places:
            both = f"columns {places[found[0]] + 1} and {place + 1}"
            raise ExpertError(f"`{found[0]}` stands twice in {table.origin}, as {both}\n  help: remove or rename one")
        elif found[0] in wanted:
            places[found[0]] = place
    if (absent := [name for name in needed if name not in places]) and (len(table) or table.names):
        near = [f"for `{name}`, {hint}" for name in absent[:SHOWN] if (hint := suggestion(name, spare))]
        partial = "--partial (partial=True) takes such questions as unknown" * all(
            name in model.asked for name in absent
        )
        help = joined(*near, partial) or f"its columns are {quoted(table.names)}"
        raise ExpertError(f"{table.origin} has no column for {quoted(absent)}\n  help: {help}")
    return places


def bind(
    table: Table, model: Model, wanted: Collection[str], needed: Collection[str], bad: BadCells
) -> dict[str, Array]:
    places = places_of(table, model, wanted, needed)
    return {name: column_of(table, place, model.concepts[name], bad) for name, place in places.items()}


def column_of(table: Table, place: int, concept: Concept, bad: BadCells) -> Array:
    name, column = table.names[place], table.columns[place]
    if concept.kind == "number" and (stored := column.numbers()) is not None:
        if (wrong := ~concept.allows(stored) & ~np.isnan(stored)).any():
            bad.add(table, name, concept, wrong, stored.__getitem__)
        return np.where(wrong, np.nan, stored)
    distinct, which = column.coded()
    if concept.kind == "number":
        cells = numbers(table, name, distinct)
        wrong = ~concept.allows(cells)
        cells[wrong] = np.nan
        wrong[wrong] = [not is_blank(distinct[at]) for at in np.flatnonzero(wrong)]
    else:
        read = [_word(concept, cell) for cell in distinct]
        wrong = np.array([cell is None for cell in read], bool)
        cells = np.array([concept.marks.unknown if cell is None else cell for cell in read], concept.dtype)
    if wrong.any() and wrong[which].any():
        bad.add(table, name, concept, wrong[which], lambda row: distinct[which[row]])
    return cells.take(which)


def _word(concept: Concept, cell: Any) -> int | None:
    try:
        return concept.read(cell)
    except ExpertError:
        # A numeral with a decimal comma, or text that was written with a mark to keep it from being a formula.
        other = re.sub(r"^\s*([+-]?\d+),(\d+)\s*$", r"\1.\2", cell).removeprefix("'") if isinstance(cell, str) else cell
        return _word(concept, other) if isinstance(cell, str) and other != cell else None
