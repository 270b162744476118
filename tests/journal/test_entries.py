import os
import pickle
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

import expert
from expert.cases.journal import database

RULES = "concept a is one of x, y\nconcept z is one of p, q\n  otherwise q\nrule r: if a is x then z is p\n"
WRITER = """
import sys, expert
kb = expert.load("xor")
print("ready", flush=True)
sys.stdin.readline()
journal = expert.Journal(sys.argv[1])
while True:
    print(journal.record(kb, {"x1": 1}), flush=True)
"""


def test_an_entry_keeps_what_was_said_and_no_more(journal, city):
    answers = {"Beds": "good", "doctors": None, "mortality": "g or a", "capacity": "not v"}
    entry = journal[journal.record(city, answers)].to_dict()
    assert list(entry) == ["time", "version", "fingerprint", "answers", "decision", "outcome"]
    assert entry["answers"] == {"beds": "g", "doctors": None, "mortality": "g or a", "capacity": "not v"}
    assert entry["decision"] == city.decide(answers).to_dict()
    assert (entry["fingerprint"], entry["outcome"]) == (city.fingerprint, None)


def test_an_outcome_needs_no_knowledge_base_and_can_be_corrected(journal, city):
    id = journal.record(city, {"beds": "g"})
    later = pickle.loads(pickle.dumps(journal))
    assert later.outcome(id, {"Capacity": "very good"}).outcome == {"capacity": "v"}
    assert later.outcome(id, {"capacity": "superb"}).new_values == {"capacity": "superb"}
    assert journal[id].outcome == {"capacity": "superb"}
    assert later.outcome(id, {"capacity": None}).outcome is None


@pytest.mark.parametrize(
    "outcome", [{"beds": "g"}, {"capcity": "g"}, {}, "g", {"capacity": {}}, {"capacity": "x" * 501}]
)
def test_a_bad_outcome_is_refused(journal, city, outcome):
    id = journal.record(city, {})
    with pytest.raises(expert.ExpertError, match="capacity"):
        journal.outcome(id, outcome)
    assert journal[id].outcome is None


@pytest.mark.parametrize("source", [f'version "1.10"\n{RULES}', f"version 1.10\n{RULES}"])
def test_the_version_is_text_in_both_spellings(journal, source):
    kb = expert.loads(source)
    in_yaml = expert.loads(expert.convert(kb))
    assert journal[journal.record(kb, {})].version == in_yaml.version == "1.10"
    assert expert.loads(expert.convert(in_yaml)).version == expert.loads(kb.to_bytes()).version == "1.10"


def test_a_deleted_entry_leaves_no_trace_even_while_the_file_is_open(journal, city, tmp_path):
    with closing(sqlite3.connect(journal)) as other:
        other.execute("SELECT * FROM entries").fetchall()
        ids = [journal.record(city, {"beds": "g"}) for _ in range(12)]
        journal.outcome(ids[3], {"capacity": "a secret"})
        del journal[ids[3]]
        assert [each.stat().st_mode & 0o777 for each in tmp_path.iterdir()] == [0o600] * 3
        content = b"".join(each.read_bytes() for each in tmp_path.iterdir())
    assert b"a secret" not in content and ids.pop(3).encode() not in content
    assert list(journal) == ids and len(journal) == 11 and "' OR 1" not in journal


def test_threads_make_and_fill_one_file(tmp_path, city):
    def record(_):
        return expert.Journal(tmp_path / "new.db").record(city, {})

    with ThreadPoolExecutor(6) as pool:
        ids = list(pool.map(record, range(30)))
    assert sorted(expert.Journal(tmp_path / "new.db")) == sorted(set(ids)) and len(set(ids)) == 30


def test_processes_that_start_together_and_are_killed_lose_no_acknowledged_entry(tmp_path):
    command = [sys.executable, "-c", WRITER, tmp_path / "new.db"]
    writers = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    try:
        assert [each.stdout.readline() for each in writers] == ["ready\n"] * 2
        for each in writers:
            print(file=each.stdin, flush=True)
        ids = [each.stdout.readline().strip() for each in writers for _ in range(10)]
    finally:
        for each in writers:
            each.kill()
    for each in writers:
        with each:  # through the same buffer as before, or a line that it has begun would be cut
            ids += each.stdout.read().split()
    assert set(ids) <= set(expert.Journal(tmp_path / "new.db"))


def test_a_failed_write_is_an_error(journal, city, monkeypatch):
    monkeypatch.setattr(database, "WAIT_SECONDS", 0.02)
    with closing(sqlite3.connect(journal)) as other, pytest.raises(expert.ExpertError, match="locked"):
        other.execute("BEGIN IMMEDIATE")
        journal.record(city, {})
    os.chmod(journal, 0o400)
    with pytest.raises(expert.ExpertError, match="read-only"):
        journal.record(city, {})
    assert len(journal) == 0
    os.remove(journal)
    with pytest.raises(expert.ExpertError, match="no such file"):
        journal.record(city, {})


def test_a_full_disk_keeps_none_of_a_table(journal, city, monkeypatch):
    monkeypatch.setattr(database, "_check_format", lambda connection: connection.execute("PRAGMA max_page_count = 8"))
    with pytest.raises(expert.ExpertError, match="the disk is full"):
        journal.record_many(city, city.decide_many([{"beds": "g"}] * 200, partial=True))
    assert len(journal) == 0


def test_other_files_are_refused_and_left_alone(journal, tmp_path):
    (tmp_path / "cases.csv").write_text("a,b\n1,2\n")
    for file, statement in ((tmp_path / "other.db", "CREATE TABLE t (a)"), (journal, "PRAGMA user_version = 2")):
        with closing(sqlite3.connect(file)) as connection:
            connection.execute(statement)
    for name, reason in (("cases.csv", "not a journal"), ("other.db", "not a journal"), ("advice.db", "newer release")):
        before = Path(tmp_path, name).read_bytes()
        with pytest.raises(expert.ExpertError, match=reason):
            expert.Journal(tmp_path / name)
        assert Path(tmp_path, name).read_bytes() == before
