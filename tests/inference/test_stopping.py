import numpy as np
import pytest

import expert
from expert.inference import sameness
from tests.inference.handmade import screening, with_answer_model

MISSED_ILLNESS = "  saying no for yes costs 5"
EVERY_VALUE_COMMON = {"ill": [0.5, 0.5]}  # so that only the overall risk counts


def step(turn):
    """The next question, or the reason to stop."""
    return turn.question.concept if turn.question else turn.status


@pytest.mark.parametrize(("factor", "risk"), [(0.7, 0.028), (1, 0.04), (3, 0.12)])
def test_the_sampled_risk_is_multiplied_by_its_calibration_factor(factor, risk):
    kb = with_answer_model(screening(), {"sign": [0.04]}, risk_factor=factor, value_weights=EVERY_VALUE_COMMON)
    assert step(kb.consult({}, certainty=1 - 1.15 * risk)) == "settled"
    assert step(kb.consult({}, certainty=1 - 0.85 * risk)) == "sign"


def test_a_costly_mistake_keeps_a_consultation_going():
    plain, wary = (
        with_answer_model(screening(more), {"sign": [0.04]}, value_weights=EVERY_VALUE_COMMON)
        for more in ("", MISSED_ILLNESS)
    )
    assert plain.decide({})["ill"].value == wary.decide({})["ill"].value == "no"
    assert step(plain.consult({}, certainty=0.9)) == "settled"
    assert [step(wary.consult({}, certainty=each)) for each in (0.9, 0.83, 0.77)] == ["sign", "sign", "settled"]


def test_a_change_costs_what_the_author_says_of_that_mistake():
    memory = screening(MISSED_ILLNESS).decide_many([{"sign": "no"}, {"sign": "yes"}]).results.memory
    said_no, said_yes = (sameness.cost_of_change(memory, np.array([row, row]), memory, ["ill"]) for row in (0, 1))
    assert (said_no.tolist(), said_yes.tolist()) == ([0, 5], [1, 0])


def fare(most_extra, tolerance=""):
    return expert.loads(f"""
concepts:
  base: {{type: number, range: [0, 80]}}
  extra: {{type: number, range: [0, {most_extra}]}}
  fare: {{type: number, range: [0, 100]{tolerance}}}
networks:
  meter:
    inputs: [base, extra]
    outputs: [fare]
    hidden: []
    activation: linear
    weights: [{{matrix: [[1, 1]], thresholds: [0]}}]
""")


@pytest.mark.parametrize(("most_extra", "expected"), [(9, "settled"), (12, "extra")])
def test_a_number_from_a_network_may_move_by_a_twentieth_of_its_span(most_extra, expected):
    turn = fare(most_extra).consult({"base": 40})
    # An unknown extra counts as half of its most, so it can move the fare by 4.5 or by 6, against 5.
    assert turn.decision["fare"].value == pytest.approx(40 + most_extra / 2)
    assert step(turn) == expected


def test_the_authors_tolerance_replaces_the_default():
    assert step(fare(9, ", tolerance: 1").consult({"base": 40})) == "extra"
    assert step(fare(12, ", tolerance: 7").consult({"base": 40})) == "settled"


ALARM = """
concept smoke is one of no, yes
concept heat is one of no, yes
concept armed is one of no, yes
concept alarm is one of off, on
rule fire: if {fire} then alarm is on
rule quiet: if armed is yes then alarm is off
"""


def test_a_rule_is_asked_about_however_seldom_it_fires():
    kb = with_answer_model(expert.loads(ALARM.format(fire="smoke is yes")), {"smoke": [0.001]})
    assert step(kb.consult({"armed": "yes"}, certainty=0.5)) == "smoke"


def test_a_verdict_with_a_pending_rule_is_never_settled():
    kb = with_answer_model(expert.loads(ALARM.format(fire="smoke is yes")), {"smoke": [0.001]})
    assert step(kb.consult({"armed": "yes", "smoke": None}, certainty=0.5)) == "provisional"


