"""Whether the parts of a trained file fit together. Its checksum shows damage, but anyone can make a checksum."""

from collections.abc import Mapping

import numpy as np

from ..knowledge.activations import ACTIVATIONS
from ..knowledge.concepts import UNKNOWN, Array, Concept, Number, Several, Word
from ..knowledge.encodings import Encoding, Head, declared_heads
from ..knowledge.model import Model
from ..knowledge.networks import Network
from ..knowledge.weights import (
    Calibration,
    Credibility,
    ErrorQuantiles,
    Familiarity,
    LatentClasses,
    Layer,
    Tally,
    Training,
    UnseenPair,
    Weights,
)
from .type_checks import has_type

_LARGEST_FACTOR = 1e6  # of a calibration: far past any that training finds, and too small to overflow a sum
_LARGEST_SURPRISE = 1000  # nats, of one answer
_SUM_TOLERANCE = 0.01  # shares that should sum to 1 may have been stored in 32 bits


def _need(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(what)


def check(training: Training, model: Model) -> None:
    """Raises an error, of any kind, if they do not."""
    _need(_has_declared_types(training, model), "a part is of the wrong type")
    _need(training.weights.keys() == model.networks.keys(), "the weights are for other networks")
    for name, network in model.networks.items():
        weights = training.weights[name]
        _need(weights.finite, f"the weights of `{name}` are not finite")
        _need(_weights_fit(weights, network, model.concepts), f"the weights of `{name}` do not fit it")
    _need(
        all(report.curve or report.method == "profiles" for report in training.reports.values()),
        "a learning curve is missing",
    )
    for name, tally in training.tallies.items():
        _check_tally(tally, model.concepts[name])
    for credibility in training.credibilities.values():
        _check_credibility(credibility)
    _need(all(_pair_fits(pair, model.asked) for pair in training.unseen_pairs), "no such value")
    for name, factors in training.value_weights.items():
        fits = factors.shape == (len(model.concluded[name].values),)
        _need(fits and np.isfinite(factors).all() and (factors > 0).all(), "bad calibration")
    for name, familiarity in training.familiarities.items():
        _check_familiarity(familiarity, model.concepts[name], model)
    for name, quantiles in training.error_quantiles.items():
        (network,) = model.networks_for[name]
        _check_error_quantiles(quantiles, model.concepts[name], training.weights[network.name])
    if training.latent_classes:
        _check_latent_classes(training.latent_classes, model)


def _has_declared_types(training: Training, model: Model) -> bool:
    records = [*model.concepts.values(), *model.networks.values(), *model.panels, *model.procedures.values()]
    texts = (model.title, model.about, model.version, *model.cases, *(rule.because for rule in model.rules))
    return (
        has_type(training, Training)
        and all(has_type(record, type(record)) for record in records)
        and has_type(texts, tuple[str, ...])
    )


# Networks


def _weights_fit(weights: Weights, network: Network, concepts: Mapping[str, Concept]) -> bool:
    read = [encoding.concept for encoding in weights.encodings]  # the own recipe may have screened some inputs out
    most_known = [each.most_known for each in weights.specialists]
    return (
        read == [name for name in network.inputs if name in read or weights.unknowns != "learned"]
        and all(_encoding_fits(encoding, concepts[encoding.concept]) for encoding in weights.encodings)
        and all(_layers_fit(layers, weights) for layers in weights.layer_sets)
        and _heads_fit(weights.heads, [concepts[name] for name in network.outputs], len(weights.layers[-1].nodes))
        and all(map(_is_sound, weights.calibrations.values()))
        and most_known == sorted(set(most_known).intersection(range(len(read))))
        and (weights.unknowns == "learned" or not most_known)
    )


def _layers_fit(layers: tuple[Layer, ...], weights: Weights) -> bool:
    sizes = [len(weights.input_nodes), *(len(layer.nodes) for layer in layers)]
    each_fits = all(_layer_fits(layer, sizes[:level]) for level, layer in enumerate(layers, 1))
    return each_fits and layers[-1].nodes == weights.layers[-1].nodes


def _encoding_fits(encoding: Encoding, concept: Concept) -> bool:
    nodes = len(encoding.nodes)
    if isinstance(concept, Several) and nodes - len(concept.values) not in (0, 1):  # the 1 says that it is known
        return False
    blank_fits = encoding.blank is None or encoding.blank.shape == (nodes,)
    return nodes > 0 and encoding.table.shape == concept.table_shape(nodes) and blank_fits


def _layer_fits(layer: Layer, sizes_below: list[int]) -> bool:
    nodes = len(layer.nodes)
    return (
        layer.activation in ACTIVATIONS
        and len(layer.reads) > 0
        and all(0 <= lower < len(sizes_below) for lower in layer.reads)
        and [matrix.shape for matrix in layer.matrices] == [(sizes_below[lower], nodes) for lower in layer.reads]
        and layer.thresholds.shape == (nodes,)
        and all(map(_holds_floats, (*layer.matrices, layer.thresholds)))
    )


def _heads_fit(heads: tuple[Head, ...], outputs: list[Concept], output_nodes: int) -> bool:
    def layout(head: Head) -> tuple[object, ...]:
        return head.concept, head.start, head.stop, head.reading

    declared = declared_heads(outputs, activation="")
    return (
        list(map(layout, heads)) == list(map(layout, declared))
        and all(head.activation in ACTIVATIONS for head in heads)
        and heads[-1].stop == output_nodes
    )


def _holds_floats(array: Array) -> bool:
    return np.issubdtype(array.dtype, np.floating)


def _is_sound(calibration: Calibration) -> bool:
    factors = calibration.factors
    return (
        calibration.shares.shape == factors.shape == (len(factors),)
        and len(factors) > 0
        and bool(((factors > 0) & (factors < _LARGEST_FACTOR)).all())
    )


def _check_credibility(credibility: Credibility) -> None:
    _need(all(0 <= share <= 1 for share in credibility.by_network.values()), "a credibility is out of range")
    for calibration in (credibility.calibration, credibility.by_conflict):
        _need(calibration is None or _is_sound(calibration), "bad calibration")


def _check_error_quantiles(quantiles: ErrorQuantiles, goal: Concept, weights: Weights) -> None:
    misfit = f"the intervals of `{goal.name}` do not fit it"
    parts = quantiles.importances, quantiles.complete, quantiles.levels, quantiles.by_ignorance
    levels = len(quantiles.levels)
    shapes = [(len(weights.encodings),), (2, 2), (levels,), (levels, 2, 2)]
    _need(isinstance(goal, Number) and levels and [part.shape for part in parts] == shapes, misfit)
    _need(all(_holds_floats(part) and np.isfinite(part).all() and (part >= 0).all() for part in parts), misfit)
    _need(_sum_to_one(quantiles.importances) and (np.diff(quantiles.levels) >= 0).all(), misfit)


# What was counted in the cases


def _check_cells(cells: Array, concept: Concept) -> None:
    is_number = isinstance(concept, Number)
    _need(cells.ndim == 1 and _holds_floats(cells) == is_number, f"bad cells for `{concept.name}`")
    if not is_number:
        greatest = concept.every_value if isinstance(concept, Several) else len(concept.values) - 1
        _need(((cells >= UNKNOWN) & (cells <= greatest)).all(), f"`{concept.name}` has no such value")


def _check_tally(tally: Tally, concept: Concept) -> None:
    _check_cells(tally.cells, concept)
    _need(tally.counts.shape == tally.cells.shape and (tally.counts >= 0).all(), "bad counts")
    _need(tally.span is None or isinstance(concept, Number), "bad counts")


def _check_familiarity(familiarity: Familiarity, goal: Concept, model: Model) -> None:
    misfit = "the counts of the cases do not fit"
    (network,) = model.networks_for[goal.name]
    _need(isinstance(goal, Word) and 0 <= familiarity.usual < _LARGEST_FACTOR, misfit)
    _need(familiarity.edges.keys() <= familiarity.surprises.keys() <= set(network.inputs), misfit)
    for name, table in familiarity.surprises.items():
        concept, edges = model.concepts[name], familiarity.edges.get(name)
        _need(isinstance(concept, Word) if edges is None else isinstance(concept, Number) and edges.ndim == 1, misfit)
        levels = len(concept.values) if edges is None else len(edges) + 1
        _need(table.shape == (len(goal.values), levels + len(concept.marks)), misfit)
        _need((abs(table) < _LARGEST_SURPRISE).all() and not table[:, levels:].any(), misfit)


def _pair_fits(pair: UnseenPair, asked: Mapping[str, Concept]) -> bool:
    answers = ((pair.concept, pair.value), (pair.other, pair.other_value))
    return all(0 <= value < len(asked[name].values) for name, value in answers)


def _sum_to_one(shares: Array) -> bool:
    """Along the last axis."""
    return bool((shares >= 0).all()) and np.allclose(shares.sum(-1), 1, atol=_SUM_TOLERANCE)


def _check_latent_classes(latent: LatentClasses, model: Model) -> None:
    misfit = "the counts of the cases do not fit"
    (classes,) = latent.shares.shape
    _need(classes and (latent.shares > 0).all() and _sum_to_one(latent.shares), misfit)
    numbers = {name for name in latent.cells if isinstance(model.asked[name], Number)}
    _need(latent.edges.keys() == numbers, misfit)
    for name, cells in latent.cells.items():
        _check_cells(cells, model.asked[name])
        chances, answers = latent.chances[name], len(cells) - 1  # the last cell is the blank
        _need(answers > 0 and chances.shape == (classes, len(cells)) and _sum_to_one(chances), misfit)
        _need(name not in numbers or latent.edges[name].shape == (answers - 1,), misfit)
    if latent.values is not None:
        _check_cells(latent.values, model.concepts[latent.goal])
        _need(latent.values.shape == (classes,) and (np.diff(latent.values) >= 0).all(), misfit)
