import numpy as np
import pytest

import expert
from expert.inference.propagation import chance_of_value
from tests.inference.handmade import screening, with_answer_model

CUT_OFF = """
concept action is one of wait, treat
  otherwise wait
rule cut: if chance(ill is yes) > 0.4 then action is treat
"""
PARCELS = """
concept fragile is one of no, yes
concept heavy is one of no, yes
concept carrier is one of courier, lorry
rule careful: if fragile is yes then carrier is courier
rule bulky: if heavy is yes then carrier is lorry
"""


def test_a_cut_off_on_a_chance_is_only_as_sure_as_the_answers_that_could_move_it():
    kb = with_answer_model(screening(CUT_OFF), {"sign": [0.1]})
    verdict = kb.decide({})["action"]
    assert (verdict.value, verdict.confidence, verdict.missing) == ("wait", pytest.approx(0.9), ("sign",))
    assert verdict.probabilities == pytest.approx({"wait": 0.9, "treat": 0.1})


def test_a_cut_off_on_a_chance_takes_its_doubt_from_the_cases():
    verdicts = screening(CUT_OFF).decide_many([{"sign": each} for each in (None, "no", "yes")])["action"]
    assert verdicts.value.tolist() == ["wait", "wait", "treat"]
    assert verdicts.confidence == pytest.approx([0.9, 1, 1], abs=0.01)


def test_a_pending_rule_takes_its_chance_of_firing_from_the_confidence():
    verdict = with_answer_model(expert.loads(PARCELS), {"fragile": [0.25]}).decide({"heavy": "yes"})["carrier"]
    assert (verdict.value, verdict.pending, verdict.confidence) == ("lorry", ("careful",), pytest.approx(0.75))


def test_a_conclusion_that_may_not_apply_is_a_doubt():
    source = PARCELS.replace("courier, lorry", "courier, lorry\n  ask if fragile is no").replace("rule careful", "# ")
    kb = with_answer_model(expert.loads(source), {"fragile": [0.25]})
    assert kb.decide({"heavy": "yes"})["carrier"].confidence == pytest.approx(0.75)
    assert kb.decide({"heavy": "yes", "fragile": "no"})["carrier"].confidence == 1


def test_a_reason_names_the_answer_that_makes_a_pending_rule_unlikely():
    source = f"{PARCELS}concept glass is one of no, yes"
    kb = with_answer_model(expert.loads(source), {"fragile": [0.1, 0.9], "glass": [0, 1]}, shares=(0.5, 0.5))
    assert kb.explain({"heavy": "yes", "glass": "no"}).reason == {"heavy": "yes", "glass": "no"}


def test_a_pending_rules_chance_of_firing_follows_the_answers_given():
    kb = with_answer_model(expert.loads(PARCELS), {"fragile": [0.5, 0], "heavy": [0.2, 0.8]}, shares=[0.5, 0.5])
    # A heavy parcel is of the first class one time in five, and then fragile one time in two.
    assert kb.decide({"heavy": "yes"})["carrier"].confidence == pytest.approx(0.9, abs=1e-4)


def test_a_pending_rule_that_no_case_fired_still_leaves_some_doubt():
    kb = with_answer_model(expert.loads(PARCELS), {"fragile": [0]})
    assert kb.decide({"heavy": "yes"})["carrier"].confidence == pytest.approx(255 / 256)
    assert kb.decide({"heavy": "yes", "fragile": "no"})["carrier"].confidence == 1


@pytest.mark.parametrize(("cases", "confidence"), [(29, None), (30, 0.75)])
def test_too_few_cases_give_a_pending_rule_no_chance(cases, confidence):
    kb = with_answer_model(expert.loads(PARCELS), {"fragile": [0.25]}, cases=cases)
    assert kb.decide({"heavy": "yes"})["carrier"].confidence == pytest.approx(confidence)


def test_several_values_are_right_only_if_those_left_out_are_absent_too():
    concept = expert.loads(PARCELS + "concept marks is any of a, b, c").engine.model.concepts["marks"]
    a_and_c, chances = np.array([0b101]), np.array([[0.9, 0.2, 0.6]])
    assert chance_of_value(concept, a_and_c, chances) == pytest.approx([0.9 * 0.8 * 0.6])


def test_a_rule_on_a_learned_number_claims_no_confidence():
    source = """
concept area is a number
concept rent is a number
concept dear is one of no, yes
  otherwise no
network valuer concludes rent from area
  hidden none
rule limit: if rent > 300 then dear is yes
"""
    kb = expert.loads(source, [{"area": area, "rent": 10 * area + area % 7} for area in range(60)])
    verdict = kb.decide({"area": 50})["dear"]
    assert (verdict.value, verdict.confidence) == ("yes", None)
