"""What the sections share. A digit is one unit square, with y downwards."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lrcore.digits import POOLED_SIDE
from lrcore.significance import rate
from pages.boards.digits.settings import KS
from pages.boards.digits.study import by_k
from pages.boards.kit import figures, theme
from pages.boards.kit.cache import remembered
from pages.boards.kit.figures import Axis, Figure, Piece, Trace
from pages.boards.kit.items import Chart, Columns, Slider
from pages.boards.kit.text import percent
from pages.boards.kit.theme import INK

# The title and the style of each way to read a digit.
METHODS = {
    "chow-liu": ("Chow-Liu", theme.CHOW_LIU),
    "discriminative": ("Discriminative", theme.DISCRIMINATIVE),
    "least-error": ("Least-error (ours)", theme.LEAST_ERROR),
    "plain": ("plain", theme.PLAIN),
    "corrected": ("corrected", theme.CORRECTED),
}


def sheet(traces: Iterable[Trace], width: float, height: float) -> Figure:
    across = figures.axis(ends=(0, width), visible=False)
    down = figures.axis(ends=(height, 0), visible=False)
    return figures.figure(traces, *figures.same_scale(across, down))


def picture(values: np.ndarray, left: float = 0, top: float = 0, **more: Any) -> Trace:
    """A square of values, which are ink from 0 to 1 unless `more` has other `ends` and `shades`."""
    side = math.isqrt(values.size)
    middles = ((np.arange(side) + 0.5) / side).round(3)
    shading = {"ends": (0, 1), "shades": theme.fading(INK)} | more
    square = values.reshape(side, side) + 0  # as numbers, if they are booleans
    return figures.cells(square, left + middles, top + middles, **shading)


def centres(pixels: ArrayLike, left: float = 0) -> tuple[np.ndarray, np.ndarray]:
    """x and y of some of the pixels that the forests see."""
    rows, columns = (np.array(np.divmod(pixels, POOLED_SIDE)) + 0.5) / POOLED_SIDE
    return (left + columns).round(3), rows.round(3)


def gallery(
    name: str, title: str, about: str, ink: np.ndarray, data: Columns, columns: int, click: str = ""
) -> Chart:
    """A picture for each line of `data`, which is its tip. Its "row" counts from 1."""
    traces = []
    for place, row in enumerate(data["row"]):
        top, left = divmod(place, columns)
        tip = ", ".join(f"{heading} {values[place]}" for heading, values in data.items())
        drawn = picture(ink[row - 1], left, top, hovertext=tip)
        traces.append(figures.clickable(drawn, click, [row]) if click else drawn)
    height = max(np.ceil(len(traces) / columns), 1)
    return Chart(name, title, sheet(traces, columns, height), lambda: data, about, height=200)


def errors(
    slider: str, stops: Sequence[int], across: Axis, wrong: Mapping[str, np.ndarray], places: Any
) -> Chart:
    """Each method's error, from stops × digits that are `wrong`. A mark follows the `slider`."""
    traces, data, top = [], dict[str, Any]({slider: stops}), 0.0
    for method, rows in wrong.items():
        title, style = METHODS[method]
        error, low, high = np.transpose([rate(row) for row in rows])
        marks = (Piece([x], [y], at, at + 1) for x, y, at in zip(places, error, stops, strict=True))
        traces += [
            figures.band(places, low, high, style, opacity=0.1, legendgroup=title),
            figures.line(places, error, style, title),
            figures.in_pieces(figures.points([], [], style, size=11, legendgroup=title), marks),
        ]
        data |= {f"error, {title}": error, f"95% from, {title}": low, f"95% to, {title}": high}
        top = max(top, high.max())
    drawn = figures.figure(traces, across, figures.axis("", (0, 1.05 * top), percent=True))
    about = f"on {len(rows[0]):,} digits, with 95% intervals."
    return Chart("error", "Held-out error", drawn, lambda: data, about, scrub=slider)


@remembered
def errors_by_k(seed: int, classes: tuple[int, ...], methods: tuple[str, ...]) -> Chart:
    """Places go by the square root of k, which gives the first edges room."""
    ticks = {np.sqrt(k): str(k) for k in (0, 1, 5, 10, 20, 50, 100, KS[-1])}
    across = figures.axis("edges k", (-0.3, 14.3), ticks=ticks, showgrid=False)
    wrong = {method: by_k(seed, classes, method).wrong for method in methods}
    return errors("k", KS, across, wrong, np.sqrt(KS))


def k_slider(k: int) -> Slider:
    about = "The most edges that each digit's forest may have."
    return Slider("k", "Edges k", k, KS, play=True, help=about)


def tiles(methods: Iterable[str], wrong: Iterable[np.ndarray]) -> list[tuple[str, str, str]]:
    """Each method's error, for a verdict."""
    return [
        (METHODS[method][0], percent(row.mean(), 1), METHODS[method][1].colour)
        for method, row in zip(methods, wrong, strict=True)
    ]
