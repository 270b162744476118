"""Reasons that tell the truth: why a verdict is not the likeliest value, and which answers speak for it."""

import functools
from collections import Counter

import numpy as np
import pytest
from fastapi.testclient import TestClient

import expert
from expert.inference.remarks import CostlyMistake, EarlierDoubt, LikelierValue, OverruledNetwork, VetoedFavourite
from expert.wording import sentences
from tests.inference.handmade import SCREENING, screening, with_answer_model
from tests.inference.test_confidence import PARCELS

COSTLY_MISS = "saying no for yes costs 50"
TEN_TIMES = "It is unlikely, but a miss costs ten times as much as a false alarm."
SIGNS = ("a", "b", "c", "d")
GRADING = """
concept a is one of no, yes
concept b is one of no, yes
concept c is one of no, yes
concept d is one of no, yes
concept grade is one of {values}
{more}
network grading concludes grade from a, b, c, d
  hidden 4
"""
TWO, THREE = ("low", "high"), ("low", "middle", "high")
BASES = {
    "two values": (TWO, ""),
    "a costly miss": (TWO, "saying low for high costs 10"),
    "a safe middle": (THREE, "saying low for high costs 20\nsaying high for low costs 20"),
    "rules": (
        THREE,
        """
        concept flag is one of none, veto, firm
        concept action is one of keep, scrap
          otherwise keep
        rule never_low: if flag is veto then grade is not low
        rule always_high: if flag is firm then grade is high
        rule scrapping: if grade is high then action is scrap
        """,
    ),
}


@functools.cache
def graded(name):
    """Made-up cases. The grade rises with `a` and `b`, and where just one of `c` and `d` is present."""
    values, more = BASES[name]
    random = np.random.default_rng(0)
    signs = random.integers(2, size=(150, len(SIGNS)))
    scores = 2 * signs[:, 0] + signs[:, 1] + (signs[:, 2] ^ signs[:, 3]) + random.normal(0, 0.8, len(signs))
    grades = np.digitize(scores, [3.2] if values == TWO else [2.2, 3.2])
    cases = [
        {sign: ("no", "yes")[each] for sign, each in zip(SIGNS, row)} | {"grade": values[grade]}
        for row, grade in zip(signs, grades)
    ]
    return expert.loads(GRADING.format(values=", ".join(values), more=more), cases)


@functools.cache
def weak_sign():
    """A fifth of those without the sign are ill, and half of those with it."""
    counts = {("no", "no"): 160, ("no", "yes"): 40, ("yes", "no"): 50, ("yes", "yes"): 50}
    cases = [{"sign": sign, "ill": ill} for (sign, ill), count in counts.items() for _ in range(count)]
    return expert.loads(SCREENING.format(more="saying no for yes costs 10"), cases)


def random_cases(kb, n):
    random = np.random.default_rng(1)
    for _ in range(n):
        yield {name: random.choice(each.names).item() for name, each in kb.questions.items() if random.random() < 0.7}


@pytest.mark.parametrize("name", BASES)
def test_a_reason_gives_the_verdict_and_is_never_against_it(name):
    kb, reached = graded(name), Counter()
    for case in random_cases(kb, 25):
        why = kb.explain(case, "grade")
        verdict, alone = why.verdict, kb.decide(why.reason)["grade"]
        assert why.reason.keys().isdisjoint(why.opposing), case
        assert alone.value == verdict.value, case
        assert verdict.confidence is None or alone.confidence >= min(0.95, verdict.confidence - 0.02), case
        is_likeliest = verdict.probabilities[verdict.value] == max(verdict.probabilities.values())
        assert is_likeliest or verdict.caveats, case
        reached.update(opposed=bool(why.opposing), unlikely=not is_likeliest)
    assert reached["opposed"] and bool(reached["unlikely"]) == (name != "two values")


