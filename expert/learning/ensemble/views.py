"""A base learner's own view of the input nodes: a linear map of them, which is folded into its weights afterwards."""

from dataclasses import replace
from typing import TYPE_CHECKING, Literal

import numpy as np

from ...knowledge.concepts import Array, Number
from ...knowledge.encodings import Encoding
from ..backpropagation import INPUT_LAYER, Layers

if TYPE_CHECKING:
    from .dataset import Dataset

# How a number is seen. `smooth`: its z-score and its rank. `stepped`: those, and its steps. `fine`: its z-score
# and each of its ramps (Gorishniy and others' piecewise linear encoding, 2022).
Detail = Literal["smooth", "stepped", "fine"]
SMOOTH_SCALE = 0.7  # of the z-score and of the rank, which say much the same, so that together they count as one


class View:
    """An unknown answer has all of its nodes at 0 here too."""

    def __init__(self, dataset: "Dataset", detail: Detail) -> None:
        self._slices = dataset.encoder.slices
        self._maps = [  # for each concept, (its nodes, its nodes in the view); None where they are the same
            _map_of_number(encoding, dataset.inputs[:, nodes], detail) if isinstance(concept, Number) else None
            for concept, encoding, nodes in zip(dataset.task.inputs, dataset.encodings, self._slices)
        ]
        self._is_plain = all(each is None for each in self._maps)
        self.encodings, self.inputs = dataset.encodings, dataset.inputs  # (copies, nodes in the view)
        if not self._is_plain:
            self.encodings = tuple(map(_renamed, dataset.encodings, self._maps))
            parts = (dataset.inputs[:, nodes] for nodes in self._slices)
            self.inputs = np.hstack([part if own is None else part @ own for part, own in zip(parts, self._maps)])
        self.concept_of_node = np.repeat(np.arange(len(self.encodings)), [len(each.nodes) for each in self.encodings])

    def on_input_nodes(self, layers: Layers) -> Layers:
        """The same network, reading the input nodes themselves."""
        if self._is_plain:
            return layers

        def folded(lower: int, matrix: Array) -> Array:
            if lower != INPUT_LAYER:
                return matrix
            parts = np.split(matrix, np.flatnonzero(np.diff(self.concept_of_node)) + 1)
            return np.vstack([part if own is None else own @ part for part, own in zip(parts, self._maps)])

        return [replace(layer, matrices=tuple(map(folded, layer.reads, layer.matrices))) for layer in layers]


def _map_of_number(encoding: Encoding, inputs: Array, detail: Detail) -> Array | None:
    """`inputs` is (copies, its nodes): the z-score first, and last the node that says that it is known."""
    if not encoding.ramps.any():
        return None
    each_node = np.eye(len(encoding.nodes), dtype=np.float32)
    z_score, known, steps = each_node[:, :1], each_node[:, -1:], each_node[:, encoding.steps]
    answered = inputs[inputs[:, -1] > 0]
    ramps = each_node[:, encoding.ramps] - known * answered[:, encoding.ramps].mean(axis=0)  # centred
    if detail == "fine":
        return np.hstack([z_score, ramps])
    rank = ramps.sum(axis=1, keepdims=True)
    smooth = SMOOTH_SCALE * np.hstack([z_score, rank / ((answered @ rank).std() or 1)])
    return smooth if detail == "smooth" else np.hstack([smooth, steps, known])


def _renamed(encoding: Encoding, own_map: Array | None) -> Encoding:
    """For wiring a learner, which needs only the number of nodes."""
    return encoding if own_map is None else replace(encoding, nodes=encoding.nodes[: own_map.shape[1]])
