"""The items and shapes that the sections share."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pages.boards.kit.figures import Axis, Figure, axis, boxes, figure, labels
from pages.boards.kit.items import Chart, Slider
from pages.boards.kit.text import shortened
from pages.boards.kit.theme import MUTED, Style

QUIET = Style(MUTED)
HALF_BAR = 0.36  # of the step from one bar to the next
TERM_WIDTH = 33  # letters


def short(text: object, width: int = 40) -> str:
    whole = str(text)
    return whole if len(whole) <= width else whole[: width - 1] + "…"


def term_name(features: Sequence[str]) -> str:
    """Both names of a pair stay in sight."""
    return " × ".join(shortened(features, TERM_WIDTH // 2 - 1)) if features[1:] else features[0]


def menu(names: Sequence[str]) -> dict[Any, str]:
    """The options of a choice, by place."""
    return dict(enumerate(shortened(names, 60)))


def listing(names: Sequence[str], width: int = 22, least: int = 0) -> Axis:
    """An upright axis with a name at 0, 1, 2… from the top, and room for `least` of them."""
    spare = max(least - len(names), 0) / 2
    ticks: Mapping[float, str] = dict(enumerate(shortened(names, width)))
    return axis("", (len(names) - 0.5 + spare, -0.5 - spare), ticks=ticks, showgrid=False)


def bars(
    names: Sequence[str],
    values: ArrayLike,
    written: Sequence[str],
    styles: Sequence[Style],
    top: float,
    width: int = 22,
) -> Figure:
    """A bar a name, of at most `top`, with its number at its end."""
    values = np.nan_to_num(values)
    y = np.arange(len(names))
    traces = [
        boxes(
            0, value, at - HALF_BAR, at + HALF_BAR, style, hovertext=f"{short(name, 200)}: {text}"
        )
        for at, name, value, text, style in zip(y, names, values, written, styles, strict=True)
    ]
    traces.append(labels(values, y, written, position="middle right"))
    room = 1.1 + 0.035 * max(map(len, written), default=0)
    return figure(traces, axis("", (0, room * top), ticks={}), listing(names, width, 3))


def nearest_slider(
    name: str,
    label: str,
    value: float,
    written: str,
    stops: Sequence[float],
    words: Sequence[str],
    span: int = 12,
) -> Slider:
    """For a value that may lie between the stops: the nearest one reads `written`."""
    at = int(np.abs(np.subtract(stops, value)).argmin())
    return Slider(
        name, label, stops[at], stops, [*words[:at], written, *words[at + 1 :]], span=span
    )


def awaited(name: str, title: str, **more: Any) -> Chart:
    """Holds the place of a chart that is still to be worked out."""
    blank = axis("", (-1, 1), visible=False)
    drawn = figure([labels([0], [0], ["Not worked out yet"], MUTED)], blank, blank)
    return Chart(name, title, drawn, dict, **more)
