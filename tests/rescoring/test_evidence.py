import numpy as np
import pytest
from scipy import stats

from lrcore.rescoring.evidence import selection_p_value
from lrcore.significance import compare


def reviewed(seed, breaking):
    """A change that fixes half of 20% mistakes, so that it breaks even at `breaking` = 1/8.

    The labels are 200 mistakes and 100 correct rows.
    """
    rng, truth = np.random.default_rng(seed), np.zeros(5000, dtype=int)
    before = 1 * (np.arange(5000) < 1000)
    after = before ^ (rng.random(5000) < np.where(before, 0.5, breaking))
    labels = np.full(5000, -1)
    labels[800:1100] = 0
    return before, after, truth, labels


def test_found_mistakes_fool_the_paired_test_but_not_this_one():
    paired, ours = [], []
    for seed in range(200):
        before, after, groups, labels = reviewed(seed, 1 / 8)
        paired.append(compare(before[labels == 0], after[labels == 0]).p_paired)
        ours.append(selection_p_value(before, after, groups, labels))
    assert max(paired) < 0.001
    assert 0 < np.mean(np.array(ours) < 0.05) < 0.08


def test_a_real_gain_shows_through_found_mistakes():
    before, after, groups, labels = reviewed(0, 0.02)
    broken = after[1000:1100].sum()
    half_of_changes = np.mean(before != after) / 2  # break even: as many broken as fixed
    correct = 1 - half_of_changes / np.mean(after[800:1000] == 0)
    expected = stats.binom.cdf(broken, 100, half_of_changes / correct)
    assert selection_p_value(before, after, groups, labels) == pytest.approx(expected, rel=1e-9)
    assert expected < 0.05
