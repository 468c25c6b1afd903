"""Plotly figures as plain dicts: `go.Figure` validates for longer than a drag can wait."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pages.ui.theme import GRID, INK, MUTED, PAPER, SIGNED, Style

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
    across, up = _axis(x), _axis(y)
    defaults = {
        "xaxis": across,
        "yaxis": up,
        "margin": {
            "l": 58 if up.get("visible", True) else 4,
            "r": 12,
            "t": 30 if legend else 8,
            "b": 44 if across.get("visible", True) else 4,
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


def matrix(values: np.ndarray, names: Sequence[str], limit: float | None = None) -> Figure:
    """A signed square matrix, first row on top. `names` are ready for Plotly."""
    limit = limit or float(np.abs(values).max()) or 1.0
    cells: Trace = {"type": "heatmap", "z": values.astype(np.float32), "x": names, "y": names}
    cells |= {"zmin": -limit, "zmax": limit, "colorscale": SIGNED, "colorbar": {"thickness": 10}}
    cells["hovertemplate"] = "%{y}, %{x}: %{z:.3g}<extra></extra>"
    if len(values) <= 8:
        cells |= {"texttemplate": "%{z:.2f}", "textfont": {"color": INK}}
    axis = {"type": "category", "showgrid": False, "automargin": True, "constrain": "domain"}
    return figure([cells], axis, axis | {"autorange": "reversed"})


def square_axes(window: ArrayLike, **both: Any) -> dict[str, Any]:
    """Arguments for `figure`: at least this 2 × 2 window, on one scale."""
    x, y = np.asarray(window)
    return {"x": both | {"range": x}, "y": both | {"range": y, "scaleanchor": "x"}}


def circle(count: int) -> np.ndarray:
    """count × 2 places on the unit circle, clockwise from the top."""
    turn = 2 * np.pi * np.arange(count) / count
    return np.column_stack([np.sin(turn), np.cos(turn)])


def outward(places: np.ndarray) -> list[str]:
    """Text positions that face away from the origin."""
    sideways = np.where(places[:, 0] > 0, "middle right", "middle left")
    upright = np.where(places[:, 1] > 0, "top center", "bottom center")
    return np.where(np.abs(places[:, 0]) < 0.05, upright, sideways).tolist()


def xy(places: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """x and y of n × 2 places."""
    x, y = np.transpose(places).copy()
    return x, y


def joined(paths: Iterable[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """x and y of many n × 2 paths as one line with breaks."""
    gap = np.full((1, 2), np.nan, dtype=np.float32)
    return xy(np.concatenate([part for path in paths for part in (path, gap)] or [gap]))


class Piece(NamedTuple):
    """A path, or a disc or label at one point, shown in frames `start` to `stop` − 1."""

    x: ArrayLike
    y: ArrayLike
    start: int
    stop: int | None = None
    text: str = ""  # plain: the label, or else the tooltip


def scrubbed(trace: Trace, pieces: Iterable[Piece]) -> Trace:
    """A `line`, `points` or `labels` trace whose pieces the browser shows and hides by frame."""
    meta = {"pieces": [piece._asdict() for piece in pieces]}
    return trace | {"x": [None], "y": [None], "meta": meta}


def quick(trace: Trace) -> Trace:
    """A trace that the browser redraws without Plotly, as long as the axes stay as they are.

    The figure must fix its ranges. Any `text` is plain, one entry a point.
    """
    x, y, text = trace["x"], trace["y"], trace.get("text")
    if trace["mode"] == "lines":
        return scrubbed(trace, [Piece(x, y, 0)])
    each = zip(x, y, text or [""] * len(x), strict=True)
    return scrubbed(
        trace | {"text": None}, (Piece([a], [b], 0, None, words) for a, b, words in each)
    )


def rounded(low: float, high: float) -> list[float]:
    """A range with round ends, which small changes of `low` and `high` leave as it is."""
    if not high - low > 1e-300:
        return [low - 0.01, high + 0.01]
    step = 2.0 ** np.ceil(np.log2((high - low) / 7))
    return [step * np.floor(low / step - 0.1), step * np.ceil(high / step + 0.1)]


def cursor(frames: Iterable[int], low: float, high: float) -> Trace:
    """An upright line at x = the current frame."""
    pieces = (Piece([k, k], [low, high], k, k + 1) for k in frames)
    return scrubbed(line([], [], Style(INK), width=1.2), pieces)


def table(chart: Figure) -> "pd.DataFrame":
    """The numbers that a figure draws, one row a point or cell."""
    import pandas as pd

    rows = [
        {"series": trace.get("name") or f"trace {number}"} | point
        for number, trace in enumerate(chart["data"], start=1)
        for point in _drawn(trace)
    ]
    return pd.DataFrame(rows).dropna(subset="x").dropna(axis=1, how="all")


def _drawn(trace: Trace) -> Iterator[dict[str, Any]]:
    if "z" in trace:
        for (row, column), value in np.ndenumerate(trace["z"]):
            yield {"x": trace["x"][column], "y": trace["y"][row], "value": value}
    elif "meta" in trace:
        for piece in trace["meta"]["pieces"]:
            shown = {"from step": piece["start"] or None, "until step": piece["stop"]}
            for x, y in zip(piece["x"], piece["y"], strict=True):
                yield {"x": x, "y": y, "note": piece["text"] or None} | shown
    else:
        bars = trace.get("error_x") or trace.get("error_y")
        for n, (x, y) in enumerate(zip(trace["x"], trace["y"], strict=True)):
            interval = {"minus": bars["arrayminus"][n], "plus": bars["array"][n]} if bars else {}
            yield {"x": x, "y": y} | interval


def _scatter(x: ArrayLike, y: ArrayLike, name: str, **more: Any) -> Trace:
    return {"type": "scatter", "x": x, "y": y, "name": name, "showlegend": bool(name)} | more


def _axis(given: str | dict[str, Any]) -> dict[str, Any]:
    settings = {"title": given} if isinstance(given, str) else dict(given)
    title = {"text": settings.pop("title", ""), "standoff": 4}
    return {"title": title, "gridcolor": GRID, "zeroline": False, "fixedrange": True} | settings
