"""Consultations and explanations on small random knowledge bases, against every completion of their cases."""

from collections import Counter

import pytest

import expert
from tests.oracle import NA, Evaluation, LeftOpen
from tests.oracle.samples import KINDS, samples

PLAIN_KINDS = ("plain", "plain network")
FULL_CASES = 12  # that the naive evaluator takes for one consultation


def values(kb, cases):
    return set(kb.decide_many(cases)["goal"].value.tolist())


def as_set(value):
    return set(value) if isinstance(value, tuple) else {value}


def consulted(kb, case, certainty):
    """The last turn, and the answers that were asked for."""
    told = {}
    while (turn := kb.consult(told, certainty)).question:
        assert turn.status == "open" and turn.question.concept not in told and turn.question.why
        told[turn.question.concept] = case[turn.question.concept]
    return turn, told


@pytest.mark.parametrize("kind", [*PLAIN_KINDS, "rules"])
def test_a_consultation_stops_only_where_it_may(kind):
    statuses = Counter()
    for world, kb in samples(kind):
        for certainty in (1, 0.99, 0.5):
            turn, told = consulted(kb, world.case(0.15), certainty)
            verdict = turn.decision["goal"]
            assert verdict.value == kb.decide(told)["goal"].value
            statuses[turn.status] += 1
            if turn.status == "final":
                assert values(kb, world.continuations(told)) == {verdict.value}, told
            if certainty == 1 or not world.networks:  # with rules alone, stopping early would skip one
                assert values(kb, world.completions(told)) == {verdict.value}, told
            assert turn.status == "provisional" or not verdict.pending, told
    assert statuses["final"] and statuses["provisional"]


@pytest.mark.parametrize("kind", ["plain network", "typed"])
def test_no_firm_rule_is_skipped_however_sure_the_network_is(kind):
    """A rule that is false now may yet fire, if the network changes its mind or `score` turns out not to apply."""
    firings = 0
    for world, kb in samples(kind):
        for _ in range(3):
            turn, told = consulted(kb, world.case(0), certainty=0)
            now, unasked = turn.decision, [name for name in world.asked if name not in told]
            cases = world.full_cases(told) if unasked else []
            for case in world.rng.sample(cases, min(len(cases), FULL_CASES)):
                try:
                    later = Evaluation(world, case)
                except LeftOpen:
                    continue
                lapsed = later.facts.get("score") == NA and now["score"].value is not None
                if later.fired.get("goal") and later.values["middle"] == now["middle"].value and not lapsed:
                    ruled = {value for value, sure in later.made_sure["goal"].items() if sure}
                    assert ruled <= as_set(now["goal"].value), (told, case)
                    firings += 1
    assert firings >= FULL_CASES


@pytest.mark.parametrize("kind", KINDS)
def test_every_reason_and_counterfactual_holds(kind):
    reached = Counter()
    for world, kb in samples(kind):
        for case in (world.case(0), world.case(0.2, partial=0.2, veto=0.2)):
            why, verdict = kb.explain(case), kb.decide(case)["goal"]
            if verdict.value is None:
                assert (why.reason, why.proof) == ({}, None)
                continue
            alone = kb.decide(why.reason)["goal"]
            for name, answer in why.reason.items():
                assert kb.concepts[name].read_any(answer) == kb.concepts[name].read_any(case[name]), case
            assert alone.value == verdict.value and why.reason.keys().isdisjoint(why.opposing), case
            if isinstance(verdict.value, str) and (chances := verdict.probabilities):
                assert chances[verdict.value] >= max(chances.values()) - 1e-5 or verdict.caveats, case
            if verdict.confidence is not None:
                assert alone.confidence >= min(0.95, verdict.confidence - 0.02), case
                reached["confidence"] += 1
            for each in why.counterfactuals:
                assert kb.decide(case | each.changes)["goal"].value == each.value != verdict.value, case
                reached["counterfactual"] += 1
    assert reached["counterfactual"]
    assert reached["confidence"] or kind not in ("plain", "rules", "trained")  # only these are sure to have one


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "trained"])
def test_yaml_to_dsl_and_back_gives_the_same_model(kind):
    for _, kb in samples(kind):
        spoken = expert.loads(expert.convert(kb))
        assert kb.engine.model == spoken.engine.model == expert.loads(expert.convert(spoken)).engine.model
