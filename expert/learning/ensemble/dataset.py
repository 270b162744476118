"""A task's cases, encoded once for all the base learners: as training batches, and as a validation set.

Both take the cases with their blanks imputed, and hide answers by input dropout.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...inference.networks.encoder import Encoder
from ...inference.networks.forward import forward
from ...knowledge.activations import softmax
from ...knowledge.concepts import Array, Number, Word
from ...knowledge.encodings import Head, declared_heads, matched_activation, one_node_a_value
from ..backpropagation import Batch, Layers
from ..imputation import imputations
from ..information import mutual_information
from ..monotone import direction
from ..profiles.weights import steps_of
from ..replays import turns
from ..task import Task
from ..theory.translation import with_theory_nodes
from . import dropout
from .amounts import head_for_amounts, standardised
from .dropout import Masks
from .features import UNLABELLED, Features, bin_indicators, features_of
from .hyperparameters import Hyperparameters
from .views import Detail, View

MOST_VALIDATION_CASES = 12_000  # over all the folds; enough for the few coefficients that are fitted on them
MOST_VALIDATION_SUMS = 400_000  # of those cases; with many output nodes, fewer cases tell as much
MOST_DROPOUT_COPIES = 8  # of one held-out case; more would tell little that is new
CONSULTED_SHARE = 0.6  # of those copies, the share that have a consultation's answers; the rest have them at random
DECISIVENESS, LEAST_EMPHASIS = 8, 0.03  # a case at 90% then counts about ten times as much as one at 60%
MOST_IMPUTATIONS = 8  # of one case, so that a network does not learn a single draw by heart
IMPUTED_CASES = 20_000  # about; a large table needs fewer draws
DROPOUT_MASKS = 2048  # drawn once and reused, since drawing them for each batch would slow every step
PASSES_SHUFFLED_AT_ONCE = 4  # for the same reason
MOST_RAMPS, FEWEST_RAMPS = 12, 4  # for one number
RAMPS_IN_ALL = 400  # so that many numbers each have fewer
CASES_A_RAMP = 8  # at least
QUARTILES = (0.25, 0.5, 0.75)  # they make classes of a number goal, for finding cut points
MOST_LABELLINGS = 20  # of a goal with several values, only so many are searched for cut points


Targets = Callable[[Array, Array], Array]  # in place of the labels: from a batch's copies, and the inputs known in each


class ValidationSet(NamedTuple):
    """The held-out cases, fold after fold. Each fold has them as they are, and then copies of them with dropout."""

    inputs: Sequence[Array]  # for each fold, (its cases, input nodes)
    targets: Array  # (cases, output nodes)
    loss_weights: Array  # (cases, output nodes): 0 where a target is blank or a firm rule gives it, else 1
    count_known: Array  # (cases,): of the inputs
    has_dropout: Array  # (cases,)

    def predict(self, fold_models: Sequence[Layers]) -> Array:
        """(cases, output nodes): the out-of-fold sums, each from the model that was trained without the case."""
        return np.vstack([forward(layers, inputs) for layers, inputs in zip(fold_models, self.inputs)])

    def towards_stops(self, heads: Sequence[Head], sums: Array, most_known: int) -> "ValidationSet":
        """Of the cases with at most so many inputs known, those on which these sums are decisive count for more.

        That is where consultations stop, and so where a chance is shown. The others would swamp them, with their loss.
        """
        weights, has_few = self.loss_weights.copy(), self.count_known <= most_known
        for head in (each for each in heads if each.activation == "softmax" and has_few.any()):
            emphasis = LEAST_EMPHASIS + softmax(sums[has_few, head.nodes]).max(axis=1, keepdims=True) ** DECISIVENESS
            weights[has_few, head.nodes] *= emphasis / emphasis.mean()
        return self._replace(loss_weights=weights)

    def case_weights(self, head: Head, *, dropout_total: float, at_most: float = math.inf) -> Array:
        """(cases,), in which the copies with dropout together count for `dropout_total` times the whole cases.

        One copy counts for `at_most` so many whole cases.
        """
        copy_weight = dropout_total * (~self.has_dropout).sum() / self.has_dropout.sum()
        return self.loss_weights[:, head.start] * np.where(self.has_dropout, min(at_most, copy_weight), 1)


class Dataset:
    def __init__(self, task: Task) -> None:
        self.task = task
        heads = [replace(head, activation=matched_activation(head)) for head in declared_heads(task.outputs, "")]
        self.labelled = task.labelled(heads, np.float32)  # (cases, output nodes)

        features = self._features(heads)
        self.encodings = tuple(
            with_theory_nodes(each.encoding, concept, task.network.theory)
            for concept, each in zip(task.inputs, features)
        )
        self.encoder = Encoder(task.concepts, self.encodings, np.float32)
        # These have a row for each copy of a case. The first rows are the cases in order.
        self.copies = imputations(task, draws=min(MOST_IMPUTATIONS, IMPUTED_CASES // task.cases.n + 1))
        self.inputs = np.ascontiguousarray(self.encoder.many(self.copies.columns))  # (copies, input nodes)
        known = [concept.known(self.copies.columns[concept.name]) for concept in task.inputs]
        self.known = np.array(known).T  # (copies, input concepts)
        self.turns = turns(task, self.copies)  # (copies, input concepts)

        self.heads = tuple(map(self._scaled_head, heads))
        self.targets = task.targets(self.heads, np.float32)  # (cases, output nodes)
        self.has_ramps = any(
            isinstance(each, Number) and own.ramps.any() for each, own in zip(task.inputs, self.encodings)
        )
        self._relevances: dict[bytes, Array] = {}
        self._views: dict[Detail, View] = {}

        node_counts = [len(encoding.nodes) for encoding in self.encodings]
        self.concept_of_node = np.repeat(np.arange(len(node_counts)), node_counts)  # (input nodes,)
        self.is_indicator = np.zeros(self.encoder.size, bool)  # (input nodes,): those that say "known"
        for each, nodes in zip(features, self.encoder.slices):
            if each.indicator is not None:
                self.is_indicator[nodes.start + each.indicator] = True

        self.all_rows = np.arange(task.cases.n)
        # With too few cases to hold any out, the base learners are weighed on those that they were trained on.
        self.folds = task.folds or [(self.all_rows, self.all_rows)]

    # Encoding

    def _scaled_head(self, head: Head) -> Head:
        """Values are learned as chances, and an amount as a z-score."""
        if head.activation != "linear":
            return head
        concept, cells = self.task.concepts[head.concept], self.task.cases.columns[head.concept]
        rows = np.flatnonzero(concept.known(cells))
        if isinstance(concept, Number):
            return head_for_amounts(head, cells[rows], self.inputs[rows])
        return standardised(head, concept.codes[cells[rows]])

    def _features(self, heads: Sequence[Head]) -> list[Features]:
        task, network = self.task, self.task.network
        labellings = [
            np.where(self.labelled[:, head.start] > 0, classes, UNLABELLED)
            for head in heads
            for classes in self._classes(head)
        ]
        numbers = sum(isinstance(concept, Number) for concept in task.inputs)
        ramp_count = min(MOST_RAMPS, max(RAMPS_IN_ALL // (numbers or 1), FEWEST_RAMPS), task.cases.n // CASES_A_RAMP)
        if network.has_fixed_shape or network.theory:  # those are read by people, so their nodes are kept few
            ramp_count = 0
        features = []
        for concept in task.inputs:
            cells, monotone = task.cases.columns[concept.name], direction(network, concept.name) != 0
            if network.profiles and isinstance(concept, Word):  # profiles need a node for each value
                features.append(Features(one_node_a_value(concept), indicator=None))
                continue
            pools = not (monotone or network.theory or network.connect)
            cuts = steps_of(network.profiles, concept) if network.profiles else ()
            features.append(
                features_of(
                    concept, cells, labellings, monotone=monotone, ramp_count=ramp_count, pools=pools, cuts=cuts
                )
            )
        return features

    def _classes(self, head: Head) -> list[Array]:
        """A goal as one or more classifications of the cases, each (cases,)."""
        concept, cells = self.task.concepts[head.concept], self.task.cases.columns[head.concept]
        if head.reading == "best":
            return [cells]
        if head.reading == "each":
            return list(concept.bits(cells).T[:MOST_LABELLINGS].astype(int))
        amounts = cells if isinstance(concept, Number) else concept.codes[np.maximum(cells, 0)]
        return [np.searchsorted(np.quantile(amounts[concept.known(cells)], QUARTILES), amounts)]

    def view(self, detail: Detail) -> View:
        if detail not in self._views:
            self._views[detail] = View(self, detail)
        return self._views[detail]

    @cached_property
    def bins(self) -> list[Array]:
        """For each input concept, (cases, bins): a 1 for the bin that the case is in. A blank is in none."""
        bins = []
        for concept, encoding, nodes in zip(self.task.inputs, self.encodings, self.encoder.slices):
            cells = self.task.cases.columns[concept.name]
            bins.append(bin_indicators(concept, encoding, self.inputs[: len(cells), nodes], cells).astype(np.float32))
        return bins

    def relevance(self, rows: Array) -> Array:
        """(input concepts,): the mutual information of each with the goals, over the mean concept's."""
        if (key := rows.tobytes()) not in self._relevances:
            classes = np.zeros_like(self.task.class_indicators, np.float32)
            classes[rows] = self.task.class_indicators[rows]
            bits = np.array([mutual_information(bins.T @ classes) for bins in self.bins])
            self._relevances[key] = bits / (bits.mean() or 1)
        return self._relevances[key]

    # Training and validation

    def loss_weights(self, rows: Array, dropped: Array | None = None) -> Array:
        """(…, output nodes) for `rows` of any shape: 1 for each target that counts, else 0.

        A network is never consulted where a firm rule fires, so such a case counts only when one of the rule's premises
        is `dropped`, which is (cases, input concepts).
        """
        weights = self.labelled[rows]
        for head in self.heads:
            if head.concept not in self.task.rule_premises:
                continue
            premises = self.task.rule_premises[head.concept][rows]
            left_to_network = ~premises.any(axis=-1, keepdims=True)
            if dropped is not None:
                left_to_network |= (premises & dropped).any(axis=-1, keepdims=True)
            weights[..., head.nodes] *= left_to_network
        return weights

    def batches(
        self, training_rows: Sequence[Array], learner: Hyperparameters, teacher: Targets | None
    ) -> Iterator[Batch]:
        """Batches for a stack that has a network for each set of rows. The first cases of each have dropout."""
        random, size, places = self.task.random, learner.batch_size, self.copies.places
        draw_masks = dropout.as_consulted if learner.as_consulted else dropout.at_random
        masks = draw_masks(DROPOUT_MASKS, len(self.encodings), random)
        view, labels = self.view(learner.detail), self._smoothed_targets(learner.label_smoothing)
        with_dropout = round(size * learner.dropout_share)
        case_weights = np.ones((size, 1), np.float32)
        case_weights[:with_dropout] = learner.dropout_weight
        case_weights /= case_weights.sum()
        every_target_counts = self.labelled.all() and not self.task.rule_premises

        first_masks = random.integers(DROPOUT_MASKS - size, size=learner.steps)
        for rows, first in zip(_shuffled_batches(training_rows, size, random), first_masks):
            copies, own = places[first % len(places)].take(rows), slice(first, first + with_dropout)
            inputs, known = view.inputs.take(copies, axis=0), masks.kept[own]
            if learner.as_consulted:
                known = Masks(masks.questions[own], known).known(self.turns.take(copies, axis=0))
            if with_dropout:
                inputs[:, :with_dropout] *= known.take(view.concept_of_node, axis=-1)
            loss_weights = case_weights
            if not every_target_counts:
                dropped = np.zeros((*rows.shape, len(self.encodings)), bool)
                dropped[:, :with_dropout] = ~known
                loss_weights = self.loss_weights(rows, dropped) * case_weights
            yield Batch(inputs, teacher(copies, known) if teacher else labels.take(rows, axis=0), loss_weights)

    def _smoothed_targets(self, share: float) -> Array:
        """Label smoothing (Szegedy and others, 2016): a share of each choice's target is spread over all its values."""
        targets = self.targets.copy() if share else self.targets
        for head in (each for each in self.heads if share and each.reading == "best"):
            targets[:, head.nodes] += share * (1 / (head.stop - head.start) - targets[:, head.nodes])
        return targets

    def validation_set(self) -> ValidationSet:
        random, places = self.task.random, self.copies.places
        most_whole = min(MOST_VALIDATION_CASES, MOST_VALIDATION_SUMS // self.targets.shape[1]) // len(self.folds) + 1
        rows_by_fold = []
        is_copy = []
        for _, held_out in self.folds:
            whole = random.permutation(held_out)[:most_whole]
            again = np.resize(whole, min(most_whole, MOST_DROPOUT_COPIES * len(whole)))
            rows_by_fold.append(np.concatenate([whole, again]))
            is_copy.append(np.repeat([False, True], [len(whole), len(again)]))

        rows = np.concatenate(rows_by_fold)
        has_dropout = np.concatenate(is_copy)
        copies = places[random.integers(len(places), size=len(rows)), rows]
        consulted, at_random = (
            draw(len(rows), len(self.encodings), random).known(self.turns[copies])
            for draw in (dropout.as_consulted, dropout.at_random)
        )
        is_consulted = random.random((len(rows), 1)) < CONSULTED_SHARE
        dropped = ~np.where(is_consulted, consulted, at_random) & has_dropout[:, None]
        inputs = self.inputs[copies] * ~dropped[:, self.concept_of_node]
        fold_ends = np.cumsum([len(each) for each in rows_by_fold])
        return ValidationSet(
            inputs=np.split(inputs, fold_ends[:-1]),
            targets=self.targets[rows],
            loss_weights=self.loss_weights(rows, dropped),
            count_known=(self.known[copies] & ~dropped).sum(axis=1),
            has_dropout=has_dropout,
        )


def _shuffled_batches(training_rows: Sequence[Array], size: int, random: np.random.Generator) -> Iterator[Array]:
    """Endless rows, (networks, size). Each network passes through its own, in a new order each time."""
    batches_a_pass = max(1, max(map(len, training_rows)) // size)
    length = PASSES_SHUFFLED_AT_ONCE * batches_a_pass * size
    while True:
        streams = []
        for rows in training_rows:
            passes = [random.permutation(rows) for _ in range(math.ceil(length / len(rows)))]
            streams.append(np.concatenate(passes)[:length])
        by_network = np.reshape(streams, (len(training_rows), -1, size))  # (networks, batches, size)
        yield from np.ascontiguousarray(by_network.swapaxes(0, 1))
