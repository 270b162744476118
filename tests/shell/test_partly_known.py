"""Partly known answers, bounds and vetoes: on the command line, at the prompt, over HTTP and on the page."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from jsonschema import Draft202012Validator

import expert
from tests.water import CASE, SAMPLES, SOURCE

ARGUMENTS = ("lead<0.01", "nitrate=40 to 60", "look=h or m", "latrine=yes")


@pytest.fixture(autouse=True)
def source(tmp_path):
    (tmp_path / "water.yaml").write_text(SOURCE)


@pytest.fixture(scope="module")
def client():
    return TestClient(expert.create_app(expert.loads(SOURCE)))


@pytest.fixture
def consult(cli):
    """Types lines after the answers of `CASE`."""
    return lambda *lines, code=0: cli("consult", "water.yaml", *ARGUMENTS, input="\n".join(lines), code=code).output


def write_csv(name, records):
    with open(name, "w", newline="") as file:
        writer = csv.DictWriter(file, records[0])
        writer.writeheader()
        writer.writerows(records)


def saved():
    return json.loads(Path("saved.json").read_text())["answers"]


# The command line


def test_decide_and_explain_give_bounds(cli):
    assert "score: from 2 to 3" in cli("decide", "water.yaml", *ARGUMENTS).stdout
    why = json.loads(cli("explain", "water.yaml", *ARGUMENTS, "--goal", "score", "--json").stdout)
    assert why["verdict"]["bounds"] == why["chain"][-1]["bounds"] == [2, 3]


def test_a_filled_table_has_bounds_where_it_has_no_value(cli):
    write_csv("in.csv", [CASE, CASE | {"nitrate": ">=50"}])
    cli("decide", "water.yaml", "--cases", "in.csv", "-o", "out.xlsx")
    cli("decide", "water.yaml", "--cases", "out.xlsx", "-o", "out.jsonl")
    rows = map(json.loads, Path("out.jsonl").read_text().splitlines())
    assert [(row["lead"], row["score"], row["score_bounds"]) for row in rows] == [
        ("<0.01", None, "2 to 3"),
        ("<0.01", 3, None),
    ]


def test_a_table_is_told_of_a_reversed_range_and_of_a_veto(cli):
    write_csv("in.csv", [CASE | {"nitrate": "60 to 40", "action": "not boil"}])
    notes = cli("decide", "water.yaml", "--cases", "in.csv", "--bad-cells", "unknown").stderr
    assert "write the lower end first" in notes and "column `action` rules nothing out" in notes


def test_a_scenario_may_be_partly_known(cli):
    scenario = {"given": CASE | {"action": "not boil"}, "expect": {"action": "filter"}}
    Path("water.yaml").write_text(f"{SOURCE}scenarios: [{json.dumps(scenario)}]")
    assert "1 scenario passed" in cli("check", "water.yaml").output


def test_new_drafts_a_number_beside_limits_and_doubts_a_choice_of_values(cli):
    write_csv("samples.csv", SAMPLES)
    result = cli("new", "samples.csv", "--goal", "cause")
    assert "lead: {type: number}" in result.stdout
    assert "`look`: kept `h or m` among its values" in result.stderr


def test_new_drafts_words_where_ranges_predominate(cli):
    write_csv("ages.csv", [{"age": age, "ill": ill} for age in ("<18", "18 to 65", "70") for ill in ("yes", "no")])
    assert "age: {values:" in cli("new", "ages.csv", "--goal", "ill").stdout


def test_a_limit_is_learnt_from_and_evaluated(cli):
    Path("lead.yaml").write_text("""
cases: samples.csv
concepts: {lead: {type: number, range: [0, 0.1], better: high}, cause: {values: [none, pipes]}}
networks: {finder: {inputs: [lead], outputs: [cause], hidden: [], learn: {method: delta, rate: 2, iterations: 20}}}
""")
    outputs = []
    for cell in ("<0.005", 0.005):
        write_csv("samples.csv", [each | {"lead": cell} if each["lead"] == "<0.005" else each for each in SAMPLES])
        outputs.append(expert.load("lead.yaml").decide({"lead": 0.02})["cause"].outputs)
    assert outputs[0] == outputs[1]
    write_csv("test.csv", [{"lead": "<0.002", "cause": "none"}, {"lead": "0.06 to 0.09", "cause": "pipes"}])
    assert "this knowledge base  100.0%" in cli("evaluate", "lead.yaml", "--test", "test.csv").stdout


# The prompt


def test_a_question_takes_a_partly_known_answer(cli):
    lines = ["lead≤0.005 nitrate ≥ 60, latrine=no", "?", "2 or mud", ":save saved.json"]
    output = cli("consult", "water.yaml", input="\n".join(lines)).stdout
    assert "say so: `c or h`, or `not m`" in output and "action: filter" in output
    assert saved() == {"lead": "<=0.005", "nitrate": ">=60", "latrine": "no", "look": "h or m"}


def test_vetoes_add_up_and_are_undone_saved_and_resumed(consult, cli):
    output = consult("not boil", "not filt", ":undo", ":save saved.json")
    assert "Noted: action is not boil or filter." in output
    assert saved() == CASE | {"action": "not boil"}
    output = cli("consult", "water.yaml", input=":resume saved.json\n:answers").stdout
    assert "h (hazy) or m (muddy)" in output and "action: filter" in output


@pytest.mark.parametrize("line", [":change action", "action=unknown"])
def test_a_veto_can_be_taken_back(consult, line):
    assert "action: boil" in consult("not boil", line, ":save saved.json")
    assert saved() == CASE


@pytest.mark.parametrize(
    ("change", "action"), [("not boil", "filter"), ("action=not boil", "filter"), ("lead>0.5", "close")]
)
def test_what_if_takes_vetoes_and_limits(consult, change, action):
    supposed, real = consult(f":whatif {change}").split("Your answers are as they were.")
    assert f"action: {action}" in supposed and "action: boil" in real


def test_why_not_a_value_that_was_ruled_out(consult):
    assert "You have ruled out boil. `:change action` takes that back." in consult("not boil", "why not boil")


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("not biol", "did you mean `boil`?"),
        ("nitrat>=60", "there is no concept `nitrat`"),
        ("why not drink or close", "`why not` takes one value of `action`"),
    ],
)
def test_a_slip_is_named(consult, line, error):
    assert error in consult(line, code=1)


def test_a_taught_case_may_be_partly_known_but_its_outcome_may_not(cli):
    write_csv("samples.csv", SAMPLES)
    Path("cause.yaml").write_text("""
