"""Sequential covering: learn one rule, set aside the cases that it covers, and repeat. Then prune the list.

A rule grows by Quinlan's FOIL gain. Every worth is a share of the cases, by weight.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...knowledge.concepts import Array
from .selectors import Selector

NO_CLASS = -1  # of the cases for which no rule should fire
LEAST_WORTH = 0.0015  # the share of the cases that a rule must set right to earn its place
SELECTOR_COST = LEAST_WORTH / 4  # what each part of a condition must earn, so that a short rule beats a long one
ERROR_COST = 3.0  # of a case that a rule gets wrong, against 1 for a case that it sets right
COVERED_ERROR_COST = 1.0  # less, where an earlier rule already decides that case
STARTS = 3  # the best first selectors, each of which is grown into a rule; a greedy search needs more than one
MOST_SELECTORS = 8  # nobody reads a longer condition
SURPLUS = 2  # times as many rules are grown as are wanted, so that pruning has a choice
LEAST_GAIN = 1e-7  # any less is the noise of 32-bit sums
TINY = 1e-9  # keeps a logarithm finite, and breaks ties


class CoveringRule(NamedTuple):
    value: int  # the class that it concludes
    selectors: tuple[Selector, ...]


class _Conjunction(NamedTuple):
    worth: float
    places: list[int]  # of its selectors


class DecisionList:
    """Rules in order, of which the first that fires decides. With `has_default`, a class follows for the rest."""

    def __init__(self, rules: list[CoveringRule], classes: Array, weights: Array, has_default: bool) -> None:
        self.rules = rules
        self._classes = classes
        self._weights = weights
        self._has_default = has_default
        # Each is (rules, cases).
        self._fires = np.ones((len(rules), len(classes)), bool)
        self._may_fire = self._fires.copy()
        self._is_right = classes == np.array([rule.value for rule in rules])[:, None]
        for place, rule in enumerate(rules):
            for selector in rule.selectors:
                self._fires[place] &= selector.holds
                self._may_fire[place] &= selector.holds | selector.undecided

    @property
    def default(self) -> int:
        """The commonest class among the cases in which every rule is false; failing that, among all."""
        if not self._has_default:
            return NO_CLASS
        classed = self._classes != NO_CLASS
        uncovered = ~self._may_fire.any(0)
        left_over = np.bincount(self._classes[classed], (self._weights * uncovered)[classed], minlength=1)
        overall = np.bincount(self._classes[classed], self._weights[classed], minlength=1)
        return int((left_over + TINY * overall).argmax())

    def worths(self) -> Array:
        """For each rule, how much more of the cases the list gets right with it than without."""
        if not self.rules:
            return np.empty(0)
        cases = np.arange(len(self._classes))
        first = self._fires.argmax(0)
        second = (self._fires & (np.arange(len(self.rules))[:, None] != first)).argmax(0)
        firing = self._fires.sum(0)
        default_is_right = self._classes == self.default
        if self._has_default:  # it applies only where no other rule is undecided
            default_is_right &= self._may_fire.sum(0) == 1
        right_with = self._is_right[first, cases]
        right_without = np.where(firing > 1, self._is_right[second, cases], default_is_right)
        gains = np.where(firing > 0, right_with.astype(float) - right_without, 0)
        return np.bincount(first, self._weights * gains, len(self.rules))

    def drop(self, place: int) -> None:
        del self.rules[place]
        self._fires = np.delete(self._fires, place, axis=0)
        self._may_fire = np.delete(self._may_fire, place, axis=0)
        self._is_right = np.delete(self._is_right, place, axis=0)

    def prune(self, most: int) -> None:
        """Drops the least useful rule, until few enough are left and each earns its place. The last is always kept."""
        while len(self.rules) > 1:
            worths = self.worths()
            if len(self.rules) <= most and worths.min() >= LEAST_WORTH:
                return
            self.drop(int(worths.argmin()))


def prune_together(lists: Sequence[DecisionList], most: int) -> None:
    """Drops the least useful rule of any list, until they have no more than `most` in all."""
    worths = [each.worths() for each in lists]
    while sum(map(len, worths)) > most:
        weakest = int(np.argmin([each.min(initial=np.inf) for each in worths]))
        lists[weakest].drop(int(worths[weakest].argmin()))
        worths[weakest] = lists[weakest].worths()


class SequentialCovering:
    """Learns decision lists from one set of weighted cases."""

    def __init__(self, selectors: Sequence[Selector], weights: Array) -> None:
        self._selectors = selectors
        self._weights = (weights / weights.sum()).astype(np.float32)
        self._holds = np.array([each.holds for each in selectors])  # (selectors, cases)
        self._by_case = np.ascontiguousarray(self._holds.T, np.float32)  # the same, laid out for fast products

    def learn(self, classes: Array, most: int, has_default: bool) -> DecisionList:
        uncovered = np.ones(len(classes), bool)
        values = np.unique(classes[classes != NO_CLASS]).tolist()
        # Only the class that gains a rule has its next one grown anew, which saves a search for every other.
        candidates = {value: self._learn_one_rule(classes == value, uncovered) for value in values}
        rules: list[CoveringRule] = []
        while candidates and len(rules) < SURPLUS * most:
            value = max(candidates, key=lambda each: candidates[each].worth)
            best = candidates[value]
            if best.worth < SELECTOR_COST:
                break
            rules.append(CoveringRule(value, tuple(self._selectors[place] for place in best.places)))
            uncovered &= ~self._covered(best.places)
            candidates[value] = self._learn_one_rule(classes == value, uncovered)
        decision_list = DecisionList(rules, classes, self._weights, has_default)
        decision_list.prune(most)
        return decision_list

    def _covered(self, places: list[int]) -> Array:
        return np.logical_and.reduce(self._holds[places])

    def _learn_one_rule(self, in_class: Array, uncovered: Array) -> _Conjunction:
        error_costs = np.where(uncovered, ERROR_COST, COVERED_ERROR_COST).astype(np.float32)
        positive = self._weights * (in_class & uncovered)
        negative = self._weights * ~in_class * error_costs
        stakes = np.array([positive, negative])
        starts = np.argsort(-_foil_gains(stakes, self._by_case), kind="stable")[:STARTS].tolist()
        found = [self._simplified(self._grown(start, stakes), positive - negative) for start in starts]
        return max(_Conjunction(worth=0.0, places=[]), *found)

    def _grown(self, start: int, stakes: Array) -> list[int]:
        """Adds the selector that gains most, for as long as any gains."""
        places = [start]
        rows = np.flatnonzero(self._holds[start] & stakes.any(0))
        while len(places) < MOST_SELECTORS:
            gains = _foil_gains(stakes[:, rows], self._by_case[rows])
            if gains.max() <= LEAST_GAIN:
                break
            places.append(int(gains.argmax()))
            rows = rows[self._holds[places[-1], rows]]
        return places

    def _simplified(self, places: list[int], payoffs: Array) -> _Conjunction:
        """Drops selectors until each pays for itself. `payoffs` is what it brings to cover each case."""

        def valued(places: list[int]) -> _Conjunction:
            return _Conjunction(float(payoffs @ self._covered(places)) - len(places) * SELECTOR_COST, places)

        best = valued(places)
        while len(best.places) > 1:
            shorter = (valued([each for each in best.places if each != dropped]) for dropped in best.places)
            challenger = max(shorter, key=lambda each: each.worth)
            if challenger.worth <= best.worth:
                break
            best = challenger
        return best


def _foil_gains(stakes: Array, holds: Array) -> Array:
    """For each selector. `stakes` is (2, cases), the positive and negative weights; `holds` is (cases, selectors)."""
    positive, negative = stakes @ holds
    return positive * (_log_precision(positive, negative) - _log_precision(*stakes.sum(1)))


def _log_precision(positive: Array, negative: Array) -> Array:
    return np.log((positive + TINY) / (positive + negative + 2 * TINY))
