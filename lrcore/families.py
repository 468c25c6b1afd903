"""The two families of forest models that are learned from rows: Gaussian and binned.

In both, all pair statistics are one matrix product of the rows' features, and a log density, a
log-ratio or a boosted sum of log-ratios is a `Form`: a quadratic in those features. Leading axes
hold many models at once.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from copy import copy
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import ndtri

from lrcore.batches import blocks

EDGE_ROWS = 10  # a dependence seen in n rows is shrunk by n / (n + EDGE_ROWS)


class Form(NamedTuple):
    """The coefficients of a constant, the node terms and the edge terms."""

    bias: np.ndarray
    node: np.ndarray
    edge: np.ndarray

    def at(self, index: Any) -> Form:
        return Form(*(part[index] for part in self))


class Moments(NamedTuple):
    """Weighted sums over rows: of 1, of each feature, of its square, and of linked products."""

    total: np.ndarray
    first: np.ndarray
    second: np.ndarray
    products: np.ndarray


class Family(ABC):
    """Every column has a node term. Only the `linked` columns can have edges."""

    sizes: np.ndarray  # features in each column
    exact: type = float  # the narrowest type that can sum a block's features

    def linking(self, linked: np.ndarray) -> Self:
        twin = copy(self)
        twin._link(np.sort(linked))
        return twin

    def _link(self, linked: np.ndarray) -> None:
        self.linked = linked
        self.owner = np.repeat(np.arange(len(self.sizes)), self.sizes)
        some = len(linked) < len(self.sizes)
        self.paired = np.flatnonzero(np.isin(self.owner, linked)) if some else slice(None)

    def blocks(self, n: int, forms: int = 1) -> Iterator[slice]:
        """Slices of n rows: small enough for the cache, unless the pair table itself is larger."""
        paired = int(self.sizes[self.linked].sum())
        cells = np.clip(forms * paired * max(paired, 256), 1 << 16, 1 << 22)
        return blocks(n, len(self.owner) + (forms - 1) * paired, int(cells))

    def moments(self, z: np.ndarray, weights: np.ndarray | None = None) -> Moments:
        weighted = z if weights is None else z * weights[..., None]
        weights = np.ones(z.shape[:-1], z.dtype) if weights is None else weights
        paired = z[..., self.paired]
        products = (paired if weighted is z else weighted[..., self.paired]).mT @ paired
        first = (weights[..., None, :] @ z)[..., 0, :]
        if isinstance(self.paired, slice):
            second = np.einsum("...ii->...i", products)
        else:
            second = np.einsum("...ni,...ni->...i", weighted, z)
        return Moments(weights.sum(axis=-1), first, second, products)

    @abstractmethod
    def encode(self, x: np.ndarray) -> np.ndarray:
        """Rows as one number a column."""

    @abstractmethod
    def features(self, rows: np.ndarray, dtype: type = float) -> np.ndarray:
        """The features of encoded rows."""

    @abstractmethod
    def fit(self, moments: Moments, blur: float = 0.0) -> tuple[Form, np.ndarray]:
        """Log marginals with the pmi of every linked pair, and the smoothed pair statistics."""

    @abstractmethod
    def expected_pmi(self, edge: np.ndarray, statistics: np.ndarray) -> np.ndarray:
        """Each linked pair's mean edge term, for rows with these pair statistics."""

    @abstractmethod
    def keep(self, edge: np.ndarray, adjacency: np.ndarray) -> np.ndarray:
        """The edge coefficients of the adjacent pairs alone."""

    @abstractmethod
    def score(self, form: Form, z: np.ndarray) -> np.ndarray:
        """The form's value for each row of features, along the last axis."""

    @abstractmethod
    def node_terms(self, form: Form, z: np.ndarray) -> np.ndarray:
        """rows × columns, for one form."""

    @abstractmethod
    def edge_terms(self, form: Form, rows: np.ndarray, s: np.ndarray, t: np.ndarray) -> np.ndarray:
        """rows × edges, for one form and encoded rows. `s` and `t` index `linked`."""


