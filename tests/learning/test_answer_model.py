import numpy as np
import pytest

import expert

SOURCE = """
concepts: {age: {type: number}, dose: {type: number}, z: {values: [x, y]}, flag: {values: [up, down]}}
networks: {net: {inputs: [age, dose], outputs: [z], learn: {method: delta, iterations: 1}}}
rules: {old: if age >= 47 and dose > 3.33 then flag is up}
"""
CASES = [{"age": age, "dose": age / 10, "z": "xy"[age % 2]} for age in range(100)]


@pytest.fixture(scope="module")
def training():
    return expert.loads(SOURCE, CASES).engine.training


def test_a_tally_says_whether_every_number_was_whole(training):
    assert training.tallies["age"].whole
    assert not training.tallies["dose"].whole
    assert not training.tallies["z"].whole


def test_the_limits_of_rules_are_edges_between_ranges(training):
    assert 47 in training.latent_classes.edges["age"]
    assert 3.33 in training.latent_classes.edges["dose"]


def test_a_number_on_a_limit_shares_its_range_with_neither_side(training):
    below, on, above = training.latent_classes.places("age", np.array([46.0, 47.0, 48.0]))
    assert below < on < above


def test_drawn_answers_pass_a_limit_as_often_as_the_cases_do(training):
    model = training.latent_classes
    chances = model.shares @ model.chances["age"]
    assert chances[model.cells["age"] >= 47].sum() == pytest.approx(0.53, abs=0.005)
