"""Scores become probabilities, where labelled rows can show what the scores are worth."""

from dataclasses import dataclass

import numpy as np

from lrcore.helpers.lazy import lazy
from lrcore.helpers.probabilities import log_softmax
from lrcore.rescoring import Rescored
from lrcore.rescoring.calibration import Calibration, calibrate

FEWEST_LABELS = 30


@dataclass(frozen=True, eq=False, repr=False)
class Scored:
    """The table's `rows` with all that is known of them before costs or thresholds."""

    rows: np.ndarray
    logs: np.ndarray  # log probabilities; where not `calibrated`, of the scores at face value
    calibrated: np.ndarray
    scales: np.ndarray  # what calibration multiplied each row's scores by
    outcome: Rescored

    @lazy
    def probabilities(self) -> np.ndarray:
        return np.exp(self.logs)

    @lazy
    def own_probabilities(self) -> np.ndarray:
        """If the classes were as common as the model takes them to be. Each row keeps its order."""
        face_value = log_softmax(self.outcome.scores.astype(float))
        return np.exp(log_softmax(self.scales[:, None] * face_value))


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

    def scored(self, rows: np.ndarray, outcome: Rescored, fair: np.ndarray | bool = True) -> Scored:
        """`fair` marks the rows of which the labelled ones are a fair sample."""
        logs = log_softmax(outcome.scores.astype(float))
        calibrated = np.zeros(len(rows), bool)
        scales = np.ones(len(rows))
        for kind, calibration in ((~outcome.adapted, self.plain), (outcome.adapted, self._adapted)):
            if calibration is not self._face_value:
                at = kind & fair
                logs[at] = calibration.log_probabilities(logs[at])
                scales[at] = calibration.scale
                calibrated[at] = True
        return Scored(rows, logs, calibrated, scales, outcome)
