"""How a test fares on labelled rows: its errors, its confusion matrix and its ROC."""

from typing import NamedTuple

import numpy as np

from lrcore.helpers.probabilities import wilson_ends


class Curve(NamedTuple):
    """One class against the rest, as the threshold on its score falls from ∞.

    The ROC is `recall` against `false_alarm`. A rate over no rows is NaN.
    """

    threshold: np.ndarray
    false_alarm: np.ndarray
    recall: np.ndarray
    auc: float

    def __repr__(self) -> str:
        return f"Curve({len(self.threshold)} thresholds, AUC {self.auc:.3f})"


def roc(scores: np.ndarray, is_positive: np.ndarray) -> Curve:
    negated, step = np.unique(-scores, return_inverse=True)
    said = np.bincount(step + 1).cumsum()  # no row passes the first threshold
    hits = np.bincount(step + 1, is_positive).cumsum()
    alarms = said - hits
    with np.errstate(invalid="ignore"):
        false_alarm = alarms / alarms[-1]
        recall = hits / hits[-1]
    auc = float(np.trapezoid(recall, false_alarm))
    return Curve(np.append(np.inf, -negated), false_alarm, recall, auc)


def confusion(labels: np.ndarray, predictions: np.ndarray, n_classes: int) -> np.ndarray:
    """Counts by true class down, and by predicted class across."""
    cells = labels * n_classes + predictions
    return np.bincount(cells, minlength=n_classes**2).reshape(-1, n_classes)


class Outcomes(NamedTuple):
    """Some rows under a series of tests.

    `log_odds` (tests × rows) is ln p̂/q̂ plus the log prior odds. A test says p where it is positive.
    """

    log_odds: np.ndarray
    is_p: np.ndarray

    @property
    def wrong(self) -> np.ndarray:
        return (self.log_odds > 0) != self.is_p

    @property
    def error(self) -> np.ndarray:
        return self.wrong.mean(axis=1)

    @property
    def j_divergence(self) -> np.ndarray:
        """Ĵ: how far the mean log-odds of p's rows lie above those of q's."""
        return self.log_odds[:, self.is_p].mean(axis=1) - self.log_odds[:, ~self.is_p].mean(axis=1)

    @property
    def interval(self) -> np.ndarray:
        """2 × tests: the ends of each error's 95% Wilson interval."""
        return wilson_ends(self.error, len(self.is_p))

    def confusion(self, test: int) -> np.ndarray:
        """Counts by true class (p, q) down and by decision (p, q) across."""
        return confusion(~self.is_p, self.log_odds[test] <= 0, 2)

    def roc(self, test: int) -> tuple[np.ndarray, np.ndarray]:
        """The shares of q and of p that are called p, as the threshold falls."""
        curve = roc(self.log_odds[test], self.is_p)
        return np.nan_to_num(curve.false_alarm), np.nan_to_num(curve.recall)

    def auc(self, test: int) -> float:
        """NaN if the rows are of one class."""
        return roc(self.log_odds[test], self.is_p).auc

    def __repr__(self) -> str:
        errors = np.array2string(self.error, precision=3, threshold=12)
        return f"{len(self.log_odds)} tests of {len(self.is_p):,} rows, with errors {errors}"
