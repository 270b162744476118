"""Writes the frozen files of a new format version: python tests/formats/make.py VERSION.

Old ones are never rewritten.
"""

import json
import sys
from pathlib import Path

import numpy as np

import expert
from expert.shell.repl import session_file as saved

HERE = Path(__file__).parent


def made_up(random):
    for _ in range(150):
        age, pulse, pain = int(random.integers(90)), int(random.integers(50, 160)), int(random.integers(3))
        symptoms = [each for each in ("fever", "rash", "cough") if random.random() < 0.4]
        grave = int(np.clip((pulse - 70) / 40 + pain / 4 + ("fever" in symptoms) / 2 + random.normal(0, 0.3), 0, 2))
        answers = {
            "age": age,
            "pulse": pulse,
            "pain": ["low", "middle", "high"][pain],
            "symptoms": symptoms,
            "itch": "no",
        }
        yield answers, {"triage": ["rest", "visit", "emergency"][grave], "dose": 50 + 40 * grave + pulse / 10}


if __name__ == "__main__":
    folder, cases = HERE / sys.argv[1], list(made_up(np.random.default_rng(0)))
    folder.mkdir()
    kb = expert.train(HERE / "everything.yaml", [answers | outcome for answers, outcome in cases])
    kb.save(folder / "everything.kbz")
    asked = [answers for answers, _ in cases[:6]] + [
        dict(list(answers.items())[n % 4 :]) for n, (answers, _) in enumerate(cases[6:14])
    ]
    verdicts = [
        {"answers": each, "decision": {goal: [v.value, v.confidence] for goal, v in kb.decide(each).items()}}
        for each in asked
    ]
    (folder / "verdicts.json").write_text("[\n" + ",\n".join(map(json.dumps, verdicts)) + "\n]\n")
    saved.save(
        folder / "consultation.json",
        kb,
        {"age": "<1", "symptoms": ("rash",), "pain": None, "itch": "no", "triage": "not rest"},
    )
