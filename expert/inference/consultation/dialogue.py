"""The next question, or the reason to stop. A pure function of the answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from ...knowledge.concepts import Cell, Concept, Number
from ...knowledge.expressions import concepts_in
from ...knowledge.model import Step
from ...knowledge.words import listed, quoted
from ..dependencies import Dependencies
from ..guarantees import bounded, ends_of, guaranteed, mattering
from ..verdicts import Decision
from .sampling import Prospects, Sampler

Status = Literal["open", "final", "settled", "provisional"]


def describe(concept: Concept) -> dict[str, Any]:
    """All that a form needs to ask about a concept, as JSON."""
    return {
        "concept": concept.name,
        "label": concept.wording,
        "text": concept.asking,
        "help": concept.help,
        "kind": concept.kind,
        "values": list(concept.names),
        "labels": {value.name: value.label for value in concept.values if value.label},
        "at_least": concept.at_least,
        "unit": concept.unit,
        "range": list(concept.range) if concept.range else None,
        "whole": concept.whole,
    }


@dataclass(frozen=True)
class Question:
    concept: str
    text: str
    values: tuple[str, ...]  # empty for a number
    why: str
    about: Concept

    def to_dict(self) -> dict[str, Any]:
        return {**describe(self.about), "why": self.why}

    def __repr__(self) -> str:
        return f"Question(concept={self.concept!r}, text={self.text!r}, values={self.values!r})"


@dataclass(frozen=True)
class Turn:
    """Where a consultation stands. `question` is None when it is over."""

    question: Question | None
    status: Status
    decision: Decision

    def to_dict(self) -> dict[str, Any]:
        return {
            "question": self.question and self.question.to_dict(),
            "status": self.status,
            "decision": self.decision.to_dict(),
        }


class Consultation:
    def __init__(self, sampler: Sampler, told: Mapping[str, Cell], goals: Sequence[str]) -> None:
        engine = sampler.engine
        self.sampler, self.model, self.told, self.goals = sampler, engine.model, list(told), goals
        self.decision = Decision(engine, engine.read({}) | dict(told))
        self.run = self.decision.decisions.run
        self.unsaid = {name for name, cell in told.items() if self.model.concepts[name].unknown(cell)}
        self.loose = Dependencies(self.run, self.unsaid) if self.unsaid else self.decision.decisions.loose_ends
        ends = ends_of(self.loose, goals)
        self.open = self.loose.names(int(ends.missing))
        unconcluded = [goal for goal in goals if self.model.concepts[goal].unknown(self.run.cells[goal][0])]
        self.needed = set(
            self.loose.names(int(ends.needed | (ends_of(self.loose, unconcluded).missing if unconcluded else 0)))
        )

    @cached_property
    def prospects(self) -> Prospects:
        return Prospects(self.sampler, self.run, self.told, self.open, self.goals)

    def turn(self, certainty: float) -> Turn:
        if not (names := self.worth_asking(certainty)):
            return Turn(None, self._status(certainty), self.decision)
        concept, serves = self.best(names)
        return Turn(
            Question(concept.name, concept.asking, concept.names, self._why(concept, serves), concept),
            "open",
            self.decision,
        )

    def worth_asking(self, certainty: float) -> list[str]:
        if not self.open:
            return []
        content = certainty < 1 and self.prospects.risk < 1 - certainty
        if content and not self.needed:
            return []
        return [name for name in self._mattering if name in self.needed] or ([] if content else self._mattering)

    @cached_property
    def _mattering(self) -> list[str]:
        """The open questions, less those that can be shown to change nothing."""
        if (names := mattering(self.run, self.open, self.goals)) is not None:
            return names
        return list(self.open if self.prospects.changes.any() else bounded(self.run, self.goals, self.unsaid))

    def best(self, names: Sequence[str]) -> tuple[Concept, Concept]:
        """The question to ask, and the one for whose sake it is asked, which differs where a guard comes first."""
        costs = np.array([max(self.model.concepts[name].cost, 1e-9) for name in names])
        worth = (self.prospects.information(names).round(9) + 1e-9) / costs if len(names) > 1 else costs
        wanted = self.model.concepts[names[int(worth.argmax())]]
        if wanted.ask_if and not self.run.engine.guards[wanted.name](self.run.cells, False)[0].all():
            first = self.loose.names(int(self.loose.of(concepts_in(wanted.ask_if)).missing[0]))
            if first := tuple(name for name in first if name in self.open):
                return self.best(first)[0], wanted
        return wanted, wanted

    def _status(self, certainty: float) -> Status:
        loose = self.decision.decisions.loose_ends
        ends = ends_of(loose, self.goals)
        if not ends.missing:
            return "final"
        unknown = loose.names(int(ends.missing))
        prospects = (
            Prospects(self.sampler, self.run, self.told, unknown, self.goals, blanks=False)
            if self.unsaid
            else self.prospects
        )
        if not prospects.changes.any() and guaranteed(self.run, self.goals):
            return "final"
        return "settled" if not ends.pending and prospects.risk < 1 - certainty else "provisional"

    def _why(self, concept: Concept, serves: Concept) -> str:
        model = self.model
        if serves is not concept:
            return f"It shows whether to ask about {serves.wording}."
        waiting = self.loose.rule_names(int(ends_of(self.loose, self.goals).pending))
        upstream = model.upstream(map(Step, self.goals))
        watching = [
            rule
            for rule in model.rules
            if concept.name in rule.reads and any(Step(each.concept) in upstream for each in rule.conclusions)
        ]
        rules = [
            rule
            for rule in model.rules
            if rule.name in waiting and (concept.name in rule.reads or concept.name in model.questions_for(rule.reads))
        ]
        if rules := rules or (watching if concept.name in self.needed else []):
            rules.sort(key=lambda rule: concept.name not in rule.reads)
            others = (
                f" So {'does' if len(rules) == 2 else 'do'} {quoted([rule.name for rule in rules[1:]], most=4)}."
                * (len(rules) > 1)
            )
            return f"Rule `{rules[0].name}` needs it: {rules[0].text}.{others}"
        if concept.required:
            return "No network concludes without it."
        goal = model.concepts[next(goal for goal in self.goals if concept.name in model.questions_for([goal]))]
        told_apart = self._told_apart(concept, goal) if not isinstance(goal, Number) else []
        if len(told_apart) < 2:
            return f"It could change the verdict on {goal.wording}."
        return f"It helps to tell {told_apart[0]} from {listed(told_apart[1:], 'or')}."

    def _told_apart(self, concept: Concept, goal: Concept) -> list[str]:
        """The verdicts whose chances move most with the answer."""
        joint = self.prospects.joint([concept.name], goal.name)[0]
        moves = abs(joint - np.outer(joint.sum(1), joint.sum(0))).sum(0)
        cells = np.unique(self.prospects.later.cells[goal.name])
        best = [at for at in np.argsort(-moves, kind="stable")[:3] if moves[at] > moves.max() / 3 and cells[at] >= 0]
        return [goal.call(goal.answer(cells[at])) for at in best]
