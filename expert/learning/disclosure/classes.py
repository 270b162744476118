"""The model of answers as it is stored: no class, and no value of the goal, shows the answers of a few cases."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...cases.folds import Cases
from ...knowledge.concepts import Array, Concept, Number, Several, Word
from ...knowledge.model import Model
from ...knowledge.weights import LatentClasses
from ..answer_model import AnswerModelFit
from .categories import LEAST_CASES, Categories, pooled_ranges, pooled_sets, spread_out

EVEN_SHARE = 0.5  # of the chances of a rare value with no counts; it is likely to lie where the other cases do not


def countable(model: Model, cases: Cases) -> Array:
    """(cases,): false for the cases of a goal's rare values, where even together they are too few to be pooled.

    Their answers stay out of the totals too, from which the other values' counts could be subtracted.
    """
    counted = np.ones(cases.n, bool)
    for name, goal in model.concluded.items():
        if isinstance(goal, Word) and name in cases.columns:
            known = goal.known(cells := cases.columns[name])
            sizes = np.bincount(cells[known], minlength=len(goal.values))
            is_rare = known & (sizes < LEAST_CASES)[np.maximum(cells, 0)]
            if is_rare.sum() < LEAST_CASES:
                counted &= ~is_rare
    return counted if counted.sum() >= LEAST_CASES else np.ones(cases.n, bool)


def blanked(concept: Concept, cells: Array, counted: Array) -> Array:
    return np.where(counted, cells, concept.blank(len(cells)))


class StoredClasses:
    """Gives a fit's latent classes with their categories and their classes pooled.

    By number concept, `cuts` are where a verdict may turn.
    """

    def __init__(
        self,
        fit: AnswerModelFit,
        goal: str,
        concepts: Mapping[str, Concept],
        cases: Cases,
        cuts: Mapping[str, Sequence[float]],
    ) -> None:
        self._fit, self._goal = fit, goal
        exact = fit.latent_classes()
        self._categories = {
            name: _categories(concepts[name], cases.columns[name], exact, cuts.get(name, ())) for name in exact.cells
        }
        self._sizes = fit.class_sizes
        self._members = _merged(self._sizes, fit.stratum_of_class, np.hstack(list(exact.chances.values())))
        self._is_rare = self._members @ self._sizes < LEAST_CASES - 0.5  # sizes are sums of chances, so not exact

    def latent_classes(self, without: Array | None = None) -> LatentClasses:
        """`without` are the rows of cases to leave out of the counts."""
        exact = self._fit.latent_classes(self._goal, without)
        shares = self._members @ exact.shares
        mixing = self._members * exact.shares / shares[:, None]  # (stored classes, classes)
        cells, chances, edges = {}, {}, {}
        for name, categories in self._categories.items():
            own = self._with_rare_pooled(mixing @ categories.moved(exact.chances[name][:, :-1]), shares)
            chances[name] = np.pad(own, ((0, 0), (0, 1))).astype(np.float32)
            cells[name] = np.append(categories.cells, exact.cells[name][-1:])
            if categories.edges is not None:
                edges[name] = categories.edges
        values = None if exact.values is None else exact.values[self._members.argmax(1)]
        return replace(exact, shares=shares, cells=cells, chances=chances, edges=edges, values=values)

    def _with_rare_pooled(self, chances: Array, shares: Array) -> Array:
        """Each rare value keeps its class and its share, so that a consultation still looks for it."""
        rare = self._is_rare
        if not rare.any():
            return chances
        if (self._members[rare] @ self._sizes).sum() >= LEAST_CASES - 0.5:
            pooled = np.average(chances[rare], axis=0, weights=shares[rare])
        else:
            even = np.full(chances.shape[1], 1 / chances.shape[1])
            others = even if rare.all() else np.average(chances[~rare], axis=0, weights=shares[~rare])
            pooled = EVEN_SHARE * even + (1 - EVEN_SHARE) * others
        return np.where(rare[:, None], pooled, chances)


def _categories(concept: Concept, cells: Array, exact: LatentClasses, cuts: Sequence[float]) -> Categories:
    if isinstance(concept, Number):
        return spread_out(concept, cells, pooled_ranges(concept, cells, exact.edges[concept.name], cuts), cuts)
    usual = exact.cells[concept.name][:-1]
    return pooled_sets(concept, usual, cells) if isinstance(concept, Several) else Categories(usual, None, None)


def _merged(sizes: Array, strata: Array, chances: Array) -> Array:
    """(stored classes, classes): 1 for each one's members. A small class joins the most like it in its stratum."""
    members, sizes = np.eye(len(sizes)), sizes.copy()
    remains = np.ones(len(sizes), bool)
    for small in np.argsort(sizes, kind="stable"):
        others = np.flatnonzero(remains & (strata == strata[small]) & (np.arange(len(sizes)) != small))
        if sizes[small] < LEAST_CASES and len(others):
            nearest = others[abs(chances[others] - chances[small]).sum(1).argmin()]
            members[nearest] += members[small]
            sizes[nearest] += sizes[small]
            remains[small] = False
    return members[remains]
