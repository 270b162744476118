"""A document's networks."""

from dataclasses import replace
from typing import Any

from ..knowledge.encodings import declared
from ..knowledge.errors import ExpertError
from ..knowledge.expressions import Compare, IsUnknown, Term, threshold, walk
from ..knowledge.model import Model
from ..knowledge.networks import Learn, Network, TypedLayer, node_names
from ..knowledge.rules import Rule, term_depths
from ..knowledge.wiring import declared_activations, typed_in, wire
from .expression_readers import ExpressionReader
from .network_checks import contradictions, contradictions_of_profiles
from .profiles.builder import build_profiles
from .source import KEY, Document, Source, Where

# Where a method's own settings differ from `Learn`'s.
_METHOD_DEFAULTS: dict[str, Document] = {
    "adam": {"rate": 0.001, "batch": 200, "iterations": 200},  # as in scikit-learn's MLPClassifier
    "hebb": {"rate": 1.0, "iterations": 1},  # each case's product is added once
}
_ANY_SPAN = (0, 1)  # stands for what the cases will cover, which changes no node


def build_network(name: str, keys: Document, names: Model, source: Source, reader: ExpressionReader) -> Network:
    where, faults_before = ("networks", name), len(source.faults)
    weights = tuple(map(_typed_layer, keys.get("weights", ())))
    network = Network(
        name,
        inputs=_concepts(keys, "inputs", names, source, where),
        outputs=_concepts(keys, "outputs", names, source, where),
        hidden=_hidden(keys, weights),
        activation=_one_or_each(keys.get("activation")),
        thresholds=_one_or_each(keys.get("thresholds")),
        connect={upper: tuple(lowers) for upper, lowers in keys.get("connect", {}).items()},
        weights=weights,
        learn=_learn(keys, source, (*where, "learn")),
        rising=_concepts(keys, "rising", names, source, where),
        falling=_concepts(keys, "falling", names, source, where),
    )
    if len(source.faults) == faults_before:
        for key, message, help in contradictions_of_profiles(keys, network, names.concepts):
            source.fault((*where, key, KEY), message, help)
    if len(source.faults) == faults_before and "profiles" in keys:
        network = replace(network, profiles=build_profiles(keys, network, names, source))
    if len(source.faults) == faults_before:
        network = replace(network, theory=_theory(keys.get("theory", []), network, source, reader))
        for key, message, help in contradictions(network, names.concepts):
            source.fault((*where, key, KEY), message, help)
    if len(source.faults) == faults_before and (network.connect or weights):
        with source.at(*where, "weights" if weights else "connect", KEY):
            _try_wiring(network, names)
    return network


def _concepts(keys: Document, key: str, names: Model, source: Source, where: Where) -> tuple[str, ...]:
    found: dict[str, None] = {}
    for place, word in enumerate(keys.get(key, ())):
        with source.at(*where, key, place):
            name = names.concept(word).name
            if name in found:
                raise ExpertError(f"`{word}` stands twice\n  help: remove one of them")
            found[name] = None
    return tuple(found)


def _typed_layer(keys: Document) -> TypedLayer:
    thresholds = tuple(keys["thresholds"]) if "thresholds" in keys else None
    return TypedLayer(tuple(map(tuple, keys["matrix"])), thresholds)


def _hidden(keys: Document, weights: tuple[TypedLayer, ...]) -> tuple[tuple[str, ...], ...] | None:
    """As given, or else as the typed-in weights imply."""
    implied = [len(layer.matrix) for layer in weights[:-1]] if weights else None
    layers = keys.get("hidden", implied)
    return None if layers is None else node_names(layers)


def _one_or_each(setting: Any) -> Any:
    """One setting for every layer, or one a layer."""
    return tuple(setting) if isinstance(setting, list) else setting


def _try_wiring(network: Network, names: Model) -> None:
    """Lays the network out, for the errors that doing so raises."""
    encodings = [declared(names.concepts[name], _ANY_SPAN) for name in network.inputs]
    hidden = network.hidden or ()
    wiring = wire(network, names.concepts, encodings, hidden, declared_activations(network, len(hidden) + 1))
    typed_in(network, encodings, wiring)


def _learn(network_keys: Document, source: Source, where: Where) -> Learn | None:
    if "learn" not in network_keys:
        return None if network_keys.get("weights") else Learn()
    settings = dict(network_keys["learn"])
    if settings["method"] == "auto" and len(settings) > 1:
        source.fault(where, "`method: auto` chooses its own settings", "remove them, or name another method")
    if "epochs" in settings and "iterations" in settings:
        source.fault((*where, "epochs", KEY), "`epochs` and `iterations` say the same thing", "keep one of them")
    if "epochs" in settings:
        settings["iterations"] = settings.pop("epochs")
    if "start" in settings:
        settings["start"] = tuple(sorted(settings["start"]))
    if settings["method"] in _METHOD_DEFAULTS:
        settings = _METHOD_DEFAULTS[settings["method"]] | settings
    elif "until_error" in settings or settings.get("until_signs"):
        settings.setdefault("iterations", None)
    return Learn(**settings)


def _theory(texts: list[str], network: Network, source: Source, reader: ExpressionReader) -> tuple[Rule, ...]:
    where, faults_before = ("networks", network.name, "theory"), len(source.faults)
    named = [(f"{network.name} {number}", text) for number, text in enumerate(texts, 1)]
    terms: dict[str, int] = {}  # each with the place of the last rule that concludes it
    for place, (name, text) in enumerate(named):
        with source.at(*where, place, text=text):
            terms |= dict.fromkeys(reader.concluded_terms(name, text), place)
    if len(source.faults) > faults_before:
        return ()
    rules = []
    for place, (name, text) in enumerate(named):
        with source.at(*where, place, text=text):
            rules.append(reader.theory_rule(name, text, terms))
            _check_theory_rule(rules[-1], network)
    if len(source.faults) == faults_before:
        _check_terms(rules, terms, source, where)
    return tuple(rules)


def _check_terms(rules: list[Rule], terms: dict[str, int], source: Source, where: Where) -> None:
    used = {node.name for rule in rules for node in walk(rule.condition) if isinstance(node, Term)}
    for term in terms.keys() - used:
        source.fault((*where, terms[term]), f"no rule of the theory uses `{term}`", "use it, or remove this rule")
    with source.at(*where, KEY):
        term_depths(rules)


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
