"""Whether anything that could still be said would change a verdict: by trying everything, or by bounds."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from ..knowledge.concepts import Array, Concept, Number, Several
from ..knowledge.model import Model
from .answer_model import BATCH, telling_numbers
from .dependencies import Dependencies, Doubts
from .distinct import distinct, groups
from .networks.bounds import keeps_value
from .networks.completions import every_combination
from .sameness import changed
from .working_memory import WorkingMemory

TRIED_UP_TO = 3000  # continuations of one case
FIRST_TRIES = (4, 32)  # most cases that can change do so within a few, which spares trying all
MOST_SEVERAL = 10  # values, of which every set is tried


def _stand_ins(model: Model, concept: Concept) -> Array | None:
    """Answers that stand for all that could be said of a concept, if a few do. The first adds nothing."""
    cells: Array
    if isinstance(concept, Number):
        if concept.name in model.measured:
            return None
        cells = telling_numbers(model, concept)
        cells = cells if len(cells) else np.array([concept.bounds[0] if concept.range else 0.0])
    elif isinstance(concept, Several):
        if len(concept.values) > MOST_SEVERAL:
            return None
        cells = np.array([cell for cell in range(concept.every_value + 1) if cell.bit_count() >= concept.at_least])
    else:
        cells = concept.even_cells()
    return np.r_[concept.marks.unknown, cells].astype(concept.dtype)


class Continuations(NamedTuple):
    """Every way in which some questions could be answered, or not."""

    columns: dict[str, Array]
    sizes: list[int]

    @property
    def n(self) -> int:
        return math.prod(self.sizes)


def every_continuation(model: Model, names: Sequence[str]) -> Continuations | None:
    """None if there are too many to try."""
    answers: list[Array] = []
    for name in names:
        if (cells := _stand_ins(model, model.concepts[name])) is None:
            return None
        answers.append(cells)
        if math.prod(map(len, answers)) > TRIED_UP_TO:
            return None
    sizes = list(map(len, answers))
    picks = every_combination(sizes)
    return Continuations({name: cells[pick] for name, cells, pick in zip(names, answers, picks)}, sizes)


def unchangeable(dependencies: Dependencies, goal: str, rows: Array) -> Array:
    """Those of these cases whose verdict is the same in every continuation, where all of those can be tried."""
    memory, model = dependencies.memory, dependencies.model
    read = [model.concepts[name] for name in model.questions_for([goal])]
    columns = [np.nan_to_num(memory.answers.cells(each)[rows], nan=-math.inf) for each in read]
    _, alike = distinct(*columns, *(partial[rows] for partial in memory.answers.partial.values()))
    firsts = rows[np.unique(alike, return_index=True)[1]]  # cases with the same answers are tried once
    patterns, which = distinct(dependencies.of(goal).questions[firsts])
    kept = np.zeros(len(firsts), bool)
    for (pattern,), group in zip(patterns, groups(which)):
        if every := every_continuation(model, dependencies.names(pattern)):
            order = np.random.default_rng(0).permutation(every.n)
            for tries in np.split(order, [each for each in FIRST_TRIES if each < every.n]):
                group = group[~_change_in(memory, goal, firsts[group], every, tries)]
            kept[group] = True
    return rows[kept[alike]]


def _change_in(memory: WorkingMemory, goal: str, rows: Array, every: Continuations, tries: Array) -> Array:
    """For each row: whether any of these continuations changes its verdict."""
    found, step = np.zeros(len(rows), bool), max(BATCH // len(tries), 1)
    for start in range(0, len(rows), step):
        some = rows[start : start + step]
        further = {name: np.tile(cells[tries], len(some)) for name, cells in every.columns.items()}
        repeated = some.repeat(len(tries))
        differs = changed(memory, repeated, memory.continued(repeated, further), [goal])
        found[start : start + step] = differs.reshape(len(some), -1).any(1)
    return found


def of_one_case(dependencies: Dependencies, goals: Sequence[str]) -> Doubts:
    """As plain integers."""
    return Doubts(*(bits.tolist()[0] for bits in dependencies.of(*goals)))


class Trial:
    """One case, run with every continuation of some questions."""

    def __init__(self, memory: WorkingMemory, every: Continuations) -> None:
        self.memory, self.every, self.rows = memory, every, np.zeros(every.n, np.intp)
        self.later = memory.continued(self.rows, every.columns)

    def changing(self, goals: Sequence[str]) -> list[str]:
        """The questions that could change a verdict."""
        if not changed(self.memory, self.rows, self.later, goals).any():
            return []
        verdicts = (self.later.cells[goal] if (ranked := self.later.ranked(goal)) is None else ranked for goal in goals)
        return self.bearing_on(*(np.nan_to_num(each, nan=math.inf) for each in verdicts))

    def bearing_on(self, *columns: Array) -> list[str]:
        """The questions whose answers make a difference to any of these results."""
        results = distinct(*columns)[1].reshape(self.every.sizes, order="F")
        return [name for axis, name in enumerate(self.every.columns) if np.diff(results, axis=axis).any()]


def trial(memory: WorkingMemory, names: Sequence[str]) -> Trial | None:
    every = every_continuation(memory.model, names)
    return None if every is None else Trial(memory, every)


def unbounded(memory: WorkingMemory, goals: Sequence[str], closed: Collection[str] = ()) -> tuple[str, ...]:
    """The questions of one case that bounds cannot show to be harmless."""
    dependencies = Dependencies(memory, closed, keeps_value)
    return dependencies.names(int(of_one_case(dependencies, goals).questions))


def guaranteed(memory: WorkingMemory, goals: Sequence[str]) -> bool:
    """Whether one case's verdicts are sure to stay, whatever its unknown and partly known answers really are."""
    if not (names := unbounded(memory, goals)):
        return True
    tried = trial(memory, names)
    return tried is not None and not tried.changing(goals)
