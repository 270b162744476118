"""What one network is to learn from, and what comes of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..cases.folds import Cases, Fold, activity, folds
from ..knowledge.concepts import Array, Concept
from ..knowledge.encodings import Head, targets
from ..knowledge.networks import Network
from ..knowledge.weights import Tally, TrainingReport, Weights

Progress = Callable[[str, float], None]  # what is being done, and the share of it that is done
FOLDS = 5


def quiet(work: str, done: float) -> None:
    """Shows no progress."""


@dataclass(frozen=True)
class Lesson:
    network: Network
    concepts: Mapping[str, Concept]
    cases: Cases  # each has a value for at least one output
    tallies: Mapping[str, Tally]
    random: np.random.Generator
    progress: Progress = quiet
    # By output: (cases, inputs), the inputs from which a firm rule has concluded it already.
    ruled: Mapping[str, Array] = field(default_factory=dict)
    given_folds: Sequence[Fold] | None = None

    @property
    def inputs(self) -> list[Concept]:
        return [self.concepts[name] for name in self.network.inputs]

    @property
    def outputs(self) -> list[Concept]:
        return [self.concepts[name] for name in self.network.outputs]

    @cached_property
    def activity(self) -> Array:
        return activity(self.concepts, self.cases, self.network.outputs)

    @cached_property
    def folds(self) -> Sequence[Fold]:
        if self.given_folds is not None:
            return self.given_folds
        return folds(self.activity, self.cases, min(FOLDS, self.cases.n), self.random)

    def targets(self, heads: Sequence[Head], dtype: type) -> tuple[Array, Array]:
        """(cases, nodes): what the outputs should be, and 1 where the case says so."""
        parts = [(head, self.concepts[head.concept], self.cases.columns[head.concept]) for head in heads]
        given = [np.repeat(concept.known(cells)[:, None], head.stop - head.start, 1) for head, concept, cells in parts]
        return np.hstack([targets(*part) for part in parts]).astype(dtype), np.hstack(given).astype(dtype)


class Learned(NamedTuple):
    weights: Weights
    account: TrainingReport
    # Networks that each left out one fold's cases, for what must be judged on cases that it has not seen.
    understudies: Callable[[], Sequence[Weights]]
