"""A source's text, where each of its parts stands, and faults that point there."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

from ..knowledge.errors import ExpertError
from ..knowledge.model import Model

Document = dict[str, Any]  # a source as plain mappings, lists and scalars, in the shape of the YAML
Where = tuple[str | int, ...]  # the keys that lead to a part of a document
Span = tuple[int, int]
KEY = "\0key"  # ends a Where that means the key itself, not its value
NULLS = ("null", "Null", "NULL", "~")  # YAML's words for nothing
WIDE_COMMA = "，"  # the comma of Chinese and Japanese keyboards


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

    def __post_init__(self) -> None:
        self.text = self.text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

    @classmethod
    def named(cls, text: str, name: str) -> "Source":
        """The name says which spelling it is in. Failing that, only the DSL has a line that starts `concept x`."""
        dsl = name.lower().endswith(".kb") or (
            not name.lower().endswith((".yaml", ".yml")) and re.search(r"(?im)^concept\s", text)
        )
        return cls(text, name, "kb" if dsl else "yaml")

    def span(self, where: Where) -> Span:
        """Where a part stands. A part that is absent is blamed on the key of the one around it."""
        if where in self.spans:
            return self.spans[where]
        around = (where[:n] for n in range(len(where) - 1, 0, -1))
        return next((self.spans[key] for at in around for key in ((*at, KEY), at) if key in self.spans), (0, 0))

    def point(self, span: Span, message: str) -> str:
        """The message, with its file, line and column, and the line itself marked."""
        if not self.spans and span == (0, 0):  # as for a document that was not read from text
            return f"{self.name}: {message}"
        start = min(span[0], len(self.text.rstrip()))
        begin = self.text.rfind("\n", 0, start) + 1
        line = self.text[begin:].partition("\n")[0].replace("\t", " ")
        column = start - begin
        cut = max(0, column - 80)
        headline, _, help = message.partition("\n")
        marks = " " * _width(line[cut:column]) + "^" * max(1, _width(line[column : span[1] - begin][:80].rstrip()))
        place = f"{self.name}:{self.text.count(chr(10), 0, start) + 1}:{column + 1}"
        return "\n".join(filter(None, [f"{place}: {headline}", line[cut : column + 120], marks, help]))

    def fault(self, where: Where, message: str, help: str = "") -> None:
        self.fault_at(self.span(where), message + (f"\n  help: {help}" if help else ""))

    def fault_at(self, span: Span, message: str) -> None:
        if len(self.faults) < 100:
            self.faults.append((span[0], self.point(span, message)))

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
        start = whole[0] - 1
        for _ in range(text.count(piece, 0, part[1]) if piece else 0):
            start = self.text.find(piece, start + 1, whole[1])
            if start < 0:
                return whole
        return (start, start + len(piece)) if piece else (whole[1], whole[1])

    def stop_on_faults(self, sound: Model | None = None) -> None:
        if self.faults:
            raise SourceError([text for _, text in sorted(set(self.faults))], self, sound)


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)
