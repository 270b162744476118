"""Cases refine a theory and never erase it. Every theory and case here is made up."""

import itertools

import pytest

import expert

SIGNS = ("leak", "noise", "heat", "smell")
CONCEPTS = """
concepts:
  leak: &sign {values: [present, absent]}
  noise: *sign
  heat: *sign
  smell: *sign
  pressure: {type: number}
  fault: {values: [seal, bearing, winding, filter, sound]}
  jobs: {values: [drain, grease], several: true}
"""
RULES = [
    "if leak is present then fault is seal",
    "if noise is present and heat is present then fault is bearing",
    "if pressure > 8 then fault is filter",
]


def case(*present, **others):
    return {sign: "present" if sign in present else "absent" for sign in SIGNS} | {"pressure": 5} | others


def trained(cases, rules=RULES, goal="fault", more=""):
    network = f"{{inputs: [{', '.join(SIGNS)}, pressure], outputs: [{goal}], theory: {rules}{more}}}"
    return expert.loads(f"{CONCEPTS}networks: {{net: {network}}}", cases)


def verdicts(kb, *cases, goal="fault"):
    return list(kb.decide_many(list(cases), partial=True)[goal].value)


def fates(kb):
    return kb.engine.training.reports["net"].theory


@pytest.mark.parametrize("size", [1, 40])
def test_rules_that_no_case_tests_still_give_their_verdicts(size):
    seen = itertools.cycle([case("smell", fault="winding"), case("noise", "heat", fault="bearing")])
    kb = trained(list(itertools.islice(seen, size)))
    asked = case("leak"), case("leak", "noise", "heat"), case("noise", "heat"), case(pressure=9), case("smell")
    assert verdicts(kb, *asked) == ["seal", "seal", "bearing", "filter", "winding"]
    assert verdicts(kb, dict.fromkeys(case(), "unknown") | {"leak": "present"}) == ["seal"]
    assert fates(kb)[0] == "kept: no case tests it"
    assert kb.engine.training.reports["net"].cases == size


def test_one_odd_case_does_not_undo_a_rule_but_several_do():
    once, often = (trained([case("leak", fault="winding")] * size) for size in (1, 6))
    assert verdicts(once, case("leak", "smell")) == ["seal"]
    assert verdicts(often, case("leak"), case(pressure=9)) == ["winding", "filter"]
    assert fates(often)[0] == "overturned: the network follows it in 0 of 6 cases; 6 (100%) had another outcome"


def test_an_untested_way_to_a_term_outlives_a_contradicted_one():
    rules = ["if leak is present then wet", "if smell is present then wet", "if wet then fault is seal"]
    kb = trained([case("leak", fault="winding")] * 6, rules)
    assert verdicts(kb, case("leak"), case("smell")) == ["winding", "seal"]
    assert [fate.split(":")[0] for fate in fates(kb)[:2]] == ["overturned", "kept"]


def test_an_untested_veto_still_holds():
    kb = trained([case("leak", fault="seal")] * 3, [RULES[0], "if heat is present then fault is not seal"])
    plain, vetoed = verdicts(kb, case("leak"), case("leak", "heat"))
    assert plain == "seal" != vetoed


def test_each_of_several_values_keeps_its_rule_and_is_absent_without_it():
    rules = ["if leak is present then jobs has drain", "if noise is present then jobs has grease"]
    kb = trained([case("leak", jobs=["drain"])], rules, goal="jobs")
    assert verdicts(kb, case("noise"), case("leak"), case(), goal="jobs") == [("grease",), ("drain",), ()]


def test_a_rule_that_a_classic_method_forgets_is_not_called_kept():
    kb = trained([case("smell", fault="winding")] * 3, more=", learn: {method: adam, rate: 1}")
    assert verdicts(kb, case("leak", "smell")) == ["winding"]
    assert "no case tests it, but" in fates(kb)[0]


def test_a_restored_rule_survives_saving(tmp_path):
    trained([case("smell", fault="winding")]).save(tmp_path / "pump.expert")
    assert verdicts(expert.load(tmp_path / "pump.expert"), case("leak")) == ["seal"]
