import os

import jsonschema
import pytest
from fastapi.testclient import TestClient

import expert


@pytest.fixture
def client(city, journal):
    return TestClient(expert.create_app(city, ["https://friend.example"], journal=journal))


def test_only_record_keeps_a_case_and_its_outcome_follows(client, journal):
    for path in ("/decide", "/consult", "/view", "/record"):
        reply = client.post(path, json={"answers": {"beds": "g"}}).json()
    assert [reply] == [{"id": id} for id in journal]
    told = client.post("/outcome", json={**reply, "outcome": {"capacity": "good"}}).json()
    assert told["outcome"] == journal[reply["id"]].outcome == {"capacity": "g"}
    document = client.get("/openapi.json").json()
    jsonschema.validate(told, document | {"$ref": "#/components/schemas/Outcome"})
    assert {"/record", "/outcome"} <= set(document["paths"]) and client.get("/concepts").json()["journal"]


def test_with_no_journal_the_calls_do_not_exist(city):
    client = TestClient(expert.create_app(city))
    assert [client.post(path, json={"answers": {}}).status_code for path in ("/record", "/outcome")] == [404, 404]
    assert "/record" not in client.get("/openapi.json").json()["paths"]
    assert "journal" not in client.get("/concepts").json()


def test_each_refusal_has_its_status(client, journal, city, tmp_path):
    id = journal.record(city, {})
    assert client.post("/record", json={"answers": {"beds": "x"}}).json()["concept"] == "beds"
    assert client.post("/outcome", json={"id": "0" * 32, "outcome": {"capacity": "g"}}).status_code == 404
    assert client.post("/outcome", json={"id": id, "outcome": {"beds": "g"}}).status_code == 422
    assert client.post("/outcome", json={"outcome": {"capacity": "g"}}).status_code == 422
    os.remove(journal)
    failed = client.post("/record", json={"answers": {}})
    assert failed.status_code == 503 and "advice.db" not in failed.text and tmp_path.name not in failed.text


def test_only_an_allowed_origin_writes_from_another_site(client, journal):
    for origin, status in (("https://friend.example", 200), ("https://stranger.example", 403)):
        headers = {"Origin": origin, "Sec-Fetch-Site": "cross-site"}
        assert client.post("/record", json={"answers": {}}, headers=headers).status_code == status
    assert len(journal) == 1
