"""The Chow-Liu tree of one discrete table, from exact counts on packed bits."""

from typing import Any

import numpy as np
import pandas as pd

from lrcore.batches import blocks
from lrcore.forests import trees
from lrcore.forests.path import Edge
from lrcore.learning.counting import pair_counts
from lrcore.learning.encoding import as_table, plain_array

_MOST_LEVELS = 10_000  # in all columns together: the counts take their square


def chow_liu_tree(table: Any) -> list[Edge]:
    """The edges between column positions, by falling mutual information. None is forced."""
    weights = mutual_information(table)
    s, t, used = trees.kruskal(weights)
    edges = zip(s[used].tolist(), t[used].tolist(), weights[s, t][used].tolist(), strict=True)
    return [Edge(*edge, k) for k, edge in enumerate(edges, start=1)]


def mutual_information(table: Any) -> np.ndarray:
    """d × d, in nats, with a zero diagonal. Every distinct value is a level, and so is a gap."""
    codes, top = _codes(as_table(table))
    n, starts = len(codes), top.cumsum() - top
    if top.sum() > _MOST_LEVELS:
        raise ValueError(f"the columns have over {_MOST_LEVELS:,} levels in all: bin them first")

    def by_column(values: np.ndarray) -> np.ndarray:
        return values if len(values) == len(top) else np.add.reduceat(values, starts)

    both = pair_counts(codes, top)
    single = both.diagonal()
    one_zero = single - by_column(both)
    zero = n - by_column(single)
    both_zero = zero - by_column(one_zero.T)
    c_log_c = np.arange(n + 1) * np.log(np.arange(n + 1).clip(min=1) / n) / n
    entropy = -by_column(c_log_c[single]) - c_log_c[zero]
    half = by_column(by_column(c_log_c.take(both)).T) + c_log_c.take(both_zero)
    half /= 2
    half += by_column(c_log_c.take(one_zero).T) + entropy
    information = trees.edge_weights(half + half.T)
    np.fill_diagonal(information, 0)
    return information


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
