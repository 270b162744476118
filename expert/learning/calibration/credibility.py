"""How far to believe each network of a fusion, and the fusion itself, from held-out cases."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...inference.evidence.fusion import FusedEvidence
from ...inference.facts import Facts
from ...inference.networks.output import NetworkOutput
from ...inference.plan import Key
from ...knowledge.concepts import Array, Concept, Word
from ...knowledge.networks import Fusion
from ...knowledge.weights import LEAST_CASES_TO_CALIBRATE, Credibility
from ..losses import matched_loss
from ..out_of_fold import OutOfFold
from .temperature import fit_calibration, fit_inverse_temperature

CREDIBILITIES = (0.1, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99)  # those that are tried for each network
USUAL_CREDIBILITY = 0.85  # until it is learned
MOST_CASES = 3000
MIXED_WEIGHT = 0.05  # of a case with a false group; enough to calibrate conflicts that real cases never show
USUAL_CONFLICT = 0.9  # the share of whole cases whose conflict gets no notice


class _Validation(NamedTuple):
    """Each held-out case three times: whole, with answers hidden, and mixed, with one group from another case."""

    outputs: list[NetworkOutput]
    rows: Array
    whole: Array
    mixed: Array


def _validation(
    goal: Concept, networks: Sequence[OutOfFold], facts: Facts, held_out: Array, random: np.random.Generator
) -> _Validation:
    some = random.permutation(held_out)[:MOST_CASES]
    rows = np.tile(some, 3)
    whole, hiding, mixed = np.repeat(np.eye(3, dtype=bool), len(some), 1)
    share_hidden = random.random(len(rows)) * hiding
    false_group = random.integers(len(networks), size=len(rows))
    outputs = []
    for place, each in enumerate(networks):
        own = np.where(mixed & (false_group == place), random.permutation(rows), rows)
        columns: dict[Key, Array] = {concept.name: facts[concept.name][own] for concept in each.network.required}
        for concept in each.network.inputs:
            hidden = random.random(len(rows)) < share_hidden
            columns[concept.name] = np.where(hidden, concept.marks.unknown, facts[concept.name][own])
        outputs.append(each.run(columns, own)[goal.name])
    return _Validation(outputs, rows, whole, mixed)


def learn_credibility(
    fusion: Fusion,
    goal: Concept,
    networks: Sequence[OutOfFold],
    facts: Facts,
    truth: Array,
    held_out: Array,
    random: np.random.Generator,
) -> Credibility:
    outputs, rows, whole, mixed = _validation(goal, networks, facts, held_out, random)
    activation = "softmax" if isinstance(goal, Word) else "sigmoid"
    targets = goal.bits(truth[rows]).astype(float)
    weights = goal.known(truth[rows]) * np.where(mixed, MIXED_WEIGHT, 1)

    def fused(credibility: Credibility) -> FusedEvidence:
        return FusedEvidence(goal, fusion.name, outputs, (), credibility, fusion.rule, len(rows))

    def loss(credibility: Credibility) -> float:
        sums = fused(credibility).sums
        factor = fit_inverse_temperature(activation, sums, targets, weights)
        return float(matched_loss(activation, sums * factor, targets) @ weights)

    given = fusion.credibility
    best = Credibility({name: USUAL_CREDIBILITY if share is None else share for name, share in given.items()})
    if weights[whole].sum() < LEAST_CASES_TO_CALIBRATE:
        return best
    for name in (name for name, share in given.items() if share is None):
        best = min((Credibility({**best.by_network, name: each}) for each in CREDIBILITIES), key=loss)
    evidence = fused(best)
    weights *= ~evidence.silent
    calibration = fit_calibration(activation, evidence.sums, targets, weights * ~mixed, evidence.share_known)
    calibrated = evidence.sums * calibration.at(evidence.share_known)
    return replace(
        best,
        calibration=calibration,
        by_conflict=fit_calibration(activation, calibrated, targets, weights, evidence.conflict),
        usual_conflict=float(np.quantile(evidence.conflict[whole], USUAL_CONFLICT)),
    )
