"""Quotes, backslashes and full-width commas, in both spellings."""

import json

import pytest

import expert
from expert.api.loading import written
from expert.language.editing import edited
from tests.fuzzing import members_of, with_checksums

BASE = "concept a is a number\nconcept b is one of x, y\nrule r: if a > 1 then b is x\n"


def survives_converting(text):
    found = written(text)
    return all(written(expert.convert(found.trained(None), to)).model == found.model for to in ("kb", "yaml"))


def fault(text):
    with pytest.raises(expert.ExpertError) as raised:
        written(text)
    return str(raised.value)


@pytest.mark.parametrize("path", [r"in\north\rooms.csv", r"D:\records\new.csv", r"\\nas\runs\n.csv", r"..\New\r"])
def test_a_file_of_cases_keeps_its_backslashes_single_or_doubled(path):
    for spelled in (path, path.replace("\\", "\\\\")):
        text = f'cases "{spelled}"\n{BASE}'
        assert written(text).model.cases == (path,) and survives_converting(text)


@pytest.mark.parametrize(
    ("spelled", "meant"),
    [
        (r"One.\nTwo, \"quoted\", a\\b", 'One.\nTwo, "quoted", a\\b'),
        (r"Plan B:\nrest\nrecover", "Plan B:\nrest\nrecover"),
        (r"See C:\notes\rules.txt\nthen call", "See C:\\notes\\rules.txt\nthen call"),
        (r"In C:\data\new\nThen call", "In C:\\data\\new\nThen call"),
        (r"C:\Program Files\new\read.me", r"C:\Program Files\new\read.me"),
        (r"\\nas\reports\new.pdf", r"\\nas\reports\new.pdf"),
        (r"C:\\new\\a.txt", r"C:\new\a.txt"),
        (r"Site B:\u000aexample.org", "Site B:\nexample.org"),
    ],
)
def test_prose_keeps_its_line_breaks_and_its_windows_paths(spelled, meant):
    text = f'about "{spelled}"\n{BASE}'
    assert written(text).model.about == meant and survives_converting(text)


def test_a_hash_that_touches_a_word_of_the_dsl_is_refused():
    assert "cuts this text short" in fault(BASE.replace("x, y", "x, C#, y"))
    assert written(BASE.replace("x, y", "x, y #two\n  cost 2#each")).model.concepts["b"].names == ("x", "y")


SPACED_YAML = """\
concepts:
  blood pressure: {type: number}
  days in bed: {type: number}
  load:
    formula: "blood pressure" * "days in bed"
    ask_if: 'days in bed' > 0  # or there is none
  half: {formula: "blood pressure" / 2, help: 'one of: "a" b'}
  level: {of: "blood pressure", bands: {not high: 140, very high: }}
  next step: {values: [go home, stay in], otherwise: go home}
rules:
  r: if level is "very high" and "days in bed" > 2 and load > half then "next step" is "stay in"
"""
SPACED_DSL = """\
concept "blood pressure" is a number
concept "days in bed" is a number
concept load = "blood pressure" * "days in bed"
  ask if 'days in bed' > 0
concept half = "blood pressure" / 2
  help "one of: \\"a\\" b"
concept level is a band of "blood pressure"
  band "not high" under 140
  band "very high" beyond
concept "next step" is one of "go home", "stay in"
  otherwise "go home"
rule r: if level is "very high" and "days in bed" > 2 and load > half then "next step" is "stay in"
"""


def test_a_quoted_name_stands_anywhere_in_a_rule_or_formula():
    assert written(SPACED_YAML).model == written(SPACED_DSL).model and survives_converting(SPACED_YAML)
    assert expert.loads(SPACED_YAML).decide({"blood pressure": 150, "days in bed": 3})["next step"].value == "stay in"


