"""What a knowledge base is made of, as JSON: its topology, encodings and weights, by concept name."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...api.base import KnowledgeBase
from ...inference.networks.forward import activate, forward
from ...inference.working_memory import WorkingMemory
from ...knowledge.concepts import Concept, Number, Several
from ...knowledge.encodings import FAR, Encoding, declared, other_node
from ...knowledge.networks import Network
from ...knowledge.panels import Panel
from ...knowledge.rounding import rounded_span
from ...knowledge.weights import Layer, TrainingReport, Weights
from ...knowledge.words import listed
from . import profiles

Description = dict[str, Any]


def describe(kb: KnowledgeBase, answers: dict[str, str] | None = None) -> Description:
    """All that `expert show` prints. With answers, each network also has that case's forward pass."""
    engine = kb.engine
    training = engine.training
    networks = {name: _network(kb, name) for name in training.weights}
    if answers is not None:
        memory = kb.decide(answers).decisions.results.memory
        for name, network in networks.items():
            _add_forward_pass(network, memory, name)
    return {
        **kb.to_dict(),
        "cases": training.cases,
        "cases_hash": training.cases_hash,
        "seed": training.seed,
        "networks": networks,
        "fusions": _fusions(kb),
        "panels": {panel.name: _panel(panel) for panel in engine.model.panels},
        "rules": {rule.name: rule.text for rule in engine.model.rules},
    }


def node_names(weights: Weights, layers: Sequence[Layer]) -> list[tuple[str, ...]]:
    """Layer by layer. The inputs are layer 0."""
    return [weights.input_nodes, *(layer.nodes for layer in layers)]


def _network(kb: KnowledgeBase, name: str) -> Description:
    model = kb.engine.model
    network = model.networks[name]
    weights = kb.engine.training.weights[name]
    report = kb.engine.training.reports.get(name)
    fates = report.theory if report else ()
    return {
        "inputs": list(weights.input_nodes),
        "encodings": {each.concept: _rounded_encoding(kb, each) for each in weights.encodings},
        "layers": _layers(weights, weights.layers),
        "specialists": [
            {"most_known": each.most_known, "layers": _layers(weights, each.layers)} for each in weights.specialists
        ],
        "training": _origin_of_weights(network, report),
        "theory": [{"rule": rule.text, "fate": fate} for rule, fate in zip(network.theory, fates)],
        "profiles": network.profiles and profiles.describe(network.profiles, model.concepts, report),
    }


def _origin_of_weights(network: Network, report: TrainingReport | None) -> str:
    if report:
        return str(report)
    if network.profiles:
        return "its profiles, with no cases"
    return "typed in" if network.weights else "its theory, with no cases"


def _layers(weights: Weights, layers: Sequence[Layer]) -> list[Description]:
    names = node_names(weights, layers)
    of_outputs = listed(dict.fromkeys(head.activation for head in weights.heads))
    return [_layer(layer, of_outputs if layer is layers[-1] else layer.activation, names) for layer in layers]


def _layer(layer: Layer, activation: str, names: Sequence[tuple[str, ...]]) -> Description:
    """Its matrix has a row for each upper node, as in a source."""
    return {
        "nodes": list(layer.nodes),
        "activation": activation,
        "reads": [node for lower in layer.reads for node in names[lower]],
        "matrix": np.vstack(layer.matrices).T.tolist(),
        "thresholds": layer.thresholds.tolist(),
    }


def _rounded_encoding(kb: KnowledgeBase, encoding: Encoding) -> str:
    """In an older file, `better` scales a number between the exact extremes of the cases. They are not shown."""
    concept, tally = kb.engine.model.concepts[encoding.concept], kb.engine.training.tallies.get(encoding.concept)
    if tally and tally.span:
        exact, rounded = (declared(concept, span).table[:, 0] for span in (tally.span, rounded_span(tally.span)))
        if np.array_equal(encoding.table[:, 0], exact) and not np.array_equal(exact, rounded):
            table = np.column_stack([rounded, encoding.table[:, 1:]])
            return f"about {_encoding(concept, replace(encoding, table=table))}"
    return _encoding(concept, encoding)


