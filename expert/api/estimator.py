"""A scikit-learn classifier over the own recipe, or over an author's source."""

from typing import Any

import numpy as np

from ..cases.readers import read
from ..cases.table import Column, Table
from ..inference.doubt import own_chances
from ..inference.verdicts import Decisions
from ..knowledge.errors import ExpertError, needs_extra
from ..knowledge.words import spell
from ..language.editing import edited
from ..language.writers import to_yaml
from .loading import manuscript, train, written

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
        if isinstance(X, list) and X and isinstance(X[0], dict):
            return read(X)
        if hasattr(X, "columns"):
            validate_data(self, X, reset=reset, skip_check_array=True)
            return read(X)
        X = check_array(X.toarray() if hasattr(X, "toarray") else X, dtype=None, ensure_all_finite=False)
        validate_data(self, X, reset=reset, skip_check_array=True)
        names = names or [f"x{place}" for place in range(X.shape[1])]
        if len(names) != X.shape[1]:
            raise ExpertError(f"an array needs a column for each of the {len(names)} questions, in their order")
        return Table(names, [Column(column) for column in X.T.tolist()], range(1, len(X) + 1))

    def fit(self, X: Any, y: Any) -> "ExpertClassifier":
        from ..authoring.drafting import draft

        found = None if self.source is None else manuscript(self.source)
        table, y = self._table(X, True, list(found.model.asked) if found else None), column_or_1d(y, warn=True)
        check_consistent_length(table.rows, y)
        check_classification_targets(check_array(y, ensure_2d=False, dtype=None))
        self.classes_ = np.unique(y)
        self.goal_ = (
            found.model.goal(self.goal)
            if found
            else self.goal or "class" + "_" * max(len(name) for name in table.names) * ("class" in table.names)
        )
        table = table.with_column(self.goal_, y.tolist())
        if found:
            document = found.document
        else:
            document = draft(
                table,
                [self.goal_],
                given={self.goal_: {"values": list(map(spell, self.classes_.tolist()))}},
                literal=True,
            ).document
        settings = {key: value for key, value in (("hidden", self.hidden), ("learn", self.learn)) if value is not None}
        edits = {
            ("networks", name, key): np.atleast_1d(value).tolist() if key == "hidden" else value
            for name in document.get("networks", {})
            for key, value in settings.items()
        }
        self.kb_ = train(written(to_yaml(edited(document, edits))), table, self.seed, bad_cells=self._bad_cells)  # type: ignore[arg-type]
        self.places_ = [self.kb_.concepts[self.goal_].index(each) for each in self.classes_.tolist()]
        return self

    @property
    def _bad_cells(self) -> str:
        return "unknown" if self.source is None else "error"

    def _decisions(self, X: Any) -> Decisions:
        check_is_fitted(self)
        return self.kb_.decide_many(
            self._table(X, False, None if self.source is None else list(self.kb_.questions)), bad_cells=self._bad_cells
        )

    def _chances(self, decisions: Decisions) -> Any:
        calibrated = decisions[self.goal_].probabilities
        assert calibrated is not None
        chances = (
            np.where(np.isnan(calibrated), own_chances(decisions.run, self.goal_, calibrated=False), calibrated)[
                :, self.places_
            ]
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
