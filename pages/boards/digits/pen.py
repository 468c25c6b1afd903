"""Another pen: the first paper's correction, when the held-out digits alone are changed."""

import numpy as np

from lrcore.helpers.probabilities import LEVEL
from lrcore.significance import compare
from pages.boards.digits import parts
from pages.boards.digits.settings import TEN, Settings
from pages.boards.digits.study import pen_results
from pages.boards.kit import cache, figures, markup
from pages.boards.kit.items import Chart, Item, Note
from pages.boards.kit.screen import Board, slider, stops

METHODS = ("plain", "corrected")
_WIDTHS = ["1 px thinner", "as written", "1 px thicker", "2 px thicker", "3 px thicker"]
_NAMES = list(map(str, TEN))
_GRID = '"error steals correction" 3fr "fixed fixed broken" 2fr / 1fr 1fr 1fr'
_GALLERY_ROWS = 4


def board(now: Settings) -> Board:
    side = [
        slider(now, "thicker", "Pen", words=_WIDTHS),
        slider(now, "slant", "Slant", 0.1),
    ]
    verdict, *stage = _outcome(now.seed, now.thicker, now.slant)
    error = _errors(now.seed, tuple(stops(now, "thicker")), now.slant)
    return Board([*side, verdict], [error, *stage], _GRID)


@cache.remembered
def _errors(seed: int, widths: tuple[int, ...], slant: float) -> Chart:
    wrong = np.stack([pen_results(seed, width, slant).wrong for width in widths], axis=1)
    across = figures.axis("pixels thicker", (widths[0] - 0.2, widths[-1] + 0.2), dtick=1)
    return parts.errors("thicker", widths, across, dict(zip(METHODS, wrong, strict=True)), widths)


@cache.remembered
def _outcome(seed: int, thicker: int, slant: float) -> list[Item]:
    """The verdict, then the charts."""
    found = pen_results(seed, thicker, slant)
    before, after = found.wrong
    stolen = np.zeros((10, 10), dtype=int)
    np.add.at(stolen, (found.labels[before], found.plain[before]), 1)

    change = compare(before, after)
    effect = "makes no clear difference"
    if change.p_paired < LEVEL:
        effect = "wins part of the loss back" if change.fixed > change.broken else "does harm"
    sentence = (
        f"The {stolen.sum(axis=0).argmax()} steals most from the others. Here the correction "
        f"<b>{effect}</b>: it fixes {change.fixed} and breaks {change.broken}."
    )

    def gallery(name: str, changed: np.ndarray, columns: int) -> Chart:
        rows = np.flatnonzero(changed)[: columns * _GALLERY_ROWS]
        data = {"row": rows + 1, "digit": found.labels[rows]}
        data |= {"plain": found.plain[rows], "corrected": found.corrected[rows]}
        about = f"by the correction: {len(rows)} of {changed.sum()}."
        return parts.gallery(name, name.title(), about, found.ink, data, columns)

    return [
        Note("verdict", markup.verdict(sentence, *parts.tiles(METHODS, found.wrong)), "verdict"),
        _matrix("steals", "Who steals", "Plain errors: a row's digit, read as a column's.", stolen),
        _matrix(
            "correction",
            "The correction D̂",
            "A row must beat a column by this much.",
            found.correction,
        ),
        gallery("fixed", before & ~after, 12),
        gallery("broken", after & ~before, 6),
    ]


def _matrix(name: str, title: str, about: str, values: np.ndarray) -> Chart:
    data = {"digit": TEN} | dict(zip(_NAMES, values.T, strict=True))
    return Chart(name, title, figures.matrix(values, _NAMES), lambda: data, about)
