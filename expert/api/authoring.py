"""The author's tools. Wherever a knowledge base is taken, it may be a name, a path or a loaded one."""

import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..cases.binding import BadCells, bind
from ..cases.files import PathLike
from ..cases.folds import Cases, cases_of, copies_among, notes_on_copies
from ..cases.journal.sharing import is_journal
from ..cases.journal.tables import shared_entries
from ..cases.readers import read
from ..cases.table import Format, Table
from ..knowledge.errors import ExpertError
from ..knowledge.model import Model
from ..knowledge.weights import Training
from ..knowledge.words import count, is_blank, spell
from ..language.builder import build
from ..language.profiles.files import with_paths
from ..language.source import PROFILE_FILES, Document, Source, SourceError
from ..language.writers import to_dsl, to_yaml
from ..learning.pipeline import cases_hash, needs_cases
from ..learning.progress import Progress, quiet
from .base import KnowledgeBase, rows_named
from .loading import ParsedSource, load, parsed_source

if TYPE_CHECKING:
    from ..authoring.comparison import Comparison
    from ..authoring.evaluation import Evaluation
    from ..authoring.extraction import Extraction
    from ..authoring.tuning import Tuning
    from ..authoring.verification import Verification

Named = PathLike | KnowledgeBase
log = logging.getLogger("expert")


def _loaded(kb: Named, bad_cells: str) -> KnowledgeBase:
    return kb if isinstance(kb, KnowledgeBase) else load(kb, bad_cells=bad_cells)


def _seen_from(folder: PathLike | None, file: PathLike) -> str:
    """A file's path from a folder; in full where they share no folder but the root."""
    if folder is None:
        return os.path.abspath(file)
    start = Path(folder).resolve()
    target = Path(file).resolve()
    if start.parts[:2] != target.parts[:2]:
        return os.path.abspath(file)
    return Path(os.path.relpath(target, start)).as_posix()


def _spelled(document: Document, spelling: str) -> str:
    return to_dsl(document) if spelling == "kb" else to_yaml(document)


def _has_cases(found: ParsedSource, cases: Any) -> bool:
    return cases is not None or bool(found.case_files)


def draft(
    table: Any,
    goal: str | list[str] | tuple[str, ...] = (),
    *,
    profiles: bool = False,
    groups: int | None = None,
    spelling: str = "yaml",
    folder: PathLike | None = None,
    format: Format | None = None,
) -> str:
    """A source for an author to edit, with its concepts read off a table. Its guesses head it as comments.

    `groups` splits the inputs among that many networks, and fuses them. From a path it writes `cases`: relative to
    `folder`, where the source is to be saved, or else in full.

    With `profiles`, the table has a row for each value of the goal, which is its first column.
    """
    from ..authoring import drafting

    if profiles:
        if goal or groups is not None:
            raise ExpertError(
                "profiles have their goal in the first column, and make one network\n  help: give no goal or groups"
            )
        return _draft_from_profiles(table, spelling, folder, format)
    if goal in ((), []):
        raise ExpertError("a draft from cases needs a goal\n  help: name the column to conclude")
    found = read(table, format)
    goals = goal if isinstance(goal, list | tuple) else [goal]
    drafted = drafting.draft(found, list(map(str, goals)))
    document = drafted.document
    if groups is not None:
        document = _as_fusion(document, found, groups)
    if isinstance(table, str | os.PathLike) and os.path.isfile(table):
        format = found.format.over(Format(encoding=found.guess.encoding if found.guess else None))
        reading = {key: str(each) for key, each in vars(format).items() if each is not None}
        document = {"title": document["title"], "cases": [_seen_from(folder, table)], "reading": reading, **document}
    for note in drafted.notes:
        log.warning("%s", note)
    return drafting.as_comments(drafted.notes) + _spelled(document, spelling)


def _draft_from_profiles(table: Any, spelling: str, folder: PathLike | None, format: Format | None) -> str:
    from ..authoring import drafting, profile_drafting
    from ..cases.readers.profiles import read_profiles

    drafted = profile_drafting.draft(read_profiles(table, format))
    document = drafted.document
    if isinstance(table, str | os.PathLike) and os.path.isfile(table):
        if format in (None, Format()):
            document = with_paths(document, {profile_drafting.NETWORK: _seen_from(folder, table)})
        else:
            drafted.notes.append(f"copied the rows of {table} here, since it takes options to read; edit them here")
    for note in drafted.notes:
        log.warning("%s", note)
    return drafting.as_comments(drafted.notes) + _spelled(document, spelling)


def _as_fusion(document: Document, table: Table, k: int) -> Document:
    from ..authoring import grouping

    model = build(document, Source(""))
    if len(model.goals) > 1:
        raise ExpertError("groups are proposed for one goal at a time")
    [goal] = model.goals
    cases = cases_of(table, bind(table, model, model.concepts, (), BadCells("unknown")), None, None)
    groups = grouping.propose(list(model.asked.values()), model.concepts[goal], cases, k)
    return grouping.fused(document, groups, goal)


def convert(kb: Named, to: str | None = None, *, folder: PathLike | None = None) -> str:
    """The source as `yaml` or as the DSL, `kb`; by default, as the one that it is not in.

    `folder` is where it is to be saved, so that `cases` and `profiles` still lead to the same files.
    """
    found = parsed_source(kb)
    if to not in (None, "yaml", "kb"):
        raise ExpertError(f"a source is spelled as `yaml` or `kb`, not `{to}`")
    document = found.document
    paths = {} if found.ready else document.get(PROFILE_FILES, {})  # a trained file gives the rows that it holds
    if folder is not None and found.folder is not None:
        destination = folder if os.path.isdir(folder) else "."
        if not os.path.samefile(destination, str(found.folder)):
            document = document | {"cases": [_seen_from(folder, each) for each in found.case_files]}
            paths = {name: _seen_from(folder, found.folder / path) for name, path in paths.items()}
    other_spelling = "yaml" if found.source.spelling == "kb" else "kb"
    return _spelled(with_paths(document, paths), to or other_spelling)


