"""Which cases to replay: a stratified sample, in which rare verdicts and mistakes have more than their share.

A sampled case weighs as much as the cases that it stands for, so weighted means are unbiased (Horvitz and Thompson).
"""

import numpy as np

from ...knowledge.concepts import Array, Concept, Number

EVEN_SHARE = 0.5  # of the sample is dealt evenly, for the figures by value; the rest by size, for the overall ones


def sampling_weights(goal: Concept, verdicts: Array, truth: Array, size: int, random: np.random.Generator) -> Array:
    """(cases,): 0 for a case that is left out. Every verdict has a case, even if that takes more than `size`."""
    weights = np.zeros(len(verdicts))
    wrong = goal.known(truth) & (verdicts != truth) & (not isinstance(goal, Number))
    strata = _strata(np.arange(len(verdicts)), _rarest_values(goal, verdicts))
    for stratum, quota in zip(strata, _quotas(strata, size)):
        # Where a rare value is seldom the verdict, its cases are among the mistakes, and AUC needs some of them.
        parts = _strata(stratum, wrong[stratum]) if quota > 1 else [stratum]
        for rows, taken in zip(parts, _quotas(parts, quota)):
            weights[random.choice(rows, taken, replace=False)] = len(rows) / taken
    return weights


def _rarest_values(goal: Concept, verdicts: Array) -> Array:
    """Each verdict's value; of several, the rarest; −1 for none. Numbers are parted only from cases with no verdict."""
    if isinstance(goal, Number):
        return np.where(goal.known(verdicts), 0, -1)
    had = goal.bits(verdicts)
    rarest = np.where(had, had.sum(0), np.inf).argmin(1)
    return np.where(had.any(1), rarest, -1)


def _strata(rows: Array, labels: Array) -> list[Array]:
    return [rows[labels == label] for label in np.unique(labels)]


def _quotas(strata: list[Array], size: int) -> list[int]:
    """How many to take of each: one, and then each next case from the stratum that is furthest below its share."""
    sizes = np.array([len(rows) for rows in strata])
    shares = EVEN_SHARE / len(sizes) + (1 - EVEN_SHARE) * sizes / sizes.sum()
    quotas = np.ones(len(sizes), int)
    for _ in range(min(size, sizes.sum()) - len(sizes)):
        quotas[np.where(quotas < sizes, quotas / shares, np.inf).argmin()] += 1
    return quotas.tolist()
