"""Was that one lucky draw? A method against its baseline, over many draws of the training rows."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lrcore.helpers.probabilities import LEVEL
from pages.boards.kit.figures import Trace, band, line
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


def summary(errors: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean over draws, which lie along the first axis, and the two edges of the band."""
    low, high = np.quantile(errors, _BAND_ENDS, axis=0)
    return errors.mean(axis=0), low, high


def mean_and_band(x: ArrayLike, errors: np.ndarray, style: Style, name: str) -> list[Trace]:
    """One layer, from errors that have a row a draw and a column for each x."""
    mean, low, high = summary(errors)
    return [band(x, low, high, style, opacity=0.15, legendgroup=name), line(x, mean, style, name)]


def columns(errors: np.ndarray, name: str) -> dict[str, np.ndarray]:
    """What `mean_and_band` draws, for a chart's data."""
    headings = (f"{name}, {part}" for part in ("mean", "band from", "band to"))
    return dict(zip(headings, summary(errors), strict=True))
