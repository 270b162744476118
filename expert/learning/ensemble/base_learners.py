"""Training one base learner by gradient descent, on several sets of rows at once."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from ...inference.networks.forward import forward
from ...knowledge.concepts import Array
from ...knowledge.errors import ExpertError
from ...knowledge.networks import Network, node_names
from ...knowledge.wiring import wire
from ..backpropagation import INPUT_LAYER, Layers, NetworkStack, flatten, map_parameters
from ..losses import residual_gradient
from ..monotone import MonotoneArchitecture, direction, without_score_layer
from ..optimizers import Adam, Constraints, InputGains, Optimizer, WeightDecay, descend, wiring_constraints
from ..theory.initialisation import with_free_nodes, with_lowered_thresholds
from ..theory.translation import Translation
from .dataset import Dataset, Targets
from .hyperparameters import Hyperparameters, TheoryPrior
from .views import View

GAIN_RATE = 4  # times the learning rate; a gain moves many weights, so its gradient is steady
CURVE_POINTS = 10  # on the learning curve, spaced evenly on a log scale
CURVE_CASES = 200  # at most; the curve is only shown, so a sample will do
FIRING_RATE_CASES = 2000  # at most; enough to find a quantile

LearningCurve = tuple[tuple[int, float], ...]  # (step, error)


class _Start(NamedTuple):
    networks: list[Layers]  # one for each set of rows
    constraints: Constraints | None = None
    theory: Array | None = None  # (parameters,): the theory's own weights, towards which they decay


def train_base_learner(
    dataset: Dataset,
    learner: Hyperparameters,
    training_rows: Sequence[Array],
    *,
    teacher: Targets | None = None,
    pretrained: Sequence[Layers] = (),
) -> tuple[list[Layers], LearningCurve]:
    """A network for each set of rows, on the learner's view of the inputs, and the last one's learning curve.

    Each may start from a `pretrained` one.
    """
    view = dataset.view(learner.detail)
    if learner.theory:
        start = _start_from_theory(dataset, learner.theory, training_rows)
    else:
        start = _start_at_random(dataset, view, learner.hidden, len(training_rows))
    for layers, earlier in zip(start.networks, pretrained):
        _take_over(layers, earlier)
    stack = NetworkStack(start.networks, np.float32)
    weight_decay = _weight_decay(dataset, learner, start, training_rows) if learner.weight_decay else None
    optimizer: Optimizer = Adam(
        rate=learner.learning_rate,
        decay_steps=learner.steps,
        beta2=learner.beta2,
    )
    if learner.scales_inputs:
        of_gains = Adam(rate=GAIN_RATE * learner.learning_rate, decay_steps=learner.steps, beta2=learner.beta2)
        optimizer = InputGains(stack, view.concept_of_node, optimizer, of_gains)
    loss_gradient = residual_gradient(dataset.heads)
    batches = dataset.batches(training_rows, learner, teacher)

    curve = []
    checkpoints = np.unique(np.geomspace(1, learner.steps, CURVE_POINTS).round().astype(int)).tolist()
    for done, checkpoint in pairwise([0, *checkpoints]):
        stretch = islice(batches, checkpoint - done)
        descend(stack, stretch, loss_gradient, optimizer, constraints=start.constraints, weight_decay=weight_decay)
        curve.append((checkpoint, _training_error(dataset, view, stack.network(-1), training_rows[-1])))

    networks: list[Layers] = [stack.network(index) for index in range(len(training_rows))]
    if is_monotone(dataset.task.network):
        networks = [without_score_layer(layers) for layers in networks]
    elif learner.theory:
        for layers in networks:
            _build_in_mean_imputation(layers, dataset)
    return networks, tuple(curve)


def is_monotone(network: Network) -> bool:
    return bool(network.rising or network.falling)


# Initial weights


def _start_from_theory(dataset: Dataset, prior: TheoryPrior, training_rows: Sequence[Array]) -> _Start:
    task = dataset.task
    translation = Translation(task.network, task.concepts, dataset.encodings)
    theory = translation.layers(prior.omega, output_omega=prior.output_omega)
    theory = with_free_nodes(theory, task.network.hidden or (), task.random)
    networks: list[Layers] = [
        with_lowered_thresholds(theory, dataset.inputs[rows[:FIRING_RATE_CASES]], firing_rate=prior.firing_rate)
        for rows in training_rows
    ]
    return _Start(networks, theory=flatten(theory).astype(np.float32))


def _start_at_random(dataset: Dataset, view: View, sizes: Sequence[int], count: int) -> _Start:
    task = dataset.task
    wiring = _wiring(dataset, view, sizes)
    networks = [_random_weights(wiring, task.random) for _ in range(count)]
    if not is_monotone(task.network):
        return _Start(networks, wiring_constraints(wiring, networks[0], np.float32))
    directions = np.array([direction(task.network, name) for name in task.network.inputs])
    input_signs = np.where(dataset.is_indicator, 0, directions[dataset.concept_of_node])
    monotone = MonotoneArchitecture(task, dataset.heads, wiring, input_signs)
    return _Start([monotone.initial(layers) for layers in networks], monotone.constraints())


def _wiring(dataset: Dataset, view: View, sizes: Sequence[int]) -> Layers:
    network = dataset.task.network
    if network.theory:  # then `hidden` and `activation` are not for the other learners
        network = replace(network, hidden=None, activation=None)
    hidden = network.hidden
    if hidden is None:
        hidden = node_names(list(sizes))
    activations = _activations(dataset, network, hidden_layers=len(hidden))
    return wire(network, dataset.task.concepts, view.encodings, hidden, activations)


def _activations(dataset: Dataset, network: Network, *, hidden_layers: int) -> tuple[str, ...]:
    """One for each hidden layer, and one for the outputs."""
    if not isinstance(network.activation, tuple):
        # With no negative weight after them, rectifiers could only make a convex function.
        default = "tanh" if is_monotone(network) else "relu"
        return (network.activation or default,) * hidden_layers + (dataset.heads[0].activation,)
    for head in dataset.heads:
        if head.activation != network.activation[-1]:
            raise ExpertError(
                f"the own recipe gives `{head.concept}` a `{head.activation}` output\n"
                f"  help: end `activation` with `{head.activation}`, or name a `learn` method"
            )
    return (*network.activation[:hidden_layers], network.activation[-1])


def _random_weights(wiring: Layers, random: np.random.Generator) -> Layers:
    """The variance is 1 / (fan-in + fan-out). A linear model has no symmetry to break, so it starts at 0."""
    is_linear = len(wiring) == 1

    def draw(joins: Array) -> Array:
        deviation = 0.0 if is_linear else (1 / sum(joins.shape)) ** 0.5
        return joins * random.normal(0, deviation, joins.shape)

    return map_parameters(wiring, matrix=draw, thresholds=np.nan_to_num)


def _take_over(layers: Layers, earlier: Layers) -> None:
    """Puts an earlier network's weights in place. Both have one hidden layer, and any further nodes start silent."""
    (hidden, output), (earlier_hidden, earlier_output) = layers, earlier
    nodes = len(earlier_hidden.nodes)
    hidden.matrices[0][:, :nodes] = earlier_hidden.matrices[0]
    hidden.thresholds[:nodes] = earlier_hidden.thresholds
    output.matrices[0][:nodes] = earlier_output.matrices[0]
    output.matrices[0][nodes:] = 0
    output.thresholds[:] = earlier_output.thresholds


