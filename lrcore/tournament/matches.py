"""Who beats whom on each row: all that a tournament needs to know.

Class i beats j when its margin S_ij is positive. An exact tie, and a match between two classes
that both score −inf, goes to the larger score and then to the lower index.
"""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from lrcore.helpers.batches import blocks
from lrcore.helpers.checks import check_scores
from lrcore.helpers.lazy import lazy

Index = int | np.ndarray

_ROUNDING = 1e-6  # of D's largest entry: so far may D_ij be from −D_ji, as in single precision
_FEW_CORRECTED = 1 / 50  # of D's entries: with no more, ranking is faster than playing every match


def check_correction(correction: ArrayLike, classes: int) -> np.ndarray:
    """A finite N × N array with D_ij = −D_ji exactly."""
    matrix = np.asarray(correction, dtype=float)
    if matrix.shape != (classes, classes):
        raise ValueError(f"{classes} classes need a {classes} × {classes} D, not {matrix.shape}")
    if not np.isfinite(matrix).all():
        raise ValueError("D must be finite: it holds NaN or infinity")
    exact = (matrix - matrix.T) / 2
    if np.abs(matrix - exact).max() > _ROUNDING * np.abs(matrix).max():
        raise ValueError("D must be antisymmetric: D[i, j] = −D[j, i]")
    return exact


class Matches(ABC):
    """Every match of n rows. In each method, `rows`, `i` and `j` broadcast together."""

    scores: np.ndarray  # n × N, uncorrected: they break ties

    @abstractmethod
    def margin(self, rows: Index, i: Index, j: Index) -> np.ndarray:
        """S_ij, exactly −S_ji; NaN counts as a tie."""

    def margins(self, rows: np.ndarray, i: np.ndarray) -> np.ndarray:
        """The margins of one class a row against all N."""
        return self.margin(rows[:, None], i[:, None], self.classes)

    @lazy
    def rows(self) -> np.ndarray:
        return np.arange(self.scores.shape[0])

    @lazy
    def classes(self) -> np.ndarray:
        return np.arange(self.scores.shape[1])

    def beats(self, rows: Index, i: Index, j: Index) -> np.ndarray:
        return self._settle(self.margin(rows, i, j), rows, i, j)

    def beaten_by(self, rows: np.ndarray, i: np.ndarray) -> np.ndarray:
        """For one class a row, which of the N classes beat it."""
        margins = self.margins(rows, i)
        margins[np.arange(len(rows)), i] = 1  # no class is beaten by itself
        return ~self._settle(margins, rows[:, None], i[:, None], self.classes)

    def ahead(self, rows: Index, i: Index, j: Index) -> np.ndarray:
        """Whether i wins on the uncorrected scores."""
        first, second = self.scores[rows, i], self.scores[rows, j]
        return (first > second) | ((first == second) & (i < j))

    def wins(self, rows: np.ndarray) -> np.ndarray:
        """len(rows) × N: how many matches each class wins."""
        wins = np.zeros((len(self.classes), len(rows)), dtype=np.int32)
        for part in blocks(len(rows), len(self.classes), cells=1 << 17):
            for i in self.classes[:-1]:
                won = self.beats(rows[part], i, self.classes[i + 1 :, None])
                wins[i, part] += won.sum(axis=0, dtype=np.int32)
                wins[i + 1 :, part] += ~won
        return wins.T

    def __repr__(self) -> str:
        return f"The matches of {len(self.classes)} classes on {len(self.rows):,} rows"

    def _settle(self, margin: np.ndarray, rows: Index, i: Index, j: Index) -> np.ndarray:
        """Whether i wins. Ties are rare, so only they are looked up in the scores."""
        won = margin > 0
        decided = won | (margin < 0)
        if not decided.all():
            tied = np.unravel_index(np.flatnonzero(~decided), won.shape)
            won[tied] = self.ahead(*(np.broadcast_to(x, won.shape)[tied] for x in (rows, i, j)))
        return won


class Corrected(Matches):
    """The paper's game: S_ij = s_i − s_j − D_ij, with one D for all rows."""

    def __init__(self, scores: ArrayLike, correction: ArrayLike) -> None:
        self.scores = check_scores(scores)
        self.correction = check_correction(correction, self.scores.shape[1])

    def margin(self, rows: Index, i: Index, j: Index) -> np.ndarray:
        size = len(self.correction)  # `take` on the flat arrays is faster than two indices
        start = rows * size
        first, second = self.scores.take(start + i), self.scores.take(start + j)
        with np.errstate(invalid="ignore", over="ignore"):  # −inf against −inf is NaN, a tie
            return first - second - self.correction.take(i * size + j)

    def margins(self, rows: np.ndarray, i: np.ndarray) -> np.ndarray:
        """Whole rows are copied much faster than single cells."""
        with np.errstate(invalid="ignore", over="ignore"):
            return self.scores[rows, i][:, None] - self.scores[rows] - self.correction[i]

    def wins(self, rows: np.ndarray) -> np.ndarray:
        first, second = np.nonzero(np.triu(self.correction))
        if len(first) > _FEW_CORRECTED * self.correction.size:
            return super().wins(rows)
        # A gate leaves few pairs corrected: rank the scores, then move the flipped wins.
        wins = np.empty((len(rows), len(self.classes)), dtype=np.int32)
        for part in blocks(len(rows), len(first) + len(self.classes)):
            ranking = np.argsort(-self.scores[rows[part]], kind="stable")
            np.put_along_axis(wins[part], ranking, self.classes[::-1], axis=1)
            won = self.beats(rows[part, None], first, second)
            row, pair = np.nonzero(won != self.ahead(rows[part, None], first, second))
            gain = np.where(won[row, pair], 1, -1)
            np.add.at(wins[part], (row, first[pair]), gain)
            np.add.at(wins[part], (row, second[pair]), -gain)
        return wins


class Pairwise(Matches):
    """Each row has margins of its own, as from one classifier for each pair of classes.

    `margins` is n × N(N−1)/2, for the pairs i < j in the order of `np.triu_indices(N, 1)`, and
    positive where i wins. `scores` (n × N) break ties.
    """

    def __init__(self, margins: ArrayLike, scores: ArrayLike) -> None:
        self.scores = check_scores(scores)
        count, size = self.scores.shape
        first, second = np.triu_indices(size, 1)
        self._margins = np.ascontiguousarray(margins, dtype=float)
        if self._margins.shape != (count, len(first)) or size < 2:
            raise ValueError(f"{count} × {size} scores need {count} × {len(first)} margins")
        self._column = np.zeros((size, size), dtype=np.intp)
        self._column[first, second] = self._column[second, first] = np.arange(len(first))

    def margin(self, rows: Index, i: Index, j: Index) -> np.ndarray:
        with np.errstate(invalid="ignore"):
            return self._margins[rows, self._column[i, j]] * np.sign(j - i)
