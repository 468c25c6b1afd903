import numpy as np
import pytest
from scipy import stats

from pages.boards.kit import luck
from pages.boards.kit.curves import Curves
from pages.boards.kit.theme import PLAIN


@pytest.mark.parametrize("saved", [-0.02, -0.001, 0, 0.001, 0.02])
def test_the_verdict_follows_a_paired_test_of_the_mean(saved):
    rng = np.random.default_rng(0)
    baseline = rng.uniform(0.2, 0.4, 200)
    method = baseline - saved + rng.normal(0, 0.02, 200)
    said = luck.Luck(baseline, method).sentence("it")
    clear = stats.ttest_rel(baseline, method).pvalue < 0.05
    assert ("helps" in said, "hurts" in said) == (clear and saved > 0, clear and saved < 0)
    assert f"{(method < baseline).sum()} of 200" in said


def test_rounding_is_no_help():
    errors = np.linspace(0.1, 0.2, 9)
    assert luck.Luck(errors + 1e-16, errors).share_helped == 0


def test_the_band_holds_four_draws_in_five():
    errors = np.random.default_rng(0).random((100, 3))
    curves = Curves("x", range(3))
    luck.add_mean(curves, errors, PLAIN, "error")
    _, mean, low, high = curves.data.values()
    assert ((low < errors) & (errors < high)).sum(axis=0).tolist() == [80] * 3
    assert mean == pytest.approx(errors.mean(axis=0))
