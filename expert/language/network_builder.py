"""A document's networks."""

from dataclasses import replace
from itertools import pairwise

from ..knowledge import limits
from ..knowledge.encodings import declared, output_nodes
from ..knowledge.errors import ExpertError
from ..knowledge.expressions import Compare, IsUnknown, Term, threshold, walk
from ..knowledge.model import Model
from ..knowledge.networks import ONE_LAYER_METHODS, Learn, Network, TypedLayer, node_names
from ..knowledge.rules import Rule, term_depths
from ..knowledge.wiring import declared_activations, typed_in, wire
from ..knowledge.words import count
from .source import KEY, Document, Source, Where


def build_network(name: str, keys: Document, model: Model, source: Source) -> Network:
    where, before = ("networks", name), len(source.faults)

    def concepts(key: str) -> tuple[str, ...]:
        found: list[str] = []
        for place, word in enumerate(keys.get(key, ())):
            with source.at(*where, key, place):
                if (concept := model.concept(word).name) in found:
                    raise ExpertError(f"`{word}` stands twice\n  help: remove one of them")
                found.append(concept)
        return tuple(found)

    weights = tuple(
        TypedLayer(tuple(map(tuple, layer["matrix"])), tuple(layer["thresholds"]) if "thresholds" in layer else None)
        for layer in keys.get("weights", ())
    )
    hidden = keys.get("hidden", [len(layer.matrix) for layer in weights[:-1]] if weights else None)
    activation, thresholds = (
        tuple(v) if isinstance(v := keys.get(k), list) else v for k in ("activation", "thresholds")
    )
    network = Network(
        name,
        concepts("inputs"),
        concepts("outputs"),
        None if hidden is None else node_names(hidden),
        activation,
        thresholds,
        {upper: tuple(lowers) for upper, lowers in keys.get("connect", {}).items()},
        weights,
        _learn(keys["learn"], source, (*where, "learn")) if "learn" in keys else None if weights else Learn(),
        rising=concepts("rising"),
        falling=concepts("falling"),
    )
    if len(source.faults) == before:
        network = replace(network, theory=_theory(keys.get("theory", []), network, model, source))
        _check(network, model, source)
    if len(source.faults) == before and (network.connect or weights):
        with source.at(*where, "weights" if weights else "connect", KEY):
            encodings = [declared(model.concepts[each], (0, 1)) for each in network.inputs]
            layers = network.hidden or ()
            wiring = wire(network, model.concepts, encodings, layers, declared_activations(network, len(layers) + 1))
            typed_in(network, encodings, wiring)
    return network


def _learn(keys: Document, source: Source, where: Where) -> Learn:
    settings = dict(keys)
    if keys["method"] == "auto" and len(keys) > 1:
        source.fault(where, "`method: auto` chooses its own settings", "remove them, or name another method")
    if "epochs" in keys and "iterations" in keys:
        source.fault((*where, "epochs", KEY), "`epochs` and `iterations` say the same thing", "keep one of them")
    if "epochs" in settings:
        settings["iterations"] = settings.pop("epochs")
    if "start" in settings:
        settings["start"] = tuple(sorted(settings["start"]))
    if keys["method"] == "adam":
        return Learn(**{"rate": 0.001, "batch": 200, "iterations": 200, **settings})
    if keys["method"] == "hebb":
        return Learn(**{"rate": 1.0, "iterations": 1, **settings})
    stops = "until_error" in keys or keys.get("until_signs")
    return Learn(**{"iterations": None if stops else 1000, **settings})


def _theory(texts: list[str], network: Network, model: Model, source: Source) -> tuple[Rule, ...]:
    if not texts:
        return ()
    from .resolver import Resolver

    where, before = ("networks", network.name, "theory"), len(source.faults)
    terms: dict[str, int] = {}
    for place, text in enumerate(texts):
        with source.at(*where, place, text=text):
            terms |= dict.fromkeys(Resolver(text, model).concluded_terms(), place)
    rules = []
    for place, text in enumerate(texts if len(source.faults) == before else ()):
        with source.at(*where, place, text=text):
            rules.append(rule := Resolver(text, model, terms).as_rule(f"{network.name} {place + 1}"))
            _check_theory_rule(rule, network)
    if len(source.faults) == before:
        used = {node.name for rule in rules for node in walk(rule.condition) if isinstance(node, Term)}
        for term in terms.keys() - used:
            source.fault((*where, terms[term]), f"no rule of the theory uses `{term}`", "use it, or remove this rule")
        with source.at(*where, KEY):
            term_depths(rules)
    return tuple(rules)


