"""Consultations on held-out cases: how many questions they ask, how honestly they stop, and how two peers compare."""

import math
import sys
import warnings
from multiprocessing import Pool

import numpy as np
import yaml
from common import (
    CLASS_TABLES,
    DIAGNOSIS_TABLES,
    NUMBER_TABLES,
    TABLES,
    fixed_split,
    folds,
    geometric_mean,
    header,
    read,
    row,
    shared,
    table,
)
from question_peers import NaiveBayes, PrunedTree
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

import expert
from expert.api.loading import parsed_source
from expert.authoring.evaluation.replay import replay
from expert.inference.sameness import same_cells, tolerance

WIDE = ("soybean", "dermatology", "mushroom", "splice")
SYMPTOM_TABLES = ("dxy", "mz4")
DEFAULT = 0.99
CERTAINTIES = [0, 0.4, 0.55, 0.65, 0.75, 0.83, 0.9, 0.95, DEFAULT]
CASES_A_FOLD = 300
CASES_AGAINST_PEERS = 1000  # about; a large table needs only its first folds for them
FOLD_SEED = 10  # the settings were worked out on other folds
LEAST_TIMES_GIVEN = 30  # for a value's agreement to count
HIGH_CONFIDENCE = 0.85
PROCEDURES = {  # after Turney, 1995; any other answer costs 1
    "blood": {"cost": 7, "gives": ["cholesterol", "fasting_sugar_over_120"]},
    "ECG": {"cost": 15, "gives": ["resting_ecg"]},
    "treadmill": {"cost": 87, "gives": ["max_heart_rate", "exercise_angina", "st_depression", "st_slope"]},
    "scan": {"cost": 103, "gives": ["thal"]},
    "angiography": {"cost": 101, "gives": ["major_vessels"]},
}


def splits(name):
    return [fixed_split(name)] if name in DIAGNOSIS_TABLES else list(folds(table(name), FOLD_SEED))


def document(name):
    """The drafted source. In a table of symptoms, one that was not recorded is `absent`."""
    frame = table(name)
    drafted = yaml.safe_load(expert.draft(frame, frame.columns[-1]))
    if name in SYMPTOM_TABLES:
        symptoms = list(frame.columns[:-1])
        drafted["concepts"] |= {each: {"values": ["yes", "no", "absent"], "blank": "absent"} for each in symptoms}
        drafted["networks"]["main"]["inputs"] = symptoms
    return drafted


def trained(drafted, train, seed=0):
    return expert.train(yaml.safe_dump(drafted, sort_keys=False, allow_unicode=True), train, seed=seed)


def replayed(kb, frame, certainties=(DEFAULT,), **how):
    """The consultations, the verdicts with all the answers, and the truth's cells."""
    goal, source = kb.goals[0], parsed_source(kb)
    cases = source.cases(source.table(frame))
    return replay(kb.engine, cases, goal, certainties, **how), kb.decide_many(frame)[goal], cases.columns[goal]


def some(frame, most):
    return frame.sample(min(len(frame), most), random_state=0)


def in_parallel(work, jobs):
    with Pool(2, threadpool_limits, (1,)) as pool:
        return pool.map(work, jobs, 1)


