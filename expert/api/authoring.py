"""The author's tools. Wherever a knowledge base is taken, it may be a name, a path or a loaded one."""

import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..cases.binding import BadCells, bind
from ..cases.files import PathLike
from ..cases.folds import cases_of
from ..cases.readers import read
from ..cases.table import Format
from ..knowledge.errors import ExpertError
from ..knowledge.words import is_blank, spell
from ..language.builder import build
from ..language.source import Source, SourceError
from ..language.writers import to_dsl, to_yaml
from ..learning.pipeline import cases_hash, needs_cases
from ..learning.progress import Progress, quiet
from .base import KnowledgeBase, rows_named
from .loading import load, parsed_source

if TYPE_CHECKING:
    from ..authoring.checking import Checkup
    from ..authoring.comparing import Difference
    from ..authoring.evaluating import Evaluation
    from ..authoring.extracting import Extraction
    from ..authoring.tuning import Tuning

Named = PathLike | KnowledgeBase
log = logging.getLogger("expert")


def _loaded(kb: Named, bad_cells: str) -> KnowledgeBase:
    return kb if isinstance(kb, KnowledgeBase) else load(kb, bad_cells=bad_cells)


def _seen_from(folder: PathLike | None, file: PathLike) -> str:
    """A file's path from a folder; in full where they share no folder but the root."""
    if folder is None or (start := Path(folder).resolve()).parts[:2] != Path(file).resolve().parts[:2]:
        return os.path.abspath(file)
    return Path(os.path.relpath(Path(file).resolve(), start)).as_posix()


def draft(
    table: Any,
    goal: str | list[str] | tuple[str, ...],
    *,
    groups: int | None = None,
    spelling: str = "yaml",
    folder: PathLike | None = None,
    format: Format | None = None,
) -> str:
    """A source for an author to edit, with its concepts read off a table. Its guesses head it as comments.

    `groups` splits the inputs among that many networks, and fuses them. From a path it writes `cases`: relative to
    `folder`, where the source is to be saved, or else in full.
    """
    from ..authoring import drafting, grouping

    found = read(table, format)
    drafted = drafting.draft(found, list(map(str, goal if isinstance(goal, list | tuple) else [goal])))
    document = drafted.document
    if groups is not None:
        model = build(document, Source(""))
        if len(model.goals) > 1:
            raise ExpertError("groups are proposed for one goal at a time")
        cases = cases_of(found, bind(found, model, model.concepts, (), BadCells("unknown")), None, None)
        document = grouping.fused(
            document,
            grouping.propose(list(model.asked.values()), model.concepts[model.goals[0]], cases, groups),
            model.goals[0],
        )
    if isinstance(table, str | os.PathLike) and os.path.isfile(table):
        format = found.format.over(Format(encoding=found.guess.encoding if found.guess else None))
        reading = {key: str(each) for key, each in vars(format).items() if each is not None}
        document = {"title": document["title"], "cases": [_seen_from(folder, table)], "reading": reading, **document}
    for note in drafted.notes:
        log.warning("%s", note)
    return drafting.as_comments(drafted.notes) + (to_dsl if spelling == "kb" else to_yaml)(document)


def convert(kb: Named, to: str | None = None, *, folder: PathLike | None = None) -> str:
    """The source as `yaml` or as the DSL, `kb`; by default, as the one that it is not in.

    `folder` is where it is to be saved, so that `cases` still leads to the same files.
    """
    found = parsed_source(kb)
    moved = (
        folder is not None
        and found.case_files
        and not os.path.samefile(folder if os.path.isdir(folder) else ".", str(found.folder))
    )
    document = found.document | ({"cases": [_seen_from(folder, each) for each in found.case_files]} if moved else {})
    if to not in (None, "yaml", "kb"):
        raise ExpertError(f"a source is spelled as `yaml` or `kb`, not `{to}`")
    return (to_yaml if (to or ("yaml" if found.source.spelling == "kb" else "kb")) == "yaml" else to_dsl)(document)


