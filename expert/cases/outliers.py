"""Wild labels: amounts so far from all the others that they are taken for slips, such as grams for kilograms."""

import logging
from dataclasses import replace

import numpy as np

from ..knowledge.answers import Answers
from ..knowledge.concepts import Array, Number
from ..knowledge.model import Model
from ..knowledge.words import listed, numeral
from .table import Table

log = logging.getLogger("expert")

TAIL = 0.025  # of the cases at each end, and at least one, that have no say in what is usual
FAR = 5  # times the range of the usual labels, beyond their ends
FAR_ON_A_LOG_SCALE = 1.25  # the same there, where the long tail of a skewed goal is no longer far
MOST_WILD = 0.01  # of the cases, or else one; more than that are a group of their own, and no slip
LEAST_CASES = 20
ROWS_NAMED = 5


def wild(amounts: Array) -> Array:
    """(cases,), of known amounts."""
    if len(amounts) < LEAST_CASES:
        return np.zeros(len(amounts), bool)
    is_far, positive = _beyond(amounts, FAR), amounts > 0
    if amounts.min() >= 0 and positive.sum() >= LEAST_CASES:
        is_far[positive] &= _beyond(np.log(amounts[positive]), FAR_ON_A_LOG_SCALE)
    elif amounts.any():  # a scale that is logarithmic far from 0, on either side
        is_far &= _beyond(np.arcsinh(amounts / np.median(abs(amounts[amounts != 0]))), FAR_ON_A_LOG_SCALE)
    return is_far & (is_far.sum() <= max(MOST_WILD * len(amounts), 1))


def _beyond(amounts: Array, ranges: float) -> Array:
    tail = max(int(TAIL * len(amounts)), 1)
    low, high = np.sort(amounts)[[tail, -1 - tail]]
    return (np.maximum(low - amounts, amounts - high) > ranges * (high - low)) & (high > low)


def without_wild_labels(answers: Answers, table: Table, model: Model) -> Answers:
    """They become blank, and the author is told. A label within a declared `range` is always believed."""
    columns = dict(answers.columns)
    for name in (name for name in model.networks_for if name in columns):
        concept, cells = model.concepts[name], columns[name]
        if not isinstance(concept, Number) or concept.range:
            continue
        known = np.flatnonzero(concept.known(cells))
        if (rows := known[wild(cells[known])]).size:
            places = listed((f"{numeral(cells[row])} in row {table.rows[row]}" for row in rows), most=ROWS_NAMED)
            help = "mend it, or give a `range` that holds it"
            log.warning(
                "%s: `%s` is taken as blank where it is far from all the rest: %s; %s", table.origin, name, places, help
            )
            columns[name] = np.where(np.isin(np.arange(len(cells)), rows), concept.marks.unknown, cells)
    return replace(answers, columns=columns)
