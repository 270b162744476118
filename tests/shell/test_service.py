import json
import re
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

import expert

CASE = {
    "canker_lesion": "dna",
    "leafspot_size": "gt-1/8",
    "date": "june",
    "precip": "lt-norm",
    "leafspots_marg": "w-s-marg",
}


@contextmanager
def served(*arguments):
    with subprocess.Popen(
        [sys.executable, "-m", "expert", "serve", *map(str, arguments), "--port", "0"],
        stderr=subprocess.PIPE,
        text=True,
    ) as child:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+", child.stderr.readline())[0]
        finally:
            child.terminate()
        assert set(child.stderr.read().splitlines()) <= {"WARNING:  Invalid HTTP request received."}  # and no answer


@pytest.fixture(scope="module")
def soybean():
    with served("soybean", "--workers", "2") as url, httpx.Client(base_url=url, trust_env=False, timeout=30) as client:
        yield client


def test_python_the_cli_http_and_the_page_hold_the_same_consultation(bundled, cli, soybean, browser):
    kb, told, page = bundled("soybean"), {}, browser.new_page()
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(str(soybean.base_url))
    while (turn := kb.consult(told)).question:
        over_http = soybean.post("/consult", json={"answers": told}).json()
        assert over_http["question"] == turn.question.to_dict()
        told[turn.question.concept] = answer = CASE.get(turn.question.concept, turn.question.values[0])
        page.locator(f'form[data-concept="{turn.question.concept}"] button[value="{answer}"]').click()
    value = turn.decision["disease"].value
    assert soybean.post("/decide", json={"answers": told}).json()["disease"]["value"] == value
    assert page.locator(".verdict h2").inner_text() == kb.concepts["disease"].call(value)
    piped = cli("consult", "soybean", input="\n".join(told.values())).stdout
    assert [line for line in piped.splitlines() if line.endswith("?")] == [
        kb.concepts[name].asking for name in told
    ] and f"disease: {value}" in piped
    assert all(url.startswith(str(soybean.base_url)) for url in requested)


def test_the_page_works_by_keyboard_on_a_phone_from_right_to_left_and_keeps_text_as_text(browser, tmp_path):
    (tmp_path / "kb.yaml").write_text("""
title: ارزیابی <img src=x onerror="document.title='owned'">
concepts:
  age: {type: number, range: [0, 120]}
  signs: {values: ["<b>تب</b>", سرفه], several: true, ask_if: age > 1}
  pain: {values: [کم, زیاد], ask_if: signs has "<b>تب</b>"}
  care: {values: [خانه, پزشک], otherwise: خانه}
rules: {r: if pain is زیاد then care is پزشک}
""")
    with served(tmp_path / "kb.yaml") as url:
        page = browser.new_page(viewport={"width": 360, "height": 700})
        page.goto(url)
        page.locator("input:focus").fill("200")
        page.keyboard.press("Enter")
        assert "from 0 to 120" in page.locator("#error:not(:empty)").inner_text()
        page.locator("input:focus").fill("۳۰")
        for concept, keys in (("age", ["Enter"]), ("signs", ["Tab", "Space", "Tab", "Tab", "Enter"]), ("pain", ["2"])):
            page.wait_for_selector(f'form[data-concept="{concept}"]')
            for key in keys:
                page.keyboard.press(key)
        assert page.locator(".verdict h2").inner_text() == "پزشک"
        assert page.evaluate("[document.dir, document.images.length, document.documentElement.scrollWidth]") == [
            "rtl",
            0,
            360,
        ]
        page.locator("#answers button").last.click()
        page.keyboard.press("1")
        assert (
            page.locator(".verdict h2").inner_text() == "خانه" and "<b>تب</b>" in page.locator("#answers").inner_text()
        )


