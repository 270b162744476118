"""What a person should know beside a verdict: an unfamiliar case, conflicting evidence, an ignored answer."""

from collections.abc import Callable, Iterator
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from ..knowledge.concepts import Array, Concept, Word
from ..knowledge.concepts.partial import just_past
from ..knowledge.model import Step
from ..knowledge.rounding import rounded_span
from ..knowledge.weights import Tally, UnseenPair
from .distinct import for_each, packed, places
from .engine import Engine
from .evidence.fusion import FusedEvidence
from .facts import is_told, is_unknown
from .familiarity import surprises
from .propagation import trust_in_network
from .remarks import (
    Disagreement,
    IgnoredAnswer,
    Notice,
    OutsideTheCases,
    RequiredAnswer,
    UnlikePastCases,
    UnseenAnswers,
    View,
)
from .working_memory import WorkingMemory

NOTICED_TRUST = 0.8  # with less, an unfamiliar case has lost so much confidence that it is told why

Found = Iterator[tuple[Array, Notice]]  # each with the cases that get it
Check = Callable[[WorkingMemory], Found]
_CHECKS: WeakKeyDictionary[Engine, dict[str, list[Check]]] = WeakKeyDictionary()  # by goal, chosen once


def notices(memory: WorkingMemory, goal: str) -> Array:
    """A tuple of them for each case."""
    chosen = _CHECKS.setdefault(memory.engine, {})
    if goal not in chosen:
        chosen[goal] = list(_checks(memory.engine, goal))
    found = [(cases, notice) for check in chosen[goal] for cases, notice in check(memory) if cases.any()]
    flags = packed([cases for cases, _ in found], memory.n)
    return for_each(lambda bits: tuple(found[place][1] for place in places(bits)), flags)


def _checks(engine: Engine, goal: str) -> Iterator[Check]:
    model, training = engine.model, engine.training
    upstream = model.upstream([Step(goal)])
    networks = [model.networks[step.name] for step in upstream if step.is_network]
    by_cases = (each for each in networks if each.learn and not each.profiles)  # profiles cover what the cases lack
    learned = model.upstream(Step(each.name, is_network=True) for each in by_cases)
    if pairs := [each for each in training.unseen_pairs if {Step(each.concept), Step(each.other)} <= learned]:
        yield _UnseenPairs(pairs)
    for name, concept in model.concepts.items():
        if Step(name) not in upstream:
            continue
        if concept.ask_if and name in model.asked:
            yield partial(_ignored, concept)
        if concept.required:
            yield partial(_lacking, concept)
        if name in engine.plan.scored:
            yield partial(_disagreements, concept)
        if name in training.familiarities:
            yield partial(_unlike, concept)
        tally = training.tallies.get(name) if Step(name) in learned and name not in model.networks_for else None
        if tally and tally.span:  # an older file holds the exact extremes
            yield partial(_outside, concept, *rounded_span(tally.span, concept.range))
        elif tally and isinstance(concept, Word) and not tally.counts.all():
            yield partial(_unseen, concept, tally)


class _UnseenPairs:
    def __init__(self, pairs: list[UnseenPair]) -> None:
        self.pairs = pairs
        self.names = list(dict.fromkeys(name for each in pairs for name in (each.concept, each.other)))
        self.places = np.array([(self.names.index(each.concept), self.names.index(each.other)) for each in pairs]).T
        self.values = np.array([(each.value, each.other_value) for each in pairs], np.int16).T[:, :, None]

    def __call__(self, memory: WorkingMemory) -> Found:
        cells = np.array([memory.cells[name] for name in self.names])
        met = (cells[self.places[0]] == self.values[0]) & (cells[self.places[1]] == self.values[1])  # (pairs, cases)
        told = np.zeros(memory.n, bool)  # one such pair is enough to show
        for place in np.flatnonzero(met.any(1)):
            pair, concepts = self.pairs[place], memory.model.concepts
            this = pair.concept, concepts[pair.concept].names[pair.value]
            that = pair.other, concepts[pair.other].names[pair.other_value]
            yield met[place] & ~told, UnseenAnswers((this, that))
            told |= met[place]


def _ignored(concept: Concept, memory: WorkingMemory) -> Found:
    given = concept.known(memory.answers.cells(concept)) | memory.answers.is_partial(concept.name)
    yield given & (memory.cells[concept.name] == concept.marks.inapplicable), IgnoredAnswer(concept.name)


def _lacking(concept: Concept, memory: WorkingMemory) -> Found:
    yield is_unknown(concept, memory.cells), RequiredAnswer(concept.name)


def _outside(concept: Concept, low: float, high: float, memory: WorkingMemory) -> Found:
    cells = memory.cells[concept.name]
    outside = concept.known(cells) & ((cells < low) | (cells > high))
    if concept.name in memory.answers.partial:
        could = memory.could_be(concept.name)
        outside |= is_told(concept, memory.cells) & ((could.low > high) | (could.high < just_past(low, -1)))
    yield outside, OutsideTheCases(concept.name, low, high)


def _unseen(concept: Concept, tally: Tally, memory: WorkingMemory) -> Found:
    for value in tally.cells[tally.counts == 0]:
        yield memory.cells[concept.name] == value, UnseenAnswers(((concept.name, concept.names[value]),))


def _unlike(concept: Concept, memory: WorkingMemory) -> Found:
    familiarity, verdicts = memory.engine.training.familiarities[concept.name], memory.cells[concept.name]
    unlike = (trust_in_network(memory, concept.name) < NOTICED_TRUST) & concept.known(verdicts)
    if not unlike.any():
        return
    questions = list(familiarity.surprises)
    oddest = np.argmax(list(surprises(familiarity, memory.model.concepts, memory.cells, verdicts)), axis=0)
    for value, place in sorted(set(zip(verdicts[unlike].tolist(), oddest[unlike].tolist()))):
        remark = UnlikePastCases(concept.name, concept.names[value], questions[place])
        yield unlike & (verdicts == value) & (oddest == place), remark


def _disagreements(concept: Concept, memory: WorkingMemory) -> Found:
    evidence = memory.scores.get(concept.name)
    if not isinstance(evidence, FusedEvidence):
        return
    overruled = memory.ruled(concept.name) & ~evidence.silent
    high = (evidence.conflict > evidence.credibility.usual_conflict) & ~overruled
    if not high.any():
        return
    votes = [np.where(heard & high, each.cells(), -1) for each, heard in zip(evidence.networks, evidence.heard)]
    firing = [(each.strength > 0) & high for each in evidence.supports]

    def disagreement(*said: int) -> Disagreement | None:
        views = [View(each.source, concept.answer(vote)) for each, vote in zip(evidence.networks, said) if vote >= 0]
        for (rule, conclusion, _), fires in zip(evidence.supports, said[len(votes) :]):
            if fires:
                views.append(View(rule, concept.names[conclusion.value or 0], against=conclusion.veto))
        differ = len({(view.value, view.against) for view in views}) > 1
        return Disagreement(concept.name, tuple(views)) if differ else None

    found = for_each(disagreement, *votes, *firing)
    yield from ((found == each, each) for each in dict.fromkeys(found.tolist()) if each)
