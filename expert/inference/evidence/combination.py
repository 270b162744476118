"""`expert.combine`: evidence in the caller's own words."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, get_args

from ...knowledge import evidence
from ...knowledge.errors import ExpertError
from ...knowledge.words import as_number, listed

Values = Iterable[Hashable] | Hashable  # one word stands for the set that holds just it


def _members(values: Values) -> list[Hashable]:
    if isinstance(values, set | frozenset):
        return sorted(values, key=str)
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def _bits(values: Values, frame: Mapping[Hashable, int]) -> int:
    if stray := [each for each in _members(values) if each not in frame]:
        raise ExpertError(f"`{stray[0]}` is not in the frame\n  help: the frame is {listed(frame)}")
    return sum({frame[each] for each in _members(values)})


class Evidence:
    """Combined evidence. `conflict` is the mass that the sources put on sets with nothing in common."""

    def __init__(self, frame: Mapping[Hashable, int], masses: evidence.Masses, conflict: float) -> None:
        self._frame, self._masses = frame, {values: float(mass) for values, mass in masses.items() if mass}
        self.frame, self.conflict = tuple(frame), conflict

    @property
    def masses(self) -> dict[tuple[Hashable, ...], float]:
        """Only the sets that have mass."""
        return {
            tuple(each for each, bit in self._frame.items() if values & bit): mass
            for values, mass in self._masses.items()
        }

    def mass(self, values: Values) -> float:
        return self._masses.get(_bits(values, self._frame), 0.0)

    def belief(self, values: Values) -> float:
        return evidence.belief(self._masses, _bits(values, self._frame))

    def plausibility(self, values: Values) -> float:
        return evidence.plausibility(self._masses, _bits(values, self._frame))

    @property
    def pignistic(self) -> dict[Hashable, float]:
        return {each: evidence.pignistic(self._masses, bit) for each, bit in self._frame.items()}

    def to_dict(self) -> dict[str, Any]:
        masses = [{"values": list(values), "mass": mass} for values, mass in self.masses.items()]
        return {"frame": list(self.frame), "masses": masses, "pignistic": self.pignistic, "conflict": self.conflict}

    def __repr__(self) -> str:
        return f"Evidence({self.masses}, conflict={self.conflict:.6g})"


def _share(number: object, what: str) -> float:
    if (share := as_number(number)) is None or not 0 <= share <= 1 + 1e-9:
        raise ExpertError(f"{what} is a number from 0 to 1, not {number}")
    return min(share, 1.0)


def _masses(source: Mapping[Any, Any], place: int, frame: Mapping[Hashable, int]) -> evidence.Masses:
    masses: evidence.Masses = {}
    for values, mass in source.items():
        if share := _share(mass, f"each mass of source {place}"):
            bits = _bits(values, frame)
            masses[bits] = masses.get(bits, 0) + share
    if 0 in masses:
        raise ExpertError(f"source {place} gives mass to the empty set")
    if abs((total := math.fsum(masses.values())) - 1) > 1e-5:
        help = "\n  help: give what is left to the whole frame, which means ignorance" * (total < 1)
        raise ExpertError(f"the masses of source {place} sum to {total:.6g}, not 1{help}")
    return {values: mass / total for values, mass in masses.items()}


def combine(
    sources: Sequence[Mapping[Any, float]],
    rule: str = "dempster",
    credibility: Sequence[float] | None = None,
    frame: Iterable[Hashable] | None = None,
) -> Evidence:
    """Combines mass functions by Dempster's, Yager's or Murphy's rule, each discounted by its credibility."""
    sources = list(sources) if isinstance(sources, Iterable) else []
    if not sources or not all(isinstance(source, Mapping) for source in sources):
        raise ExpertError("evidence is a list of one or more mappings, each from a tuple of values to its mass")
    if rule not in get_args(evidence.RuleName):
        raise ExpertError(f"there is no rule `{rule}`\n  help: the rules are {listed(get_args(evidence.RuleName))}")
    shares = (
        [1.0] * len(sources)
        if credibility is None
        else [_share(each, "a credibility") for each in _members(credibility)]
    )
    if len(shares) != len(sources):
        raise ExpertError(
            f"`credibility` needs one number for each of the {len(sources)} sources, and has {len(shares)}"
        )
    members = (
        (each for source in sources for values in source for each in _members(values))
        if frame is None
        else _members(frame)
    )
    bits = {each: 1 << place for place, each in enumerate(dict.fromkeys(members))}
    whole = (1 << len(bits)) - 1
    discounted = [
        evidence.discount(_masses(source, place, bits), share, whole)
        for place, (source, share) in enumerate(zip(sources, shares), 1)
    ]
    masses, conflict = evidence.combine(discounted, whole, rule)
    if not any(masses.values()):
        help = "give a source a credibility under 1, or use the rule `yager` or `murphy`"
        raise ExpertError(f"the sources are in total conflict, so Dempster's rule has no result\n  help: {help}")
    return Evidence(bits, masses, float(conflict))
