"""What the families of learned forests have in common. `profile.FAMILIES` lists them.

In each, all pair statistics are one matrix product of the rows' features, and a log density, a
log-ratio or a boosted sum of log-ratios is a `Form`: a quadratic in those features. Leading axes
hold many models at once.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from copy import copy
from typing import NamedTuple, Self

import numpy as np

from lrcore.helpers.batches import blocks

EDGE_ROWS = 10  # a dependence seen in n rows is shrunk by n / (n + EDGE_ROWS)
_MOST_KNOTS = 128  # values that stand for a column's distribution


class Form(NamedTuple):
    """The coefficients of a constant, the node terms and the edge terms."""

    bias: np.ndarray
    node: np.ndarray
    edge: np.ndarray

    def at(self, index: int | np.ndarray) -> Form:
        return Form(*(part[index] for part in self))

    def precise(self) -> Form:
        return Form(*(part.astype(float, copy=False) for part in self))


class Moments(NamedTuple):
    """Weighted sums over rows: of 1, of each feature, of its square, and of linked products."""

    total: np.ndarray
    first: np.ndarray
    second: np.ndarray
    products: np.ndarray


class Family(ABC):
    """Every column has a node term. Only the `linked` columns can have edges."""

    sizes: np.ndarray  # features in each column
    gaps: np.ndarray  # the columns in which a gap is a value of its own
    blank: float  # the encoded value that has no features
    planes = 1  # edge coefficients for each pair of features
    exact: type = float  # the narrowest type that can sum a block's features

    def linking(self, linked: np.ndarray) -> Self:
        twin = copy(self)
        twin._link(np.sort(linked))
        return twin

    def _link(self, linked: np.ndarray) -> None:
        self.linked = linked
        self.all_linked = len(linked) == len(self.sizes)
        self.owner = np.repeat(np.arange(len(self.sizes)), self.sizes)  # each feature's column
        # The features of the linked columns. A slice spares a copy of all.
        self.paired = (
            slice(None) if self.all_linked else np.flatnonzero(np.isin(self.owner, linked))
        )

    def blocks(self, n: int, forms: int = 1) -> Iterator[slice]:
        """Slices of n rows: small enough for the cache, unless the pair table itself is larger."""
        paired = int(self.sizes[self.linked].sum())
        cells = np.clip(forms * paired * max(paired, 256), 1 << 16, 1 << 22)
        return blocks(n, len(self.owner) + (forms - 1) * paired, int(cells))

    def counts(self, rows: np.ndarray) -> np.ndarray:
        """The sum of each feature over encoded rows."""
        parts = blocks(len(rows), len(self.owner))
        return sum((self.features(rows[b]).sum(axis=0) for b in parts), np.zeros(len(self.owner)))

    def moments(self, z: np.ndarray, weights: np.ndarray | None = None) -> Moments:
        weighted = z if weights is None else z * weights[..., None]
        weights = np.ones(z.shape[:-1], z.dtype) if weights is None else weights
        paired = z[..., self.paired]
        products = (paired if weighted is z else weighted[..., self.paired]).mT @ paired
        first = (weights[..., None, :] @ z)[..., 0, :]
        if self.all_linked:
            second = np.einsum("...ii->...i", products)
        else:
            second = np.einsum("...ni,...ni->...i", weighted, z)
        return Moments(weights.sum(axis=-1), first, second, products)

    def summed_moments(self, rows: np.ndarray, members: np.ndarray, weights: np.ndarray) -> Moments:
        """The moments of the encoded `rows[members]`, however many they are."""
        total: list = [np.float64(0)] * len(Moments._fields)
        for block in self.blocks(len(members)):
            at = members[block]
            z = self.features(rows[at], self.exact)
            part = self.moments(z, None if (weights[at] == 1).all() else weights[at])
            total = [so_far + more for so_far, more in zip(total, part, strict=True)]
        return Moments(*total)

    def score_rows(self, forms: Form, rows: np.ndarray, edges: np.ndarray) -> np.ndarray:
        """encoded rows × forms. `edges` (2 × m) are the ends of all that any of the forms has."""
        values = np.empty((len(rows), len(forms.bias)))
        forms = forms.precise()
        for block in self.blocks(len(rows), len(forms.bias)):
            values[block] = self.score(forms, self.features(rows[block])).T
        return values

    def score(self, form: Form, z: np.ndarray) -> np.ndarray:
        """The form's value for each row of features, along the last axis."""
        bias, linear, squares, cross = self.collected(form)
        paired = z[..., self.paired]
        values = np.vecdot(paired @ cross, paired) + (z @ linear[..., None])[..., 0]
        if squares.any():
            values += (z * z @ squares[..., None])[..., 0]
        return values + bias[..., None]

    def slope(self, forms: Form, z: np.ndarray) -> np.ndarray:
        """forms × rows × features: the gradient of `score`."""
        _, linear, squares, cross = self.collected(forms)
        slope = linear[:, None] + 2 * z * squares[:, None]
        slope[..., self.paired] += 2 * z[:, self.paired] @ cross
        return slope

    def curvature(self, forms: Form, features: np.ndarray) -> np.ndarray:
        """forms × rows × m × m: the coefficients of the products of m features a row."""
        _, _, squares, cross = self.collected(forms)
        place = np.full(len(self.owner), -1)
        place[self.paired] = np.arange(cross.shape[-1])
        s = place[features][:, :, None]
        t = s.mT
        own = squares[:, features, None] * np.eye(features.shape[1])
        return cross[:, s, t] * ((s >= 0) & (t >= 0)) + own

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
    def keep(self, form: Form, adjacency: np.ndarray) -> Form:
        """The form with the edges of the adjacent pairs alone."""

    @abstractmethod
    def collected(self, form: Form) -> tuple[np.ndarray, ...]:
        """The whole form's coefficients of 1, of z_s, of z_s², and of z_s z_t."""

    @abstractmethod
    def node_terms(self, form: Form, z: np.ndarray) -> np.ndarray:
        """rows × columns, for one form."""

    @abstractmethod
    def edge_terms(self, form: Form, rows: np.ndarray, s: np.ndarray, t: np.ndarray) -> np.ndarray:
        """rows × edges, for one form and encoded rows. `s` and `t` index `linked`."""

    @abstractmethod
    def beliefs(self, forests: Form, z: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """forests × columns × rows × …: the terms in each column's value, the others being `z`."""

    @abstractmethod
    def message(
        self, forests: Form, f: np.ndarray, belief: np.ndarray, s: np.ndarray, t: np.ndarray
    ) -> np.ndarray:
        """What summing over s, of this belief, adds to the belief of t, in each of forests `f`."""

    @abstractmethod
    def log_mass(self, beliefs: np.ndarray) -> np.ndarray:
        """The log of the sum, over a column's values, of the exponential of its terms."""


def evenly_spaced(count: int, most: int) -> np.ndarray:
    """At most `most` of the numbers under `count`, from the first to the last."""
    return np.linspace(0, count - 1, min(count, most)).astype(int)


def distinct_values(x: np.ndarray) -> np.ndarray:
    """How many each column holds, but for gaps."""
    rises = np.diff(np.sort(x, axis=0), axis=0) > 0
    return rises.sum(axis=0) + 1


def mid_ranks(column: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Some of a column's distinct values, with their mid-ranks in (0, 1)."""
    known = column[~np.isnan(column)]
    values, counts = np.unique(known if len(known) else [0.0], return_counts=True)
    ranks = (counts.cumsum() - counts / 2) / counts.sum()
    picked = evenly_spaced(len(values), _MOST_KNOTS)
    return values[picked], ranks[picked]