class Normal(Family):
    """Gaussian forests on standardised columns; a long-tailed one is replaced by normal scores.

    Node coefficients are of (1, z_s, z_s²). Edge coefficients are of (1, z_s, z_s², z_s z_t), and
    an edge's term is the sum of entries (s, t) and (t, s). A gap counts as the column's mean.
    """

    def __init__(self, sample: np.ndarray) -> None:
        known = ~np.isnan(sample)
        count = np.maximum(known.sum(axis=0), 1)
        low, high = (np.nan_to_num(end.reduce(sample, axis=0)) for end in (np.fmin, np.fmax))
        span = np.where(high > low, high / 2 - low / 2, 1.0)  # keeps the powers below in range
        unit = np.where(known, sample / span - low / span, 0.0)
        mean = unit.sum(axis=0) / count
        squares = np.where(known, unit - mean, 0.0) ** 2
        variance = np.where(high > low, squares.sum(axis=0) / count, np.inf)
        self.centre, self.scale = low + mean * span, 1 / np.sqrt(variance) / span
        self.ranked = {}
        for j in np.flatnonzero((squares**2).sum(axis=0) / count > 10 * variance**2):
            values, ranks = _ranks(sample[:, j])
            scores = np.interp(sample[known[:, j], j], values, ndtri(ranks))
            self.ranked[j] = values, ndtri(ranks)
            self.centre[j], self.scale[j] = scores.mean(), 1 / scores.std()
        self.sizes = np.ones(sample.shape[1], dtype=int)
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
        if not -12 <= z.min(initial=0) <= z.max(initial=0) <= 12:  # gaps, or wild values
            z = np.clip(np.nan_to_num(z), -12, 12)
        return z.astype(dtype, copy=False)

    def fit(self, moments: Moments, blur: float = 0.0) -> tuple[Form, np.ndarray]:
        n = moments.total[..., None] + 1e-6
        mean = moments.first / n
        scatter = np.maximum(moments.second - n * mean**2, 0)
        variance = (scatter + 1) / (n + 1) + blur  # one more row, as spread as the whole table
        variance[..., self.scale == 0] = 1  # or a constant column would favour the larger class
        level = np.log(2 * np.pi * variance) + mean**2 / variance
        node = np.stack([-level / 2, mean / variance, -0.5 / variance], axis=-2)
        m_s, v_s = mean[..., self.paired, None], variance[..., self.paired, None]
        n, spreads = n[..., None], np.sqrt(v_s * v_s.mT)
        cov = (moments.products - n * (m_s * m_s.mT)) / (n + 1 + EDGE_ROWS)
        r = np.clip(cov / spreads, -0.99999, 0.99999) * ~np.eye(len(self.linked), dtype=bool)
        square, cross = r * r / (2 * (1 - r * r) * v_s), r / (2 * (1 - r * r) * spreads)
        constant = (cross * m_s.mT - square * m_s) * m_s - np.log1p(-r * r) / 4
        edge = np.stack([constant, 2 * (square * m_s - cross * m_s.mT), -square, cross], axis=-3)
        means = np.broadcast_arrays(np.ones_like(m_s), m_s, v_s + m_s**2, cov + m_s * m_s.mT)
        return Form(np.zeros_like(moments.total), node, edge), np.stack(means, axis=-3)

    def expected_pmi(self, edge: np.ndarray, statistics: np.ndarray) -> np.ndarray:
        half = np.einsum("...kst,...kst->...st", edge, statistics)
        return half + half.mT

    def keep(self, edge: np.ndarray, adjacency: np.ndarray) -> np.ndarray:
        return edge * adjacency[..., None, :, :]

    def score(self, form: Form, z: np.ndarray) -> np.ndarray:
        node, cross = form.node.copy(), form.edge[..., 3, :, :].copy()
        node[..., self.paired] += form.edge[..., :3, :, :].sum(axis=-1)
        bias = form.bias + node[..., 0, :].sum(axis=-1)
        if isinstance(self.paired, slice):
            np.einsum("...ii->...i", cross)[...] = node[..., 2, :]
            return _quadratic(bias, node[..., 1, :], cross, z, z)
        squares = (z * z @ node[..., 2, :, None])[..., 0]
        return squares + _quadratic(bias, node[..., 1, :], cross, z, z[..., self.paired])

    def node_terms(self, form: Form, z: np.ndarray) -> np.ndarray:
        return form.node[0] + (form.node[1] + form.node[2] * z) * z

    def edge_terms(self, form: Form, rows: np.ndarray, s: np.ndarray, t: np.ndarray) -> np.ndarray:
        z = self.features(rows)[:, self.paired]

        def half(s: np.ndarray, t: np.ndarray) -> np.ndarray:
            constant, linear, square, cross = form.edge[:, s, t]
            return constant + (linear + square * z[:, s] + cross * z[:, t]) * z[:, s]

        return half(s, t) + half(t, s)


