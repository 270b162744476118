"""How people spell names, values and numbers, and how messages spell them back."""

import difflib
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from numbers import Real

import numpy as np

BLANKS = frozenset({"", "?", "na", "n/a", "#n/a", "nan", "unknown", "cannot say"})
EXACT_INTEGERS = 2**53  # a float holds every whole number below this
_TRUTHS = {"yes": "true", "no": "false"}
_SIGNS = str.maketrans("−٫", "-.")
_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_NUMERAL = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?")


def fold(text: str) -> str:
    """The form in which two spellings of one word are equal: whatever the case, padding or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def as_number(thing: object) -> float | None:
    """The number that a Python number, or a numeral in any script, stands for."""
    if isinstance(thing, str):
        numeral = fold(thing).translate(_SIGNS)
        return float(numeral) if _NUMERAL.fullmatch(numeral) else None
    if isinstance(thing, bool) or not isinstance(thing, Real | Decimal):
        return None
    try:  # a 32-bit float goes by its digits, so that its 0.7 is the 0.7 of a rule
        return float(str(thing) if isinstance(thing, np.float32 | np.float16) else thing)
    except OverflowError:
        return math.inf
    except ValueError:  # a signalling NaN
        return math.nan


def is_blank(thing: object) -> bool:
    """Whether this is a way to write "cannot say"."""
    if isinstance(thing, str):
        return fold(thing) in BLANKS
    number = as_number(thing)
    return thing is None or (number is not None and math.isnan(number)) or type(thing).__name__ in ("NAType", "NaTType")


def is_empty(thing: object) -> bool:
    """Whether a cell has nothing in it. `?` is blank, but not empty."""
    return not thing.strip() if isinstance(thing, str) else is_blank(thing)


def numeral(number: float) -> str:
    """To 12 digits; but a whole number keeps them all, since it may be a code."""
    if abs(number) < EXACT_INTEGERS and number == round(number):
        return str(round(number))
    return f"{number:.12g}"


def spell(thing: object) -> str:
    """Text for an answer or a cell of any type."""
    number = None if isinstance(thing, str | int) else as_number(thing)
    return str(thing) if number is None else numeral(number)


def printable(text: str) -> str:
    """Text with no control characters but line breaks, and nothing that turns the direction of what follows it."""
    return _CONTROLS.sub(lambda found: " " if found[0] == "\t" else "\ufffd", text)


def listed(words: Iterable[object], last: str = "and", most: int = 20) -> str:
    items = [str(word) for word in words]
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} more"]
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def quoted(names: Iterable[str], last: str = "and", most: int = 20) -> str:
    return listed((f"`{name}`" for name in names), last, most)


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}" + ("" if n == 1 else "s")


def suggestion(word: str, known: Iterable[str]) -> str:
    """ "did you mean …?" where one of the known words is a near miss, else nothing."""
    folded = {fold(other): other for other in known}
    near = difflib.get_close_matches(fold(word[:100]), folded, n=1, cutoff=0.65)
    return f"did you mean `{folded[near[0]]}`?" if near else ""


def joined(*clauses: str) -> str:
    return "; ".join(clause for clause in clauses if clause)


class Vocabulary:
    """Finds which entries a word means. An entry is its name, then its other spellings."""

    def __init__(self, entries: Iterable[Sequence[str]]) -> None:
        self.spellings: list[str] = []
        self._tiers: tuple[dict[object, list[int]], ...] = ({}, {}, {}, {})
        for index, entry in enumerate(entries):
            for place, spelling in enumerate(filter(None, entry)):
                self.spellings.append(spelling)
                for tier, key in list(zip(self._tiers, self._keys(spelling)))[place > 0 :]:
                    if index not in tier.setdefault(key, []):
                        tier[key].append(index)

    @staticmethod
    def _keys(word: str) -> tuple[object, ...]:
        folded, number = fold(word), as_number(word)
        exact = number is not None and abs(number) < EXACT_INTEGERS
        return word, word.strip(), folded, number if exact else _TRUTHS.get(folded, folded)

    def find(self, word: str) -> list[int]:
        """The entries that fit best: none, one, or more where the word is ambiguous."""
        return self._tiers[0].get(word) or next(
            (tier[key] for tier, key in zip(self._tiers, self._keys(word)) if key in tier), []
        )
