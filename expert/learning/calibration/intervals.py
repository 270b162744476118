"""Conformal prediction intervals for a network's numbers, from its out-of-fold errors.

The held-out cases are run as they are, and again with answers hidden. They are grouped by their ignorance, which
`inference/intervals.py` defines, and each group gets its own quantiles (Mondrian conformal prediction).
"""

import math
from typing import NamedTuple

import numpy as np

from ...inference.facts import Facts, undecided
from ...knowledge.concepts import Array, Number
from ...knowledge.weights import LEAST_CASES_TO_CALIBRATE, ErrorQuantiles
from ..ensemble import dropout
from ..imputation import imputations
from ..out_of_fold import OutOfFold
from ..replays import turns
from ..task import Task

TAIL = 0.05  # of the truths, on each side of an interval
MOST_CASES = 3000  # their quantiles hold a share to about half a point
MOST_REPLAYED = 500  # cases, since a replay costs far more than a pass through the network
RANDOM_COPIES = 6000  # with answers hidden at random, over all the cases
CONSULTED_COPIES = 2000  # with a consultation's few answers
MOST_COPIES = 24  # of one case, of either kind; more would tell little that is new
# The shares of the copies at which one group ends and the next begins. Errors change fastest at the two ends.
GROUP_ENDS = (0.06, 0.14, 0.25, 0.4, 0.55, 0.7, 0.82, 0.92)
LEAST_GROUP = 100  # copies, so that five lie in each tail
EVEN_IMPORTANCE = 0.1  # is shared by all the inputs: one that adds nothing to the others may still tell much by itself
GROWTHS = (0.0, 0.3, 0.6, 0.8, 0.95)  # the shares of a typical margin that may be in proportion to the amount
LEAST_GAIN = 0.02  # of the quantile loss; a growth that gains less is taken for chance
CHANCE_GAIN = 5  # over the number of cases, is added to that: the best of several growths fits a few cases by luck
ORIGIN_TAIL = 0.02  # of the amounts, that may lie nearer to 0 than the origin does
STORED_DIGITS = 3  # so that no case's own error can be read back


class _Copies(NamedTuple):
    """The held-out cases as they are, and then copies of them with answers hidden."""

    cases: Array  # places among the task's cases
    whole: Array  # (copies,): the place of the copy that has the same case as it is
    lacking: Array  # (copies, inputs)
    amounts: dict[str, Array]  # by goal, out of fold


class _Errors(NamedTuple):
    cases: Array
    errors: Array  # the truth less the amount
    sizes: Array  # the amount's distance from the origin

    def take(self, rows: Array) -> "_Errors":
        return _Errors(*(column[rows] for column in self))


def learn_error_quantiles(task: Task, network: OutOfFold, facts: Facts, rows: Array) -> dict[str, ErrorQuantiles]:
    """For each number that has enough held-out cases. `rows` are the task's cases among those of `facts`.

    A classic method gets none: its fold models, and its mean over each copy's completions, would cost many trainings.
    """
    goals = [each for each in task.outputs if isinstance(each, Number)]
    if not (goals and task.network.own_recipe and network.fold_models and task.has_answers):
        return {}
    held_out = np.concatenate([test for _, test in task.folds])
    if len(held_out) < LEAST_CASES_TO_CALIBRATE:
        return {}
    copies = _copies(task, network, facts, rows, task.random.permutation(held_out)[:MOST_CASES])
    return {goal.name: found for goal in goals if (found := _error_quantiles(task, goal, copies))}


def _copies(task: Task, network: OutOfFold, facts: Facts, rows: Array, held_out: Array) -> _Copies:
    inputs, every = len(task.inputs), np.arange(len(held_out))
    at_random = np.resize(every, min(RANDOM_COPIES, MOST_COPIES * len(every)))
    consulted = np.resize(every[:MOST_REPLAYED], min(CONSULTED_COPIES, MOST_COPIES * len(every)))
    replayed = _turns(task, held_out[:MOST_REPLAYED])
    shown = np.vstack(
        [
            np.ones((len(every), inputs), bool),
            dropout.at_random(len(at_random), inputs, task.random).kept,
            dropout.as_consulted(len(consulted), inputs, task.random).known(replayed[consulted]),
        ]
    )
    whole = np.concatenate([every, at_random, consulted])
    own_rows = rows[held_out[whole]]
    columns = {each.name: facts[each.name][own_rows] for each in (*network.network.required, *task.inputs)}
    required = {each.name for each in network.network.required}
    for concept, is_shown in zip(task.inputs, shown.T):
        if concept.name not in required:
            cells = columns[concept.name]
            columns[concept.name] = np.where(concept.known(cells) & ~is_shown, concept.marks.unknown, cells)
    lacking = np.column_stack([undecided(each, columns[each.name]) for each in task.inputs])
    outputs = network.run(columns, own_rows)  # type: ignore[arg-type]
    amounts = {each.name: outputs[each.name].cells() for each in task.outputs if isinstance(each, Number)}
    return _Copies(held_out[whole], whole, lacking, amounts)


def _turns(task: Task, cases: Array) -> Array:
    """(cases, inputs): when a consultation would get each answer."""
    filled = imputations(task, draws=1)
    columns = {name: cells[cases] for name, cells in filled.columns.items()}
    return turns(task, filled._replace(columns=columns, origins=cases))