class Binned(Family):
    """Discrete forests: a level for each category, for each bin of a numeric column, and for gaps.

    With `soft`, a number is shared between the two nearest levels by its rank, so that a few levels
    give smooth terms. A value with no level has no features, so its node and edge terms drop out.
    """

    exact = np.float32

    def __init__(
        self, x: np.ndarray, sample: np.ndarray, categorical: Collection[int], bins: int, soft: bool
    ) -> None:
        self.soft = soft
        self.gaps = np.isnan(x).any(axis=0)
        columns = range(x.shape[1])
        self.knots = {j: _bins(sample[:, j], bins, soft) for j in columns if j not in categorical}
        top = [
            self.knots[j][1][-1] if j in self.knots else np.fmax.reduce(x[:, j], initial=0)
            for j in columns
        ]
        self.sizes = np.array(top, dtype=int) + 1 + self.gaps
        self._link(np.arange(x.shape[1]))
        self.level = np.concatenate([np.arange(size, dtype=np.float32) for size in self.sizes])
        seen = self.counts(self.encode(sample)) + 1
        self.base = seen / np.bincount(self.owner, seen)[self.owner]

    def _link(self, linked: np.ndarray) -> None:
        super()._link(linked)
        self._of = np.searchsorted(linked, self.owner[self.paired])

    def counts(self, rows: np.ndarray) -> np.ndarray:
        """How many encoded rows fall on each level."""
        parts = blocks(len(rows), len(self.owner))
        return sum((self.features(rows[b]).sum(axis=0) for b in parts), np.zeros(len(self.owner)))

    def encode(self, x: np.ndarray) -> np.ndarray:
        rows = np.empty(x.shape, dtype=np.float32)
        for block in blocks(len(x), 1, cells=4096):
            columns = np.array(x[block].T, dtype=float, order="C")
            gaps = np.isnan(columns)
            for j, knots in self.knots.items():
                columns[j] = np.interp(columns[j], *knots)
            np.copyto(columns, np.where(self.gaps, self.sizes - 1, -1)[:, None], where=gaps)
            rows[block] = (columns if self.soft else np.floor(columns + (0.5 + 1e-9))).T
        return rows

    def features(self, rows: np.ndarray, dtype: type = float) -> np.ndarray:
        z = rows.take(self.owner, axis=1)
        if not self.soft:
            return (z == self.level).astype(dtype)
        return np.maximum(1 - np.abs(z - self.level), 0).astype(dtype, copy=False)

    def fit(self, moments: Moments, blur: float = 0.0) -> tuple[Form, np.ndarray]:
        n, base = moments.total[..., None], self.base.astype(moments.first.dtype)
        marginal = (moments.first + 2 * base) / (n + 2)  # two more rows, like the whole table
        m_s, base, n = marginal[..., self.paired, None], base[self.paired], n[..., None]
        independent = m_s * m_s.mT
        trust = n / (n + EDGE_ROWS)
        joint = (moments.products + 2 * np.outer(base, base)) * (trust / (n + 2))
        joint += (1 - trust) * independent
        half_pmi = np.log(np.divide(joint, independent, out=independent), out=independent)
        half_pmi *= ((self._of[:, None] != self._of) / 2).astype(joint.dtype)
        return Form(np.zeros_like(moments.total), np.log(marginal), half_pmi), joint

    def expected_pmi(self, edge: np.ndarray, statistics: np.ndarray) -> np.ndarray:
        member = np.eye(len(self.linked), dtype=edge.dtype)[self._of]
        half = member.T @ (edge * statistics) @ member
        return half + half.mT

    def keep(self, edge: np.ndarray, adjacency: np.ndarray) -> np.ndarray:
        return edge * adjacency.take(self._of, axis=-1).take(self._of, axis=-2)

    def score(self, form: Form, z: np.ndarray) -> np.ndarray:
        return _quadratic(*form, z, z[..., self.paired])

    def node_terms(self, form: Form, z: np.ndarray) -> np.ndarray:
        return np.add.reduceat(z * form.node, self.sizes.cumsum() - self.sizes, axis=1)

    def edge_terms(self, form: Form, rows: np.ndarray, s: np.ndarray, t: np.ndarray) -> np.ndarray:
        level = rows[:, self.linked]
        start = np.searchsorted(self._of, np.arange(len(self.linked)))
        low, above = start + np.maximum(level, 0).astype(np.intp), level % 1
        corners = [(low, (1 - above) * (level >= 0))] + [(low + (above > 0), above)] * self.soft
        terms = [
            form.edge[cell_s[:, s], cell_t[:, t]] * share_s[:, s] * share_t[:, t]
            for cell_s, share_s in corners
            for cell_t, share_t in corners
        ]
        return 2 * np.sum(terms, axis=0)


def _quadratic(
    bias: np.ndarray, linear: np.ndarray, square: np.ndarray, z: np.ndarray, paired: np.ndarray
) -> np.ndarray:
    edges = np.einsum("...ni,...ni->...n", paired @ square, paired)
    return edges + (z @ linear[..., None])[..., 0] + bias[..., None]


def _ranks(column: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """At most 128 of a column's distinct values, with their mid-ranks in (0, 1)."""
    known = column[~np.isnan(column)]
    values, counts = np.unique(known if len(known) else [0.0], return_counts=True)
    picked = np.linspace(0, len(values) - 1, min(len(values), 128)).astype(int)
    return values[picked], ((counts.cumsum() - counts / 2) / counts.sum())[picked]


def _bins(column: np.ndarray, bins: int, soft: bool) -> tuple[np.ndarray, np.ndarray]:
    """Values and their levels, from 0 up. A column of few values has a level for each."""
    values, ranks = _ranks(column)
    if len(values) <= bins:
        return values, np.arange(len(values), dtype=float)
    if soft:
        return values, (ranks - ranks[0]) / (ranks[-1] - ranks[0]) * (bins - 1)
    return values, np.unique(np.floor(ranks * bins), return_inverse=True)[1].astype(float)
