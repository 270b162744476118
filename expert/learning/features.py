"""The encodings that the own recipe reads off the cases, and what each concept says of the goal by itself."""

from collections.abc import Sequence

import numpy as np

from ..knowledge.concepts import Array, Concept, Number, Several
from ..knowledge.encodings import FAR, Encoding, Ramp, known_node, one_node_a_value, ramps, step_above
from ..knowledge.words import numeral

MOST_CUTS = 12
SPREADS = 5.0  # a number counts as no further than this many standard deviations beyond its usual span


def _entropy(counts: Array) -> Array:
    """In bits, times the number of cases, along the last axis."""
    total = counts.sum(-1)
    return total * np.log2(np.maximum(total, 1)) - (counts * np.log2(np.maximum(counts, 1))).sum(-1)


def cuts(numbers: Array, classes: Array) -> list[float]:
    """Where the goal changes along a number, by Fayyad and Irani's minimum description length (1993)."""
    levels, level = np.unique(numbers, return_inverse=True)
    k = int(classes.max()) + 1
    counts = np.bincount(level * k + classes, minlength=len(levels) * k).reshape(-1, k)
    running = np.vstack([np.zeros(k), counts.cumsum(0)])
    found: list[float] = []
    waiting = [(0, len(levels))]
    for start, stop in waiting:
        whole, left = running[stop] - running[start], running[start + 1 : stop] - running[start]
        if not len(left) or len(found) == MOST_CUTS:
            continue
        best = int((_entropy(left) + _entropy(whole - left)).argmin())
        parts = np.array([whole, left[best], whole - left[best]])
        bits, kinds = _entropy(parts), (parts > 0).sum(1)
        penalty = np.log2(whole.sum() - 1) + kinds[0] * np.log2(3) - kinds * bits / parts.sum(1) @ [1, -1, -1]
        if bits @ [1, -1, -1] > penalty:
            cut = start + best + 1
            found.append(between(levels[cut - 1], levels[cut]))
            waiting += [(start, cut), (cut, stop)]
    return sorted(set(found))


def between(low: float, high: float) -> float:
    """The number with the fewest digits in the middle of a gap."""
    rounded = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(1, 13))
    return next((each for each in rounded if abs(each - (low + high) / 2) <= (high - low) / 4), float(low))


def encoding(concept: Concept, cells: Array, goals: Sequence[Array], monotone: bool) -> Encoding:
    """Every encoding shows whether the answer is known. `goals` hold each case's class, or −1.

    With `monotone`, every node but the one for "known" rises with the concept.
    """
    if isinstance(concept, Number):
        return ramps(concept, _number_nodes(concept, cells, goals))
    nodes, table = (plain := one_node_a_value(concept)).nodes, plain.table
    if isinstance(concept, Several):
        return Encoding(concept.name, (*nodes, known_node(concept)), table)
    if concept.scale:
        codes = concept.codes
        nodes, table = (
            (concept.name,),
            (codes if abs(codes).max() <= 10 else (codes - codes.mean()) / (codes.std() or 1))[:, None],
        )
    elif monotone:
        nodes, table = tuple(f"{concept.name} >= {name}" for name in concept.names[1:]), np.tri(len(nodes))[:, 1:]
    else:
        return plain
    return Encoding(concept.name, (*nodes, known_node(concept)), np.c_[table, np.ones(len(table))])


def _number_nodes(concept: Concept, cells: Array, goals: Sequence[Array]) -> list[Ramp]:
    known = concept.known(cells)
    numbers = np.clip(cells[known], -1e150, 1e150) if known.any() else np.zeros(1)
    usual = np.clip(numbers, *np.quantile(numbers, [0.01, 0.99]))  # one mistyped number must not flatten the rest
    usual = usual if usual.std() else numbers
    mean, spread = usual.mean(), max(usual.std(), 1e-90) if usual.std() else 1.0
    floor, ceiling = (usual.min() - mean) / spread - SPREADS, (usual.max() - mean) / spread + SPREADS
    nodes: list[Ramp] = [(concept.name, (mean, 1 / spread, floor, ceiling))]
    told = [(cells[both], classes[both]) for classes in goals if (both := known & (classes >= 0)).sum() > 1]
    limits = {numeral(cut): cut for each in told for cut in cuts(*each)}
    nodes += [step_above(concept, limit) for limit in sorted(limits.values())[:: len(limits) // (2 * MOST_CUTS) + 1]]
    return [*nodes, (known_node(concept), (0, FAR, 1, 1))]


def bins(concept: Concept, encoding: Encoding, inputs: Array, cells: Array) -> Array:
    """(cases, bins): which of a concept's values, or of the ranges between its steps, each case has."""
    if not isinstance(concept, Number):
        return concept.bits(cells)
    steps = inputs[:, encoding.steps].sum(1)
    if len(encoding.nodes) == 2:
        steps = inputs[:, 0] > 0
    return (steps[:, None] == np.arange(int(steps.max()) + 1)) & concept.known(cells)[:, None]


def information(counts: Array) -> float:
    """The bits that a concept gives about the goal, less what chance would give. `counts` is (bins, classes)."""
    bits = _entropy(counts.sum(0)) - _entropy(counts).sum()
    by_chance = max((counts.sum(1) > 0).sum() - 1, 0) * max((counts.sum(0) > 0).sum() - 1, 0) / (2 * np.log(2))
    return max(float(bits - by_chance), 0) / max(counts.sum(), 1)
