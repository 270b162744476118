"""Two things that authors type and YAML lacks: full-width commas between items, and a formula that opens with a quote.

Each is swapped for one other character before parsing, so that every part stays where it stands in the source.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import yaml

from ..knowledge import limits
from .source import WIDE_COMMA, Span

LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)

# Unicode keeps these two for a program's inner use, so no source holds them.
_MASKS = {'"': "\ufdd0", "'": "\ufdd1"}
_UNMASK = str.maketrans({mask: quote for quote, mask in _MASKS.items()})
_OPENING_NAME = re.compile(
    r"""(?mx)
    (?P<key> (?:^|[{,，]) [ ]*+ (?:formula|of|ask_if): \s++ )
    (?= (?: "(?![,}])(?:\\.|[^"\\\n])*+" | '(?![,}])(?:''|[^'\n])*+' ) [ ]*+ [^\s#,，}:] )  # more follows the name
    (?P<quote> . )
    """
)
# A full-width comma, with the quoted item that follows it; or round brackets, which keep their commas.
_COMMA = re.compile(r"""，(\s*"[^"]*"?|\s*'[^']*'?)?|\([^()]*\)|（[^（）]*）""")
_OPENERS = (yaml.FlowSequenceStartToken, yaml.FlowMappingStartToken)
_CLOSERS = (yaml.FlowSequenceEndToken, yaml.FlowMappingEndToken)
_KEY_ENDS = re.compile(r" *:")


def as_yaml(text: str, span: Callable[[Any], Span]) -> str:
    """The text for the parser. `span` says where a token stands."""
    text = _OPENING_NAME.sub(lambda found: found["key"] + _MASKS[found["quote"]], text)
    if WIDE_COMMA not in text:
        return text
    characters = list(text)
    with suppress(yaml.YAMLError, UnicodeError):  # the parser meets the same fault, and reports it
        for place in _separators(text, span):
            characters[place] = ","
    return "".join(characters)


def unmasked(scalar: str) -> str:
    return scalar if scalar.isascii() else scalar.translate(_UNMASK)


def _separators(text: str, span: Callable[[Any], Span]) -> Iterator[int]:
    """Where a full-width comma parts the items of a `[…]` or `{…}`."""
    brackets: list[bool] = []  # for each one that is open, whether it lists a theory's rules
    key, previous = "", None
    for token in yaml.scan(text, LOADER):
        if isinstance(token, _OPENERS):
            brackets.append(key == "theory" and isinstance(token, yaml.FlowSequenceStartToken))
        elif isinstance(token, _CLOSERS):
            del brackets[-1:]
        elif isinstance(token, yaml.ScalarToken):
            key = token.value.rpartition(WIDE_COMMA)[2].strip()
            if brackets and token.plain:
                yield from _commas(text, span(token), isinstance(previous, yaml.ValueToken), brackets[-1])
        if len(brackets) > limits.NESTING:
            return
        if not isinstance(token, yaml.AnchorToken):
            previous = token


def _commas(text: str, span: Span, after_key: bool, is_rule: bool) -> list[int]:
    """Those that separate, of the full-width commas in one unquoted scalar."""
    commas = [found.start() for found in _COMMA.finditer(text, *span) if found[0].startswith(WIDE_COMMA)]
    if is_rule:
        return [place for place in commas if re.match(r"""(?i)，\s*["']?if\s""", text[place : span[1]])]
    if after_key:  # it may be prose, so only a comma before the next key separates
        return commas[-1:] if _KEY_ENDS.match(text, span[1]) else []
    return commas
