"""A table of cases, with its cells as the file or the program gave them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, Literal

import numpy as np

from ..knowledge.concepts import Array
from ..knowledge.errors import ExpertError
from ..knowledge.numerals import DecimalMark
from ..knowledge.words import Vocabulary, joined, listed, suggestion
from .files import Guess
from .journal.entries import Entry


@dataclass(frozen=True)
class Format:
    """How to read a table, where the file does not say."""

    sheet: str | int | None = None  # a name, or a number counted from 1
    encoding: str | None = None
    separator: str | None = None
    header: int | None = None  # the number of the row that names the columns
    decimal: DecimalMark | None = None
    dates: Literal["dmy", "mdy"] | None = None
    kind: str | None = None  # csv, jsonl, …; by default, from the file's name

    def over(self, other: "Format") -> "Format":
        """What this says, and for the rest what the other says."""
        return replace(other, **{key: each for key, each in vars(self).items() if each is not None})


@dataclass
class Notation:
    """What has been seen of how one column writes its numbers."""

    marks: set[DecimalMark] = field(default_factory=set)
    ambiguous: str = ""  # a cell that could be read with either mark
    currencies: set[str] = field(default_factory=set)


@dataclass
class WholeFile:
    """What the pieces of one streamed file share."""

    pieces: Iterable["Table"] | None = None  # reads them all again; None where the table is the whole
    notations: dict[str, Notation] = field(default_factory=lambda: defaultdict(Notation))  # by column
    surveyed: bool = False  # whether the notations are those of every piece


class Column:
    def __init__(self, cells: Any) -> None:
        self._cells = cells

    def cells(self) -> Sequence[Any]:
        return self._cells

    def numbers(self) -> Array | None:
        """The column as floats, where it is stored as numbers."""
        return None

    def coded(self) -> tuple[list[Any], Array]:
        """The distinct cells, and which of them each row has."""
        cells = self.cells()
        index: dict[Any, int] = defaultdict(count().__next__)
        try:
            which = np.fromiter(map(index.__getitem__, cells), np.intp, len(cells))
        except TypeError:  # lists, for several values
            return list(cells), np.arange(len(cells))
        if any(key in index for key in (0, 1)) and len({type(cell) is bool for cell in cells if cell in (0, 1)}) > 1:
            return list(cells), np.arange(len(cells))  # Python takes True for 1, and a concept does not
        return list(index), which


@dataclass(frozen=True)
class Table:
    """Read one with `expert.read_table`."""

    names: Sequence[str]
    columns: Sequence[Column]
    rows: Sequence[int]  # each case's row number, as a spreadsheet would show it
    origin: str = "the table"
    format: Format = field(default_factory=Format)
    guess: Guess | None = None  # at the file's encoding
    whole: WholeFile = field(default_factory=WholeFile, compare=False)
    entries: Sequence[Entry | None] | None = None  # where it is from a journal, or is joined to one: each row's entry

    @classmethod
    def of_rows(
        cls, names: Sequence[str], rows: Sequence[Sequence[Any]], numbers: Sequence[int] | None = None, **rest: Any
    ) -> "Table":
        columns = [Column(cells) for cells in (zip(*rows) if rows else [()] * len(names))]
        return cls(names, columns, range(1, len(rows) + 1) if numbers is None else numbers, **rest)

    @classmethod
    def of_records(cls, records: Iterable[Any], numbers: Sequence[int] | None = None, **rest: Any) -> "Table":
        records = list(records)
        if stray := next((kind for kind in set(map(type, records)) if not issubclass(kind, Mapping)), None):
            raise ExpertError(f"each case is a mapping from column to value, not {stray.__name__}")
        keys = dict.fromkeys(key for layout in dict.fromkeys(map(tuple, records)) for key in layout)
        columns = [Column([record.get(key) for record in records]) for key in keys]
        return cls(list(map(str, keys)), columns, range(1, len(records) + 1) if numbers is None else numbers, **rest)

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        return f"<{self.origin}: {len(self):,} cases of {listed(self.names)}>"

    def place(self, name: str) -> int:
        """Where the column that a name means stands."""
        found = Vocabulary([each] for each in self.names).find(name)
        if len(found) > 1:
            raise ExpertError(f"{self.origin} has {len(found)} columns `{name}`\n  help: remove or rename all but one")
        if not found:
            help = suggestion(name, self.names) or f"its columns are {listed(self.names)}"
            help = joined(help, self.guess.help if self.guess else "")
            raise ExpertError(f"{self.origin} has no column `{name}`\n  help: {help}")
        return found[0]

    def take(self, order: Iterable[int]) -> "Table":
        order = list(order)
        columns = [Column([cells[row] for row in order]) for cells in (column.cells() for column in self.columns)]
        whole = WholeFile(self.whole.pieces or [self])  # a part is read as the whole is
        entries = None if self.entries is None else [self.entries[row] for row in order]
        return replace(self, columns=columns, rows=[self.rows[row] for row in order], whole=whole, entries=entries)

    def renamed(self, old: str, new: str) -> "Table":
        return replace(self, names=[new if name == old else name for name in self.names], whole=WholeFile())

    def with_column(self, name: str, cells: Sequence[Any]) -> "Table":
        """A column of this name is replaced, or else added."""
        place = self.names.index(name) if name in self.names else len(self.names)
        names = [*self.names[:place], name, *self.names[place + 1 :]]
        return replace(self, names=names, columns=[*self.columns[:place], Column(cells), *self.columns[place + 1 :]])

    def to_dicts(self) -> list[dict[str, Any]]:
        return [dict(zip(self.names, row)) for row in zip(*(column.cells() for column in self.columns))]


def concatenated(tables: Sequence[Table]) -> Table:
    """Tables one after another. Columns are matched by name, and are blank where a table lacks them."""
    if len(tables) == 1:
        return tables[0]
    names = list(tables[0].names)
    columns: list[list[Any]] = [[] for _ in names]
    rows: list[int] = []
    for table in tables:
        same = list(table.names) == names[: len(table.names)]
        known = Vocabulary([] if same else ([name] for name in names))
        for place, (name, column) in enumerate(zip(table.names, table.columns)):
            found = [place] if same else [at for at in known.find(name) if len(columns[at]) == len(rows)]
            if not found:
                names.append(name)
                columns.append([None] * len(rows))
            columns[found[0] if found else -1] += column.cells()
        rows += table.rows
        for cells in columns:
            cells += [None] * (len(rows) - len(cells))
    origin = listed(dict.fromkeys(table.origin for table in tables))
    guess = next((table.guess for table in tables if table.guess), None)
    entries = None
    if any(table.entries is not None for table in tables):
        entries = [entry for table in tables for entry in table.entries or [None] * len(table)]
    return Table(names, list(map(Column, columns)), rows, origin, tables[0].format, guess, entries=entries)
