"""Whether the parts of a trained file fit together. Its checksum shows damage, but anyone can make a checksum."""

import dataclasses
import math
from collections.abc import Mapping
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from ..knowledge import expressions
from ..knowledge.activations import ACTIVATIONS
from ..knowledge.concepts import Array, Concept, Number, Several
from ..knowledge.encodings import output_nodes
from ..knowledge.model import Model
from ..knowledge.networks import Network
from ..knowledge.weights import Calibration, LatentClasses, Training, Weights

_hints: Any = cache(get_type_hints)


def _is(part: Any, kind: Any) -> bool:
    """Whether a record and all within it have the types that they declare."""
    origin, inner = get_origin(kind), get_args(kind)
    if kind == Array:
        return isinstance(part, np.ndarray) and part.ndim > 0
    if origin in (Union, UnionType):
        return isinstance(part, expressions.Expression) or any(_is(part, each) for each in inner)
    if origin is Literal:
        return part in inner
    if origin is tuple:
        kinds = inner[:1] * len(part) if inner[-1] is ... and isinstance(part, tuple) else inner
        return isinstance(part, tuple) and len(part) == len(kinds) and all(map(_is, part, kinds))
    if origin is Mapping:
        return isinstance(part, Mapping) and all(
            _is(key, inner[0]) and _is(each, inner[1]) for key, each in part.items()
        )
    if dataclasses.is_dataclass(part):
        return type(part) is kind and all(
            _is(getattr(part, each.name), _hints(kind)[each.name]) for each in dataclasses.fields(part)
        )
    return type(part) in (int, float) and math.isfinite(part) if kind is float else type(part) is kind


def _need(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(what)


def check(training: Training, model: Model) -> None:
    """Raises an error, of any kind, if they do not."""
    records = [*model.concepts.values(), *model.networks.values(), *model.panels]
    texts = (
        model.title,
        model.about,
        *model.cases,
        *(text for rule in model.rules for text in (rule.because, rule.text)),
    )
    _need(
        _is(training, Training) and all(_is(each, type(each)) for each in records) and _is(texts, tuple[str, ...]),
        "a part is of the wrong type",
    )
    _need(training.weights.keys() == model.networks.keys(), "the weights are for other networks")
    for name, network in model.networks.items():
        _need(training.weights[name].finite, f"the weights of `{name}` are not finite")
        _check_weights(training.weights[name], network, model.concepts)
    _need(all(each.curve for each in training.reports.values()), "a learning curve is missing")
    for name, tally in training.tallies.items():
        _check_cells(tally.cells, model.concepts[name])
        _need(
            tally.counts.shape == tally.cells.shape
            and (tally.counts >= 0).all()
            and not (tally.span and model.concepts[name].values),
            "bad counts",
        )
    for trust in training.credibilities.values():
        _need(all(0 <= share <= 1 for share in trust.by_network.values()), "a credibility is out of range")
        _need(all(map(_sound, filter(None, (trust.calibration, trust.by_conflict)))), "bad calibration")
    for pair in training.unseen_pairs:
        _need(
            0 <= pair.value < len(model.asked[pair.concept].values)
            and 0 <= pair.other_value < len(model.asked[pair.other].values),
            "no such value",
        )
    if training.latent_classes:
        _check_population(training.latent_classes, model)


def _sound(calibration: Calibration) -> bool:
    factors = calibration.factors
    return (
        calibration.shares.shape == factors.shape == (len(factors),)
        and len(factors) > 0
        and bool(((factors > 0) & (factors < 1e6)).all())
    )


def _check_cells(cells: Array, concept: Concept) -> None:
    most = 1 << len(concept.values) if isinstance(concept, Several) else len(concept.values)
    _need(
        cells.ndim == 1 and (cells.dtype.kind == "f") == (isinstance(concept, Number)),
        f"bad cells for `{concept.name}`",
    )
    _need(isinstance(concept, Number) or ((cells >= -1) & (cells < most)).all(), f"`{concept.name}` has no such value")


def _check_weights(weights: Weights, network: Network, concepts: Mapping[str, Concept]) -> None:
    misfit = f"the weights of `{network.name}` do not fit it"
    _need(tuple(each.concept for each in weights.encodings) == network.inputs, misfit)
    _need(tuple(each.concept for each in weights.heads) == network.outputs, misfit)
    for encoding in weights.encodings:
        concept, size = concepts[encoding.concept], len(encoding.nodes)
        shape = {"number": (4, size), "word": (len(concept.values), size), "several": (0, 0)}[concept.kind]
        _need(
            size and encoding.table.shape == shape and (encoding.blank is None or encoding.blank.shape == (size,)),
            misfit,
        )
        _need(not isinstance(concept, Several) or size - len(concept.values) in (0, 1), misfit)
    sizes, start = [len(weights.input_nodes)], 0
    for layer in weights.layers:
        _need(
            layer.activation in ACTIVATIONS
            and layer.reads
            and min(layer.reads) >= 0
            and layer.thresholds.shape == (len(layer.nodes),),
            misfit,
        )
        _need(
            [each.shape for each in layer.matrices] == [(sizes[lower], len(layer.nodes)) for lower in layer.reads],
            misfit,
        )
        _need(all(each.dtype.kind == "f" for each in (*layer.matrices, layer.thresholds)), misfit)
        sizes.append(len(layer.nodes))
    for head in weights.heads:
        concept = concepts[head.concept]
        reading = "nearest" if concept.single else {"number": "amount", "word": "best", "several": "each"}[concept.kind]
        _need(
            (head.start, head.stop, head.reading) == (start, start := start + len(output_nodes(concept)), reading)
            and head.activation in ACTIVATIONS,
            misfit,
        )
    _need(start == sizes[-1] and all(map(_sound, weights.calibrations.values())), misfit)


def _check_population(population: LatentClasses, model: Model) -> None:
    misfit, (kinds,) = "the counts of the cases do not fit", population.shares.shape
    _need(kinds and (population.shares > 0).all() and np.isclose(population.shares.sum(), 1, atol=0.01), misfit)
    _need(
        population.edges.keys() == {name for name in population.cells if isinstance(model.asked[name], Number)}, misfit
    )
    for name, cells in population.cells.items():
        _check_cells(cells, model.asked[name])
        chances = population.chances[name]
        _need(
            len(cells) > 1
            and chances.shape == (kinds, len(cells))
            and (chances >= 0).all()
            and np.allclose(chances.sum(1), 1, atol=0.01),
            misfit,
        )
        _need(name not in population.edges or population.edges[name].shape == (len(cells) - 2,), misfit)
    if population.values is not None:
        _check_cells(population.values, model.concepts[population.goal])
        _need(population.values.shape == (kinds,), misfit)
