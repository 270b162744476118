"""The Lark parser, for a source in the DSL and for one rule or expression."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from lark import Lark, Token, UnexpectedInput
from lark.lexer import PatternRE, TerminalDef

from .bundled import ROOT
from .quoting import STRING, blanked, quote, unescape
from .source import WIDE_COMMA, Misread
from .syntax_errors import explained

Node = Any  # a Lark tree, whose children are trees or tokens as the grammar says

_RUN = re.compile(rf"{STRING}|[^\s,()<>=!≤≥≠+*×÷^]+")  # text in quotes, or else what could be one name or value
_KEPT_COMMA = "\ufdd0"  # Unicode keeps this for a program's inner use, so no source holds it
_KEYWORDS: dict[str, str] = {}  # by the name of its terminal; filled as the grammar is loaded
_KEYWORD_PRIORITY = 2  # in the grammar, above a name's 0 and a number's 1


def _whole_word(terminal: TerminalDef) -> None:
    """Makes a keyword match in any letter case, and never as the start of a longer word."""
    if terminal.pattern.type == "str":
        word = _KEYWORDS[terminal.name] = terminal.pattern.value
        if word.isalpha():
            terminal.priority = _KEYWORD_PRIORITY
            terminal.pattern = PatternRE(rf"(?i:{word})(?![^\s,，()\[\]\"'“#])")


@cache
def _parser() -> Lark:
    grammar = (ROOT / "grammars" / "expert.lark").read_text(encoding="utf-8")
    starts = ["source", "rule", "expression"]
    return Lark(grammar, parser="lalr", start=starts, propagate_positions=True, edit_terminals=_whole_word)


def parse(text: str, start: str) -> Node:
    if start != "source":  # a line break ends a statement of the DSL, but means nothing in one rule or formula
        text = blanked(text)
    parser: Any = _parser().parse_interactive(text, start=start)
    try:
        return parser.resume_parse()
    except UnexpectedInput as error:
        raise explained(text, error, parser.accepts(), _KEYWORDS) from None


def keep_whole(text: str, is_name: Callable[[str], bool]) -> str:
    """Hides from the parser each full-width comma that is part of a name."""

    def hidden(run: re.Match[str]) -> str:
        return run[0].replace(WIDE_COMMA, _KEPT_COMMA) if WIDE_COMMA in run[0] and is_name(run[0]) else run[0]

    return _RUN.sub(hidden, text) if WIDE_COMMA in text else text


def as_name(name: str) -> str:
    """A name as a formula spells it: in quotes, unless it can be read without."""
    try:
        parse(name, "expression")
    except Misread:
        return quote(name)
    return name


def unquote(token: Token) -> str:
    return unescape(token[1:-1]) if token.type == "STRING" else token.replace(_KEPT_COMMA, WIDE_COMMA)
