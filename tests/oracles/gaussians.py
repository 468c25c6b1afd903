"""Errors of Gaussian tests, found without the contour integral."""

import numpy as np
from scipy import integrate, special, stats

from lrcore import Gaussian


def random_gaussian(rng, dim, apart=1.0):
    factor = rng.normal(size=(dim, 2 * dim + 1))
    return Gaussian(apart * rng.normal(size=dim), factor @ factor.T / (2 * dim + 1))


def parabola_above_zero(a, b, c):
    """P(a z² + b z + c > 0) for a unit normal z, from the roots."""
    if a == 0:
        return special.ndtr(c / abs(b)) if b else float(c > 0)
    if b * b <= 4 * a * c:
        return float(a > 0)
    half = -(b + np.copysign(np.sqrt(b * b - 4 * a * c), b)) / 2
    low, high = sorted([half / a, c / half])
    if a > 0:
        return special.ndtr(low) + special.ndtr(-high)
    if max(-low, high) < 1:
        return (special.erf(high / 2**0.5) - special.erf(low / 2**0.5)) / 2
    if low > 0:
        return special.ndtr(-low) - special.ndtr(-high)
    return special.ndtr(high) - special.ndtr(low)


def error_1d(p, q, models, prior, offset):
    """Fit the parabola through three values of SciPy's log-ratio, and use its roots."""

    def parabola(truth):
        x = truth.mean[0] + np.sqrt(truth.cov[0, 0]) * np.array([-1, 0, 1])
        left, right = (stats.norm.logpdf(x, m.mean[0], np.sqrt(m.cov[0, 0])) for m in models)
        low, mid, high = left - right + np.log(prior / (1 - prior)) + offset
        return np.array([(low + high) / 2 - mid, (high - low) / 2, mid])

    return prior * parabola_above_zero(*-parabola(p)) + (1 - prior) * parabola_above_zero(
        *parabola(q)
    )


def form_2d_above_zero(squares, linear, constant):
    """Quadrature over the first variable of the closed form in the second."""

    def slice_at(z):
        rest = squares[0] * z * z + linear[0] * z + constant
        return np.exp(-z * z / 2) * parabola_above_zero(squares[1], linear[1], rest)

    kinks = np.roots([squares[0], linear[0], constant - linear[1] ** 2 / (4 * squares[1])])
    points = [0, *(z.real for z in kinks if z.imag == 0 and abs(z) < 12)]
    area = integrate.quad(slice_at, -12, 12, points=points, epsabs=1e-12, epsrel=1e-12, limit=200)
    return area[0] / np.sqrt(2 * np.pi)
