import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import binomtest
from sklearn import metrics

from lrcore import ForestClassifier
from lrcore.forests.trees import METHODS
from lrcore.learning.curves import table_path
from tests.oracles.forests import mixed_table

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
    assert path.validation == other.validation
    assert path.chosen_k == 1
    curve = path.boosting(10)
    assert_array_equal(curve.training.log_odds, other.boosting(10).training.log_odds)
    assert curve.rounds[[0, -1]].tolist() == [1, 10]
    assert curve.held_out.error[-1] < 0.05 < 0.25 < path.boosting(10, k=0).held_out.error[-1]


def test_bad_labels_are_named():
    with pytest.raises(ValueError, match="one label"):
        table_path(X, Y[:5], X, Y)
    with pytest.raises(ValueError, match="two training rows"):
        table_path(X, np.arange(500) == 0, X, Y)


def test_a_tie_says_q_as_the_exact_error_does():
    held = table_path(np.ones((4, 1)), [0, 1, 0, 1], np.ones((4, 1)), [1, 1, 1, 0]).held_out
    assert (held.error[0], held.confusion(0).tolist()) == (0.75, [[0, 3], [0, 1]])
