import json
from pathlib import Path

import jsonschema
import pytest
import yaml

import expert
from expert.language.bundled import bundled
from expert.language.schema import json_schema

EVERYTHING = Path(__file__).parent.parent / "formats" / "everything.yaml"
CITY = """\
scales:
  grade: {v: {code: 1.5, label: very good}, b: {code: -1.5, label: bad}}
concepts:
  beds: {scale: grade}
  doctors: {scale: grade}
  people: {type: number}
  capacity: {scale: grade}
rules:
  no_doctors: if doctors is b then capacity is b
"""


def fault(source):
    with pytest.raises(expert.ExpertError) as raised:
        expert.loads(source)
    return str(raised.value)


def test_a_fault_points_at_its_word_and_offers_the_fix():
    assert fault(CITY.replace("doctors is b", "doctors is bda")).splitlines() == [
        "<text>:9:29: `doctors` has no value `bda`",
        "  no_doctors: if doctors is bda then capacity is b",
        "                            ^^^",
        "  help: its values are v (very good) and b (bad); did you mean `bad`?",
    ]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("rules:", "rulez:", "did you mean `rules`?"),
        ("if doctors", "if docters", "did you mean `doctors`?"),
        ("is b then", "is b && beds is b then", "write `and`"),
        ("is b then", "is b or v then", "each side of `and` or `or` is a whole test"),
        (" then", "", "`then`"),
        ("doctors is b", "doctors has b", "write `is` or `is not`"),
        ("doctors is b", "capacity is v", "cycle"),
        ("doctors is b", "people is > 5", "compare without `is`"),
        ("doctors is b", "open(people) > 1", "there is no function `open`"),
        ("doctors is b", "chance(beds is b) > 0.5", "calibrated network"),
        ("doctors is b", "(" * 300 + "doctors is b" + ")" * 300, "nested more than"),
        ("  people: {type: number}", "  beds: {type: number}", "`beds` stands twice"),
        ("{type: number}", "{type: number, question: How many, all told?}", "a comma ends the text"),
        ("{type: number}", "\n    type: number\n    question: People in ward #3?", "cuts this text short"),
        ("{type: number}", "{type: number, range: [5, 1]}", "from low to high"),
        ("{type: number}", "{}", "does not say what it holds"),
        ("  beds: {", "  beds:\xa0{", "it has a no-break"),
        ("scales:", "title:\xa0City\nscales:", "line 1 has a no-break"),
        ("  beds:", "\tbeds:", "spaces, not tabs"),
        ("beds: {scale: grade}", "beds: {scale: grad}", "did you mean `grade`?"),
        ("{type: number}", "!!python/object:os.system {}", "tags are not read"),
    ],
)
def test_a_slip_gets_a_message_that_names_its_cause(old, new, said):
    assert said in fault(CITY.replace(old, new))


def test_all_faults_are_reported_at_once():
    found = fault(CITY + "  two: if bedz is b then capacity is b\n  three: if beds is x then capacity is b\ntitel: x\n")
    assert all(word in found for word in ("`bedz`", "`x`", "`titel`"))


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("concept a is one of x y", "in quotes"),
        ("concept a is one of x, y\nconcpt b is a number", "did you mean `concept`?"),
        ("concept a is one of x, y\nrule r: if a is x then a is\nrule q: if a is y then a is x", "<text>:2:"),
        ('concept a is one of x, y\n  ask "Which?', "close the quotes"),
    ],
)
def test_the_dsl_has_friendly_messages_too(source, said):
    assert said in fault(source)


def test_yaml_keeps_words_as_they_were_written():
    kb = expert.loads(
        "concepts:\n  a: {values: [no, 007, 1e-5, null]}\n  b: {values: [x], otherwise: x}\n"
        "rules: {r: if a is no then b is x}"
    )
    assert kb.concepts["a"].names == ("no", "007", "1e-5", "null")


def test_names_may_be_in_any_script_and_hold_signs_and_keywords():
    kb = expert.loads(
        """
        concept आयु is a number
        concept "yearly income" is one of "<=50K", "no known savings", "if", gt-norm
        concept 等级 is one of 好, خوب
        rule 一: IF आयु > ۱۸ and "yearly income" in ("<=50K", "if", gt-norm) THEN 等级 is خوب
        """.replace("\n        ", "\n")
    )
    for each in (kb, expert.loads(expert.convert(kb))):
        assert each.decide({"आयु": "۲۰", "yearly income": "<=50k"})["等级"].value == "خوب"


@pytest.mark.parametrize("path", [*bundled((".yaml", ".kb")).values(), EVERYTHING], ids=lambda path: path.stem)
def test_converting_loses_nothing_and_the_schema_accepts_it(path, tmp_path):
    from expert.api.loading import parsed_source, written

    model = parsed_source(path).model
    for spelling in ("kb", "yaml"):
        text = expert.convert(path, spelling)
        assert written(text, folder=path.parent).model == model
    jsonschema.validate(json.loads(json.dumps(yaml.safe_load(text))), json_schema())


def test_the_shipped_schema_is_current_and_refuses_an_unknown_key():
    shipped = json.loads((EVERYTHING.parents[2] / "grammars" / "expert.schema.json").read_text())
    assert (
        shipped["$defs"]["ConceptKeys"]["properties"].keys()
        == json_schema()["$defs"]["ConceptKeys"]["properties"].keys()
    )
    assert shipped["properties"].keys() == json_schema()["properties"].keys()
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"concepts": {"a": {"valeus": ["x"]}}}, shipped)


PANEL = """
scales: {mark: {poor: 0, good: 1}}
concepts: {a: {scale: mark}, score: {type: number}, z: {values: [x, y]}}
panels: {p: {experts: {one: 0.9}, weights: {score: {a: [1]}}}}
networks: {n: {inputs: [score], outputs: [z]}}
fusions: {f: {concludes: z, sources: {n: a}}}
"""


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("good: 1", "good: 0", "from worst to best"),
        ("{a: [1]}", "{b: [1]}", "no concept `b`"),
        ("{scale: mark}", "words", "keys with values"),
    ],
)
def test_a_broken_panel_or_concept_is_reported(old, new, said):
    assert said in fault(PANEL.replace(old, new))


def test_a_scenario_is_given_answers_however_they_are_spelled_and_no_verdict():
    text = (
        "concepts: {size: {values: {s: small, l: large}}, age: {type: number}, fits: {values: [ok]}}\n"
        "rules: {r: if size is s and age > 1 then fits is ok}\n"
        "scenarios: [{given: {Size: SMALL, age: null}, expect: {fits: null}}]\n"
    )
    assert expert.loads(text).engine.model.scenarios[0].given == {"size": "s", "age": None}
    with pytest.raises(expert.ExpertError, match=":3:35: `fits` is concluded"):
        expert.loads(text.replace("age: null", "fits: ok"))
