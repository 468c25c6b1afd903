"""Another pen: the first paper's correction, when the held-out digits alone are changed."""

import numpy as np

from lrcore.helpers.probabilities import LEVEL
from lrcore.significance import compare
from pages.boards.digits import parts
from pages.boards.digits.settings import NAMES, TEN, Settings
from pages.boards.digits.study import pen_results
from pages.boards.kit import cache, figures
from pages.boards.kit.items import Chart, Item, Note
from pages.boards.kit.screen import Board, slider

METHODS = ("plain", "corrected")
_WIDTHS = {
    -1: "1 px thinner",
    0: "as written",
    1: "1 px thicker",
    2: "2 px thicker",
    3: "3 px thicker",
}
_GRID = '"error steals correction" 3fr "fixed fixed broken" 2fr / 1fr 1fr 1fr'
_SHELVES = 3  # in a gallery


def board(now: Settings) -> Board:
    side = [
        slider(now, "thicker", "Pen", words=list(_WIDTHS.values())),
        slider(now, "slant", "Slant", 0.1),
    ]
    verdict, *stage = _outcome(now.seed, now.thicker, now.slant)
    error = cache.later(_errors, now.seed, now.slant) or Chart.awaited("error", "Held-out error")
    return Board([*side, verdict], [error, *stage], _GRID)


@cache.remembered
def _errors(seed: int, slant: float) -> Chart:
    widths = list(_WIDTHS)
    wrong = np.stack([pen_results(seed, width, slant).wrong for width in widths], axis=1)
    across = figures.axis("pixels thicker", (-1.2, 3.2), dtick=1)
    return parts.errors("thicker", widths, across, dict(zip(METHODS, wrong, strict=True)))


@cache.remembered
def _outcome(seed: int, thicker: int, slant: float) -> list[Item]:
    """The verdict, then the charts."""
    found = pen_results(seed, thicker, slant)
    before, after = found.wrong
    stolen = np.zeros((10, 10), dtype=int)
    np.add.at(stolen, (found.labels[before], found.plain[before]), 1)

    change = compare(before, after)
    effect = "does not clearly help"
    if change.p_paired < LEVEL:
        effect = "helps" if change.fixed > change.broken else "does harm"
    victim, thief = np.unravel_index(stolen.argmax(), stolen.shape)
    sentence = (
        "Ten whole Chow-Liu trees learned from the usual pen. Under this one, the commonest "
        f"mistake is to read {victim} as {thief}. <b>The correction {effect}</b>: using no label, "
        f"it fixes {change.fixed} digits and breaks {change.broken}."
    )

    def gallery(name: str, changed: np.ndarray, misread: np.ndarray, columns: int) -> Chart:
        rows = np.flatnonzero(changed)[: columns * _SHELVES]
        data = {"row": rows + 1, "digit": found.labels[rows], "misread as": misread[rows]}
        figure = parts.gallery(found.ink, data, columns, list(map(str, misread[rows])))
        about = f"{len(rows)} of {changed.sum()}, misread as in red."
        return Chart(name, name.title(), figure, data, about, height=200)

    return [
        Note("verdict", parts.verdict(sentence, METHODS, found.wrong), "verdict"),
        _matrix(
            "steals",
            "Who steals",
            "Deeper cells are commoner mistakes.",
            stolen,
            "misread as",
            "written",
        ),
        _matrix(
            "correction",
            "Correction D̂",
            "Teal goes against the digit; brown helps it.",
            found.correction,
            "rival",
            "digit",
        ),
        gallery("fixed", before & ~after, found.plain, 12),
        gallery("broken", after & ~before, found.corrected, 6),
    ]


def _matrix(name: str, title: str, about: str, values: np.ndarray, across: str, down: str) -> Chart:
    figure = figures.matrix(values, NAMES)
    figure["layout"]["xaxis"] |= figures.axis(across)
    figure["layout"]["yaxis"] |= figures.axis(down)
    data = {down: TEN} | dict(zip(NAMES, values.T, strict=True))
    return Chart(name, title, figure, data, about)
