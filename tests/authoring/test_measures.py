import inspect
import json
import warnings

import numpy as np
import pytest

import expert
from expert.api.loading import parsed_source
from expert.authoring import metrics
from expert.authoring.evaluation.relaying import relayed
from expert.authoring.workers import Workers
from expert.knowledge.concepts import Value, Word
from expert.shell.report.consultations import DEFAULT_CERTAINTY
from expert.shell.report.figures import figures

SCREENING = """
concepts:
  sign: {values: [y, n], cost: 4}
  ill: {values: [n, y], otherwise: n, mistakes: {n: {y: 10}}}
rules:
  r: if sign is y then ill is y
"""
PATIENTS = [
    *[{"sign": "n", "ill": "n", "ward": "east"}] * 80,
    *[{"sign": "n", "ill": "y", "ward": "west"}] * 10,
    *[{"sign": "y", "ill": "y", "ward": "west"}] * 8,
    *[{"sign": "y", "ill": "n", "ward": "west"}] * 2,
]
SUM = """
concepts:
  large: {type: number}
  small: {type: number}
  total: {type: number%s}
networks:
  main: {inputs: [large, small], outputs: [total]}
"""
SUMS = [{"large": at % 4 * 30, "small": at % 3, "total": at % 4 * 30 + at % 3} for at in range(48)]


def shown(measures):
    """By title, each table's rows as mappings."""
    return {each.title: [dict(zip(each.header, row)) for row in each.rows] for each in figures(measures)}


@pytest.mark.parametrize("size", [2, 4])
def test_auc_is_scikit_learns_with_ties_and_weights(size):
    roc_auc_score = pytest.importorskip("sklearn.metrics").roc_auc_score
    random = np.random.default_rng(0)
    truth, weights = random.integers(size, size=200), random.random(200)
    counts = random.integers(1, 4, (200, size)) + np.eye(size)[truth]
    chances = counts / counts.sum(1, keepdims=True)
    found = metrics.auc(Word("goal", tuple(map(Value, "abcd"[:size]))), chances, truth, weights)
    expected = [roc_auc_score(truth == at, chances[:, at], sample_weight=weights) for at in range(size)]
    assert list(found["values"].values()) == pytest.approx(expected)
    assert found["overall"] == pytest.approx(np.mean(expected))


def test_auc_leaves_out_what_has_no_probabilities_no_truth_or_no_cases():
    goal, truth, weights = Word("goal", tuple(map(Value, "abc"))), np.array([0, 1, 1, -1]), np.ones(4)
    chances = np.array([[0.8, 0.1, 0.1], [0.1, 0.8, 0.1], [np.nan] * 3, [0.9, 0.1, 0]])
    assert metrics.auc(goal, chances, truth, weights) == {
        "cases": 2,
        "overall": 1,
        "values": {"a": 1, "b": 1, "c": None},
    }
    assert metrics.auc(goal, np.full((4, 3), np.nan), truth, weights) is None


def test_no_verdict_costs_as_much_as_the_dearest_mistake():
    goal = Word("goal", tuple(map(Value, "ab")), mistakes={(0, 1): 10})
    costs = metrics.mistake_costs(goal, np.array([0, 1, 1, -1, 0]), np.array([1, 0, 1, 1, -1]))
    assert costs.tolist() == pytest.approx([10, 1, 0, 10, np.nan], nan_ok=True)


def test_costs_and_rates_are_as_worked_by_hand_though_the_sample_is_uneven():
    evaluation = expert.evaluate(expert.loads(SCREENING), test=PATIENTS, by="ward", consultations=12)
    found = json.loads(json.dumps(evaluation.to_dict(), allow_nan=False))["goals"]["ill"]
    assert found["mistake_cost"] == pytest.approx(1.02)
    assert found["baseline_costs"] == pytest.approx({"majority": 1.8, "cheapest": 0.82})
    assert found["by"]["east"]["verdicts"] == {"n": 1, "y": 0}
    assert found["by"]["west"]["verdicts"] == {"n": 0.5, "y": 0.5}

    stop = found["consultations"][-1]
    assert stop["agreement"] == {"n": {"cases": 8, "share": 1}, "y": {"cases": 4, "share": 1}}
    assert (stop["cost"], stop["score"], stop["mistake_cost"]) == pytest.approx((4, 0.88, 1.02))
    assert stop["confidence"] == pytest.approx({"stated": 1, "right": 0.88})
    assert stop["auc"]["overall"] == pytest.approx(found["auc"]["overall"]) == (8 / 18 + 80 / 82) / 2

    tables = shown(found)
    assert tables["Cost of mistakes"][1] == {"": "the majority guess", "mean for a case": "1.8"}
    assert tables["Rate of each verdict, by subgroup"][1]["said y"] == "50.0%"
    assert tables["Consultations replayed on 12 cases"][-1]["their cost"] == "4"


