"""The families that suit a table, and the columns that may have edges when it is too wide."""

from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import rel_entr

from lrcore.lazy import lazy
from lrcore.learning.binned import Binned
from lrcore.learning.encoding import MOST_LEVELS
from lrcore.learning.families import Family, mid_ranks
from lrcore.learning.gaussian import Normal
from lrcore.learning.models import class_rows

NUMERIC = ("auto", "gaussian", "bins", "soft_bins")
_MOST_BINS = 12
_SAMPLE = 3000  # rows that set the bins and scales and rank the columns


class Views:
    """Ways to model the rows `x` of classes `y`. Each is built when it is first asked for."""

    def __init__(self, x: np.ndarray, y: np.ndarray, categorical: Collection[int]) -> None:
        self.x, self.categorical, self.n_classes = x, categorical, int(y.max()) + 1
        self.n_pairs = self.n_classes * (self.n_classes - 1) // 2
        self.boosted_cells = min(3e6 / self.n_pairs, 400**2)  # in one pair table
        self._picked = balanced_sample(y, max(_SAMPLE, 2 * self.n_classes))
        self._sample, self._labels = x[self._picked].astype(float), y[self._picked]
        self._rankings: dict[bytes, np.ndarray] = {}
        steps = np.diff(np.sort(self._sample, axis=0), axis=0) > 0
        self._distinct = steps.sum(axis=0) + 1
        self._measured = self._distinct > 2
        self._measured[list(categorical)] = False
        countable = self._measured & (self._distinct > _MOST_BINS) & (self._distinct <= MOST_LEVELS)
        self._coded = np.zeros_like(countable)  # category numbers, which get a level each
        for j in np.flatnonzero(countable):
            self._coded[j] = _is_unordered(self._sample[:, j], self._labels)
        self._measured &= ~self._coded
        self.width = int(np.where(self._measured, 4, self._distinct).sum())  # features, roughly

    @lazy
    def gaussian(self) -> Family:
        return Normal(self._sample)

    @lazy
    def bins(self) -> Family:
        bins = np.clip(np.cbrt(len(self.x)), 4, _MOST_BINS)
        return Binned(self.x, self._sample, self.categorical, self._bins(bins), soft=False)

    @lazy
    def soft_bins(self) -> Binned:
        n, d = self.x.shape
        bins = np.clip(min((2 * n / self.n_classes) ** 0.25, self.boosted_cells**0.5 / d), 4, 8)
        return Binned(self.x, self._sample, self.categorical, self._bins(bins), soft=True)

    def _bins(self, bins: float) -> np.ndarray:
        return np.where(self._coded, MOST_LEVELS, int(bins))

    def suitable(self, numeric: str, boosted: bool = False) -> list[str]:
        """The names of the families worth trying, the likeliest first."""
        if numeric not in NUMERIC:
            raise ValueError(f"numeric must be one of {NUMERIC}, not {numeric!r}")
        unordered = any(self._distinct[j] > 2 for j in self.categorical)
        if numeric == "gaussian" and unordered:
            raise ValueError("Gaussian forests cannot model a column of three or more categories")
        if numeric in ("gaussian", "soft_bins"):
            return [numeric]
        if not self._measured.any():
            return ["bins"]
        # Columns of a few values may well be category numbers, which only hard bins keep apart.
        few = self._distinct <= min(_MOST_BINS, len(self._sample) // 2)
        names = ["soft_bins"] if boosted else []
        if not boosted or few[self._measured].mean() > 0.5:
            names.insert(0 if numeric == "bins" else 1, "bins")
        if numeric == "auto" and not unordered:
            suits = few.mean() < 0.5 and not self._coded.any() and not np.isnan(self._sample).any()
            first = suits and not boosted
            names.insert(0 if first else 1, "gaussian")
        return names

    def family(self, name: str, cells: float, hidden: ArrayLike = ()) -> Family:
        """That family, with edges among as many columns as keep its pair table within `cells`.

        The `hidden` rows have no say in which columns those are, so they can judge the result.
        """
        family: Family = getattr(self, name)
        room = np.sqrt(cells / (4 if name == "gaussian" else 1))
        if family.sizes.sum() <= room:
            return family
        if not cells:
            return family.linking(np.arange(1))
        shown = ~np.isin(self._picked, hidden)
        if (key := shown.tobytes()) not in self._rankings:
            self._rankings[key] = self._ranking(shown)
        ranking = self._rankings[key]
        fitting = np.searchsorted(family.sizes[ranking].cumsum(), room, side="right")
        return family.linking(ranking[: max(fitting, 2)])

    @lazy
    def _soft_sample(self) -> np.ndarray:
        return self.soft_bins.encode(self._sample)

    def _ranking(self, shown: np.ndarray) -> np.ndarray:
        """Columns by how much the classes differ in them, alone or with their best partner."""
        family, groups = self.soft_bins, class_rows(self._labels[shown])
        rows = self._soft_sample[shown]
        counts = np.stack([family.counts(rows[group]) for group in groups])
        expected = np.outer([len(group) / len(rows) for group in groups], counts.sum(axis=0))
        excess = ((counts - expected) ** 2 / (expected + 1e-9)).sum(axis=0)
        score = np.bincount(family.owner, excess) / np.sqrt(np.maximum(family.sizes - 1, 1))
        top = np.argsort(-score, kind="stable")[:2500]
        z = Normal(rows[:, top]).features(rows[:, top], np.float32)
        pooled, spread = z.T @ z / len(z), np.zeros((len(top), len(top)), np.float32)
        for group in sorted(groups, key=len)[-8:]:
            spread += len(group) * (z[group].T @ z[group] / len(group) - pooled) ** 2
        score[top] += (spread / (1 + pooled**2)).max(axis=1)
        return np.argsort(-score, kind="stable")


def _is_unordered(column: np.ndarray, y: np.ndarray) -> bool:
    """Whether the values clearly tell of the class, and bins would lose much of that."""
    known = ~np.isnan(column)
    value, label = (np.unique(part[known], return_inverse=True)[1] for part in (column, y))
    counts = np.zeros((value.max() + 1, label.max() + 1))
    np.add.at(counts, (value, label), 1)

    def excess(table: np.ndarray) -> float:  # the G statistic less its degrees of freedom
        expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
        return 2 * rel_entr(table, expected).sum() - (len(table) - 1) * (table.shape[1] - 1)

    bins = np.floor(mid_ranks(column)[1] * np.clip(len(counts) // 2, 8, _MOST_BINS))
    merged = np.add.reduceat(counts, np.unique(bins, return_index=True)[1])
    return bool(excess(counts) > max(10 * np.sqrt(counts.size), 1.6 * excess(merged)))


def balanced_sample(y: np.ndarray, most: int) -> np.ndarray:
    """About `most` row numbers, in order. Only the largest classes lose rows."""
    if len(y) <= most:
        return np.arange(len(y))
    sizes = np.sort(np.bincount(y))
    cap = max(int(((most - sizes.cumsum() + sizes) / np.arange(len(sizes), 0, -1)).max()), 1)
    rng = np.random.default_rng(0)
    groups = class_rows(y)
    return np.sort(np.concatenate([rng.choice(g, min(len(g), cap), replace=False) for g in groups]))
