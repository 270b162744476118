"""The weights of a network that learns from no cases."""

from collections.abc import Mapping

from ..knowledge.encodings import declared_heads
from ..knowledge.errors import ExpertError
from ..knowledge.model import Model
from ..knowledge.networks import Network
from ..knowledge.weights import Tally, Weights
from ..knowledge.wiring import declared_activations, typed_in, wire
from .classic import declared_encodings
from .monotone import check_typed_weights
from .profiles.weights import weights_of
from .theory.translation import CRISP_OMEGA, Translation


def untrained(network: Network, model: Model, tallies: Mapping[str, Tally]) -> Weights:
    """The weights that the author typed, that the profiles imply, or that behave as the theory's rules."""
    if network.profiles:
        return weights_of(network.profiles, network, model.concepts)
    encodings = declared_encodings(network, model.concepts, tallies)
    outputs = [model.concepts[each] for each in network.outputs]
    if network.theory:
        layers = tuple(Translation(network, model.concepts, encodings, with_precedence=True).layers(CRISP_OMEGA))
        return Weights(encodings, layers, declared_heads(outputs, "sigmoid"), "completed", abstains=True)
    if not network.weights:
        raise ExpertError(
            f"network `{network.name}` needs cases to learn from\n"
            "  help: name their file under `cases`, or give it to `expert train`"
        )
    activations = declared_activations(network, len(network.weights))
    layers = typed_in(network, encodings, wire(network, model.concepts, encodings, network.hidden or (), activations))
    weights = Weights(encodings, layers, declared_heads(outputs, activations[-1]), "completed")
    if network.rising or network.falling:
        check_typed_weights(network, [model.concepts[name] for name in network.inputs], weights)
    return weights
