"""How cases refine profiles. All cases are made up."""

import numpy as np
import pytest
import yaml

import expert

ROWS = [
    {"fault": "cavitation", "share": "40%", "noise=gravel": "usually", "leak": "rarely", "heat > 80": "rarely"},
    {"fault": "bearing", "share": "40%", "noise=gravel": "rarely", "leak": "rarely", "heat > 80": "usually"},
    {"fault": "seal", "share": "20%", "noise=gravel": "rarely", "leak": "always", "heat > 80": "rarely"},
]
LEAKING = {"noise": "quiet", "leak": "yes", "heat": 50}


def source(**network):
    concepts = {
        "noise": {"values": ["quiet", "gravel"]},
        "leak": {"values": ["no", "yes"]},
        "heat": {"type": "number"},
        "fault": {"values": ["cavitation", "bearing", "seal"]},
    }
    inputs = {"inputs": ["noise", "leak", "heat"], "outputs": ["fault"], "profiles": ROWS}
    return yaml.safe_dump({"concepts": concepts, "networks": {"m": inputs | network}}, sort_keys=False)


def cases(n, gravel_of_bearing=0.08):
    """No seal ever failed, and nothing leaked."""
    random = np.random.default_rng(0)
    for is_bearing in random.random(n) < 0.5:
        gravel = random.random() < (gravel_of_bearing if is_bearing else 0.85)
        hot = random.random() < (0.85 if is_bearing else 0.08)
        heat = round(random.uniform(81, 99) if hot else random.uniform(40, 79), 1)
        yield {
            "noise": "gravel" if gravel else "quiet",
            "leak": "no",
            "heat": heat,
            "fault": "bearing" if is_bearing else "cavitation",
        }


def test_with_no_cases_the_chances_are_those_of_bayes_rule_and_the_questions_follow_the_table():
    kb = expert.loads(source())
    joint = np.array([0.4 * 0.08 * 0.08, 0.4 * 0.08 * 0.85, 0.2 * 0.99 * 0.08])
    assert list(kb.decide({"leak": "yes", "heat": 90})["fault"].probabilities.values()) == pytest.approx(
        joint / joint.sum(), abs=1e-5
    )
    classes = kb.engine.training.latent_classes
    assert classes.chances["heat"][:, classes.places("heat", np.array([80.0, 80.1]))][1] == pytest.approx([0.15, 0.85])
    assert kb.consult({"leak": "no", "noise": "quiet"}).question.concept == "heat"


@pytest.mark.parametrize("n", [1, 10, 100])
def test_what_no_case_tests_stays_as_the_author_had_it(n):
    kb = expert.loads(expert.loads(source(), list(cases(n))).to_bytes())
    training = kb.engine.training
    assert kb.decide(LEAKING)["fault"].value == kb.decide({"leak": "yes"})["fault"].value == "seal"
    assert training.cases == training.reports["m"].cases == training.tallies["fault"].counts.sum() == n
    assert not training.reports["m"].discrepancies and not kb.decide(LEAKING)["fault"].notices


def test_cases_are_added_to_a_row_as_counts():
    bearings = [{"noise": "gravel", "leak": None, "heat": None, "fault": "bearing"}] * 10
    kb = expert.loads(source(worth=10), bearings)
    joint = np.array([12 * 0.85, (12 + 10) * (0.8 + 10) / 20, 6 * 0.08])
    assert list(kb.decide({"noise": "gravel"})["fault"].probabilities.values()) == pytest.approx(
        joint / joint.sum(), abs=1e-5
    )


def test_cases_that_disagree_are_listed_lower_the_worth_and_prevail():
    agreeing, disagreeing = (expert.loads(source(), list(cases(120, each))) for each in (0.08, 0.9))
    report = disagreeing.engine.training.reports["m"]
    [found] = report.discrepancies
    sign = disagreeing.engine.model.networks["m"].profiles.signs[found.sign]
    assert (sign.concept, found.value, found.level, found.share) == ("noise", 1, 1, pytest.approx(0.9, abs=0.1))
    assert report.worth < agreeing.engine.training.reports["m"].worth
    chances = [each.decide({"noise": "gravel"})["fault"].probabilities["bearing"] for each in (agreeing, disagreeing)]
    assert chances[0] < 0.2 and chances[1] > 0.35


@pytest.mark.slow
def test_training_on_a_journal_does_not_learn_which_questions_were_asked(tmp_path):
    kb, journal = expert.loads(source()), expert.Journal(tmp_path / "advice.db")
    for case in cases(60):
        # The heat is asked only of a quiet pump, so in the journal a known heat goes with a worn bearing.
        told = {"noise": case["noise"]} | ({"heat": case["heat"]} if case["noise"] == "quiet" else {})
        journal.outcome(journal.record(kb, told), {"fault": case["fault"]})
    retrained = expert.train(source(), tmp_path / "advice.db")
    assert retrained.decide({"noise": "gravel", "heat": 50, "leak": "no"})["fault"].value == "cavitation"
    assert retrained.decide({"heat": 50})["fault"].value == "cavitation"
    assert retrained.decide({})["fault"].probabilities["bearing"] == pytest.approx(0.47, abs=0.15)
    assert not retrained.warnings
