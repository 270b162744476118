"""Everything that reaches the terminal passes through here, so that users' text stays text.

rich draws the tables and the progress bar. It is imported only when one is drawn, since it is slow to import.
"""

import io
import json
import logging
import os
import re
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING, Any

import click

from ..knowledge.words import printable

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress

NARROWEST = 20  # columns; a narrower terminal is left to break the lines itself
PIPE_COLUMNS = 10_000  # so many that no sentence is wrapped
INDENT = 2  # of a table, of each next column, and of the rest of a wrapped line
WIDEST_TABLE = 200  # columns; a wider table is hard to read, even from a file
BAR_COLUMNS = 12  # short, to leave room for the name of the work
QUIET_SECONDS = 1.0  # work that ends sooner shows no progress
BAR_SECONDS = 0.1  # between drawings of the bar: often enough to look smooth
LOG_SECONDS = 5.0  # between lines of progress where there is no bar: seldom enough not to flood a log

_FIGURE = re.compile(r"([-+\d.,%e()–·]| to | \()*")  # as in `-1.5e3`, or `93% (90% to 95%)`


# The streams


def fill_closed_streams() -> None:
    """A closed standard stream becomes the null device: it reads as empty, and what is written to it is dropped.

    They are opened in order, so that each takes its own descriptor, and no file that is opened later does.
    """
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            stream = open(os.devnull, mode, encoding="utf-8")  # noqa: SIM115 - it lasts as long as the process
            os.set_inheritable(stream.fileno(), True)  # for worker processes
            setattr(sys, name, stream)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(f"note: {record.getMessage()}", err=True)


def prepare() -> None:
    """Makes pipes and files UTF-8, and prints the library's warnings as notes."""
    for stream, encoding in ((sys.stdin, "utf-8-sig"), (sys.stdout, "utf-8"), (sys.stderr, "utf-8")):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace", encoding=None if stream.isatty() else encoding)
    logging.getLogger("expert").handlers = [_Notes()]


def has_cursor(stream: IO[str]) -> bool:
    """Whether it is a terminal that obeys escape sequences."""
    return stream.isatty() and os.environ.get("TERM") not in ("dumb", "unknown")


def coloured(stream: IO[str]) -> bool:
    return has_cursor(stream) and not os.environ.get("NO_COLOR")


def columns() -> int:
    if not sys.stdout.isatty():
        return PIPE_COLUMNS
    return max(shutil.get_terminal_size().columns, NARROWEST)


def _console(file: IO[str], colour: bool, **settings: Any) -> "Console":
    from rich.console import Console

    return Console(
        file=file, color_system="standard" if colour else None, markup=False, emoji=False, highlight=False, **settings
    )


# Text


def width(text: str) -> int:
    """In the terminal's columns, of which a Chinese character takes two."""
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return max(wcswidth(text), 0)


def one_line(text: object) -> str:
    return printable(str(text)).replace("\n", " ")


