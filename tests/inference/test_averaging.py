import pytest

import expert

DOUBLER = """
concepts:
  length: {type: number, range: [0, 100]}
  twice: {type: number}
networks:
  doubler: {inputs: [length], outputs: [twice], hidden: [], activation: linear,
    weights: [{matrix: [[2]], thresholds: [0]}]}
"""


@pytest.mark.parametrize(("length", "middle"), [("10 to 60", 35), ("<50", 25), (">= 50", 75)])
def test_a_network_is_averaged_over_just_the_numbers_that_an_answer_allows(length, middle):
    kb = expert.loads(DOUBLER, [{"length": each + 0.5} for each in range(100)])
    assert kb.decide({"length": length})["twice"].value / 2 == pytest.approx(middle, abs=4)
