"""The prompt, in a real pseudo-terminal."""

import io
import itertools
import os
import re
import subprocess
import sys

import pexpect
import pytest

from expert.shell import terminal
from expert.shell.terminal import width, wrapped


@pytest.fixture
def start(tmp_path):
    children = []

    def spawn(kb, columns=100, **environment):
        environment = {**os.environ, "TERM": "xterm", "HOME": str(tmp_path), **environment}
        child = pexpect.spawn(
            sys.executable,
            ["-B", "-m", "expert", "consult", kb],
            cwd=tmp_path,
            env=environment,
            dimensions=(40, columns),
            encoding="utf-8",
            timeout=30,
        )
        children.append(child)
        return child

    yield spawn
    for child in children:
        child.close(force=True)


def at_prompt(child, text):
    """Waits for the text, then for the prompt, and tells it where the cursor is, as a terminal would."""
    child.expect(text)
    child.expect_exact("\x1b[6n")
    child.send("\x1b[10;1R")


def test_a_consultation_with_completion_a_slip_and_a_toolbar(start, tmp_path):
    child = start("city-medical")
    at_prompt(child, r"1\) v \(very good\)")
    child.expect(r"capacity: \w.*%")
    child.send("vrey good\r")
    at_prompt(child, "did you mean `very good`")
    child.send("beds=v doctors=v medical_staff=v outpatient_visits=v\r")
    at_prompt(child, "capacity: v")
    child.send("mort\t")
    child.expect("ality=")
    child.send("\x15mortality=v\r")
    at_prompt(child, "Final")
    child.sendeof()
    child.expect(pexpect.EOF)
    assert child.wait() == 0 and not list(tmp_path.iterdir())


def test_ctrl_c_clears_a_line_and_then_leaves_with_the_verdict_so_far(start):
    child = start("animals", NO_COLOR="1", columns=40)
    at_prompt(child, "covers")
    child.send("hair\r")
    at_prompt(child, r"\?")
    child.send("nonsense\x03")
    at_prompt(child, "")
    child.send("\x03")
    child.expect(pexpect.EOF)
    assert "Pending" in child.before and not re.search(r"\x1b\[[\d;]*\b3\d[;m]", child.before) and child.wait() == 0
    assert max(map(len, child.before.partition("animal: no verdict\r\n")[2].splitlines())) <= 40


def test_reload_takes_up_an_edit_and_a_dumb_terminal_gets_plain_prompts(start, tmp_path):
    source = "concept a is one of x, y\nconcept z is one of old, new\nrule r: if a is x then z is "
    (tmp_path / "kb.kb").write_text(source + "old")
    child = start("kb.kb", TERM="dumb")
    child.sendline("x")
    child.expect("z: old")
    assert "\x1b" not in child.before
    (tmp_path / "kb.kb").write_text(source + "nwe")
    child.sendline(":reload")
    child.expect("no value `nwe`")
    (tmp_path / "kb.kb").write_text(source + "new")
    child.sendline(":reload")
    child.expect("z: new")


@pytest.mark.parametrize(
    ("command", "code", "said"),
    [
        ("consult xor x1=0 x2=1 <&-", 0, "z: 0.9"),
        ("decide xor --cases - <&-", 1, ""),
        ("decide xor x1=0 x2=1 2>&-", 0, "z: 0.9"),
        ("decide xor x1=7 2>&-", 1, ""),
        ("convert xor >&-", 0, ""),
        ("--help <&- >&- 2>&-", 0, ""),
    ],
)
def test_a_closed_stream_is_empty_and_takes_anything(command, code, said):
    result = subprocess.run(["sh", "-c", f'"$0" -m expert {command}', sys.executable], capture_output=True, text=True)
    assert result.returncode == code and "Traceback" not in result.stderr
    assert said in result.stdout if said else not result.stdout


def test_a_note_wipes_the_progress_bar_first(monkeypatch):
    class Screen(io.StringIO):
        def isatty(self):
            return True

    with monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", screen := Screen())
        patch.setattr(terminal.time, "monotonic", itertools.count(step=2).__next__)
        with terminal.progress() as show:
            show("training", 0.5)
            terminal.say("note: few cases", err=True)
            show("training", 0.6)
    left_on_screen = [line.rpartition("\r")[2].replace("\x1b[K", "") for line in screen.getvalue().split("\n")]
    assert "60%" in screen.getvalue() and left_on_screen == ["note: few cases", ""]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('{"consultation": 1,\n"answers": {},}', "line 2"),
        ('{"consultation": "1", "answers": {}}', "`consultation` should be"),
        ('{"consultation": 1, "answers": ["ab"]}', "`answers` should be"),
        ('{"consultation": 2}', "newer release"),
    ],
)
def test_a_consultation_that_cannot_be_resumed_says_why(cli, tmp_path, content, said):
    (tmp_path / "saved.json").write_text(content)
    assert said in cli("consult", "xor", "--resume", "saved.json", code=1).stderr


def test_chinese_text_is_wrapped_by_its_width():
    assert list(map(width, wrapped("城市医疗服务能力评价系统", 10))) == [10, 10, 8]
