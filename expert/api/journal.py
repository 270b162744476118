"""A record of the advice that was given, and of how it turned out."""

import os
from collections.abc import Iterator, Mapping
from typing import Any

from ..cases.files import PathLike
from ..cases.journal.entries import Adviser, Entry
from ..cases.journal.store import Advice, Store
from ..knowledge.concepts import plain
from ..knowledge.errors import ExpertError
from .base import Answers, KnowledgeBase
from .verdicts import Decisions


class Journal(Mapping[str, Entry]):
    """Entries by id, the oldest first. Threads and processes may share one file, and there is nothing to close.

    The file is made if it is missing, unless `create` is false. A journal can be given wherever its path can.
    """

    def __init__(self, path: PathLike, *, create: bool = True) -> None:
        if not isinstance(path, str | os.PathLike):
            raise ExpertError(f"a journal is named by a path, not by {type(path).__name__}")
        self._store = Store(path, create)
        self._advisers: dict[str, Adviser] = {}  # by fingerprint

    def record(self, kb: KnowledgeBase, answers: Answers) -> str:
        """Decides the case and keeps it. The id is given only once the entry is on the disk."""
        return self._store.add(self._adviser(kb), [_one_case(kb, answers)])[0]

    def revise(self, id: str, kb: KnowledgeBase, answers: Answers) -> Entry:
        """Gives an entry other answers, and decides it anew. Its id, its time and its outcome stay."""
        return self._store.revise(id, self._adviser(kb), _one_case(kb, answers))

    def record_many(self, kb: KnowledgeBase, decisions: Decisions) -> list[str]:
        """Keeps each case of what `kb.decide_many` gave, all or none. A question with no column was not asked."""
        return self._store.add(self._adviser(kb), _each_case(decisions))

    def outcome(self, id: str, outcome: Mapping[str, Any]) -> Entry:
        """Adds what turned out to be true, by concluded concept. A later value corrects it, and None takes it back."""
        return self._store.set_outcome(id, outcome)

    def check_writable(self) -> None:
        """Raises now the error that recording would raise later."""
        with self._store.database.writing():
            pass

    def entries(self) -> list[Entry]:
        """All of them as they stand at one moment."""
        return self._store.entries()

    def _adviser(self, kb: KnowledgeBase) -> Adviser:
        if not isinstance(kb, KnowledgeBase):
            raise ExpertError(f"recording takes a knowledge base, not {type(kb).__name__}\n  help: use `expert.load`")
        if kb.fingerprint not in self._advisers:
            self._advisers[kb.fingerprint] = Adviser.of(kb.engine.model, kb.fingerprint)
        return self._advisers[kb.fingerprint]

    def __getitem__(self, id: str) -> Entry:
        return self._store.entry(id)

    def __delitem__(self, id: str) -> None:
        """Erases the entry from the file and its log."""
        self._store.delete(id)

    def __iter__(self) -> Iterator[str]:
        return iter(self._store.ids())

    def __len__(self) -> int:
        return self._store.count()

    def __bool__(self) -> bool:
        """True even when it is empty, or `if journal:` would never let the first entry be made."""
        return True

    def __fspath__(self) -> str:
        return self._store.database.path

    def __repr__(self) -> str:
        return f"<journal {self._store.database.name}>"


def _one_case(kb: KnowledgeBase, answers: Answers) -> Advice:
    model = kb.engine.model
    said = {name: model.concepts[name].answer(cell) for name, cell in model.read(answers).items()}
    return plain(said), kb.decide(answers).to_dict()


def _each_case(decisions: Decisions) -> Iterator[Advice]:
    answers = decisions.results.memory.answers
    asked = [concept for name, concept in decisions.model.asked.items() if name in answers.columns]
    for row in range(answers.n):
        said = {concept.name: concept.answer(answers.of_case(concept, row)) for concept in asked}
        yield plain(said), {goal: verdicts[row].to_dict() for goal, verdicts in decisions.items()}
