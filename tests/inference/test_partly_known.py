"""Partly known answers, bounds and vetoes, from Python."""

import numpy as np
import pandas as pd
import pytest

import expert
from expert.wording import sentences
from tests.water import CASE, SAMPLES, SOURCE

CAUSE = """
concepts:
  lead: {type: number, range: [0, 1]}
  look: {values: [c, h, m]}
  cause: {values: [none, pipes]}
networks: {finder: {inputs: [lead, look], outputs: [cause], hidden: 2}}
"""


@pytest.fixture(scope="module")
def water():
    return expert.loads(SOURCE)


@pytest.fixture(scope="module")
def classifier(tmp_path_factory):
    source = tmp_path_factory.mktemp("cause") / "cause.yaml"
    source.write_text(CAUSE)
    samples = pd.DataFrame(SAMPLES)
    return expert.ExpertClassifier(source).fit(samples[["lead", "look"]], samples["cause"])


def explained(kb, answers, goal):
    return sentences.explanation(kb.engine.model, kb.explain(answers, goal))


@pytest.mark.parametrize(
    ("lead", "action", "pending"),
    [
        ("<0.01", "boil", ()),
        ("<=0.01", "boil", ("leaded",)),
        ("0.005 to 0.01", "boil", ("leaded",)),
        (">= 0.01", "close", ()),
    ],
)
def test_a_rule_is_decided_only_if_every_possibility_agrees(water, lead, action, pending):
    verdict = water.decide(CASE | {"lead": lead})["action"]
    assert (verdict.value, verdict.pending) == (action, pending)


@pytest.mark.parametrize(
    ("answers", "value", "bounds"),
    [
        ({}, None, (0, 3)),
        (CASE, None, (2, 3)),
        ({"nitrate": ">60"}, None, (1, 3)),
        (CASE | {"nitrate": "<50"}, 2, (2, 2)),
    ],
)
def test_a_score_has_a_value_only_when_its_bounds_meet(water, answers, value, bounds):
    verdict = water.decide(answers)["score"]
    assert (verdict.value, verdict.bounds) == (value, bounds)


@pytest.mark.parametrize(
    ("veto", "action"), [("not close", "boil"), ("not boil", "filter"), ("not drink or boil or filter", None)]
)
def test_a_veto_lets_the_next_rule_win(water, veto, action):
    assert water.decide(CASE | {"action": veto})["action"].value == action


def test_a_partly_known_answer_is_not_asked_again(water):
    turn = water.consult(CASE)
    assert (turn.question, turn.status, turn.decision["score"].missing) == (None, "provisional", ())
    assert water.consult(CASE, goal="action").status == "final"


def test_a_frame_holds_partly_known_answers(water):
    decisions = water.decide_many(
        pd.DataFrame([CASE, {"lead": 0, "nitrate": 70, "look": "not h or m", "latrine": "no"}])
    )
    assert decisions["action"].value.tolist() == ["boil", "drink"]
    np.testing.assert_array_equal(decisions["score"].bounds, [[2, 3], [1, 1]])


def test_a_table_says_that_it_takes_no_vetoes(water, caplog):
    assert water.decide_many([CASE | {"action": "not boil"}])["action"].value.tolist() == ["boil"]
    assert "column `action` rules nothing out" in caplog.text


def test_an_explanation_gives_the_bounds_of_a_score(water):
    assert "Score is from 2 to 3, by its formula: latrine + nitrate_points." in explained(water, CASE, "action")
    assert explained(water, CASE, "score")[0] == "It has no single value while nitrate is only partly known."
    assert explained(water, {"nitrate": "40 to 60"}, "score")[0] == (
        "It has no single value while latrine is not known, and nitrate is only partly known."
    )


@pytest.mark.parametrize(
    ("weight", "dose"), [("10 to 20", "from 20 to 40 mg"), (">10", "at least 20 mg"), ("<10", "at most 20 mg")]
)
def test_a_rule_that_calculates_gives_bounds(weight, dose):
    kb = expert.loads("""
concepts: {weight: {type: number}, ill: {values: ["yes", "no"]}, dose: {type: number, unit: mg}}
rules: {usual: if ill is yes then dose is weight * 2}
""")
    lines = explained(kb, {"ill": "yes", "weight": weight}, "dose")
    assert f"Rule usual concludes that dose is {dose}: if ill is yes then dose is weight * 2." in lines


def test_an_explanation_names_the_rule_that_a_veto_overrules(water):
    lines = explained(water, CASE | {"action": "not boil"}, "action")
    place = lines.index("You have ruled out boil.")
    assert lines[place - 1] == "Rule risky would conclude that action is boil: if score >= 2 then action is boil."
    assert lines[place + 1].startswith("Rule cloudy concludes that action is filter")


def test_with_every_value_ruled_out_no_answer_is_blamed(water):
    assert (
        explained(water, {"action": "not drink or boil or filter or close"}, "action")[0] == "Every value is ruled out."
    )


def test_the_estimator_learns_from_limits_and_predicts_from_ranges(classifier):
    cases = pd.DataFrame({"lead": ["<0.007", "0.04 to 0.06"], "look": ["not c", "c or h"]})
    assert classifier.predict(cases).tolist() == ["none", "pipes"]


def test_a_veto_follows_what_the_network_found(classifier):
    why = classifier.kb_.explain({"lead": ">0.05", "cause": "not pipes"})
    assert why.value == "none"
    assert [(link.kind, link.value) for link in why.chain] == [("network", "pipes"), ("veto", "pipes")]


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ({"depth": "not 5"}, "is written `<5`"),
        ({"depth": "40 to"}, "is written `<5`"),
        ({"depth": "<5 kg"}, "give it in m"),
        ({"smells": "not eggs"}, "takes no partly known answer"),
    ],
)
def test_a_form_that_is_not_taken_gets_a_hint(answers, message):
    kb = expert.loads(
        "concepts: {depth: {type: number, unit: m}, smells: {values: [eggs, not sure], several: true}, "
        "twice: {formula: depth * 2}}"
    )
    assert kb.decide({"smells": "not sure", "depth": "<5 m"})["twice"].bounds == (None, 10)
    with pytest.raises(expert.ExpertError, match=message):
        kb.decide(answers)
