"""What a table of profiles cannot do: tell two values apart, or make use of a sign."""

from collections.abc import Iterator

import numpy as np

from ...knowledge.concepts import Array
from ...knowledge.profiles import Profiles

# With every answer known, and two values equally common, the wrong one is picked in at least
# (1 − √(1 − ρ²)) / 2 of their cases, where ρ is the Bhattacharyya coefficient of their rows (Kailath, 1967).
# At this ρ, that is over a quarter. `usually` beside `often` in one sign gives 0.96, and beside `rarely` 0.63.
ALIKE = 0.87
SAME_CHANCE = 0.005  # half of `never`: chances that are so near differ only by rounding


def _overlaps(profiles: Profiles) -> Array:
    """(values, values): the Bhattacharyya coefficient of each two rows, which is 1 where they are the same."""
    overlaps = np.ones((len(profiles.shares),) * 2)
    for sign in profiles.signs:
        roots = np.sqrt(sign.chances)
        overlaps *= roots @ roots.T
    return overlaps


def lookalikes(profiles: Profiles) -> Iterator[list[int]]:
    """Groups of the goal's values: one, and the later ones that are like it. None is a later one in two groups."""
    alike, named = _overlaps(profiles) >= ALIKE, set[int]()
    for value, row in enumerate(alike):
        others = [other for other in np.flatnonzero(row).tolist() if other > value and other not in named]
        if others:
            named.update(others)
            yield [value, *others]


def idle_signs(profiles: Profiles) -> Iterator[list[str]]:
    """The headers of each sign that is as frequent with every value of the goal."""
    for sign in profiles.signs:
        if np.ptp(sign.chances, axis=0).max() < SAME_CHANCE:
            yield [column.header for column in sign.columns]
