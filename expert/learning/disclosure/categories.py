"""A concept's categories as they are stored: those of very few cases pooled, and numbers round."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...knowledge.concepts import Array, Concept, Number, Several
from ...knowledge.rounding import LARGEST_ROUNDED, grid, rounded_span, roundest
from ...knowledge.weights import Tally
from ..tallies import range_edges, tally

LEAST_CASES = 5  # that a stored count may describe; the usual threshold in official statistics
LARGEST_CODE = 10  # a column of whole numbers no larger than this holds codes or small counts, which many people share
FEW_RANGES = 8  # where pooling leaves fewer, draws from them alone could miss a verdict


class Categories(NamedTuple):
    cells: Array
    edges: Array | None  # for a number: the limits between its ranges
    transfer: Array | None  # (categories as counted, as stored): how each count is shared out; None if it stays

    def moved(self, counts: Array) -> Array:
        """The last axis is the categories."""
        return counts if self.transfer is None else counts @ self.transfer


def stored_tally(concept: Concept, cells: Array, counted: Array) -> Tally:
    """Of the rows that are `counted`, or of all where none of those has an answer. Its span covers every row."""
    known = concept.known(cells)
    own = cells[counted & known] if (counted & known).any() else cells
    exact = tally(concept, own)
    if isinstance(concept, Several):
        sets = pooled_sets(concept, exact.cells, own)
        return Tally(sets.cells, sets.moved(exact.counts))
    if not isinstance(concept, Number) or exact.span is None:
        return exact
    ranges = pooled_ranges(concept, own, range_edges(concept, own, exact, ()))
    counts = ranges.moved(exact.counts).astype(int)
    return replace(exact, cells=ranges.cells, counts=counts, span=_span(concept, cells[known]))


def _span(concept: Number, numbers: Array) -> tuple[float, float]:
    return rounded_span((float(numbers.min()), float(numbers.max())), concept.range)


def pooled_sets(concept: Several, sets: Array, cells: Array) -> Categories:
    """The count of the sets that few cases have is spread over sets that owe nothing to the cases."""
    is_common = np.array([(cells == each).sum() >= LEAST_CASES for each in sets], bool)
    if is_common.all():
        return Categories(sets, None, None)
    stand_ins = np.unique(concept.even_cells())
    if concept.at_least <= 1:  # each value by itself too, since sets that are drawn evenly from many are all large
        stand_ins = np.union1d(stand_ins, concept.pack(np.eye(len(concept.values), dtype=bool)))
    stored = np.union1d(sets[is_common], stand_ins).astype(sets.dtype)
    transfer = np.zeros((len(sets), len(stored)))
    transfer[is_common, np.searchsorted(stored, sets[is_common])] = 1
    transfer[np.ix_(~is_common, np.searchsorted(stored, stand_ins))] = _likeness(concept, sets[~is_common], stand_ins)
    return Categories(stored, None, transfer)


def _likeness(concept: Several, rare: Array, stand_ins: Array) -> Array:
    """(stand-ins,): each one's chance, if values came independently, and as often as in the rare sets."""
    shares = (concept.bits(rare).sum(0) + 1) / (len(rare) + 2)
    if len(rare) < LEAST_CASES:  # too few to hide among one another
        shares = np.full(len(shares), shares.mean())
    logs = np.log(np.where(concept.bits(stand_ins), shares, 1 - shares)).sum(1)
    chances = np.exp(logs - logs.max())
    return chances / chances.sum()


