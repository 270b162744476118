"""Dealing cases into parts that are alike: training and test sets, and the folds of cross-validation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..knowledge.answers import Answers
from ..knowledge.concepts import Array, Columns, Concept, Number
from ..knowledge.errors import ExpertError
from ..knowledge.model import Model
from ..knowledge.words import count, fold, is_blank, spell
from .copies import count_copies, find_copies
from .dates import times
from .table import Table

Fold = tuple[Array, Array]  # the rows to train on, and the rows held out

LARGEST_JOINED_SHARE = 0.5  # of the cases; a group that copies have joined to more than this leaves too little to deal


@dataclass(frozen=True)
class Cases:
    """Cases in concept terms, with what must be kept together or apart when some are held out."""

    columns: Columns
    n: int
    groups: Array | None = None
    times: Array | None = None
    partial: Columns = field(default_factory=dict)  # as in `Answers`; training reads the stand-ins in `columns`
    copies: Array | None = None  # (cases,): a number that copies of one another share
    from_journal: Array | None = None  # (cases,): each of these is a case of its own, however like another it is

    def take(self, rows: Array) -> "Cases":
        groups, times, copies, from_journal = (
            None if each is None else each[rows] for each in (self.groups, self.times, self.copies, self.from_journal)
        )
        some = self.answers.take(rows)
        return Cases(some.columns, some.n, groups, times, some.partial, copies, from_journal)

    def followed_by(self, columns: Columns, concepts: Mapping[str, Concept]) -> "Cases":
        """With further cases that belong to no group, and come before all in time. A missing column is blank."""
        added = len(next(iter(columns.values())))
        joined = {}
        for name in dict.fromkeys([*self.columns, *columns]):
            concept = concepts[name]
            parts = self.columns.get(name, concept.blank(self.n)), columns.get(name, concept.blank(added))
            joined[name] = np.concatenate(parts).astype(concept.dtype)
        times = None if self.times is None else np.r_[self.times, np.full(added, self.times.min())]
        return Cases(joined, self.n + added, times=times)

    @property
    def answers(self) -> Answers:
        return Answers(self.columns, self.n, self.partial)


def group_numbers(table: Table, name: str) -> Array:
    """A number for each case's group. A case with a blank there is a group by itself."""
    cells, which = table.columns[table.place(name)].coded()
    names = np.unique([fold(spell(cell)) for cell in cells], return_inverse=True)[1]
    blank = np.array(
        [cell is None or not spell(cell).strip() or (not isinstance(cell, str) and is_blank(cell)) for cell in cells],
        bool,
    )
    return np.where(blank[which], len(cells) + np.arange(len(table)), names[which])


def cases_of(table: Table, answers: Answers, group: str | None, time: str | None) -> Cases:
    groups = group_numbers(table, group) if group else None
    when = times(table, time) if time else None
    from_journal = None if table.entries is None else np.array([each is not None for each in table.entries], bool)
    return Cases(answers.columns, len(table), groups, when, answers.partial, from_journal=from_journal)


def with_copies(model: Model, cases: Cases) -> Cases:
    """Marks the copies, going only by the columns that the networks learn from."""
    networks = [each for each in model.networks.values() if each.learn]
    outputs = dict.fromkeys(name for each in networks for name in each.outputs)
    inputs = [name for each in networks for name in each.inputs]
    read = [name for name in dict.fromkeys([*inputs, *model.questions_for(inputs)]) if name not in outputs]
    answers, labels = ([cases.columns[name] for name in names if name in cases.columns] for names in (read, outputs))
    return replace(cases, copies=find_copies(answers, labels, cases.from_journal))


def copies_among(model: Model, past: Cases, test: Cases) -> int:
    """How many of the test cases are copies of past ones."""
    shared = [name for name in past.columns if name in test.columns]
    columns = {name: np.concatenate([past.columns[name], test.columns[name]]) for name in shared}
    marks = [np.zeros(each.n, bool) if each.from_journal is None else each.from_journal for each in (past, test)]
    originals = with_copies(model, Cases(columns, past.n + test.n, from_journal=np.concatenate(marks))).copies
    return 0 if originals is None else int((originals[past.n :] < past.n).sum())


def notes_on_copies(cases: Cases) -> list[str]:
    """For the author."""
    if cases.copies is None or not (copies := count_copies(cases.copies)):
        return []
    found = "1 case is a copy of another" if copies == 1 else f"{count(copies, 'case')} are copies of others"
    if cases.groups is not None and _joined(cases.groups, cases.copies) is None:
        return [f"{found}, and they link too many groups to be kept together, so held-out scores may flatter"]
    return [f"{found}, beyond what chance would repeat: copies stay on one side when cases are held out"]


def _joined(groups: Array, copies: Array) -> Array | None:
    """Groups that share a copy become one. None where that would leave too little to deal."""
    joined = np.unique(groups, return_inverse=True)[1]
    largest = max(np.bincount(joined).max(), LARGEST_JOINED_SHARE * len(groups))
    while not np.array_equal(linked := _least_within(groups, _least_within(copies, joined)), joined):
        joined = _least_within(joined, linked)
    return joined if np.bincount(joined).max() <= largest else None


