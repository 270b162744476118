"""Answers that are given more or less often than they used to be.

A consultation chooses each question by the answers before it, so those who are asked it are not like the rest. Unless
everyone was asked, an answer is therefore compared with what is usual after the same earlier answers.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...cases.binding import BadCells, bind
from ...cases.journal.entries import Entry
from ...cases.journal.tables import concept_named, table_of
from ...inference.engine import Engine
from ...knowledge.activations import softmax
from ...knowledge.answers import Answers
from ...knowledge.concepts import Array, Concept, Number
from ...knowledge.errors import ExpertError
from ...knowledge.model import Model

FALSE_ALARM = 0.05  # the chance of naming any answer when nothing has drifted; Bonferroni shares it among the tests
LEAST_CHANGE = 0.05  # in an answer's share; in a long journal, a smaller one is significant and still does not matter
QUARTILES = (0.25, 0.5, 0.75)  # a number's answers are being above each of these


@dataclass(frozen=True)
class Drift:
    concept: str
    answer: str
    cases: int  # the entries that answered the question, and could be compared
    share: float  # of those
    expected: float
    p_value: float  # corrected for the number of tests


class _Test(NamedTuple):
    concept: str
    answer: str
    cases: int
    observed: float
    expected: float
    excess: float  # the test statistic: a count whose mean is 0 if nothing has drifted
    variance: float


class _Consultations:
    """The entries' answers, and the order in which each gave them."""

    def __init__(self, entries: Sequence[Entry], model: Model) -> None:
        answers = bind(table_of(entries, "", model), model, model.asked, (), BadCells("unknown"))
        self.n = len(entries)
        self.cells = {name: answers.cells(concept) for name, concept in model.asked.items()}  # each (entries,)
        self.turns = {name: np.full(self.n, np.inf) for name in model.asked}  # infinite where it was not asked
        for row, entry in enumerate(entries):
            for turn, name in enumerate(entry.answers):
                if (concept := concept_named(model, name)) and concept.name in self.turns:
                    self.turns[concept.name][row] = turn

    def asked_before(self, name: str) -> dict[str, Array]:
        """By other question: the entries in which its answer may have led to this one's being asked."""
        if np.isfinite(self.turns[name]).all():
            return {}
        return {other: turns < self.turns[name] for other, turns in self.turns.items() if other != name}


def drift_from_past_cases(entries: Sequence[Entry], engine: Engine) -> list[Drift]:
    """The knowledge base's model of answers stands for its cases, which a trained file does not hold."""
    if not engine.training.cases or engine.training.latent_classes is None:
        raise ExpertError("this knowledge base has learned from no cases, so there are none to compare with")
    said = _Consultations(entries, engine.model)
    learned = [concept for name, concept in engine.model.asked.items() if engine.answer_model.has_learned(name)]
    if entries and not any(np.isfinite(said.turns[concept.name]).any() for concept in learned):
        raise ExpertError("no entry answers a question that this knowledge base has past cases of")
    return _significant([test for concept in learned for test in _against_model(said, concept, engine)])


def _against_model(said: _Consultations, concept: Concept, engine: Engine) -> Iterator[_Test]:
    name, answer_model = concept.name, engine.answer_model
    rows = np.flatnonzero(concept.known(said.cells[name]))
    if not len(rows):
        return
    earlier = {
        other: np.where(before, said.cells[other], engine.model.concepts[other].blank(said.n))[rows]
        for other, before in said.asked_before(name).items()
    }
    classes = softmax(answer_model.log_posterior(earlier, Answers(earlier, len(rows))))  # type: ignore[arg-type]
    options, cells, cuts = answer_model.options(name), said.cells[name][rows], np.empty(0)
    if isinstance(concept, Number):
        assert answer_model.classes is not None
        cells = options.cells[answer_model.classes.places(name, cells)]  # each option stands for a range
        places = np.searchsorted((answer_model.shares @ options.chances).cumsum(), QUARTILES)
        cuts = np.unique((options.cells[:-1] + options.cells[1:])[places[places < len(options.cells) - 1]] / 2)
    chances = classes @ options.chances @ _indicators(concept, options.cells, cuts)  # (rows, answers)
    observed, expected = _indicators(concept, cells, cuts).sum(0), chances.sum(0)
    inflation = 1 + said.n / engine.training.cases  # the past cases are a sample too
    variances = (chances * (1 - chances)).sum(0) * inflation
    for at, answer in enumerate(_answer_names(concept, cuts)):
        yield _Test(name, answer, len(rows), observed[at], expected[at], observed[at] - expected[at], variances[at])


