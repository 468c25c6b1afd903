"""Mixtures as true classes, and a wrong prior, against quadrature over SciPy's densities."""

from itertools import pairwise

import numpy as np
import pytest
from scipy import integrate, optimize, stats

import lrcore
from lrcore import Gaussian, Mixture, RatioTest, offsets
from lrcore.offsets import OffsetStudy
from tests.oracles.gaussians import random_gaussian

P = Mixture([0.8, 0.2], [Gaussian(0, 1), Gaussian(-4, 4)])
Q = Mixture([5, 3, 2], [Gaussian(2, 1), Gaussian(3, 2), Gaussian(0.5, 0.2)])
MODELS = Gaussian(-0.3, 2), Gaussian(2, 1)


def pdf(each, x):
    parts = zip(each.weights, each.components, strict=True)
    return sum(w * stats.norm.pdf(x, c.mean[0], c.cov[0, 0] ** 0.5) for w, c in parts)


def evidence(x):
    return stats.norm.logpdf(x, -0.3, 2**0.5) - stats.norm.logpdf(x, 2, 1)


def on_each_side(f, threshold):
    """The integral of f where the models say q, and where they say p."""
    parabola = np.polyfit([-1, 0, 1], evidence(np.array([-1, 0, 1])) - threshold, 2)
    edges = [-30, *sorted(np.roots(parabola)), 30]
    left, middle, right = (integrate.fixed_quad(f, *ends, n=200)[0] for ends in pairwise(edges))
    return np.array([middle, left + right])


def test_density_moments_and_samples_agree():
    x = np.linspace(-9, 9, 7)
    assert np.exp(Q.logpdf(x)) == pytest.approx(pdf(Q, x), rel=1e-12)
    rng = np.random.default_rng(0)
    mixture = Mixture([1, 3], [random_gaussian(rng, 3), stats.multivariate_normal(np.ones(3))])
    rows = mixture.sample(100_000, 1)[:50_000]  # any part of a sample is a sample
    assert rows.mean(axis=0) == pytest.approx(mixture.mean, abs=0.02)
    assert np.cov(rows.T) == pytest.approx(mixture.cov, abs=0.04)


def test_rates_errors_and_thresholds():
    test = RatioTest(P, Q, MODELS)
    for threshold in (-2, 0.4, 3):
        miss = on_each_side(lambda x: pdf(P, x), threshold)[0]
        alarm = on_each_side(lambda x: pdf(Q, x), threshold)[1]
        assert test.rates(threshold) == pytest.approx((miss, alarm), abs=1e-11)
        assert test.threshold_at([0, alarm]) == pytest.approx([np.inf, threshold], abs=1e-8)
        error = lrcore.error_probability(P, Q, MODELS, 0.3, np.log(7 / 3) - threshold)
        assert error == pytest.approx(0.3 * miss + 0.7 * alarm, abs=1e-11)
        slopes = np.diff(test.rates([threshold - 1e-5, threshold + 1e-5]))[:, 0] / 2e-5
        assert test.densities(threshold) == pytest.approx(abs(slopes), rel=1e-6)


def test_many_observations_under_linear_models_are_binomial_sums_of_normals():
    models = Gaussian(0, 1), Gaussian(2, 1)  # the evidence is 2 − 2x
    test, strays = RatioTest(P, models[1], models, observations=5), np.arange(6)
    chances = stats.binom.pmf(strays, 5, 0.2)
    means, variances = 10 + 8 * strays, 4 * (5 + 3 * strays)
    assert test.rates(1).miss == pytest.approx(chances @ stats.norm.cdf(1, means, variances**0.5))
    assert test.auc == pytest.approx(
        chances @ stats.norm.sf(0, means + 10, (variances + 20) ** 0.5)
    )
    decay = test.by_observations([1, 5], 0.3, 0.1)
    assert decay.error[1] == pytest.approx(test.error(0.3))
    assert decay.miss[1] == pytest.approx(test.rates(test.threshold_at(0.1)).miss)


