import functools
import logging
import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import expert
from expert.shell.cli import main


@pytest.fixture(scope="session")
def shared():
    """The folder of public tables, theories and sample files."""
    if not os.environ.get("EXPERT_DATA"):
        pytest.skip("EXPERT_DATA is not set")
    return Path(os.environ["EXPERT_DATA"])


@pytest.fixture(scope="session")
def bundled():
    return functools.cache(expert.load)


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs the command in an empty folder, and checks its exit code."""
    monkeypatch.chdir(tmp_path)

    monkeypatch.setattr(
        logging.getLogger("expert"), "handlers", logging.getLogger("expert").handlers
    )  # the command sets its own

    def run(*arguments, input=None, code=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), input=input, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return run
