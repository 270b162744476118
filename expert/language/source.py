"""A source's text, where each of its parts stands, and faults that point there."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

from ..knowledge.errors import ExpertError
from ..knowledge.model import Model
from ..knowledge.profiles import ProfileTable

Document = dict[str, Any]  # a source as plain mappings, lists and scalars, in the shape of the YAML
Where = tuple[str | int, ...]  # the keys that lead to a part of a document
Span = tuple[int, int]
KEY = "\0key"  # ends a Where that means the key itself, not its value
HEADING = "\0heading"  # ends a Where that means the rest of the line that opens a concept or network in the DSL
PROFILE_FILES = "profile_files"  # a key that reading adds to a document: by network, the path that its rows came from
NULLS = ("null", "Null", "NULL", "~")  # YAML's words for nothing
WIDE_COMMA = "，"  # the comma of Chinese and Japanese keyboards
LARGEST_NUMBER = 1e100  # that a key may hold; a product of three still fits a float
MOST_FAULTS = 100  # that are reported; an author mends these before reading more
_SHOWN_BEFORE, _SHOWN_AFTER, _MOST_MARKED = 80, 120, 80  # characters of a long line, around the start of its fault


def with_help(message: str, help: str) -> str:
    return f"{message}\n  help: {help}" if help else message


def self_contained(document: Document) -> Document:
    """As if its author had typed the rows of its profiles into it."""
    return {key: part for key, part in document.items() if key != PROFILE_FILES}


class Misread(ExpertError):
    """A fault in one stretch of an expression."""

    def __init__(self, message: str, span: Span) -> None:
        super().__init__(message)
        self.span = span


class SourceError(ExpertError):
    """Every fault found in a source. `sound` is the model of its other parts, where they make one."""

    def __init__(self, faults: list[str], source: "Source", sound: Model | None = None) -> None:
        super().__init__(faults, source)
        self.faults, self.source, self.sound = faults, source, sound

    def __str__(self) -> str:
        return "\n\n".join(self.faults)


@dataclass
class Source:
    text: str
    name: str = "<text>"
    spelling: Literal["yaml", "kb"] = "yaml"
    spans: dict[Where, Span] = field(default_factory=dict)
    faults: list[tuple[int, str]] = field(default_factory=list)
    tables: dict[str, ProfileTable] = field(default_factory=dict)  # by network, the profiles that came from a file

    def __post_init__(self) -> None:
        self.text = self.text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

    @classmethod
    def named(cls, text: str, name: str) -> "Source":
        """The name says which spelling it is in. Failing that, only the DSL has a line that starts `concept x`."""
        if name.lower().endswith(".kb"):
            return cls(text, name, "kb")
        if name.lower().endswith((".yaml", ".yml")):
            return cls(text, name, "yaml")
        return cls(text, name, "kb" if re.search(r"(?im)^concept\s", text) else "yaml")

    def span(self, where: Where) -> Span:
        """Where a part stands. A part that is absent is blamed on the key of the one around it."""
        if where in self.spans:
            return self.spans[where]
        for length in range(len(where) - 1, 0, -1):
            for around in ((*where[:length], KEY), where[:length]):
                if around in self.spans:
                    return self.spans[around]
        return 0, 0

    def point(self, span: Span, message: str) -> str:
        """The message, with its file, line and column, and the line itself marked."""
        if not self.spans and span == (0, 0):  # as for a document that was not read from text
            return f"{self.name}: {message}"
        start = min(span[0], len(self.text.rstrip()))
        begin = self.text.rfind("\n", 0, start) + 1
        line = self.text[begin:].partition("\n")[0].replace("\t", " ")
        column = start - begin
        line_number = self.text.count("\n", 0, start) + 1
        first_shown = max(0, column - _SHOWN_BEFORE)
        shown = line[first_shown : column + _SHOWN_AFTER]
        marked = line[column : span[1] - begin][:_MOST_MARKED].rstrip()
        marks = " " * _width(line[first_shown:column]) + "^" * max(1, _width(marked))
        headline, _, help = message.partition("\n")
        return "\n".join(filter(None, [f"{self.name}:{line_number}:{column + 1}: {headline}", shown, marks, help]))

    def fault(self, where: Where, message: str, help: str = "") -> None:
        self.fault_at(self.span(where), with_help(message, help))

    def fault_at(self, span: Span, message: str) -> None:
        if len(self.faults) < MOST_FAULTS:
            self.faults.append((span[0], self.point(span, message)))

    def fault_elsewhere(self, message: str) -> None:
        """One in a file that the source names. These come last, in the order in which they were found."""
        if len(self.faults) < MOST_FAULTS:
            self.faults.append((len(self.text) + len(self.faults), message))

    @contextmanager
    def at(self, *where: str | int, text: str = "") -> Iterator[None]:
        """Blames this part for an error, and goes on. `text` is the expression that stands there."""
        try:
            yield
        except Misread as error:
            self.fault_at(self._within(self.span(where), text, error.span), str(error))
        except ExpertError as error:
            self.fault(where, str(error))

    def _within(self, whole: Span, text: str, part: Span) -> Span:
        """Finds a stretch of an expression in the source, where quotes and line breaks may have moved it."""
        piece = text[part[0] : part[1]]
        if not piece:  # the expression ends too soon
            return whole[1], whole[1]
        start = whole[0] - 1
        for _ in range(text.count(piece, 0, part[1])):
            start = self.text.find(piece, start + 1, whole[1])
            if start < 0:
                return whole
        return start, start + len(piece)

    def stop_on_faults(self, sound: Model | None = None) -> None:
        if self.faults:
            raise SourceError([text for _, text in sorted(set(self.faults))], self, sound)


def _width(text: str) -> int:
    """The columns that text takes in a terminal."""
    spacing = (character for character in text if not unicodedata.combining(character))
    return sum(2 if unicodedata.east_asian_width(character) in ("W", "F") else 1 for character in spacing)