def test_a_verdict_that_mistakes_chose_says_so_and_credits_no_answer_against_it():
    kb = weak_sign()
    why = kb.explain({"sign": "no"})
    assert (why.value, why.reason, why.opposing) == ("yes", {}, {"sign": "no"}) and kb.decide({})["ill"].value == "yes"
    assert kb.explain({"sign": "yes"}).reason == {"sign": "yes"}
    assert why.verdict.caveat_remarks == (CostlyMistake("no", "yes", 10, 0, 1),)
    assert why.to_dict()["caveats"] == [TEN_TIMES]
    assert sentences.reason(kb.engine.model, why).startswith("It is the verdict when nothing is known, and")


def test_each_interface_says_that_mistakes_chose(cli):
    kb = weak_sign()
    kb.save("kb.kbz")
    for command in ("decide", "explain", "consult"):
        assert cli(command, "kb.kbz", "sign=no", input="").stdout.count(TEN_TIMES) == 1
    assert cli("consult", "kb.kbz", "--most", 0, input="why\nwhy not no\n").stdout.count(TEN_TIMES) == 3
    view = TestClient(expert.create_app(kb)).post("/view", json={"answers": {}, "most": 0}).json()
    assert TEN_TIMES in view["verdicts"][0]["remarks"]


def test_a_row_of_a_table_has_the_caveats_of_its_own_case():
    verdicts = screening(COSTLY_MISS).decide_many([{"sign": "yes"}, {"sign": None}])["ill"]
    assert verdicts[0].caveats == ()
    assert verdicts[1].caveats == ("It is unlikely, but a miss costs 50 times as much as a false alarm.",)


def test_a_safe_middle_names_the_truth_that_is_feared():
    assert graded("a safe middle").decide({})["grade"].caveats == (
        "It is less likely than low, but safer: if the truth is high, saying low costs 20, and saying middle costs 1.",
    )


def test_a_rule_that_vetoes_or_overrules_the_likeliest_value_is_named():
    kb, case = graded("rules"), dict.fromkeys(SIGNS, "no")
    vetoed, overruled, plain = (kb.decide(case | {"flag": flag})["grade"] for flag in ("veto", "firm", "none"))
    assert vetoed.caveat_remarks == (VetoedFavourite("low", ("never_low",)),)
    assert vetoed.caveats == ("The likeliest value would be low, but it is ruled out by rule never_low.",)
    assert overruled.caveat_remarks == (OverruledNetwork(("always_high",), "grading", "low"),)
    assert overruled.caveats == ("From grading alone it would be low, but that is overruled by rule always_high.",)
    assert plain.caveats == kb.decide(case | {"flag": "none", "grade": "not low"})["grade"].caveats == ()


def test_an_earlier_verdict_is_named_only_while_it_is_in_doubt():
    kb = graded("rules")
    decision = kb.decide({"flag": "none"})
    chance = decision["grade"].confidence
    assert decision["action"].caveat_remarks == (EarlierDoubt("grade", "low", pytest.approx(chance)),)
    assert decision["action"].caveats[0].endswith(f"in doubt: grade is low, with a chance of {chance:.0%}.")
    assert kb.decide({"flag": "firm"})["action"].caveats == ()
    assert kb.decide(dict.fromkeys(SIGNS, "no") | {"flag": "none"})["action"].caveats == ()


def test_a_value_that_a_pending_rule_makes_likelier_is_named():
    verdict = with_answer_model(expert.loads(PARCELS), {"fragile": [0.75]}).decide({"heavy": "yes"})["carrier"]
    assert verdict.caveat_remarks == (LikelierValue("courier", pytest.approx(0.75)),)
    assert verdict.caveats == ("Counting what is still in doubt, courier is likelier, with a chance of 75%.",)


def test_the_drugs_rest_on_a_technique_that_is_in_doubt_while_the_site_is_unknown(bundled):
    kb = bundled("anaesthesia")
    case = {"age": 35, "disease": "none", "exercise": "good", "pressure": 125, "duration": 60, "history": []}
    decision = kb.decide(case)
    technique = decision["technique"]
    assert decision["drugs"].caveat_remarks[0] == EarlierDoubt("technique", technique.value, technique.confidence)
    assert kb.decide(case | {"site": "upper"})["drugs"].caveats == ()
