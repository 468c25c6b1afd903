"""Both papers on handwriting: 5,000 digits of MNIST, credited in sample_data/README.md.

Ink is a boolean array, n × 28 × 28. The forests see it pooled to 14 × 14 pixels.

>>> training, held_out = split(classes=(4, 9))
>>> winners = Reader(training, "discriminative").games(held_out.ink, ks=[20])[0].winners
>>> len(winners)
340
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lrcore.correction import correction_matrix
from lrcore.forests.learned.binned import BinnedFamily
from lrcore.forests.learned.nested import Nested
from lrcore.samples import APP_FOLDER
from lrcore.tournament.matches import Pairwise
from lrcore.tournament.strategies import Game, play

PATH = APP_FOLDER / "sample_data" / "digits.npz"
SIDE = 28
POOLED_SIDE = SIDE // 2
WHOLE_TREE = POOLED_SIDE**2 - 1  # edges
HELD_OUT = 170  # of the 500 of each digit
_BOX = 20  # MNIST scaled each digit to fit a square of this side
_NIB = 2.6  # the width of a typical stroke of MNIST

# Places on the paper are complex numbers: column + row · i.
_PLACES = np.arange(SIDE) + 1j * np.arange(SIDE)[:, None]
_CENTRE = _PLACES[SIDE // 2, SIDE // 2]


class Digits(NamedTuple):
    """Each label is a place in the `classes` of `split`: with all ten, the digit itself."""

    ink: np.ndarray
    labels: np.ndarray


def split(seed: int = 0, classes: Sequence[int] = range(10)) -> tuple[Digits, Digits]:
    """The training and the held-out digits. Classes take turns, so all are equally likely."""
    with np.load(PATH) as saved:
        by_digit = np.unpackbits(saved["ink"]).view(bool).reshape(10, -1, SIDE, SIDE)
    order = np.random.default_rng(seed).permutation(by_digit.shape[1])

    def taken(rows: np.ndarray) -> Digits:
        ink = by_digit[classes, rows[:, None]].reshape(-1, SIDE, SIDE)
        return Digits(ink, np.arange(len(ink)) % len(classes))

    return taken(order[HELD_OUT:]), taken(order[:HELD_OUT])


def pooled(ink: np.ndarray) -> np.ndarray:
    """n × 196 pixels, row by row: 1 where at least two of a square of four have ink."""
    rows = ink[:, ::2].astype(np.uint8) + ink[:, 1::2]
    squares = rows[..., ::2] + rows[..., 1::2]
    return (squares >= 2).reshape(len(ink), -1).astype(np.uint8)


def rewritten(ink: np.ndarray, thicker: int = 0, slant: float = 0.0) -> np.ndarray:
    """As by another pen: `thicker` by some pixels, or thinner if that is negative.

    With a `slant`, each row moves right by that share of its height above the middle.
    """
    margin = SIDE // 2  # so that no ink rolls round to the other side
    paper = np.pad(ink, ((0, 0), (margin, margin), (margin, margin)))
    combine = np.logical_or if thicker > 0 else np.logical_and
    for step in range(abs(thicker)):
        for axis in (1, 2):  # on alternate sides, which keeps the digit centred
            paper = combine(paper, np.roll(paper, -1 if step % 2 else 1, axis))
    rows, columns = np.indices((SIDE, SIDE))
    shifts = np.rint(slant * (SIDE // 2 - rows)).astype(int)
    return paper[:, margin + rows, margin + columns - shifts]


def traced(strokes: Sequence[np.ndarray]) -> np.ndarray:
    """The ink, 28 × 28, that a pen leaves along strokes. Each is an array of places."""
    ink = np.zeros((SIDE, SIDE), dtype=bool)
    for stroke in strokes:
        steps = np.diff(stroke, append=stroke[-1]) + 1e-9  # a dot is a very short step
        offsets = _PLACES[..., None] - stroke
        nearest = (offsets / steps).real.clip(0, 1) * steps
        ink |= (np.abs(offsets - nearest) <= _NIB / 2).any(axis=-1)
    return ink


def centred(strokes: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Strokes of any size, placed as MNIST's were: in a box of 20, their mass in the middle."""
    if not strokes:
        return []
    places = np.concatenate(strokes)
    low = complex(places.real.min(), places.imag.min())
    size = complex(places.real.max(), places.imag.max()) - low
    scale = (_BOX - _NIB) / (max(size.real, size.imag) or 1)
    boxed = [_PLACES.mean() + scale * (stroke - low - size / 2) for stroke in strokes]
    shift = np.round(_CENTRE - _PLACES[traced(boxed)].mean())  # by whole pixels
    return [stroke + shift for stroke in boxed]


class Reader:
    """The `forests` of some training digits, for every k, and what they make of any ink."""

    def __init__(self, training: Digits, method: str) -> None:
        pixels = pooled(training.ink)
        family = BinnedFamily(pixels, pixels, range(POOLED_SIDE**2), bins=2, soft=False)
        self.forests = Nested(family, family.encode(pixels), training.labels, method)
        del self.forests.weights  # 27 MB for ten digits' pairs, and needed only to grow them

    def rows(self, ink: np.ndarray) -> np.ndarray:
        """Ink as the `forests` take it."""
        return self.forests.family.encode(pooled(ink))

    def scores(self, ink: np.ndarray) -> np.ndarray:
        """n × classes: the log densities under Chow-Liu's whole trees."""
        return self.forests.class_scores(self.rows(ink), [WHOLE_TREE])[0]

    def games(self, ink: np.ndarray, ks: Sequence[int]) -> list[Game]:
        """For each k, the tournament in which every pair of classes meets with k edges a forest."""
        rows = self.rows(ink)
        margins = self.forests.log_ratios(rows, ks)
        scores = self.forests.class_scores(rows, ks)
        return [Game(Pairwise(*each), "random") for each in zip(margins, scores, strict=True)]


def corrected(scores: np.ndarray) -> tuple[np.ndarray, Game]:
    """The first paper's own recipe: D from a pass with no labels, then 1,000 random orders."""
    correction = correction_matrix(scores)
    return correction, play(scores, correction, "random")
