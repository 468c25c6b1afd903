"""Was that one lucky draw? A method against its baseline, over many draws of the training rows."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from lrcore.helpers.probabilities import LEVEL
from pages.boards.kit.curves import Curves
from pages.boards.kit.theme import Style

BAND = "The band holds the middle 80% of draws."
_BAND_ENDS = 0.1, 0.9
_ROUNDING = 1e-12  # errors this close are equal


class Luck(NamedTuple):
    """The two errors in each draw."""

    baseline: np.ndarray
    method: np.ndarray

    @property
    def saved(self) -> np.ndarray:
        saved = self.baseline - self.method
        return np.where(abs(saved) > _ROUNDING, saved, 0.0)

    @property
    def share_helped(self) -> float:
        return float(np.mean(self.saved > 0))

    def sentence(self, method: str) -> str:
        """The verdict on the mean, as HTML. `method` is its subject, such as "the correction"."""
        draws = len(self.saved)
        mean = self.saved.mean()
        margin = NormalDist().inv_cdf(1 - LEVEL / 2) * self.saved.std(ddof=1) / np.sqrt(draws)
        if abs(mean) <= margin:
            outcome = "No clear difference on average"
        else:
            outcome = "It helps on average" if mean > 0 else "It hurts on average"
        helped = np.sum(self.saved > 0)
        return f"<b>{outcome}:</b> {method} lowers the error in {helped} of {draws} draws."


def add_mean(curves: Curves, errors: np.ndarray, style: Style, name: str) -> None:
    """The mean in its band, from errors that have a row for each draw."""
    summary = np.column_stack([errors.mean(axis=0), *np.quantile(errors, _BAND_ENDS, axis=0)])
    curves.banded(f"{name}, mean", "band", summary, style, name)
