"""Scores become probabilities, where labelled rows can show what the scores are worth."""

from dataclasses import dataclass

import numpy as np

from lrcore.lazy import lazy
from lrcore.learning.calibration import Calibration, calibrate
from lrcore.rescoring import Rescored

FEWEST_LABELS = 30


@dataclass(frozen=True, eq=False, repr=False)
class Scored:
    """The table's `rows` with all that is known of them before costs or thresholds."""

    rows: np.ndarray
    logs: np.ndarray  # log probabilities; where not `calibrated`, of the scores at face value
    calibrated: np.ndarray
    uncalibrated: str  # why some or all are not, or ""
    outcome: Rescored

    @lazy
    def probabilities(self) -> np.ndarray:
        return np.exp(self.logs)


class Calibrator:
    """Fitted to held-out `scores` and their `outcome`. Rescored rows are on a scale of their own.

    With `offsets` it also mends the classes' shares, as a class-weighted model needs.
    """

    def __init__(
        self, scores: np.ndarray, labels: np.ndarray, outcome: Rescored, offsets: bool
    ) -> None:
        self._fitted, as_given = [], Calibration(1.0, np.zeros(scores.shape[1]))

        def fit(values: np.ndarray, rows: np.ndarray) -> Calibration:
            enough = rows.sum() >= FEWEST_LABELS and np.ptp(labels[rows]) > 0
            self._fitted.append(enough)
            return calibrate(values[rows], labels[rows], offsets=offsets) if enough else as_given

        self.plain = fit(scores, labels >= 0)
        self.adapted = fit(outcome.scores, (labels >= 0) & outcome.adapted)

    def scored(self, rows: np.ndarray, outcome: Rescored) -> Scored:
        adapted, logs = outcome.adapted, self.plain.log_probabilities(outcome.scores)
        logs[adapted] = self.adapted.log_probabilities(outcome.scores[adapted])
        calibrated = np.where(adapted, self._fitted[1], self._fitted[0])
        why = (
            f"The probability is left empty in {(~calibrated).sum():,} rows: to calibrate it takes "
            f"{FEWEST_LABELS} labelled rows like them, of two classes or more."
        )
        return Scored(rows, logs, calibrated, "" if calibrated.all() else why, outcome)
