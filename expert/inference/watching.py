"""Watched values: those whose chance matters, though they are seldom the likeliest."""

from ..knowledge.concepts import Word
from ..knowledge.weights import LEAST_CASES_TO_CALIBRATE
from .engine import Engine

RARE_SHARE = 0.1  # of the cases; the rarer of two values is watched below it


def usual_share(engine: Engine, goal: str, value: int) -> float | None:
    """The share of the past cases that had a value. None where they do not record the goal."""
    tally = engine.training.tallies.get(goal)
    if tally is None or not tally.counts.any():
        return None
    return float(tally.counts[value] / tally.counts.sum())


def watched(engine: Engine, goal: str) -> tuple[int, ...]:
    """Those that the author names; else the rarer of two values, if it is rare and has a calibrated chance."""
    concept = engine.model.concepts[goal]
    if concept.watch is not None:
        return concept.watch
    if not isinstance(concept, Word) or len(concept.values) != 2 or goal not in engine.model.goals:
        return ()
    if engine.training.cases < LEAST_CASES_TO_CALIBRATE:
        return ()
    shares = {value: usual_share(engine, goal, value) for value in range(len(concept.values))}
    return tuple(value for value, share in shares.items() if share is not None and 0 < share < RARE_SHARE)
