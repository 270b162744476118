"""The own recipe beside scikit-learn's classifiers at their defaults: error, calibration and seconds a fit."""

import sys
import time
import warnings
from multiprocessing import Pool

import numpy as np
from common import TABLES, calibration_error, folds, geometric_mean, header, pipeline, row, table, unseen_tables
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

import expert

PEERS = {
    "MLP": MLPClassifier,
    "forest": RandomForestClassifier,
    "boosting": HistGradientBoostingClassifier,
    "logistic": LogisticRegression,
}
SEEDS = range(20, 25)  # the recipe was worked out on other folds than these


def measure(job):
    name, frame, peers = job
    warnings.simplefilter("ignore")
    threadpool_limits(1)
    goal = frame.columns[-1]
    source = expert.draft(frame, goal)
    errors, seconds = ({who: [] for who in ("expert", *peers)} for _ in range(2))
    whole, half = [], []
    for seed in SEEDS if len(frame) <= 1000 else SEEDS[:1]:
        for train, test in folds(frame, seed):
            start = time.perf_counter()
            kb = expert.loads(source, train)
            seconds["expert"].append(time.perf_counter() - start)
            hidden = test.mask(np.random.default_rng(seed).random(test.shape) < 0.5)
            for found, cases in ((whole, test), (half, hidden)):
                verdicts = kb.decide_many(cases)[goal]
                found.append([verdicts.confidence, verdicts.value == test[goal].astype(str).to_numpy()])
            errors["expert"].append(1 - whole[-1][1].mean())
            for who in peers:
                start = time.perf_counter()
                try:
                    model = pipeline(PEERS[who](random_state=0)).fit(train.iloc[:, :-1], train[goal])
                except ValueError:  # boosting refuses a class of one case, so it is judged on the other folds
                    continue
                seconds[who].append(time.perf_counter() - start)
                errors[who].append(1 - model.score(test.iloc[:, :-1], test[goal]))
    calibration = [calibration_error(*np.hstack(found)) for found in (whole, half)]
    return (
        name,
        {who: 100 * np.mean(each) for who, each in errors.items()},
        calibration,
        {who: np.mean(each) for who, each in seconds.items()},
    )


def report(frames, peers):
    header("table", "error %", *peers, "calibration error", "half unknown", "seconds", *["MLP seconds"] * bool(peers))
    with Pool(2) as pool:
        results = pool.map(measure, [(name, frame, peers) for name, frame in frames.items()], 1)
    for name, errors, calibration, seconds in results:
        times = [f"{seconds[who]:.2f}" for who in ("expert", "MLP") if who in seconds]
        row(name, *(f"{each:.2f}" for each in errors.values()), *(f"{each:.3f}" for each in calibration), *times)
    means = {who: np.mean([errors[who] for _, errors, _, _ in results]) for who in ("expert", *peers)}
    row("mean", *(f"{each:.2f}" for each in means.values()))
    if peers:
        behind = max(errors["expert"] - min(errors[who] for who in peers) for _, errors, _, _ in results)
        slower = geometric_mean([seconds["expert"] / seconds["MLP"] for *_, seconds in results])
        print(f"\nMean error: {means['expert'] / min(means[who] for who in peers):.3f} of the best peer's.")
        print(f"At worst {behind:.2f} points behind a table's best peer. Time: {slower:.2f} of an MLP's.")


if __name__ == "__main__":
    peers = [] if "--alone" in sys.argv else list(PEERS)
    report({name: table(name) for name in TABLES}, peers)
    report(unseen_tables(), peers)
