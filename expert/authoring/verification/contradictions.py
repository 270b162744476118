"""The recorded cases whose outcome is not what a firm rule says."""

from collections.abc import Iterator

import numpy as np

from ...cases.folds import Cases
from ...inference.distinct import places
from ...inference.engine import Engine
from ...inference.rules.clauses import Clause
from ...inference.sameness import AS_SHOWN, same_cells
from ...inference.working_memory import WorkingMemory
from ...knowledge.concepts import Array, Concept


def contradictions(engine: Engine, cases: Cases) -> Iterator[tuple[str, list[int]]]:
    """Each rule that is contradicted on a concept, with the rows of those cases."""
    memory = WorkingMemory(engine, cases.answers)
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
    for outcome, ruling in enumerate(rulings.each):
        cases = rulings.which == outcome
        for place in places(ruling.fired | ruling.vetoes):
            yield book.clauses[place], cases


def _contradicts(clause: Clause, concept: Concept, recorded: Array, concluded: Array) -> Array:
    conclusion = clause.conclusion
    if conclusion.value is None:
        return concept.known(concluded) & ~same_cells(concept, recorded, concluded, concept.tolerance or 0, AS_SHOWN)
    if clause.chances:  # a rule on a chance is a policy, which no single outcome refutes
        return np.zeros(len(recorded), bool)
    has_value = concept.bits(recorded)[:, conclusion.value]
    return has_value if conclusion.veto else ~has_value
