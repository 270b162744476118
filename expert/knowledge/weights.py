"""What the engine runs: weight matrices, with what was learned beside them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from .activations import ACTIVATIONS
from .concepts import Array
from .encodings import Encoding, Head
from .words import count, listed

LEAST_CASES_TO_CALIBRATE = 30  # with fewer, a chance that is fitted to them would be mostly noise


@dataclass(frozen=True, eq=False)
class Layer:
    """A layer of nodes. In training, every array has one more leading axis, for a stack of networks."""

    nodes: tuple[str, ...]
    reads: tuple[int, ...]  # the layers below that feed it; the inputs are layer 0
    matrices: tuple[Array, ...]  # (lower, upper), one for each layer read
    thresholds: Array  # (upper,)
    activation: str  # the last layer leaves this to its heads

    @cached_property
    def parts(self) -> tuple[int, Array, list[tuple[int, Array]], Array, Callable[[Array], Array]]:
        """Laid out for the forward pass: the first layer read and its matrix, the others, θ, and f."""
        (first, matrix), *others = zip(self.reads, self.matrices)
        return first, matrix, others, self.thresholds, ACTIVATIONS[self.activation].apply

    def __getstate__(self) -> dict[str, object]:
        return {name: part for name, part in vars(self).items() if name != "parts"}


@dataclass(frozen=True, eq=False)
class Calibration:
    """The factor on a goal's output sums that makes them honest chances, by the share of inputs known."""

    shares: Array
    factors: Array

    def at(self, shares: Array) -> Array:
        return np.interp(shares, self.shares, self.factors)[:, None]


@dataclass(frozen=True, eq=False)
class Specialist:
    """Layers that stand in for a network's own, where at most so many of its inputs are known."""

    most_known: int
    layers: tuple[Layer, ...]


@dataclass(frozen=True, eq=False)
class Weights:
    """One network, ready to run."""

    encodings: tuple[Encoding, ...]
    layers: tuple[Layer, ...]
    heads: tuple[Head, ...]
    # The own recipe has "learned" what an unknown input means. Other weights need the case "completed".
    unknowns: Literal["learned", "completed"]
    calibrations: Mapping[str, Calibration] = field(default_factory=dict)
    abstains: bool = False  # a theory with no cases concludes nothing where none of its rules holds
    specialists: tuple[Specialist, ...] = ()  # the one for the fewest answers first

    @property
    def layer_sets(self) -> list[tuple[Layer, ...]]:
        """The specialists' layers, and last its own."""
        return [*(each.layers for each in self.specialists), self.layers]

    def layer_set_for(self, known: Array | int) -> Array:
        """Which of the `layer_sets` serves a case with so many inputs known."""
        return np.searchsorted([each.most_known for each in self.specialists], known)

    def with_layers(self, change: Callable[[tuple[Layer, ...]], tuple[Layer, ...]]) -> "Weights":
        """The same change to each of the `layer_sets`."""
        specialists = tuple(replace(each, layers=change(each.layers)) for each in self.specialists)
        return replace(self, layers=change(self.layers), specialists=specialists)

    @property
    def finite(self) -> bool:
        layers = [layer for each in self.layer_sets for layer in each]
        parts = [part for layer in layers for part in (*layer.matrices, layer.thresholds)]
        parts += [*(each.table for each in self.encodings), *(each.factors for each in self.calibrations.values())]
        return all(np.isfinite(part).all() for part in parts)

    @property
    def input_nodes(self) -> tuple[str, ...]:
        return tuple(node for encoding in self.encodings for node in encoding.nodes)


@dataclass(frozen=True, eq=False)
class Credibility:
    """What the held-out cases said of a fusion."""

    by_network: Mapping[str, float]
    calibration: Calibration | None = None
    by_conflict: Calibration | None = None  # a further factor, by the conflict in place of the share known
    usual_conflict: float = 0.5  # more than this gets a notice


@dataclass(frozen=True, eq=False)
class LatentClasses:
    """Classes of case, within each of which the answers are independent. They say which answers go together."""

    shares: Array  # (classes,)
    cells: Mapping[
        str, Array
    ]  # by concept: its usual answers, from low to high, and last the blank, whose chance is not used
    chances: Mapping[str, Array]  # by concept: (classes, cells)
    edges: Mapping[str, Array]  # by number concept: the limits between the ranges that its cells stand for
    goal: str = ""  # where each class holds one value of a concluded concept, that concept
    values: Array | None = None  # (classes,): and each class's value
    risk_factor: float = 1.0  # the factor on a sampled chance of change that made it hold on held-out cases

    def places(self, name: str, cells: Array) -> Array:
        """Which of a concept's usual answers each cell is, or stands nearest. Any other counts as blank."""
        usual = self.cells[name][:-1]
        if name in self.edges:
            return np.where(np.isfinite(cells), np.searchsorted(self.edges[name], cells), len(usual))
        places = np.searchsorted(usual, cells)
        return np.where(self.cells[name][places] == cells, places, len(usual))


