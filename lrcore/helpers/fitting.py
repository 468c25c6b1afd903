"""What every fit to held-out rows needs: folds, and a search for one factor."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import ArrayLike

from lrcore.helpers.batches import split_rows

FOLDS = 5


def deal(labels: np.ndarray, count: int = FOLDS, seed: int = 0) -> np.ndarray:
    """Each row's fold. The rows of each class are shuffled, and dealt in turn like cards."""
    rng = np.random.default_rng(seed)
    order = np.concatenate([rng.permutation(own) for _, own in split_rows(labels)])
    return order.argsort() % count


def held_by_fold(folds: np.ndarray) -> np.ndarray:
    """folds × rows: the rows that each fold holds out."""
    return folds == np.unique(folds)[:, None]


def best_scale(losses: Callable[[np.ndarray], ArrayLike], passes: Iterable[np.ndarray]) -> float:
    """The factor of least loss. Each pass tries steps in its log, from the best so far.

    Of equal losses, the shortest step wins.
    """
    scale = 1.0
    for steps in passes:
        tries = scale * np.exp(sorted(steps.tolist(), key=abs))
        scale = float(tries[np.argmin(losses(tries))])
    return scale
