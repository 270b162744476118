import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import expert
from expert.api.loading import written
from expert.cases.copies import count_copies

SOURCE = """
concepts:
  leak: {values: ["no", "yes"], blank: "no"}
  noise: {values: [quiet, whine]}
  heat: {type: number}
  fault: {values: [seal, bearing, pipe], otherwise: pipe}
rules:
  leaking: if leak is yes then fault is seal
  whining: if noise is whine then fault is bearing
"""


@pytest.fixture(scope="module")
def pumps():
    return expert.loads(SOURCE)


def told(journal, kb, answers, **outcome):
    id = journal.record(kb, answers)
    journal.outcome(id, outcome)
    return id


def cases(source, tables, bad_cells="error"):
    parsed = written(source)
    return parsed.cases(parsed.table(tables), bad_cells)


def test_its_rows_are_the_entries_with_an_outcome(journal, pumps):
    journal.record(pumps, {"leak": "yes"})
    assert len(expert.read_table(journal)) == 0
    id = told(journal, pumps, {"noise": None, "heat": "<1.234", "fault": "not seal"}, fault="pipe")
    [row] = expert.read_table(journal).to_dicts()
    said = {"entry_id": id, "leak": "?", "noise": "cannot say", "heat": "<1.234", "fault": "pipe"}
    assert row.items() >= said.items()


def test_a_question_that_was_not_asked_is_unknown_whatever_blank_says(journal, pumps, tmp_path):
    told(journal, pumps, {"heat": 1.234}, fault="pipe")
    told(journal, pumps, {"leak": None, "heat": ">1.234"}, fault="pipe")
    (tmp_path / "old.csv").write_text("leak;noise;heat;fault\n;quiet;2,5;pipe\n")
    joined = cases(SOURCE, [tmp_path / "old.csv", expert.read_table(journal)])
    assert joined.columns["leak"].tolist() == [0, -1, -1]
    assert joined.columns["heat"].tolist() == [2.5, 1.234, 1.234]


def test_a_question_that_is_newer_than_every_entry_is_no_missing_column(journal, pumps):
    told(journal, pumps, {"leak": "yes"}, fault="seal")
    newer = expert.loads(SOURCE.replace("  heat:", '  smell: {values: ["no", "yes"], blank: "no"}\n  heat:'))
    assert newer.decide_many(journal)["fault"].value.tolist() == ["seal"]


def test_like_entries_are_not_copies(journal, pumps):
    source = json.dumps(
        {
            "concepts": {name: {"type": "number"} for name in "abcz"},
            "networks": {"n": {"inputs": ["a", "b", "c"], "outputs": ["z"]}},
        }
    )
    rows = [{"a": n, "b": n * 7 % 40, "c": n * 11 % 40, "z": n} for n in range(40)] * 2
    entry = journal[journal.record(pumps, {})]
    plain = expert.read_table(rows)
    recorded = replace(plain, entries=[entry] * len(rows))
    assert count_copies(cases(source, plain).copies) == count_copies(cases(source, [recorded, plain]).copies) == 40
    assert cases(source, recorded).copies is None


def test_an_outcome_that_the_source_lacks_is_reported_and_left_out(journal, pumps, caplog):
    told(journal, pumps, {}, fault="seal")
    told(journal, pumps, {}, fault="impeller")
    assert cases(SOURCE, journal).n == 1 and "`impeller` (1)" in caplog.text
    assert cases(SOURCE.replace("pipe]", "pipe, impeller]"), journal).n == 2


def test_what_an_older_version_recorded_and_is_gone_is_a_bad_cell(journal, pumps):
    id = told(journal, pumps, {"heat": 3, "noise": "quiet"}, fault="pipe")
    newer = SOURCE.replace("heat", "warmth").replace("quiet", "silent")
    with pytest.raises(expert.ExpertError, match=f"(?s)no concept `heat`.*entry {id}, column `noise`.*`also`"):
        cases(newer, journal)
    assert cases(newer, journal, "unknown").columns["noise"].tolist() == [-1]
    assert cases(SOURCE.replace("heat: {", "warmth: {also: [heat], "), journal).columns["warmth"].tolist() == [3]


def test_diff_takes_every_entry_with_its_vetoes(journal, pumps):
    quiet = {"leak": "no", "noise": "whine"}
    changed = journal.record(pumps, quiet)
    journal.record(pumps, quiet | {"fault": "not bearing or seal"})
    newer = expert.loads(SOURCE.replace("fault is bearing", "fault is seal"))
    assert [each["id"] for each in expert.diff(pumps, newer, journal).to_dict()["changes"]] == [changed]


def test_decide_records_a_case_or_a_whole_table_or_nothing(cli):
    one = json.loads(cli("decide", "xor", "x1=1", "--journal", "j.db", "--json").stdout)
    Path("bad.csv").write_text("x1,x2\n1,0\n1,7\n")
    Path("good.csv").write_text("x1,x2\n1,0\n1,\n")
    cli("decide", "xor", "--cases", "bad.csv", "--journal", "j.db", code=1)
    cli("decide", "xor", "--cases", "good.csv", "--journal", "j.db", "-o", "out.pdf", code=1)
    cli("decide", "xor", "--cases", "good.csv", "--journal", "j.db", "-o", "out.csv")
    ids = [row["entry_id"] for row in expert.read_table("out.csv").to_dicts()]
    journal = expert.Journal("j.db")
    assert list(journal) == [one["id"], *ids] and journal[ids[1]].answers["x2"] is None


@pytest.mark.parametrize(
    "command", ["convert xor --force -o", "train xor -o", "journal other.db -o", "decide xor --cases other.db -o"]
)
def test_no_output_replaces_a_journal(cli, command):
    expert.Journal("other.db"), expert.Journal("advice")
    assert "holds a journal" in cli(*command.split(), "advice", code=1).stderr


def test_consulting_with_no_journal_imports_no_sqlite():
    script = (
        "import sys, expert.shell.cli as cli; cli.main(['consult', 'xor'], standalone_mode=False); print(*sys.modules)"
    )
    imported = subprocess.run([sys.executable, "-c", script], input="", capture_output=True, text=True).stdout.split()
    assert "expert.api.base" in imported and "sqlite3" not in imported


def test_a_test_on_entries_that_were_learned_from_is_said_to_flatter(journal, pumps, caplog):
    told(journal, pumps, {"leak": "yes"}, fault="seal")
    earlier = expert.read_table([{"leak": "no", "noise": "quiet", "heat": 1, "fault": "pipe"}])
    expert.evaluate(pumps, [earlier, journal], test=journal, consultations=0)
    assert "holds 1 case that it was trained on" in caplog.text
