import numpy as np
import pytest
from scipy import stats

from lrcore import Discrete, Gaussian, error_probability, forest_path, kl_correction, kl_divergence
from lrcore.classes.families import FAMILIES, Family
from lrcore.forests.known import PAIRS


@pytest.mark.parametrize("measure", [kl_divergence, kl_correction, error_probability])
def test_scipys_normals_are_gaussians(measure):
    expected = measure(Gaussian(0, 4), Gaussian(1, 1))
    assert measure(stats.norm(0, 2), stats.multivariate_normal(1, 1)) == expected
    if hasattr(stats, "Normal"):
        assert measure(stats.Normal(mu=0, sigma=2), Gaussian(1, 1)) == expected


def test_discrete_classes():
    a, b = np.array([0.5, 0.3, 0.2]), np.array([0.1, 0.2, 0.7])
    p, q = Discrete(a), Discrete(b)
    assert kl_divergence(p, q) == pytest.approx(stats.entropy(a, b))
    assert kl_correction(p, q) == pytest.approx((stats.entropy(a, b) - stats.entropy(b, a)) / 2)
    assert error_probability(p, q, prior=0.3) == pytest.approx(np.minimum(0.3 * a, 0.7 * b).sum())
    assert error_probability(p, q, (q, p), offset=[0, 9]) == pytest.approx([0.75, 0.5])


@pytest.mark.parametrize(
    ("q", "cause"),
    [
        (Discrete([1, 2]), "one family"),
        (stats.expon(), "frozen normals"),
        (stats.norm, "frozen normals"),
        (Gaussian(1, 1e-20), "1,000,000 times at most"),
        (Gaussian(1e170, 1), "limit is 1e100"),
    ],
)
def test_classes_that_cannot_be_compared(q, cause):
    with pytest.raises(ValueError, match=cause):
        error_probability(Gaussian(0, 1), q)


def test_classes_just_within_the_limits():
    narrow = 2e-6
    reach = narrow * np.sqrt(1 - 2 * np.log(narrow))
    expected = stats.norm.pdf(1) * reach + stats.norm.sf(reach / narrow)
    assert error_probability(Gaussian(0, 1), Gaussian(1, narrow**2)) == pytest.approx(
        expected, 1e-5
    )
    assert error_probability(Gaussian(0, 1), Gaussian(1e90, 1)) == 0


def test_a_new_family_needs_one_line(monkeypatch):
    class Coins(Discrete):
        pass

    p, q, family = Coins([[3, 1], [1, 3]]), Coins([[1, 3], [3, 1]]), FAMILIES[Discrete]
    monkeypatch.delitem(FAMILIES, Discrete)  # or they would be taken for its own
    monkeypatch.setitem(FAMILIES, Coins, Family(family.expected_log_ratio, family.error))
    assert kl_divergence(p, q) == pytest.approx(np.log(3) / 2)
    assert error_probability(p, q) == pytest.approx(0.25)
    monkeypatch.delitem(PAIRS, Discrete)
    with pytest.raises(ValueError, match="Coins classes have no forests"):
        forest_path(p, q)
