import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

from lrcore.forests.learned import boosting
from lrcore.forests.learned.binned import BinnedFamily
from lrcore.forests.learned.gaussian import GaussianFamily
from lrcore.forests.learned.pairs import pair_numbers
from lrcore.forests.trees import METHODS


def last(family, x, y, train, *settings):
    *_, stage = boosting.boost(family, x, y, train, *settings)
    return stage


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("drawn", [10_000, 1500])
def test_boosting_converges_to_the_logistic_fit_of_the_same_terms(method, drawn, monkeypatch):
    monkeypatch.setattr(boosting, "_MOST_DRAWN", drawn)
    rng = np.random.default_rng(0)
    x = rng.integers(2, size=(4000, 2))
    y = (rng.random(4000) < np.array([[0.1, 0.5], [0.4, 0.2]])[x[:, 0], x[:, 1]]).astype(int)
    stage = last(
        BinnedFamily(x, x, [0, 1], 4, False), x, y, np.ones((1, 4000), bool), method, 1, 60
    )
    cell = 2 * x[:, 0] + x[:, 1]  # with a term for each cell, the logistic fit is the cell's share
    expected = (np.bincount(cell, y == 0) / np.bincount(cell))[cell]
    assert_allclose(
        expit(stage.scorer.scores(x)[:, 0]), expected, atol=0.01 if drawn > 4000 else 0.04
    )


def test_boosted_naive_bayes_stops_counting_a_copied_column_many_times():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=6000)
    x = np.repeat(rng.normal(size=(6000, 1)) - y[:, None], 8, axis=1)
    stage = last(GaussianFamily(x), x, y, np.ones((1, 6000), bool), "joint", 0, 20)
    points = np.repeat([[-1.5], [-0.5], [0.5]], 8, axis=1)
    assert_allclose(stage.scorer.scores(points)[:, 0], [-1, 0, 1], atol=0.12)
    assert not stage.scorer.links.any()


def test_a_fold_never_learns_from_its_held_out_rows_and_margins_follow_the_model():
    rng = np.random.default_rng(0)
    y, x = np.arange(120) % 3, rng.normal(size=(120, 4))
    train = np.arange(120) % 2 == np.arange(2)[:, None]
    family, changed = GaussianFamily(x), np.where(train[0][:, None], x, 3.0)
    first, second = (last(family, rows, y, train[:1], "joint", 3, 9) for rows in (x, changed))
    assert_allclose(first.scorer.scores(x), second.scorer.scores(x))

    stage = last(family, x, y, train, "discriminative", 3, 9)
    scores = stage.scorer.scores(x).reshape(120, 2, 3)
    for fold, rival in np.ndindex(2, 3):
        expected = scores[np.arange(120), fold, pair_numbers(3)[y, rival]] * np.sign(rival - y)
        assert_allclose(stage.margins[fold, :, rival], expected, atol=1e-4)
    assert stage.rounds == 9
    assert (stage.margins[train] < 0).mean() < 0.6 * (stage.margins[~train] < 0).mean()


def test_the_first_round_leaves_the_mean_log_odds_at_the_prior():
    y = np.repeat([0, 1], [300, 100])
    x = np.random.default_rng(0).normal(size=(400, 3)) + y[:, None]
    odds = last(GaussianFamily(x), x, y, np.ones((1, 400), bool), "joint", 2, 1).scorer.scores(x)
    assert odds.mean() == pytest.approx(np.log(3), abs=1e-4)
    assert odds[:300].mean() > odds[300:].mean() + 0.5
