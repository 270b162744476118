"""The manual's examples. Each page's `python` and `console` blocks run in order, in an empty folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from expert.api.loading import written

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"(?ms)^```(\w+)\n(.*?)^```")
PAGES = [page for page in sorted(ROOT.glob("docs/*.md")) if re.search("```(python|console|yaml)", page.read_text())]
SLOW_PAGES = ("tutorial.md", "profiles.md", "embedding.md", "machine-failure.md")


def run(command, folder):
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    result = subprocess.run(command, shell=True, cwd=folder, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, f"{command}\n{result.stdout}{result.stderr}"
    return result.stdout + result.stderr


@pytest.mark.parametrize(
    "page",
    [pytest.param(page, id=page.name, marks=pytest.mark.slow if page.name in SLOW_PAGES else ()) for page in PAGES],
)
def test_the_examples_work(page, tmp_path):
    for kind, text in BLOCK.findall(page.read_text()):
        if kind == "python":
            (tmp_path / "example.py").write_text(text)
            run("python example.py", tmp_path)
        elif kind in ("yaml", "kb"):
            assert written(text).model.goals
            if named := re.match(r"# (\S+)\n", text):
                (tmp_path / named[1]).write_text(text)
        elif kind == "console":
            for command, *shown in map(str.splitlines, re.split(r"(?m)^\$ ", text)[1:]):
                said = run(command.replace("KB_FOLDER", str(ROOT / "kb")), tmp_path)
                assert all(line.removesuffix("…") in said for line in shown), said


def test_the_reference_gives_one_model_in_both_spellings():
    (_, in_yaml), (_, in_dsl) = BLOCK.findall((ROOT / "docs" / "language.md").read_text())
    assert written(in_yaml).model == written(in_dsl).model


def test_the_transcript_in_the_readme_is_real(cli):
    transcript = next(text for kind, text in BLOCK.findall((ROOT / "README.md").read_text()) if kind == "text")
    typed = [line[2:] for line in transcript.splitlines() if line.startswith("> ")]
    assert cli("consult", "soybean", input="\n".join(typed)).stdout.split() == transcript.split()
