"""The checks of a knowledge base, each giving findings that point into its source."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, Literal

from ...cases.folds import Cases
from ...cases.table import Table
from ...inference.engine import Engine
from ...inference.results import Results
from ...inference.sameness import same_answer, tolerance
from ...inference.working_memory import WorkingMemory
from ...knowledge.answers import Answers
from ...knowledge.errors import ExpertError
from ...knowledge.model import Model
from ...knowledge.words import count, listed, quoted
from ...language.source import KEY, Source, Where
from ..relevance import relevant_concepts
from .anomalies import Anomalies
from .contradictions import contradictions
from .profiles import idle_signs, lookalikes
from .rule_base import RuleBase
from .trials import Example, trials

MOST_ROWS_NAMED = 8  # enough to find the pattern, on one line

Severity = Literal["error", "warning"]


@dataclass(frozen=True)
class Finding:
    severity: Severity
    kind: str
    message: str  # with its file, line and column


@dataclass(frozen=True)
class Verification:
    findings: tuple[Finding, ...]
    scenarios: int = 0  # how many passed

    @property
    def ok(self) -> bool:
        return all(each.severity != "error" for each in self.findings)

    def to_dict(self) -> dict[str, Any]:
        return {"ok": self.ok, "findings": list(map(asdict, self.findings)), "scenarios_passed": self.scenarios}


@dataclass(frozen=True)
class Verifier:
    source: Source
    model: Model

    def anomalies(self, complete: bool) -> Iterator[Finding]:
        """A model is not `complete` where it lacks the broken parts of its source, any of which might fill a gap."""
        rule_base = RuleBase(self.model, complete)
        for name, trial in trials(rule_base):
            found = Anomalies(trial, rule_base.targets[name])
            # Trials leave out the rules on a chance. One of them may fill a gap, or veto the rule that shadows another.
            left_out = [rule for rule in self.model.rules_for[name] if rule.chances]
            may_be_vetoed = any(each.veto and each.concept == name for rule in left_out for each in rule.conclusions)
            rules_alone_decide = complete and not left_out and name not in self.model.networks_for

            yield from map(self._dead, found.dead)
            if not may_be_vetoed:
                yield from (self._shadowed(rule, name, earlier) for rule, earlier in found.shadowed.items())
            for winner, loser, example in found.overlaps():
                message = f"rules `{winner}` and `{loser}` overlap and disagree on `{name}`; `{winner}` wins"
                yield self._finding("warning", "overlap", ("rules", loser, KEY), message, self._for_example(example))
            if rules_alone_decide and (gap := found.gap()) is not None:
                yield self._gap(name, gap)

    def unused(self) -> Iterator[Finding]:
        used = relevant_concepts(self.model, self.model.goals)
        for name in self.model.concepts:
            if name not in used:
                message = f"`{name}` is unused: no goal depends on it"
                yield self._finding("warning", "unused", ("concepts", name, KEY), message, "use it, or remove it")

    def profiles(self) -> Iterator[Finding]:
        for name, network in self.model.networks.items():
            if not (profiles := network.profiles):
                continue
            where, values = ("networks", name, "profiles", KEY), self.model.concepts[profiles.goal].names
            for first, *others in lookalikes(profiles):
                alike = quoted((values[each] for each in others), "or")
                message = f"the profiles can hardly tell `{values[first]}` from {alike}"
                yield self._finding(
                    "warning", "alike", where, message, "add a sign in which they differ, or merge them"
                )
            for headers in idle_signs(profiles):
                message = f"nothing is told by {quoted(headers, 'or')}: every `{profiles.goal}` has the same chances"
                yield self._finding("warning", "idle sign", where, message, "say where it differs, or remove it")
            with_columns = {sign.concept for sign in profiles.signs}
            if without := [each for each in network.inputs if each not in with_columns]:
                message = f"the profiles have no column for {quoted(without, 'or')}"
                help = "add one; without it, an input tells nothing until there are cases"
                yield self._finding("warning", "idle sign", where, message, help)

    def contradictions(self, engine: Engine, table: Table, cases: Cases) -> Iterator[Finding]:
        for rule, rows in contradictions(engine, cases):
            message = f"rule `{rule}` is contradicted by {count(len(rows), 'case')} of {table.origin}"
            noun = "row" if len(rows) == 1 else "rows"
            numbers = listed((table.rows[row] for row in rows), most=MOST_ROWS_NAMED)
            help = f"see {noun} {numbers}; mend them, or make the rule part of a `theory`"
            yield self._finding("error", "contradicted", ("rules", rule, KEY), message, help)

    def scenarios(self, engine: Engine) -> Iterator[list[Finding]]:
        """The failures of each scenario."""
        for place in range(len(self.model.scenarios)):
            yield list(self._failures(engine, place))

    def scenarios_not_run(self) -> Iterator[Finding]:
        if self.model.scenarios:
            message = "it has no cases to train on, so no scenario was run"
            yield self._finding("warning", "untrained", ("scenarios",), message)

    def _failures(self, engine: Engine, place: int) -> Iterator[Finding]:
        scenario = self.model.scenarios[place]
        try:
            results = Results(
                WorkingMemory(engine, Answers.of_one(self.model.concepts, self.model.read(scenario.given)))
            )
        except ExpertError as error:
            yield self._finding("error", "scenario", ("scenarios", place), f"{scenario.name} fails: {error}")
            return
        for name, expected in scenario.expect.items():
            concept = self.model.concepts[name]
            value, origin = results.of(name).answer(0), results.of(name).origin[0]
            if same_answer(value, expected, tolerance(engine, concept)):
                continue
            message = f"{scenario.name} fails: `{name}` is {concept.say(value)}, not {concept.say(expected)}"
            help = f"it comes from `{origin.source}`" if origin else ""
            yield self._finding("error", "scenario", ("scenarios", place, "expect", name), message, help)

    def _dead(self, rule: str) -> Finding:
        message = f"rule `{rule}` can never fire"
        help = "no case meets all of its conditions"
        return self._finding("error", "never fires", ("rules", rule, KEY), message, help)

    def _shadowed(self, rule: str, name: str, earlier: list[str]) -> Finding:
        winners = listed(f"`{each}`" for each in earlier)
        message = f"rule `{rule}` is shadowed: wherever it would conclude `{name}`, {winners} decides first"
        help = "move it earlier, narrow the other, or remove it"
        return self._finding("error", "shadowed", ("rules", rule, KEY), message, help)

    def _gap(self, name: str, example: Example) -> Finding:
        message = f"there is a gap: in some cases no rule concludes `{name}`"
        help = f"{self._for_example(example)}; add a rule, or an `otherwise`"
        return self._finding("warning", "gap", ("concepts", name, KEY), message, help)

    def _for_example(self, example: Example) -> str:
        answers = ", ".join(f"{name} = {self.model.concepts[name].say(answer)}" for name, answer in example.items())
        return f"for example, {answers or 'any case'}"

    def _finding(self, severity: Severity, kind: str, where: Where, message: str, help: str = "") -> Finding:
        if help:
            message += f"\n  help: {help}"
        return Finding(severity, kind, self.source.point(self.source.span(where), message))
