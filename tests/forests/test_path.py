import copy
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from lrcore import Gaussian, error_probability, forest_path, kl_divergence
from lrcore.classes.discrete import Discrete
from lrcore.examples import FOREST_EXAMPLES
from lrcore.forests.known import GaussianPair
from lrcore.forests.trees import OTHER_FOREST
from tests.oracles import forests as oracle
from tests.oracles.forests import METHODS
from tests.oracles.gaussians import random_gaussian


def pair(seed, d, apart=0.5):
    rng = np.random.default_rng(seed)
    return random_gaussian(rng, d, apart), random_gaussian(rng, d, apart)


@pytest.mark.parametrize("seed", range(6))
def test_each_method_reaches_its_brute_force_optimum(seed):
    p, q = pair(seed, 4)
    discriminative, chow_liu = forest_path(p, q), forest_path(p, q, "chow-liu")
    for k in range(4):
        options = list(oracle.all_forests(4, k))
        most = sum(max(oracle.separation(a, b, e) for e in options) for a, b in ((p, q), (q, p)))
        assert discriminative.j_divergence[k] == pytest.approx(most, rel=1e-10)
        for own, edges in zip((p, q), chow_liu.edges(k), strict=True):
            closest = max(options, key=lambda e, own=own: oracle.mean_log_density(own, e, own))
            assert sorted(edges) == closest


@pytest.mark.parametrize("method", METHODS)
def test_models_divergences_and_errors_follow_the_edges(method):
    p, q = pair(7, 7)
    path = forest_path(p, q, method)
    assert path.true_j == pytest.approx(kl_divergence(p, q) + kl_divergence(q, p))
    assert path.bayes_error == pytest.approx(error_probability(p, q))
    for k in range(7):
        edges, models = path.edges(k), path.models(k)
        for own, some, later, model in zip((p, q), edges, path.edges(k + 1), models, strict=True):
            assert len(some) <= k
            assert later[: len(some)] == some
            assert_allclose(model.cov, oracle.forest_cov(own.cov, some), atol=1e-12)
            assert_allclose(model.mean, own.mean)
        expected = oracle.separation(p, q, edges[0]) + oracle.separation(q, p, edges[1])
        assert path.j_divergence[k] == pytest.approx(expected, rel=1e-10)
        assert path.error[k] == pytest.approx(error_probability(p, q, models), rel=1e-9)


def block_pair():
    """Equal weights throughout, and classes that differ in one pair of variables alone."""
    cov = 0.5 ** np.abs(np.subtract.outer(range(6), range(6)))
    cov[:4, 4:] = cov[4:, :4] = 0
    other = cov.copy()
    other[4, 5] = other[5, 4] = -0.3
    return Gaussian(np.zeros(6), cov), Gaussian(np.zeros(6), other)


def test_an_early_stop_leaves_the_curves_flat():
    path = forest_path(*block_pair())
    assert path.stop == 1
    assert path.edges(99) == ([(4, 5)], [(4, 5)])
    assert_allclose(path.j_divergence, [0] + [path.true_j] * 5, atol=1e-12)
    assert_allclose(path.error, [0.5] + [path.bayes_error] * 5)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("classes", [pair(3, 6), block_pair()])
def test_units_and_origin_change_nothing(classes, method):
    scale = np.array([1e-7, 3, -0.7, 1e8, 11, 1 / 3])
    moved = (Gaussian((c.mean + 1234.5) * scale, c.cov * np.outer(scale, scale)) for c in classes)
    before, after = forest_path(*classes, method), forest_path(*moved, method)
    assert before.edges(5) == after.edges(5)
    assert_allclose(before.j_divergence, after.j_divergence, rtol=1e-9, atol=1e-12)
    assert_allclose(before.error, after.error, rtol=1e-8)


@pytest.mark.parametrize("method", METHODS)
def test_one_variable_has_a_path_of_one_step(method):
    assert forest_path(Discrete([1, 3]), Discrete([3, 1]), method).error.tolist() == [0.25]
    path = forest_path(Gaussian(0, 1), Gaussian(2, 1), method)
    assert (path.edges(3), path.traces) == (([], []), ([], []))
    assert_allclose([path.j_divergence, path.error], [[4], [0.15865525393145707]])


