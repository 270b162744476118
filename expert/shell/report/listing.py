"""`expert show`: a knowledge base's structure, as tables on a terminal."""

import numpy as np

from ...knowledge.words import count, listed
from .. import terminal
from ..terminal import say
from . import profiles
from .figures import knowledge_figures
from .structure import Description

WHOLE_UP_TO = 1200  # weights in a layer, a few screens; of a larger one, each node's strongest are shown
LISTED_NODES = 40  # of such a layer: about a screenful
STRONGEST_WEIGHTS = 4  # of each node: as many as fit on a line
ALL_INPUTS_UP_TO = 30  # of more input nodes, most are 0, and those are left out
FINGERPRINT_DIGITS = 12  # enough to tell two knowledge bases apart by eye


def show(kb: Description, everything: bool) -> None:
    say(kb["title"] or "A knowledge base", bold=True)
    questions = sum(concept["asked"] for concept in kb["concepts"].values())
    summary = [f"It concludes {listed(kb['goals'])} from {count(questions, 'question')}."]
    if kb["cases"]:
        summary.append(f"Trained on {count(kb['cases'], 'case')} with seed {kb['seed']}.")
    summary.append(f"Fingerprint {kb['fingerprint'][:FINGERPRINT_DIGITS]}.")
    say(" ".join(summary))
    for name, network in kb["networks"].items():
        _show_network(name, network, everything)
    for figure in knowledge_figures(kb):
        say(f"\n{figure.title}", bold=True)
        terminal.table(figure.header, figure.rows)


def _show_network(name: str, network: Description, everything: bool) -> None:
    sizes = [count(len(network["inputs"]), "input")]
    sizes += [f"{len(layer['nodes'])} {layer['activation']}" for layer in network["layers"]]
    say(f"\nNetwork {name}: {' → '.join(sizes)}", bold=True)
    say(f"Weights: {network['training']}")
    terminal.table(("concept", "encoding"), network["encodings"].items())
    for each in network["theory"]:
        say(f"  {each['rule']}\n    {each['fate']}")
    for figure in profiles.figures(network["profiles"], everything) if network["profiles"] else ():
        say(f"\n{figure.title}", bold=True)
        terminal.table(figure.header, figure.rows)
        say(f"  {figure.caption}", dim=True)
    _show_layers(network["layers"], "", everything)
    for each in network["specialists"]:
        when = f"where at most {count(each['most_known'], 'answer')} {'is' if each['most_known'] == 1 else 'are'} known"
        if everything or _is_traced(each):
            _show_layers(each["layers"], f", {when}", everything)
        else:
            say(f"\nOther layers serve {when}; --all prints them.", dim=True)
    if "untraced" in network:
        say(f"\nThis case: {network['untraced']}.")
    if "input_values" in network:
        _show_forward_pass(network)


def _is_traced(layer_set: Description) -> bool:
    return "I" in layer_set["layers"][0]


def _show_layers(layers: list[Description], when: str, everything: bool) -> None:
    for number, layer in enumerate(layers, 1):
        say(f"\nLayer {number}{when}", bold=True)
        if everything or len(layer["nodes"]) * len(layer["reads"]) <= WHOLE_UP_TO:
            _show_all_weights(layer)
        else:
            _show_strongest_weights(layer)


def _show_all_weights(layer: Description) -> None:
    rows = []
    for node, weights, threshold in zip(layer["nodes"], layer["matrix"], layer["thresholds"]):
        rows.append([node, *(f"{weight:.3f}" for weight in weights), f"{threshold:.3f}"])
    terminal.table(("node", *layer["reads"], "θ"), rows)


def _show_strongest_weights(layer: Description) -> None:
    rows = []
    for node, weights, threshold in zip(layer["nodes"][:LISTED_NODES], layer["matrix"], layer["thresholds"]):
        strongest = np.argsort(-np.abs(weights))[:STRONGEST_WEIGHTS]
        terms = ", ".join(f"{weights[lower]:+.2f} {layer['reads'][lower]}" for lower in strongest)
        rows.append((node, f"{threshold:.3f}", terms))
    terminal.table(("node", "θ", "its strongest weights"), rows)
    say(f"  --all prints all the weights of its {count(len(layer['nodes']), 'node')}.", dim=True)


def _show_forward_pass(network: Description) -> None:
    say("\nThis case: Oj = f(Ij − θj)", bold=True)
    rows = []
    for node, value in zip(network["inputs"], network["input_values"]):
        if value or len(network["inputs"]) <= ALL_INPUTS_UP_TO:
            rows.append((node, "", "", f"{value:.4f}"))
    [serving] = filter(_is_traced, [*network["specialists"], network])
    for layer in serving["layers"]:
        for node, total, threshold, output in zip(layer["nodes"], layer["I"], layer["thresholds"], layer["O"]):
            rows.append((node, f"{total:.4f}", f"{threshold:.4f}", f"{output:.4f}"))
    terminal.table(("node", "Ij", "θj", "Oj"), rows)
