"""Watched values, procedures and `most`, through each interface."""

import json

import pytest
from fastapi.testclient import TestClient

import expert
from expert.wording import sentences
from expert.wording.shares import small_chance
from tests.inference.handmade import SCREENING, screening
from tests.shell.test_openapi import body_schema, fits

SURVEY = """
concept smell is one of no, yes
  cost 2
concept damp is one of no, yes
  cost 500
concept rot is one of no, yes
concept action is one of leave, repair
  otherwise leave
procedure floor_survey costs 80 and gives damp, rot
rule r: if smell is yes and damp is yes and rot is yes then action is repair
"""
NEEDED = "This needs a procedure: floor survey, which costs 80. It also gives rot."


def lines(kb, answers, goal="ill"):
    model, verdict = kb.engine.model, kb.decide(answers)[goal]
    watched = [each.text for each in sentences.remarks(model, verdict) if each.kind == "watched"]
    return [sentences.headline(model.concepts[goal], verdict), *watched]


@pytest.mark.parametrize(
    ("chance", "text"),
    [
        (0.214, "21%"),
        (0.0097, "1%"),
        (0.0042, "0.4%"),
        (0.00031, "0.03%"),
        (1e-9, "under 0.01%"),
        (0, "0%"),
        (0.997, "over 99%"),
    ],
)
def test_a_small_chance_keeps_a_digit(chance, text):
    assert small_chance(chance) == text


def test_a_watched_chance_stands_beside_the_usual_one():
    kb = screening("watch yes")
    verdict = kb.decide({"sign": "no"})["ill"]
    chance = verdict.probabilities["yes"]
    assert verdict.watched == {"yes": (chance, 0.1)}
    assert verdict.to_dict()["watched"] == {"yes": {"chance": chance, "usual": 0.1}}
    assert lines(kb, {"sign": "no"})[1:] == [f"Chance that ill is yes: {small_chance(chance)}, against 10% in general"]
    table = kb.decide_many([{"sign": "no"}, {"sign": "yes"}])["ill"]
    assert [each["yes"].chance for each in table.watched] == table.probabilities[:, 1].tolist()
    assert [each["yes"]["usual"] for each in table.to_dict()["watched"]] == [0.1, 0.1]


def test_a_watched_verdict_gives_its_chance_once():
    (headline,) = lines(screening("watch yes"), {"sign": "yes"})
    assert headline.endswith("%, against 10% in general, from screen]") and headline.count("%") == 2


def test_the_page_is_given_each_watched_chance_to_show_beside_its_questions():
    client = TestClient(expert.create_app(screening("watch yes, no")))
    (verdict,) = client.post("/view", json={"answers": {}}).json()["verdicts"]
    assert [line.rpartition(", ")[2] for line in verdict["watched"]] == [
        "against 10% in general",
        "against 90% in general",
    ]


def test_a_rare_value_is_watched_unless_the_author_says_not():
    cases = [{"sign": each, "ill": each} for each in ["no"] * 57 + ["yes"] * 3]
    assert lines(expert.loads(SCREENING.format(more=""), cases), {})[1].endswith(", against 5% in general")
    unwatched = expert.loads(SCREENING.format(more="unwatched"), cases)
    assert len(lines(unwatched, {})) == 1 and "watched" not in unwatched.decide({})["ill"].to_dict()


def test_a_goal_that_the_cases_do_not_record_has_no_usual_share():
    kb = screening(
        "concept act is one of wait, treat\nwatch treat\notherwise wait\nrule r: if ill is yes then act is treat"
    )
    chance, usual = kb.decide({})["act"].watched["treat"]
    assert usual is None and lines(kb, {}, "act")[1:] == [f"Chance that act is treat: {small_chance(chance)}"]


