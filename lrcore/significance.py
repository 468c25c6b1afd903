"""Is one error rate really lower than another? Intervals and two-sided tests, in NumPy alone."""

from math import erfc, exp, lgamma, log, sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lrcore.helpers.checks import check_groups
from lrcore.helpers.probabilities import LEVEL, wilson_ends

_Z = NormalDist().inv_cdf(1 - LEVEL / 2)
_EXACT_GROUPS = 500  # past this many, a sum over groups is as good as normal


class Rate(NamedTuple):
    """A proportion with its 95% Wilson interval."""

    value: float
    low: float
    high: float

    def __repr__(self) -> str:
        return f"{self.value:.2%} ({self.low:.2%} to {self.high:.2%})"


class Comparison(NamedTuple):
    """Two classifiers on the same rows. `fixed` and `broken` count rows, from before to after.

    The intervals and `p_paired` are over `groups` groups, or over rows if that is 0.
    `p_proportions` is the paper's test, which is always over rows.
    """

    before: Rate
    after: Rate
    fixed: int
    broken: int
    p_proportions: float
    p_paired: float
    groups: int = 0

    def __repr__(self) -> str:
        unit = f"{self.groups:,} groups" if self.groups else "rows"
        return (
            f"error {self.before} before, {self.after} after\n"
            f"{self.fixed:,} fixed, {self.broken:,} broken, p = {self.p_paired:.2g} over {unit}"
        )


def compare(
    wrong_before: ArrayLike, wrong_after: ArrayLike, groups: ArrayLike | None = None
) -> Comparison:
    """Compare two classifiers on the same rows.

    Parameters
    ----------
    wrong_before, wrong_after
        Whether each classifier got each row wrong.
    groups
        Each row's speaker, site or device. A group's rows err together, so with two groups or more
        the evidence is counted in groups: see `sign_flip_test`.

    >>> before, after = [1, 1, 1, 1, 1, 1, 0, 0], [0] * 8
    >>> compare(before, after)
    error 75.00% (40.93% to 92.85%) before, 0.00% (0.00% to 32.44%) after
    6 fixed, 0 broken, p = 0.031 over rows
    >>> compare(before, after, groups=list("aaabbbcc")).p_paired
    0.5
    """
    before, after = np.asarray(wrong_before, dtype=bool), np.asarray(wrong_after, dtype=bool)
    if before.shape != after.shape:
        raise ValueError(f"a paired test needs the same rows, not {before.shape} and {after.shape}")
    fixed = int((before & ~after).sum())
    broken = int((after & ~before).sum())
    p_proportions = proportions_test(int(before.sum()), int(after.sum()), before.size)
    group = several_groups(groups, before.size)
    counts = rate(before, group), rate(after, group), fixed, broken, p_proportions
    if group is None:
        return Comparison(*counts, mcnemar(fixed, broken))
    gains = np.bincount(group, before) - np.bincount(group, after)
    return Comparison(*counts, sign_flip_test(gains), len(gains))


def rate(wrong: ArrayLike, groups: ArrayLike | None = None) -> Rate:
    """The share of rows that are `wrong`, with its interval.

    With two `groups` or more, the interval is that of as many independent rows as would vary as
    much as the groups do.
    """
    rows = np.asarray(wrong, dtype=bool)
    whole = wilson(int(rows.sum()), rows.size)
    group = several_groups(groups, rows.size)
    if group is None:
        return whole
    excess = np.bincount(group, rows - whole.value)
    freedom = len(excess) - 1
    variance = float(excess @ excess) * (1 + 1 / freedom) * (_student(freedom) / _Z) ** 2
    independent = rows.size * whole.value * (1 - whole.value)
    if variance <= independent:
        return whole
    effective = rows.size * independent / variance
    return wilson(whole.value * effective, effective)._replace(value=whole.value)


def wilson(count: float, total: float) -> Rate:
    """`count` out of `total`; with no rows the value is NaN and the interval is all of [0, 1]."""
    if total == 0:
        return Rate(float("nan"), 0.0, 1.0)
    return Rate(count / total, *wilson_ends(count / total, total).tolist())


def proportions_test(first: int, second: int, total: int) -> float:
    """The paper's test of two error counts out of `total`. It takes the samples as independent."""
    if first == second:
        return 1.0
    pooled = (first + second) / (2 * total)
    return erfc(abs(first - second) / (2 * sqrt(total * pooled * (1 - pooled))))


def mcnemar(fixed: int, broken: int) -> float:
    """The exact paired test over rows: only those on which the two differ carry evidence."""
    if abs(fixed - broken) <= 1:
        return 1.0
    n = fixed + broken
    k = min(fixed, broken)
    # The binomial tail, summed from its largest term by the ratio of each term to the next.
    largest = exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) - n * log(2))
    below = np.arange(k, 0, -1)
    return 2 * largest * (1 + float(np.cumprod(below / (n + 1 - below)).sum()))


def sign_flip_test(gains: ArrayLike) -> float:
    """The paired test over groups, from the number of errors that each group lost.

    It is the chance of so large a total if each gain were as likely to have been a loss. With one
    row a group it is McNemar's test. It is at least 2 / 2^groups: under 0.05 takes six groups.
    """
    net = np.asarray(gains, dtype=int)
    sizes = abs(net[net != 0])
    against = (sizes.sum() - abs(net.sum())) // 2  # the total on the losing side
    if len(sizes) > _EXACT_GROUPS:
        excess = max(abs(net.sum()) - 1, 0)
        return erfc(excess / sqrt(2 * np.square(sizes, dtype=float).sum()))
    chances = np.zeros(against + 1)  # of each total of the groups that come out as losses
    chances[0] = 1
    for size in sizes:
        chances[size:] += chances[:-size]
        chances /= 2
    return min(2 * float(chances.sum()), 1.0)


def several_groups(groups: ArrayLike | None, rows: int) -> np.ndarray | None:
    """Each row's group, counted from 0, or None if there are not two: one is as good as none."""
    numbers = check_groups(groups, rows)
    return numbers if numbers.any() else None


def _student(freedom: int) -> float:
    """Student's 97.5% point. With t = √ν tan θ, the density of θ is cos^(ν − 1) θ."""
    edges = np.linspace(0, min(np.pi / 2, 10 / sqrt(freedom)), 2001)  # out to ten deviations
    mass = np.cumsum(np.cos((edges[1:] + edges[:-1]) / 2) ** (freedom - 1))
    return sqrt(freedom) * float(np.tan(np.interp((1 - LEVEL) * mass[-1], mass, edges[1:])))
