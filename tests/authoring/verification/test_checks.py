import pytest

import expert

FLAWED = """
concept age is a number
concept colour is one of red, green, blue
concept spare is a number
concept kind is one of x, y
rule young: if age < 30 and colour is red then kind is x
rule hidden: if age < 20 and colour is red then kind is y
rule never: if age > 60 and age < 50 then kind is y
rule clash: if age > 25 and colour is not blue then kind is y
scenario
  given age = 10, colour = red
  expect kind = y
"""


def test_check_reports_every_fault_in_one_run(tmp_path, cli):
    (tmp_path / "flawed.kb").write_text(FLAWED)
    found = {
        each.kind: each.message
        for each in expert.check("flawed.kb", [{"age": 5, "colour": "red", "kind": "y"}]).findings
    }
    assert found.keys() == {"never fires", "shadowed", "overlap", "gap", "unused", "contradicted", "scenario"}
    assert "flawed.kb:7:6: rule `hidden`" in found["shadowed"] and "age = 27.5, colour = red" in found["overlap"]
    assert "3 errors, 3 warnings" in cli("check", "flawed.kb", code=1).stdout
    (tmp_path / "flawed.kb").write_text(FLAWED + "rule typo: if color is red then kind is x")
    assert {each.kind for each in expert.check("flawed.kb").findings} >= {"source", "never fires", "shadowed"}


@pytest.mark.parametrize(
    "name",
    [
        "xor",
        "city-medical",
        "delta-neuron",
        "animals",
        "wine",
        "soybean",
        "machine-failure",
        "low-carbon",
        "anaesthesia",
    ],
)
def test_the_bundled_knowledge_bases_pass_their_check(name):
    assert expert.check(name).findings == ()


@pytest.mark.parametrize(
    "reader",
    [
        "concept decision is one of go, stop\n otherwise go\n"
        "rule cut: if chance(risk is high) > 0.4 then decision is stop",
        "concept decision = 100 * chance(risk is high)",
        "concept decision = 2 * size\n ask if chance(risk is high) > 0.4",
    ],
)
def test_a_concept_that_is_read_only_by_its_chance_is_used(tmp_path, reader):
    (tmp_path / "k.kb").write_text(
        "goals decision\nconcept size is a number\nconcept risk is one of low, high\nconcept spare is one of p, q\n"
        f"network main concludes risk, spare from size\n{reader}"
    )
    (finding,) = expert.check(tmp_path / "k.kb").findings
    assert "`spare` is unused" in finding.message


def test_a_rule_is_not_shadowed_by_one_that_a_chance_may_veto(tmp_path):
    source = """
concept size is a number
concept risk is one of low, high
concept plan is one of go, wait
  otherwise wait
network main concludes risk from size
rule first: if size > 0 then plan is go
rule second: if size > 0 then plan is wait
"""
    (tmp_path / "k.kb").write_text(source)
    assert [each.kind for each in expert.check(tmp_path / "k.kb").findings] == ["shadowed"]
    (tmp_path / "k.kb").write_text(source + "rule veto: if chance(risk is high) > 0.4 then plan is not go")
    assert expert.check(tmp_path / "k.kb").ok
