"""Training on equal work, beside scikit-learn and Weka."""

import itertools
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import header, made_up, pipeline, row, seconds, source_for, table
from sklearn.neural_network import MLPClassifier

import expert

WEKA = Path("/usr/share/java/weka.jar")  # where Debian's `weka` puts it


def adam():
    header("seconds, 100 hidden nodes, 100 epochs", "scikit-learn", "expert", "times as fast", "its accuracy", "ours")
    for name, frame in {
        **{name: table(name) for name in ("car", "soybean", "credit_g", "splice")},
        "made up": made_up(15, 10_000),
    }.items():
        adam_on(name, frame)


def adam_on(name, frame):
    numbers = frame.select_dtypes("number")
    frame = frame.assign(**(numbers - numbers.mean()) / numbers.std())  # plain Adam takes numbers as they are
    model = pipeline(MLPClassifier((100,), alpha=0, max_iter=100, n_iter_no_change=100))
    source, goal = (
        source_for(frame, hidden=[100], learn={"method": "adam", "rate": 0.001, "epochs": 100, "batch": 200}),
        frame.columns[-1],
    )
    peer, own = (
        seconds(lambda: model.fit(frame.iloc[:, :-1], frame[goal]), 3),
        seconds(lambda: expert.loads(source, frame), 3),
    )
    right = (expert.loads(source, frame).decide_many(frame)[goal].value == frame[goal]).mean()
    row(
        name,
        f"{peer:.2f}",
        f"{own:.2f}",
        f"{peer / own:.1f}",
        f"{model.score(frame.iloc[:, :-1], frame[goal]):.3f}",
        f"{right:.3f}",
    )


def sweep():
    """27 settings, 500 passes case by case, on both cores. Each side trains on the same 53% of soybean."""
    if not (WEKA.exists() and shutil.which("java")):
        print("Weka is not installed.")
        return
    frame, grid = table("soybean"), {"rates": (0.1, 0.2, 0.3), "momenta": (0.1, 0.2, 0.4), "hidden": (4, 16, 51)}
    kb = expert.loads(source_for(frame, learn={"method": "backprop", "iterations": 1}), frame)
    own = seconds(lambda: expert.tune(kb, frame, **grid, iterations=500, folds=1, jobs=2))
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        arff = Path(folder, "cases.arff")
        attributes = "".join(f"@attribute {name} {{{','.join(frame[name].dropna().unique())}}}\n" for name in frame)
        arff.write_text(
            f"@relation r\n{attributes}@data\n"
            + frame.sample(frac=0.8 * 2 / 3, random_state=0).to_csv(header=False, index=False, na_rep="?")
        )
        start = [
            "java",
            "-cp",
            WEKA,
            "weka.classifiers.functions.MultilayerPerceptron",
            "-t",
            arff,
            "-no-cv",
            "-N",
            500,
        ]
        commands = [
            list(map(str, [*start, "-L", rate, "-M", momentum, "-H", hidden]))
            for rate, momentum, hidden in itertools.product(*grid.values())
        ]
        peer = seconds(
            lambda: list(pool.map(lambda command: subprocess.run(command, check=True, capture_output=True), commands))
        )
    header("seconds", "Weka", "expert, with a last test of the winner", "times as fast")
    row("27 settings on soybean", f"{peer:.0f}", f"{own:.0f}", f"{peer / own:.1f}")
