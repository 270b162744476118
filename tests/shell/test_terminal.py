"""The prompt in a real pseudo-terminal; tables and progress on a pipe and on a stand-in for a terminal."""

import io
import itertools
import os
import re
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from types import SimpleNamespace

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


class Screen(io.StringIO):
    def isatty(self):
        return True

    def lines(self):
        """What is left to see, once the cursor has made its moves."""
        lines, row = [""], 0
        for token in re.findall(r"\x1b\[[\d;?]*[A-Za-z]|[^\r]", self.getvalue()):
            if token == "\n":
                row += 1
                lines.append("")
            elif token == "\x1b[1A":
                row -= 1
            elif token == "\x1b[2K":
                lines[row] = ""
            elif not token.startswith("\x1b"):
                lines[row] += token
        return [line for line in lines if line]


@pytest.fixture
def screen(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "30")
    return Screen()


@pytest.fixture
def slow_work(monkeypatch):
    """Ten seconds pass between any two looks at the clock."""
    monkeypatch.setattr(terminal, "time", SimpleNamespace(monotonic=itertools.count(step=10).__next__))


def test_a_note_wipes_the_progress_bar_first(screen, slow_work):
    with redirect_stderr(screen), terminal.progress() as show:
        show("training", 0.5)
        terminal.say("note: few cases", err=True)
        show("[b]:cat:\a", 0.6)
        note, bar = screen.lines()
    assert note == "note: few cases" and "60%" in bar and "[b]:cat:\ufffd" in bar
    assert screen.lines() == ["note: few cases"]


def test_a_long_name_leaves_the_progress_bar_on_one_line(screen, slow_work):
    with redirect_stderr(screen), terminal.progress() as show:
        show("training a network whose name is very long indeed", 0.5)
        (bar,) = screen.lines()
    assert "50%" in bar and width(bar) <= 30


def test_quick_work_shows_no_progress(screen):
    with redirect_stderr(screen), terminal.progress() as show:
        show("training", 0.5)
    assert screen.getvalue() == ""


def test_a_dumb_terminal_gets_progress_in_plain_lines(screen, slow_work, monkeypatch):
    monkeypatch.setenv("TERM", "dumb")
    with redirect_stderr(screen), terminal.progress() as show:
        show("training", 0.5)
    assert screen.getvalue() == "training: 50%\n"


def test_a_table_keeps_text_as_text_and_sets_figures_to_the_right(capsys):
    terminal.table(("[b]name", "n"), [(":cat: \x1b", 5), ("城市", 120), ("", "")])
    assert capsys.readouterr().out.split("\n") == ["  [b]name    n", "  :cat: \ufffd    5", "  城市     120", "", ""]


def test_on_a_pipe_a_long_cell_stays_on_its_line(capsys):
    rule = " ".join(["word"] * 3000)
    terminal.table(("name", "rule"), [("r", rule)])
    assert capsys.readouterr().out.splitlines()[1] == f"  r     {rule}"


@pytest.mark.parametrize("term", ["xterm", "dumb"])
def test_a_narrow_terminal_loses_no_character_of_a_table(screen, monkeypatch, term):
    monkeypatch.setenv("TERM", term)
    with redirect_stdout(screen):
        terminal.table(("name", "text", "n"), [("a", "x" * 70, "7" * 40), ("b", "城" * 25, 1)])
    shown = "".join(screen.lines())
    assert [shown.count(each) for each in "x7城…"] == [71, 40, 25, 0]  # one x is in the header
    assert max(map(width, screen.lines())) <= 30


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('{"consultation": 1,\n"answers": {},}', "line 2"),
        ('{"consultation": "1", "answers": {}}', "`consultation` should be"),
        ('{"consultation": 1, "answers": ["ab"]}', "`answers` should be"),
        ('{"consultation": 3}', "newer release"),
    ],
)
def test_a_consultation_that_cannot_be_resumed_says_why(cli, tmp_path, content, said):
    (tmp_path / "saved.json").write_text(content)
    assert said in cli("consult", "xor", "--resume", "saved.json", code=1).stderr


def test_chinese_text_is_wrapped_by_its_width():
    assert list(map(width, wrapped("城市医疗服务能力评价系统", 10))) == [10, 10, 8]