def _encoding(concept: Concept, encoding: Encoding) -> str:
    """In words, how an answer is put on the concept's input nodes."""
    if isinstance(concept, Number):
        origins, slopes, _, _ = encoding.table
        return "; ".join(map(_ramp, encoding.nodes, origins, slopes, (slopes == FAR) | encoding.ramps))
    if isinstance(concept, Several) or not concept.scale:
        return f"{listed(_indicators(concept, encoding))}: a node each"
    codes = ", ".join(f"{name} = {code:.4g}" for name, code in zip(concept.names, encoding.table[:, 0]))
    return "; ".join([codes, *encoding.nodes[1:]])


def _ramp(node: str, origin: float, slope: float, is_named: bool) -> str:
    if is_named:  # a step is named for its test, and a ramp for its range
        return node
    if origin == 0 and slope == 1:
        return "as it is"
    return f"(x − {origin:.4g}) × {slope:.4g}"


def _indicators(concept: Concept, encoding: Encoding) -> list[str]:
    """What turns each node on, where every node is 0 or 1."""
    if isinstance(concept, Several):
        has_known_node = len(encoding.nodes) > len(concept.names)
        return [*concept.names, "known"] if has_known_node else list(concept.names)
    if encoding.nodes[-1] == other_node(concept):
        return [*(concept.names[value] for value in encoding.table.argmax(0)[:-1]), "any other"]
    if np.array_equal(encoding.table, np.eye(len(concept.names))):
        return list(concept.names)
    # A thermometer code: a node for each value but the lowest, and one that all values turn on. Any nodes after those
    # are a theory's, and have one value each.
    labels: list[str] = []
    in_thermometer = True
    for column in encoding.table.T:
        lowest = concept.names[int(column.argmax())]
        if column.all():
            labels.append("known")
            in_thermometer = False
        else:
            labels.append(f">= {lowest}" if in_thermometer else lowest)
    return labels


def _add_forward_pass(network: Description, memory: WorkingMemory, name: str) -> None:
    """Adds one case's input values, and the sums `I` and outputs `O` of each layer that serves it."""
    compiled = memory.engine.networks[name]
    unknown = [each.name for each in compiled.inputs if not each.known(memory.cells[each.name][0])]
    if unknown and (compiled.completes or any(each.means for each in memory.outputs[name].values())):
        how = "not known in full" if memory.answers.partial.keys() & unknown else "not known"
        network["untraced"] = f"{listed(unknown)} {how}, so its outputs are a mean over many completed cases"
        return
    outputs: list[Any] = []  # of each layer, the inputs first
    serving = int(compiled.weights.layer_set_for(compiled.count_known(memory.cells)[0]))
    layers, described = compiled.weights.layer_sets[serving], [*network["specialists"], network][serving]
    sums = forward(layers, compiled.encoder.many(memory.cells)[0], outputs)
    outputs.append(activate(compiled.weights.heads, sums))
    for description, layer, own in zip(described["layers"], layers, outputs[1:]):
        terms = [outputs[lower] @ matrix for lower, matrix in zip(layer.reads, layer.matrices)]
        description["I"] = np.sum(terms, 0).tolist()
        description["O"] = own.tolist()
    network["input_values"] = outputs[0].tolist()


def _fusions(kb: KnowledgeBase) -> Description:
    fusions = {}
    for goal, fusion in kb.engine.model.fusions.items():
        credibility = {**dict.fromkeys(fusion.credibility, 1.0), **kb.engine.credibility(goal).by_network}
        fusions[fusion.name] = {"concludes": goal, "rule": fusion.rule, "credibility": credibility}
    return fusions


def _panel(panel: Panel) -> Description:
    weights = {}
    for score, indicators in panel.weights.items():
        weights[score] = {
            name: {"experts": list(by_expert), "fused": panel.fused[score][name]}
            for name, by_expert in indicators.items()
        }
    return {"experts": dict(panel.experts), "weights": weights}
