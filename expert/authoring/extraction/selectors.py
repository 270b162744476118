"""Selectors: the tests of one concept, of which a rule's condition is a conjunction."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from ...knowledge.concepts import Array, Concept, Number, Word
from ...knowledge.encodings import Encoding
from ...learning.information import round_number_between

QUANTILES = 25  # at which a number is cut: fine enough to follow a network, and few enough to search
FEW_LEVELS = 12  # a number with no more distinct values is cut between every two
ROUNDING_ROOM = 30  # a cut may move by one part in so many of the interquartile range, to be a round number
STEP_DIGITS = 10  # drops the float noise from where an input node steps

Verb = Literal["is", "is not", "has", "lacks", "<=", ">", "is unknown"]


class Selector(NamedTuple):
    concept: Concept
    verb: Verb
    operand: float | None  # a value's index, or a limit
    holds: Array  # for each case
    undecided: Array  # the cases in which it is neither true nor false


def selectors(concept: Concept, cells: Array, encoding: Encoding) -> Iterator[Selector]:
    """Those worth trying on a column of cases."""
    known = concept.known(cells)
    unknown = ~known
    if unknown.any() and not concept.vocabulary.find("unknown"):  # or `is unknown` would mean that value
        yield Selector(concept, "is unknown", None, holds=unknown, undecided=np.zeros_like(known))
    if isinstance(concept, Number):
        for limit in _limits(cells[known], encoding):
            yield Selector(concept, "<=", limit, holds=known & (cells <= limit), undecided=unknown)
            yield Selector(concept, ">", limit, holds=known & (cells > limit), undecided=unknown)
        return
    is_word = isinstance(concept, Word)
    for value, has in enumerate(concept.bits(cells).T):
        yield Selector(concept, "is" if is_word else "has", value, holds=has, undecided=unknown)
        yield Selector(concept, "is not" if is_word else "lacks", value, holds=known & ~has, undecided=unknown)


def _limits(numbers: Array, encoding: Encoding) -> list[float]:
    """Where to cut a number: at round numbers near its quantiles, and where the network's own input nodes step."""
    levels = np.unique(numbers)
    if len(levels) < 2:
        return []
    cut_above = np.quantile(numbers, np.linspace(0, 1, QUANTILES))
    if len(levels) <= FEW_LEVELS:
        cut_above = np.concatenate([cut_above, levels])
    next_levels = np.clip(np.searchsorted(levels, cut_above, "right"), 1, len(levels) - 1)
    lower_quartile, upper_quartile = np.quantile(levels, [0.25, 0.75])
    room = float(upper_quartile - lower_quartile) / ROUNDING_ROOM

    limits = set()
    for at in np.unique(next_levels):
        low, high = levels[at - 1 : at + 1]
        slack = room if high - low < room else 0
        limits.add(round_number_between(low - slack, high + slack))
    steps = encoding.table[0, encoding.steps]
    return sorted(limits | {float(f"{step:.{STEP_DIGITS}g}") for step in steps})
