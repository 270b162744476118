"""The own recipe on numbers, and on tables that are tiny or very wide. All cases are made up."""

import itertools

import numpy as np
import pandas as pd
import pytest

import expert
from expert.cases.outliers import wild
from expert.inference.networks.forward import forward
from expert.knowledge.weights import Layer
from expert.learning.ensemble.merging import WeightedNetwork, merge
from expert.shell.report import structure


def trained(columns, goal="y", declared=None):
    names = [name for name in columns if name != goal]

    def kind(cells):
        return (
            "{type: number}" if np.asarray(cells).dtype.kind == "f" else f"{{values: {sorted(set(map(str, cells)))}}}"
        )

    concepts = "".join(f"  {name}: {(declared or {}).get(name) or kind(cells)}\n" for name, cells in columns.items())
    source = f"concepts:\n{concepts}networks:\n  m: {{inputs: [{', '.join(names)}], outputs: [{goal}]}}"
    return expert.loads(source, pd.DataFrame(columns))


def numbers(n, seed, count=3):
    return {f"x{place}": each for place, each in enumerate(np.random.default_rng(seed).normal(size=(count, n)))}


def test_numbers_that_interact_are_learned_closely_and_a_missing_one_is_averaged_over():
    def surface(x):
        return x["x0"] * x["x1"] + np.sin(2 * x["x2"])

    train, test = numbers(600, seed=0), numbers(300, seed=1)
    kb = trained(train | {"y": surface(train)})
    assert np.median(abs(kb.decide_many(pd.DataFrame(test))["y"].value - surface(test))) < 0.05
    assert kb.decide({"x1": 1.0, "x2": 0.8})["y"].value == pytest.approx(1, abs=0.3)
    reopened = expert.loads(kb.to_bytes())
    assert reopened.decide({"x0": 1, "x1": 1, "x2": 0})["y"].value == pytest.approx(1, abs=0.15)
    assert "x0 from " in structure.describe(kb)["networks"]["m"]["encodings"]["x0"]


def test_a_skewed_goal_whose_causes_multiply_is_learned_on_a_log_scale():
    train = numbers(200, seed=0)
    kb = trained(train | {"y": 100 * np.exp(train["x0"] + train["x1"])})
    assert kb.decide({"x0": -1.5, "x1": -1.5, "x2": 0})["y"].value == pytest.approx(100 * np.exp(-3), rel=0.25)


def test_a_goal_that_was_never_negative_is_never_given_as_negative():
    train = numbers(60, seed=0, count=1)
    kb = trained(train | {"y": np.maximum(train["x0"] + 2, 0) * (train["x0"] > train["x0"].min())})
    assert kb.decide_many(pd.DataFrame({"x0": np.linspace(-9, 0, 50)}))["y"].value.min() >= 0


def test_a_wild_label_is_named_and_left_out_unless_the_range_holds_it(caplog):
    train = numbers(60, seed=0, count=1)
    labels = 20 + train["x0"]
    labels[6] *= 1000
    kb = trained(train | {"y": labels})
    assert "in row 7" in caplog.text
    assert kb.engine.training.reports["m"].held_out["y"] < 0.2
    believed = trained(train | {"y": labels}, declared={"y": "{type: number, range: [0, 100000]}"})
    assert believed.engine.training.reports["m"].held_out["y"] > 100


@pytest.mark.parametrize("seed", range(5))
def test_a_long_tail_holds_no_wild_label(seed):
    random = np.random.default_rng(seed)
    skewed = random.lognormal(0, 2, 2000)
    assert not wild(skewed).any() and not wild(skewed * (random.random(2000) < 0.2)).any()


@pytest.mark.parametrize("bits", [2, 3, 5])
def test_a_table_that_lists_every_case_is_fitted(bits):
    rows = np.array(list(itertools.product((0, 1), repeat=bits)))
    columns = {f"x{place}": np.array(["off", "on"])[each] for place, each in enumerate(rows.T)}
    parity = np.array(["even", "odd"])[rows.sum(1) % 2]
    assert trained(columns | {"y": parity}).decide_many(pd.DataFrame(columns))["y"].value.tolist() == parity.tolist()


def test_among_very_many_inputs_the_idle_ones_are_ignored_and_never_asked():
    train = numbers(200, seed=0, count=120)
    kb = trained(train | {"y": np.where(train["x3"] + train["x50"] + train["x99"] > 0, "up", "down")})
    heeded = set(expert.loads(kb.to_bytes()).decide({})["y"].missing)
    assert {"x3", "x50", "x99"} <= heeded and len(heeded) <= 5
    assert any("ignores 11" in each for each in kb.warnings)
    assert kb.consult({}).question.concept in heeded


def test_the_rare_values_of_a_word_with_very_many_share_a_node():
    towns = [f"t{place}" for place in range(250)] + ["t0", "t1"] * 40
    kb = trained({"town": towns, "y": ["yes" if each == "t0" else "no" for each in towns]})
    assert kb.engine.training.weights["m"].input_nodes == ("town=t0", "town=t1", "town: any other")
    assert [kb.decide({"town": each})["y"].value for each in ("t0", "t1", "t200")] == ["yes", "no", "no"]
    assert structure.describe(kb)["networks"]["m"]["encodings"]["town"].startswith("t0, t1 and any other")


def test_merged_networks_of_any_depth_give_the_weighted_sum_of_their_own():
    random = np.random.default_rng(0)

    def network(*sizes):
        return [
            Layer(
                tuple(f"h{n}" for n in range(upper)),
                (level,),
                (random.normal(size=(lower, upper)),),
                random.normal(size=upper),
                "relu",
            )
            for level, (lower, upper) in enumerate(itertools.pairwise(sizes))
        ]

    shapes = [(4, 2), (4, 5, 2), *[(4, 6, 3, 2)] * 7, (4, 3, 2)]
    networks = [WeightedNetwork(network(*each), random.random(2)) for each in shapes]
    inputs, merged = random.normal(size=(20, 4)), merge(networks)
    expected = sum(forward(layers, inputs) * coefficients for layers, coefficients in networks)
    assert forward(merged, inputs) == pytest.approx(expected, abs=1e-3)
    names = [node for layer in merged[:-1] for node in layer.nodes]
    assert len(set(names)) == len(names)


@pytest.mark.slow
def test_very_many_inputs_that_each_tell_a_little_are_all_kept():
    train = numbers(60, seed=0, count=150)
    classes = np.arange(60) % 2
    train = {name: cells + 0.35 * classes for name, cells in train.items()}
    kb = trained(train | {"y": np.array(["down", "up"])[classes]}, declared=dict.fromkeys(train, "{type: number}"))
    assert len(kb.decide({})["y"].missing) == 150


def test_a_number_goal_has_its_interval_where_idle_inputs_are_ignored():
    train = numbers(100, seed=0, count=120)
    kb = expert.loads(trained(train | {"y": 3 * train["x3"] + train["x50"]}).to_bytes())
    (low, high), (wide_low, wide_high) = (kb.decide(each)["y"].interval for each in ({"x3": 1, "x50": 0}, {"x50": 0}))
    assert any("ignores 11" in each for each in kb.warnings)
    assert low < 3 < high and high - low < wide_high - wide_low
