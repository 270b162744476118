"""Counts over the cases: each concept's histogram, and the pairs of answers that never occur together."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..cases.folds import Cases
from ..knowledge.concepts import Array, Concept, Several, Word
from ..knowledge.weights import Tally, UnseenPair

# A number with more distinct values than this is counted in so many ranges: twelve of equal frequency, and two narrow
# ones cut from each tail, so that extreme answers are represented.
RANGES = 16
RANGE_QUANTILES = (0.01, 0.03, *np.linspace(0, 1, 13)[1:-1], 0.97, 0.99)
MOST_SETS = 64  # of a concept with several values, only the commonest sets are counted

# The table of pairs grows as the square of all the values, so these bound it.
MOST_PAIRED_VALUES = 30
MOST_PAIRED_CONCEPTS = 200
PAIRED_CASES = 6000  # at once
LEAST_EXPECTED = 15  # cases; a pair that is expected this often is absent by chance once in three million times
MOST_UNSEEN_PAIRS = 100  # each is checked at every decision


def tally(concept: Concept, cells: Array, cuts: Sequence[float] = ()) -> Tally:
    """How often each answer is given. No range of a number has cases on both sides of one of the `cuts`."""
    known = cells[concept.known(cells)]
    if isinstance(concept, Word):
        return Tally(np.arange(len(concept.values)), np.bincount(known, minlength=len(concept.values)))
    if isinstance(concept, Several) or not len(known):
        return _commonest(known)
    return _ranges(np.sort(known), cuts)


def _commonest(known: Array) -> Tally:
    distinct, counts = np.unique(known, return_counts=True)
    commonest = np.sort(np.argsort(-counts, kind="stable")[:MOST_SETS])
    return Tally(distinct[commonest], counts[commonest])


def _ranges(ascending: Array, cuts: Sequence[float]) -> Tally:
    """Each range is represented by its median."""
    distinct, counts = np.unique(ascending, return_counts=True)
    if len(distinct) > RANGES:
        quantiles = np.quantile(ascending, RANGE_QUANTILES, method="lower")
        ends = np.searchsorted(ascending, [*quantiles, *cuts, np.inf], side="right")
        counts = np.diff(np.unique([0, *ends]))
    medians = ascending[counts.cumsum() - 1 - counts // 2]
    span = float(distinct[0]), float(distinct[-1])
    return Tally(medians, counts, span=span, whole=bool((distinct == np.floor(distinct)).all()))


def range_edges(concept: Concept, cells: Array, ranges: Tally, limits: Sequence[float]) -> Array:
    """(ranges − 1,): the numbers that part a tally's ranges. A number on an edge belongs to the range below it.

    An edge is halfway between the cases on its two sides, unless one of the `limits` parts them.
    """
    ascending = np.sort(cells[concept.known(cells)])
    starts = ranges.counts.cumsum()[:-1]
    below = ascending[starts - 1]
    above = ascending[starts]
    edges = np.minimum((below + above) / 2, np.nextafter(above, -np.inf))  # neighbouring floats have no middle
    for limit in limits:
        edges[(below <= limit) & (limit < above)] = limit
    return edges


def unseen_pairs(concepts: Iterable[Concept], cases: Cases) -> tuple[UnseenPair, ...]:
    """Pairs of answers that no case has, though many would if they were independent. The most expected come first."""
    words = [each for each in concepts if _is_paired(each)][:MOST_PAIRED_CONCEPTS]
    if len(words) < 2:
        return ()
    answers = [(word.name, value) for word in words for value in range(len(word.values))]
    observed = _co_occurrences(words, cases)
    expected = np.outer(observed.diagonal(), observed.diagonal()) / cases.n
    surprising = np.argwhere(np.triu((observed == 0) & (expected >= LEAST_EXPECTED)))
    pairs = [
        UnseenPair(*answers[first], *answers[second])
        for first, second in sorted(surprising.tolist(), key=lambda pair: -expected[pair[0], pair[1]])
    ]
    return tuple([pair for pair in pairs if pair.concept != pair.other][:MOST_UNSEEN_PAIRS])


def _is_paired(concept: Concept) -> bool:
    """A question with a guard is left out, since the guard itself keeps answers apart."""
    return isinstance(concept, Word) and len(concept.values) <= MOST_PAIRED_VALUES and not concept.ask_if


def _co_occurrences(words: Sequence[Concept], cases: Cases) -> Array:
    """(answers, answers): how many cases give both. The diagonal counts each answer by itself."""
    size = sum(len(word.values) for word in words)
    counts = np.zeros((size, size))
    for start in range(0, cases.n, PAIRED_CASES):
        rows = slice(start, start + PAIRED_CASES)
        one_hot = np.hstack([word.bits(cases.columns[word.name][rows]) for word in words]).astype(np.float32)
        counts += one_hot.T @ one_hot
    return counts
