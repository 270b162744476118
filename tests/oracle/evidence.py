"""Dempster and Shafer's calculus from its definition. A source is a list of (set, mass) pairs."""

import itertools
import math
from collections import Counter
from typing import NamedTuple


class Combined(NamedTuple):
    masses: dict
    conflict: float

    def belief(self, value):
        return self.masses.get(frozenset([value]), 0)

    def plausibility(self, value):
        return sum(mass for values, mass in self.masses.items() if value in values)

    def pignistic(self, value):
        return sum(mass / len(values) for values, mass in self.masses.items() if value in values)


def discounted(source, credibility, frame):
    return [*((frozenset(values), mass * credibility) for values, mass in source), (frame, 1 - credibility)]


def combine(sources, frame, rule):
    masses = Counter()
    for choice in itertools.product(*sources):
        masses[frame.intersection(*(values for values, _ in choice))] += math.prod(mass for _, mass in choice)
    conflict = masses.pop(frozenset(), 0)
    if rule == "yager":
        masses[frame] += conflict
        return Combined(masses, conflict)
    if rule == "murphy":
        speaking = [source for source in sources if any(mass and values != frame for values, mass in source)]
        average = Counter()
        for values, mass in itertools.chain(*speaking):
            average[values] += mass / len(speaking)
        return Combined(combine([list(average.items())] * len(speaking), frame, "dempster").masses, conflict)
    return Combined({values: mass / (1 - conflict) for values, mass in masses.items()}, conflict)
