"""A list of rules as a surrogate for a network.

The network is the oracle, as in Craven and Shavlik's TREPAN (1996): it labels the cases, and many more that are drawn
to be like them. The rules are learned from those labels, and their fidelity is measured on cases that were held out.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...cases.folds import Cases
from ...inference.engine import Engine
from ...inference.rules.compiler import Compiler
from ...inference.working_memory import WorkingMemory
from ...knowledge.answers import Answers
from ...knowledge.concepts import Array, Concept, Number, Word
from ...knowledge.errors import ExpertError
from ...knowledge.model import Model
from ...knowledge.networks import Network
from ...knowledge.weights import Training
from ...knowledge.words import count, quoted
from ...language.builder import build
from ...language.source import Document, Source
from ...language.writers import to_dsl, to_yaml
from .selectors import FEW_LEVELS, Selector, selectors
from .sequential_covering import NO_CLASS, CoveringRule, SequentialCovering, prune_together
from .writing import conditions, rule_document

SYNTHETIC_CASES = 12_000  # so that the least useful rule still rests on some twenty of them
MOST_REAL_CASES = 12_000  # more would add time, and little else
LEAST_REAL_CASES = 40  # with fewer, too few are held out to measure anything
HELD_OUT_PARTS = 5  # one of so many is held out
REAL_CASES_WEIGH = SYNTHETIC_CASES / 2  # in all, where they are few
MOST_WEIGHT = 6  # of one real case, against 1 for a synthetic one, so that no rule is made for a handful


@dataclass(frozen=True)
class Extraction:
    document: Document  # a knowledge base of the rules alone
    rules: list[dict[str, Any]]  # each with its `rule`, `conditions`, `coverage` and `agreement`
    agreement: float  # of the whole list with the network
    measured_on: str

    def text(self, spelling: str = "yaml") -> str:
        write = to_dsl if spelling == "kb" else to_yaml
        return write(self.document)

    def to_dict(self) -> dict[str, Any]:
        return {
            "rules": self.rules,
            "conditions": sum(rule["conditions"] for rule in self.rules),
            "agreement": self.agreement,
            "measured_on": self.measured_on,
        }


def extract(
    engine: Engine, source: Document, goal: str, name: str | None, cases: Cases | None, most: int, seed: int
) -> Extraction:
    """At most `most` rules that conclude a goal as its network does. `name` says which, where it has several."""
    if most < 1:
        raise ExpertError(f"`most` is a number of rules from 1 up, not {most}")
    concept = engine.model.concepts[goal]
    network = _network_for(engine.model, concept, name)
    random = np.random.default_rng(seed)
    real = Cases({}, 0)
    if cases and cases.n >= LEAST_REAL_CASES:
        real = cases.take(random.permutation(cases.n)[:MOST_REAL_CASES])

    # The real cases come first. Figures are measured on them, or on the synthetic ones where there are none.
    labelled = _labelled_by(engine, network, goal, real, _synthetic_cases(engine, random))
    measured = labelled.take(np.arange(real.n or labelled.n))
    held_out = measured.n // HELD_OUT_PARTS
    rows = np.arange(held_out, labelled.n)
    real_weight = np.clip(REAL_CASES_WEIGH / max(real.n, 1), 1, MOST_WEIGHT)
    weights = np.where(rows < real.n, real_weight, 1.0)

    learning = labelled.take(rows)
    rules, default = _learn(concept, _selectors(engine, network, learning), learning.columns[goal], weights, most)
    if not rules:
        raise ExpertError(f"no rule can be read out of `{network.name}`: it says the same of nearly every case")
    document = rule_document(source, engine.model.procedures.values(), network.inputs, concept, rules, default)
    figures, agrees = _fidelity(document, concept, rules, measured)
    extraction = Extraction(
        document=document,
        rules=figures,
        agreement=float(agrees[:held_out].mean()),
        measured_on=f"{count(held_out, 'case' if real.n else 'made-up case')} that the rules were not drawn from",
    )
    _annotate(extraction, network)
    return extraction


def _network_for(model: Model, goal: Concept, name: str | None) -> Network:
    networks = {each.name: each for each in model.networks_for.get(goal.name, [])}
    if isinstance(goal, Number) or not networks:
        raise ExpertError(f"rules are read out of a network that concludes values, and `{goal.name}` has none")
    if not name and len(networks) == 1:
        [name] = networks
    if name not in networks:
        raise ExpertError(f"say which network of `{goal.name}` is meant: {quoted(networks, 'or')}")
    return networks[name]


def _synthetic_cases(engine: Engine, random: np.random.Generator) -> Cases:
    """Answers drawn from the model of answers."""
    n = SYNTHETIC_CASES
    answer_model = engine.answer_model
    shares = answer_model.shares / answer_model.shares.sum(dtype=float)
    columns = answer_model.draw_cells(list(engine.model.asked), random.choice(len(shares), n, p=shares), random)
    binned = engine.training.latent_classes.edges if engine.training.latent_classes else {}
    for name in binned:
        if len(answer_model.options(name).cells) >= FEW_LEVELS:
            typical = answer_model.options(name).cells
            columns[name] = _jittered(columns[name], typical, random)
    return Cases(columns, n)


def _jittered(numbers: Array, typical: Array, random: np.random.Generator) -> Array:
    """Each of a few typical numbers stands for a range: this spreads it up to halfway to its neighbours."""
    positions = np.searchsorted(typical, numbers) + random.random(len(numbers)) - 0.5
    spread = np.interp(positions, np.arange(len(typical)), typical)
    if (typical == typical.round()).all():
        spread = spread.round()
    return np.where(np.isnan(numbers), np.nan, spread)


def _labelled_by(engine: Engine, network: Network, goal: str, real: Cases, synthetic: Cases) -> Cases:
    """The real and then the synthetic cases: the network's inputs, and under the goal what the network says."""
    concepts = engine.model.concepts
    answers = {
        name: np.concatenate([real.columns.get(name, concepts[name].blank(real.n)), cells])
        for name, cells in synthetic.columns.items()
    }
    n = real.n + synthetic.n
    memory = WorkingMemory(engine, Answers(answers, n), strict=False)
    columns = {goal: memory.outputs[network.name][goal].cells()}
    for name in network.inputs:  # the rules will have no guards, so what does not apply is unknown to them
        cells = memory.cells[name]
        columns[name] = np.where(concepts[name].known(cells), cells, concepts[name].marks.unknown)
    return Cases(columns, n)


