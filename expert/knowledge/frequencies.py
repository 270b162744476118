"""How an author says how often something is so: in a word, with a mark, or as a share."""

import re
from functools import lru_cache

from .errors import ExpertError
from .numerals import quantity
from .words import fold, listed, suggestion

WORDS = {"always": 0.99, "usually": 0.85, "often": 0.6, "sometimes": 0.3, "rarely": 0.08, "never": 0.01}
LEAST, MOST = WORDS["never"], WORDS["always"]  # nothing is impossible, so one wrong answer cannot rule out the truth
UNSAID = "rarely"  # what a blank means
_MARKS = {
    **dict.fromkeys(("x", "×", "yes", "y", "true", "✓", "✔", "√"), "usually"),
    **dict.fromkeys(("no", "n", "false", "-", "–", "—"), UNSAID),
}
_OUT_OF = re.compile(r"(\d{1,9}) ?(?:/|of|in|out of) ?(\d{1,9})")
_CELLS_REMEMBERED = 1024  # a table repeats a few texts many times


def word_for(cell: str) -> str | None:
    """The word that a cell stands for, unless it is a number or a slip."""
    text = fold(cell) or UNSAID
    return text if text in WORDS else _MARKS.get(text)


def amount(cell: str) -> float | None:
    """What `10%`, `0.1`, `1 in 10`, a count or a word comes to."""
    if word := word_for(cell):
        return WORDS[word]
    if ratio := _OUT_OF.fullmatch(fold(cell)):
        return int(ratio[1]) / int(ratio[2]) if int(ratio[2]) else None
    found = quantity(cell)
    if not found or found.unit not in ("", "%") or (found.ambiguous and "," in found.numeral):
        return None
    number = found.amount()
    return number / 100 if number is not None and found.unit else number


@lru_cache(_CELLS_REMEMBERED)
def frequency(cell: str) -> float:
    """The chance of a sign."""
    number = amount(cell)
    if number is None:
        help = suggestion(cell, WORDS) or f"write {listed(WORDS, 'or')}, or a share such as 30%"
        raise ExpertError(f"`{cell}` does not say how often\n  help: {help}")
    if not 0 <= number <= 1:
        lacks_sign = 1 < number <= 100 and cell[-1].isdigit() and not _OUT_OF.fullmatch(fold(cell))
        help = f"if it is per cent, write `{cell}%`" if lacks_sign else "a share is from 0% to 100%"
        raise ExpertError(f"`{cell}` is not a share\n  help: {help}")
    return min(max(number, LEAST), MOST)
