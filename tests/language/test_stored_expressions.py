"""The expressions that a trained file holds ready-made."""

import gc
import json
import subprocess
import sys
from functools import reduce

import pytest

import expert
from expert.api.loading import written
from expert.knowledge.expressions import MAX_DEPTH
from expert.language import stored_expressions
from tests.fuzzing import FORMATS, members_of, with_checksums
from tests.oracle import World

SOURCE = """\
concepts:
  x: {type: number}
  y: {type: number, ask_if: x > 1}
  colour: {values: [red, green, blue]}
  signs: {values: [rash, cough], several: true}
  double: {formula: "2 * max(y, -y)  # twice"}
  size: {of: x, bands: {small: 1, large: }}
  dose: {type: number}
  guess: {values: [no, yes]}
  goal: {values: [no, yes]}
networks:
  n: {inputs: [colour], outputs: [guess], theory: [if colour is red then warm, if warm then guess is yes]}
rules:
  r: if x > 1 and colour is red then goal is yes
  s: if colour is red or not (signs has rash) then goal is not no with 0.5
  t: {rule: if y is unknown and x > 1 then dose is double / 3, because: It is usual.}
"""
X, ONE = ["amount", "x"], ["constant", 1]


@pytest.fixture(scope="module")
def kb():
    return expert.loads(SOURCE)


def stored_in(kb):
    return json.loads(members_of(kb.to_bytes())["expressions.json"])


def forged(kb, stored):
    return with_checksums(members_of(kb.to_bytes()) | {"expressions.json": json.dumps(stored).encode()})


@pytest.mark.parametrize("source", [SOURCE, *(World(seed, network=True).source for seed in range(8))], ids=range(9))
def test_a_trained_file_gives_back_the_model_of_its_source(source):
    kb = expert.loads(source)
    model, again = kb.engine.model, expert.loads(kb.to_bytes()).engine.model
    assert again == model and (again.measured, again.limits, again.order) == (model.measured, model.limits, model.order)


def test_each_distinct_test_is_stored_once_and_shared(kb):
    assert stored_in(kb)["tests"].count(["is", "colour", [0]]) == 1
    first, second, _ = expert.loads(kb.to_bytes()).engine.model.rules
    assert first.condition.parts[1] is second.condition.parts[0]


def test_opening_imports_no_parser(tmp_path):
    expert.load(FORMATS / "1" / "everything.kbz").save(tmp_path / "new.kbz")
    script = "import expert, sys; expert.load(sys.argv[1]).decide({}).to_dict(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script, tmp_path / "new.kbz"], text=True).split()
    assert "expert.language.trained" in modules and not {"lark", "yaml"} & set(modules)


def nested(wrap, innermost, depth):
    return reduce(lambda inner, _: wrap(inner), range(depth), innermost)


BAD_TESTS = [
    ["is", "nothing", [0]],
    ["is", "x", []],
    ["is", "signs", [0]],
    ["is", "colour", [3]],
    ["is", "colour", [-1]],
    ["is", "colour", [True]],
    ["is", "colour", ""],
    ["is", "colour"],
    ["has", "colour", 0, True],
    ["has", "signs", 2, True],
    ["has", "signs", 0, 2],
    ["unknown", "nothing", True],
    ["compare", X, "<>", ONE],
    ["compare", X, "<", ["constant", float("inf")]],
    ["compare", X, "<", ["constant", "1"]],
    ["compare", X, "<", ["is", "colour", [0]]],
    ["compare", X, "<", 0],
    ["compare", ["amount", "colour"], "<", ONE],
    ["compare", ["chance", "colour", [0]], "<", ONE],
    ["compare", ["chance", "x", []], "<", ONE],
    ["compare", ["amount", "dose"], "<", ONE],  # a cycle
    ["compare", ["operation", "eval", [X]], "<", ONE],
    ["compare", ["operation", "/", [X]], "<", ONE],
    ["compare", ["operation", "sqrt", [X, X]], "<", ONE],
    ["compare", ["operation", "min", []], "<", ONE],
    ["compare", nested(lambda inner: ["operation", "abs", [inner]], X, MAX_DEPTH), "<", ONE],
    ["not", 0],
    X,
]
BAD_CONDITIONS = [
    -1,
    99,
    True,
    None,
    X,
    ["term", "warm"],
    ["at least", 0, [0]],
    ["at least", 2, [0]],
    ["at least", 1, []],
    nested(lambda inner: ["not", inner], 0, MAX_DEPTH),
]
BAD_CONCLUSIONS = [
    [],
    [{"concept": "goal"}],
    [{"concept": "warm"}],
    [{"concept": "goal", "value": 2}],
    [{"concept": "goal", "amount": ONE}],
    [{"concept": "goal", "value": 0, "amount": ONE}],
    [{"concept": "goal", "value": 0, "strength": 0.0}],
    [{"concept": "goal", "value": 0, "veto": "yes"}],
    [{"concept": "goal", "value": 0, "more": 1}],
    [{"concept": "dose", "value": 0}],
    [{"concept": "dose", "amount": ONE, "veto": True}],
    [{"concept": "double", "amount": ONE}],
]


