"""The state of a consultation at the prompt: the knowledge base, the answers so far, and the open question."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from ...api.base import KnowledgeBase
from ...knowledge.concepts import Answer, Concept
from ...knowledge.errors import ExpertError
from ...knowledge.model import Model
from ..terminal import say
from .answers import read_strictly
from .case_base import CaseBase
from .record import Record

if TYPE_CHECKING:
    from ...api.journal import Journal


class Session:
    def __init__(
        self,
        load: Callable[[], KnowledgeBase],
        name: str,
        *,
        certainty: float,
        goal: str | None,
        bad_cells: str,
        most: int | None = None,
    ) -> None:
        self.load = load  # reads the knowledge base from its file as that now is
        self.name = name  # as the command line gave it
        self.certainty = certainty
        self.goal = goal
        self.most = most
        self.bad_cells = bad_cells  # how those of the source's cases are taken
        self.kb = load()
        self.answers: dict[str, Answer] = {}
        self.journal: Journal | None = None  # without one, nothing is stored
        self.record = Record()
        self.history: list[tuple[dict[str, Answer], Record]] = []  # earlier answers and their cases, for `:undo`
        self.turn = self.kb.consult({}, certainty, goal, most)
        self.reopened: Concept | None = None  # a question that the person has called up with `:change`
        self.case_base: CaseBase | None = None  # opened by the first command that needs it
        self.shown = False  # whether the present question or verdict has been shown
        self.over = False

    @property
    def model(self) -> Model:
        return self.kb.engine.model

    @property
    def goals(self) -> tuple[str, ...]:
        return self.model.goals if self.goal is None else (self.model.goal(self.goal),)

    @property
    def question(self) -> Concept | None:
        if self.reopened:
            return self.reopened
        return self.turn.question.about if self.turn.question else None

    @property
    def has_unsaved_cases(self) -> bool:
        return self.case_base is not None and self.case_base.unsaved

    def answers_with(self, changes: Mapping[str, Answer]) -> dict[str, Answer]:
        """None for a goal takes its vetoes back."""
        answers = {**self.answers, **changes}
        return {name: answer for name, answer in answers.items() if answer is not None or name in self.model.asked}

    def add_answers(self, answers: Mapping[str, Answer]) -> None:
        self.set_answers(self.answers_with(answers))

    def set_answers(self, answers: Mapping[str, Answer], remember: bool = True) -> None:
        """Nothing changes if the answers lead to an error."""
        self.turn = self.kb.consult(answers, self.certainty, self.goal, self.most)
        if remember and answers != self.answers:
            self.history.append((self.answers, self.record))
        self.answers = dict(answers)
        self.reopened = None
        self.shown = False

    def undo(self) -> None:
        if not self.history:
            raise ExpertError("there is nothing to undo")
        answers, record = self.history.pop()
        self.set_answers(answers, remember=False)
        self.record = record

    def restart(self) -> None:
        self.set_answers({})
        self.record = Record()

    def reopen(self, question: Concept) -> None:
        self.reopened = question
        self.shown = False

    def restore(self, answers: Mapping[str, object], record: Record) -> None:
        """Goes on from saved answers: those that the knowledge base still accepts."""
        self.set_answers(_accepted(self.model, answers))
        self.record = record

    def switch_to(self, kb: KnowledgeBase) -> None:
        """Goes on with another knowledge base, and with each answer that it accepts."""
        kept = _accepted(kb.engine.model, self.answers)
        kb.consult(kept, self.certainty, self.goal, self.most)  # so that an error comes before anything has changed
        self.kb = kb
        self.history = []
        self.set_answers(kept, remember=False)


def _accepted(model: Model, answers: Mapping[str, object]) -> dict[str, Answer]:
    kept: dict[str, Answer] = {}
    for name, answer in answers.items():
        try:
            kept |= read_strictly(model, {name: answer})
        except ExpertError as error:
            say(f"Dropped the answer to `{name}`: {error}", err=True)
    return kept
