"""The model of answers: a latent class model, in which the answers are independent within each class.

A consultation draws from it the answers that it has not heard yet, and training draws from it those that the cases
left blank. Each concept's answers are grouped into *categories*, the entries of its tally. A blank is in none of them,
so nothing is learned from blankness.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..cases.folds import Cases
from ..knowledge.activations import softmax
from ..knowledge.concepts import Array, Columns, Concept, Number
from ..knowledge.weights import LatentClasses
from .tallies import range_edges, tally

MOST_CLASSES = 192  # about; the trained file and each turn of a consultation grow with them
MOST_STRATA = 2 * MOST_CLASSES  # each takes a class at least, so a goal with more values does not stratify the classes
MOST_CLASSES_A_STRATUM = 48
CASES_A_CLASS = 15  # a stratum is split only so far as leaves each class this many, on average
MOST_CASES = 6000  # a sample of this size is enough for so few classes
EM_ITERATIONS = 8  # few, since a rough fit serves for drawing answers

# Chances are smoothed towards those of a wider group, as if by so many cases from that group.
EM_SMOOTHING = 2  # while fitting: a class towards its stratum
OVERALL_SMOOTHING = 2  # all the cases towards even chances
STRATUM_SMOOTHING = 1  # a stratum towards all the cases
CLASS_SMOOTHING = 3  # a class towards its stratum
CLASS_PSEUDOCOUNT = 0.1  # so that a class with no cases left keeps some share


class AnswerModelFit:
    """Assigns cases to latent classes by expectation maximisation.

    `strata` is (cases,), and each stratum has classes of its own. They are a goal's values, or ranges of its amounts.

    A number's categories part wherever a verdict may turn, so that the answers drawn fall on each side as often as the
    cases do. By concept, `steps` are where the networks' step nodes turn, and `limits` what rules compare it with.
    A word has categories only for its commonest values, where `most_words` is given.
    A case that is not `counted` has a place in its stratum, but its answers count as blank.
    """

    def __init__(
        self,
        concepts: Mapping[str, Concept],
        cases: Cases,
        strata: Array,
        random: np.random.Generator,
        *,
        steps: Mapping[str, Sequence[float]] | None = None,
        limits: Mapping[str, Sequence[float]] | None = None,
        most_words: int | None = None,
        counted: Array | None = None,
    ) -> None:
        self._unfitted = _categories(concepts, cases, steps=steps or {}, limits=limits or {}, most_words=most_words)
        self.names = list(self._unfitted.cells)  # the concepts that some case answers
        self.sizes = np.array([len(cells) - 1 for cells in self._unfitted.cells.values()])  # (concepts,): categories
        self.starts = self.sizes.cumsum() - self.sizes
        self.categories = self.categories_of(cases.columns)
        if counted is not None:
            self.categories[~counted] = self.sizes.sum()

        self.strata, self.stratum_of_case, stratum_sizes = np.unique(strata, return_inverse=True, return_counts=True)
        by_stratum = _sample_by_stratum(self.stratum_of_case, stratum_sizes, random)
        self._rows = np.concatenate(by_stratum)
        self._answers = self.one_hot(self.categories[self._rows], np.float32)  # (sampled cases, categories)
        sample_sizes = np.array([len(rows) for rows in by_stratum])
        class_counts = _class_counts(sample_sizes)  # (strata,)
        self.first_classes = class_counts.cumsum() - class_counts  # (strata,)
        self.stratum_of_class = np.repeat(np.arange(len(self.strata)), class_counts)  # (classes,)
        self._case_weights = (stratum_sizes / sample_sizes)[self.stratum_of_class]  # (classes,): undo the sampling

        self._overall = self._smoothed(
            self._answers.sum(axis=0), np.repeat(1 / self.sizes, self.sizes), OVERALL_SMOOTHING
        )
        self._responsibilities = np.zeros((len(self._rows), class_counts.sum()), np.float32)  # (sampled cases, classes)
        for end, size, first, classes in zip(sample_sizes.cumsum(), sample_sizes, self.first_classes, class_counts):
            own = slice(end - size, end)
            self._responsibilities[own, first : first + classes] = self._fit_stratum(self._answers[own], classes)

    @property
    def class_sizes(self) -> Array:
        """(classes,): how many cases each one's chances were counted from."""
        return self._responsibilities.sum(axis=0, dtype=float)

    def parameters(self, without: Array | None = None) -> tuple[Array, Array]:
        """Each class's share, (classes,), and its chances, (classes, categories).

        `without` are the rows of cases to leave out of the counts, so that the model can be validated on them.
        """
        responsibilities = self._responsibilities
        if without is not None:
            responsibilities = np.where(np.isin(self._rows, without)[:, None], 0, responsibilities)
        counts = responsibilities.T @ self._answers  # (classes, categories)
        by_stratum = self._smoothed(np.add.reduceat(counts, self.first_classes), self._overall, STRATUM_SMOOTHING)
        by_class = self._smoothed(counts, by_stratum[self.stratum_of_class], CLASS_SMOOTHING)
        class_sizes = responsibilities.sum(axis=0) * self._case_weights + CLASS_PSEUDOCOUNT
        return class_sizes / class_sizes.sum(), by_class.astype(np.float32)

    def latent_classes(self, goal: str = "", without: Array | None = None) -> LatentClasses:
        """`goal` names the concept whose values the strata are, if they are."""
        shares, chances = self.parameters(without)
        never_blank = (0, 0), (0, 1)
        by_concept = [np.pad(each, never_blank) for each in np.split(chances, self.starts[1:], axis=1)]
        values = self.strata[self.stratum_of_class] if goal else None
        return replace(
            self._unfitted, shares=shares, chances=dict(zip(self.names, by_concept)), goal=goal, values=values
        )

    def drawn_answers(self, rows: Array, random: np.random.Generator) -> dict[str, Array]:
        """For each of these cases, an answer to every question, drawn from a class that fits it and its stratum."""
        shares, chances = self.parameters()
        log_chances = np.pad(np.log(chances.T), ((0, 1), (0, 0)))  # (categories and none, classes)
        logs = np.where(self.stratum_of_case[rows, None] == self.stratum_of_class, np.log(shares), -np.inf)
        for categories in self.categories[rows].T:
            logs += log_chances[categories]
        classes = (logs + random.gumbel(size=logs.shape)).argmax(axis=1)  # a draw from their softmax
        drawn = {}
        for name, own in zip(self.names, np.split(chances, self.starts[1:], axis=1)):
            # With the classes end to end, one search draws for all the cases.
            places = (
                np.searchsorted(own.cumsum(dtype=float), classes + random.random(len(rows))) - classes * own.shape[1]
            )
            drawn[name] = self._unfitted.cells[name][np.clip(places, 0, own.shape[1] - 1)]
        return drawn

    def categories_of(self, columns: Columns) -> Array:
        """(cases, concepts). One past the last category stands for none."""
        categories = []
        for name, start, size in zip(self.names, self.starts, self.sizes):
            places = self._unfitted.places(name, columns[name])
            categories.append(np.where(places < size, start + places, self.sizes.sum()).astype(np.int32))
        return np.column_stack(categories)

    def one_hot(self, categories: Array, dtype: type) -> Array:
        """(cases, categories), from what `categories_of` gives."""
        answers: Array = np.zeros((len(categories), self.sizes.sum() + 1), dtype)
        np.put_along_axis(answers, categories, 1, axis=1)
        return np.ascontiguousarray(answers[:, :-1])

    def _fit_stratum(self, answers: Array, classes: int) -> Array:
        """(cases, classes): the chance that each case is of each class."""
        if classes == 1:
            return np.ones((len(answers), 1))
        prior = self._smoothed(answers.sum(axis=0), self._overall, STRATUM_SMOOTHING)
        # The cases are in random order, so the first are a fair choice of seeds. A blank is as near to each.
        seeds = np.where(self._answered(answers[:classes]) > 0, answers[:classes], prior)
        responsibilities = softmax(answers @ seeds.T)
        for _ in range(EM_ITERATIONS):
            # Maximisation, and then expectation.
            chances = self._smoothed(responsibilities.T @ answers, prior, EM_SMOOTHING)
            log_class_sizes = np.log(responsibilities.sum(axis=0) + 1)
            responsibilities = softmax(answers @ np.log(chances).T + log_class_sizes)
        return responsibilities

    def _answered(self, counts: Array) -> Array:
        """Beside each category: the count of all its concept's categories."""
        return np.add.reduceat(counts, self.starts, axis=-1).repeat(self.sizes, axis=-1)

    def _smoothed(self, counts: Array, prior: Array, prior_cases: float) -> Array:
        """Counts as chances, under a Dirichlet prior. The last axis is the categories."""
        return ((counts + prior_cases * prior) / (self._answered(counts) + prior_cases)).astype(np.float32)


