import pytest

from tests.fuzzing import KINDS, attempt


@pytest.mark.parametrize("kind", KINDS)
def test_only_an_expert_error_comes_out_of_a_mutated_file(kind):
    assert {attempt(kind, seed) for seed in range(150)} == {True, False}
