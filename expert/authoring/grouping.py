"""Proposing groups of inputs for a fusion.

Dempster's rule takes its sources to be independent, so inputs that go together within each class share a group.
"""

from collections.abc import Sequence

import numpy as np

from ..cases.folds import Cases
from ..knowledge.concepts import Concept, Number
from ..knowledge.errors import ExpertError
from ..language.source import Document


def _likeness(inputs: Sequence[Concept], goal: Concept, cases: Cases) -> np.ndarray:
    """(inputs, inputs): their squared correlations, once the goal is accounted for."""
    parts = []
    for concept in inputs:
        cells = cases.columns[concept.name]
        parts.append(
            concept.bits(cells) * 1.0
            if concept.values
            else np.where(concept.known(cells), np.searchsorted(np.sort(cells), cells), concept.known(cells).sum() / 2)[
                :, None
            ]
        )
    nodes, classes = np.hstack(parts), goal.bits(cases.columns[goal.name]) * 1.0
    rest = nodes - classes @ np.linalg.lstsq(classes, nodes)[0]
    rest /= np.maximum(np.linalg.norm(rest, axis=0), 1e-6)
    starts = np.cumsum([0, *(each.shape[1] for each in parts[:-1])])
    return np.maximum.reduceat(np.maximum.reduceat((rest.T @ rest) ** 2, starts), starts, 1)


def propose(inputs: Sequence[Concept], goal: Concept, cases: Cases, k: int) -> list[list[str]]:
    """k groups of like size."""
    if not 2 <= k <= len(inputs) or isinstance(goal, Number):
        raise ExpertError(f"a fusion joins from 2 to {len(inputs)} groups of these inputs, on a goal that has values")
    likeness = _likeness(inputs, goal, cases.take(np.arange(cases.n)[:: cases.n // 5000 + 1]))
    np.fill_diagonal(likeness, 0)
    group = np.full(len(inputs), -1)
    for turn, size in enumerate(map(len, np.array_split(group, k))):
        for _ in range(size):
            pull = likeness[group == turn] if (group == turn).any() else likeness[group < 0]
            group[np.where(group < 0, pull.sum(0), -1).argmax()] = turn
    return [[each.name for each, own in zip(inputs, group) if own == turn] for turn in range(k)]


def fused(document: Document, groups: Sequence[list[str]], goal: str) -> Document:
    networks = {f"group_{place}": {"inputs": names, "outputs": [goal]} for place, names in enumerate(groups, 1)}
    return document | {"networks": networks, "fusions": {"overall": {"concludes": goal, "sources": list(networks)}}}
