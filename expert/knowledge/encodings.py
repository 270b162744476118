"""How concepts become the numbers on input nodes, and output nodes become concepts."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from .activations import ACTIVATIONS
from .concepts import Array, Concept, Number, Word
from .concepts.partial import AGREEMENT
from .errors import ExpertError
from .words import numeral

FAR = 1e30  # a slope that makes a ramp a step, and a bound that is no bound
_LARGEST_EXPONENT = 690  # whose exp is still an amount


@dataclass(frozen=True, eq=False)
class Encoding:
    """One concept's input nodes. With no value in the cell, every node is 0."""

    concept: str
    nodes: tuple[str, ...]
    # Words: (values, nodes), each value's row.
    # Numbers: (4, nodes), each node's ramp clip((x − origin) · slope, floor, ceiling).
    # Several words: empty. There is a node a value, and perhaps a last one that says that the answer is known.
    table: Array
    blank: Array | None = None  # for words: the nodes of an unknown answer, where they are not all 0

    @property
    def steps(self) -> Array:
        """For a number: which of the nodes turn from 0 to 1 at a limit."""
        return (self.table[1] == FAR) & (self.table[2] == 0)

    @property
    def ramps(self) -> Array:
        """For a number: which of the nodes rise from 0 to 1 over a range."""
        return (self.table[1] != FAR) & (self.table[2] == 0) & (self.table[3] == 1)


@dataclass(frozen=True)
class Head:
    """One concept's output nodes: a node a value, or one node that holds an amount."""

    concept: str
    start: int
    stop: int
    activation: str
    reading: Literal["best", "each", "nearest", "amount"]
    origin: float = 0.0  # an amount is origin + unit · Oj
    unit: float = 1.0
    logarithmic: bool = False  # whether that is the amount's logarithm
    least: float | None = None  # no amount is less

    @property
    def nodes(self) -> slice:
        return slice(self.start, self.stop)

    def amounts(self, outputs: Array) -> Array:
        amounts = self.origin + self.unit * outputs
        if self.logarithmic:
            amounts = np.exp(np.minimum(amounts, _LARGEST_EXPONENT))
        return amounts if self.least is None else np.maximum(amounts, self.least)


Ramp = tuple[str, tuple[float, float, float, float]]


def ramps(concept: Concept, nodes: list[Ramp]) -> Encoding:
    return Encoding(concept.name, tuple(name for name, _ in nodes), np.array([ramp for _, ramp in nodes], float).T)


def known_node(concept: Concept) -> str:
    return f"{concept.name} known"


def other_node(concept: Concept) -> str:
    return f"{concept.name}: any other"


def step_above(concept: Concept, limit: float, inclusive: bool = False) -> Ramp:
    margin = max(abs(limit) * AGREEMENT, 1e-20)
    origin = limit - margin if inclusive else limit + margin
    return f"{concept.name} {'>=' if inclusive else '>'} {numeral(limit)}", (origin, FAR, 0, 1)


def one_node_a_value(concept: Concept) -> Encoding:
    table = np.eye(len(concept.values)) if isinstance(concept, Word) else np.empty((0, 0))
    return Encoding(concept.name, tuple(f"{concept.name}={name}" for name in concept.names), table)


def declared(concept: Concept, span: tuple[float, float] | None) -> Encoding:
    """The encoding that the author's declaration implies. `span` is what the cases cover."""
    if isinstance(concept, Word) and concept.scale:
        return Encoding(concept.name, (concept.name,), concept.codes[:, None])
    if not isinstance(concept, Number):
        return one_node_a_value(concept)
    origin, slope = 0.0, 1.0
    if concept.better:
        if (span := concept.range or span) is None:
            raise ExpertError(f"`better` scales `{concept.name}` from worst to best, so it needs a `range` or cases")
        worst, best = span if concept.better == "high" else span[::-1]
        origin, slope = worst, 1 / ((best - worst) or 1)
    return ramps(concept, [(concept.name, (origin, slope, -FAR, FAR))])


def output_nodes(concept: Concept) -> tuple[str, ...]:
    return (concept.name,) if isinstance(concept, Number) or concept.single else one_node_a_value(concept).nodes


def declared_heads(concepts: list[Concept], activation: str) -> tuple[Head, ...]:
    heads: list[Head] = []
    for concept in concepts:
        start = heads[-1].stop if heads else 0
        stop = start + len(output_nodes(concept))
        if isinstance(concept, Number) or concept.single:
            heads.append(Head(concept.name, start, stop, activation, "nearest" if concept.single else "amount"))
        else:
            heads.append(Head(concept.name, start, stop, activation, "best" if isinstance(concept, Word) else "each"))
    return tuple(heads)


def matched_activation(head: Head) -> str:
    """The activation under which the head's outputs are chances, or an amount as it is."""
    return {"best": "softmax", "each": "sigmoid"}.get(head.reading, "linear")


def targets(head: Head, concept: Concept, cells: Array) -> Array:
    """(cases, nodes): what the output nodes should give. A case with no value gets any finite number."""
    if head.reading in ("best", "each"):
        return np.where(concept.bits(cells), 1.0, ACTIVATIONS[head.activation].off)
    amounts = cells if isinstance(concept, Number) else concept.codes[np.maximum(cells, 0)]
    if head.logarithmic:
        amounts = np.log(np.where(concept.known(cells), amounts, 1))
    return np.where(concept.known(cells), (amounts - head.origin) / head.unit, 0)[:, None]
