"""Text in quotes, as the DSL and rules read and write it, and the gaps outside it."""

import re

STRING = r"""(?:"(?:\\.|[^"\\\n])*"|(?<![^\s(,，=<>≤≥≠+\-−*/×÷^])'(?:\\.|[^'\\\n])*'|“[^”\n]*”)"""
_STRING_OR_GAP = re.compile(rf"({STRING})|(?:\s|#[^\n]*)+")  # a gap is white space and comments

_ESCAPES = {"\\": "\\", '"': '"', "'": "'", "n": "\n", "r": "\r", "u000a": "\n", "u000d": "\r"}
_ESCAPE = r"""\\(?P<escape>[\\"'nr]|u000[ad])"""
# `\n` is a line break, so a path is known by its drive or server, and then by a file's ending or by a first
# backslash that could be no escape. That leaves `Plan B:\nrest` and `C:\data\nThen call` their line breaks.
# The bounds keep the search short: a server's name has up to 63 letters, a file's 255, and a path 30 folders.
_ROOT = r"(?:(?<![A-Za-z0-9\\])[A-Za-z]:|\\\\[\w.-]{1,63})"
_SLASH = r"\\(?![nr][A-Z]|u000[ad])"
_LETTER = r"""[^\\\s"']"""
_FILE = rf"{_SLASH}{_LETTER}{{1,255}}\.[A-Za-z]\w{{1,3}}\b"
_PATH = (
    rf"{_ROOT}(?:{_SLASH}{_LETTER}++){{0,30}}?{_FILE}"
    rf"""|{_ROOT}(?!\\[nr])(?:{_SLASH}[^\\"']++){{1,30}}?{_FILE}"""  # its folders may hold spaces
    rf"|{_ROOT}(?!\\[nr])(?:{_SLASH}{_LETTER}++)+"
)


def unescape(text: str, keep_paths: bool = True) -> str:
    """What stands between two quotes, with its escapes read. A Windows path in it stays as it is."""
    if "\\" not in text:
        return text
    pattern = f"{_PATH}|{_ESCAPE}" if keep_paths else _ESCAPE
    return re.sub(pattern, lambda found: _ESCAPES.get(found["escape"], found[0]), text)


def unescape_path(text: str) -> str:
    """A file's name, in which a backslash is itself, unless every one of them is doubled."""
    doubled = re.fullmatch(r"""(?:[^\\]|\\[\\"'])*+""", text)
    return unescape(text, keep_paths=False) if doubled else text


def quote(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    short = escaped.replace("\n", "\\n").replace("\r", "\\r")
    if unescape(short) == text:
        return f'"{short}"'
    return '"' + escaped.replace("\n", "\\u000a").replace("\r", "\\u000d") + '"'  # `\n` would pass for part of a path


def quoted_in(text: str) -> list[str]:
    return [unescape(found[1:-1]) for found in re.findall(STRING, text)]


def _has_only_spaces(expression: str) -> bool:
    """Whether no gap holds anything but plain spaces. Most expressions are so, and this is quick to see."""
    return expression.isprintable() and "#" not in expression


def one_line(expression: str) -> str:
    """An expression without its line breaks and comments."""
    if _has_only_spaces(expression) and "  " not in expression:
        return expression.strip()
    return _STRING_OR_GAP.sub(lambda found: found[1] or " ", expression).strip()


def blanked(expression: str) -> str:
    """An expression with spaces over its line breaks and comments, so that each word stays where it stands."""
    if _has_only_spaces(expression):
        return expression
    return _STRING_OR_GAP.sub(lambda found: found[1] or " " * len(found[0]), expression)
