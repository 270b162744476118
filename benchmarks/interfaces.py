"""Each feature through the interfaces that users call: Python, the command line and HTTP."""

import asyncio
import json
import pickle
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from contextlib import contextmanager
from pathlib import Path

import httpx
import numpy as np
import pexpect
import psutil
from common import header, made_up, pipeline, records, row, seconds, source_for, table
from deciding import rules_source
from sklearn.neural_network import MLPClassifier

import expert

EXPERT = str(Path(sys.executable).with_name("expert"))
PANDAS = """
import pickle, sys, pandas as pd
model, frame = pickle.load(open(sys.argv[1], "rb")), pd.read_csv(sys.argv[2], keep_default_na=False, na_values=[""])
chances = model.predict_proba(frame)
frame["verdict"], frame["confidence"] = model.classes_[chances.argmax(1)], chances.max(1).round(4)
frame.to_csv(sys.argv[3], index=False)
"""
FASTAPI = """
import pickle, sys, fastapi, pandas as pd, uvicorn
model, app = pickle.load(open(sys.argv[1], "rb")), fastapi.FastAPI()
@app.post("/decide")
async def decide(request: fastapi.Request):
    chances = model.predict_proba(pd.DataFrame([(await request.json())["answers"]]).fillna("?"))[0]
    return {"value": model.classes_[chances.argmax()], "probabilities": dict(zip(model.classes_, chances.tolist()))}
uvicorn.run(app, port=int(sys.argv[2]), log_level="warning")
"""


def steps(kb, cases):
    """Milliseconds for each next question of these consultations, and for each explanation."""
    asking, explaining = [], []
    for case in cases:
        told, question = {}, True
        while question and len(told) < 25:
            start = time.perf_counter()
            question = kb.consult(told).question
            asking.append(1000 * (time.perf_counter() - start))
            told |= {question.concept: case[question.concept]} if question else {}
        explaining.append(1000 * seconds(lambda case=case: kb.explain(case).to_dict()))
    return [
        f"{figure:.1f}"
        for each in (asking[1:], explaining)
        for figure in (statistics.median(each), statistics.quantiles(each, n=20, method="inclusive")[-1])
    ]


def consulting():
    header("milliseconds", "next question, median", "95th percentile", "explanation, median", "95th percentile")
    row("soybean", *steps(expert.load("soybean"), records(table("soybean").iloc[::11, :-1])))
    for name, frame in {
        "heart_cleveland": table("heart_cleveland"),
        "splice": table("splice"),
        "pathfinder": table("pathfinder"),
        "made up, 500 concepts": made_up(500, 2000),
    }.items():
        kb = expert.loads(source_for(frame), frame)
        row(name, *steps(kb, records(frame[list(kb.questions)].iloc[:20])))


def start():
    def first_question():
        with pexpect.spawn(EXPERT, ["consult", "soybean"]) as child:
            child.expect(r"\?.*>")  # the question, and the prompt after it
            times.append(time.perf_counter() - begun)

    times = []
    for _ in range(9):
        begun = time.perf_counter()
        first_question()
    peer = seconds(lambda: subprocess.run([sys.executable, "-c", "import numpy, prompt_toolkit"], check=True), 9)
    header("seconds", "importing numpy and prompt_toolkit", "to the first question", "times as long")
    row("soybean", f"{peer:.3f}", f"{min(times):.3f}", f"{min(times) / peer:.2f}")


def measured(*command):
    """Seconds, and the peak of memory in MB."""
    begun, peak = time.perf_counter(), 0
    child = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while child.poll() is None:
        peak = max(
            [
                peak,
                *(
                    int(line.split()[1])
                    for line in Path(f"/proc/{child.pid}/status").read_text().splitlines()
                    if line.startswith("VmHWM")
                ),
            ]
        )
        time.sleep(0.01)
    assert child.returncode == 0, command
    return time.perf_counter() - begun, peak / 1000


@contextmanager
def trained_pair(frame):
    """A folder with our trained file and a pickled pipeline."""
    with tempfile.TemporaryDirectory() as name:
        expert.loads(source_for(frame), frame).save(Path(name, "kb.kbz"))
        Path(name, "peer.pickle").write_bytes(
            pickle.dumps(pipeline(MLPClassifier(max_iter=20)).fit(frame.iloc[:, :-1], frame.iloc[:, -1]))
        )
        yield Path(name)


def files():
    header("CSV to CSV", "MB at 100,000 rows", "MB at a million", "seconds", "pandas and scikit-learn", "their MB")
    for name in ("car", "soybean", "adult"):
        with trained_pair(frame := table(name)) as folder:
            runs = []
            for rows in (100_000, 1_000_000):
                frame.iloc[:, :-1].sample(rows, replace=True, random_state=0).to_csv(folder / "in.csv", index=False)
                runs.append(
                    measured(
                        EXPERT, "decide", folder / "kb.kbz", "--cases", folder / "in.csv", "-o", folder / "out.csv"
                    )
                )
            peer = measured(sys.executable, "-c", PANDAS, folder / "peer.pickle", folder / "in.csv", folder / "out.csv")
        row(name, f"{runs[0][1]:.0f}", f"{runs[1][1]:.0f}", f"{runs[1][0]:.1f}", f"{peer[0]:.1f}", f"{peer[1]:.0f}")


