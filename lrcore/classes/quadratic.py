"""The exact distribution of a quadratic form in independent unit normals.

For Q = Σ λ z² + b z + c with cumulant function K, the integral (1/2πi) ∫ exp(K(s)) ds / sᵏ is Q's
density at 0 (k = 0), P(Q > 0) (k = 1) and E[max(Q, 0)] (k = 2), along any contour that crosses
the real axis between 0 and the first pole. The contour here leaves the saddle point and turns
downhill segment by segment, so the integrand neither oscillates nor cancels, and a far tail keeps
its relative accuracy.
"""

from __future__ import annotations

from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(14)
_MOST_STEPS = 400  # a step at least doubles |s| or loses several nats: far more than any form needs
_UNDERFLOW = -760.0  # exp of anything lower is 0
_CONSTANT = 1e-100  # a form whose spread is under this share of its mean does not vary
_ROUNDING = 1e-15  # two floats that differ by this share are one
_SETTLED = 1e-13  # an integral ends once the integrand is this share of the area so far
_NEAR_POLE = 1 - 1e-12  # how far towards the first pole a saddle is sought
_NEAR_SADDLE = 0.02  # g′²/g″, twice the nats left to descend: any contour this near is as good
_MOST_LEAN = 0.7  # radians from straight up, which keeps clear of the poles on the real axis
_DENSITY, _TAIL, _EXCESS = 0, 1, 2  # the powers k


