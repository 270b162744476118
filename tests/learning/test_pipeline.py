import numpy as np
import pytest

import expert


def test_a_fusion_trains_where_a_required_answer_reaches_a_network_only_through_a_band():
    source = """
concept depth is a number
  required
concept zone is a band of depth
  band shallow under 30
  band deep beyond
concept murky is one of no, yes
concept catch is one of perch, cod
network by_zone concludes catch from zone
  hidden none
network by_water concludes catch from murky
  hidden none
fusion both concludes catch from by_zone, by_water
"""
    cases = [{"depth": n, "murky": ["no", "yes"][n % 2], "catch": "perch" if n < 30 else "cod"} for n in range(60)]
    kb = expert.loads(source, cases)
    assert [kb.decide({"depth": depth, "murky": "no"})["catch"].value for depth in (5, 55)] == ["perch", "cod"]
    assert kb.consult({"murky": "no"}).question.concept == "depth"


def test_a_network_learns_from_the_record_of_a_concluded_input_and_not_from_its_rule():
    source = """
concept frost is one of no, yes
concept icy is one of no, yes
  otherwise no
concept late is one of no, yes
rule freezing: if frost is yes then icy is yes
network delays concludes late from icy
  hidden none
"""
    # By the rule, no road in these cases was icy.
    kb = expert.loads(source, [{"frost": "no", "icy": each, "late": each} for each in ["no", "yes"] * 30])
    assert [kb.decide({"frost": each})["late"].value for each in ("no", "yes")] == ["no", "yes"]
    assert kb.engine.training.reports["delays"].held_out == {"late": 1}


def test_a_network_that_learns_its_cases_by_heart_is_scored_on_those_that_it_has_not_seen():
    names = [f"n{place}" for place in range(40)]
    source = f"""
concept name is one of {", ".join(names)}
concept toss is one of heads, tails
concept wins is one of no, yes
  otherwise no
network memory concludes toss from name
  hidden none
  learn by perceptron with iterations = 10
rule bet: if toss is heads then wins is yes
"""
    tosses = np.random.default_rng(0).permutation(["heads", "tails"] * 20).tolist()
    cases = [{"name": name, "toss": toss} for name, toss in zip(names, tosses)]
    kb = expert.loads(source, cases)
    assert [kb.decide({"name": name})["toss"].value for name in names] == tosses
    assert kb.engine.training.reports["memory"].held_out["toss"] < 0.75


def test_a_theory_beside_a_number_output_is_refused():
    source = """
    concepts: {a: {values: [x, y]}, b: {values: [p, q]}, n: {type: number}}
    networks: {m: {inputs: [a], outputs: [b, n], theory: [if a is x then b is p]}}
    """
    with pytest.raises(expert.ExpertError, match="`n` is a number"):
        expert.loads(source)
