"""Who wins at each point of the plane, and where the game has a cycle."""

from collections.abc import Sequence

import numpy as np

from lrcore.classes.gaussian import Gaussian
from lrcore.correction import score_matrix
from lrcore.helpers.lazy import lazy
from lrcore.tournament.strategies import play
from pages.boards.kit import geometry

Paths = list[np.ndarray]
_FAR = 1e9  # stands for a margin that was not worked out, away from any border
_SPOTS = 6  # of each kind


class DecisionMap:
    """The game on a grid `across` points wide, out to `reach` above and below the origin."""

    def __init__(
        self,
        models: Sequence[Gaussian],
        D: np.ndarray,
        reach: float,
        across: int,
        aspect: float = 1,
    ) -> None:
        self.reach = reach
        window = np.array([[-aspect, aspect], [-1, 1]]) * reach
        self.points = geometry.grid(window, across, int(across / aspect))
        self._game = play(score_matrix(models, self.points.reshape(-1, 2)), D)
        self.outright = self._game.outright.reshape(self.points.shape[:2])  # −1 for none

    @lazy
    def has_cycle(self) -> np.ndarray:
        return self._game.has_cycle.reshape(self.outright.shape)

    def regions(self) -> tuple[list[Paths], Paths]:
        """Closed paths round where each class wins outright, and round where none does."""
        matches = self._game.matches
        won: list[Paths] = []
        rows = matches.rows.reshape(self.outright.shape)
        best = np.full(rows.shape, -_FAR)
        for each in matches.classes:
            inside = self.outright == each
            if not inside.any():
                won.append([])
                continue
            box = tuple(slice(max(at.min() - 1, 0), at.max() + 2) for at in np.nonzero(inside))
            # A class's worst margin is zero on its border, so the paths need no fine grid.
            near = _blur(inside[box]) % 1 > 0  # neither wholly inside nor wholly outside
            lead = np.where(inside[box], _FAR, -_FAR)
            margins = matches.margin(rows[box][near], each, matches.classes[:, None])
            margins[each] = np.inf
            lead[near] = margins.min(axis=0)
            best[box] = np.maximum(best[box], lead)
            won.append(geometry.regions(self.points[box], lead))
        return won, geometry.regions(self.points, -best) if (self.outright < 0).any() else []

    def cyclic(self) -> Paths:
        """Closed paths round where the game has any cycle."""
        return geometry.regions(self.points, _blur(_blur(self.has_cycle)) - 0.45)

    @lazy
    def spots(self) -> list[tuple[float, float]]:
        """A point well inside each of up to 12 cyclic places; those with no winner come first."""
        found = []
        for region in (self.outright < 0, self.has_cycle & (self.outright >= 0)):
            depth = _depth(region)
            for _ in range(_SPOTS):
                if not depth.any():
                    break
                deepest = np.unravel_index(depth.argmax(), depth.shape)
                x, y = self.points[deepest].tolist()
                found.append((x, y))
                depth[np.linalg.norm(self.points - (x, y), axis=-1) < self.reach / 3] = 0
        return found


def _blur(mask: np.ndarray) -> np.ndarray:
    """Averages each cell with its eight neighbours."""
    up, across = (np.arange(-1, size + 1).clip(0, size - 1) for size in mask.shape)
    wide = mask[up][:, across].astype(np.float32)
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
