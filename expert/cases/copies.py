"""Copies: cases that repeat others more often than chance explains. Held out apart, they would flatter a score.

A case's *twins* are the other cases with all the same cells. Where there are few answers, twins are ordinary. So each
case's expected number of twins is worked out from how often its answers are given among the cases with its label.
Answers go together, so each is also conditioned on one other, as in tree-augmented naive Bayes (Friedman and others).
"""

from collections.abc import Sequence

import numpy as np

from ..knowledge.concepts import Array

# Cases are judged together where they expect fewer twins than one of these. The stricter limits find a few plain
# copies in a table that also has many chance repeats.
EXPECTED_TWINS = (0.5, 1e-2, 1e-4, 1e-6)
ALLOWANCE = 4  # times the expected repeats; answers go together in more ways than pairs can show
DEVIATIONS = 3  # of luck, on top of the expected repeats

MOST_COLUMNS = 40  # the most varied are enough; leaving one out only makes a repeat seem likelier
SAMPLED_CASES = 2000  # from which those columns and their parents are chosen
MOST_PARENT_LEVELS = 16  # a column with more would single a case out, and so explain any copy of it
FIRST_SIFTING = 8  # columns; after these, and each time that they double, the cases with no twin are dropped

# A multiply-xorshift hash. The factor is 2⁶⁴ over the golden ratio, which is odd, so multiplying loses nothing.
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)
_HASH_SHIFT = np.uint64(29)


def find_copies(answers: Sequence[Array], labels: Sequence[Array], exempt: Array | None = None) -> Array | None:
    """(cases,): the row of the first case that each is a copy of, or else its own. None where there are no copies.

    The cases that `exempt` marks are known to be neither copies nor copied.
    """
    if not answers:
        return None
    if exempt is not None and exempt.any():
        return _copies_within(np.flatnonzero(~exempt), answers, labels)
    originals = first_twins([*labels, *answers])
    rows = np.arange(len(originals))
    if (originals == rows).all():
        return None
    repeated = _sizes(originals) > 1
    amounts = [cells for cells in labels if cells.dtype.kind == "f"]  # too varied to group the cases by
    classes = np.zeros(len(rows), np.intp)
    for cells in (cells for cells in labels if cells.dtype.kind != "f"):
        classes = _joint(classes, _levels(cells))
    expected = _expected_twins([*answers, *amounts], classes)
    for limit in EXPECTED_TWINS:
        judged = expected < limit
        if _beyond_chance(int(repeated[judged].sum()), float(expected[judged].sum())):
            return np.where(judged, originals, rows)
    return None


def _copies_within(rows: Array, answers: Sequence[Array], labels: Sequence[Array]) -> Array | None:
    if (
        not len(rows)
        or (found := find_copies([each[rows] for each in answers], [each[rows] for each in labels])) is None
    ):
        return None
    originals = np.arange(len(answers[0]))
    originals[rows] = rows[found]
    return originals


def count_copies(originals: Array) -> int:
    """Not counting the first of each."""
    return len(originals) - len(np.unique(originals))


def _beyond_chance(repeated: int, expected: float) -> bool:
    deviation = np.sqrt(2 * expected)  # twins come in pairs, which doubles a Poisson count's variance
    return bool(repeated > ALLOWANCE * (expected + DEVIATIONS * deviation))


def first_twins(columns: Sequence[Array]) -> Array:
    """(cases,): the first row with the same cells as each."""
    originals = np.arange(len(columns[0]))
    rows, hashes = originals.copy(), np.zeros(len(originals), np.uint64)
    next_sifting = FIRST_SIFTING
    for done, cells in enumerate(columns, 1):
        hashes += _bits(cells if len(rows) == len(cells) else cells[rows])
        for _ in range(2):  # numbers differ in their high bits, which one round does not spread far enough
            hashes ^= hashes >> _HASH_SHIFT
            hashes *= _HASH_FACTOR
        if done == next_sifting:
            has_twin = _sizes(_levels(hashes)) > 1
            rows, hashes, next_sifting = rows[has_twin], hashes[has_twin], 2 * done
        if not len(rows):
            return originals
    _, first, which = np.unique(hashes, return_index=True, return_inverse=True)
    originals[rows] = rows[first[which]]
    return originals


def _bits(cells: Array) -> Array:
    if cells.dtype.kind == "f":
        return np.where(np.isnan(cells), np.nan, cells.astype(float) + 0.0).view(np.uint64)  # one NaN, and one zero
    return (_levels(cells) if cells.dtype == object else cells).astype(np.uint64)


def _expected_twins(columns: Sequence[Array], classes: Array) -> Array:
    """(cases,): how many others of its class would give all of a case's answers by chance."""
    sample = np.random.default_rng(0).permutation(len(classes))[:SAMPLED_CASES]
    sampled = [_levels(cells[sample]) for cells in columns]
    most_varied = np.argsort([_sizes(levels).mean() for levels in sampled], kind="stable")[:MOST_COLUMNS]
    sampled_classes = _levels(classes[sample])
    expected = _sizes(classes) - 1.0
    parents: dict[int, tuple[Array, Array]] = {}  # by column: its levels within the classes, in the sample and in all
    for place in most_varied.tolist():
        levels, contexts = _levels(columns[place]), [(sampled_classes, classes)]
        if has_few_levels := levels.max() < MOST_PARENT_LEVELS:
            contexts += parents.values()
        fits = [np.log(_agreement(sampled[place], context)).sum() for context, _ in contexts]
        expected *= _agreement(levels, contexts[int(np.argmax(fits))][1])
        if has_few_levels:
            parents[place] = _joint(sampled_classes, sampled[place]), _joint(classes, levels)
    return expected


def _agreement(levels: Array, context: Array) -> Array:
    """(cases,): the chance that another case in the same context has the same level, smoothed towards all cases."""
    overall = _sizes(levels) / len(levels)
    return (_sizes(_joint(context, levels)) - 1 + overall) / _sizes(context)


def _levels(cells: Array) -> Array:
    """The distinct cells, numbered from 0."""
    return np.unique(cells, return_inverse=True)[1]


def _joint(these: Array, those: Array) -> Array:
    """A level for each pair of levels. Sorting is needed only where the pairs outnumber the cases."""
    pairs = these * (those.max() + 1) + those
    return pairs if pairs.max() < len(pairs) else _levels(pairs)


def _sizes(levels: Array) -> Array:
    """(cases,): how many cases have each one's level."""
    return np.bincount(levels)[levels]
