"""Score tables with a known truth, and the best that could be done with them."""

from typing import NamedTuple

import numpy as np


class Task(NamedTuple):
    scores: np.ndarray
    labels: np.ndarray
    groups: np.ndarray
    ideal: np.ndarray  # the predictions of one who knows each group's class means

    def take(self, rows):
        return Task(*(each[rows] for each in self))


def speakers(seed, groups=9, rows=120, classes=6, shift=1.2, accent=0.0, signal=3.5, shares=None):
    """Unit noise about `signal` on the true class, plus a shift a group and an accent a class.

    `shift` may hold one value a group.
    """
    rng = np.random.default_rng(seed)
    members = np.repeat(np.arange(groups), rows)
    labels = rng.choice(classes, len(members), p=shares)
    means = signal * np.eye(classes) + accent * rng.normal(size=(groups, classes, classes))
    means += np.reshape(shift, (-1, 1, 1)) * rng.normal(size=(groups, 1, classes))
    scores = means[members, labels] + rng.normal(size=(len(members), classes))
    ideal = np.square(scores[:, None] - means[members]).sum(axis=2).argmin(axis=1)
    return Task(scores, labels, members, ideal)


def class_error(predictions, labels):
    return np.mean([np.mean(predictions[labels == each] != each) for each in np.unique(labels)])
