"""Why one case's verdict is not the likeliest value, and which earlier verdicts put it in doubt."""

from collections.abc import Iterator

import numpy as np

from ...knowledge.concepts import Array, Concept, Number, Several, Word
from ...knowledge.model import Step
from ..remarks import (
    Caveat,
    CostlyMistake,
    EarlierDoubt,
    EarlierEstimate,
    LikelierValue,
    OverruledNetwork,
    VetoedFavourite,
)
from ..results import Results
from ..sameness import changed
from .chain import chain

NEARLY_SURE = 0.95  # an earlier verdict with this confidence is not worth a remark
LEAST_EFFECT = 0.01  # the chance that an earlier verdict is wrong in a way that changes this one
MOST_DOUBTS = 3  # earlier verdicts that are named
MOST_ALTERNATIVES = 8  # that are tried in place of an earlier verdict
TIE = 1e-6  # chances that are so near count as equal
EVEN = 0.5  # above this chance, one of several values is likelier had than not


def caveats(results: Results, goal: str) -> tuple[Caveat, ...]:
    """`results` are of one case."""
    concept = results.model.concepts[goal]
    if not concept.known(results.of(goal).cells[0]):
        return ()
    choice = tuple(_why_not_the_favourite(results, concept))
    likelier = None if choice else _likelier_value(results, concept)
    # Where a doubt has put another value ahead, it is named however small it is.
    doubts: list[Caveat] = [*_earlier_doubts(results, goal, however_small=False)]
    if likelier and not doubts:
        doubts = [*_earlier_doubts(results, goal, however_small=True), *_earlier_estimates(results, goal)]
    return (*choice, *doubts, likelier) if likelier else (*choice, *doubts)


# How the verdict was chosen from what its networks and evidence say


def _why_not_the_favourite(results: Results, concept: Concept) -> Iterator[Caveat]:
    memory, scores = results.memory, results.memory.scores.get(concept.name)
    if not isinstance(concept, Word) or scores is None or scores.silent[0]:
        return
    verdict, denied = int(memory.cells[concept.name][0]), memory.denied_values(concept.name)
    if memory.ruled(concept.name)[0]:
        proposed, origin = int(scores.cells(denied, denied)[0]), results.of(concept.name).origin[0]
        if concept.known(proposed) and proposed != verdict:
            yield OverruledNetwork(origin.names, scores.source, concept.names[proposed])
        return
    chances = memory.chances(concept.name)
    ranks = np.where(scores.scores[0] > -np.inf, (scores.scores if chances is None else chances)[0], -np.inf)
    if denied is not None:
        ranks[denied[0]] = -np.inf
    ahead = [value for value in np.argsort(-ranks, kind="stable").tolist() if ranks[value] > ranks[verdict] + TIE]
    if not ahead:
        return
    if rules := _vetoing_rules(results, concept, ahead[0]):
        yield VetoedFavourite(concept.names[ahead[0]], rules)
    allowed = (value for value in ahead if not _vetoing_rules(results, concept, value))
    if concept.mistakes and chances is not None and (rival := next(allowed, None)) is not None:
        yield _costly_mistake(concept, chances[0], verdict, rival)


def _vetoing_rules(results: Results, concept: Concept, value: int) -> tuple[str, ...]:
    vetoes = (link for link in chain(results, concept.name) if link.kind == "veto" and link.concept == concept.name)
    return tuple(link.name for link in vetoes if link.name and link.value == concept.names[value])


def _costly_mistake(concept: Concept, chances: Array, verdict: int, rival: int) -> CostlyMistake:
    """The truth that is feared is the one that adds most to the expected cost of saying the rival."""
    costs = concept.costs
    feared = int((chances * (costs[rival] - costs[verdict])).argmax())
    return CostlyMistake(
        likelier=concept.names[rival],
        feared=concept.names[feared],
        cost_of_likelier=float(costs[rival, feared]),
        cost_of_verdict=float(costs[verdict, feared]),
        cost_of_false_alarm=float(costs[verdict, rival]),
    )


def _likelier_value(results: Results, concept: Concept) -> LikelierValue | None:
    """A value that the probabilities put ahead of the verdict; of several, one that is likelier had than not."""
    found = results.of(concept.name)
    if found.probabilities is None or np.isnan(chances := found.probabilities[0]).any():
        return None
    had = concept.bits(found.cells)[0].astype(bool)
    to_beat = EVEN if isinstance(concept, Several) else chances[had][0]
    rival = int(np.where(had, -1, chances).argmax())
    if had[rival] or chances[rival] <= to_beat + TIE:
        return None
    return LikelierValue(concept.names[rival], float(chances[rival]))


# What it rests on


def _earlier_scored(results: Results, goal: str) -> Iterator[Concept]:
    """The earlier concepts that have a verdict from networks or evidence, the earliest first."""
    memory, upstream = results.memory, results.model.upstream([Step(goal)])
    for name in memory.scores:
        concept = results.model.concepts[name]
        if name != goal and Step(name) in upstream and concept.known(memory.cells[name][0]):
            yield concept


def _earlier_doubts(results: Results, goal: str, however_small: bool) -> list[EarlierDoubt]:
    sure_enough, least_effect = (1.0, 0.0) if however_small else (NEARLY_SURE, LEAST_EFFECT)
    effects = {}
    for concept in _earlier_scored(results, goal):
        earlier = results.of(concept.name)
        confidence = float(earlier.confidence[0])  # NaN, where it has none, is below nothing
        if confidence < sure_enough and (effect := _effect(results, concept, goal)) > least_effect:
            effects[EarlierDoubt(concept.name, earlier.answer(0), confidence)] = effect
    return sorted(effects, key=lambda each: -effects[each])[:MOST_DOUBTS]


def _effect(results: Results, earlier: Concept, goal: str) -> float:
    """The summed chance of those alternatives to an earlier verdict that would change the goal's."""
    memory, first_row = results.memory, np.zeros(1, np.intp)
    effect = 0.0
    for chance, cell in sorted(_alternatives(results, earlier), reverse=True)[:MOST_ALTERNATIVES]:
        supposed = memory.supposing(earlier.name, np.array([cell], memory.cells[earlier.name].dtype))
        if changed(memory, first_row, supposed, [goal])[0]:
            effect += chance
    return effect


def _alternatives(results: Results, concept: Concept) -> Iterator[tuple[float, int]]:
    """Each other cell that a verdict might have, after its chance. Several values are changed one at a time."""
    found = results.of(concept.name)
    assert found.probabilities is not None
    cell = int(found.cells[0])
    for value, chance in enumerate(found.probabilities[0].tolist()):
        if isinstance(concept, Several):
            yield 1 - chance if cell >> value & 1 else chance, cell ^ (1 << value)
        elif value != cell:
            yield chance, value


def _earlier_estimates(results: Results, goal: str) -> Iterator[EarlierEstimate]:
    for concept in _earlier_scored(results, goal):
        if isinstance(concept, Number) and not results.memory.ruled(concept.name)[0]:
            estimate = results.of(concept.name)
            yield EarlierEstimate(concept.name, estimate.answer(0), estimate.decimals(0))
