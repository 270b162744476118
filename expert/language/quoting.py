"""Text in quotes, as the DSL and rules read and write it."""

import re

STRING = r"""(?:"(?:\\.|[^"\\\n])*"|(?<![^\s(,，=<>≤≥≠+\-−*/×÷^])'(?:\\.|[^'\\\n])*'|“[^”\n]*”)"""

_ESCAPES = {"\\": "\\", '"': '"', "'": "'", "n": "\n", "r": "\r", "u000a": "\n", "u000d": "\r"}
_ESCAPE = r"""\\(?P<escape>[\\"'nr]|u000[ad])"""
# `\n` is a line break, so a path is known by its drive or server, and then by a file's ending or by a first
# backslash that could be no escape. That leaves `Plan B:\nrest` and `C:\data\nThen call` their line breaks.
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