# Regularisation


def _weight_decay(
    dataset: Dataset, learner: Hyperparameters, start: _Start, training_rows: Sequence[Array]
) -> WeightDecay:
    by_network = []
    for rows in training_rows:
        prior_variances = 1 - learner.relevance_weighting + learner.relevance_weighting * dataset.relevance(rows)
        by_node = prior_variances[dataset.view(learner.detail).concept_of_node]
        by_network.append(_relative_decay(start.networks[0], by_node) / len(rows))
    strength = np.array(by_network) * learner.weight_decay
    if learner.theory:
        strength *= np.where(start.theory == 0, learner.theory.decay_off_theory, 1)
    return WeightDecay(strength.astype(np.float32), towards=start.theory)


def _relative_decay(layers: Layers, prior_variances: Array) -> Array:
    """(parameters,): the inverse of `prior_variances`, (input nodes,), out of the inputs, and 1 for other weights.

    Thresholds do not decay.
    """

    def decay(lower: int, matrix: Array) -> Array:
        if lower == INPUT_LAYER:
            return np.ones(matrix.shape) / prior_variances[:, None]
        return np.ones(matrix.shape)

    decays = [
        replace(layer, matrices=tuple(map(decay, layer.reads, layer.matrices)), thresholds=np.zeros(len(layer.nodes)))
        for layer in layers
    ]
    return flatten(decays)


# During and after training


def _training_error(dataset: Dataset, view: View, layers: Layers, rows: Array) -> float:
    """½Σ(t − O)² over the rows, estimated from a sample of them."""
    sample = rows[:: len(rows) // CURVE_CASES + 1]
    sums = forward(layers, view.inputs[sample])
    residuals = residual_gradient(dataset.heads)(sums, dataset.targets[sample]) * dataset.loss_weights(sample)
    return float((residuals**2).sum() / 2 * len(rows) / len(sample))


def _build_in_mean_imputation(layers: Layers, dataset: Dataset) -> None:
    """Shifts the weights in place, so that an unknown answer counts as the mean one. Whole cases give what they gave.

    A network that was trained with no dropout would otherwise take an unknown answer to fail every test.
    """
    for nodes, known in zip(dataset.encoder.slices, dataset.known.T):
        if not known.all():
            continue  # the cases in which it has no value have taught it
        # The nodes that sum to 1 in any known answer: the indicator, or else all of a one-hot encoding.
        sum_to_one = dataset.is_indicator[nodes]
        if not sum_to_one.any():
            sum_to_one = np.ones_like(sum_to_one)
        mean_answer = dataset.inputs[:, nodes].mean(axis=0)
        for layer in layers:
            if INPUT_LAYER in layer.reads:
                weights = layer.matrices[layer.reads.index(INPUT_LAYER)][nodes]
                mean_contribution = mean_answer @ weights
                weights[sum_to_one] -= mean_contribution
                layer.thresholds[:] -= mean_contribution
