"""The families that suit a table, and the columns that may have edges when it is too wide.

A family's *pair table* has a cell for each two of its features, and sets its time and memory.
"""

from collections.abc import Callable, Collection
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from lrcore.forests.learned.binned import BinnedFamily
from lrcore.forests.learned.families import Family, distinct_values, mid_ranks
from lrcore.forests.learned.gaussian import GaussianFamily
from lrcore.forests.learned.pairs import class_rows
from lrcore.helpers.lazy import lazy

MOST_LEVELS = 64  # in one column
MOST_CELLS = 2e7  # in the pair tables of one model: 160 MB
MOST_BOOSTED_CELLS = 400**2  # in one pair table, which boosting refits in every round
_ALL_BOOSTED_CELLS = 3e6  # in those of all pairs of classes
_FEWEST_BINS = 4
_MOST_SOFT_BINS = 8
_MOST_BINS = 12
_SAMPLE = 3000  # rows that set the bins and scales and rank the columns
_MOST_PARTNERS = 2500  # columns that are ranked in pairs too
_MOST_COMPARED = 8  # classes whose correlations are compared: the largest


class Profile:
    """Ways to model the rows `x` of classes `y`. Each is built when it is first asked for."""

    def __init__(self, x: np.ndarray, y: np.ndarray, categorical: Collection[int]) -> None:
        self.x = x
        self.y = y
        self.categorical = categorical
        self.n_classes = int(y.max()) + 1
        self.n_pairs = self.n_classes * (self.n_classes - 1) // 2
        self.boosted_cells = min(_ALL_BOOSTED_CELLS / self.n_pairs, MOST_BOOSTED_CELLS)
        self._picked = balanced_sample(y, max(_SAMPLE, 2 * self.n_classes))
        self.sample = x[self._picked].astype(float)
        self._labels = y[self._picked]
        self._built: dict[str, Family] = {}
        self._rankings: dict[bytes, np.ndarray] = {}

        self._distinct = distinct_values(self.sample)
        self._measured = self._distinct > 2
        self._measured[list(categorical)] = False
        countable = self._measured & (self._distinct > _MOST_BINS) & (self._distinct <= MOST_LEVELS)
        self._coded = np.zeros_like(countable)  # category numbers, which get a level each
        for j in np.flatnonzero(countable):
            self._coded[j] = _is_unordered(self.sample[:, j], self._labels)
        self._measured &= ~self._coded
        # Features, roughly.
        self.width = int(np.where(self._measured, _FEWEST_BINS, self._distinct).sum())

    @lazy
    def telling_gaps(self) -> np.ndarray:
        """The columns in which some classes clearly have more gaps than others."""
        gaps = np.isnan(self.sample)
        beyond_chance = 2 + 4 * np.sqrt(self.n_classes - 1)  # about three standard deviations
        telling = gaps.any(axis=0)
        for j in np.flatnonzero(telling):
            telling[j] = association(gaps[:, j], self._labels) > beyond_chance
        return telling

    def binned(self, soft: bool) -> Family:
        n, d = self.x.shape
        if soft:
            well_filled = (2 * n / self.n_classes) ** 0.25  # a class has √n rows in each cell
            affordable = self.boosted_cells**0.5 / d
            bins = np.clip(min(well_filled, affordable), _FEWEST_BINS, _MOST_SOFT_BINS)
        else:
            bins = np.clip(np.cbrt(n), _FEWEST_BINS, _MOST_BINS)
        most = np.where(self._coded, MOST_LEVELS, int(bins))
        return BinnedFamily(self.x, self.sample, self.categorical, most, soft)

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
        few = self._distinct <= min(_MOST_BINS, len(self.sample) // 2)
        names = ["soft_bins"] if boosted else []
        if not boosted or few[self._measured].mean() > 0.5:
            names.insert(0 if numeric == "bins" else 1, "bins")
        if numeric == "auto" and not unordered and not self.telling_gaps.any():
            continuous = few.mean() < 0.5 and not self._coded.any()
            likeliest = continuous and not boosted and not np.isnan(self.sample).any()
            names.insert(0 if likeliest else 1, "gaussian")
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
        return self._whole("soft_bins").encode(self.sample)

    def _ranking(self, shown: np.ndarray) -> np.ndarray:
        """Columns by how much the classes differ in them, alone or with their best partner."""
        family = self._whole("soft_bins")
        classes = class_rows(self._labels[shown])
        rows = self._soft_sample[shown]

        # Alone: Pearson's χ² of the levels against the classes.
        counts = np.stack([family.counts(rows[own]) for own in classes])
        expected = np.outer([len(own) / len(rows) for own in classes], counts.sum(axis=0))
        pearson = ((counts - expected) ** 2 / (expected + 1e-9)).sum(axis=0)
        score = np.bincount(family.owner, pearson) / np.sqrt(np.maximum(family.sizes - 1, 1))

        # With a partner: how far each class's correlation is from the pooled one.
        top = np.argsort(-score, kind="stable")[:_MOST_PARTNERS]
        z = GaussianFamily(rows[:, top]).features(rows[:, top], np.float32)
        pooled = z.T @ z / len(z)
        spread = np.zeros_like(pooled)
        for own in sorted(classes, key=len)[-_MOST_COMPARED:]:
            spread += len(own) * (z[own].T @ z[own] / len(own) - pooled) ** 2
        score[top] += (spread / (1 + pooled**2)).max(axis=1)
        return np.argsort(-score, kind="stable")


FAMILIES: dict[str, Callable[[Profile], Family]] = {
    "gaussian": lambda profile: GaussianFamily(profile.sample),
    "bins": partial(Profile.binned, soft=False),
    "soft_bins": partial(Profile.binned, soft=True),
}


def _is_unordered(column: np.ndarray, y: np.ndarray) -> bool:
    """Whether the values clearly tell of the class, and bins would lose much of that."""
    known = ~np.isnan(column)
    values, ranks = mid_ranks(column)
    value = np.searchsorted(values, column[known])
    labels = y[known]
    bins = np.floor(ranks * np.clip(len(values) // 2, _MOST_SOFT_BINS, _MOST_BINS))
    beyond_chance = 10 * np.sqrt(len(values) * len(np.unique(labels)))  # seven standard deviations
    beyond_bins = 1.6 * association(bins[value], labels)  # bins keep far more of a smooth trend
    return bool(association(value, labels) > max(beyond_chance, beyond_bins))


def association(levels: np.ndarray, y: np.ndarray, weight: float = 1) -> float:
    """The G statistic of levels against classes, less its degrees of freedom: about 0 by chance.

    Each row counts as `weight` independent ones.
    """
    level, label = (np.unique(part, return_inverse=True)[1] for part in (levels, y))
    table = np.zeros((level.max() + 1, label.max() + 1))
    np.add.at(table, (level, label), weight)
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    seen = table > 0
    return 2 * table[seen] @ np.log(table[seen] / expected[seen]) - level.max() * label.max()


def balanced_sample(y: np.ndarray, most: int) -> np.ndarray:
    """About `most` row numbers, in order. Only the largest classes lose rows."""
    if len(y) <= most:
        return np.arange(len(y))
    sizes = np.sort(np.bincount(y))
    left_over = most - (sizes.cumsum() - sizes)  # once all smaller classes are taken whole
    sharing = np.arange(len(sizes), 0, -1)
    cap = max(int((left_over / sharing).max()), 1)
    rng = np.random.default_rng(0)
    picks = [rng.choice(own, min(len(own), cap), replace=False) for own in class_rows(y)]
    return np.sort(np.concatenate(picks))
