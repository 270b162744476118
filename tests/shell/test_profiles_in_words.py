"""What explanations, `check`, `show` and the other commands say of a network with profiles."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import expert
from expert.knowledge.weights import Discrepancy, TrainingReport
from expert.wording import sentences
from expert.wording.profiles import AUTHORS_OWN

ROWS = [
    ["fault", "noise=gravel", "noise=whine", "leak", "heat > 80 °C"],
    ["cavitation", "Usually", "", "x", "0.1"],
    ["worn bearing", "", "usually", "never", "90%"],
]


def source(rows=ROWS):
    return expert.draft([dict(zip(rows[0], row)) for row in rows[1:]], profiles=True)


@pytest.fixture(scope="module")
def kb():
    return expert.loads(source())


def after_cases(kb, cases, **found):
    report = TrainingReport(method="profiles", cases=cases, curve=(), **found)
    training = replace(kb.engine.training, reports={"main": report}, cases=cases)
    return expert.KnowledgeBase(kb.contents._replace(training=training), kb.engine.model)


def explained(kb, **answers):
    return "\n".join(sentences.explanation(kb.engine.model, kb.explain(answers)))


@pytest.mark.parametrize(
    ("answers", "said"),
    [
        ({"noise": "whine"}, "By the profiles, worn bearing usually has noise whine; cavitation rarely does."),
        ({"leak": "no"}, "worn bearing never has leak; cavitation usually does. This case does not."),
        ({"heat": 90}, "worn bearing has heat over 80 °C 90% of the time; cavitation does 10% of the time."),
        ({"leak": "yes", "noise": "whine"}, "Yet by the profiles, cavitation rarely has noise whine; worn bearing"),
    ],
)
def test_a_verdict_is_explained_once_in_the_authors_words(kb, answers, said):
    assert explained(kb, **answers).count(said) == 1


def test_a_rules_verdict_is_not_put_down_to_the_profiles():
    kb = expert.loads(source() + "rules:\n  sure: if noise is gravel then fault is cavitation\n")
    assert "profiles" not in explained(kb, noise="gravel")
    assert not list(sentences.remarks(kb.engine.model, kb.decide({"noise": "gravel"})["fault"]))


@pytest.mark.parametrize(("cases", "is_said"), [(29, True), (30, False)])
def test_the_chances_are_the_authors_own_under_thirty_cases(kb, cases, is_said):
    lines = sentences.remarks(kb.engine.model, after_cases(kb, cases).decide({"leak": "no"})["fault"])
    assert (AUTHORS_OWN in [line.text for line in lines]) == is_said


def test_the_prompt_says_both(cli):
    said = " ".join(cli("consult", "pumps", input="1\n" * 10).stdout.split())
    assert AUTHORS_OWN in said
    assert "By the profiles, " in said


def test_check_names_lookalikes_and_idle_signs():
    rows = [
        ["fault", "leak", "hum", "smoke"],
        ["a", "usually", "often", "never"],
        ["b", "often", "60%", "never"],
        ["c", "never", "often", "always"],
    ]
    alike, idle = expert.check(expert.loads(source(rows))).findings
    assert "can hardly tell `a` from `b`\n" in alike.message
    assert "nothing is told by `hum`" in idle.message


def test_check_finds_nothing_in_the_bundled_troubleshooter():
    assert expert.check("pumps").findings == ()


def test_show_and_report_give_the_table_its_worth_and_where_the_cases_disagree(kb, cli):
    found = (Discrepancy(sign=1, value=1, level=0, share=0.4, cases=25), Discrepancy(2, 0, 0, 0.5, 10))
    after_cases(kb, 40, worth=12.0, discrepancies=found).save("kb.kbz")
    cli("report", "kb.kbz")
    page = Path("report.html").read_text().replace('</td><td dir="auto">', " ").replace("&lt;", "<")
    for said in (" ".join(cli("show", "kb.kbz").stdout.split()), page):
        assert "leak x never" in said
        assert "A row is worth 12 cases" in said
        assert "worn bearing leak=yes never (1%) 40% +39 points 25 cases" in said
        assert "cavitation heat <= 80 90% 50% -40 points 10 cases" in said
    described = json.loads(cli("show", "kb.kbz", "--json").stdout)["networks"]["main"]["profiles"]
    assert described["discrepancies"][0]["observed"] == 0.4


def test_it_is_measured_compared_and_read_back_as_rules_with_no_training(kb):
    cases = [{"noise": "other", "leak": "yes", "heat": 90, "fault": "cavitation"}]
    leakier = expert.loads(source().replace("never", "often"))
    assert expert.evaluate(kb, test=cases, consultations=0, jobs=1)["fault"]["score"] == 1
    assert "worn bearing" in json.dumps(expert.diff(kb, leakier, cases).to_dict())
    assert expert.rules(kb).agreement > 0.9


def test_it_has_nothing_to_tune(kb):
    with pytest.raises(expert.ExpertError, match="no settings to tune"):
        expert.tune(kb, [{"noise": "other", "leak": "yes", "heat": 90, "fault": "cavitation"}], rates=[0.1], jobs=1)
