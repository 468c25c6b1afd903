"""Folds for cross-validation, made so that a held-out row is as new as the next one will be."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lrcore.helpers.batches import blocks, split_rows

Kind = Literal["rows", "copies", "blocks", "groups"]
_HELD_OUT = {
    "rows": "Rows were held out at random.",
    "copies": "Some rows are copies of others, so each was held out with its copies.",
    "blocks": "Rows resemble their neighbours, as in a log, so they were held out in blocks.",
    "groups": "Each group was held out whole.",
}
_BLOCKS_A_FOLD = 4  # side by side: they are the units of an interval


class Folds(NamedTuple):
    """Each row's fold, and its unit: the group, block or set of copies that is held out whole.

    Units are numbered from 0. They, and not the rows, are what an interval may take as independent.
    """

    numbers: np.ndarray
    units: np.ndarray
    kind: Kind

    @property
    def held(self) -> np.ndarray:
        """folds × rows: the rows that each fold holds out."""
        return self.numbers == np.unique(self.numbers)[:, None]

    @property
    def reason(self) -> str:
        return _HELD_OUT[self.kind]

    def __repr__(self) -> str:
        return f"{len(self.held)} folds of {len(self.numbers):,} rows. {self.reason}"


def assign_folds(
    labels: ArrayLike,
    x: np.ndarray | None = None,
    groups: ArrayLike | None = None,
    count: int = 5,
    seed: int = 0,
    in_order: bool = False,
) -> Folds:
    """Deal the rows to at most `count` folds, class by class.

    Parameters
    ----------
    labels
        Each row's class number.
    x
        The rows as numbers, NaN for gaps. Copies of a row then share a fold.
    groups
        Each row's group number. Groups are held out whole, whatever `x` shows.
    in_order
        The rows are in the order in which they came. If they resemble their neighbours, each fold
        is then one stretch of them.

    >>> assign_folds([0, 1, 0, 1, 0, 1], groups=[7, 7, 8, 8, 9, 9])
    3 folds of 6 rows. Each group was held out whole.
    """
    labels = np.asarray(labels, dtype=int)
    units = np.arange(len(labels)) if x is None or groups is not None else _originals(x, labels)
    _, first, units = np.unique(
        units if groups is None else groups, return_index=True, return_inverse=True
    )
    if groups is not None and len(first) < 2:
        raise ValueError("there is only one group, so no group can be held out")
    if in_order and groups is None and x is not None and _resemble_neighbours(x, labels, first):
        block = _blocks(labels[first], count * _BLOCKS_A_FOLD)[units]
        numbers, units = (
            np.unique(part, return_inverse=True)[1] for part in (block // _BLOCKS_A_FOLD, block)
        )
        return Folds(numbers, units, "blocks")
    rng = np.random.default_rng(seed)
    order = np.concatenate([rng.permutation(own) for _, own in split_rows(labels[first])])
    kind: Kind = "groups" if groups is not None else "copies" if len(first) < len(units) else "rows"
    return Folds((order.argsort() % count)[units], units, kind)


def leaving_every_class(held: np.ndarray, y: np.ndarray) -> np.ndarray:
    """folds × rows: `held`, but a class that one fold would hold out whole stays in training."""
    left = np.array([np.bincount(y, ~rows) for rows in held])
    return held & (left > 0)[:, y]


def _originals(x: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The row that each row is a copy of, or else itself.

    Rows of a few categories recur by chance, and will in new data too: those are no copies.
    """
    keys = np.empty(len(x), dtype=np.uint64)
    mixers = np.random.default_rng(0).integers(1 << 63, size=x.shape[1], dtype=np.uint64) * 2 + 1
    for block in blocks(*x.shape):
        bits = np.where(np.isnan(x[block]), np.inf, np.add(x[block], 0, dtype=float)).view("u8")
        keys[block] = (bits ^ bits >> 32) @ mixers
    _, first, same = np.unique(keys, return_index=True, return_inverse=True)
    originals = first[same]
    if len(first) < len(x):
        for _, own in split_rows(labels):
            expected = np.full(len(own), len(own) - 1.0)  # twins, were the columns independent
            distinct = np.unique(same[own], return_index=True)[1]
            for column in x.T:
                values, value = np.unique(column[own], return_inverse=True)
                measured = len(values) > 20 and (values % 1 > 0).any()  # common only by copying
                counts = np.bincount(value[distinct] if measured else value)
                expected *= (counts[value] - 1) / max(counts.sum() - 1, 1)
                if expected.max() < 0.1:
                    break
            originals[own[expected >= 0.1]] = own[expected >= 0.1]
    return originals


def _resemble_neighbours(x: np.ndarray, labels: np.ndarray, rows: np.ndarray) -> bool:
    """Whether a row is more like the next of its class than like any other of its class.

    Sorting by class therefore has no effect, and a column that the rows are sorted by has no say.
    Where classes come in runs, a neighbour gives the class away, and a slight likeness is enough.
    """
    changes = np.mean(np.diff(labels[rows]) != 0) if len(rows) > 1 else 1.0
    by_chance = 1 - np.sum((np.unique(labels, return_counts=True)[1] / len(labels)) ** 2)
    in_runs = changes < by_chance / 2 and not _sorted_by_class(labels[rows])
    rows = rows[np.argsort(labels[rows], kind="stable")]
    at = np.flatnonzero(np.diff(labels[rows]) == 0)
    at = at[:: len(at) // 2000 + 1]
    if len(at) < 10:
        return False
    pairs, label = rows[[at, at + 1]], labels[rows[at]]
    label = np.unique(label, return_inverse=True)[1]
    correlations = []
    for column in x.T[:: x.shape[1] // 200 + 1]:
        values = column[pairs]
        ranks = np.searchsorted(np.sort(values, axis=None), values).astype(float)
        if len(set(np.sign(ranks[1] - ranks[0])) - {0}) == 2:
            ranks -= (np.bincount(label, ranks.mean(axis=0)) / np.bincount(label))[label]
            correlations.append(2 * ranks[0] @ ranks[1] / (ranks**2).sum())
    chance = 4 / np.sqrt(len(at) * min(max(len(correlations), 1), 2))
    return bool(correlations and np.mean(correlations) > max(0.05 if in_runs else 0.3, chance))


def _sorted_by_class(labels: np.ndarray) -> bool:
    """Whether there are too few runs to give each of five stretches a run of each class."""
    return int(np.count_nonzero(np.diff(labels))) + 1 < 5 * len(np.unique(labels))


def _blocks(labels: np.ndarray, count: int) -> np.ndarray:
    """Equal stretches of the rows; of each class's rows, if the table is sorted by class."""
    block = np.empty(len(labels), dtype=int)
    for _, own in split_rows(labels * _sorted_by_class(labels)):
        block[own] = np.arange(len(own)) * count // len(own)
    return block
