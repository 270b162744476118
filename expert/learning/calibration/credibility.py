"""How far to believe each network of a fusion, and the fusion itself, from held-out cases."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...inference.evidence.fusion import FusedEvidence
from ...inference.networks.network import NetworkOutput
from ...knowledge.concepts import Array, Concept, Word
from ...knowledge.networks import Fusion
from ...knowledge.weights import Credibility
from ..losses import matched_loss
from .temperature import LEAST_CASES_TO_CALIBRATE, fit_calibration, fit_inverse_temperature

CREDIBILITIES = (0.1, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99)
MIXED = 0.05  # what a case with a false group counts for; enough to calibrate conflicts that real cases never show


def learn_trust(
    fusion: Fusion, concept: Concept, readings: Sequence[NetworkOutput], truth: Array, whole: Array, mixed: Array
) -> Credibility:
    """The readings are of held-out cases. In the `mixed` ones, one group has another case's answers.

    The rest, unless `whole`, have answers hidden.
    """
    activation = "softmax" if isinstance(concept, Word) else "sigmoid"
    targets, weights = concept.bits(truth) * 1.0, concept.known(truth) * np.where(mixed, MIXED, 1)
    trust = Credibility({name: 0.85 if given is None else given for name, given in fusion.credibility.items()})

    def weighed(trust: Credibility) -> FusedEvidence:
        return FusedEvidence(concept, fusion.name, readings, (), trust, fusion.rule, len(truth))

    def loss(trust: Credibility) -> float:
        sums = weighed(trust).sums
        factor = fit_inverse_temperature(activation, sums, targets, weights)
        return float(matched_loss(activation, sums * factor, targets) @ weights)

    if weights[whole].sum() < LEAST_CASES_TO_CALIBRATE:
        return trust
    for name in (name for name, given in fusion.credibility.items() if given is None):
        trust = min((Credibility({**trust.by_network, name: each}) for each in CREDIBILITIES), key=loss)
    weighing = weighed(trust)
    weights *= ~weighing.silent
    calibration = fit_calibration(activation, weighing.sums, targets, weights * ~mixed, weighing.share_known)
    by_conflict = fit_calibration(
        activation, weighing.sums * calibration.at(weighing.share_known), targets, weights, weighing.conflict
    )
    return replace(
        trust,
        calibration=calibration,
        by_conflict=by_conflict,
        usual_conflict=float(np.quantile(weighing.conflict[whole], 0.9)),
    )
