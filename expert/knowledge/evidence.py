"""Dempster and Shafer's calculus of evidence (Shafer, A Mathematical Theory of Evidence, 1976).

A set of values is a bit for each. Masses hold only the sets that have mass. A mass is one number, or an array with
one for each case.
"""

from collections.abc import Sequence
from functools import reduce
from typing import Any, Literal

import numpy as np

Masses = dict[int, Any]
RuleName = Literal["dempster", "yager", "murphy"]


def support(values: int, strength: Any, frame: int) -> Masses:
    """A simple support function: so much for these values, and the rest for any."""
    return discount({values: 1.0}, strength, frame)


def discount(masses: Masses, credibility: Any, frame: int) -> Masses:
    discounted = {values: mass * credibility for values, mass in masses.items()}
    discounted[frame] = discounted.get(frame, 0.0) + (1 - credibility)
    return discounted


def _meet(left: tuple[Masses, Any], right: Masses) -> tuple[Masses, Any]:
    """One step of Dempster's rule. Beside the masses goes the share of all mass that has met no conflict."""
    met: Masses = {}
    for these, mass in left[0].items():
        for those, other in right.items():
            if both := these & those:
                met[both] = met.get(both, 0.0) + mass * other
    kept = sum(met.values())
    return {values: mass / (kept + (kept == 0)) for values, mass in met.items()}, left[1] * kept


def combine(sources: Sequence[Masses], frame: int, rule: str = "dempster") -> tuple[Masses, Any]:
    """The combined masses, and the conflict. Where Dempster's rule meets total conflict, every mass is 0."""
    masses, kept = reduce(_meet, sources[1:], (sources[0], 1.0))
    if rule == "yager":
        masses = discount(masses, kept, frame)
    elif rule == "murphy":
        masses = _murphy(sources, frame)
    return masses, np.clip(1 - kept, 0, 1)


def _murphy(sources: Sequence[Masses], frame: int) -> Masses:
    """The average, combined with itself once for each further source. A source that says nothing has no part."""
    speaks = [1.0 * (source.get(frame, 0.0) < 1) for source in sources]
    speakers = sum(speaks)
    average: Masses = {frame: 1.0 * (speakers == 0)}
    for source, share in zip(sources, speaks):
        for values, mass in source.items():
            average[values] = average.get(values, 0.0) + mass * share / np.maximum(speakers, 1)
    return combine([discount(average, 1.0 * (speakers > turn), frame) for turn in range(len(sources))], frame)[0]


def belief(masses: Masses, values: int) -> Any:
    return sum((mass for these, mass in masses.items() if not these & ~values), 0.0)


def plausibility(masses: Masses, values: int) -> Any:
    return sum((mass for these, mass in masses.items() if these & values), 0.0)


def pignistic(masses: Masses, values: int) -> Any:
    """Smets's betting chance: each set's mass is shared evenly among its members."""
    parts = (
        mass * ((these & values).bit_count() / these.bit_count()) for these, mass in masses.items() if these & values
    )
    return sum(parts, 0.0)
