"""Where commands write, and what they refuse to write over. Every refusal comes before the first write."""

import os
import stat
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from ...knowledge.errors import ExpertError
from .. import terminal

_PIECE = 1 << 16  # characters that are printed at once, so that a large table is never all in memory


def _identity(file: Any) -> tuple[int, int] | str | None:
    """Equal for two names of one file, or of one that is yet to be made. None for a pipe or a device."""
    if file is None:
        return None
    is_stream = hasattr(file, "fileno")
    with suppress(OSError, ValueError):
        status = os.stat(file.fileno() if is_stream else file)
        return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
    return None if is_stream else os.path.realpath(file)


def _files_behind(kb: str) -> list[Path]:
    """A knowledge base's own files, and those that its source names."""
    from ...api.loading import locate, named_files

    named = named_files(kb)
    return [locate(kb), locate(kb, for_authoring=True), *named.paths, *named.profiles]


def check(*outputs: str | None, kb: str | None = None, reads: Iterable[str | None] = ()) -> None:
    """Refuses an output that is also read, is named twice, or cannot be written. None is standard output."""
    from ...cases.saving import check_writable

    inputs: list[str | Path | IO[str] | None] = [sys.stdin if each == "-" else each for each in reads]
    if kb:
        inputs += _files_behind(kb)
    taken = {_identity(each) for each in inputs} - {None}
    written = set()
    for output in outputs:
        identity = _identity(output or sys.stdout)
        if identity in taken:
            name = output or "the file that standard output goes to"
            raise ExpertError(f"{name} is also read here, and would be lost\n  help: name another file with -o")
        if identity is not None and identity in written:
            raise ExpertError(f"{output} is named for two outputs\n  help: name another file")
        written.add(identity)
        if output:
            check_writable(output)


def check_kind(output: str, suffixes: tuple[str, ...], what: str) -> None:
    """Refuses to replace a file whose name says that it is something else."""
    if os.path.isfile(output) and os.path.getsize(output) and Path(output).suffix.lower() not in ("", *suffixes):
        raise ExpertError(f"{output} exists, and is not {what}\n  help: name another file, ending in {suffixes[0]}")


def spelling(output: str | None) -> str | None:
    """That of a source with this name."""
    if output is None:
        return None
    return "kb" if output.lower().endswith(".kb") else "yaml"


def folder(output: str | None) -> str | None:
    if not output:
        return None
    return os.path.dirname(output) or "."


def write_source(text: str, output: str | None, force: bool) -> None:
    """A source may hold an author's work, so it is replaced only on request."""
    from ...cases.saving import write

    if output is None:
        terminal.emit(text)
        return
    would_lose_text = os.path.isfile(output) and Path(output).read_bytes() not in (b"", text.encode(errors="replace"))
    if would_lose_text and not force:
        raise ExpertError(f"{output} already exists\n  help: name another file, or replace it with --force")
    write(output, text)
    terminal.say(f"Wrote {output}.", err=True)


def emit_whole(texts: Iterable[str]) -> None:
    """Prints nothing until all is ready, so that the next program in a pipe never gets half a table."""
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="backslashreplace", newline="") as ready:
        ready.writelines(texts)
        ready.seek(0)
        while piece := ready.read(_PIECE):
            terminal.emit(piece)
