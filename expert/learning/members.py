"""The networks that the own recipe tries. Each is trained once for each fold, as one stack."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise

import numpy as np

from ..inference.networks.forward import forward
from ..knowledge.concepts import Array
from ..knowledge.encodings import known_node, output_nodes
from ..knowledge.errors import ExpertError
from ..knowledge.networks import node_names
from ..knowledge.weights import Layer
from ..knowledge.wiring import wire
from . import trainer
from .monotone import Ladder, folded
from .syllabus import Syllabus
from .theory import Translation, loosened, with_free_nodes
from .trainer import Restraint, Stack

Layers = Sequence[Layer]


@dataclass(frozen=True)
class Setting:
    name: str
    hidden: int  # nodes, where the author has not laid them out
    decay: float  # the pull of each weight towards its start, times the number of cases
    hiding: float  # the share of each batch in which answers are hidden
    steps: int
    rate: float = 0.01
    batch: int = 64
    heed: float = 1.0  # how much a case with hidden answers counts beside a whole one
    focus: float = 0.0  # how much less the pull is on a concept that says much by itself
    omega: float = 0.0  # the strength of a theory's starting weights; 0 leaves the theory out
    stiff: float = 1.0  # how much stronger the pull is on a weight that the theory does not have
    loose: float = 0.0  # the share of the cases that each of the theory's nodes is made to fire on at first, at least


def train(syllabus: Syllabus, setting: Setting, rows: Sequence[Array]) -> tuple[list[Layers], list[tuple[int, float]]]:
    """A network for each set of rows, and the last one's learning curve."""
    network, random = syllabus.lesson.network, syllabus.random
    restraint = Restraint()
    if setting.omega:
        theory = Translation(network, syllabus.lesson.concepts, syllabus.encodings).layers(setting.omega, 4.0)
        shape: Layers = with_free_nodes(theory, network.hidden or (), random)
        starts: list[Layers] = [loosened(shape, syllabus.inputs[own[:2000]], setting.loose) for own in rows]
        restraint = Restraint(anchor=trainer.flat(shape).astype(np.float32))
    else:
        shape = _wiring(syllabus, setting.hidden)
        starts = [_drawn(shape, random) for _ in rows]
        restraint = trainer.bounds(shape, starts[0], np.float32)
    ladder = Ladder(syllabus, shape) if network.rising or network.falling else None
    if ladder:
        starts, restraint = list(map(ladder.start, starts)), ladder.restraint()
    stack = Stack(starts, np.float32)
    decay = [
        _decay(starts[0], syllabus.relevance(own) if setting.focus else None, setting.focus) / len(own) for own in rows
    ]
    stiffness = np.where(restraint.anchor == 0, setting.stiff, 1) if setting.omega else 1
    restraint = restraint._replace(decay=(np.array(decay) * setting.decay * stiffness).astype(np.float32))
    batches = syllabus.batches(rows, setting.batch, setting.steps, setting.hiding, setting.heed)
    step, slope = trainer.Adam(setting.rate, setting.steps, 0.99), trainer.plain_error(syllabus.heads)
    curve, sample = [], rows[-1][:: len(rows[-1]) // 200 + 1]
    for done, mark in pairwise([0, *np.unique(np.geomspace(1, setting.steps, 10).round().astype(int)).tolist()]):
        trainer.descend(stack, islice(batches, mark - done), slope, step, restraint)
        errors = slope(
            forward(stack.network(-1), syllabus.inputs[sample]), syllabus.targets[sample]
        ) * syllabus.weights(sample)
        curve.append((mark, float((errors**2).sum() / 2 * len(rows[-1]) / len(sample))))
    networks = [stack.network(place) for place in range(len(rows))]
    return [
        folded(each) if ladder else each if setting.hiding else _centred(each, syllabus) for each in networks
    ], curve


def _centred(layers: Layers, syllabus: Syllabus) -> Layers:
    """The same network on whole cases, in which an unknown answer now counts as the mean one.

    A network that was trained with nothing hidden would otherwise take it to fail every test.
    """
    shifted = [layer for layer in layers if 0 in layer.reads]
    for concept, encoding, nodes, known in zip(
        syllabus.lesson.inputs, syllabus.encodings, syllabus.encoder.slices, syllabus.known.T
    ):
        if not known.all():
            continue  # the cases' own blanks have taught it
        flag = np.array([node == known_node(concept) for node in encoding.nodes])
        ones = flag if flag.any() else ~flag  # the nodes that sum to 1 in any known answer
        for layer in shifted:
            weights = layer.matrices[layer.reads.index(0)][nodes]
            mean = syllabus.inputs[:, nodes].mean(0) @ weights
            weights[ones] -= mean
            layer.thresholds[:] -= mean
    return layers


def _wiring(syllabus: Syllabus, width: int) -> Layers:
    lesson, network = syllabus.lesson, syllabus.lesson.network
    if network.theory:
        network = replace(network, hidden=None, activation=None)
    hidden = node_names([width] if width else []) if network.hidden is None else network.hidden
    if isinstance(network.activation, tuple):
        if wrong := next((head for head in syllabus.heads if head.activation != network.activation[-1]), None):
            help = f"end `activation` with `{wrong.activation}`, or name a `learn` method"
            raise ExpertError(f"the own recipe gives `{wrong.concept}` a `{wrong.activation}` output\n  help: {help}")
        activations = network.activation[: len(hidden)] + network.activation[-1:]
    else:
        usual = network.activation or ("tanh" if network.rising or network.falling else "relu")
        activations = (usual,) * len(hidden) + (syllabus.heads[0].activation,)
    return wire(network, lesson.concepts, syllabus.encodings, hidden, activations)


def _drawn(wiring: Layers, random: np.random.Generator) -> Layers:
    def matrix(joins: Array) -> Array:
        return joins * random.normal(0, (1 / sum(joins.shape)) ** 0.5 * (len(wiring) > 1), joins.shape)

    return trainer.each_part(wiring, matrix, np.nan_to_num)


def _decay(layers: Layers, relevance: Array | None, focus: float) -> Array:
    def pull(lower: int, matrix: Array) -> Array:
        return np.ones(matrix.shape) / (
            (1 - focus + focus * relevance)[:, None] if relevance is not None and not lower else 1
        )

    pulls = (
        replace(each, matrices=tuple(map(pull, each.reads, each.matrices)), thresholds=np.zeros(len(each.nodes)))
        for each in layers
    )
    return trainer.flat(list(pulls))


def counted(syllabus: Syllabus, rows: Array, prior: float = 0.5) -> Layers:
    """Naive Bayes as one layer. Its weights come from counts, and an unknown answer simply adds nothing."""
    weights = np.zeros_like(syllabus.given)
    weights[rows] = syllabus.weights(rows)
    had, lacked = syllabus.targets * weights, (1 - syllabus.targets) * weights
    each = np.concatenate([np.full(head.stop - head.start, head.reading == "each") for head in syllabus.heads])
    amount = np.concatenate([np.full(head.stop - head.start, head.activation == "linear") for head in syllabus.heads])
    had[:, amount] = 0

    def logs(counts: Array) -> Array:
        """Each class's chance of each bin, drawn towards the chance over all classes."""
        usual = (counts.sum(1, keepdims=True) + 1) / (counts.sum() + len(counts))
        return np.log((counts + prior * len(counts) * usual) / (counts.sum(0) + prior * len(counts)) / usual)

    matrix = np.zeros((syllabus.encoder.size, had.shape[1]))
    for bins, nodes in zip(syllabus.bins, syllabus.encoder.slices):
        evidence = logs(bins.T @ had)
        if each.any():
            evidence = np.where(each, evidence - logs(bins.T @ lacked), evidence)
        inputs = syllabus.inputs[:, nodes]
        gram = (inputs.T @ inputs).astype(float)
        matrix[nodes] = np.linalg.solve(gram + 1e-3 * np.eye(len(gram)), inputs.T @ bins @ evidence)
    odds = np.log(had.sum(0) + 0.5) - np.where(each, np.log(lacked.sum(0) + 0.5), np.log(len(rows)))
    nodes_out = tuple(node for concept in syllabus.lesson.outputs for node in output_nodes(concept))
    return [
        Layer(
            nodes_out,
            (0,),
            ((matrix * ~amount).astype(np.float32),),
            (-odds * ~amount).astype(np.float32),
            syllabus.heads[0].activation,
        )
    ]