cases: samples.csv
concepts: {lead: {type: number}, cause: {values: [none, pipes, farm]}}
networks: {finder: {inputs: [lead], outputs: [cause], learn: {method: backprop, iterations: 1}}}
""")
    lines = ["lead<0.002", ":teach none", ":export taught", ":teach not farm"]
    assert "a true outcome is one value" in cli("consult", "cause.yaml", input="\n".join(lines), code=1).output
    assert Path("taught/cases.csv").read_text().splitlines()[-1] == "<0.002,,none"


# The service and its page


@pytest.mark.parametrize(("path", "schema"), [("/decide", "Decision"), ("/explain", "Explanation")])
def test_replies_with_bounds_and_vetoes_fit_the_openapi_document(client, path, schema):
    body = {"answers": CASE | {"action": "not boil"}} | ({"goal": "action"} if path == "/explain" else {})
    components = client.get("/openapi.json").json()["components"]
    validator = Draft202012Validator({"$ref": f"#/components/schemas/{schema}", "components": components})
    validator.validate(client.post(path, json=body).json())


def test_many_cases_have_bounds_and_take_no_veto(client):
    assert client.post("/decide_many", json={"cases": [CASE, {}]}).json()["score"]["bounds"] == [[2, 3], [0, 3]]
    assert client.post("/decide_many", json={"cases": [{"action": "not boil"}]}).status_code == 422


def test_a_view_words_partly_known_answers_and_offers_the_next_veto(client):
    view = client.post("/view", json={"answers": CASE | {"action": "not boil"}}).json()
    assert (view["partly_known"]["look"], view["partly_known"]["lead"]) == ("hazy or muddy", "<0.01 mg/L")
    assert [(each["value"], each["veto"]) for each in view["verdicts"]] == [
        ("filter", "not boil or filter"),
        ("from 2 to 3", None),
    ]


def test_a_guaranteed_verdict_is_final_beside_a_provisional_one(client):
    verdicts = client.post("/view", json={"answers": CASE}).json()["verdicts"]
    assert [each["standing"].partition(":")[0] for each in verdicts] == ["Final", "Provisional"]


@pytest.fixture
def page(client):
    """The page in a browser, whose requests go straight to the app."""
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    from playwright.sync_api import sync_playwright

    def reply(route):
        request = route.request
        response = client.request(request.method, request.url, content=request.post_data, headers=request.headers)
        route.fulfill(status=response.status_code, headers=dict(response.headers), body=response.content)

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(10_000)
        page.route("**/*", reply)
        page.goto(str(client.base_url))
        yield page


def test_the_page_takes_partly_known_answers_shows_bounds_and_rules_out(page):
    page.get_by_text("from 0 to 3").wait_for()
    typed = {"lead": "<0.01", "nitrate": "40 to 60"}
    for answered in range(1, 4):
        concept = page.locator("form").get_attribute("data-concept")
        if concept in typed:
            page.locator("input").fill(typed[concept])
            page.keyboard.press("Enter")
        else:
            page.locator("button[value=yes]").click()
        page.locator("#answers li").nth(answered - 1).wait_for()
    assert page.locator(".verdict h2").all_inner_texts() == ["boil", "from 2 to 3"]

    page.get_by_text("rule it out").click()
    page.locator("form[data-concept=look] #partly").click()
    page.get_by_label("hazy").check()
    page.get_by_label("muddy").check()
    page.get_by_text("Next").click()
    page.locator(".verdict h2", has_text="filter").wait_for()
    assert page.locator("#answers b").all_inner_texts()[-2:] == ["not boil", "hazy or muddy"]
    page.get_by_title("Take this back").click()
    page.locator(".verdict h2", has_text="boil").wait_for()
