"""The knowledge bases and tables that a command line names."""

from typing import TYPE_CHECKING

from .. import terminal

if TYPE_CHECKING:
    from ...api.base import KnowledgeBase
    from ...api.journal import Journal
    from ...cases.table import Format, Table


def knowledge_base(name: str, bad_cells: str) -> "KnowledgeBase":
    """Shows progress, since a source with cases is trained as it is loaded."""
    from ...api.loading import load

    with terminal.progress() as progress:
        return load(name, progress, bad_cells=bad_cells)


def journal(file: str) -> "Journal":
    """One that is to be written to. It is made if it is missing, and refused now if it cannot be written."""
    from ...api.journal import Journal

    opened = Journal(file)
    opened.check_writable()
    return opened


def named_table(kb: str, file: str | None, format: "Format") -> "Table | None":
    from ...api.loading import parsed_source

    return parsed_source(kb).table(file, format) if file else None


def training_table(kb: str, file: str | None, format: "Format") -> "Table | None":
    """The table that is named. Where only the format is given, the source's own, read that way."""
    from ...api.loading import parsed_source
    from ...cases.table import Format

    if not file and format != Format():
        return parsed_source(kb).table(None, format)
    return named_table(kb, file, format)


def table_to_decide(kb: "KnowledgeBase", file: str, format: "Format") -> "Table":
    from ...cases.readers import read

    return read(file, kb.case_files.format_for(file, format), kb.engine.model)
