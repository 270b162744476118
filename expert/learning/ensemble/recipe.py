"""The own recipe: cross-validate a few unlike base learners, stack them, merge them into one network, and calibrate.

Where the author has fixed the network's shape, the best base learner is selected instead, since a merged ensemble would
have another shape.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...knowledge.concepts import Array
from ...knowledge.networks import Network
from ...knowledge.weights import LEAST_CASES_TO_CALIBRATE, Calibration, Layer, TrainingReport, Weights
from ..backpropagation import Layers
from ..calibration.temperature import fit_calibration
from ..task import Task, TrainedNetwork
from . import hyperparameters
from .base_learners import LearningCurve, is_monotone, train_base_learner
from .dataset import Dataset, ValidationSet
from .hyperparameters import Hyperparameters
from .merging import WeightedNetwork, merge
from .naive_bayes import fit_naive_bayes
from .stacking import stacking_coefficients, validation_loss

CALIBRATION_DROPOUT_TOTAL = 3  # beside the whole cases; they inform one end of the curve, and the copies all the rest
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


def learn_by_recipe(task: Task) -> TrainedNetwork:
    dataset = Dataset(task)
    validation = dataset.validation_set()
    build = _select_best if _has_fixed_shape(task.network) else _stack
    ensemble = build(dataset, validation)
    weights = Weights(
        dataset.encodings,
        ensemble.layers,
        dataset.heads,
        unknowns="learned",
        calibrations=_calibrations(dataset, ensemble, validation),
    )
    fold_models = [replace(weights, layers=layers) for layers in ensemble.fold_models]
    return TrainedNetwork(weights, _report(task, ensemble), lambda: fold_models)


def _has_fixed_shape(network: Network) -> bool:
    if is_monotone(network):
        return True
    if network.theory:  # its `hidden` are free nodes beside the theory's own
        return False
    return network.hidden is not None or network.thresholds is not None or bool(network.activation or network.connect)


def _select_best(dataset: Dataset, validation: ValidationSet) -> _Ensemble:
    learners = hyperparameters.for_fixed_shape(dataset.task.cases.n)
    best = _best(_cross_validate(dataset, learners, validation, refit=True), dataset, validation)
    (refitted,) = best.final_models
    return _Ensemble(
        candidates=[best],
        coefficients=np.ones((1, dataset.targets.shape[1])),
        layers=tuple(refitted),
        fold_models=[tuple(layers) for layers in best.fold_models],
    )


def _stack(dataset: Dataset, validation: ValidationSet) -> _Ensemble:
    candidates = _stacking_candidates(dataset, validation)
    coefficients = stacking_coefficients(dataset.heads, [each.out_of_fold_sums for each in candidates], validation)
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
    return min(candidates, key=lambda each: validation_loss(dataset.heads, each.out_of_fold_sums, validation))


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


def _calibrations(dataset: Dataset, ensemble: _Ensemble, validation: ValidationSet) -> dict[str, Calibration]:
    """For each goal that has chances and enough held-out cases: its temperature, by the share of the answers known."""
    task = dataset.task
    if not task.folds:
        return {}
    by_candidate = np.array([candidate.out_of_fold_sums for candidate in ensemble.candidates])
    sums = np.einsum("lcn,ln->cn", by_candidate, ensemble.coefficients)  # learners, cases, nodes
    calibrations = {}
    for head in dataset.heads:
        labelled_cases = np.count_nonzero(dataset.labelled[:, head.start])
        if head.activation == "linear" or labelled_cases < LEAST_CASES_TO_CALIBRATE:
            continue
        calibrations[head.concept] = fit_calibration(
            head.activation,
            sums[:, head.nodes],
            validation.targets[:, head.nodes],
            validation.case_weights(head, dropout_total=CALIBRATION_DROPOUT_TOTAL, at_most=1),
            validation.share_known,
            segments=len(task.inputs),
        )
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
