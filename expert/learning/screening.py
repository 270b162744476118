"""Screening: among very many inputs, those that say nothing of the goals are left out of the network.

Their weights would be small, but together they would still sway verdicts, and a consultation would ask for them.
"""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ..knowledge.concepts import Array, Concept, Number
from .information import total_entropy
from .task import Task

LEAST_INPUTS = 100  # among fewer, weight decay is enough
MOST_TELLING = 0.1  # of the inputs; where more are seen to tell, many of the rest will tell a little
MOST_KEPT = 500  # in any case
FEWEST_KEPT = 3
FALSE_DISCOVERIES = 0.05  # the share of those kept that may be idle (Benjamini and Hochberg, 1995)
CLEAR_DEVIATIONS = 2.5  # idle inputs agree by so much less than one time in a hundred
QUINTILES = (0.2, 0.4, 0.6, 0.8)


def screened(task: Task) -> Task:
    """Only for the own recipe, where the author has not said how the inputs matter."""
    network = task.network
    is_authors = network.has_fixed_shape or network.theory or network.profiles
    if len(network.inputs) < LEAST_INPUTS or not network.own_recipe or is_authors:
        return task
    classes = task.class_indicators.astype(np.float32)
    levels = [_levels(each, task.cases.columns[each.name]) for each in task.inputs]
    p_values = np.array([_p_value(each, classes) for each in levels])
    order = np.argsort(p_values, kind="stable")
    significant = p_values[order] <= FALSE_DISCOVERIES * np.arange(1, len(order) + 1) / len(order)
    telling = int(np.flatnonzero(significant).max(initial=-1)) + 1
    rest = (_standardised(task.concepts[network.inputs[place]], levels[place]) for place in order[telling:])
    rest_are_idle = telling <= MOST_TELLING * len(order) and not _tell_a_little(rest, classes, task.random)
    count = max(telling, FEWEST_KEPT) if rest_are_idle else len(order)
    if (kept := np.sort(order[: min(count, MOST_KEPT)])).size == len(order):
        return task
    return replace(
        task,
        network=replace(network, inputs=tuple(network.inputs[place] for place in kept)),
        rule_premises={name: premises[:, kept] for name, premises in task.rule_premises.items()},
    )


def _tell_a_little(inputs: Iterable[Array], classes: Array, random: np.random.Generator) -> bool:
    """Whether inputs that are not significant one by one, taken together, lean alike in two halves of the cases."""
    centred, in_first = classes - classes.mean(axis=0), random.permutation(len(classes))[:, None] % 2
    halves = centred * in_first, centred * (1 - in_first)
    agreements = np.array([np.vdot(*(each.T @ half for half in halves)) for each in inputs])
    return bool(agreements.sum() > CLEAR_DEVIATIONS * np.linalg.norm(agreements))


def _standardised(concept: Concept, levels: Array) -> Array:
    """(cases, columns): a number's level, or a column for each level of a word. A blank is 0 in all."""
    known = levels[:, None] >= 0
    columns = levels[:, None] if isinstance(concept, Number) else levels[:, None] == np.arange(levels.max() + 1)
    centred = (columns - (columns * known).sum(axis=0) / max(known.sum(), 1)) * known
    return centred / (np.linalg.norm(centred) or 1)


def _levels(concept: Concept, cells: Array) -> Array:
    """(cases,): each answer's value or range, counted from 0. A blank has −1."""
    known = concept.known(cells)
    if isinstance(concept, Number) and known.any():
        cells = np.searchsorted(np.unique(np.quantile(cells[known], QUINTILES, method="lower")), cells)
    return np.where(known, np.unique(cells, return_inverse=True)[1], -1)


def _p_value(levels: Array, classes: Array) -> float:
    """Of the G-test of independence, by Wilson and Hilferty's approximation to χ²."""
    counts = ((levels == np.arange(levels.max() + 1)[:, None]).astype(np.float32) @ classes).astype(float)
    freedom = (np.count_nonzero(counts.sum(axis=1)) - 1) * (np.count_nonzero(counts.sum(axis=0)) - 1)
    if freedom <= 0 or not counts.any():
        return 1.0
    g = 2 * math.log(2) * max(total_entropy(counts.sum(axis=0)) - total_entropy(counts).sum(), 0)
    variance = 2 / (9 * freedom)
    deviations = ((g / freedom) ** (1 / 3) - 1 + variance) / math.sqrt(variance)
    return math.erfc(deviations / math.sqrt(2)) / 2
