"""The items and shapes that the sections share."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from pages.boards.kit.figures import Axis, Figure, axis, boxes, figure, labels
from pages.boards.kit.items import Slider
from pages.boards.kit.text import shortened
from pages.boards.kit.theme import MUTED, P, Style

QUIET = Style(MUTED)
HALF_BAR = 0.36  # of the step from one bar to the next
TERM_WIDTH = 33  # letters
MOST_CLASSES = 26  # in a chart
_LETTER = 0.035  # the room that one takes, as a share of the longest bar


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


class Bar(NamedTuple):
    name: str
    value: float
    written: str
    style: Style


def bars(shown: Sequence[Bar], width: int = 22) -> Figure:
    """Each has its number at its end."""
    traces = []
    for y, (name, value, written, style) in enumerate(shown):
        traces += [
            boxes(0, value, y - HALF_BAR, y + HALF_BAR, style, hovertext=short(name, 200)),
            labels([value], [y], [written], position="middle right"),
        ]
    ends = (bar.value * (1.1 + _LETTER * len(bar.written)) for bar in shown)
    across = axis("", (0, max(ends, default=0) or 1), ticks={})
    return figure(traces, across, listing([bar.name for bar in shown], width, 3))


def ranked(names: Sequence[str], values: np.ndarray, form: str, marked: int) -> Figure:
    """The classes with the largest values, each written in the format `form`."""
    largest = np.argsort(-values, kind="stable")[:MOST_CLASSES]
    return bars(
        [
            Bar(names[i], values[i], format(values[i], form), P if i == marked else QUIET)
            for i in largest
        ]
    )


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
