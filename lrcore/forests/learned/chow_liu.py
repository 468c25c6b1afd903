"""The Chow-Liu tree of one discrete table, from exact counts on packed bits."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from lrcore.forests import trees
from lrcore.forests.learned.counting import pair_counts
from lrcore.forests.path import Edge
from lrcore.helpers.batches import blocks
from lrcore.tables.learning.encoding import as_table, plain_array

_MOST_LEVELS = 10_000  # in all columns together: the time goes with their square
_GROUP_LEVELS = 800  # the memory goes with the square of these


def chow_liu_tree(table: Any) -> list[Edge]:
    """The tree that fits a discrete table best, by falling mutual information. No edge is forced.

    Parameters
    ----------
    table
        An array or a data frame. Every distinct value is a level, and so is a gap. Edges name
        columns by position, and their weights are in nats.

    Examples
    --------
    >>> [edge[:2] for edge in chow_liu_tree([[0, 0, 0], [0, 1, 0], [1, 0, 1], [1, 1, 1]])]
    [(0, 2)]
    """
    codes, top = _codes(as_table(table))
    if top.sum() > _MOST_LEVELS:
        raise ValueError(f"the columns have over {_MOST_LEVELS:,} levels in all: bin them first")
    # An edge of the whole tree is in the tree of any columns that hold both of its ends.
    group = (top.cumsum() - top) // _GROUP_LEVELS
    offers: list[tuple[float, int, int]] = []
    for both in list(combinations(np.unique(group), 2)) or [(0, 0)]:
        some = np.flatnonzero(np.isin(group, both))
        weights = _information(codes if len(some) == len(top) else codes[:, some], top[some])
        s, t, used = trees.kruskal(weights)
        offers += zip(*(a[used].tolist() for a in (-weights[s, t], some[s], some[t])), strict=True)
    labels, tree = np.arange(len(top)), list[Edge]()
    for weight, first, second in sorted(offers):
        if labels[first] != labels[second]:
            labels[labels == labels[second]] = labels[first]
            tree.append(Edge(first, second, -weight, len(tree) + 1))
    return tree


def _information(codes: np.ndarray, top: np.ndarray) -> np.ndarray:
    """The mutual information of each pair of columns, in nats."""
    n, starts = len(codes), top.cumsum() - top

    def by_column(values: np.ndarray) -> np.ndarray:
        return values if len(values) == len(top) else np.add.reduceat(values, starts)

    both = pair_counts(codes, top)
    single = both.diagonal().astype(int)
    c_log_c = np.arange(n + 1) * np.log(np.arange(n + 1).clip(min=1) / n) / n
    one_zero, one_one = np.empty((len(top), len(both)), int), np.empty((len(top), len(both)))
    for part in blocks(len(both), len(both), cells=1 << 20):
        counts = both[:, part].astype(int)
        one_zero[:, part] = single[part] - by_column(counts)
        one_one[:, part] = by_column(c_log_c.take(counts))
    zero = n - by_column(single)
    entropy = -by_column(c_log_c[single]) - c_log_c[zero]
    half = by_column(one_one.T) + c_log_c.take(zero - by_column(one_zero.T))
    half /= 2
    half += by_column(c_log_c.take(one_zero).T) + entropy
    return trees.edge_weights(half + half.T)


def _bytes(table: Any) -> np.ndarray | None:
    """The table as bytes, if it holds only whole numbers from 0 to 255."""
    if (table := plain_array(table)) is None:
        return None
    if table.dtype in (np.uint8, bool):
        return table.astype(np.uint8, copy=False)
    codes = np.empty_like(table, dtype=np.uint8)
    source, target = (table.T, codes.T) if table.flags.f_contiguous else (table, codes)
    for block in blocks(*source.shape):  # checked while it is still in the cache
        part, ones = source[block], target[block].view(bool)
        if np.equal(part, 1, out=ones).tobytes() != (part != 0).tobytes():  # more than 0 and 1
            with np.errstate(invalid="ignore"):
                target[block] = part
            if (target[block] != part).any():
                return None
    return codes


def _codes(table: Any) -> tuple[np.ndarray, np.ndarray]:
    """Level numbers from 0, and each column's highest (at least 1)."""
    if (codes := _bytes(table)) is not None and (highest := codes.max()) < 16:
        top = codes.max(axis=0) if highest > 1 else np.ones(codes.shape[1])
        return codes, np.maximum(top, 1).astype(int)
    columns = (column for _, column in pd.DataFrame(table).items())
    codes = np.array([pd.factorize(column, use_na_sentinel=False)[0] for column in columns]).T
    return codes, np.maximum(codes.max(axis=0), 1)
