"""Knowledge first: profiles alone, refined by cases, and retrained from a journal of their own consultations."""

import logging
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from common import fixed_split, folds, header, read, records, row, shared, table
from questions import in_parallel, replayed, trained

import expert

WORDS = {"never": 0.01, "rarely": 0.08, "sometimes": 0.3, "often": 0.6, "usually": 0.85, "always": 0.99}
SIZES = (1, 10, 100, 1000)
DRAWS = 5
WRONG_SHARE = 0.2
ROUNDS, CONSULTATIONS = 5, 200


def derived(frame):
    """Each value's frequencies, rounded to the nearest word."""
    goal = frame.iloc[:, -1]
    shares = pd.get_dummies(frame.iloc[:, :-1], prefix_sep="=").groupby(goal).mean()
    nearest = abs(shares.to_numpy()[..., None] - np.array(list(WORDS.values()))).argmin(-1)
    words = pd.DataFrame(np.array(list(WORDS))[nearest], shares.index, shares.columns)
    words.insert(0, "share", goal.value_counts(normalize=True).round(3))
    return words.reset_index()


def field(name):
    """Its profiles, the cases to draw from, and the test cases."""
    if name == "car":
        train, test = next(folds(table(name)))
        return derived(train), train, test
    return read(shared("diagnosis", f"{name}.profiles.csv")), *fixed_split(name)


def with_wrong_cells(profiles, random):
    cells = profiles.iloc[:, 2:]
    wrong = cells.mask(random.random(cells.shape) < WRONG_SHARE, random.choice(list(WORDS), cells.shape))
    return pd.concat([profiles.iloc[:, :2], wrong], axis=1)


def drafted(profiles):
    return yaml.safe_load(expert.draft(profiles, profiles=True))


def error(kb, test):
    goal = kb.goals[0]
    return 100 * np.mean(kb.decide_many(test)[goal].value != test[goal].to_numpy())


def alone():
    profiles, _, test = field("pathfinder")
    kb = trained(drafted(profiles), None)
    stops, _, truth = replayed(kb, test, most=5)
    after_five = 100 * np.mean(stops.verdicts[:, 0] != truth)
    print(f"Pathfinder with no cases: {error(kb, test):.1f}% with all answers, {after_five:.1f}% after five questions.")


def _one_draw(job):
    """(sizes, 2): the errors of the profiles with the cases, and of the cases alone. Then with wrong cells."""
    name, draw = job
    profiles, train, test = field(name)
    with_profiles, without = drafted(profiles), drafted(profiles)
    for network in without["networks"].values():
        del network["profiles"]
    samples = [train.sample(size, random_state=draw) for size in SIZES]
    errors = [[error(trained(each, cases), test) for each in (with_profiles, without)] for cases in samples]
    wrong = drafted(with_wrong_cells(profiles, np.random.default_rng(draw)))
    return [*errors, [error(trained(wrong, cases), test) for cases in (None, samples[-1])]]


def refined():
    sizes = (f"{size:,}: with profiles / cases alone" for size in SIZES)
    header("error %", "profiles alone", *sizes, f"a fifth wrong: alone / with {SIZES[-1]:,}")
    for name in ("child", "car", "pathfinder"):
        profiles, _, test = field(name)
        means = np.mean(in_parallel(_one_draw, [(name, draw) for draw in range(DRAWS)]), axis=0)
        row(name, f"{error(trained(drafted(profiles), None), test):.1f}", *(f"{a:.1f} / {b:.1f}" for a, b in means))


def _rounds(draw):
    """The error at first, and after each round of consultations."""
    profiles, train, test = field("car")
    source = drafted(profiles)
    kb, goal = trained(source, None), test.columns[-1]
    errors = [error(kb, test)]
    with tempfile.TemporaryDirectory() as folder:
        kept = expert.Journal(path := Path(folder, "advice.db"))
        for number in range(ROUNDS):
            for case in records(train.sample(CONSULTATIONS, random_state=draw * ROUNDS + number)):
                told = {}
                while question := kb.consult(told).question:
                    told[question.concept] = case[question.concept]
                kept.outcome(kept.record(kb, told), {goal: case[goal]})
            kb = trained(source, path)
            errors.append(error(kb, test))
    return errors


def journal():
    errors = np.array(in_parallel(_rounds, range(DRAWS)))
    header("car, error %", *(f"after {CONSULTATIONS * number:,}" for number in range(ROUNDS + 1)))
    for title, figures in {"mean": errors.mean(0), "the worst draw": errors[errors[:, -1].argmax()]}.items():
        row(title, *(f"{each:.1f}" for each in figures))


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    parts = {"alone": alone, "refined": refined, "journal": journal}
    for part in sys.argv[1:] or parts:
        parts[part]()
