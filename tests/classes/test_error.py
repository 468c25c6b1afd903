import numpy as np
import pytest
from scipy import stats

from lrcore import Gaussian, error_probability, kl_divergence
from lrcore.classes.error import error_bounds
from tests.oracles.gaussians import error_1d, random_gaussian


@pytest.mark.parametrize("dim", [1, 2, 20, 200])
@pytest.mark.parametrize("distance", [0.01, 2, 12, 50])
def test_equal_covariances_give_the_normal_tail(dim, distance):
    p = random_gaussian(np.random.default_rng(dim), dim)
    q = Gaussian(p.mean + p.root[:, 0] * distance, p.cov)
    cut = (np.log(0.3 / 0.7) + 0.004) / distance
    expected = 0.3 * stats.norm.sf(distance / 2 + cut) + 0.7 * stats.norm.sf(distance / 2 - cut)
    assert error_probability(p, q, prior=0.3, offset=0.004) == pytest.approx(expected, 1e-9, 0)


@pytest.mark.parametrize(("dim", "ratio"), [(1, 9), (2, 2), (30, 1.1), (200, 4)])
def test_scaled_covariances_give_chi_square_tails(dim, ratio):
    p, q = Gaussian(np.zeros(dim), np.eye(dim)), Gaussian(np.zeros(dim), ratio * np.eye(dim))
    cut = dim * np.log(ratio) / (1 - 1 / ratio)
    expected = (stats.chi2.sf(cut, dim) + stats.chi2.cdf(cut / ratio, dim)) / 2
    assert error_probability(p, q) == pytest.approx(expected, rel=1e-10, abs=0)


def test_wrong_models_priors_and_offsets_in_one_dimension():
    rng = np.random.default_rng(1)
    for _ in range(100):
        p, q, *models = (random_gaussian(rng, 1, apart=2) for _ in range(4))
        prior, offset = rng.uniform(0.01, 0.99), rng.normal() * 2
        expected = error_1d(p, q, models, prior, offset)
        assert error_probability(p, q, models, prior, offset) == pytest.approx(expected, abs=1e-11)


def test_correlated_wrong_models_agree_with_sampling():
    rng = np.random.default_rng(2)
    p, q, *models = (random_gaussian(rng, 5, apart=0.4) for _ in range(4))
    left, right = (stats.multivariate_normal(m.mean, m.cov) for m in models)
    x, y = (rng.multivariate_normal(c.mean, c.cov, 200_000) for c in (p, q))
    wrong = (left.logpdf(x) <= right.logpdf(x)).mean() + (left.logpdf(y) > right.logpdf(y)).mean()
    assert error_probability(p, q, models) == pytest.approx(wrong / 2, abs=0.004)


def test_units_and_origin_do_not_matter():
    rng = np.random.default_rng(3)
    classes = [random_gaussian(rng, 4) for _ in range(4)]
    unit, origin = np.array([1e-9, 1, 1e4, 1e10]), np.array([1e-6, 1e4, -1e7, 0])
    moved = [Gaussian(c.mean * unit + origin, c.cov * np.outer(unit, unit)) for c in classes]
    expected = error_probability(*classes[:2], classes[2:], 0.4, 0.2)
    assert error_probability(*moved[:2], moved[2:], 0.4, 0.2) == pytest.approx(expected, abs=1e-10)


def test_a_constant_test_says_q_on_a_tie_even_through_rounding():
    p, q, model = (random_gaussian(np.random.default_rng(seed), 3) for seed in range(3))
    twin = Gaussian(model.mean, model.cov * (1 + 4e-16))
    assert error_probability(p, q, (model, twin)) == 0.5
    assert error_probability(p, q, (model, twin), prior=0.2) == 0.2
    assert error_probability(p, q, (model, model), prior=0.2, offset=5) == 0.8
    assert error_probability(p, q, (model, model), prior=0.2, offset=np.log(4) - 1e-9) == 0.2


def test_certain_priors_and_infinite_offsets():
    p, q = Gaussian(0, 1), Gaussian(1, 2)
    assert error_probability(p, q, prior=0) == error_probability(p, q, prior=1) == 0
    assert error_probability(p, q, prior=0.25, offset=[-np.inf, np.inf]).tolist() == [0.25, 0.75]


def test_the_bounds_are_the_slides_and_hold_the_bayes_error():
    assert error_bounds(4.0, 0.2) == pytest.approx((0.1 * np.exp(-4), 0.4))
    assert error_bounds(64.0)[1] == pytest.approx(0.25)
    p, q = Gaussian(0, 1), Gaussian(2, 3)
    lower, upper = error_bounds(kl_divergence(p, q) + kl_divergence(q, p))
    assert lower < error_probability(p, q) < upper


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"prior": 1.5}, "prior"),
        ({"prior": np.nan}, "prior"),
        ({"offset": np.nan}, "offset"),
        ({"models": (Gaussian(0, 1), Gaussian([0, 0], np.eye(2)))}, "sizes do not match"),
    ],
)
def test_bad_arguments_name_the_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        error_probability(Gaussian(0, 1), Gaussian(1, 1), **arguments)
