"""Mutates sources and trained files. For a longer run than the tests make: python -m tests.fuzzing SECONDS"""

import copy
import hashlib
import io
import itertools
import json
import random
import re
import sys
import time
import traceback
import warnings
import zipfile
from collections import Counter
from functools import cache
from pathlib import Path

import expert
from expert.api.loading import written
from expert.language import trained
from expert.learning.pipeline import needs_cases
from tests.oracle import World

FORMATS = Path(__file__).parent / "formats"
ODD = [
    *"{}[]():,#\"'-*&!|>?=\n\t\0\ud800é٣",
    "",
    "  ",
    "1e999",
    "-1",
    "0",
    "1e-400",
    "9" * 400,
    "nan",
    "null",
    "not",
    "unknown",
    "[]",
    "{}",
    "*a",
    "/ 0",
    "^ 999",
]


@cache
def texts(kind):
    from expert.language.bundled import bundled

    files = [
        FORMATS / "everything.yaml",
        *(bundled((".yaml", ".kb"))[name] for name in ("xor", "wine", "animals", "low-carbon", "delta-neuron")),
    ]
    worlds = [expert.loads(World(seed, network=True).source) for seed in range(4)]
    return [expert.convert(each, kind) for each in (*files, *worlds)]


def mutated(text, rng):
    for _ in range(rng.randint(1, 2)):
        parts = text.splitlines(True) if rng.random() < 0.3 else re.findall(r"\w+|\W", text)
        words = [at for at, part in enumerate(parts) if part.strip()]
        at, other = rng.choice(words), parts[rng.choice(words)]
        parts[at] = rng.choice([rng.choice(ODD), other, other, "", parts[at] + other, parts[at] + rng.choice(ODD)])
        text = "".join(parts)
    return text


def members_of(packed):
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name != "manifest.json"}


def with_checksums(members):
    """A trained file of these members, with a manifest to match. Without `expressions.json` it has format 1."""
    covered = {name: content for name, content in members.items() if name != "expressions.json"}
    manifest = {"format": 1, "fingerprint": trained._digest(covered)}
    if "expressions.json" in members:
        manifest |= {"format": 2, "expressions": hashlib.sha256(members["expressions.json"]).hexdigest()}
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name, content in {**members, "manifest.json": json.dumps(manifest)}.items():
            archive.writestr(name, content)
    return out.getvalue()


@cache
def trained_files():
    """One of each format."""
    first = (FORMATS / "1" / "everything.kbz").read_bytes()
    return first, expert.loads(first).to_bytes()


def places_in(root):
    """Each list or mapping in some JSON, with each of its keys."""
    holders, places = [root], []
    for holder in holders:
        for key in list(holder) if isinstance(holder, dict) else range(len(holder)):
            places.append((holder, key))
            if isinstance(holder[key], dict | list):
                holders.append(holder[key])
    return places


def altered(content, rng):
    """JSON with one part taken out, or replaced by something odd or by another of its parts."""
    root = json.loads(content)
    places = places_in(root)
    holder, key = rng.choice(places)
    alike = [other[at] for other, at in places if type(other[at]) is type(holder[key])]
    roll = rng.random()
    if roll < 0.1:
        del holder[key]
    elif roll < 0.5:
        holder[key] = copy.deepcopy(rng.choice(alike))
    else:
        holder[key] = rng.choice([None, 0, 1, -1, 10**12, 0.5, 1e308, float("nan"), "x", [], {}, [0], True])
    return json.dumps(root).encode()


def forged(rng):
    """A trained file with flipped bytes; or with altered contents, and checksums to match."""
    packed = bytearray(rng.choice(trained_files()))
    if rng.random() < 0.4:
        for _ in range(rng.randint(1, 3)):
            anywhere, in_index, in_header = rng.randrange(len(packed)), -rng.randrange(1, 400), rng.randrange(4, 60)
            packed[rng.choice([anywhere, in_index, in_header])] = rng.randrange(256)
        return bytes(packed)
    members = members_of(packed)
    name = rng.choice(["training.json", "training.json", "document.json"])
    return with_checksums(members | {name: altered(members[name], rng)})


def forged_expressions(rng):
    members = members_of(trained_files()[-1])
    return with_checksums(members | {"expressions.json": altered(members["expressions.json"], rng)})


FORGERS = {"kbz": forged, "expressions": forged_expressions}
KINDS = ["yaml", "kb", *FORGERS]


def attempt(kind, seed):
    """Whether the input was accepted. Anything but an ExpertError is a fault."""
    rng = random.Random(seed)
    try:
        if kind in FORGERS:
            kb = expert.loads(FORGERS[kind](rng))
        elif needs_cases((found := written(mutated(rng.choice(texts(kind)), rng), f"fuzz.{kind}")).model):
            return True
        else:
            kb = found.trained(None)
        case = {name: rng.choice(each.names or each.range or [1]) for name, each in kb.questions.items()}
        json.dumps(
            [kb.decide(case).to_dict(), kb.consult({}).to_dict(), kb.explain(case, kb.goals[0]).to_dict()],
            allow_nan=False,
        )
        expert.convert(kb)
        return True
    except expert.ExpertError:
        return False


if __name__ == "__main__":
    warnings.simplefilter("error", RuntimeWarning)
    end, counts = time.monotonic() + float(sys.argv[1]), Counter()
    for seed, kind in zip(itertools.count(int(time.time())), itertools.cycle(sys.argv[2:] or KINDS)):
        if time.monotonic() > end:
            break
        try:
            counts[kind, "accepted" if attempt(kind, seed) else "refused"] += 1
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            counts[key := (kind, f"FAULT {type(error).__name__} at {Path(place.filename).name}:{place.lineno}")] += 1
            if counts[key] == 1:
                print(*key, f"seed {seed}:", str(error)[:100].encode(errors="replace"), flush=True)
    print(dict(counts))
