"""Ways to adapt a score matrix beyond the paper. Each returns new n × N scores.

`groups` holds one small whole number a row. Only `fit_offsets` sees labels.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse, special

from lrcore.batches import Progress, blocks, split_rows

SQUASH = 3  # gaps level off at this many times their median
STEPS, EVEN_STEPS = 6, 2  # of EM; more change next to nothing
MAX_AXES = 64  # clusters live in the leading principal axes of the scores
MAX_ROWS = 20_000  # a larger group is clustered in random pieces
RIDGE = 0.05  # added to a covariance, as a share of its mean variance
SOFTNESS = 0.1  # of the first assignment, as a share of a row's spread
EVEN_LEVEL = 0.05  # class counts are uneven below this p-value


def standardise(scores: np.ndarray) -> np.ndarray:
    """Centred rows with unit spread overall, in which no far-off class can dominate.

    Each gap to a row's best score is squashed by tanh. −inf counts as a very large finite gap.
    """
    with np.errstate(invalid="ignore", over="ignore"):
        x = scores - scores.max(axis=1, keepdims=True)
        some = x[:: max(x.size // 1_000_000, 1)]
        some = some[np.isfinite(some) & (some < 0)]
        lowest, median = np.quantile(some, [0.001, 0.5], method="lower") if some.size else (-1, -1)
        np.fmax(x, lowest, out=x)
        x /= -median
        x = np.tanh(x.astype(np.float32) / SQUASH)
    x -= x.mean(axis=1, keepdims=True)
    return x / (x.std() or 1)


def remove_bias(x: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Subtract the shift that a group's other rows share, shrunk by empirical Bayes.

    The shift is measured from each row's class mean, so uneven class counts do not mimic one.
    """
    others = (np.bincount(groups)[groups] - 1).astype(x.dtype)[:, None]
    adapted = x
    for _ in range(STEPS if others.any() else 0):
        guess = adapted.argmax(axis=1)
        residual = x - means_by(adapted, guess)[guess]
        shared = _totals(residual, groups)[groups]
        shared -= residual
        between = float(np.vdot(shared, residual) / others.sum())
        if between <= 0:
            break
        within = max(float(np.vdot(residual, residual)) / len(x) - between, between / len(x))
        shared /= others + within / between
        adapted = np.subtract(x, shared, out=shared)
    return adapted


