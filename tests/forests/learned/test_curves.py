import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import binomtest
from sklearn import metrics

from lrcore import ForestClassifier
from lrcore.examples import random_pair
from lrcore.splits import sampled_split
from lrcore.tables.learning.frames import table_path
from tests.oracles.forests import METHODS, mixed_table

X, Y = mixed_table(500, 0)
X = X.bfill().ffill()


def path_of(method="discriminative", held=X[300:]):
    return table_path(X[:300], Y[:300] == 0, held, Y[300:] == 0, method)


@pytest.mark.parametrize("method", METHODS)
def test_every_k_is_the_classifier_fitted_at_that_k(method):
    path = path_of(method)
    assert path.edges(1)[0] == [(1, 3)]
    for k in range(4):
        model = ForestClassifier(method, k, rounds=1).fit(X[:300], Y[:300])
        odds = -np.diff(model.predict_log_proba(X))[:, 0]
        assert_allclose(
            np.append(path.training.log_odds[k], path.held_out.log_odds[k]), odds, atol=1e-6
        )
        assert path.held_out.error[k] == pytest.approx(1 - model.score(X[300:], Y[300:]))
        assert path.terms(7, k).total == pytest.approx(odds[307])
        own = odds[:300]
        assert path.j_divergence[k] == pytest.approx(
            own[Y[:300] == 0].mean() - own[Y[:300] == 1].mean()
        )


@pytest.mark.parametrize("numeric", ["gaussian", "bins", "soft_bins"])
def test_one_path_scores_the_forests_of_another(numeric):
    split = sampled_split(*random_pair(6), 200)
    judge, path = (table_path(*split, method, numeric) for method in ("chow-liu", "least-error"))
    for k in range(6):
        expected = path.j_divergence[k], path.held_out.error[k]
        assert_allclose(judge.score(*path.edges(k)), expected, rtol=1e-6)
    with pytest.raises(ValueError, match="closes a loop"):
        judge.score([(0, 1), (1, 0)], [])


def test_a_row_with_gaps_has_the_terms_of_its_log_odds():
    x, y = mixed_table(500, 0)
    path = table_path(x, y == 0, x, y == 0, "least-error")
    for row in np.flatnonzero(x.isna().any(axis=1))[:8]:
        assert path.terms(row, 3).total == pytest.approx(path.held_out.log_odds[3, row])


def test_a_path_prints_in_a_few_lines():
    path = path_of()
    names = [line.split()[0] for line in repr(path).splitlines()]
    assert names == ["discriminative", "k", "J", "training", "held_out"]
    assert repr(path.held_out).startswith("4 tests of 200 rows, with errors [")


def test_summaries_agree_with_scikit_learn_and_scipy():
    held = path_of().held_out
    odds, truth = held.log_odds[0], Y[300:]
    assert_array_equal(held.confusion(0), metrics.confusion_matrix(truth, odds <= 0))
    assert_allclose(held.roc(0), metrics.roc_curve(truth == 0, odds, drop_intermediate=False)[:2])
    assert held.auc(0) == pytest.approx(metrics.roc_auc_score(truth == 0, odds))
    interval = binomtest(held.wrong[0].sum(), 200).proportion_ci(method="wilson")
    assert_allclose(held.interval[:, 0], interval)


def test_held_out_rows_influence_nothing_that_is_learned():
    path, other = path_of(), path_of(held=X[:200].assign(noise=1e6, colour="new"))
    assert path.chosen_k == other.chosen_k == 1
    curve = path.boosting(10)
    assert_array_equal(curve.training.log_odds, other.boosting(10).training.log_odds)
    assert curve.rounds[[0, -1]].tolist() == [1, 10]
    assert curve.held_out.error[-1] < 0.05 < 0.25 < path.boosting(10, k=0).held_out.error[-1]


def test_bad_labels_are_named():
    with pytest.raises(ValueError, match="one label"):
        table_path(X, Y[:5], X, Y)
    with pytest.raises(ValueError, match="two training rows"):
        table_path(X, np.arange(500) == 0, X, Y)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("columns", [1, 3])
def test_a_tie_says_q_as_the_exact_error_does(method, columns):
    rows = np.ones((4, columns))
    held = table_path(rows, [0, 1, 0, 1], rows, [1, 1, 1, 0], method).held_out
    assert (held.error[0], held.confusion(0).tolist()) == (0.75, [[0, 3], [0, 1]])


def test_rows_of_one_class_have_no_auc():
    assert np.isnan(table_path(X, Y == 0, X[Y == 0], Y[Y == 0] == 0).held_out.auc(1))
