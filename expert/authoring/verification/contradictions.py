"""The recorded cases whose outcome is not what a firm rule says."""

from collections.abc import Iterator

import numpy as np

from ...cases.folds import Cases
from ...inference.distinct import places
from ...inference.engine import Engine
from ...inference.rules.rulebook import Clause
from ...inference.working_memory import WorkingMemory
from ...knowledge.concepts import Array, Concept

ROUNDING = 1e-6  # the relative gap between a recorded number and a calculated one that is no disagreement


def contradictions(engine: Engine, cases: Cases) -> Iterator[tuple[str, list[int]]]:
    """Each rule that is contradicted on a concept, with the rows of those cases."""
    answers = {name: cells for name, cells in cases.columns.items() if name in engine.model.asked}
    memory = WorkingMemory(engine, answers, cases.n)
    for name in memory.rulings:
        if name not in cases.columns:
            continue
        concept = engine.model.concepts[name]
        recorded = cases.columns[name]
        concluded = memory.cells[name]
        comparable = concept.known(recorded) & (concluded != concept.marks.inapplicable)
        against: dict[str, set[int]] = {}
        for clause, in_effect in _firm_clauses_in_effect(memory, name):
            rows = np.flatnonzero(in_effect & comparable)
            wrong = _contradicts(clause, concept, recorded[rows], concluded[rows])
            against.setdefault(clause.rule.name, set()).update(rows[wrong].tolist())
        for rule, found in against.items():
            if found:
                yield rule, sorted(found)


def _firm_clauses_in_effect(memory: WorkingMemory, name: str) -> Iterator[tuple[Clause, Array]]:
    """The clauses that fired and the vetoes that held, each with a mask of cases in which it did."""
    book = memory.engine.rulebooks[name]
    rulings = memory.rulings[name]
    for outcome, (standing, ruling) in enumerate(zip(rulings.standings, rulings.each)):
        holding, _ = book.split(standing)
        vetoes = holding & ~book.firm & ~book.strong
        cases = rulings.which == outcome
        for place in places(ruling.fired | vetoes):
            yield book.clauses[place], cases


def _contradicts(clause: Clause, concept: Concept, recorded: Array, concluded: Array) -> Array:
    conclusion = clause.conclusion
    if conclusion.value is None:
        return ~np.isclose(recorded, concluded, rtol=ROUNDING, atol=concept.tolerance or 0)
    if clause.chances:  # a rule on a chance is a policy, which no single outcome refutes
        return np.zeros(len(recorded), bool)
    has_value = concept.bits(recorded)[:, conclusion.value]
    return has_value if conclusion.veto else ~has_value
