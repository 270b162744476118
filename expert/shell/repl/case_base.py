"""A source's cases, as a person changes them at the prompt. They reach the disk only through `export`.

Most consultations change no case, so the libraries for tables and sources are imported where they are used.
"""

import logging
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from ...api.base import KnowledgeBase
from ...api.loading import ParsedSource, parsed_source, train
from ...cases.saving import write
from ...cases.table import Table
from ...knowledge.concepts import Answer
from ...knowledge.errors import ExpertError
from ...knowledge.model import Model
from ...knowledge.words import listed
from ...language import bundled
from ...language.source import Where
from .outcomes import is_new
from .profile_files import with_profiles_beside

EXPORTED_CASES = "cases.csv"
NEW_OUTCOMES = "new-outcomes.csv"  # beside them, and not under `cases`, so that the exported source still loads
NOTE_ON_NEW_OUTCOMES = (
    f"# {NEW_OUTCOMES} holds cases whose outcomes this source lacks. Add those values, then name it under `cases`.\n"
)

log = logging.getLogger("expert")


class CaseBase:
    def __init__(self, kb_name: str, bad_cells: str) -> None:
        from ...cases.joining import with_plain_numbers

        self._kb_name = kb_name
        self._bad_cells = bad_cells
        source = self._read_source()
        self.table = with_plain_numbers(_own_cases(source), source.model)
        self.waiting: list[Mapping[str, Answer]] = []  # taught cases whose outcomes the source lacks
        self.unsaved = False

    def _read_source(self) -> ParsedSource:
        """Anew each time, since its author may be editing it."""
        return parsed_source(self._kb_name)

    def add(self, model: Model, case: Mapping[str, Answer]) -> None:
        from ...cases.joining import joined_tables

        self.table = joined_tables([self.table, _table_of(model, [case], self.table.origin)], model)
        self.unsaved = True

    def set_aside(self, case: Mapping[str, Answer]) -> None:
        self.waiting.append(case)
        self.unsaved = True

    def new_outcomes(self, model: Model) -> list[str]:
        return list(dict.fromkeys(outcome for case in self.waiting for outcome in values_lacking(model, case)))

    def admit_waiting(self, model: Model) -> None:
        """Adds the cases that were set aside, once the source has their outcomes."""
        for case in [case for case in self.waiting if not values_lacking(model, case)]:
            self.add(model, case)
            self.waiting.remove(case)

    def remove(self, number: int) -> None:
        from ...cases import drop

        self.table = drop(self.table, [number])
        self.unsaved = True

    def matching(self, model: Model, answers: Mapping[str, Answer]) -> list[int]:
        """The numbers of the cases that have all these answers. No answers match no case."""
        if not len(self.table):
            return []
        cases = self._read_source().cases(self.table, self._bad_cells).answers
        cells = {name: cell for name, cell in model.read(answers).items() if name in model.asked}
        if not cells or any(name not in cases.columns for name in cells):
            return []

        def matches(row: int) -> bool:
            return all(cases.of_case(model.concepts[name], row) == cell for name, cell in cells.items())

        return [row + 1 for row in range(cases.n) if matches(row)]

    def train(self, progress: Callable[[str, float], None]) -> KnowledgeBase:
        if not len(self.table):
            raise ExpertError("there are no cases to learn from\n  help: `:teach VALUE` adds this one")
        return train(self._read_source(), self.table, bad_cells=self._bad_cells, progress=progress)

    def export(self, folder: Path) -> Path:
        """Writes the source and the cases to a new folder, and returns the new source's path."""
        from ...cases.writers import write_table
        from ...language.editing import rewritten

        if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
            raise ExpertError(f"{folder} already exists\n  help: name a new folder")
        if Path(os.path.realpath(folder)).is_relative_to(os.path.realpath(bundled.ROOT / "kb")):
            raise ExpertError(f"{folder} is among the bundled knowledge bases\n  help: name a folder of your own")
        parsed = self._read_source()
        edits: dict[Where, object] = {("cases",): [EXPORTED_CASES]}
        # The new file is plain CSV with decimal points. Only its dates are still as they were written.
        if reading := parsed.document.get("reading"):
            edits[("reading",)] = {"dates": reading["dates"]} if "dates" in reading else None
        source, profiles = with_profiles_beside(parsed.source)
        text = rewritten(source, edits)
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise ExpertError(f"cannot make {folder}: {error.strerror}") from None
        target = folder / Path(parsed.source.name).name
        write_table(self.table, folder / EXPORTED_CASES)
        for file, table in profiles.items():
            write_table(table, folder / file)
        if self.waiting:
            write_table(_table_of(parsed.model, self.waiting, NEW_OUTCOMES), folder / NEW_OUTCOMES)
            text = f"{text.rstrip()}\n\n{NOTE_ON_NEW_OUTCOMES}"
        write(target, text)
        self.unsaved = False
        return target


def before_its_cases(kb_name: str, bad_cells: str, progress: Callable[[str, float], None]) -> KnowledgeBase | None:
    """A source with profiles or a theory, without the files of cases that are yet to be made. None for any other."""
    from ...learning.pipeline import needs_cases

    source = parsed_source(kb_name)
    present = [file for file in source.case_files if file.exists()]
    missing = [file for file in source.case_files if file not in present]
    has_knowledge = any(network.profiles or network.theory for network in source.model.networks.values())
    if not missing or not has_knowledge or needs_cases(source.model):
        return None
    log.warning("there are no cases in %s, which does not exist yet", listed(missing))
    return train(source, present, bad_cells=bad_cells, progress=progress) if present else source.trained(None)


def _own_cases(source: ParsedSource) -> Table:
    """A source that starts from its author's knowledge may have none yet."""
    from ...learning.pipeline import needs_cases

    model = source.model
    if files := [file for file in source.case_files if file.exists()]:
        table = source.table(files)
        return table if len(table) else _table_of(model, [], table.origin)
    if not any(network.learn for network in model.networks.values()):
        raise ExpertError("this knowledge base does not learn from cases\n  help: change its rules, then `:reload`")
    if needs_cases(model) or (source.ready and source.ready.engine.training.cases):
        raise ExpertError(
            "this knowledge base does not have its cases\n  help: consult a source that names them under `cases`"
        )
    return _table_of(model, [], "the taught cases")


def _table_of(model: Model, cases: Sequence[Mapping[str, Answer]], origin: str) -> Table:
    """It has every column that training needs. What was not answered is unknown, whatever a blank cell would mean."""
    from ...cases.joining import unknown_mark

    learned = [name for name in model.concluded if name in model.networks_for]
    wanted = {*model.questions_for(learned), *learned, *(name for case in cases for name in case)}
    concepts = [concept for name, concept in model.concepts.items() if name in wanted]
    rows = [
        [unknown_mark(concept) if case.get(concept.name) is None else case[concept.name] for concept in concepts]
        for case in cases
    ]
    return Table.of_rows([concept.name for concept in concepts], rows, origin=origin)


def values_lacking(model: Model, case: Mapping[str, Answer]) -> list[str]:
    """The case's outcomes that the source has no value for."""
    return [str(case[name]) for name in model.networks_for if is_new(model.concepts[name], case.get(name))]
