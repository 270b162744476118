"""Networks and their fusions, as the author describes them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from . import limits
from .errors import ExpertError
from .profiles import Profiles
from .rules import Rule

Method = Literal["auto", "hebb", "perceptron", "delta", "backprop", "adam"]
ONE_LAYER_METHODS = ("hebb", "perceptron", "delta")


@dataclass(frozen=True)
class Learn:
    method: Method = "auto"  # the product's own recipe
    rate: float = 0.1
    momentum: float = 0.0
    start: tuple[float, float] | None = None  # the range of the starting weights
    batch: int | None = 1  # cases an update; None for all of them
    iterations: int | None = 1000  # at most; None allows as many as about half a million updates make
    until_error: float | None = None
    until_signs: bool = False


@dataclass(frozen=True)
class TypedLayer:
    matrix: tuple[tuple[float, ...], ...]  # row i is the upper node, column j the lower one
    thresholds: tuple[float, ...] | None


@dataclass(frozen=True)
class Network:
    name: str
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    hidden: tuple[tuple[str, ...], ...] | None = None  # each hidden layer's node names; None if left open
    activation: str | tuple[str, ...] | None = None  # for every layer, or one a layer
    thresholds: float | tuple[float | None, ...] | None = None  # fixed for every layer, or one a layer; None is learned
    connect: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # upper -> the lower ones that it reads
    weights: tuple[TypedLayer, ...] = ()
    learn: Learn | None = None  # None for typed-in weights that stay as they are
    theory: tuple[Rule, ...] = ()
    rising: tuple[str, ...] = ()
    falling: tuple[str, ...] = ()
    profiles: Profiles | None = None  # of its one output; it then has the own recipe, no theory and no fixed shape

    @property
    def has_fixed_shape(self) -> bool:
        """Whether the author has laid it out. A theory's `hidden` are free nodes beside its own."""
        if self.rising or self.falling:
            return True
        is_laid_out = self.hidden is not None or self.thresholds is not None or bool(self.activation or self.connect)
        return is_laid_out and not self.theory

    @property
    def own_recipe(self) -> bool:
        return self.learn is not None and self.learn.method == "auto"


@dataclass(frozen=True)
class Fusion:
    name: str
    concept: str
    credibility: Mapping[str, float | None]  # by network; None is learned
    rule: str = "dempster"


def node_names(layers: list[int | list[str]]) -> tuple[tuple[str, ...], ...]:
    """Hidden nodes that the author did not name are h1, h2 and so on, counted through all layers."""
    if len(layers) > limits.LAYERS or any(isinstance(layer, int) and layer > limits.NODES for layer in layers):
        raise ExpertError(f"a network has at most {limits.LAYERS} layers of {limits.NODES:,} nodes")
    names: list[tuple[str, ...]] = []
    for layer in layers:
        before = sum(map(len, names))
        names.append(tuple(f"h{before + i + 1}" for i in range(layer)) if isinstance(layer, int) else tuple(layer))
    return tuple(names)
