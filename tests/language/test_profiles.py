import json
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import expert
from expert.api.loading import parsed_source, written
from expert.knowledge import limits
from expert.knowledge.frequencies import frequency

CONCEPTS = """\
concepts:
  noise: {values: [gravel, whine, quiet]}
  leak: {values: [yes, no]}
  heat: {type: number, range: [0, 200]}
  smell: {values: [oil, smoke], several: true}
  age: {type: number}
  fault: {values: [cavitation, worn bearing]}
"""
TABLE = """\
fault,share,noise=gravel,noise=whine,leak,heat > 80
cavitation,10%,usually,,rarely,
worn bearing,30%,,90%,x,Often
"""
ROWS = [line.split(",") for line in TABLE.splitlines()]


def source(profiles, more="", outputs="fault"):
    keys = f"inputs: [noise, leak, heat, smell], outputs: [{outputs}], profiles: {json.dumps(profiles)}"
    return f"{CONCEPTS}networks:\n  main: {{{keys}, {more}}}\n"


def profiles_of(rows, more=""):
    return written(source(rows, more)).model.networks["main"].profiles


def with_columns(header, first, second):
    return [["fault", *header], ["cavitation", *first], ["worn bearing", *second]]


@pytest.fixture
def on_disk(tmp_path):
    (tmp_path / "pumps.csv").write_text(TABLE)
    (tmp_path / "pumps.yaml").write_text(source("pumps.csv", "worth: 5"))
    return tmp_path / "pumps.yaml"


def test_the_chances_are_those_of_bayes_rule_worked_by_hand():
    verdict = expert.loads(source(ROWS)).decide({"noise": "whine", "leak": "no", "heat": 90})["fault"]
    cavitation, bearing = 0.1 * 0.08 * 0.92 * 0.08, 0.3 * 0.9 * 0.15 * 0.6
    assert verdict.probabilities["cavitation"] == pytest.approx(cavitation / (cavitation + bearing), rel=1e-4)


@pytest.mark.parametrize(
    ("cell", "chance"),
    {
        "USUALLY": 0.85,
        "": 0.08,
        "X": 0.85,
        "12,5 %": 0.125,
        "0.3": 0.3,
        "1 in 4": 0.25,
        "0": 0.01,
        "100%": 0.99,
    }.items(),
)
def test_a_cell_is_a_word_a_mark_or_a_share(cell, chance):
    assert frequency(cell) == pytest.approx(chance)


@pytest.mark.parametrize("shares", [("10%", "30%"), ("0.1", "0.3"), ("400", "1200")])
def test_shares_are_normalised(shares):
    rows = with_columns(["Share", "leak"], [shares[0], "x"], [shares[1], ""])
    assert profiles_of(rows).shares == pytest.approx((0.25, 0.75))


def test_a_share_of_nothing_stays_possible():
    assert 0 < profiles_of(with_columns(["share", "leak"], ["0", "x"], ["5", ""])).shares[0] < 0.01


def test_comparisons_cut_bands_and_a_blank_gives_way_to_what_is_written():
    rows = with_columns(["heat > 80", "heat < 10", "heat >= 60"], ["often", "10%", ""], ["10%", "20%", "50%"])
    (sign,) = profiles_of(rows).signs
    assert sign.cuts == ((10, True), (60, True), (80, False))
    assert np.allclose(sign.chances, [np.array([0.1, 0.3, 0.01, 0.6]) / 1.01, [0.2, 0.3, 0.4, 0.1]])


def test_each_of_several_values_is_a_sign_of_its_own():
    signs = profiles_of(with_columns(["smell=oil", "smell=smoke"], ["x", "x"], ["", ""])).signs
    assert [(sign.member, sign.chances[0][1]) for sign in signs] == [(0, 0.85), (1, 0.85)]


@pytest.mark.parametrize("rows", [ROWS, [dict(zip(ROWS[0], row)) for row in ROWS[1:]]])
def test_inline_rows_mean_what_the_file_does_in_both_spellings(rows, on_disk):
    kb = expert.loads(source(rows, "worth: 5"))
    assert kb.engine.model == parsed_source(on_disk).model
    in_dsl = expert.loads(expert.convert(kb, "kb"))
    assert expert.loads(expert.convert(in_dsl, "yaml")).engine.model == in_dsl.engine.model == kb.engine.model


