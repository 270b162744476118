"""What the engine promises of a case that is not known in full, against every way to complete it."""

import itertools
from collections import Counter

import pytest

import expert
from tests.oracle import NA, Evaluation, LeftOpen, RichWorld, condition, text, truth
from tests.oracle.conditions import calculate, formula_text, has_exact_bounds, leaves, names_in, names_tested
from tests.oracle.samples import KINDS, samples, seeds

MOST_EVALUATED = 12  # full cases that the naive evaluator takes for one claim; the engine takes them all
SLACK = 1e-5  # the naive evaluator's open ends stand a little inside their limits


def vague_cases(world, n):
    return [world.case(0.25, 0.3, veto=0.15) for _ in range(n)]


def nan_as_none(value):
    return None if value != value else value


def later_values(world, kb, said, name):
    """A concept's verdicts in every continuation, by the engine; and in some full cases, by the naive evaluator."""
    cases = world.continuations(said)
    if name in said:  # a table holds no vetoes
        found = [kb.decide(case)[name].value for case in some_of(world, cases, 4 * MOST_EVALUATED)]
    else:
        rows = [{question: case[question] for question in world.asked} for case in cases]
        found = list(map(nan_as_none, kb.decide_many(rows)[name].value.tolist()))
    return {*found, *(each.values[name] for each in evaluations(world, said))}


def some_of(world, cases, most):
    return world.rng.sample(cases, min(most, len(cases)))


def evaluations(world, said):
    for case in some_of(world, world.full_cases(said), MOST_EVALUATED):
        try:
            yield Evaluation(world, case)
        except LeftOpen:
            continue


@pytest.mark.parametrize("kind", ["rules", "typed"])
def test_no_completion_lies_outside_the_bounds(kind):
    ranges = Counter()
    for world, kb in samples(kind):
        for said in vague_cases(world, 4):
            decision = kb.decide(said)
            for name in (name for name in ("score", "dose") if decision[name].bounds):
                low, high = decision[name].bounds
                ranges[name] += low != high
                for number in later_values(world, kb, said, name) - {None}:
                    assert low is None or number >= low - SLACK, (name, said)
                    assert high is None or number <= high + SLACK, (name, said)
    assert ranges["score"] and ranges["dose"]


def test_bounds_are_exact_where_each_answer_is_used_once():
    sums = 0
    for seed in seeds("rules"):
        world = RichWorld(seed)
        world.guards.clear()
        if seed % 2 or not has_exact_bounds(world.formulas["score"]):
            world.formulas["score"] = world.weighted_sum()
        formula, kb = world.formulas["score"], expert.loads(world.source)
        for said in vague_cases(world, 10):
            others = {name: answer for name, answer in world.case(0).items() if name not in names_in(formula)}
            results = [calculate(formula, case) for case in world.full_cases(said | others)]
            if formula[0] == "round" and any(str(answer)[:2] in ("< ", "> ") for answer in said.values()):
                continue  # an open end that falls on a half may be rounded either way
            verdict = kb.decide(said)["score"]
            assert verdict.bounds == pytest.approx((min(results), max(results)), abs=SLACK), (seed, said)
            assert (verdict.value is not None) == (min(results) == max(results)), (seed, said)
            sums += formula[0] == "+" and verdict.value is None
    assert sums


def test_a_single_test_is_decided_exactly_when_all_its_possibilities_agree():
    decided = Counter()
    for seed in seeds("rules"):
        world = RichWorld(seed)
        tests = [leaf for test, *_ in world.rules for leaf in leaves(test) if leaf[0] not in ("unknown", "round")]
        tests = [test for test in tests if test[0] != "compare" or len(test[1]) == 1]
        tests = [test for test in tests if names_tested(test) <= world.asked.keys()]
        world.guards, world.formulas = {}, {}
        world.concepts = world.asked | {"goal": {"values": ["x", "y"], "otherwise": "y"}}
        for test in tests[:2]:
            (name,), world.rules = names_tested(test), [(test, "goal", "x", False)]
            kb = expert.loads(world.source)
            for answer in [None, *world.partial_answers(name)]:
                truths = {truth(test, {name: each}) for each in world.could_be(name, answer)}
                expected = {(True,): "x", (False,): "y"}.get(tuple(truths))
                assert kb.decide({name: answer})["goal"].value == expected, (test, answer)
                decided[expected] += 1
    assert decided.keys() == {"x", "y", None}


def reads_unknown(test):
    return any(leaf[0] == "unknown" for leaf in leaves(test))


def only_gains_from_answers(world, test):
    """Whether a condition that holds must go on holding. One that reads a verdict or `is unknown` need not."""
    return names_tested(test) <= {*world.asked, "score", "band"} and not reads_unknown(test)


def conditions_fired(world, decision):
    origins = [decision[name].origin for name in world.concluded]
    names = [name for origin in origins if origin and origin.kind == "rule" for name in origin.names]
    return [world.rules[int(name.removeprefix("r"))][0] for name in names]


