"""Do cycles mark the rows that are likely to be wrong? The paper's Figure 1, and a fair rival."""

from typing import NamedTuple

import numpy as np

from lrcore.helpers.printing import brief
from lrcore.significance import Comparison, Rate, compare, rate


class ErrorGiven(NamedTuple):
    """The error among the `rows` whose count is `at_least` some number."""

    at_least: int
    rows: int
    error: Rate


class Curve(NamedTuple):
    """The error among the rows kept, against their share of all rows."""

    coverage: np.ndarray
    error: np.ndarray


class Rejection(NamedTuple):
    """How many errors each measure catches among the same number of `rejected` rows."""

    rejected: int
    by_cycles: int
    by_margin: int
    by_confidence: int


@brief
class RowFacts(NamedTuple):
    """One entry a row. The methods count labelled rows, and the errors of `winners`."""

    labels: np.ndarray
    groups: np.ndarray | None
    plain: np.ndarray
    winners: np.ndarray
    margin: np.ndarray  # between the two largest plain scores
    confidence: np.ndarray
    top_cycle: np.ndarray  # its size: it holds a cycle of every length from 3 up to that
    triangles: np.ndarray  # within the top cycle

    def kinds(self) -> dict[str, np.ndarray]:
        """The rows of each kind. A cyclic row has no outright winner."""
        before = self._known & (self.plain != self.labels)
        after = self._wrong
        masks = {
            "fixed": before & ~after,
            "broken": after & ~before,
            "cyclic": self.top_cycle > 1,
            "still wrong": before & after,
        }
        return {kind: np.flatnonzero(mask) for kind, mask in masks.items()}

    def error_by(self, counts: np.ndarray, points: int = 6) -> list[ErrorGiven]:
        """Figure 1, for `counts` such as `top_cycle` or `triangles`: all rows, then levels that
        rise by a constant factor from the next smallest count to the largest."""
        least, *levels = np.unique(counts[self._known])
        ladder = np.geomspace(levels[0], levels[-1], points - 1).round() if levels else levels
        result = []
        for level in np.unique([least, *ladder]):
            rows = self._known & (counts >= level)
            result.append(ErrorGiven(int(level), int(rows.sum()), self._error(rows)))
        return result

    def coverage(self, points: int = 200) -> dict[str, Curve]:
        """Reject the least trusted rows first, by three measures. Equals go together."""
        tie_break = self.triangles / (self.triangles.max() + 1)  # under 1
        doubts = {
            "cycles": self.top_cycle + tie_break,
            "margin": -self.margin,
            "confidence": -self.confidence,
        }
        wrong = self._wrong[self._known]
        curves = {}
        for name, every_row in doubts.items():
            doubt = every_row[self._known]
            ends = np.unique_counts(doubt).counts.cumsum()
            kept = ends[np.linspace(0, len(ends) - 1, min(points, len(ends))).round().astype(int)]
            errors = np.cumsum(wrong[np.argsort(doubt)])[kept - 1]
            curves[name] = Curve(kept / len(wrong), errors / kept)
        return curves

    def cyclic_errors(self) -> tuple[Rate, Rate]:
        """The error of the cyclic rows, and of the others."""
        return self._error(self._cyclic), self._error(self._known & ~self._cyclic)

    def rejection(self) -> Rejection:
        """Reject the cyclic rows, or as many with the smallest margin or confidence."""
        rejected = self._cyclic, self._least(self.margin), self._least(self.confidence)
        return Rejection(int(self._cyclic.sum()), *(int(self._wrong[x].sum()) for x in rejected))

    def cycles_against(self, trust: np.ndarray) -> Comparison:
        """The errors let through by rejecting the rows of least `trust`, such as `margin`
        (before), and by rejecting as many cyclic rows (after)."""
        by_trust, by_cycles = (self._wrong & ~x for x in (self._least(trust), self._cyclic))
        return compare(by_trust[self._known], by_cycles[self._known], self._groups(self._known))

    @property
    def _known(self) -> np.ndarray:
        return self.labels >= 0

    @property
    def _wrong(self) -> np.ndarray:
        return self._known & (self.winners != self.labels)

    @property
    def _cyclic(self) -> np.ndarray:
        return self._known & (self.top_cycle > 1)

    def _least(self, trust: np.ndarray) -> np.ndarray:
        """Marks the labelled rows of least `trust`: as many as are cyclic."""
        rank = np.lexsort((trust, ~self._known)).argsort()
        return rank < self._cyclic.sum()

    def _error(self, rows: np.ndarray) -> Rate:
        return rate(self._wrong[rows], self._groups(rows))

    def _groups(self, rows: np.ndarray) -> np.ndarray | None:
        return None if self.groups is None else self.groups[rows]


def top_two_gap(scores: np.ndarray) -> np.ndarray:
    """How far each row's largest score leads the next."""
    if scores.shape[1] == 1:
        return np.full(len(scores), np.inf)
    second, first = np.partition(scores, -2, axis=1)[:, -2:].T
    return np.subtract(first, second, out=np.zeros_like(first), where=first > second)
