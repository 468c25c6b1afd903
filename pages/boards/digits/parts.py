"""What the sections share. A digit is one unit square, with y downwards."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lrcore.digits import POOLED_SIDE
from lrcore.helpers.probabilities import LEVEL
from lrcore.significance import compare, rate
from pages.boards.digits.settings import KS
from pages.boards.digits.study import by_k
from pages.boards.kit import figures, markup, theme
from pages.boards.kit.cache import remembered
from pages.boards.kit.curves import Curves
from pages.boards.kit.figures import Axis, Figure, Trace
from pages.boards.kit.items import Chart, Columns, Note, Slider
from pages.boards.kit.text import counted, percent

# The title and the style of each way to read a digit.
METHODS = {
    "chow-liu": ("Chow-Liu", theme.CHOW_LIU),
    "discriminative": ("Discriminative", theme.DISCRIMINATIVE),
    "least-error": ("Least-error (ours)", theme.LEAST_ERROR),
    "plain": ("plain", theme.PLAIN),
    "corrected": ("corrected", theme.CORRECTED),
}
_SHELF = 1.4  # the height of a gallery's row: a digit, and its caption


def sheet(traces: Iterable[Trace], width: float, height: float) -> Figure:
    return figures.canvas(traces, (0, width), (height, 0))


def picture(values: np.ndarray, left: float = 0, top: float = 0, **more: Any) -> Trace:
    """A square of values, which are ink from 0 to 1 unless `more` has other `ends` and `shades`."""
    side = math.isqrt(values.size)
    middles = ((np.arange(side) + 0.5) / side).round(3)
    shading: Trace = {"ends": (0, 1), "shades": theme.INKED} | more
    square = values.reshape(side, side) + 0  # as numbers, if they are booleans
    return figures.cells(square, left + middles, top + middles, **shading)


def centres(pixels: ArrayLike, left: float = 0) -> tuple[np.ndarray, np.ndarray]:
    """x and y of some of the pixels that the forests see."""
    rows, columns = (np.array(np.divmod(pixels, POOLED_SIDE)) + 0.5) / POOLED_SIDE
    return (left + columns).round(3), rows.round(3)


def shelved(count: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """The left and top of each picture in a gallery."""
    shelf, left = np.divmod(np.arange(count), columns)
    return left, shelf * _SHELF


def gallery(
    ink: np.ndarray, listed: Columns, columns: int, captions: Sequence[str] = (), click: str = ""
) -> Figure:
    """The ink of each listed "row", counted from 1. A click sends it; its "digit" is the tip."""
    lefts, tops = shelved(len(listed["row"]), columns)
    traces = []
    for row, digit, left, top in zip(listed["row"], listed["digit"], lefts, tops, strict=True):
        drawn = picture(ink[row - 1], left, top, hovertext=f"The writer meant {digit}.")
        traces.append(figures.clickable(drawn, click, [row]) if click else drawn)
    if captions:
        traces.append(figures.labels(lefts + 0.5, tops + 1.14, captions, theme.CYCLE.colour))
    return sheet(traces, columns, tops.max(initial=0) + _SHELF)


def errors(
    slider: str,
    stops: Sequence[int],
    across: Axis,
    wrong: Mapping[str, np.ndarray],
    places: Any = None,
) -> Chart:
    """Each method's error, from stops × digits that are `wrong`. A mark follows the `slider`."""
    curves = Curves(slider, stops, places)
    for method, rows in wrong.items():
        title, style = METHODS[method]
        curves.errors([rate(row) for row in rows], style, title)
        curves.mark(rows.mean(axis=1), style, title)
    up = figures.axis("", (0, 1.05 * curves.heights.max()), percent=True)
    drawn = figures.figure(curves.traces, across, up)
    about = f"{len(rows[0]):,} digits; 95% bands."
    return Chart("error", "Held-out error", drawn, curves.data, about, scrub=slider)


@remembered
def errors_by_k(seed: int, classes: tuple[int, ...], methods: tuple[str, ...]) -> Chart:
    """Places go by the square root of k, which gives the first edges room."""
    ticks = {np.sqrt(k): str(k) for k in (0, 5, 20, 50, 100, KS[-1])}
    across = figures.axis("edges k", (-0.3, 14.3), ticks=ticks, showgrid=False)
    wrong = {method: by_k(seed, classes, method).wrong for method in methods}
    return errors("k", KS, across, wrong, np.sqrt(KS))


def k_slider(k: int) -> Slider:
    about = "The most edges that each digit's forest may have."
    return Slider("k", "Edges k", k, KS, play=True, help=about)


@remembered
def verdict_by_k(seed: int, classes: tuple[int, ...], methods: tuple[str, str]) -> Note:
    frames = [""] * (KS[-1] + 1)
    curves = (by_k(seed, classes, method).wrong for method in methods)
    for k, first, second in zip(KS, *curves, strict=True):
        better, _ = METHODS[methods[int(second.sum() < first.sum())]]
        if compare(first, second).p_paired >= LEVEL:
            better = "neither method"
        sentence = f"With {counted(k, 'edge')} a forest, <b>{better}</b> is clearly better."
        if k == 0:
            sentence = "With no edges, both are naive Bayes: each pixel counts alone."
        frames[k] = verdict(sentence, methods, (first, second))
    return Note("verdict", frames, "verdict", "k")


def verdict(sentence: str, methods: Iterable[str], wrong: Iterable[np.ndarray]) -> str:
    """A sentence, over each method's error."""
    tiles = []
    for method, mistakes in zip(methods, wrong, strict=True):
        title, style = METHODS[method]
        tiles.append((f"wrong, {title}", percent(mistakes.mean(), 1), style.colour))
    return markup.verdict(sentence, *tiles)