@pytest.mark.parametrize("kind", ["plain", "rules"])
def test_a_rule_that_fires_holds_in_every_completion(kind):
    on_vague_answers = 0
    for world, kb in samples(kind):
        for said in vague_cases(world, 10):
            fired = [test for test in conditions_fired(world, kb.decide(said)) if only_gains_from_answers(world, test)]
            # What is given or calculated while its guard is unknown is taken to apply.
            presumed = [name for name in world.guards if name == "score" or said.get(name) is not None]
            for later in evaluations(world, said) if fired else ():
                if any(later.facts[name] == NA for name in presumed):
                    continue
                for test in fired:
                    assert truth(test, later.facts), (said, later.given)
                    on_vague_answers += any(said.get(name) != later.given.get(name) for name in names_tested(test))
    assert on_vague_answers


@pytest.mark.parametrize("kind", KINDS)
def test_a_final_verdict_stays_whatever_the_vague_answers_really_are(kind):
    statuses = Counter()
    for world, kb in samples(kind):
        for case in vague_cases(world, 3):
            said = {name: answer for name, answer in case.items() if name == "goal"}
            while (turn := kb.consult(said, 1)).question:
                assert turn.question.concept not in said
                said[turn.question.concept] = case[turn.question.concept]
            verdict = turn.decision["goal"]
            statuses[turn.status] += 1
            assert turn.status == "provisional" or not verdict.pending, said
            if turn.status == "final":
                assert later_values(world, kb, said, "goal") == {verdict.value}, said
    assert statuses["final"] and statuses["provisional"]


@pytest.mark.parametrize("kind", KINDS)
def test_a_proof_guarantees_its_verdict(kind):
    proofs = 0
    for world, kb in samples(kind):
        for said in (world.case(0.1, 0.3, veto=0.15) for _ in range(2)):
            why = kb.explain(said)
            if why.proof is not None:
                assert why.proof.keys() <= {name for name, answer in said.items() if answer is not None}
                proof = dict.fromkeys(world.asked) | {name: said[name] for name in why.proof}
                assert later_values(world, kb, proof, "goal") == {why.value}, (said, why.proof)
                proofs += 1
    assert proofs


@pytest.mark.parametrize("kind", KINDS)
def test_an_unknown_answer_that_is_not_missing_changes_nothing(kind):
    spared = 0
    for world, kb in samples(kind):
        for said in (world.case(0.4, 0.2) for _ in range(2)):
            for name in ("middle", "goal"):
                verdict = kb.decide(said)[name]
                fixed = {each: answer for each, answer in said.items() if answer is not None or each in verdict.missing}
                if len(fixed) < len(said):
                    assert set(kb.decide_many(world.completions(fixed))[name].value.tolist()) == {verdict.value}, said
                    spared += 1
    assert spared


@pytest.mark.parametrize("kind", ["plain", "rules"])
def test_a_verdict_by_rules_with_none_pending_stays(kind):
    """Without guards and `is unknown`, which are never in doubt, and yet may be undone by an answer."""
    checked = 0
    for world, _ in samples(kind):
        world.guards.clear()
        for place, (test, *conclusion) in enumerate(world.rules):
            while reads_unknown(test):
                test = condition(world.rng, world.asked)
            world.rules[place] = (test, *conclusion)
        kb = expert.loads(world.source)
        for said in vague_cases(world, 6):
            verdict = kb.decide(said)["goal"]
            if verdict.value is not None and not verdict.pending:
                assert later_values(world, kb, said, "goal") == {verdict.value}, said
                checked += 1
    assert checked


@pytest.mark.parametrize(
    "formula",
    [
        ("^", ("-", "amount", "grade"), 2),
        ("^", ("-", "amount", "grade"), 3),
        ("^", 2, ("*", "amount", "grade")),
        ("abs", ("-", "amount", "grade")),
        ("/", "grade", ("-", "amount", 3)),
        ("*", "grade", ("-", "amount", "grade")),
    ],
    ids=formula_text,
)
def test_loose_bounds_still_hold_every_result(formula):
    world = RichWorld(0)
    world.guards.clear()
    world.formulas["score"] = formula
    answers = [[None, *world.partial_answers(name)] for name in ("amount", "grade")]
    cases = [world.case(0) | {"amount": amount, "grade": grade} for amount, grade in itertools.product(*answers)]
    for said, (low, high) in zip(cases, expert.loads(world.source).decide_many(cases)["score"].bounds):
        results = [calculate(formula, case) for case in world.full_cases(said)]
        assert low - SLACK <= min(results) and max(results) <= high + SLACK, said


@pytest.mark.parametrize(
    "test",
    [
        ("compare", ["amount"], "<=", 2),
        ("compare", ["amount", "grade"], "<=", 4),
        ("compare", ["score"], "<", 9),
        ("is not", "band", "large"),
    ],
    ids=text,
)
def test_what_holds_of_every_value_is_still_unknown_while_a_guard_is(test):
    world = RichWorld(0)
    world.guards = {"amount": ("is", "grade", "high")}
    world.formulas["score"] = ("-", "amount", 2)
    world.rules = [(test, "goal", "x", False)]
    world.concepts = {name: world.concepts[name] for name in ("grade", "amount", "score", "band")}
    world.concepts["goal"] = {"values": ["x", "y"], "otherwise": "y"}
    kb = expert.loads(world.source)
    for grade, expected in {"high": "x", "not high": "y", "not low": None, None: None}.items():
        assert kb.decide({"grade": grade})["goal"].value == expected, grade