def wrapped(line: str, room: int) -> Iterator[str]:
    """Breaks at spaces, or anywhere in a word or a run of Chinese that is too long. The indentation carries on."""
    own_indent = len(line) - len(line.lstrip(" "))
    indent = " " * min(own_indent + INDENT, room // 2)
    while width(line) > room:
        fitting = min(room, len(line))
        while width(line[:fitting]) > room:
            fitting -= 1
        last_space = line.rfind(" ", len(indent) + 1, fitting + 1)
        cut = last_space if last_space > 0 else fitting
        yield line[:cut]
        line = indent + line[cut:].lstrip(" ")
    yield line


def say(text: str = "", err: bool = False, **style: Any) -> None:
    """Text for a person. `style` is click's."""
    stream = sys.stderr if err else sys.stdout
    text = printable(text)
    if not err:
        room = columns()
        text = "\n".join(part for line in text.split("\n") for part in wrapped(line, room))
    if style and coloured(stream):
        text = click.style(text, **style)
    _print(text, stream)


def _print(text: str, stream: IO[str]) -> None:
    _bar.wipe()
    print(text, file=stream, flush=True)


def emit(text: str) -> None:
    """Output for another program, which is never wrapped."""
    if sys.stdout.isatty():
        text = printable(text.replace("\t", "    "))
    sys.stdout.write(text)


def emit_json(result: Any) -> None:
    content = result.to_dict() if hasattr(result, "to_dict") else result
    text = json.dumps(content, ensure_ascii=False, indent=2, allow_nan=False)
    if printable(text) != text:
        text = "".join(map(_escaped_if_control, text))
    print(text)


def _escaped_if_control(character: str) -> str:
    return character if printable(character) == character else json.dumps(character).strip('"')


# Tables


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """No cell is cut short. Columns of figures are set to the right.

    A table that is too wide is parted into several, each of which repeats the first column. Where even two columns
    are too wide for a terminal, their cells are wrapped.
    """
    cells = [[one_line(cell) for cell in row] for row in (header, *rows)]
    first, *others = zip(*cells)
    room = min(columns(), WIDEST_TABLE)
    part = [first]
    for column in others:
        if len(part) > 1 and _table_width([*part, column]) + INDENT > room:
            _draw_table(part)
            part = [first]
        part.append(column)
    _draw_table(part)


def _table_width(table_columns: Iterable[Sequence[str]]) -> int:
    from rich.cells import cell_len

    return sum(INDENT + max(1, *map(cell_len, column)) for column in table_columns)


def _draw_table(table_columns: Sequence[Sequence[str]]) -> None:
    """Each column starts with its heading."""
    from rich.table import Table

    drawing = Table(box=None, padding=(0, 0, 0, INDENT), header_style="dim")
    bodies = []
    for place, (heading, *body) in enumerate(table_columns):
        is_figures = place > 0 and all(map(_FIGURE.fullmatch, body))
        drawing.add_column(heading, justify="right" if is_figures else "left", overflow="fold")
        bodies.append(body)

    needed = _table_width(table_columns)
    room = min(needed, columns()) if sys.stdout.isatty() else needed
    if room < needed:
        for row in zip(*bodies):
            drawing.add_row(*row)
    elif bodies[0]:
        # No cell wraps, so the rows stay level as the lines of one tall row, which rich draws three times as fast.
        drawing.add_row(*map("\n".join, bodies))

    page = io.StringIO()
    _console(page, coloured(sys.stdout), width=room, force_terminal=False).print(drawing)
    lines = page.getvalue().removesuffix("\n").split("\n")
    _print("\n".join(line.rstrip() for line in lines), sys.stdout)


# Progress


class _ProgressBar:
    """One line on standard error. It is wiped before anything else is said, and the next step draws it again."""

    def __init__(self) -> None:
        self._shown: Progress | None = None

    def draw(self, work: str, done: float) -> None:
        if self._shown is None:
            self._shown = self._new_display()
        self._shown.update(self._shown.task_ids[0], description=one_line(work), completed=done)
        self._shown.start()  # which does nothing the second time
        self._shown.refresh()

    def wipe(self) -> None:
        if self._shown is not None:
            self._shown.stop()
            self._shown = None

    @staticmethod
    def _new_display() -> "Progress":
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn
        from rich.table import Column

        display = Progress(
            TaskProgressColumn(),
            BarColumn(BAR_COLUMNS),
            TextColumn("{task.description}", markup=False, table_column=Column(ratio=1, no_wrap=True)),
            expand=True,  # the name of the work gets what room is left
            console=_console(sys.stderr, coloured(sys.stderr), force_terminal=True, force_interactive=True),
            transient=True,
            auto_refresh=False,  # no thread, since the work may fork
            redirect_stdout=False,
            redirect_stderr=False,
        )
        display.add_task("", total=1)
        return display


_bar = _ProgressBar()


@contextmanager
def progress() -> Iterator[Callable[[str, float], None]]:
    """Gives a function to call with the name of the work and the share that is done.

    It shows nothing for the first second. On a terminal it then draws a bar; elsewhere it prints a line now and then.
    """
    due = time.monotonic() + QUIET_SECONDS

    def show(work: str, done: float) -> None:
        nonlocal due
        if time.monotonic() < due:
            return
        if has_cursor(sys.stderr):
            _bar.draw(work, done)
            due = time.monotonic() + BAR_SECONDS
        else:
            say(f"{work}: {done:.0%}", err=True)
            due = time.monotonic() + LOG_SECONDS

    try:
        yield show
    finally:
        _bar.wipe()
