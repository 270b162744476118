"""Trains each bundled knowledge base, and saves it beside its source: python kb/make_trained.py [NAME ...]."""

import os
import sys
from pathlib import Path

import expert
from expert.language.bundled import SOURCE_SUFFIXES, UNSHIPPED_CASES, bundled

if __name__ == "__main__":
    sources = bundled(SOURCE_SUFFIXES)
    for name in sys.argv[1:] or sources:
        cases = None
        if name in UNSHIPPED_CASES:
            if not os.environ.get("EXPERT_DATA"):
                print(f"{name}: left as it is, since its cases are not shipped and EXPERT_DATA is not set")
                continue
            cases = Path(os.environ["EXPERT_DATA"], "data", f"{name}.csv")
        expert.train(sources[name], cases).save(sources[name].with_suffix(".kbz"))
        print(f"{name}: written")
