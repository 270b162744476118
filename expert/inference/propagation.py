"""The chance of each value of a goal, with the doubt about every earlier conclusion propagated to it."""

from collections.abc import Iterator

import numpy as np

from ..knowledge.concepts import Array, Concept, Number, Several, Word
from ..knowledge.model import Step
from .familiarity import trust
from .working_memory import WorkingMemory

# A number's error is taken to be this many mean errors up a quarter of the time, and as often down. For a normal
# error, that has the right spread.
ERROR_REACH, ERROR_WEIGHT = 1.6, 0.25
_TINY = 1e-12  # a divisor that stands for 0

Variants = list[tuple[Array, Array]]  # other cells that a conclusion might have, each with its chance


def own_chances(memory: WorkingMemory, name: str, calibrated: bool = True) -> Array:
    """(cases, values), taking all that the concept rests on as true. NaN where the chances are not known."""
    concept, scores = memory.model.concepts[name], memory.scores.get(name)
    if scores is None:
        return concept.bits(memory.cells[name]).astype(float)
    chances = memory.chances(name) if scores.calibrated or not calibrated else None
    if chances is None:
        as_concluded = concept.bits(memory.cells[name]).astype(float)
        chances = np.full_like(as_concluded, np.nan) if calibrated else as_concluded
    return memory.overruled(name, chances)


def trust_in_network(memory: WorkingMemory, name: str) -> Array | float:
    """(cases,): under 1 where a network's verdict stands, and the case is unlike the past ones that got it."""
    if (familiarity := memory.engine.training.familiarities.get(name)) is None:
        return 1.0
    return np.where(memory.ruled(name), 1, trust(familiarity, memory.model.concepts, memory.cells, memory.cells[name]))


def chance_of_value(concept: Concept, cells: Array, chances: Array) -> Array:
    had = concept.bits(cells)
    if isinstance(concept, Several):
        return np.where(had, chances, 1 - chances).prod(1)
    return np.einsum("cv,cv->c", chances, had)  # the sum over values, with no table of products


def chances(memory: WorkingMemory, goal: str) -> Array:
    """Each doubtful conclusion is varied by itself, and what it takes from the verdict goes to the other values."""
    concept, own = memory.model.concepts[goal], own_chances(memory, goal)
    had, result = concept.bits(memory.cells[goal]), own
    doubtful = [name for name in memory.scores if name != goal]
    upstream = memory.model.upstream([Step(goal)]) if doubtful else set()
    for name in (name for name in doubtful if Step(name) in upstream):
        for variants in _variants(memory, name, goal):
            shift = np.zeros_like(own)
            for cells, weight in variants:
                change = own_chances(memory.supposing(name, cells), goal) - own
                shift += np.where((change != 0) & (weight[:, None] != 0), change * weight[:, None], 0)
            result = _weakened(concept, result, own, had, shift)
    known = concept.known(memory.cells[goal])
    return result if known.all() else np.where(known[:, None], result, np.nan)


def _weakened(concept: Concept, chances: Array, own: Array, had: Array, shift: Array) -> Array:
    """The chances, less the share that a shift takes from the verdict's own. No doubt makes a verdict surer."""
    if isinstance(concept, Several):
        return np.clip(chances + np.where(had, np.minimum(shift, 0), np.maximum(shift, 0)), 0, 1)
    taken = -np.minimum((shift * had).sum(1, keepdims=True), 0)
    lost = (chances * had).sum(1, keepdims=True) * taken / np.maximum((own * had).sum(1, keepdims=True), _TINY)
    gains = np.maximum(shift, 0) / np.maximum(abs(shift).sum(1, keepdims=True) / 2, _TINY)
    gains /= np.maximum((gains * ~had).sum(1, keepdims=True), 1)
    return chances + lost * np.where(had, -1, gains)


def _variants(memory: WorkingMemory, name: str, goal: str) -> Iterator[Variants]:
    """One list for each way in which a conclusion can be wrong."""
    concept, cells = memory.model.concepts[name], memory.cells[name]
    if isinstance(concept, Number):
        yield _other_numbers(memory, name, goal)
        return
    known, own, values = concept.known(cells), own_chances(memory, name), range(len(concept.values))
    if isinstance(concept, Word):
        own = own + np.reshape(1 - trust_in_network(memory, name), (-1, 1)) * (1 / len(values) - own)
        yield [(np.where(known, value, cells), np.where(known, own[:, value], 0)) for value in values]
        return
    wrong = np.where(concept.bits(cells), 1 - own, own)
    for value in values:
        yield [(np.where(known, cells ^ (1 << value), cells), np.where(known, wrong[:, value], 0))]


def _other_numbers(memory: WorkingMemory, name: str, goal: str) -> Variants:
    """A network that reads a number is calibrated for its usual error. A rule's reliance on it has no known chance."""
    report = memory.engine.training.reports.get(memory.scores[name].source)
    error = report.held_out.get(name) if report else None
    incalculable = ~memory.ruled(name) & (memory.ruled(goal) | (error is None))
    weight = np.where(incalculable, np.nan, np.where(memory.ruled(name), 0, ERROR_WEIGHT))
    variants = [(np.full(memory.n, np.nan), np.where(incalculable, np.nan, 0))]
    if error is not None:
        variants += [(memory.cells[name] + side * ERROR_REACH * error, weight) for side in (-1, 1)]
    return variants
