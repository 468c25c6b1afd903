"""Exact counts of every pair of levels in a discrete table, on packed bits.

`codes` (rows × columns) holds level numbers from 0, and `top` each column's highest. Level 0 is
never counted, as its counts are what the other levels leave over.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from math import ceil

import numpy as np

_MOST_ROWS = 2**16 - 1  # counted at once, so that a count fits 16 bits
_MOST_WORKERS = 4
_WORK_A_WORKER = 10**9  # rows × pairs of levels that repay another thread
_THIRDS = 3  # of the rows: the set bits of three 64-bit words add up within a byte


def pair_counts(codes: np.ndarray, top: np.ndarray) -> np.ndarray:
    """How many rows hold each pair of levels from 1. The cores share the rows."""
    work = len(codes) * int(top.sum()) ** 2
    workers = min(os.cpu_count() or 1, _MOST_WORKERS, 1 + work // _WORK_A_WORKER)
    parts = np.array_split(codes, workers * ceil(len(codes) / (workers * _MOST_ROWS)))
    with ThreadPoolExecutor(workers) as pool:
        apply = pool.map if workers > 1 else map  # a browser has no threads
        each = apply(lambda part: _common_bits(_bit_planes(part, top)), parts)
        counts = next(each).astype(np.int32) if len(codes) > _MOST_ROWS else next(each)
        for more in each:
            counts += more
    return counts


def all_pair_counts(codes: np.ndarray, top: np.ndarray) -> np.ndarray:
    """`pair_counts` with level 0 put back: the product of the one-hot rows with themselves."""
    both = pair_counts(codes, top)
    bounds = np.append(0, top.cumsum())

    def with_zeros(counts: np.ndarray, totals: np.ndarray | int) -> np.ndarray:
        running = np.pad(counts.cumsum(axis=-1, dtype=np.int32), ((0, 0), (1, 0)))
        zeros = totals - np.diff(running[:, bounds])
        return np.insert(counts.astype(np.int32, copy=False), bounds[:-1], zeros, axis=1)

    single = both.diagonal()[None]
    return with_zeros(with_zeros(both, single.T).T, with_zeros(single, len(codes)).T)


def _bit_planes(codes: np.ndarray, top: np.ndarray) -> np.ndarray:
    """For each column and level from 1, a bit a row: 3 thirds × planes × 64-bit words."""
    third = 8 * ceil(len(codes) / (64 * _THIRDS))  # bytes, in whole words
    size = _THIRDS * third
    binary = top.max() == 1 and codes.dtype == np.uint8
    starts = top.cumsum() - top
    planes = np.zeros((_THIRDS, top.sum(), third), dtype=np.uint8)
    for level in range(1, top.max() + 1):
        have = top >= level
        part = codes if have.all() else codes[:, have]
        packed = np.zeros((size, have.sum()), dtype=np.uint8)
        for start in range(0, len(codes), size):  # np.packbits is slow down the rows
            rows = part[start : start + size]
            packed += packed  # shifts each byte by a bit
            packed[: len(rows)] += rows if binary else (rows == level).view(np.uint8)
        planes[:, starts[have] + level - 1] = packed.reshape(_THIRDS, third, -1).mT
    return planes.view(np.uint64)


def _common_bits(planes: np.ndarray) -> np.ndarray:
    """The set bits that each two planes share, by diagonals: they keep the operands contiguous."""
    size = planes.shape[1]
    shared = np.empty_like(planes)
    counts = np.zeros((size, size), dtype=np.uint16)
    for shift in range(size):
        bits = np.bitwise_and(planes[:, shift:], planes[:, : size - shift], out=shared[:, shift:])
        a, b, c = np.bitwise_count(bits)
        diagonal = np.einsum("ij->i", a + b + c, dtype=np.uint16)
        for start in (shift, shift * size):  # above the main diagonal, and below
            counts.ravel()[start :: size + 1][: size - shift] = diagonal
    return counts
