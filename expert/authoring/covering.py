"""Growing conjunctions that cover a class, one at a time, and pruning the list."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..knowledge.concepts import Array, Concept

LEAST_GAIN = 0.0015  # the share of the cases that a rule must set right to earn its place
WRONG = 3.0  # what a case that a rule gets wrong costs, against one that it sets right


class Test(NamedTuple):
    concept: Concept
    verb: str  # is not, is, has, lacks, <=, >, is unknown
    value: Any
    holds: Array
    unsure: Array


class Coverer:
    """A rule is a class and the places of its tests. Class −1 is "none", which no rule concludes."""

    def __init__(self, tests: Sequence[Test], classes: Array, weights: Array) -> None:
        self.tests, self.classes, self.weights = tests, classes, (weights / weights.sum()).astype(np.float32)
        self.holds = np.array([test.holds for test in tests])
        self.table = np.ascontiguousarray(self.holds.T, np.float32)

    def covered(self, places: Sequence[int]) -> Array:
        return np.logical_and.reduce(self.holds[list(places)])

    def grow(self, value: int, left: Array) -> tuple[float, list[int]]:
        """The best conjunction found for a value, with its worth."""
        good = self.weights * (left & (self.classes == value))
        bad = self.weights * (self.classes != value) * np.where(left, WRONG, WRONG / 3).astype(np.float32)
        both, best = np.array([good, bad]), (0.0, list[int]())
        for first in np.argsort(-_foil(*(both @ self.table), *both.sum(1)), kind="stable")[:3]:
            places, rows = [int(first)], np.flatnonzero(self.holds[first] & (both.sum(0) > 0))
            while (
                len(places) < 8
                and (gains := _foil(*(both[:, rows] @ self.table[rows]), *both[:, rows].sum(1))).max() > 1e-7
            ):
                places.append(int(gains.argmax()))
                rows = rows[self.holds[places[-1], rows]]
            while True:  # each condition must pay for itself
                options = [places, *([each for each in places if each != out] for out in places if len(places) > 1)]
                worths = [float((good - bad) @ self.covered(each)) - len(each) * LEAST_GAIN / 4 for each in options]
                if (at := int(np.argmax(worths))) == 0:
                    break
                places = options[at]
            best = max(best, (worths[0], places))
        return best

    def cover(self, most: int, fallback: bool) -> tuple[list[tuple[int, list[int]]], int]:
        """The rules, and the class for the cases in which all are false."""
        left, rules = np.ones(len(self.classes), bool), list[tuple[int, list[int]]]()
        offers = {int(value): self.grow(value, left) for value in np.unique(self.classes[self.classes >= 0])}
        while offers and len(rules) < 2 * most:
            value = max(offers, key=lambda each: offers[each][0])
            if offers[value][0] < LEAST_GAIN / 4:
                break
            rules.append((value, offers[value][1]))
            left &= ~self.covered(offers[value][1])
            offers[value] = self.grow(value, left)
        return self._pruned(rules, most, fallback)

    def _pruned(
        self, rules: list[tuple[int, list[int]]], most: int, fallback: bool
    ) -> tuple[list[tuple[int, list[int]]], int]:
        if not rules:
            return rules, -1
        fires = np.array([self.covered(places) for _, places in rules])
        may = np.array(
            [np.all([self.holds[at] | self.tests[at].unsure for at in places], axis=0) for _, places in rules]
        )
        right = np.array([self.classes == value for value, _ in rules])
        cases, k = np.arange(len(self.classes)), self.classes.max() + 2
        while True:
            first, fired, firing = fires.argmax(0), fires.any(0), fires.sum(0)
            rest = np.bincount(self.classes + 1, self.weights * ~may.any(0), k) + 1e-9 * np.bincount(
                self.classes + 1, self.weights, k
            )
            default = int(rest[1:].argmax()) if fallback else -1
            second = (fires & (np.arange(len(fires))[:, None] != first)).argmax(0)
            without = np.where(
                firing > 1, right[second, cases], (self.classes == default) & ((may.sum(0) == 1) | (not fallback))
            )
            worth = np.bincount(first, self.weights * fired * (1.0 * right[first, cases] - without), len(rules))
            if len(rules) == 1 or (worth.min() >= LEAST_GAIN and len(rules) <= most):
                return rules, default
            del rules[at := int(worth.argmin())]
            fires, may, right = (np.delete(each, at, 0) for each in (fires, may, right))


def _foil(good: Array, bad: Array, all_good: float, all_bad: float) -> Array:
    """Quinlan's gain of each further test."""
    return good * (
        np.log((good + 1e-9) / (good + bad + 2e-9)) - np.log((all_good + 1e-9) / (all_good + all_bad + 2e-9))
    )
