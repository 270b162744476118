"""Verdicts on random knowledge bases, against the naive evaluator."""

import math
from collections import Counter

import numpy as np
import pytest

import expert
from tests.oracle import Evaluation, LeftOpen
from tests.oracle.samples import KINDS, TRAINING_CASES, samples

CASES = 24  # for each knowledge base
PRECISION = 1e-4  # of single floats, through a few layers
WITHOUT_NETWORKS = ("plain", "rules", "strengths")


def near(expected):
    return pytest.approx(expected, abs=PRECISION)


def by_value(field):
    return list(field.values())


def assert_as_evaluated(verdict, expected, reached):
    name = verdict.concept
    value = expected.values[name]
    assert verdict.value == (near(value) if isinstance(value, float) else value)
    if verdict.value is None:
        return
    reached["verdict"] += 1
    if fired := expected.fired.get(name):
        assert list(verdict.origin.names[: len(fired)]) == fired
        reached["firing"] += 1
    if not (weighed := expected.weighed.get(name)):
        return
    assert by_value(verdict.outputs) == near(weighed.outputs)
    reached["outputs"] += 1
    if weighed.belief is not None and not expected.made_sure.get(name):
        assert by_value(verdict.belief) == near(weighed.belief)
        assert by_value(verdict.plausibility) == near(weighed.plausibility)
        assert verdict.conflict == near(weighed.conflict)
        reached["evidence"] += 1
    if expected.world.kind == "trained" and name == "middle" and not fired:
        assert by_value(verdict.probabilities) == near(weighed.chances)
        reached["chances"] += 1


EXPECTED_TO_REACH = {
    "plain": {"verdict", "firing"},
    "rules": {"verdict", "firing"},
    "plain network": {"verdict", "firing", "outputs"},
    "typed": {"verdict", "firing", "outputs"},
    "strengths": {"verdict", "firing", "outputs", "evidence"},
    "fusion": {"verdict", "firing", "outputs", "evidence"},
    "trained": {"verdict", "firing", "outputs", "chances"},
}


@pytest.mark.parametrize("kind", KINDS)
def test_one_case_and_a_table_each_agree_with_the_naive_evaluator(kind):
    reached, drawn, compared = Counter(), 0, 0
    for world, kb in samples(kind):
        partial = 0.25 if kind in WITHOUT_NETWORKS else 0
        cases = [world.case(0.2, partial, veto=0.2, open_ends=False) for _ in range(CASES)]
        table = kb.decide_many([{name: case[name] for name in world.asked} for case in cases])
        for row, case in enumerate(cases):
            drawn += 1
            try:
                expected = Evaluation(world, case)
            except LeftOpen:
                continue
            compared += 1
            alone = kb.decide(case)
            print(case)
            for name in world.concluded:
                assert_as_evaluated(alone[name], expected, reached)
                if name not in case:  # a table holds no vetoes
                    assert_as_evaluated(table[name][row], expected, reached)
    assert compared > drawn / 2
    assert {check for check, times in reached.items() if times >= CASES / 2} == EXPECTED_TO_REACH[kind]


def assert_alike(these, those):
    assert these.keys() == those.keys()
    for field, this in these.items():
        assert those[field] == (near(this) if isinstance(this, float | dict) else this), field


@pytest.mark.parametrize("kind", KINDS)
def test_one_case_and_a_table_agree_in_every_field(kind):
    fast = 0
    for world, kb in samples(kind):
        cases = [world.case(unknown, partial) for unknown, partial in [(0, 0), (0.25, 0), (0.25, 0.3)] * 2]
        table = kb.decide_many(cases)
        for row, case in enumerate(cases):
            alone = kb.decide(case)
            fast += alone.cells is not None
            print(case)
            for name in world.concluded:
                assert_alike(alone[name].to_dict(), table[name][row].to_dict())
    assert fast or kind in ("strengths", "fusion", "trained")  # evidence and `chance()` have no fast path


def assert_consistent(verdict, said):
    value, confidence, chances = verdict.value, verdict.confidence, verdict.probabilities
    assert (verdict.source is None) == (value is None)
    assert all(said[name] is None for name in verdict.missing)
    if verdict.bounds:
        low, high = verdict.bounds
        assert value is None or value == low == high
        assert low is None or high is None or low <= high
    assert not verdict.origin or set(verdict.origin.names).isdisjoint(verdict.pending)
    if value is None:
        assert confidence is None
    if confidence is not None:
        assert 0 <= confidence <= 1
        assert confidence < 1 or not verdict.pending
    if chances and isinstance(value, str):
        assert math.fsum(chances.values()) <= 1 + PRECISION  # the rest is the chance of no verdict
        assert min(chances.values()) >= 0
        assert confidence is None or confidence <= chances[value] + PRECISION
    for denied in said.get(verdict.concept, "").removeprefix("not ").split(" or "):
        assert value != denied
        assert not chances or chances.get(denied, 0) == near(0)
    if verdict.belief and verdict.plausibility:
        assert np.all(np.array(by_value(verdict.belief)) <= np.array(by_value(verdict.plausibility)) + PRECISION)


@pytest.mark.parametrize("kind", KINDS)
def test_no_verdict_contradicts_itself(kind):
    pending = 0
    for world, kb in samples(kind):
        for case in (world.case(0.3, 0.2, veto=0.3) for _ in range(6)):
            decision = kb.decide(case)
            print(case)
            for name in world.concluded:
                assert_consistent(decision[name], case)
                pending += bool(decision[name].pending)
    assert pending


@pytest.mark.parametrize("kind", ["plain network", "typed", "trained"])
def test_a_network_is_averaged_over_the_values_of_a_partly_known_answer(kind):
    """Evenly where there are no cases; else by the model of answers, so somewhere between the two."""
    compared = 0
    for world, kb in samples(kind):
        words = [name for name in world.networks["net_middle"]["inputs"] if name in world.asked]
        for name in (name for name in words if len(world.asked[name].get("values", ())) == 3):
            values = world.rng.sample(world.answers(name), 2)
            case = world.case(0) | {name: " or ".join(values)}
            try:
                ends = [Evaluation(world, case | {name: value}).weighed.get("middle") for value in values]
            except LeftOpen:
                continue
            verdict = kb.decide(case)["middle"]
            if None in ends:
                continue
            first, second = (each.outputs for each in ends)
            outputs, widest = np.array(by_value(verdict.outputs)), abs(first - second).argmax()
            share = 0.5
            if kind == "trained" and abs(first - second)[widest] > PRECISION:
                share = (outputs - second)[widest] / (first - second)[widest]
            assert 0 <= share <= 1 and outputs == near(share * first + (1 - share) * second)
            compared += 1
    assert compared


def test_what_the_person_rules_out_leaves_its_chance_to_the_other_values():
    compared = 0
    for world, _ in samples("trained"):
        source = world.source.replace("goals:\n- goal", "goals:\n- middle")
        kb = expert.loads(source, cases=world.labelled_cases(TRAINING_CASES))
        world.trained = kb.engine.training.weights
        for case in (world.case(0.2) | {"middle": "not x"} for _ in range(CASES)):
            try:
                expected = Evaluation(world, case)
            except LeftOpen:
                continue
            verdict = kb.decide(case)["middle"]
            assert verdict.value == expected.values["middle"], case
            if verdict.value and not expected.fired.get("middle"):
                left = expected.weighed["middle"].chances * [0, 1, 1]
                assert by_value(verdict.probabilities) == near(left / left.sum()), case
                compared += 1
    assert compared
