"""The Lark parser, and its errors in an author's words."""

import re
from functools import cache
from typing import Any

from lark import Lark, Token, UnexpectedInput, UnexpectedToken
from lark.lexer import PatternRE, TerminalDef

from ..knowledge.words import listed, suggestion
from .bundled import ROOT
from .source import Misread

Node = Any  # a Lark tree, whose children are trees or tokens as the grammar says

_SPOKEN = {
    "NAME": "a name",
    "WORD": "a name",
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
    r"[\"'“][^\"'”\n]*$": "close the quotes",
    r"[\[{]": "a rule lists values in round brackets, as in `x in (a, b)`",
    r";": "join conditions with `and`, and list values with commas",
}
_TOKENS = re.compile(r"""("(?:\\.|[^"\\\n])*"|(?<![^\s(,=])'(?:\\.|[^'\\\n])*'|“[^”\n]*”)|(?:\s|#[^\n]*)+""")
_KEYWORDS: dict[str, str] = {}


def _whole_word(terminal: TerminalDef) -> None:
    if terminal.pattern.type == "str":
        word = _KEYWORDS[terminal.name] = terminal.pattern.value
        if word.isalpha():
            terminal.pattern, terminal.priority = PatternRE(rf"(?i:{word})(?![^\s,()\[\]\"'“#])"), 2


@cache
def _parser() -> Lark:
    grammar = (ROOT / "grammars" / "expert.lark").read_text(encoding="utf-8")
    starts = ["source", "rule", "expression"]
    return Lark(grammar, parser="lalr", start=starts, propagate_positions=True, edit_terminals=_whole_word)


def parse(text: str, start: str) -> Node:
    parser: Any = _parser().parse_interactive(text, start=start)
    try:
        return parser.resume_parse()
    except UnexpectedInput as error:
        raise _explained(text, error, parser.accepts()) from None


def _explained(text: str, error: UnexpectedInput, accepts: set[str]) -> Misread:
    met = error.token.type if isinstance(error, UnexpectedToken) else ""
    ended, start = met in ("$END", "_NL"), len(text.rstrip()) if met == "$END" else error.pos_in_stream or 0
    rest = text[start:].partition("\n")[0]
    word = "" if ended else (re.match(r"[^\s,()]+|.?", rest) or [""])[0]
    keywords = sorted(_KEYWORDS[name] for name in accepts if name in _KEYWORDS and _KEYWORDS[name] != "^")
    spoken = sorted({_SPOKEN[name] for name in accepts if name in _SPOKEN})
    expected = f"expected {listed([*(f'`{keyword}`' for keyword in keywords), *spoken], 'or', 30)}"
    slip = next((fix for pattern, fix in _SLIPS.items() if word and re.match(pattern, rest)), "")
    if word and not slip and not (slip := suggestion(word, keywords)) and "," in keywords and word[0].isalnum():
        slip = f"put a name or text that holds spaces in quotes; {expected}"
    if word in ("<", ">") or re.match(r"[<>]=?\S", word):
        slip = f"compare without `is`, as in `age > 5`, and put a value that holds signs in quotes; {expected}"
    problem = f"`{word}` cannot stand here" if word else "this ends too soon"
    return Misread(f"{problem}\n  help: {slip or expected}", (start, start + len(word)))


def unquote(token: Token) -> str:
    if token.type != "STRING":
        return str(token)
    return re.sub(r"\\([\\\"'nr])", lambda match: {"n": "\n", "r": "\r"}.get(match[1], match[1]), token[1:-1])


def one_line(expression: str) -> str:
    """An expression without its line breaks and comments."""
    return _TOKENS.sub(lambda match: match[1] or " ", expression).strip()
