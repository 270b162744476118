"""All the cases here are made up."""

import numpy as np
import pytest

import expert
from expert.cases.copies import count_copies, find_copies
from expert.cases.folds import Cases, folds, notes_on_copies

SOURCE = """
concepts: {id: {type: number}, x: {type: number}, y: {type: number}, z: {values: [a, b]}}
networks: {net: {inputs: [x, y], outputs: [z], learn: {method: delta, iterations: 1}}}
goals: [z]
"""
ORIGINALS = 40
PAIRS = np.tile(np.arange(ORIGINALS), 2)


def entered_twice():
    numbers = np.random.default_rng(0).random((ORIGINALS, 2)).round(6).tolist()
    return [{"id": row, "x": numbers[at][0], "y": numbers[at][1], "z": "ab"[at % 2]} for row, at in enumerate(PAIRS)]


def test_one_copy_is_found_among_many_columns():
    columns = np.random.default_rng(0).integers(3, size=(100, 500))
    columns[:, 77] = columns[:, 3]
    columns[:-1, 78] = columns[:-1, 4]
    columns[-1, 78] = columns[-1, 4] + 1
    originals = find_copies(list(columns), [np.zeros(500, int)])
    assert count_copies(originals) == 1
    assert originals[77] == 3


def test_chance_repeats_among_few_answers_are_not_copies():
    *answers, label = np.random.default_rng(0).integers(2, size=(11, 1000))
    assert find_copies(answers, [label]) is None


def test_typical_patterns_are_not_copies_even_where_a_value_has_several():
    patterns = np.random.default_rng(0).integers(2, size=(12, 6))
    pattern = np.arange(120) % 6
    assert find_copies(list(patterns[:, pattern]), [pattern // 2]) is None


@pytest.mark.parametrize(
    "more",
    [
        {},
        {"times": np.arange(80.0)},
        {"groups": np.arange(80) // 2},
        {"groups": np.arange(80), "times": np.arange(80.0)},
    ],
    ids=["alone", "times", "groups", "both"],
)
def test_no_fold_parts_copies(more):
    found = folds(np.ones((80, 1), bool), Cases({}, 80, copies=PAIRS, **more), 4, np.random.default_rng(0))
    assert len(found) >= 2
    for train, test in found:
        assert set(PAIRS[train]).isdisjoint(PAIRS[test])
        assert "groups" not in more or set(more["groups"][train]).isdisjoint(more["groups"][test])


def test_groups_stay_as_given_where_copies_would_join_them_all():
    cases = Cases({}, 80, groups=(np.arange(80) * 7 // 80), copies=PAIRS)
    assert len(folds(np.ones((80, 1), bool), cases, 4, np.random.default_rng(0))) == 4
    assert "link too many groups" in notes_on_copies(cases)[0]


def test_an_id_hides_no_copy_from_training_or_evaluating(caplog):
    kb = expert.loads(SOURCE, entered_twice())
    assert kb.warnings[0].startswith("40 cases are copies of others")
    caplog.clear()
    expert.evaluate(kb, entered_twice(), consultations=0, jobs=1, folds=2)
    assert "40 cases are copies of others" in caplog.text


def test_a_test_set_that_copies_training_cases_is_named(caplog):
    cases = entered_twice()
    expert.evaluate(expert.loads(SOURCE, cases[:30]), cases[:30], test=cases[60:], consultations=0)
    assert "holds 10 copies of training cases in 20 cases" in caplog.text


@pytest.mark.parametrize("time", [None, "id"])
def test_a_split_keeps_copies_on_one_side(time, caplog):
    train, test = ({case["x"] for case in part.to_dicts()} for part in expert.cases.split(entered_twice(), time=time))
    assert (len(train), len(test)) == (30, 10)
    assert train.isdisjoint(test)
    assert "40 cases are copies" in caplog.text