def _selectors(engine: Engine, network: Network, cases: Cases) -> list[Selector]:
    found: list[Selector] = []
    for encoding in engine.training.weights[network.name].encodings:
        found += selectors(engine.model.concepts[encoding.concept], cases.columns[encoding.concept], encoding)
    return found


def _learn(
    goal: Concept, candidates: Sequence[Selector], labels: Array, weights: Array, most: int
) -> tuple[list[CoveringRule], int]:
    """The rules, and the value for the cases in which all are false. Each of several values has a list of its own."""
    covering = SequentialCovering(candidates, weights)
    if isinstance(goal, Word):
        decision_list = covering.learn(np.where(goal.known(labels), labels, NO_CLASS), most, has_default=True)
        return decision_list.rules, decision_list.default
    lists = [
        covering.learn(np.where(has, value, NO_CLASS), most, has_default=False)
        for value, has in enumerate(goal.bits(labels).T)
    ]
    prune_together(lists, most)
    return [rule for each in lists for rule in each.rules], NO_CLASS


def _fidelity(
    document: Document, goal: Concept, rules: Sequence[CoveringRule], cases: Cases
) -> tuple[list[dict[str, Any]], Array]:
    """Each rule's figures, and the cases on which the list agrees with the network.

    They come from running the knowledge base that was written, so they hold for what the author gets.
    """
    model = build(document, Source(""))
    answers = {name: cases.columns[name] for name in model.asked}
    memory = WorkingMemory(Engine(model, Training()), Answers(answers, cases.n))
    labels = cases.columns[goal.name]
    figures = []
    for rule, written in zip(rules, model.rules):
        holds, _ = Compiler(model.concepts).test(written.condition)(memory.cells, False)
        confirmed = goal.bits(labels[holds])[:, rule.value]
        figures.append(
            {
                "rule": written.text,
                "conditions": len(conditions(rule)),
                "coverage": float(holds.mean()),
                "agreement": float(confirmed.mean()) if holds.any() else None,
            }
        )
    return figures, memory.cells[goal.name] == labels


def _annotate(extraction: Extraction, network: Network) -> None:
    """Writes the figures into the document: as each rule's reason, and in its `about`."""
    written = extraction.document["rules"]
    for name, figures in zip(list(written), extraction.rules):
        because = f"It covers {figures['coverage']:.1%} of the cases"
        if figures["agreement"] is not None:
            because += f", and the network agrees on {figures['agreement']:.0%} of those"
        written[name] = {"rule": figures["rule"], "because": f"{because}."}
    parts = sum(figures["conditions"] for figures in extraction.rules)
    extraction.document["about"] = (
        f"{count(len(written), 'rule')} with {count(parts, 'condition')}, read out of network {network.name}. "
        f"They agree with it on {extraction.agreement:.1%} of {extraction.measured_on}."
    )