def check(kb: Named, cases: Any = None, *, bad_cells: str = "error", progress: Progress = quiet) -> "Checkup":
    """Every fault that can be found, with the scenarios run. `cases` stand in for the source's own."""
    from ..authoring.checking import Checker, Checkup, Finding

    try:
        found = parsed_source(kb)
    except SourceError as error:
        faults = [Finding("error", "source", fault) for fault in error.faults]
        return Checkup((*faults, *(Checker(error.source, error.sound).rules(whole=False) if error.sound else ())))
    checker = Checker(found.source, found.model)
    findings, passed = [*checker.rules(whole=True), *checker.unused()], 0
    try:
        table = found.table(cases) if cases is not None or found.case_files else None
        known = None if table is None else found.cases(table, bad_cells)
        if not (ready := found.ready) and known is None and needs_cases(found.model):
            note = "it has no cases to train on, so no scenario was run"
            return Checkup(
                (
                    *findings,
                    *[checker.found("warning", "untrained", ("scenarios",), note)] * bool(found.model.scenarios),
                )
            )
        ready = ready or found.trained(known, progress=progress)
        findings += [Finding("warning", "cases", warning) for warning in ready.warnings if not found.ready]
        if table is not None and known is not None:
            with rows_named(table):
                findings += checker.contradictions(ready.engine, table, known)
        for failures in checker.scenarios(ready.engine):
            findings, passed = findings + failures, passed + (not failures)
    except ExpertError as error:
        findings.append(Finding("error", "cases", str(error)))
    return Checkup(tuple(findings), passed)


def evaluate(
    kb: Named,
    cases: Any = None,
    *,
    test: Any = None,
    folds: int = 5,
    by: str | None = None,
    group: str | None = None,
    time: str | None = None,
    consultations: int = 100,
    bad_cells: str = "error",
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = quiet,
) -> "Evaluation":
    """Cross-validates on the cases. With `test`, measures on that: a trained file as it is, a source after training."""
    from ..authoring.evaluating import Examiner
    from ..authoring.workers import Workers

    found = parsed_source(kb)
    examiner = Examiner(found.model, seed, consultations, Workers(jobs, scheduler, progress))
    table = found.table(cases if test is None else test)
    column = None if by is None else table.columns[table.place(by)].cells()
    groups = None if column is None else ["(blank)" if is_blank(cell) else spell(cell).strip() for cell in column]
    if test is None:
        return examiner.cross_validate(found.cases(table, bad_cells, group, time), folds, groups)
    held = found.cases(table, bad_cells, labelled=False)
    past = found.cases(found.table(cases), bad_cells, group, time) if cases is not None or found.case_files else None
    training = found.ready.engine.training if found.ready and cases is None else None
    if cases_hash(held) == (training.cases_hash if training else past and cases_hash(past)):
        log.warning("%s holds the very cases that it was trained on, so these figures flatter it", table.origin)
    return examiner.test(training, past, held, groups)


def tune(
    kb: Named,
    cases: Any = None,
    *,
    network: str | None = None,
    rates: Sequence[float] = (),
    momenta: Sequence[float] = (),
    hidden: Sequence[int] = (),
    scales: Mapping[str, Sequence[Sequence[float]]] | None = None,
    iterations: int | None = None,
    folds: int = 3,
    group: str | None = None,
    time: str | None = None,
    bad_cells: str = "error",
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = quiet,
) -> "Tuning":
    """Sweeps one network's settings. The score in `held_out` is from cases that had no part in the choice."""
    from ..authoring import tuning
    from ..authoring.workers import Workers

    found, grid = parsed_source(kb), tuning.Grid(rates, momenta, hidden, scales or {}, iterations)
    known = found.cases(found.table(cases), bad_cells, group, time)
    return tuning.tune(
        found.document, found.model, known, network, grid, folds, seed, Workers(jobs, scheduler, progress)
    )


def rules(
    kb: Named,
    cases: Any = None,
    *,
    goal: str | None = None,
    network: str | None = None,
    most: int = 100,
    bad_cells: str = "error",
    seed: int = 0,
) -> "Extraction":
    """A network as at most so many if-then rules. Without cases, they are measured on made-up ones."""
    from ..authoring.extracting import extract

    found = parsed_source(kb)
    known = (
        found.cases(found.table(cases), bad_cells, labelled=not found.ready)
        if cases is not None or found.case_files
        else None
    )
    ready = found.ready or found.trained(known, seed)
    only = (
        list(found.model.networks_for)
        if network is None
        else [name for name, each in found.model.networks_for.items() if network in [n.name for n in each]]
    )
    name = only[0] if goal is None and len(only) == 1 else found.model.goal(goal)
    return extract(ready.engine, found.document, name, network, known, most, seed)


def diff(old: Named, new: Named, cases: Any, *, partial: bool = False, bad_cells: str = "error") -> "Difference":
    """The cases on which two knowledge bases give different verdicts."""
    from ..authoring.comparing import compare

    old, new = _loaded(old, bad_cells), _loaded(new, bad_cells)
    table = read(cases, new.case_files.format_for(cases, None), model := new.engine.model)
    truths = bind(table, model, model.concluded, (), BadCells("unknown"))
    return compare(
        old.decide_many(table, partial, bad_cells), new.decide_many(table, partial, bad_cells), table.rows, truths
    )
