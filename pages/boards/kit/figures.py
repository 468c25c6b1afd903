"""Figures of lines, points, labels and cells, as plain dicts in Plotly's format.

`go.Figure` validates for longer than a drag can wait. A figure whose axes both have a range is
painted by assets/paint.js, within a frame; Plotly draws any other. All text is plain.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pages.boards.kit.theme import INK, MUTED, SIGNED, Shades, Style, tint

Figure = dict[str, Any]
Trace = dict[str, Any]
Axis = dict[str, Any]

_SIGNIFICANT = 3  # digits that tell a cell's shade; more would only lengthen the message


def figure(traces: Iterable[Trace], x: Axis, y: Axis, **layout: Any) -> Figure:
    return {"data": list(traces), "layout": {"xaxis": x, "yaxis": y} | layout}


def axis(
    title: str = "",
    ends: ArrayLike | None = None,
    *,
    log: bool = False,
    percent: bool = False,
    ticks: Mapping[float, str] | None = None,
    **more: Any,
) -> Axis:
    """`more` is Plotly's: the painter knows `visible`, `showgrid`, `zeroline`, and `dtick` as the
    least step between ticks."""
    made: Axis = {"title": {"text": title}}
    if ends is not None:
        made["range"] = np.log10(ends) if log else ends
    if log:
        made["type"] = "log"
    if percent:
        made["tickformat"] = ".3~p"
    if ticks is not None:
        made |= {"tickvals": list(ticks), "ticktext": list(ticks.values())}
    return made | more


BLANK = figure([], *[axis(ends=(0, 1), visible=False)] * 2)


def same_scale(x: Axis, y: Axis, grow: bool = True) -> tuple[Axis, Axis]:
    """Circles stay round: a range grows to fill the chart, or else the plot shrinks within it."""
    constrain = {"constrain": "range" if grow else "domain"}
    return x | constrain, y | constrain | {"scaleanchor": "x"}


def canvas(traces: Iterable[Trace], across: ArrayLike, up: ArrayLike, grow: bool = True) -> Figure:
    """A picture with no axes, to one scale. `across` and `up` are the ends of its ranges."""
    x, y = (axis(ends=ends, visible=False) for ends in (across, up))
    return figure(traces, *same_scale(x, y, grow))


def line(
    x: ArrayLike, y: ArrayLike, style: Style, name: str = "", width: float = 2.4, **more: Any
) -> Trace:
    """NaN breaks the line. A named trace is a layer, and in the legend unless `showlegend=False`.

    Any trace joins a layer through `legendgroup`. `hovertext` is a tip, or one a point.
    """
    stroke = {"color": style.colour, "dash": style.dash, "width": width}
    return _scatter(x, y, name, mode="lines", line=stroke) | more


def area(
    x: ArrayLike, y: ArrayLike, style: Style, name: str = "", opacity: float = 0.2, **more: Any
) -> Trace:
    """Closed shapes, parted by NaN, with no outline unless `width` is given. One in another is a
    hole."""
    more.setdefault("width", 0)
    return line(x, y, style, name, fill="toself", fillcolor=tint(style.colour, opacity), **more)


def band(x: ArrayLike, low: ArrayLike, high: ArrayLike, style: Style, **more: Any) -> Trace:
    """The area between two curves."""
    x, low, high = np.broadcast_arrays(x, low, high)
    return area(np.append(x, x[::-1]), np.append(low, high[::-1]), style, **more)


def boxes(
    left: ArrayLike, right: ArrayLike, low: ArrayLike, high: ArrayLike, style: Style, **more: Any
) -> Trace:
    """Rectangles, such as bars."""
    left, right, low, high, gap = np.broadcast_arrays(left, right, low, high, np.nan)
    x = np.column_stack([left, right, right, left, left, gap]).ravel()
    y = np.column_stack([low, low, high, high, low, gap]).ravel()
    more.setdefault("opacity", 0.75)
    return area(x, y, style, **more)


def points(
    x: ArrayLike, y: ArrayLike, style: Style, name: str = "", size: float = 10, **more: Any
) -> Trace:
    marker = {"color": style.colour, "symbol": style.symbol, "size": size}
    return _scatter(x, y, name, mode="markers", marker=marker) | more


def judged(places: np.ndarray, wrong: np.ndarray, style: Style, layer: str) -> list[Trace]:
    """One class's cases at n × 2 places: pale points, and a cross for each that is misjudged."""
    pale = style._replace(colour=tint(style.colour, 0.55))
    cross = style._replace(symbol="x")
    return [
        points(*xy(places[~wrong]), pale, size=5, legendgroup=layer),
        points(*xy(places[wrong]), cross, size=8, legendgroup=layer),
    ]


def labels(
    x: ArrayLike,
    y: ArrayLike,
    text: Iterable[str],
    colour: str = INK,
    position: str | Sequence[str] = "middle center",
    bold: bool = False,
    **more: Any,
) -> Trace:
    """`position` is such as "top right", or one a label. One that is not "middle center" gives
    way to the labels before it."""
    font = {"color": colour, "weight": 700 if bold else 400}
    written = {"text": list(text), "textposition": position, "textfont": font}
    return _scatter(x, y, "", mode="text", **written) | more


