"""Changing settings in a source's own text, so that the author's comments and layout stay."""

import copy
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from ..knowledge.errors import ExpertError
from .builder import build, read
from .source import HEADING, KEY, Document, Source, SourceError, Where
from .validation import validate
from .writers.dsl_writer import ANSWER_KEYS, item, phrase, setting
from .writers.layout import spelled
from .writers.yaml_writer import flow

Edits = Mapping[Where, Any]  # None takes a key out

_COMMA_AFTER = re.compile(r"\s*[,，] *")
_COMMA_BEFORE = re.compile(r"[,，] *\Z")


class _Change(NamedTuple):
    """A stretch of the text, and what replaces it."""

    start: int
    end: int
    text: str


def _insertion(place: int, text: str) -> _Change:
    return _Change(place, place, text)


def edited(document: Document, edits: Edits) -> Document:
    document = copy.deepcopy(document)
    for where, value in edits.items():
        part: Any = document
        for key in where[:-1]:
            part = part.setdefault(key, {})
        if value is None:
            part.pop(where[-1], None)
        else:
            part[where[-1]] = value
    return document


def rewritten(source: Source, edits: Edits) -> str:
    def with_text(text: str) -> Source:
        return Source(text, source.name, source.spelling, tables=source.tables)

    text = source.text
    wanted = edited(read(with_text(text))[0], edits)
    wanted_model, wanted_reading = build(wanted, Source("")), _reading(wanted)
    with suppress(SourceError):  # as when an edit hides the rest of what a `<<` had brought in
        for where, value in edits.items():
            current = with_text(text)
            change = _change(current, read(current)[0], where, value)
            text = text[: change.start] + change.text + text[change.end :]
        document, model = read(with_text(text))
        if model == wanted_model and _reading(document) == wanted_reading:
            return text
    raise ExpertError(
        f"{source.name} shares these settings through an alias, so it was left as it is\n  help: edit it by hand"
    )


def _reading(document: Document) -> Document:
    """How its cases are read, which is the one part of a document that a model does not hold."""
    return validate({"concepts": {}, "reading": document.get("reading", {})}, Source(""))["reading"]


def _change(source: Source, document: Document, where: Where, value: Any) -> _Change:
    is_last_reading = where[:-1] == ("reading",) and document.get("reading", {}).keys() == {where[-1]}
    if value is None:
        return _removal(source, ("reading",) if is_last_reading else where)
    if source.spelling == "kb":
        return _in_dsl(source, where, spelled(value))
    return _in_yaml(source, where, spelled(value))


def _removal(source: Source, where: Where) -> _Change:
    """Takes out a key and its value, with one of the commas that part them from their neighbours."""
    if where not in source.spans:
        return _insertion(0, "")
    start, end = source.spans[(*where, KEY)][0], source.spans[where][1]
    if comma := _COMMA_AFTER.match(source.text, end):
        end = comma.end()
    elif comma := _COMMA_BEFORE.search(source.text, _line_start(source.text, start), start):
        start = comma.start()
    elif _line_end(source.text, end) == end and not source.text[_line_start(source.text, start) : start].strip():
        start, end = _line_start(source.text, start), end + 1  # it had its lines to itself
    return _Change(start, end, "")


def _keys_under(source: Source, holder: Where) -> list[Where]:
    """Where each of a mapping's entries is, in the order of the text."""
    return [where for where in source.spans if where and where[:-1] == holder and where[-1] not in (KEY, HEADING)]


def _line_start(text: str, place: int) -> int:
    return text.rfind("\n", 0, place) + 1


def _line_end(text: str, place: int) -> int:
    return (text + "\n").index("\n", place)


# YAML


def _in_yaml(source: Source, where: Where, value: Any) -> _Change:
    if where in source.spans:
        start, end = source.spans[where]
        if source.text.startswith("- ", start):  # a list in block style, which may stand level with its key
            return _Change(source.spans[(*where, KEY)][1], end, f": {flow(value)}")
        if start == end:  # nothing stands after the colon
            return _insertion(start, f" {flow(value)}")
        return _Change(start, end, flow(value))
    while where[:-1] not in source.spans:
        where, value = where[:-1], {where[-1]: value}
    return _new_yaml_entry(source, where[:-1], f"{where[-1]}: {flow(value)}")


def _new_yaml_entry(source: Source, holder: Where, entry: str) -> _Change:
    holder_start, holder_end = source.spans[holder]
    others = _keys_under(source, holder)
    if not others:  # a null, or an alias
        gap = " " if holder_start == holder_end else ""
        return _Change(holder_start, holder_end, f"{gap}{{{entry}}}")
    last_end = max(source.spans[other][1] for other in others)
    if source.text[holder_end - 1] == "}" and holder_end > last_end:
        return _insertion(last_end, f", {entry}")
    first_key = source.spans[(*others[0], KEY)][0]
    indent = " " * (first_key - _line_start(source.text, first_key))
    return _insertion(_line_end(source.text, last_end - 1), f"\n{indent}{entry}")


# The DSL


def _in_dsl(source: Source, where: Where, value: Any) -> _Change:
    if where == ("reading",) and where in source.spans:  # its span is the whole statement
        return _Change(*source.spans[where], setting("reading", value))
    if where in source.spans:
        return _Change(*source.spans[where], _dsl_words(where, value))
    match where:
        case (str(key),):
            return _new_statement(source, setting(key, value))
        case ("reading", key) if ("reading",) not in source.spans:
            return _new_statement(source, setting("reading", {key: value}))
        case ("reading", key):
            return _insertion(source.spans[("reading",)][1], f", {key} = {item(value)}")
        case ("networks", _, "learn", "method"):
            return _new_line(source, where[:2], f"learn by {item(value)}")
        case ("networks", _, "learn", key):
            joint = " with" if _keys_under(source, where[:-1]) == [(*where[:-1], "method")] else ","
            return _insertion(source.spans[where[:-1]][1], f"{joint} {key} = {item(value)}")
    return _new_line(source, where[:2], f"{phrase(str(where[-1]))} {_dsl_words(where, value)}")


def _dsl_words(where: Where, value: Any) -> str:
    is_one_item = where[-1] in ANSWER_KEYS or where[-2:-1] == ("learn",)
    if is_one_item or not isinstance(value, list):
        return item(value)
    return ", ".join(map(item, value)) or "none"


def _new_statement(source: Source, statement: str) -> _Change:
    """Puts it before the first statement, and so after any comment that heads the file."""
    first = min(start for start, _ in source.spans.values())
    return _insertion(_line_start(source.text, first), f"{statement}\n")


def _new_line(source: Source, holder: Where, line: str) -> _Change:
    """Puts it under the line that opens a concept or a network, which may run on over several."""
    return _insertion(_line_end(source.text, source.spans[(*holder, HEADING)][1]), f"\n  {line}")