def _least_within(sets: Array, numbers: Array) -> Array:
    """(cases,): the least of the numbers in each case's set."""
    member = np.unique(sets, return_inverse=True)[1]
    least = np.full(member.max() + 1, numbers.max())
    np.minimum.at(least, member, numbers)
    return least[member]


def _bound_by_copies(cases: Cases) -> Cases:
    """Groups that share a copy are joined. A copy takes its original's time, since it tells of nothing later."""
    if cases.copies is None:
        return cases
    if cases.groups is not None:
        joined = _joined(cases.groups, cases.copies)
        return cases if joined is None else replace(cases, groups=joined)
    return cases if cases.times is None else replace(cases, times=_least_within(cases.copies, cases.times))


def activity(concepts: Mapping[str, Concept], cases: Cases, goals: Sequence[str]) -> Array:
    """(cases, outputs): which outputs each case has. A number has one for each fifth of the cases."""
    parts = [np.zeros((cases.n, 0), bool)]
    for concept, cells in ((concepts[name], cases.columns[name]) for name in goals if name in cases.columns):
        if not isinstance(concept, Number):
            parts.append(concept.bits(cells))
        elif (known := concept.known(cells)).any():
            fifth = np.searchsorted(np.quantile(cells[known], [0.2, 0.4, 0.6, 0.8]), cells)
            parts.append((fifth[:, None] == np.arange(5)) & known[:, None])
    return np.hstack(parts)


def deal(outputs: Array, shares: Sequence[float], groups: Array | None, random: np.random.Generator) -> Array:
    """Each case's part. Each part gets its share of every output, as nearly as whole groups allow."""
    n, bounds = len(outputs), np.cumsum(shares)
    if groups is None and (outputs.sum(1) <= 1).all():
        order = np.lexsort((random.random(n), outputs @ np.arange(1, outputs.shape[1] + 1)))
        turns = np.concatenate(
            [(np.arange(size) + 0.5) / size for size in np.diff(np.round(bounds * n), prepend=0).astype(int) if size]
        )
        parts = np.empty(n, np.intp)
        parts[order] = np.searchsorted(np.round(bounds * n), np.argsort(turns, kind="stable"), "right")
        return parts
    # After Sechidis and others, 2011: large groups and rare outputs first, each to the part that lacks them most.
    member = np.arange(n) if groups is None else np.unique(groups, return_inverse=True)[1]
    counts = np.zeros((member.max() + 1, outputs.shape[1] + 1))
    np.add.at(counts, member, np.c_[outputs, np.ones(n)])
    totals = np.maximum(counts.sum(0), 1)
    rarest = np.where(counts > 0, totals, np.inf).min(1)
    wanted = np.outer(shares, totals)
    lacking, parts = wanted.copy(), np.empty(len(counts), np.intp)
    for group in np.lexsort((random.random(len(counts)), rarest, -counts[:, -1])):
        parts[group] = best = ((lacking - counts[group] / 2) / wanted @ (counts[group] / totals)).argmax()
        lacking[best] -= counts[group]
    return parts[member]


def in_time(cases: Cases, shares: Sequence[float]) -> Array:
    """Each case's part, from the past to the future. A group goes whole, by its last time."""
    assert cases.times is not None
    when = cases.times
    if cases.groups is not None:
        member = np.unique(cases.groups, return_inverse=True)[1]
        last = np.full(member.max() + 1, -np.inf)
        np.maximum.at(last, member, when)
        when = last[member]
    ends = np.clip(np.round(np.cumsum(shares)[:-1] * cases.n).astype(int), 1, cases.n) - 1
    return np.searchsorted(np.sort(when)[ends], when)


def parts_of(outputs: Array, cases: Cases, shares: Sequence[float], random: np.random.Generator) -> Array:
    """Each case's part: in time order where there are times, and with groups and copies kept whole."""
    cases = _bound_by_copies(cases)
    if cases.times is not None:
        return in_time(cases, shares)
    if cases.copies is None or cases.groups is not None:
        return deal(outputs, shares, cases.groups, random)
    _, originals, member = np.unique(cases.copies, return_index=True, return_inverse=True)
    return deal(outputs[originals], shares, None, random)[member]


def folds(outputs: Array, cases: Cases, k: int, random: np.random.Generator) -> list[Fold]:
    """Up to k folds. With times, each is trained only on cases from before all that it holds out."""
    cases = _bound_by_copies(cases)
    if cases.times is None:
        parts = parts_of(outputs, cases, [1 / k] * k, random)
        found = [(parts != part, parts == part) for part in range(k)]
    else:
        parts = in_time(cases, [1 / (k + 1)] * (k + 1))
        held = [parts == part for part in range(1, k + 1) if (parts == part).any()]
        found = [(~test & (parts < parts[test][0]) & (cases.times < cases.times[test].min()), test) for test in held]
    return [(np.flatnonzero(train), np.flatnonzero(test)) for train, test in found if train.any() and test.any()]


def required_folds(outputs: Array, cases: Cases, k: int, seed: int) -> list[Fold]:
    if k < 2 or cases.n < 2 or not (found := folds(outputs, cases, min(k, cases.n), np.random.default_rng(seed))):
        raise ExpertError(
            "these cases cannot be dealt into folds\n  help: it takes at least two folds, cases, groups and times"
        )
    return found
