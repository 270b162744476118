import pytest

import expert
from expert.shell.repl.completion import completions
from expert.shell.repl.session import Session

SOURCE = """
concepts:
  signs: {values: [rash, fever], several: true}
  care: {values: [home, ward], otherwise: home}
rules: {r: if signs has fever then care is ward}
"""


@pytest.mark.parametrize(
    ("line", "offered", "replaced"),
    [
        ("", ["rash", "fever", "unknown"], 0),
        ("rash, fe", ["fever"], 2),
        ("s", ["signs=", "solved", "save"], 1),
        (":wh", [":why", ":whynot", ":whatif"], 3),
        ("whynot w", ["ward"], 1),
        ("how ", ["care"], 0),
        (":change ", ["signs"], 0),
        (":whatif ", ["signs="], 0),
        (":whatif signs=", ["rash", "fever"], 0),
    ],
)
def test_tab_offers_what_the_line_could_go_on_with(line, offered, replaced):
    session = Session(lambda: expert.loads(SOURCE), "kb", certainty=0.99, goal=None, bad_cells="error")
    assert [(each.text, each.replaces) for each in completions(session, line)] == [(text, replaced) for text in offered]
