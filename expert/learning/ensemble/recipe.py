"""The own recipe: cross-validate a few unlike base learners, stack them, merge them into one network, and calibrate.

They are stacked once for the cases with few answers known, and once for the rest. Where the author has fixed the
network's shape, the best base learner is selected instead, since a merged ensemble would have another shape.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...knowledge.concepts import Array
from ...knowledge.networks import Network
from ...knowledge.weights import LEAST_CASES_TO_CALIBRATE, Calibration, Layer, Specialist, TrainingReport, Weights
from ..backpropagation import Layers
from ..calibration.temperature import fit_by_count
from ..task import Task, TrainedNetwork
from . import hyperparameters
from .base_learners import LearningCurve, is_monotone, train_base_learner
from .dataset import Dataset, ValidationSet
from .dropout import few_answers
from .hyperparameters import Hyperparameters
from .merging import WeightedNetwork, merge
from .naive_bayes import fit_naive_bayes
from .stacking import Band, band_of, stacking_coefficients, validation_loss
from .teacher import Teacher

LEAST_INPUTS_TO_SPECIALISE = 6  # with fewer, dropout at random soon shows a network every set of answers
# What the copies with dropout count for, as so many times the whole cases.
DROPOUT_TOTAL = 0.1  # beside the whole cases, which matter most
FEW_DROPOUT_TOTAL = 2  # where few answers are known; the copies of one case do not tell as much as so many cases
CALIBRATION_DROPOUT_TOTAL = 3  # the whole cases inform one end of the curve, and the copies all the rest
LEAST_REPORTED_SHARE = 0.005  # a smaller one would be shown as 0%


@dataclass(frozen=True)
class _Candidate:
    """A base learner, cross-validated."""

    name: str
    fold_models: Sequence[Layers]
    final_models: Sequence[Layers]  # their mean is used: one refitted on all the cases, or else the fold models
    out_of_fold_sums: Array  # (validation cases, output nodes)
    curve: LearningCurve = ()  # naive Bayes has none
    from_theory: bool = False
    # Whether it is merged in even with coefficients of 0: a theory, so that its terms can be shown, and the linear
    # model, so that there is always a network.
    always_merged: bool = False


@dataclass(frozen=True)
class _Ensemble:
    candidates: Sequence[_Candidate]
    coefficients: Array  # (candidates, output nodes)
    layers: tuple[Layer, ...]
    fold_models: Sequence[tuple[Layer, ...]]

    @property
    def out_of_fold_sums(self) -> Array:
        by_candidate = np.array([candidate.out_of_fold_sums for candidate in self.candidates])
        return np.einsum("lcn,ln->cn", by_candidate, self.coefficients)  # learners, cases, nodes


def learn_by_recipe(task: Task) -> TrainedNetwork:
    dataset = Dataset(task)
    validation = dataset.validation_set()
    build = _select_best if _has_fixed_shape(task.network) else _stack
    ensembles = build(dataset, validation)  # by the most inputs known in the cases that each serves

    def weights_of(layer_sets: Sequence[tuple[Layer, ...]]) -> Weights:
        specialists = tuple(map(Specialist, ensembles, layer_sets[:-1]))
        return Weights(dataset.encodings, layer_sets[-1], dataset.heads, unknowns="learned", specialists=specialists)

    weights = weights_of([each.layers for each in ensembles.values()])
    by_ensemble = np.array([each.out_of_fold_sums for each in ensembles.values()])
    sums = by_ensemble[weights.layer_set_for(validation.count_known), np.arange(len(validation.targets))]
    calibrations = _calibrations(dataset, sums, validation, list(ensembles))
    by_fold = zip(*(each.fold_models for each in ensembles.values()))
    fold_models = [replace(weights_of(layer_sets), calibrations=calibrations) for layer_sets in by_fold]
    report = _report(task, ensembles[len(task.inputs)])
    return TrainedNetwork(replace(weights, calibrations=calibrations), report, lambda: fold_models)


def _has_fixed_shape(network: Network) -> bool:
    if is_monotone(network):
        return True
    if network.theory:  # its `hidden` are free nodes beside the theory's own
        return False
    return network.hidden is not None or network.thresholds is not None or bool(network.activation or network.connect)


def _select_best(dataset: Dataset, validation: ValidationSet) -> dict[int, _Ensemble]:
    learners = hyperparameters.for_fixed_shape(dataset.task.cases.n)
    best = _best(_cross_validate(dataset, learners, validation, refit=True), dataset, validation)
    (refitted,) = best.final_models
    ensemble = _Ensemble(
        candidates=[best],
        coefficients=np.ones((1, dataset.targets.shape[1])),
        layers=tuple(refitted),
        fold_models=[tuple(layers) for layers in best.fold_models],
    )
    return {len(dataset.encodings): ensemble}


def _stack(dataset: Dataset, validation: ValidationSet) -> dict[int, _Ensemble]:
    candidates = _stacking_candidates(dataset, validation)
    inputs, few = len(dataset.encodings), few_answers(len(dataset.encodings))
    has_few = validation.count_known <= few
    stands_alone = len(candidates) == 1
    if inputs < LEAST_INPUTS_TO_SPECIALISE or stands_alone or has_few.all():
        return {inputs: _stacked(dataset, candidates, _mostly_whole(validation))}
    general = _stacked(dataset, candidates, band_of(validation, ~has_few, dropout_total=DROPOUT_TOTAL))
    consulted = _cross_validate_for_consultations(dataset, validation, general)
    specialist = _stacked(
        dataset, [*candidates, consulted], band_of(validation, has_few, dropout_total=FEW_DROPOUT_TOTAL)
    )
    return {few: specialist, inputs: general}


def _mostly_whole(validation: ValidationSet) -> Band:
    return band_of(validation, np.ones(len(validation.targets), bool), dropout_total=DROPOUT_TOTAL)


def _stacked(dataset: Dataset, candidates: Sequence[_Candidate], band: Band) -> _Ensemble:
    coefficients = stacking_coefficients(dataset.heads, [each.out_of_fold_sums for each in candidates], band)
    used = [(each, own) for each, own in zip(candidates, coefficients) if own.any() or each.always_merged]
    fold_models = [
        merge([WeightedNetwork(candidate.fold_models[fold], own) for candidate, own in used])
        for fold in range(len(dataset.folds))
    ]
    final_models = [
        WeightedNetwork(layers, own / len(candidate.final_models))
        for candidate, own in reversed(used)
        for layers in candidate.final_models
    ]
    return _Ensemble(candidates, coefficients, merge(final_models), fold_models)


def _stacking_candidates(dataset: Dataset, validation: ValidationSet) -> list[_Candidate]:
    task = dataset.task
    refit = task.cases.times is not None  # folds in time all lack the latest cases
    learners = hyperparameters.for_ensemble(task.cases.n, with_theory=bool(task.network.theory))
    trained = _cross_validate(dataset, learners, validation, refit=refit)
    naive_bayes = _cross_validate_naive_bayes(dataset, validation, refit=refit)
    if not task.network.theory:
        return [*trained, naive_bayes]

    # One network from the theory is kept, so that each of its terms is one node.
    theory = _best([each for each in trained if each.from_theory], dataset, validation)
    candidates = [*(each for each in trained if not each.from_theory), theory, naive_bayes]
    if _best(candidates, dataset, validation) is theory:
        return [theory]  # stacking would mostly add the others' noise, and hide the author's rules
    return candidates


def _best(candidates: Sequence[_Candidate], dataset: Dataset, validation: ValidationSet) -> _Candidate:
    return min(
        candidates, key=lambda each: validation_loss(dataset.heads, each.out_of_fold_sums, _mostly_whole(validation))
    )


def _cross_validate(
    dataset: Dataset, learners: Sequence[Hyperparameters], validation: ValidationSet, *, refit: bool
) -> list[_Candidate]:
    """With `refit`, each is also trained on all the cases. A theory always is, so that it ends as one network."""
    total_steps = sum(learner.steps for learner in learners)
    steps_done = 0
    candidates = []
    for learner in learners:
        dataset.task.report_progress(steps_done / total_steps)
        from_theory = learner.theory is not None
        is_linear = learner.hidden_nodes == 0 and not from_theory
        networks, curve = train_base_learner(dataset, learner, _training_rows(dataset, refit=refit or from_theory))
        candidate = _candidate(learner.name, networks, validation)
        candidates.append(
            replace(candidate, curve=curve, from_theory=from_theory, always_merged=from_theory or is_linear)
        )
        steps_done += learner.steps
    return candidates


def _cross_validate_for_consultations(dataset: Dataset, validation: ValidationSet, general: _Ensemble) -> _Candidate:
    learner = hyperparameters.for_consultations(dataset.task.cases.n, outputs=dataset.targets.shape[1])
    rows = _training_rows(dataset, refit=dataset.task.cases.times is not None)
    # What the best learner has found in whole cases would be hard to find again in a few answers.
    with_hidden_layer = [each for each in general.candidates if len(each.fold_models[0]) == 2 and not each.from_theory]
    pretrained = _best(with_hidden_layer, dataset, validation).fold_models
    learner = replace(learner, hidden_nodes=max(learner.hidden_nodes, len(pretrained[0][0].nodes)))
    teacher = Teacher(dataset, general.fold_models, rows)
    networks, _ = train_base_learner(dataset, learner, rows, teacher=teacher, pretrained=pretrained)
    return _candidate(learner.name, networks, validation)


def _cross_validate_naive_bayes(dataset: Dataset, validation: ValidationSet, *, refit: bool) -> _Candidate:
    networks = [fit_naive_bayes(dataset, rows) for rows in _training_rows(dataset, refit=refit)]
    return _candidate("naive Bayes", networks, validation)


def _training_rows(dataset: Dataset, *, refit: bool) -> list[Array]:
    by_fold = [training for training, _ in dataset.folds]
    return [*by_fold, dataset.all_rows] if refit else by_fold


def _candidate(name: str, networks: Sequence[Layers], validation: ValidationSet) -> _Candidate:
    """`networks` were trained on the `_training_rows`."""
    folds = len(validation.inputs)
    fold_models = networks[:folds]
    refitted = networks[folds:]
    return _Candidate(
        name, fold_models, final_models=refitted or fold_models, out_of_fold_sums=validation.predict(fold_models)
    )


def _calibrations(
    dataset: Dataset, sums: Array, validation: ValidationSet, bands: Sequence[int]
) -> dict[str, Calibration]:
    """For each goal that has chances and enough held-out cases: its temperature, by the share of the answers known."""
    task = dataset.task
    if not task.folds:
        return {}
    calibrations = {}
    for head in dataset.heads:
        labelled_cases = np.count_nonzero(dataset.labelled[:, head.start])
        if head.activation == "linear" or labelled_cases < LEAST_CASES_TO_CALIBRATE:
            continue
        case_weights = validation.case_weights(head, dropout_total=CALIBRATION_DROPOUT_TOTAL, at_most=1)
        cases = sums[:, head.nodes], validation.targets[:, head.nodes], case_weights
        calibrations[head.concept] = fit_by_count(head.activation, *cases, validation.count_known, bands)
    return calibrations


def _report(task: Task, ensemble: _Ensemble) -> TrainingReport:
    """It gives each base learner's share, and the learning curve of the one that counts most."""
    mean_coefficients = ensemble.coefficients.mean(axis=1)
    shares = list(zip(ensemble.candidates, mean_coefficients / (mean_coefficients.sum() or 1)))
    with_curves = [(candidate, share) for candidate, share in shares if candidate.curve]
    leader, _ = max(with_curves, key=lambda pair: pair[1])
    last_step, _ = leader.curve[-1]
    listed = [f"{candidate.name} {share:.0%}" for candidate, share in shares if share >= LEAST_REPORTED_SHARE]
    return TrainingReport(
        method="auto", cases=task.cases.n, iterations=last_step, curve=leader.curve, settings=", ".join(listed)
    )