def _stops(name):
    drafted, parts, found = document(name), splits(name), []
    for train, test in parts:
        kb = trained(drafted, train)
        stops, full, truth = replayed(kb, some(test, 5 * CASES_A_FOLD // len(parts)))
        goal, verdicts = kb.concepts[kb.goals[0]], stops.verdicts[:, 0]
        same = same_cells(goal, verdicts, full.cells, tolerance(kb.engine, goal))
        found.append([stops.questions[:, 0], same, full.cells, verdicts == truth, stops.confidence[:, 0]])
    return len(kb.questions), np.hstack(found)


def stopping(names):
    names = names or [*TABLES, *CLASS_TABLES, "stroke", *DIAGNOSIS_TABLES, *NUMBER_TABLES]
    results = dict(zip(names, in_parallel(_stops, names)))
    header(
        *("table", "cases", "questions", "asked", "same as the full verdict %", "the worst value's %", "error %"),
        *("stated less right", f"above {HIGH_CONFIDENCE:.0%}"),
    )
    for name, (size, (asked, same, full, right, confidence)) in results.items():
        figures = [len(asked), size, f"{asked.mean():.1f}", f"{100 * same.mean():.1f}"]
        if name in NUMBER_TABLES:
            row(name, *figures, *[""] * 4)
            continue
        values, counts = np.unique(full, return_counts=True)
        by_value = [100 * same[full == each].mean() for each in values[counts >= LEAST_TIMES_GIVEN]]
        worst = f"{min(by_value):.1f}" if by_value else ""
        gaps = 100 * (confidence - right)
        high = f"{gaps[confidence > HIGH_CONFIDENCE].mean():+.1f}" if (confidence > HIGH_CONFIDENCE).any() else ""
        row(name, *figures, worst, f"{100 * (1 - right.mean()):.1f}", f"{gaps.mean():+.1f}", high)
    wide = [(results[name][1][0].mean(), results[name][0]) for name in WIDE if name in results]
    print("\nOn the wide tables: {:.1f} of {:.0f} questions.".format(*np.sum([(0, 0), *wide], axis=0)))


def _at(questions, curve):
    """The error at so many questions on average: as if each case were dealt at random to the two nearest settings."""
    return np.interp(questions, *np.array(sorted(map(tuple, curve))).T)


def _beside_peers(name):
    drafted, parts = document(name), splits(name)
    drafted["concepts"][drafted["networks"]["main"]["outputs"][0]]["watch"] = []  # the peers give only a verdict
    ours, bayes, tree = [], [], []
    for train, test in parts[: math.ceil(CASES_AGAINST_PEERS / len(parts[0][1]))]:
        test = some(test, CASES_AGAINST_PEERS)
        stops, _, truth = replayed(trained(drafted, train), test, CERTAINTIES)
        ours.append(np.column_stack([stops.questions.mean(0), (stops.verdicts != truth[:, None]).mean(0)]))
        bayes.append(NaiveBayes(train, blanks=name in SYMPTOM_TABLES).consult(test))
        tree.append(PrunedTree(train).consult(test))
    ours, bayes, (tree_asks, tree_error) = (np.mean(each, axis=0) for each in (ours, bayes, tree))
    we_ask, our_error = ours[-1]
    return tree_asks, tree_error, _at(tree_asks, ours), we_ask, _at(we_ask, bayes), our_error


def peers(names):
    names = names or [*TABLES, *CLASS_TABLES, "stroke", *DIAGNOSIS_TABLES]
    results = np.array(in_parallel(_beside_peers, names))
    header("table", "the tree asks", "its error %", "ours", "we ask", "naive Bayes's error %", "ours")
    for name, figures in zip(names, results * [1, 100, 100, 1, 100, 100]):
        row(name, *(f"{each:.1f}" for each in figures))
    theirs, ours = results[:, [1, 4]].round(4), results[:, [2, 5]].round(4)
    print(f"\nOf {len(names)} tables, ahead of both on {(ours < theirs).all(1).sum()}", end=" ")
    print(f"and behind one on {(ours > theirs).any(1).sum()}.")
    for who, own, other in zip(("the tree", "naive Bayes"), ours.T, theirs.T):
        both = (own > 0) & (other > 0)
        ratio = geometric_mean(own[both] / other[both])
        print(f"Errors: {ratio:.2f} of those of {who}; at worst {100 * (own - other).max():+.1f} points.")


def _stroke():
    found = []
    for train, test in splits("stroke"):
        stops, full, truth = replayed(trained(document("stroke"), train), test)
        found.append([truth, stops.probabilities[:, 0, 1], full.probabilities[:, 1], stops.questions[:, 0]])
    truth, at_stop, with_all, asked = np.hstack(found)
    areas = (roc_auc_score(truth, each) for each in (at_stop, with_all))
    return "stroke: AUC {:.3f} at the stop and {:.3f} with all answers; {:.1f} questions".format(*areas, asked.mean())


def _hypothyroid():
    found = []
    for train, test in splits("hypothyroid"):
        patients = test[test.iloc[:, -1].str.startswith("primary")].assign(TSH=np.nan)
        stops, full, truth = replayed(trained(document("hypothyroid"), train), patients)
        found.append([stops.verdicts[:, 0] == truth, full.cells == truth])
    at_stop, with_all = np.hstack(found)
    return f"primary hypothyroid with TSH withheld: {at_stop.sum()} of {len(at_stop)}; {with_all.sum()} by all the rest"


def _pathfinder():
    train, test = fixed_split("pathfinder")
    kb, bayes, errors = trained(document("pathfinder"), train), NaiveBayes(train), []
    for most in (3, 5, 8):
        stops, _, truth = replayed(kb, test, most=most)
        ours = np.mean(stops.verdicts[:, 0] != truth)
        errors.append(f"{ours:.1%} after {most} (naive Bayes {bayes.error_after(test, most):.1%})")
    return f"Pathfinder's error: {', '.join(errors)}"


def _symptoms(name):
    """Ten questions at most, after the symptoms that the patient first reported."""
    (train, test), reported = fixed_split(name), read(shared("diagnosis", f"{name}.test.explicit.csv")).iloc[:, :-1]
    found = []
    for seed in range(5):
        kb = trained(document(name), train, seed)
        for count, own in reported.notna().groupby(reported.notna().sum(axis=1)):
            given = {symptom: column.to_numpy() for symptom, column in own.items()}
            cases = test.loc[test.index[own.index]]
            stops, _, truth = replayed(kb, cases, most=count + 10, given=given)
            found.append([stops.verdicts[:, 0] == truth, stops.questions[:, 0]])
    right, asked = np.hstack(found).mean(1)
    return f"{name}: {right:.1%} right in {asked:.1f} questions"


def _heart():
    found = []
    for train, test in splits("heart_cleveland"):
        stops, full, truth = replayed(trained(document("heart_cleveland") | {"procedures": PROCEDURES}, train), test)
        found.append([stops.cost[:, 0], stops.verdicts[:, 0] != truth, full.cells != truth])
    return "heart_cleveland: it spends {:.0f} and errs in {:.1%}; {:.1%} with all".format(*np.hstack(found).mean(1))


def _hard_case(name):
    if name in SYMPTOM_TABLES:
        return _symptoms(name)
    return {"pathfinder": _pathfinder, "stroke": _stroke, "hypothyroid": _hypothyroid, "heart": _heart}[name]()


def hard(names):
    print(*in_parallel(_hard_case, names or ["mz4", "pathfinder", "stroke", "hypothyroid", "dxy", "heart"]), sep="\n")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = {"stopping": stopping, "peers": peers, "hard": hard}
    for part in sys.argv[1:2] or parts:
        parts[part](sys.argv[2:])
