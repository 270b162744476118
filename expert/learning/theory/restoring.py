"""Restoring the rules that a trained network has forgotten, though the cases do not speak against them.

Cases teach a network that whatever they lack does not happen. Cross-validation cannot see the harm, since the held-out
cases lack it too. So each claim of the theory is tried on made-up cases. One that the network no longer follows gets a
node that fires just where the claim holds, with the least weight that restores its verdict. Elsewhere nothing changes.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...inference.networks.encoder import Encoder
from ...inference.networks.forward import forward
from ...knowledge.concepts import Array, Columns, Concept, Several
from ...knowledge.weights import Layer, Weights
from ..ensemble.merging import WeightedNetwork, merge
from ..task import Task, TrainedNetwork
from .claims import Claim, claims_about
from .made_up import CaseMaker
from .translation import CRISP_OMEGA, Translation

AUTHORS_WORTH = 2  # the author's word counts as so many cases, so that one odd case does not undo a rule
MOST_AGAINST = 2  # with more cases against a claim, the cases alone decide
RESTORED_SHARE = 0.99  # of a claim's made-up cases; the oddest few would ask for a far larger weight
LEAST_LEAD = 0.5  # of a restored verdict's sum over its rival's, so that cases like the made-up ones get it too
WEIGHTS_TRIED = 33  # from none to that which restores the verdict; the loss is flat near its least
SEED = 0  # apart from the task's, so that looking for forgotten rules changes nothing else that is learned


class _Cases(NamedTuple):
    inputs: Array  # (cases, input nodes)
    holds: Array  # (cases, claims)


def with_rules_restored(task: Task, trained: TrainedNetwork) -> TrainedNetwork:
    """A fold's model is restored by that fold's training cases, so that held-out scores stay fair."""
    theory = task.network.theory
    claims = [claim for goal in task.outputs if theory and _has_rivals(goal) for claim in claims_about(goal, theory)]
    if not claims:
        return trained
    restorer = _Restorer(task, trained.weights, claims)

    def fold_models() -> list[Weights]:
        return [restorer.restored(model, rows) for model, (rows, _) in zip(trained.fold_models(), task.folds)]

    return TrainedNetwork(restorer.restored(trained.weights, np.arange(task.cases.n)), trained.report, fold_models)


def _has_rivals(goal: Concept) -> bool:
    """Whether a network could give it a verdict other than the theory's."""
    return isinstance(goal, Several) or len(goal.values) > 1


