import pytest

import expert


@pytest.fixture
def city(bundled):
    return bundled("city-medical")


@pytest.fixture
def journal(tmp_path):
    return expert.Journal(tmp_path / "advice.db")
