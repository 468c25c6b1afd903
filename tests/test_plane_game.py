import numpy as np
import pytest
from scipy import stats

from lrcore import Gaussian
from lrcore.plane_game import PlaneGame


def test_correcting_true_classes_raises_their_error():
    plain, corrected = PlaneGame(6).errors
    assert PlaneGame(6, strength=0).errors == (plain, plain) and corrected > plain


def test_placing_a_class_leaves_the_others():
    mine = Gaussian([5, 5], np.eye(2))
    plane, seeded = PlaneGame(4, 3, placed={1: mine, 9: mine}), PlaneGame(4, 3)
    assert list(map(repr, plane.classes)) == [
        repr(mine if i == 1 else each) for i, each in enumerate(seeded.classes)
    ]


def test_the_first_pass_undoes_a_shift_of_classes_in_a_row():
    """Unit classes 6 apart, and models 1.5 off: each border is 1.5 from one of its classes."""
    placed = {i: Gaussian([6 * i, 0], np.eye(2)) for i in range(3)}
    plane = PlaneGame(3, placed=placed, shift=(1.5, 0))
    plain, corrected = plane.errors
    assert plain == pytest.approx(2 / 3 * stats.norm.sf(1.5), abs=0.006)
    assert corrected < plain / 10
    assert plane.at((3.6, 0)).scores.argmax() == 0 and plane.at((3.6, 0)).top_cycle == [1]
