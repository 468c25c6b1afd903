import numpy as np
import pytest

from lrcore import Gaussian
from pages.boards.kit import geometry
from tests.oracles.gaussians import random_gaussian

TILTED = Gaussian([1, -1], [[2, 0.9], [0.9, 1]])


def distances(p, points):
    gaps = points - p.mean
    return np.sqrt(np.einsum("ni,ij,nj->n", gaps, np.linalg.inv(p.cov), gaps))


def test_ellipses_and_grips_lie_two_deviations_out():
    assert distances(TILTED, geometry.ellipse(TILTED, 2)) == pytest.approx(2)
    assert distances(TILTED, geometry.grips(TILTED)) == pytest.approx([0, 2, 2])


@pytest.mark.parametrize(("grip", "to"), [(0, [3, 3]), (1, [2, -4]), (2, [1, 5])])
def test_a_grip_goes_where_it_is_put(grip, to):
    assert geometry.grips(geometry.move_grip(TILTED, grip, np.array(to)))[grip] == pytest.approx(to)


def test_a_grip_dragged_through_the_mean_leaves_a_class():
    assert geometry.move_grip(Gaussian(0, 1), 1, np.array([-3])).cov[0, 0] == pytest.approx(0.01)


def test_crossings_are_the_roots():
    x = np.linspace(-3, 3, 2000)
    assert geometry.crossings(x, x * x - 2) == pytest.approx([-(2**0.5), 2**0.5], abs=1e-5)


def test_the_projection_keeps_the_whole_distance_between_the_means():
    p, q = (random_gaussian(np.random.default_rng(seed), 6) for seed in (0, 1))
    view, pooled = geometry.telling_plane(p, q), Gaussian(p.mean, (p.cov + q.cov) / 2)
    assert view @ pooled.cov @ view.T == pytest.approx(np.eye(2), abs=1e-10)
    seen = geometry.project(q, view, p.mean).mean
    assert seen == pytest.approx([distances(pooled, q.mean[None])[0], 0], abs=1e-10)


def test_a_region_that_runs_off_the_grid_is_closed_along_its_edge():
    points = geometry.grid(np.array([[-2, 2], [0, 2]]), 200, 100)
    (path,) = geometry.regions(points, 1 - (points**2).sum(axis=-1))
    x, y = path.T
    assert abs(x[:-1] @ y[1:] - y[:-1] @ x[1:]) / 2 == pytest.approx(np.pi / 2, rel=1e-3)
