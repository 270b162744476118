"""Checking the sampled chance that a verdict will change against held-out cases."""

import numpy as np

from ...cases.folds import Cases
from ...inference.consultation.sampling import Sampler, changes
from ...inference.engine import Engine
from ...inference.working_memory import WorkingMemory

STATES = 400
DRAWS = 12
NEAR_THE_STOP = 0.15
TRUSTED = 4.0  # the changes' worth of evidence that the factor starts from


def caution(engine: Engine, cases: Cases, random: np.random.Generator) -> float:
    """How many times as often the verdicts of half-told cases really changed as the samples foretold."""
    model, sampler = engine.model, Sampler(engine)
    rows = np.resize(random.permutation(cases.n), min(STATES, 6 * cases.n))
    whole = {name: cells[rows] for name, cells in cases.columns.items() if name in model.asked}
    told = random.random((len(whole), len(rows))) < random.random(len(rows))
    part = {
        name: np.where(keep, cells, model.concepts[name].marks.unknown)
        for (name, cells), keep in zip(whole.items(), told)
    }
    early = WorkingMemory(engine, part, len(rows), strict=False)
    shares = sampler.kinds(early, dict(zip(whole, told)))
    kinds = (shares.cumsum(1)[:, None, :-1] < random.random((len(rows), DRAWS, 1))).sum(2).ravel()
    drawn = sampler.cells(
        sampler.picks(list(whole), kinds, random.integers(sampler.grain, size=(len(whole), len(kinds))))
    )
    supposed = {
        name: np.where(np.repeat(keep, DRAWS), np.repeat(part[name], DRAWS), drawn[name])
        for name, keep in zip(whole, told)
    }
    later = (
        changes(early, WorkingMemory(engine, supposed, len(kinds), strict=False), model.goals, DRAWS).reshape(-1, DRAWS)
        > 0
    )
    real = changes(early, WorkingMemory(engine, whole, len(rows), strict=False), model.goals, 1) > 0
    # Half of the draws choose the states and the other half foretell, or luck in the draws would pass for bias.
    near = later[:, : DRAWS // 2].mean(1) < NEAR_THE_STOP
    return float(np.clip((real[near].sum() + TRUSTED) / (later[near, DRAWS // 2 :].mean(1).sum() + TRUSTED), 0.7, 5))
