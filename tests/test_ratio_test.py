import numpy as np
import pytest
from scipy import integrate, optimize, stats

from lrcore import Discrete, Gaussian, RatioTest, chernoff_information, kl_divergence
from lrcore.ratio_test import bayes_threshold, bhattacharyya_distance
from tests.oracles.gaussians import error_1d, random_gaussian

LEVELS = np.array([1e-30, 1e-6, 0.05, 0.5, 0.7, 1 - 1e-6])


def exactly(expected):
    return pytest.approx(expected, rel=1e-8, abs=0)


@pytest.mark.parametrize("dim", [1, 2, 50])
@pytest.mark.parametrize("n", [1, 100])
def test_wrong_models_with_one_covariance_give_normal_log_ratios(dim, n):
    rng = np.random.default_rng(dim)
    p, q, model = (random_gaussian(rng, dim, apart=0.1) for _ in range(3))
    other = Gaussian(q.mean, model.cov)
    w = np.linalg.solve(model.cov, model.mean - other.mean)
    under_p, under_q = (
        stats.norm(n * w @ (c.mean - (model.mean + other.mean) / 2), np.sqrt(n * w @ c.cov @ w))
        for c in (p, q)
    )
    test, t = RatioTest(p, q, (model, other), n), under_q.isf(LEVELS)
    assert test.threshold_at(LEVELS) == exactly(t)
    assert np.array(test.rates(t)) == exactly(np.array([under_p.cdf(t), LEVELS]))
    assert np.array(test.densities(t)) == exactly(np.array([under_p.pdf(t), under_q.pdf(t)]))
    gap = (under_p.mean() - under_q.mean()) / np.hypot(under_p.std(), under_q.std())
    assert test.auc == exactly(stats.norm.cdf(gap))


@pytest.mark.parametrize(("dim", "n"), [(1, 1), (2, 1), (3, 7), (50, 1), (50, 100)])
@pytest.mark.parametrize("ratio", [0.8, 1.5])
def test_scaled_covariances_give_chi_squares(dim, n, ratio):
    p, q = (Gaussian(np.zeros(dim), scale * np.eye(dim)) for scale in (ratio, 1))
    test, chi2, slope = RatioTest(p, q, observations=n), stats.chi2(dim * n), (1 - 1 / ratio) / 2
    levels = np.array([0.002, 0.05, 0.5, 0.99])
    cut = chi2.isf(levels) if ratio > 1 else chi2.ppf(levels)
    t = slope * cut - dim * n * np.log(ratio) / 2
    miss = chi2.cdf(cut / ratio) if ratio > 1 else chi2.sf(cut / ratio)
    assert test.threshold_at(levels) == exactly(t)
    assert test.rates(t).miss == exactly(miss)
    assert test.densities(t)[1] == exactly(chi2.pdf(cut) / abs(slope))
    assert test.auc == exactly(stats.f.cdf(max(ratio, 1 / ratio), dim * n, dim * n))
    assert RatioTest(p, q).by_observations([1, n], false_alarm=0.05).miss[1] == exactly(miss[1])


@pytest.mark.parametrize("seed", range(24))
def test_thresholds_invert_the_rates_and_densities_are_their_slopes(seed):
    rng = np.random.default_rng(seed)
    p, q, *models = (random_gaussian(rng, (1, 2, 3, 9)[seed % 4]) for _ in range(4))
    test, levels = RatioTest(p, q, models, 1 + seed % 3), np.linspace(0.02, 0.98, 25)
    t = test.threshold_at(levels)
    assert test.rates(t).false_alarm == exactly(levels)
    slope = (test.rates(t - 1e-8).false_alarm - test.rates(t + 1e-8).false_alarm) / 2e-8
    assert test.densities(t)[1] == pytest.approx(slope, rel=1e-3, abs=1e-5)


def test_errors_for_many_observations_match_noncentral_chi_squares():
    test, n = RatioTest(Gaussian(0, 4), Gaussian(1, 1)), np.array([1, 10, 100, 1000])
    cut = n * (np.log(2) + 1 / 6) * 8 / 3  # say p when Σ (x − 4/3)² exceeds this
    expected = (stats.ncx2.cdf(cut / 4, n, n * 4 / 9) + stats.ncx2.sf(cut, n, n / 9)) / 2
    assert test.by_observations(n).error == exactly(expected)
    assert test.error() == exactly(expected[0])


def test_the_bayes_threshold_has_the_least_cost():
    p, q = Gaussian(0, 4), Gaussian(1, 1)
    t = bayes_threshold(0.2, miss_cost=5, false_alarm_cost=2)
    miss, false_alarm = RatioTest(p, q).rates(t + np.array([-1e-3, 0, 1e-3]))
    assert (0.2 * 5 * miss + 0.8 * 2 * false_alarm).argmin() == 1
    assert RatioTest(p, q).error(0.2) == exactly(error_1d(p, q, (p, q), 0.2, 0))


@pytest.mark.parametrize("dim", [1, 4, 50])
def test_chernoff_and_bhattacharyya_match_the_textbook_formula(dim):
    p, q = (random_gaussian(np.random.default_rng(seed), dim) for seed in (1, 2))

    def exponent(s):
        blend, gap = (1 - s) * p.cov + s * q.cov, p.mean - q.mean
        logs = np.linalg.slogdet([blend, p.cov, q.cov])[1] @ [1, s - 1, -s]
        return (s * (1 - s) * gap @ np.linalg.solve(blend, gap) + logs) / 2

    best = optimize.minimize_scalar(lambda s: -exponent(s), (0, 0.5, 1))
    assert chernoff_information(p, q) == exactly(-best.fun)
    assert bhattacharyya_distance(p, q) == exactly(exponent(0.5))
    assert chernoff_information(q, p) < min(kl_divergence(p, q), kl_divergence(q, p))


def test_the_auc_is_the_area_under_the_roc():
    test = RatioTest(stats.norm(0, 2), stats.norm(1, 1), observations=3)
    area = integrate.fixed_quad(lambda a: 1 - test.rates(test.threshold_at(a)).miss, 0, 1, n=400)
    assert test.auc == pytest.approx(area[0], abs=1e-6)


def test_a_test_that_cannot_tell_and_the_ends_of_the_roc():
    same = RatioTest(Gaussian(0, 1), Gaussian(0, 1))
    assert (same.auc, same.rates(same.threshold_at(0.05))) == (0.5, (1, 0))
    test = RatioTest(Gaussian(0, 1), Gaussian(1, 2))
    assert np.array(test.rates(test.threshold_at([0, 1]))).tolist() == [[1, 0], [0, 1]]
    assert test.densities(50) == (0, 0)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda p: RatioTest(p, p, observations=0), "observations"),
        (lambda p: RatioTest(p, p).by_observations([1.5]), "observations"),
        (lambda p: RatioTest(p, p).rates(np.nan), "threshold"),
        (lambda p: RatioTest(p, p).threshold_at(5), "false-alarm"),
        (lambda p: RatioTest(p, Discrete([1, 2])), "Gaussian"),
        (lambda p: bayes_threshold(miss_cost=-1), "costs"),
    ],
)
def test_bad_input_names_the_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call(Gaussian(0, 1))
