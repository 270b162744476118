"""A trained network, read back as a short list of if-then rules.

The network is the teacher, as in Craven and Shavlik's TREPAN (1996): it labels the cases, and many more that are drawn
to be like them. Rules are then grown one at a time to cover what the earlier ones left.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..cases.folds import Cases
from ..inference.engine import Engine
from ..inference.logic import Compiler
from ..inference.prospects import Sampler
from ..inference.run import Run
from ..knowledge.concepts import Array, Concept
from ..knowledge.encodings import FAR, Encoding
from ..knowledge.errors import ExpertError
from ..knowledge.networks import Network
from ..knowledge.weights import Training
from ..knowledge.words import count, numeral, quoted
from ..language.builder import build
from ..language.source import Document, Source
from ..language.writers import quote, to_dsl, to_yaml
from ..learning.features import between

DRAWN = 12_000
LEAST_GAIN = 0.0015  # the share of the cases that a rule must set right to earn its place
WRONG = 3.0  # what a case that a rule gets wrong costs, against one that it sets right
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


class Test(NamedTuple):
    concept: Concept
    verb: str  # is not, is, has, lacks, <=, >, is unknown
    value: Any
    holds: Array
    unsure: Array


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
    if concept.kind != "number":
        for value, has in enumerate(concept.bits(cells).T):
            yield Test(concept, "is" if concept.kind == "word" else "has", value, has, ~known)
            yield Test(concept, "is not" if concept.kind == "word" else "lacks", value, known & ~has, ~known)
    elif len(levels := np.unique(cells[known])) > 1:
        steps = encoding.table[0, (encoding.table[1] == FAR) & (encoding.table[2] == 0)]
        above = np.searchsorted(
            levels, [*np.quantile(cells[known], np.linspace(0, 1, 25)), *levels[: 12 * (len(levels) <= 12)]], "right"
        )
        slack = float(np.subtract(*np.quantile(levels, [0.75, 0.25]))) / 30  # room in which to find a round number
        gaps = [(levels[at - 1], levels[at]) for at in np.unique(np.clip(above, 1, len(levels) - 1))]
        for limit in sorted(
            {between(low - slack, high + slack) if high - low < slack else between(low, high) for low, high in gaps}
            | {float(f"{step:.10g}") for step in steps}
        ):
            yield Test(concept, "<=", limit, known & (cells <= limit), ~known)
            yield Test(concept, ">", limit, known & (cells > limit), ~known)


def _phrases(tests: Sequence[Test]) -> Iterator[str]:
    """The tests of one word concept are joined into one condition."""
    for concept in {test.concept.name: test.concept for test in tests}.values():
        own, name = [test for test in tests if test.concept is concept], _word(concept.name)
        if concept.kind == "word" and own[0].verb != "is unknown":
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


class _Coverer:
    """A rule is a class and the places of its tests. Class −1 is "none", which no rule concludes."""

    def __init__(self, tests: Sequence[Test], classes: Array, weights: Array) -> None:
        self.tests, self.classes, self.weights = tests, classes, (weights / weights.sum()).astype(np.float32)
        self.holds = np.array([test.holds for test in tests])
        self.table = np.ascontiguousarray(self.holds.T, np.float32)

    def covered(self, places: Sequence[int]) -> Array:
        return np.logical_and.reduce(self.holds[list(places)])

    def grow(self, value: int, left: Array) -> tuple[float, list[int]]:
        """The best conjunction found for a value, with its worth."""
        good = self.weights * (left & (self.classes == value))
        bad = self.weights * (self.classes != value) * np.where(left, WRONG, WRONG / 3).astype(np.float32)
        both, best = np.array([good, bad]), (0.0, list[int]())
        for first in np.argsort(-_foil(*(both @ self.table), *both.sum(1)), kind="stable")[:3]:
            places, rows = [int(first)], np.flatnonzero(self.holds[first] & (both.sum(0) > 0))
            while (
                len(places) < 8
                and (gains := _foil(*(both[:, rows] @ self.table[rows]), *both[:, rows].sum(1))).max() > 1e-7
            ):
                places.append(int(gains.argmax()))
                rows = rows[self.holds[places[-1], rows]]
            while True:  # each condition must pay for itself
                options = [places, *([each for each in places if each != out] for out in places if len(places) > 1)]
                worths = [float((good - bad) @ self.covered(each)) - len(each) * LEAST_GAIN / 4 for each in options]
                if (at := int(np.argmax(worths))) == 0:
                    break
                places = options[at]
            best = max(best, (worths[0], places))
        return best

    def cover(self, most: int, fallback: bool) -> tuple[list[tuple[int, list[int]]], int]:
        """The rules, and the class for the cases in which all are false."""
        left, rules = np.ones(len(self.classes), bool), list[tuple[int, list[int]]]()
        offers = {int(value): self.grow(value, left) for value in np.unique(self.classes[self.classes >= 0])}
        while offers and len(rules) < 2 * most:
            value = max(offers, key=lambda each: offers[each][0])
            if offers[value][0] < LEAST_GAIN / 4:
                break
            rules.append((value, offers[value][1]))
            left &= ~self.covered(offers[value][1])
            offers[value] = self.grow(value, left)
        return self._pruned(rules, most, fallback)

    def _pruned(
        self, rules: list[tuple[int, list[int]]], most: int, fallback: bool
    ) -> tuple[list[tuple[int, list[int]]], int]:
        if not rules:
            return rules, -1
        fires = np.array([self.covered(places) for _, places in rules])
        may = np.array(
            [np.all([self.holds[at] | self.tests[at].unsure for at in places], axis=0) for _, places in rules]
        )
        right = np.array([self.classes == value for value, _ in rules])
        cases, k = np.arange(len(self.classes)), self.classes.max() + 2
        while True:
            first, fired, firing = fires.argmax(0), fires.any(0), fires.sum(0)
            rest = np.bincount(self.classes + 1, self.weights * ~may.any(0), k) + 1e-9 * np.bincount(
                self.classes + 1, self.weights, k
            )
            default = int(rest[1:].argmax()) if fallback else -1
            second = (fires & (np.arange(len(fires))[:, None] != first)).argmax(0)
            without = np.where(
                firing > 1, right[second, cases], (self.classes == default) & ((may.sum(0) == 1) | (not fallback))
            )
            worth = np.bincount(first, self.weights * fired * (1.0 * right[first, cases] - without), len(rules))
            if len(rules) == 1 or (worth.min() >= LEAST_GAIN and len(rules) <= most):
                return rules, default
            del rules[at := int(worth.argmin())]
            fires, may, right = (np.delete(each, at, 0) for each in (fires, may, right))


def _foil(good: Array, bad: Array, all_good: float, all_bad: float) -> Array:
    """Quinlan's gain of each further test."""
    return good * (
        np.log((good + 1e-9) / (good + bad + 2e-9)) - np.log((all_good + 1e-9) / (all_good + all_bad + 2e-9))
    )


def _drawn(engine: Engine, n: int, random: np.random.Generator) -> dict[str, Array]:
    sampler, population = Sampler(engine), engine.training.population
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
    run = Run(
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
        if concept.kind == "word"
        else [np.where(has, value, -1) for value, has in enumerate(concept.bits(said[rows]).T)]
    )
    found = [_Coverer(tests, classes, weights).cover(most, concept.kind == "word") for classes in problems]
    verb = "is" if concept.kind == "word" else "has"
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
    check = Run(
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
