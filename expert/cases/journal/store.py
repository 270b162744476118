"""Entries into and out of a journal's file."""

import json
import re
import secrets
import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from ...knowledge.errors import ExpertError
from ..files import PathLike
from .database import Database
from .entries import Adviser, Entry, JournalError, NoSuchEntry

ID_BYTES = 16  # random: too many to guess, or ever to repeat
SHOWN_CHARACTERS = 80  # of what was given as an id
_ID = re.compile(f"[0-9a-f]{{{2 * ID_BYTES}}}")
_JSON = json.JSONEncoder(allow_nan=False, separators=(",", ":"))

Advice = tuple[Mapping[str, Any], Mapping[str, Any]]  # a case's answers and its decision, as JSON has them


def _add_adviser(connection: sqlite3.Connection, adviser: Adviser) -> None:
    connection.execute(
        "INSERT OR IGNORE INTO advisers VALUES (?, ?, ?)", (adviser.fingerprint, adviser.version, adviser.outline)
    )


class Store:
    def __init__(self, path: PathLike, create: bool = False) -> None:
        self.database = Database(path, create)

    def add(self, adviser: Adviser, cases: Iterable[Advice]) -> list[str]:
        """Their ids. All are kept, or none."""
        now = datetime.now(UTC).isoformat(timespec="seconds")
        rows = [
            (secrets.token_hex(ID_BYTES), now, adviser.fingerprint, _JSON.encode(answers), _JSON.encode(decision))
            for answers, decision in cases
        ]
        with self.database.writing() as connection:
            _add_adviser(connection, adviser)
            connection.executemany(
                "INSERT INTO entries (id, time, fingerprint, answers, decision) VALUES (?, ?, ?, ?, ?)", rows
            )
        return [row[0] for row in rows]

    def revise(self, id: str, adviser: Adviser, advice: Advice) -> Entry:
        with self.database.writing() as connection:
            entry = self._entry(connection, id)
            if adviser.goals != entry.adviser.goals or not (entry.outcome or {}).keys() <= adviser.concepts.keys():
                raise ExpertError(f"entry `{id}` is from a knowledge base that concludes other things")
            _add_adviser(connection, adviser)
            connection.execute(
                "UPDATE entries SET fingerprint = ?, answers = ?, decision = ? WHERE id = ?",
                (adviser.fingerprint, *map(_JSON.encode, advice), id),
            )
            return self._entry(connection, id)

    def set_outcome(self, id: str, outcome: Mapping[str, object]) -> Entry:
        with self.database.writing() as connection:
            entry = self._entry(connection, id)
            merged = (entry.outcome or {}) | entry.adviser.read_outcome(outcome)
            kept = {name: value for name, value in merged.items() if value is not None} or None
            connection.execute("UPDATE entries SET outcome = ? WHERE id = ?", (kept and _JSON.encode(kept), id))
        return replace(entry, outcome=kept)

    def delete(self, id: str) -> None:
        with self.database.writing() as connection:
            connection.execute("DELETE FROM entries WHERE id = ?", (self._entry(connection, id).id,))
        self.database.erase_deleted()

    def entry(self, id: str) -> Entry:
        with self.database.reading() as connection:
            return self._entry(connection, id)

    def entries(self) -> list[Entry]:
        """The oldest first."""
        with self.database.reading() as connection:
            return self._selected(connection, "ORDER BY number")

    def ids(self) -> list[str]:
        with self.database.reading() as connection:
            return [id for (id,) in connection.execute("SELECT id FROM entries ORDER BY number")]

    def count(self) -> int:
        with self.database.reading() as connection:
            return connection.execute("SELECT count(*) FROM entries").fetchone()[0]

    def _entry(self, connection: sqlite3.Connection, id: object) -> Entry:
        found = self._selected(connection, "WHERE id = ?", id) if isinstance(id, str) and _ID.fullmatch(id) else []
        if not found:
            raise NoSuchEntry(f"the journal has no entry `{str(id)[:SHOWN_CHARACTERS]}`")
        return found[0]

    def _selected(self, connection: sqlite3.Connection, clause: str, *parameters: str) -> list[Entry]:
        query = f"SELECT id, time, fingerprint, answers, decision, outcome FROM entries {clause}"
        advisers: dict[str, Adviser] = {}
        entries = []
        try:
            for id, time, fingerprint, answers, decision, outcome in connection.execute(query, parameters):
                if fingerprint not in advisers:
                    found = connection.execute("SELECT * FROM advisers WHERE fingerprint = ?", (fingerprint,))
                    advisers[fingerprint] = Adviser(*found.fetchone())
                parts = json.loads(answers), json.loads(decision), json.loads(outcome or "null")
                entries.append(Entry(id, time, advisers[fingerprint], *parts))
        except (TypeError, ValueError):
            reason = "an entry has been altered"
            raise JournalError(f"cannot read the journal {self.database.name}: {reason}", reason) from None
        return entries
