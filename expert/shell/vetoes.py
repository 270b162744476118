"""Ruling out one verdict after another, at the prompt and on the page."""

from ..inference.distinct import places
from ..knowledge.concepts import Word


def joined_veto(goal: Word, earlier: object, left: int) -> str:
    """The answer that keeps an `earlier` veto, and rules out all but the values in `left`, a bit for each."""
    if veto := goal.read_veto(earlier):
        left &= veto.values
    return "not " + " or ".join(goal.names[value] for value in places(goal.every_value ^ left))
