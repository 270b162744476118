"""Opening sources and trained files, and training."""

import io
import logging
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..cases.files import PathLike, as_text, reading
from ..knowledge import limits
from ..knowledge.errors import ExpertError
from ..knowledge.model import Model
from ..knowledge.words import count, joined, listed, suggestion
from ..language import builder, integrity, trained
from ..language.bundled import bundled
from ..language.source import Document, Source
from .base import KnowledgeBase, rows_named

if TYPE_CHECKING:
    from ..cases.folds import Cases
    from ..cases.table import Table
    from ..learning.lesson import Progress

log = logging.getLogger("expert")


@dataclass(frozen=True)
class Manuscript:
    """A source that has been read and checked, and not yet trained."""

    source: Source
    document: Document
    model: Model
    folder: Path | None = None  # what `cases` is relative to; None where the source is not a file of its own
    ready: KnowledgeBase | None = None  # where the source came with its weights

    @property
    def case_files(self) -> list[Path]:
        return [self.folder / each for each in self.model.cases] if self.folder else []

    def table(self, cases: Any = None) -> "Table":
        """The table given, else the source's own."""
        from ..cases.readers import read
        from ..cases.table import Format

        if cases is None and not self.case_files:
            help = "give a file of cases" + ", or name one under `cases`" * bool(self.folder)
            raise ExpertError(f"{self.source.name} comes with no cases\n  help: {help}")
        if cases is None:
            return read(self.case_files, Format(**self.document.get("reading", {})), self.model)
        return read(cases, expected=self.model)

    def cases(
        self,
        table: "Table",
        bad_cells: str = "error",
        group: str | None = None,
        time: str | None = None,
        labelled: bool = True,
    ) -> "Cases":
        from ..cases.binding import BadCells, bind
        from ..cases.folds import cases_of
        from ..learning.training import columns_needed

        if not len(table):
            raise ExpertError(f"{table.origin} has no cases")
        needed = [name for name in columns_needed(self.model, table.names) if labelled or name in self.model.asked]
        columns = bind(table, self.model, self.model.concepts, needed, bad := BadCells(bad_cells))
        bad.report()
        return cases_of(table, columns, group, time)

    def trained(self, cases: "Cases | None", seed: int = 0, progress: "Progress | None" = None) -> KnowledgeBase:
        from ..learning.lesson import quiet
        from ..learning.training import train

        if isinstance(seed, bool) or not hasattr(seed, "__index__") or seed < 0:
            raise ExpertError(f"a seed is a whole number from 0 up, not {seed}")
        training = train(self.model, cases, int(seed), progress or quiet)
        return KnowledgeBase(trained.Contents(self.source, self.document, training), self.model)


def locate(name: PathLike) -> Path:
    """A file, or else a bundled knowledge base: its trained file, where it has one."""
    if not isinstance(name, str | os.PathLike):
        raise ExpertError(f"a knowledge base is named by a path or a bundled name, not by {type(name).__name__}")
    names = bundled()
    if isinstance(name, str) and name in names and not os.path.isfile(name):
        return names[name]
    if not os.path.exists(name):
        near = [each.name for each in Path(name).parent.glob("*.*")] if os.path.isdir(Path(name).parent) else []
        help = joined(suggestion(Path(name).name[:100], [*names, *near]), f"the bundled ones are {listed(names)}")
        raise ExpertError(f"there is no file or bundled knowledge base {os.fspath(name)[:100]!r}\n  help: {help}")
    return Path(name)


def _content(path: Path) -> bytes:
    with reading(path), path.open("rb") as stream:
        return stream.read(limits.TRAINED_BYTES + 1)


def _is_trained(content: bytes, name: str) -> bool:
    return content.startswith(b"PK\3\4") or name.lower().endswith(".kbz")


def _opened(content: bytes, name: str) -> KnowledgeBase:
    contents = trained.unpack(content, name)
    try:
        integrity.check(contents.training, model := builder.build(contents.document, contents.source))
        return KnowledgeBase(contents, model)
    except Exception as error:  # its checksum is right, so it was made by hand; no part of it can be trusted
        raise trained.damaged(name, f"its parts do not fit together ({error})") from None


def written(content: str | bytes, name: str = "<text>", folder: Path | None = None) -> Manuscript:
    if len(content) > limits.SOURCE_BYTES:
        raise ExpertError(f"{name} is larger than the limit for a source, {count(limits.SOURCE_BYTES, 'byte')}")
    if isinstance(content, bytes):
        with reading(name):
            content = as_text(io.BytesIO(content)).read()
    source = Source.named(content, name)
    return Manuscript(source, *builder.read(source), folder)


def manuscript(name: "PathLike | KnowledgeBase") -> Manuscript:
    if not isinstance(name, KnowledgeBase):
        content = _content(path := locate(name))
        if not _is_trained(content, path.name):
            return written(content, str(path), path.parent)
        name = _opened(content, str(path))
    source = Source(name.contents.source.text, name.contents.source.name, name.contents.source.spelling)
    document, model = builder.read(source)  # for where each part stands
    if model != name.engine.model:
        raise trained.damaged(source.name, "its source is not the one that it was trained from")
    return Manuscript(source, document, model, ready=name)


def load(name: PathLike, progress: "Progress | None" = None) -> KnowledgeBase:
    """A bundled knowledge base by name, or a `.yaml`, `.kb` or `.kbz` file. A source with `cases` is trained."""
    content = _content(path := locate(name))
    return (
        _opened(content, str(path))
        if _is_trained(content, path.name)
        else train(written(content, str(path), path.parent), progress=progress)
    )


def loads(content: str | bytes, cases: Any = None, seed: int = 0) -> KnowledgeBase:
    """A knowledge base from YAML or DSL text, or from a trained file's bytes. It reads no file that the text names."""
    if not isinstance(content, str | bytes | bytearray | memoryview):
        raise ExpertError(f"a knowledge base is text or bytes, not {type(content).__name__}")
    content = content if isinstance(content, str) else bytes(content)
    if isinstance(content, bytes) and _is_trained(content, ""):
        kb = _opened(content, "<bytes>")
        return kb if cases is None else train(kb, cases, seed)
    return train(written(content), cases, seed)


def train(
    source: "PathLike | KnowledgeBase | Manuscript",
    cases: Any = None,
    seed: int = 0,
    *,
    group: str | None = None,
    time: str | None = None,
    bad_cells: str = "error",
    progress: "Progress | None" = None,
) -> KnowledgeBase:
    """Learns the weights from a table of cases, or from those that the source names.

    When cases are held out, those that share a `group` stay together, and those later in `time` stay out of training.
    """
    found = (
        source
        if isinstance(source, Manuscript)
        else written(source)
        if isinstance(source, str) and "\n" in source
        else manuscript(source)
    )
    if cases is None and not found.case_files:
        if found.model.cases and any(network.learn for network in found.model.networks.values()):
            found.table()
        return found.trained(None, seed)
    with rows_named(table := found.table(cases)):
        kb = found.trained(found.cases(table, bad_cells, group, time), seed, progress)
    for warning in kb.warnings:
        log.warning("%s", warning)
    return kb
