"""`consult --journal`: one entry for each case, and its outcome."""

import json
import os
import sys
from pathlib import Path

import pexpect
import pytest

import expert
from expert.cases.journal.entries import JournalError
from tests.pumps import SOURCE

GRAVEL = "noise=gravel leak=no"


@pytest.fixture
def consult(cli):
    Path("pumps.yaml").write_text(SOURCE)

    def run(*lines, options=("--journal", "advice.db"), code=0):
        return cli("consult", "pumps.yaml", *options, input="\n".join(lines), code=code)

    return run


def entries():
    return expert.Journal("advice.db").entries()


def test_without_a_journal_nothing_is_stored(consult):
    assert "kept" not in consult(GRAVEL, options=()).output
    assert "there is no journal" in consult(GRAVEL, ":outcome seal", options=(), code=1).output
    assert os.listdir() == ["pumps.yaml"]


def test_it_says_first_where_answers_are_kept_and_last_under_which_id(consult):
    lines = consult(GRAVEL).stdout.splitlines()
    (entry,) = entries()
    assert "are kept in the journal" in lines[0] and "advice.db" in lines[0]
    assert entry.id in lines[-1] and entry.answers == {"noise": "gravel", "leak": "no"}


def test_json_has_the_id(consult):
    turn = json.loads(consult(GRAVEL, options=("--journal", "advice.db", "--json")).stdout)
    assert [entry.id for entry in entries()] == [turn["id"]]


def test_changes_and_troubleshooting_leave_one_entry(consult):
    consult(GRAVEL, ":record", "leak=yes", ":record", ":tried", "that was it")
    (entry,) = entries()
    assert entry.answers == {"noise": "gravel", "leak": "yes", "fault": "not cavitation"}
    assert entry.outcome == {"fault": "seal"}


def test_a_restart_begins_another_entry_and_undo_returns_to_the_first(consult):
    consult(GRAVEL, ":restart", ":undo", ":solved", ":restart", "noise=whine leak=no")
    assert [entry.outcome for entry in entries()] == [{"fault": "cavitation"}, None]


def test_a_resumed_case_keeps_its_entry(consult):
    consult(GRAVEL, ":save saved.json")
    consult(":resume saved.json", ":outcome worn")
    assert [entry.outcome for entry in entries()] == [{"fault": "bearing"}]


def test_an_unfinished_case_is_recorded_only_with_its_outcome(consult):
    assert "not recorded, since it is not finished" in consult("leak=no").output
    assert not entries()
    consult("leak=no", ":outcome fault=seal")
    assert [entry.outcome for entry in entries()] == [{"fault": "seal"}]


@pytest.mark.parametrize("line", [":tried", ":outcome unknown"])
def test_an_outcome_is_taken_back(consult, line):
    consult(GRAVEL, ":solved", line)
    assert [entry.outcome for entry in entries()] == [None]


def test_a_new_outcome_is_kept_unless_it_looks_like_a_slip(consult):
    assert "did you mean `cavitation`?" in consult(GRAVEL, ":outcome cavitaton", code=1).output
    assert "lacks `bent shaft`" in consult(GRAVEL, ":outcome bent shaft").output
    assert [entry.new_values for entry in entries()] == [{"fault": "bent shaft"}]


@pytest.mark.parametrize("after", ["", ":restart", ":solved", ":save saved.json"])
def test_a_failed_write_is_an_error(consult, monkeypatch, after):
    def fail(*_):
        raise JournalError("the disk is full")

    monkeypatch.setattr(expert.Journal, "record", fail)
    result = consult(GRAVEL, after, code=1)
    assert "the disk is full" in result.stderr and "Recorded" not in result.output


def test_on_a_terminal_a_failed_write_is_seen_and_tried_again(consult):
    command = ["-m", "expert", "consult", "pumps.yaml", "--journal", "advice.db"]
    child = pexpect.spawn(sys.executable, command, env={**os.environ, "TERM": "dumb"}, encoding="utf-8", timeout=30)
    child.expect("are kept in")
    os.chmod("advice.db", 0o400)
    child.sendline(GRAVEL)
    child.expect(r"(?s)Not recorded.*read-only.*`:tried`")
    os.chmod("advice.db", 0o600)
    child.sendline(":record")
    child.expect("Recorded as")
    child.sendline(":tried")
    child.expect("brought up to date")
    child.sendeof()
    child.expect(pexpect.EOF)
    assert child.wait() == 0 and [entry.answers["fault"] for entry in entries()] == ["not cavitation"]
