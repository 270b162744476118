"""What every reader is told about the file that it reads."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from ...knowledge.errors import ExpertError
from ...knowledge.model import Model
from ..table import Format

log = logging.getLogger("expert")


@dataclass(frozen=True)
class Job:
    origin: str  # the file's name, for messages
    format: Format
    expected: Model | None  # its concepts help to find the table
    sheets_read: list[str] = field(default_factory=list)  # a workbook's reader adds the one that it chose

    def note(self, text: str) -> None:
        log.warning("%s: %s", self.origin, text)

    def names_concept(self, name: str) -> bool:
        return self.expected is not None and bool(self.expected.vocabulary.find(name))

    def is_answer(self, name: str, cell: Any) -> bool:
        """Whether the column is a concept's, and the cell a good answer to it."""
        if self.expected is None or not self.names_concept(name):
            return False
        try:
            self.expected.concept(name).read(cell)
        except ExpertError:
            return False
        return True

    @contextmanager
    def library_errors(self, kind: str) -> Iterator[None]:
        try:
            yield
        except (ExpertError, UnicodeError):
            raise
        except Exception as error:  # these libraries have no root exception
            raise ExpertError(f"{self.origin} cannot be read as {kind}: {error}") from None
