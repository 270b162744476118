import pytest

import expert
from expert.api.loading import parsed_source
from expert.language.bundled import SOURCE_SUFFIXES, UNSHIPPED_CASES, bundled
from expert.learning.pipeline import cases_hash

SOURCES = bundled(SOURCE_SUFFIXES)
STALE = "run `python kb/make_trained.py`"


@pytest.mark.parametrize("name", SOURCES)
def test_each_trained_file_was_made_from_the_present_source_and_cases(name):
    source, shipped = parsed_source(SOURCES[name]), expert.load(SOURCES[name].with_suffix(".kbz"))
    assert shipped.contents.source.text == source.source.text, STALE
    assert shipped.engine.model == source.model, STALE
    if source.case_files:
        assert shipped.engine.training.cases_hash == cases_hash(source.cases(source.table())), STALE


@pytest.mark.parametrize("name", UNSHIPPED_CASES)
def test_so_was_one_whose_cases_are_not_shipped(name, shared):
    source = parsed_source(name)
    cases = source.cases(source.table(shared / "data" / f"{name}.csv"))
    assert source.ready.engine.training.cases_hash == cases_hash(cases), STALE


@pytest.mark.parametrize("name", SOURCES)
def test_loading_by_name_neither_parses_the_source_nor_trains(name, monkeypatch):
    monkeypatch.delattr("expert.api.loading.written")
    monkeypatch.delattr("expert.api.loading.train")
    assert expert.load(name).goals


def test_a_bundled_name_still_brings_its_cases_to_the_author(cli):
    assert "on 8 cases" in cli("train", "delta-neuron").stdout
    assert expert.evaluate("delta-neuron", folds=2, consultations=0, jobs=1).method.startswith("cross-validation of 8")


def test_the_source_and_the_trained_file_of_a_bundled_name_are_both_protected():
    from expert.shell.cli.outputs import _files_behind

    assert {each.name for each in _files_behind("delta-neuron")} == {
        "delta-neuron.yaml",
        "delta-neuron.kbz",
        "cases.csv",
    }
