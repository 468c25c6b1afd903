"""Our own method, beyond the paper: a Gaussian mixture of each group's rows of scores.

In group g, the rows of class c lie about μ_c + b_g + u_gc, and any class shares are as likely.
The spreads of the shift b and of the class's own departure u are fitted to all groups at once
(empirical Bayes), so they vanish where many groups agree. Nothing here sees a label.
"""

from collections.abc import Iterator
from math import ceil
from typing import NamedTuple

import numpy as np

from lrcore.helpers.batches import Progress, blocks, split_rows
from lrcore.helpers.probabilities import softmax

SQUASH = 3  # gaps level off at this many times their median
STEPS = 6  # of EM; more change next to nothing
EVEN_STEPS = 2  # the first of them, in which a fit from even counts keeps its counts even
SINKHORN_STEPS = 20
RARITY_STEPS = 8  # in which the class shares may be divided out
MAX_AXES = 64  # the mixture lives in the leading principal axes of the scores
MAX_ROWS = 20_000  # a larger group is fitted in random pieces
MAX_SAMPLE = 1_000_000  # scores that set the usual gap
RIDGE = 0.05  # added to a covariance, as a share of its mean variance
POOL_ROWS = 2  # the pooled covariance weighs in a group's own as this many rows an axis
SHARPNESS = 5  # of the first assignment
OWN_WEIGHT = 3  # the weight of a row's own scores, less its group's shift, beside the mixture
MEAN_WEIGHT = 0.1  # added to μ + b for each row of a class, lest an absent class split another
MAX_DEPARTURE = 2.7  # times the Σ u² of the fit from plain
LEAST_VARIANCE = 5  # over the classes: added to a row's, so that a flat row is not blown up


class Pool(NamedTuple):
    """What all groups together say. A weight is the rows' variance over that of a term."""

    axes: np.ndarray  # N × d
    means: np.ndarray  # μ, N × N
    cov: np.ndarray  # d × d
    shift_weight: float
    class_weight: float


