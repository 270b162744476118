"""Consultations on held-out cases: how many questions they ask, how honestly they stop, and how a tree compares."""

import sys
import warnings
from multiprocessing import Pool

import numpy as np
from common import TABLES, folds, geometric_mean, header, pipeline, row, table
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

import expert
from expert.api.loading import parsed_source
from expert.authoring.evaluation.replay import replay

AGAINST_TREE = ("soybean", "dermatology", "car", "splice", "heart_cleveland")
WIDE = ("soybean", "dermatology", "mushroom", "splice")
CERTAINTIES = [0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.88, 0.9, 0.92, 0.94, 0.95, 0.96, 0.97, 0.98, 0.99]
CASES_A_FOLD = 300


def tree_on(train, test):
    """The distinct concepts on each case's path through a CART tree, and its errors."""
    model = pipeline(DecisionTreeClassifier(random_state=0)).fit(train.iloc[:, :-1], train.iloc[:, -1])
    (_, words, names), (_, _, numbers) = model[0].transformers_[:2]
    concept_of = [name for name, values in zip(names, words[-1].categories_ if names else []) for _ in values] + numbers

    def questions(frame):
        paths, tests = model[-1].decision_path(model[0].transform(frame.iloc[:, :-1])), model[-1].tree_.feature
        return np.mean([len({concept_of[tests[node]] for node in path.indices if tests[node] >= 0}) for path in paths])

    return questions(train), questions(test), 1 - model.score(test.iloc[:, :-1], test.iloc[:, -1])


def replayed(kb, frame, certainties):
    """For each certainty: the questions asked, the share of verdicts equal to the full one, and the error."""
    goal, source = kb.goals[0], parsed_source(kb)
    cases = source.cases(source.table(frame))
    asked, verdicts = replay(kb.engine, cases, goal, certainties)
    full, truth = kb.decide_many(frame)[goal].cells[:, None], cases.columns[goal][:, None]
    return np.array([asked.mean(0), (verdicts == full).mean(0), (verdicts != truth).mean(0)])


def measure(job):
    name, fold = job
    warnings.simplefilter("ignore")
    threadpool_limits(1)
    frame = table(name)
    train, test = list(folds(frame, 10))[fold]
    test = test.sample(min(len(test), CASES_A_FOLD), random_state=0)
    kb = expert.loads(expert.draft(frame, frame.columns[-1]), train)
    if name not in AGAINST_TREE:
        return len(test), len(kb.questions), *replayed(kb, test, [0.99])[:, 0]
    budget, tree_questions, tree_error = tree_on(train, test)
    within = replayed(kb, train.sample(min(len(train), CASES_A_FOLD), random_state=0), CERTAINTIES)[0] <= budget
    results = replayed(kb, test, CERTAINTIES)
    questions, _, error = results[:, max(within.sum() - 1, 0)]  # the certainty is chosen on training cases
    return len(test), len(kb.questions), *results[:, -1], questions, error, tree_questions, tree_error


if __name__ == "__main__":
    names = sys.argv[1:] or TABLES
    with Pool(2) as pool:
        results = {name: np.array(pool.map(measure, [(name, fold) for fold in range(5)], 1)) for name in names}
    means = {name: np.average(each, 0, each[:, 0]) for name, each in results.items()}
    header("table", "cases", "questions", "asked at 0.99", "equal to the full verdict %", "error %")
    for name, (_, size, asked, equal, error, *_) in means.items():
        row(
            name,
            int(results[name][:, 0].sum()),
            round(size),
            f"{asked:.1f}",
            f"{100 * equal:.1f}",
            f"{100 * error:.1f}",
        )
    wide = [means[name] for name in WIDE if name in means]
    print(
        f"\nOn the wide tables: {sum(each[2] for each in wide):.1f} of {sum(each[1] for each in wide):.0f} questions."
    )
    header("table", "asked", "error %", "the tree asks", "its error %")
    against = {name: means[name][5:] for name in AGAINST_TREE if name in means}
    for name, (asked, error, tree_asked, tree_error) in against.items():
        row(name, f"{asked:.2f}", f"{100 * error:.1f}", f"{tree_asked:.2f}", f"{100 * tree_error:.1f}")
    ratios = [geometric_mean([each[at] / each[at + 2] for each in against.values()]) for at in (0, 1)]
    print(f"\nGeometric means: {ratios[0]:.2f} of the tree's questions, {ratios[1]:.2f} of its errors.")
