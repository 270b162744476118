"""The prompt, in a real pseudo-terminal."""

import os
import re
import sys

import pexpect
import pytest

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


def test_chinese_text_is_wrapped_by_its_width():
    assert list(map(width, wrapped("城市医疗服务能力评价系统", 10))) == [10, 10, 8]
