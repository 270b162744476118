"""The named methods, exactly as the textbooks give them: Hebb, perceptron, delta, backpropagation and Adam."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from ..inference.networks.completions import gaps_in, possible
from ..inference.networks.forward import Encoder, activate, forward
from ..knowledge.activations import ACTIVATIONS
from ..knowledge.concepts import Array, Concept, Number, Word
from ..knowledge.encodings import Encoding, Head, declared, declared_heads, matched_activation, output_nodes
from ..knowledge.errors import ExpertError
from ..knowledge.networks import ONE_LAYER_METHODS, Learn, Network, node_names
from ..knowledge.weights import Layer, Tally, TrainingReport, Weights
from ..knowledge.wiring import declared_activations, typed_in, wire
from . import trainer
from .lesson import Learned, Lesson
from .theory import Translation, with_free_nodes, with_tests
from .trainer import Batch, Stack

THEORY_OMEGA = 4.0  # Towell and Shavlik's own


def declared_encodings(
    network: Network, concepts: Mapping[str, Concept], tallies: Mapping[str, Tally]
) -> tuple[Encoding, ...]:
    spans = {name: tally.span for name, tally in tallies.items()}
    return tuple(
        with_tests(declared(concepts[name], spans.get(name)), concepts[name], network.theory) for name in network.inputs
    )


class Classroom:
    """One network's shape and cases, ready for any number of runs."""

    def __init__(self, lesson: Lesson) -> None:
        network = lesson.network
        assert network.learn is not None
        self.lesson, self.method = lesson, network.learn.method
        self.dtype: Any = np.float32 if self.method == "adam" else np.float64
        self.encodings = declared_encodings(network, lesson.concepts, lesson.tallies)
        if self.method == "adam":
            self.encodings = tuple(map(self._with_blank, self.encodings))
        self.hidden = network.hidden
        if self.hidden is None:
            nodes = sum(len(each.nodes) for each in self.encodings) + sum(len(output_nodes(c)) for c in lesson.outputs)
            self.hidden = node_names([] if self.method in ONE_LAYER_METHODS or network.theory else [max(2, nodes // 2)])
        activations = declared_activations(network, len(self.hidden) + 1)
        self.heads = tuple(map(self._scaled, declared_heads(lesson.outputs, activations[-1])))
        self.wiring = () if network.theory else wire(network, lesson.concepts, self.encodings, self.hidden, activations)
        self.inputs = self._inputs()
        self.targets, given = lesson.targets(self.heads, self.dtype)
        self.given = None if given.all() else given

    def _with_blank(self, encoding: Encoding) -> Encoding:
        """With a node a value, the shares of the values are no value's code, so they can stand for an unknown in
        use too.
        """
        concept = self.lesson.concepts[encoding.concept]
        if not isinstance(concept, Word) or concept.scale:
            return encoding
        return replace(encoding, blank=possible(concept, self.lesson.tallies.get(concept.name))[1] @ encoding.table)

    def _scaled(self, head: Head) -> Head:
        """A number whose cases lie beyond what the activation can give is scaled into it."""
        concept = self.lesson.concepts[head.concept]
        if self.method == "adam" and not isinstance(self.lesson.network.activation, tuple):
            head = replace(head, activation=matched_activation(head))
        activation = ACTIVATIONS[head.activation]
        if head.reading in ("amount", "nearest") and activation.bounded:
            span = concept.range or self.lesson.tallies[concept.name].span if isinstance(concept, Number) else None
            low, high = span or (concept.codes.min(), concept.codes.max())
            if low < activation.off or high > 1:
                unit = float(high - low) / (1 - activation.off) or 1.0
                return replace(head, origin=float(low) - unit * activation.off, unit=unit)
        return head

    def _inputs(self) -> Array:
        """A blank is filled with the mean of what its nodes are in the cases."""
        lesson = self.lesson
        encoder = Encoder(lesson.concepts, self.encodings, self.dtype)
        inputs = np.ascontiguousarray(encoder.many(lesson.cases.columns))
        for concept, nodes in zip(encoder.concepts, encoder.slices):
            cells = lesson.cases.columns[concept.name]
            if (gaps := gaps_in(concept, cells)).any():
                answers, chances = possible(concept, lesson.tallies.get(concept.name))
                own = Encoder(
                    lesson.concepts, [each for each in self.encodings if each.concept == concept.name], self.dtype
                )
                inputs[gaps, nodes] = chances @ own.many({concept.name: answers})
        return inputs

    def _start(self, learn: Learn, random: np.random.Generator) -> Sequence[Layer]:
        network = self.lesson.network
        if network.theory:
            return with_free_nodes(
                Translation(network, self.lesson.concepts, self.encodings).layers(THEORY_OMEGA),
                self.hidden or (),
                random,
            )
        if network.weights:
            return typed_in(network, self.encodings, self.wiring)

        def drawn(shape: tuple[int, ...]) -> Array:
            reach = (
                (6 / sum(shape)) ** 0.5
                if self.method == "adam"
                else 0
                if self.method in ("hebb", "perceptron")
                else 0.5
            )
            return random.uniform(*(learn.start or (-reach, reach)), shape)

        def thresholds(fixed: Array) -> Array:
            return np.where(np.isnan(fixed), drawn(fixed.shape) * (self.method != "adam" or bool(learn.start)), fixed)

        return trainer.each_part(self.wiring, lambda joins: joins * drawn(joins.shape), thresholds)

    def _batches(self, order: Array, size: int) -> Iterator[Batch]:
        """One pass. `order` is (networks, cases), or (1, cases) where all the networks share it."""
        block = size * max(1, 64 // size)  # gathering many single cases at once is faster
        for rows in (order[:, start : start + block] for start in range(0, order.shape[1], block)):
            inputs, targets = self.inputs[rows], self.targets[rows]
            given = None if self.given is None else self.given[rows]
            for cases in (np.s_[:, start : start + size] for start in range(0, rows.shape[1], size)):
                weights = None if given is None else given[cases]
                if self.method == "adam":
                    weights = (1 if weights is None else weights) / targets[cases].shape[1]
                yield Batch(inputs[cases], targets[cases], weights)

    def _errors(self, stack: Stack, own: Array) -> tuple[Array, Array]:
        """For each network: ½Σ(t − O)² over its own cases, and whether every sign is right."""
        error, right = np.zeros(len(stack.parameters)), np.ones(len(stack.parameters), bool)
        middle = np.concatenate(
            [np.full(h.stop - h.start, (1 + ACTIVATIONS[h.activation].off) / 2) for h in self.heads]
        )
        for rows in (slice(start, start + 2048) for start in range(0, len(self.inputs), 2048)):
            outputs, targets = activate(self.heads, forward(stack.layers, self.inputs[rows])), self.targets[rows]
            counts = own[:, rows, None] if self.given is None else own[:, rows, None] * self.given[rows]
            centre = np.where(self.targets.min(0) < 0, 0, middle)
            error += ((targets - outputs) ** 2 * counts).sum((1, 2)) / 2
            right &= (((outputs - centre) * (targets - centre) > 0) | (counts == 0)).all((1, 2))
        return error, right

    def run(self, runs: Sequence[tuple[Learn, Array]], seed: int) -> list[tuple[Weights | None, TrainingReport]]:
        """Trains a network for each setting and its rows. One whose weights grow without bound gives None."""
        learn, random = runs[0][0], np.random.default_rng(seed)
        starts = [self._start(each, np.random.default_rng(seed)) for each, _ in runs]
        stack = Stack(starts, self.dtype)
        restraint = trainer.bounds(self.wiring, starts[0], self.dtype) if self.wiring else trainer.Restraint()
        rates, momenta = (
            np.array([[getattr(each, key)] for each, _ in runs], self.dtype) for key in ("rate", "momentum")
        )
        step = trainer.Adam(rates) if self.method == "adam" else trainer.Momentum(rates, momenta)
        matched = self.method == "adam" and all(
            head.activation in ("softmax", "sigmoid", "linear") for head in self.heads
        )
        rule = (
            trainer.hebbian
            if self.method == "hebb"
            else trainer.plain_error
            if matched or self.method == "perceptron"
            else trainer.squared_error
        )
        longest = max(len(rows) for _, rows in runs)
        shared = all(rows is runs[0][1] for _, rows in runs)
        order = np.array([np.resize(rows, longest) for _, rows in (runs[:1] if shared else runs)])
        own = np.array([np.bincount(rows, minlength=len(self.inputs)) for _, rows in runs], self.dtype)
        most = learn.iterations or int(np.clip(500_000 * (learn.batch or longest) // longest, 1000, 100_000))
        stops = learn.until_error is not None or learn.until_signs
        curves: list[list[tuple[int, float]]] = [[] for _ in runs]
        results: dict[int, tuple[Weights | None, TrainingReport]] = {}
        marks = {int(mark) for mark in np.geomspace(1, most, 12 if self.method == "adam" else 60).round()}
        with np.errstate(all="ignore"):
            for iteration in range(1, most + 1):
                if self.method == "adam":
                    order = random.permuted(order, axis=1)
                trainer.descend(stack, self._batches(order, learn.batch or longest), rule(self.heads), step, restraint)
                if not stops and iteration not in marks:
                    self.lesson.progress(f"training {self.lesson.network.name}", iteration / most)
                    continue
                errors, signs = self._errors(stack, own)
                met = (errors <= (learn.until_error if learn.until_error is not None else -1)) | (
                    signs & learn.until_signs
                )
                lost = ~np.isfinite(errors) | ~(abs(stack.parameters).max(1) < 1e30)
                for place in (place for place in range(len(runs)) if place not in results):
                    over = met[place] or lost[place] or iteration == most
                    if over or iteration in marks:
                        curves[place].append((iteration, float(errors[place])))
                    if over:
                        weights = (
                            None
                            if lost[place]
                            else Weights(self.encodings, stack.network(place), self.heads, "completed")
                        )
                        account = TrainingReport(
                            self.method,
                            len(runs[place][1]),
                            iteration,
                            tuple(curves[place]),
                            bool(met[place]) if stops else None,
                        )
                        results[place] = weights, account
                if len(results) == len(runs):
                    break
                self.lesson.progress(f"training {self.lesson.network.name}", iteration / most)
        return [results[place] for place in range(len(runs))]


def learn_classically(lesson: Lesson) -> Learned:
    learn, room, seed = lesson.network.learn, Classroom(lesson), int(lesson.random.integers(2**32))
    assert learn is not None

    def run(rows: Sequence[Array]) -> list[tuple[Weights, TrainingReport]]:
        results = room.run([(learn, each) for each in rows], seed) if rows else []
        if any(weights is None for weights, _ in results):
            help = "lower the `rate`, or scale large numbers with `better`"
            raise ExpertError(
                f"network `{lesson.network.name}` did not converge: its weights grew without bound\n  help: {help}"
            )
        return [(weights, account) for weights, account in results if weights]

    weights, account = run([np.arange(lesson.cases.n)])[0]
    settings = f"rate {learn.rate:g}" + f", momentum {learn.momentum:g}" * bool(learn.momentum)
    return Learned(
        weights,
        replace(account, settings=settings),
        cache(lambda: [each for each, _ in run([train for train, _ in lesson.folds])]),
    )
