"""Who wins at each point of the plane, and where the game has a cycle."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lrcore.correction import score_matrix
from lrcore.gaussian import Gaussian
from lrcore.lazy import lazy
from lrcore.tournament.cycles import count_triangles
from lrcore.tournament.matches import Corrected
from pages.boards.kit import geometry

Paths = list[np.ndarray]


class Outlines(NamedTuple):
    """The borders between winners, and the regions with any cycle and with no outright winner."""

    plain: Paths
    corrected: Paths
    cyclic: Paths
    no_winner: Paths


_FAR = 1e9  # stands for a margin that was not worked out, away from any border


class DecisionMap:
    """The game on a grid `across` points wide."""

    def __init__(self, classes: Sequence[Gaussian], D: np.ndarray, across: int = 240) -> None:
        self.classes = classes
        reach = max(np.abs(c.mean).max() for c in classes) + 1.2
        self.window = np.array([[-1.8, 1.8], [-1, 1]]) * reach
        self.points = geometry.grid(self.window, across, across * 5 // 9)
        self._scores, self._D = score_matrix(classes, self.points.reshape(-1, 2)), D
        matches, shape = Corrected(self._scores, D), self.points.shape[:2]
        wins = matches.wins(matches.rows)
        unbeaten = np.arange(1, len(classes) + 1) @ (len(classes) - 1 == wins.T)
        self.likeliest = self._scores.argmax(axis=1).reshape(shape)
        self.outright = unbeaten.reshape(shape) - 1  # −1 where no class wins all its matches
        self.has_cycle = count_triangles(wins, len(classes)).reshape(shape) > 0

    def outlines(self) -> Outlines:
        plain, corrected = [], []
        best = np.full(self.outright.shape, -_FAR)
        for each in range(len(self.classes)):
            lead, rival = self._lead(each, self.likeliest, 0 * self._D)
            plain += geometry.contours(self.points, np.ma.array(lead, mask=rival < each), 0)
            lead, _ = self._lead(each, self.outright, self._D)
            corrected += geometry.contours(self.points, lead, 0)
            best = np.maximum(best, lead)
        cyclic = self._closed(_blur(_blur(self.has_cycle)) - 0.45)
        return Outlines(plain, corrected, cyclic, self._closed(-best))

    @lazy
    def spots(self) -> list[tuple[float, float]]:
        """A point well inside each of up to 12 cyclic places; those with no winner come first."""
        found = []
        for region in (self.outright < 0, self.has_cycle & (self.outright >= 0)):
            depth = _depth(region)
            for _ in range(6):
                if not depth.any():
                    break
                deepest = np.unravel_index(depth.argmax(), depth.shape)
                x, y = self.points[deepest].tolist()
                found.append((x, y))
                depth[np.linalg.norm(self.points - (x, y), axis=-1) < self.window[1, 1] / 3] = 0
        return found

    def _lead(self, each: int, winners: np.ndarray, D: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A class's worst margin, which is zero on its region's border, and the rival there."""
        inside = winners == each
        near = _blur(inside) % 1 > 0
        rows = np.flatnonzero(near)
        lead, rival = np.where(inside, _FAR, -_FAR), np.full(inside.shape, each)
        if len(rows):
            matches = Corrected(self._scores[rows], D)
            margins = matches.margins(matches.rows, np.full(len(rows), each))
            margins[:, each] = np.inf
            lead[near], rival[near] = margins.min(axis=1), margins.argmin(axis=1)
        return lead, rival

    def _closed(self, height: np.ndarray) -> Paths:
        """Paths around where `height` is positive, closed along the frame so they can be filled."""
        framed = np.pad(self.points, [(1, 1), (1, 1), (0, 0)], mode="edge")
        return geometry.contours(framed, np.pad(height, 1, constant_values=-1), 0)


def _blur(mask: np.ndarray) -> np.ndarray:
    """Averages each cell with its eight neighbours."""
    wide = np.pad(mask, 1, mode="edge").astype(np.float32)
    rows = wide[:-2] + 2 * wide[1:-1] + wide[2:]
    return (rows[:, :-2] + 2 * rows[:, 1:-1] + rows[:, 2:]) / 16


def _depth(region: np.ndarray) -> np.ndarray:
    """How many times each cell survives having the region's rim peeled off."""
    depth = np.zeros(region.shape, dtype=int)
    while region.any():
        depth += region
        wide = np.pad(region, 1)
        region = region & wide[:-2, 1:-1] & wide[2:, 1:-1] & wide[1:-1, :-2] & wide[1:-1, 2:]
    return depth
