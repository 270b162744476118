import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import StratifiedKFold

import expert

CONCEPTS = (
    "concepts: {a: &w {values: [x, y]}, b: *w, c: *w, n: {type: number}, z: *w, several: {values: [p, q], "
    "several: true}, amount: {type: number}}\n"
)


def cases(size=300, noise=0.0):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {**{name: random.choice(["x", "y"], size) for name in "abc"}, "n": random.normal(50, 10, size)}
    )
    flipped = random.random(size) < noise
    several = [["p"] * (b == "x") + ["q"] * (n > 50) for b, n in zip(frame.b, frame.n)]
    return frame.assign(
        z=np.where((frame.a == "x") ^ flipped, "x", "y"),
        several=several,
        amount=1000 * frame.n + 5000 * (frame.b == "x"),
    )


def kb_of(network="outputs: [z]", frame=None, rest="", concepts=CONCEPTS, seed=0):
    return expert.loads(
        f"{concepts}networks:\n  net: {{inputs: [a, b, c, n], {network}}}\n{rest}",
        cases() if frame is None else frame,
        seed,
    )


def test_one_network_learns_goals_of_every_kind():
    decision = kb_of("outputs: [z, several, amount]").decide({"a": "y", "b": "x", "c": "x", "n": 60})
    assert [each.value for each in decision.values()] == ["y", ("p", "q"), pytest.approx(65_000, rel=0.02)]
    assert [each.confidence is not None for each in decision.values()] == [True, True, False]


def test_confidence_is_calibrated_with_and_without_the_answer():
    kb = kb_of(frame=cases(1000, noise=0.2))
    assert kb.decide({"a": "x"})["z"].confidence == pytest.approx(0.8, abs=0.05)
    assert kb.decide({"b": "x"})["z"].confidence == pytest.approx(0.5, abs=0.07)


def test_the_cost_of_a_mistake_moves_the_verdict():
    kb = kb_of(
        frame=cases(noise=0.2), concepts=CONCEPTS.replace("z: *w", "z: {values: [x, y], mistakes: {x: {y: 50}}}")
    )
    verdict = kb.decide({"a": "x"})["z"]
    assert verdict.value == "y" and verdict.confidence < 0.35


def test_doubt_about_a_concluded_input_lowers_the_confidence_downstream():
    frame = cases(noise=0.2).assign(last=lambda each: each.z)
    concepts = CONCEPTS.replace("z: *w", "z: *w, last: *w, told: *w")
    rest = "  next: {inputs: [z, c], outputs: [last]}\nrules: {r: if z is x then told is x}"
    decision = kb_of(frame=frame, rest=rest, concepts=concepts).decide({"a": "x", "c": "x"})
    assert (
        decision["last"].confidence == pytest.approx(decision["z"].confidence, abs=0.03)
        and decision["z"].confidence < 0.9
    )
    assert decision["told"].confidence == pytest.approx(decision["z"].confidence)


def test_the_same_seed_gives_the_same_weights():
    assert (
        kb_of(frame=cases(40)).fingerprint
        == kb_of(frame=cases(40)).fingerprint
        != kb_of(frame=cases(40), seed=1).fingerprint
    )


@pytest.mark.parametrize("size", [1, 2, 10])
def test_it_copes_with_a_handful_of_cases_and_claims_no_confidence(size):
    kb = kb_of("outputs: [z, amount]", cases(size))
    verdicts = kb.decide_many(cases(size))["z"]
    assert verdicts.value.tolist() == cases(size).z.tolist() and np.isnan(verdicts.confidence).all()
    assert "too few" in kb.warnings[0] and kb.consult({}).status


def test_it_says_what_it_found_in_the_cases():
    frame = cases().assign(n=lambda each: np.where(each.z == "x", np.nan, 1.0))
    frame.loc[:1, "z"], frame.loc[2:4, "z"] = "rare", None
    said = " ".join(kb_of(frame=frame, concepts=CONCEPTS.replace("z: *w", "z: {values: [x, y, rare]}")).warnings)
    assert all(each in said for each in ("skipped 3 cases", "`rare` (2)", "contradict", "blanks in `n`"))
    assert "`a` gives `z` away" in " ".join(kb_of().warnings)


