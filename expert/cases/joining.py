"""Several files of cases as one table, in which each cell still means what it meant in its own file."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..knowledge.concepts import Concept, Number
from ..knowledge.errors import ExpertError
from ..knowledge.model import Model
from ..knowledge.words import BLANKS, numeral
from .binding import places_of
from .cells import Percentage
from .numerals import decimal_mark, quantities
from .table import Table, WholeFile, concatenated


def unknown_mark(concept: Concept) -> str | None:
    """The cell that says "unknown" in this concept's column."""
    if concept.blank_means is None:
        return None
    return next(word for word in ("?", *sorted(BLANKS)) if word and not concept.vocabulary.find(word))


def with_plain_numbers(table: Table, model: Model) -> Table:
    """The table with its numbers in no need of a decimal mark being known."""
    for name, place in places_of(table, model, model.concepts).items():
        concept = model.concepts[name]
        if not isinstance(concept, Number) or table.columns[place].numbers() is not None:
            continue
        cells, which = table.columns[place].coded()
        amounts, units = quantities(table, table.names[place], cells)
        unit_at = {at: unit for unit, places in units.items() for at in places}
        plain = np.fromiter(cells, object, len(cells))
        for at in np.flatnonzero(np.isfinite(amounts)).tolist():
            if at not in unit_at:
                plain[at] = float(amounts[at])
            elif not isinstance(cells[at], Percentage):
                plain[at] = f"{numeral(amounts[at])} {unit_at[at]}"
        mark = decimal_mark(table, table.names[place], cells)
        for at in np.flatnonzero(np.isnan(amounts)).tolist():
            with suppress(ExpertError):  # it is reported as a bad cell, when the cases are read
                if isinstance(cells[at], str) and (partial := concept.read_partial(cells[at], mark)) is not None:
                    plain[at] = concept.answer(partial)
        table = table.with_column(table.names[place], plain[which].tolist())
    return replace(table, format=replace(table.format, decimal="point"), whole=WholeFile())


def joined_tables(tables: Sequence[Table], model: Model | None) -> Table:
    """A concept's columns become one, however each file names it. Where a file lacks one, its answers are unknown."""
    if model is None or len(tables) == 1:
        return concatenated(tables)
    columns = [
        {name: table.names[place] for name, place in places_of(table, model, model.concepts).items()}
        for table in tables
    ]
    first_names = {name: column for own in reversed(columns) for name, column in own.items()}
    alike = []
    for table, own in zip(tables, columns):
        table = with_plain_numbers(table, model)
        for name, column in first_names.items():
            if name in own:
                table = table.renamed(own[name], column)
            else:
                table = table.with_column(column, [unknown_mark(model.concepts[name])] * len(table))
        alike.append(table)
    return concatenated(alike)
