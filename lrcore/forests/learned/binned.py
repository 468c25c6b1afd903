"""Discrete forests learned from rows."""

from collections.abc import Collection

import numpy as np

from lrcore.forests.learned.counting import all_pair_counts
from lrcore.forests.learned.families import EDGE_ROWS, SPARSE_FROM, Family, Form, Moments, mid_ranks
from lrcore.helpers.batches import blocks

_PACKED_ROWS = 2000  # with fewer, a matrix product is as quick


class BinnedFamily(Family):
    """Discrete forests: a level for each category, for each bin of a numeric column, and for gaps.

    With `soft`, a number is shared between the two nearest levels by its rank, so that a few levels
    give smooth terms. A gap has a level only in columns that had gaps in training.
    """

    blank, exact = -1, np.float32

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
        columns, most = range(x.shape[1]), np.broadcast_to(bins, x.shape[1])
        knots = {j: _bins(sample[:, j], most[j], soft) for j in columns if j not in categorical}
        top = [
            knots[j][1][-1] if j in knots else np.fmax.reduce(x[:, j], initial=0) for j in columns
        ]
        # Values that are already level numbers need only be kept in range.
        self.knots = {j: pair for j, pair in knots.items() if not np.array_equal(*pair)}
        self._top = np.array(top, dtype=np.int8)
        self.sizes = np.array(top, dtype=int) + 1 + self.gaps
        self._link(np.arange(x.shape[1]))
        levels = np.concatenate([np.arange(size) for size in self.sizes])
        self.level = levels.astype(np.float32 if soft else np.int8)
        seen = self.counts(self.encode(sample)) + 1
        self.base = seen / np.bincount(self.owner, seen)[self.owner]

    def _link(self, linked: np.ndarray) -> None:
        super()._link(linked)
        self._of = np.searchsorted(linked, self.owner[self.paired])

    def encode(self, x: np.ndarray) -> np.ndarray:
        rows, mapped = np.empty(x.shape, dtype=self.level.dtype), list(self.knots)
        if x.dtype in (np.uint8, bool) and not mapped:
            return np.minimum(x, self._top.view(np.uint8), out=rows, casting="unsafe")
        top = self._top.astype(float)
        gap = np.where(self.gaps, top + 1, self.blank)
        for block in blocks(len(x), 1, cells=4096) if mapped else blocks(*x.shape):
            part = np.array(x[block], dtype=float, order="F" if mapped else "K")
            gaps = np.isnan(part)
            for j, knots in self.knots.items():
                part[:, j] = np.interp(part[:, j], *knots)
            np.minimum(np.maximum(part, 0, out=part), top, out=part)
            np.copyto(part, gap, where=gaps)
            rows[block] = (
                part if self.soft else np.floor(np.add(part, 0.5 + 1e-9, out=part), out=part)
            )
        return rows

    def summed_moments(
        self, rows: np.ndarray, members: np.ndarray, weights: np.ndarray | None = None
    ) -> Moments:
        """Many rows that each have one level a column are counted on packed bits."""
        whole = not self.soft and weights is None and len(self.linked) == len(self.sizes)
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
        n, base = moments.total[..., None], self.base.astype(moments.first.dtype)
        marginal = (moments.first + 2 * base) / (n + 2)  # two more rows, like the whole table
        m_s, base, n = marginal[..., self.paired, None], base[self.paired], n[..., None]
        trust = n / (n + EDGE_ROWS)
        joint = moments.products + np.outer(2 * base, base)
        joint *= trust / (n + 2)
        ratio = (1 - trust) * m_s * m_s.mT
        joint += ratio
        np.divide(joint, np.multiply(m_s, m_s.mT, out=ratio), out=ratio)
        half_pmi = np.log(ratio, out=ratio)
        half_pmi *= np.multiply(self._of[:, None] != self._of, 0.5, dtype=np.float32)
        return Form(np.zeros_like(moments.total), np.log(marginal), half_pmi), joint

    def expected_pmi(self, edge: np.ndarray, statistics: np.ndarray) -> np.ndarray:
        terms, size = edge * statistics, len(self._of)
        if size < 500:
            member = np.eye(len(self.linked), dtype=edge.dtype)[self._of]
            half = member.T @ terms @ member
        else:  # the dense product grows with the cube of the columns
            from scipy.sparse import csr_array

            add = csr_array((np.ones(size, edge.dtype), (self._of, np.arange(size))))
            sums = np.stack([add @ (add @ table).T for table in terms.reshape(-1, size, size)])
            half = sums.reshape(*terms.shape[:-2], *sums.shape[1:])
        return half + half.mT

    def keep(self, edge: np.ndarray, adjacency: np.ndarray) -> np.ndarray:
        return edge * adjacency.take(self._of, axis=-1).take(self._of, axis=-2)

    def collected(self, form: Form) -> tuple[np.ndarray, np.ndarray, None, np.ndarray]:
        return form.bias, form.node, None, form.edge

    def node_terms(self, form: Form, z: np.ndarray) -> np.ndarray:
        return np.add.reduceat(z * form.node, self.sizes.cumsum() - self.sizes, axis=1)

    def edge_terms(self, form: Form, rows: np.ndarray, s: np.ndarray, t: np.ndarray) -> np.ndarray:
        cells, shares = self._edge_cells(rows, s, t)
        return 2 * (form.edge.take(cells) * shares).sum(axis=(0, 1)).T

    def score_rows(self, forms: Form, rows: np.ndarray, joined: np.ndarray) -> np.ndarray:
        """A row touches few cells of the pair table: look them up if that beats a dense product."""
        (s, t), count = np.nonzero(np.triu(joined)), len(forms.bias)
        touched = len(s) * (4 if self.soft else 1)
        small = len(rows) < 100 or len(rows) * forms.edge.size < SPARSE_FROM
        if small or not 0 < touched * (100 + 8 * count) < forms.edge.size:
            return super().score_rows(forms, rows, joined)
        from scipy.sparse import coo_array

        table = 2 * np.array(forms.edge.reshape(count, -1).T, dtype=float, order="C")
        values = np.empty((len(rows), count))
        for block in blocks(len(rows), touched + len(self.owner), cells=1 << 18):
            cells, shares = (part.ravel() for part in self._edge_cells(rows[block], s, t))
            n = len(cells) // touched
            row = np.tile(np.arange(n), touched)
            edges = coo_array((shares, (row, cells)), shape=(n, len(table))) @ table
            values[block] = edges + self.features(rows[block]) @ forms.node.T + forms.bias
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
        levels, last = np.arange(belief.shape[-1]), len(self._of) - 1
        s, t = ((np.searchsorted(self._of, end)[:, None] + levels).clip(max=last) for end in (s, t))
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
        start = np.searchsorted(self._of, np.arange(len(self.linked)))[:, None]
        cell, share = (start + np.maximum(level, 0).astype(np.intp))[None], (level >= 0)[None]
        if self.soft:
            above = np.subtract(level, np.floor(level), dtype=float)
            cell = np.concatenate([cell, cell + (above > 0)])
            share = np.stack([share[0] - above, above])
        return (cell * len(self._of))[:, None, s] + cell[:, t], share[:, None, s] * share[:, t]


def _bins(column: np.ndarray, bins: int, soft: bool) -> tuple[np.ndarray, np.ndarray]:
    """Values and their levels, from 0 up. A column of few values has a level for each."""
    values, ranks = mid_ranks(column)
    if len(values) <= bins:
        return values, np.arange(len(values), dtype=float)
    if soft:
        return values, (ranks - ranks[0]) / (ranks[-1] - ranks[0]) * (bins - 1)
    return values, np.unique(np.floor(ranks * bins), return_inverse=True)[1].astype(float)
