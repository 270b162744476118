import itertools

import numpy as np
import pytest

import expert
from expert.inference import guarantees as guarantee
from tests.oracle import World


def consulted(kb, case, **how):
    told = {}
    while (turn := kb.consult(told, **how)).question:
        told[turn.question.concept] = case.get(turn.question.concept)
    return turn, told


def clinic(extra="", age="{type: number, range: [0, 100]}", mistakes=""):
    random = np.random.default_rng(0)
    cases = [
        {"fever": f, "test": f, "age": random.integers(100), "rash": "no", "noise": random.choice(["p", "q"]), "ill": f}
        for f in ["yes", "no"] * 100
    ]
    source = f"""
concepts:
  noise: {{values: [p, q]}}
  test: {{values: [yes, no], cost: 50}}
  fever: {{values: [yes, no], change: never}}
  age: {age}
  rash: {{values: [yes, no]}}
  ill: {{values: [yes, no]{mistakes}}}
networks:
  usual: {{inputs: [noise, test, fever, age], outputs: [ill], hidden: [4]}}
{extra}"""
    return expert.loads(source, cases)


def test_it_asks_the_question_that_tells_most_for_its_cost():
    turn, told = consulted(clinic(), {"fever": "no", "test": "no"})
    assert (list(told), turn.status, turn.decision["ill"].value) == (["fever"], "settled", "no")


def test_it_goes_on_where_an_answer_cannot_be_given():
    turn, told = consulted(clinic(), {"test": "yes"})
    assert "test" in told and turn.decision["ill"].value == "yes"


def test_what_could_not_be_said_leaves_the_verdict_provisional():
    turn, _ = consulted(clinic(), {})
    assert turn.status == "provisional" and "fever" in turn.decision["ill"].missing


def test_a_rare_firm_rule_is_still_asked_about():
    kb = clinic("rules: {spots: if rash is yes then ill is yes}")
    turn = kb.consult({"fever": "no", "test": "no"})
    assert (turn.question.concept, turn.decision["ill"].pending) == (
        "rash",
        ("spots",),
    ) and "`spots`" in turn.question.why
    assert kb.consult({"rash": "yes"}).status == "final"
    assert kb.consult({"fever": "no", "test": "no", "rash": None}).status == "provisional"


def test_an_is_unknown_that_matters_is_asked_about():
    kb = clinic("rules: {blind: if age is unknown then ill is not no}")
    turn = kb.consult({"fever": "no", "test": "no"})
    assert (turn.question.concept, turn.decision["ill"].value) == ("age", "yes")


def test_no_network_concludes_without_a_required_answer():
    kb = clinic(age="{type: number, required: true}")
    assert kb.decide({"fever": "no"})["ill"].value is None and kb.consult({"fever": "no"}).question.concept == "age"


def test_a_chance_can_veto_the_network_that_gives_it():
    kb = clinic("rules: {doubt: if chance(ill is yes) > 0.1 then ill is not no}")
    assert [kb.decide(case)["ill"].value for case in ({"noise": "p"}, {"noise": "q"}, {"fever": "no"})] == [
        "yes",
        "yes",
        "no",
    ]


def test_a_guard_is_asked_before_its_question_and_a_dead_end_is_not(bundled):
    turn, told = consulted(bundled("animals"), {"covering": "feathers", "flies": "yes"})
    assert (list(told), turn.status, turn.decision["animal"].value) == (["covering", "flies"], "final", "albatross")


def test_a_counterfactual_keeps_to_what_may_change():
    why = clinic().explain({"fever": "yes", "test": "yes", "noise": "p", "age": 40})
    assert all("fever" not in each.changes for each in why.counterfactuals)
    assert len(why.reason) == 1 and why.reason.keys() <= {"fever", "test"}


def test_a_counterfactual_number_is_round_and_near():
    kb = expert.loads(
        "concept age is a number\nconcept adult is one of yes, no\n otherwise no\n"
        "rule r: if age >= 18 then adult is yes"
    )
    assert [each.to_dict() for each in kb.explain({"age": 12.3}).counterfactuals] == [
        {"changes": {"age": 18}, "value": "yes"}
    ]


def test_the_chain_gives_each_rule_with_its_because(bundled):
    why = bundled("animals").explain({"covering": "hair", "diet": "meat", "markings": "spots", "flies": "no"})
    assert [link.name for link in why.chain] == ["mammal", "carnivore", "cheetah"] and why.chain[0].because.startswith(
        "Only mammals"
    )
    assert why.reason == why.proof == {"covering": "hair", "diet": "meat", "markings": "spots"}


def test_bounds_alone_are_sound_and_prove_something(monkeypatch):
    monkeypatch.setattr(guarantee, "TRIED_UP_TO", 0)
    proved = 0
    for seed in range(150):
        world = World(seed, network=True)
        kb, told = (
            expert.loads(world.source),
            {name: each for name, each in world.case(0.4).items() if each is not None},
        )
        run = kb.decide(told).decisions.results.memory
        if kb.decide(told)["goal"].missing and guarantee.guaranteed(run, ["goal"]):
            proved += 1
            assert set(kb.decide_many(world.completions(told))["goal"].value.tolist()) == {
                kb.decide(told)["goal"].value
            }
    assert proved > 10


@pytest.mark.parametrize("mistakes", ["", ", mistakes: {no: {yes: 20}}"])
def test_bounds_on_a_trained_network_hold(monkeypatch, mistakes):
    monkeypatch.setattr(guarantee, "TRIED_UP_TO", 0)
    kb = clinic(mistakes=mistakes)
    answers = {
        "noise": [None, "p", "q"],
        "test": [None, "yes", "no"],
        "fever": [None, "yes", "no"],
        "age": [None, 0, 37.5, 100],
    }
    cases = [dict(zip(answers, each)) for each in itertools.product(*answers.values())]
    finals = [
        told
        for case in cases
        if None in case.values()
        and kb.consult(told := {k: v for k, v in case.items() if v is not None}).status == "final"
    ]
    assert finals
    for told in finals:
        assert set(kb.decide_many([case | told for case in cases], partial=True)["ill"].value) == {
            kb.decide(told)["ill"].value
        }


def test_soybean_asks_few_questions_and_its_reasons_hold(bundled, shared):
    kb, asked = bundled("soybean"), []
    for case in expert.read_table(shared / "data" / "soybean.csv").to_dicts()[::35]:
        del case["disease"]
        turn, told = consulted(kb, case)
        full, why = kb.decide(case)["disease"], kb.explain(case)
        alone = kb.decide(why.reason)["disease"]
        assert turn.decision["disease"].value == full.value == alone.value
        assert alone.confidence >= min(0.95, full.confidence - 0.02)
        assert all(
            kb.decide(case | each.changes)["disease"].value == each.value != full.value for each in why.counterfactuals
        )
        asked.append(len(told))
    assert np.mean(asked) < 35 / 3
