"""The base learners, cross-validated."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...knowledge.concepts import Array
from ...knowledge.profiles import Profiles
from ..backpropagation import Layers
from ..profiles.refinement import counts_of, refined, with_worth
from ..profiles.weights import layer_of
from . import hyperparameters
from .base_learners import LearningCurve, train_base_learner
from .dataset import Dataset, Targets, ValidationSet
from .hyperparameters import Hyperparameters
from .naive_bayes import fit_naive_bayes
from .stacking import Band, validation_loss
from .teacher import Teacher


@dataclass(frozen=True)
class Candidate:
    """Its networks read the input nodes, but for those `as_trained`, which read its own view of them."""

    name: str
    fold_models: Sequence[Layers]
    final_models: Sequence[Layers]  # their mean is used: one refitted on all the cases, or else the fold models
    out_of_fold_sums: Array  # (validation cases, output nodes)
    learner: Hyperparameters | None = None  # naive Bayes has none, and no curve
    curve: LearningCurve = ()
    as_trained: Sequence[Layers] = ()
    is_authors: bool = False  # the others count only as far as they prove themselves beside it

    @property
    def from_theory(self) -> bool:
        return bool(self.learner and self.learner.theory)

    @property
    def needs_every_answer(self) -> bool:
        return bool(self.learner and self.learner.needs_every_answer)


class CrossValidation:
    """With `refit`, each learner is also trained on all the cases. A theory always is, to end as one network."""

    def __init__(self, dataset: Dataset, validation: ValidationSet, *, refit: bool) -> None:
        self.dataset, self.validation, self.refit = dataset, validation, refit

    def of_learners(self, learners: Sequence[Hyperparameters]) -> list[Candidate]:
        candidates = []
        for place, learner in enumerate(learners):
            self.dataset.task.report_progress(place / (len(learners) + 1))
            candidates.append(self._trained(learner))
        return candidates

    def of_naive_bayes(self) -> Candidate:
        networks = [fit_naive_bayes(self.dataset, rows) for rows in self._training_rows(self.refit)]
        return Candidate("naive Bayes", *self._parts(networks))

    def of_profiles(self, profiles: Profiles) -> Candidate:
        """The author's, as each fold's real cases refine them. The final model has them all."""
        task, networks = self.dataset.task, []
        for rows in self._training_rows(refit=True):
            counts = counts_of(profiles, task.concepts, task.cases.take(rows[rows < task.real]))
            own = refined(with_worth(profiles, counts), counts, shares_worth=profiles.worth)
            networks.append([layer_of(own, task.concepts, self.dataset.encodings)])
        return Candidate("profiles", *self._parts(networks), is_authors=True)

    def for_consultations(self, others: Sequence[Candidate], band: Band, teachers: Sequence[Layers]) -> Candidate:
        """It starts from the best of the `others` that is like it, since what that one found in whole cases would be
        hard to find again in a few answers. `teachers` are the fold models that serve whole cases.
        """
        alike = [each for each in others if each.learner and hyperparameters.can_start_consulted(each.learner)]
        pretrained = self.best(alike, band).as_trained
        learner = hyperparameters.for_consultations(
            self.dataset.task.cases.n, outputs=self.dataset.targets.shape[1], least_nodes=len(pretrained[0][0].nodes)
        )
        return self._trained(learner, Teacher(self.dataset, teachers, self._training_rows(self.refit)), pretrained)

    def best(self, candidates: Sequence[Candidate], band: Band) -> Candidate:
        return min(candidates, key=lambda each: validation_loss(self.dataset.heads, each.out_of_fold_sums, band))

    def _trained(
        self, learner: Hyperparameters, teacher: Targets | None = None, pretrained: Sequence[Layers] = ()
    ) -> Candidate:
        rows = self._training_rows(self.refit or learner.theory is not None)
        as_trained, curve = train_base_learner(self.dataset, learner, rows, teacher=teacher, pretrained=pretrained)
        networks = list(map(self.dataset.view(learner.detail).on_input_nodes, as_trained))
        return Candidate(learner.name, *self._parts(networks), learner, curve, as_trained)

    def _training_rows(self, refit: bool) -> list[Array]:
        by_fold = [training for training, _ in self.dataset.folds]
        return [*by_fold, self.dataset.all_rows] if refit else by_fold

    def _parts(self, networks: Sequence[Layers]) -> tuple[Sequence[Layers], Sequence[Layers], Array]:
        """The fold models, the final models and the out-of-fold sums, of networks trained on the `_training_rows`."""
        folds = len(self.dataset.folds)
        return networks[:folds], networks[folds:] or networks[:folds], self.validation.predict(networks[:folds])
