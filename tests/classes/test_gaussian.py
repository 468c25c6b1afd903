import numpy as np
import pytest
from scipy import integrate, stats

from lrcore import Gaussian, kl_correction, kl_divergence
from lrcore.classes.gaussian import correction_terms, expected_log_ratio
from tests.oracles.gaussians import random_gaussian


def test_logpdf_matches_scipy_for_one_point_and_many():
    p = random_gaussian(np.random.default_rng(0), 4)
    x = p.sample(6, seed=1)
    reference = stats.multivariate_normal(p.mean, p.cov)
    assert p.logpdf(x) == pytest.approx(reference.logpdf(x), rel=1e-12)
    assert p.logpdf(x[0]) == pytest.approx(reference.logpdf(x[0]), rel=1e-12)


def test_scalars_give_a_variance_and_take_plain_numbers():
    p = Gaussian(1, 4)
    expected = stats.norm(1, 2).logpdf([0, 3])
    assert p.logpdf([0, 3]) == pytest.approx(expected)
    assert p.logpdf([[0], [3]]) == pytest.approx(expected)
    assert p.logpdf(3) == pytest.approx(expected[1])


def test_samples_have_the_moments_and_follow_the_seed():
    p = Gaussian([1, -2], [[2, 0.9], [0.9, 1]])
    fitted = Gaussian.fit(p.sample(200_000, seed=0))
    assert fitted.mean == pytest.approx(p.mean, abs=0.015)
    assert fitted.cov == pytest.approx(p.cov, abs=0.03)
    assert np.array_equal(p.sample(3, 5), p.sample(3, 5))


def test_expected_log_ratio_matches_quadrature():
    p, q, truth = Gaussian(0, 4), Gaussian(1, 1), Gaussian(-0.5, 0.3)

    def term(x):
        ratio = stats.norm.logpdf(x, 0, 2) - stats.norm.logpdf(x, 1, 1)
        return stats.norm.pdf(x, -0.5, 0.3**0.5) * ratio

    assert expected_log_ratio(p, q, truth) == pytest.approx(integrate.quad(term, -9, 9)[0], 1e-10)


def test_the_correction_keeps_the_term_that_the_paper_drops():
    p, q = Gaussian(0, 4), Gaussian(1, 1)
    assert kl_divergence(p, q) == pytest.approx(2 - np.log(2))
    assert kl_divergence(q, p) == pytest.approx(np.log(2) - 0.25)
    assert correction_terms(p, q) == pytest.approx((0.9375, 0.1875, -np.log(2)))
    assert correction_terms(p, q).printed == pytest.approx(1.125)


@pytest.mark.parametrize("dim", [2, 7])
def test_divergences_match_the_textbook_formula_in_any_units(dim):
    rng = np.random.default_rng(dim)
    p, q = random_gaussian(rng, dim), random_gaussian(rng, dim)
    ratio, gap = np.linalg.solve(q.cov, p.cov), p.mean - q.mean
    expected = np.trace(ratio) + gap @ np.linalg.solve(q.cov, gap) - dim
    expected = (expected - np.log(np.linalg.det(ratio))) / 2
    unit = np.logspace(-9, 9, dim)
    p, q = (Gaussian((c.mean + 100) * unit, c.cov * np.outer(unit, unit)) for c in (p, q))
    assert kl_divergence(p, q) == pytest.approx(expected, rel=1e-10)
    assert kl_correction(p, q) == pytest.approx((expected - kl_divergence(q, p)) / 2, rel=1e-10)


@pytest.mark.parametrize(
    ("mean", "cov", "cause"),
    [
        (0, 0, "variance is zero or negative"),
        ([0, 0], [[1, 2], [2, 1]], "not positive definite"),
        ([0, 0], [[1, 1], [1, 1]], "not positive definite"),
        ([0, 0], [[1, 0.5], [0.1, 1]], "not symmetric"),
        ([0, 0], np.eye(3), "sizes do not match"),
        ([0, np.nan], np.eye(2), "finite"),
        ([0, 0], [[1, 0], [0]], "rows of equal length"),
    ],
)
def test_impossible_classes_name_the_cause(mean, cov, cause):
    with pytest.raises(ValueError, match=cause):
        Gaussian(mean, cov)


def test_shrinkage_scales_the_correlations_and_keeps_the_variances():
    rows = [[0, 0], [1, 2], [2, 1]]
    assert Gaussian.fit(rows, shrinkage=0.2).cov == pytest.approx(np.array([[1, 0.4], [0.4, 1]]))


def test_a_covariance_in_single_precision_is_accepted():
    axes = np.linalg.qr(np.random.default_rng(0).normal(size=(6, 6)))[0].astype("float32")
    cov = (axes * np.arange(1, 7, dtype="float32")) @ axes.T
    assert Gaussian(np.zeros(6), cov).log_det == pytest.approx(np.log(720), abs=1e-5)


@pytest.mark.parametrize("shrinkage", [2, -0.1, np.nan])
def test_shrinkage_is_a_share(shrinkage):
    with pytest.raises(ValueError, match="shrinkage"):
        Gaussian.fit([[0, 1], [1, 0], [2, 2]], shrinkage)
