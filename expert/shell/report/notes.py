"""The warnings that a report carries: all that is said while it is made."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def collected() -> Iterator[list[str]]:
    """Gives a list that fills with the library's notes and Python's warnings. The terminal still shows each, once."""
    notes: list[str] = []
    show_warning = warnings.showwarning

    def is_new(text: str) -> bool:
        if text in notes:
            return False
        notes.append(text)
        return True

    def keep_note(record: logging.LogRecord) -> bool:
        return is_new(record.getMessage())

    def keep_warning(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
        if is_new(f"{category.__name__}: {message}"):
            show_warning(message, category, *place, **more)

    log = logging.getLogger("expert")
    log.addFilter(keep_note)
    warnings.showwarning = keep_warning
    try:
        yield notes
    finally:
        warnings.showwarning = show_warning
        log.removeFilter(keep_note)