@pytest.mark.parametrize("method", METHODS)
def test_a_trace_accepts_just_the_edges_of_its_forest(method):
    path = forest_path(*pair(1, 9), method)
    for trace, forest in zip(path.traces, path.forests, strict=True):
        accepted = [(e.s, e.t, e.k) for e in trace if e.verdict == "accepted"]
        assert accepted == [(e.s, e.t, e.k) for e in forest]


def test_a_joint_step_gains_its_weight_and_may_serve_one_forest():
    joint = forest_path(*pair(1, 9), "joint")
    assert any(step.verdict == OTHER_FOREST for trace in joint.traces for step in trace)
    steps = [step for step in joint.traces[0] if step.verdict in ("accepted", OTHER_FOREST)]
    assert_allclose(np.diff(joint.j_divergence)[: joint.stop], [step.weight for step in steps])


def test_any_two_forests_are_scored():
    p, q = pair(2, 5)
    path, edges = forest_path(p, q, "chow-liu"), ([(3, 0), (0, 1), (2, 4)], [(1, 4)])
    models = [
        Gaussian(c.mean, oracle.forest_cov(c.cov, e)) for c, e in zip((p, q), edges, strict=True)
    ]
    j_divergence = oracle.separation(p, q, edges[0]) + oracle.separation(q, p, edges[1])
    assert_allclose(path.score(*edges), [j_divergence, error_probability(p, q, models)], rtol=1e-9)
    binary = forest_path(*FOREST_EXAMPLES["binary"].make())
    assert_allclose(binary.score(*binary.edges(4)), [binary.j_divergence[4], binary.error[4]])


def test_candidates_are_ranked_by_what_they_would_add_to_j():
    path, held = forest_path(*pair(4, 4)), ([(0, 1), (1, 2)], [(0, 2)])
    ranked, before = path.candidates(*held), path.score(*held).j_divergence
    assert {c[:2] for c in ranked} == {(0, 1), (1, 2), (0, 3), (1, 3), (2, 3)}
    assert {c[:2] for c in ranked if c.p_only is None} == {(0, 1), (1, 2)}
    for s, t, *values in ranked:
        for value, (in_p, in_q) in zip(values, [(1, 0), (0, 1), (1, 1)], strict=True):
            if value is not None:
                after = path.score(held[0] + [(s, t)] * in_p, held[1] + [(s, t)] * in_q)
                assert after.j_divergence - before == pytest.approx(value)
    best = [max(value for value in c[2:] if value is not None) for c in ranked]
    assert best == sorted(best, reverse=True)
    assert path.candidates(*held, most=2) == ranked[:2]


def test_the_error_reads_as_an_array_and_one_entry_costs_one(monkeypatch):
    whole, sizes, errors = np.array(forest_path(*pair(5, 6)).error), [], GaussianPair.errors
    monkeypatch.setattr(GaussianPair, "errors", lambda s, t: sizes.append(len(t)) or errors(s, t))
    error = forest_path(*pair(5, 6)).error
    assert_allclose([error[2], error[2], *error[1:3]], whole[[2, 2, 1, 2]])
    assert sizes == [1, 1]
    for use in (
        list,
        np.diff,
        copy.deepcopy,
        lambda e: e.round(3),
        lambda e: 1 - 2 * e,
        lambda e: whole - e,
        lambda e: e[e > whole.mean()],
        lambda e: [e[-1], e.argmin(), len(e), *e.shape, np.max([e, e]), np.mean(e)],
    ):
        assert_allclose(use(error), use(whole), atol=1e-12)
    percent = error
    percent *= 100
    assert_allclose(percent, 100 * whole)
    assert str(error) == str(whole)


def test_scipy_normals_are_classes():
    p, q = pair(0, 3)
    frozen = (stats.multivariate_normal(c.mean, c.cov) for c in (p, q))
    assert_allclose(forest_path(*frozen).error, forest_path(p, q).error)