def test_a_bad_answer_names_the_concept_and_its_values(soybean, bundled):
    reply = soybean.post("/decide", json={"answers": {"hail": "maybe"}})
    assert (reply.status_code, reply.json()["concept"], reply.json()["values"]) == (422, "hail", ["yes", "no"])
    assert (
        reply.headers["Expert-Fingerprint"]
        == bundled("soybean").fingerprint
        == soybean.get("/health").json()["fingerprint"]
    )


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("/decide", "{", 400),
        ("/decide", "[" * 100_000, 400),
        ("/decide", '{"answers": []}', 422),
        ("/decide", '{"answers": {"\\ud800": 1}}', 422),
        ("/decide", '{"answers": {"hail": ' + "[" * 900 + "]" * 900 + "}}", 422),
        ("/consult", '{"answers": {}, "certainty": 7}', 422),
        ("/explain", '{"answers": {}, "goal": ["hail"]}', 422),
        ("/decide_many", '{"cases": [{"hial": "no"}, 3]}', 422),
        ("/decide", " " * 5_000_000, 413),
    ],
    ids=range(9),
)
def test_a_bad_request_is_refused(bundled, path, body, status):
    assert TestClient(expert.create_app(bundled("soybean"))).post(path, content=body).status_code == status


def test_it_allows_no_other_origin_or_host_name_and_exposes_no_file(soybean):
    assert (
        "access-control-allow-origin"
        not in soybean.get("/concepts", headers={"Origin": "http://elsewhere.test"}).headers
    )
    assert soybean.get("/concepts", headers={"Host": "elsewhere.test"}).status_code == 400
    assert {soybean.get(path).status_code for path in ("/page.html", "/docs", "/soybean.kbz")} == {404}


@pytest.mark.parametrize(
    ("allowed", "statuses"),
    [
        (["Clinic.test:8443", "*.ward.test:*", "https://bücher.test/"], [200, 200, 200, 200, 400]),
        (["*"], [200] * 5),
    ],
)
def test_an_allowed_host_may_have_a_port_or_a_wildcard(allowed, statuses):
    names = ["clinic.test:8443", "a.ward.test", "xn--bcher-kva.test", "localhost", "elsewhere.test"]
    with served("xor", *(f"--allow-host={each}" for each in allowed)) as url, httpx.Client(trust_env=False) as client:
        assert [client.get(f"{url}/health", headers={"Host": name}).status_code for name in names] == statuses


@pytest.mark.parametrize("name", ["*ward.test", "app.*.test", "a.test,b.test", "a.test/path", ""])
def test_a_host_that_no_request_could_match_is_refused_at_the_start(cli, name):
    assert "takes a host name" in cli("serve", "xor", "--port", 0, "--allow-host", name, code=1).stderr


def test_it_can_be_mounted_and_opened_to_an_origin(bundled):
    outer = FastAPI()
    outer.mount("/xor", expert.create_app(bundled("xor"), origins=["http://app.test"]))
    client, cases = TestClient(outer), [{"x1": 0, "x2": 1}, {"x1": 1}]
    reply = client.post("/xor/decide_many", json={"cases": cases}, headers={"Origin": "http://app.test"})
    assert reply.json() == json.loads(json.dumps(bundled("xor").decide_many(cases).to_dict()))
    assert reply.headers["access-control-allow-origin"] == "http://app.test"
    document = client.get("/xor/openapi.json").json()
    assert document["servers"] == [{"url": "/xor"}] and document["components"]["schemas"]["Answers"]["properties"][
        "x1"
    ]["anyOf"][0]["enum"] == ["0", "1"]


@pytest.mark.slow
def test_schemathesis_finds_no_server_error(tmp_path, request):
    with served(request.config.rootpath / "tests" / "formats" / "1" / "everything.kbz") as url:
        command = [
            sys.executable,
            "-m",
            "schemathesis.cli",
            "run",
            f"{url}/openapi.json",
            "--url",
            url,
            "--seed",
            "0",
            "--max-examples",
            "15",
        ]
        result = subprocess.run(
            [*command, "--phases", "coverage,fuzzing", "--checks", "not_a_server_error,response_schema_conformance"],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
    assert result.returncode == 0 and "passed" in result.stdout, result.stdout
