"""The own recipe: cross-validate a few unlike base learners, stack them, merge them into one network, and calibrate.

They are stacked apart for the cases with few answers known, for those with all, and for those between. Where the
author has fixed the network's shape, the best base learner is selected instead, since a merged ensemble would have
another shape.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...knowledge.concepts import Array
from ...knowledge.weights import LEAST_CASES_TO_CALIBRATE, Calibration, Layer, Specialist, TrainingReport, Weights
from ..calibration.temperature import fit_by_count
from ..imputation import share_blank
from ..task import Task, TrainedNetwork
from . import hyperparameters
from .candidates import Candidate, CrossValidation
from .dataset import Dataset, ValidationSet
from .dropout import few_answers
from .exact_fit import fitting_every_case
from .merging import WeightedNetwork, merge
from .stacking import Band, band_of, stacking_coefficients

MUCH_BLANK, FURTHER_ROUNDS = 0.25, 2  # of the cells; with less, the model of answers imputes well enough alone
LEAST_INPUTS_TO_SPECIALISE = 6  # with fewer, dropout at random soon shows a network every set of answers
# What the copies with dropout count for, as so many times the whole cases.
DROPOUT_TOTAL = 0.1  # beside the whole cases, which matter most
ONLY_DROPOUT_TOTAL = 2  # with no whole cases beside them; the copies of one case do not tell as much as so many cases
CALIBRATION_DROPOUT_TOTAL = 3  # the whole cases inform one end of the curve, and the copies all the rest
LEAST_REPORTED_SHARE = 0.005  # a smaller one would be shown as 0%


@dataclass(frozen=True)
class _Ensemble:
    candidates: Sequence[Candidate]
    coefficients: Array  # (candidates, output nodes)
    layers: tuple[Layer, ...]
    fold_models: Sequence[tuple[Layer, ...]]

    @property
    def out_of_fold_sums(self) -> Array:
        sums = np.zeros_like(self.candidates[0].out_of_fold_sums)
        for candidate, own in zip(self.candidates, self.coefficients.astype(np.float32)):
            sums += candidate.out_of_fold_sums * own
        return sums


class _Stacked(NamedTuple):
    ensembles: dict[int, _Ensemble]  # by the most inputs known in the cases that each serves, from low to high
    validation: ValidationSet  # weighted as it was for them


def learn_by_recipe(task: Task) -> TrainedNetwork:
    """Where much is blank, as in a journal, imputing and training take turns, as in stochastic EM."""
    trained = _learn_once(task)
    for _ in range(FURTHER_ROUNDS if share_blank(task) >= MUCH_BLANK else 0):
        trained = _learn_once(replace(task, earlier=trained.weights, given_folds=task.folds))
    return trained


def _learn_once(task: Task) -> TrainedNetwork:
    dataset = Dataset(task)
    build = _select_best if task.network.has_fixed_shape else _stack
    ensembles, validation = build(dataset, dataset.validation_set())

    def weights_of(layer_sets: Sequence[tuple[Layer, ...]]) -> Weights:
        specialists = tuple(map(Specialist, ensembles, layer_sets[:-1]))
        return Weights(dataset.encodings, layer_sets[-1], dataset.heads, unknowns="learned", specialists=specialists)

    weights = weights_of([each.layers for each in ensembles.values()])
    serving, sums = weights.layer_set_for(validation.count_known), np.empty_like(validation.targets)
    for place, ensemble in enumerate(ensembles.values()):
        sums[serving == place] = ensemble.out_of_fold_sums[serving == place]
    calibrations = _calibrations(dataset, sums, validation, list(ensembles))
    by_fold = zip(*(each.fold_models for each in ensembles.values()))
    fold_models = [replace(weights_of(layer_sets), calibrations=calibrations) for layer_sets in by_fold]
    report = _report(task, ensembles[len(task.inputs)])
    return TrainedNetwork(replace(weights, calibrations=calibrations), report, lambda: fold_models)


def _select_best(dataset: Dataset, validation: ValidationSet) -> _Stacked:
    cross_validation = CrossValidation(dataset, validation, refit=True)
    candidates = cross_validation.of_learners(hyperparameters.for_fixed_shape(dataset.task.cases.n))
    best = cross_validation.best(candidates, _band(validation, 0, len(dataset.encodings)))
    (refitted,) = best.final_models
    ensemble = _Ensemble(
        candidates=[best],
        coefficients=np.ones((1, dataset.targets.shape[1])),
        layers=tuple(refitted),
        fold_models=[tuple(layers) for layers in best.fold_models],
    )
    return _Stacked({len(dataset.encodings): ensemble}, validation)


def _stack(dataset: Dataset, validation: ValidationSet) -> _Stacked:
    task, inputs = dataset.task, len(dataset.encodings)
    # Folds in time all lack the latest cases, and each fold of a tiny table lacks too much.
    refit = task.cases.times is not None or task.real < LEAST_CASES_TO_CALIBRATE
    cross_validation = CrossValidation(dataset, validation, refit=refit)
    candidates = _stacking_candidates(cross_validation)
    robust = [each for each in candidates if not each.needs_every_answer]

    few = few_answers(inputs)
    specialises = inputs >= LEAST_INPUTS_TO_SPECIALISE and len(candidates) > 1 and validation.count_known.max() > few
    limits = {inputs}  # the most inputs known in each band
    if specialises:
        limits.add(few)
    if len(robust) < len(candidates):  # whole cases then have a band to themselves
        limits.add(inputs - 1)
    tops = sorted(limits)
    bands = {most: _band(validation, least, most) for least, most in zip([0, *np.add(tops, 1)], tops)}

    whole = _stacked(dataset, candidates, bands[inputs])
    ensembles = {inputs: replace(whole, layers=fitting_every_case(dataset, whole.layers))}
    for most in tops[:-1]:
        own = list(robust)
        if specialises and most == few:
            own.append(cross_validation.for_consultations(robust, bands[inputs], whole.fold_models))
            validation = validation.towards_stops(dataset.heads, own[-1].out_of_fold_sums, few)
            bands[most] = _band(validation, 0, few)
        ensembles[most] = _stacked(dataset, own, bands[most])
    return _Stacked(dict(sorted(ensembles.items())), validation)


def _band(validation: ValidationSet, least_known: int, most_known: int) -> Band:
    inside = (validation.count_known >= least_known) & (validation.count_known <= most_known)
    has_most_whole_cases = inside[~validation.has_dropout].mean() > 1 / 2
    return band_of(validation, inside, dropout_total=DROPOUT_TOTAL if has_most_whole_cases else ONLY_DROPOUT_TOTAL)


def _stacking_candidates(cross_validation: CrossValidation) -> list[Candidate]:
    dataset = cross_validation.dataset
    cases, with_theory = dataset.task.cases.n, bool(dataset.task.network.theory)
    goes_deep = dataset.has_ramps and dataset.known.all(axis=1).mean() > 1 / 2
    learners = hyperparameters.for_ensemble(cases, with_theory=with_theory, beside_deep=goes_deep)
    if goes_deep:
        has_amounts = any(head.activation == "linear" for head in dataset.heads)
        learners += hyperparameters.for_numbers(cases, has_amounts=has_amounts)
    profiles = dataset.task.network.profiles
    by_counts = cross_validation.of_profiles(profiles) if profiles else cross_validation.of_naive_bayes()
    candidates = [*cross_validation.of_learners(learners), by_counts]
    if not with_theory:
        return candidates

    # One network from the theory is kept, so that each of its terms is one node.
    band = _band(cross_validation.validation, 0, len(dataset.encodings))
    theory = cross_validation.best([each for each in candidates if each.from_theory], band)
    candidates = [*(each for each in candidates if not each.from_theory), theory]
    if cross_validation.best(candidates, band) is theory:
        return [theory]  # stacking would mostly add the others' noise, and hide the author's rules
    return candidates


def _stacked(dataset: Dataset, candidates: Sequence[Candidate], band: Band) -> _Ensemble:
    """A theory is merged in even with coefficients of 0, so that its terms can be shown."""
    favoured = np.array([each.is_authors for each in candidates])
    coefficients = stacking_coefficients(dataset.heads, [each.out_of_fold_sums for each in candidates], band, favoured)
    used = [(each, own) for each, own in zip(candidates, coefficients) if own.any() or each.from_theory]
    used = used or [(candidates[0], coefficients[0])]  # so that there is always a network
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


def _calibrations(
    dataset: Dataset, sums: Array, validation: ValidationSet, bands: Sequence[int]
) -> dict[str, Calibration]:
    """For each goal that has chances and enough held-out cases: its temperature, by the share of the answers known."""
    task = dataset.task
    if not task.folds:
        return {}
    calibrations = {}
    for head in dataset.heads:
        labelled_cases = np.count_nonzero(dataset.labelled[: task.real, head.start])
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
        method="auto", cases=task.real, iterations=last_step, curve=leader.curve, settings=", ".join(listed)
    )
