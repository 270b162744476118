"""Whether anything that could still be said would change a verdict: by trying everything, or by bounds."""

import math
from collections.abc import Collection, Sequence
from functools import reduce
from operator import or_

import numpy as np

from ..knowledge.concepts import Array, Concept, Number, Word
from .consultation.sampling import changes, telling_numbers
from .dependencies import Dependencies, Ends
from .engine import Engine
from .networks.bounds import holds
from .networks.completions import every_combination
from .working_memory import WorkingMemory

TRIED_UP_TO = 3000  # continuations


def ends_of(loose: Dependencies, goals: Sequence[str]) -> Ends:
    """For one case, as plain integers."""
    return Ends(*(bits.tolist()[0] for bits in reduce(or_, (loose.ends[goal] for goal in goals))))


def _everything(engine: Engine, concept: Concept) -> Array | None:
    """Answers that stand for all that could be said of a concept, "cannot say" included, if a few do."""
    if isinstance(concept, Number):
        if concept.name in engine.model.measured:
            return None
        numbers = telling_numbers(engine, concept)
        return np.r_[numbers if len(numbers) else (concept.range or (0, 0))[:1], np.nan]
    if isinstance(concept, Word):
        return np.arange(-1, len(concept.values), dtype=concept.dtype)
    if len(concept.values) > 10:
        return None
    return np.array([-1, *(cell for cell in range(1 << len(concept.values)) if cell.bit_count() >= concept.at_least)])


def mattering(run: WorkingMemory, open: Sequence[str], goals: Sequence[str]) -> list[str] | None:
    """Those of the open concepts that could change a verdict, or None if there are too many ways to try."""
    answers: list[Array] = []
    for name in open:
        if (found := _everything(run.engine, run.model.concepts[name])) is None:
            return None
        answers.append(found)
        if math.prod(map(len, answers)) > TRIED_UP_TO:
            return None
    sizes = list(map(len, answers))
    later = run.varied(
        {name: cells[picks] for name, cells, picks in zip(open, answers, every_combination(sizes))}, math.prod(sizes)
    )
    if not changes(run, later, goals, later.n, weighed=False).any():
        return []
    verdicts = [np.unique(later.verdicts(goal), return_inverse=True)[1].reshape(sizes, order="F") for goal in goals]
    return [name for axis, name in enumerate(open) if any(np.diff(each, axis=axis).any() for each in verdicts)]


def bounded(run: WorkingMemory, goals: Sequence[str], closed: Collection[str] = ()) -> tuple[str, ...]:
    """The unknown concepts that bounds cannot show to be harmless."""
    loose = Dependencies(run, closed, holds)
    return loose.names(int(ends_of(loose, goals).missing))


def guaranteed(run: WorkingMemory, goals: Sequence[str]) -> bool:
    open = bounded(run, goals)
    return not open or mattering(run, open, goals) == []
