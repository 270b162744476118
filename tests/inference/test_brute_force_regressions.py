"""Faults that brute force found, each in its smallest form."""

import expert

EITHER = """
concepts:
  fever: {values: ["yes", "no"]}
  weight: {type: number}
  height: {type: number}
  illness: {values: [flu, cold], otherwise: cold}
  dose: {type: number}
rules:
  sign: if weight > height or fever is yes then illness is flu with 0.6
  usual: if weight > height or fever is yes then dose is 5
"""


def test_a_rule_that_holds_one_way_is_not_pending_on_another():
    decision = expert.loads(EITHER).decide({"fever": "yes"})
    assert (decision["illness"].value, decision["illness"].pending) == ("flu", ())
    assert (decision["dose"].value, decision["dose"].pending) == (5, ())


def test_a_rule_that_holds_one_way_does_not_hold_up_otherwise():
    assert expert.loads(EITHER).decide({"fever": "yes", "illness": "not flu"})["illness"].value == "cold"


NEVER_APPLIES = """
concepts:
  pregnant: {values: ["yes", "no"]}
  weeks: {type: number, ask_if: pregnant is yes}
  weight: {type: number}
  gain: {formula: weight - weeks, ask_if: weight > 50}
"""


def test_a_formula_that_cannot_apply_does_not_wait_for_its_own_guard():
    assert expert.loads(NEVER_APPLIES).decide({"pregnant": "no"})["gain"].missing == ()


GUARDED_EVIDENCE = """
concepts:
  ill: {values: ["yes", "no"]}
  fever: {values: ["yes", "no"]}
  tests: {values: [blood, x_ray], several: true, ask_if: ill is yes}
rules:
  always: if fever is yes then tests has blood
  seldom: if fever is yes then tests lacks blood with 0.6
"""


def test_belief_is_within_plausibility_where_a_concept_does_not_apply():
    verdict = expert.loads(GUARDED_EVIDENCE).decide({"ill": "no", "fever": "yes"})["tests"]
    assert verdict.belief["blood"] <= verdict.plausibility["blood"]


UNREAD_ANSWER = """
concepts:
  colour: {values: [red, green, blue]}
  shape: {values: [round, long]}
  firm: {values: ["yes", "no"]}
  kind: {values: [fruit, leaf], otherwise: leaf}
  ripe: {values: ["yes", "no"]}
networks:
  look: {inputs: INPUTS, outputs: [ripe], hidden: [2]}
  feel: {inputs: [shape], outputs: [firm], hidden: [2]}
rules:
  any_fruit: if colour is not blue or shape is round then kind is fruit
"""
FRUITS = [
    {"colour": "red", "shape": "round", "ripe": "yes", "firm": "no"},
    {"colour": "green", "shape": "long", "ripe": "no", "firm": "yes"},
    {"colour": "blue", "shape": "long", "ripe": "no", "firm": "yes"},
] * 20


def test_an_answer_that_a_network_does_not_read_has_no_say_in_its_average():
    kb = expert.loads(UNREAD_ANSWER.replace("INPUTS", "[colour]"), cases=FRUITS)
    round_one, long_one = (kb.decide({"colour": "red or green", "shape": each})["ripe"] for each in ("round", "long"))
    assert round_one.probabilities == long_one.probabilities


def test_an_answer_that_only_weighs_a_networks_average_is_missing():
    kb = expert.loads(UNREAD_ANSWER.replace("INPUTS", "[colour, kind]"), cases=FRUITS)
    assert kb.decide({"colour": "red or green"})["ripe"].missing == ("shape",)
    assert kb.decide({"colour": "red"})["ripe"].missing == ()


LAPSED_AMOUNT = """
concepts:
  pregnant: {values: ["yes", "no"]}
  weeks: {type: number, range: [0, 42], ask_if: pregnant is yes}
  anaemic: {values: ["yes", "no"]}
  dose: {type: number, otherwise: 1}
rules:
  iron: if anaemic is yes then dose is weeks * 2
"""


def test_an_amount_that_cannot_apply_does_not_widen_the_bounds():
    assert expert.loads(LAPSED_AMOUNT).decide({"pregnant": "no"})["dose"].bounds == (1, 1)
