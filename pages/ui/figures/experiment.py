"""The charts of the paper's experiment. Errors are drawn in per cent."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lrcore.experiment.rejection import Curve, ErrorGiven
from lrcore.experiment.runs import TRUE_LABELS
from lrcore.significance import Comparison, Rate
from pages.ui.figures.base import Figure, Trace, band, figure, line, points
from pages.ui.theme import CORRECTED, CYCLE, PLAIN, TRUTH, Style, tint

_ERROR = {"title": "Error", "ticksuffix": "%", "hoverformat": ".2f"}
_MEASURES = {
    "cycles": ("Cycles", CYCLE),
    "margin": ("Plain score margin", PLAIN),
    "confidence": ("Corrected confidence", CORRECTED._replace(dash="dashdot")),
}


def error_dots(results: Mapping[str, Comparison]) -> Figure:
    """One error and its interval a line, against the plain error."""
    names, plain = list(results), next(iter(results.values())).before
    ends = [-0.6, len(names) - 0.4]
    traces = [line([100 * plain.value] * 2, ends, PLAIN, "No correction")]
    for cheats, style, label in ((False, CORRECTED, "Corrected"), (True, TRUTH, "True labels")):
        places = [n for n, name in enumerate(names) if (name == TRUE_LABELS) == cheats]
        if places:
            values, bars = _with_bars([results[names[n]].after for n in places], style)
            traces.append(points(values, places, style, label, error_x=bars, hoverinfo="x"))
    axis = {"tickvals": list(range(len(names))), "ticktext": names, "range": ends[::-1]}
    rates = 100 * np.array([plain, *(result.after for result in results.values())])
    across = {"range": [rates.min(), rates.max()] + 0.04 * np.ptp(rates) * np.array([-1, 1])}
    return figure(traces, _ERROR | across, axis | {"automargin": True})


def error_by_count(steps: Sequence[ErrorGiven], title: str) -> Figure:
    values, bars = _with_bars([step.error for step in steps], CYCLE)
    text = [f"{step.rows:,} rows" for step in steps]
    levels = ["all rows", *(f"{step.at_least}+" for step in steps[1:])]
    trace = _marked(
        levels, values, CYCLE, "Corrected error", error_y=bars, text=text, showlegend=False
    )
    across = {"title": title, "type": "category", "automargin": True}
    return figure([trace], across, _ERROR | {"range": [0, 104]})


def coverage(curves: Mapping[str, Curve]) -> Figure:
    """Cycles can reject the cyclic rows and no more, so their curve stops early."""
    last_x, last_y = 100 * np.array(curves["cycles"])[:, :1]
    traces = [points(last_x, last_y, CYCLE)]
    for measure, curve in curves.items():
        name, style = _MEASURES[measure]
        x, y = 100 * np.array(curve)
        shown = x >= min(60, last_x[0])
        traces.append(line(x[shown], y[shown], style, name, 3.5 if measure == "cycles" else 2.2))
    return figure(traces, {"title": "Rows kept", "ticksuffix": "%", "hoverformat": ".1f"}, _ERROR)


def rounds(runs: Mapping[str, Sequence[Comparison]], ceiling: Comparison) -> Figure:
    """Figure 2. The band is the interval of the last run."""
    *_, last = runs.values()
    turns = np.arange(1, len(last) + 1)
    styles = (CORRECTED._replace(dash="dashdot", symbol="diamond-open"), CORRECTED)
    traces = [
        _interval(turns, last),
        _level(turns, ceiling.before, PLAIN, "No correction"),
        *(
            _marked(turns, _errors(results), style, name)
            for (name, results), style in zip(runs.items(), styles, strict=True)
        ),
        _level(turns, ceiling.after, TRUTH, "True labels"),
    ]
    return figure(traces, {"title": "Round", "dtick": 1}, _ERROR)


def by_gate(results: Mapping[str, Comparison], chosen: str) -> Figure:
    gates, runs = np.array(list(results)), list(results.values())
    ring = Style(TRUTH.colour, symbol="circle-open")
    traces = [
        _interval(gates, runs),
        _level(gates, runs[0].before, PLAIN, "No correction"),
        _marked(gates, _errors(runs), CORRECTED, "Corrected"),
        points([chosen], _errors([results[chosen]]), ring, "Your gate", 18),
    ]
    return figure(traces, {"title": "Gate", "type": "category"}, _ERROR)


def _errors(results: Sequence[Comparison]) -> list[float]:
    return [100 * result.after.value for result in results]


def _with_bars(rates: Sequence[Rate], style: Style) -> tuple[np.ndarray, dict[str, Any]]:
    value, low, high = 100 * np.array(rates).T
    return value, {"array": high - value, "arrayminus": value - low, "color": style.colour}


def _marked(x: Any, y: Any, style: Style, name: str, **more: Any) -> Trace:
    marker = {"symbol": style.symbol, "size": 8}
    return line(x, y, style, name, mode="lines+markers", marker=marker) | more


def _level(x: np.ndarray, rate: Rate, style: Style, name: str) -> Trace:
    return line(x, np.full(len(x), 100 * rate.value), style, name)


def _interval(x: np.ndarray, results: Sequence[Comparison]) -> Trace:
    _, low, high = 100 * np.array([result.after for result in results]).T
    return band(x, low, high, tint(CORRECTED.colour, 0.13))
