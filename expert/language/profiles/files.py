"""Profiles that a source keeps in a file. Once they are read, the document holds their rows."""

from collections.abc import Callable

from ...knowledge.errors import ExpertError
from ...knowledge.profiles import ProfileTable
from ..source import PROFILE_FILES, Document, Source

TableReader = Callable[[str], ProfileTable]  # from a path as the source has it


def no_files(path: str) -> ProfileTable:
    help = "open the source by its path, or put the rows themselves under `profiles`"
    raise ExpertError(f"a source that is given as text reads no file, such as {path}\n  help: {help}")


def put_rows(document: Document, source: Source, read_table: TableReader) -> None:
    """Swaps each path for its rows. A table that the source already has is not read again."""
    for name, keys in document.get("networks", {}).items():
        if not isinstance(path := keys.get("profiles"), str):
            continue
        try:
            if name not in source.tables:
                source.tables[name] = read_table(path)
        except ExpertError as error:
            source.fault(("networks", name, "profiles"), str(error))
            del keys["profiles"]
            keys.pop("worth", None)  # which would be blamed for having no profiles
        else:
            keys["profiles"] = source.tables[name].rows
            document.setdefault(PROFILE_FILES, {})[name] = path


def stored_tables(document: Document) -> dict[str, ProfileTable]:
    """By network, the tables that were read when a trained file was made."""
    files = document.get(PROFILE_FILES, {})
    return {name: ProfileTable(document["networks"][name]["profiles"], path) for name, path in files.items()}


def with_paths(document: Document, paths: dict[str, str]) -> Document:
    """A copy in which these networks name a file in place of their rows."""
    if not paths:
        return document
    named = {name: document["networks"][name] | {"profiles": path} for name, path in paths.items()}
    return document | {"networks": document["networks"] | named}
