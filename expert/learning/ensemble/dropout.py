"""Input dropout: which answers a network is shown, so that it learns to decide on whatever is known.

A dropped answer has its nodes set to 0, which is just how an unknown answer is encoded.
"""

from typing import NamedTuple

import numpy as np

from ...knowledge.concepts import Array
from ..replays import MOST_QUESTIONS

NEARLY_WHOLE = 0.3  # of the random masks, the share that drop only a few answers
SHORT = 0.5  # of the consultations, the share whose lengths are drawn on a log scale; the others are drawn evenly
VOLUNTEERED = 0.3  # the share in which the person also tells some things unasked
UNASKED = 0.15  # and the share in which that is all


class Masks(NamedTuple):
    """A case keeps the answers to its consultation's first `questions`, and any others that are `kept`."""

    questions: Array  # (masks, 1)
    kept: Array  # (masks, concepts)

    def known(self, turns: Array) -> Array:
        """`turns` is (…, masks, concepts), as `replays.turns` gives them."""
        return (turns < self.questions) | self.kept


def few_answers(concepts: int) -> int:
    """The most answers that count as few: those of a long consultation, but never all."""
    return min(MOST_QUESTIONS, concepts - 1)


def at_random(count: int, concepts: int, random: np.random.Generator) -> Masks:
    """Each has a rate of its own: anywhere from 0 to 1, or else just enough to drop a few."""
    a_few = _log_uniform(count, min(concepts // 2, MOST_QUESTIONS), random) / (2 * concepts)
    share_kept = np.where(random.random(count) < NEARLY_WHOLE, 1 - a_few, random.random(count))
    return Masks(np.zeros((count, 1), np.uint8), _kept(share_kept, concepts, random))


def as_consulted(count: int, concepts: int, random: np.random.Generator) -> Masks:
    """The few answers that a consultation has."""
    few, way = few_answers(concepts), random.random(count)
    lengths = np.where(
        random.random(count) < SHORT, _log_uniform(count, few, random), random.integers(few + 2, size=count)
    )
    questions = np.where(way < UNASKED, 0, lengths).astype(np.uint8)
    told = np.select([way < UNASKED, way < UNASKED + VOLUNTEERED], [1, 0.5]) * _log_uniform(count, few, random)
    return Masks(questions[:, None], _kept(told / (concepts + 1), concepts, random))


def _log_uniform(count: int, most: int, random: np.random.Generator) -> Array:
    """From 1 to just under `most` + 1, evenly on a log scale, since each of the first answers tells most."""
    return np.exp(random.random(count) * np.log(most + 1))


def _kept(shares: Array, concepts: int, random: np.random.Generator) -> Array:
    return random.random((len(shares), concepts), np.float32) < shares[:, None]
