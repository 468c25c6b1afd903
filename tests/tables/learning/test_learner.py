import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_classification

from lrcore import ForestClassifier
from lrcore.tables.learning.folds import assign_folds
from lrcore.tables.learning.learner import Learner
from lrcore.tables.learning.selection import best


@pytest.mark.usefixtures("few_rounds")
@pytest.mark.parametrize("classes", [2, 6])
@pytest.mark.parametrize(
    "settings", [("chow-liu", "auto", 1), ("discriminative", 5, 1, "bins"), ("joint", 7, "auto")]
)
def test_an_explanation_adds_up_to_the_predicted_odds_with_gaps_and_cycles(settings, classes):
    x, y = make_classification(1200, 8, n_informative=6, n_classes=classes, random_state=0)
    model, rng = Learner(*settings).learn(x[:300], y[:300]), np.random.default_rng(0)
    x[::2] = np.where(rng.random((600, 8)) < 0.3, np.nan, x[::2])
    logs, cycles = model.predict_log_proba(x), model.tournament(x).open_rows
    assert bool(len(cycles)) == (classes > 2 and settings[0] != "chow-liu")
    assert_array_equal(logs.argmax(axis=1), model.tournament(x).winners)
    for row in [*range(4), *cycles[:3]]:
        i, j = rng.choice(classes, 2, replace=False)
        for why in (model.explain(x[row]), model.explain(x[row], j, i)):
            odds = logs[row, why.winner] - logs[row, why.rival]
            assert_allclose(
                [why.log_odds, why.prior + why.nodes.sum() + why.edges.sum()], odds, atol=1e-9
            )
    priors = [abs(model.explain(row).prior) for row in x[:10]]
    assert np.ptp(priors) < (1e-5 if classes == 2 else 5)
    assert len(repr(why).splitlines()) == 8


def test_importances_name_the_column_and_the_pair_that_matter():
    rng = np.random.default_rng(0)
    y, x = rng.integers(2, size=600), rng.normal(size=(600, 6))
    x[:, 4] += 2 * y
    x[:, 1] += x[:, 2] * np.where(y, 1, -1)
    for rounds in (1, 8):
        nodes, edges = Learner("joint", 3, rounds).learn(x, y).importances(x)
        assert (nodes.index[0], edges.index[0]) == ("x4", ("x1", "x2"))
        assert nodes.iloc[0] > 4 * nodes.iloc[1]


def overconfidence(model, x, y):
    return model.predict_proba(x).max(axis=1).mean() - model.score(x, y)


def test_probabilities_from_forty_rows_are_not_overconfident():
    found = []
    for seed in range(12):
        x, y = make_classification(1040, 12, n_informative=4, class_sep=1.5, random_state=seed)
        found.append(overconfidence(ForestClassifier().fit(x[:40], y[:40]), x[40:], y[40:]))
    assert np.mean(found) == pytest.approx(0, abs=0.04)


@pytest.mark.parametrize("settings", [{}, {"method": "joint", "k": 3, "rounds": 20}])
def test_groups_make_the_probabilities_those_of_new_groups(settings):
    rng = np.random.default_rng(0)
    groups, y = np.arange(9000) // 30, np.arange(9000) % 2
    x = (
        0.2 * rng.normal(size=(9000, 8))
        + rng.normal(size=(600, 8))[2 * groups + y]
        + 0.4 * y[:, None]
    )
    model, new = ForestClassifier(**settings), (x[900:], y[900:])
    assert overconfidence(model.fit(x[:900], y[:900]), *new) > 0.2
    assert overconfidence(model.fit(x[:900], y[:900], groups=groups[:900]), *new) < 0.08


@pytest.mark.parametrize("settings", [{}, {"k": 0, "rounds": 1}, {"k": 0, "rounds": 10}])
def test_weights_move_the_probabilities_as_more_rows_would(settings):
    rng = np.random.default_rng(0)
    x, y = rng.integers(2, size=(2, 4000))
    weights = np.where((x == 1) & (y == 1), 0.003, 0.001)
    model = ForestClassifier(**settings).fit(x[:, None], y, weights)
    assert_allclose(model.predict_proba([[0], [1]])[:, 1], [0.5, 0.75], atol=0.03)


def test_a_table_of_counts_is_the_table_of_its_rows():
    x, y, counts = np.array([[0], [0], [1], [1]]), [0, 1, 0, 1], [90, 10, 30, 70]
    assert_allclose(
        Learner().learn(x, y, weights=counts).predict_log_proba(x),
        np.log([[0.9, 0.1]] * 2 + [[0.3, 0.7]] * 2),
        atol=0.25,
    )
    with pytest.raises(ValueError, match="4 rows need 4 weights"):
        Learner().learn(x, y, weights=[1, 1, -1, 1])


def test_a_seed_moves_the_folds_and_the_order_of_rows_does_not():
    x, y = make_classification(200, 6, random_state=0)
    first, again, other = (
        Learner().learn(x, y),
        Learner().learn(x[::-1], y[::-1]),
        Learner().learn(x, y, seed=1),
    )
    assert_allclose(first.predict_log_proba(x), again.predict_log_proba(x), atol=1e-6)
    assert first.setting_.loss != other.setting_.loss


def test_a_fold_can_be_denied_a_say_in_its_own_setting():
    x, y = make_classification(200, 6, random_state=0)
    tried = Learner().learn(x, y, groups=assign_folds(y, count=3).numbers).trials_
    assert_allclose([sum(each.losses) for each in tried], [each.loss for each in tried])
    rigged = tried[-1]._replace(loss=0.9, losses=(0.9, 0.0, 0.0))
    assert best([*tried, rigged], without=0) == rigged != best([*tried, rigged])
    refit = Learner().learn(x, y, setting=tried[3])
    assert (refit.setting_, refit.trials_) == (tried[3], [])


@pytest.mark.parametrize("groups", [np.zeros(60), np.arange(60) % 2, np.arange(60) // 59])
def test_groups_that_cannot_be_held_out_are_survived(groups):
    y = np.arange(60) % 2
    x = np.random.default_rng(0).normal(size=(60, 2)) + 6 * y[:, None]
    assert_array_equal(Learner().learn(x, y, groups=groups).predict(x), y)


def test_small_fits_import_only_what_they_need():
    code = """
import sys, lrcore, numpy as np
x = np.random.default_rng(0).lognormal(size=(300, 20))
y = x[:, 0] > 1
lrcore.table_path(x, y, x, y).boosting(3)
assert not {"sklearn", "scipy", "pandas", "pyarrow"} & set(sys.modules)
from lrcore.tables.learning.learner import Learner
Learner().learn(x, y).predict(x)
assert not {"sklearn", "scipy"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
