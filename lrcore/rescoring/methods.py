"""The methods that can be asked for by name. To add one, give it a line in RESCORERS."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lrcore.batches import Progress, split_rows
from lrcore.correction import correct_groups
from lrcore.learning.calibration import calibrate
from lrcore.learning.folds import assign_folds
from lrcore.rescoring.mixture import cluster, remove_shift, rule_out, standardise


class Problem(NamedTuple):
    """Checked input: groups are numbered from 0, and −1 is an unknown label."""

    scores: np.ndarray
    labels: np.ndarray
    groups: np.ndarray
    priors: ArrayLike | None


class Decision(NamedTuple):
    scores: np.ndarray
    cycle: np.ndarray | bool = False


def _plain(problem: Problem, _: Progress) -> Decision:
    return Decision(problem.scores.copy())


def _clusters(problem: Problem, progress: Progress) -> Decision:
    return Decision(cluster(problem.scores, problem.groups, progress))


def _bias(problem: Problem, _: Progress) -> Decision:
    x = remove_shift(standardise(problem.scores), problem.groups)
    return Decision(rule_out(x, problem.scores))


def _offsets(problem: Problem, _: Progress) -> Decision:
    """Each fold of the labelled groups, or of a lone group's rows, is served by the other folds."""
    known = problem.labels >= 0
    if not known.any():
        raise ValueError("the method offsets needs labelled rows")
    x = rule_out(standardise(problem.scores), problem.scores)
    groups, folds = problem.groups[known], np.full(len(x), -1)
    several = groups if np.ptp(groups) else None
    folds[known] = assign_folds(np.zeros_like(groups), groups=several).numbers
    result = x.copy()
    for fold, rows in split_rows(folds):
        others = np.where(folds == fold, -1, problem.labels)
        if (others >= 0).any():
            result[rows] = calibrate(x, others, offsets=True).log_probabilities(x[rows])
    return Decision(result)


def _kl(
    problem: Problem, progress: Progress, gate: float = 1, rounds: int = 1, pooled: bool = False
) -> Decision:
    """A tournament gives no scores, so its winner is put ahead by the log odds of its win."""
    scores, groups = problem.scores.copy(), None if pooled else problem.groups
    priors = _implied_priors(scores) if problem.priors is None else problem.priors
    game = correct_groups(scores, groups, gate, rounds, progress=progress, priors=priors)
    sure = game.confidence.clip(0.5 + 1e-9, 1 - 1e-15)
    with np.errstate(invalid="ignore", over="ignore"):
        scores -= scores.max(axis=1, keepdims=True).clip(min=np.finfo(float).min)
    winners = np.arange(len(scores)), game.winners
    scores[winners] = -np.inf
    rival = scores.max(axis=1).clip(min=-1e6)
    scores[winners] = rival + np.log(sure / (1 - sure))
    return Decision(scores, game.cyclic)


def _implied_priors(scores: np.ndarray) -> np.ndarray | None:
    """Log probabilities hold a model's priors, which are the probabilities' means."""
    shares = np.exp(scores.clip(max=1))
    add_up = np.abs(shares.sum(axis=1) - 1) < 0.05  # as far as rounding allows
    return shares.mean(axis=0).clip(min=1e-12) if add_up.all() else None


class Rescorer(NamedTuple):
    summary: str
    run: Callable[[Problem, Progress], Decision]


RESCORERS = {
    "plain": Rescorer("the highest score", _plain),
    "clusters": Rescorer("lrcore's clustering of each group's scores", _clusters),
    "bias": Rescorer("lrcore's removal of each group's shift", _bias),
    "offsets": Rescorer("lrcore's fit of one offset a class", _offsets),
    "kl-pooled": Rescorer("the paper's correction over all rows", partial(_kl, pooled=True)),
    "kl": Rescorer("the paper's correction in each group", _kl),
    "kl-rounds": Rescorer(
        "lrcore's per-group correction (two rounds at twice the gate)",
        partial(_kl, gate=2, rounds=2),
    ),
}
SUMMARIES = {name: rescorer.summary for name, rescorer in RESCORERS.items()}
