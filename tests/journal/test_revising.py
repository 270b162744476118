"""An entry follows its case's answers, so that the case counts once."""

import pytest
from fastapi.testclient import TestClient

import expert
from tests.pumps import SOURCE


def test_a_revised_entry_keeps_its_id_time_and_outcome(tmp_path):
    kb, journal = expert.loads(SOURCE), expert.Journal(tmp_path / "advice.db")
    before = journal.outcome(journal.record(kb, {"noise": "gravel"}), {"fault": "seal"})
    journal.revise(before.id, kb, {"noise": "whine"})
    (after,) = journal.entries()
    assert (after.id, after.time, after.outcome) == (before.id, before.time, before.outcome)
    assert (after.answers, after.decision["fault"]["value"]) == ({"noise": "whine"}, "bearing")
    with pytest.raises(expert.ExpertError, match="concludes other things"):
        journal.revise(before.id, expert.load("xor"), {})


def test_record_revises_the_entry_whose_id_it_is_given(tmp_path):
    journal = expert.Journal(tmp_path / "advice.db")
    client = TestClient(expert.create_app(expert.loads(SOURCE), journal=journal))
    first = client.post("/record", json={"answers": {"noise": "gravel"}}).json()
    assert client.post("/record", json={"answers": {"noise": "whine"}, **first}).json() == first
    assert client.post("/record", json={"answers": {}, "id": "0" * 32}).status_code == 404
    assert [entry.answers for entry in journal.entries()] == [{"noise": "whine"}]
