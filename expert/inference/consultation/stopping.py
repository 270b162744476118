"""The risk of stopping now: that all the answers would give another verdict, or move a watched chance.

It is the greatest of these, each to be kept under 1 − certainty:
- the chance of another verdict, weighed by what the mistake costs;
- for each other value, its chance, weighed by how rare it is, so that certainty holds for that value too;
- for each watched value, the chance that its own chance moves much.
"""

from collections.abc import Sequence
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from ...knowledge.answers import Answers
from ...knowledge.concepts import Array, Concept, Word
from ..answer_model import weight_for_share
from ..engine import Engine
from ..propagation import chances
from ..watching import watched
from ..working_memory import WorkingMemory
from .sampling import DRAWS, Sample

SAMPLE_SIZES = (DRAWS, 8 * DRAWS, 64 * DRAWS)  # a larger one is drawn where a smaller one cannot bound the risk
MOST_DRAWN_ANSWERS = 1_000_000  # in one sample, over all its questions
MOVE_SHARE, MOVE_POINTS = 0.5, 0.01  # a watched chance moves much if it moves by this share of itself, and by this

_VALUE_WEIGHTS: WeakKeyDictionary[Engine, dict[str, Array]] = WeakKeyDictionary()  # by goal, worked out once


class Stopping:
    """For one case, whose questions `names` are still open."""

    def __init__(self, memory: WorkingMemory, names: Sequence[str], goals: Sequence[str]) -> None:
        self.memory, self.names, self.goals = memory, names, goals
        self._samples: dict[int, Sample] = {}
        self._risks: dict[int, tuple[float, float]] = {}

    def sample(self, size: int = DRAWS) -> Sample:
        if size not in self._samples:
            self._samples[size] = Sample.of(self.memory, self.names, self.goals, size)
        return self._samples[size]

    def verdict_is_safe(self, certainty: float) -> bool:
        """Whether the risk to the verdicts can be shown to be small enough, with what draws could miss."""
        allowed = 1 - certainty
        sizes = [size for size in SAMPLE_SIZES if size == DRAWS or size * len(self.names) <= MOST_DRAWN_ANSWERS]
        for size in sizes:
            if size not in self._risks:
                self._risks[size] = _seen_and_bound(self.sample(size))
            seen, bound = self._risks[size]
            if bound < allowed:
                return True
            if seen >= allowed:
                return False
        return False

    def watched_are_steady(self, certainty: float) -> bool:
        return not self.watched_chances or self._chance_of_moving < 1 - certainty

    @cached_property
    def watched_chances(self) -> list[tuple[float, Array]]:
        """For each watched value that has a chance: what it is now, and in each continuation."""
        found = []
        for goal in self.goals:
            if values := watched(self.memory.engine, goal):
                now, later = chances(self.memory, goal)[0], chances(self.sample().later, goal)
                found += [(now[value], later[:, value]) for value in values if not np.isnan(now[value])]
        return found

    @cached_property
    def _chance_of_moving(self) -> float:
        moved = [abs(later - now) >= max(MOVE_SHARE * now, MOVE_POINTS) for now, later in self.watched_chances]
        return float((np.array(moved) @ self.sample().weights).max())


def gained_values(now: WorkingMemory, rows: Array, later: WorkingMemory, concept: Concept) -> Array:
    """(continuations, values): the values that a verdict lacks now and has later."""
    return concept.bits(later.cells[concept.name]) & ~concept.bits(now.cells[concept.name])[rows]


def _seen_and_bound(sample: Sample) -> tuple[float, float]:
    """The risk in the sample; and the same with what it could have missed."""
    memory, engine = sample.memory, sample.memory.engine
    classes = engine.training.latent_classes
    concepts = [memory.model.concepts[goal] for goal in sample.goals]
    unseen = _unseen_chances(sample)  # (strata,)

    overall = float(sample.weights @ sample.costs) * (classes.risk_factor if classes else 1)
    seen, bounds = [overall], [overall + unseen.sum() * max(_worst_cost(memory, each) for each in concepts)]
    for concept in (each for each in concepts if each.values and memory.model.learned(each.name)):
        weights = value_weights(engine, concept) * _rivals(memory, concept)  # (values,)
        by_value = sample.weights @ gained_values(memory, sample.rows, sample.later, concept)
        seen.append((by_value * weights).max())
        bounds.append((by_value * weights + _unseen_by_value(engine, concept, unseen, weights)).max())
    return max(seen), max(bounds)


def _unseen_chances(sample: Sample) -> Array:
    """(strata,): the chance of continuations unlike any that was drawn, by Laplace's rule of succession."""
    answer_model = sample.answer_model
    masses = answer_model.by_stratum(sample.posterior[None])[0]
    if sample.classes is None:
        return np.zeros_like(masses)
    return masses / (np.bincount(answer_model.stratum_of_class[sample.classes], minlength=len(masses)) + 2)


def _unseen_by_value(engine: Engine, concept: Concept, unseen: Array, weights: Array) -> Array | float:
    """A value is sought among the past cases that had it, and weighed as they are. With none, it may be anywhere."""
    classes, answer_model = engine.training.latent_classes, engine.answer_model
    if classes is None:
        return unseen.sum() * weights
    if classes.goal != concept.name:
        return 0.0
    of_value = concept.bits(answer_model.strata)  # (strata, values)
    return (unseen @ of_value) * np.minimum(weights, answer_model.rarity_of_strata @ of_value)


def _worst_cost(memory: WorkingMemory, concept: Concept) -> float:
    said = memory.cells[concept.name][0]
    return float(concept.costs[said].max()) if concept.mistakes and concept.known(said) else 1.0


def _rivals(memory: WorkingMemory, concept: Concept) -> Array:
    """(values,): 1 for each that the verdict lacks; less where the author says that missing it costs less."""
    said = memory.cells[concept.name]
    if isinstance(concept, Word) and concept.mistakes and concept.known(said[0]):
        return np.minimum(concept.costs[said[0]], 1)
    return 1.0 - concept.bits(said)[0]


def value_weights(engine: Engine, concept: Concept) -> Array:
    """(values,): the factor on each one's chance. As calibrated on the cases; else by how often draws give it."""
    if concept.name in engine.training.value_weights:
        return engine.training.value_weights[concept.name]
    known = _VALUE_WEIGHTS.setdefault(engine, {})
    if concept.name not in known:
        nothing_told = WorkingMemory(engine, Answers({}, 1), strict=False)
        sample = Sample.of(nothing_told, engine.model.questions_for([concept.name]), [concept.name], SAMPLE_SIZES[1])
        shares = sample.weights @ concept.bits(sample.later.cells[concept.name])
        known[concept.name] = weight_for_share(np.maximum(shares, 1 / SAMPLE_SIZES[1]))
    return known[concept.name]
