"""Exact counts of every pair of levels in a discrete table, on packed bits.

`codes` (rows × columns) holds level numbers from 0, and `top` each column's highest. Level 0 is
never counted, as its counts are what the other levels leave over.
"""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np

_MOST_ROWS = 2**16 - 1  # counted at once


def pair_counts(codes: np.ndarray, top: np.ndarray) -> np.ndarray:
    """How many rows hold each pair of levels from 1. The cores share the rows."""
    workers = min(os.cpu_count() or 1, 4, 1 + len(codes) * int(top.sum()) ** 2 // 10**9)
    parts = np.array_split(codes, workers * -(-len(codes) // (workers * _MOST_ROWS)))
    with ThreadPoolExecutor(workers) as pool:
        each = (pool.map if workers > 1 else map)(
            lambda part: _common_bits(_bit_planes(part, top)), parts
        )
        wide = len(codes) > _MOST_ROWS
        counts = next(each).astype(np.int32) if wide else next(each)
        for more in each:
            counts += more
    return counts


def all_pair_counts(codes: np.ndarray, top: np.ndarray) -> np.ndarray:
    """`pair_counts` with level 0 put back: the product of the one-hot rows with themselves."""
    both, bounds = pair_counts(codes, top), np.append(0, top.cumsum())

    def with_zeros(counts: np.ndarray, totals: np.ndarray | int) -> np.ndarray:
        running = np.pad(counts.cumsum(axis=-1, dtype=np.int32), ((0, 0), (1, 0)))
        zeros = totals - np.diff(running[:, bounds])
        return np.insert(counts.astype(np.int32, copy=False), bounds[:-1], zeros, axis=1)

    single = both.diagonal()[None]
    return with_zeros(with_zeros(both, single.T).T, with_zeros(single, len(codes)).T)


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
    """The set bits that each two planes share, by diagonals: they keep the operands contiguous."""
    size, shared = planes.shape[1], np.empty_like(planes)
    counts = np.zeros((size, size), dtype=np.uint16)
    for shift in range(size):
        bits = np.bitwise_and(planes[:, shift:], planes[:, : size - shift], out=shared[:, shift:])
        a, b, c = np.bitwise_count(bits)  # three words' counts add up within a byte
        diagonal = np.einsum("ij->i", a + b + c, dtype=np.uint16)
        for start in (shift, shift * size):
            counts.ravel()[start :: size + 1][: size - shift] = diagonal
    return counts