def _check_theory_rule(rule: Rule, network: Network) -> None:
    for name in rule.reads:
        if name not in network.inputs:
            raise ExpertError(f"`{name}` is not an input of `{network.name}`\n  help: add it to `inputs`")
    for node in walk(rule.condition):
        if isinstance(node, Compare) and not threshold(node):
            raise ExpertError(
                "a theory compares a concept with a number\n  help: give the arithmetic a `formula` concept"
            )
        if isinstance(node, IsUnknown):
            raise ExpertError("a theory cannot test `is unknown`\n  help: make this a firm rule")
    for each in rule.conclusions:
        if each.amount is not None or each.strength:
            raise ExpertError("a theory concludes values, not numbers or strengths\n  help: make this a firm rule")
        if each.value is not None and each.concept not in network.outputs:
            raise ExpertError(f"`{each.concept}` is not an output of `{network.name}`\n  help: add it to `outputs`")


def _check(network: Network, model: Model, source: Source) -> None:
    def fault(key: str, message: str, help: str = "") -> None:
        source.fault(("networks", network.name, key, KEY), message, help)

    method = network.learn.method if network.learn else ""
    hidden = network.hidden or ()
    for key, given in (
        ("activation", network.activation),
        ("thresholds", network.thresholds),
        ("weights", network.weights),
    ):
        if isinstance(given, tuple) and given and len(given) != len(hidden) + 1:
            help = "give one for each layer in `hidden`, and one for the outputs"
            fault(key, f"`{key}` lists {len(given)}, but the network has {count(len(hidden) + 1, 'layer')}", help)
    if method in ONE_LAYER_METHODS and hidden:
        fault("learn", f"`{method}` trains one layer", "remove `hidden`, or use `backprop`")
    flat = {"step", "sign"} & set(declared_activations(network, 1))
    if flat and method in ("auto", "backprop", "adam"):
        fault(
            "activation", f"`{min(flat)}` has no slope to learn by", "use `sigmoid` or `tanh`, or `method: perceptron`"
        )
    if method == "auto" and network.weights:
        fault("weights", "the own recipe cannot start from typed-in weights", "name another method, such as `backprop`")
    if network.theory and (network.weights or network.connect or network.thresholds is not None):
        fault("theory", "a theory lays out its own network", "remove `weights`, `connect` and `thresholds`")
    if network.theory and (method in ONE_LAYER_METHODS or set(declared_activations(network, 1)) != {"sigmoid"}):
        fault(
            "theory", "a theory becomes layers of sigmoid nodes", "use `activation: sigmoid`, with `backprop` or `adam`"
        )
    if network.theory and any(model.concepts[name].single for name in network.outputs):
        fault("theory", "a theory needs an output node for each value", "remove `output: single`")
    names = [node for layer in hidden for node in layer]
    if len(set(names)) < len(names):
        fault("hidden", "two hidden nodes have one name")
    sizes = [sum(len(model.concepts[name].values) or 1 for name in network.inputs), *map(len, hidden)]
    sizes.append(sum(len(output_nodes(model.concepts[name])) for name in network.outputs))
    if sum(lower * upper for lower, upper in pairwise(sizes)) > limits.WEIGHTS:
        fault("hidden", f"this network has more than {limits.WEIGHTS:,} weights")
    for key, promised in (("rising", network.rising), ("falling", network.falling)):
        if promised and (network.theory or method not in ("auto", "")):
            fault(key, f"`{key}` is a guarantee, which these weights cannot give", "remove `learn` or `theory`")
        for name in promised:
            if name not in network.inputs or (key == "falling" and name in network.rising):
                fault(key, f"`{name}` should be one of the inputs, and either rising or falling")
        for name in (*promised, *network.outputs) if promised else ():
            if (concept := model.concepts[name]).kind != "number" and not concept.ordered:
                fault(key, f"`{key}` needs an order on `{name}`", "give it a `scale`, or `ordered: true`")
