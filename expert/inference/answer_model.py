"""The model of answers: what an unknown answer is likely to be, given the others.

It is a mixture of latent classes, within each of which the answers are independent. A concept that the cases did not
record has its answers spread evenly.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from ..knowledge.activations import softmax
from ..knowledge.answers import Answers
from ..knowledge.concepts import UNKNOWN, Among, Array, Between, Columns, Concept, Number, Partial
from ..knowledge.model import Model
from ..knowledge.weights import LatentClasses
from .distinct import distinct, groups
from .facts import Facts
from .networks.completions import every_combination

ALL_UP_TO = 256  # completions of one case; beyond it, they are sampled
DRAWS = 128
BATCH = 32_768  # completed cases that are run at once
POINTS = 4  # numbers that stand for a range in which the cases have few
LEAST_CHANCE = 1e-5  # of an answer in a class, so that one odd answer rules no class out
COMMON_SHARE = 0.5  # of the cases; a value with less counts for more
ANY_NUMBERS = (-1.0, 0.0, 1.0, 10.0, 100.0)  # for a number of which nothing at all is known
REMEMBERED = 1024  # partly known answers, with their options
_LEAST_GRAIN = 512  # steps into which each class's chances are cut, for drawing


def strata(n: int) -> Array:
    """The middles of n equal parts of the range from 0 to 1, for a sample that is spread evenly."""
    return (np.arange(n) + 0.5) / n


def weight_for_share(shares: Array) -> Array:
    """What a case of a value counts for, if each value is to count as much as one that is common."""
    return np.maximum(COMMON_SHARE / shares, 1)


def telling_numbers(model: Model, concept: Number) -> Array:
    """A number on each limit that rules and bands set for a concept, and one in each range between them."""
    limits = np.array(model.limits.get(concept.name, []))
    if concept.whole:
        numbers = np.r_[np.floor(limits), np.ceil(limits), np.floor(limits) - 1, np.ceil(limits) + 1]
    else:
        ends = np.unique([*limits, *(concept.range or ())])
        beyond = [ends[0] - abs(ends[0]) / 2 - 1, ends[-1] + abs(ends[-1]) / 2 + 1] if len(ends) else []
        numbers = np.r_[ends, (ends[1:] + ends[:-1]) / 2, beyond]
    return np.unique(numbers[concept.allows(numbers)])


class Options(NamedTuple):
    cells: Array
    chances: Array  # (classes, cells)


class Completions(NamedTuple):
    """Completed cases. Those of one case stand together, and their weights sum to 1."""

    rows: Array  # the case that each one completes
    columns: Columns
    weights: Array

    @property
    def starts(self) -> Array:
        return np.flatnonzero(np.diff(self.rows, prepend=-1))

    def mean(self, values: Array, weights: Array | None = None) -> Array:
        """For each case, in the order of `rows[starts]`. `values` has a row for each completion."""
        weights = (self.weights if weights is None else weights).reshape(-1, *[1] * (values.ndim - 1))
        total = np.add.reduceat(weights, self.starts)
        return np.add.reduceat(np.where(weights > 0, values * weights, 0), self.starts) / np.where(total > 0, total, 1)


class AnswerModel:
    def __init__(self, model: Model, classes: LatentClasses | None) -> None:
        self.model, self.classes = model, classes
        self.shares = classes.shares if classes else np.ones(1)
        # The classes of a stratum stand together. A stratum is the cell of one of the goal's values, or a mark.
        values = classes.values if classes and classes.values is not None else np.full(len(self.shares), UNKNOWN)
        self.strata, self._first_classes, self.stratum_of_class = np.unique(
            values, return_index=True, return_inverse=True
        )
        self._options: dict[str, Options] = {}
        self._quantiles: dict[str, Array] = {}
        self._within = lru_cache(REMEMBERED)(self._options_within)
        self._picks = lru_cache(REMEMBERED)(self._fixed_picks)

    def by_stratum(self, by_class: Array) -> Array:
        """Sums (rows, classes) to (rows, strata)."""
        return np.add.reduceat(by_class, self._first_classes, axis=1)

    @cached_property
    def rarity_of_strata(self) -> Array:
        """(strata,): how much more a case of each counts than a common case."""
        return weight_for_share(self.by_stratum(self.shares[None])[0])

    @property
    def rarity(self) -> Array:
        """(classes,): the same."""
        return self.rarity_of_strata[self.stratum_of_class]

    def has_learned(self, name: str) -> bool:
        return self.classes is not None and name in self.classes.cells

    def _learned_among(self, facts: Facts) -> list[str]:
        return [name for name in self.classes.cells if name in facts] if self.classes else []

    def options(self, name: str) -> Options:
        """A question's usual answers. "Cannot say" is not among them."""
        if name not in self._options:
            concept = self.model.concepts[name]
            if self.classes and self.has_learned(name):
                chances = self.classes.chances[name][:, :-1] + np.finfo(np.float32).tiny
                cells = self.classes.cells[name][:-1].astype(concept.dtype)
                options = Options(cells, chances / chances.sum(1, keepdims=True))
            else:
                options = self._evenly(self._even_cells(concept))
            self._options[name] = options
        return self._options[name]

    def _evenly(self, cells: Array) -> Options:
        return Options(cells, np.full((len(self.shares), len(cells)), 1 / len(cells)))

    def _even_cells(self, concept: Concept) -> Array:
        if not isinstance(concept, Number):
            return concept.even_cells()
        cells = np.union1d(concept.even_cells(), telling_numbers(self.model, concept))
        return cells if len(cells) else np.array(ANY_NUMBERS)

    def log_posterior(self, facts: Facts, answers: Answers) -> Array:
        """(cases, classes), up to a constant. An answer that is unknown, or does not apply, is evidence of nothing."""
        logs = np.log(self.shares) + np.zeros((answers.n, 1))
        for name in self._learned_among(facts):
            assert self.classes is not None
            concept, cells = self.model.concepts[name], facts[name]
            partial = answers.is_partial(name) & concept.unknown(cells) if name in answers.partial else False
            heard = concept.known(cells)
            if heard.any():
                chances = self.classes.chances[name].T[self.classes.places(name, cells)]
                logs += np.log(chances + LEAST_CHANCE) * heard[:, None]
            for each in set(answers.partial[name][partial].tolist()) if name in answers.partial else ():
                logs[partial & (answers.partial[name] == each)] += np.log(self._within(name, each)[1] + LEAST_CHANCE)
        return logs

    # Completing cases

    def _options_within(self, name: str, partial: Partial | None) -> tuple[Options, Array]:
        """The answers that a question could really have, with chances that sum to 1; and each class's chance of any."""
        concept, (cells, chances) = self.model.concepts[name], self.options(name)
        inside = np.ones(len(cells), bool)
        if isinstance(partial, Among):
            inside &= np.isin(cells, partial.members)
        elif isinstance(partial, Between):
            inside &= (cells >= partial.low) & (cells <= partial.high)
            if inside.sum() < POINTS or not self.has_learned(name):
                cells = self._points_in(concept, partial, cells)
                learned = self.classes if self.has_learned(name) else None
                chances = chances[:, learned.places(name, cells)] if learned else self._evenly(cells).chances
                inside = np.ones(len(cells), bool)
        chances = chances[:, inside].astype(float) + np.finfo(np.float32).tiny
        return Options(cells[inside], chances / chances.sum(1, keepdims=True)), chances.sum(1)

    def _points_in(self, concept: Concept, partial: Between, usual: Array) -> Array:
        """Evenly spread. An open end goes as far as the usual answers do."""
        low = partial.low if math.isfinite(partial.low) else min(usual.min(), partial.high)
        high = partial.high if math.isfinite(partial.high) else max(usual.max(), partial.low)
        if concept.whole and high - low < 4 * POINTS:
            return np.arange(math.ceil(low), math.floor(high) + 1, dtype=float)
        points = low + (high - low) * (np.arange(2 * POINTS) + 0.5) / (2 * POINTS)
        return np.unique(partial.nearest(points.round() if concept.whole else points))

    def _fixed_picks(self, name: str, partial: Partial | None) -> Array:
        """(classes, DRAWS): for each class, a sample of the answers that is the same every time."""
        luck = np.random.default_rng(self.model.names.index(name)).permutation(strata(DRAWS))
        cumulative = self._within(name, partial)[0].chances.cumsum(1)[:, :-1]
        return np.array([np.searchsorted(each, luck) for each in cumulative])

    def complete(self, facts: Facts, answers: Answers, wanted: Mapping[str, Array]) -> Iterator[Completions]:
        """Fills in the answers that are `wanted`, in the cases that are marked for each, in batches."""
        rows = np.flatnonzero(np.logical_or.reduce(list(wanted.values())))
        some = {name: facts[name][rows] for name in self._learned_among(facts)}
        posterior = softmax(self.log_posterior(some, answers.take(rows)))  # type: ignore[arg-type]
        partials = [answers.partial[name][rows] for name in wanted if name in answers.partial]
        _, which = distinct(*(cases[rows] for cases in wanted.values()), *partials)
        batch: list[Completions] = []
        size = 0
        for group in groups(which):
            first = rows[group[0]]
            gaps = {name: answers.partial[name][first] if name in answers.partial else None for name in wanted}
            gaps = {name: partial for name, partial in gaps.items() if wanted[name][first]}
            for start in range(0, len(group), BATCH // ALL_UP_TO):
                part = group[start : start + BATCH // ALL_UP_TO]
                batch.append(self._completions(rows[part], posterior[part], gaps))
                size += len(batch[-1].rows)
                if size >= BATCH:
                    yield self._joined(batch)
                    batch, size = [], 0
        if batch:
            yield self._joined(batch)

    def _completions(self, rows: Array, posterior: Array, gaps: Mapping[str, Partial | None]) -> Completions:
        options = [self._within(name, partial)[0] for name, partial in gaps.items()]
        sizes = [len(each.cells) for each in options]
        if math.prod(sizes) <= ALL_UP_TO:
            picks = every_combination(sizes)
            weights = posterior @ np.prod([each.chances[:, pick] for each, pick in zip(options, picks)], axis=0)
            cells = [np.tile(each.cells[pick], len(rows)) for each, pick in zip(options, picks)]
        else:
            classes = np.array([np.searchsorted(each, strata(DRAWS)) for each in posterior.cumsum(1)[:, :-1]])
            picks = [self._picks(name, partial)[classes, np.arange(DRAWS)].ravel() for name, partial in gaps.items()]
            weights = np.full((len(rows), DRAWS), 1 / DRAWS)
            cells = [each.cells[pick] for each, pick in zip(options, picks)]
        return Completions(rows.repeat(weights.shape[1]), dict(zip(gaps, cells)), weights.ravel())

    def _joined(self, batch: Sequence[Completions]) -> Completions:
        columns = {}
        for name in dict.fromkeys(name for each in batch for name in each.columns):
            blank = self.model.concepts[name].blank
            columns[name] = np.concatenate(
                [each.columns[name] if name in each.columns else blank(len(each.rows)) for each in batch]
            )
        rows, weights = np.concatenate([each.rows for each in batch]), np.concatenate([each.weights for each in batch])
        return Completions(rows, columns, weights)

    # Drawing whole cases

    @cached_property
    def grain(self) -> int:
        """A draw is a whole number below this."""
        return max(_LEAST_GRAIN, 2 * max((len(self.options(name).cells) for name in self.model.asked), default=0))

    def draw(self, name: str, classes: Array, luck: Array) -> Array:
        """Places among a question's options: one for each class that is given, by the draw beside it."""
        if name not in self._quantiles:
            cumulative = self.options(name).chances.cumsum(1, float)
            ends = np.rint(cumulative / cumulative[:, -1:] * self.grain).astype(int)
            places = np.tile(np.arange(ends.shape[1], dtype=np.min_scalar_type(ends.shape[1])), len(ends))
            self._quantiles[name] = places.repeat(np.diff(ends, prepend=0).ravel())  # each as often as it is likely
        return self._quantiles[name].take(classes * self.grain + luck)

    def draw_cells(self, names: Sequence[str], classes: Array, random: np.random.Generator) -> dict[str, Array]:
        luck = random.integers(self.grain, size=(len(names), len(classes)))
        return {name: self.options(name).cells.take(self.draw(name, classes, own)) for name, own in zip(names, luck)}
