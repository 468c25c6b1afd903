"""The exact distribution of a quadratic form in independent unit normals.

For Q = Σ λ z² + b z + c with cumulant function K, P(Q > 0) = (1/2πi) ∫ exp(K(s)) ds / s along any
contour that crosses the real axis between 0 and the first pole. The contour here leaves the
saddle point and turns downhill segment by segment, so the integrand neither oscillates nor
cancels, and a far tail keeps its relative accuracy.
"""

from typing import NamedTuple

import numpy as np

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(14)
_MOST_STEPS = 400  # a step at least doubles |s| or loses several nats: far more than any form needs
_UNDERFLOW = -760.0  # exp of anything lower is 0


class Quadratic(NamedTuple):
    """Q = Σ squares·z² + linear·z + constant. Leading axes broadcast, and hold many forms."""

    squares: np.ndarray
    linear: np.ndarray
    constant: np.ndarray

    @property
    def mean(self) -> np.ndarray:
        return self.squares.sum(axis=-1) + self.constant

    @property
    def spread(self) -> np.ndarray:
        return np.sqrt((2 * self.squares**2 + self.linear**2).sum(axis=-1))

    def tails(self) -> tuple[np.ndarray, np.ndarray]:
        """P(Q ≤ 0) and P(Q > 0), each to about 12 digits however small."""
        mean = self.mean
        shape = (*mean.shape, self.squares.shape[-1])
        spread = np.broadcast_to(self.spread, mean.shape)
        varies = (spread > 0) & (np.abs(mean) * 1e-100 < spread)
        scale = np.where(mean > 0, -spread, spread)[varies]  # turned so the small tail is above 0
        small = np.zeros(mean.shape)
        small[varies] = _upper_tail(
            np.broadcast_to(self.squares, shape)[varies] / scale[:, None],
            (np.broadcast_to(self.linear, shape)[varies] / scale[:, None]) ** 2,
            np.broadcast_to(self.constant, mean.shape)[varies] / scale,
        )
        return np.where(mean > 0, small, 1 - small), np.where(mean > 0, 1 - small, small)


def _upper_tail(lam: np.ndarray, b2: np.ndarray, c: np.ndarray) -> np.ndarray:
    """P(Q > 0) for m forms of unit variance and mean ≤ 0; `lam` and `b2` (b²) are m × d."""
    tail = np.zeros(len(c))
    rows = np.flatnonzero(_can_be_positive(lam, b2, c))
    saddle = _saddle(lam[rows], b2[rows], c[rows])
    peak = _exponent(lam[rows], b2[rows], c[rows], saddle[:, None] + 0j)[:, 0].real
    seen = peak + np.log(saddle) > _UNDERFLOW
    rows, saddle, peak = rows[seen], saddle[seen], peak[seen]
    area = _integrate(lam[rows], b2[rows], c[rows], saddle, peak)
    tail[rows] = np.exp(peak + np.log(area / np.pi))
    return tail


def _can_be_positive(lam: np.ndarray, b2: np.ndarray, c: np.ndarray) -> np.ndarray:
    unbounded = ((lam > 0) | ((lam == 0) & (b2 > 0))).any(axis=1)
    rise = np.divide(b2, -4 * lam, out=np.zeros_like(b2), where=lam < 0).sum(axis=1)
    return unbounded | (c + rise > 1e-15 * rise)


def _exponent(lam: np.ndarray, b2: np.ndarray, c: np.ndarray, s: np.ndarray) -> np.ndarray:
    """g(s) = K(s) − ln s at m × n points, in real arithmetic: complex logarithms are slow."""
    twice = 2 * lam.T[:, :, None]
    real, imag = 1 - twice * s.real, -twice * s.imag
    size = real * real + imag * imag
    weight = b2.T[:, :, None] / size
    inverse = (weight * real).sum(axis=0) - 1j * (weight * imag).sum(axis=0)
    log_size = np.log(size).sum(axis=0) / 4 + np.log(np.abs(s))
    angle = np.arctan2(imag, real).sum(axis=0) / 2 + np.angle(s)
    return s * (c[:, None] + s * inverse / 2) - log_size - 1j * angle


def _slopes(
    lam: np.ndarray, b2: np.ndarray, c: np.ndarray, s: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """g′ and g″ at one point a form."""
    inverse = 1 / (1 - 2 * lam * s[:, None])
    pull, push = lam * inverse, b2 * inverse
    first = c - 1 / s + (pull + push * (1 + inverse) * (s[:, None] / 2)).sum(axis=1)
    return first, 1 / (s * s) + (2 * pull * pull + push * inverse * inverse).sum(axis=1)


def _saddle(lam: np.ndarray, b2: np.ndarray, c: np.ndarray) -> np.ndarray:
    """Near the minimum of the convex g on (0, first pole), by Newton's method in a bracket."""
    top = 2 * np.maximum(lam.max(axis=1), 1e-150)
    mean = c + lam.sum(axis=1)
    low, high = np.zeros(len(c)), (1 - 1e-12) / top
    s = 1 / (2 / (np.hypot(mean, 2) - mean) + top / (1 - 1e-12))
    for _ in range(_MOST_STEPS):
        first, second = _slopes(lam, b2, c, s)
        moving = (first * first > 0.02 * second) & (high - low > 1e-12 * high)
        if not moving.any():
            break
        low, high = np.where(first < 0, s, low), np.where(first < 0, high, s)
        step = s - first / second
        step = np.where((low < step) & (step < high), step, (low + high) / 2)
        s = np.where(moving, step, s)
    return s


def _integrate(
    lam: np.ndarray, b2: np.ndarray, c: np.ndarray, saddle: np.ndarray, peak: np.ndarray
) -> np.ndarray:
    """Im ∫ exp(g − peak) ds over the upper half of the contour, by Gauss–Legendre segments."""
    area = np.zeros(len(c))
    rows, s = np.arange(len(c)), saddle + 0j
    points = np.append((_NODES + 1) / 2, 1.0)
    for step in range(_MOST_STEPS):
        first, second = _slopes(lam, b2, c, s)
        # Downhill, but within 40° of straight up: that keeps clear of the poles on the real axis.
        lean = np.clip(np.arctan2(first.real, np.abs(first.imag)), -0.7, 0.7) if step else 0.0
        nearness = np.abs(2 * lam / (1 - 2 * lam * s[:, None])).max(axis=1)
        nearness = np.maximum(nearness, 1 / np.abs(s))
        pace = np.maximum(nearness / 1.2, np.abs(first) / 20 + np.sqrt(np.abs(second)) / 4)
        move = 1j * np.exp(1j * lean) / pace
        height = np.exp(_exponent(lam, b2, c, s[:, None] + move[:, None] * points) - peak[:, None])
        area[rows] += (height[:, :-1] @ _WEIGHTS * move).imag / 2
        s = s + move
        more = np.abs(height[:, -1] * s) > 1e-13 * area[rows]
        if not more.any():
            break
        if not more.all():
            rows, lam, b2, c, s, peak = (each[more] for each in (rows, lam, b2, c, s, peak))
    return area
