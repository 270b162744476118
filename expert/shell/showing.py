"""`expert show`: the topology, the encodings and the weights, by concept name."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from ..api.base import KnowledgeBase
from ..inference.networks.forward import activate, forward
from ..inference.working_memory import WorkingMemory
from ..knowledge.concepts import Concept, Number
from ..knowledge.encodings import FAR, Encoding
from ..knowledge.weights import Weights
from ..knowledge.words import count, listed
from . import terminal
from .terminal import say

WHOLE_UP_TO = 1200  # weights in a layer; of a larger one, each node's strongest are shown


def levels(weights: Weights) -> list[tuple[str, ...]]:
    return [weights.input_nodes, *(layer.nodes for layer in weights.layers)]


def _encoding(concept: Concept, encoding: Encoding) -> str:
    if isinstance(concept, Number):
        ramps = zip(encoding.nodes, encoding.table.T)
        return "; ".join(
            node if slope == FAR else "as it is" if (origin, slope) == (0, 1) else f"(x − {origin:.4g}) × {slope:.4g}"
            for node, (origin, slope, _, _) in ramps
        )
    if encoding.nodes[0] == concept.name:
        return ", ".join(f"{name} = {code:.4g}" for name, code in zip(concept.names, encoding.table[:, 0])) + "".join(
            f"; {node}" for node in encoding.nodes[1:]
        )
    return listed(node.removeprefix(concept.name).lstrip("= ") for node in encoding.nodes) + ": a node each"


def described(kb: KnowledgeBase, answers: dict[str, str] | None) -> dict[str, Any]:
    """All that `show` prints. A matrix has a row for each upper node, as in a source."""
    engine, model = kb.engine, kb.engine.model
    run = None if answers is None else WorkingMemory.of_one(engine, engine.read(answers))
    networks = {}
    for name, weights in engine.training.weights.items():
        account, names = engine.training.reports.get(name), levels(weights)
        layers = [
            {
                "nodes": list(layer.nodes),
                "activation": layer.activation
                if layer is not weights.layers[-1]
                else listed(dict.fromkeys(head.activation for head in weights.heads)),
                "reads": [node for lower in layer.reads for node in names[lower]],
                "matrix": np.vstack(layer.matrices).T.tolist(),
                "thresholds": layer.thresholds.tolist(),
            }
            for layer in weights.layers
        ]
        networks[name] = {
            "inputs": list(weights.input_nodes),
            "encodings": {each.concept: _encoding(model.concepts[each.concept], each) for each in weights.encodings},
            "layers": layers,
            "training": str(account)
            if account
            else "typed in"
            if model.networks[name].weights
            else "its theory, with no cases",
            "theory": [
                {"rule": rule.text, "fate": fate}
                for rule, fate in zip(model.networks[name].theory, account.theory if account else ())
            ],
            **(_traced(run, name, layers) if run else {}),
        }
    panels = {
        panel.name: {
            "experts": dict(panel.experts),
            "weights": {
                score: {name: {"experts": list(row), "fused": panel.fused[score][name]} for name, row in rows.items()}
                for score, rows in panel.weights.items()
            },
        }
        for panel in model.panels
    }
    fusions = {
        each.name: {
            "concludes": goal,
            "rule": each.rule,
            "credibility": {**dict.fromkeys(each.credibility, 1.0), **engine.trust(goal).by_network},
        }
        for goal, each in model.fusions.items()
    }
    training = {"cases": engine.training.cases, "cases_hash": engine.training.cases_hash, "seed": engine.training.seed}
    return {
        **kb.to_dict(),
        **training,
        "networks": networks,
        "fusions": fusions,
        "panels": panels,
        "rules": {rule.name: rule.text for rule in model.rules},
    }


def _traced(run: WorkingMemory, name: str, layers: list[dict[str, Any]]) -> dict[str, Any]:
    runner = run.engine.runners[name]
    unknown = [each.name for each in runner.inputs if not each.known(run.cells[each.name][0])]
    if unknown and runner.completes:
        return {"untraced": f"{listed(unknown)} not known, so its outputs are a mean over many completed cases"}
    outputs: list[Any] = []
    sums = forward(runner.layers, runner.encoder.many(run.cells)[0], outputs)
    outputs.append(activate(runner.weights.heads, sums))
    for shown, layer, own in zip(layers, runner.layers, outputs[1:]):
        shown |= {
            "I": np.sum([outputs[lower] @ each for lower, each in zip(layer.reads, layer.matrices)], 0).tolist(),
            "O": own.tolist(),
        }
    return {"input_values": outputs[0].tolist()}


def _strongest(layer: dict[str, Any]) -> Iterator[tuple[str, str, str]]:
    for node, row, threshold in list(zip(layer["nodes"], layer["matrix"], layer["thresholds"]))[:40]:
        yield (
            node,
            f"{threshold:.3f}",
            ", ".join(f"{row[at]:+.2f} {layer['reads'][at]}" for at in np.argsort(-np.abs(row))[:4]),
        )


def show(found: dict[str, Any], everything: bool) -> None:
    say(found["title"] or "A knowledge base", bold=True)
    asked = sum(each["asked"] for each in found["concepts"].values())
    trained = f" Trained on {count(found['cases'], 'case')} with seed {found['seed']}." * bool(found["cases"])
    say(
        f"It concludes {listed(found['goals'])} from {count(asked, 'question')}.{trained} Fingerprint "
        f"{found['fingerprint'][:12]}."
    )
    for name, network in found["networks"].items():
        _network(name, network, everything)
    for title, header, rows in joins(found):
        say(f"\n{title}", bold=True)
        terminal.table(header, rows)


def joins(found: dict[str, Any]) -> Iterator[tuple[str, Sequence[str], Iterable[Sequence[str]]]]:
    """The fusions, panels and rules, as titled tables."""
    for name, fusion in found["fusions"].items():
        shares = [(network, f"{share:.2f}") for network, share in fusion["credibility"].items()]
        yield (
            f"Fusion {name} concludes {fusion['concludes']} by {fusion['rule'].title()}'s rule",
            ("network", "credibility"),
            shares,
        )
    for name, panel in found["panels"].items():
        weighings = (
            (score, indicator, each) for score, own in panel["weights"].items() for indicator, each in own.items()
        )
        rows = [
            (score, indicator, *(f"{w:.3f}" for w in (*each["experts"], each["fused"])))
            for score, indicator, each in weighings
        ]
        yield (
            f"Panel {name}",
            ("score", "indicator", *(f"{expert} ({share:g})" for expert, share in panel["experts"].items()), "fused"),
            rows,
        )
    if found["rules"]:
        yield "Rules", ("name", "rule"), found["rules"].items()


def _network(name: str, network: dict[str, Any], everything: bool) -> None:
    sizes = " → ".join(
        [
            count(len(network["inputs"]), "input"),
            *(f"{len(layer['nodes'])} {layer['activation']}" for layer in network["layers"]),
        ]
    )
    say(f"\nNetwork {name}: {sizes}", bold=True)
    say(f"Weights: {network['training']}")
    terminal.table(("concept", "encoding"), network["encodings"].items())
    for each in network["theory"]:
        say(f"  {each['rule']}\n    {each['fate']}")
    for number, layer in enumerate(network["layers"], 1):
        say(f"\nLayer {number}", bold=True)
        if everything or len(layer["nodes"]) * len(layer["reads"]) <= WHOLE_UP_TO:
            rows = zip(layer["nodes"], layer["matrix"], layer["thresholds"])
            terminal.table(
                ("node", *layer["reads"], "θ"),
                ((node, *(f"{w:.3f}" for w in (*row, threshold))) for node, row, threshold in rows),
            )
        else:
            terminal.table(("node", "θ", "its strongest weights"), _strongest(layer))
            say(f"  --all prints all the weights of its {count(len(layer['nodes']), 'node')}.", dim=True)
    if "untraced" in network:
        say(f"\nThis case: {network['untraced']}.")
    if "input_values" in network:
        say("\nThis case: Oj = f(Ij − θj)", bold=True)
        inputs = [
            (node, "", "", f"{value:.4f}")
            for node, value in zip(network["inputs"], network["input_values"])
            if value or len(network["inputs"]) <= 30
        ]
        nodes = (
            row
            for layer in network["layers"]
            for row in zip(layer["nodes"], layer["I"], layer["thresholds"], layer["O"])
        )
        terminal.table(
            ("node", "Ij", "θj", "Oj"),
            [*inputs, *((node, *(f"{each:.4f}" for each in figures)) for node, *figures in nodes)],
        )
