"""The methods that can be asked for by name. To add one, give it a line in RESCORERS."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lrcore.correction import correct_groups
from lrcore.helpers.batches import Progress, split_rows
from lrcore.helpers.fitting import deal
from lrcore.rescoring.calibration import calibrate
from lrcore.rescoring.mixture import cluster, remove_shift, rule_out, standardise

_FAR_BEHIND = -1e6  # stands in for the score of a rival that is ruled out
_ROUNDING = 0.05  # by which written probabilities may miss a sum of 1


class Problem(NamedTuple):
    """Checked input: groups are numbered from 0, and −1 is an unknown label."""

    scores: np.ndarray
    labels: np.ndarray
    groups: np.ndarray
    priors: ArrayLike | None


Decision = tuple[np.ndarray, np.ndarray | bool]  # new scores, and the rows that have a cycle


def _clusters(problem: Problem, progress: Progress) -> Decision:
    return cluster(problem.scores, problem.groups, progress), False


def _bias(problem: Problem, _: Progress) -> Decision:
    x = remove_shift(standardise(problem.scores), problem.groups)
    return rule_out(x, problem.scores), False


def _offsets(problem: Problem, _: Progress) -> Decision:
    """Each fold of the labelled groups, or of a lone group's rows, is served by the other folds."""
    known = problem.labels >= 0
    if not known.any():
        raise ValueError("the method offsets needs labelled rows")
    x = rule_out(standardise(problem.scores), problem.scores)
    units = np.unique(problem.groups[known], return_inverse=True)[1]
    units = units if units.any() else np.arange(len(units))
    folds = np.full(len(x), -1)
    folds[known] = deal(np.zeros(units.max() + 1))[units]
    result = x.astype(float)
    for fold, rows in split_rows(folds):
        others = np.where(folds == fold, -1, problem.labels)
        if (others >= 0).any():
            result[rows] = calibrate(x, others, offsets=True).log_probabilities(x[rows])
    return rule_out(result, problem.scores), False


def _kl(
    problem: Problem, progress: Progress, gate: float = 1, rounds: int = 1, pooled: bool = False
) -> Decision:
    """A tournament gives no scores, so its winner is put ahead by the log odds of its win."""
    scores = problem.scores.copy()
    groups = None if pooled else problem.groups
    priors = _implied_priors(scores) if problem.priors is None else problem.priors
    game = correct_groups(scores, groups, gate, rounds, progress=progress, priors=priors)
    sure = game.confidence.clip(0.5 + 1e-9, 1 - 1e-15)  # the winner leads, and by a finite amount
    with np.errstate(invalid="ignore", over="ignore"):
        scores -= scores.max(axis=1, keepdims=True).clip(min=np.finfo(float).min)
    winners = np.arange(len(scores)), game.winners
    scores[winners] = -np.inf
    rival = scores.max(axis=1).clip(min=_FAR_BEHIND)
    scores[winners] = rival + np.log(sure / (1 - sure))
    return scores, game.cyclic


def _implied_priors(scores: np.ndarray) -> np.ndarray | None:
    """Log probabilities hold a model's priors, which are the probabilities' means."""
    shares = np.exp(scores.clip(max=1))
    add_up = abs(np.median(shares.sum(axis=1)) - 1) < _ROUNDING
    return shares.mean(axis=0).clip(min=1e-12) if add_up else None


RESCORERS: dict[str, tuple[str, Callable[[Problem, Progress], Decision]]] = {
    "plain": ("the highest score", lambda problem, _: (problem.scores.copy(), False)),
    "clusters": ("lrcore's clustering of each group's scores", _clusters),
    "bias": ("lrcore's removal of each group's shift", _bias),
    "offsets": ("lrcore's fit of one offset a class", _offsets),
    "kl-pooled": ("the paper's correction over all rows", partial(_kl, pooled=True)),
    "kl": ("the paper's correction in each group", _kl),
    "kl-rounds": ("lrcore's two-round per-group correction", partial(_kl, gate=2, rounds=2)),
}
SUMMARIES = {name: summary for name, (summary, _) in RESCORERS.items()}
