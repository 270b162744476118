"""The chance of each value of a goal, with the doubt about every conclusion on the way to it."""

from collections.abc import Iterator

import numpy as np

from ..knowledge.concepts import Array, Concept, Number, Several, Word
from ..knowledge.model import Step
from .working_memory import WorkingMemory


def own_chances(run: WorkingMemory, name: str, calibrated: bool = True) -> Array:
    """(cases, values), taking all that the concept rests on as true. NaN where the chances are not known."""
    concept, leaning = run.model.concepts[name], run.leanings.get(name)
    if leaning is None:
        return concept.bits(run.cells[name]).astype(float)
    known = leaning.chances is not None and (leaning.calibrated or not calibrated)
    unsure = np.nan if calibrated else concept.bits(run.cells[name])
    return run.overruled(name, leaning.chances if known else np.full((run.n, len(concept.values)), unsure, float))  # type: ignore[arg-type]


def chance_of_value(concept: Concept, cells: Array, chances: Array) -> Array:
    had = concept.bits(cells)
    return (chances * had).sum(1) if isinstance(concept, Word) else np.where(had, chances, 1 - chances).prod(1)


def chances(run: WorkingMemory, goal: str) -> Array:
    """Each doubtful conclusion is varied by itself, and what it takes from the verdict goes to the other values."""
    concept, own = run.model.concepts[goal], own_chances(run, goal)
    had, result = concept.bits(run.cells[goal]), own
    for name in (name for name in run.leanings if name != goal and Step(name) in run.model.upstream([Step(goal)])):
        for variants in _variants(run, name, goal):
            shift = np.zeros_like(own)
            for cells, weight in variants:
                change = own_chances(run.supposing(name, cells), goal) - own
                shift += np.where((change != 0) & (weight[:, None] != 0), change * weight[:, None], 0)
            if isinstance(concept, Several):
                result = np.clip(result + np.where(had, np.minimum(shift, 0), np.maximum(shift, 0)), 0, 1)
            else:
                loss = -np.minimum((shift * had).sum(1, keepdims=True), 0) / np.maximum(
                    (own * had).sum(1, keepdims=True), 1e-12
                )
                gains = np.maximum(shift, 0) / np.maximum(abs(shift).sum(1, keepdims=True) / 2, 1e-12)
                lost = (result * had).sum(1, keepdims=True) * loss
                result = result + lost * np.where(had, -1, gains / np.maximum((gains * ~had).sum(1, keepdims=True), 1))
    return np.where(concept.known(run.cells[goal])[:, None], result, np.nan)


def _variants(run: WorkingMemory, name: str, goal: str) -> Iterator[list[tuple[Array, Array]]]:
    """For each way that a conclusion can be wrong: the other cells that it might have, with their chances."""
    concept, cells = run.model.concepts[name], run.cells[name]
    known = concept.known(cells)
    if isinstance(concept, Number):
        # A network that reads a number is calibrated for its usual error. A rule's reliance on it has no known chance.
        account = run.engine.training.reports.get(run.leanings[name].source)
        error = account.held_out.get(name) if account else None
        weight = np.where(run.ruled(name), 0, np.where(run.ruled(goal) | (error is None), np.nan, 0.25))
        steps = (-1.6 * error, 1.6 * error) if error is not None else ()
        far = [(np.full(run.n, np.nan), np.where(np.isnan(weight), np.nan, 0))]
        yield [*far, *((cells + step, weight) for step in steps)]
        return
    own = own_chances(run, name)
    if isinstance(concept, Word):
        yield [
            (np.where(known, value, cells), np.where(known, own[:, value], 0)) for value in range(len(concept.values))
        ]
        return
    wrong = np.where(concept.bits(cells), 1 - own, own)
    for value in range(len(concept.values)):
        yield [(np.where(known, cells ^ (1 << value), cells), np.where(known, wrong[:, value], 0))]
