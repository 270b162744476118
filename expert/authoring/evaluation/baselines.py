"""What simpler means would say of the test cases, to set a score beside."""

from collections.abc import Sequence
from importlib.util import find_spec

import numpy as np

from ...cases.folds import Cases
from ...knowledge.concepts import Array, Cell, Concept, Number

LARGEST_FEATURE = 1e30  # scikit-learn's trees work in 32 bits, and refuse what overflows them


def majority(goal: Concept, cells: Array) -> Cell:
    """The commonest of these cells; of numbers, the median."""
    known = cells[goal.known(cells)]
    if not len(known):
        return goal.marks.unknown
    if isinstance(goal, Number):
        return np.median(known)
    values, counts = np.unique(known, return_counts=True)
    return values[counts.argmax()]


def cheapest(goal: Concept, cells: Array) -> Cell:
    """The one verdict whose mistakes would cost least, if it were given to all of these cases."""
    return (goal.costs @ goal.bits(cells).sum(0)).argmin()


def decision_tree(inputs: Sequence[Concept], goal: Concept, past: Cases, test: Cases) -> Array | None:
    """None where scikit-learn is not installed."""
    if not find_spec("sklearn"):
        return None
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    labelled = past.take(np.flatnonzero(goal.known(past.columns[goal.name])))
    labels = labelled.columns[goal.name]
    if isinstance(goal, Number):
        regressor = DecisionTreeRegressor(random_state=0).fit(_features(inputs, labelled), labels)
        return regressor.predict(_features(inputs, test))
    cells, classes = np.unique(labels, return_inverse=True)
    classifier = DecisionTreeClassifier(random_state=0).fit(_features(inputs, labelled), classes)
    return cells[classifier.predict(_features(inputs, test))]


def _features(inputs: Sequence[Concept], cases: Cases) -> Array:
    """(cases, features): a number as it is, and a column for each value of any other concept."""
    columns: list[Array] = [np.zeros(cases.n)]  # a tree needs one, even with no inputs
    for concept in inputs:
        cells = cases.columns[concept.name]
        if isinstance(concept, Number):
            columns.append(np.clip(cells, -LARGEST_FEATURE, LARGEST_FEATURE))
        else:
            columns.append(concept.bits(cells))
    return np.column_stack(columns)
