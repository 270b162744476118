"""Keys of a network that are each sound, but do not go together."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from ..knowledge import limits
from ..knowledge.concepts import Concept, Number, Word
from ..knowledge.encodings import output_nodes
from ..knowledge.networks import ONE_LAYER_METHODS, Network
from ..knowledge.wiring import declared_activations
from ..knowledge.words import count
from .source import Document

_FLAT_ACTIVATIONS = {"step", "sign"}
_SHAPE_KEYS = ("hidden", "activation", "thresholds", "connect", "weights", "rising", "falling")
_GRADIENT_METHODS = ("auto", "backprop", "adam")


class Contradiction(NamedTuple):
    key: str  # the one to point at
    message: str
    help: str = ""


def contradictions(network: Network, concepts: Mapping[str, Concept]) -> Iterator[Contradiction]:
    yield from _in_layers(network, concepts)
    yield from _in_method(network)
    if network.theory:
        yield from _in_theory(network, concepts)
    if network.rising:
        yield from _in_guarantee("rising", network.rising, network, concepts)
    if network.falling:
        yield from _in_guarantee("falling", network.falling, network, concepts)


def contradictions_of_profiles(
    keys: Document, network: Network, concepts: Mapping[str, Concept]
) -> Iterator[Contradiction]:
    if "profiles" not in keys:
        if "worth" in keys:
            yield Contradiction("worth", "`worth` is for a network with `profiles`", "add them, or remove it")
        return
    goal = concepts[network.outputs[0]]
    if len(network.outputs) > 1:
        yield Contradiction("outputs", "profiles are of one output", "give each output a network of its own")
    elif not isinstance(goal, Word) or goal.single or len(goal.values) < 2:
        help = "give it two or more `values`, a row for each, and neither `several` nor `output: single`"
        yield Contradiction("outputs", f"profiles choose one value among others, which `{goal.name}` cannot do", help)
    if keys.get("theory"):
        help = "make its rules firm ones under `rules`, or put what they say in the table"
        yield Contradiction("theory", "a network starts from profiles or from a theory, not both", help)
    if "learn" in keys and not network.own_recipe:
        yield Contradiction("learn", "profiles are refined by the own recipe alone", "remove `learn`")
    for key in _SHAPE_KEYS:
        if key in keys and (keys[key] != [] or key == "hidden"):
            yield Contradiction(key, "profiles lay out their own network", f"remove `{key}`")


def _method(network: Network) -> str:
    """Empty for typed-in weights that stay as they are."""
    return network.learn.method if network.learn else ""


def _activations(network: Network) -> set[str]:
    return set(declared_activations(network, depth=1))


def _in_layers(network: Network, concepts: Mapping[str, Concept]) -> Iterator[Contradiction]:
    hidden = network.hidden or ()
    layers = len(hidden) + 1
    by_layer = {"activation": network.activation, "thresholds": network.thresholds, "weights": network.weights}
    for key, given in by_layer.items():
        if isinstance(given, tuple) and given and len(given) != layers:
            help = "give one for each layer in `hidden`, and one for the outputs"
            yield Contradiction(key, f"`{key}` lists {len(given)}, but the network has {count(layers, 'layer')}", help)
    names = [node for layer in hidden for node in layer]
    if len(set(names)) < len(names):
        yield Contradiction("hidden", "two hidden nodes have one name")
    inputs = sum(len(concepts[name].values) or 1 for name in network.inputs)
    outputs = sum(len(output_nodes(concepts[name])) for name in network.outputs)
    sizes = [inputs, *map(len, hidden), outputs]
    if sum(lower * upper for lower, upper in pairwise(sizes)) > limits.WEIGHTS:
        yield Contradiction("hidden", f"this network has more than {limits.WEIGHTS:,} weights")


def _in_method(network: Network) -> Iterator[Contradiction]:
    method = _method(network)
    if method in ONE_LAYER_METHODS and network.hidden:
        yield Contradiction("learn", f"`{method}` trains one layer", "remove `hidden`, or use `backprop`")
    flat = _FLAT_ACTIVATIONS & _activations(network)
    if flat and method in _GRADIENT_METHODS:
        help = "use `sigmoid` or `tanh`, or `method: perceptron`"
        yield Contradiction("activation", f"`{min(flat)}` has no slope to learn by", help)
    if method == "auto" and network.weights:
        help = "name another method, such as `backprop`"
        yield Contradiction("weights", "the own recipe cannot start from typed-in weights", help)


def _in_theory(network: Network, concepts: Mapping[str, Concept]) -> Iterator[Contradiction]:
    if network.weights or network.connect or network.thresholds is not None:
        help = "remove `weights`, `connect` and `thresholds`"
        yield Contradiction("theory", "a theory lays out its own network", help)
    if _method(network) in ONE_LAYER_METHODS or _activations(network) != {"sigmoid"}:
        help = "use `activation: sigmoid`, with `backprop` or `adam`"
        yield Contradiction("theory", "a theory becomes layers of sigmoid nodes", help)
    if any(concepts[name].single for name in network.outputs):
        yield Contradiction("theory", "a theory needs an output node for each value", "remove `output: single`")
    if numbers := [name for name in network.outputs if isinstance(concepts[name], Number)]:
        help = "give it a network of its own"
        yield Contradiction("theory", f"a theory concludes values, and `{numbers[0]}` is a number", help)


def _in_guarantee(
    key: str, promised: tuple[str, ...], network: Network, concepts: Mapping[str, Concept]
) -> Iterator[Contradiction]:
    if network.theory or _method(network) not in ("auto", ""):
        help = "remove `learn` or `theory`"
        yield Contradiction(key, f"`{key}` is a guarantee, which these weights cannot give", help)
    for name in promised:
        if name not in network.inputs or (key == "falling" and name in network.rising):
            yield Contradiction(key, f"`{name}` should be one of the inputs, and either rising or falling")
    for name in (*promised, *network.outputs):
        if not isinstance(concepts[name], Number) and not concepts[name].ordered:
            yield Contradiction(key, f"`{key}` needs an order on `{name}`", "give it a `scale`, or `ordered: true`")
