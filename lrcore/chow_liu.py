"""The Chow-Liu tree of one discrete table, from exact counts on packed bits."""

import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd

from lrcore import trees
from lrcore.columns import as_table
from lrcore.forests import Edge

_MOST_LEVELS = 10_000  # in all columns together: the counts take their square
_MOST_ROWS = 2**16 - 1  # counted at once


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

    # Level 0 is never counted: its counts are what the other levels leave over.
    both = _pair_counts(codes, top)
    single = both.diagonal()
    one_zero = single - by_column(both)
    zero = n - by_column(single)
    both_zero = zero - by_column(one_zero.T)
    c_log_c = np.arange(n + 1) * np.log(np.arange(n + 1).clip(min=1) / n) / n
    entropy = -by_column(c_log_c[single]) - c_log_c[zero]
    half = by_column(by_column(c_log_c.take(both)).T) + c_log_c.take(both_zero)
    half /= 2
    half += by_column(c_log_c.take(one_zero).T) + entropy
    information = half + half.T
    information[information < 1e-14] = 0
    np.fill_diagonal(information, 0)
    return information


def _codes(table: Any) -> tuple[np.ndarray, np.ndarray]:
    """Level numbers from 0, and each column's highest (at least 1)."""
    if isinstance(table, np.ndarray):
        with np.errstate(invalid="ignore"):
            codes = table.astype(np.uint8, copy=False)
        highest = codes.max()
        if highest < 16 and (codes is table or (codes == table).all()):
            top = codes.max(axis=0) if highest > 1 else np.ones(codes.shape[1])
            return codes, np.maximum(top, 1).astype(int)
    columns = (column for _, column in pd.DataFrame(table).items())
    codes = np.array([pd.factorize(column, use_na_sentinel=False)[0] for column in columns]).T
    return codes, np.maximum(codes.max(axis=0), 1)


def _pair_counts(codes: np.ndarray, top: np.ndarray) -> np.ndarray:
    """How many rows hold each pair of levels. As in a matrix product, the cores share the rows."""
    workers = min(os.cpu_count() or 1, 4, 1 + len(codes) * int(top.sum()) ** 2 // 10**9)
    parts = np.array_split(codes, workers * -(-len(codes) // (workers * _MOST_ROWS)))
    counts = np.zeros((top.sum(), top.sum()), dtype=np.int32)
    with ThreadPoolExecutor(workers) as pool:
        for upper in pool.map(lambda part: _common_bits(_bit_planes(part, top)), parts):
            counts += upper
    return np.maximum(counts, counts.T)


def _bit_planes(codes: np.ndarray, top: np.ndarray) -> np.ndarray:
    """For each column and level from 1, a bit a row: 3 thirds × planes × 64-bit words."""
    size, binary = -(-len(codes) // 192) * 24, top.max() == 1 and codes.dtype == np.uint8
    planes = np.zeros((3, top.sum(), size // 3), dtype=np.uint8)
    for level in range(1, top.max() + 1):
        have = top >= level
        part = codes if have.all() else codes[:, have]
        packed = np.zeros((size, have.sum()), dtype=np.uint8)
        for start in range(0, len(codes), size):  # np.packbits is slow down the rows
            rows = part[start : start + size]
            packed += packed
            packed[: len(rows)] += rows if binary else (rows == level).view(np.uint8)
        planes[:, (top.cumsum() - top)[have] + level - 1] = packed.reshape(3, size // 3, -1).mT
    return planes.view(np.uint64)


def _common_bits(planes: np.ndarray) -> np.ndarray:
    """The upper triangle of shared set bits, by diagonals: they keep the operands contiguous."""
    size, shared = planes.shape[1], np.empty_like(planes)
    counts = np.zeros((size, size), dtype=np.uint16)
    for shift in range(size):
        bits = np.bitwise_and(planes[:, shift:], planes[:, : size - shift], out=shared[:, shift:])
        a, b, c = np.bitwise_count(bits)  # three words' counts add up within a byte
        diagonal = counts.ravel()[shift :: size + 1]
        diagonal[: size - shift] = np.einsum("ij->i", a + b + c, dtype=np.uint16)
    return counts
