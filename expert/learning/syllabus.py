"""The own recipe's cases, encoded once: in batches with answers hidden, and as the held-out exam."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from ..inference.networks.forward import Encoder, forward
from ..knowledge.concepts import Array, Number
from ..knowledge.encodings import Head, declared_heads, matched_activation
from ..knowledge.weights import Layer
from . import features
from .lesson import Lesson
from .theory import with_tests
from .trainer import Batch, shuffled

EXAM_CASES = 12_000
MASKS = 2048


class Exam(NamedTuple):
    """Held-out cases, fold after fold: as they are, and again with answers hidden."""

    inputs: Sequence[Array]  # for each fold, (cases, nodes)
    targets: Array
    weights: Array  # 0 where a target is blank, or a firm rule gives it
    shares: Array  # of the answers that are known
    hidden: Array  # whether a row is of the second kind

    def sums(self, networks: Sequence[Sequence[Layer]]) -> Array:
        return np.vstack([forward(layers, inputs) for layers, inputs in zip(networks, self.inputs)])


class Syllabus:
    def __init__(self, lesson: Lesson) -> None:
        self.lesson, self.random, network, columns = lesson, lesson.random, lesson.network, lesson.cases.columns
        self.heads = tuple(map(self._head, declared_heads(lesson.outputs, "")))
        self.targets, self.given = lesson.targets(self.heads, np.float32)
        goals = list(self._classes())
        monotone = {*network.rising, *network.falling}
        self.encodings = tuple(
            with_tests(features.encoding(each, columns[each.name], goals, each.name in monotone), each, network.theory)
            for each in lesson.inputs
        )
        self.encoder = Encoder(lesson.concepts, self.encodings, np.float32)
        self.inputs = np.ascontiguousarray(self.encoder.many(columns))
        self.known = np.array([each.known(columns[each.name]) for each in lesson.inputs]).T
        self.concept_of = np.repeat(np.arange(len(self.encodings)), [len(each.nodes) for each in self.encodings])
        everything = np.arange(lesson.cases.n)
        self.folds = lesson.folds or [(everything, everything)]
        self._ruled = [(head, lesson.ruled[head.concept]) for head in self.heads if head.concept in lesson.ruled]
        self._weighted = bool(self._ruled) or not self.given.all()

    def _head(self, head: Head) -> Head:
        concept, cells = self.lesson.concepts[head.concept], self.lesson.cases.columns[head.concept]
        head = replace(head, activation=matched_activation(head))
        if head.activation != "linear":
            return head
        amounts = cells[concept.known(cells)] if isinstance(concept, Number) else concept.codes[cells[cells >= 0]]
        return replace(head, origin=float(amounts.mean()), unit=float(amounts.std()) or 1.0)

    def _classes(self) -> Iterator[Array]:
        for head in self.heads:
            targets, given = self.targets[:, head.nodes], self.given[:, head.start] > 0
            if head.activation == "linear":
                classes = [np.searchsorted(np.quantile(targets[given], [0.25, 0.5, 0.75]), targets[:, 0])]
            else:
                classes = [targets.argmax(1)] if head.reading == "best" else list(targets.T[:20].astype(int))
            yield from (np.where(given, each, -1) for each in classes)

    def hiding(self, n: int) -> Array:
        """(n, concepts): which answers to hide. Each row hides its own share, from none to all."""
        return self.random.random((n, len(self.encodings)), np.float32) < self.random.random((n, 1), np.float32)

    def weights(self, rows: Array, hidden: Array | None = None) -> Array:
        """A network is never consulted where a firm rule fires, so such a case counts only when the rule is blinded."""
        weights = self.given[rows]
        for head, reads in self._ruled:
            read: Any = reads[rows]
            weights[..., head.nodes] *= (~read.any(-1) | (False if hidden is None else (read & hidden).any(-1)))[
                ..., None
            ]
        return weights

    @cached_property
    def _masks(self) -> tuple[Array, Array]:
        hidden = self.hiding(MASKS)
        return hidden, (~hidden).astype(np.float32).take(self.concept_of, 1)

    def batches(self, rows: Sequence[Array], size: int, steps: int, hiding: float, heed: float) -> Iterator[Batch]:
        """Answers are hidden in a share of each batch, and those cases count `heed` times as much as the others."""
        hidden, keep = self._masks
        part = round(size * hiding)
        weights = np.where(np.arange(size) < part, heed, 1).astype(np.float32)[:, None]
        weights /= weights.sum()
        mask = np.zeros((size, len(self.encodings)), bool)
        for picks, start in zip(
            islice(shuffled(rows, size, self.random), steps), self.random.integers(MASKS - size, size=steps)
        ):
            inputs = self.inputs.take(picks, 0)
            inputs[:, :part] *= keep[start : start + part]
            mask[:part] = hidden[start : start + part]
            yield Batch(
                inputs, self.targets.take(picks, 0), self.weights(picks, mask) * weights if self._weighted else weights
            )

    def exam(self) -> Exam:
        most = EXAM_CASES // len(self.folds)
        whole = [self.random.permutation(test)[:most] for _, test in self.folds]
        held = [np.r_[rows, np.resize(rows, min(most // 2, 8 * len(rows)))] for rows in whole]
        rows, hides = np.concatenate(held), np.concatenate([np.arange(len(a)) >= len(b) for a, b in zip(held, whole)])
        hidden = self.hiding(len(rows)) & hides[:, None]
        inputs = np.split(self.inputs[rows] * ~hidden[:, self.concept_of], np.cumsum([len(each) for each in held])[:-1])
        return Exam(inputs, self.targets[rows], self.weights(rows, hidden), (self.known[rows] & ~hidden).mean(1), hides)

    @cached_property
    def bins(self) -> list[Array]:
        columns, encoder = self.lesson.cases.columns, self.encoder
        return [
            features.bins(concept, encoding, self.inputs[:, nodes], columns[concept.name]).astype(np.float32)
            for concept, encoding, nodes in zip(encoder.concepts, self.encodings, encoder.slices)
        ]

    def relevance(self, rows: Array) -> Array:
        """(nodes,): how much each node's concept says of the goals by itself, as a share of the usual."""
        classes = np.zeros_like(self.lesson.activity, np.float32)
        classes[rows] = self.lesson.activity[rows]
        bits = np.array([features.information(each.T @ classes) for each in self.bins])
        return (bits / (bits.mean() or 1))[self.concept_of]
