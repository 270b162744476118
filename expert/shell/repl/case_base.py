"""A source's cases, as a person changes them at the prompt. They reach the disk only through `export`.

Most consultations change no case, so the libraries for tables and sources are imported where they are used.
"""

import os
from collections.abc import Callable, Mapping
from pathlib import Path

from ...api.base import KnowledgeBase
from ...api.loading import ParsedSource, parsed_source, train
from ...cases.saving import write
from ...cases.table import Table
from ...knowledge.concepts import Answer
from ...knowledge.errors import ExpertError
from ...knowledge.model import Model
from ...language.source import Where

EXPORTED_CASES = "cases.csv"


class CaseBase:
    def __init__(self, kb_name: str, bad_cells: str) -> None:
        from ...cases.joining import with_plain_numbers

        self._kb_name = kb_name
        self._bad_cells = bad_cells
        source = self._read_source()
        if not source.case_files:
            raise ExpertError(
                "this knowledge base does not have its cases\n  help: consult a source that names them under `cases`"
            )
        self.table = with_plain_numbers(source.table(), source.model)
        self.unsaved = False

    def _read_source(self) -> ParsedSource:
        """Anew each time, since its author may be editing it."""
        return parsed_source(self._kb_name)

    def add(self, model: Model, case: Mapping[str, Answer]) -> None:
        from ...cases.joining import joined_tables

        answered = {name: answer for name, answer in case.items() if answer is not None}
        self.table = joined_tables([self.table, Table.of_records([answered], origin=self.table.origin)], model)
        self.unsaved = True

    def remove(self, number: int) -> None:
        from ...cases import drop

        self.table = drop(self.table, [number])
        self.unsaved = True

    def matching(self, model: Model, answers: Mapping[str, Answer]) -> list[int]:
        """The numbers of the cases that have all these answers. No answers match no case."""
        cases = self._read_source().cases(self.table, self._bad_cells).answers
        cells = {name: cell for name, cell in model.read(answers).items() if name in model.asked}
        if not cells or any(name not in cases.columns for name in cells):
            return []

        def matches(row: int) -> bool:
            return all(cases.of_case(model.concepts[name], row) == cell for name, cell in cells.items())

        return [row + 1 for row in range(cases.n) if matches(row)]

    def train(self, progress: Callable[[str, float], None]) -> KnowledgeBase:
        return train(self._read_source(), self.table, bad_cells=self._bad_cells, progress=progress)

    def export(self, folder: Path) -> Path:
        """Writes the source and the cases to a new folder, and returns the new source's path."""
        from ...cases.writers import write_table
        from ...language.editing import rewritten

        if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
            raise ExpertError(f"{folder} already exists\n  help: name a new folder")
        parsed = self._read_source()
        edits: dict[Where, object] = {("cases",): [EXPORTED_CASES]}
        # The new file is plain CSV with decimal points. Only its dates are still as they were written.
        if reading := parsed.document.get("reading"):
            edits[("reading",)] = {"dates": reading["dates"]} if "dates" in reading else None
        text = rewritten(parsed.source, edits)
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise ExpertError(f"cannot make {folder}: {error.strerror}") from None
        target = folder / Path(parsed.source.name).name
        write_table(self.table, folder / EXPORTED_CASES)
        write(target, text)
        self.unsaved = False
        return target
