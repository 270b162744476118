import shutil

import numpy as np
import pandas as pd
import pytest
import yaml

import expert
from expert.api.loading import locate, parsed_source, written
from expert.language.editing import rewritten
from tests.oracle import World, truth


def test_a_draft_leaves_out_what_is_useless_and_reports_each_guess(caplog):
    size = range(30)
    frame = pd.DataFrame(
        {
            "id": size,
            "name": [f"person {n}" for n in size],
            "site": "x",
            "blank": None,
            "flag": [0, 1] * 15,
            "age": [*(str(20 + 2 * n) for n in range(29)), "old"],
            "sex": ["male", "Male", "female"] * 10,
            "stage": [1, 2, 3, 1, None] * 6,
        }
    )
    concepts = yaml.safe_load(expert.draft(frame, "stage"))["concepts"]
    assert concepts == {
        "flag": {"values": ["0", "1"]},
        "age": {"type": "number"},
        "sex": {"values": ["female", "male"]},
        "stage": {"values": ["1", "2", "3"]},
    }
    assert all(
        each in caplog.text
        for each in (
            "`id`",
            "`name`",
            "`site`",
            "`blank`",
            "stray text `old`",
            "`male` and `Male`",
            "6 cases with a blank",
        )
    )


def test_proposed_groups_keep_like_inputs_together():
    random = np.random.default_rng(0)
    one, other = random.normal(size=(2, 100))
    frame = pd.DataFrame(
        {"a": one, "b": other, "c": one + 0.1 * other, "d": other * 2 + 0.1 * one, "goal": ["x", "y"] * 50}
    )
    networks = yaml.safe_load(expert.draft(frame, "goal", groups=2))["networks"]
    assert sorted(each["inputs"] for each in networks.values()) == [["a", "c"], ["b", "d"]]


FLAWED = """
concept age is a number
concept colour is one of red, green, blue
concept spare is a number
concept kind is one of x, y
rule young: if age < 30 and colour is red then kind is x
rule hidden: if age < 20 and colour is red then kind is y
rule never: if age > 60 and age < 50 then kind is y
rule clash: if age > 25 and colour is not blue then kind is y
scenario
  given age = 10, colour = red
  expect kind = y
"""


def test_check_reports_every_fault_in_one_run(tmp_path, cli):
    (tmp_path / "flawed.kb").write_text(FLAWED)
    found = {
        each.kind: each.message
        for each in expert.check("flawed.kb", [{"age": 5, "colour": "red", "kind": "y"}]).findings
    }
    assert found.keys() == {"never fires", "shadowed", "overlap", "gap", "unused", "contradicted", "scenario"}
    assert "flawed.kb:7:6: rule `hidden`" in found["shadowed"] and "age = 27.5, colour = red" in found["overlap"]
    assert "3 errors, 3 warnings" in cli("check", "flawed.kb", code=1).stdout
    (tmp_path / "flawed.kb").write_text(FLAWED + "rule typo: if color is red then kind is x")
    assert {each.kind for each in expert.check("flawed.kb").findings} >= {"source", "never fires", "shadowed"}


@pytest.mark.parametrize("seed", range(40))
def test_check_calls_no_rule_dead_that_can_fire(seed):
    world = World(seed, questions=3)
    dead = {
        each.message.split("`")[1]
        for each in expert.check(expert.loads(world.source)).findings
        if each.kind == "never fires"
    }
    cases = [case for case in world.completions({}) if None not in case.values()]
    alive = {
        f"r{place}"
        for place, (test, name, *_) in enumerate(world.rules)
        if name == "middle" and not world.guards and any(truth(test, case) for case in cases)
    }
    assert not dead & alive


@pytest.mark.parametrize(
    "name",
    [
        "xor",
        "city-medical",
        "delta-neuron",
        "animals",
        "wine",
        "soybean",
        "machine-failure",
        "low-carbon",
        "anaesthesia",
    ],
)
def test_the_bundled_knowledge_bases_pass_their_check(name):
    assert expert.check(name).findings == ()


def test_evaluation_stands_beside_its_baselines_and_measures_faults():
    found = expert.evaluate("city-medical", folds=3, by="beds", consultations=30)["capacity"]
    assert (
        found["interval"][0] < found["score"] < found["interval"][1]
        and found["score"] > found["tree"] > found["majority"]
    )
    assert (
        np.trace(found["confusion"]) / 120 == pytest.approx(found["score"])
        and sum(each["cases"] for each in found["by"].values()) == 120
    )
    assert (
        all(points[-1]["score"] < found["score"] for points in found["faults"].values()) and len(found["faults"]) == 3
    )
    asked = [each["questions"] for each in found["consultations"]]
    assert asked == sorted(asked) and found["consultations"][-1]["same_as_full"] == 1


