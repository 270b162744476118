"""Opening sources and trained files, and training."""

import logging
import os
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..cases.files import PathLike, encoding_of, reading
from ..cases.journal.sharing import is_journal
from ..cases.table import Format, Table
from ..knowledge import limits
from ..knowledge.errors import ExpertError
from ..knowledge.model import Model
from ..knowledge.profiles import ProfileTable
from ..knowledge.words import count, joined, listed, suggestion
from ..language import builder, trained
from ..language.bundled import SOURCE_SUFFIXES, UNSHIPPED_CASES, bundled
from ..language.profiles.files import no_files, stored_tables
from ..language.source import Document, Source, SourceError
from .base import TABLE_SUFFIXES, KnowledgeBase, rows_named
from .case_files import CaseFiles

if TYPE_CHECKING:
    from ..cases.folds import Cases
    from ..learning.progress import Progress

log = logging.getLogger("expert")


@dataclass(frozen=True)
class ParsedSource:
    """A source that has been read and checked, and not yet trained."""

    source: Source
    document: Document
    model: Model
    folder: Path | None = None  # what `cases` is relative to; None where the source is not a file of its own
    ready: KnowledgeBase | None = None  # where the source came with its weights

    @property
    def case_files(self) -> list[Path]:
        return [self.folder / each for each in self.model.cases] if self.folder else []

    @property
    def named(self) -> CaseFiles:
        """A trained file's cases are never read, but its source still names them."""
        return self.ready.case_files if self.ready else CaseFiles.named_in(self.document, self.folder)

    def table(self, cases: Any = None, format: Format | None = None) -> Table:
        """The table or tables given, else the source's own."""
        from ..cases.joining import joined_tables
        from ..cases.journal.tables import without_new_outcomes
        from ..cases.readers import is_list_of_tables, read

        if cases is None and not self.case_files:
            help = "give a file of cases, or name one under `cases`" if self.folder else "give a file of cases"
            raise ExpertError(f"{self.source.name} comes with no cases\n  help: {help}")
        if cases is None:
            cases = self.case_files
        parts = cases if is_list_of_tables(cases) else [cases]
        tables = [read(each, self.named.format_for(each, format), self.model) for each in parts]
        return joined_tables([without_new_outcomes(table, self.model) for table in tables], self.model)

    def cases(
        self,
        table: Table,
        bad_cells: str = "error",
        group: str | None = None,
        time: str | None = None,
        labelled: bool = True,
    ) -> "Cases":
        from ..cases.binding import BadCells, bind
        from ..cases.folds import cases_of, with_copies
        from ..cases.outliers import without_wild_labels
        from ..learning.pipeline import columns_needed

        if not len(table):
            raise ExpertError(f"{table.origin} has no cases")
        needed = [name for name in columns_needed(self.model, table.names) if labelled or name in self.model.asked]
        answers = bind(table, self.model, self.model.concepts, needed, bad := BadCells(bad_cells))
        bad.report()
        answers = without_wild_labels(answers, table, self.model)
        return with_copies(self.model, cases_of(table, answers, group, time))

    def cases_to_learn(
        self, table: Table, bad_cells: str = "error", group: str | None = None, time: str | None = None
    ) -> "Cases | None":
        """None where no case has an outcome yet, and the author's profiles or theory can do without."""
        from ..learning.pipeline import needs_cases

        model = self.model
        if needs_cases(model) or not any(each.profiles or each.theory for each in model.networks.values()):
            return self.cases(table, bad_cells, group, time)
        if not len(table):
            return None
        cases = self.cases(table, bad_cells, group, time)
        outputs = [model.concepts[name] for name in model.networks_for if name in cases.columns]
        return cases if any(each.known(cases.columns[each.name]).any() for each in outputs) else None

    def trained(self, cases: "Cases | None", seed: int = 0, progress: "Progress | None" = None) -> KnowledgeBase:
        from ..learning.pipeline import train
        from ..learning.progress import quiet

        if isinstance(seed, bool) or not hasattr(seed, "__index__") or seed < 0:
            raise ExpertError(f"a seed is a whole number from 0 up, not {seed}")
        training = train(self.model, cases, int(seed), progress or quiet)
        return KnowledgeBase(trained.Contents(self.source, self.document, training), self.model, self.folder)


def locate(name: PathLike, *, for_authoring: bool = False) -> Path:
    """A file, or else a bundled knowledge base: its trained file, or for authoring its source, which has the cases."""
    if not isinstance(name, str | os.PathLike):
        raise ExpertError(f"a knowledge base is named by a path or a bundled name, not by {type(name).__name__}")
    names = bundled()
    if isinstance(name, str) and name in names and not os.path.isfile(name):
        return bundled(SOURCE_SUFFIXES)[name] if for_authoring and name not in UNSHIPPED_CASES else names[name]
    if not os.path.exists(name):
        near = [each.name for each in Path(name).parent.glob("*.*")] if os.path.isdir(Path(name).parent) else []
        help = joined(suggestion(Path(name).name[:100], [*names, *near]), f"the bundled ones are {listed(names)}")
        raise ExpertError(f"there is no file or bundled knowledge base {os.fspath(name)[:100]!r}\n  help: {help}")
    return Path(name)


