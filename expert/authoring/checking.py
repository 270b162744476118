"""What is wrong with a knowledge base that its language allows: dead rules, gaps, clashes and failing scenarios."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np

from ..cases.folds import Cases
from ..cases.table import Table
from ..inference.consultation.sampling import tolerance
from ..inference.distinct import places
from ..inference.engine import Engine
from ..inference.verdicts import Decision
from ..inference.working_memory import WorkingMemory
from ..knowledge.concepts import Answer, Concept
from ..knowledge.errors import ExpertError
from ..knowledge.model import Model, Step
from ..knowledge.words import count, listed
from ..language.source import KEY, Source, Where
from .coverage import Coverage


@dataclass(frozen=True)
class Finding:
    severity: Literal["error", "warning"]
    kind: str
    message: str  # with its file, line and column


@dataclass(frozen=True)
class Checkup:
    findings: tuple[Finding, ...]
    scenarios: int = 0  # how many passed

    @property
    def ok(self) -> bool:
        return all(each.severity != "error" for each in self.findings)

    def to_dict(self) -> dict[str, Any]:
        return {"ok": self.ok, "findings": list(map(asdict, self.findings)), "scenarios_passed": self.scenarios}


class Checker:
    def __init__(self, source: Source, model: Model) -> None:
        self.source, self.model = source, model

    def found(self, severity: Any, kind: str, where: Where, message: str, help: str = "") -> Finding:
        return Finding(
            severity, kind, self.source.point(self.source.span(where), message + f"\n  help: {help}" * bool(help))
        )

    def example(self, case: dict[str, Answer]) -> str:
        return "for example, " + (
            ", ".join(f"{name} = {self.model.concepts[name].say(answer)}" for name, answer in case.items())
            or "any case"
        )

    def rules(self, whole: bool) -> Iterator[Finding]:
        """Where the source is not `whole`, a broken rule might fill a gap or feed another, so only each rule's own
        text counts.
        """
        for name in self.model.rules_for:
            coverage = Coverage(self.model, name, whole)
            for rule in coverage.never:
                yield self.found(
                    "error",
                    "never fires",
                    ("rules", rule, KEY),
                    f"rule `{rule}` can never fire",
                    "no case meets all of its conditions",
                )
            for rule, earlier in coverage.shadowed.items():
                message = (
                    f"rule `{rule}` is shadowed: wherever it would conclude `{name}`, "
                    f"{listed(f'`{each}`' for each in earlier)} decides first"
                )
                yield self.found(
                    "error",
                    "shadowed",
                    ("rules", rule, KEY),
                    message,
                    "move it earlier, narrow the other, or remove it",
                )
            for (first, second), case in coverage.overlaps.items():
                message = f"rules `{first}` and `{second}` overlap and disagree on `{name}`; `{first}` wins"
                yield self.found("warning", "overlap", ("rules", second, KEY), message, self.example(case))
            if whole and coverage.gap is not None:
                help = f"{self.example(coverage.gap)}; add a rule, or an `otherwise`"
                yield self.found(
                    "warning",
                    "gap",
                    ("concepts", name, KEY),
                    f"there is a gap: in some cases no rule concludes `{name}`",
                    help,
                )

    def unused(self) -> Iterator[Finding]:
        used = self.model.upstream(map(Step, self.model.goals))
        for name in (name for name in self.model.concepts if Step(name) not in used):
            yield self.found(
                "warning",
                "unused",
                ("concepts", name, KEY),
                f"`{name}` is unused: no goal depends on it",
                "use it, or remove it",
            )

    def contradictions(self, engine: Engine, table: Table, cases: Cases) -> Iterator[Finding]:
        run = WorkingMemory(
            engine, {name: cells for name, cells in cases.columns.items() if name in self.model.asked}, cases.n
        )
        for name, rulings in ((name, each) for name, each in run.rulings.items() if name in cases.columns):
            concept, book, truth = self.model.concepts[name], rulings.book, cases.columns[name]
            has, against = concept.bits(truth) if concept.values else np.empty(0), dict[str, list[int]]()
            for which, (standing, ruling) in enumerate(zip(rulings.standings, rulings.each)):
                rows = np.flatnonzero(
                    (rulings.which == which) & concept.known(truth) & (run.cells[name] != concept.marks.inapplicable)
                )
                for clause in (
                    book.clauses[at]
                    for at in places(ruling.fired | book.split(standing)[0] & ~book.firm & ~book.strong)
                ):
                    said = clause.conclusion
                    if said.value is None:
                        wrong = ~np.isclose(truth[rows], run.cells[name][rows], rtol=1e-6, atol=concept.tolerance or 0)
                    else:
                        wrong = (has[rows, said.value] == said.veto) & (
                            not clause.chances
                        )  # a rule on a chance is a policy
                    against.setdefault(clause.rule.name, []).extend(rows[wrong].tolist())
            for rule, found in ((rule, sorted(set(found))) for rule, found in against.items() if found):
                message = f"rule `{rule}` is contradicted by {count(len(found), 'case')} of {table.origin}"
                help = (
                    f"see {'rows' if found[1:] else 'row'} {listed((table.rows[row] for row in found), most=8)}; "
                    "mend them, or make the rule part of a `theory`"
                )
                yield self.found("error", "contradicted", ("rules", rule, KEY), message, help)

    def scenarios(self, engine: Engine) -> Iterator[list[Finding]]:
        """The failures of each scenario."""
        for place, scenario in enumerate(self.model.scenarios):
            try:
                decision = Decision(engine, engine.read(scenario.given))
            except ExpertError as error:
                yield [self.found("error", "scenario", ("scenarios", place), f"{scenario.name} fails: {error}")]
                continue
            failures = []
            for name, expected in scenario.expect.items():
                concept, verdict = self.model.concepts[name], decision[name]
                if not _meets(engine, concept, verdict.value, expected):
                    message = (
                        f"{scenario.name} fails: `{name}` is {concept.say(verdict.value)}, not {concept.say(expected)}"
                    )
                    failures.append(
                        self.found(
                            "error",
                            "scenario",
                            ("scenarios", place, "expect", name),
                            message,
                            f"it comes from `{verdict.source}`" * bool(verdict.source),
                        )
                    )
            yield failures


def _meets(engine: Engine, concept: Concept, value: Answer, expected: Answer) -> bool:
    if isinstance(value, float) and isinstance(expected, float):
        return abs(value - expected) <= max(tolerance(engine, concept), 1e-6 * abs(expected))
    return (
        set(value) == set(expected) if isinstance(value, tuple) and isinstance(expected, tuple) else value == expected
    )
