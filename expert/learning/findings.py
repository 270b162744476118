"""What an author should be told about the cases."""

from collections.abc import Iterator

import numpy as np

from ..inference.distinct import distinct
from ..knowledge.concepts import Array, Concept, Number, Word
from ..knowledge.words import count, listed, quoted
from .features import cuts, information
from .lesson import Lesson
from .recipe import CALIBRATED_FROM

RARE = 5


def findings(lesson: Lesson) -> Iterator[str]:
    n, columns = lesson.cases.n, lesson.cases.columns
    if n < CALIBRATED_FROM and lesson.network.own_recipe:
        yield f"`{lesson.network.name}` has only {count(n, 'case')}: too few to give its verdicts a confidence"
    for goal in lesson.outputs:
        known = goal.known(columns[goal.name])
        if isinstance(goal, Number):
            yield from _copies(lesson, goal, known)
            continue
        yield from _contradictions(lesson, goal, known)
        sizes = goal.bits(columns[goal.name]).sum(0)
        rare = [
            f"`{name}` ({size})"
            for name, size in zip(goal.names, sizes)
            if size < (RARE if n >= CALIBRATED_FROM else 1)
        ]
        if rare:
            yield f"`{goal.name}` has rare values, with too few cases to learn them well: {listed(rare)}"
        if isinstance(goal, Word) and n >= 20 and (sizes > 0).sum() > 1:
            yield from _tells(lesson, goal, known)


def _contradictions(lesson: Lesson, goal: Concept, known: Array) -> Iterator[str]:
    columns = lesson.cases.columns
    # Equal cases have equal sums of their answers under any odd factors, and other cases all but never do.
    hashes = np.zeros(int(known.sum()), np.uint64)
    for concept in lesson.inputs:
        codes = np.unique(columns[concept.name][known], return_inverse=True)[1].astype(np.uint64)
        hashes = (hashes ^ (hashes >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15) + codes + np.uint64(1)
    pairs, _ = distinct(hashes, columns[goal.name][known])
    alike, values = np.unique(np.array([each for each, _ in pairs], np.uint64), return_counts=True)
    if cases := int(np.isin(hashes, alike[values > 1]).sum()):
        yield f"{count(cases, 'case')} contradict others: the answers are the same, and `{goal.name}` is not"


def _copies(lesson: Lesson, goal: Concept, known: Array) -> Iterator[str]:
    for concept in (each for each in lesson.inputs if isinstance(each, Number)):
        both = known & concept.known(lesson.cases.columns[concept.name])
        pair = np.clip([lesson.cases.columns[each.name][both] for each in (concept, goal)], -1e70, 1e70)
        if both.sum() >= 20 and pair.std(1).all() and len(lesson.inputs) > 1 and abs(np.corrcoef(pair)[0, 1]) > 0.999:
            yield _gives_away(concept, goal)


def _gives_away(concept: Concept, goal: Concept) -> str:
    return f"`{concept.name}` gives `{goal.name}` away by itself: leave it out if it is not known until afterwards"


def _tells(lesson: Lesson, goal: Concept, known: Array) -> Iterator[str]:
    classes, k = lesson.cases.columns[goal.name][known].astype(np.intp), len(goal.values)

    def bits(codes: Array) -> float:
        return information(np.bincount(codes * k + classes, minlength=(codes.max() + 1) * k).reshape(-1, k))

    whole, telling = bits(classes), []
    for concept in lesson.inputs:
        cells = lesson.cases.columns[concept.name][known]
        there = concept.known(cells)
        if isinstance(concept, Number) and there.sum() > 1:
            cells = np.where(there, np.searchsorted(cuts(cells[there], classes[there]), cells), -1)
        if bits(np.unique(cells, return_inverse=True)[1]) >= 0.95 * whole and len(lesson.inputs) > 1:
            yield _gives_away(concept, goal)
        if (told := bits(concept.unknown(lesson.cases.columns[concept.name][known]) * 1)) > max(
            0.05 * whole, 8 / len(classes)
        ):
            telling.append((told, concept.name))
    if telling:
        names = quoted(name for _, name in sorted(telling, reverse=True)[:5]) + f" (among {len(telling)})" * (
            len(telling) > 5
        )
        yield f"blanks in {names} predict `{goal.name}`: make sure that they will be blank for the same reasons in use"
