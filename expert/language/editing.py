"""Changing settings in a source's own text, so that the author's comments and layout stay."""

import copy
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ..knowledge.errors import ExpertError
from .builder import build, read
from .source import KEY, Document, Source, SourceError, Where
from .writers import flow, item, spelled

Edits = Mapping[Where, Any]  # None takes a key out


def edited(document: Document, edits: Edits) -> Document:
    document = copy.deepcopy(document)
    for where, value in edits.items():
        part: Any = document
        for key in where[:-1]:
            part = part.setdefault(key, {})
        part[where[-1]] = value
        if value is None:
            del part[where[-1]]
    return document


def rewritten(source: Source, edits: Edits) -> str:
    text = source.text
    wanted = build(edited(read(Source(text, source.name, source.spelling))[0], edits), Source(""))
    with suppress(SourceError):  # as when an edit hides the rest of what a `<<` had brought in
        for where, value in edits.items():
            read(current := Source(text, source.name, source.spelling))
            start, end, new = _change(current, where, value)
            text = text[:start] + new + text[end:]
        if read(Source(text, source.name, source.spelling))[1] == wanted:
            return text
    raise ExpertError(
        f"{source.name} shares these settings through an alias, so it was left as it is\n  help: edit it by hand"
    )


def _change(source: Source, where: Where, value: Any) -> tuple[int, int, str]:
    """The stretch of text to replace, and what replaces it."""
    if value is not None:
        return (_in_dsl if source.spelling == "kb" else _in_yaml)(source, where, spelled(value))
    if where in source.spans:
        return source.spans[(*where, KEY)][0], source.spans[where][1], ""
    return 0, 0, ""


def _in_yaml(source: Source, where: Where, value: Any) -> tuple[int, int, str]:
    if where in source.spans:
        start, end = source.spans[where]
        if source.text[start : start + 2] == "- ":  # a list in block style, which may stand level with its key
            return source.spans[(*where, KEY)][1], end, f": {flow(value)}"
        return start, end, flow(value)
    while where[:-1] not in source.spans:
        where, value = where[:-1], {where[-1]: value}
    entry = f"{where[-1]}: {flow(value)}"
    inner = [key for key in source.spans if key[:-1] == where[:-1] and key[-1:] != (KEY,)]
    if not inner:  # a null, or an alias
        return *source.spans[where[:-1]], f"{{{entry}}}"
    start, end = source.spans[(*inner[0], KEY)][0], max(source.spans[key][1] for key in inner)
    if source.text[source.spans[where[:-1]][1] - 1] == "}" and source.spans[where[:-1]][1] > end:
        return end, end, f", {entry}"
    end = _line_end(source.text, end - 1)
    return end, end, "\n" + " " * (start - source.text.rfind("\n", 0, start) - 1) + entry


def _in_dsl(source: Source, where: Where, value: Any) -> tuple[int, int, str]:
    words = ", ".join(map(item, value)) or "none" if isinstance(value, list) else item(value)
    if where in source.spans:
        return *source.spans[where], words
    if where[-2] == "learn" and where[-1] != "method":
        end, first = source.spans[where[:-1]][1], sum(key[:-1] == where[:-1] for key in source.spans) == 2
        return end, end, f"{' with' if first else ','} {where[-1]} = {words}"
    end = _line_end(source.text, source.spans[(*where[:2], "inputs")][1])
    return end, end, f"\n  {'learn by' if where[-1] == 'method' else where[-1]} {words}"


def _line_end(text: str, start: int) -> int:
    return (text + "\n").index("\n", start)
