"""A trained network, read back as a short list of if-then rules.

The network is the teacher, as in Craven and Shavlik's TREPAN (1996): it labels the cases, and many more that are drawn
to be like them. Rules are then grown one at a time to cover what the earlier ones left.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..cases.folds import Cases
from ..inference.consultation.sampling import Sampler
from ..inference.engine import Engine
from ..inference.rules.compiler import Compiler
from ..inference.working_memory import WorkingMemory
from ..knowledge.concepts import Array, Concept, Number, Word
from ..knowledge.encodings import Encoding
from ..knowledge.errors import ExpertError
from ..knowledge.networks import Network
from ..knowledge.weights import Training
from ..knowledge.words import count, numeral, quoted
from ..language.builder import build
from ..language.source import Document, Source
from ..language.writers import quote, to_dsl, to_yaml
from ..learning.information import round_number_between
from .covering import Coverer, Test

DRAWN = 12_000
_ASKED_KEYS = (
    "type",
    "values",
    "scale",
    "several",
    "whole",
    "label",
    "also",
    "question",
    "help",
    "ordered",
    "range",
    "unit",
    "cost",
)


@dataclass(frozen=True)
class Extraction:
    document: Document  # a knowledge base of the rules alone
    rules: list[dict[str, Any]]  # each with its `rule`, `conditions`, `coverage` and `agreement`
    agreement: float  # of the whole list with the network
    measured_on: str

    def text(self, spelling: str = "yaml") -> str:
        return (to_dsl if spelling == "kb" else to_yaml)(self.document)

    def to_dict(self) -> dict[str, Any]:
        conditions = sum(rule["conditions"] for rule in self.rules)
        return {
            "rules": self.rules,
            "conditions": conditions,
            "agreement": self.agreement,
            "measured_on": self.measured_on,
        }


def _word(text: str) -> str:
    plain = re.fullmatch(r"(?!(?i:if|then|and|or|not|is|in|has|lacks|at|with)$)[^\W\d]\w*", text)
    return text if plain else quote(text)


def _tests(concept: Concept, cells: Array, encoding: Encoding) -> Iterator[Test]:
    known = concept.known(cells)
    if not known.all() and not concept.vocabulary.find("unknown"):
        yield Test(concept, "is unknown", None, ~known, np.zeros_like(known))
    if not isinstance(concept, Number):
        for value, has in enumerate(concept.bits(cells).T):
            yield Test(concept, "is" if isinstance(concept, Word) else "has", value, has, ~known)
            yield Test(concept, "is not" if isinstance(concept, Word) else "lacks", value, known & ~has, ~known)
    elif len(levels := np.unique(cells[known])) > 1:
        steps = encoding.table[0, encoding.steps]
        above = np.searchsorted(
            levels, [*np.quantile(cells[known], np.linspace(0, 1, 25)), *levels[: 12 * (len(levels) <= 12)]], "right"
        )
        slack = float(np.subtract(*np.quantile(levels, [0.75, 0.25]))) / 30  # room in which to find a round number
        gaps = [(levels[at - 1], levels[at]) for at in np.unique(np.clip(above, 1, len(levels) - 1))]
        for limit in sorted(
            {
                round_number_between(low - slack, high + slack)
                if high - low < slack
                else round_number_between(low, high)
                for low, high in gaps
            }
            | {float(f"{step:.10g}") for step in steps}
        ):
            yield Test(concept, "<=", limit, known & (cells <= limit), ~known)
            yield Test(concept, ">", limit, known & (cells > limit), ~known)


def _phrases(tests: Sequence[Test]) -> Iterator[str]:
    """The tests of one word concept are joined into one condition."""
    for concept in {test.concept.name: test.concept for test in tests}.values():
        own, name = [test for test in tests if test.concept is concept], _word(concept.name)
        if isinstance(concept, Word) and own[0].verb != "is unknown":
            left = [
                _word(word)
                for value, word in enumerate(concept.names)
                if all((test.value == value) == (test.verb == "is") for test in own)
            ]
            out = [_word(word) for word in concept.names if _word(word) not in left]
            yield (
                f"{name} is {left[0]}"
                if len(left) == 1
                else f"{name} is not {out[0]}"
                if len(out) == 1
                else f"{name} in ({', '.join(left)})"
            )
        else:
            for _, verb, value, *_ in own:
                yield f"{name} {verb}" + (
                    "" if value is None else f" {_word(concept.names[value]) if concept.values else numeral(value)}"
                )


def _drawn(engine: Engine, n: int, random: np.random.Generator) -> dict[str, Array]:
    sampler, population = Sampler(engine), engine.training.latent_classes
    kinds, names = (
        random.choice(len(sampler.shares), n, p=sampler.shares / sampler.shares.sum(dtype=float)),
        list(engine.model.asked),
    )
    cells = sampler.cells(sampler.picks(names, kinds, random.integers(sampler.grain, size=(len(names), n))))
    for name in (name for name in (population.edges if population else ()) if len(sampler.answers[name]) > 12):
        usual = sampler.answers[name][:-1]  # a usual number stands for the range around it
        spread = np.interp(np.searchsorted(usual, cells[name]) + random.random(n) - 0.5, np.arange(len(usual)), usual)
        cells[name] = np.where(
            np.isnan(cells[name]), np.nan, spread.round() if (usual == usual.round()).all() else spread
        )
    return cells


def extract(
    engine: Engine, source: Document, goal: str, name: str | None, cases: Cases | None, most: int, seed: int
) -> Extraction:
    model, random = engine.model, np.random.default_rng(seed)
    networks = {each.name: each for each in model.networks_for.get(goal, [])}
    if (concept := model.concepts[goal]).kind == "number" or not networks:
        raise ExpertError(f"rules are read out of a network that concludes values, and `{goal}` has none")
    if name not in networks and (name or len(networks) > 1):
        raise ExpertError(f"say which network of `{goal}` is meant: {quoted(networks, 'or')}")
    network = networks[name or next(iter(networks))]
    real = cases.take(random.permutation(cases.n)[:DRAWN]) if cases and cases.n >= 40 else Cases({}, 0)
    drawn, n = _drawn(engine, DRAWN, random), real.n + DRAWN
    run = WorkingMemory(
        engine,
        {key: np.r_[real.columns.get(key, model.concepts[key].blank(real.n)), cells] for key, cells in drawn.items()},
        n,
        strict=False,
    )
    said = run.readings[network.name][goal].cells()
    inputs = {
        key: np.where(model.concepts[key].known(run.cells[key]), run.cells[key], model.concepts[key].marks.unknown)
        for key in network.inputs
    }
    held = np.arange(real.n // 5) if real.n else np.arange(DRAWN // 5)
    rows = np.arange(len(held), n)
    encodings = engine.training.weights[network.name].encodings
    tests = [
        test for each in encodings for test in _tests(model.concepts[each.concept], inputs[each.concept][rows], each)
    ]
    weights = np.where(rows < real.n, np.clip(DRAWN / 2 / max(real.n, 1), 1, 6), 1.0)
    problems = (
        [said[rows]]
        if isinstance(concept, Word)
        else [np.where(has, value, -1) for value, has in enumerate(concept.bits(said[rows]).T)]
    )
    found = [Coverer(tests, classes, weights).cover(most, isinstance(concept, Word)) for classes in problems]
    verb = "is" if isinstance(concept, Word) else "has"
    conditions = [
        (value, list(_phrases([tests[at] for at in places]))) for rules, _ in found for value, places in rules
    ]
    if not conditions:
        raise ExpertError(f"no rule can be read out of `{network.name}`: it says the same of nearly every case")
    texts = [
        f"if {' and '.join(each)} then {_word(goal)} {verb} {_word(concept.names[value])}" for value, each in conditions
    ]
    document = _document(source, network, concept, texts, found[0][1])
    listed = Engine(build(document, Source("")), Training())
    check = WorkingMemory(
        listed,
        {key: cells[: real.n or DRAWN] for key, cells in inputs.items() if key in listed.model.asked},
        real.n or DRAWN,
    )
    figures = []
    for rule, (value, each) in zip(listed.model.rules, conditions):
        holds = Compiler(model.concepts).test(rule.condition)(check.cells, False)[0]
        agrees = float(concept.bits(said[: check.n][holds])[:, value].mean()) if holds.any() else None
        figures.append(
            {"rule": rule.text, "conditions": len(each), "coverage": float(holds.mean()), "agreement": agrees}
        )
        because = f"It covers {holds.mean():.1%} of the cases" + (
            f", and the network agrees on {agrees:.0%} of those." if agrees is not None else "."
        )
        document["rules"][rule.name] = {"rule": rule.text, "because": because}
    agreement = float((check.cells[goal][held] == said[held]).mean())
    measured_on = f"{count(len(held), 'case' if real.n else 'made-up case')} that the rules were not drawn from"
    size = f"{count(len(texts), 'rule')} with {count(sum(len(each) for _, each in conditions), 'condition')}"
    document["about"] = (
        f"{size}, read out of network {network.name}. They agree with it on {agreement:.1%} of {measured_on}."
    )
    return Extraction(document, figures, agreement, measured_on)


def _document(source: Document, network: Network, goal: Concept, texts: Sequence[str], default: int) -> Document:
    def plain(name: str) -> Document:
        keys = source["concepts"][name]
        kept = {key: part for key, part in keys.items() if key in _ASKED_KEYS}
        return (
            kept | {"values": list(keys["bands"]), "ordered": True}
            if "bands" in keys
            else kept | {"type": "number"}
            if "formula" in keys
            else kept
        )

    concepts = {
        name: plain(name) for name in (*network.inputs, goal.name) if any(_word(name) in text for text in texts)
    }
    if default >= 0:
        concepts[goal.name]["otherwise"] = goal.names[default]
    scales = {
        name: grades
        for name, grades in source.get("scales", {}).items()
        if any(keys.get("scale") == name for keys in concepts.values())
    }
    rules = {f"rule_{place}": text for place, text in enumerate(texts, 1)}
    return {
        "title": f"{source.get('title', goal.wording)}, as rules",
        "about": "",
        "scales": scales,
        "concepts": concepts,
        "rules": rules,
    }
