"""What is said of some cases, as columns."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from .concepts import Array, Cell, Columns, Concept, Partial


@dataclass(frozen=True)
class Answers:
    """A concept with no column is unknown in every case.

    `partial` holds a `Partial` in each row where the answer is partly known, and None in the others. It overrides
    `columns`, which has the stand-in that training uses there. A goal's `Partial` is a veto.
    """

    columns: Columns
    n: int
    partial: Columns = field(default_factory=dict)

    @classmethod
    def of(cls, concepts: Mapping[str, Concept], cases: Sequence[Mapping[str, Cell | Partial]]) -> "Answers":
        """From each case's cells, by concept."""
        columns, partial = {}, {}
        for name in {name: None for case in cases for name in case}:
            unknown = concepts[name].marks.unknown
            cells = [case.get(name, unknown) for case in cases]
            if any(isinstance(cell, Partial) for cell in cells):
                partial[name] = np.array([cell if isinstance(cell, Partial) else None for cell in cells], object)
                cells = [unknown if isinstance(cell, Partial) else cell for cell in cells]
            columns[name] = np.array(cells, concepts[name].dtype)
        return cls(columns, len(cases), partial)

    @classmethod
    def of_one(cls, concepts: Mapping[str, Concept], cells: Mapping[str, Cell | Partial]) -> "Answers":
        """The same for one case, in a third of the time."""
        partial = {name: np.array([cell], object) for name, cell in cells.items() if isinstance(cell, Partial)}
        columns = {name: np.array([cell], concepts[name].dtype) for name, cell in cells.items() if name not in partial}
        return cls(columns, 1, partial)

    def take(self, rows: Array) -> "Answers":
        columns = {name: cells[rows] for name, cells in self.columns.items()}
        return Answers(columns, len(rows), {name: each[rows] for name, each in self.partial.items()})

    def only(self, names: Collection[str]) -> "Answers":
        columns = {name: cells for name, cells in self.columns.items() if name in names}
        return Answers(columns, self.n, {name: each for name, each in self.partial.items() if name in names})

    def is_partial(self, name: str) -> Array:
        return self.partial[name].astype(bool) if name in self.partial else np.zeros(self.n, bool)

    def cells(self, concept: Concept) -> Array:
        """Those that are known in full. The others are unknown."""
        if concept.name not in self.columns:
            return concept.blank(self.n)
        if concept.name not in self.partial:
            return self.columns[concept.name]
        return np.where(self.is_partial(concept.name), concept.marks.unknown, self.columns[concept.name])

    def of_case(self, concept: Concept, row: int) -> Cell | Partial:
        if concept.name in self.partial and (partial := self.partial[concept.name][row]):
            return partial
        return self.columns[concept.name].item(row) if concept.name in self.columns else concept.marks.unknown

    def changed(self, concepts: Mapping[str, Concept], changes: Mapping[str, tuple[Array, Cell]]) -> "Answers":
        """With other answers in some cases. `changes` has, by concept, which cases and their new cells."""
        columns, partial = dict(self.columns), dict(self.partial)
        for name, (cases, cells) in changes.items():
            concept = concepts[name]
            columns[name] = np.where(cases, cells, self.cells(concept)).astype(concept.dtype, copy=False)
            if name in partial:
                partial[name] = np.where(cases, np.array(None), partial[name])
        return Answers(columns, self.n, partial)

    def continued(self, concepts: Mapping[str, Concept], further: Columns) -> "Answers":
        """With further answers, where the cases lack them. One that is partly known is held to its possibilities."""
        changes = {}
        for name, cells in further.items():
            concept = concepts[name]
            cases = concept.known(cells) & concept.unknown(self.cells(concept))
            if name in self.partial:
                cells = cells.copy()
                for partial in set(self.partial[name].tolist()) - {None}:
                    rows = cases & (self.partial[name] == partial)
                    cells[rows] = partial.nearest(cells[rows])
            changes[name] = cases, cells
        return self.changed(concepts, changes)
