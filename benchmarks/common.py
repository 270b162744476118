"""What the benchmarks share: the public tables, their folds, the scikit-learn peers and a timer."""

import os
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from sklearn import datasets
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import expert

TABLES = [
    "soybean",
    "dermatology",
    "car",
    "nursery",
    "mushroom",
    "heart_cleveland",
    "hypothyroid",
    "credit_g",
    "promoters",
    "splice",
    "ai4i2020",
    "adult",
]
CLASS_TABLES = ["australian", "bupa", "glass1", "ionosphere", "page-blocks", "segment", "tae", "vehicle2", "wdbc"]
NUMBER_TABLES = ["autoMPG6", "casp", "compactiv", "insurance", "laser", "mortgage"]
DIAGNOSIS_TABLES = ["pathfinder", "child", "spam", "mz4", "dxy"]  # each has a fixed test set


def shared(*parts: str) -> Path:
    if "EXPERT_DATA" not in os.environ:
        sys.exit("Set EXPERT_DATA to the folder that holds data/ and theories/: see docs/benchmarks.md.")
    return Path(os.environ["EXPERT_DATA"], *parts)


def read(path: Path, rows: int | None = None) -> pd.DataFrame:
    frame = pd.read_csv(path, keep_default_na=False, na_values=[""], nrows=rows)
    return frame.astype(dict.fromkeys(frame.select_dtypes(bool), str))


def fixed_split(name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    train, test = (read(shared("diagnosis", f"{name}.{part}.csv")) for part in ("train", "test"))
    return train, test


def table(name: str) -> pd.DataFrame:
    """The first 10,000 rows of adult, or all of any other table. The goal is the last column."""
    if name in DIAGNOSIS_TABLES:
        return pd.concat(fixed_split(name), ignore_index=True)
    path = shared("data" if name in TABLES else "numeric", f"{name}.csv")
    return read(path, 10_000 if name == "adult" else None).dropna(axis=1, how="all")


def folds(frame: pd.DataFrame, seed: int = 0) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Stratified, unless the goal is an amount."""
    goal = frame.iloc[:, -1]
    is_amount = pd.api.types.is_numeric_dtype(goal) and goal.nunique() > 10
    for train, test in (KFold if is_amount else StratifiedKFold)(5, shuffle=True, random_state=seed).split(frame, goal):
        yield frame.iloc[train], frame.iloc[test]


def pipeline(model: object) -> Pipeline:
    """The model behind imputed, one-hot and standardised inputs. A blank word is a value of its own."""
    words = make_pipeline(
        SimpleImputer(strategy="constant", fill_value="?"), OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    )
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    columns = make_column_transformer(
        (words, make_column_selector(dtype_exclude="number")), (numbers, make_column_selector(dtype_include="number"))
    )
    return make_pipeline(columns, model)


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The shortest time that the work takes."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def geometric_mean(values: list[float]) -> float:
    return float(np.exp(np.mean(np.log(values))))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    print("|" + "---|" * len(cells))


def unseen_tables() -> dict[str, pd.DataFrame]:
    """Tables that played no part in working out the recipe. They come with scikit-learn."""
    return {
        name: getattr(datasets, f"load_{name}")(as_frame=True).frame
        for name in ("iris", "wine", "breast_cancer", "digits")
    }


def source_for(frame: pd.DataFrame, **network: object) -> str:
    """The drafted source, with these keys on its network."""
    document = yaml.safe_load(expert.draft(frame, frame.columns[-1]))
    document["networks"]["main"] |= network
    return yaml.safe_dump(document, sort_keys=False)


def records(frame: pd.DataFrame) -> list[dict]:
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def made_up(concepts: int, cases: int, seed: int = 0) -> pd.DataFrame:
    """Eight classes, each with its own leaning on every three-valued concept."""
    random = np.random.default_rng(seed)
    classes = random.integers(8, size=cases)
    leanings = random.dirichlet([3, 3, 3], (concepts, 8)).cumsum(-1)
    picks = (random.random((concepts, cases, 1)) > leanings[:, classes, :2]).sum(-1)
    words = np.array(["low", "middle", "high"])[picks]
    return pd.DataFrame(
        {**{f"c{place}": column for place, column in enumerate(words)}, "goal": [f"k{each}" for each in classes]}
    )


def run_parts(parts: dict[str, Callable[[], None]]) -> None:
    """Runs the parts that the command line names, or all."""
    warnings.simplefilter("ignore")
    for name in sys.argv[1:] or parts:
        print(f"\n## {name}")
        parts[name]()


def calibration_error(confidence: np.ndarray, right: np.ndarray) -> float:
    """Over ten even bins."""
    bins = np.minimum((confidence * 10).astype(int), 9)
    return abs(np.bincount(bins, confidence - right)).sum() / len(right)