@dataclass(frozen=True, eq=False)
class Familiarity:
    """How surprising each answer is among the past cases with each verdict, in nats above the usual answer's."""

    surprises: Mapping[str, Array]  # by input: (verdicts, its values or ranges, and then a 0 for each mark)
    edges: Mapping[str, Array]  # by number: the limits between its ranges
    usual: float  # the most that the answers of nearly every past case came to


@dataclass(frozen=True, eq=False)
class ErrorQuantiles:
    """How far below and above a network's number the truth lay, in all but a twentieth of the held-out cases each.

    Each of those two margins is a line: an intercept, and a slope on the number's distance from `origin`.
    """

    importances: Array  # (inputs,), which sum to 1. A case's ignorance is the sum over the inputs that it lacks
    origin: float
    complete: Array  # (2, 2): the two lines, for a case that lacks no input
    levels: Array  # (levels,) of ignorance, ascending
    by_ignorance: Array  # (levels, 2, 2): the lines for the other cases
    never_negative: bool  # as no past amount was


@dataclass(frozen=True, eq=False)
class Tally:
    """How often the cases gave each answer for one concept."""

    cells: Array  # the answers; for a number, the middles of ranges that hold like shares of the cases
    counts: Array
    span: tuple[float, float] | None = None  # the least and the greatest number
    whole: bool = False  # whether every number in the cases was whole; a file of format 1 does not say

    @property
    def is_whole(self) -> bool:
        return self.whole or (self.span is not None and not np.any(np.r_[self.cells, self.span] % 1))


@dataclass(frozen=True)
class UnseenPair:
    """Two common answers that no case gave together."""

    concept: str
    value: int
    other: str
    other_value: int


@dataclass(frozen=True)
class Discrepancy:
    """Where the cases show a sign clearly more or less often than the profiles say."""

    sign: int  # its place among the profiles' signs
    value: int  # of the goal
    level: int  # of the sign
    share: float  # of the cases that have that value and record that sign
    cases: int  # how many those are


@dataclass(frozen=True, eq=False)
class TrainingReport:
    """How one network was trained."""

    method: str
    cases: int = 0
    iterations: int = 0
    curve: tuple[tuple[int, float], ...] = ()  # (iteration, error)
    converged: bool | None = None  # None where no stop was asked for
    held_out: Mapping[str, float] = field(default_factory=dict)  # by goal: accuracy, or mean absolute error
    settings: str = ""
    theory: tuple[str, ...] = ()  # for each of its rules: kept, weakened or overturned
    amounts: tuple[str, ...] = ()  # the goals that are numbers
    worth: float | None = None  # of a row of its profiles, in cases
    discrepancies: tuple[Discrepancy, ...] = ()  # from its profiles, the clearest first

    def __str__(self) -> str:
        if self.method == "profiles":
            told = f"its profiles, refined by {count(self.cases, 'case')}"
        elif self.method == "auto":
            told = f"the own recipe on {count(self.cases, 'case')} ({self.settings})"
        else:
            outcome = {True: "converged after", False: "did not converge in", None: "ran"}[self.converged]
            told = (
                f"{self.method} ({self.settings}) on {count(self.cases, 'case')} {outcome} "
                f"{count(self.iterations, 'iteration')}, to error {self.curve[-1][1]:.4g}"
            )
        scores = (
            f"{goal} off by {score:.4g} on average" if goal in self.amounts else f"{goal} {score:.1%} right"
            for goal, score in self.held_out.items()
        )
        return f"{told}; held out, {listed(scores)}" if self.held_out else told


@dataclass(frozen=True, eq=False)
class Training:
    """All that a knowledge base holds beyond its source. Its counts are rounded and pooled."""

    weights: Mapping[str, Weights] = field(default_factory=dict)
    reports: Mapping[str, TrainingReport] = field(default_factory=dict)
    tallies: Mapping[str, Tally] = field(default_factory=dict)
    credibilities: Mapping[str, Credibility] = field(default_factory=dict)  # by the concept that a fusion concludes
    latent_classes: LatentClasses | None = None
    unseen_pairs: tuple[UnseenPair, ...] = ()
    # By goal, (values,): the factor on the chance of missing each, under which certainty held for held-out cases.
    value_weights: Mapping[str, Array] = field(default_factory=dict)
    familiarities: Mapping[str, Familiarity] = field(default_factory=dict)  # by the concept that a network concludes
    error_quantiles: Mapping[str, ErrorQuantiles] = field(default_factory=dict)  # by the number, likewise
    cases: int = 0
    cases_hash: str = ""
    seed: int = 0
    warnings: tuple[str, ...] = ()


def make_read_only(training: Training) -> None:
    """Locks every array, since threads share the weights and the fingerprint is taken only once."""
    for array in _arrays_in(training):
        array.flags.writeable = False


def _arrays_in(part: object) -> Iterator[Array]:
    if isinstance(part, np.ndarray):
        yield part
    elif isinstance(part, Mapping):
        yield from _arrays_in(tuple(part.values()))
    elif isinstance(part, tuple):
        for each in part:
            yield from _arrays_in(each)
    elif is_dataclass(part):
        for each in fields(part):
            yield from _arrays_in(getattr(part, each.name))
