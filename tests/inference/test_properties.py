"""Brute force over small random knowledge bases."""

import os

import pytest

import expert
from tests.oracle import World

SEEDS = range(int(os.environ.get("EXPERT_SEEDS", 40)))


def values(kb, cases, goal="goal"):
    return kb.decide_many(cases)[goal].value.tolist()


@pytest.mark.parametrize("seed", SEEDS)
def test_compiled_rules_agree_with_a_naive_evaluator(seed):
    world = World(seed, questions=5)
    kb, cases = expert.loads(world.source), [world.case() for _ in range(60)]
    for name in ("middle", "goal"):
        expected = [world.decide(case)[name] for case in cases]
        assert [kb.decide(case)[name].value for case in cases] == expected
        assert values(kb, cases, name) == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_one_case_and_a_table_give_the_same_verdicts(seed):
    world = World(seed, network=True)
    kb, cases = expert.loads(world.source), [world.case() for _ in range(8)]
    together = kb.decide_many(cases)["goal"]
    for row, case in enumerate(cases):
        alone, among = kb.decide(case)["goal"].to_dict(), together[row].to_dict()
        assert alone.pop("outputs") == pytest.approx(among.pop("outputs"))
        assert alone == among


@pytest.mark.parametrize("network", [False, True])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_consultation_stops_only_where_it_may(seed, network):
    world = World(seed, network)
    kb = expert.loads(world.source)
    for certainty in (1, 0.99, 0.5):
        case, told = world.case(0.15), {}
        while (turn := kb.consult(told, certainty)).question:
            assert turn.status == "open" and turn.question.concept not in told and turn.question.why
            told[turn.question.concept] = case[turn.question.concept]
        value = turn.decision["goal"].value
        assert value == kb.decide(told)["goal"].value
        if turn.status == "final":
            assert set(
                values(kb, world.completions({name: each for name, each in told.items() if each is not None}))
            ) == {value}
        if certainty == 1 or not network:  # with rules alone, stopping early would skip one
            assert set(values(kb, world.completions(told))) == {value}
        if turn.status == "settled":
            assert not turn.decision["goal"].pending


@pytest.mark.parametrize("seed", SEEDS)
def test_no_firm_rule_is_skipped_however_sure_the_network_is(seed):
    world = World(seed, network=True)
    kb, case, told = expert.loads(world.source), world.case(0), {}
    while (turn := kb.consult(told, 0)).question:
        told[turn.question.concept] = case[turn.question.concept]
    later = kb.decide_many(world.completions(told))
    middle, now = turn.decision["middle"].value, turn.decision["goal"].value
    for row, (value, source) in enumerate(zip(later["goal"].value, later["goal"].source)):
        if isinstance(value, str) and source.startswith("r") and later["middle"].value[row] == middle:
            assert value == now


@pytest.mark.parametrize("network", [False, True])
@pytest.mark.parametrize("seed", SEEDS)
def test_every_explanation_holds(seed, network):
    world = World(seed, network)
    kb = expert.loads(world.source)
    for case in (world.case(0), world.case(0.3)):
        why, verdict = kb.explain(case), kb.decide(case)["goal"]
        if verdict.value is None:
            assert (why.reason, why.proof) == ({}, None)
            continue
        alone = kb.decide(why.reason)["goal"]
        assert why.reason.items() <= case.items() and alone.value == verdict.value
        if verdict.confidence is not None:
            assert alone.confidence >= min(0.95, verdict.confidence - 0.02)
        if why.proof is not None:
            assert why.proof.items() <= case.items()
            assert set(values(kb, world.completions(why.proof))) == {verdict.value}
        for each in why.counterfactuals:
            assert kb.decide(case | each.changes)["goal"].value == each.value != verdict.value


@pytest.mark.parametrize("seed", SEEDS)
def test_what_could_change_a_verdict_is_named_as_missing(seed):
    world = World(seed, network=seed % 2)
    kb, case = expert.loads(world.source), world.case(0.5)
    verdict = kb.decide(case)["goal"]
    fixed = {name: each for name, each in case.items() if each is not None or name in verdict.missing}
    assert set(values(kb, world.completions(fixed))) == {verdict.value}


@pytest.mark.parametrize("seed", SEEDS)
def test_yaml_to_dsl_and_back_gives_the_same_model(seed):
    kb = expert.loads(World(seed, network=seed % 2).source)
    spoken = expert.loads(expert.convert(kb))
    assert kb.engine.model == spoken.engine.model == expert.loads(expert.convert(spoken)).engine.model
