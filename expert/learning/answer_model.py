"""The model of answers: a latent class model, in which the answers are independent within each class.

A consultation draws from it the answers that it has not heard yet. Each concept's answers are grouped into
*categories*: the entries of its tally, and last the blank.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..cases.folds import Cases
from ..knowledge.activations import softmax
from ..knowledge.concepts import Array, Concept, Number
from ..knowledge.weights import LatentClasses
from .tallies import range_edges, tally

MOST_CLASSES = 96  # about; the trained file and each turn of a consultation grow with them
MOST_GOAL_VALUES = 4 * MOST_CLASSES  # each takes a class at least, so a goal with more does not stratify the classes
CASES_A_CLASS = 15  # a stratum is split only so far as leaves each class this many, on average
MOST_CASES = 6000  # a sample of this size is enough for so few classes
EM_ITERATIONS = 8  # few, since a rough fit serves for drawing answers

# Chances are smoothed towards those of a wider group, as if by so many cases from that group.
EM_SMOOTHING = 2  # while fitting: a class towards its stratum
OVERALL_SMOOTHING = 2  # all the cases towards even chances
STRATUM_SMOOTHING = 1  # a stratum towards all the cases
CLASS_SMOOTHING = 3  # a class towards its stratum
LEAST_CHANCE = 1e-4  # while fitting, so that every logarithm is finite
CLASS_PSEUDOCOUNT = 0.1  # so that a class with no cases left keeps some share


class AnswerModelFit:
    """Assigns cases to latent classes by expectation maximisation.

    With a `goal`, the cases are stratified by its value, and each stratum has classes of its own.

    A number's categories part wherever a verdict may turn, so that the answers drawn fall on each side as often as the
    cases do. By concept, `steps` are where the networks' step nodes turn, and `limits` what rules compare it with.
    """

    def __init__(
        self,
        concepts: Mapping[str, Concept],
        cases: Cases,
        goal: Concept | None,
        random: np.random.Generator,
        *,
        steps: Mapping[str, Sequence[float]],
        limits: Mapping[str, Sequence[float]],
    ) -> None:
        self._unfitted = _categories(concepts, cases, goal, steps=steps, limits=limits)
        self._sizes = np.array([len(cells) for cells in self._unfitted.cells.values()])  # (concepts,): categories
        self._ends = self._sizes.cumsum()
        self._rows = random.permutation(cases.n)[:MOST_CASES]
        self._answers = self._one_hot(cases)  # (cases, categories)

        labels = cases.columns[goal.name][self._rows] if goal else np.zeros(len(self._rows), int)
        values, stratum_of_case, stratum_sizes = np.unique(labels, return_inverse=True, return_counts=True)
        class_counts = _class_counts(stratum_sizes)  # (strata,)
        self._first_classes = class_counts.cumsum() - class_counts  # (strata,)
        self._stratum_of_class = np.repeat(np.arange(len(values)), class_counts)  # (classes,)
        self._value_of_class = values[self._stratum_of_class] if goal else None  # (classes,)

        self._responsibilities = np.zeros((len(self._rows), class_counts.sum()), np.float32)  # (cases, classes)
        for stratum, (first, classes) in enumerate(zip(self._first_classes, class_counts)):
            own = np.flatnonzero(stratum_of_case == stratum)
            self._responsibilities[own, first : first + classes] = self._fit_stratum(self._answers[own], classes)

    def latent_classes(self, without: Array | None = None) -> LatentClasses:
        """`without` are the rows of cases to leave out of the counts, so that the model can be validated on them."""
        responsibilities = self._responsibilities
        if without is not None:
            responsibilities = np.where(np.isin(self._rows, without)[:, None], 0, responsibilities)
        counts = responsibilities.T @ self._answers  # (classes, categories)
        stratum_counts = np.add.reduceat(counts, self._first_classes)  # (strata, categories)

        overall = self._smoothed(counts.sum(axis=0), self._even_chances(), OVERALL_SMOOTHING)
        by_stratum = self._smoothed(stratum_counts, overall, STRATUM_SMOOTHING)
        by_class = self._smoothed(counts, by_stratum[self._stratum_of_class], CLASS_SMOOTHING)

        by_concept = np.split(by_class.astype(np.float32), self._ends[:-1], axis=1)
        class_sizes = responsibilities.sum(axis=0) + CLASS_PSEUDOCOUNT
        return replace(
            self._unfitted,
            shares=class_sizes / class_sizes.sum(),
            chances=dict(zip(self._unfitted.cells, by_concept)),
            values=self._value_of_class,
        )

    def _one_hot(self, cases: Cases) -> Array:
        answers = np.zeros((len(self._rows), self._ends[-1]), np.float32)
        for name, start in zip(self._unfitted.cells, self._ends - self._sizes):
            categories = self._unfitted.places(name, cases.columns[name][self._rows])
            answers[np.arange(len(self._rows)), start + categories] = 1
        return answers

    def _fit_stratum(self, answers: Array, classes: int) -> Array:
        """(cases, classes): the chance that each case is of each class."""
        seeds = answers[:classes]  # the cases are in random order, so the first are a fair choice
        responsibilities = softmax(answers @ seeds.T)
        if classes == 1:
            return responsibilities
        prior = answers.mean(axis=0) + LEAST_CHANCE
        for _ in range(EM_ITERATIONS):
            # Maximisation, and then expectation.
            chances = self._smoothed(responsibilities.T @ answers, prior, EM_SMOOTHING)
            log_class_sizes = np.log(responsibilities.sum(axis=0) + 1)
            responsibilities = softmax(answers @ np.log(chances).T + log_class_sizes)
        return responsibilities

    def _smoothed(self, counts: Array, prior: Array, prior_cases: float) -> Array:
        """Counts as chances, under a Dirichlet prior. The last axis is the categories."""
        # Each case is in just one of a concept's categories, so any concept's counts sum to the number of cases.
        cases = counts[..., : self._ends[0]].sum(axis=-1, keepdims=True)
        return (counts + prior_cases * prior) / (cases + prior_cases)

    def _even_chances(self) -> Array:
        """(categories,). The blanks get 0, so that none is expected where the cases have none."""
        chances = np.repeat(1 / (self._sizes - 1), self._sizes)
        chances[self._ends - 1] = 0
        return chances


def _categories(
    concepts: Mapping[str, Concept],
    cases: Cases,
    goal: Concept | None,
    *,
    steps: Mapping[str, Sequence[float]],
    limits: Mapping[str, Sequence[float]],
) -> LatentClasses:
    """A model with no chances yet, which knows the categories of each concept that some case answers."""
    cells = {}
    edges = {}
    for name, concept in concepts.items():
        column = cases.columns[name]
        own_limits = limits.get(name, ())
        # A rule may test `>` or `>=`, so the cases that lie on a limit are parted from those on both sides.
        just_below = np.nextafter(own_limits, -np.inf)
        counted = tally(concept, column, cuts=[*steps.get(name, ()), *own_limits, *just_below])
        if not counted.counts.any():
            continue
        cells[name] = np.append(counted.cells, concept.marks.unknown).astype(concept.dtype)
        if isinstance(concept, Number):
            edges[name] = range_edges(concept, column, counted, own_limits)
    return LatentClasses(shares=np.ones(1), cells=cells, chances={}, edges=edges, goal=goal.name if goal else "")


def _class_counts(stratum_sizes: Array) -> Array:
    """The classes are shared out by the square root of each stratum's size, so that a rare value gets its part."""
    roots = np.sqrt(stratum_sizes)
    allotted = MOST_CLASSES * roots / roots.sum()
    supported = stratum_sizes // CASES_A_CLASS
    return np.maximum(np.minimum(supported, allotted), 1).astype(int)
