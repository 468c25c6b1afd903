import numpy as np
import pytest
from scipy import stats

from lrcore.significance import compare, mcnemar, proportions_test, wilson


@pytest.mark.parametrize(("count", "total"), [(0, 10), (3, 10), (10, 10), (539, 7291)])
def test_wilson(count, total):
    expected = stats.binomtest(count, total).proportion_ci(method="wilson")
    assert wilson(count, total) == pytest.approx((count / total, *expected), abs=1e-12)


def test_no_rows_say_nothing():
    result = compare([], [])
    assert np.isnan(result.after.value) and result.after[1:] == (0, 1)
    assert result.p_paired == result.p_proportions == 1


@pytest.mark.parametrize(("first", "second", "total"), [(539, 451, 7291), (0, 5, 5), (4, 4, 9)])
def test_difference_of_proportions(first, second, total):
    table = [[first, total - first], [second, total - second]]
    expected = stats.chi2_contingency(table, correction=False).pvalue
    assert proportions_test(first, second, total) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(("fixed", "broken"), [(10, 2), (0, 1), (3, 4), (5, 5), (300, 900)])
def test_mcnemar(fixed, broken):
    expected = stats.binomtest(fixed, fixed + broken).pvalue
    assert mcnemar(fixed, broken) == pytest.approx(expected, rel=1e-9, abs=0)


def test_the_paired_test_sees_what_the_other_misses():
    rows = np.arange(1000)
    result = compare(rows < 100, (rows < 88) | (rows == 999))
    assert (result.before.value, result.after.value) == (0.1, 0.089)
    assert (result.fixed, result.broken) == (12, 1)
    assert result.p_paired < 0.01 and result.p_proportions > 0.3
    with pytest.raises(ValueError, match="same rows"):
        compare([True], [True, False])
