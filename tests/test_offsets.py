from itertools import pairwise

import numpy as np
import pytest
from scipy import integrate, optimize, stats

from lrcore import Gaussian, kl_correction, offsets
from lrcore.correction import correction_matrix, score_matrix
from lrcore.offsets import OffsetStudy
from tests.oracles.gaussians import error_1d, random_gaussian

P, Q, MODELS = Gaussian(-1, 1.5), Gaussian(1, 0.8), (Gaussian(-0.2, 1.2), Gaussian(1.6, 1.0))


def density(c):
    return stats.norm(c.mean[0], np.sqrt(c.cov[0, 0]))


def mean_under(truth, pair):
    left, right = map(density, pair)
    x, step = np.linspace(-15, 15, 601, retstep=True)
    return density(truth).pdf(x) @ (left.logpdf(x) - right.logpdf(x)) * step


def test_the_three_offsets_match_quadrature_and_a_search():
    study = OffsetStudy(P, Q, MODELS, prior=0.3)
    assert study.corrected.offset == pytest.approx(
        -(mean_under(P, MODELS) + mean_under(Q, MODELS)) / 2, abs=1e-9
    )
    gaps = [mean_under(c, (P, Q)) - mean_under(c, MODELS) for c in (P, Q)]
    assert study.least_squares.offset == pytest.approx(0.3 * gaps[0] + 0.7 * gaps[1], abs=1e-9)
    search = optimize.minimize_scalar(lambda t: error_1d(P, Q, MODELS, 0.3, t), (-2, 0))
    assert study.best.offset == pytest.approx(search.x, abs=1e-4)
    for offset, error in (study.plain, study.corrected, study.least_squares, study.best):
        assert error == pytest.approx(error_1d(P, Q, MODELS, 0.3, offset), abs=1e-11)


@pytest.mark.parametrize("seed", range(10))
def test_no_offset_on_a_fine_grid_beats_the_best(seed):
    rng = np.random.default_rng(seed)
    p, q = (random_gaussian(rng, 1 + seed % 3) for _ in range(2))
    study = OffsetStudy(p, q, offsets.fitted_models(p, q, 10, seed), rng.uniform(0.2, 0.8))
    assert study.best.error <= study.errors(np.linspace(-15, 15, 601)).min() + 1e-6


@pytest.mark.parametrize(
    ("q", "models", "prior"),
    [
        (Gaussian(2, 1), (Gaussian(2, 1), Gaussian(0, 1)), 0.5),  # no test beats always saying one
        (Gaussian(0, 1.2), (Gaussian(0, 1), Gaussian(0, 4)), 0.9),  # far out in a long tail
    ],
)
def test_the_best_offset_is_found_however_far_it_lies(q, models, prior):
    study = offsets.OffsetStudy(Gaussian(0, 1), q, models, prior)
    assert study.best.error <= study.errors(np.linspace(-40, 40, 161)).min() + 1e-9


def test_with_exact_models_the_correction_is_the_closed_form_and_zero_is_best():
    study = OffsetStudy(P, Q, prior=0.2)
    assert study.corrected.offset == pytest.approx(-kl_correction(P, Q))
    assert study.best == study.least_squares == (0, pytest.approx(study.bayes_error))


def test_wrong_models_are_what_they_say():
    p_model, q_model = offsets.shifted_models(Gaussian(0, 4), Gaussian(2, 4), shift=1, scale=3)
    assert (p_model.mean[0], q_model.mean[0], q_model.cov[0, 0]) == pytest.approx((0, 6, 36))
    tilted = Gaussian([0, 0], [[2, 1], [1, 3]])
    assert offsets.diagonal_models(tilted, tilted)[0].cov.tolist() == [[2, 0], [0, 3]]
    assert offsets.fitted_models(tilted, tilted, 3)[0].dim == 2
    assert offsets.fitted_models(P, Q, 10**5)[1].mean == pytest.approx(Q.mean, abs=0.02)


@pytest.mark.parametrize("prior", [0.5, 0.2])
def test_each_pass_matches_quadrature_over_the_regions_that_the_last_one_drew(prior):
    left, right = map(density, MODELS)
    R = np.log(prior / (1 - prior))

    def ratio(x):
        return left.logpdf(x) - right.logpdf(x)

    def mixture(x):
        return prior * density(P).pdf(x) + (1 - prior) * density(Q).pdf(x)

    def integral(f, edges):
        return np.array([integrate.fixed_quad(f, *pair, n=200)[0] for pair in pairwise(edges)])

    study, offset = OffsetStudy(P, Q, MODELS, prior), 0
    for found in study.passes(3)[1:]:
        parabola = np.polyfit([-1, 0, 1], ratio(np.array([-1, 0, 1])) + R + offset, 2)
        edges = [-20, *sorted(np.roots(parabola)), 40]  # it says p, q and p again
        mass, total = integral(mixture, edges), integral(lambda x: mixture(x) * ratio(x), edges)
        estimated = total[::2].sum() / mass[::2].sum(), -total[1] / mass[1]
        offset = (estimated[1] - estimated[0]) / 2
        assert found.estimated == pytest.approx(estimated, abs=1e-10)
        assert found.mark == pytest.approx(
            (offset, error_1d(P, Q, MODELS, prior, offset)), abs=1e-10
        )
    assert study.first_pass(3) == found.mark
    assert study.first_pass(0) == pytest.approx(study.plain)


def test_the_first_pass_is_the_correction_from_scores_on_many_rows():
    p, q, *models = (random_gaussian(np.random.default_rng(seed), 4, 0.5) for seed in range(4))
    scores = score_matrix(models, np.vstack([p.sample(60_000, 0), q.sample(140_000, 1)]), [3, 7])
    study = OffsetStudy(p, q, models, 0.3)
    sampled = correction_matrix(scores, gate=None, priors=[3, 7])[0, 1]
    assert study.first_pass().offset == pytest.approx(-sampled, abs=0.05)
    assert study.closed_form.offset == -kl_correction(*models)


def test_a_class_that_is_never_named_gets_no_correction():
    assert OffsetStudy(P, Q, (P, P), 0.3).first_pass(2) == (0, 0.3)


def test_the_cost_and_the_mean_log_ratio_match_quadrature():
    study, (p, q, p_model, q_model) = OffsetStudy(P, Q, MODELS, 0.3), map(density, (P, Q, *MODELS))
    x, step = np.linspace(-20, 20, 2001, retstep=True)
    mass, true = (0.3 * p.pdf(x) + 0.7 * q.pdf(x)) * step, p.logpdf(x) - q.logpdf(x)
    gap, alphas = true - p_model.logpdf(x) + q_model.logpdf(x), np.array([-2, 0, 1.5])
    assert study.cost(alphas) == pytest.approx((gap - alphas[:, None]) ** 2 @ mass, rel=1e-10)
    assert study.mean_log_ratio == pytest.approx(true @ mass, rel=1e-10)
