import numpy as np
import pytest
from scipy import stats

from lrcore.classes.quadratic import Quadratic
from tests.oracles.gaussians import form_2d_above_zero, parabola_above_zero


def above(squares, linear, constant):
    return Quadratic(*(np.array(x, dtype=float) for x in (squares, linear, constant))).tails()[1]


def test_one_variable_at_every_scale_matches_the_roots():
    rng = np.random.default_rng(0)
    a, b, c = rng.choice([-1, 1], (3, 1500)) * 10 ** rng.uniform(-8, 3, (3, 1500))
    a[:100], b[100:200], c[200:300] = 0, 0, 0
    expected = [parabola_above_zero(*row) for row in zip(a, b, c, strict=True)]
    assert above(a[:, None], b[:, None], c) == pytest.approx(expected, rel=1e-8, abs=1e-290)


@pytest.mark.parametrize("seed", range(8))
def test_two_variables_match_quadrature(seed):
    rng = np.random.default_rng(seed)
    squares, linear, constant = rng.normal(size=2), rng.normal(size=2), 2 * rng.normal()
    expected = form_2d_above_zero(squares, linear, constant)
    assert above(squares, linear, constant) == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize("dim", [1, 2, 3, 20, 200])
@pytest.mark.parametrize("tail", [0.4, 1e-3, 1e-12, 1e-60])
def test_both_chi_square_tails_keep_their_digits(dim, tail):
    ones, zeros = np.ones(dim), np.zeros(dim)
    assert above(ones, zeros, -stats.chi2.isf(tail, dim)) == pytest.approx(tail, rel=1e-9, abs=0)
    if dim > 1 or tail > 1e-20:
        assert above(-ones, zeros, stats.chi2.ppf(tail, dim)) == pytest.approx(tail, 1e-9, 0)


@pytest.mark.parametrize("dim", [2, 7, 100])
def test_noncentral_chi_square(dim):
    centre = np.linspace(-1, 2, dim)
    cuts = np.linspace(0.2, 6, 9) * dim
    expected = stats.ncx2.sf(cuts, dim, centre @ centre)
    got = above(np.ones(dim), 2 * centre, centre @ centre - cuts)
    assert got == pytest.approx(expected, rel=1e-9, abs=0)


def test_a_ratio_of_chi_squares_has_no_constant_to_damp_the_integrand():
    for top, bottom, cut in [(1, 1, 1.0), (1, 1, 1e6), (3, 2, 0.4)]:
        squares = [1 / top] * top + [-cut / bottom] * bottom
        expected = stats.f.sf(cut, top, bottom)
        assert above(squares, np.zeros(top + bottom), 0) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("tiny", [1e-14, -1e-14, 1e-30, -1e-200])
def test_a_negligible_square_changes_nothing(tiny):
    got = above([-1, tiny], [0.5, 2 * abs(tiny) ** 0.5], 0.7)
    assert got == pytest.approx(parabola_above_zero(-1, 0.5, 0.7), abs=1e-11)


def test_forms_that_cannot_change_sign():
    assert above([-1], [2], -1) == 0  # −(z − 1)²
    assert above([1, 2], [0, 0], 0) == 1
    assert above([0], [0], [-1, 0, 1, np.inf]).tolist() == [0, 0, 1, 1]
    assert above([1], [1], [-np.inf, -1e300, -1e30, 1e30]).tolist() == [0, 0, 0, 1]
