"""Score tables with a known truth, and the adaptation methods one row at a time."""

import numpy as np


def biased_scores(seed, groups=9, rows=120, classes=6, bias=1.2, signal=3.5):
    """Unit noise, `signal` on the true class, and one random shift a group."""
    rng = np.random.default_rng(seed)
    members = np.repeat(np.arange(groups), rows)
    labels = rng.integers(classes, size=len(members))
    scores = rng.normal(size=(len(members), classes))
    scores += bias * rng.normal(size=(groups, classes))[members]
    scores[np.arange(len(members)), labels] += signal
    return scores, labels, members


def bias_step(x, groups):
    """One step of `remove_bias`, with the variances from every pair of rows in a group."""
    guess = x.argmax(axis=1)
    residual = np.array([row - x[guess == c].mean(axis=0) for row, c in zip(x, guess, strict=True)])
    rows = range(len(x))
    mates = [[j for j in rows if j != i and groups[j] == groups[i]] for i in rows]
    between = np.mean([residual[i] @ residual[j] for i in rows for j in mates[i]])
    within = np.mean([row @ row for row in residual]) - between
    shifts = [residual[m].sum(axis=0) * between / (len(m) * between + within) for m in mates]
    return x - shifts


def mixture_step(points, scores, shares, prior_means, prior_cov, ridge):
    """One step of the mixture for one group, refitting each class mean without each row."""
    (rows, axes), classes = points.shape, range(shares.shape[1])
    counts = shares.sum(axis=0)
    means = np.array([np.average(points, axis=0, weights=shares[:, c]) for c in classes])
    scatter = sum(
        shares[i, c] * np.outer(points[i] - means[c], points[i] - means[c])
        for i in range(rows)
        for c in classes
    )
    cov = (scatter + axes * prior_cov) / (rows - len(classes) + axes)
    cov += (ridge * np.diag(cov).mean() + 1e-4) * np.eye(axes)
    precisions = 1 / (1 + 1 / counts)
    shift = precisions @ (means - prior_means) / (precisions.sum() + 1)
    logs = np.empty_like(shares)
    for i in range(rows):
        for c in classes:
            weights = np.append(np.delete(shares[:, c], i), 1)
            seen = np.vstack([np.delete(points, i, axis=0), prior_means[c] + shift])
            gap = points[i] - np.average(seen, axis=0, weights=weights)
            distance = gap @ np.linalg.solve(cov * (1 + 1 / weights.sum()), gap)
            logs[i, c] = scores[i, c] + np.log(weights.sum()) - distance / 2
    return logs
