"""Consultations played from recorded cases: how many questions each certainty asks, and what it concludes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..cases.folds import Cases
from ..inference.consultation.dialogue import Consultation
from ..inference.consultation.sampling import Sampler
from ..inference.engine import Engine
from ..knowledge.concepts import Array, Cell


@dataclass
class _Stage:
    """A point in a consultation. Cases that begin alike share it."""

    question: str | None
    goes_on: list[bool]  # at each certainty
    verdict: Cell
    after: dict[Any, "_Stage"] = field(default_factory=dict)


def replay(engine: Engine, cases: Cases, goal: str, certainties: Sequence[float]) -> tuple[Array, Array]:
    """(cases, certainties): the number of questions asked, and the verdict's cell. A blank is "cannot say"."""
    sampler, concepts = Sampler(engine), engine.model.concepts

    def stage(told: dict[str, Cell], going: Sequence[bool]) -> _Stage:
        consultation = Consultation(sampler, told, [goal])
        names = [consultation.worth_asking(certainty) if on else [] for certainty, on in zip(certainties, going)]
        question = consultation.best(max(names, key=len))[0].name if any(names) else None
        return _Stage(question, list(map(bool, names)), consultation.run.cells[goal][0])

    first = stage({}, [True] * len(certainties))
    asked, verdicts = (
        np.zeros((cases.n, len(certainties)), int),
        np.full((cases.n, len(certainties)), first.verdict, concepts[goal].dtype),
    )
    for row in range(cases.n):
        now, told = first, {}
        while name := now.question:
            told[name] = (
                cases.columns[name][row : row + 1].tolist()[0]
                if name in cases.columns
                else concepts[name].marks.unknown
            )
            if (key := str(told[name])) not in now.after:
                now.after[key] = stage(told, now.goes_on)
            asked[row, now.goes_on], verdicts[row, now.goes_on] = len(told), now.after[key].verdict
            now = now.after[key]
    return asked, verdicts
