"""Who wins at each point of the plane, and where the game has a cycle."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from lrcore import geometry
from lrcore.correction import score_matrix
from lrcore.gaussian import Gaussian
from lrcore.tournament import play


class DecisionMap:
    """The game on a grid `across` points wide. Each outline is a list of n × 2 paths."""

    def __init__(self, classes: Sequence[Gaussian], D: np.ndarray, across: int = 200) -> None:
        self.classes = classes
        reach = max(np.abs(c.mean).max() for c in classes) + 1.6
        self.window = np.array([[-1.5, 1.5], [-1, 1]]) * reach
        self.points = geometry.grid(self.window, across, across * 2 // 3)
        scores = score_matrix(classes, self.points.reshape(-1, 2))
        game, shape = play(scores, D), self.points.shape[:2]
        self.likeliest = scores.argmax(axis=1).reshape(shape)
        self.outright, self.has_cycle = game.outright.reshape(shape), game.has_cycle.reshape(shape)

    @property
    def shapes(self) -> list[np.ndarray]:
        return [geometry.ellipse(each, 1).astype(np.float32) for each in self.classes]

    @property
    def plain(self) -> list[np.ndarray]:
        return self._borders(self.likeliest)

    @property
    def corrected(self) -> list[np.ndarray]:
        return self._borders(self.outright)

    @property
    def cyclic(self) -> list[np.ndarray]:
        return self._outline(self.has_cycle)

    @property
    def no_winner(self) -> list[np.ndarray]:
        return self._outline(self.outright < 0)

    @cached_property
    def spots(self) -> list[tuple[float, float]]:
        """A point well inside each of up to 12 cyclic patches; those with no winner come first."""
        found = []
        for region in (self.outright < 0, self.has_cycle & (self.outright >= 0)):
            depth = _depth(region)
            for _ in range(6):
                if not depth.any():
                    break
                deepest = np.unravel_index(depth.argmax(), depth.shape)
                x, y = self.points[deepest].tolist()
                found.append((x, y))
                apart = np.linalg.norm(self.points - (x, y), axis=-1) > self.window[1, 1] / 2
                depth = depth * (apart | (self.likeliest != self.likeliest[deepest]))
                depth[np.linalg.norm(self.points - (x, y), axis=-1) < 0.8] = 0
        return found

    def _borders(self, winners: np.ndarray) -> list[np.ndarray]:
        regions = (winners == each for each in range(len(self.classes)))
        return [
            path for mask in regions for path in geometry.contours(self.points, _blur(mask), 0.5)
        ]

    def _outline(self, region: np.ndarray) -> list[np.ndarray]:
        """Closed paths, so that they can be filled."""
        framed = np.pad(self.points, [(1, 1), (1, 1), (0, 0)], mode="edge")
        return geometry.contours(framed, np.pad(_blur(region), 1), 0.45)


def _blur(mask: np.ndarray) -> np.ndarray:
    """Takes the grid's steps out of an outline."""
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
