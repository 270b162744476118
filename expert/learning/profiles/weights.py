"""Profiles as one layer: naive Bayes, whose weights are the log-likelihood ratios of the signs."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...knowledge.concepts import Array, Concept, Number, Several
from ...knowledge.encodings import (
    FAR,
    Encoding,
    Ramp,
    declared_heads,
    known_node,
    one_node_a_value,
    output_nodes,
    ramps,
    step_above,
)
from ...knowledge.networks import Network
from ...knowledge.profiles import Profiles, Sign
from ...knowledge.weights import Calibration, Layer, Weights
from ..backpropagation import INPUT_LAYER


def weights_of(profiles: Profiles, network: Network, concepts: Mapping[str, Concept]) -> Weights:
    """Their chances are taken as they stand."""
    encodings = tuple(_encoding(concepts[name], profiles) for name in network.inputs)
    layer = layer_of(profiles, concepts, encodings)
    as_they_stand = Calibration(shares=np.array([0.0, 1.0]), factors=np.ones(2))
    heads = declared_heads([concepts[profiles.goal]], "softmax")
    return Weights(encodings, (layer,), heads, unknowns="learned", calibrations={profiles.goal: as_they_stand})


def steps_of(profiles: Profiles, concept: Concept) -> list[Ramp]:
    """A node for each cut of a number."""
    cuts = (cut for sign in profiles.signs if sign.concept == concept.name for cut in sign.cuts)
    return [step_above(concept, limit, inclusive=upper_has_it) for limit, upper_has_it in cuts]


def _encoding(concept: Concept, profiles: Profiles) -> Encoding:
    if isinstance(concept, Number):
        return ramps(concept, [*steps_of(profiles, concept), (known_node(concept), (0, FAR, 1, 1))])
    one_hot = one_node_a_value(concept)
    if isinstance(concept, Several):
        return Encoding(concept.name, (*one_hot.nodes, known_node(concept)), one_hot.table)
    return one_hot


def layer_of(profiles: Profiles, concepts: Mapping[str, Concept], encodings: Sequence[Encoding]) -> Layer:
    """The encodings have a node for each value and each cut. Any other node gets no weight."""
    shares = np.array(profiles.shares)
    blocks = {each.concept: np.zeros((len(each.nodes), len(shares)), np.float32) for each in encodings}
    nodes = {each.concept: each.nodes for each in encodings}
    for sign in profiles.signs:
        chances = np.array(sign.chances)
        ratios = np.log(chances / (shares @ chances)).T  # (levels, values)
        for node, weights in _by_node(sign, concepts[sign.concept], ratios):
            blocks[sign.concept][nodes[sign.concept].index(node)] += weights
    return Layer(
        nodes=output_nodes(concepts[profiles.goal]),
        reads=(INPUT_LAYER,),
        matrices=(np.vstack(list(blocks.values())),),
        thresholds=-np.log(shares).astype(np.float32),
        activation="softmax",
    )


def _by_node(sign: Sign, concept: Concept, ratios: Array) -> list[tuple[str, Array]]:
    """A word's node has its level's ratio. Otherwise the lowest level is the start, and each node adds a step."""
    if isinstance(concept, Number):
        rising = [step_above(concept, limit, inclusive)[0] for limit, inclusive in sign.cuts]
    elif sign.member is not None:
        rising = [f"{concept.name}={concept.names[sign.member]}"]
    else:
        return list(zip(one_node_a_value(concept).nodes, ratios))
    return [(known_node(concept), ratios[0]), *zip(rising, np.diff(ratios, axis=0))]
