"""What the working memory holds of one concept: its cells, and what it could be where they hold no value."""

import math
from collections.abc import Mapping, MutableMapping
from typing import Any, NamedTuple

import numpy as np

from ..knowledge.answers import Answers
from ..knowledge.concepts import Among, Array, Between, Cell, Concept, Number
from .distinct import distinct
from .plan import Key

Facts = Mapping[Key, Any]  # cells by concept name; also `possibilities_of` and `chances_of` a concept


class Possibilities(NamedTuple):
    """Each field is a column, or one value for every case. It counts only in cases whose cell is unknown or open."""

    values: Any = 0  # of a word: a bit for each that it could have
    low: Any = -math.inf  # of a number
    high: Any = math.inf
    may_not_apply: Any = False
    told: Any = False  # it was given as a partly known answer, which counts as known


def possibilities_of(name: str) -> Key:
    return "possibilities", name


def anything(concept: Concept) -> Possibilities:
    """What a concept could be when nothing is known of it."""
    if isinstance(concept, Number):
        return Possibilities(low=concept.extent[0], high=concept.extent[1])
    return Possibilities(np.array(concept.every_value, concept.set_dtype))


def possibilities(concept: Concept, facts: Facts) -> Possibilities:
    return facts.get(possibilities_of(concept.name)) or anything(concept)


def undecided(concept: Concept, cells: Cell) -> Cell:
    """Where a concept has no value, but may apply."""
    return concept.unknown(cells) | (cells == concept.marks.open)


def narrowed_to_cells(concept: Concept, facts: Facts) -> Possibilities:
    """The possibilities in every case: where there is a value, that alone."""
    cells, could = facts[concept.name], possibilities(concept, facts)
    known = concept.known(cells)
    may_not_apply = undecided(concept, cells) & could.may_not_apply
    if isinstance(concept, Number):
        low, high = np.where(known, cells, could.low), np.where(known, cells, could.high)
        return could._replace(low=low, high=high, may_not_apply=may_not_apply)
    own = np.array(1, concept.set_dtype) << np.asarray(np.maximum(cells, 0)).astype(concept.set_dtype)
    return could._replace(values=np.where(known, own, could.values), may_not_apply=may_not_apply)


def chosen(cases: Any, these: Possibilities, others: Possibilities) -> Possibilities:
    return Possibilities(*(np.where(cases, one, other) for one, other in zip(these, others)))


def put(facts: MutableMapping[Key, Any], name: str, cells: Array, could: Possibilities | None) -> None:
    facts[name] = cells
    if could is None:
        facts.pop(possibilities_of(name), None)
    else:
        facts[possibilities_of(name)] = could


def as_told(concept: Concept, answers: Answers) -> Possibilities | None:
    """The possibilities that partly known answers leave, if there are any."""
    if concept.name not in answers.partial:
        return None
    states, which = distinct(answers.partial[concept.name])
    whole, told = anything(concept), answers.is_partial(concept.name)
    if isinstance(concept, Number):
        ends = [(each.low, each.high) if isinstance(each, Between) else (whole.low, whole.high) for (each,) in states]
        low, high = np.array(ends).reshape(-1, 2)[which].T
        return Possibilities(low=low, high=high, told=told)
    values = [each.values if isinstance(each, Among) else concept.every_value for (each,) in states]
    return Possibilities(np.array(values, concept.set_dtype)[which], told=told)


def is_told(concept: Concept, facts: Facts) -> Array:
    """Where an answer is partly known, and applies."""
    return undecided(concept, facts[concept.name]) & possibilities(concept, facts).told


def is_unknown(concept: Concept, facts: Facts) -> Cell:
    """Where nothing has been said or concluded of a concept that may apply."""
    unknown, could = concept.unknown(facts[concept.name]), facts.get(possibilities_of(concept.name))
    return unknown if could is None else unknown & np.logical_not(could.told)
