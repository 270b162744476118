"""The journal's SQLite file: making it, checking it, and transactions whose failures are plain errors."""

import os
import sqlite3
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..files import PathLike
from .entries import JournalError
from .sharing import APPLICATION_ID, shared

FORMAT = 1
WAIT_SECONDS = 10.0  # for other writers: far longer than a write takes, and shorter than a web client's patience
RETRY_SECONDS = 0.01
OWNER_ONLY = 0o600  # SQLite gives its -wal and -shm files the same permissions

_APPLICATION_NUMBER = int.from_bytes(APPLICATION_ID)
_SCHEMA = (
    "CREATE TABLE advisers (fingerprint TEXT PRIMARY KEY, version TEXT NOT NULL, outline TEXT NOT NULL)",
    """CREATE TABLE entries (
        number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, time TEXT NOT NULL,
        fingerprint TEXT NOT NULL REFERENCES advisers, answers TEXT NOT NULL, decision TEXT NOT NULL, outcome TEXT
    )""",
    f"PRAGMA application_id = {_APPLICATION_NUMBER}",
    f"PRAGMA user_version = {FORMAT}",
)
_NOT_A_JOURNAL = "it is not a journal"
_READ_ONLY = "it is read-only"
_LOCKED = "another program has kept it locked for too long"
_REASONS = {
    sqlite3.SQLITE_BUSY: _LOCKED,
    sqlite3.SQLITE_CANTOPEN: "it is gone, or it or its folder is closed to this user",
    sqlite3.SQLITE_CORRUPT: "it is damaged",
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk failed, or is full",
    sqlite3.SQLITE_NOTADB: _NOT_A_JOURNAL,
    sqlite3.SQLITE_READONLY: _READ_ONLY,
}


class _Unusable(Exception):
    """Its text is the reason."""


class Database:
    """It holds no connection between calls, so it can be shared by threads, pickled and forked."""

    def __init__(self, path: PathLike, create: bool) -> None:
        self.name = os.fspath(path)
        self.path = os.path.realpath(path)
        with self._connection("open", create):
            pass

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """All that is read is of one moment."""
        with self._connection("read") as connection, connection:
            connection.execute("BEGIN")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """When the block has ended, all of its changes are on the disk; after an error, none is."""
        with self._connection("write to") as connection, connection:
            if not self._is_writable():
                raise _Unusable(_READ_ONLY)
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def erase_deleted(self) -> None:
        """Leaves no trace of deleted rows in free space or in the write-ahead log."""
        with self._connection("erase what was deleted from") as connection:
            connection.execute("VACUUM")
            deadline = time.monotonic() + WAIT_SECONDS
            while connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:  # 1 if others were in the way
                if time.monotonic() > deadline:
                    raise _Unusable(_LOCKED)
                time.sleep(RETRY_SECONDS)

    @contextmanager
    def _connection(self, action: str, create: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            with shared(self.path, lambda: self._find_file(create)) as journal:
                if not journal.turn.acquire(timeout=WAIT_SECONDS):
                    raise _Unusable(_LOCKED)
                try:
                    journal.connection = journal.connection or self._connect(create)
                    yield journal.connection
                    if not os.path.exists(self.path):
                        raise _Unusable("it has been moved or removed")
                finally:
                    journal.turn.release()
        except (sqlite3.Error, OSError, _Unusable) as error:
            reason = _reason(error)
            raise JournalError(f"cannot {action} the journal {self.name}: {reason}", reason) from None

    def _find_file(self, create: bool) -> None:
        if create:
            with suppress(FileExistsError):
                os.close(os.open(self.path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, OWNER_ONLY))
        if not stat.S_ISREG(os.stat(self.path).st_mode):
            raise _Unusable("it is not a file")

    def _is_writable(self) -> bool:
        return bool(os.stat(self.path).st_mode & (stat.S_IWUSR | stat.S_IWGRP)) and os.access(self.path, os.W_OK)

    def _connect(self, create: bool) -> sqlite3.Connection:
        # To read in WAL mode, SQLite makes files beside the journal. A read-only copy is read without them.
        is_archived = not self._is_writable() and not os.path.exists(f"{self.path}-wal")
        uri = f"{Path(self.path).as_uri()}?{'immutable=1' if is_archived else 'mode=rw'}"
        connection = sqlite3.connect(uri, WAIT_SECONDS, isolation_level=None, check_same_thread=False, uri=True)
        try:
            if create and _is_blank(connection):
                os.chmod(self.path, OWNER_ONLY)  # it may be an empty file that another program made
                _make_tables(connection)
            _check_format(connection)
            if not is_archived:
                _use_write_ahead_log(connection)
            connection.execute("PRAGMA synchronous = FULL")  # so that an entry outlasts a power cut too
            connection.execute("PRAGMA secure_delete = ON")
        except BaseException:
            connection.close()
            raise
        return connection


def _is_blank(connection: sqlite3.Connection) -> bool:
    return _pragma(connection, "schema_version") == 0


def _pragma(connection: sqlite3.Connection, name: str) -> int:
    return connection.execute(f"PRAGMA {name}").fetchone()[0]


def _make_tables(connection: sqlite3.Connection) -> None:
    """This comes before WAL mode, so that the application's id is in the file's own header from the start."""
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        if _is_blank(connection):  # another process may have been first
            for statement in _SCHEMA:
                connection.execute(statement)


def _check_format(connection: sqlite3.Connection) -> None:
    if _pragma(connection, "application_id") != _APPLICATION_NUMBER:
        raise _Unusable(_NOT_A_JOURNAL)
    if (found := _pragma(connection, "user_version")) > FORMAT:
        raise _Unusable(f"it has format {found}, from a newer release; this one reads up to {FORMAT}")


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    """SQLite does not wait for others when it changes mode, so the waiting is done here."""
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if _reason(error) != _LOCKED or time.monotonic() > deadline:
                raise
        time.sleep(RETRY_SECONDS)


def _reason(error: Exception) -> str:
    """It never holds a path."""
    if isinstance(error, OSError):
        return (error.strerror or "the system refused").lower()
    primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF  # the higher bits give details
    return _REASONS.get(primary_code, str(error))
