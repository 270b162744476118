import html
import re
import warnings

import pytest

from expert.authoring.evaluation import baselines

SOURCE = """
cases: own.csv
concepts:
  size: {type: number}
  spare: {values: [p, q]}
  risk: {values: [low, high]}
goals: [risk]
networks:
  main: {inputs: [size], outputs: [risk], learn: {method: backprop, iterations: 2, until_error: 0.0001}}
rules:
  big: if size > 10 then risk is low
"""
ROWS = "".join(f"{size},{'high' if size > 5 else 'low'},été à Noël\n" for size in range(12))
UNTIDY = f"Cases of the year\n\nsize,risk,remark\n{ROWS}<b>x</b>,low,\n3,,\n".encode("cp1252")
QUICK = ("--bad-cells", "unknown", "--folds", "2", "--jobs", "1", "--consultations", "0")


@pytest.fixture(autouse=True)
def files(tmp_path):
    (tmp_path / "k.yaml").write_text(SOURCE)
    (tmp_path / "own.csv").write_bytes(UNTIDY)
    (tmp_path / "other.csv").write_text(f"size,risk,remark\n{ROWS}1,,\n2,,\n", encoding="utf-8")


def carried(folder):
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "<b>" not in page
    return [html.unescape(each) for each in re.findall(r"(?s)<pre[^>]*>(.*?)</pre>", page)]


def test_the_page_carries_once_all_that_the_other_commands_warn_of(cli, tmp_path):
    own = cli("report", "k.yaml", *QUICK)
    found = carried(tmp_path)
    page = "\n".join(found)
    for source in (
        "guessed that",
        "the header is",
        "`<b>x</b>`",
        "skipped 1 case",
        "converge",
        "unused",
        "contradicted",
    ):
        assert page.count(source) == 1, source
    assert own.stderr.count("bad cell") == 1
    assert f"with {len(found)} warnings" in own.stdout

    checked = cli("check", "k.yaml", *QUICK[:2], code=1)
    said = [own.stderr, cli("train", "k.yaml", *QUICK[:2]).stderr, cli("evaluate", "k.yaml", *QUICK).stderr]
    said += [checked.stderr, *checked.stdout.split("\n\n")[:-1]]
    for line in "\n".join(said).splitlines():
        is_progress = re.search(r": \d+%$", line)
        assert is_progress or line.removeprefix("warning: ") in page


def test_a_trained_file_brings_its_own_warnings_and_those_of_the_cases_given(cli, tmp_path):
    cli("train", "k.yaml", *QUICK[:2])
    cli("report", "k.kbz", "other.csv", "--test", "other.csv", *QUICK)
    page = "\n".join(carried(tmp_path))
    for source in ("skipped 1 case", "skipped 2 cases", "learns from other.csv alone", "flatter"):
        assert source in page


@pytest.mark.filterwarnings("always::UserWarning")
def test_pythons_own_warnings_are_carried_as_text(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(baselines, "decision_tree", lambda *_: warnings.warn("<b>odd</b>", stacklevel=1))
    shown = []
    monkeypatch.setattr(warnings, "showwarning", lambda message, *_: shown.append(str(message)))
    cli("report", "k.yaml", *QUICK)
    assert "note: UserWarning: <b>odd</b>" in carried(tmp_path)
    assert shown == ["<b>odd</b>"]
