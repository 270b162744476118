import math
from decimal import Decimal

import numpy as np
import pandas as pd
import polars
import pyarrow
import pytest

import expert

INDICATORS = ["beds", "doctors", "medical_staff", "outpatient_visits", "mortality"]
CLINIC = """
concepts:
  symptoms: {values: [fever, rash, cough], several: true}
  age: {type: number, range: [0, 120]}
  smoker: {values: [yes, no, NA], ask_if: age >= 16}
  floor: {values: {0: ground, 1: {also: [first]}, 2: {also: [first]}}}
  stage: {of: age, bands: {child: 18, adult: "<= 65", senior: }}
  triage:
    values: {rest: {advice: Drink water.}, visit: , emergency: }
    otherwise: rest
goals: [triage]
rules:
  infant: if symptoms has rash and age < 1 then triage is emergency
  chest: if symptoms has cough and smoker is yes and floor = 0 then triage is visit
"""


def test_xor_gives_the_published_outputs(bundled):
    outputs = [bundled("xor").decide({"x1": a, "x2": b})["z"].value for a in (0, 1) for b in (0, 1)]
    assert outputs == pytest.approx([0.0133, 0.9876, 0.9876, 0.0179], abs=5e-5)


def test_typed_in_weights_judge_an_unknown_over_its_completions(bundled):
    verdict = bundled("xor").decide({"x1": 1})["z"]
    assert verdict.value == pytest.approx((0.9876 + 0.0179) / 2, abs=1e-4)
    assert (verdict.confidence, verdict.missing) == (None, ("x2",))


@pytest.mark.parametrize("grade", "vgab")
def test_a_city_graded_alike_on_every_indicator_gets_that_grade(bundled, grade):
    assert bundled("city-medical").decide(dict.fromkeys(INDICATORS, grade))["capacity"].value == grade


def test_the_sums_for_a_city_match_a_calculation_by_hand(bundled):
    kb = bundled("city-medical")
    hidden, last = kb.engine.training.weights["rating"].layers
    inputs = [1.5, 1, 0.5, 1, -0.5, 1, -1.5, 1, 0.5, 1]  # each indicator's code, and that it is known
    middle = [
        math.tanh(sum(hidden.matrices[0][k][j] * inputs[k] for k in range(10)) - hidden.thresholds[j]) for j in range(6)
    ]
    raised = [
        math.exp(sum(last.matrices[0][k][j] * middle[k] for k in range(6)) - last.thresholds[j]) for j in range(4)
    ]
    outputs = kb.decide(dict(zip(INDICATORS, "vgabg")))["capacity"].outputs
    assert list(outputs.values()) == pytest.approx([each / sum(raised) for each in raised], rel=1e-4)


@pytest.mark.parametrize("kind", [list, pd.DataFrame, polars.DataFrame, pyarrow.Table.from_pylist])
def test_any_kind_of_table_gives_the_verdicts_of_its_cases(bundled, kind):
    kb, random = bundled("city-medical"), np.random.default_rng(0)
    cases = [{name: [*"vgab", None][random.integers(5)] for name in INDICATORS} for _ in range(50)]
    verdicts, alone = kb.decide_many(kind(cases))["capacity"], [kb.decide(case)["capacity"] for case in cases]
    assert verdicts.value.tolist() == [each.value for each in alone]
    assert verdicts.confidence == pytest.approx([each.confidence for each in alone], abs=1e-4)
    assert verdicts.missing.tolist() == [each.missing for each in alone]


@pytest.mark.parametrize("name", ["city-medical", "animals", "wine", "xor", "anaesthesia", "low-carbon"])
def test_an_empty_table_has_no_verdicts(bundled, name):
    assert not any(each for verdicts in bundled(name).decide_many([]).to_dict().values() for each in verdicts.values())


@pytest.mark.parametrize(
    "answers",
    [
        {"symptoms": ["cough"], "age": 40, "smoker": "yes", "floor": "0"},
        {" SYMPTOMS ": "Cough; fever", "Age": "۴۰", "smoker": True, "floor": 0.0},
        {"symptoms": "ｃｏｕｇｈ,", "age": Decimal(40), "smoker": np.True_, "floor": "Ground"},
        {"symptoms": {"cough"}, "age": np.float32(40), "smoker": " Yes", "floor": np.int8(0)},
    ],
)
def test_answers_match_however_they_are_spelled(answers):
    assert expert.loads(CLINIC).decide(answers)["triage"].source == "chest"


@pytest.mark.parametrize(
    ("answers", "said"),
    [
        ({"age": 121}, "from 0 to 120"),
        ({"age": math.inf}, "cannot be `inf`"),
        ({"age": True}, "cannot be `True`"),
        ({"age": "1,050"}, "set off thousands"),
        ({"floor": "first"}, "more than one value"),
        ({"symptoms": "rahs"}, "did you mean `rash`"),
        ({"agee": 3}, "did you mean `age`"),
        ({"triage": "rest"}, "concluded, not asked"),
        ({"age": 3, "AGE": 4}, "twice"),
        (["age"], "mapping"),
    ],
)
def test_a_bad_answer_is_an_error_and_never_an_unknown(answers, said):
    with pytest.raises(expert.ExpertError, match=said):
        expert.loads(CLINIC).decide(answers)


