"""What `check` says of random rules, against every case worked through by the naive evaluator."""

import pytest

import expert
from expert.authoring.verification import trials
from tests.oracle import NA, World, condition, truth


def with_planted_rules(seed):
    """Its last three rules are one that can fire, a copy of that with another value, and one that cannot fire."""
    world = World(seed, questions=3)
    world.concepts["last"] = {"values": ["x", "y", "z"]}
    readable = {name: keys for name, keys in world.concepts.items() if name != "last"}
    cases = answered_cases(world)
    while True:
        possible = condition(world.rng, readable)
        if any(truth(possible, case) for case in cases):
            break
    impossible = ("and", [("is", "switch", "on"), ("is", "switch", "off"), possible])
    world.asked["switch"] = {"values": ["on", "off"]}
    world.concepts = {"switch": world.asked["switch"], **world.concepts}
    world.rules += [(possible, "last", "x", False), (possible, "last", "y", False), (impossible, "last", "z", False)]
    return world


def answered_cases(world):
    """Every case in which all is answered, with what is concluded of it."""
    cases = []
    for given in world.completions({}):
        if None not in given.values():
            case = world.decide(given)
            cases.append(case | {name: NA for name in world.guards if case[name] is None})
    return cases


def decides(world, place, case):
    """Whether a rule holds, and no earlier one takes its place."""
    test, name, _, veto = world.rules[place]
    if not truth(test, case):
        return False
    if veto or world.concepts[name].get("several"):
        return True
    holding = [(at, rule) for at, rule in enumerate(world.rules) if rule[1] == name and truth(rule[0], case)]
    vetoed = {value for _, (_, _, value, vetoes) in holding if vetoes}
    return all(at >= place or vetoes or value in vetoed for at, (_, _, value, vetoes) in holding)


@pytest.mark.parametrize("trial", ["own", "shared", "sampled"])
@pytest.mark.parametrize("seed", range(40))
def test_check_finds_planted_rules_and_blames_none_that_is_of_use(seed, trial, monkeypatch):
    if trial != "own":
        monkeypatch.setattr(trials, "RULES_RUN_AGAIN", 0)
        monkeypatch.setattr(trials, "LEAST_SHARE", -1)
    if trial == "sampled":  # so few cases that they miss much, and prove nothing
        monkeypatch.setattr(trials, "MOST_CASES", 3)
    world = with_planted_rules(seed)
    blamed = {
        int(each.message.split("`")[1].removeprefix("r")): each.kind
        for each in expert.check(expert.loads(world.source)).findings
        if each.kind in ("never fires", "shadowed")
    }
    original, copy, impossible = range(len(world.rules))[-3:]
    assert original not in blamed
    assert blamed[copy] == "shadowed"
    assert blamed[impossible] == "never fires"
    for case in answered_cases(world):
        for place, kind in blamed.items():
            assert not decides(world, place, case)
            assert kind == "shadowed" or not truth(world.rules[place][0], case)
