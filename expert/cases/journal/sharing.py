"""Which journals this process has open, and telling a journal from other files without importing sqlite3.

Closing any descriptor of a file drops all of a process's locks on it, SQLite's too, and another process would then
remove the write-ahead log from under it (sqlite.org/howtocorrupt.html, 2.2). So a connection lasts only as long as
calls overlap, and the file is not opened in any other way while it does.
"""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..files import PathLike

if TYPE_CHECKING:
    from sqlite3 import Connection

APPLICATION_ID = b"ExpJ"  # SQLite's mark of whose file it is
SQLITE_MAGIC = b"SQLite format 3\0"
_APPLICATION_ID_AT = slice(68, 72)  # in SQLite's header
_SIDE_FILES = ("-wal", "-shm")


@dataclass
class OpenJournal:
    """What the threads that use one file share. They take turns."""

    turn: threading.Lock = field(default_factory=threading.Lock)
    users: int = 0
    connection: "Connection | None" = None


_guard = threading.Lock()
_open: dict[str, OpenJournal] = {}  # by real path


def _forget_after_fork() -> None:
    """A child has none of its parent's threads, and must not use their connections."""
    global _guard, _open
    _guard, _open = threading.Lock(), {}


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_after_fork)


@contextmanager
def shared(real_path: str, prepare: Callable[[], None]) -> Iterator[OpenJournal]:
    """`prepare` is called while no other thread has the file open. The last user closes the connection."""
    with _guard:
        if real_path not in _open:
            prepare()
            _open[real_path] = OpenJournal()
        journal = _open[real_path]
        journal.users += 1
    try:
        yield journal
    finally:
        with _guard:
            journal.users -= 1
            if not journal.users:
                del _open[real_path]
                if journal.connection:
                    journal.connection.close()


def is_journal(path: PathLike) -> bool:
    if not os.path.isfile(path):
        return False
    with _guard, suppress(OSError):
        if os.path.realpath(path) in _open:
            return True
        with open(path, "rb") as stream:
            header = stream.read(_APPLICATION_ID_AT.stop)
        return header.startswith(SQLITE_MAGIC) and header[_APPLICATION_ID_AT] == APPLICATION_ID
    return False


def is_part_of_journal(path: PathLike) -> bool:
    """The file itself, or one that SQLite keeps beside it."""
    name = os.path.realpath(path)
    return is_journal(name) or any(name.endswith(end) and is_journal(name.removesuffix(end)) for end in _SIDE_FILES)