@pytest.mark.parametrize(
    ("where", "part"),
    [
        *((("tests", 0), each) for each in BAD_TESTS),
        *((("rules", "r", "if"), each) for each in BAD_CONDITIONS),
        *((("rules", "r", "then"), each) for each in BAD_CONCLUSIONS),
        (("rules",), {}),
        (("formulas", "double"), 0),
        (("theories", "n 2", "if"), ["term", "cold"]),
        (("theories", "n 1", "if"), ["term", "warm"]),
        (("theories", "n 1", "if"), 0),
    ],
)
def test_what_no_source_could_give_is_refused_as_damaged(kb, where, part):
    stored = stored_in(kb)
    reduce(lambda holder, key: holder[key], where[:-1], stored)[where[-1]] = part
    with pytest.raises(expert.ExpertError, match="is damaged"):
        expert.loads(forged(kb, stored))
    assert gc.isenabled()


def test_a_small_file_cannot_name_a_large_test_without_end(kb):
    stored = stored_in(kb)
    stored["tests"].append(["compare", ["operation", "+", [X] * 3000], "<", ONE])
    stored["rules"]["r"]["if"] = ["at least", 1, [len(stored["tests"]) - 1] * 3000]
    with pytest.raises(expert.ExpertError, match="too large"):
        expert.loads(forged(kb, stored))


def test_a_file_opens_on_either_side_of_the_limit_on_size(kb, monkeypatch):
    stored = set()
    for limit in range(30, 70):
        monkeypatch.setattr(stored_expressions, "MAX_NODES", limit)
        stored.add("expressions.json" in members_of(packed := kb.to_bytes()))
        assert expert.loads(packed).engine.model == kb.engine.model
    assert stored == {True, False}


def test_expressions_that_differ_from_their_text_are_found_when_the_source_is_read(kb):
    stored = stored_in(kb)
    stored["rules"]["r"]["then"] = [{"concept": "goal", "value": 0}]
    opened = expert.loads(forged(kb, stored))
    with pytest.raises(expert.ExpertError, match="not what their text says"):
        expert.convert(opened)


def with_formula(formula):
    return f"concept x is a number\nconcept y = {formula}\n"


def test_the_deepest_formula_that_a_source_may_hold_is_saved_and_opened():
    products = nested(lambda inner: f"({inner}){' * 1' * 49}", "x", 3)
    assert expert.loads(expert.loads(with_formula(f"--{products}")).to_bytes()).decide({"x": 2})["y"].value == 2
    with pytest.raises(expert.ExpertError, match="nested more than"):
        written(with_formula(f"---{products}"))


def test_rules_of_one_text_keep_their_own_names_and_reasons():
    rule = "if x > 1 and colour is red then goal is yes"
    first, *_, last = written(f"{SOURCE}  u: {{rule: {rule}, because: Again.}}\n").model.rules
    assert (first.name, first.because, last.name, last.because) == ("r", "", "u", "Again.")
    assert first.condition is last.condition