def standardise(scores: np.ndarray) -> np.ndarray:
    """Centred rows with unit spread overall, in which no far-off class can dominate.

    Each gap to a row's best score is squashed by tanh. −inf counts as a very large finite gap.
    """
    with np.errstate(invalid="ignore", over="ignore"):
        x = scores - scores.max(axis=1, keepdims=True)
        some = x[:: max(x.size // MAX_SAMPLE, 1)]
        some = some[np.isfinite(some) & (some < 0)]
        lowest, median = np.quantile(some, [0.001, 0.5], method="lower") if some.size else (-1, -1)
        np.fmax(x, lowest, out=x)
        x /= -median
        x = np.tanh(x.astype(np.float32) / SQUASH)
    x -= x.mean(axis=1, keepdims=True)
    return x / (x.std() or 1)


def remove_shift(x: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Standardised scores less b, as told by the other rows of each row's group.

    The shift is measured from each row's class mean, so uneven class counts do not mimic one.
    """
    sizes = np.bincount(groups).astype(x.dtype)[:, None]
    others = sizes[groups] - 1
    result = x
    for _ in range(STEPS if others.any() else 0):
        guess = result.argmax(axis=1)
        residual = x - means_by(result, guess)[guess]
        shared = (sizes * means_by(residual, groups))[groups]
        shared -= residual
        between = float(np.vdot(shared, residual) / others.sum())
        if between <= 0:
            break
        within = max(float(np.vdot(residual, residual)) / len(x) - between, between / len(x))
        shared /= others + within / between
        result = np.subtract(x, shared, out=shared)
    return result


def cluster(scores: np.ndarray, groups: np.ndarray, progress: Progress = None) -> np.ndarray:
    """Log posteriors, n × N and up to a constant a row, for groups numbered from 0."""
    x = standardise(scores)
    classes = scores.shape[1]
    guess = remove_shift(x, groups).argmax(axis=1)
    x /= (
        x.var(axis=1, keepdims=True) + LEAST_VARIANCE / classes
    ) ** 0.25  # evens out the rows' noise
    pool = _pool(x, guess, groups)
    logs = np.empty_like(x)
    done = 0
    for rows in _batches(groups, classes):
        logs[rows] = _better_fit(x[rows], pool)
        done += rows.size
        if progress:
            progress(done / len(x))
    return _keep_rare_classes(rule_out(logs, scores), scores.argmax(axis=1))


def rule_out(logs: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """`logs`, with −inf again where `scores` had it, but for rows that had nothing else."""
    impossible = np.isneginf(scores)
    return np.where(impossible & ~impossible.all(axis=1, keepdims=True), -np.inf, logs)


def _keep_rare_classes(logs: np.ndarray, plain: np.ndarray) -> np.ndarray:
    """Divide the overall class shares out, until rare classes are named as often as by plain."""
    rarity = -np.log(softmax(logs).sum(axis=0) + 1)
    rarity -= rarity.mean()
    for _ in range(RARITY_STEPS):
        if rarity[logs.argmax(axis=1)].sum() >= rarity[plain].sum():
            break
        logs += rarity / RARITY_STEPS
    return logs


def _pool(x: np.ndarray, guess: np.ndarray, groups: np.ndarray) -> Pool:
    """An analysis of variance by group and guessed class."""
    classes = x.shape[1]
    shifts = means_by(x - means_by(x, guess)[guess], groups)
    whole = means_by(x - shifts[groups], guess, classes)
    axes = np.linalg.eigh(x.T @ x)[1][:, -MAX_AXES:]
    points, means = x @ axes, whole @ axes
    cells, cell_of, sizes = np.unique(
        groups * classes + guess, return_inverse=True, return_counts=True
    )
    centres = means_by(points, cell_of)
    within = points - centres[cell_of]
    cov = within.T @ within / max(len(x) - len(cells), 1)
    precision = _precision(cov)

    # The pool is partly the group's own guess, which must not confirm itself: widen by that part.
    own = float(np.square(np.bincount(groups) / len(x)).sum())

    def weight(terms: np.ndarray, counts: np.ndarray, freedom: int) -> float:
        excess = counts @ np.vecdot(terms @ precision, terms) - freedom * np.vdot(precision, cov)
        return 1 / (max(float(excess) / points.size, 0) + own)

    shifts = means_by(points - means[guess], groups)
    departures = centres - means[cells % classes] - shifts[cells // classes]
    return Pool(
        axes,
        whole,
        cov,
        weight(shifts, np.bincount(groups), len(shifts) - 1),
        weight(departures, sizes, len(cells) - len(shifts) - classes + 1),
    )


def _better_fit(x: np.ndarray, pool: Pool) -> np.ndarray:
    """EM from the plain classes, or from even counts, which also finds a class that plain lost.

    The second is kept where its counts stay even once set free (within two standard deviations of
    Pearson's statistic) and its class means do not depart far more, as a split class's do.
    """
    rows, classes = x.shape[1:]
    logs, departure = _fit(x, pool, even=False)
    if rows >= 2 * classes:
        other, other_departure = _fit(x, pool, even=True)
        pearson = softmax(other).sum(axis=1).var(axis=1) * classes**2 / rows
        even = pearson < classes - 1 + 2 * np.sqrt(2 * (classes - 1))
        better = even & (other_departure < MAX_DEPARTURE * departure)
        logs[better] = other[better]
    return logs


def _fit(x: np.ndarray, pool: Pool, even: bool) -> tuple[np.ndarray, np.ndarray]:
    """EM on groups × rows × axes: the log posteriors, and each group's sum of u² over its rows.

    A row is left out of the class means and counts that it is judged by.
    """
    points, expected = x @ pool.axes, pool.means @ pool.axes
    _, rows, classes = x.shape
    axes = len(pool.cov)
    precision = _precision(pool.cov)
    logs = SHARPNESS * x
    prior = pool.class_weight + (0 if even else MEAN_WEIGHT * rows / classes)
    pooled = POOL_ROWS * axes
    for step in range(STEPS):
        shares = _even_out(softmax(logs)) if even and step < EVEN_STEPS else softmax(logs)
        counts = shares.sum(axis=1)[..., None]
        sums = shares.mT @ points
        centres = sums / counts
        if 4 * rows > axes:  # Fewer would hardly move the pooled covariance.
            freedom = rows - np.minimum(counts, 1).sum(axis=1, keepdims=True)
            scatter = points.mT @ points - sums.mT @ centres
            precision = _precision((scatter + pooled * pool.cov) / (freedom + pooled))

        pull = prior / (counts + prior)  # of each class's mean towards μ + b
        shift = (shares @ pull).mT @ x - (counts * pull).mT @ pool.means
        shift /= (counts * pull).sum(axis=1, keepdims=True) + pool.shift_weight
        departures = centres - expected - shift @ pool.axes
        means = centres - pull * departures

        scaled = points @ precision
        lengths = np.vecdot(means @ precision, means)[:, None]
        for part in blocks(rows, counts.size):
            distance = lengths - 2 * scaled[:, part] @ means.mT
            distance += np.vecdot(scaled[:, part], points[:, part])[..., None]
            others = np.maximum(counts.mT - shares[:, part], 0)
            rest = others + prior
            # Without the row, the gap to the mean grows by weight/rest, the variance by 1 + 1/rest.
            distance *= (counts.mT + prior) ** 2 / (2 * rest * (rest + 1))
            logs[:, part] = np.log1p(others) - distance
        logs += OWN_WEIGHT * classes / axes * (x - shift)  # the more, the less the axes hold
    return logs, np.vecdot(counts * departures @ precision, departures).sum(axis=1)


def _even_out(shares: np.ndarray) -> np.ndarray:
    """Sinkhorn's scaling: weigh the classes until each holds as many rows as the next."""
    weights = np.ones_like(shares[:, :1])
    for _ in range(SINKHORN_STEPS):
        weights = 1 / ((1 / (shares @ weights.mT)).mT @ shares)
        weights /= weights.max(axis=2, keepdims=True)
    shares = shares * weights
    return shares / shares.sum(axis=2, keepdims=True)


def _precision(cov: np.ndarray) -> np.ndarray:
    ridge = RIDGE * np.linalg.diagonal(cov).mean(axis=-1)[..., None, None] + 1e-4
    return np.linalg.inv(cov + ridge * np.eye(cov.shape[-1], dtype=cov.dtype))


def _batches(groups: np.ndarray, classes: int) -> Iterator[np.ndarray]:
    """Row indices, groups × rows, for a few groups of one size at a time."""
    order = np.random.default_rng(0).permutation(len(groups))
    order = order[np.argsort(groups[order], kind="stable")]
    sizes = np.bincount(groups)
    starts = sizes.cumsum() - sizes
    for size, members in split_rows(sizes):
        for part in blocks(len(members), max(size, min(classes, MAX_AXES)) * classes):
            rows = order[starts[members[part], None] + np.arange(size)]
            yield from np.array_split(rows, ceil(size / MAX_ROWS), axis=1)


def means_by(values: np.ndarray, keys: np.ndarray, count: int = 0) -> np.ndarray:
    """The mean row of each key from 0 up, `count` of them at least; zeros for an unused key."""
    sizes = np.bincount(keys, minlength=count)
    width = values.shape[1]
    totals = np.zeros((len(sizes), width))
    for part in blocks(*values.shape):
        cells = keys[part, None] * width + np.arange(width)
        np.add.at(totals.ravel(), cells.ravel(), values[part].astype(float).ravel())
    return (totals / sizes.clip(min=1)[:, None]).astype(values.dtype)
