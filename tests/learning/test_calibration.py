import numpy as np
import pytest

import expert
from expert.cases.folds import Cases
from expert.learning.calibration.risk import risk_factor
from tests.inference.handmade import SCREENING, screening, with_answer_model


@pytest.mark.parametrize(
    ("foretold", "real", "factor"),
    [
        (0.05, 0.05, pytest.approx(1, rel=0.15)),
        (0.05, 0.2, pytest.approx((0.2 * 147 + 4) / (0.05 * 147 + 4), rel=0.15)),
        (0.01, 1, 5),
        (0.1, 0, 0.7),
    ],
    ids=["as foretold", "more often", "at most 5", "at least 0.7"],
)
def test_the_risk_factor_is_the_ratio_of_real_changes_to_those_foretold(foretold, real, factor):
    # The sign is hidden in 200 of the 400 states. At 5%, six draws foretell no change in 200 × 0.95⁶ = 147 of those,
    # and only they count. The prior adds 4 changes to each side.
    engine = with_answer_model(screening(), {"sign": [foretold]}).engine
    signs = (np.arange(400) < real * 400).astype(engine.model.concepts["sign"].dtype)
    factors = [risk_factor(engine, Cases({"sign": signs}, 400), np.random.default_rng(seed)) for seed in range(25)]
    assert np.median(factors) == factor


def test_training_raises_the_risk_where_the_latest_cases_change_more_often():
    signs = ["yes" if day % (25 if day < 350 else 2) == 0 else "no" for day in range(400)]
    cases = [{"day": day, "sign": sign, "ill": sign} for day, sign in enumerate(signs)]
    kb = expert.train(SCREENING.format(more=""), cases, time="day")
    assert kb.engine.training.latent_classes.risk_factor > 2
    assert expert.loads(kb.to_bytes()).engine.training.latent_classes.risk_factor > 2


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
