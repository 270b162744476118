"""The settings that a search tries, each as it is shown and as edits to the source."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import product
from operator import or_
from typing import Any

import numpy as np

from ...knowledge.errors import ExpertError
from ...knowledge.model import Model
from ...knowledge.networks import ONE_LAYER_METHODS, Network
from ...knowledge.words import listed, numeral
from ...language.editing import Edits
from ...language.source import Document, Where

# What is tried where the author names nothing: a few values on either side of the usual one.
ITERATIONS = 500
CLASSIC_SIZES = (4, 8, 16)
RECIPE_SIZES = (8, 32)  # beside the recipe's own choice
RATES = (0.1, 0.3, 0.6)
ADAM_RATES = (0.0003, 0.001, 0.01)
MOMENTA = (0.0, 0.2, 0.6)

METHODS_WITH_MOMENTUM = ("backprop", "delta")
OFF_CENTRE = 0.1  # standard deviations; codes whose mean is nearer to 0 gain nothing from centring
CODE_DECIMALS = 3  # a centred code is written into the source, for people to read


@dataclass(frozen=True)
class Grid:
    """What is left empty gets a few usual values."""

    rates: Sequence[float] = ()
    momenta: Sequence[float] = ()
    hidden: Sequence[int] = ()
    scales: Mapping[str, Sequence[Sequence[float]]] = field(default_factory=dict)  # other codes to try for each scale
    iterations: int | None = None


@dataclass(frozen=True)
class Setting:
    """A choice on one or more axes of the grid. With no arguments, it leaves the source as it is."""

    shown: dict[str, Any] = field(default_factory=dict)
    edits: Edits = field(default_factory=dict)

    def __or__(self, other: "Setting") -> "Setting":
        return Setting(self.shown | other.shown, {**self.edits, **other.edits})


class SearchSpace:
    """Every architecture is tried with every optimiser setting. Those of one architecture train as one stack."""

    def __init__(self, document: Document, model: Model, network: Network, grid: Grid) -> None:
        assert network.learn is not None
        self._document = document
        self._model = model
        self._network = network
        self._grid = grid
        self._learn = network.learn
        self._where = ("networks", network.name)
        # The own recipe has no rate or momentum, so to give either is to ask for backpropagation.
        leaves_recipe = network.own_recipe and bool(grid.rates or grid.momenta)
        self._method = "backprop" if leaves_recipe else network.learn.method
        self._classic = leaves_recipe or not network.own_recipe

    def architectures(self) -> list[Setting]:
        """Hidden sizes by the codes of scales."""
        input_scales = (self._model.concepts[name].scale for name in self._network.inputs)
        scales = dict.fromkeys([*filter(None, input_scales), *self._grid.scales])
        common = Setting(edits=self._common_edits())
        return _crossed([[common], self._hidden_sizes(), *map(self._codings, scales)])

    def optimizers(self) -> list[Setting]:
        """Rates by momenta."""
        if not self._classic:
            return [Setting()]
        usual_rates = ADAM_RATES if self._method == "adam" else RATES
        axes = [self._learning_axis("rate", self._grid.rates or usual_rates)]
        if self._grid.momenta or self._method in METHODS_WITH_MOMENTUM:
            axes.append(self._learning_axis("momentum", self._grid.momenta or MOMENTA))
        return _crossed(axes)

    def _learning_axis(self, key: str, values: Sequence[float]) -> list[Setting]:
        return [Setting({key: value}, {(*self._where, "learn", key): value}) for value in values]

    def _common_edits(self) -> Edits:
        """The method, and a limit on the iterations where the author has set none."""
        changes: dict[str, Any] = {}
        if self._method != self._learn.method:
            changes["method"] = self._method
        written = self._document["networks"][self._network.name].get("learn", {})
        has_limit = "epochs" in written or "iterations" in written
        iterates = self._classic and self._method != "hebb"
        if iterates and (self._grid.iterations or not has_limit):
            key = "epochs" if "epochs" in written else "iterations"
            changes[key] = self._grid.iterations or min(ITERATIONS, self._learn.iterations or ITERATIONS)
        return {(*self._where, "learn", key): value for key, value in changes.items()}

    def _hidden_sizes(self) -> list[Setting]:
        if self._grid.hidden:
            return list(map(self._hidden, self._grid.hidden))
        if self._has_fixed_layers():
            return [Setting()]
        if self._classic:
            return list(map(self._hidden, CLASSIC_SIZES))
        return [Setting({"hidden": "as it is"}), *map(self._hidden, RECIPE_SIZES)]

    def _hidden(self, size: int) -> Setting:
        layers = [size] if size else []
        return Setting({"hidden": size}, {(*self._where, "hidden"): layers})

    def _has_fixed_layers(self) -> bool:
        """Whether the method, or something else that the author wrote, depends on the layers as they are."""
        network = self._network
        by_layer = bool(network.weights or network.connect) or isinstance(network.activation, tuple)
        return by_layer or self._method in ONE_LAYER_METHODS

    def _codings(self, scale: str) -> list[Setting]:
        """A scale's codes as they are, and then the others to try."""
        if scale not in self._document.get("scales", {}):
            raise ExpertError(f"there is no scale `{scale}`")
        grades = self._document["scales"][scale]
        written: dict[Where, float] = {}  # each code, by where it stands
        for name, grade in grades.items():
            if isinstance(grade, dict):
                written["scales", scale, name, "code"] = grade["code"]
            else:
                written["scales", scale, name] = grade
        codes = list(written.values())

        others = self._grid.scales[scale] if scale in self._grid.scales else self._centred(codes)
        if not others:
            return [Setting()]
        if not all(np.array_equal(np.argsort(each), np.argsort(codes)) for each in others):
            raise ExpertError(
                f"each choice for scale `{scale}` needs a code for {listed(grades)}, in the same order of size as now"
            )
        present, *changed = dict.fromkeys(tuple(map(float, each)) for each in (codes, *others))
        settings = [Setting({scale: _spelled(present)})]
        return settings + [Setting({scale: _spelled(each)}, dict(zip(written, each))) for each in changed]

    def _centred(self, codes: Sequence[float]) -> list[Sequence[float]]:
        """The codes moved to a mean of 0, where that might help a classic method."""
        mean = np.mean(codes)
        if self._classic and abs(mean) > OFF_CENTRE * np.std(codes):
            return [(np.array(codes) - mean).round(CODE_DECIMALS).tolist()]
        return []


def _spelled(codes: Sequence[float]) -> str:
    return ", ".join(map(numeral, codes))


def _crossed(axes: Sequence[Sequence[Setting]]) -> list[Setting]:
    """Every way to take one setting from each axis."""
    return [reduce(or_, choice) for choice in product(*axes)]
