import shutil

import pytest

import expert
from expert.api.loading import locate, written
from expert.language.editing import rewritten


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
