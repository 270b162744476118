"""A consultation at the prompt: the answers so far, and what each line does to them."""

import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from ..api.base import KnowledgeBase
from ..inference.verdicts import Decision
from ..knowledge.concepts import Answer, Concept, Number, Several
from ..knowledge.errors import ExpertError
from ..knowledge.model import Model
from ..wording import sentences
from . import answering, terminal
from .terminal import say

if TYPE_CHECKING:
    from .teaching import Classbook


class Surplus(ExpertError):
    """An answer that comes when no question is open."""


class Session:
    def __init__(
        self,
        opener: Callable[[], KnowledgeBase],
        name: str,
        certainty: float = 0.99,
        goal: str | None = None,
        bad_cells: str = "error",
    ) -> None:
        self.bad_cells = bad_cells  # how those of the source's cases are taken
        self.opener, self.name, self.certainty, self.goal = opener, name, certainty, goal
        self.kb = opener()
        self.answers: dict[str, Answer] = {}
        self.history: list[dict[str, Answer]] = []
        self.asking: Concept | None = None  # a question that the person has called up
        self.classbook: Classbook | None = None
        self.over = False
        self.turn = self.kb.consult({}, certainty, goal)
        self.fresh = True  # whether the question or the verdict has yet to be shown

    @property
    def model(self) -> Model:
        return self.kb.engine.model

    @property
    def goals(self) -> tuple[str, ...]:
        return self.model.goals if self.goal is None else (self.model.goal(self.goal),)

    @property
    def question(self) -> Concept | None:
        return self.asking or (self.turn.question.about if self.turn.question else None)

    def become(self, answers: Mapping[str, Answer], remember: bool = True) -> None:
        """Nothing changes if the answers lead to an error."""
        self.turn = self.kb.consult(answers, self.certainty, self.goal)
        if remember and answers != self.answers:
            self.history.append(self.answers)
        self.answers, self.asking, self.fresh = dict(answers), None, True

    def adopt(self, kb: KnowledgeBase, answers: Mapping[str, object]) -> None:
        """Goes on with another knowledge base, and with each answer that it accepts."""
        kept: dict[str, Answer] = {}
        for name, answer in answers.items():
            try:
                kept |= {
                    key: kb.concepts[key].answer(cell) for key, cell in kb.engine.model.read({name: answer}).items()
                }
            except ExpertError as error:
                say(f"Dropped the answer to `{name}`: {error}", err=True)
        kb.consult(kept, self.certainty, self.goal)
        self.history = self.history if kb is self.kb else []
        same, self.kb = kb is self.kb, kb
        self.become(kept, remember=same)

    def facts(self, text: str, concluded: bool = False) -> dict[str, Answer]:
        """One `name=value`, or several with commas or spaces between them."""
        starts = [0]
        for found in re.finditer(r"(?<=[\s,;])([^\s,;=]+)\s*=", text):
            if self.model.vocabulary.find(found[1]) and re.search("=.*\\S", text[starts[-1] : found.start()]):
                starts.append(found.start())
        parts = (
            answering.fact(self.model, text[start:end].strip(" ,;"), concluded)
            for start, end in zip(starts, [*starts[1:], None])
        )
        return {concept.name: answering.answer(concept, rest) for concept, rest in parts}

    def hear(self, line: str) -> None:
        from .commands import run

        question, line = self.question, line.strip()
        if not line:
            return
        if question and question.vocabulary.find(line):  # a declared value wins over any command
            self.become(self.answers | {question.name: answering.answer(question, line)})
        elif run(self, line):
            return
        elif "=" in line or "＝" in line:
            self.become(self.answers | self.facts(line))
        elif question:
            self.become(self.answers | {question.name: answering.answer(question, line)})
        else:
            raise Surplus(
                f"no question is open, so `{line}` answers nothing\n  help: write name=value, or :help for the commands"
            )

    def show(self) -> None:
        """The question, or else the verdict, unless it has been shown."""
        if self.fresh and (question := self.question):
            say()
            say(question.asking, bold=True)
            self._menu(question)
        elif self.fresh:
            self.verdicts()
        self.fresh = False

    def _menu(self, concept: Concept) -> None:
        if isinstance(concept, Number):
            say(f"  {concept.expected.removeprefix('it is ')}", dim=True)
            return
        items = [
            f"{place}) " * answering.numbered(concept) + str(value)
            for place, value in enumerate(concept.values[:60], 1)
        ]
        room, widest = min(terminal.columns(), 100) - 2, max(map(terminal.width, items)) + 3
        if sum(terminal.width(item) + 3 for item in items) <= room:
            say("  " + "   ".join(items))
        else:
            across = max(room // widest, 1)
            for start in range(0, len(items), across):
                say(
                    "  "
                    + "".join(
                        item + " " * (widest - terminal.width(item)) for item in items[start : start + across]
                    ).rstrip()
                )
        if concept.values[60:]:
            say(f"  and {len(concept.values) - 60:,} more: Tab completes them", dim=True)
        if isinstance(concept, Several):
            say("  Give all that apply, with commas" + ", or `none`" * (not concept.at_least) + ".", dim=True)

    def verdicts(self) -> None:
        say()
        for goal in self.goals:
            show_verdict(self.model, self.turn.decision, goal, missing=self.turn.status in ("open", "provisional"))
            if (why := self.kb.explain(self.answers, goal)).reason:
                say(f"  {sentences.reason(self.model, why)}")
        say(sentences.STATUSES[self.turn.status], dim=True)


def show_verdict(model: Model, decision: Decision, goal: str, missing: bool = True) -> None:
    say(sentences.headline(model.concepts[goal], decision[goal]), bold=True, fg="green")
    for remark in sentences.remarks(model, decision[goal], missing):
        say(f"  {remark}", fg="yellow" if remark.startswith(("Pending", "Notice")) else None)
