"""Teaching at the prompt. The cases are changed in memory, and reach the disk only through `:export`."""

import os
from pathlib import Path

from ..api.loading import ParsedSource, parsed_source, train
from ..cases.joining import joined_tables, with_plain_numbers
from ..cases.saving import write
from ..cases.table import Table
from ..cases.writers import write_table
from ..knowledge.errors import ExpertError
from ..knowledge.words import count, listed
from ..language.editing import rewritten
from ..language.source import Where
from . import answering, terminal
from .session import Session
from .terminal import say

LISTED = 40


class Classbook:
    def __init__(self, name: str) -> None:
        self.name = name
        if not self.source.case_files:
            raise ExpertError(
                "this knowledge base does not have its cases\n  help: consult a source that names them under `cases`"
            )
        self.table, self.unsaved = with_plain_numbers(self.source.table(), self.source.model), False

    @property
    def source(self) -> ParsedSource:
        return parsed_source(self.name)

    def teach(self, session: Session, text: str) -> None:
        word, _, rest = text.partition(" ")
        if not text:
            rows = list(enumerate(zip(*(column.cells() for column in self.table.columns)), 1))[-LISTED:]
            terminal.table(
                ("case", *self.table.names),
                ((number, *("" if cell is None else cell for cell in row)) for number, row in rows),
            )
            return
        if word == "remove" and not any(session.model.concepts[goal].vocabulary.find(text) for goal in session.goals):
            self._remove(session, rest.strip())
        else:
            self._add(session, text)
        self.unsaved = True
        say(f"  There are now {count(len(self.table), 'case')}. `:train` learns from them.")

    def _add(self, session: Session, text: str) -> None:
        model, case = session.model, dict(session.answers)
        outcomes = [name for name in model.concluded if name in model.networks_for]
        if "=" not in text or any(model.concepts[name].vocabulary.find(text) for name in outcomes):
            goal = model.concepts[outcomes[0] if len(outcomes) == 1 else model.goal(session.goal)]
            case[goal.name] = answering.answer(goal, text)
        else:
            case |= session.facts(text, concluded=True)
        if all(case.get(name) is None for name in outcomes):
            raise ExpertError(
                f"a case needs its true outcome\n  help: write :teach {outcomes[0] if outcomes else 'NAME'}=VALUE"
            )
        if all(case.get(name) is None for name in model.asked):
            raise ExpertError(
                "a case needs some answers\n  help: answer the questions first, or give them here as name=value"
            )
        if blank := [name for name in model.questions_for(outcomes) if name not in case]:
            say(f"  Left blank, since they were not answered: {listed(blank, most=8)}.")
        answered = {name: answer for name, answer in case.items() if answer is not None}
        self.table = joined_tables([self.table, Table.of_records([answered], origin=self.table.origin)], model)

    def _remove(self, session: Session, text: str) -> None:
        """By its number; with none, each case that has the answers given so far."""
        from ..cases import drop

        if text and not text.isdecimal():
            raise ExpertError(f"`{text}` is not a case's number\n  help: `:teach` lists the cases")
        columns, cells = self.source.cases(self.table, session.bad_cells).columns, session.model.read(session.answers)
        same = [
            row + 1
            for row in range(len(self.table))
            if cells and all(name in columns and columns[name][row] == cell for name, cell in cells.items())
        ]
        if not text and len(same) != 1:
            raise ExpertError(
                f"{count(len(same), 'case')} match these answers\n  help: give the number of one"
                + f", such as {listed(same, 'or', 5)}" * bool(same)
            )
        self.table = drop(self.table, [int(text)] if text else same)

    def train(self, session: Session) -> None:
        with terminal.progress() as progress:
            kb = train(self.source, self.table, bad_cells=session.bad_cells, progress=progress)
        for name, account in kb.engine.training.reports.items():
            say(f"  {name}: {account}")
        session.adopt(kb, session.answers)

    def export(self, folder: Path) -> None:
        if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
            raise ExpertError(f"{folder} already exists\n  help: name a new folder")
        source = self.source.source
        edits: dict[Where, object] = {("cases",): ["cases.csv"]}
        # The new file is plain CSV with decimal points. Only its dates are still as they were written.
        if reading := self.source.document.get("reading"):
            edits[("reading",)] = {"dates": reading["dates"]} if "dates" in reading else None
        text = rewritten(source, edits)
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise ExpertError(f"cannot make {folder}: {error.strerror}") from None
        write_table(self.table, folder / "cases.csv")
        write(target := folder / Path(source.name).name, text)
        self.unsaved = False
        say(f"  Wrote {target} and its {count(len(self.table), 'case')}.")