def drift_over_time(entries: Sequence[Entry]) -> list[Drift]:
    """The later half of the entries against the earlier half, in the terms of the latest entry's knowledge base."""
    if not entries:
        return []
    model = Model(entries[-1].adviser.asked)
    said = _Consultations(entries, model)
    levels = {name: _levels(concept, said.cells[name]) for name, concept in model.asked.items()}
    return _significant([test for each in model.asked.values() for test in _between_halves(said, each, levels)])


def _between_halves(said: _Consultations, concept: Concept, levels: Mapping[str, Array]) -> Iterator[_Test]:
    """Cochran, Mantel and Haenszel's test. A stratum is the entries that gave the same earlier answers."""
    rows = np.flatnonzero(concept.known(said.cells[concept.name]))
    if not len(rows):
        return
    earlier = [np.where(before, levels[other], -1)[rows] for other, before in said.asked_before(concept.name).items()]
    stratum = np.unique(np.column_stack([np.zeros(len(rows), int), *earlier]), axis=0, return_inverse=True)[1]
    half = (rows >= said.n // 2).astype(int)
    cells = said.cells[concept.name][rows]
    cuts = _cuts(concept, cells)
    gave = _indicators(concept, cells, cuts)

    sizes, counts = np.zeros((2, stratum.max() + 1, 1)), np.zeros((2, stratum.max() + 1, gave.shape[1]))
    np.add.at(sizes, (half, stratum), 1)  # (halves, strata, 1)
    np.add.at(counts, (half, stratum), gave)  # (halves, strata, answers)
    if not (in_both := sizes[0, :, 0] * sizes[1, :, 0] > 0).any():
        return
    (size_before, size_after), (before, after) = sizes[:, in_both], counts[:, in_both]
    size = size_before + size_after
    pooled = (before + after) / size
    excess = (after - size_after * pooled).sum(0)
    variances = (size_before * size_after * pooled * (1 - pooled) / (size - 1)).sum(0)
    observed, expected = after.sum(0), (size_after * before / size_before).sum(0)
    for at, answer in enumerate(_answer_names(concept, cuts)):
        yield _Test(concept.name, answer, int(size_after.sum()), observed[at], expected[at], excess[at], variances[at])


def _cuts(concept: Concept, cells: Array) -> Array:
    known = cells[concept.known(cells)]
    if not isinstance(concept, Number) or not len(known):
        return np.empty(0)
    return np.unique(np.quantile(known, QUARTILES, method="lower"))


def _levels(concept: Concept, cells: Array) -> Array:
    """(entries,): equal for answers that are alike, and never negative."""
    if isinstance(concept, Number):
        cells = np.where(concept.known(cells), np.searchsorted(_cuts(concept, cells), cells), -1)
    return np.unique(cells, return_inverse=True)[1]


def _indicators(concept: Concept, cells: Array, cuts: Array) -> Array:
    """(cells, answers): which of the tested answers each cell gives."""
    return cells[:, None] > cuts if isinstance(concept, Number) else concept.bits(cells)


def _answer_names(concept: Concept, cuts: Array) -> Sequence[str]:
    return [f"> {cut:g}" for cut in cuts] if isinstance(concept, Number) else concept.names


def _significant(tests: Sequence[_Test]) -> list[Drift]:
    """The clearest first."""
    drifts = []
    for test in tests:
        share, expected = float(test.observed / test.cases), float(test.expected / test.cases)
        if abs(share - expected) >= LEAST_CHANGE and (p_value := _p_value(test) * len(tests)) < FALSE_ALARM:
            drifts.append(Drift(test.concept, test.answer, test.cases, share, expected, p_value))
    return sorted(drifts, key=lambda each: (each.p_value, -abs(each.share - each.expected)))


def _p_value(test: _Test) -> float:
    """By Bernstein's inequality, which holds for a rare answer too, where the normal curve does not."""
    if not test.excess:
        return 1.0
    return 2 * math.exp(-(test.excess**2) / (2 * (test.variance + abs(test.excess) / 3)))
