"""The Lark parser, and its errors in an author's words."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from lark import Lark, Token, UnexpectedInput, UnexpectedToken
from lark.lexer import PatternRE, TerminalDef

from ..knowledge.words import joined, listed, suggestion
from .bundled import ROOT
from .quoting import STRING, quote, unescape
from .source import WIDE_COMMA, Misread, Span

Node = Any  # a Lark tree, whose children are trees or tokens as the grammar says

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
_TOKENS = re.compile(rf"({STRING})|(?:\s|#[^\n]*)+")
_WORD = r"""[^\s,，()\[\]"“”#:;<>=!≤≥≠+*/×÷^&|]++"""
_AFTER_A_NAME = "is|in|not|has|lacks|and|or|then|with|because|means|also|advice|concludes|from|by|under|beyond|-"
_REST_OF_NAME = re.compile(rf"{_WORD}(?: +(?!(?i:{_AFTER_A_NAME})(?!\S)){_WORD})*")
_START_OF_PROSE = re.compile(
    rf"(?i)(?:^\s*(?:title|about|ask|help|unit|scenario)|\b(?:means|advice|because)) +({_WORD}) +$"
)
_REST_OF_PROSE = re.compile(r"(?:(?! +(?:#|also |advice |means ))[^\n])*")
_RUN = re.compile(rf"{STRING}|[^\s,()<>=!≤≥≠+*×÷^]+")  # text in quotes, or else what could be one name or value
_KEPT_COMMA = "\ufdd0"  # Unicode keeps this for a program's inner use, so no source holds it
_KEYWORDS: dict[str, str] = {}


def _whole_word(terminal: TerminalDef) -> None:
    if terminal.pattern.type == "str":
        word = _KEYWORDS[terminal.name] = terminal.pattern.value
        if word.isalpha():
            terminal.pattern, terminal.priority = PatternRE(rf"(?i:{word})(?![^\s,，()\[\]\"'“#])"), 2


@cache
def _parser() -> Lark:
    grammar = (ROOT / "grammars" / "expert.lark").read_text(encoding="utf-8")
    starts = ["source", "rule", "expression"]
    return Lark(grammar, parser="lalr", start=starts, propagate_positions=True, edit_terminals=_whole_word)


def parse(text: str, start: str) -> Node:
    if start != "source":  # a line break ends a statement of the DSL, but means nothing in one rule or formula
        text = _TOKENS.sub(lambda match: match[1] or " " * len(match[0]), text)
    parser: Any = _parser().parse_interactive(text, start=start)
    try:
        return parser.resume_parse()
    except UnexpectedInput as error:
        raise _explained(text, error, parser.accepts()) from None


def keep_whole(text: str, is_name: Callable[[str], bool]) -> str:
    """Hides from the parser each full-width comma that is part of a name."""

    def hidden(run: re.Match[str]) -> str:
        return run[0].replace(WIDE_COMMA, _KEPT_COMMA) if WIDE_COMMA in run[0] and is_name(run[0]) else run[0]

    return _RUN.sub(hidden, text)


def _explained(text: str, error: UnexpectedInput, accepts: set[str]) -> Misread:
    met = error.token.type if isinstance(error, UnexpectedToken) else ""
    start = len(text.rstrip()) if met == "$END" else error.pos_in_stream or 0
    rest = "" if met in ("$END", "_NL") else text[start:].partition("\n")[0]
    word = (re.match(r"[^\s,，()]+|.?", rest) or [""])[0]
    keywords = sorted(_KEYWORDS[name] for name in accepts if name in _KEYWORDS and _KEYWORDS[name] != "^")
    spoken = sorted({_SPOKEN[name] for name in accepts if name in _SPOKEN})
    expected = f"expected {listed([*(f'`{keyword}`' for keyword in keywords), *spoken], 'or', 30)}"
    if not word:
        return Misread(f"this ends too soon\n  help: {expected}", (start, start))
    if word in ("<", ">") or re.match(r"[<>]=?\S", word):
        help = f"compare without `is`, as in `age > 5`, and put a value that holds signs in quotes; {expected}"
    elif slip := next((fix for pattern, fix in _SLIPS.items() if re.match(pattern, rest)), ""):
        help = slip
    else:
        phrase, near = (
            _phrase(text, start, after_name="_COMMA" in accepts or "is" in keywords),
            suggestion(word, keywords),
        )
        quoting = _in_quotes(phrase) if phrase else ""
        help = f"{near} Or {quoting}" if near and quoting else near or joined(quoting, expected)
    return Misread(f"`{word}` cannot stand here\n  help: {help}", (start, start + len(word)))


def _phrase(text: str, start: int, after_name: bool) -> str:
    """The words that were perhaps meant as one name or text, where the parser stopped at the second of them."""
    line = text[text.rfind("\n", 0, start) + 1 : start][-200:]
    if prose := _START_OF_PROSE.search(line):
        rest = _REST_OF_PROSE.match(text, start)
        return f"{prose[1]} {rest[0].rstrip()}" if rest and prose[1].lower() != "if" else ""
    first, rest = re.search(rf"(?<![^\s,，(\[<>=≤≥≠+*/×÷^]){_WORD}(?= +$)", line), _REST_OF_NAME.match(text, start)
    if not first or not rest or (first[0].lower() in _KEYWORDS.values() and not after_name):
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


def quoted_in(text: str) -> list[str]:
    return [unescape(found[1:-1]) for found in re.findall(STRING, text)]


def as_name(name: str) -> str:
    """A name as a formula spells it: in quotes, unless it can be read without."""
    try:
        parse(name, "expression")
    except Misread:
        return quote(name)
    return name


def unquote(token: Token) -> str:
    return unescape(token[1:-1]) if token.type == "STRING" else token.replace(_KEPT_COMMA, WIDE_COMMA)


def one_line(expression: str) -> str:
    """An expression without its line breaks and comments."""
    return _TOKENS.sub(lambda match: match[1] or " ", expression).strip()
