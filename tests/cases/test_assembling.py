import itertools
import random
from collections import Counter

import numpy as np
import pytest

import expert
from expert import cases
from expert.cases.folds import Cases, folds


def table(seed, size=200):
    rng = random.Random(seed)
    return [
        {
            "id": number,
            "patient": f"p{rng.randrange(40)}",
            "day": rng.randrange(60),
            "drugs": [d for d, share in zip("abc", (0.5, 0.2, 0.1)) if rng.random() < share],
            "class": rng.choices("xyz", (5, 4, 1))[0],
        }
        for number in range(size)
    ]


def column(found, name):
    return [row[name] for row in found.to_dicts()]


@pytest.mark.parametrize("seed", range(20))
def test_a_split_loses_and_repeats_no_case_and_no_group_straddles_it(seed):
    rng = random.Random(seed)
    how = {
        "group": rng.choice(["patient", None]),
        "time": rng.choice(["day", None]),
        "goal": rng.choice(["class", "drugs", ["class", "drugs"]]),
    }
    train, test = cases.split(table(seed), test=rng.uniform(0.2, 0.5), seed=seed, **how)
    assert sorted(column(train, "id") + column(test, "id")) == list(range(200))
    assert not how["group"] or not set(column(train, "patient")) & set(column(test, "patient"))
    assert not how["time"] or how["group"] or max(column(train, "day")) < min(column(test, "day"))


@pytest.mark.parametrize("goal", ["class", "drugs"])
def test_a_split_gives_each_side_its_share_of_every_output(goal):
    for in_train, in_test in cases.stats(*cases.split(table(0), goal), goal)["outputs"][goal].values():
        assert in_test == pytest.approx((in_train + in_test) / 4, abs=1.5)


def test_folds_keep_groups_together_and_the_future_out():
    generator = np.random.default_rng(0)
    groups, times, outputs = (
        generator.integers(30, size=200),
        generator.random(200),
        np.eye(2, dtype=bool)[generator.integers(2, size=200)],
    )
    grouped, timed = (
        folds(outputs, Cases({}, 200, groups), 5, generator),
        folds(outputs, Cases({}, 200, None, times), 5, generator),
    )
    assert len(grouped) == len(timed) == 5
    assert not any(set(groups[train]) & set(groups[test]) for train, test in grouped)
    assert all(times[train].max() < times[test].min() for train, test in timed)


@pytest.mark.parametrize("seed", range(10))
def test_alternating_makes_runs_as_short_as_they_can_be(seed):
    order = cases.shuffle(table(seed, 61), seed, alternate=True)
    patterns = cases.patterns(order)
    most = max(Counter(patterns).values())
    assert sorted(column(order, "id")) == list(range(61))
    assert max(len(list(run)) for _, run in itertools.groupby(patterns)) <= (1 if most <= 31 else 3)


def test_shuffle_drop_and_move():
    five = table(0, 5)
    assert column(cases.shuffle(five, 1), "id") == column(cases.shuffle(five, 1), "id") != list(range(5))
    assert column(cases.drop(five, [1, 3]), "id") == [1, 3, 4] and column(cases.move(five, [4, 5], 2), "id") == [
        0,
        3,
        4,
        1,
        2,
    ]
    with pytest.raises(expert.ExpertError, match="no case 6"):
        cases.drop(five, [6])


def test_cleaning_says_what_it_took_out():
    rows = [("a", "x;y"), ("A ", "y; x"), ("b", "x"), ("b", "y"), ("c", "none"), ("d", ""), ("e", "x")]
    cleaning = cases.clean([{"id": number, "in": a, "out": b} for number, (a, b) in enumerate(rows)], ignore=["id"])
    assert cleaning.to_dict() == {"kept": 2, "duplicates": [2], "contradictions": [3, 4], "inactive": [5, 6]}


def test_a_record_is_labelled_by_its_units_next_failure_unless_its_window_is_open():
    days = [("A", 1, ""), ("A", 5, ""), ("A", 17, ""), ("A", 20, "yes"), ("A", 30, "no"), ("B", 1, ""), ("B", 19, "")]
    log = [{"unit": unit, "date": f"2024-01-{day:02}", "failed": failed} for unit, day, failed in days]
    labels = column(cases.label(log, unit="unit", time="date", failure="failed", windows=[3, 15]), "window")
    assert labels == ["C", "B", "A", None, None, "C", None]