def test_a_converted_source_still_leads_to_its_file(on_disk):
    (folder := on_disk.parent / "other").mkdir()
    (folder / "pumps.kb").write_text(expert.convert(on_disk, folder=folder))
    assert "profiles ../pumps.csv" in (folder / "pumps.kb").read_text()
    assert parsed_source(folder / "pumps.kb").model == parsed_source(on_disk).model


def test_the_trained_file_holds_the_rows_and_its_fingerprint_covers_them(on_disk):
    kb = expert.load(on_disk)
    kb.save(trained := on_disk.with_suffix(".kbz"))
    on_disk.with_suffix(".csv").write_text(TABLE.replace("rarely", ""))  # which gives the same weights
    assert expert.load(on_disk).fingerprint != kb.fingerprint
    on_disk.with_suffix(".csv").unlink()
    assert expert.train(trained).fingerprint == kb.fingerprint
    assert expert.loads(expert.convert(trained)).engine.model == kb.engine.model


def test_text_reads_no_file(on_disk):
    with pytest.raises(expert.ExpertError, match="reads no file"):
        expert.loads(source(str(on_disk.with_suffix(".csv"))))


def test_no_command_writes_over_the_table(on_disk, cli):
    assert "would be lost" in cli("convert", on_disk, "-o", "pumps.csv", "--force", code=1).stderr
    assert on_disk.with_suffix(".csv").read_text() == TABLE


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("usually", "usualy", "row 2, column `noise=gravel`: `usualy` does not say how often\n  help: did you mean"),
        ("90%", "90", "row 3, column `noise=whine`: `90` is not a share\n  help: if it is per cent, write `90%`"),
        ("30%", "30", "row 3, column `share`: `30` stands among percentages"),
        ("30%", "", "row 3, column `share`: this row has no share"),
        ("=whine", "=wine", "header, column `noise=wine`: `noise` has no value `wine`"),
        ("=whine", "=Gravel", "`noise=Gravel` repeats the column `noise=gravel`"),
        ("noise=whine", "leak=yes", "`leak` repeats the column `leak=yes`"),
        ("noise=whine", "noise", "`noise` is not a yes-or-no concept"),
        ("heat > 80", "age > 8", "`age` is not an input of `main`"),
        ("heat > 80", "heat", "its column needs a limit"),
        ("heat > 80", "60 < heat < 90", "a column has one comparison"),
        ("90%", "#DIV/0!", "mend the formula"),
        ("heat > 80", "heat > 800", "every `heat` is on the same side"),
        ("leak", "heat > 90", "row 3, column `heat > 90`: `heat > 90` x contradicts `heat > 80` Often"),
        ("leak", "heat < 10", "they cannot both be so"),
        ("worn bearing", "Cavitation", "row 3, column `fault`: `Cavitation` has a row already"),
        ("worn bearing,30%,,90%,x,Often\n", "", "no row for `worn bearing`"),
        ("fault,", "cause,", "the first column should be the network's output"),
    ],
)
def test_a_slip_in_the_file_is_reported_once_with_its_place(on_disk, old, new, said):
    on_disk.with_suffix(".csv").write_text(TABLE.replace(old, new))
    (finding,) = [each for each in expert.check(on_disk).findings if each.severity == "error"]
    assert f"{on_disk.with_suffix('.csv')}" in finding.message
    assert said in finding.message
    assert "help: " in finding.message


def test_a_slip_in_a_workbook_names_the_sheet_and_the_row_under_a_title(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Faults")
    for row in [["Our pumps"], [], *ROWS]:
        sheet.append(row)
    sheet["E5"] = "maybe"
    book.save(tmp_path / "pumps.xlsx")
    with pytest.raises(expert.ExpertError, match=r"pumps\.xlsx, sheet `Faults`, row 5, column `leak`: `maybe`"):
        expert.draft(tmp_path / "pumps.xlsx", profiles=True)


@pytest.mark.parametrize("rows", [ROWS, [dict(zip(ROWS[0], row)) for row in ROWS[1:]]])
@pytest.mark.parametrize("slip", ["usually", "noise=whine"])
def test_a_slip_in_the_source_is_marked_there(rows, slip):
    text = source(rows).replace(slip, slip + "zz")
    column = text.splitlines()[8].index(f'"{slip}zz') + 1
    with pytest.raises(expert.ExpertError, match=f"^<text>:9:{column}: "):
        written(text)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (source(ROWS, outputs="fault, age"), "of one output"),
        (source(ROWS, outputs="age"), "which `age` cannot do"),
        (source(ROWS, "theory: [if leak is yes then fault is cavitation]"), "not both"),
        (source(ROWS, "learn: {method: adam}"), "own recipe alone"),
        (source(ROWS, "hidden: []"), "remove `hidden`"),
        (source(None, "worth: 3"), "for a network with `profiles`"),
        (source([ROWS[0], ROWS[1][:3], ROWS[2]]), "has 3 cells"),
        (source([ROWS[0], {"fault": "cavitation"}]), "all in one way"),
        (source({"cavitation": "x"}), "a list of rows"),
        (source([["fault", "leak"]] * (limits.PROFILE_ROWS + 2)), "at most 2,000 rows"),
    ],
    ids=range(10),
)
def test_what_profiles_cannot_go_with_is_refused(text, said):
    with pytest.raises(expert.ExpertError, match=said):
        written(text)


