"""The own recipe beside CatBoost at its defaults, on tables that are mostly numbers. Each fit has one thread."""

import logging
import time
import warnings
from multiprocessing import Pool

import numpy as np
from catboost import CatBoostClassifier, CatBoostRegressor
from common import CLASS_TABLES, NUMBER_TABLES, folds, geometric_mean, header, row, table
from threadpoolctl import threadpool_limits

import expert

# A third of each kind, drawn at random before the recipe for numbers was worked out.
SET_ASIDE = ("bupa", "vehicle2", "wdbc", "autoMPG6", "compactiv")
FOLD_SEED = 20  # the recipe was worked out on other folds


def fit_expert(source, train):
    start = time.perf_counter()
    return expert.loads(source, train), time.perf_counter() - start


def fit_catboost(train, test, is_amount):
    """Words are its own categorical features, and a blank word is a value."""
    words = list(train.iloc[:, :-1].select_dtypes(exclude="number"))
    train, test = (each.fillna(dict.fromkeys(words, "?")) for each in (train, test))
    kind = CatBoostRegressor if is_amount else CatBoostClassifier
    model, start = kind(thread_count=1, cat_features=words, verbose=0, allow_writing_files=False), time.perf_counter()
    model.fit(train.iloc[:, :-1], train.iloc[:, -1])
    seconds = time.perf_counter() - start
    return model.predict(test.iloc[:, :-1]).ravel(), seconds


def inside(verdicts, truth):
    return (verdicts.interval[:, 0] <= truth) & (truth <= verdicts.interval[:, 1])


def measure(name):
    """Our error and CatBoost's, the seconds of each, and the truths inside our intervals with all answers and half."""
    frame, is_amount = table(name), name in NUMBER_TABLES
    goal, source = frame.columns[-1], expert.draft(frame, frame.columns[-1])
    errors, seconds, covered = [], [], []
    for train, test in folds(frame, FOLD_SEED):
        (kb, ours), (predicted, theirs) = fit_expert(source, train), fit_catboost(train, test, is_amount)
        verdicts, truth = kb.decide_many(test)[goal], test[goal].to_numpy()
        errors.append([(each - truth) ** 2 if is_amount else each != truth for each in (verdicts.value, predicted)])
        seconds.append([ours, theirs])
        if is_amount:
            half = test.mask(np.random.default_rng(0).random(test.shape) < 0.5)
            covered.append([inside(verdicts, truth), inside(kb.decide_many(half)[goal], truth)])
    mean = np.hstack(errors).astype(float).mean(1)
    return np.sqrt(mean) if is_amount else 100 * mean, np.mean(seconds, 0), np.hstack(covered or [[[], []]])


def ratio(pairs):
    return geometric_mean([ours / theirs for ours, theirs in pairs])


def accuracy(pool):
    names = [*CLASS_TABLES, *NUMBER_TABLES]
    results = dict(zip(names, pool.map(measure, names, 1)))
    header("table", "error", "CatBoost's", "ratio", "seconds", "CatBoost's", "inside the interval %", "half unknown")
    for name, (errors, seconds, covered) in results.items():
        coverage = [f"{100 * each.mean():.1f}" if len(each) else "" for each in covered]
        figures = [*(f"{each:.4g}" for each in errors), f"{ratio([errors]):.2f}", *(f"{each:.1f}" for each in seconds)]
        row(f"{name} (set aside)" if name in SET_ASIDE else name, *figures, *coverage)
    header("over CatBoost's, geometric mean", "classes", "numbers", "seconds")
    for title, chosen in {"all": names, "set aside": SET_ASIDE}.items():
        kinds = ([name for name in kind if name in chosen] for kind in (CLASS_TABLES, NUMBER_TABLES))
        errors = (ratio(results[name][0] for name in kind) for kind in kinds)
        row(title, *(f"{each:.2f}" for each in (*errors, ratio(results[name][1] for name in chosen))))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    with Pool(2, threadpool_limits, (1,)) as workers:
        accuracy(workers)
