"""Risk calibration: the sampled chance that a verdict will change, checked against held-out cases."""

import numpy as np

from ...cases.folds import Cases
from ...inference.consultation.sampling import class_posterior
from ...inference.engine import Engine
from ...inference.sameness import cost_of_change
from ...inference.working_memory import WorkingMemory
from ...knowledge.answers import Answers

STATES = 400  # half-told cases
STATES_A_CASE = 6  # at most
DRAWS = 12  # continuations of each
NEAR_THE_STOP = 0.15  # only states with a lower sampled risk count, since that is where the factor is used
PRIOR_CHANGES = 4.0  # the changes' worth of evidence that the factor is 1
LEAST_FACTOR, MOST_FACTOR = 0.7, 5  # stopping too soon does more harm than asking too much


def risk_factor(engine: Engine, cases: Cases, random: np.random.Generator) -> float:
    """How many times as often the verdicts of half-told cases really changed as the samples foretold."""
    model, answer_model = engine.model, engine.answer_model
    n = min(STATES, STATES_A_CASE * cases.n)
    names = [name for name in cases.columns if name in model.asked]
    whole = Answers(cases.columns, cases.n).only(names).take(np.resize(random.permutation(cases.n), n))
    told = dict(zip(names, random.random((len(names), n)) < random.random(n)))
    hidden = {name: (~told[name], model.concepts[name].marks.unknown) for name in names}
    early = WorkingMemory(engine, whole.changed(model.concepts, hidden), strict=False)

    cumulative = class_posterior(early, told).cumsum(1)
    classes = (cumulative[:, None, :-1] < random.random((n, DRAWS, 1))).sum(2).ravel()
    rows, drawn = np.arange(n).repeat(DRAWS), answer_model.draw_cells(names, classes, random)
    further = {name: (~told[name][rows], cells) for name, cells in drawn.items()}
    sampled = WorkingMemory(engine, early.answers.take(rows).changed(model.concepts, further), strict=False)
    foretold = (cost_of_change(early, rows, sampled, model.goals) > 0).reshape(n, DRAWS)
    real = cost_of_change(early, np.arange(n), WorkingMemory(engine, whole, strict=False), model.goals) > 0

    # Half of the draws choose the states and the other half foretell, or luck in the draws would pass for bias.
    near = foretold[:, : DRAWS // 2].mean(1) < NEAR_THE_STOP
    expected = foretold[near, DRAWS // 2 :].mean(1).sum()
    return float(np.clip((real[near].sum() + PRIOR_CHANGES) / (expected + PRIOR_CHANGES), LEAST_FACTOR, MOST_FACTOR))
