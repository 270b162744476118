"""`:teach`, from the first case on."""

from pathlib import Path

import pytest

import expert
from expert.language import bundled
from expert.shell.repl.commands import execute
from expert.shell.repl.session import Session
from tests.pumps import PROFILED, PROFILES, SOURCE, THEORY


@pytest.fixture
def teach(cli):
    def run(*lines, source=THEORY, code=0):
        Path("pumps.yaml").write_text(source)
        return cli("consult", "pumps.yaml", "noise=whine", input="\n".join(lines), code=code).output

    return run


def lines_of(file):
    return Path(file).read_text().splitlines()


def test_a_question_that_was_not_asked_stays_unknown_in_the_first_case(teach):
    output = teach(":teach", ":teach bearing", ":train", ":export out")
    assert "no cases yet" in output and "on 1 case" in output
    assert lines_of("out/cases.csv") == ["noise,leak,fault", "whine,?,bearing"]


def test_an_outcome_that_the_source_lacks_is_kept_aside_and_reported(teach):
    output = teach(":teach bearing", ":teach bent shaft", ":export out")
    assert "For the author: the source lacks `bent shaft`" in output
    assert lines_of("out/new-outcomes.csv") == ["noise,leak,fault", "whine,?,bent shaft"]
    assert "new-outcomes.csv" in lines_of("out/pumps.yaml")[-1]
    assert expert.load("out/pumps.yaml").engine.training.cases == 1


def test_a_case_that_was_kept_aside_joins_once_the_source_has_its_outcome(tmp_path):
    (source := tmp_path / "pumps.yaml").write_text(THEORY)
    session = Session(lambda: expert.load(source), str(source), certainty=0.99, goal=None, bad_cells="error")
    execute(session, ":teach noise=whine fault=shaft")
    source.write_text(THEORY.replace("{cavitation:", "{shaft: bent shaft, cavitation:"))
    execute(session, ":reload")
    execute(session, f":export {tmp_path / 'out'}")
    assert lines_of(tmp_path / "out/cases.csv")[1:] == ["whine,?,shaft"]
    assert not (tmp_path / "out/new-outcomes.csv").exists()


def test_a_near_miss_is_new_only_in_quotes(teach):
    assert "did you mean `cavitation`?" in teach(":teach cavitaton", code=1)
    assert "The source lacks `cavitaton`" in teach(':teach "cavitaton"')


@pytest.mark.parametrize("outcome", ["unknown", "not seal", "7", '""'])
def test_what_names_no_outcome_is_refused(teach, outcome):
    assert "its values are" in teach(f":teach {outcome}", code=1)


def test_rules_alone_cannot_be_taught_and_nothing_cannot_be_learned(teach):
    assert "does not learn from cases" in teach(":teach seal", source=SOURCE, code=1)
    assert "no cases to learn from" in teach(":train", code=1)


def test_a_trained_file_is_not_trained_anew_without_its_cases(cli):
    assert "does not have its cases" in cli("consult", "soybean", input=":teach", code=1).output


def test_nothing_is_exported_among_the_bundled_knowledge_bases(teach, tmp_path, monkeypatch):
    (tmp_path / "kb").mkdir()
    teach()  # the grammar is read before the root moves
    monkeypatch.setattr(bundled, "ROOT", tmp_path)
    assert "among the bundled" in teach(":export kb/mine", code=1)
    assert not (tmp_path / "kb/mine").exists()


@pytest.mark.parametrize("header", [None, "noise,leak,fault\n", "fault\n"], ids=["no file", "a header", "part of one"])
def test_the_file_of_cases_may_be_yet_to_come(teach, header):
    Path("profiles.csv").write_text(PROFILES)
    if header:
        Path("past.csv").write_text(header)
    output = teach(":teach bearing", ":export out", source=f"{PROFILED}cases: past.csv")
    assert ("past.csv, which does not exist yet" in output) == (header is None)
    assert lines_of("out/cases.csv") == ["noise,leak,fault", "whine,?,bearing"]


@pytest.mark.parametrize("file", ["our tables/profiles.csv", "cases.csv"])
@pytest.mark.parametrize("source", ["pumps.yaml", "pumps.kb"])
def test_an_export_takes_the_profiles_along(cli, file, source):
    Path(file).parent.mkdir(exist_ok=True)
    Path(file).write_text(PROFILES)
    Path("first.yaml").write_text(PROFILED.replace("profiles.csv", f'"{file}"'))
    cli("convert", "first.yaml", "-o", source)
    cli("consult", source, "noise=whine", input=":teach bent shaft\n:export out")
    Path(file).unlink()
    assert expert.load(f"out/{source}").decide({"noise": "whine"})["fault"].value == "bearing"
