"""Do unlabelled rows resemble those on which a gain was shown? No check reads a label's value."""

import numpy as np
from scipy.special import ndtri

from lrcore.rescorers import RESCORERS, Problem

# To be adapted, a group needs this many rows a class, but no less or more than these shares of
# the median labelled group: with fewer, its mix of classes cannot be told.
ROWS_A_CLASS, SIZE_SHARES = 5, np.array([0.25, 0.75])
MAX_SKEW = 1 / 6  # of the skew that a group of one class would show on average
DRIFT_LEVEL, MIN_DRIFT = 0.05, 0.05  # a p-value, and standard deviations too few to matter


def familiar(problem: Problem, method: str, predictions: np.ndarray) -> np.ndarray:
    """The rows whose group resembles the labelled ones in size and in its mix of classes.

    The labelled and the unlabelled rows of one group are judged apart.
    """
    sizes = np.bincount(problem.groups)
    classes, limits = (
        problem.scores.shape[1],
        SIZE_SHARES * np.median(sizes[problem.labelled_groups]),
    )
    large = sizes[problem.groups] >= np.clip(ROWS_A_CLASS * classes, *limits)
    hidden = RESCORERS[method].hides_skew
    guess = problem.unbiased.argmax(axis=1) if hidden else predictions
    parts = 2 * problem.groups + problem.known
    mix = np.bincount(guess[problem.known], minlength=classes) / problem.known.sum()
    skew, slack = _skew(guess, parts, mix), MAX_SKEW * (1 - mix @ mix)
    least, usual = np.quantile(skew[2 * problem.labelled_groups + 1], [0, 0.5])
    familiar = large & ((least - slack <= skew) & (skew <= usual + slack))[parts]
    unchecked = large & ~problem.known
    if 2 * familiar[unchecked].sum() < unchecked.sum():  # The few that pass may do so by luck.
        familiar[unchecked] = False
    return familiar


def _skew(guess: np.ndarray, parts: np.ndarray, mix: np.ndarray) -> np.ndarray:
    """The total variation between each part's classes and `mix`, less what sampling explains."""
    sizes = np.bincount(parts)
    cells, counts = np.unique(parts * len(mix) + guess, return_counts=True)
    part, column = np.divmod(cells, len(mix))
    distance = np.bincount(part, np.maximum(counts / sizes[part] - mix[column], 0))
    distinct, which = np.unique(sizes.clip(min=1), return_inverse=True)
    chance = np.minimum(np.sqrt(mix * (1 - mix) / (2 * np.pi * distinct[:, None])), mix)
    return distance - chance.sum(axis=1)[which]


def one_population(problem: Problem) -> bool:
    """Whether no column's mean differs beyond chance between labelled and unlabelled rows.

    Otherwise offsets may learn a bias, such as a speaker's, that only the labelled rows have.
    """
    x, known = problem.standard, problem.known
    if known.all():
        return True
    gap = np.abs(x[known].mean(axis=0, dtype=float) - x[~known].mean(axis=0, dtype=float))
    chance = -ndtri(DRIFT_LEVEL / x.shape[1] / 2) * np.sqrt(1 / known.sum() + 1 / (~known).sum())
    return bool((gap <= max(chance, MIN_DRIFT) * x.std(axis=0)).all())
