"""The named methods, exactly as the textbooks give them: Hebb, perceptron, delta, backpropagation and Adam."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from ..inference.networks.completions import gaps_in, possible
from ..inference.networks.encoder import Encoder
from ..inference.networks.forward import activate, forward
from ..knowledge.activations import ACTIVATIONS
from ..knowledge.concepts import Array, Concept, Number, Word
from ..knowledge.encodings import Encoding, Head, declared, declared_heads, matched_activation, output_nodes
from ..knowledge.errors import ExpertError
from ..knowledge.networks import ONE_LAYER_METHODS, Learn, Network, node_names
from ..knowledge.weights import Tally, TrainingReport, Weights
from ..knowledge.wiring import declared_activations, typed_in, wire
from . import losses
from .backpropagation import Batch, Layers, NetworkStack, map_parameters
from .imputation import imputations
from .optimizers import Adam, Momentum, Optimizer, descend, wiring_constraints
from .task import Task, TrainedNetwork, head_sizes
from .theory.initialisation import with_free_nodes
from .theory.translation import Translation, with_theory_nodes

THEORY_OMEGA = 4.0  # Towell and Shavlik's own
INITIAL_WEIGHT_LIMIT = 0.5  # the textbooks start the delta rule and backpropagation between −0.5 and 0.5
LEAST_HIDDEN_NODES = 2  # XOR needs two
DIVERGED_FROM = 1e30  # a weight of this size is close to overflowing a 32-bit float

# Where the author sets no limit, the iterations are as many as make this many updates, which take some seconds.
UPDATE_BUDGET = 500_000
LEAST_ITERATIONS = 1000
MOST_ITERATIONS = 100_000

CURVE_POINTS = 60  # on the learning curve, spaced evenly on a log scale
ADAM_CURVE_POINTS = 12  # each point costs a pass over the cases, and Adam is the method for large tables
GATHERED_CASES = 64  # gathering this many cases at once is faster than a small batch at a time
EVALUATED_CASES = 2048  # at once, which bounds the memory that measuring the error takes


class Run(NamedTuple):
    """One network to train. Runs that are trained together may differ only in their rate, momentum and rows."""

    learn: Learn
    rows: Array


class RunResult(NamedTuple):
    weights: Weights | None  # None if they grew without bound
    report: TrainingReport


def learn_classically(task: Task) -> TrainedNetwork:
    learn = task.network.learn
    assert learn is not None
    trainer = ClassicTrainer(task)
    seed = int(task.random.integers(2**32))

    def checked(result: RunResult) -> Weights:
        if result.weights is None:
            raise ExpertError(
                f"network `{task.network.name}` did not converge: its weights grew without bound\n"
                "  help: lower the `rate`, or scale large numbers with `better`"
            )
        return result.weights

    @cache
    def fold_models() -> list[Weights]:
        runs = [Run(learn, training_rows) for training_rows, _ in task.folds]
        return [checked(result) for result in trainer.train(runs, seed)]

    (result,) = trainer.train([Run(learn, np.arange(task.cases.n))], seed)
    settings = f"rate {learn.rate:g}"
    if learn.momentum:
        settings += f", momentum {learn.momentum:g}"
    return TrainedNetwork(checked(result), replace(result.report, settings=settings), fold_models)


def declared_encodings(
    network: Network, concepts: Mapping[str, Concept], tallies: Mapping[str, Tally]
) -> tuple[Encoding, ...]:
    """The input nodes that the author's declarations imply, and those that the theory tests."""
    encodings = []
    for name in network.inputs:
        span = tallies[name].span if name in tallies else None
        encodings.append(with_theory_nodes(declared(concepts[name], span), concepts[name], network.theory))
    return tuple(encodings)


