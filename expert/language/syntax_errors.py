"""The parser's errors in an author's words."""

import re
from collections.abc import Collection, Iterable, Mapping

from lark import UnexpectedInput, UnexpectedToken

from ..knowledge.words import joined, listed, suggestion
from .quoting import STRING, quote
from .source import Misread, Span, with_help

_SPOKEN = {
    "NAME": "a name",
    "WORD": "a name",
    "PROSE": "text",
    "_COMMA": "`,`",
    "STRING": "text in quotes",
    "NUMBER": "a number",
    "COMPARISON": "a comparison",
    "_NL": "the end of the line",
}
# What stands where the parser stopped -> the fix.
_SLIPS = {
    r"&": "write `and`",
    r"\|": "write `or`",
    r"!(?!=)": "write `not`",
    r"(?i)else\b": "give the concept an `otherwise`, or write a second rule",
    r"(?i)(isn't|are|was|equals)\b": "write `is` or `is not`",
    r"[\"'].*\\[\"']\s*$": "double a backslash that stands before the closing quote",
    r"[\"'“][^\"'”\n]*$": "close the quotes",
    r"[\[{]": "a rule lists values in round brackets, as in `x in (a, b)`",
    r";": "join conditions with `and`, and list values with commas",
}
_WORD = r"""[^\s,，()\[\]"“”#:;<>=!≤≥≠+*/×÷^&|]++"""
_AFTER_A_NAME = "is|in|not|has|lacks|and|or|then|with|because|means|also|advice|concludes|from|by|under|beyond|-"
_REST_OF_NAME = re.compile(rf"{_WORD}(?: +(?!(?i:{_AFTER_A_NAME})(?!\S)){_WORD})*")
_START_OF_PROSE = re.compile(
    rf"(?i)(?:^\s*(?:title|about|version|ask|help|unit|scenario)|\b(?:means|advice|because)) +({_WORD}) +$"
)
_REST_OF_PROSE = re.compile(r"(?:(?! +(?:#|also |advice |means ))[^\n])*")
_LAST_WORD = re.compile(rf"(?<![^\s,，(\[<>=≤≥≠+*/×÷^]){_WORD}(?= +$)")
_MOST_EXPECTED = 30  # words listed, which is enough for all that may start a line of a concept
_LOOK_BACK = 200  # characters searched for the start of a name, so that a very long line costs no more


def explained(text: str, error: UnexpectedInput, accepts: set[str], keywords: Mapping[str, str]) -> Misread:
    """`accepts` are the terminals that could have stood there, and `keywords` spells those that have one spelling."""
    met = error.token.type if isinstance(error, UnexpectedToken) else ""
    start = len(text.rstrip()) if met == "$END" else error.pos_in_stream or 0
    rest_of_line = "" if met in ("$END", "_NL") else text[start:].partition("\n")[0]
    fitting = sorted(keywords[name] for name in accepts if name in keywords and keywords[name] != "^")
    expected = _expected(fitting, accepts)
    first_word = re.match(r"[^\s,，()]+|.", rest_of_line)
    if not first_word:
        return Misread(with_help("this ends too soon", expected), (start, start))
    word = first_word[0]
    help = _known_slip(word, rest_of_line, expected)
    if not help:
        after_name = "_COMMA" in accepts or "is" in fitting
        phrase = _phrase(text, start, reserved=() if after_name else keywords.values())
        help = _guess(suggestion(word, fitting), phrase, expected)
    return Misread(with_help(f"`{word}` cannot stand here", help), (start, start + len(word)))


def _expected(keywords: list[str], accepts: set[str]) -> str:
    others = sorted({_SPOKEN[name] for name in accepts if name in _SPOKEN})
    choices = [*(f"`{keyword}`" for keyword in keywords), *others]
    return f"expected {listed(choices, 'or', _MOST_EXPECTED)}"


def _known_slip(word: str, rest_of_line: str, expected: str) -> str:
    """The fix, where the parser stopped at something that authors often write."""
    if word.startswith(("<", ">")):
        return f"compare without `is`, as in `age > 5`, and put a value that holds signs in quotes; {expected}"
    return next((fix for pattern, fix in _SLIPS.items() if re.match(pattern, rest_of_line)), "")


def _guess(near_keyword: str, phrase: str, expected: str) -> str:
    """The fix, where a keyword may be misspelt, or a phrase may lack its quotes."""
    if not phrase:
        return near_keyword or expected
    if near_keyword:
        return f"{near_keyword} Or {_in_quotes(phrase)}"
    return joined(_in_quotes(phrase), expected)


def _phrase(text: str, start: int, reserved: Collection[str]) -> str:
    """The words that were perhaps meant as one name or text, where the parser stopped at the second of them.

    No name starts with a word that is `reserved`.
    """
    before = text[text.rfind("\n", 0, start) + 1 : start][-_LOOK_BACK:]
    if prose := _START_OF_PROSE.search(before):
        rest = _REST_OF_PROSE.match(text, start)
        return f"{prose[1]} {rest[0].rstrip()}" if rest and prose[1].lower() != "if" else ""
    first, rest = _LAST_WORD.search(before), _REST_OF_NAME.match(text, start)
    if not first or not rest or first[0].lower() in reserved:
        return ""
    return f"{first[0]} {rest[0]}"


def _in_quotes(name: str) -> str:
    return f"put a name or text that holds spaces in quotes: `{quote(name)}`"


def blamed_on_name(error: Misread, text: str, names: Iterable[str]) -> Misread:
    """A better fault, where one of these names stands at the error without the quotes that it needs."""
    begin = text.rfind("\n", 0, error.span[0]) + 1
    line = text[begin:].partition("\n")[0]
    bare = re.sub(STRING, lambda found: '"' * len(found[0]), line)
    spaced = {name for name in names if " " in name.strip() and name.lower() in bare.lower()}
    for name in sorted(spaced, key=lambda name: (-len(name), name)):
        for found in re.finditer(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", bare):
            span = begin + found.start(), begin + found.end()
            if _touch(span, error.span):
                return Misread(f"`{found[0]}` is not read as one name\n  help: {_in_quotes(found[0])}", span)
    return error


def _touch(one: Span, other: Span) -> bool:
    """Whether two stretches overlap, or have only a space between them."""
    return one[0] <= other[1] + 1 and other[0] <= one[1] + 1
