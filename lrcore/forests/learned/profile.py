"""The families that suit a table, and the columns that may have edges when it is too wide."""

from collections.abc import Callable, Collection

import numpy as np
from numpy.typing import ArrayLike

from lrcore.forests.learned.binned import BinnedFamily
from lrcore.forests.learned.families import Family, mid_ranks
from lrcore.forests.learned.gaussian import GaussianFamily
from lrcore.forests.learned.models import class_rows
from lrcore.helpers.lazy import lazy
from lrcore.tables.learning.encoding import MOST_LEVELS

_MOST_BINS = 12
_SAMPLE = 3000  # rows that set the bins and scales and rank the columns


class Profile:
    """Ways to model the rows `x` of classes `y`. Each is built when it is first asked for."""

    def __init__(self, x: np.ndarray, y: np.ndarray, categorical: Collection[int]) -> None:
        self.x, self.y, self.categorical, self.n_classes = x, y, categorical, int(y.max()) + 1
        self.n_pairs = self.n_classes * (self.n_classes - 1) // 2
        self.boosted_cells = min(3e6 / self.n_pairs, 400**2)  # in one pair table
        self._picked = balanced_sample(y, max(_SAMPLE, 2 * self.n_classes))
        self._sample, self._labels = x[self._picked].astype(float), y[self._picked]
        self._built: dict[str, Family] = {}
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
    def telling_gaps(self) -> np.ndarray:
        """The columns in which some classes clearly have more gaps than others."""
        gaps, sizes = np.isnan(self._sample), np.bincount(self._labels)
        telling = gaps.any(axis=0)
        for j in np.flatnonzero(telling):
            counts = np.bincount(self._labels, gaps[:, j])
            telling[j] = _excess(np.array([counts, sizes - counts])) > 2 + 4 * np.sqrt(
                len(sizes) - 1
            )
        return telling

    def _binned(self, soft: bool) -> Family:
        n, d = self.x.shape
        affordable = min((2 * n / self.n_classes) ** 0.25, self.boosted_cells**0.5 / d)
        bins = np.clip(affordable, 4, 8) if soft else np.clip(np.cbrt(n), 4, _MOST_BINS)
        most = np.where(self._coded, MOST_LEVELS, int(bins))
        return BinnedFamily(self.x, self._sample, self.categorical, most, soft)

    def suitable(self, numeric: str, boosted: bool = False) -> list[str]:
        """The names of the families worth trying, the likeliest first."""
        if numeric not in ("auto", *FAMILIES):
            raise ValueError(f"numeric must be one of {('auto', *FAMILIES)}, not {numeric!r}")
        unordered = any(self._distinct[j] > 2 for j in self.categorical)
        if numeric == "gaussian" and unordered:
            raise ValueError("Gaussian forests cannot model a column of three or more categories")
        if numeric not in ("auto", "bins"):
            return [numeric]
        if not self._measured.any():
            return ["bins"]
        # Columns of a few values may well be category numbers, which only hard bins keep apart.
        few = self._distinct <= min(_MOST_BINS, len(self._sample) // 2)
        names = ["soft_bins"] if boosted else []
        if not boosted or few[self._measured].mean() > 0.5:
            names.insert(0 if numeric == "bins" else 1, "bins")
        if numeric == "auto" and not unordered and not self.telling_gaps.any():
            suits = few.mean() < 0.5 and not self._coded.any() and not np.isnan(self._sample).any()
            first = suits and not boosted
            names.insert(0 if first else 1, "gaussian")
        return names

    def family(self, name: str, cells: float, hidden: ArrayLike = ()) -> Family:
        """That family, with edges among as many columns as keep its pair table within `cells`.

        The `hidden` rows have no say in which columns those are, so they can judge the result.
        """
        family = self._whole(name)
        room = np.sqrt(cells / family.planes)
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

    def _whole(self, name: str) -> Family:
        if name not in self._built:
            self._built[name] = FAMILIES[name](self)
        return self._built[name]

    @lazy
    def _soft_sample(self) -> np.ndarray:
        return self._whole("soft_bins").encode(self._sample)

    def _ranking(self, shown: np.ndarray) -> np.ndarray:
        """Columns by how much the classes differ in them, alone or with their best partner."""
        family, groups = self._whole("soft_bins"), class_rows(self._labels[shown])
        rows = self._soft_sample[shown]
        counts = np.stack([family.counts(rows[group]) for group in groups])
        expected = np.outer([len(group) / len(rows) for group in groups], counts.sum(axis=0))
        excess = ((counts - expected) ** 2 / (expected + 1e-9)).sum(axis=0)
        score = np.bincount(family.owner, excess) / np.sqrt(np.maximum(family.sizes - 1, 1))
        top = np.argsort(-score, kind="stable")[:2500]
        z = GaussianFamily(rows[:, top]).features(rows[:, top], np.float32)
        pooled, spread = z.T @ z / len(z), np.zeros((len(top), len(top)), np.float32)
        for group in sorted(groups, key=len)[-8:]:
            spread += len(group) * (z[group].T @ z[group] / len(group) - pooled) ** 2
        score[top] += (spread / (1 + pooled**2)).max(axis=1)
        return np.argsort(-score, kind="stable")


FAMILIES: dict[str, Callable[[Profile], Family]] = {
    "gaussian": lambda profile: GaussianFamily(profile._sample),
    "bins": lambda profile: profile._binned(soft=False),
    "soft_bins": lambda profile: profile._binned(soft=True),
}


def _is_unordered(column: np.ndarray, y: np.ndarray) -> bool:
    """Whether the values clearly tell of the class, and bins would lose much of that."""
    known = ~np.isnan(column)
    value, label = (np.unique(part[known], return_inverse=True)[1] for part in (column, y))
    counts = np.zeros((value.max() + 1, label.max() + 1))
    np.add.at(counts, (value, label), 1)

    bins = np.floor(mid_ranks(column)[1] * np.clip(len(counts) // 2, 8, _MOST_BINS))
    merged = np.add.reduceat(counts, np.unique(bins, return_index=True)[1])
    return bool(_excess(counts) > max(10 * np.sqrt(counts.size), 1.6 * _excess(merged)))


def _excess(table: np.ndarray) -> float:
    """The G statistic of a table of counts, less its degrees of freedom."""
    expected, seen = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum(), table > 0
    g = 2 * table[seen] @ np.log(table[seen] / expected[seen])
    return g - (len(table) - 1) * (table.shape[1] - 1)


def balanced_sample(y: np.ndarray, most: int) -> np.ndarray:
    """About `most` row numbers, in order. Only the largest classes lose rows."""
    if len(y) <= most:
        return np.arange(len(y))
    sizes = np.sort(np.bincount(y))
    cap = max(int(((most - sizes.cumsum() + sizes) / np.arange(len(sizes), 0, -1)).max()), 1)
    rng = np.random.default_rng(0)
    groups = class_rows(y)
    return np.sort(np.concatenate([rng.choice(g, min(len(g), cap), replace=False) for g in groups]))