class _Restorer:
    """For any network that has the input and output nodes of `weights`."""

    def __init__(self, task: Task, weights: Weights, claims: Sequence[Claim]) -> None:
        self._task, self._claims, self._encodings = task, claims, weights.encodings
        self._heads = {head.concept: head for head in weights.heads}
        self._encoder = Encoder(task.concepts, weights.encodings, np.float32)
        self._tests = self._layers_testing(claims)
        self._real = self._encoded(task.cases.columns)
        self._made_up = self._made_up_cases(np.random.default_rng(SEED))

    def restored(self, weights: Weights, rows: Array) -> Weights:
        """`rows` are the real cases that it was trained on."""
        specialists = tuple(replace(each, layers=self._restored(each.layers, rows)) for each in weights.specialists)
        return replace(weights, layers=self._restored(weights.layers, rows), specialists=specialists)

    def _layers_testing(self, claims: Sequence[Claim]) -> list[Layer]:
        terms = Translation(replace(self._task.network, outputs=()), self._task.concepts, self._encodings)
        return terms.layers_testing([each.condition for each in claims], [each.name for each in claims], CRISP_OMEGA)

    def _encoded(self, columns: Columns) -> _Cases:
        inputs = self._encoder.many(columns)
        return _Cases(inputs, forward(self._tests, inputs) > 1 / 2)

    def _made_up_cases(self, random: np.random.Generator) -> _Cases:
        """Each is there whole, and again with some answers unknown."""
        task = self._task
        columns, made_for = CaseMaker(task.network, task.concepts, task.cases.columns, random).cases()
        n = len(made_for)
        share_unknown = random.random(n)
        with_gaps = {
            name: np.where(random.random(n) < share_unknown, task.concepts[name].blank(n), cells)
            for name, cells in columns.items()
        }
        whole, partial = self._encoded(columns), self._encoded(with_gaps)
        still_holds = whole.holds & partial.holds & [not claim.by_default for claim in self._claims]
        return _Cases(np.vstack([whole.inputs, partial.inputs]), np.vstack([whole.holds, still_holds]))

    def _restored(self, layers: tuple[Layer, ...], rows: Array) -> tuple[Layer, ...]:
        real_sums, made_up_sums = forward(layers, self._real.inputs[rows]), forward(layers, self._made_up.inputs)
        outgoing = np.zeros((len(self._claims), real_sums.shape[1]), np.float32)  # (claims, output nodes)
        refuted_defaults = set()
        for place, claim in enumerate(self._claims):
            real, made_up = self._real.holds[rows, place], self._made_up.holds[:, place]
            tests = real & self._left_to_network(claim)[rows]
            has_value = claim.goal.bits(self._task.cases.columns[claim.goal.name][rows[tests]])[:, claim.value]
            agrees = has_value == claim.present
            is_refuted = int(np.count_nonzero(~agrees)) > MOST_AGAINST
            if claim.by_default:  # an exception to a rule leads to the default, so it falls when the default does
                if is_refuted:
                    refuted_defaults.add((claim.goal.name, claim.value))
                is_refuted = (claim.goal.name, claim.value) in refuted_defaults
            if is_refuted or not made_up.any():
                continue
            weight = _weight(self._leads(claim, made_up_sums[made_up]), self._leads(claim, real_sums[tests]), agrees)
            outgoing[place, self._heads[claim.goal.name].start + claim.value] = weight if claim.present else -weight
            real_sums[real] += outgoing[place]
            made_up_sums[made_up] += outgoing[place]
        return self._joined(layers, outgoing) if outgoing.any() else layers

    def _left_to_network(self, claim: Claim) -> Array:
        """(real cases,): those that record the claim's goal, where no firm rule has settled it."""
        recorded = claim.goal.known(self._task.cases.columns[claim.goal.name])
        premises = self._task.rule_premises.get(claim.goal.name)
        return recorded if premises is None else recorded & ~premises.any(axis=1)

    def _leads(self, claim: Claim, sums: Array) -> Array:
        """(cases,): by how much the output sums favour the claim. It is negative where they go against it."""
        sums = sums[:, self._heads[claim.goal.name].nodes]
        rival = 0 if isinstance(claim.goal, Several) else np.delete(sums, claim.value, axis=1).max(axis=1)
        return (sums[:, claim.value] - rival) * (1 if claim.present else -1)

    def _joined(self, layers: tuple[Layer, ...], outgoing: Array) -> tuple[Layer, ...]:
        """The layers, with the nodes of each claim that has a weight beside their own."""
        used = np.flatnonzero(outgoing.any(axis=1)).tolist()
        *hidden, tests = self._layers_testing([self._claims[place] for place in used])
        as_written = [
            replace(
                layer,
                nodes=tuple(f"{node} as written" for node in layer.nodes),
                matrices=tuple(matrix.astype(np.float32) for matrix in layer.matrices),
                thresholds=layer.thresholds.astype(np.float32),
            )
            for layer in hidden
        ]
        matrices = tuple(matrix @ outgoing[used] for matrix in tests.matrices)
        output = replace(layers[-1], reads=tests.reads, matrices=matrices, thresholds=tests.thresholds @ outgoing[used])
        in_full = np.ones(outgoing.shape[1])
        return merge([WeightedNetwork(layers, in_full), WeightedNetwork([*as_written, output], in_full)])


def _weight(made_up_leads: Array, real_leads: Array, agrees: Array) -> float:
    """What to add to a claim's leads: the weight with the least log loss, up to that which restores its verdict.

    `agrees` is for each real case. Where all agree, the loss falls all the way, and so the verdict is restored.
    """
    shortfall = -np.quantile(made_up_leads, 1 - RESTORED_SHARE)
    if shortfall <= 0:
        return 0.0
    weights = np.linspace(0, shortfall + LEAST_LEAD, WEIGHTS_TRIED)[:, None]
    authors_loss = np.logaddexp(0, -(made_up_leads + weights)).mean(axis=1)
    cases_loss = np.logaddexp(0, np.where(agrees, -1, 1) * (real_leads + weights)).sum(axis=1)
    return float(weights[np.argmin(AUTHORS_WORTH * authors_loss + cases_loss), 0])
