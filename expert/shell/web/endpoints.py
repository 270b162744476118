"""What each POST call takes and gives, as plain JSON with no web framework."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from ...api import json_forms
from ...api.base import Answers, KnowledgeBase
from ...api.consultations import Turn
from ...api.verdicts import Decisions, Verdict
from ...inference.rules.formulas import Miscalculation
from ...inference.working_memory import WorkingMemory
from ...knowledge import limits
from ...knowledge.answers import Answers as AnswerColumns
from ...knowledge.concepts import Partial
from ...knowledge.errors import ExpertError
from ...knowledge.model import Model
from ...knowledge.words import listed, suggestion
from ...wording import costs, sentences
from ..vetoes import NOTHING_LEFT, is_exhausted, is_worth_trying, ruled_out, veto_of

# An error quotes the request, whose text may be megabytes long.
ERROR_CHARACTERS = 4000
NAME_CHARACTERS = 200
PAGE_LEADERS = 4  # the likeliest values, each of which has a bar on the page


class Refusal(Exception):
    def __init__(self, error: str, status: HTTPStatus = HTTPStatus.UNPROCESSABLE_ENTITY) -> None:
        self.status = status
        self.reply: json_forms.Error = {"error": error[:ERROR_CHARACTERS]}


def _refusal_of_answers(error: str, kb: KnowledgeBase, answers: object, vetoes: bool = True) -> Refusal:
    """It names the first concept whose answer is bad, and its values."""
    refusal = Refusal(error)
    if not isinstance(answers, Mapping):
        return refusal
    model = kb.engine.model
    for name, answer in answers.items():
        try:
            model.read({name: answer}, vetoes)
        except ExpertError:
            found = [model.names[index] for index in model.vocabulary.find(name)]
            refusal.reply["concept"] = found[0] if len(found) == 1 else name[:NAME_CHARACTERS]
            if len(found) == 1 and (found[0] in model.asked or model.takes_vetoes(found[0])):
                refusal.reply["values"] = list(model.concepts[found[0]].names)
            break
    return refusal


@dataclass(frozen=True)
class RequiredField:
    name: str
    json_type: type
    example: str


@dataclass(frozen=True)
class Endpoint:
    work: Callable[..., Any]  # given the knowledge base, and the body's fields by name
    required: RequiredField
    optional: tuple[str, ...] = ()
    quick: bool = False  # whether it takes less time than handing it to a thread would

    def call(self, kb: KnowledgeBase, body: Any) -> Any:
        self._check(body)
        try:
            return self.work(kb, **body)
        except ExpertError as error:
            raise _refusal_of_answers(str(error), kb, body.get("answers")) from None

    def _check(self, body: Any) -> None:
        misshapen = f"the body should be like {self.required.example}"
        if not isinstance(body, dict):
            raise Refusal(misshapen)
        fields = (self.required.name, *self.optional)
        for name in body:
            if name not in fields:
                help = suggestion(name, fields) or f"the fields are {listed(fields)}"
                raise Refusal(f"there is no field `{name}`; {help}")
        if not isinstance(body.get(self.required.name), self.required.json_type):
            raise Refusal(misshapen)


def _decide_many(kb: KnowledgeBase, cases: list[Any]) -> dict[str, Any]:
    """Each case is read as `/decide` reads it, so a misspelt name is refused here too."""
    if len(cases) > limits.REQUEST_CASES:
        raise Refusal(f"a request holds at most {limits.REQUEST_CASES:,} cases", HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
    rows = []
    for number, case in enumerate(cases, 1):
        try:
            rows.append(kb.engine.model.read(case, vetoes=False))
        except ExpertError as error:
            raise _refusal_of_answers(f"case {number}: {error}", kb, case, vetoes=False) from None
    try:
        return Decisions(WorkingMemory(kb.engine, AnswerColumns.of(kb.concepts, rows))).to_dict()
    except Miscalculation as error:
        raise Refusal(f"case {error.row + 1}: {error}") from None


def _view(kb: KnowledgeBase, answers: Answers, **settings: Any) -> dict[str, Any]:
    """A turn, with the sentences that the page shows."""
    model = kb.engine.model
    turn = kb.consult(answers, **settings)
    goals = (model.goal(settings["goal"]),) if settings.get("goal") else model.goals
    partial = {name: cell.text for name, cell in model.read(answers).items() if isinstance(cell, Partial)}
    verdicts = [
        _verdict_view(kb, answers, turn, goal) | _troubleshooting_view(model, turn.decision[goal], partial)
        for goal in goals
    ]
    question = turn.question
    return {
        **turn.to_dict(),
        "procedure_needed": costs.procedure_needed(model, question.concept, question.unpaid) if question else "",
        "spent": costs.spent(model, turn.cost),
        "standing": sentences.STATUSES[turn.status],
        "verdicts": verdicts,
        "partly_known": {name: model.concepts[name].call(text) for name, text in partial.items()},
    }


def _troubleshooting_view(model: Model, verdict: Verdict, partial: Mapping[str, str]) -> dict[str, Any]:
    """`veto` is the answer for the goal that rules out this verdict too."""
    goal = model.concepts[verdict.concept]
    return {
        "veto": veto_of(model, goal.name, verdict.value, partial),
        "worth_trying": is_worth_trying(model, verdict, partial),
        "ruled_out": ruled_out(goal, partial),
        "nothing_left": NOTHING_LEFT if is_exhausted(model, verdict, partial) else "",
    }


def _verdict_view(kb: KnowledgeBase, answers: Answers, turn: Turn, goal: str) -> dict[str, Any]:
    model = kb.engine.model
    concept = model.concepts[goal]
    verdict = turn.decision[goal]
    remarks = list(sentences.remarks(model, verdict, missing=turn.status == "provisional"))
    view: dict[str, Any] = {
        "concept": goal,
        "label": concept.wording,
        "value": sentences.value(concept, verdict, by_label=True),
        "basis": sentences.basis(verdict),
        "leaders": sentences.leaders(concept, verdict, PAGE_LEADERS),
        "watched": list(sentences.watched_chances(concept, verdict, under_headline=False)),
        "remarks": [each.text for each in remarks],
        "remark_kinds": [each.kind for each in remarks],
    }
    if turn.question is None:
        why = kb.explain(answers, goal)
        view["standing"] = sentences.STATUSES[turn.status if why.proof is None else "final"]  # others may be in doubt
        view["reason"] = sentences.reason(model, why)
        view["how"] = list(sentences.details(model, why))
        view["what_ifs"] = sentences.what_ifs(model, goal, why.counterfactuals)
    return view


_ANSWERS = RequiredField("answers", dict, example='{"answers": {…}}')
_CASES = RequiredField("cases", list, example='{"cases": [{…}, …]}')
_CONSULTING = ("certainty", "goal", "most")

ENDPOINTS = {
    "/decide": Endpoint(lambda kb, **body: kb.decide(**body).to_dict(), _ANSWERS, quick=True),
    "/decide_many": Endpoint(_decide_many, _CASES),
    "/consult": Endpoint(lambda kb, **body: kb.consult(**body).to_dict(), _ANSWERS, optional=_CONSULTING),
    "/explain": Endpoint(lambda kb, **body: kb.explain(**body).to_dict(), _ANSWERS, optional=("goal",)),
    "/view": Endpoint(_view, _ANSWERS, optional=_CONSULTING),
}
