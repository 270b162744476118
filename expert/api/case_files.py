"""The files of cases and of profiles that a source names, and how it says that the cases are read."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..cases.table import Format
from ..language.source import PROFILE_FILES, Document


def same_file(one: Any, other: Any) -> bool:
    try:
        return os.path.samefile(one, other)
    except (OSError, TypeError, ValueError):
        return False


@dataclass(frozen=True)
class CaseFiles:
    paths: tuple[Path, ...] = ()
    format: Format = field(default_factory=Format)
    profiles: tuple[Path, ...] = ()

    @classmethod
    def named_in(cls, document: Document, folder: Path | None) -> "CaseFiles":
        if folder is None:
            return cls()
        cases = tuple(folder / each for each in document.get("cases", ()))
        profiles = tuple(folder / each for each in document.get(PROFILE_FILES, {}).values())
        return cls(cases, Format(**document.get("reading", {})), profiles)

    def holds(self, source: Any) -> bool:
        return isinstance(source, str | os.PathLike) and any(same_file(source, path) for path in self.paths)

    def format_for(self, source: Any, given: Format | None) -> Format:
        """One of these files is read as the source says, wherever it is given, unless `given` says otherwise."""
        return (given or Format()).over(self.format if self.holds(source) else Format())
