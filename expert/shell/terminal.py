"""Everything that reaches the terminal passes through here, so that users' text stays text."""

import json
import logging
import os
import re
import shutil
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

import click

from ..knowledge.words import printable

_FIGURE = re.compile(r"([-+\d.,%e()–·]| to | \()*")


class _Bar:
    """The progress bar's line, which is wiped before anything else is said. The next step draws it again."""

    drawn = False

    def draw(self, text: str) -> None:
        print(f"\r{text}\x1b[K", end="", file=sys.stderr, flush=True)
        self.drawn = bool(text)

    def wipe(self) -> None:
        if self.drawn:
            self.draw("")


_bar = _Bar()


def coloured(stream: IO[str]) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def columns() -> int:
    return max(shutil.get_terminal_size().columns, 20) if sys.stdout.isatty() else 10_000


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return max(wcswidth(text), 0)


def wrapped(line: str, room: int) -> Iterator[str]:
    """Breaks at spaces, or anywhere in a word or a run of Chinese that is too long. The indentation carries on."""
    indent = " " * min(len(line) - len(line.lstrip(" ")) + 2, room // 2)
    while width(line) > room:
        fits = next(end for end in range(min(room, len(line)), 0, -1) if width(line[:end]) <= room)
        cut = space if (space := line.rfind(" ", len(indent) + 1, fits + 1)) > 0 else fits
        yield line[:cut]
        line = indent + line[cut:].lstrip(" ")
    yield line


def say(text: str = "", err: bool = False, **style: Any) -> None:
    stream = sys.stderr if err else sys.stdout
    lines = printable(text).split("\n")
    text = "\n".join(lines if err else (part for line in lines for part in wrapped(line, columns())))
    _bar.wipe()
    print(click.style(text, **style) if style and coloured(stream) else text, file=stream, flush=True)


def emit(text: str) -> None:
    """Output for another program, which is never wrapped."""
    sys.stdout.write(printable(text.replace("\t", "    ")) if sys.stdout.isatty() else text)


def emit_json(result: Any) -> None:
    text = json.dumps(
        result.to_dict() if hasattr(result, "to_dict") else result, ensure_ascii=False, indent=2, allow_nan=False
    )
    print(
        "".join(char if printable(char) == char else json.dumps(char)[1:-1] for char in text)
        if printable(text) != text
        else text
    )


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns that hold numbers are set to the right. A table too wide for the terminal is cut into several."""
    cells = [[printable(str(cell)).replace("\n", " ") for cell in row] for row in (header, *rows)]
    widths = [max(map(width, column)) for column in zip(*cells)]
    numeric = [
        all(_FIGURE.fullmatch(cell) for cell in column[1:]) and place > 0 for place, column in enumerate(zip(*cells))
    ]
    parts: list[list[int]] = [[0]]
    for place in range(1, len(widths)):
        if len(parts[-1]) > 1 and sum(widths[at] + 2 for at in (*parts[-1], place)) + 2 > min(columns(), 200):
            parts.append([0])
        parts[-1].append(place)
    for part in parts:
        for number, row in enumerate(cells):
            padded = ((" " * (widths[at] - width(row[at])), row[at]) for at in part)
            say(
                "  "
                + "  ".join(
                    gap + cell if numeric[at] else cell + gap for at, (gap, cell) in zip(part, padded)
                ).rstrip(),
                **{"dim": True} if not number else {},
            )


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(f"note: {record.getMessage()}", err=True)


def fill_closed_streams() -> None:
    """A closed standard stream becomes the null device: it reads as empty, and what is written to it is dropped.

    They are opened in order, so that each takes its own descriptor, and no file that is opened later does.
    """
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            stream = open(os.devnull, mode, encoding="utf-8")  # noqa: SIM115 - it lasts as long as the process
            os.set_inheritable(stream.fileno(), True)  # for worker processes
            setattr(sys, name, stream)


def prepare() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(
                errors="replace",
                **({} if stream.isatty() else {"encoding": "utf-8-sig" if stream is sys.stdin else "utf-8"}),
            )
    logging.getLogger("expert").handlers = [_Warnings()]


@contextmanager
def progress() -> Iterator[Any]:
    """Shows nothing for the first second.

    On a terminal it then draws a bar; elsewhere it prints a line now and then.
    """
    due = time.monotonic() + 1

    def show(work: str, done: float) -> None:
        nonlocal due
        if time.monotonic() < due:
            return
        if sys.stderr.isatty():
            bar = f"{done:4.0%} {'█' * round(done * 12):░<12} {printable(work)}"
            _bar.draw(bar[: shutil.get_terminal_size().columns - 1])
            due = time.monotonic() + 0.1
        else:
            say(f"{work}: {done:.0%}", err=True)
            due = time.monotonic() + 5

    try:
        yield show
    finally:
        _bar.wipe()