def strata_of(class_indicators: Array) -> Array:
    """(cases,), from (cases, classes). A case that is in several classes goes with the rarest of them."""
    sizes = class_indicators.sum(axis=0)
    if not 0 < len(sizes) <= MOST_STRATA:
        return np.zeros(len(class_indicators), int)
    rarest = (class_indicators / np.maximum(sizes, 1).astype(np.float32)).argmax(axis=1)
    return np.where(class_indicators.any(axis=1), rarest, -1)


def cuts_at(steps: Sequence[float], limits: Sequence[float]) -> list[float]:
    """A rule may test `>` or `>=`, so the cases that lie on a limit are parted from those on both sides."""
    return [*steps, *limits, *np.nextafter(limits, -np.inf)]


def _categories(
    concepts: Mapping[str, Concept],
    cases: Cases,
    *,
    steps: Mapping[str, Sequence[float]],
    limits: Mapping[str, Sequence[float]],
    most_words: int | None,
) -> LatentClasses:
    """A model with no chances yet, which knows the categories of each concept that some case answers."""
    cells = {}
    edges = {}
    for name, concept in concepts.items():
        column = cases.columns[name]
        own_limits = limits.get(name, ())
        counted = tally(concept, column, cuts=cuts_at(steps.get(name, ()), own_limits))
        if not counted.counts.any():
            continue
        commonest = np.argsort(-counted.counts, kind="stable")[:most_words]
        usual = counted.cells if isinstance(concept, Number) else counted.cells[np.sort(commonest)]
        cells[name] = np.append(usual, concept.marks.unknown).astype(concept.dtype)
        if isinstance(concept, Number):
            edges[name] = range_edges(concept, column, counted, own_limits)
    return LatentClasses(shares=np.ones(1), cells=cells, chances={}, edges=edges)


def _sample_by_stratum(stratum_of_case: Array, sizes: Array, random: np.random.Generator) -> list[Array]:
    """Each stratum's rows in random order. Only the largest are cut short, so that a rare value loses no case."""
    limits = np.arange(1, MOST_CASES + 1)
    within = np.minimum(sizes, limits[:, None]).sum(axis=1) <= MOST_CASES
    most = max(int(within.sum()), 1)
    shuffled = random.permutation(len(stratum_of_case))
    in_order = shuffled[np.argsort(stratum_of_case[shuffled], kind="stable")]
    return [rows[:most] for rows in np.split(in_order, sizes.cumsum()[:-1])]


def _class_counts(stratum_sizes: Array) -> Array:
    """The classes are shared out by the square root of each stratum's size, so that a rare value gets its part."""
    roots = np.sqrt(stratum_sizes)
    allotted = np.minimum(MOST_CLASSES * roots / roots.sum(), MOST_CLASSES_A_STRATUM * max(1, 2 / len(roots)))
    supported = stratum_sizes // CASES_A_CLASS
    return np.maximum(np.minimum(supported, allotted), 1).astype(int)
