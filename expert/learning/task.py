"""A supervised learning task, which is one network with its cases, and the result of training on it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..cases.folds import Cases, Fold, activity, folds
from ..knowledge.concepts import Array, Columns, Concept
from ..knowledge.encodings import Head, targets
from ..knowledge.networks import Network
from ..knowledge.weights import Tally, TrainingReport, Weights
from .answer_model import AnswerModelFit, strata_of
from .progress import Progress, quiet

FOLDS = 5  # of cross-validation; each fold model still learns from four fifths of the cases
MOST_WORDS = 200  # of one input in its model of answers; the rarer ones would slow the replays and change little


@dataclass(frozen=True)
class Task:
    network: Network
    concepts: Mapping[str, Concept]
    cases: Cases  # each has a value for at least one output
    tallies: Mapping[str, Tally]
    random: np.random.Generator
    progress: Progress = quiet
    # By output: (cases, inputs), true for the inputs from which a firm rule has concluded it already.
    rule_premises: Mapping[str, Array] = field(default_factory=dict)
    given_folds: Sequence[Fold] | None = None
    concluded_by_rules: Collection[str] = ()  # inputs that may have no value though every question is answered
    earlier: Weights | None = None  # trained on these cases already; it helps to impute their blanks
    made_up: int = 0  # so many of the last cases are made up from what the author knows. They are never held out

    @property
    def real(self) -> int:
        """The number of cases that are not made up."""
        return self.cases.n - self.made_up

    def with_made_up(self, columns: Columns) -> "Task":
        """With further cases, which every fold is trained on. A concept with no column is blank in them."""
        cases = self.cases.followed_by(columns, self.concepts)
        added = np.arange(self.cases.n, cases.n)
        return replace(
            self,
            cases=cases,
            rule_premises={name: np.pad(each, ((0, len(added)), (0, 0))) for name, each in self.rule_premises.items()},
            given_folds=[(np.r_[training, added], held_out) for training, held_out in self.folds],
            made_up=self.made_up + len(added),
        )

    @property
    def inputs(self) -> list[Concept]:
        return [self.concepts[name] for name in self.network.inputs]

    @property
    def outputs(self) -> list[Concept]:
        return [self.concepts[name] for name in self.network.outputs]

    @cached_property
    def class_indicators(self) -> Array:
        """(cases, classes): the classes of all outputs that each case is in. A number's classes are its quintiles."""
        return activity(self.concepts, self.cases, self.network.outputs)

    @cached_property
    def folds(self) -> Sequence[Fold]:
        """Stratified folds. There are none where the cases are too few to hold any out."""
        if self.given_folds is not None:
            return self.given_folds
        return folds(self.class_indicators, self.cases, min(FOLDS, self.cases.n), self.random)

    @property
    def has_answers(self) -> bool:
        return any(each.known(self.cases.columns[each.name]).any() for each in self.inputs)

    @cached_property
    def answer_model(self) -> AnswerModelFit:
        """Of the inputs, for a task that `has_answers`."""
        inputs = {each.name: each for each in self.inputs}
        return AnswerModelFit(inputs, self.cases, strata_of(self.class_indicators), self.random, most_words=MOST_WORDS)

    def targets(self, heads: Sequence[Head], dtype: type) -> Array:
        """(cases, output nodes): what each node should give. It means nothing where `labelled` is 0."""
        parts = [targets(head, self.concepts[head.concept], self.cases.columns[head.concept]) for head in heads]
        return np.hstack(parts).astype(dtype)

    def labelled(self, heads: Sequence[Head], dtype: type) -> Array:
        """(cases, output nodes): 1 where the case has a value for the node's concept, else 0."""
        known = [self.concepts[head.concept].known(self.cases.columns[head.concept]) for head in heads]
        return np.repeat(np.column_stack(known), head_sizes(heads), axis=1).astype(dtype)

    def report_progress(self, done: float) -> None:
        self.progress(f"training {self.network.name}", done)


class TrainedNetwork(NamedTuple):
    weights: Weights
    report: TrainingReport
    # For each fold, the network trained without it. A function, since they may cost a training of their own.
    fold_models: Callable[[], Sequence[Weights]]


def head_sizes(heads: Sequence[Head]) -> list[int]:
    """The number of output nodes in each head."""
    return [head.stop - head.start for head in heads]