@pytest.mark.parametrize("assumed", [0.3, 0.6])
def test_each_pass_and_the_true_quantities(assumed):
    study = OffsetStudy(P, Q, MODELS, 0.3, assumed)
    odds, true_odds = np.log(assumed / (1 - assumed)), np.log(3 / 7)

    def both(x):
        return 0.3 * pdf(P, x) + 0.7 * pdf(Q, x)

    offset = 0
    for found in study.passes(2):
        threshold = -odds - offset
        error = 0.3 * on_each_side(lambda x: pdf(P, x), threshold)[0]
        error += 0.7 * on_each_side(lambda x: pdf(Q, x), threshold)[1]
        assert found.mark == pytest.approx((offset, error), abs=1e-10)
        totals = on_each_side(lambda x: both(x) * evidence(x), threshold)
        offset = -(totals / on_each_side(both, threshold)).mean()

    x, step = np.linspace(-30, 30, 6001, retstep=True)
    ratio = np.log(pdf(P, x) / pdf(Q, x))
    misfit, mass = ratio + true_odds - evidence(x) - odds, both(x) * step
    assert study.divergences[0] == pytest.approx(pdf(P, x) @ ratio * step, abs=1e-8)
    assert study.least_squares.offset == pytest.approx(misfit @ mass, abs=1e-8)
    assert study.cost(0.5) == pytest.approx((misfit - 0.5) ** 2 @ mass, abs=1e-7)

    def lead(x):
        return 0.3 * pdf(P, x) - 0.7 * pdf(Q, x)

    cuts = [optimize.brentq(lead, x[n], x[n + 1]) for n in np.flatnonzero(np.diff(lead(x) > 0))]
    areas = [integrate.fixed_quad(lead, *ends, n=200)[0] for ends in pairwise([-30, *cuts, 30])]
    assert study.bayes_error == pytest.approx((1 - np.abs(areas).sum()) / 2, abs=1e-8)


@pytest.mark.parametrize("dim", [1, 2, 5])
def test_a_gaussian_split_in_two_is_still_that_gaussian(dim):
    rng = np.random.default_rng(dim)
    p, q, *models = (random_gaussian(rng, dim) for _ in range(4))
    whole, split = (OffsetStudy(x, q, models, 0.3, 0.5) for x in (p, Mixture([1, 2], [p, p])))
    assert split.first_pass(2) == pytest.approx(whole.first_pass(2), abs=1e-11)
    assert split.best.error == pytest.approx(whole.best.error, abs=1e-8)
    assert ("least_squares" in repr(split)) == split.knows_truth == (dim <= 2)
    if split.knows_truth:
        assert split.bayes_error == pytest.approx(whole.bayes_error, abs=1e-5)
        assert split.least_squares == pytest.approx(whole.least_squares, abs=1e-8)
        assert split.cost([0, 1]) == pytest.approx(whole.cost([0, 1]), rel=1e-7)
    else:
        with pytest.raises(ValueError, match="dimensions at most"):
            _ = split.bayes_error


def test_with_exact_models_alpha_restores_the_true_prior_and_the_first_pass_goes_the_other_way():
    study = OffsetStudy(Gaussian(0, 1), Gaussian(2, 1), prior=0.05, assumed_prior=0.5)
    assert study.plain.error == pytest.approx(stats.norm.sf(1))
    assert study.least_squares == pytest.approx((np.log(1 / 19), study.bayes_error))
    assert study.first_pass() == pytest.approx((0.5885998, 0.2330670), abs=1e-7)


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: Mixture([], []), "needs components"),
        (lambda: Mixture([1, -1], MODELS), "positive weight"),
        (lambda: Mixture([1], MODELS), "for each"),
        (lambda: Mixture([1, 1], [MODELS[0], Gaussian([0, 0], np.eye(2))]), "sizes"),
        (lambda: OffsetStudy(P, Q), "models"),
        (lambda: RatioTest(*MODELS, (P, Q)), "true class"),
        (lambda: lrcore.error_probability(P, Q), "models"),
        (lambda: RatioTest(P, Q, MODELS, 1000), "too many"),
        (lambda: OffsetStudy(*MODELS, assumed_prior=1), "assumed prior"),
        (lambda: offsets.reshaped(*MODELS, "square"), "outliers"),
    ],
)
def test_bad_input_names_its_cause(attempt, cause):
    with pytest.raises(ValueError, match=cause):
        attempt()