def test_a_slip_is_reported_and_ordinary_noise_is_not():
    frame = cases().assign(n=1.0)
    frame.loc[0, "z"] = {"x": "y", "y": "x"}[frame.z[0]]
    assert any(
        "1 case contradicts others: the answers that `net` reads" in each for each in kb_of(frame=frame).warnings
    )
    assert not any("contradict" in each for each in kb_of(frame=cases(noise=0.2).assign(n=1.0)).warnings)


def test_an_unfamiliar_case_gets_a_notice():
    kb = kb_of(frame=cases().assign(c=lambda each: each.b))
    assert not kb.decide({"a": "x", "b": "x", "c": "x", "n": 50})["z"].notices
    assert (
        "outside" in kb.decide({"n": 1e200})["z"].notices[0]
        and "unfamiliar" in kb.decide({"b": "x", "c": "y"})["z"].notices[0]
    )


def test_show_says_what_the_cases_made_of_a_theory():
    kb = kb_of("outputs: [z], theory: [if a is x then z is x, if a is y and n > 60 then z is x]")
    assert [fate.split(":")[0] for fate in kb.engine.training.reports["net"].theory] == ["kept", "overturned"]


@pytest.mark.parametrize("seed", range(10))
def test_improving_one_indicator_never_lowers_a_citys_grade(seed):
    kb = expert.train("city-medical", seed=seed)
    cities = [dict(zip(kb.questions, each)) for each in itertools.product("bagv", repeat=5)]
    grades = np.reshape(["bagv".index(each) for each in kb.decide_many(cities)["capacity"].value], [4] * 5)
    assert all((np.diff(grades, axis=axis) >= 0).all() for axis in range(5)) and np.ptp(grades) == 3


def test_falling_holds_even_against_the_cases():
    amounts = (
        kb_of("outputs: [amount], falling: [n]")
        .decide_many([{"n": n} for n in range(0, 100, 5)], partial=True)["amount"]
        .value
    )
    assert (np.diff(amounts) <= 1e-2).all()


@pytest.mark.parametrize(
    "weights", ["learn: {method: backprop}", "activation: linear, weights: [{matrix: [[0, 0, 0, 0, 0, 0, -1]]}]"]
)
def test_weights_that_cannot_keep_the_promise_are_an_error(weights):
    with pytest.raises(expert.ExpertError, match="guarantee"):
        kb_of(f"outputs: [amount], rising: [n], {weights}")


@pytest.mark.parametrize(("name", "least"), [("soybean", 0.93), ("dermatology", 0.96)])
@pytest.mark.slow
def test_five_fold_accuracy(shared, name, least):
    frame = pd.read_csv(shared / "data" / f"{name}.csv", dtype=str, keep_default_na=False)
    source, folds = (
        expert.draft(frame, "disease"),
        StratifiedKFold(5, shuffle=True, random_state=0).split(frame, frame.disease),
    )
    right = [
        expert.loads(source, frame.iloc[train]).decide_many(frame.iloc[test])["disease"].value == frame.disease[test]
        for train, test in folds
    ]
    assert np.concatenate(right).mean() >= least


@pytest.mark.parametrize(
    "name",
    [
        "car",
        "nursery",
        "mushroom",
        "heart_cleveland",
        "hypothyroid",
        "credit_g",
        "promoters",
        "splice",
        "ai4i2020",
        "adult",
    ],
)
@pytest.mark.slow
def test_draft_train_and_decide_beat_the_majority_guess(shared, name):
    table = expert.read_table(shared / "data" / f"{name}.csv")
    goal, some = table.names[-1], expert.cases.shuffle(table).take(range(min(len(table), 800)))
    truth = np.array(table.columns[-1].cells())
    said = expert.loads(expert.draft(table, goal), some).decide_many(table)[goal].value
    assert (said == truth).mean() > np.unique(truth, return_counts=True)[1].max() / len(truth)
