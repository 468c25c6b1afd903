"""The Chow-Liu tree of one discrete table, from exact counts on packed bits."""

from itertools import combinations

import numpy as np

from lrcore.forests import trees
from lrcore.forests.learned.counting import pair_counts
from lrcore.forests.path import Edge
from lrcore.helpers.batches import blocks

_MOST_LEVELS = 10_000  # in all columns together: the time goes with their square
_GROUP_LEVELS = 800  # the memory goes with the square of these


def tree_of_levels(codes: np.ndarray) -> list[Edge]:
    """The edges by falling mutual information, for rows × columns of level numbers from 0."""
    binary = codes.max() <= 1  # far quicker to find than each column's highest
    top = np.ones(codes.shape[1], int) if binary else codes.max(axis=0).clip(min=1).astype(int)
    if top.sum() > _MOST_LEVELS:
        raise ValueError(f"the columns have over {_MOST_LEVELS:,} levels in all: bin them first")

    # An edge of the whole tree is in the tree of any columns that hold both of its ends.
    group = (top.cumsum() - top) // _GROUP_LEVELS
    offers = []
    for both in list(combinations(np.unique(group), 2)) or [(0, 0)]:
        some = np.flatnonzero(np.isin(group, both))
        weights = _information(codes if len(some) == len(top) else codes[:, some], top[some])
        for s, t, used in zip(*trees.kruskal(weights), strict=True):
            if used:
                offers.append((-float(weights[s, t]), int(some[s]), int(some[t])))

    labels = np.arange(len(top))  # columns share one once the tree connects them
    tree: list[Edge] = []
    for negated, s, t in sorted(offers):
        if labels[s] != labels[t]:
            labels[labels == labels[t]] = labels[s]
            tree.append(Edge(s, t, -negated, len(tree) + 1))
    return tree


def _information(codes: np.ndarray, top: np.ndarray) -> np.ndarray:
    """The mutual information of each pair of columns, in nats: H(s) + H(t) + Σ p ln p.

    The sum is over a pair's cells, where both levels are "one" (above 0), one is, or neither is.
    """
    n = len(codes)
    starts = top.cumsum() - top

    def by_column(values: np.ndarray) -> np.ndarray:
        return values if len(values) == len(top) else np.add.reduceat(values, starts)

    possible = np.arange(n + 1)
    p_log_p = possible * np.log(possible.clip(min=1) / n) / n  # of each count
    both = pair_counts(codes, top)
    single = both.diagonal().astype(int)
    zero = n - by_column(single)
    entropy = -by_column(p_log_p[single]) - p_log_p[zero]

    one_zero = np.empty((len(top), len(both)), int)  # counts
    one_one = np.empty((len(top), len(both)))  # sums of p ln p
    for part in blocks(len(both), len(both), cells=1 << 20):
        counts = both[:, part].astype(int)
        one_zero[:, part] = single[part] - by_column(counts)
        one_one[:, part] = by_column(p_log_p.take(counts))
    zero_zero = zero - by_column(one_zero.T)

    half = by_column(one_one.T) + p_log_p.take(zero_zero)
    half /= 2
    half += by_column(p_log_p.take(one_zero).T) + entropy
    return trees.edge_weights(half + half.T)
