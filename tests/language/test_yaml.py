"""YAML as people and programs write it."""

import pytest
import yaml

import expert
from expert.api.loading import written
from expert.language.editing import rewritten

WARD = """\
concepts:
  age: {type: number}
  place: {values: [bay, "bay #2", hall]}
  urgent: {values: [now, later], otherwise: later}
rules:
  old: if age > 80 then urgent is now
"""
RULE = "if age > 80 then urgent is now"


def model(text):
    return written(text).model


def fault(text):
    with pytest.raises(expert.ExpertError) as raised:
        written(text)
    return str(raised.value)


@pytest.mark.parametrize("style", [">", "|", ">-", "|+", ">+"])
def test_rules_and_formulas_may_be_block_scalars(style):
    kb = expert.loads(
        f"concepts:\n  a: {{type: number}}\n  b:\n    formula: {style}\n      a *\n      2\n\n"
        f"  c: {{values: [x, y]}}\nrules:\n  r: {style}\n    if b\n      > 5\n\n    then c\n    is x  # so it is\n\n"
    )
    assert kb.decide({"a": 3})["c"].value == "x"
    assert "rule r: if b > 5 then c is x\n" in expert.convert(kb)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("{values: [now, later], otherwise: later}", "\n    values:\n      now: Go to room #4\n      later:"),
        ("{values: [now, later], otherwise: later}", "\n    values:\n      now: #1 priority\n      later:"),
        ("{values: [now, later], otherwise: later}", "\n    values:\n      - now\n      - list #b"),
        ("{type: number}", "\n    type: number\n    unit: size #10 cans"),
        ("{type: number}", "\n    type: number\n    also:\n      - field #7"),
        ('[bay, "bay #2", hall]', "[bay #2,\n    hall]"),
        (RULE, "if age > 80 then place is bay #2"),
        (RULE, 'if place is "bay #2" then urgent is now'),
        (RULE, f"{RULE}\nscenarios:\n- expect: {{urgent: now}}\n  given:\n    place: bay #2"),
        (RULE, f"{RULE}\nscenarios:\n- expect: {{urgent: now}}\n  name: Patient #9"),
    ],
)
def test_text_that_a_hash_would_cut_short_is_refused(old, new):
    assert "` #` cuts this text short" in fault(WARD.replace(old, new))


def test_comments_still_follow_text_numbers_flags_keywords_and_rules():
    commented = WARD.replace(RULE, RULE + " #see the ward's book").replace(
        "{type: number}",
        "\n    type: number #kind\n    cost: 2 #pounds\n    required: true #always\n    unit: years # whole ones",
    )
    assert model(commented) == model(WARD.replace("number}", "number, cost: 2, required: true, unit: years}"))


@pytest.mark.parametrize("null", ["null", "~", "Null", "NULL"])
def test_null_is_nothing(null):
    document = yaml.safe_load(WARD) | {"title": None, "cases": None, "networks": None, "scenarios": None}
    document["concepts"]["age"] |= dict.fromkeys(["question", "unit", "also", "range", "ask_if", "otherwise"])
    document["concepts"]["urgent"]["values"] = {"now": None, "later": {"label": None, "advice": None}}
    document["concepts"]["stage"] = {"of": "age", "bands": {"young": 18, "grown": None}}
    document["rules"]["old"] = {"rule": RULE, "because": None}
    plain = WARD.replace("rules:", "  stage: {of: age, bands: {young: 18, grown: }}\nrules:")
    assert model(yaml.dump(document, sort_keys=False).replace("null", null)) == model(plain)


def test_a_value_named_null_and_a_quoted_null_stay():
    text = WARD.replace("later", "null").replace("{type: number}", '{type: number, label: "null"}')
    kb = expert.loads(text.replace('[bay, "bay #2", hall]', "{null: null, hall: }"))
    assert kb.decide({"age": 3})["urgent"].value == "null" == kb.concepts["age"].label
    assert [(value.name, value.label) for value in kb.concepts["place"].values] == [("null", ""), ("hall", "")]


MERGED = """\
concepts:
  a: &length {type: number, unit: cm, cost: 2}
  b: &dear {type: number, cost: 9, help: Measure twice.}
  c: {unit: m, <<: [*length, *dear]}
  d: {<<: *dear, help: null}
  e: {values: &sizes {small: S, large: L}}
  f: {values: {none: N, <<: *sizes, large: XL, "<<": much less}}
rules: {r: if a > b then f is large}
"""


def test_own_keys_win_a_merge_and_then_the_first_mapping_named():
    c, d, e, f = map(model(MERGED).concepts.get, "cdef")
    assert (c.unit, c.cost, c.help, d.cost, d.help) == ("m", 2, "Measure twice.", 9, "")
    assert {each.name: each.label for each in f.values} == {"none": "N", "small": "S", "large": "XL", "<<": "much less"}
    assert e.values[1].label == "L"
    assert model(MERGED.replace("[*length,", "[" + "*length, " * 5000)) == model(MERGED)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("<<: *dear", "<<: dear", "merges a mapping"),
        ("*length, *dear", "*length, [*dear]", "merges a mapping"),
        ("<<: *dear", "<<: *dear, <<: *length", "stands twice"),
        ("<<: *sizes", "huge: *sizes", "`small` is not a key"),
        ("<<: *dear", "<<: {" * 60 + "}" * 60, "nested more than"),
        ("*length, *dear", "&w {also: [" + "x, " * 2000 + "]}" + ", *w" * 600, "over 1,000,000 items"),
    ],
    ids=range(6),
)
def test_a_bad_merge_or_alias_is_a_fault(old, new, said):
    assert said in fault(MERGED.replace(old, new))


def test_an_edit_fills_a_null_and_leaves_what_is_merged():
    text = WARD.replace(", otherwise: later", "") + "networks:\n  n: {inputs: [age], outputs: [urgent], learn: null}\n"
    edit = {("networks", "n", "learn", "method"): "adam"}
    assert "learn: {method: adam}" in rewritten(written(text).source, edit)
    merged = written(text.replace("learn: null", "<<: {learn: {method: adam}}")).source
    for edit in ({("networks", "n", "learn", "rate"): 0.5}, {("networks", "n", "learn"): None}):
        with pytest.raises(expert.ExpertError, match="edit it by hand"):
            rewritten(merged, edit)
