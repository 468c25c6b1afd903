"""Gaussian classes in the plane with their correction: the game at a point, and on the whole."""

from collections.abc import Mapping

import numpy as np

from lrcore.classes.gaussian import Gaussian
from lrcore.correction import divergences, from_divergences, gaussian_divergences, score_matrix
from lrcore.examples import plane_classes
from lrcore.helpers.lazy import lazy
from lrcore.one_row import RowGame
from lrcore.tournament.matches import Corrected
from lrcore.tournament.strategies import Game, play

SAMPLES = 12_000


class PlaneGame:
    """The classes of `plane_classes(count, seed)`, their `models`, and the correction `D`.

    Parameters
    ----------
    strength : D is multiplied by this
    gate : as in `correction_matrix`
    placed : classes, by their number, that replace the seeded ones
    shift : makes the models wrong, by moving them all this far from the classes
        D then comes from the paper's first pass over the samples, and not from the closed form.

    Examples
    --------
    >>> PlaneGame(6).at((-0.9, -0.9))
    RowGame: 6 classes, top cycle [0 1 2 4], triangles: 2
    """

    def __init__(
        self,
        count: int,
        seed: int = 0,
        strength: float = 1.0,
        gate: float | None = None,
        placed: Mapping[int, Gaussian] | None = None,
        shift: tuple[float, float] | None = None,
    ) -> None:
        seeded = enumerate(plane_classes(count, seed))
        self.classes = [(placed or {}).get(number, each) for number, each in seeded]
        self.names = [chr(ord("A") + i % 26) + "′" * (i // 26) for i in range(count)]
        if shift is None:
            self.models = self.classes
            divergence = gaussian_divergences(self.models)
        else:
            self.models = [Gaussian(each.mean + shift, each.cov) for each in self.classes]
            divergence = divergences(self._sampled)
        self.D = strength * from_divergences(divergence, gate)

    def at(self, point: tuple[float, float]) -> RowGame:
        return RowGame(Corrected(score_matrix(self.models, [point]), self.D))

    def order(self, number: int) -> np.ndarray:
        """Order 0 is A, B, C…; any other number seeds a shuffle."""
        count = len(self.classes)
        return np.random.default_rng(number).permutation(count) if number else np.arange(count)

    @property
    def undecided(self) -> float:
        """The share of 12,000 samples of the classes that have no outright winner."""
        return float(np.mean(self._game.outright < 0))

    @lazy
    def errors(self) -> tuple[float, float]:
        """The plain and the corrected error of those samples."""
        truth = np.arange(len(self.classes)).repeat(SAMPLES // len(self.classes))
        plain = self._sampled.argmax(axis=1)
        return float(np.mean(plain != truth)), float(np.mean(self._game.winners != truth))

    @lazy
    def _game(self) -> Game:
        return play(self._sampled, self.D)

    @lazy
    def _sampled(self) -> np.ndarray:
        """The models' scores of equally many samples of each class, class after class."""
        rng = np.random.default_rng(0)
        each = SAMPLES // len(self.classes)
        return score_matrix(self.models, np.vstack([c.sample(each, rng) for c in self.classes]))

    def __repr__(self) -> str:
        models = "right" if self.models is self.classes else "shifted"
        return f"PlaneGame: {len(self.classes)} classes with {models} models"
