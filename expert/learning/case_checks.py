"""Checks on the training cases: too few, rare classes, contradictions, target leakage and informative blanks."""

from collections.abc import Iterator

import numpy as np

from ..cases.copies import first_twins
from ..inference.distinct import distinct
from ..knowledge.concepts import Array, Concept, Number, Word
from ..knowledge.weights import LEAST_CASES_TO_CALIBRATE
from ..knowledge.words import count, listed, quoted
from .information import contingency_table, cut_points, mutual_information
from .task import Task

RARE_BELOW = 5  # cases; with fewer, some fold has none of the value to test
LEAST_CASES_TO_COMPARE = 20  # with fewer, an input may match the goal by chance
ORDINARY_NOISE_FROM = 0.05  # of the cases; more that contradict others are not slips, but a goal that varies

# An input leaks the goal if it all but determines it.
LEAKING_CORRELATION = 0.999
LEAKING_INFORMATION = 0.95  # as a share of the goal's entropy

# An input's blanks are informative if they tell enough to matter, and too much to be luck.
BLANKS_INFORMATION = 0.05  # as a share of the goal's entropy
BLANKS_TOTAL_BITS = 8  # over all the cases
MOST_NAMED = 5  # inputs in one warning

SAFE_TO_CORRELATE = 1e70  # larger numbers could overflow when their squares are multiplied


def check_cases(task: Task) -> Iterator[str]:
    """Warnings for the author."""
    if task.network.own_recipe and not task.network.profiles and task.cases.n < LEAST_CASES_TO_CALIBRATE:
        cases = count(task.cases.n, "case")
        yield f"`{task.network.name}` has only {cases}: too few to give its verdicts a confidence"
    for goal in task.outputs:
        labelled = goal.known(task.cases.columns[goal.name])  # (cases,)
        if isinstance(goal, Number):
            yield from _leaks_of_number(task, goal, labelled)
            continue
        class_sizes = goal.bits(task.cases.columns[goal.name]).sum(axis=0)
        # In a journal, different people give the same few answers, and what is blank was not asked.
        from_tables = labelled if task.cases.from_journal is None else labelled & ~task.cases.from_journal
        yield from _contradictions(task, goal, from_tables)
        if not task.network.profiles:  # which make up for them
            yield from _rare_values(task, goal, class_sizes)
        if isinstance(goal, Word) and task.cases.n >= LEAST_CASES_TO_COMPARE and np.count_nonzero(class_sizes) > 1:
            yield from _leaks_of_word(task, goal, labelled)
            if from_tables.sum() >= LEAST_CASES_TO_COMPARE:
                yield from _informative_blanks(task, goal, from_tables)


def _contradictions(task: Task, goal: Concept, labelled: Array) -> Iterator[str]:
    if not labelled.any():
        return
    twins = first_twins([task.cases.columns[name][labelled] for name in task.network.inputs])
    labellings, which = distinct(twins, task.cases.columns[goal.name][labelled])
    commonest: dict[int, int] = {}  # by inputs: how many cases have their commonest label
    for (inputs, _), size in zip(labellings, np.bincount(which).tolist()):
        commonest[inputs] = max(size, commonest.get(inputs, 0))
    outvoted = len(twins) - sum(commonest.values())
    ordinary_noise = len(twins) >= LEAST_CASES_TO_CALIBRATE and outvoted > ORDINARY_NOISE_FROM * len(twins)
    if outvoted and not ordinary_noise:
        cases = "1 case contradicts" if outvoted == 1 else f"{count(outvoted, 'case')} contradict"
        yield f"{cases} others: the answers that `{task.network.name}` reads are the same, and `{goal.name}` is not"


def _rare_values(task: Task, goal: Concept, class_sizes: Array) -> Iterator[str]:
    # In a small table every value is rare, so only those with no case at all are named.
    least = RARE_BELOW if task.cases.n >= LEAST_CASES_TO_CALIBRATE else 1
    rare = [f"`{name}` ({size})" for name, size in zip(goal.names, class_sizes) if size < least]
    if rare:
        yield f"`{goal.name}` has rare values, with too few cases to learn them well: {listed(rare)}"


def _leaks_of_number(task: Task, goal: Number, labelled: Array) -> Iterator[str]:
    if len(task.inputs) == 1:  # a sole input is meant to give the goal
        return
    columns = task.cases.columns
    for concept in task.inputs:
        if not isinstance(concept, Number):
            continue
        both = labelled & concept.known(columns[concept.name])
        if both.sum() < LEAST_CASES_TO_COMPARE:
            continue
        pair = np.clip([columns[concept.name][both], columns[goal.name][both]], -SAFE_TO_CORRELATE, SAFE_TO_CORRELATE)
        both_vary = pair.std(axis=1).all()
        if both_vary and abs(np.corrcoef(pair)[0, 1]) > LEAKING_CORRELATION:
            yield _leak_warning(concept, goal)


def _leaks_of_word(task: Task, goal: Word, labelled: Array) -> Iterator[str]:
    if len(task.inputs) == 1:  # a sole input is meant to give the goal
        return
    classes = task.cases.columns[goal.name][labelled].astype(np.intp)
    entropy = _information(classes, classes, goal)
    for concept in task.inputs:
        cells = task.cases.columns[concept.name][labelled]
        known = concept.known(cells)
        if isinstance(concept, Number) and known.sum() > 1:
            intervals = np.searchsorted(cut_points(cells[known], classes[known]), cells)
            cells = np.where(known, intervals, -1)  # the blanks are a level of their own
        if _information(_levels(cells), classes, goal) >= LEAKING_INFORMATION * entropy:
            yield _leak_warning(concept, goal)


def _leak_warning(concept: Concept, goal: Concept) -> str:
    return f"`{concept.name}` gives `{goal.name}` away by itself: leave it out if it is not known until afterwards"


def _informative_blanks(task: Task, goal: Word, labelled: Array) -> Iterator[str]:
    classes = task.cases.columns[goal.name][labelled].astype(np.intp)
    entropy = _information(classes, classes, goal)
    least_bits = max(BLANKS_INFORMATION * entropy, BLANKS_TOTAL_BITS / len(classes))
    informative = []
    for concept in task.inputs:
        blank = concept.unknown(task.cases.columns[concept.name][labelled])
        bits = _information(blank.astype(np.intp), classes, goal)
        if bits > least_bits:
            informative.append((bits, concept.name))
    if not informative:
        return
    names = quoted(name for _, name in sorted(informative, reverse=True)[:MOST_NAMED])
    if len(informative) > MOST_NAMED:
        names += f" (among {len(informative)})"
    yield (
        f"blanks in {names} go with `{goal.name}`, but nothing is learned from a blank: "
        "if one means something, such as `no`, say so with `blank`"
    )


def _levels(cells: Array) -> Array:
    """The distinct cells, numbered from 0."""
    return np.unique(cells, return_inverse=True)[1]


def _information(levels: Array, classes: Array, goal: Word) -> float:
    return mutual_information(contingency_table(levels, classes, len(goal.values)))
