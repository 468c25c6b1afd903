"""The KL correction D_ij = ½ (D(i‖j) − D(j‖i)) for N classes (the paper's sections 2 and 4).

A matrix of divergences holds D(i‖j) at [i, j], and NaN where no row tells it.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from lrcore.classes.gaussian import Gaussian, check_same_size
from lrcore.helpers.batches import Progress, split_rows, stages
from lrcore.helpers.checks import (
    check_count,
    check_groups,
    check_labels,
    check_scores,
    check_weights,
)
from lrcore.helpers.printing import brief
from lrcore.tournament.strategies import Game, play


class Density(Protocol):
    def logpdf(self, x: Any) -> np.ndarray: ...
    def sample(self, n: int, seed: np.random.Generator) -> np.ndarray: ...


def score_matrix(
    models: Sequence[Density], x: ArrayLike, priors: ArrayLike | None = None
) -> np.ndarray:
    """n × N log-likelihoods of the rows of `x`, plus log priors if given."""
    return np.column_stack([m.logpdf(x) for m in models]) + log_priors(priors, len(models))


def log_priors(priors: ArrayLike | None, classes: int) -> np.ndarray:
    """The logs of `priors`, scaled to sum to 1; zeros for None."""
    if priors is None:
        return np.zeros(classes)
    weights = np.asarray(priors, dtype=float)
    if weights.shape != (classes,) or not ((weights > 0) & (weights < np.inf)).all():
        raise ValueError(f"the priors must be {classes} positive numbers, one for each class")
    return np.log(weights / weights.sum())


def divergences(
    scores: ArrayLike,
    labels: ArrayLike | None = None,
    priors: ArrayLike | None = None,
    weights: ArrayLike | None = None,
) -> np.ndarray:
    """D̂(i‖j): the mean of ln p̂_i/p̂_j over the rows of class i (estimates 2 and 3).

    Rows labelled −1 are left out. With no label at all, each row takes its largest score.
    A row counts towards a pair only where both scores are finite. If the scores include log
    priors, pass the `priors`: they are no part of a divergence.
    """
    table = check_scores(scores)
    rows, classes = table.shape
    known = check_labels(labels, rows, classes)
    weight = check_weights(weights, rows)
    if (known < 0).all():
        known = table.argmax(axis=1)
    result = np.full((classes, classes), np.nan)
    with np.errstate(invalid="ignore", over="ignore"):
        for label, members in split_rows(known):
            if label >= 0:
                ratios = table[members, label][:, None] - table[members]
                counted = np.isfinite(ratios) * weight[members, None]
                total = (np.where(counted, ratios, 0) * counted).sum(axis=0)
                result[label] = total / counted.sum(axis=0)
    shift = log_priors(priors, classes)
    return result - (shift[:, None] - shift)


def gaussian_divergences(models: Sequence[Gaussian]) -> np.ndarray:
    """D(i‖j) in closed form (estimate 1): `kl_divergence` for every pair at once."""
    check_same_size(*models)
    roots = np.array([m.root for m in models])
    means = np.array([m.mean for m in models])
    log_dets = np.array([m.log_det for m in models])
    result = np.empty((len(models), len(models)))
    for j, model in enumerate(models):
        spread = ((model.whitener @ roots) ** 2).sum(axis=(1, 2))  # tr Σ_j⁻¹ Σ_i
        distance = (((means - model.mean) @ model.whitener.T) ** 2).sum(axis=1)
        result[:, j] = (spread - spread[j] + distance + (model.log_det - log_dets)) / 2
    return result.clip(min=0)


def sampled_divergences(
    models: Sequence[Density],
    samples: int = 1000,
    seed: int = 0,
    score: Callable[..., np.ndarray] = score_matrix,
) -> np.ndarray:
    """D(i‖j) by Monte Carlo (estimate 4), from `samples` draws of each model.

    For HMMs, `score=hmm.score` is the fast way to score the draws.
    """
    rng = np.random.default_rng(seed)
    draws = np.concatenate([model.sample(samples, rng) for model in models])
    return divergences(score(models, draws), np.repeat(np.arange(len(models)), samples))


def from_divergences(divergence: np.ndarray, gate: float | None = 1.0) -> np.ndarray:
    """D, for the pairs whose smaller divergence is within the gate; 0 for the others.

    The gate is a multiple of the median, over classes, of min_j D(i‖j).
    None corrects every pair whose two divergences are known.
    """
    if gate is not None and not gate >= 0:
        raise ValueError(f"the gate must be None or a number from 0 up, not {gate!r}")
    known = np.isfinite(divergence) & np.isfinite(divergence.T)
    np.fill_diagonal(known, False)
    half = np.where(known, divergence, 0) / 2  # halves can be added without overflow
    if gate is not None and gate < np.inf and known.any():
        nearest = np.where(known, half, np.inf).min(axis=1)[known.any(axis=1)]
        usual = max(float(np.median(nearest)), 0)
        half[np.minimum(half, half.T) > float(gate) * usual] = 0
    return half - half.T


def correction_matrix(
    scores: ArrayLike,
    labels: ArrayLike | None = None,
    gate: float | None = 1.0,
    priors: ArrayLike | None = None,
    weights: ArrayLike | None = None,
) -> np.ndarray:
    """The paper's N × N correction D, from scores. A class with no rows gets no correction.

    Parameters
    ----------
    scores : n × N log-likelihoods
    labels : one column index a row, −1 where unknown, optional
        With no label at all, each row takes its largest score: the paper's first pass.
    gate : float or None
        Only pairs this close are corrected: see `from_divergences`. None corrects every pair.
    priors : the N class priors, if the scores include their logs
        They are no part of a divergence, so they are taken out.
    weights : one a row, optional

    Examples
    --------
    >>> correction_matrix([[0, -5], [0, -3], [-1, 0]])  # ½ (4 − 1)
    array([[ 0. ,  1.5],
           [-1.5,  0. ]])
    """
    return from_divergences(divergences(scores, labels, priors, weights), gate)


@brief
class Decomposition(NamedTuple):
    """D_ij = bias_i − bias_j + cyclic_ij. Only the cyclic part can make a cycle."""

    bias: np.ndarray
    cyclic: np.ndarray
    cyclic_share: float  # of ‖D‖²


def split_correction(correction: np.ndarray) -> Decomposition:
    """The bias of each class that fits D best, in least squares, and what it leaves."""
    bias = correction.mean(axis=1)
    cyclic = correction - (bias[:, None] - bias)
    total = np.vdot(correction, correction)
    return Decomposition(bias, cyclic, float(np.vdot(cyclic, cyclic) / total) if total else 0.0)


def iterate(
    scores: ArrayLike,
    labels: ArrayLike | None = None,
    gate: float | None = 1.0,
    priors: ArrayLike | None = None,
    strategy: str = "sequential",
    tournaments: int = 1000,
    seed: int = 0,
    progress: Progress = None,
) -> Iterator[Game]:
    """Endless rounds: the first takes D from `labels`, each later one from the last winners."""
    while True:
        correction = correction_matrix(scores, labels, gate, priors)
        game = play(scores, correction, strategy, None, tournaments, seed, progress)
        yield game
        labels = game.winners


@brief
class Decisions(NamedTuple):
    """One entry a row. `cyclic`: no class beats all the others."""

    winners: np.ndarray
    confidence: np.ndarray
    cyclic: np.ndarray


def correct_groups(
    scores: ArrayLike,
    groups: ArrayLike | None = None,
    gate: float | None = 2.0,
    rounds: int = 2,
    strategy: str = "sequential",
    progress: Progress = None,
    priors: ArrayLike | None = None,
) -> Decisions:
    """The per-group correction: our variant, with a D of its own for each group. It uses no label.

    Its wider gate and second round suit groups that each have a bias. At `gate=1, rounds=1` it is
    the paper's correction, as `correction_matrix` and `play` give it, group by group.
    """
    table = check_scores(scores)
    count = len(table)
    check_count(rounds, "rounds")
    result = Decisions(np.empty(count, dtype=np.intp), np.empty(count), np.empty(count, dtype=bool))
    for (_, rows), _ in stages(list(split_rows(check_groups(groups, count))), progress):
        game = next(islice(iterate(table[rows], None, gate, priors, strategy), rounds - 1, None))
        result.winners[rows] = game.winners
        result.confidence[rows] = game.confidence
        result.cyclic[rows] = game.outright < 0
    return result