@pytest.mark.parametrize(
    ("fire", "deciding", "other", "verdict"),
    [("smoke is yes and heat is yes", "no", "yes", "off"), ("smoke is yes or heat is yes", "yes", "no", "on")],
)
def test_it_goes_on_while_an_answer_could_still_decide_a_rule(fire, deciding, other, verdict):
    kb, told = expert.loads(ALARM.format(fire=fire)), {"armed": "yes", "smoke": None}
    assert step(kb.consult(told)) == "heat"
    decided, undecided = (kb.consult(told | {"heat": each}) for each in (deciding, other))
    assert (step(decided), decided.decision["alarm"].value, decided.decision["alarm"].pending) == ("final", verdict, ())
    assert (step(undecided), undecided.decision["alarm"].pending) == ("provisional", ("fire",))


def stalled_engine(strength):
    return expert.loads(f"""
concept clicks is one of no, yes
concept smell is one of no, yes
concept cause is one of battery, fuel
rule flat: if clicks is yes then cause is battery with 0.8
rule flooded: if smell is yes then cause is fuel with {strength}
""")


def test_a_rule_too_weak_to_change_a_final_verdict_is_not_pending():
    kb = stalled_engine(0.3)
    turn = kb.consult({"clicks": "yes"})
    assert (step(turn), turn.decision["cause"].value, turn.decision["cause"].pending) == ("final", "battery", ())
    assert kb.decide({"clicks": "yes"})["cause"].pending == ()


def test_a_rule_strong_enough_to_change_a_verdict_keeps_it_from_being_final():
    kb = stalled_engine(0.9)
    assert step(kb.consult({"clicks": "yes"})) == "smell"
    turn = kb.consult({"clicks": "yes", "smell": None})
    assert (step(turn), turn.decision["cause"].pending) == ("provisional", ("flooded",))


def test_no_rule_is_pending_in_a_verdict_that_bounds_help_to_prove_final():
    # The defects are too many to try and too light to outweigh the swell. The premises of `aground` cannot both hold.
    kb = expert.loads("""
concepts:
  swell: {type: number, range: [0, 30]}
  defects: {values: [a, b, c, d, e, f, g, h, i, j, k], several: true}
  tide: {values: [ebb, flood]}
  bar: {values: [dry, covered], otherwise: covered}
  sail: {values: [stay, go]}
goals: [sail]
networks:
  skipper: {inputs: [swell, defects], outputs: [sail], hidden: [], activation: linear,
    weights: [{matrix: [[1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1], [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]],
      thresholds: [20, 0]}]}
rules:
  ebbing: if tide is ebb then bar is dry
  aground: if tide is flood and bar is dry then sail is stay
""")
    turn = kb.consult({"swell": 1, "tide": None})
    assert (step(turn), turn.decision["sail"].value, turn.decision["sail"].pending) == ("final", "go", ())


def test_an_answer_that_is_ignored_does_not_steer_the_questions():
    source = """
concept has_car is one of no, yes
concept diesel is one of no, yes
  ask if has_car is yes
concept farm is one of no, yes
concept shop is one of no, yes
concept trader is one of no, yes
  otherwise no
rule trades: if farm is yes or shop is yes then trader is yes
"""
    # Diesel marks the smaller class, in which only farms are in doubt. In the larger, only shops are.
    chances = {"diesel": [1, 0], "farm": [0.5, 0], "shop": [0, 0.5]}
    kb = with_answer_model(expert.loads(source), chances, shares=[0.2, 0.8])
    assert step(kb.consult({"has_car": "yes", "diesel": "yes"})) == "farm"
    assert step(kb.consult({"has_car": "no", "diesel": "yes"})) == step(kb.consult({"has_car": "no"})) == "shop"


@pytest.mark.parametrize(("cost", "expected"), [(1, "smoke"), (50, "heat")])
def test_a_question_that_tells_more_comes_first_unless_it_costs_too_much(cost, expected):
    source = ALARM.format(fire="smoke is yes or heat is yes").replace("concept heat", f"  cost {cost}\nconcept heat")
    kb = with_answer_model(expert.loads(source), {"smoke": [0.5], "heat": [0.2]})
    assert step(kb.consult({"armed": "yes"})) == expected
