"""A consultation's steps and a verdict's explanation, as their users get them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..inference.consultation.dialogue import Choice, Consultation, Status
from ..inference.explanation.reasons import Reasons
from ..inference.remarks import Purpose
from ..knowledge.concepts import Answer, Concept, plain
from ..knowledge.procedures import Procedure
from ..knowledge.words import listed
from ..wording import remarks
from .verdicts import Decision


@dataclass(frozen=True)
class Question:
    concept: str
    text: str
    values: tuple[str, ...]  # empty for a number
    why: str
    about: Concept = field(repr=False)
    purpose: Purpose = field(repr=False)  # `why`, as a typed remark
    procedure: str | None = None  # that gives the answer
    cost: float = 1.0  # that an answer adds to the turn's: nothing, once its procedure is paid for
    unpaid: Procedure | None = field(default=None, repr=False)  # the procedure, if an answer would pay for it

    def to_dict(self) -> dict[str, Any]:
        return {**self.about.described(), "why": self.why, "procedure": self.procedure, "cost": self.cost}


@dataclass(frozen=True)
class Turn:
    """Where a consultation stands. `question` is None when it is over."""

    question: Question | None
    status: Status
    decision: Decision
    cost: float = 0.0  # of the answers so far

    def to_dict(self) -> dict[str, Any]:
        question = self.question and self.question.to_dict()
        return {"question": question, "status": self.status, "decision": self.decision.to_dict(), "cost": self.cost}


def turn(decision: Decision, told: Collection[str], goals: Sequence[str], certainty: float, most: int | None) -> Turn:
    consultation = Consultation(decision.decisions.results, told, goals, most)
    if not (names := consultation.worth_asking(certainty)):
        return Turn(None, consultation.status(certainty), decision, consultation.cost)
    return Turn(_question(consultation, consultation.best(names)), "open", decision, consultation.cost)


def _question(consultation: Consultation, choice: Choice) -> Question:
    model, concept, purpose = consultation.model, choice.question, consultation.purpose(choice)
    procedure = model.prices.procedure_for.get(concept.name)
    is_paid = procedure is not None and any(name in consultation.answered for name in procedure.gives)
    return Question(
        concept=concept.name,
        text=concept.asking,
        values=concept.names,
        why=remarks.purpose(model, purpose),
        about=concept,
        purpose=purpose,
        procedure=procedure.name if procedure else None,
        cost=model.prices.of_next(concept.name, consultation.answered),
        unpaid=None if is_paid else procedure,
    )


class Explanation(Reasons):
    def __init__(self, decision: Decision, goal: str) -> None:
        super().__init__(decision.decisions.results, goal)
        self.verdict = decision[goal]

    @property
    def value(self) -> Answer:
        return self.verdict.value

    @property
    def caveats(self) -> tuple[str, ...]:
        return self.verdict.caveats

    @property
    def partly_known(self) -> dict[str, Answer]:
        """The partly known answers that the verdict still depends on."""
        dependencies, answers = self._results.dependencies, self._memory.answers
        names = dependencies.names(int(dependencies.of(self.goal).questions[0]))
        vague = [self._concepts[name] for name in names if answers.is_partial(name)[0]]
        return {each.name: each.answer(answers.of_case(each, 0)) for each in vague}

    def to_dict(self) -> dict[str, Any]:
        parts = ("goal", "value", "reason", "proof", "supporting", "opposing", "caveats")
        return {
            **{part: plain(getattr(self, part)) for part in parts},
            "chain": [link.to_dict() for link in self.chain],
            "counterfactuals": [each.to_dict() for each in self.counterfactuals],
            "verdict": self.verdict.to_dict(),
        }

    def __repr__(self) -> str:
        return f"<why {self.goal} is {self.value}: {listed(f'{name} = {each}' for name, each in self.reason.items())}>"
