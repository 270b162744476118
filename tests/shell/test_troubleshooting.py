"""Ruling out one candidate after another, at the prompt and in a view."""

from pathlib import Path

import pytest

import expert
from expert.shell.repl import troubleshooting
from expert.shell.repl.session import Session
from expert.shell.web.endpoints import ENDPOINTS
from tests.pumps import CONCEPTS, SOURCE

TWO_GOALS = SOURCE.replace("concepts:", "concepts:\n  part: {values: [inlet, shaft, casing]}") + (
    "  inlet: if noise is gravel then part is inlet with 0.9\n  shaft: if noise is gravel then part is shaft with 0.3\n"
)


@pytest.fixture
def consult(cli):
    def run(*lines, source=SOURCE, code=0):
        Path("pumps.yaml").write_text(source)
        return cli("consult", "pumps.yaml", "noise=gravel", "leak=no", input="\n".join(lines), code=code).output

    return run


@pytest.mark.parametrize("line", [":tried", "tried that", ":tried cav", ":tried fault", ":tried fault=cavitation"])
def test_tried_moves_on_to_the_next_candidate(consult, line):
    output = consult(line)
    assert "fault: bearing" in output and "Ruled out: cavitation." in output


def test_it_is_repeated_and_undone(consult):
    assert "Ruled out: cavitation and worn bearing." in consult(":tried", ":tried").split("fault: seal")[1]
    assert "fault: bearing" in consult(":tried", ":tried", ":undo")


def test_it_asks_more_where_that_helps(cli):
    output = cli("consult", "soybean", input="dna\ntan\nblack\npresent\n:tried").stdout
    assert "?" in output.split("Ruled out: charcoal rot.")[1]


def test_it_ends_when_every_value_is_ruled_out(consult):
    assert "Nothing is left to try" in consult(":tried", ":tried", ":tried")
    assert "there is no verdict at present" in consult(":tried", ":tried", ":tried", ":tried", code=1)


def test_of_several_goals_one_is_named(consult):
    assert "write `:tried part` or `:tried fault`" in consult(":tried", source=TWO_GOALS, code=1)
    output = consult(":tried part", source=TWO_GOALS)
    assert "part: shaft" in output and "Ruled out for part: inlet." in output and "fault: cavitation" in output


def test_a_number_cannot_be_tried(cli):
    assert "only a verdict of one word" in cli("consult", "xor", "x1=0", "x2=1", input=":tried", code=1).output


EVIDENCE = "rules: {r: if noise is gravel then z is a with 0.9}"


@pytest.mark.parametrize(
    ("rest", "offered"),
    [
        (f"  z: {{values: [a, b, c]}}\n{EVIDENCE}", True),
        ("  z: {values: [a, b, c]}\nrules: {r: if noise is gravel then z is a}", False),
        (f"  z: {{values: [a, b, c], ordered: true}}\n{EVIDENCE}", False),
        (f"  z: {{values: [a, b]}}\n{EVIDENCE}", False),
    ],
    ids=["candidates", "firm rule", "grade", "two values"],
)
def test_it_is_offered_only_where_there_are_candidates_to_try(capsys, rest, offered):
    kb = expert.loads(CONCEPTS + rest)
    session = Session(lambda: kb, "pumps", certainty=0.99, goal=None, bad_cells="error")
    session.add_answers({"noise": "gravel"})
    troubleshooting.offer(session)
    assert ("`:tried`" in capsys.readouterr().out) == offered
    (verdict,) = ENDPOINTS["/view"].call(kb, {"answers": session.answers})["verdicts"]
    assert (verdict["worth_trying"], verdict["veto"]) == (offered, "not a")
