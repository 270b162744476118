import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import expert
from expert.authoring.monitoring import review
from expert.cases.journal.entries import Adviser, Entry

SAMPLE = Path(__file__).parent.parent / "formats" / "journal-1.db"


def entries_of(kb, cases):
    adviser = Adviser.of(kb.engine.model, kb.fingerprint)
    return [Entry(str(n), "2026-01-01T00:00:00+00:00", adviser, case, {}) for n, case in enumerate(cases)]


def drifted(entries, against=None):
    return {each["concept"] for each in review(entries, against)["drift"]}


@pytest.fixture(scope="module")
def cities(request):
    return expert.read_table(request.config.rootpath / "kb" / "city-medical" / "cities.csv").to_dicts()


def test_the_kept_sample_of_format_1_still_opens(cli):
    shutil.copy(SAMPLE, "old.db")
    first, second = expert.Journal("old.db").entries()
    assert first.answers == {"age": "<5", "symptoms": ["rash"], "pain": None, "triage": "not rest"}
    assert (first.outcome, second.outcome) == ({"triage": "visit", "dose": 90}, None)
    cli("journal", "old.db", "--outcome", second.id, "triage=surgery")
    found = json.loads(cli("journal", "old.db", "--json").stdout)
    assert found["new_values"] == {"triage": {"surgery": 1}} and len(expert.read_table("old.db")) == 2


def test_accuracy_and_confidence_are_of_the_entries_with_an_outcome(journal, city, cli):
    ids = [journal.record(city, dict.fromkeys(city.questions, grade)) for grade in "vbg"]
    for id in ids[:2]:
        journal.outcome(id, {"capacity": "v"})
    [month] = review(journal.entries())["by_month"]["capacity"]
    assert (month["entries"], month["cases"], month["score"]) == (3, 2, 0.5)
    assert month["confidence"] == np.mean([journal[id].decision["capacity"]["confidence"] for id in ids[:2]])
    assert "50.0%" in cli("journal", "advice.db").stdout


def test_an_export_is_private_and_its_text_stays_text(journal, city, cli):
    id = journal.record(city, {"beds": None})
    assert "\x1b" not in cli("journal", "advice.db", "--outcome", id, "capacity==1+1\x1b[2J").output
    cli("journal", "advice.db", "-o", "out.csv")
    assert ",cannot say,?,?,?,?,'=1+1" in Path("out.csv").read_text() and os.stat("out.csv").st_mode & 0o777 == 0o600
    cli("journal", "advice.db", "--delete", id)
    assert json.loads(cli("journal", "advice.db", "--list", "--json").stdout) == []


def test_a_misspelt_journal_is_not_made(cli):
    assert "no such file" in cli("journal", "advise.db", code=1).stderr and not os.listdir()


def test_a_changed_answer_is_named_and_no_other(city, cities):
    usual = [{name: case[name] for name in city.questions} for case in cities]
    changed = [case | {"mortality": "b"} for case in usual]
    assert drifted(entries_of(city, usual * 2)) == drifted(entries_of(city, usual), city.engine) == set()
    assert (
        drifted(entries_of(city, usual + changed)) == drifted(entries_of(city, changed), city.engine) == {"mortality"}
    )


def test_a_change_in_who_is_asked_is_not_drift(city, cities):
    def asked_after(grades):
        return [
            {"beds": case["beds"]} | ({"doctors": case["doctors"]} if case["beds"] in grades else {}) for case in cities
        ] * 2

    assert drifted(entries_of(city, asked_after("vgab") + asked_after("vg"))) == set()
    assert drifted(entries_of(city, asked_after("vg")), city.engine) == set()


def test_a_number_drifts_by_its_quartiles():
    kb = expert.loads("concept heat is a number\nconcept twice = 2 * heat")
    assert drifted(entries_of(kb, [{"heat": n % 50 + 30 * (n >= 100)} for n in range(200)])) == {"heat"}
