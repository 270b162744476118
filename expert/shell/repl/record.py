"""What the prompt remembers of the present case's entry in the journal."""

from dataclasses import dataclass
from typing import Any


@dataclass
class Record:
    """One for each case, however often its answers change."""

    id: str | None = None  # None until the case has been written
    answers: dict[str, Any] | None = None  # as they were last written
    id_shown: bool = False
    failure_seen: bool = False  # whether the person has been told that the last write failed
