import numpy as np
import pytest
from numpy.testing import assert_allclose

from lrcore import forest_path
from lrcore.classes.discrete import Discrete
from lrcore.forests.learned.binned import BinnedFamily
from lrcore.forests.learned.gaussian import GaussianFamily
from lrcore.forests.learned.nested import Nested
from lrcore.forests.learned.pairs import class_pairs, facing
from lrcore.forests.trees import METHODS
from tests.oracles import forests as oracle
from tests.oracles.gaussians import random_gaussian

Y = np.repeat([0, 1, 2], [30, 50, 40])


def edges_of(links):
    return [tuple(edge) for edge in np.argwhere(np.triu(links))]


def numbers(seed=0):
    rng = np.random.default_rng(seed)
    return np.vstack([random_gaussian(rng, 5).sample(n, rng) for n in np.bincount(Y)])


def every_family():
    x = numbers()
    x[::9, 1] = np.nan
    families = [
        GaussianFamily(x),
        BinnedFamily(x, x, [], 4, soft=False),
        BinnedFamily(x, x, [], 4, soft=True),
    ]
    return [(f, x) for f in families] + [(f.linking(np.array([4, 1, 2])), x) for f in families]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("kind", ["discrete", "gaussian"])
def test_scores_are_those_of_smoothed_forest_models(kind, method):
    if kind == "discrete":
        x = np.random.default_rng(0).integers([2, 3, 4, 2], size=(len(Y), 4))
        family = BinnedFamily(x, x, range(4), 4, soft=False)
    else:
        x, family = numbers(), GaussianFamily(numbers())

    def score(c, links):
        own = x[c == Y]
        prior = np.log(len(own) / len(Y))
        if kind == "discrete":
            return prior + oracle.discrete_log_density(x, own, x, edges_of(links))
        z, n = (x - x.mean(axis=0)) / x.std(axis=0), len(own)
        scatter = np.cov(z[c == Y].T) * (n - 1)
        cov = scatter / (n + 11)
        np.fill_diagonal(cov, (np.diag(scatter) + 1) / (n + 1))
        return prior + oracle.gaussian_log_density(z, z[c == Y].mean(axis=0), cov, edges_of(links))

    model = Nested(family, family.encode(x), Y, method).scorer(2)
    if model.per_class:
        expected = [score(c, links) for c, [links] in enumerate(model.links)]
    else:
        games = zip(class_pairs(3), model.links, strict=True)
        expected = [score(i, links[0]) - score(j, links[1]) for (i, j), links in games]
    assert np.count_nonzero(model.links, axis=(-1, -2)).max() == 4
    assert_allclose(model.scores(x).T, expected, atol=1e-5)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("kind", ["discrete", "gaussian"])
def test_many_samples_give_the_weights_of_the_known_classes(kind, method):
    rng = np.random.default_rng(1)
    if kind == "discrete":
        classes = [Discrete(rng.random((2, 3, 2)) ** 2 + 0.05) for _ in "pq"]
    else:
        classes = [random_gaussian(rng, 3, 0.3) for _ in "pq"]
    x, y = np.vstack([c.sample(100_000, rng) for c in classes]), np.repeat([0, 1], 100_000)
    family = (
        BinnedFamily(x, x[::50], range(3), 4, soft=False)
        if kind == "discrete"
        else GaussianFamily(x[::50])
    )
    learned = Nested(family, family.encode(x), y, method).weights.reshape(2, 3, 3)
    assert_allclose(learned, forest_path(*classes, method).weights, rtol=0.05, atol=0.004)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("family", "x"), every_family())
def test_one_cumulative_sum_and_each_explanation_match_the_model_at_every_k(family, x, method):
    rows, ks = family.encode(x), np.arange(len(family.linked))
    nested = Nested(family, rows, Y, method)
    log_ratios = nested.log_ratios(rows, ks)
    for k, margins in zip(ks, nested.margins(rows, Y, ks), strict=True):
        model = nested.scorer(k)
        values = family.score(model.form, family.features(rows))
        matches = np.array([model.match(i, j) for i, j in class_pairs(3)])
        assert_allclose(log_ratios[k].T, matches @ values, atol=1e-5)
        for row, rival in ((9, 2), (40, 0), (100, 1)):
            terms = nested.terms(rows[row], Y[row], rival, k)
            expected = model.match(Y[row], rival) @ values[:, row]
            assert_allclose([margins[row, rival], terms.total], expected, atol=1e-5)
            links = model.links[facing(model.owners, Y[row], rival)]
            assert set(terms.edges) == set(edges_of(links.any(0)))
            assert list(map(sorted, nested.edges(Y[row], rival, k))) == list(map(edges_of, links))


def test_only_long_tails_are_ranked_and_features_are_standard():
    x = np.random.default_rng(0).normal(size=(2000, 3))
    x[:, 1], x[:, 2] = np.exp(2 * x[:, 1]), 7
    family = GaussianFamily(x)
    z = family.features(family.encode(x))
    assert list(family.ranked) == [1]
    assert_allclose([z.mean(axis=0), z.std(axis=0)], [[0, 0, 0], [1, 1, 0]], atol=1e-9)
    assert np.corrcoef(z[:, 1], np.log(x[:, 1]))[0, 1] > 0.99


@pytest.mark.parametrize("soft", [False, True])
def test_looking_cells_up_gives_the_scores_of_the_dense_product(soft, monkeypatch):
    monkeypatch.setattr("lrcore.forests.learned.binned._SPARSE_FROM", 0)
    x = numbers()
    x[::9, 1] = np.nan
    family = BinnedFamily(x, x, [], 8, soft)
    model = Nested(family, family.encode(x), Y, "discriminative").scorer(2)
    x[::7, 0] = np.nan
    dense = family.score(model.form, family.features(family.encode(x))).T
    assert_allclose(model.scores(x), dense, atol=1e-12)
    assert_allclose(model.scores(x[:3]), dense[:3], atol=1e-12)


@pytest.mark.parametrize("method", METHODS)
def test_the_sparse_gaussian_product_gives_the_scores_of_the_dense_one(method):
    x = np.random.default_rng(0).normal(size=(len(Y), 40)).cumsum(axis=1) + Y[:, None]
    family = GaussianFamily(x)
    model = Nested(family, x, Y, method).scorer(20)
    assert_allclose(model.scores(x), family.score(model.form, family.features(x)).T, atol=1e-10)


def test_a_wide_pair_table_sums_each_pair_of_columns():
    x = np.random.default_rng(0).integers(2, 5, size=(50, 200)) % np.tile([2, 3, 5, 4], 50)
    family = BinnedFamily(x, x, range(200), 4, soft=False)
    form, joint = family.fit(family.moments(family.features(family.encode(x))))
    starts = family.sizes.cumsum() - family.sizes
    sums = np.add.reduceat(np.add.reduceat(form.edge * joint, starts), starts, axis=1)
    assert_allclose(family.expected_pmi(form.edge, joint[None])[0], 2 * sums, atol=1e-12)