def test_only_gaussians_have_an_upper_bound():
    path = forest_path(*pair(0, 4))
    assert path.bounds[0] < path.bayes_error < path.bounds[1]
    path = forest_path(Discrete(np.ones((2, 2))), Discrete([[1e-40, 1], [1, 1]]))
    assert path.bayes_error == pytest.approx(0.375)
    assert path.bounds[1] is None


def test_a_path_prints_as_a_small_table():
    lines = repr(forest_path(*FOREST_EXAMPLES["block"].make())).splitlines()
    assert lines[0].startswith("discriminative forests of")
    assert [line.split()[:2] for line in lines[1:]] == [
        ["k", "0"],
        ["J", "0.000"],
        ["error", "0.5000"],
    ]


def test_discrete_classes_agree_with_enumeration():
    rng = np.random.default_rng(0)
    p, q = (Discrete(rng.random((2, 3, 2, 4)) ** 3) for _ in "pq")
    path = forest_path(p, q)
    cells = np.array(list(product(*map(range, p.table.shape))))
    for k in range(4):
        shares = [
            [
                np.vdot(a.table - b.table, np.log(oracle.forest_table(a.table, e)))
                for e in oracle.all_forests(4, k)
            ]
            for a, b in ((p, q), (q, p))
        ]
        assert path.j_divergence[k] == pytest.approx(max(shares[0]) + max(shares[1]))
        first, second = path.models(k)
        assert_allclose(first.table, oracle.forest_table(p.table, path.edges(k)[0]))
        lost = [(q if first.logpdf(c) > second.logpdf(c) else p).table[tuple(c)] for c in cells]
        assert path.error[k] == pytest.approx(sum(lost) / 2)
    assert path.bayes_error == pytest.approx(np.minimum(p.table, q.table).sum() / 2)
    assert path.true_j == pytest.approx(
        sum(np.vdot(a.table, np.log(a.table / b.table)) for a, b in ((p, q), (q, p)))
    )


def test_an_ising_class_has_the_stated_odds_and_samples_them():
    p = Discrete.ising([[0, 0.5], [0.5, 0]], fields=[0.3, 0])
    assert p.logpdf([1, 1]) - p.logpdf([0, 1]) == pytest.approx(2 * (0.5 + 0.3))
    x = p.sample(20_000, 0)
    assert_allclose(np.bincount(2 * x[:, 0] + x[:, 1]) / len(x), p.table.ravel(), atol=0.01)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: forest_path(*pair(0, 2), "best"), "method must be one of"),
        (lambda: forest_path(pair(0, 2)[0], pair(0, 3)[0]), "sizes do not match"),
        (lambda: forest_path(Discrete([1, 2]), Discrete([1, 2, 3])), "sizes do not match"),
        (lambda: forest_path(Discrete([1, 2]), Gaussian(0, 1)), "one family"),
        (lambda: forest_path(*pair(0, 2)).edges(-1), "whole number"),
        (lambda: forest_path(*pair(0, 2)).models(0.5), "whole number"),
        (lambda: forest_path(*pair(0, 3)).score([(0, 1), (1, 2), (2, 0)], []), "closes a loop"),
        (lambda: forest_path(*pair(0, 3)).score([], [(1, 1)]), "closes a loop"),
        (lambda: forest_path(*pair(0, 3)).candidates([(0, 3)]), "from 0 to 2"),
        (lambda: Discrete([0, 1]), "positive"),
        (lambda: Discrete.ising(np.zeros((30, 30))), "at most 20"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_rounding_noise_adds_no_edge_and_breaks_no_tie():
    p = pair(0, 6)[0]
    assert forest_path(p, Gaussian(p.mean, np.linalg.inv(np.linalg.inv(p.cov)))).stop == 0
    for couplings in np.random.default_rng(0).normal(size=(5, 2, 6, 6)):
        assert forest_path(*map(Discrete.ising, couplings)).error[0] == pytest.approx(0.5)
