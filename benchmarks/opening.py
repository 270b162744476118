"""Processor time to open a trained file of many rules, in a new process: python benchmarks/opening.py"""

import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml

import expert

SIZES = (3000, 10_000)
CHAIN = 2000
CONCEPTS = 20
WORDS = ("low", "middle", "high")
CLASSES = [f"k{n}" for n in range(8)]
REPEATS = 3

TIMED = """
import json, sys, time
from expert import load
imported = time.process_time()
kb = load(sys.argv[1])
loaded = time.process_time()
[verdict.value for verdict in kb.decide(json.loads(sys.argv[2])).values()]
print(json.dumps([imported, loaded - imported, time.process_time() - imported]))
"""


def tree(leaves, split, rng):
    """The paths of a random tree. `split` gives the two tests of a node, from the tests above it."""
    paths = [[]]
    while len(paths) < leaves:
        path = paths.pop(rng.randrange(len(paths) // 4 + 1))  # among the older leaves, which keeps it nearly balanced
        paths += [[*path, test] for test in split(path, rng)]
    return paths


def split_on_word(path, rng):
    used = {test.split()[0] for test in path}
    name = rng.choice([f"c{n}" for n in range(CONCEPTS) if f"c{n}" not in used])
    one, *others = rng.sample(WORDS, len(WORDS))
    return f"{name} in ({one})", f"{name} in ({', '.join(others)})"


def split_on_number(path, rng):
    name, limit = f"c{rng.randrange(CONCEPTS)}", round(rng.uniform(0, 100), 4)
    return f"{name} <= {limit}", f"{name} > {limit}"


def rules_of_a_tree(size, keys, split, answer):
    rng = random.Random(0)
    concepts = {f"c{n}": keys for n in range(CONCEPTS)}
    texts = [f"if {' and '.join(path)} then goal is {rng.choice(CLASSES)}" for path in tree(size, split, rng)]
    rules = {f"r{n}": text for n, text in enumerate(texts)}
    return {"concepts": concepts | {"goal": {"values": CLASSES}}, "rules": rules}, dict.fromkeys(concepts, answer)


def chain():
    concepts = {f"c{n}": {"values": ["on", "off"], "otherwise": "off"} for n in range(1, CHAIN + 1)}
    rules = {f"r{n}": f"if c{n} is on then c{n + 1} is on" for n in range(CHAIN)}
    return {"concepts": {"c0": {"values": ["on", "off"]}, **concepts}, "rules": rules}, {"c0": "on"}


def bases():
    for size in SIZES:
        yield f"{size:,} rules on words", *rules_of_a_tree(size, {"values": list(WORDS)}, split_on_word, "low")
        yield f"{size:,} rules on thresholds", *rules_of_a_tree(size, {"type": "number"}, split_on_number, 50)
    yield f"a chain of {CHAIN:,} concepts", *chain()


def opening_times(path, case):
    command = [sys.executable, "-c", TIMED, str(path), json.dumps(case)]
    runs = [json.loads(subprocess.check_output(command)) for _ in range(REPEATS)]
    return map(min, zip(*runs))


if __name__ == "__main__":
    print("| seconds | reading its source | Python and imports | `load` | `load` and the first `decide` |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, document, case in bases():
            text, start = yaml.safe_dump(document, sort_keys=False), time.process_time()
            kb = expert.loads(text)
            reading = time.process_time() - start
            kb.save(path := Path(folder, "rules.kbz"))
            times = (f"{each:.2f}" for each in (reading, *opening_times(path, case)))
            print(f"| {name} | {' | '.join(times)} |", flush=True)