@contextmanager
def serving(*command):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    child = psutil.Popen([*map(str, command), str(port)], stderr=subprocess.DEVNULL)
    try:
        httpx.Client(transport=httpx.HTTPTransport(retries=8), trust_env=False).get(f"http://127.0.0.1:{port}/")
        yield port, child
    finally:
        child.terminate()
        child.wait()


async def load(port, path, bodies, duration, connections=64):
    """Requests a second, and the replies that were not 200."""
    requests = [
        f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        for body in map(json.dumps, bodies)
    ]
    begun, statuses = time.perf_counter(), []

    async def client():
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        while time.perf_counter() < begun + duration:
            writer.write(requests[len(statuses) % len(requests)])
            head = await reader.readuntil(b"\r\n\r\n")
            await reader.readexactly(int(head.lower().split(b"content-length:")[1].split()[0]))
            statuses.append(head.split()[1])
        writer.close()

    await asyncio.gather(*(client() for _ in range(connections)))
    return len(statuses) / (time.perf_counter() - begun), len(statuses) - statuses.count(b"200")


def http():
    header(
        "requests a second, 64 connections",
        "scikit-learn",
        "`/decide`",
        "times as many",
        "errors",
        "MB before",
        "MB after",
        "`/consult`",
        "`/explain`",
    )
    for name in ("car", "soybean"):
        frame = table(name)
        bodies = [{"answers": case} for case in records(frame.iloc[:, :-1])]
        with trained_pair(frame) as folder:
            with serving(sys.executable, "-c", FASTAPI, folder / "peer.pickle") as (port, _):
                peer, _ = asyncio.run(load(port, "/decide", bodies, 5))
            with serving(EXPERT, "serve", folder / "kb.kbz", "--port") as (port, child):
                asyncio.run(load(port, "/decide", bodies, 2))
                before, (own, errors), after = (
                    child.memory_info().rss,
                    asyncio.run(load(port, "/decide", bodies, 10)),
                    child.memory_info().rss,
                )
                begun = [{"answers": dict(list(body["answers"].items())[:3])} for body in bodies]
                others = [
                    asyncio.run(load(port, path, each, 2, 4))[0]
                    for path, each in (("/consult", begun), ("/explain", bodies))
                ]
        row(
            name,
            f"{peer:.0f}",
            f"{own:.0f}",
            f"{own / peer:.1f}",
            errors,
            f"{before / 1e6:.1f}",
            f"{after / 1e6:.1f}",
            *(f"{each:.0f}" for each in others),
        )


def commands():
    header("seconds", "303 cases of heart_cleveland", "10,000 of adult")
    lines = [
        "new cases.csv --goal {goal} -o kb.yaml",
        "train kb.yaml",
        "check kb.yaml",
        "decide kb.kbz",
        "explain kb.kbz age=50",
        "show kb.kbz",
        "decide kb.kbz --cases cases.csv -o out.xlsx",
        "decide kb.kbz --cases out.xlsx -o out.jsonl",
        "diff kb.kbz kb.kbz --cases cases.csv",
        "convert kb.yaml",
        "rules kb.kbz",
        "evaluate kb.yaml",
        "report kb.yaml",
        "tune kb.yaml",
        "cases split cases.csv --train a.csv --test b.csv",
        "cases shuffle cases.csv --alternate",
        "cases clean cases.csv",
    ]
    times = []
    for frame in (table("heart_cleveland"), table("adult")):
        with tempfile.TemporaryDirectory() as folder:
            frame.to_csv(Path(folder, "cases.csv"), index=False)
            runs = ([EXPERT, *line.format(goal=frame.columns[-1]).split()] for line in lines)
            times.append(
                [
                    seconds(
                        lambda run=run, folder=folder: subprocess.run(run, cwd=folder, check=True, capture_output=True)
                    )
                    for run in runs
                ]
            )
    for line, *own in zip(lines, *times):
        row(f"`{line.format(goal='GOAL')}`", *(f"{each:.1f}" for each in own))


def cost(work):
    time_taken = seconds(work, 3)
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return time_taken, peak


def scaling():
    header("ten times as many", "work", "times the time", "times the memory")
    frame, random = made_up(20, 5000), np.random.default_rng(0)
    rules = [
        ({name: {frame[name][at]} for name in random.choice(frame.columns[:-1], 6, replace=False)}, frame["goal"][at])
        for at in range(3000)
    ]
    sizes = {
        "cases, from 5,000": [(source_for(each), each) for each in (made_up(20, 5000), made_up(20, 50_000))],
        "concepts, from 50": [(source_for(each), each) for each in (made_up(50, 2000), made_up(500, 2000))],
        "rules, from 300": [(rules_source(frame, rules[:size]), frame) for size in (300, 3000)],
    }
    for name, pair in sizes.items():
        small, large = (costs(source, frame, "rules" not in name) for source, frame in pair)
        for work in small:
            row(name, work, *(f"{more / less:.1f}" for less, more in zip(small[work], large[work])))


def costs(source, frame, learns):
    kb, case = expert.loads(source, frame if learns else None), records(frame.iloc[:1, :-1])[0]
    return {
        "train" if learns else "load": cost(lambda: expert.loads(source, frame if learns else None)),
        "decide_many": cost(lambda: kb.decide_many(frame)["goal"].value),
        "consult": cost(lambda: kb.consult(dict(list(case.items())[:2]))),
        "explain": cost(lambda: kb.explain(case).to_dict()),
    }