class ClassicTrainer:
    """One network's architecture and its encoded cases, ready for any number of runs."""

    def __init__(self, task: Task) -> None:
        network = task.network
        assert network.learn is not None
        self.task = task
        self.method = network.learn.method
        # Adam is for speed. The others must agree with a calculation by hand.
        self.dtype: type = np.float32 if self.method == "adam" else np.float64

        self.encodings = declared_encodings(network, task.concepts, task.tallies)
        if self.method == "adam":
            self.encodings = tuple(map(self._with_mean_for_blank, self.encodings))
        self.hidden = self._default_hidden() if network.hidden is None else network.hidden
        activations = declared_activations(network, len(self.hidden) + 1)
        self.heads = tuple(map(self._fitted_head, declared_heads(task.outputs, activations[-1])))
        self.wiring: Layers = ()  # a theory brings its own
        if not network.theory:
            self.wiring = wire(network, task.concepts, self.encodings, self.hidden, activations)

        self.inputs = self._imputed_inputs()  # (cases, input nodes)
        self.targets = task.targets(self.heads, self.dtype)  # (cases, output nodes)
        labelled = task.labelled(self.heads, self.dtype)
        self.labelled = None if labelled.all() else labelled  # (cases, output nodes); None if no target is blank

    # The architecture and the data

    def _default_hidden(self) -> tuple[tuple[str, ...], ...]:
        """The usual rule of thumb: one layer, whose size is the mean of those of the inputs and the outputs."""
        if self.method in ONE_LAYER_METHODS or self.task.network.theory:
            return ()
        inputs = sum(len(encoding.nodes) for encoding in self.encodings)
        outputs = sum(len(output_nodes(concept)) for concept in self.task.outputs)
        return node_names([max(LEAST_HIDDEN_NODES, (inputs + outputs) // 2)])

    def _with_mean_for_blank(self, encoding: Encoding) -> Encoding:
        """The mean of a one-hot encoding is no value's code, so it can stand for an unknown answer in use too."""
        concept = self.task.concepts[encoding.concept]
        if not isinstance(concept, Word) or concept.scale:
            return encoding
        _, chances = possible(concept, self.task.tallies.get(concept.name))
        return replace(encoding, blank=chances @ encoding.table)

    def _fitted_head(self, head: Head) -> Head:
        """An amount whose cases lie beyond what the activation can give is scaled into it."""
        activation_for_each_layer = isinstance(self.task.network.activation, tuple)
        if self.method == "adam" and not activation_for_each_layer:
            head = replace(head, activation=matched_activation(head))
        activation = ACTIVATIONS[head.activation]
        if head.reading not in ("amount", "nearest") or not activation.bounded:
            return head
        low, high = self._span(self.task.concepts[head.concept])
        if low >= activation.off and high <= 1:
            return head
        unit = float(high - low) / (1 - activation.off) or 1.0
        return replace(head, origin=float(low) - unit * activation.off, unit=unit)

    def _span(self, concept: Concept) -> tuple[float, float]:
        if isinstance(concept, Number) and (span := concept.range or self.task.tallies[concept.name].span):
            return span
        return concept.codes.min(), concept.codes.max()

    def _imputed_inputs(self) -> Array:
        """A blank answer is drawn from the model of answers. Any other gap gets its nodes' mean in the cases."""
        task = self.task
        columns = imputations(task, draws=1).columns
        encoder = Encoder(task.concepts, self.encodings, self.dtype)
        inputs = np.ascontiguousarray(encoder.many(columns))
        for concept, encoding, nodes in zip(encoder.concepts, self.encodings, encoder.slices):
            blank = gaps_in(concept, columns[concept.name])
            if blank.any():
                answers, chances = possible(concept, task.tallies.get(concept.name))
                encoded = Encoder(task.concepts, [encoding], self.dtype).many({concept.name: answers})
                inputs[blank, nodes] = chances @ encoded
        return inputs

    # Initial weights

    def _initial_layers(self, learn: Learn, random: np.random.Generator) -> Layers:
        network = self.task.network
        if network.theory:
            theory = Translation(network, self.task.concepts, self.encodings).layers(THEORY_OMEGA)
            return with_free_nodes(theory, self.hidden, random)
        if network.weights:
            return typed_in(network, self.encodings, self.wiring)

        def draw(shape: tuple[int, ...]) -> Array:
            limit = self._initial_limit(shape)
            low, high = learn.start or (-limit, limit)
            return random.uniform(low, high, shape)

        def thresholds(fixed: Array) -> Array:
            drawn = draw(fixed.shape)
            if self.method == "adam" and not learn.start:
                drawn *= 0  # Glorot's initialisation is for the weights alone
            return np.where(np.isnan(fixed), drawn, fixed)

        return map_parameters(self.wiring, matrix=lambda joins: joins * draw(joins.shape), thresholds=thresholds)

    def _initial_limit(self, shape: tuple[int, ...]) -> float:
        if self.method == "adam":
            return (6 / sum(shape)) ** 0.5  # Glorot and Bengio, 2010
        if self.method in ("hebb", "perceptron"):
            return 0
        return INITIAL_WEIGHT_LIMIT

    # Training

    def train(self, runs: Sequence[Run], seed: int) -> list[RunResult]:
        """Trains the runs side by side, each from the same initial weights. An iteration is one pass over the cases."""
        if not runs:
            return []
        learn = runs[0].learn
        initial = [self._initial_layers(run.learn, np.random.default_rng(seed)) for run in runs]
        stack = NetworkStack(initial, self.dtype)
        constraints = wiring_constraints(self.wiring, initial[0], self.dtype) if self.wiring else None
        optimizer = self._optimizer(runs)
        loss_gradient = self._loss_gradient()

        random = np.random.default_rng(seed)
        order = _case_order(runs)
        cases_a_pass = order.shape[1]
        batch_size = learn.batch or cases_a_pass
        iterations = learn.iterations or _affordable_iterations(batch_size, cases_a_pass)
        monitor = _Monitor(self, runs, iterations)
        with np.errstate(all="ignore"):  # weights may overflow, and the monitor reports it
            for iteration in range(1, iterations + 1):
                if self.method == "adam":  # the textbooks' methods keep the author's order
                    order = random.permuted(order, axis=1)
                descend(stack, self._batches(order, batch_size), loss_gradient, optimizer, constraints=constraints)
                monitor.observe(stack, iteration)
                if len(monitor.results) == len(runs):
                    break
                self.task.report_progress(iteration / iterations)
        return [monitor.results[index] for index in range(len(runs))]

    def _optimizer(self, runs: Sequence[Run]) -> Optimizer:
        rates: Array = np.array([[run.learn.rate] for run in runs], self.dtype)
        if self.method == "adam":
            return Adam(rate=rates)
        return Momentum(rate=rates, momentum=np.array([[run.learn.momentum] for run in runs], self.dtype))

    def _loss_gradient(self) -> losses.LossGradient:
        if self.method == "hebb":
            return losses.hebbian_gradient
        matched = all(head.activation in losses.MATCHED_ACTIVATIONS for head in self.heads)
        if self.method == "perceptron" or (self.method == "adam" and matched):
            return losses.residual_gradient(self.heads)
        return losses.squared_error_gradient(self.heads)

    def _batches(self, order: Array, size: int) -> Iterator[Batch]:
        """One pass over the cases, in the order that `_case_order` lays out."""
        block_size = size * max(1, GATHERED_CASES // size)
        for block_start in range(0, order.shape[1], block_size):
            rows = order[:, block_start : block_start + block_size]
            inputs = self.inputs[rows]
            targets = self.targets[rows]
            labelled = None if self.labelled is None else self.labelled[rows]
            for start in range(0, rows.shape[1], size):
                cases = np.s_[:, start : start + size]
                batch = Batch(inputs[cases], targets[cases], None if labelled is None else labelled[cases])
                # Adam descends the mean loss of a batch, and the textbooks' methods its sum.
                yield _averaged(batch) if self.method == "adam" else batch

    def evaluate(self, stack: NetworkStack, case_weights: Array) -> tuple[Array, Array]:
        """For each network: ½Σ(t − O)², and whether every output is on its target's side of the decision boundary.

        `case_weights` is (networks, cases).
        """
        errors = np.zeros(len(case_weights))
        signs_right = np.ones(len(case_weights), bool)
        for start in range(0, len(self.inputs), EVALUATED_CASES):
            rows = slice(start, start + EVALUATED_CASES)
            outputs = activate(self.heads, forward(stack.layers, self.inputs[rows]))
            targets = self.targets[rows]
            weights = case_weights[:, rows, None]
            if self.labelled is not None:
                weights = weights * self.labelled[rows]
            errors += ((targets - outputs) ** 2 * weights).sum(axis=(1, 2)) / 2
            same_side = (outputs - self._boundaries) * (targets - self._boundaries) > 0
            signs_right &= (same_side | (weights == 0)).all(axis=(1, 2))
        return errors, signs_right

    @cached_property
    def _boundaries(self) -> Array:
        """(output nodes,): 0 where some target is negative, else halfway between the activation's off and on."""
        halfway = [(1 + ACTIVATIONS[head.activation].off) / 2 for head in self.heads]
        return np.where(self.targets.min(axis=0) < 0, 0, np.repeat(halfway, head_sizes(self.heads)))


class _Monitor:
    """Records each run's learning curve, and takes its result when it converges, diverges or has no iterations left."""

    def __init__(self, trainer: ClassicTrainer, runs: Sequence[Run], iterations: int) -> None:
        self.results: dict[int, RunResult] = {}  # by index, for the runs that have ended
        self._trainer = trainer
        self._runs = runs
        self._last_iteration = iterations
        self._learn = runs[0].learn
        self._stops_early = self._learn.until_error is not None or self._learn.until_signs
        counts = [np.bincount(run.rows, minlength=trainer.task.cases.n) for run in runs]
        self._case_weights: Array = np.array(counts, trainer.dtype)  # (runs, cases): 1 for a run's own cases
        points = ADAM_CURVE_POINTS if trainer.method == "adam" else CURVE_POINTS
        self._checkpoints = {int(point) for point in np.geomspace(1, iterations, points).round()}
        self._curves: list[list[tuple[int, float]]] = [[] for _ in runs]

    def observe(self, stack: NetworkStack, iteration: int) -> None:
        at_checkpoint = iteration in self._checkpoints
        if not (at_checkpoint or self._stops_early):
            return
        errors, signs_right = self._trainer.evaluate(stack, self._case_weights)
        converged = signs_right & self._learn.until_signs
        if self._learn.until_error is not None:
            converged |= errors <= self._learn.until_error
        bounded = np.isfinite(errors) & (abs(stack.parameters).max(axis=1) < DIVERGED_FROM)

        for index, curve in enumerate(self._curves):
            if index in self.results:
                continue
            ended = converged[index] or not bounded[index] or iteration == self._last_iteration
            if ended or at_checkpoint:
                curve.append((iteration, float(errors[index])))
            if ended:
                weights = self._weights(stack, index) if bounded[index] else None
                self.results[index] = RunResult(weights, self._report(index, iteration, bool(converged[index])))

    def _weights(self, stack: NetworkStack, index: int) -> Weights:
        return Weights(self._trainer.encodings, stack.network(index), self._trainer.heads, unknowns="completed")

    def _report(self, index: int, iteration: int, converged: bool) -> TrainingReport:
        return TrainingReport(
            method=self._trainer.method,
            cases=len(self._runs[index].rows),
            iterations=iteration,
            curve=tuple(self._curves[index]),
            converged=converged if self._stops_early else None,
        )


def _case_order(runs: Sequence[Run]) -> Array:
    """(runs, cases), or (1, cases) where all share their rows. A run with fewer rows than others repeats its first."""
    if all(run.rows is runs[0].rows for run in runs):
        return np.array([runs[0].rows])
    longest = max(len(run.rows) for run in runs)
    return np.array([np.resize(run.rows, longest) for run in runs])


def _affordable_iterations(batch_size: int, cases: int) -> int:
    return int(np.clip(UPDATE_BUDGET * batch_size // cases, LEAST_ITERATIONS, MOST_ITERATIONS))


def _averaged(batch: Batch) -> Batch:
    loss_weights = 1 if batch.loss_weights is None else batch.loss_weights
    return Batch(batch.inputs, batch.targets, loss_weights / batch.targets.shape[1])
