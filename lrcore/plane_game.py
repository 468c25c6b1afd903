"""Gaussian classes in the plane with their correction: the game at a point, and on the whole."""

import numpy as np

from lrcore.correction import from_divergences, gaussian_divergences, score_matrix
from lrcore.examples import plane_classes
from lrcore.lazy import lazy
from lrcore.one_row import RowGame
from lrcore.tournament.matches import Corrected
from lrcore.tournament.strategies import play


class PlaneGame:
    """`D` is the closed-form correction of `plane_classes(count, seed)`, times `strength`."""

    def __init__(
        self, count: int, seed: int = 0, strength: float = 1.0, gate: float | None = None
    ) -> None:
        self.classes = plane_classes(count, seed)
        self.names = [chr(ord("A") + i % 26) + "′" * (i // 26) for i in range(count)]
        self.D = strength * from_divergences(gaussian_divergences(self.classes), gate)

    def at(self, point: tuple[float, float]) -> RowGame:
        return RowGame(Corrected(score_matrix(self.classes, [point]), self.D))

    def order(self, number: int) -> np.ndarray:
        """Order 0 is A, B, C…; any other number seeds a shuffle."""
        count = len(self.classes)
        return np.random.default_rng(number).permutation(count) if number else np.arange(count)

    @lazy
    def errors(self) -> tuple[float, float]:
        """The plain and the corrected (sequential) error, on 12,000 samples of the classes."""
        rng, each = np.random.default_rng(0), 12_000 // len(self.classes)
        scores = score_matrix(self.classes, np.vstack([c.sample(each, rng) for c in self.classes]))
        truth = np.arange(len(scores)) // each
        plain, corrected = scores.argmax(axis=1), play(scores, self.D).winners
        return float(np.mean(plain != truth)), float(np.mean(corrected != truth))
