"""Two other ways to ask few questions: a pruned decision tree, and naive Bayes asking by mutual information."""

import numpy as np
import pandas as pd
from common import pipeline
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.tree import DecisionTreeClassifier

PRUNINGS = 10  # strengths that are tried, from none to the root alone
PSEUDOCOUNTS = (0.03, 0.1, 0.3, 1, 3)
BIN_COUNTS = (4, 8, 16)  # of like size, for a number
THRESHOLDS = np.r_[np.linspace(0, 0.9, 46), 1 - np.geomspace(0.09, 1e-9, 80)]  # at which naive Bayes may stop


class PrunedTree:
    """CART, with the criterion and the cost-complexity pruning that five-fold cross-validation chooses."""

    def __init__(self, train):
        self.encoder = pipeline(None)[0].fit(train.iloc[:, :-1])
        inputs, goal = self.encoder.transform(train.iloc[:, :-1]), train.iloc[:, -1]
        grids = []
        for criterion in ("gini", "entropy"):
            path = DecisionTreeClassifier(criterion=criterion).cost_complexity_pruning_path(inputs, goal).ccp_alphas
            strengths = np.geomspace(max(path[1:2].sum(), 1e-6), max(path[-1], 1e-6), PRUNINGS)
            grids.append({"criterion": [criterion], "ccp_alpha": [*strengths[::-1], 0]})
        search = GridSearchCV(DecisionTreeClassifier(random_state=0), grids, cv=KFold(5, shuffle=True, random_state=0))
        self.tree = search.fit(inputs, goal).best_estimator_
        (_, words, names), (_, _, numbers) = self.encoder.transformers_[:2]
        values = words[-1].categories_ if names else []
        self.concept_of = [name for name, own in zip(names, values) for _ in own] + numbers

    def consult(self, frame):
        """The mean number of distinct concepts on a case's path, and the error."""
        inputs, tests = self.encoder.transform(frame.iloc[:, :-1]), self.tree.tree_.feature
        paths = self.tree.decision_path(inputs)
        asked = [len({self.concept_of[tests[node]] for node in path.indices if tests[node] >= 0}) for path in paths]
        return np.mean(asked), 1 - self.tree.score(inputs, frame.iloc[:, -1])


class NaiveBayes:
    """It asks as a Bayesian-network tool does. Its bins and smoothing are those that do best on a held-out fifth.

    With `blanks`, a blank is a value of its own. Otherwise it is "cannot say".
    """

    def __init__(self, train, blanks=False):
        self.blanks = blanks
        held_out = train.sample(frac=0.2, random_state=0)

        def error(setting):
            self._fit(train.drop(held_out.index), *setting)
            logs = self.log_prior + self.log_chances[self._categories(held_out)].sum(1)
            return np.mean(self.classes[logs.argmax(1)] != held_out.iloc[:, -1].to_numpy())

        self._fit(train, *min(((bins, count) for bins in BIN_COUNTS for count in PSEUDOCOUNTS), key=error))

    def _fit(self, train, bins, pseudocount):
        self.levels = {}
        for name, column in train.iloc[:, :-1].items():
            is_number = pd.api.types.is_numeric_dtype(column) and column.nunique() > bins
            edges = np.unique(column.quantile(np.arange(1, bins) / bins)) if is_number else None
            self.levels[name] = (edges, pd.Index(self._binned(column, edges).dropna().unique()))
        sizes = np.array([max(len(values), 1) for _, values in self.levels.values()])
        self.starts, self.blank = sizes.cumsum() - sizes, sizes.sum()
        self.classes, labels = np.unique(train.iloc[:, -1].to_numpy(), return_inverse=True)
        counts = np.full((self.blank + 1, len(self.classes)), float(pseudocount))
        np.add.at(counts, (self._categories(train), labels[:, None]), 1)
        self.chances = counts[:-1] / np.add.reduceat(counts[:-1], self.starts).repeat(sizes, 0)
        self.log_chances = np.pad(np.log(self.chances), ((0, 1), (0, 0)))
        self.log_prior = np.log(np.bincount(labels) / len(labels))

    def _binned(self, column, edges):
        if edges is not None:
            column = pd.Series(np.searchsorted(edges, column), column.index).where(column.notna())
        return column.astype(object).fillna("") if self.blanks else column

    def _categories(self, frame):
        places = [values.get_indexer(self._binned(frame[name], edges)) for name, (edges, values) in self.levels.items()]
        return np.where(np.array(places).T < 0, self.blank, np.array(places).T + self.starts)

    def _turns(self, frame):
        """(turns, cases): its confidence and its verdict after each number of questions."""
        categories, cases = self._categories(frame), np.arange(len(frame))
        entropies = np.add.reduceat(-self.chances * np.log(self.chances), self.starts)  # (questions, classes)
        logs, asked = np.tile(self.log_prior, (len(frame), 1)), np.zeros(categories.shape, bool)
        confidence, verdicts = [], []
        for _ in range(categories.shape[1] + 1):
            posterior = np.exp(logs - logs.max(1, keepdims=True))
            posterior /= posterior.sum(1, keepdims=True)
            confidence.append(posterior.max(1))
            verdicts.append(self.classes[posterior.argmax(1)])
            expected = posterior @ self.chances.T
            information = np.add.reduceat(-expected * np.log(expected), self.starts, 1) - posterior @ entropies.T
            questions = np.where(asked, -1, information).argmax(1)
            asked[cases, questions] = True
            logs += self.log_chances[categories[cases, questions]]
        return np.array(confidence), np.array(verdicts)

    def error_after(self, frame, questions):
        return np.mean(self._turns(frame)[1][questions] != frame.iloc[:, -1].to_numpy())

    def consult(self, frame):
        """(thresholds, 2): the mean number of questions and the error, where it stops at each confidence."""
        confidence, verdicts = self._turns(frame)
        confidence[-1] = 1
        stops = np.array([(confidence >= each).argmax(0) for each in THRESHOLDS])
        wrong = verdicts[stops, np.arange(len(frame))] != frame.iloc[:, -1].to_numpy()
        return np.column_stack([stops.mean(1), wrong.mean(1)])
