import numpy as np
import pytest

import expert
from expert.api.loading import parsed_source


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


POLICY = """
goals decision
concept size is a number
concept risk is one of low, high
concept aside is one of p, q
concept decision is one of go, stop
  otherwise go
network main concludes risk from size
network other concludes aside from size
rule cut: if {} then decision is stop
"""
SIZES = [{"size": size, "risk": "high" if size >= 30 else "low", "aside": "pq"[size % 2]} for size in range(60)]


@pytest.mark.parametrize("condition", ["chance(risk is high) > 0.4", "risk is high"])
def test_a_goal_with_no_column_is_measured_by_the_network_behind_it(tmp_path, condition):
    (tmp_path / "k.kb").write_text(POLICY.format(condition))
    evaluation = expert.evaluate(tmp_path / "k.kb", SIZES, folds=2, consultations=2)
    assert list(evaluation.goals) == ["risk"]
    assert evaluation["risk"]["score"] > 0.9
    assert evaluation["risk"]["cases"] == len(SIZES)


def test_a_goal_with_a_column_is_measured_alone_and_with_no_column_at_all_nothing_is():
    kb = expert.loads(POLICY.format("chance(risk is high) > 0.4"), SIZES)
    decided = [case | {"decision": "stop" if case["risk"] == "high" else "go"} for case in SIZES]
    assert list(expert.evaluate(kb, test=decided, consultations=0).goals) == ["decision"]
    assert list(expert.evaluate(kb, test=SIZES, consultations=0).goals) == ["risk"]
    with pytest.raises(expert.ExpertError, match="no case has a value for `decision` or `risk`"):
        expert.evaluate(kb, test=[{"size": 1, "aside": "p"}])