@pytest.mark.parametrize("text", [SPACED_YAML, SPACED_DSL], ids=["yaml", "kb"])
@pytest.mark.parametrize(
    ("old", "name"),
    [
        ('"blood pressure" *', "blood pressure"),
        ("'days in bed' > 0", "days in bed"),
        ('"days in bed" > 2', "days in bed"),
        ('is "very high"', "very high"),
        ('then "next step"', "next step"),
        ('is "stay in"', "stay in"),
    ],
)
def test_an_unquoted_name_with_spaces_is_shown_in_quotes(text, old, name):
    assert f'in quotes: `"{name}"`' in fault(text.replace(old, old.replace('"', "").replace("'", "")))


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("concept resting heart rate is a number", "resting heart rate"),
        ("concept c is one of low, very high, top", "very high"),
        ("concept c is a number\n  ask How old is it?", "How old is it?"),
        ("concept c is one of at home, out", "at home"),
        ("title Care at home  # a draft", "Care at home"),
        ("rule q: if body mass > 3 then b is x", "body mass"),
        ("network n concludes b from a, shoe size", "shoe size"),
    ],
)
def test_so_is_one_that_is_declared_nowhere(line, shown):
    assert f'in quotes: `"{shown}"`' in fault(BASE + line)


def test_quotes_inside_the_same_quotes_are_named():
    assert "quotes inside quotes" in fault('concepts: {}\nrules:\n  r: "if "a b" > 1 then c is d"')


WIDE_YAML = """\
concepts:
  水质: {values: [优，良， "差，很差"，中]，question: 请问，水质如何}
  水量: {type: number，range: [0，9]}
  结论: {values: {好: 很好，可饮用，坏: 不可饮用}，also: ["甲"，"乙，丙"]}
networks:
  n: {inputs: [水质，水量]，outputs: [结论]，theory: [if 水质 in (优，良) then 结论 is 好，if 水量 > 5 then 结论 is 坏]}
rules:
  r: if 水质 in (中，"差，很差") and max(水量，1) > 0 then 结论 is 坏
"""
WIDE_DSL = """\
concept 水质 is one of 优，良， "差，很差"，中
  ask 请问，水质如何
concept 水量 is a number
  from 0 to 9
concept 结论 is one of 好，
    坏
  value 好 means 很好，可饮用
  value 坏 means 不可饮用
  also "甲"，"乙，丙"
network n concludes 结论 from 水质，水量
  theory if 水质 in (优，良) then 结论 is 好
  theory if 水量 > 5 then 结论 is 坏
rule r: if 水质 in (中，"差，很差") and max(水量，1) > 0 then 结论 is 坏
"""


@pytest.mark.parametrize("text", [WIDE_YAML, WIDE_DSL], ids=["yaml", "kb"])
def test_a_full_width_comma_separates_items_but_not_prose(text):
    kb = expert.loads(text)
    quality, verdict = kb.concepts["水质"], kb.concepts["结论"]
    assert (quality.names, quality.question) == (("优", "良", "差，很差", "中"), "请问，水质如何")
    assert ([value.label for value in verdict.values], verdict.also) == (["很好，可饮用", "不可饮用"], ("甲", "乙，丙"))
    assert [kb.decide({"水质": each, "水量": 1})["结论"].value for each in quality.names] == ["好", "好", "坏", "坏"]
    assert survives_converting(text)


@pytest.mark.parametrize("spelling", ["yaml", "kb"])
def test_a_draft_quotes_what_holds_a_full_width_comma(spelling):
    cases = [{"天，气": weather, "去": go} for weather, go in [("晴，热", "是"), ("雨", "否")] * 3]
    assert set(written(expert.draft(cases, "去", spelling=spelling)).model.concepts["天，气"].names) == {"晴，热", "雨"}


def test_a_declared_value_with_a_full_width_comma_may_stand_bare_in_a_rule():
    text = 'concepts: {a: {values: ["冷，湿", 干]}, b: {values: [x]}}\nrules:\n  r: if a is 冷，湿 then b is x'
    assert expert.loads(text).decide({"a": "冷，湿"})["b"].value == "x" and survives_converting(text)


def test_a_trained_file_whose_path_was_read_with_line_breaks_still_opens():
    kb = expert.loads(BASE)
    edits = {("concepts", "b", "values"): ["C:\new.txt"], ("rules", "r", "rule"): r'if a > 1 then b is "C:\new.txt"'}
    members = members_of(kb.to_bytes()) | {"document.json": json.dumps(edited(kb.contents.document, edits)).encode()}
    del members["expressions.json"]
    kb = expert.loads(with_checksums(members))
    assert kb.decide({"a": 2})["b"].value == "C:\new.txt"
