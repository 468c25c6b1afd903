"""Is one error rate really lower than another? Intervals and two-sided tests."""

from math import erfc, sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Rate(NamedTuple):
    """A proportion with its 95% Wilson interval."""

    value: float
    low: float
    high: float


class Comparison(NamedTuple):
    """Two classifiers on the same rows. `fixed` and `broken` count rows, from before to after."""

    before: Rate
    after: Rate
    fixed: int
    broken: int
    p_proportions: float
    p_paired: float


def wilson(count: int, total: int) -> Rate:
    """`count` out of `total`; with no rows the value is NaN and the interval is all of [0, 1]."""
    if total == 0:
        return Rate(float("nan"), 0.0, 1.0)
    z = NormalDist().inv_cdf(0.975)
    centre = (count + z * z / 2) / (total + z * z)
    half = z * sqrt(count * (total - count) / total + z * z / 4) / (total + z * z)
    value = count / total
    return Rate(value, min(max(centre - half, 0.0), value), max(min(centre + half, 1.0), value))


def proportions_test(first: int, second: int, total: int) -> float:
    """The paper's test of two error counts out of `total`. It takes the samples as independent."""
    if first == second:
        return 1.0
    pooled = (first + second) / (2 * total)
    return erfc(abs(first - second) / (2 * sqrt(total * pooled * (1 - pooled))))


def mcnemar(fixed: int, broken: int) -> float:
    """The exact paired test: only the rows on which the two differ carry evidence."""
    from scipy.special import bdtr

    if fixed == broken:
        return 1.0
    return min(2 * float(bdtr(min(fixed, broken), fixed + broken, 0.5)), 1.0)


def compare(wrong_before: ArrayLike, wrong_after: ArrayLike) -> Comparison:
    """Compare two classifiers from whether each got each row wrong."""
    before, after = np.asarray(wrong_before, dtype=bool), np.asarray(wrong_after, dtype=bool)
    if before.shape != after.shape:
        raise ValueError(f"a paired test needs the same rows, not {before.shape} and {after.shape}")
    first, second, total = int(before.sum()), int(after.sum()), before.size
    fixed, broken = int((before & ~after).sum()), int((after & ~before).sum())
    return Comparison(
        wilson(first, total),
        wilson(second, total),
        fixed,
        broken,
        proportions_test(first, second, total),
        mcnemar(fixed, broken),
    )
