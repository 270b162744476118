"""Cases refine profiles: each row is a Dirichlet prior, to which the cases are added as counts."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...cases.folds import Cases
from ...knowledge.concepts import Array, Concept
from ...knowledge.profiles import NO_LEVEL, Profiles
from ...knowledge.weights import Discrepancy

WORTHS = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 100, 200, 500)  # that are tried, in cases a row
USUAL_WORTH, WORTH_SPREAD = 40, 1.2  # before any case: what six words' rounding implies, and the deviation of its log
LEAST_SHARES_WORTH = 10  # cases a row; the first records are often of a few faults only
LEAST_CASES = 3  # of a value; fewer leave its row as it is, or their answers could be read from the weights
LEAST_TO_DISAGREE = 5  # cases
CLEAR_DEVIATIONS = 3.0  # by which the cases must differ from a cell, beyond its own vagueness
VAGUENESS = 0.08  # of a cell: about half of the way to the next word
MOST_DISCREPANCIES = 50

_log_gamma = np.vectorize(math.lgamma, otypes=[float])


class Counts(NamedTuple):
    of_values: Array  # (values,)
    of_signs: Sequence[Array]  # each (values, levels). An unknown answer is not counted


def counts_of(profiles: Profiles, concepts: Mapping[str, Concept], cases: Cases) -> Counts:
    """Every case has a value for the goal."""
    values = cases.columns[profiles.goal].astype(np.intp)
    of_values = np.bincount(values, minlength=len(profiles.shares))
    of_signs = []
    for sign in profiles.signs:
        levels, counts = (
            sign.levels(concepts[sign.concept], cases.columns[sign.concept]),
            np.zeros(np.shape(sign.chances)),
        )
        counted = (levels != NO_LEVEL) & (of_values[values] >= LEAST_CASES)
        np.add.at(counts, (values[counted], levels[counted]), 1)
        of_signs.append(counts)
    return Counts(of_values, of_signs)


def with_worth(profiles: Profiles, counts: Counts) -> Profiles:
    """The author's, or else the one under which the cases are likeliest."""
    if profiles.worth is not None:
        return profiles
    tables = [(np.array(sign.chances), own) for sign, own in zip(profiles.signs, counts.of_signs)]
    return replace(profiles, worth=_likeliest_worth(tables))


def refined(profiles: Profiles, counts: Counts, *, shares_worth: float | None) -> Profiles:
    """`profiles` have a worth. Unless one is given, the shares get their own, since they are often left out."""
    assert profiles.worth is not None
    signs = tuple(
        replace(sign, chances=tuple(map(tuple, _posterior(np.array(sign.chances), profiles.worth, own))))
        for sign, own in zip(profiles.signs, counts.of_signs)
    )
    shares, of_values, rows = np.array([profiles.shares]), counts.of_values[None], len(profiles.shares)
    if shares_worth is None:
        shares_worth = max(_likeliest_worth([(shares * rows, of_values)]), LEAST_SHARES_WORTH)
    return replace(profiles, signs=signs, shares=tuple(_posterior(shares, shares_worth * rows, of_values)[0]))


def _posterior(chances: Array, worth: float, counts: Array) -> list[list[float]]:
    return ((worth * chances + counts) / (worth + counts.sum(axis=1, keepdims=True))).tolist()


def _likeliest_worth(tables: Sequence[tuple[Array, Array]]) -> float:
    """By the Dirichlet-multinomial's marginal likelihood. Each table is a prior worth one case, and its counts."""
    cells = np.hstack([np.empty((2, 0)), *([prior[own > 0], own[own > 0]] for prior, own in tables)])
    rows = np.hstack([np.empty((2, 0)), *([prior.sum(axis=1), own.sum(axis=1)] for prior, own in tables)])
    distinct_cells, distinct_rows = (np.unique(each, axis=1, return_counts=True) for each in (cells, rows))

    def log_rising(worth: float, pairs: Array, times: Array) -> float:
        priors, counts = pairs
        return float((_log_gamma(worth * priors + counts) - _log_gamma(worth * priors)) @ times)

    def log_posterior(worth: float) -> float:
        log_prior = -((math.log(worth / USUAL_WORTH) / WORTH_SPREAD) ** 2) / 2
        return log_prior + log_rising(worth, *distinct_cells) - log_rising(worth, *distinct_rows)

    return float(max(WORTHS, key=log_posterior))


def discrepancies(profiles: Profiles, counts: Counts) -> tuple[Discrepancy, ...]:
    """For each row and sign at most one, the clearest first."""
    found = sorted(_discrepancies(profiles, counts), key=lambda pair: -pair[0])
    return tuple(each for _, each in found[:MOST_DISCREPANCIES])


def _discrepancies(profiles: Profiles, counts: Counts) -> Iterator[tuple[float, Discrepancy]]:
    for place, (sign, own) in enumerate(zip(profiles.signs, counts.of_signs)):
        chances, cases = np.array(sign.chances), np.maximum(own.sum(axis=1, keepdims=True), 1)
        shares = own / cases
        middle = (chances + shares) / 2
        deviations = (abs(shares - chances) - VAGUENESS) / np.sqrt(middle * (1 - middle) / cases + 1 / cases**2)
        for value in np.flatnonzero((cases[:, 0] >= LEAST_TO_DISAGREE) & (deviations.max(axis=1) >= CLEAR_DEVIATIONS)):
            # Of two levels, one says all, and the second is the sign's presence where it has a direction.
            level = 1 if own.shape[1] == 2 else int(deviations[value].argmax())
            share = round(float(shares[value, level]), 2)
            yield deviations[value].max(), Discrepancy(place, int(value), level, share, int(cases[value, 0]))