class Quadratic(NamedTuple):
    """Q = constant + the sum of `repeats` independent copies of Σ squares·z² + linear·z.

    Leading axes broadcast, and hold many forms.
    """

    squares: np.ndarray
    linear: np.ndarray
    constant: np.ndarray
    repeats: np.ndarray | int = 1

    @property
    def mean(self) -> np.ndarray:
        return self.repeats * self.squares.sum(axis=-1) + self.constant

    @property
    def spread(self) -> np.ndarray:
        return np.sqrt(self.repeats * (2 * self.squares**2 + self.linear**2).sum(axis=-1))

    def minus(self, threshold: ArrayLike) -> Quadratic:
        return self._replace(constant=self.constant - threshold)

    def tails(self) -> tuple[np.ndarray, np.ndarray]:
        """P(Q ≤ 0) and P(Q > 0), each to about 12 digits however small."""
        return self._both_tails(*self._integrals(_TAIL))

    def density(self) -> np.ndarray:
        """The density of Q at 0."""
        return self._integrals(_DENSITY)[0]

    def sides(self) -> tuple[np.ndarray, np.ndarray]:
        """The two `tails`, and the parts of the mean that lie in them: E[Q; Q ≤ 0], E[Q; Q > 0]."""
        tail, excess = self._integrals(_TAIL, _EXCESS)
        parts = np.minimum(self.mean, 0) - excess, np.maximum(self.mean, 0) + excess
        return np.array(self._both_tails(tail)), np.array(parts)

    def exceeded(self, share: ArrayLike) -> np.ndarray:
        """The t with P(Q > t) = `share`, by Newton's method on the log of the smaller tail."""
        share, mean, spread = np.broadcast_arrays(np.asarray(share, float), self.mean, self.spread)
        found = np.where(share == 0, np.inf, np.where(share == 1, -np.inf, mean))
        inside = (share > 0) & (share < 1) & (spread > 0)
        scale = np.where(share > 0.5, -spread, spread)[inside]
        forms = self._scaled(inside, scale)
        found[inside] = scale * _quantile(forms, np.minimum(share, 1 - share)[inside])
        return found

    def _both_tails(self, small: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        above = self.mean > 0
        return np.where(above, small, 1 - small), np.where(above, 1 - small, small)

    def _integrals(self, *powers: int) -> np.ndarray:
        """The integral at each power k, for Q or −Q: whichever has the smaller tail above 0."""
        mean, spread = np.broadcast_arrays(self.mean, self.spread)
        varies = (spread > 0) & (np.abs(mean) * _CONSTANT < spread)
        forms = self._scaled(varies, np.where(mean > 0, -spread, spread)[varies])
        k = np.array(powers)[:, None]
        result = np.zeros((len(k), *mean.shape))
        result[:, varies] = _upper(forms, k) * spread[varies] ** (k - 1)
        return result

    def _scaled(self, chosen: np.ndarray, scale: np.ndarray) -> _Forms:
        """The chosen forms in a flat list, each divided by its scale."""
        shape = (*chosen.shape, self.squares.shape[-1])
        terms, totals = (self.squares, self.linear), (self.constant, self.repeats)
        lam, b = (np.broadcast_to(x, shape)[chosen] / scale[:, None] for x in terms)
        c, n = (np.broadcast_to(x, chosen.shape)[chosen] for x in totals)
        return _Forms(lam, n[:, None] * b**2, c / scale, n)


class _Forms(NamedTuple):
    """m forms of unit variance, n copies each; `lam` and `b2` (n b²) are m × d."""

    lam: np.ndarray
    b2: np.ndarray
    c: np.ndarray
    n: np.ndarray

    def at(self, rows: np.ndarray) -> _Forms:
        return _Forms(*(part[rows] for part in self))

    @property
    def mean(self) -> np.ndarray:
        return self.c + self.n * self.lam.sum(axis=1)

    @property
    def top(self) -> np.ndarray:
        """The largest value that each form can take."""
        lam, b2, c, _ = self
        unbounded = ((lam > 0) | ((lam == 0) & (b2 > 0))).any(axis=1)
        rise = np.divide(b2, -4 * lam, out=np.zeros_like(b2), where=lam < 0).sum(axis=1)
        return np.where(unbounded, np.inf, c + rise)

    def exponent(self, s: np.ndarray) -> np.ndarray:
        """g(s) = K(s) − ln s at m × n points, in real arithmetic: complex logarithms are slow."""
        n = self.n[:, None]
        twice = -2 * self.lam.T[:, :, None]
        # The two parts of each factor 1 − 2λs, and its squared size.
        real, imag = 1 + twice * s.real, twice * s.imag
        size = real * real + imag * imag
        weight = self.b2.T[:, :, None] / size
        inverse = (weight * real).sum(axis=0) - 1j * (weight * imag).sum(axis=0)
        log_size = np.log(size).sum(axis=0) * (n / 4) + np.log(np.abs(s))
        angle = np.arctan2(imag, real).sum(axis=0) * (n / 2) + np.angle(s)
        return s * (self.c[:, None] + s * inverse / 2) - log_size - 1j * angle

    def slopes(self, s: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """g′ and g″ at one point a form."""
        inverse = 1 / (1 - 2 * self.lam * s[:, None])
        pull, push = self.lam * inverse, self.b2 * inverse
        pulls = self.n[:, None] * pull
        first = self.c - 1 / s + (pulls + push * (1 + inverse) * (s[:, None] / 2)).sum(axis=1)
        return first, 1 / (s * s) + (2 * pulls * pull + push * inverse * inverse).sum(axis=1)


def _upper(forms: _Forms, k: np.ndarray) -> np.ndarray:
    """The integrals at a column of powers k, one column a form."""
    result = np.zeros((len(k), len(forms.c)))
    rows = np.flatnonzero(forms.top > _ROUNDING * np.abs(forms.c))
    forms = forms.at(rows)
    saddle = _saddle(forms)
    peak = forms.exponent(saddle[:, None] + 0j)[:, 0].real
    seen = peak + np.log(saddle) > _UNDERFLOW
    area = _integrate(forms.at(seen), saddle[seen], peak[seen], k)
    with np.errstate(divide="ignore"):  # outside its range, a density is rounding noise
        result[:, rows[seen]] = np.exp(peak[seen] + np.log(area.clip(min=0) / np.pi))
    return result


def _saddle(forms: _Forms) -> np.ndarray:
    """Near the minimum of the convex g on (0, first pole), by Newton's method in a bracket."""
    pole = _NEAR_POLE / (2 * np.maximum(forms.lam.max(axis=1), 1e-150))  # far off, if no λ > 0
    low, high = np.zeros_like(pole), pole
    # Start from the saddle of a normal with this mean, held inside the pole.
    mean = np.minimum(forms.mean, 0)
    s = 1 / (2 / (np.hypot(mean, 2) - mean) + 1 / pole)
    for _ in range(_MOST_STEPS):
        first, second = forms.slopes(s)
        moving = (first * first > _NEAR_SADDLE * second) & (low < _NEAR_POLE * high)
        if not moving.any():
            break
        low, high = np.where(first < 0, s, low), np.where(first < 0, high, s)
        s = np.where(moving, _within(s - first / second, low, high), s)
    return s


def _integrate(forms: _Forms, saddle: np.ndarray, peak: np.ndarray, k: np.ndarray) -> np.ndarray:
    """Im ∫ exp(g − peak) s¹⁻ᵏ ds over the upper half of the contour, by Gauss–Legendre segments."""
    area = np.zeros((len(k), len(peak)))
    rows = np.arange(len(peak))  # the forms whose integrals are still open
    s = saddle + 0j
    points = np.append((_NODES + 1) / 2, 1.0)  # along a segment: its nodes, then its end
    for step in range(_MOST_STEPS):
        first, second = forms.slopes(s)
        downhill = np.arctan2(first.real, np.abs(first.imag))
        lean = downhill.clip(-_MOST_LEAN, _MOST_LEAN) if step else 0.0
        # A segment is as long as its nodes can follow: at most 1.2 times the distance to the
        # nearest pole, 20 nats of slope, or 4 widths of the peak.
        nearness = np.abs(2 * forms.lam / (1 - 2 * forms.lam * s[:, None])).max(axis=1)
        nearness = np.maximum(nearness, 1 / np.abs(s))
        pace = np.maximum(nearness / 1.2, np.abs(first) / 20 + np.sqrt(np.abs(second)) / 4)
        move = 1j * np.exp(1j * lean) / pace
        path = s[:, None] + move[:, None] * points
        height = np.exp(forms.exponent(path) - peak[:, None])
        heights = np.array(
            [height if power == _TAIL else height * path ** (1 - power) for power in k.flat]
        )
        area[:, rows] += (heights[..., :-1] @ _WEIGHTS * move).imag / 2
        s = s + move
        more = (np.abs(heights[..., -1] * s) > _SETTLED * np.abs(area[:, rows])).any(axis=0)
        if not more.any():
            break
        if not more.all():
            rows, forms, s, peak = rows[more], forms.at(more), s[more], peak[more]
    return area


def _quantile(forms: _Forms, share: np.ndarray) -> np.ndarray:
    """The t with P(Q > t) = share ≤ ½. The bracket is Cantelli's and Bernstein's inequalities."""
    nats = -np.log(share)
    top, mean = forms.top, forms.mean
    low = mean - 1
    high = np.minimum(mean + np.sqrt(2 * nats) + 2 * nats * forms.lam.max(axis=1).clip(min=0), top)
    # The first guess is a normal's quantile, with Cornish and Fisher's term for the skew.
    z = -np.array([NormalDist().inv_cdf(each) for each in share])
    skew = (8 * forms.n[:, None] * forms.lam**3 + 6 * forms.lam * forms.b2).sum(axis=1)
    t = _within(mean + z + skew * (z * z - 1) / 6, low, high)
    k = np.array([[_DENSITY], [_TAIL]])
    rows = np.arange(len(t))
    while len(rows):
        now = t[rows]
        density, tail = _upper(forms.at(rows)._replace(c=forms.c[rows] - now), k)
        with np.errstate(all="ignore"):  # a step that fails falls outside the bracket
            miss = np.log(tail) + nats[rows]
            step = miss * tail / density
            room = np.minimum(top[rows] - now, 1e30)  # finite, for a form with no top
            step = -room * np.expm1(-step / room)  # near its top, a tail is a power of the room
        low[rows], high[rows] = np.where(miss > 0, (now, high[rows]), (low[rows], now))
        close = np.abs(miss) < 1e-6  # the last step squares this
        t[rows] = np.where(
            close & np.isfinite(step), now + step, _within(now + step, low[rows], high[rows])
        )
        rows = rows[~close & (np.abs(t[rows] - now) > _ROUNDING * np.abs(now))]
    return t


def _within(guess: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    return np.where((low < guess) & (guess < high), guess, (low + high) / 2)
