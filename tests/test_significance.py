from itertools import product

import numpy as np
import pytest
from scipy import stats

from lrcore.significance import compare, mcnemar, proportions_test, sign_flip_test, wilson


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


@pytest.mark.parametrize("seed", range(20))
def test_the_sign_flip_test_counts_every_pattern_of_signs(seed):
    gains = np.random.default_rng(seed).integers(-4, 9, 1 + seed % 9)
    totals = np.array(list(product((1, -1), repeat=len(gains)))) @ gains
    assert sign_flip_test(gains) == pytest.approx((abs(totals) >= abs(gains.sum())).mean())


@pytest.mark.parametrize(("fixed", "broken", "within"), [(30, 12, 1e-12), (560, 490, 5e-3)])
def test_one_row_a_group_is_mcnemar(fixed, broken, within):
    before = np.arange(fixed + broken) < fixed
    result = compare(before, ~before, np.arange(len(before)))
    assert result.p_paired == pytest.approx(mcnemar(fixed, broken), rel=within)


@pytest.mark.parametrize("errors", [(5, 40), (5, 40, 20), (0, 10, 20, 60, 30, 7) * 40])
def test_the_interval_over_groups_is_wilsons_for_the_effective_rows(errors):
    wrong = (np.arange(100) < np.array(errors)[:, None]).ravel()
    rate = compare(wrong, wrong, np.arange(len(wrong)) // 100).after
    shares = np.array(errors) / 100
    half = stats.t.ppf(0.975, len(errors) - 1) * stats.sem(shares)
    rows = shares.mean() * (1 - shares.mean()) * (stats.norm.ppf(0.975) / half) ** 2
    assert rate == pytest.approx(wilson(shares.mean() * rows, rows), rel=1e-4)


def test_chance_differences_between_speakers_are_not_called_gains():
    rng, speakers = np.random.default_rng(0), np.arange(1600) % 8
    trials = [rng.random((2, 1600)) < rng.beta(2, 8, (2, 8))[:, speakers] for _ in range(300)]
    over_speakers = [compare(*wrong, speakers) for wrong in trials]
    assert np.mean([compare(*wrong).p_paired < 0.05 for wrong in trials]) > 0.4
    assert np.mean([each.p_paired < 0.05 for each in over_speakers]) < 0.08
    assert np.mean([each.after.low < 0.2 < each.after.high for each in over_speakers]) > 0.9


def test_one_group_is_judged_by_its_rows():
    before, after = np.arange(50) < 20, np.arange(50) < 5
    assert compare(before, after, ["a"] * 50) == compare(before, after)
    assert compare([], [], []).groups == 0
    with pytest.raises(ValueError, match="50 rows need 50 groups"):
        compare(before, after, ["a"])
