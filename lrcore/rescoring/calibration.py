"""Turning scores into probabilities that come true as often as they say."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lrcore.helpers.checks import check_labels, check_scores, check_weights
from lrcore.helpers.fitting import best_scale
from lrcore.helpers.probabilities import log_softmax

_MOST_SCORES = 1_000_000  # plenty for so few numbers
_SCALE_STEPS = 2.0 * np.arange(-7, 5), np.linspace(-1.5, 1.5, 7), np.linspace(-0.24, 0.24, 9)
_FEW_ROWS = 40  # flatter a chosen model by a whole error
_PROBABLE = 3e-3, 1 - 1e-6  # the range that counts: a few wild rows must not flatten the others
_OFFSET_STEPS = 30
_EXTRA_ROWS = 3  # added to each class's count and to its expected count, to steady its offset


class Calibration(NamedTuple):
    """Log probabilities are `scale` × scores + `offsets`, up to a constant a row."""

    scale: float
    offsets: np.ndarray

    def log_probabilities(self, scores: ArrayLike) -> np.ndarray:
        """n × N, for n × N scores like those that it was fitted to."""
        return log_softmax(self.scale * log_softmax(check_scores(scores)) + self.offsets)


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
    >>> np.exp(calibrate(scores, np.arange(1000) % 4 == 0).log_probabilities(scores[:1])).round(2)
    array([[0.75, 0.25]])
    """
    table = check_scores(scores)
    size = table.shape[1]
    known = check_labels(labels, *table.shape)
    rows = np.flatnonzero(known >= 0)
    if not len(rows):
        raise ValueError("calibration needs some labelled rows")
    if len(rows) * size > _MOST_SCORES:
        rows = np.random.default_rng(0).choice(rows, _MOST_SCORES // size, replace=False)
    known = known[rows]
    counts = check_weights(weights, len(table))[rows]
    counts *= counts.sum() / (counts @ counts)  # they add up to the effective rows
    log_priors = np.zeros(size) if priors is None else np.log(priors)
    evidence = log_softmax(table[rows] - log_priors).T.copy()  # classes × rows
    evidence -= evidence.max(axis=0)
    errors = 1 + min(_FEW_ROWS / counts.sum(), 1)  # Laplace's rule adds one error to any record
    doubt = errors / (counts.sum() + 2 * errors)

    def fitted(scale: float) -> tuple[float, np.ndarray]:
        """The log loss at this scale, and the factor by which each class's odds are lifted."""
        odds = np.exp(scale * evidence + log_priors[:, None])
        lift = np.ones(size)
        for _ in range(_OFFSET_STEPS if offsets else 0):
            expected = odds @ (counts / (lift @ odds))
            lift = (np.bincount(known, counts, size) + _EXTRA_ROWS) / (expected + _EXTRA_ROWS)
            lift /= np.exp(np.log(lift).mean())
        own = lift[known] * odds[known, np.arange(len(known))] / (lift @ odds)
        own = own.clip(*_PROBABLE)
        return -counts @ ((1 - doubt) * np.log(own) + doubt * np.log1p(-own)), lift

    scale = best_scale(lambda scales: [fitted(each)[0] for each in scales], _SCALE_STEPS)
    return Calibration(scale, (1 - scale) * log_priors + np.log(fitted(scale)[1]))