def test_the_worst_value_is_named_and_no_cost_is_shown_that_was_not_given(bundled):
    table = parsed_source("city-medical").table()
    found = expert.evaluate(bundled("city-medical"), test=table, consultations=20)["capacity"]
    hasty = found["consultations"][0]
    hasty["agreement"]["g"] = {"cases": 4, "share": 0.0}
    assert all(each["cases"] for each in hasty["agreement"].values())
    assert hasty["cost"] is hasty["mistake_cost"] is found["mistake_cost"] is None
    tables = shown(found)
    assert tables["Consultations replayed on 20 cases"][0]["for the worst value"] == "0.0% (`g`, 4 cases)"
    assert "cost" not in str(tables).lower()


def test_agreement_is_of_the_cases_that_the_full_verdict_gives_a_value():
    goal = Word("goal", tuple(map(Value, "abc")))
    found = metrics.agreement(goal, np.array([0, 0, 1, 2]), np.array([0, 1, 1, -1]), np.array([9, 1, 3, 1]))
    assert list(found.values()) == [{"cases": 1, "share": 1}, {"cases": 2, "share": 0.75}, {"cases": 0, "share": None}]


def test_the_values_are_shown_at_the_certainty_that_consulting_defaults_to():
    assert inspect.signature(expert.KnowledgeBase.consult).parameters["certainty"].default == DEFAULT_CERTAINTY


def test_a_trained_file_counts_a_number_within_its_default_tolerance_as_the_same():
    kb = expert.loads(expert.loads(SUM % "", SUMS).to_bytes())
    test = [case | {"total": case["total"] + 20 * (at % 4 == 0)} for at, case in enumerate(SUMS)]
    found = expert.evaluate(kb, test=test, consultations=len(SUMS))["total"]
    assert found["tolerance"] == pytest.approx(92 * 0.075, rel=0.05)  # the stored amounts are rounded
    assert found["within_tolerance"] == 0.75
    hasty = found["consultations"][0]
    assert (hasty["questions"], hasty["same_as_full"]) == (1, 1)
    assert hasty["score"] != found["score"]
    assert found["auc"] is hasty["auc"] is hasty["confidence"] is None
    assert shown(found)["Where the consultations stop"][-1]["within tolerance"] == "75.0%"


def test_cross_validation_counts_a_number_within_the_authors_tolerance_as_the_same(tmp_path):
    (tmp_path / "k.yaml").write_text(SUM % ", tolerance: 500")
    found = expert.evaluate(tmp_path / "k.yaml", SUMS, folds=2, by="small", consultations=4)["total"]
    corrupted = found["faults"]["corrupted"][-1]
    assert corrupted["score"] > 5
    assert corrupted["same_as_full"] == corrupted["within_tolerance"] == found["by"]["0"]["within_tolerance"] == 1
    assert shown(found)["The same verdict in spite of faults"][1]["50%"] == "100.0%"


class Elsewhere(Workers):
    """As in another process, the caller gets the results and hears nothing else."""

    def map(self, title, work, tasks):
        with warnings.catch_warnings(record=True):
            return [work(*task) for task in tasks]


def test_a_warning_in_a_worker_reaches_the_caller():
    with pytest.warns(UserWarning) as caught:
        list(relayed(Elsewhere(), "warning", warnings.warn, [("one",), ("two",)]))
    assert [str(each.message) for each in caught] == ["one", "two"]