def test_a_declared_value_wins_over_a_word_for_unknown():
    kb, case = expert.loads(CLINIC), {"symptoms": "cough", "age": 40, "floor": 0}
    assert kb.decide(case | {"smoker": "NA"})["triage"].value == "rest"
    assert {kb.decide(case | {"smoker": blank})["triage"].pending for blank in (None, "", "?", math.nan, pd.NA)} == {
        ("chest",)
    }


def test_a_rule_that_waits_is_pending_and_otherwise_waits_for_it():
    waiting, done = (expert.loads(CLINIC).decide(each)["triage"] for each in ({"symptoms": "rash"}, {"symptoms": []}))
    assert (waiting.value, waiting.pending, waiting.missing) == (None, ("infant",), ("age",))
    assert (done.value, done.source, done.confidence, done.advice, done.missing) == (
        "rest",
        "otherwise",
        1,
        "Drink water.",
        (),
    )


def test_an_answer_that_does_not_apply_is_ignored_with_a_notice():
    verdict = expert.loads(CLINIC).decide({"symptoms": "cough", "age": 9, "smoker": "yes", "floor": 0})["triage"]
    assert verdict.value == "rest" and "`smoker` does not apply" in verdict.notices[0]


def test_bands_keep_their_limits():
    assert [expert.loads(CLINIC).decide({"age": age})["stage"].value for age in (17.9, 18, 65, 65.1)] == [
        "child",
        "adult",
        "adult",
        "senior",
    ]


def test_a_table_that_lacks_a_column_names_the_near_miss():
    kb, table = expert.loads(CLINIC), [{"symptom": "rash", "age": 0.5, "smoker": None, "floor": 0, "triage": "?"}]
    with pytest.raises(expert.ExpertError, match="did you mean `symptom`"):
        kb.decide_many(table)
    assert kb.decide_many(table, partial=True)["triage"].pending[0] == ("infant",)


def judged(condition, **answers):
    kb = expert.loads(
        "concept a is a number\nconcept b is a number\nconcept holds is one of yes, no\n otherwise no\n"
        f"rule r: if {condition} then holds is yes"
    )
    value = kb.decide(answers)["holds"].value
    assert kb.decide_many([answers], partial=True)["holds"].value[0] == value
    return value


@pytest.mark.parametrize(
    ("condition", "a", "b", "value"),
    [
        ("a - b < 8.6", 308.7, 300.1, "no"),
        ("a - b >= 8.6", 308.7, 300.1, "yes"),
        ("a + b - 0.3 = 0", 0.1, 0.2, "yes"),
        ("b > 0 and a / b > 2", 5, 0, "no"),
        ("b = 0 or a / b > 2", 5, 0, "yes"),
        ("a > 1 or b > 1", 5, None, "yes"),
        ("a > 1 and b > 1", 5, None, None),
        ("-a ^ 2 + 2 * b = -3", 3, 3, "yes"),
        ("1 < a <= b", 2, 2, "yes"),
        ("a in (1, 2) and b is not 3", 2, 4, "yes"),
        ("max(a, b) = sqrt(abs(-9))", 1, 3, "yes"),
        ("round(a) = 3 and round(b) = -3", 2.5, -2.5, "yes"),
        ("round(a) = 0 and round(b) = -2", 0.4999, -2.4999, "yes"),
        ("round(a * 100) = 29 and round(b * 100) = -29", 0.285, -0.285, "yes"),
        ("round(a) > 0", None, 1, None),
    ],
)
def test_arithmetic_and_three_valued_logic(condition, a, b, value):
    assert judged(condition, a=a, b=b) == value


def test_a_whole_formula_takes_halves_away_from_zero():
    kb, cases = expert.loads("concept a is a number\nconcept b = a / 2\n whole"), [{"a": a} for a in (-5, -1, 5, 8e12)]
    assert [kb.decide(case)["b"].value for case in cases] == list(kb.decide_many(cases)["b"].value) == [-3, -1, 3, 4e12]


@pytest.mark.parametrize("condition", ["a / b > 2", "log(b) > 1", "sqrt(-a) > 1", "a ^ 9999 > 1"])
def test_bad_arithmetic_is_an_error_that_names_the_rule(condition):
    with pytest.raises(expert.ExpertError, match="rule `r`"):
        judged(condition, a=5, b=0)


def test_three_firm_rules_fire_on_the_published_rows_of_ai4i(shared):
    kb = expert.loads("""
concepts:
  product_quality: {values: [low, medium, high]}
  air_temperature_K: &n {type: number}
  process_temperature_K: *n
  rotational_speed_rpm: *n
  torque_Nm: *n
  tool_wear_min: *n
  power: {formula: torque_Nm * rotational_speed_rpm * 2 * pi / 60}
  most: *n
  fails: {values: [yes]}
rules:
  low: if product_quality is low then most is 11000
  medium: if product_quality is medium then most is 12000
  high: if product_quality is high then most is 13000
  heat: if process_temperature_K - air_temperature_K < 8.6 and rotational_speed_rpm < 1380 then fails is yes
  power: if power < 3500 or power > 9000 then fails is yes
  strain: if tool_wear_min * torque_Nm > most then fails is yes
""")
    assert (kb.decide_many(shared / "data" / "ai4i2020.csv")["fails"].value == "yes").sum() == 275
