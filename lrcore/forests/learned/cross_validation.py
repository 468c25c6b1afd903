"""Judging forests by the log loss of rows that they did not learn from."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lrcore.forests.learned.families import Family
from lrcore.forests.learned.nested import Nested
from lrcore.helpers.fitting import best_scale

_SCALE_STEPS = np.log(2) * np.arange(-8, 2), np.log(2) * np.linspace(-0.5, 0.5, 7)
_MISLABELLED = 0.002  # the share of rows assumed to be, so that one such row cannot dominate
_CERTAIN = 30  # a log-odds past which nothing changes
_AS_GOOD = 1.005  # times the least loss
_TIE = 1e-5  # losses this close are equal


class Judged(NamedTuple):
    """The held-out log `loss` at the best `scale` of the log-ratios; `losses` splits it by fold.

    A row counts in `error` unless its class beats every other.
    """

    loss: float
    error: float
    scale: float
    losses: tuple[float, ...]


def held_out_margins(
    families: list[Family],
    rows: np.ndarray,
    y: np.ndarray,
    held: np.ndarray,
    method: str,
    ks: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """`Nested.margins` of the `held` rows (folds × rows), each fold's in its own family."""
    folds = []
    for family, out in zip(families, held, strict=True):
        nested = Nested(family, rows[~out], y[~out], method, weights[~out])
        folds.append(nested.margins(rows[out], y[out], ks))
    return np.concatenate(folds, axis=1)


def judge(margins: np.ndarray, shares: np.ndarray | None = None) -> Judged:
    """Score held-out margins: rows × classes, with 0 at the row's own class.

    `shares` (folds × rows) is each row's weight in each fold.
    """
    against = np.negative(margins.T, dtype=np.float32, order="C")
    shares = np.ones((1, len(margins))) if shares is None else shares
    shares = shares / shares.sum()

    def losses(scales: ArrayLike) -> np.ndarray:
        """scales × folds."""
        logs = np.multiply.outer(scales, against, dtype=np.float32).clip(-_CERTAIN, _CERTAIN)
        odds = np.exp(logs, out=logs).sum(axis=-2, dtype=float)
        return -np.log((1 - _MISLABELLED) / odds + _MISLABELLED) @ shares.T

    scale = best_scale(lambda s: losses(s).sum(axis=1) + _TIE * abs(np.log(s)), _SCALE_STEPS)
    by_fold = losses(scale).tolist()
    wrong = (against >= 0).sum(axis=0) > 1
    return Judged(sum(by_fold), float(shares.sum(axis=0) @ wrong), scale, tuple(by_fold))


def as_good(losses: list[float]) -> np.ndarray:
    """Which losses are as good as the least."""
    return np.less_equal(losses, min(losses) * _AS_GOOD + _TIE)
