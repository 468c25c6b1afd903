"""Do unlabelled rows resemble those on which a gain was shown?"""

import numpy as np
from scipy.special import chdtrc, ndtri

from lrcore.rescoring.adaptation import means_by
from lrcore.rescoring.methods import RESCORERS, Decision, Problem

# To be adapted, a group needs this many rows a class, but no less or more than these shares of
# the median labelled group: with fewer, its mix of classes cannot be told.
ROWS_A_CLASS, SIZE_SHARES = 5, np.array([0.25, 0.75])
MAX_SKEW = 1 / 6  # of the skew that a group of one class would show on average
DRIFT_LEVEL, MIN_DRIFT = 0.05, 0.05  # a p-value, and standard deviations too few to matter
BIAS_LEVEL, MIN_MOVED = 0.01, 5  # a p-value, and the rows that must move for it to be reached


def trusted(problem: Problem, method: str, decision: Decision) -> np.ndarray:
    """The rows to adapt: those of familiar groups that hold labels or show a bias."""
    predictions, pooled = decision.predictions, RESCORERS[method].pooled
    alike = _alike(problem, problem.groups)
    biased = (
        alike if pooled else _moves_one_way(problem, predictions) & ~_blurred(problem, decision)
    )
    if RESCORERS[method].hides_skew and alike[problem.labelled_groups].mean() > 1 / 2:
        biased &= alike  # It was never tried on a group that differs, perhaps in its class mix.
    biased[problem.labelled_groups] = True
    rows = familiar(problem, method, predictions) & biased[problem.groups]
    if pooled and not _gain_carries_over(problem, predictions, rows & ~problem.known):
        return rows & problem.known
    return rows


def familiar(problem: Problem, method: str, predictions: np.ndarray) -> np.ndarray:
    """The rows whose group resembles the labelled ones in size and in its mix of classes.

    The labelled and the unlabelled rows of one group are judged apart.
    """
    sizes = np.bincount(problem.groups)
    classes = problem.scores.shape[1]
    limits = SIZE_SHARES * np.median(sizes[problem.labelled_groups])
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


def one_population(problem: Problem) -> bool:
    """If not, one correction for all rows may remove a bias that only the labelled rows have."""
    return bool(_alike(problem, problem.known.astype(int)).all())


def _alike(problem: Problem, parts: np.ndarray) -> np.ndarray:
    """For each part, whether no column's mean differs beyond chance from the labelled rows'."""
    x, sizes = problem.standard, np.bincount(parts)
    gaps = means_by(x, parts) - means_by(x, problem.known.astype(int))[1]
    error = np.sqrt(1 / problem.known.sum() + 1 / sizes.clip(min=1))
    chance = -ndtri(DRIFT_LEVEL / x.shape[1] / 2) * error
    limits = chance.clip(min=MIN_DRIFT)[:, None] * x.std(axis=0)
    return (np.abs(gaps) <= limits).all(axis=1) | (sizes == 0)


def _gain_carries_over(problem: Problem, predictions: np.ndarray, rows: np.ndarray) -> bool:
    """Whether the gain holds, beyond chance, at the mix of classes in these unlabelled `rows`.

    One correction for all rows helps some classes at the cost of others. Give each row the mean
    gain of its true class; a linear stand-in for that, read from the scores, needs no label.
    """
    known, labels = problem.known, problem.labels[problem.known]
    gain = 1.0 * (predictions[known] == labels) - (problem.plain[known] == labels)
    worth = _average(gain, labels)[labels] - gain.mean()
    if not rows.any() or np.allclose(worth, 0):
        return True
    stand_in = problem.standard @ (worth @ problem.standard[known]).astype(np.float32)
    slope = stand_in[known] @ worth / (worth @ worth)
    drift = stand_in[rows].mean(dtype=float) - stand_in[known].mean(dtype=float)
    error = stand_in.std(dtype=float) * np.sqrt(1 / known.sum() + 1 / rows.sum())
    return bool(slope * gain.mean() + drift > -ndtri(DRIFT_LEVEL) * error)


def _moves_one_way(problem: Problem, predictions: np.ndarray) -> np.ndarray:
    """Removing a bias moves rows from some classes to others; noise moves them both ways.

    A group passes if its net flow is beyond chance, or more than the method's errors could make.
    Groups too small to show either are judged together.
    """
    sizes, classes = np.bincount(problem.groups), problem.scores.shape[1]
    moved = predictions != problem.plain
    ends = problem.groups[moved] * classes + np.stack([predictions[moved], problem.plain[moved]])
    cells, which = np.unique(ends.ravel(), return_inverse=True)
    net = np.bincount(which, np.repeat([1, -1], moved.sum()))
    flow, statistic, freedom = (
        np.bincount(cells // classes, each, len(sizes))
        for each in (np.abs(net) / 2, net**2 / np.bincount(which), None)
    )
    error = np.mean((predictions != problem.labels)[problem.known])
    shown = (flow > error * sizes) | (chdtrc(freedom.clip(min=1), statistic) < BIAS_LEVEL)

    usual = flow[problem.labelled_groups].sum() / sizes[problem.labelled_groups].sum()
    small = usual * sizes < MIN_MOVED
    small[problem.labelled_groups] = False
    shown[small] = flow[small].sum() >= usual * sizes[small].sum() / 2
    return shown


def _blurred(problem: Problem, decision: Decision) -> np.ndarray:
    """Groups that mix several sources: half the usual margin, and no shift behind the changes."""
    usual = np.quantile(decision.margins[problem.known], 0.5, method="lower")
    narrow = _average(decision.margins < usual / 2, problem.groups)
    moved = _average(decision.predictions != problem.plain, problem.groups)
    shifted = _average(problem.unbiased.argmax(axis=1) != problem.plain, problem.groups)
    return (narrow > 1 / 2) & (shifted < moved / 2)


def _skew(guess: np.ndarray, parts: np.ndarray, mix: np.ndarray) -> np.ndarray:
    """The total variation between each part's classes and `mix`, less what sampling explains."""
    sizes = np.bincount(parts)
    cells, counts = np.unique(parts * len(mix) + guess, return_counts=True)
    part, column = np.divmod(cells, len(mix))
    distance = np.bincount(part, np.maximum(counts / sizes[part] - mix[column], 0))
    distinct, which = np.unique(sizes.clip(min=1), return_inverse=True)
    chance = np.minimum(np.sqrt(mix * (1 - mix) / (2 * np.pi * distinct[:, None])), mix)
    return distance - chance.sum(axis=1)[which]


def _average(values: np.ndarray, keys: np.ndarray) -> np.ndarray:
    return means_by(values[:, None].astype(float), keys)[:, 0]
