"""Discrete forests learned from rows."""

import sys
from collections.abc import Collection

import numpy as np

from lrcore.forests.learned.counting import all_pair_counts
from lrcore.forests.learned.families import EDGE_ROWS, Family, Form, Moments, mid_ranks
from lrcore.helpers.batches import blocks

# With fewer rows a matrix product is as quick as packed bits, but a browser has no fast product.
_PACKED_ROWS = 1 if sys.platform == "emscripten" else 2000
_SMOOTHING = 2  # rows like the whole table, added to each class
_SPARSE_FROM = 5e7  # multiplications in a dense product: fewer would not repay importing SciPy
_SPARSE_ROWS = 100  # fewer would not repay laying the pair table out for look-ups
_LOOK_UP = 100  # what finding a cell costs, in a dense product's multiplications,
_LOOK_UP_A_FORM = 8  # and what reading it in each form costs
_ROUND_UP = 0.5 + 1e-9  # added before a floor: halves go up, whatever the units' rounding


class BinnedFamily(Family):
    """Discrete forests: a level for each category, for each bin of a numeric column, and for gaps.

    With `soft`, a number is shared between the two nearest levels by its rank, so that a few levels
    give smooth terms. A gap has a level only in columns that had gaps in training.
    """

    blank = -1
    exact = np.float32

    def __init__(
        self,
        x: np.ndarray,
        sample: np.ndarray,
        categorical: Collection[int],
        bins: int | np.ndarray,
        soft: bool,
    ) -> None:
        self.soft = soft
        self.gaps = np.isnan(x).any(axis=0) if x.dtype.kind == "f" else np.zeros(x.shape[1], bool)
        most = np.broadcast_to(bins, x.shape[1])
        self._top = np.empty(x.shape[1], dtype=np.int8)  # each column's highest level, but for gaps
        self.knots = {}  # the values and levels of each column that is not level numbers already
        for j in range(x.shape[1]):
            if j in categorical:
                self._top[j] = np.fmax.reduce(x[:, j], initial=0)
                continue
            values, levels = _bins(sample[:, j], most[j], soft)
            self._top[j] = levels[-1]
            if not np.array_equal(values, levels):
                self.knots[j] = values, levels
        self.sizes = self._top.astype(int) + 1 + self.gaps
        self._link(np.arange(x.shape[1]))

        self.level = np.concatenate([np.arange(size) for size in self.sizes])  # of each feature
        self.level = self.level.astype(np.float32 if soft else np.int8)
        seen = self.counts(self.encode(sample)) + 1
        self.base = seen / np.bincount(self.owner, seen)[self.owner]  # the whole table's marginals

    def _link(self, linked: np.ndarray) -> None:
        super()._link(linked)
        self._place = np.searchsorted(linked, self.owner[self.paired])  # of its column
        self._starts = np.searchsorted(self._place, np.arange(len(linked)))

    def encode(self, x: np.ndarray) -> np.ndarray:
        rows = np.empty(x.shape, dtype=self.level.dtype)
        if x.dtype in (np.uint8, bool) and not self.knots:
            return np.minimum(x, self._top.view(np.uint8), out=rows, casting="unsafe")
        top = self._top.astype(float)
        gap = np.where(self.gaps, top + 1, self.blank)
        # Knots are applied a column at a time, which wants long blocks with contiguous columns.
        for block in blocks(len(x), 1, cells=4096) if self.knots else blocks(*x.shape):
            part = np.array(x[block], dtype=float, order="F" if self.knots else "K")
            gaps = np.isnan(part)
            for j, knots in self.knots.items():
                part[:, j] = np.interp(part[:, j], *knots)
            np.maximum(part, 0, out=part)
            np.minimum(part, top, out=part)
            np.copyto(part, gap, where=gaps)
            if not self.soft:
                part += _ROUND_UP
                np.floor(part, out=part)
            rows[block] = part
        return rows

    def summed_moments(self, rows: np.ndarray, members: np.ndarray, weights: np.ndarray) -> Moments:
        """Many rows that each have one level a column are counted on packed bits."""
        whole = not self.soft and self.all_linked and (weights[members] == 1).all()
        if not whole or len(members) < _PACKED_ROWS or self.sizes.max() < 2:
            return super().summed_moments(rows, members, weights)
        products = all_pair_counts(rows[members].view(np.uint8), self.sizes - 1)
        first = products.diagonal().astype(float)
        return Moments(np.array(len(members), dtype=float), first, first, products)

    def features(self, rows: np.ndarray, dtype: type = float) -> np.ndarray:
        z = rows.take(self.owner, axis=1)
        if not self.soft:
            return (z == self.level).astype(dtype)
        return np.maximum(1 - np.abs(np.subtract(z, self.level, dtype=dtype)), 0)

    def fit(self, moments: Moments, blur: float = 0.0) -> tuple[Form, np.ndarray]:
        n = moments.total[..., None]
        base = self.base.astype(moments.first.dtype)
        marginal = (moments.first + _SMOOTHING * base) / (n + _SMOOTHING)

        # A pair's joint is drawn towards independence. The tables are large, so work is in place.
        n = n[..., None]
        base = base[self.paired]
        m_s = marginal[..., self.paired, None]
        trust = n / (n + EDGE_ROWS)
        joint = moments.products + np.outer(_SMOOTHING * base, base)
        joint *= trust / (n + _SMOOTHING)
        work = (1 - trust) * m_s * m_s.mT
        joint += work
        independent = np.multiply(m_s, m_s.mT, out=work)
        ratio = np.divide(joint, independent, out=work)
        half_pmi = np.log(ratio, out=work)
        two_columns = self._place[:, None] != self._place
        half_pmi *= np.multiply(two_columns, 0.5, dtype=np.float32)
        return Form(np.zeros_like(moments.total), np.log(marginal), half_pmi), joint

    def expected_pmi(self, edge: np.ndarray, statistics: np.ndarray) -> np.ndarray:
        member = np.eye(len(self.linked), dtype=edge.dtype)[self._place]
        half = member.T @ (edge * statistics) @ member
        return half + half.mT

    def keep(self, form: Form, adjacency: np.ndarray) -> Form:
        cells = adjacency.take(self._place, axis=-1).take(self._place, axis=-2)
        return form._replace(edge=form.edge * cells)

    def collected(self, form: Form) -> tuple[np.ndarray, ...]:
        return form.bias, form.node, np.zeros_like(form.node), form.edge

    def node_terms(self, form: Form, z: np.ndarray) -> np.ndarray:
        return np.add.reduceat(z * form.node, self.sizes.cumsum() - self.sizes, axis=1)

    def edge_terms(self, form: Form, rows: np.ndarray, s: np.ndarray, t: np.ndarray) -> np.ndarray:
        cells, shares = self._edge_cells(rows, s, t)
        return 2 * (form.edge.take(cells) * shares).sum(axis=(0, 1)).T

    def score_rows(self, forms: Form, rows: np.ndarray, edges: np.ndarray) -> np.ndarray:
        """A row touches few cells of the pair table: look them up if that beats a dense product."""
        s, t = edges
        count = len(forms.bias)
        touched = len(s) * (4 if self.soft else 1)  # a soft value lies in two levels
        cheaper = 0 < touched * (_LOOK_UP + _LOOK_UP_A_FORM * count) < forms.edge.size
        if not cheaper or len(rows) < max(_SPARSE_ROWS, _SPARSE_FROM / forms.edge.size):
            return super().score_rows(forms, rows, edges)
        from scipy.sparse import coo_array

        table = 2 * np.array(forms.edge.reshape(count, -1).T, dtype=float, order="C")
        values = np.empty((len(rows), count))
        for block in blocks(len(rows), touched + len(self.owner), cells=1 << 18):
            cells, shares = (part.ravel() for part in self._edge_cells(rows[block], s, t))
            n = len(cells) // touched
            row = np.tile(np.arange(n), touched)
            terms = coo_array((shares, (row, cells)), shape=(n, len(table))) @ table
            values[block] = terms + self.features(rows[block]) @ forms.node.T + forms.bias
        return values

    def beliefs(self, forests: Form, z: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """A term for each level, and −inf beyond a column's last."""
        sizes = self.sizes[columns, None]
        levels = np.arange(sizes.max())
        cells = np.searchsorted(self.owner, columns)[:, None] + np.minimum(levels, sizes - 1)
        return np.where(levels < sizes, self.slope(forests, z)[..., cells], -np.inf).swapaxes(1, 2)

    def message(
        self, forests: Form, f: np.ndarray, belief: np.ndarray, s: np.ndarray, t: np.ndarray
    ) -> np.ndarray:
        levels = np.arange(belief.shape[-1])
        last = len(self._place) - 1
        s, t = ((self._starts[end, None] + levels).clip(max=last) for end in (s, t))
        table = np.exp(2 * forests.edge[f[:, None, None], s[..., None], t[:, None]])
        top = belief.max(axis=-1, keepdims=True)
        return top + np.log(np.exp(belief - top) @ table)

    def log_mass(self, beliefs: np.ndarray) -> np.ndarray:
        top = beliefs.max(axis=-1)
        return top + np.log(np.exp(beliefs - top[..., None]).sum(axis=-1))

    def _edge_cells(
        self, rows: np.ndarray, s: np.ndarray, t: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Flat places in the pair table and their shares: levels of s × of t × edges × rows."""
        level = rows.T[self.linked]
        cell = (self._starts[:, None] + np.maximum(level, 0).astype(np.intp))[None]
        share = (level >= 0)[None]
        if self.soft:
            above = np.subtract(level, np.floor(level), dtype=float)
            cell = np.concatenate([cell, cell + (above > 0)])
            share = np.stack([share[0] - above, above])
        cells = (cell * len(self._place))[:, None, s] + cell[:, t]
        return cells, share[:, None, s] * share[:, t]


def _bins(column: np.ndarray, bins: int, soft: bool) -> tuple[np.ndarray, np.ndarray]:
    """Values and their levels, from 0 up. A column of few values has a level for each."""
    values, ranks = mid_ranks(column)
    if len(values) <= bins:
        return values, np.arange(len(values), dtype=float)
    if soft:
        return values, (ranks - ranks[0]) / (ranks[-1] - ranks[0]) * (bins - 1)
    return values, np.unique(np.floor(ranks * bins), return_inverse=True)[1].astype(float)
