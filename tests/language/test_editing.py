"""`blank` and `reading`, converted and edited in both spellings."""

import pytest

import expert
from expert.api.loading import written
from expert.language.editing import edited, rewritten

SOURCE = """\
reading: {sheet: Data, header: 3}
concepts:
  smokes: {values: ["yes", "no"], blank: "no"}
  signs: {values: [rash, dry cough], several: true, blank: []}
  drinks: {type: number, blank: 0, unit: glasses}
  age:
    type: number
  risk: {values: [low, high]}
rules:
  r: if smokes is yes and drinks > 2 and signs has rash and age > 50 then risk is high
"""
WITHOUT_READING = SOURCE.partition("\n")[2]


def spelled(text, spelling):
    return written("# A note.\n" + (text if spelling == "yaml" else expert.convert(expert.loads(text), "kb")))


def test_blank_and_header_survive_converting_there_and_back():
    first = written(SOURCE)
    in_dsl = spelled(SOURCE, "kb")
    back = written(expert.convert(in_dsl.trained(None), "yaml"))
    assert [each.blank_means for each in first.model.concepts.values()] == [1, 0, 0, None, None]
    assert first.model == in_dsl.model == back.model
    assert in_dsl.document["reading"] == back.document["reading"] == {"sheet": "Data", "header": 3}


@pytest.mark.parametrize("spelling", ["yaml", "kb"])
@pytest.mark.parametrize("text", [SOURCE, WITHOUT_READING], ids=["with reading", "without"])
@pytest.mark.parametrize(
    "edits",
    [
        {("concepts", "smokes", "blank"): "yes"},
        {("concepts", "smokes", "blank"): None},
        {("concepts", "drinks", "blank"): None},
        {("concepts", "signs", "blank"): ["rash", "dry cough"]},
        {("concepts", "age", "blank"): "40"},
        {("concepts", "risk", "blank"): "low"},
        {("reading", "header"): 2},
        {("reading", "header"): None},
        {("reading", "sheet"): None},
        {("reading", "sheet"): None, ("reading", "header"): None},
        {("reading", "dates"): "dmy"},
        {("reading",): {"dates": "dmy"}, ("cases",): ["cases.csv"]},
        {("reading",): None},
    ],
    ids=str,
)
def test_an_edit_sets_adds_or_removes_a_key_and_keeps_the_comments(text, spelling, edits):
    before = spelled(text, spelling)
    after = written(rewritten(before.source, edits))
    wanted = edited(before.document, edits)
    assert after.document["concepts"] == wanted["concepts"] and after.document.get("cases") == wanted.get("cases")
    assert after.document.get("reading", {}) == wanted.get("reading", {})
    assert after.source.text.startswith("# A note.\n")
