"""Turning scores into probabilities that come true as often as they say."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lrcore.helpers.checks import check_labels, check_scores

_MOST_SCORES = 1_000_000  # plenty for so few numbers


class Calibration(NamedTuple):
    """Log probabilities are `scale` × scores + `offsets`, up to a constant a row."""

    scale: float
    offsets: np.ndarray

    def log_probabilities(self, scores: ArrayLike) -> np.ndarray:
        """n × N, for n × N scores like those that it was fitted to."""
        return log_softmax(self.scale * log_softmax(check_scores(scores)) + self.offsets)

    def probabilities(self, scores: ArrayLike) -> np.ndarray:
        return np.exp(self.log_probabilities(scores))


def calibrate(
    scores: ArrayLike,
    labels: ArrayLike,
    weights: ArrayLike | None = None,
    priors: ArrayLike | None = None,
    offsets: bool = False,
) -> Calibration:
    """Fit the factor that makes held-out scores into probabilities.

    Parameters
    ----------
    scores
        n × N, each row from a model that did not learn from it; −inf rules a class out.
    labels
        Each row's class number. Rows labelled −1 are left out.
    weights
        How much each row counts.
    priors
        Those that the scores include, which are then left unscaled.
    offsets
        Also fit an offset a class, for a model that assumed other class shares. With neither this
        nor `priors`, each row keeps its order of classes.

    >>> scores = np.tile([9.0, 0.0], (1000, 1))  # all but sure, and right three times in four
    >>> calibrate(scores, np.arange(1000) % 4 == 0).probabilities(scores[:1]).round(2)
    array([[0.75, 0.25]])
    """
    table = check_scores(scores)
    size, known = table.shape[1], check_labels(labels, *table.shape)
    rows = np.flatnonzero(known >= 0)
    if not len(rows):
        raise ValueError("calibration needs some labelled rows")
    if len(rows) * size > _MOST_SCORES:
        rows = np.random.default_rng(0).choice(rows, _MOST_SCORES // size, replace=False)
    counts = np.ones(len(rows)) if weights is None else np.asarray(weights, dtype=float)[rows]
    counts = counts * counts.sum() / (counts @ counts)  # they add up to the effective rows
    log_priors = np.zeros(size) if priors is None else np.log(priors)
    evidence, known = log_softmax(table[rows] - log_priors).T.copy(), known[rows]
    evidence -= evidence.max(axis=0)
    # Laplace's rule adds one error to any record. Few rows flatter a chosen model, and get two.
    errors = 1 + min(40 / counts.sum(), 1)
    doubt = errors / (counts.sum() + 2 * errors)

    def fitted(log_scale: float) -> tuple[float, float, np.ndarray]:
        odds = np.exp(np.exp(log_scale) * evidence + log_priors[:, None])
        lift = np.ones(size)
        for _ in range(30 * offsets):  # each class's expected rows move to its count, plus three
            expected = odds @ (counts / (lift @ odds))
            lift = (np.bincount(known, counts, size) + 3) / (expected + 3)
            lift /= np.exp(np.log(lift).mean())
        own = lift[known] * odds[known, np.arange(len(known))] / (lift @ odds)
        own = own.clip(3e-3, 1 - 1e-6)  # a few wild rows must not flatten all the others
        return -counts @ ((1 - doubt) * np.log(own) + doubt * np.log1p(-own)), log_scale, lift

    log_scale = 0.0
    for steps in (2.0 * np.arange(-7, 5), np.linspace(-1.5, 1.5, 7), np.linspace(-0.24, 0.24, 9)):
        nearest_first = log_scale + steps[np.argsort(np.abs(steps))]
        _, log_scale, lift = min(map(fitted, nearest_first), key=lambda fit: fit[0])
    scale = float(np.exp(log_scale))
    return Calibration(scale, (1 - scale) * log_priors + np.log(lift))


def log_softmax(scores: np.ndarray) -> np.ndarray:
    """Each row less the log of the sum of its exponentials. A row of −inf is a tie."""
    logs = scores.clip(min=-1e290)
    logs -= logs.max(axis=1, keepdims=True)
    return logs - np.log(np.exp(logs).sum(axis=1, keepdims=True))
