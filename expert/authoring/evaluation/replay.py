"""Consultations played from recorded cases: what each certainty asks, what that costs, and what it concludes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...cases.folds import Cases
from ...inference.consultation.dialogue import Consultation
from ...inference.engine import Engine
from ...inference.results import Results
from ...inference.working_memory import WorkingMemory
from ...knowledge.answers import Answers
from ...knowledge.concepts import Array, Cell, Concept


@dataclass(frozen=True)
class Replay:
    """Where each consultation stopped. Each array is (cases, certainties). NaN stands for what is not known."""

    asked: Array  # tuples of the questions' names, in order, without the answers that were given at the start
    questions: Array  # how many those are
    cost: Array  # of all the answers in hand, the given ones too
    verdicts: Array  # cells
    confidence: Array
    intervals: Array  # (cases, certainties, 2)
    probabilities: Array  # (cases, certainties, values); a number has no values

    @classmethod
    def blank(cls, goal: Concept, cases: int, certainties: int) -> "Replay":
        shape = cases, certainties
        return cls(
            asked=np.empty(shape, object),
            questions=np.zeros(shape, int),
            cost=np.zeros(shape),
            verdicts=np.full(shape, goal.marks.unknown, goal.dtype),
            confidence=np.full(shape, np.nan),
            intervals=np.full((*shape, 2), np.nan),
            probabilities=np.full((*shape, len(goal.values)), np.nan),
        )


class _Node(NamedTuple):
    """A point in the tree of consultations. Cases that begin alike share it, and so do certainties that ask alike."""

    rows: list[int]
    columns: list[int]  # places among the certainties
    answers: dict[str, Cell]
    asked: tuple[str, ...]


def replay(
    engine: Engine,
    cases: Cases,
    goal: str,
    certainties: Sequence[float],
    *,
    most: int | None = None,
    given: Mapping[str, Array] | None = None,
) -> Replay:
    """Each case answers what it is asked. A blank is "cannot say".

    `given` has, by question, a mask of the cases whose answer is in hand at the start. Those count towards `most`.
    """
    concepts = engine.model.concepts
    recorded = cases.answers
    stops = Replay.blank(concepts[goal], cases.n, len(certainties))
    waiting = [
        _Node(rows, list(range(len(certainties))), answers, asked=())
        for answers, rows in _openings(concepts, recorded, given or {})
    ]
    while waiting:
        node = waiting.pop()
        memory = WorkingMemory(engine, Answers.of_one(concepts, node.answers))
        consultation = Consultation(Results(memory), node.answers, [goal], most)
        for question, columns in _next_questions(consultation, certainties, node.columns).items():
            if question is None:
                _record(stops, node._replace(columns=columns), consultation, certainties[columns[0]])
                continue
            replies = {row: {question: recorded.of_case(concepts[question], row)} for row in node.rows}
            for reply, rows in _grouped(replies):
                waiting.append(_Node(rows, columns, node.answers | reply, (*node.asked, question)))
    return stops


def _openings(
    concepts: Mapping[str, Concept], recorded: Answers, given: Mapping[str, Array]
) -> Iterator[tuple[dict[str, Cell], list[int]]]:
    in_hand = {
        row: {name: recorded.of_case(concepts[name], row) for name, mask in given.items() if mask[row]}
        for row in range(recorded.n)
    }
    return _grouped(in_hand)


def _grouped(answers_by_row: Mapping[int, dict[str, Cell]]) -> Iterator[tuple[dict[str, Cell], list[int]]]:
    """Each distinct set of answers, with the rows that give it."""
    groups: dict[str, list[int]] = {}  # by the answers as text, since NaN equals no key
    for row, answers in answers_by_row.items():
        groups.setdefault(repr(answers), []).append(row)
    return ((answers_by_row[rows[0]], rows) for rows in groups.values())


def _next_questions(
    consultation: Consultation, certainties: Sequence[float], columns: Sequence[int]
) -> dict[str | None, list[int]]:
    """By question, the columns whose certainty asks it next. Those that stop are under None."""
    best_of: dict[tuple[str, ...], str | None] = {(): None}
    askers: dict[str | None, list[int]] = {}
    for column in columns:
        candidates = tuple(consultation.worth_asking(certainties[column]))
        if candidates not in best_of:
            best_of[candidates] = consultation.best(list(candidates)).question.name
        askers.setdefault(best_of[candidates], []).append(column)
    return askers


def _record(stops: Replay, node: _Node, consultation: Consultation, certainty: float) -> None:
    [goal] = consultation.goals
    verdict = consultation.results.of(goal)
    if verdict.doubts.pending[0]:
        consultation.status(certainty)  # it may prove that the pending rule changes nothing, which lifts the confidence
    asked = np.empty((), object)  # or numpy would spread the tuple over the cells
    asked[()] = node.asked
    here = np.ix_(node.rows, node.columns)
    stops.asked[here] = asked
    stops.questions[here] = len(node.asked)
    stops.cost[here] = consultation.cost
    stops.verdicts[here] = verdict.cells[0]
    stops.confidence[here] = verdict.confidence[0]
    if verdict.interval is not None:
        stops.intervals[here] = verdict.interval[0]
    if verdict.probabilities is not None:
        stops.probabilities[here] = verdict.probabilities[0]