@pytest.mark.parametrize(("name", "goal"), [("low-carbon", "grade"), ("anaesthesia", "drugs")])
def test_a_test_file_measures_a_trained_file_as_it_is(bundled, name, goal, caplog):
    table = parsed_source(name).table()
    found = expert.evaluate(bundled(name), test=table, consultations=2)[goal]
    assert found["score"] > 0.8 > found["majority"] and "flatter" in caplog.text


def test_tune_writes_its_winner_back_and_keeps_the_comments(cli, tmp_path):
    shutil.copytree(locate("machine-failure").parent, tmp_path / "own")
    source = tmp_path / "own" / "machine-failure.yaml"
    source.write_text(source.read_text().replace("hidden: [4]", "hidden: [4]  # mine"))
    said = cli(
        "tune",
        source,
        "--rate",
        "0.00001,0.3",
        "--momentum",
        "0",
        "--hidden",
        "3",
        "--iterations",
        "5",
        "--jobs",
        "1",
        "--write",
    ).stdout
    assert "kept out of the sweep" in said
    assert "hidden: [3]  # mine" in source.read_text() and "rate: 0.3, momentum: 0, iterations: 5" in source.read_text()


def test_tune_sweeps_scales_and_reports_on_other_cases():
    tuning = expert.tune("city-medical", hidden=[3], scales={"grade": [[3, 1, -1, -3]]}, folds=1)
    assert {row["settings"]["grade"] for row in tuning.rows} == {
        "1.5, 0.5, -0.5, -1.5",
        "3, 1, -1, -3",
    } and tuning.held_out["cases"] == 24


@pytest.mark.parametrize(
    "network",
    [
        "networks: {n: {inputs: [a], outputs: [z]}}  # mine",
        "networks:\n  n:  # mine\n    inputs: [a]\n    hidden:\n    - 2\n    outputs:\n      - z\n",
        "network n concludes z from a  # mine",
        "network n concludes z from a\n  hidden 2, 2  # mine\n  learn by adam with epochs = 3",
    ],
)
def test_settings_are_written_into_any_layout(network):
    concepts = (
        "concepts: {a: {type: number}, z: {type: number}}\n"
        if ":" in network
        else "concept a is a number\nconcept z is a number\n"
    )
    edits = {
        ("networks", "n", "learn", "method"): "backprop",
        ("networks", "n", "learn", "rate"): 0.3,
        ("networks", "n", "hidden"): [5],
    }
    found = written(text := rewritten(written(concepts + network).source, edits)).model.networks["n"]
    assert "# mine" in text and (found.learn.method, found.learn.rate, list(map(len, found.hidden))) == (
        "backprop",
        0.3,
        [5],
    )


@pytest.mark.parametrize("spelling", ["yaml", "kb"])
def test_extracted_rules_load_and_hold_as_printed(spelling):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "the age": random.integers(90, size=500),
            "kind": random.choice(["a b", "if", "<c"], 500),
            "noise": random.choice(["p", "q"], 500),
        }
    )
    frame["goal"] = np.where((frame["the age"] > 40) & (frame.kind != "if"), "yes", "no")
    kb = expert.loads(expert.draft(frame, "goal"), frame)
    extracted = expert.rules(kb, frame)
    verdicts = expert.loads(extracted.text(spelling)).decide_many(frame)["goal"]
    assert (
        len(extracted.rules) <= 2
        and (verdicts.value == kb.decide_many(frame)["goal"].value).mean() > 0.98 < extracted.agreement
    )
    assert (verdicts.source == "rule_1").mean() == pytest.approx(extracted.rules[0]["coverage"])


def test_diff_lists_the_verdicts_that_an_edit_moves():
    old, new = (
        expert.loads(
            "concept age is a number\nconcept adult is one of yes, no\n otherwise no\n"
            f"rule r: if age >= {limit} then adult is yes"
        )
        for limit in (18, 21)
    )
    found = expert.diff(old, new, [{"age": age, "adult": "yes"} for age in (10, 19, 30)]).to_dict()
    assert (found["changed"], found["now_wrong"]) == (1, 1) and found["changes"][0].items() >= {
        "row": 2,
        "old": "yes",
        "new": "no",
    }.items()


def test_the_tools_use_the_weights_of_a_bundled_trained_file():
    extracted = expert.rules("soybean", most=25)
    assert len(extracted.rules) == 25 and "made-up" in extracted.measured_on
