import numpy as np
import pytest

import expert
from expert.knowledge.answers import Answers
from expert.learning.calibration.stopping import HeldOut, rarity_weights, risk_factors
from tests.inference.handmade import with_answer_model

TWO_SIGNS = """
concept mood is one of no, yes
concept sign is one of no, yes
concept ill is one of no, yes
network screen concludes ill from mood, sign
  hidden none
"""


@pytest.fixture(scope="module")
def screen():
    signs = ["no"] * 180 + ["yes"] * 20
    return expert.loads(
        TWO_SIGNS, [{"mood": mood, "sign": each, "ill": each} for each in signs for mood in ("no", "yes")]
    )


@pytest.mark.parametrize(
    ("foretold", "real", "factor"),
    [
        (0.03, 0.03, pytest.approx(1, rel=0.2)),
        (0.02, 0.06, pytest.approx(2.4, rel=0.25)),
        (0.01, 0.5, 5),
        (0.04, 0, 0.9),
    ],
    ids=["as foretold", "more often", "at most 5", "at least 0.9"],
)
def test_the_risk_factor_is_the_ratio_of_real_changes_to_those_foretold(screen, foretold, real, factor):
    # About 700 of the cases stop after `mood`, with no sign in 16 draws. At 2% and 6%, that gives (43 + 6) / (14 + 6).
    engine = with_answer_model(screen, {"mood": [0.5], "sign": [foretold]}).engine
    answers = Answers(
        {"mood": np.zeros(1000, np.int16), "sign": (np.arange(1000) < real * 1000).astype(np.int16)}, 1000
    )
    fold = HeldOut(engine, answers, turns={"mood": np.zeros(1000), "sign": np.ones(1000)})
    found = [risk_factors([fold], [engine.model.concepts["ill"]], np.random.default_rng(seed)) for seed in range(5)]
    overall = np.median([each.overall for each in found])
    assert overall == factor
    assert np.median([each.by_value["ill"][1] for each in found]) == pytest.approx(overall, rel=0.4)


def test_a_value_weighs_more_the_more_seldom_it_is_the_verdict(screen):
    ill = screen.concepts["ill"]
    assert rarity_weights(ill, np.repeat([0, 1], [98, 2])).tolist() == [1, 25]
    assert rarity_weights(ill, np.zeros(100, int)).tolist() == [1, 100]


def test_training_raises_the_risk_where_the_latest_cases_change_more_often():
    signs = ["yes" if day % (50 if day < 350 else 2) == 0 else "no" for day in range(400)]
    moods = ["yes" if day % 100 == 0 else "no" for day in range(400)]
    cases = [{"day": day, "mood": moods[day], "sign": sign, "ill": sign} for day, sign in enumerate(signs)]
    mood_first = TWO_SIGNS.replace("concept sign", "  cost 0\nconcept sign")
    kb = expert.train(mood_first, cases, time="day")
    stored = expert.loads(kb.to_bytes()).engine.training
    assert stored.latent_classes.risk_factor == kb.engine.training.latent_classes.risk_factor > 2
    assert stored.value_weights["ill"][1] > 2 * 0.5 / (32 / 400)


def test_a_network_that_is_right_earns_more_credibility_than_one_that_misleads():
    source = """
concept witness is one of no, yes
concept rumour is one of no, yes
concept guilty is one of no, yes
network by_witness concludes guilty from witness
  hidden none
  activation step
  layer [[1, 0], [0, 1]] thresholds [0.5, 0.5]
network by_rumour concludes guilty from rumour
  hidden none
  activation step
  layer [[1, 0], [0, 1]] thresholds [0.5, 0.5]
fusion court concludes guilty from by_witness, by_rumour
"""
    cases = [
        {"witness": truth, "rumour": rumour, "guilty": truth} for truth in ("no", "yes") for rumour in ("no", "yes")
    ]
    kb = expert.loads(source, cases * 25)
    credibility = kb.engine.training.credibilities["guilty"].by_network
    assert credibility["by_witness"] >= 0.85 and credibility["by_rumour"] <= 0.3
    assert kb.decide({"witness": "no", "rumour": "yes"})["guilty"].value == "no"