@pytest.mark.parametrize("rows", ["", "whine,yes,20,oil,\ngravel,no,30,oil,\n"])
@pytest.mark.parametrize("text", [source(ROWS), source(None, "theory: [if leak is yes then fault is cavitation]")])
def test_cases_with_no_outcome_are_as_no_cases(text, rows, cli):
    Path("cases.csv").write_text(f"noise,leak,heat,smell,fault\n{rows}")
    Path("kb.yaml").write_text(f"cases: cases.csv\n{text}")
    cli("train", "kb.yaml")
    answers = {"leak": "yes"}
    assert expert.load("kb.kbz").decide(answers).to_dict() == expert.loads(text).decide(answers).to_dict()
    assert expert.check("kb.yaml").ok


def test_a_draft_names_the_file_and_leaves_room_for_another_value(cli):
    Path("pumps.csv").write_text(TABLE)
    cli("new", "--profiles", "pumps.csv", "-o", "pumps.yaml")
    assert "profiles: pumps.csv" in Path("pumps.yaml").read_text()
    values = {name: concept.names for name, concept in expert.load("pumps.yaml").questions.items()}
    assert values == {"noise": ("gravel", "whine", "other"), "leak": ("yes", "no"), "heat": ()}


def test_a_draft_notes_a_header_that_may_be_misspelt():
    table = [{"fault": "a", "noise=hum": "x"}, {"fault": "b", "noize=whine": "x"}]
    assert "took `noise` and `noize` for two concepts" in expert.draft(table, profiles=True)


def test_a_draft_wants_the_faults_first():
    with pytest.raises(expert.ExpertError, match="put the column of faults first"):
        expert.draft([{"leak": "x", "fault": "a"}, {"leak": "never", "fault": "b"}], profiles=True)


def test_a_draft_from_any_other_table_holds_the_rows():
    table = [{"fault": "a", "oil=low": 0.9, "oil=ok": 0.1}, {"fault": "b", "oil=low": 0.2, "oil=ok": 0.8}]
    kb = expert.loads(expert.draft(table, profiles=True))
    assert kb.questions["oil"].names == ("low", "ok")
    assert kb.decide({"oil": "ok"})["fault"].value == "b"


@pytest.mark.parametrize(
    "table",
    [
        "fault,leak,hum,smoke\na,usually,often,never\nb,10%,20%,30%\nc,40%,5%,60%\n",  # words are not units
        "fault,leak,hum,smoke\na,x,,\nb,,x,\na worn seal,,,often\n",  # a sparse row is not a note
        "fault,share,leak,hum\na,10,10%,20%\nb,20,30%,30%\nc,30,40%,50%\n",  # nor is this a total
        "fault,share,leak,hum\na,20%,x,\nb,30%,,x\nc,50%,x,x\nTotal,100%,,\n",  # but this is
    ],
)
def test_no_row_is_taken_for_something_else(table, tmp_path):
    (tmp_path / "table.csv").write_text(table)
    assert (
        len(
            written(expert.draft(tmp_path / "table.csv", profiles=True), folder=tmp_path).model.concepts["fault"].values
        )
        == 3
    )


def test_pathfinder_is_diagnosed_from_its_profiles_alone(shared):
    kb = written(expert.draft(shared / "diagnosis" / "pathfinder.profiles.csv", profiles=True), folder=shared).trained(
        None
    )
    test = expert.read_table(shared / "diagnosis" / "pathfinder.test.csv")
    assert np.mean(kb.decide_many(test)["Fault"].value != test.columns[test.place("Fault")].cells()) <= 0.07
