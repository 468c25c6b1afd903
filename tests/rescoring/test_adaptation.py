import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats

from lrcore.rescoring import adaptation
from lrcore.rescoring.adaptation import cluster, fit_offsets, remove_bias, standardise
from tests.oracles.adaptation import bias_step, biased_scores, mixture_step


def errors(scores, labels):
    return (scores.argmax(axis=1) != labels).sum()


def test_standardise_ignores_units_and_row_constants_and_keeps_the_winner():
    scores, _, _ = biased_scores(0)
    x = standardise(scores)
    assert_allclose(standardise(1e6 * scores - 1e7 * scores[:, :1]), x, atol=1e-5)
    scores[::3, 2], scores[1] = -np.inf, -np.inf
    x = standardise(scores)
    assert np.isfinite(x).all()
    assert_array_equal(x.argmax(axis=1), scores.argmax(axis=1))


def test_standardise_tames_impossible_and_far_off_classes():
    scores, labels, groups = biased_scores(0, groups=30)
    gaps = scores.max(axis=1, keepdims=True) - scores
    for low in (-np.inf, -1e300):
        x = standardise(np.where(gaps > 7, low, scores))
        assert errors(remove_bias(x, groups), labels) < errors(scores, labels) / 2


def test_a_bias_step_matches_the_oracle(monkeypatch):
    monkeypatch.setattr(adaptation, "STEPS", 1)
    scores, _, groups = biased_scores(1, groups=5, rows=12, classes=3)
    groups[:3] = [5, 6, 6]
    assert_allclose(remove_bias(scores, groups), bias_step(scores, groups), atol=1e-10)


def test_bias_removal_nears_the_error_of_unbiased_scores():
    scores, labels, groups = biased_scores(2, groups=60)
    clean = errors(biased_scores(2, groups=60, bias=0)[0], labels)
    assert errors(remove_bias(standardise(scores), groups), labels) < 1.3 * clean
    assert errors(scores, labels) > 3 * clean


def test_a_mixture_step_matches_the_oracle(monkeypatch):
    monkeypatch.setattr(adaptation, "STEPS", 1)
    rng = np.random.default_rng(3)
    points, scores = rng.normal(size=(2, 25, 4)), 0.1 * rng.normal(size=(2, 25, 3))
    pool = adaptation._Pool(rng.normal(size=(3, 4)), np.cov(rng.normal(size=(4, 9))))
    logs = adaptation._mixture(points, scores, pool, even_steps=0)
    for group in range(2):
        shares = special.softmax(scores[group] / adaptation.SOFTNESS, axis=1)
        expected = mixture_step(points[group], scores[group], shares, *pool, adaptation.RIDGE)
        assert_allclose(logs[group], expected, atol=1e-5)


def test_the_pool_leaves_out_what_each_group_adds():
    rng = np.random.default_rng(4)
    groups, guess = np.divmod(np.arange(9000) % 9, 3)
    means, shifts = rng.normal(size=(3, 2)), np.array([[5, 0], [-5, 5], [0, -5]])
    points = means[guess] + shifts[groups] + rng.normal(size=(9000, 2)) * [1, 2]
    keep = (groups != guess) | (np.arange(9000) < 4500)
    pool = adaptation._pool(points[keep], guess[keep], groups[keep], 3)
    assert_allclose(pool.means, means, atol=0.2)
    assert_allclose(pool.cov, np.diag([1, 4]), atol=0.2)


def test_evening_out_rescales_columns_to_equal_counts():
    shares = np.random.default_rng(5).dirichlet([8, 2, 1], size=(2, 60))
    even = adaptation._even_out(shares)
    assert_allclose(even.sum(axis=1), 20)
    ratio = even / shares
    assert_allclose(np.ptp(ratio / ratio[..., :1], axis=1), 0, atol=1e-9)


def test_evenness_is_the_g_test():
    shares = np.eye(3)[np.repeat([0, 1, 2], [20, 12, 9])][None]
    expected = stats.power_divergence([20, 12, 9], lambda_="log-likelihood").pvalue
    assert adaptation._evenness(shares)[0] == pytest.approx(expected)


def test_even_counts_recover_a_class_that_a_group_never_wins():
    scores, _, groups = biased_scores(6, bias=0, signal=0)
    labels = np.arange(len(scores)) % 6
    scores[np.arange(len(scores)), labels] += 7
    scores[groups == 0, 2] -= 25
    assert errors(scores, labels) >= 20
    assert errors(cluster(standardise(scores), groups), labels) <= 2


def test_a_group_with_absent_classes_is_fitted_without_even_counts(monkeypatch):
    scores, labels, groups = biased_scores(7, rows=300, bias=0.5, signal=5)
    keep = (groups < 3) | (labels % 2 == groups % 2)
    x, labels, groups = standardise(scores[keep]), labels[keep], groups[keep]
    adapted = cluster(x, groups)
    assert errors(adapted, labels) <= errors(x, labels)
    monkeypatch.setattr(adaptation, "EVEN_STEPS", 0)
    assert_allclose(adapted[groups >= 3], cluster(x, groups)[groups >= 3], atol=1e-3)


def test_clusters_of_many_classes_use_the_leading_axes(monkeypatch):
    scores, labels, groups = biased_scores(8, signal=5)
    x = standardise(np.tile(scores, 3))  # 18 columns on 5 axes
    monkeypatch.setattr(adaptation, "MAX_AXES", 5)
    assert errors(cluster(x, groups).reshape(-1, 3, 6).max(axis=1), labels) < errors(x, labels) / 2


def test_a_second_opinion_doubts_clusters_that_swapped_names():
    scores, labels, groups = biased_scores(12, signal=8)
    guess = np.where((groups == 0) & (labels < 2), 1 - labels, labels)
    assert errors(adaptation.second_opinion(standardise(scores), guess, groups), labels) == 0


def test_small_groups_keep_their_ranking():
    scores, _, groups = biased_scores(9, rows=11)
    assert_array_equal(cluster(standardise(scores), groups).argmax(axis=1), scores.argmax(axis=1))


def test_batches_hold_every_row_once_and_never_mix_groups(monkeypatch):
    monkeypatch.setattr(adaptation, "MAX_ROWS", 10)
    groups = np.random.default_rng(10).geometric(0.05, size=600)
    batches = list(adaptation._batches(groups, 4000))
    assert sorted(np.concatenate([rows.ravel() for rows in batches])) == list(range(600))
    assert all(rows.shape[1] <= 10 and not np.ptp(groups[rows], axis=1).any() for rows in batches)


def test_offsets_undo_a_known_distortion():
    scores, labels, _ = biased_scores(11, groups=1, rows=20_000, classes=3, bias=0, signal=2)
    distortion = np.array([1.0, -1.5, 0.5])
    assert_allclose(fit_offsets(scores + distortion, labels), -distortion, atol=0.05)
