"""The next question, or the reason to stop. A pure function of the answers."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from ...knowledge.concepts import Array, Concept, Number
from ...knowledge.expressions import concepts_in
from ...knowledge.model import Step
from ..dependencies import Dependencies
from ..guarantees import Trial, guaranteed, of_one_case, trial, unbounded
from ..remarks import GuardsQuestion, NeededByNetwork, NeededByRules, Purpose, TellsApart
from ..results import Results
from .information import in_all, information, told_apart
from .sampling import Sample
from .stopping import Stopping

Status = Literal["open", "final", "settled", "provisional"]
TIE_DIGITS = 9  # questions whose information agrees so far are asked in the author's order
_NEXT_TO_NOTHING = 1e-9  # of information or of cost, so that the cheaper of two useless questions wins


class Choice(NamedTuple):
    question: Concept
    serves: Concept  # the question for whose sake it is asked, which is another where a guard comes first


class Consultation:
    """`results` are of one case. `told` are the concepts that have been answered, if only by "cannot say".

    Once `most` of them are in hand, only what a rule or `required` waits for is asked.
    """

    def __init__(self, results: Results, told: Collection[str], goals: Sequence[str], most: int | None = None) -> None:
        self.results, self.memory, self.model, self.goals = results, results.memory, results.model, goals
        answers, asked = self.memory.answers, self.model.asked
        # What could not be said, or only in part, is not asked again.
        self.closed = [name for name in told if name in asked and asked[name].unknown(answers.cells(asked[name])[0])]
        self.answered = [
            name for name in told if name in asked and (name not in self.closed or name in answers.partial)
        ]
        self.has_had_enough = most is not None and sum(name in asked for name in told) >= most
        self.dependencies = Dependencies(self.memory, self.closed) if self.closed else results.dependencies
        self.doubts = of_one_case(self.dependencies, goals)
        self.open = self.dependencies.names(int(self.doubts.questions))
        unconcluded = [goal for goal in goals if self.model.concepts[goal].unknown(self.memory.cells[goal][0])]
        needed = self.doubts.needed | of_one_case(self.dependencies, unconcluded).questions
        self.needed = set(self.dependencies.names(int(needed)))

    @property
    def cost(self) -> float:
        """Of the answers so far. "Cannot say" costs nothing."""
        return self.model.prices.spent(self.answered)

    @cached_property
    def stopping(self) -> Stopping:
        return Stopping(self.memory, self.open, self.goals)

    @property
    def sample(self) -> Sample:
        return self.stopping.sample()

    @cached_property
    def _trial(self) -> Trial | None:
        return trial(self.memory, self.open)

    def worth_asking(self, certainty: float) -> list[str]:
        """What a rule or `required` waits for; else, while the risk is too high, whatever could change a verdict."""
        if not self.open:
            return []
        safe = self.has_had_enough or (certainty < 1 and self.stopping.verdict_is_safe(certainty))
        steady = self.has_had_enough or self.stopping.watched_are_steady(certainty)
        if safe and steady and not self.needed:
            return []
        if self.needed and (needed := [name for name in self._changing if name in self.needed]):
            return needed
        if not steady:
            return list(self.open)
        return self._deciding if safe else self._changing or self._deciding

    @cached_property
    def _changing(self) -> list[str]:
        """The open questions, less those that can be shown to change no verdict."""
        if self._trial:
            return self._trial.changing(self.goals)
        return list(self.open if self.sample.costs.any() else unbounded(self.memory, self.goals, self.closed))

    @cached_property
    def _deciding(self) -> list[str]:
        """The questions that could decide a pending rule, though what cannot be said keeps them from changing more."""
        if not self.closed or not self._trial or not self._is_pending():
            return []
        later = Dependencies(self._trial.later)
        return [name for name in self._trial.bearing_on(later.of(*self.goals).pending) if name in self.needed]

    def _is_pending(self) -> bool:
        return any(self.results.of(goal).doubts.pending[0] for goal in self.goals)

    def best(self, names: Sequence[str]) -> Choice:
        """The question that tells most for its cost."""
        place = int(self._worth(names).argmax()) if len(names) > 1 else 0
        wanted = self.model.concepts[names[place]]
        if wanted.ask_if and not np.all(self.memory.guards[wanted.name][0]):
            behind_guard = of_one_case(self.dependencies, concepts_in(wanted.ask_if)).questions
            if first := [name for name in self.dependencies.names(int(behind_guard)) if name in self.open]:
                return Choice(self.best(first).question, wanted)
        return Choice(wanted, wanted)

    def _worth(self, names: Sequence[str]) -> Array:
        """Information over cost. An unpaid procedure is worth what all of its answers tell together."""
        prices = self.model.prices
        told = information(self.sample, names).round(TIE_DIGITS) + _NEXT_TO_NOTHING
        costs = np.array([prices.of_next(name, self.answered) for name in names])
        procedures = [prices.procedure_for.get(name) if cost else None for name, cost in zip(names, costs)]
        for procedure in set(procedures) - {None}:
            own = np.array([each is procedure for each in procedures])
            told[own] *= in_all(told[own]) / told[own].max()  # its best question comes first
        return told / np.maximum(costs, _NEXT_TO_NOTHING)

    def status(self, certainty: float) -> Status:
        """Once no question is worth asking. Here, what could not be said might be anything."""
        everything = self.results.dependencies
        names = everything.names(int(of_one_case(everything, self.goals).questions))
        if not names:
            return "final"
        stopping = Stopping(self.memory, names, self.goals) if self.closed else self.stopping
        if not stopping.sample().costs.any() and guaranteed(self.memory, self.goals):
            for goal in self.goals:
                self.results.of(goal).mark_final()
            return "final"
        if self._is_pending() or not stopping.watched_are_steady(certainty):
            return "provisional"
        return "settled" if stopping.verdict_is_safe(certainty) else "provisional"

    def purpose(self, choice: Choice) -> Purpose:
        concept, model = choice.question, self.model
        if choice.serves is not concept:
            return GuardsQuestion(choice.serves.name)
        if rules := self._rules_waiting_for(concept.name):
            return NeededByRules(rules)
        if concept.required:
            return NeededByNetwork()
        goal = model.concepts[next(goal for goal in self.goals if concept.name in model.questions_for([goal]))]
        return TellsApart(goal.name, () if isinstance(goal, Number) else told_apart(self.sample, concept.name, goal))

    def _rules_waiting_for(self, name: str) -> tuple[str, ...]:
        """Those that read it come before those that read what is concluded from it."""
        model = self.model
        pending = [
            model.rules[model.rule_places[each]] for each in self.dependencies.rule_names(int(self.doubts.pending))
        ]
        if pending:
            follows = {name, *(key for step in self.memory.engine.plan.after(name) for key in step.writes)}
            pending = [rule for rule in pending if not follows.isdisjoint(rule.reads)]
        if not pending and name in self.needed:  # as by a rule that tests whether it is known
            upstream = model.upstream(map(Step, self.goals))
            reading = (rule for rule in model.rules if name in rule.reads)
            pending = [rule for rule in reading if any(Step(each.concept) in upstream for each in rule.conclusions)]
        return tuple(rule.name for rule in sorted(pending, key=lambda rule: name not in rule.reads))