def pooled_ranges(concept: Number, cells: Array, edges: Array, cuts: Sequence[float] = ()) -> Categories:
    """Ranges with few cases join their neighbours, but never across one of the `cuts`, where a verdict may turn."""
    ascending = np.sort(cells[concept.known(cells)])
    ends = np.searchsorted(ascending, edges, side="right")  # (edges,): the cases up to each
    if (ascending == ascending.round()).all() and abs(ascending).max() <= LARGEST_CODE:
        counts = np.diff([0, *ends, len(ascending)])
        return Categories(ascending[counts.cumsum() - 1 - counts // 2], edges, None)
    sorted_cuts = np.unique(cuts)
    sides = np.searchsorted(sorted_cuts, ascending)  # (cases,): how many cuts lie below each
    is_cut = sides[ends - 1] != sides[ends]
    kept = _edges_kept(ends, is_cut, len(ascending))
    parts = np.split(ascending, ends[kept])
    medians = [float(part[(len(part) - 1) // 2]) for part in parts]

    stored_edges = []
    for at, lower, upper in zip(kept, medians, medians[1:]):
        if is_cut[at]:
            stored_edges.append(float(sorted_cuts[sides[ends[at]] - 1]))
        else:
            edge = float(np.clip(edges[at], lower, upper))
            stored_edges.append(_round_edge(edge, lower, upper))
    low, high = _span(concept, ascending)
    bounds = [low, *stored_edges, high]
    stand_ins = [
        _stand_in(part, median, (bounds[at], bounds[at + 1]), np.array(stored_edges), sorted_cuts)
        for at, (part, median) in enumerate(zip(parts, medians))
    ]
    pooled_into = np.searchsorted(kept, np.arange(len(edges) + 1))
    return Categories(np.array(stand_ins), np.array(stored_edges), np.eye(len(parts))[pooled_into])


def _edges_kept(ends: Array, is_cut: Array, cases: int) -> list[int]:
    """The cuts, and each other edge that leaves enough cases on both of its sides."""
    kept: list[int] = []
    for at, end in enumerate(ends):
        start = ends[kept[-1]] if kept else 0
        next_cut = min(ends[at:][is_cut[at:]], default=cases)
        if is_cut[at] or min(end - start, next_cut - end) >= LEAST_CASES:
            kept.append(at)
    return kept


def _round_edge(edge: float, lower: float, upper: float) -> float:
    """It may move half of the way to the middle of the range on either side."""
    edge = min(edge, float(np.nextafter(upper, -np.inf)))  # a number on an edge belongs to the range below
    return roundest(edge, lower / 2 + edge / 2, edge / 2 + upper / 2, lambda each: each < upper)


def _stand_in(part: Array, median: float, bounds: tuple[float, float], edges: Array, cuts: Array) -> float:
    """A range's median, if many cases share it. Else a round number: near it, or anywhere if the cases are few."""
    if (part == median).sum() >= LEAST_CASES:
        return median
    low, high = bounds
    if len(part) >= LEAST_CASES:
        low, high = low / 2 + median / 2, median / 2 + high / 2

    def is_on_its_side(number: float) -> bool:
        return all(np.searchsorted(each, number) == np.searchsorted(each, median) for each in (edges, cuts))

    return roundest(median, low, high, is_on_its_side)


def spread_out(concept: Number, cells: Array, ranges: Categories, cuts: Sequence[float]) -> Categories:
    """Where pooling has left few ranges, each shares its count evenly with the round numbers that lie in it."""
    if ranges.transfer is None or ranges.edges is None:
        return ranges
    counted, stored = ranges.transfer.shape
    if stored == counted or stored >= FEW_RANGES:
        return ranges
    known = cells[concept.known(cells)]
    points = grid(_span(concept, known))
    if (known == known.round()).all():
        points = points.round()
    points = np.union1d(ranges.cells, points[concept.allows(points) & (abs(points) < LARGEST_ROUNDED)])
    owners = np.searchsorted(ranges.edges, points)
    edges = []
    for at, (lower, upper) in enumerate(pairwise(points.tolist())):
        between = [each for each in (*cuts, *ranges.edges[owners[at] : owners[at + 1]]) if lower <= each < upper]
        edges.append(max(between, default=_round_edge(lower / 2 + upper / 2, lower, upper)))
    return Categories(points, np.array(edges), ranges.transfer[:, owners] / np.bincount(owners)[owners])
