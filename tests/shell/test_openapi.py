"""The OpenAPI document describes what the service takes and gives."""

from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from jsonschema import Draft202012Validator

import expert

EVERYTHING = Path(__file__).parent.parent / "formats" / "1" / "everything.kbz"
SOURCE = """
concepts:
  grade: {values: [g, a, b]}
  age: {type: number, range: [0, 120]}
  signs: {values: [rash, fever], several: true}
  dose: {formula: age * 2}
  care: {values: [home, ward], otherwise: home}
rules: {r: if grade is b and signs has fever then care is ward}
"""


def fits(document, schema, content):
    return Draft202012Validator({**schema, "components": document["components"]}).is_valid(content)


def body_schema(document, path):
    return document["paths"][path]["post"]["requestBody"]["content"]["application/json"]["schema"]


@pytest.fixture(scope="module")
def document():
    return TestClient(expert.create_app(expert.loads(SOURCE))).get("/openapi.json").json()


@pytest.mark.parametrize(
    ("answers", "allowed"),
    [
        ({"grade": "g", "age": 40, "signs": ["rash"]}, True),
        ({"grade": None}, True),
        ({"grade": "g or a", "age": "<0.01"}, True),
        ({"grade": "not b", "age": "40 to 50"}, True),
        ({"care": "not ward"}, True),
        ({"care": "ward"}, False),
        ({"dose": "not 3"}, False),
        ({"grade": "z"}, False),
        ({"age": 200}, False),
        ({"signs": "rash or fever"}, False),
    ],
)
def test_an_answer_may_be_partly_known_and_a_goal_may_be_vetoed(document, answers, allowed):
    for path in ("/decide", "/consult", "/explain", "/view"):
        assert fits(document, body_schema(document, path), {"answers": answers}) == allowed


def test_a_table_of_cases_holds_no_veto(document):
    schema = body_schema(document, "/decide_many")
    assert fits(document, schema, {"cases": [{"grade": "not b"}]})
    assert not fits(document, schema, {"cases": [{"care": "not ward"}]})


def test_a_verdict_has_its_goals_values_or_else_bounds(document):
    verdicts = document["components"]["schemas"]["Decision"]["properties"]
    assert verdicts["care"]["properties"]["value"]["anyOf"][0]["enum"] == ["home", "ward"]
    assert "bounds" not in verdicts["care"]["properties"]
    bounds = verdicts["dose"]["properties"]["bounds"]
    assert [fits(document, bounds, each) for each in (None, [0, None], [1], [1, 2, 3])] == [True, True, False, False]


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("/decide", {"answers": {"age": 30}}, 200),
        ("/consult", {"answers": {}}, 200),
        ("/explain", {"answers": {"age": 30, "symptoms": ["rash"]}, "goal": "triage"}, 200),
        ("/decide", {"answers": {"pain": "purple"}}, 422),
        ("/concepts", None, 200),
        ("/health", None, 200),
    ],
)
def test_a_reply_fits_its_schema_and_has_no_key_that_is_left_out_of_it(path, body, status):
    client = TestClient(expert.create_app(EVERYTHING))
    document = client.get("/openapi.json").json()
    schemas = document["components"]["schemas"]
    for schema in (*schemas.values(), *schemas["Decision"]["properties"].values()):
        schema["additionalProperties"] = False
    method = "get" if body is None else "post"
    reply = client.request(method, path, json=body)
    schema = document["paths"][path][method]["responses"][str(status)]["content"]["application/json"]["schema"]
    assert reply.status_code == status and fits(document, schema, reply.json())
