import pytest

import expert
from expert.api.loading import written
from expert.knowledge.procedures import Procedure
from expert.language.writers import to_dsl, to_yaml

SOURCE = """\
concepts:
  pulse: {type: number, label: heart rate}
  chest pain: {values: ["no", "yes"]}
  signs: {values: [rash, fever], several: true}
  risk: {values: [none, low, very high], watch: [very high, none]}
  care: {values: [home, ward], watch: []}
procedures:
  stress test: {cost: 87.5, gives: [heart rate, chest pain]}
  look: {cost: 0, gives: signs}
rules:
  r: if pulse > 150 then risk is "very high" and care is ward
"""


def test_both_spellings_and_the_trained_file_give_one_model():
    parsed = written(SOURCE)
    assert [parsed.model.concepts[name].watch for name in ("pulse", "risk", "care")] == [None, (2, 0), ()]
    assert list(parsed.model.procedures.values()) == [
        Procedure("stress test", 87.5, ("pulse", "chest pain")),
        Procedure("look", 0, ("signs",)),
    ]
    in_dsl = to_dsl(parsed.document)
    assert 'procedure "stress test" costs 87.5 and gives "heart rate", "chest pain"' in in_dsl
    assert '  watch "very high", none\n' in in_dsl and "  unwatched\n" in in_dsl
    assert written(in_dsl).model == written(to_yaml(written(in_dsl).document)).model == parsed.model
    assert expert.loads(expert.loads(in_dsl).to_bytes()).engine.model == parsed.model


def test_the_new_words_may_still_be_names():
    source = "concept procedure is one of gives, unwatched\nconcept watch is one of watch, procedure\n  watch watch\n"
    model = written(source + "rule gives: if\nprocedure is gives then watch is procedure").model
    assert model.concepts["watch"].watch == (0,) and model.rules[0].reads == ("procedure",)


@pytest.mark.parametrize(
    ("old", "new", "place", "said"),
    [
        ("[very high, none]", "[very high, lo]", "5:61", "`risk` has no value `lo`"),
        ('"yes"]}', '"yes"], watch: ["yes"]}', "3:39", "`watch` is for a goal, and `chest pain` is asked"),
        ("number,", "number, watch: [],", "2:25", "`watch` is for a concept of one value, and `pulse` is a number"),
        ("true}", "true, watch: rash}", "4:49", "`signs` is a concept of several values"),
        ("gives: signs", "gives: [sings]", "9:27", "did you mean `signs`?"),
        ("gives: signs", "gives: [signs, care]", "9:34", "`care` is concluded, so no procedure can give it"),
        ("gives: signs", "gives: [pulse]", "9:27", "`pulse` is given by both `stress test` and `look`"),
        ("gives: signs", "gives: [signs, signs]", "9:34", "`signs` stands twice"),
        ("gives: signs", "gives: []", "9:26", "`look` gives nothing"),
        ("cost: 0", "cost: -1", "9:16", "`cost` should be at least 0"),
        ("cost: 0, ", "", "9:3", "`cost` is missing"),
        ("cost: 0", "costs: 0", "9:10", "did you mean `cost`?"),
    ],
)
def test_a_fault_is_reported_once_at_its_place(old, new, place, said):
    with pytest.raises(expert.ExpertError) as raised:
        expert.loads(SOURCE.replace(old, new))
    (fault,) = raised.value.faults
    assert fault.startswith(f"<text>:{place}: ") and said in fault


def test_a_fault_in_the_dsl_points_at_its_word():
    source = "concept a is a number\nconcept b = a * 2\nprocedure scan costs 5 and gives a, b"
    with pytest.raises(expert.ExpertError, match="<text>:3:37: `b` is concluded"):
        expert.loads(source)
