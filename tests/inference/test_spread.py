"""The range of the past amounts that the default tolerance goes by. The amounts are made up."""

import numpy as np
import pytest

from expert.inference.sameness import SHARE_OF_CENTRAL_RANGE
from expert.inference.spread import central_range
from expert.knowledge.concepts import Number
from expert.learning.tallies import tally


def central(amounts):
    return central_range(tally(Number("amount"), np.array(amounts, float)))


@pytest.mark.parametrize("cases", [12, 30, 50, 500])
@pytest.mark.parametrize("outlier", [-1e6, 1e6])
def test_one_outlier_does_not_widen_it(cases, outlier):
    amounts = np.linspace(10, 20, cases)
    assert 5 < central([*amounts, outlier]) <= 10


def test_the_tolerance_is_near_a_twentieth_of_the_span_of_ordinary_amounts():
    amounts = np.random.default_rng(0).normal(size=300)
    assert central(amounts) * SHARE_OF_CENTRAL_RANGE == pytest.approx(np.ptp(amounts) / 20, rel=0.3)


def test_amounts_that_are_nearly_all_equal_still_have_one():
    assert central([0] * 970 + [50] * 29 + [1e6]) == 50
    assert central([7] * 40) == 0 and central([]) is None
