"""No one case can be read from a trained file, or from what it says. All the cases here are made up."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import expert
from expert.api.base import KnowledgeBase
from expert.knowledge.encodings import declared
from expert.knowledge.rounding import rounded_span
from expert.knowledge.weights import _arrays_in
from expert.language import stored_training
from expert.learning.answer_model import AnswerModelFit
from expert.learning.tallies import tally
from expert.shell.report.page import page
from expert.shell.report.structure import describe
from expert.shell.web.openapi import document

SOURCE = """
concepts:
  salary: {type: number, better: high}
  debt: {type: number}
  town: {values: [north, south, east]}
  signs: {values: [cough, rash, fever], several: true}
  fate: {values: [stay, leave, sue]}
  bonus: {type: number}
networks:
  recipe: {inputs: [salary, debt, town, signs], outputs: [fate]}
  classic: {inputs: [salary, debt], outputs: [bonus], learn: {method: backprop, iterations: 1}}
"""
OUTLIER = {"salary": 412345.67, "debt": 987123, "town": "east", "signs": ["rash", "fever"], "fate": "sue"}
NUMBERS = ("salary", "debt", "bonus")


def staff(n):
    """Every number ends in a 3 or a 7, so none is round by chance."""
    random = np.random.default_rng(0)
    cases = [OUTLIER | {"bonus": 91234.57}]
    for row in range(n - 1):
        salary, debt, bonus = random.integers(200_000, 900_000, 3).tolist()
        numbers = {"salary": round(salary / 10 + 0.03, 2), "debt": debt // 10 * 10 + 3, "bonus": bonus / 100 + 0.007}
        words = {"town": ("north", "south")[row % 2], "signs": ["cough"], "fate": ("stay", "leave")[salary < 500_000]}
        cases.append(numbers | words)
    return cases


def planted_among(numbers, cases):
    planted = np.array([case[name] for case in cases for name in NUMBERS])
    return set(planted[np.isin(planted, numbers) | np.isin(planted.astype(np.float32), numbers)].tolist())


def numbers_in(text):
    return [float(each.replace(",", "")) for each in re.findall(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?", text)]


def all_that_it_says(kb):
    said = [json.dumps(describe(kb, None)), page(kb, None, []), json.dumps(document(kb, "")), *kb.warnings]
    for answers in ({"salary": 1, "debt": 1}, {"salary": 21000, "debt": 2e6, "town": "north", "signs": ["cough"]}):
        for result in (kb.decide(answers), kb.explain(answers, goal="fate"), kb.explain(answers, goal="bonus")):
            said += [str(result), json.dumps(result.to_dict())]
        said.append(json.dumps(kb.consult(answers, goal="fate").to_dict()))
    return "\n".join([*said, expert.rules(kb, goal="fate", most=3).text("yaml")])


@pytest.fixture(scope="module", params=[12, 60])
def trained(request):
    cases = staff(request.param)
    return expert.loads(SOURCE, cases), cases


def test_the_trained_file_holds_no_number_of_a_case(trained):
    kb, cases = trained
    records, _ = stored_training.write(kb.engine.training)
    stored = [each.ravel() for each in _arrays_in(kb.engine.training)]
    assert not planted_among(np.concatenate([numbers_in(records.decode()), *stored]), cases)


def test_nothing_that_it_says_quotes_a_case(trained):
    kb, cases = trained
    said = all_that_it_says(kb)
    assert "`salary` is outside the 10000 to 500000 that the cases covered" in said
    assert not planted_among(numbers_in(said), cases)


def test_an_older_file_quotes_no_case_either(trained):
    kb, cases = trained
    training, model = kb.engine.training, kb.engine.model
    exact = {name: tally(model.concepts[name], np.array([case[name] for case in cases], float)) for name in NUMBERS}
    classic = training.weights["classic"]
    encodings = tuple(declared(model.concepts[name], exact[name].span) for name in ("salary", "debt"))
    weights = {**training.weights, "classic": replace(classic, encodings=encodings)}
    training = replace(training, tallies={**training.tallies, **exact}, weights=weights)
    said = all_that_it_says(KnowledgeBase(kb.contents._replace(training=training), model))
    assert "`salary` is outside the 10000 to 500000 that the cases covered" in said
    assert "about (x − 1e+04) × 2.041e-06" in said
    assert not planted_among(numbers_in(said), cases)


def test_a_file_of_format_1_has_its_span_rounded_in_a_notice():
    kb = expert.load(Path(__file__).parent.parent / "formats" / "1" / "everything.kbz")
    assert kb.engine.training.tallies["pulse"].span != (50, 160)
    assert "outside the 50 to 160" in str(kb.decide({"pulse": 400, "age": 30, "pain": "low"}).to_dict())


def test_no_stored_range_holds_only_a_few_cases(trained):
    assert all(trained[0].engine.training.tallies[name].counts.min() >= 5 for name in NUMBERS)


def test_the_counts_are_the_same_whatever_a_lone_case_answered():
    source = SOURCE.replace("outputs: [fate]", "outputs: [fate], learn: {method: delta, iterations: 1}")
    others = staff(40)[1:]
    one, other = (
        expert.loads(source, [OUTLIER | answers, *others]).engine.training
        for answers in ({}, {"town": "north", "signs": ["cough", "rash"]})
    )
    assert 2 in one.latent_classes.values  # a consultation still looks for it
    for name in ("town", "signs"):
        assert np.array_equal(one.tallies[name].counts, other.tallies[name].counts)
        assert np.allclose(one.latent_classes.chances[name], other.latent_classes.chances[name], atol=0.002)


def test_a_class_of_very_few_cases_joins_another(monkeypatch):
    source = SOURCE.replace("outputs: [fate]", "outputs: [fate], learn: {method: delta, iterations: 1}")
    monkeypatch.setattr("expert.learning.answer_model.CASES_A_CLASS", 3)
    fits = []
    monkeypatch.setattr(
        "expert.learning.consulting.AnswerModelFit", lambda *a, **k: fits.append(AnswerModelFit(*a, **k)) or fits[-1]
    )
    classes = expert.loads(source, staff(60)[1:]).engine.training.latent_classes
    assert fits[0].class_sizes.min() < 4
    assert (classes.shares * 59).min() > 4.5


def test_numbers_that_differ_only_by_float_noise_are_counted():
    cases = [{"x": (0.3, 0.1 + 0.2)[n % 2], "z": "ab"[n % 2]} for n in range(12)]
    source = """
    concepts: {x: {type: number}, z: {values: [a, b]}}
    networks: {net: {inputs: [x], outputs: [z], learn: {method: delta, iterations: 1}}}
    """
    assert expert.loads(source, cases).engine.training.tallies["x"].counts.tolist() == [6, 6]


TINY = {
    "words": [{**{f"s{sign}": "ny"[sign // 2 == n % 4] for sign in range(8)}, "z": "abcd"[n % 4]} for n in range(12)],
    "numbers": [{"x": 13.37 * n + 1.01, "y": 50.3 + 7.1 * (n * 5 % 12), "z": "abcd"[n // 3]} for n in range(12)],
}


@pytest.mark.parametrize("kind", TINY)
def test_a_consultation_finds_every_verdict_of_a_tiny_table_that_is_pooled(kind):
    kb = expert.loads(expert.draft(TINY[kind], "z"), TINY[kind])
    assert all((chances == chances[0]).all() for chances in kb.engine.training.latent_classes.chances.values())
    found = set()
    for case in TINY[kind]:
        answers = {}
        while question := kb.consult(answers).question:
            answers[question.concept] = case[question.concept]
        found.add(verdict := kb.decide(answers)["z"].value)
        assert verdict == kb.decide({name: case[name] for name in kb.questions})["z"].value
    assert found == set("abcd")


@pytest.mark.parametrize(
    ("span", "within", "rounded"),
    [
        ((18211.5, 412345.67), None, (10_000, 500_000)),
        ((17, 83), None, (10, 90)),
        ((17, 83), (16, 85), (16, 85)),
        ((0, 3), None, (0, 3)),
        ((0.1, 0.4), None, (0.1, 0.4)),
        ((-3.72, -0.013), None, (-4, -0.01)),
        ((57394.56, 57394.56), None, (50_000, 60_000)),
        ((0, 0), None, (0, 0)),
        ((-1e308, 1e308), None, (-1e308, 1e308)),
    ],
)
def test_a_span_is_rounded_outwards_once(span, within, rounded):
    assert rounded_span(span, within) == rounded == rounded_span(rounded, within)
