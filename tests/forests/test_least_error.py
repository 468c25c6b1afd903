from itertools import combinations, product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

from lrcore import Discrete, Gaussian, forest_path
from lrcore.examples import FOREST_EXAMPLES, random_pair
from lrcore.forests.known import GaussianPair
from lrcore.forests.least_error import Rows
from tests.oracles import forests as oracle


def better_of_the_slides(p, q):
    return min(forest_path(p, q, m).error[1:].mean() for m in ("chow-liu", "discriminative"))


def discrete_pair(seed, shape):
    return [Discrete(table) for table in np.random.default_rng(seed).random((2, *shape)) ** 3]


@pytest.mark.parametrize(
    "classes",
    [random_pair(d, d) for d in (2, 3, 9, 20)]
    + [discrete_pair(0, shape) for shape in [(2, 3), (3, 2, 1, 4, 2), (2,) * 13]],
)
def test_the_error_is_that_of_nested_forests_and_never_rises(classes):
    path = forest_path(*classes, "least-error")
    assert (np.diff(path.error) <= 0).all()
    assert path.bayes_error - 1e-12 <= path.error[-1] < path.error[0]
    for k in range(classes[0].dim):
        assert_allclose(path.score(*path.edges(k)), [path.j_divergence[k], path.error[k]])
        for now, later in zip(path.edges(k), path.edges(k + 1), strict=True):
            assert len(now) <= k
            assert later[: len(now)] == now


@pytest.mark.parametrize("name", FOREST_EXAMPLES)
def test_it_is_no_worse_than_the_slides_on_their_examples(name):
    p, q = FOREST_EXAMPLES[name].make()
    assert forest_path(p, q, "least-error").error[1:].mean() <= better_of_the_slides(p, q) + 1e-12


def unlike_pair(dim, seed):
    """Strong factors that the classes do not share, so the log-ratio is far from normal."""
    factors = np.random.default_rng(seed).normal(size=(2, dim, 2))
    return [Gaussian(np.zeros(dim), each @ each.T + 0.1 * np.eye(dim)) for each in factors]


@pytest.mark.parametrize(("make", "share"), [(random_pair, 2 / 3), (unlike_pair, 1)])
def test_it_leaves_less_error_above_bayes_than_the_slides(make, share):
    ours = theirs = 0
    for seed in range(8):
        p, q = make(16, seed)
        path = forest_path(p, q, "least-error")
        ours += path.error[1:].mean() - path.bayes_error
        theirs += better_of_the_slides(p, q) - path.bayes_error
    assert ours < share * theirs


def test_it_is_close_to_the_best_of_all_forests():
    gaps = []
    for seed, k in product(range(4), (1, 2)):
        p, q = random_pair(4, seed)
        best = GaussianPair(p, q).errors(list(product(oracle.all_forests(4, k), repeat=2))).min()
        gaps.append(forest_path(p, q, "least-error").error[k] - best)
    assert min(gaps) > -1e-12
    assert np.mean(gaps) < 0.003


def test_equal_classes_get_no_edges():
    for p in (random_pair(5)[0], discrete_pair(0, (2, 3, 2))[0]):
        path = forest_path(p, p, "least-error")
        assert path.stop == 0
        assert_allclose(path.error, 0.5)


def test_a_gaussian_guess_is_the_normal_error_of_the_exact_moments():
    def normal_error(forests):
        models = [
            Gaussian(c.mean, oracle.forest_cov(c.cov, e))
            for c, e in zip(classes, forests, strict=True)
        ]
        z, weights = np.polynomial.hermite_e.hermegauss(3)  # exact for a quadratic's square
        nodes = np.array(list(product(z, repeat=4)))
        mass, error = np.prod(list(product(weights / weights.sum(), repeat=4)), axis=1), 0
        for sign, c in zip((1, -1), classes, strict=True):
            ratio = np.subtract(*(model.logpdf(c.mean + nodes @ c.root.T) for model in models))
            mean = mass @ ratio
            error += stats.norm.sf(sign * mean / np.sqrt(mass @ (ratio - mean) ** 2))
        return error

    classes, held = random_pair(4, 1), ([(0, 1)], [(1, 2)])
    guesses = GaussianPair(*classes).guesser()([held], np.arange(3))
    for number, edge in enumerate(combinations(range(4), 2)):
        if edge not in held[0] + held[1]:
            ways = [
                (held[0] + [edge] * a, held[1] + [edge] * b) for a, b in [(1, 0), (0, 1), (1, 1)]
            ]
            assert_allclose(guesses[:, number], list(map(normal_error, ways)), atol=6e-4)


def test_the_loss_of_rows_is_logistic_at_the_best_scale():
    rng = np.random.default_rng(0)
    side = rng.choice([1, -1], 200)
    start, terms = 30 * (side + rng.normal(size=200)), rng.normal(size=(2, 3, 200))
    margin = side * (start + terms[0, 1] + terms[1, 2])
    best = optimize.minimize_scalar(lambda a: np.logaddexp(0, -a * margin).sum())
    rows = Rows(
        np.array([[0, 1], [0, 2], [1, 2]]),
        start,
        terms,
        np.stack([side > 0, side < 0]).astype(float),
    )
    assert rows.losses([([(0, 2)], [(1, 2)])])[0] == pytest.approx(best.fun, rel=1e-6)


@pytest.mark.parametrize("name", FOREST_EXAMPLES)
def test_it_does_not_stall_above_either_of_the_papers_forests(name):
    classes = FOREST_EXAMPLES[name].make()
    ends = [forest_path(*classes, method).error[-1] for method in ("chow-liu", "discriminative")]
    assert forest_path(*classes, "least-error").error[-1] <= min(ends) + 1e-12
