"""Plotly figures as plain dicts: `go.Figure` validates for longer than a drag can wait."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pages.ui.theme import GRID, INK, MUTED, PAPER, Style

if TYPE_CHECKING:
    import pandas as pd

Figure = dict[str, Any]
Trace = dict[str, Any]

HIDDEN = {"visible": False}


def figure(
    traces: Iterable[Trace],
    x: str | dict[str, Any] = "",
    y: str | dict[str, Any] = "",
    **layout: Any,
) -> Figure:
    """`x` and `y` are axis titles, or Plotly axis settings whose "title" may be plain text."""
    data = list(traces)
    legend = any(trace.get("showlegend") for trace in data)
    defaults = {
        "xaxis": _axis(x),
        "yaxis": _axis(y),
        "margin": {
            "l": 4 if y == HIDDEN else 58,
            "r": 12,
            "t": 30 if legend else 8,
            "b": 4 if x == HIDDEN else 42,
        },
        "showlegend": legend,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemclick": False},
        "font": {"color": INK, "size": 13},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "hoverlabel": {"bgcolor": PAPER, "font": {"color": INK}, "namelength": -1},
        "dragmode": False,
    }
    return {"data": data, "layout": defaults | layout}


def line(
    x: ArrayLike, y: ArrayLike, style: Style, name: str = "", width: float = 2.2, **more: Any
) -> Trace:
    """A named trace is in the legend. NaN breaks the line."""
    stroke = {"color": style.colour, "dash": style.dash, "width": width}
    return _scatter(x, y, name, mode="lines", line=stroke) | more


def points(
    x: ArrayLike, y: ArrayLike, style: Style, name: str = "", size: float = 10, **more: Any
) -> Trace:
    marker = {"color": style.colour, "symbol": style.symbol, "size": size}
    return _scatter(x, y, name, mode="markers", marker=marker) | more


def labels(x: ArrayLike, y: ArrayLike, text: Iterable[str], **more: Any) -> Trace:
    return _scatter(x, y, "", mode="text", text=list(text), hoverinfo="skip") | more


def band(x: ArrayLike, low: ArrayLike, high: ArrayLike, fill: str, name: str = "") -> Trace:
    """The area between two curves, such as an interval."""
    across, up = np.append(x, np.flip(x)), np.append(low, np.flip(high))
    return line(across, up, Style(MUTED), name, 0, fill="toself", fillcolor=fill, hoverinfo="skip")


def joined(paths: Iterable[np.ndarray]) -> np.ndarray:
    """x and y of many n × 2 paths as one line with breaks."""
    gap = np.full((1, 2), np.nan)
    return np.concatenate([part for path in paths for part in (path, gap)] or [gap]).T.copy()


class Piece(NamedTuple):
    """A path, or a label at one point, shown in frames `start` to `stop` − 1."""

    x: ArrayLike
    y: ArrayLike
    start: int
    stop: int | None = None
    text: str = ""  # plain: the label, or the path's tooltip


def scrubbed(trace: Trace, pieces: Iterable[Piece]) -> Trace:
    """A `line` or `labels` trace whose pieces the browser shows and hides as a slider scrubs."""
    meta = {"pieces": [piece._asdict() for piece in pieces]}
    return trace | {"x": [None], "y": [None], "meta": meta}


def cursor(frames: Iterable[int], low: float, high: float) -> Trace:
    """An upright line at x = the current frame."""
    pieces = (Piece([k, k], [low, high], k, k + 1) for k in frames)
    return scrubbed(line([], [], Style(INK), width=1.2), pieces)


def table(chart: Figure) -> "pd.DataFrame":
    """The numbers that a figure draws, one row a point or cell."""
    import pandas as pd

    parts = []
    for number, trace in enumerate(chart["data"], start=1):
        series = trace.get("name") or f"trace {number}"
        if "z" in trace:
            rows, columns = np.indices(np.shape(trace["z"])).reshape(2, -1)
            x, y = (
                np.asarray(trace[axis])[index] if axis in trace else index
                for axis, index in (("x", columns), ("y", rows))
            )
            drawn = [{"x": x, "y": y, "value": np.ravel(trace["z"])}]
        else:
            drawn = trace.get("meta", {}).get("pieces", [{"x": trace["x"], "y": trace["y"]}])
        parts += [pd.DataFrame({"series": series} | part).dropna(subset="x") for part in drawn]
    return pd.concat([part for part in parts if len(part)] or [pd.DataFrame()], ignore_index=True)


def _scatter(x: ArrayLike, y: ArrayLike, name: str, **more: Any) -> Trace:
    return {"type": "scatter", "x": x, "y": y, "name": name, "showlegend": bool(name)} | more


def _axis(given: str | dict[str, Any]) -> dict[str, Any]:
    settings = {"title": given} if isinstance(given, str) else dict(given)
    title = {"text": settings.pop("title", ""), "standoff": 6}
    return {"title": title, "gridcolor": GRID, "zeroline": False, "fixedrange": True} | settings
