"""Training on made-up tables that are large in one way each. Each runs in a process of its own."""

import logging
import re
import time
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from common import header, made_up, records, row

import expert

TESTED = 1000  # further cases, held out
CONSULTED = 30


def many_values(random):
    """20,000 rows, with a column of 5,000 values of which the commonest matter."""
    frame = made_up(8, 20_000 + TESTED)
    place = np.r_[np.arange(5000), (random.zipf(1.3, len(frame) - 5000) - 1) % 5000]
    frame.insert(0, "place", [f"p{each}" for each in place])
    return frame.assign(goal=np.where(place % 10 == 1, "k0", frame["goal"]))


def many_goal_values(random):
    """500 goal values, each with ten cases and its own leaning on 30 concepts."""
    classes = np.arange(5000 + TESTED) % 500
    leanings = random.dirichlet([0.3] * 3, (30, 500)).cumsum(-1)
    picks = (random.random((30, len(classes), 1)) > leanings[:, classes, :2]).sum(-1)
    columns = {f"c{place}": np.array(["low", "middle", "high"])[column] for place, column in enumerate(picks)}
    return pd.DataFrame({**columns, "goal": [f"k{each}" for each in classes]})


def many_columns(random):
    """2,000 columns of which 3 matter, in 1,000 rows."""
    numbers = random.normal(size=(1000 + TESTED, 2000)).round(3)
    goal = numbers[:, :3].sum(1) + random.normal(0, 0.5, len(numbers)) > 0
    return pd.DataFrame(numbers).add_prefix("x").assign(goal=np.where(goal, "up", "down"))


def source_of(frame):
    concepts = {
        name: {"type": "number"} if pd.api.types.is_numeric_dtype(column) else {"values": sorted(set(column))}
        for name, column in frame.items()
    }
    network = {"inputs": list(frame.columns[:-1]), "outputs": ["goal"]}
    return yaml.safe_dump({"concepts": concepts, "networks": {"main": network}}, sort_keys=False)


def peak_megabytes():
    """Of this process alone. `getrusage` would count that of its parent too."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def measure(make):
    logging.disable(logging.WARNING)
    frame = make(np.random.default_rng(0))
    train, test = frame.iloc[:-TESTED], frame.iloc[-TESTED:]
    start = time.perf_counter()
    kb = expert.loads(source_of(frame), train)
    seconds, megabytes = time.perf_counter() - start, peak_megabytes()
    asked = []
    for case in records(test.iloc[:CONSULTED]):
        told = {}
        while question := kb.consult(told).question:
            told[question.concept] = case[question.concept]
        asked.append(len(told))
    error = np.mean(kb.decide_many(test)["goal"].value != test["goal"].to_numpy())
    return f"{seconds:.1f}", f"{megabytes:.0f}", f"{100 * error:.1f}", f"{np.mean(asked):.1f}"


def scale():
    header("made-up table", "seconds", "peak MB", "error %", "questions asked")
    for make in (many_values, many_goal_values, many_columns):
        with get_context("spawn").Pool(1) as pool:
            row(make.__doc__.rstrip("."), *pool.apply(measure, (make,)))