def fit_offsets(x: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """One offset a class, to add to `x`: logistic regression with one shared slope."""
    from scipy.optimize import minimize

    rows, classes = x.shape
    counts, truth = np.bincount(labels, minlength=classes), x[np.arange(rows), labels].sum()

    def loss(theta: np.ndarray) -> tuple[float, np.ndarray]:
        slope, offsets = theta[0], theta[1:]
        logs = special.log_softmax(slope * x + offsets, axis=1)
        p = np.exp(logs)
        value = offsets @ offsets / 2 - logs[np.arange(rows), labels].sum()
        return value, np.append(np.vdot(p, x) - truth, p.sum(axis=0) - counts + offsets)

    start, bounds = np.append(1.0, np.zeros(classes)), [(0.01, None)] + [(None, None)] * classes
    theta = minimize(loss, start, jac=True, bounds=bounds, options={"maxiter": 30}).x
    return theta[1:] / theta[0]


class _Pool(NamedTuple):
    """What all groups together say of the classes."""

    means: np.ndarray  # N × d
    cov: np.ndarray  # d × d


def cluster(x: np.ndarray, groups: np.ndarray, progress: Progress = None) -> np.ndarray:
    """Fit a Gaussian mixture to each group's score rows, and return its log posteriors.

    A group with under two rows a class, or under ten rows, keeps its ranking.
    """
    classes = x.shape[1]
    points, scores = _points(x), x / _spread(x)
    pool = _pool(points, scores.argmax(axis=1), groups, classes)
    result, done = scores / SOFTNESS, 0
    for rows in _batches(groups, classes):
        if rows.shape[1] >= max(2 * classes, 10):
            result[rows] = _fit_batch(points[rows], scores[rows], pool)
        done += rows.size
        if progress:
            progress(done / len(x))
    return result


def second_opinion(x: np.ndarray, guess: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """A linear discriminant of the guessed classes, shared by all groups once they are aligned.

    It doubts a whole cluster that took the wrong name, which the cluster's own fit cannot.
    """
    points = _align(_points(x), guess, groups)
    means = means_by(points, guess, x.shape[1])
    residual = points - means[guess]
    weights = means @ _precision(residual.T @ residual / len(x))
    return points @ weights.T - np.vecdot(weights, means) / 2


def _spread(x: np.ndarray) -> np.ndarray:
    return np.sqrt(x.var(axis=1, keepdims=True) + 1 / x.shape[1])


def _points(x: np.ndarray) -> np.ndarray:
    points = x / np.sqrt(_spread(x))  # evens out the noise of long and short utterances
    if x.shape[1] <= MAX_AXES:
        return points
    leading = (x.shape[1] - MAX_AXES, x.shape[1] - 1)
    return points @ linalg.eigh(points.T @ points, subset_by_index=leading)[1]


def _align(points: np.ndarray, guess: np.ndarray, groups: np.ndarray) -> np.ndarray:
    residual = points - means_by(points, guess)[guess]
    return points - means_by(residual, groups)[groups]


def _precision(cov: np.ndarray) -> np.ndarray:
    ridge = RIDGE * np.linalg.diagonal(cov).mean(axis=-1)[..., None, None] + 1e-4
    return np.linalg.inv(cov + ridge * np.eye(cov.shape[-1], dtype=cov.dtype))


def _pool(points: np.ndarray, guess: np.ndarray, groups: np.ndarray, classes: int) -> _Pool:
    cells = np.unique(groups * classes + guess, return_inverse=True)[1]
    within = points - means_by(points, cells)[cells]
    cov = within.T @ within / max(len(points) - int(cells.max()) - 1, 1)
    return _Pool(means_by(_align(points, guess, groups), guess, classes), cov)


def _fit_batch(points: np.ndarray, scores: np.ndarray, pool: _Pool) -> np.ndarray:
    """Assume even class counts at first. Where they drift once set free, start again without."""
    result = _mixture(points, scores, pool, even_steps=EVEN_STEPS)
    uneven = _evenness(_softmax(result)) < EVEN_LEVEL
    if uneven.any():
        result[uneven] = _mixture(points[uneven], scores[uneven], pool, even_steps=0)
    return result


def _mixture(points: np.ndarray, scores: np.ndarray, pool: _Pool, even_steps: int) -> np.ndarray:
    """EM on groups × rows × axes, with the class counts held even in the first `even_steps`.

    Each class mean is drawn, with the weight of one row, to the pooled mean plus the group's
    shift. A row is left out of the means and class counts that it is judged by.
    """
    rows, axes = points.shape[1:]
    moments, logs = points.mT @ points, scores / SOFTNESS
    for step in range(STEPS):
        shares = _even_out(_softmax(logs)) if step < even_steps else _softmax(logs)
        counts, sums = shares.sum(axis=1)[..., None], shares.mT @ points
        scatter = moments - sums.mT @ (sums / (counts + 1e-6))
        freedom = rows - np.minimum(counts, 1).sum(axis=1, keepdims=True)
        precision = _precision((scatter + axes * pool.cov) / (freedom + axes))

        weight = counts + 1
        shift = ((sums - counts * pool.means) / weight).sum(axis=1, keepdims=True)
        shift /= (counts / weight).sum(axis=1, keepdims=True) + 1
        means = (pool.means + shift + sums) / weight
        scaled, lengths = points @ precision, np.vecdot(means @ precision, means)[:, None]
        for part in blocks(rows, counts.size):
            distance = lengths - 2 * scaled[:, part] @ means.mT
            distance += np.vecdot(scaled[:, part], points[:, part])[..., None]
            rest = np.maximum(weight.mT - shares[:, part], 1)
            # Without the row, the gap to the mean grows by weight/rest, the variance by 1 + 1/rest.
            distance *= weight.mT**2 / (2 * rest * (rest + 1))
            logs[:, part] = scores[:, part] + np.log(rest) - distance
    return logs


def _even_out(shares: np.ndarray) -> np.ndarray:
    """Sinkhorn's scaling: weigh the classes until each holds as many rows as the next."""
    weights = np.ones_like(shares[:, :1])
    for _ in range(20):
        weights = 1 / ((1 / (shares @ weights.mT)).mT @ shares)
        weights /= weights.max(axis=2, keepdims=True)
    shares = shares * weights
    return shares / shares.sum(axis=2, keepdims=True)


def _evenness(shares: np.ndarray) -> np.ndarray:
    """The p-value of each group's class counts, if all classes are equally likely (G-test)."""
    counts = shares.sum(axis=1)
    even = counts.mean(axis=1, keepdims=True)
    statistic = 2 * special.xlogy(counts, counts / even).sum(axis=1)
    return special.chdtrc(counts.shape[1] - 1, statistic.clip(min=0))


def _batches(groups: np.ndarray, classes: int) -> Iterator[np.ndarray]:
    """Row indices, groups × rows, for a few groups of one size at a time."""
    order = np.random.default_rng(0).permutation(len(groups))
    order = order[np.argsort(groups[order], kind="stable")]
    sizes = np.bincount(groups)
    starts = sizes.cumsum() - sizes
    for size, members in split_rows(sizes):
        for part in blocks(len(members) if size else 0, size * classes):
            rows = order[starts[members[part], None] + np.arange(size)]
            yield from np.array_split(rows, -(-size // MAX_ROWS), axis=1)


def _softmax(logs: np.ndarray) -> np.ndarray:
    """Floored, so that no share is zero or slow to multiply."""
    shares = logs - logs.max(axis=-1, keepdims=True)
    np.exp(np.maximum(shares, -30, out=shares), out=shares)
    return np.divide(shares, shares.sum(axis=-1, keepdims=True), out=shares)


def _totals(values: np.ndarray, keys: np.ndarray, count: int = 0) -> np.ndarray:
    ones, columns = np.ones(len(keys), dtype=values.dtype), np.arange(len(keys) + 1)
    shape = max(count, keys.max() + 1), len(keys)
    return sparse.csc_array((ones, keys, columns), shape=shape) @ values


def means_by(values: np.ndarray, keys: np.ndarray, count: int = 0) -> np.ndarray:
    """The mean row of each key from 0 up, `count` of them at least; zeros for an unused key."""
    sizes = np.bincount(keys, minlength=count).clip(min=1).astype(values.dtype)
    return _totals(values, keys, count) / sizes[:, None]
