import numpy as np
import pytest

from lrcore import ForestClassifier
from lrcore.forests.learned.cross_validation import judge
from lrcore.forests.learned.profile import Profile, balanced_sample
from lrcore.tables.learning import selection
from lrcore.tables.learning.selection import Setting, best


def test_a_sample_thins_only_the_large_classes():
    y = np.repeat([0, 1, 2], [1000, 10, 500])
    picked = balanced_sample(y, 210)
    assert np.bincount(y[picked]).tolist() == [100, 10, 100]
    assert len(set(picked)) == 210


def test_overconfident_margins_get_the_scale_that_calibrates_them():
    margins = np.column_stack([np.zeros(100), 8 * np.log(3) * np.repeat([1, -1], [75, 25])])
    trial = judge(margins)
    assert (trial.scale, trial.error) == pytest.approx((1 / 8, 0.25))
    assert trial.loss == pytest.approx(-0.75 * np.log(0.7505) - 0.25 * np.log(0.2515))
    assert judge(0 * margins).error == pytest.approx(1)


def test_the_simpler_of_two_equal_settings_wins():
    trials = [Setting("bins", "joint", k, 1, loss) for k, loss in enumerate([0.5, 0.3001, 0.3])]
    assert best(trials).k == 1


def test_cross_validation_finds_how_many_edges_matter():
    rng = np.random.default_rng(0)
    y, x = rng.integers(2, size=400), rng.normal(size=(400, 12))
    x[:, [1, 3]] += x[:, [0, 2]] * np.where(y, 1, -1)[:, None]
    model = ForestClassifier("discriminative", rounds=1).fit(x, y)
    assert (model.numeric_, model.k_) == ("gaussian", 2)
    assert set(model.graphs()[0].edges) == {("x0", "x1"), ("x2", "x3")}


def test_a_wide_table_keeps_the_pair_that_matters_only_together():
    rng = np.random.default_rng(0)
    y, x = rng.integers(2, size=600), rng.normal(size=(600, 300))
    x[:, 250] += x[:, 120] * np.where(y, 1, -1)
    x[:, 77] += y
    table = Profile(x, y, [])
    assert table.family("gaussian", cells=4 * 3**2).linked.tolist() == [77, 120, 250]


@pytest.mark.parametrize("settings", [{"rounds": 1}, {"k": 0, "rounds": 10}, {"k": 0}])
def test_thinning_a_large_class_does_not_change_the_priors(settings, monkeypatch):
    monkeypatch.setattr(selection, "balanced_sample", lambda y, most: balanced_sample(y, 4000))
    rng = np.random.default_rng(0)
    y = (rng.random(40_000) < 0.05).astype(int)
    x = np.repeat(rng.normal(size=(40_000, 1)) + y[:, None], 3, axis=1)
    chance = ForestClassifier(**settings).fit(x, y).predict_proba(x)[:, 1]
    assert chance.mean() == pytest.approx(0.05, abs=0.008)


@pytest.mark.usefixtures("few_rounds")
@pytest.mark.parametrize("settings", [{"rounds": 1}, {"k": 20, "rounds": "auto"}])
def test_held_out_rows_have_no_say_in_which_columns_get_edges(settings):
    x, y = np.random.default_rng(0).normal(size=(80, 1000)), np.arange(80) % 2
    model = ForestClassifier(numeric="gaussian", **settings).fit(x, y)
    assert min(trial.loss for trial in model.trials_) > 0.9 * np.log(2)


@pytest.mark.parametrize("settings", [{}, {"k": 0, "rounds": 1}, {"k": 2, "rounds": 5}])
def test_category_numbers_get_a_level_each_and_counts_keep_their_order(settings):
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.integers(40, size=(3000, 3)), rng.normal(size=3000)])
    y = rng.integers(2, size=40)[x[:, 0].astype(int)]
    assert ForestClassifier(**settings).fit(x[:2000], y[:2000]).score(x[2000:], y[2000:]) == 1
    trend = (x[:, 0] + 5 * x[:, 3] > 20).astype(int)
    assert Profile(x, trend, []).family("bins", 1e6).sizes.max() <= 12


@pytest.mark.parametrize("values", [6, 1000])
@pytest.mark.parametrize("numeric", ["auto", "bins", "soft_bins"])
def test_the_chosen_settings_can_be_given_back(numeric, values):
    x = np.random.default_rng(0).integers(values, size=(500, 3))
    y = (x[:, 0] * 6 // values + (x[:, 1] > x[:, 2])) % 2
    model = ForestClassifier(numeric=numeric).fit(x, y)
    again = ForestClassifier(model.method_, model.k_, model.rounds_, model.numeric_).fit(x, y)
    assert again.numeric_ == model.numeric_
    assert np.mean(again.predict(x) == model.predict(x)) > 0.97