def _content(path: Path) -> bytes:
    if is_journal(path):
        raise ExpertError(f"{path} is a journal, not a knowledge base\n  help: `expert journal {path}` reads it")
    if path.suffix.lower() in TABLE_SUFFIXES:
        raise ExpertError(
            f"{path} is a table of cases, not a knowledge base\n"
            f"  help: name a .yaml, .kb or .kbz file first; `expert new {path} --goal COLUMN` drafts one"
        )
    with reading(path), path.open("rb") as stream:
        return stream.read(limits.TRAINED_BYTES + 1)


def _is_trained(content: bytes, name: str) -> bool:
    return content.startswith(b"PK\3\4") or name.lower().endswith(".kbz")


def _opened(content: bytes, name: str, folder: Path | None = None) -> KnowledgeBase:
    contents, expressions = trained.unpack(content, name)
    try:
        return KnowledgeBase(contents, trained.model_of(contents, expressions), folder)
    except Exception as error:  # its checksum is right, so it was made by hand; no part of it can be trusted
        raise trained.damaged(name, f"its parts do not fit together ({error})") from None


def written(content: str | bytes, name: str = "<text>", folder: Path | None = None) -> ParsedSource:
    if len(content) > limits.SOURCE_BYTES:
        raise ExpertError(f"{name} is larger than the limit for a source, {count(limits.SOURCE_BYTES, 'byte')}")
    if isinstance(content, bytes):
        with reading(name):
            content = content.decode(encoding_of(content, name)[0])
    source = Source.named(content, name)
    read_table = no_files if folder is None else partial(_profiles_in, folder)
    return ParsedSource(source, *builder.read(source, read_table), folder)


def _profiles_in(folder: Path, name: str) -> ProfileTable:
    from ..cases.readers.profiles import read_profiles

    path = folder / name
    return read_profiles(path.absolute() if str(path) == "-" else path, quiet=True)  # never standard input


def parsed_source(name: "PathLike | KnowledgeBase") -> ParsedSource:
    if not isinstance(name, KnowledgeBase):
        content = _content(path := locate(name, for_authoring=True))
        if not _is_trained(content, path.name):
            return written(content, str(path), path.parent)
        name = _opened(content, str(path), path.parent)
    return ParsedSource(*_source_of(name), ready=name)


def _source_of(kb: KnowledgeBase) -> tuple[Source, Document, Model]:
    """A trained file's source, read again for where each part stands.

    The document is what was trained. Where the stored text no longer reads as that, the document is spelled anew.
    """
    from ..language.writers import to_dsl, to_yaml

    stored = kb.contents.source
    source = Source(stored.text, stored.name, stored.spelling, tables=stored_tables(kb.contents.document))
    with suppress(SourceError):
        document, model = builder.read(source)
        if model == kb.engine.model:
            return source, document, model
    trained.check_against_text(kb.contents, kb.engine.model)
    text = (to_dsl if stored.spelling == "kb" else to_yaml)(kb.contents.document)
    source = Source(text, stored.name, stored.spelling)
    return source, *builder.read(source)


def named_files(name: PathLike) -> CaseFiles:
    """The files of cases that a knowledge base's source names."""
    content = _content(path := locate(name))
    if _is_trained(content, path.name):
        return CaseFiles.named_in(trained.unpack(content, str(path)).contents.document, path.parent)
    return written(content, str(path), path.parent).named


def load(name: PathLike, progress: "Progress | None" = None, *, bad_cells: str = "error") -> KnowledgeBase:
    """A bundled knowledge base by name, or a `.yaml`, `.kb` or `.kbz` file. A source with `cases` is trained."""
    content = _content(path := locate(name))
    if _is_trained(content, path.name):
        return _opened(content, str(path), path.parent)
    return train(written(content, str(path), path.parent), bad_cells=bad_cells, progress=progress)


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
    source: "PathLike | KnowledgeBase | ParsedSource",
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
    if isinstance(source, ParsedSource):
        found = source
    elif isinstance(source, str) and "\n" in source:
        found = written(source)
    else:
        found = parsed_source(source)
    if cases is None and not found.case_files:
        if found.model.cases and any(network.learn for network in found.model.networks.values()):
            found.table()
        return found.trained(None, seed)
    with rows_named(table := found.table(cases)):
        kb = found.trained(found.cases_to_learn(table, bad_cells, group, time), seed, progress)
    for warning in kb.warnings:
        log.warning("%s", warning)
    return kb
