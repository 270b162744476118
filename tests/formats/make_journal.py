"""Writes the frozen journal of the present format. Old ones are never rewritten."""

from pathlib import Path

import expert
from expert.cases.journal.database import FORMAT

HERE = Path(__file__).parent

if __name__ == "__main__":
    path = HERE / f"journal-{FORMAT}.db"
    path.touch(exist_ok=False)
    kb, journal = expert.load(HERE / "2" / "everything.kbz"), expert.Journal(path)
    first = journal.record(kb, {"age": "<5", "symptoms": ["rash"], "pain": None, "triage": "not rest"})
    journal.outcome(first, {"triage": "visit", "dose": 90})
    journal.record(kb, {"age": 40, "pulse": 70, "pain": "low or middle", "symptoms": []})
