"""The own recipe's input features. Every node of an unknown answer is 0, and no known answer looks like that."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...knowledge.concepts import Array, Concept, Number, Several
from ...knowledge.encodings import FAR, Encoding, Ramp, known_node, one_node_a_value, ramps, step_above
from ...knowledge.words import numeral
from ..information import MOST_CUT_POINTS, cut_points

UNLABELLED = -1  # the class of a case that has no value for the goal

LARGEST_PLAIN_CODE = 10  # a scale with larger codes is standardised, to suit the learning rates
WINSORISED_AT = (0.01, 0.99)  # quantiles; one mistyped number must not flatten the rest
MOST_DEVIATIONS = 5.0  # a number counts as no further than this many standard deviations beyond its usual span
SAFE_TO_SQUARE = 1e150
LEAST_DEVIATION = 1e-90  # its inverse is a slope, which must not overflow when it multiplies a number
MOST_STEPS = 2 * MOST_CUT_POINTS  # for one number, over all the goals


class Features(NamedTuple):
    encoding: Encoding
    indicator: int | None  # the node that is 1 whenever the answer is known; one-hot nodes need none


def features_of(concept: Concept, cells: Array, labellings: Sequence[Array], *, monotone: bool) -> Features:
    """Each of the `labellings` is (cases,), and holds each case's class under one goal.

    With `monotone`, every node but the indicator rises with the concept.
    """
    if isinstance(concept, Number):
        always_one: Ramp = (known_node(concept), (0, FAR, 1, 1))  # its floor and its ceiling are both 1
        nodes = [_z_score(concept, cells), *_steps(concept, cells, labellings), always_one]
        return Features(ramps(concept, nodes), indicator=len(nodes) - 1)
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
    floor = (usual.min() - mean) / deviation - MOST_DEVIATIONS
    ceiling = (usual.max() - mean) / deviation + MOST_DEVIATIONS
    return concept.name, (mean, 1 / deviation, floor, ceiling)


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
        return concept.bits(cells)
    if encoding.steps.any():
        bins = inputs[:, encoding.steps].sum(axis=1).astype(int)
    else:
        z_scores = inputs[:, 0]
        bins = (z_scores > 0).astype(int)
    return (bins[:, None] == np.arange(bins.max() + 1)) & concept.known(cells)[:, None]
