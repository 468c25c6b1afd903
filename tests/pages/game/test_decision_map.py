import numpy as np
import pytest

from lrcore.plane_game import PlaneGame
from pages.boards.game.decision_map import DecisionMap


def mapped(plane, across=120):
    return DecisionMap(plane.models, plane.D, 4, across)


def covers(paths, point):
    """By the even-odd rule, as the browser fills them."""
    crossings = 0
    for path in paths:
        (x0, y0), (x1, y1) = (path - point).T, (np.roll(path, 1, axis=0) - point).T
        crossings += np.count_nonzero(
            ((y0 > 0) != (y1 > 0)) & ((x0 * y1 - x1 * y0) * (y1 - y0) > 0)
        )
    return crossings % 2 == 1


@pytest.mark.parametrize(("count", "shift"), [(4, None), (6, (0.5, -1)), (17, None), (30, None)])
def test_each_place_is_filled_once_with_the_colour_of_its_winner(count, shift):
    plane = PlaneGame(count, seed=count, shift=shift)
    found = mapped(plane)
    won, undecided = found.regions()
    assert found.spots and all(plane.at(spot).triangles for spot in found.spots)
    for row, column in np.random.default_rng(0).integers(1, 119, (40, 2)):
        point = found.points[row, column]
        wins = plane.at(point).wins
        filled = [i for i, paths in enumerate([*won, undecided]) if covers(paths, point)]
        assert filled == (np.flatnonzero(wins == count - 1).tolist() or [count])
        assert found.has_cycle[row, column] == (len(set(wins)) < count)


def test_likelihoods_alone_leave_no_cycle():
    found = mapped(PlaneGame(9, strength=0))
    assert not (found.regions()[1] or found.cyclic() or found.spots)


def test_outlines_run_where_the_best_class_only_just_wins():
    plane = PlaneGame(6)
    won, undecided = mapped(plane).regions()
    for paths in (*won, undecided):
        inner = [point for point in np.vstack(paths)[::5] if np.abs(point).max() < 3.99]
        games = (plane.at(point).margins + np.diag([np.inf] * 6) for point in inner)
        assert np.median([abs(margins.min(axis=1).max()) for margins in games]) < 0.01
