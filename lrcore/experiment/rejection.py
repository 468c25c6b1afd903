"""Do cycles mark the rows that are likely to be wrong? The paper's Figure 1, and a fair rival."""

from typing import NamedTuple

import numpy as np

from lrcore.significance import Rate, proportions_test, wilson


class Step(NamedTuple):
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

    @property
    def p(self) -> float:
        """Of cycles against the margin. It errs high, as the two may reject the same rows."""
        return proportions_test(self.by_cycles, self.by_margin, self.rejected)


class RowFacts(NamedTuple):
    """One entry a row. The methods count labelled rows, and the errors of `winners`."""

    labels: np.ndarray
    plain: np.ndarray
    winners: np.ndarray
    margin: np.ndarray  # between the two largest plain scores
    confidence: np.ndarray
    top_cycle: np.ndarray  # its size: it holds a cycle of every length from 3 up to that
    triangles: np.ndarray  # within the top cycle

    def kinds(self) -> dict[str, np.ndarray]:
        """The rows of each kind. A cyclic row has no outright winner."""
        before, after = (
            (x != self.labels) & (self.labels >= 0) for x in (self.plain, self.winners)
        )
        masks = {
            "fixed": before & ~after,
            "broken": after & ~before,
            "cyclic": self.top_cycle > 1,
            "still wrong": before & after,
        }
        return {kind: np.flatnonzero(mask) for kind, mask in masks.items()}

    def error_by(self, counts: np.ndarray, points: int = 6) -> list[Step]:
        """Figure 1, for `counts` such as `top_cycle` or `triangles`."""
        counts, wrong = self._labelled(counts)
        levels = np.unique(counts)
        shown = [levels[0], *_thin(levels[1:], points - 1)]
        kept = {int(level): wrong[counts >= level] for level in shown}
        return [Step(at, len(x), wilson(int(x.sum()), len(x))) for at, x in kept.items()]

    def coverage(self, points: int = 200) -> dict[str, Curve]:
        """Reject the least trusted rows first, by three measures. Equals go together."""
        by_cycles = -(self.top_cycle + self.triangles / (self.triangles.max() + 1))
        measures = {"cycles": by_cycles, "margin": self.margin, "confidence": self.confidence}
        curves = {}
        for name, measure in measures.items():
            trust, wrong = self._labelled(measure)
            kept = _thin(np.cumsum(np.unique(-trust, return_counts=True)[1]), points)
            errors = np.cumsum(wrong[np.argsort(-trust)])[kept - 1]
            curves[name] = Curve(kept / len(wrong), errors / kept)
        return curves

    def rejection(self) -> Rejection:
        """Reject the cyclic rows, or as many with the smallest margin or confidence."""
        cyclic, wrong = self._labelled(self.top_cycle > 1)
        count = int(cyclic.sum())
        rivals = (self._labelled(trust)[0] for trust in (self.margin, self.confidence))
        rejected = cyclic, *(np.argsort(trust, kind="stable")[:count] for trust in rivals)
        return Rejection(count, *(int(wrong[rows].sum()) for rows in rejected))

    def _labelled(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        known = self.labels >= 0
        return values[known], (self.winners != self.labels)[known]


def top_two_gap(scores: np.ndarray) -> np.ndarray:
    """How far each row's largest score leads the next."""
    if scores.shape[1] == 1:
        return np.full(len(scores), np.inf)
    second, first = np.partition(scores, -2, axis=1)[:, -2:].T
    return np.subtract(first, second, out=np.zeros_like(first), where=first > second)


def _thin(values: np.ndarray, points: int) -> np.ndarray:
    return values[np.linspace(0, len(values) - 1, min(points, len(values))).round().astype(int)]