def test_no_chance_is_given_where_rules_are_sure_or_there_is_no_verdict():
    kb = expert.loads(SURVEY.replace("otherwise leave", "otherwise leave\n  watch repair"))
    assert lines(kb, {"smell": "no"}, "action") == ["action: leave  [since no rule concludes anything else]"]
    assert lines(kb, {}, "action") == ["action: no verdict"] and kb.decide({})["action"].watched == {}


def test_a_procedure_is_paid_for_once():
    kb, answers, steps = expert.loads(SURVEY), {}, []
    while question := (turn := kb.consult(answers)).question:
        steps.append((question.concept, question.procedure, question.cost, turn.cost))
        answers[question.concept] = "yes"
    assert steps == [("smell", None, 2, 0), ("damp", "floor_survey", 80, 2), ("rot", "floor_survey", 0, 82)]
    assert turn.to_dict()["cost"] == 82 and kb.consult({"damp": None}).cost == 0
    assert kb.to_dict()["procedures"] == {"floor_survey": {"cost": 80, "gives": ["damp", "rot"]}}


def test_the_prompt_names_a_procedure_until_it_is_paid_for(cli, tmp_path):
    (tmp_path / "survey.kb").write_text(SURVEY)
    said = cli("consult", "survey.kb", input="yes\nyes\nyes\n").stdout
    assert said.count("needs a procedure") == 1 and NEEDED in said and "Cost so far: 82." in said
    assert cli("consult", "survey.kb", input="yes\nunknown\nno\n").stdout.count("needs a procedure") == 2
    assert "Cost" not in cli("consult", "xor", input="0\n1\n").stdout


def test_the_service_gives_the_procedure_and_the_cost():
    client = TestClient(expert.create_app(expert.loads(SURVEY)))
    view = client.post("/view", json={"answers": {"smell": "yes"}}).json()
    assert (view["procedure_needed"], view["spent"]) == (NEEDED, "Cost so far: 2.")
    view = client.post("/view", json={"answers": {"smell": "yes", "damp": "yes"}}).json()
    assert (view["procedure_needed"], view["question"]["procedure"], view["cost"]) == ("", "floor_survey", 82)


def test_the_openapi_document_has_most_and_the_watched_chances():
    client = TestClient(expert.create_app(screening("watch yes")))
    document = client.get("/openapi.json").json()
    body = body_schema(document, "/consult")
    assert [fits(document, body, {"answers": {}, "most": each}) for each in (0, -1, 1.5)] == [True, False, False]
    decision = document["components"]["schemas"]["Decision"]
    reply = client.post("/decide", json={"answers": {}}).json()
    assert fits(document, decision, reply)
    assert not fits(document, decision, {"ill": reply["ill"] | {"watched": {"yes": 0.1}}})


def test_most_cuts_a_consultation_short_through_each_interface(cli, bundled):
    kb, answers = bundled("soybean"), {"date": "june", "precip": None}
    assert kb.consult(answers, most=3).status == "open"
    turns = [
        kb.consult(answers, 0.99, None, 2).to_dict(),
        json.loads(cli("consult", "soybean", "date=june", "--most", 2, "--json", input="unknown\n").stdout),
        TestClient(expert.create_app(kb)).post("/consult", json={"answers": answers, "most": 2}).json(),
    ]
    assert [(turn["question"], turn["status"]) for turn in turns] == [(None, "provisional")] * 3


def test_most_holds_back_no_question_that_a_rule_needs():
    assert expert.loads(SURVEY).consult({}, most=0).question.concept == "smell"


@pytest.mark.parametrize("most", [-1, 2.5, True, "ten", [3], float("inf"), float("nan")])
def test_most_is_a_whole_number(bundled, most):
    with pytest.raises(expert.ExpertError, match="`most` is a whole number of answers, 0 or more"):
        bundled("xor").consult({}, most=most)


@pytest.mark.parametrize("most", ["-1", "2.5"])
def test_the_command_refuses_any_other_most(cli, most):
    assert "is not a whole number of 0 or more" in cli("consult", "xor", "--most", most, code=2).stderr
