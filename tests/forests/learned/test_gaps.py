from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.special import logsumexp, softmax

from lrcore import ForestClassifier
from lrcore.forests.learned.binned import BinnedFamily
from lrcore.forests.learned.gaussian import GaussianFamily
from lrcore.forests.learned.nested import Nested
from tests.oracles import forests as oracle

Y = np.arange(300) % 3
GAPS = np.array(list(product([False, True], repeat=5)))


def chained(seed=0):
    rng = np.random.default_rng(seed)
    return (rng.normal(size=(300, 5)) * rng.uniform(0.3, 2, (3, 5))[Y]).cumsum(axis=1) + Y[:, None]


def forests_of(nested, k):
    """Each forest's class and edges, and the signs with which it enters each form."""
    scorer = nested.scorer(k)
    links = scorer.links.reshape(-1, *scorer.links.shape[-2:])
    edges = [scorer.family.linked[np.argwhere(np.triu(each))].tolist() for each in links]
    signs = np.eye(3) if scorer.per_class else np.kron(np.eye(3), [1, -1])
    return scorer, list(zip(nested.owners.ravel(), edges, strict=True)), signs


@pytest.mark.parametrize("linked", [range(5), [0, 2, 3]])
@pytest.mark.parametrize(("method", "k"), [("chow-liu", 4), ("discriminative", 3), ("joint", 2)])
def test_discrete_gaps_are_summed_over(method, k, linked):
    x = (
        (chained() > 1).astype(int)
        + (chained() > 2) * [0, 1, 0, 1, 1]
        + (chained() > 3) * [0, 0, 0, 1, 0]
    )
    family = BinnedFamily(x, x, range(5), 4, soft=False).linking(np.array(linked))
    scorer, forests, signs = forests_of(Nested(family, family.encode(x), Y, method), k)
    every = np.array(list(product(*map(range, x.max(axis=0) + 1))))
    logs = np.array([oracle.discrete_log_density(every, x[c == Y], x, e) for c, e in forests])
    expected = [
        signs @ logsumexp(logs[:, ((every == row) | gaps).all(axis=1)] - np.log(3), axis=1)
        for row, gaps in zip(x, GAPS, strict=False)
    ]
    assert_allclose(scorer.scores(np.where(GAPS, np.nan, x[:32]), GAPS), expected, atol=1e-5)


@pytest.mark.parametrize("linked", [range(5), [0, 2, 3]])
@pytest.mark.parametrize(("method", "k"), [("chow-liu", 4), ("discriminative", 3), ("joint", 2)])
def test_gaussian_gaps_are_integrated_out(method, k, linked):
    z = stats.zscore(chained())
    family = GaussianFamily(z).linking(np.array(linked))
    scorer, forests, signs = forests_of(Nested(family, z, Y, method), k)
    logs = np.full((32, len(forests)), -np.log(3))
    for f, (c, edges) in enumerate(forests):
        mean, scatter = z[c == Y].mean(axis=0), np.cov(z[c == Y].T) * 99
        cov = scatter / 111
        np.fill_diagonal(cov, (np.diag(scatter) + 1) / 101)
        cov = oracle.forest_cov(cov, [tuple(edge) for edge in edges])
        for row, seen in enumerate(~GAPS[:-1]):
            logs[row, f] += stats.multivariate_normal(mean[seen], cov[seen][:, seen]).logpdf(
                z[row, seen]
            )
    assert_allclose(scorer.scores(np.where(GAPS, np.nan, z[:32]), GAPS), logs @ signs.T, atol=1e-5)


def test_a_gap_in_soft_bins_is_summed_over_their_levels():
    x = chained()
    model = ForestClassifier("chow-liu", 4, 1, "soft_bins").fit(x, Y).model_
    rows = np.tile(model.family.encode(x[:1]), (16, 1))
    rows[:, [1, 2]] = list(product(range(4), repeat=2))
    expected = logsumexp(model.family.score(model.form, model.family.features(rows)), axis=1)
    gaps = np.array([[0, 1, 1, 0, 0]], bool)
    assert_allclose(model.scores(np.where(gaps, np.nan, x[:1]), gaps)[0], expected)


@pytest.mark.parametrize("numeric", ["gaussian", "soft_bins"])
@pytest.mark.parametrize("k", [0, 5])
def test_boosted_forests_with_gaps_come_near_the_true_posterior(numeric, k):
    rng = np.random.default_rng(0)
    y, cov = rng.integers(2, size=4000), 0.4 * np.eye(6) + 0.6
    shift = np.array([2.0, 0, 1.5, 0, 1, 0.5])
    x = rng.multivariate_normal(np.zeros(6), cov, 4000) + np.outer(y - 0.5, shift)
    model, gaps = ForestClassifier("joint", k, 25, numeric).fit(x, y), rng.random((300, 6)) < 0.4
    odds = [
        row[s] @ np.linalg.solve(cov[s][:, s], shift[s]) for row, s in zip(x, ~gaps, strict=False)
    ]
    found = model.predict_proba(np.where(gaps, np.nan, x[:300]))
    assert np.abs(found - softmax(np.outer(odds, [0, 1]), axis=1)).mean() < 0.04


@pytest.mark.parametrize("settings", [{"k": 1, "rounds": 1}, {"k": 1, "rounds": 5}])
def test_a_gap_is_evidence_only_where_training_shows_it(settings):
    rng = np.random.default_rng(0)
    x, y = pd.DataFrame(rng.choice(list("abc"), (400, 2)), columns=["u", "v"]), np.arange(400) % 2
    x.loc[0, "u"] = x.loc[(y == 1) & (rng.random(400) < 0.3), "v"] = None
    model = ForestClassifier(**settings).fit(x, y)
    assert_allclose(
        model.predict_proba(x.dropna().assign(u=None)).mean(axis=0), [0.59, 0.41], atol=0.04
    )
    assert model.predict_proba(x.assign(v=None))[:, 1].min() > 0.8
    assert_array_equal(
        model.predict_proba(x.assign(u="new")), model.predict_proba(x.assign(u=None))
    )
