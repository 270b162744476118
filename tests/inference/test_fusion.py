import pytest

import expert


def test_evidence_against_a_value_takes_from_the_evidence_for_it():
    kb = expert.loads("""
concept cloudy is one of no, yes
concept dry is one of no, yes
concept weather is one of rain, fair
rule clouds: if cloudy is yes then weather is rain with 0.6
rule air: if dry is yes then weather is not rain with 0.5
""")
    verdict = kb.decide({"cloudy": "yes", "dry": "yes"})["weather"]
    assert verdict.conflict == pytest.approx(0.6 * 0.5)
    assert verdict.belief == pytest.approx({"rain": 0.6 * 0.5 / 0.7, "fair": 0.4 * 0.5 / 0.7})


def test_each_network_is_discounted_by_its_credibility():
    kb = expert.loads("""
concepts:
  gauge: {values: [low, high]}
  float: {values: [low, high]}
  level: {values: [low, high]}
networks:
  by_gauge: {inputs: [gauge], outputs: [level], hidden: [], activation: step, weights: &same [
    {matrix: [[1, 0], [0, 1]], thresholds: [0.5, 0.5]}]}
  by_float: {inputs: [float], outputs: [level], hidden: [], activation: step, weights: *same}
fusions:
  both: {concludes: level, sources: {by_gauge: 0.8, by_float: 0.5}}
""")
    verdict = kb.decide({"gauge": "low", "float": "high"})["level"]
    assert (verdict.value, verdict.conflict) == ("low", pytest.approx(0.8 * 0.5))
    assert verdict.belief == pytest.approx({"low": 0.8 * 0.5 / 0.6, "high": 0.2 * 0.5 / 0.6})
