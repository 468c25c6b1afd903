"""Gaussian forests learned from rows."""

from statistics import NormalDist

import numpy as np

from lrcore.forests.learned.families import EDGE_ROWS, Family, Form, Moments, mid_ranks
from lrcore.helpers.batches import blocks

_LONG_TAILED = 10  # a kurtosis; a Gaussian's is 3
_WILD = 12  # standard deviations, at which a value is cut off
_MOST_CORRELATED = 0.99999  # so that a column's copy still has a density
_PICKING = 25  # what picking out two columns costs, in the multiplications of a matrix product


class GaussianFamily(Family):
    """Gaussian forests on standardised columns; a long-tailed one is replaced by Gaussian ranks.

    Node coefficients are of (1, z_s, z_s²). Edge coefficients are of (1, z_s, z_s², z_s z_t), and
    an edge's term is the sum of entries (s, t) and (t, s). In training a gap counts as the mean.
    """

    blank = np.nan
    planes = 4

    def __init__(self, sample: np.ndarray) -> None:
        known = ~np.isnan(sample)
        count = np.maximum(known.sum(axis=0), 1)
        low, high = (np.nan_to_num(end.reduce(sample, axis=0)) for end in (np.fmin, np.fmax))
        span = np.where(high > low, high / 2 - low / 2, 1.0)  # keeps the powers below in range
        unit = np.where(known, sample / span - low / span, 0.0)
        mean = unit.sum(axis=0) / count
        squares = np.where(known, unit - mean, 0.0) ** 2
        variance = np.where(high > low, squares.sum(axis=0) / count, np.inf)
        self.centre = low + mean * span
        self.scale = 1 / np.sqrt(variance) / span

        self.ranked = {}
        fourth_moment = (squares**2).sum(axis=0) / count
        for j in np.flatnonzero(fourth_moment > _LONG_TAILED * variance**2):
            values, ranks = mid_ranks(sample[:, j])
            self.ranked[j] = values, np.vectorize(NormalDist().inv_cdf)(ranks)
            scores = np.interp(sample[known[:, j], j], *self.ranked[j])
            self.centre[j] = scores.mean()
            self.scale[j] = 1 / scores.std()
        self.sizes = np.ones(sample.shape[1], dtype=int)
        self.gaps = np.zeros(sample.shape[1], dtype=bool)
        self._link(np.arange(sample.shape[1]))

    def encode(self, x: np.ndarray) -> np.ndarray:
        rows = x.astype(float) if self.ranked else x
        for j, knots in self.ranked.items():
            rows[:, j] = np.interp(rows[:, j], *knots)
        return rows

    def features(self, rows: np.ndarray, dtype: type = float) -> np.ndarray:
        with np.errstate(over="ignore", invalid="ignore"):
            z = rows - self.centre
            z *= self.scale
        if not -_WILD <= z.min(initial=0) <= z.max(initial=0) <= _WILD:  # a gap fails this too
            z = np.clip(np.nan_to_num(z), -_WILD, _WILD)
        return z.astype(dtype, copy=False)

    def fit(self, moments: Moments, blur: float = 0.0) -> tuple[Form, np.ndarray]:
        n = moments.total[..., None] + 1e-6
        mean = moments.first / n
        scatter = np.maximum(moments.second - n * mean**2, 0)
        variance = (scatter + 1) / (n + 1) + blur  # one more row, as spread as the whole table
        variance[..., self.scale == 0] = 1  # or a constant column would favour the larger class
        level = np.log(2 * np.pi * variance) + mean**2 / variance
        node = np.stack([-level / 2, mean / variance, -0.5 / variance], axis=-2)

        # From here on s runs down and t across, so the transpose of s's value is t's.
        m_s = mean[..., self.paired, None]
        v_s = variance[..., self.paired, None]
        n = n[..., None]
        means = m_s * m_s.mT
        spreads = np.sqrt(v_s * v_s.mT)
        cov = (moments.products - n * means) / (n + 1 + EDGE_ROWS)
        r = np.clip(cov / spreads, -_MOST_CORRELATED, _MOST_CORRELATED)
        r *= ~np.eye(len(self.linked), dtype=bool)

        # Half the pmi is −ln(1 − r²)/4 − square (z_s − m_s)² + cross (z_s − m_s)(z_t − m_t).
        unexplained = 2 * (1 - r * r)
        square = r * r / (unexplained * v_s)
        cross = r / (unexplained * spreads)
        constant = (cross * m_s.mT - square * m_s) * m_s - np.log1p(-r * r) / 4
        linear = 2 * (square * m_s - cross * m_s.mT)
        edge = np.stack([constant, linear, -square, cross], axis=-3)
        expected = np.broadcast_arrays(np.ones_like(m_s), m_s, v_s + m_s**2, cov + means)
        return Form(np.zeros_like(moments.total), node, edge), np.stack(expected, axis=-3)

    def expected_pmi(self, edge: np.ndarray, statistics: np.ndarray) -> np.ndarray:
        half = np.einsum("...kst,...kst->...st", edge, statistics)
        return half + half.mT

    def keep(self, form: Form, adjacency: np.ndarray) -> Form:
        return form._replace(edge=form.edge * adjacency[..., None, :, :])

    def score_rows(self, forms: Form, rows: np.ndarray, edges: np.ndarray) -> np.ndarray:
        """Unboosted forests have few edges, so only their products are worked out."""
        s, t = edges
        if _PICKING * len(s) > len(forms.bias) * len(self.linked) ** 2:
            return super().score_rows(forms, rows, edges)
        bias, linear, squares, cross = self.collected(forms)
        factors = 2 * cross[:, s, t]
        values = np.empty((len(rows), len(bias)))
        for block in blocks(len(rows), len(s) + len(self.sizes), max(1 << 16, factors.size)):
            z = self.features(rows[block]).T.copy()
            products = z[self.linked[s]]
            products *= z[self.linked[t]]
            values[block] = (factors @ products + linear @ z + squares @ z**2).T + bias
        return values

    def collected(self, form: Form) -> tuple[np.ndarray, ...]:
        node = form.node.copy()
        node[..., self.paired] += form.edge[..., :3, :, :].sum(axis=-1)
        constant, linear, squares = np.moveaxis(node, -2, 0)
        return form.bias + constant.sum(axis=-1), linear, squares, form.edge[..., 3, :, :]

    def node_terms(self, form: Form, z: np.ndarray) -> np.ndarray:
        return form.node[0] + (form.node[1] + form.node[2] * z) * z

    def edge_terms(self, form: Form, rows: np.ndarray, s: np.ndarray, t: np.ndarray) -> np.ndarray:
        z = self.features(rows)[:, self.paired]
        z_s, z_t = z.take(s, axis=1), z.take(t, axis=1)
        constant, linear, square, cross = form.edge[:, s, t]
        t_constant, t_linear, t_square, t_cross = form.edge[:, t, s]
        with_s = (linear + square * z_s + (cross + t_cross) * z_t) * z_s
        return constant + t_constant + with_s + (t_linear + t_square * z_t) * z_t

    def beliefs(self, forests: Form, z: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The coefficients of 1, z_s and z_s²."""
        linear = self.slope(forests, z)[..., columns].mT
        squares = self.collected(forests)[2][:, columns, None]
        return np.stack(np.broadcast_arrays(0.0, linear, squares), axis=-1)

    def message(
        self, forests: Form, f: np.ndarray, belief: np.ndarray, s: np.ndarray, t: np.ndarray
    ) -> np.ndarray:
        cross = forests.edge[f, 3, s, t, None]
        _, linear, square = np.moveaxis(belief, -1, 0)
        return np.stack([self.log_mass(belief), -cross * linear / square, -(cross**2) / square], -1)

    def log_mass(self, beliefs: np.ndarray) -> np.ndarray:
        constant, linear, square = np.moveaxis(beliefs, -1, 0)
        return constant + np.log(-np.pi / square) / 2 - linear**2 / (4 * square)