def check(kb: Named, cases: Any = None, *, bad_cells: str = "error", progress: Progress = quiet) -> "Verification":
    """Every fault that can be found, with the scenarios run. `cases` stand in for the source's own."""
    from ..authoring.verification import Finding, Verification, Verifier

    try:
        found = parsed_source(kb)
    except SourceError as error:
        findings = [Finding("error", "source", fault) for fault in error.faults]
        if error.sound:
            findings += Verifier(error.source, error.sound).anomalies(complete=False)
        return Verification(tuple(findings))

    verifier = Verifier(found.source, found.model)
    findings = [*verifier.anomalies(complete=True), *verifier.unused(), *verifier.profiles()]
    passed = 0
    try:
        table = found.table(cases) if _has_cases(found, cases) else None
        known = None if table is None else found.cases_to_learn(table, bad_cells)
        ready = found.ready
        if not ready:
            if known is None and needs_cases(found.model):
                return Verification((*findings, *verifier.scenarios_not_run()))
            ready = found.trained(known, progress=progress)
            findings += [Finding("warning", "cases", warning) for warning in ready.warnings]
        if table is not None and known is not None:
            with rows_named(table):
                findings += verifier.contradictions(ready.engine, table, known)
        for failures in verifier.scenarios(ready.engine):
            findings += failures
            if not failures:
                passed += 1
    except ExpertError as error:
        findings.append(Finding("error", "cases", str(error)))
    return Verification(tuple(findings), passed)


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
    from ..authoring.evaluation import Evaluator
    from ..authoring.workers import Workers

    found = parsed_source(kb)
    evaluator = Evaluator(found.model, seed, consultations, Workers(jobs, scheduler, progress))
    table = found.table(cases if test is None else test)
    subgroups = None if by is None else _subgroups(table, by)
    if test is None:
        return evaluator.cross_validate(_noting_copies(found.cases(table, bad_cells, group, time)), folds, subgroups)

    held_out = found.cases(table, bad_cells, labelled=False)
    past_table = found.table(cases) if _has_cases(found, cases) else None
    past = None if past_table is None else found.cases_to_learn(past_table, bad_cells, group, time)
    training = found.ready.engine.training if found.ready and cases is None else None
    if _was_trained_on(held_out, training, past):
        log.warning("%s holds the very cases that it was trained on, so these figures flatter it", table.origin)
    elif past_table is not None and (shared := shared_entries(past_table, table)):
        log.warning(
            "%s holds %s that it was trained on, so these figures flatter it", table.origin, count(shared, "case")
        )
    elif past is not None and (copies := copies_among(found.model, past, held_out)):
        copied = "1 copy of a training case" if copies == 1 else f"{copies:,} copies of training cases"
        log.warning("%s holds %s in %s, so these figures flatter it", table.origin, copied, count(held_out.n, "case"))
    return evaluator.test(training, past, held_out, subgroups)


def _noting_copies(cases: Cases) -> Cases:
    for note in notes_on_copies(cases):
        log.warning("%s", note)
    return cases


def _subgroups(table: Table, column: str) -> list[str]:
    cells = table.columns[table.place(column)].cells()
    return ["(blank)" if is_blank(cell) else spell(cell).strip() for cell in cells]


def _was_trained_on(test: Cases, training: Training | None, past: Cases | None) -> bool:
    if training:
        return cases_hash(test) == training.cases_hash
    return past is not None and cases_hash(test) == cases_hash(past)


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

    found = parsed_source(kb)
    grid = tuning.Grid(rates=rates, momenta=momenta, hidden=hidden, scales=scales or {}, iterations=iterations)
    known = _noting_copies(found.cases(found.table(cases), bad_cells, group, time))
    workers = Workers(jobs, scheduler, progress)
    return tuning.tune(found.document, found.model, known, network, grid, folds, seed, workers)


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
    from ..authoring.extraction import extract

    found = parsed_source(kb)
    known = None
    if _has_cases(found, cases):
        table = found.table(cases)
        known = found.cases(table, bad_cells, labelled=False) if found.ready else found.cases_to_learn(table, bad_cells)
    ready = found.ready or found.trained(known, seed)
    return extract(ready.engine, found.document, _learned_goal(found.model, goal, network), network, known, most, seed)


def _learned_goal(model: Model, goal: str | None, network: str | None) -> str:
    """The goal that is named; else the only output of the network that is named, or of all the networks."""
    outputs = [
        name for name, networks in model.networks_for.items() if network in (None, *(each.name for each in networks))
    ]
    if goal is None and len(outputs) == 1:
        return outputs[0]
    return model.goal(goal)


def diff(old: Named, new: Named, cases: Any, *, partial: bool = False, bad_cells: str = "error") -> "Comparison":
    """The cases on which two knowledge bases give different verdicts. Of a journal, it takes every entry."""
    from ..authoring.comparison import compare

    old = _loaded(old, bad_cells)
    new = _loaded(new, bad_cells)
    if isinstance(cases, str | os.PathLike) and is_journal(cases):
        from .journal_diff import diff_on_journal

        return diff_on_journal(old, new, cases, bad_cells)
    model = new.engine.model
    table = read(cases, new.case_files.format_for(cases, None), model)
    truths = bind(table, model, model.concluded, (), BadCells("unknown")).columns
    before = old.decide_many(table, partial, bad_cells)
    after = new.decide_many(table, partial, bad_cells)
    return compare(before.results, after.results, table.rows, truths)
