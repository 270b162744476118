"""A scikit-learn classifier over the own recipe, or over an author's source."""

import logging
from dataclasses import replace
from typing import Any

import numpy as np

from ..cases.readers import read
from ..cases.table import Column, Table
from ..inference.propagation import own_chances
from ..knowledge.concepts import Concept
from ..knowledge.errors import ExpertError, needs_extra
from ..knowledge.weights import Layer
from ..knowledge.words import as_number, listed, spell
from ..language.editing import edited
from ..language.source import Document
from ..language.writers import to_yaml
from .base import KnowledgeBase
from .loading import parsed_source, train, written
from .verdicts import Decisions

with needs_extra("sklearn"):
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import (
        check_array,
        check_consistent_length,
        check_is_fitted,
        column_or_1d,
        validate_data,
    )

log = logging.getLogger("expert")


def _unnamed(columns: int) -> list[str]:
    return [f"x{place}" for place in range(columns)]


def _spare_name(table: Table) -> str:
    """A name for the goal that no column has."""
    return "class" + "_" * max(map(len, table.names)) if "class" in table.names else "class"


def _values_meant(classes: list[Any], goal: Concept) -> list[Any]:
    """The goal's value for each class. `cross_val_predict` turns classes into 0, 1, 2… in their sorted order."""
    are_places = all(type(each) is int and 0 <= each < len(goal.names) for each in classes)
    if not are_places or all(goal.vocabulary.find(spell(each)) for each in classes):
        return classes
    if max(classes) < len(goal.names) - 1:
        raise ExpertError(
            f"y numbers {max(classes) + 1} classes, and `{goal.name}` has {len(goal.names)} values, so which is which "
            "is unclear\n  help: give y as the values themselves, or take out of the source those that y never holds"
        )
    are_numerals = all(as_number(name) is not None for name in goal.names)
    names = sorted(goal.names, key=lambda name: as_number(name) or 0) if are_numerals else sorted(goal.names)
    log.warning("read the classes 0 to %d as %s", len(names) - 1, listed(names))
    return [names[each] for each in classes]


def _in_double_precision(kb: KnowledgeBase) -> KnowledgeBase:
    """In single precision, BLAS rounds a row's sums by its place in the table, which shows in the seventh digit."""

    def widened(layer: Layer) -> Layer:
        matrices = tuple(matrix.astype(float) for matrix in layer.matrices)
        return replace(layer, matrices=matrices, thresholds=layer.thresholds.astype(float))

    training = kb.contents.training
    weights = {
        name: each.with_layers(lambda layers: tuple(map(widened, layers))) for name, each in training.weights.items()
    }
    return KnowledgeBase(kb.contents._replace(training=replace(training, weights=weights)), kb.engine.model)


class ExpertClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """With no `source`, the concepts are drafted from X, and a word that was not seen in fitting counts as unknown.

    `hidden` and `learn` are set on the source's networks. After fitting, `kb_` is the knowledge base.
    """

    def __init__(
        self, source: Any = None, *, goal: str | None = None, hidden: Any = None, learn: Any = None, seed: int = 0
    ) -> None:
        self.source, self.goal, self.hidden, self.learn, self.seed = source, goal, hidden, learn, seed

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = tags.input_tags.sparse = True
        return tags

    def _table(self, X: Any, reset: bool, names: list[str] | None) -> Table:
        """`names` are those of an array's columns."""
        if isinstance(X, list) and X and isinstance(X[0], dict):
            return read(X)
        if hasattr(X, "columns"):
            validate_data(self, X, reset=reset, skip_check_array=True)
            table = read(X)
            if self.source is None and names == _unnamed(len(table.names)) and set(names) != set(table.names):
                return replace(table, names=names)  # it was fitted on an array
            return table
        X = check_array(X.toarray() if hasattr(X, "toarray") else X, dtype=None, ensure_all_finite=False)
        validate_data(self, X, reset=reset, skip_check_array=True)
        names = names or _unnamed(X.shape[1])
        if len(names) != X.shape[1]:
            raise ExpertError(f"an array needs {len(names)} columns, in this order: {listed(names)}")
        return Table(names, [Column(column) for column in X.T.tolist()], range(1, len(X) + 1))

    def fit(self, X: Any, y: Any) -> "ExpertClassifier":
        found = None if self.source is None else parsed_source(self.source)
        table, y = self._table(X, True, list(found.model.asked) if found else None), column_or_1d(y, warn=True)
        check_consistent_length(table.rows, y)
        check_classification_targets(check_array(y, ensure_2d=False, dtype=None))
        self.classes_, which = np.unique(y, return_inverse=True)
        values = self.classes_.tolist()
        are_records = isinstance(X, list) and isinstance(X[0], dict)  # whose keys have no order to speak of
        self._columns = list(found.model.asked if found and are_records else table.names)
        if found:
            self.goal_ = found.model.goal(self.goal)
            values = _values_meant(values, found.model.concepts[self.goal_])
        else:
            self.goal_ = self.goal or _spare_name(table)
        table = table.with_column(self.goal_, [values[place] for place in which])
        source = written(to_yaml(self._with_settings(found.document if found else self._drafted(table))))
        self.kb_ = train(source, table, self.seed, bad_cells=self._bad_cells)
        self._precise_kb = _in_double_precision(self.kb_)
        self.places_ = [self.kb_.concepts[self.goal_].index(each) for each in values]
        return self

    def _drafted(self, table: Table) -> Document:
        from ..authoring.drafting import draft

        goal = {"values": list(map(spell, self.classes_.tolist()))}
        return draft(table, [self.goal_], given={self.goal_: goal}, literal=True).document

    def _with_settings(self, document: Document) -> Document:
        settings = {"hidden": None if self.hidden is None else np.atleast_1d(self.hidden).tolist(), "learn": self.learn}
        given = {key: value for key, value in settings.items() if value is not None}
        networks = document.get("networks", {})
        return edited(document, {("networks", name, key): given[key] for name in networks for key in given})

    @property
    def _bad_cells(self) -> str:
        return "unknown" if self.source is None else "error"

    def _decisions(self, X: Any) -> Decisions:
        check_is_fitted(self)
        return self._precise_kb.decide_many(self._table(X, False, self._columns), bad_cells=self._bad_cells)

    def _chances(self, decisions: Decisions) -> Any:
        calibrated = decisions[self.goal_].probabilities
        assert calibrated is not None
        chances = (
            np.where(
                np.isnan(calibrated), own_chances(decisions.results.memory, self.goal_, calibrated=False), calibrated
            )[:, self.places_]
            + 1e-300
        )
        return chances / chances.sum(1, keepdims=True)

    def predict_proba(self, X: Any) -> Any:
        """The calibrated chances, or the network's own shares where the cases were too few to calibrate."""
        return self._chances(self._decisions(X))

    def predict(self, X: Any) -> Any:
        """The verdict, with its rules and costs. Where there is none among the classes, the likeliest class."""
        decisions = self._decisions(X)
        said = decisions[self.goal_].cells[:, None] == self.places_
        return self.classes_[said.argmax(1) if said.any(1).all() else (said + self._chances(decisions) / 2).argmax(1)]