def _error_quantiles(task: Task, goal: Number, copies: _Copies) -> ErrorQuantiles | None:
    labels = task.cases.columns[goal.name]
    amounts, truth = copies.amounts[goal.name], labels[copies.cases]
    usable = goal.known(truth) & goal.known(amounts)
    if goal.name in task.rule_premises:
        usable &= ~task.rule_premises[goal.name][copies.cases].any(1)
    as_they_are = np.flatnonzero(usable & (copies.whole == np.arange(len(amounts))))
    if len(as_they_are) < LEAST_CASES_TO_CALIBRATE:
        return None
    rows = np.flatnonzero(usable & np.isin(copies.whole, as_they_are))

    origin = _origin(amounts[as_they_are])
    errors = _Errors(copies.cases[rows], truth[rows] - amounts[rows], abs(amounts[rows] - origin))
    lacking = copies.lacking[rows]
    has_gaps = lacking.any(1)
    complete = np.flatnonzero(~has_gaps & (copies.whole[rows] == rows))
    shifts = abs(amounts[rows] - amounts[copies.whole[rows]])
    importances = _importances((lacking & ~copies.lacking[copies.whole[rows]])[has_gaps], shifts[has_gaps])
    ignorance = lacking @ importances
    groups = _groups(np.flatnonzero(has_gaps), ignorance) or [complete]
    if len(complete) < LEAST_CASES_TO_CALIBRATE - 1:  # a wild one may have gone; else the nearly complete stand in
        complete = np.union1d(complete, groups[0])
    return ErrorQuantiles(
        importances=importances,
        origin=origin,
        complete=_lines(errors.take(complete)),
        levels=np.array([np.median(ignorance[group]) for group in groups]),
        by_ignorance=np.array([_lines(errors.take(group)) for group in groups]),
        never_negative=bool((labels[goal.known(labels)] >= 0).all()),
    )


def _origin(amounts: Array) -> float:
    """What errors grow from: the usual amount that is nearest to 0, rounded by the spread of the amounts."""
    low, high = np.quantile(amounts, [ORIGIN_TAIL, 1 - ORIGIN_TAIL])
    spread = float(np.median(amounts) - low) or float(high - low)
    return round(float(np.clip(0, low, high)), 1 - math.floor(math.log10(spread))) if spread else 0.0


def _importances(hidden: Array, shifts: Array) -> Array:
    """(inputs,), which sum to 1: how far hiding each moves the amount, by least squares. No label has a part in it."""
    copies, inputs = hidden.shape
    slopes = np.zeros(inputs)
    if copies:
        centred = hidden.astype(np.float32) - hidden.mean(0, dtype=np.float32)
        inverse = np.linalg.inv(centred.T @ centred + np.eye(inputs))  # with a ridge, for an input that is never hidden
        scaled = (shifts / (shifts.max() or 1)).astype(np.float32)
        slopes = inverse @ (centred.T @ scaled)
        # Among many idle inputs, slopes that are only noise would outweigh the few that matter. The bar is Donoho
        # and Johnstone's universal threshold.
        noise = np.std(scaled - centred @ slopes.astype(np.float32)) * np.sqrt(inverse.diagonal())
        slopes[slopes < noise * math.sqrt(2 * math.log(inputs))] = 0
    shares = slopes / slopes.sum() if slopes.any() else np.full(inputs, 1 / inputs)
    return _rounded((1 - EVEN_IMPORTANCE) * shares + EVEN_IMPORTANCE / inputs)


def _groups(rows: Array, ignorance: Array) -> list[Array]:
    """The rows in groups of like ignorance, from the least. Rows that are equal in it stay together."""
    if not len(rows):
        return []
    rows = rows[np.argsort(ignorance[rows], kind="stable")]
    ascending = ignorance[rows]
    limits = np.quantile(ascending, GROUP_ENDS, method="lower")
    # A level that many rows share is cut off on both sides.
    cuts = np.union1d(np.searchsorted(ascending, limits, "left"), np.searchsorted(ascending, limits, "right"))
    # Even one answer may tell much, so the rows with the fewest stand apart if they are enough.
    last = int(np.searchsorted(ascending, ascending[-1]))
    last = last if min(last, len(rows) - last) >= LEAST_GROUP else len(rows)
    starts = [0]
    for cut in cuts.tolist():
        if min(cut - starts[-1], last - cut) >= LEAST_GROUP:
            starts.append(cut)
    return [group for group in np.split(rows, [*starts[1:], last]) if len(group)]


def _lines(group: _Errors) -> Array:
    """(2, 2): the margins below and above, each as an intercept and a slope on the size of the amount."""
    cases = len(np.unique(group.cases))
    # The conformal rank goes by the cases, not by their copies. It is never so high that the one worst case decides.
    level = min((1 - TAIL) * (cases + 1), cases - 1) / cases
    least_gain = LEAST_GAIN + CHANCE_GAIN / cases
    return _rounded(np.array([_line(side * group.errors, group.sizes, level, least_gain) for side in (-1, 1)]))


def _line(errors: Array, sizes: Array, level: float, least_gain: float) -> tuple[float, float]:
    """The conformal quantile of the errors over their scale, with the growth of that scale that fits them best."""
    typical = float(np.median(sizes)) or float(sizes.mean()) or 1.0
    fits = []
    for growth in GROWTHS:
        scales = 1 - growth + growth * sizes / typical
        margin = max(float(np.quantile(errors / scales, level, method="interpolated_inverted_cdf")), 0)
        beyond = np.minimum(errors, np.quantile(errors, 1 - TAIL / 10, method="lower")) - margin * scales
        loss = np.maximum(level * beyond, (level - 1) * beyond).mean()  # the pinball loss, with the worst errors cut
        fits.append((loss * (1 + least_gain * (growth > 0)), margin * (1 - growth), margin * growth / typical))
    _, intercept, slope = min(fits)
    return intercept, slope


def _rounded(numbers: Array) -> Array:
    return np.array([float(f"{each:.{STORED_DIGITS}g}") for each in numbers.ravel()]).reshape(numbers.shape)
