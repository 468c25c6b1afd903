"""What /digits works out, each thing once."""

from typing import NamedTuple

import numpy as np

from lrcore import digits
from lrcore.digits import Digits, Reader
from pages.boards.digits.settings import KS, TEN
from pages.boards.kit.cache import remembered

split = remembered(digits.split)


class ByK(NamedTuple):
    """Each is `KS` × held-out digits."""

    wrong: np.ndarray
    cyclic: np.ndarray  # no class beats all the others

    def at(self, k: int) -> tuple[np.ndarray, np.ndarray]:
        return self.wrong[KS.index(k)], self.cyclic[KS.index(k)]


class PenResults(NamedTuple):
    """The held-out digits in another pen, and what the ten whole trees read them as."""

    ink: np.ndarray
    labels: np.ndarray
    plain: np.ndarray
    corrected: np.ndarray
    correction: np.ndarray

    @property
    def wrong(self) -> np.ndarray:
        """2 × digits: plain, then corrected."""
        return np.array([self.plain, self.corrected]) != self.labels


def held_out(seed: int, classes: tuple[int, ...] = TEN) -> Digits:
    return split(seed, classes)[1]


@remembered
def reader(seed: int, classes: tuple[int, ...], method: str) -> Reader:
    return Reader(split(seed, classes)[0], method)


@remembered
def by_k(seed: int, classes: tuple[int, ...], method: str) -> ByK:
    ink, labels = held_out(seed, classes)
    games = reader(seed, classes, method).games(ink, KS)
    wrong = np.array([game.winners != labels for game in games])
    return ByK(wrong, np.array([game.outright < 0 for game in games]))


@remembered
def pen_results(seed: int, thicker: int, slant: float) -> PenResults:
    ink, labels = held_out(seed)
    ink = digits.rewritten(ink, thicker, slant)
    scores = reader(seed, TEN, "chow-liu").scores(ink)
    correction, game = digits.corrected(scores)
    return PenResults(ink, labels, scores.argmax(axis=1), game.winners, correction)
