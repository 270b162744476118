"""Consultations played from recorded cases: how many questions each certainty asks, and what it concludes."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ...cases.folds import Cases
from ...inference.consultation.dialogue import Consultation
from ...inference.engine import Engine
from ...inference.results import Results
from ...inference.working_memory import WorkingMemory
from ...knowledge.answers import Answers
from ...knowledge.concepts import Array, Cell


@dataclass
class _Node:
    """A point in the tree of consultations. Cases that begin alike share it."""

    question: str | None
    goes_on: list[bool]  # at each certainty
    verdict: Cell
    children: dict[str, "_Node"] = field(default_factory=dict)  # by the answer as text, since NaN equals no key


def replay(engine: Engine, cases: Cases, goal: str, certainties: Sequence[float]) -> tuple[Array, Array]:
    """(cases, certainties): the number of questions asked, and the verdict's cell. A blank is "cannot say"."""
    concepts = engine.model.concepts

    def node_after(answers: dict[str, Cell], going: Sequence[bool]) -> _Node:
        memory = WorkingMemory(engine, Answers.of_one(concepts, answers))
        consultation = Consultation(Results(memory), answers, [goal])
        candidates = [consultation.worth_asking(certainty) if on else [] for certainty, on in zip(certainties, going)]
        widest = max(candidates, key=len)
        question = consultation.best(widest).question.name if widest else None
        return _Node(question, goes_on=list(map(bool, candidates)), verdict=memory.cells[goal][0])

    root = node_after({}, [True for _ in certainties])
    asked = np.zeros((cases.n, len(certainties)), int)
    verdicts = np.full(asked.shape, root.verdict, concepts[goal].dtype)
    for row in range(cases.n):
        node = root
        answers: dict[str, Cell] = {}
        while node.question:
            answers[node.question] = cases.answers.of_case(concepts[node.question], row)
            branch = str(answers[node.question])
            if branch not in node.children:
                node.children[branch] = node_after(answers, node.goes_on)
            child = node.children[branch]
            asked[row, node.goes_on] = len(answers)
            verdicts[row, node.goes_on] = child.verdict
            node = child
    return asked, verdicts
