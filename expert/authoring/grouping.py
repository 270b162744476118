"""Proposing groups of inputs for a fusion.

Dempster's rule takes its sources to be independent, so inputs that go together within each class share a group.
"""

from collections.abc import Sequence

import numpy as np

from ..cases.folds import Cases
from ..knowledge.concepts import Array, Concept, Number
from ..knowledge.errors import ExpertError
from ..language.source import Document

MOST_CASES = 5000  # enough to tell correlations apart
LEAST_NORM = 1e-6  # a column that the goal explains in full is not scaled up from its rounding errors
UNPLACED = -1


def propose(inputs: Sequence[Concept], goal: Concept, cases: Cases, k: int) -> list[list[str]]:
    """k groups of like size. Each starts from the input most like the rest, and takes in those most like its own."""
    if not 2 <= k <= len(inputs) or isinstance(goal, Number):
        raise ExpertError(f"a fusion joins from 2 to {len(inputs)} groups of these inputs, on a goal that has values")
    stride = cases.n // MOST_CASES + 1
    similarity = _similarity(inputs, goal, cases.take(np.arange(0, cases.n, stride)))
    np.fill_diagonal(similarity, 0)
    group_of = np.full(len(inputs), UNPLACED)
    sizes = [len(part) for part in np.array_split(group_of, k)]
    for group, size in enumerate(sizes):
        for _ in range(size):
            members = group_of == group
            unplaced = group_of == UNPLACED
            attraction = similarity[members if members.any() else unplaced].sum(0)
            group_of[np.where(unplaced, attraction, -np.inf).argmax()] = group
    return [[each.name for each, own in zip(inputs, group_of) if own == group] for group in range(k)]


def fused(document: Document, groups: Sequence[list[str]], goal: str) -> Document:
    networks = {f"group_{place}": {"inputs": names, "outputs": [goal]} for place, names in enumerate(groups, 1)}
    return document | {"networks": networks, "fusions": {"overall": {"concludes": goal, "sources": list(networks)}}}


def _similarity(inputs: Sequence[Concept], goal: Concept, cases: Cases) -> Array:
    """(inputs, inputs): the greatest squared correlation between their features, once the goal is accounted for."""
    blocks = [_features(concept, cases.columns[concept.name]) for concept in inputs]
    features = np.hstack(blocks)
    classes = goal.bits(cases.columns[goal.name]).astype(float)
    class_means = np.linalg.lstsq(classes, features)[0]
    residuals = features - classes @ class_means
    residuals /= np.maximum(np.linalg.norm(residuals, axis=0), LEAST_NORM)
    squared_correlations = (residuals.T @ residuals) ** 2
    starts = np.cumsum([0, *(block.shape[1] for block in blocks[:-1])])
    by_input = np.maximum.reduceat(squared_correlations, starts, axis=0)
    return np.maximum.reduceat(by_input, starts, axis=1)


def _features(concept: Concept, cells: Array) -> Array:
    """(cases, features): one for each value; for a number, its rank, with the middle one for an unknown."""
    if not isinstance(concept, Number):
        return concept.bits(cells).astype(float)
    known = concept.known(cells)
    ranks = np.searchsorted(np.sort(cells), cells)
    return np.where(known, ranks, known.sum() / 2)[:, None]
