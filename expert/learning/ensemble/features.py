"""The own recipe's input features. Every node of an unknown answer is 0, and no known answer looks like that."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...knowledge.concepts import Array, Concept, Number, Several, Word
from ...knowledge.encodings import FAR, Encoding, Ramp, known_node, one_node_a_value, other_node, ramps, step_above
from ...knowledge.words import numeral
from ..information import MOST_CUT_POINTS, cut_points, round_number_between

UNLABELLED = -1  # the class of a case that has no value for the goal

MANY_VALUES = 200  # with more, the rarer values of a word share one node
MOST_VALUE_NODES, CASES_A_VALUE_NODE = 300, 3
LARGEST_PLAIN_CODE = 10  # a scale with larger codes is standardised, to suit the learning rates
WINSORISED_AT = (0.01, 0.99)  # quantiles; one mistyped number must not flatten the rest
MOST_DEVIATIONS = 3.0  # a number counts as no further than this many standard deviations beyond its usual span
RAMPS_SPAN = (0.005, 0.995)  # quantiles; beyond them only the z-score rises
SAFE_TO_SQUARE = 1e150
LEAST_DEVIATION = 1e-90  # its inverse is a slope, which must not overflow when it multiplies a number
MOST_STEPS = 2 * MOST_CUT_POINTS  # for one number, over all the goals


class Features(NamedTuple):
    encoding: Encoding
    indicator: int | None  # the node that is 1 whenever the answer is known; one-hot nodes need none


def features_of(
    concept: Concept,
    cells: Array,
    labellings: Sequence[Array],
    *,
    monotone: bool,
    ramp_count: int = 0,
    pools: bool = False,
    cuts: Sequence[Ramp] = (),
) -> Features:
    """Each of the `labellings` is (cases,), and holds each case's class under one goal.

    With `monotone`, every node but the indicator rises with the concept. A number gets up to `ramp_count` ramps, and
    the author's `cuts`. With `pools`, a word of many values has one node for all the rare ones.
    """
    if isinstance(concept, Number):
        always_one: Ramp = (known_node(concept), (0, FAR, 1, 1))  # its floor and its ceiling are both 1
        steps = dict([*_steps(concept, cells, labellings), *cuts])  # by name, since two may be the same
        nodes = [_z_score(concept, cells), *_ramps(concept, cells, ramp_count), *steps.items(), always_one]
        return Features(ramps(concept, nodes), indicator=len(nodes) - 1)
    if isinstance(concept, Word) and len(concept.values) > MANY_VALUES and pools and not concept.scale:
        return Features(_commonest_values(concept, cells), indicator=None)
    one_hot = one_node_a_value(concept)
    if isinstance(concept, Several):
        multi_hot = Encoding(concept.name, (*one_hot.nodes, known_node(concept)), one_hot.table)
        return Features(multi_hot, indicator=len(one_hot.nodes))
    if concept.scale:
        return _with_indicator(concept, (concept.name,), _scale_codes(concept)[:, None])
    if monotone:  # a thermometer code
        names = tuple(f"{concept.name} >= {value}" for value in concept.names[1:])
        return _with_indicator(concept, names, np.tri(len(concept.values))[:, 1:])
    return Features(one_hot, indicator=None)


def _commonest_values(concept: Word, cells: Array) -> Encoding:
    """A node for each value with cases enough to learn from, and one for all the others."""
    counts = np.bincount(cells[concept.known(cells)], minlength=len(concept.values))
    commonest = np.argsort(-counts, kind="stable")[:MOST_VALUE_NODES]
    own = np.sort(commonest[counts[commonest] >= CASES_A_VALUE_NODE])
    table = np.zeros((len(counts), len(own) + 1), np.float32)
    table[own, np.arange(len(own))] = 1
    table[:, -1] = 1 - table.sum(axis=1)
    nodes = (*(f"{concept.name}={concept.names[value]}" for value in own), other_node(concept))
    return Encoding(concept.name, nodes, table)


def _with_indicator(concept: Concept, nodes: tuple[str, ...], table: Array) -> Features:
    """`table` is (values, nodes)."""
    encoding = Encoding(concept.name, (*nodes, known_node(concept)), np.column_stack([table, np.ones(len(table))]))
    return Features(encoding, indicator=len(nodes))


def _scale_codes(concept: Concept) -> Array:
    codes = concept.codes
    if abs(codes).max() <= LARGEST_PLAIN_CODE:
        return codes
    return (codes - codes.mean()) / (codes.std() or 1)


def _z_score(concept: Number, cells: Array) -> Ramp:
    known = concept.known(cells)
    numbers = np.clip(cells[known], -SAFE_TO_SQUARE, SAFE_TO_SQUARE) if known.any() else np.zeros(1)
    usual = np.clip(numbers, *np.quantile(numbers, WINSORISED_AT))
    if not usual.std():  # all of the variation is in the tails
        usual = numbers
    mean = usual.mean()
    deviation = max(usual.std(), LEAST_DEVIATION) if usual.std() else 1.0
    floor = np.floor((usual.min() - mean) / deviation) - MOST_DEVIATIONS  # whole, so as to show no case's number
    ceiling = np.ceil((usual.max() - mean) / deviation) + MOST_DEVIATIONS
    return concept.name, (mean, 1 / deviation, floor, ceiling)


def _ramps(concept: Number, cells: Array, count: int) -> list[Ramp]:
    """Nodes that each rise from 0 to 1 over a like share of the cases, between round numbers."""
    numbers = np.clip(cells[concept.known(cells)], -SAFE_TO_SQUARE, SAFE_TO_SQUARE)
    if not count or not len(numbers):
        return []
    knots = np.unique(np.quantile(numbers, np.linspace(*RAMPS_SPAN, count + 1)))
    if len(knots) <= 2:  # one ramp would only repeat the z-score
        return []
    gaps = np.diff(knots)
    leeway = np.minimum(np.r_[gaps[0], gaps], np.r_[gaps, gaps[-1]]) / 2
    ends = pairwise(map(round_number_between, knots - leeway, knots + leeway))
    return [
        (f"{concept.name} from {numeral(low)} to {numeral(high)}", (low, 1 / (high - low), 0, 1))
        for low, high in ends
        if high - low > LEAST_DEVIATION and numeral(low) != numeral(high)
    ]


def _steps(concept: Number, cells: Array, labellings: Sequence[Array]) -> list[Ramp]:
    """A node that turns on at each point where some goal changes along the number."""
    cuts: dict[str, float] = {}  # by numeral, since two that are written alike would give their nodes one name
    for classes in labellings:
        usable = concept.known(cells) & (classes != UNLABELLED)
        if usable.sum() > 1:
            cuts |= {numeral(cut): cut for cut in cut_points(cells[usable], classes[usable])}
    stride = len(cuts) // MOST_STEPS + 1
    return [step_above(concept, cut) for cut in sorted(cuts.values())[::stride]]


def bin_indicators(concept: Concept, encoding: Encoding, inputs: Array, cells: Array) -> Array:
    """(cases, bins): which of a concept's values, or of the ranges between its steps, each case has.

    `inputs` is (cases, the concept's nodes). A number with no steps is split at its mean.
    """
    if not isinstance(concept, Number):
        is_pooled = encoding.nodes[-1] == other_node(concept)
        return (inputs > 0) & concept.known(cells)[:, None] if is_pooled else concept.bits(cells)
    if encoding.steps.any():
        bins = inputs[:, encoding.steps].sum(axis=1).astype(int)
    else:
        z_scores = inputs[:, 0]
        bins = (z_scores > 0).astype(int)
    return (bins[:, None] == np.arange(bins.max() + 1)) & concept.known(cells)[:, None]