def cells(
    values: np.ndarray,
    x: ArrayLike,
    y: ArrayLike,
    ends: tuple[float, float],
    shades: Shades = SIGNED,
    key: Sequence[str] = (),
    **more: Any,
) -> Trace:
    """A heat map or a picture: `values[row, column]` is centred on `x[column]` and `y[row]`.

    NaN is a gap. `ends` are the values of the first and last shades, and `key` has the words for
    each in the legend. `hovertext` is one tip, or one a cell.
    """
    low, high = ends
    decimals = _SIGNIFICANT - int(np.log10(high - low))
    drawn = {"type": "heatmap", "x": x, "y": y, "z": np.round(values, decimals)}
    scale = {"zmin": low, "zmax": high, "colorscale": shades, "showscale": bool(key)}
    return drawn | scale | {"colorbar": {"tickvals": ends, "ticktext": key}} | more


def matrix(values: np.ndarray, names: Sequence[str], limit: float | None = None) -> Figure:
    """A signed square matrix, first row on top. Its numbers show where there is room."""
    limit = limit or float(np.nanmax(np.abs(values))) or 1.0
    places = np.arange(len(values))
    trace = cells(values, places, places, (-limit, limit), texttemplate="%{z:.2f}")
    ends = (-0.5, len(values) - 0.5)
    across = axis("", ends, ticks=dict(enumerate(names)), showgrid=False)
    return figure([trace], *same_scale(across, across | {"range": ends[::-1]}, grow=False))


def clickable(trace: Trace, event: str, values: Sequence[Any] = ()) -> Trace:
    """A click goes to the nearest part, which sends its value as `event`.

    A point's value is its entry of `values`, a `Piece` has its own, and any other has the first.
    """
    return _with_meta(trace, event=event) | {"customdata": values}


def pointable(trace: Trace, event: str, values: Sequence[Any] = ()) -> Trace:
    """Like `clickable`, for a hover, a tap or the arrow keys, and with no step in the history."""
    return _with_meta(trace, point=event) | {"customdata": values}


def events(figure: Figure) -> set[str]:
    """The names of the events that its clicks send."""
    return {trace.get("meta", {}).get("event") for trace in figure["data"]} - {None}


def without_events(figure: Figure, names: Collection[str]) -> Figure:
    """The same picture, in which no click sends any of these."""
    traces = [
        _with_meta(trace, event=None) if trace.get("meta", {}).get("event") in names else trace
        for trace in figure["data"]
    ]
    return figure | {"data": traces}


class Piece(NamedTuple):
    """A part of a trace, shown in frames `start` to `stop` − 1."""

    x: ArrayLike
    y: ArrayLike
    start: int = 0
    stop: int | None = None
    text: str = ""  # the label, or else the tip
    value: Any = None


def in_pieces(trace: Trace, pieces: Iterable[Piece]) -> Trace:
    """A trace whose parts each have their own frames, tip and click."""
    return _with_meta(trace, pieces=list(pieces))


def strokes(pieces: Iterable[Piece], style: Style, name: str = "", **more: Any) -> Trace:
    """A `line` in pieces."""
    return in_pieces(line([], [], style, name, **more), pieces)


def cursor(frames: Iterable[int], low: float, high: float) -> Trace:
    """An upright line at x = the current frame."""
    pieces = (Piece([k, k], [low, high], k, k + 1) for k in frames)
    return strokes(pieces, Style(MUTED), width=1.5)


def circle(count: int) -> np.ndarray:
    """count × 2 places on the unit circle, clockwise from the top."""
    turn = 2 * np.pi * np.arange(count) / count
    return np.column_stack([np.sin(turn), np.cos(turn)])


def xy(places: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """x and y of n × 2 places."""
    x, y = np.transpose(places)
    return x, y


def joined(paths: Iterable[ArrayLike]) -> tuple[np.ndarray, np.ndarray]:
    """x and y of many n × 2 paths as one line with breaks."""
    gap = np.full((1, 2), np.nan)
    return xy(np.concatenate([part for path in paths for part in (path, gap)] or [gap]))


def rounded(low: float, high: float) -> list[float]:
    """A range with round ends, which small changes of `low` and `high` leave as it is."""
    if not high - low > 1e-300:
        return [low - 0.01, high + 0.01]
    step = 2.0 ** np.ceil(np.log2((high - low) / 7))
    return [step * np.floor(low / step - 0.1), step * np.ceil(high / step + 0.1)]


def _with_meta(trace: Trace, **more: Any) -> Trace:
    return trace | {"meta": trace.get("meta", {}) | more}


def _scatter(x: ArrayLike, y: ArrayLike, name: str, **more: Any) -> Trace:
    layer = {"name": name, "legendgroup": name, "showlegend": bool(name)}
    return {"type": "scatter", "x": x, "y": y} | layer | more
