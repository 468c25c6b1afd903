"""Scores become probabilities, where labelled rows can show what the scores are worth."""

from dataclasses import dataclass

import numpy as np

from lrcore.helpers.lazy import lazy
from lrcore.rescoring import Rescored
from lrcore.tables.learning.calibration import Calibration, calibrate

FEWEST_LABELS = 30


@dataclass(frozen=True, eq=False, repr=False)
class Scored:
    """The table's `rows` with all that is known of them before costs or thresholds."""

    rows: np.ndarray
    logs: np.ndarray  # log probabilities; where not `calibrated`, of the scores at face value
    calibrated: np.ndarray
    outcome: Rescored

    @lazy
    def probabilities(self) -> np.ndarray:
        return np.exp(self.logs)

    @property
    def uncalibrated(self) -> str:
        """Why some or all rows get no probability, or nothing."""
        why = (
            f"The probability is left empty in {(~self.calibrated).sum():,} rows: to calibrate it "
            f"takes {FEWEST_LABELS} labelled rows that are a fair sample of such rows, and of two "
            "classes or more."
        )
        return "" if self.calibrated.all() else why


class Calibrator:
    """Fitted to held-out `scores` and their `outcome`. Rescored rows are on a scale of their own.

    With `offsets` it also mends the classes' shares, as a class-weighted model needs.
    """

    def __init__(
        self, scores: np.ndarray, labels: np.ndarray, outcome: Rescored, offsets: bool
    ) -> None:
        def fit(values: np.ndarray, rows: np.ndarray) -> Calibration:
            if rows.sum() < FEWEST_LABELS or not np.ptp(labels[rows]):
                return self._face_value
            return calibrate(values[rows], labels[rows], offsets=offsets)

        self._face_value = Calibration(1.0, np.zeros(scores.shape[1]))
        self.plain = fit(scores, labels >= 0)
        self._adapted = fit(outcome.scores, (labels >= 0) & outcome.adapted)

    def scored(
        self, rows: np.ndarray, outcome: Rescored, unlike: np.ndarray | bool = False
    ) -> Scored:
        """`unlike` marks the rows that the labelled ones cannot speak for."""
        logs = self._face_value.log_probabilities(outcome.scores)
        calibrated = np.zeros(len(rows), bool)
        for kind, calibration in ((~outcome.adapted, self.plain), (outcome.adapted, self._adapted)):
            if calibration is not self._face_value:
                at = kind & np.logical_not(unlike)
                logs[at], calibrated[at] = calibration.log_probabilities(logs[at]), True
        return Scored(rows, logs, calibrated, outcome)
