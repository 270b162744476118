"""The answers that profiles expect: as a model of answers, and as made-up cases."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from ...knowledge.concepts import Array, Concept, Number, Several
from ...knowledge.profiles import Profiles, Sign
from ...knowledge.weights import LatentClasses

FEWEST_MADE_UP, MOST_MADE_UP = 8, 20  # cases that a row is brought up to; in between, as many as it is worth
MOST_SETS = 256  # of a concept with several values, the likeliest that the model of answers has
SETS_DRAWN = 200  # for each row, to find those


def latent_classes_of(profiles: Profiles, asked: Mapping[str, Concept]) -> LatentClasses | None:
    """A class for each row. None if no sign is of a question."""
    cells, chances, edges = {}, {}, {}
    for name, signs in _by_concept(profiles).items():
        if (concept := asked.get(name)) is None:
            continue
        usual = _usual_answers(concept, signs)
        own = np.prod([np.array(sign.chances)[:, sign.levels(concept, usual)] for sign in signs], axis=0)
        cells[name] = np.append(usual, concept.marks.unknown).astype(concept.dtype)
        chances[name] = np.pad(own / own.sum(axis=1, keepdims=True), ((0, 0), (0, 1))).astype(np.float32)
        if isinstance(concept, Number):  # a number on an edge belongs to the range below it
            limits = [np.nextafter(limit, -np.inf) if upper else limit for limit, upper in signs[0].cuts]
            edges[name] = np.array(limits, float)
    values = np.arange(len(profiles.shares))
    return LatentClasses(np.array(profiles.shares), cells, chances, edges, profiles.goal, values) if cells else None


def made_up_cases(
    profiles: Profiles, concepts: Mapping[str, Concept], recorded: Mapping[str, Array], random: np.random.Generator
) -> dict[str, Array]:
    """Cases that bring each row up to its worth, with their signs spread as evenly as can be.

    `recorded` are the real cases' columns. A value with cases enough gets none, which would only blur what those show.
    """
    goal, enough = concepts[profiles.goal], int(np.clip(profiles.worth or 0, FEWEST_MADE_UP, MOST_MADE_UP))
    lacking = np.maximum(enough - goal.bits(recorded[goal.name]).sum(axis=0), 0)  # (rows,)
    if not lacking.any():
        return {}
    columns = {goal.name: np.arange(len(lacking), dtype=goal.dtype).repeat(lacking)}
    for name, signs in _by_concept(profiles).items():
        concept, levels = concepts[name], [_drawn_levels(sign, lacking, random) for sign in signs]
        if isinstance(concept, Several):
            columns[name] = _sets(concept, signs, levels)
        elif isinstance(concept, Number):
            columns[name] = _numbers(concept, signs[0], levels[0], recorded.get(name, np.empty(0)), random)
        else:
            columns[name] = levels[0].astype(concept.dtype)
    return columns


def _by_concept(profiles: Profiles) -> dict[str, list[Sign]]:
    signs: dict[str, list[Sign]] = {}
    for sign in profiles.signs:
        signs.setdefault(sign.concept, []).append(sign)
    return signs


def _drawn_levels(sign: Sign, counts: Array, random: np.random.Generator) -> Array:
    """So many for each row, by systematic sampling."""
    drawn = []
    for chances, count in zip(sign.chances, counts):
        luck = (random.permutation(count) + random.random()) / max(count, 1)
        drawn.append(np.searchsorted(np.cumsum(chances)[:-1], luck))
    return np.concatenate(drawn)


def _sets(concept: Several, signs: Sequence[Sign], levels: Sequence[Array]) -> Array:
    members = np.zeros((len(levels[0]), len(concept.values)), bool)
    for sign, has in zip(signs, levels):
        members[:, sign.member] = has
    return concept.pack(members)


def _numbers(concept: Number, sign: Sign, bands: Array, recorded: Array, random: np.random.Generator) -> Array:
    """A number in each band: one of the cases' own, or else the band's middle."""
    numbers, recorded_bands = _middles(concept, sign)[bands], sign.levels(concept, recorded)
    for band in np.intersect1d(bands, recorded_bands):
        numbers[bands == band] = random.choice(recorded[recorded_bands == band], (bands == band).sum())
    return numbers


def _usual_answers(concept: Concept, signs: Sequence[Sign]) -> Array:
    if isinstance(concept, Number):
        return _middles(concept, signs[0])
    if not isinstance(concept, Several):
        return concept.even_cells()
    random = np.random.default_rng(0)
    drawn = _sets(
        concept, signs, [_drawn_levels(sign, np.full(len(sign.chances), SETS_DRAWN), random) for sign in signs]
    )
    sets, counts = np.unique(drawn, return_counts=True)
    return sets[np.sort(np.argsort(-counts, kind="stable")[:MOST_SETS])]


def _middles(concept: Number, sign: Sign) -> Array:
    """(bands,). An open band is taken to be as wide as the others are together, or as half of its limit."""
    limits = [limit for limit, _ in sign.cuts] or [0.0]
    width = (limits[-1] - limits[0]) or abs(limits[0]) / 2 or 1
    low, high = max(limits[0] - width, concept.extent[0]), min(limits[-1] + width, concept.extent[1])
    ends = [low, *(limit for limit, _ in sign.cuts), high]
    middles = np.array([lower / 2 + upper / 2 for lower, upper in pairwise(ends)])
    if not concept.whole:
        return middles
    below, above = np.floor(middles), np.array([math.ceil(each) for each in middles], float)
    return np.where(sign.levels(concept, below) == np.arange(len(middles)), below, above)
