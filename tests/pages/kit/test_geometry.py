import numpy as np
import pytest

from lrcore import Gaussian
from pages.boards.kit import geometry
from lrcore.plane_game import PlaneGame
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


@pytest.mark.parametrize(("count", "seed"), [(3, 0), (6, 0), (6, 1), (30, 2)])
def test_the_map_agrees_with_the_game_at_each_point(count, seed):
    plane = PlaneGame(count, seed)
    assert plane.map.spots
    assert all(plane.at(spot).triangles for spot in plane.map.spots)
    for row, column in np.random.default_rng(0).integers(0, plane.map.outright.shape, (40, 2)):
        game = plane.at(plane.map.points[row, column])
        outright = np.flatnonzero(game.wins == count - 1).tolist() or [-1]
        assert [plane.map.outright[row, column]] == outright
        assert plane.map.has_cycle[row, column] == (len(set(game.wins)) < count)


def test_borders_are_where_the_two_best_tie():
    plane = PlaneGame(4, strength=0)
    outlines = plane.map.outlines()
    assert not outlines.cyclic and not plane.map.spots
    for point in np.vstack(outlines.plain + outlines.corrected)[::25]:
        assert np.ptp(np.sort(plane.at(point).scores)[-2:]) < 0.05


def test_corrected_outlines_run_where_the_best_class_only_just_wins():
    plane = PlaneGame(6)
    outlines = plane.map.outlines()
    for paths in (outlines.corrected, outlines.no_winner):
        games = (plane.at(point).margins + np.diag([np.inf] * 6) for point in np.vstack(paths)[::9])
        assert np.median([abs(margins.min(axis=1).max()) for margins in games]) < 0.01


def test_correcting_true_classes_raises_their_error():
    plain, corrected = PlaneGame(6).errors
    assert PlaneGame(6, strength=0).errors == (plain, plain) and corrected > plain
