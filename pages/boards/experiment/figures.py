"""The experiments' pictures. Each function gives a figure and the numbers that it shows."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lrcore.experiment.rejection import Curve, ErrorGiven
from lrcore.experiment.runs import TRUE_LABELS
from lrcore.significance import Comparison, Rate
from pages.boards.experiment.words import GATE_NAMES, SCOPES, STYLES, with_test
from pages.boards.kit.figures import (
    Axis,
    Trace,
    axis,
    band,
    boxes,
    clickable,
    figure,
    labels,
    line,
    points,
    rounded,
    xy,
)
from pages.boards.kit.match_graph import Drawn
from pages.boards.kit.text import counted, percent
from pages.boards.kit.theme import CORRECTED, CYCLE, INK, MUTED, PLAIN, TRUTH, Style, tint

BLANK: Drawn = figure([], *[axis(ends=(0, 1), visible=False)] * 2), {}
_MEASURES = {"cycles": CYCLE, "margin": PLAIN, "confidence": CORRECTED._replace(dash="dashdot")}
_MOST_DOTS = 300
FEWEST_ROWS = 10  # the error of fewer tells nothing


def changes(
    results: Mapping[bool, Comparison], parts: Sequence[dict[str, float]], noun: str
) -> Drawn:
    """A bar for the change in error of each scope, and a dot for each part's own change."""
    plain = results[False].before.value
    traces = []
    whole = [x.after.value - plain for x in results.values()]
    names = list(parts[0])
    by_part = np.array([list(each.values()) for each in parts])
    every = 100 * np.append(by_part, [0, *whole])
    low, high = rounded(every.min(), every.max())
    for place, (scope, result) in enumerate(results.items()):
        style, layer = STYLES[scope], {"legendgroup": SCOPES[scope].capitalize()}
        dots = 100 * by_part[place, :_MOST_DOTS]
        across = place + 0.6 * ((np.arange(len(dots)) + 0.5) / len(dots) - 0.5)
        tips = [f"{name}: {dot:+.1f} points" for name, dot in zip(names, dots, strict=False)]
        traces += [
            boxes(place - 0.36, place + 0.36, 0, 100 * whole[place], style, opacity=0.35, width=2)
            | layer,
            points(across, dots, style, hovertext=tips, size=9) | layer,
            labels([place], [high], [with_test(result)], INK, "top center", True) | layer,
        ]
    right = len(results) - 0.5
    traces += [
        line([-0.5, right], [0, 0], PLAIN),
        labels([-0.5], [low], ["↓ fewer errors"], INK, "top right"),
    ]
    ticks = {0.0: "the paper's", 1.0: f"ours: one a {noun}"}
    up = axis(f"change from the plain {percent(plain)}, in points", (low, high + (high - low) / 15))
    data: dict[str, Any] = {"rows": ["all", *names]}
    for scope, total, each in zip(results, whole, by_part, strict=True):
        data[f"change in error, {SCOPES[scope]}"] = [total, *each]
    return figure(traces, axis("", (-0.5, right), ticks=ticks, showgrid=False), up), data


def dots(names: Sequence[str], results: Mapping[bool, Mapping[str, Comparison]]) -> Drawn:
    """A line for each name: each scope's error with its interval, if it is known."""
    plain = next(iter(results[False].values())).before
    every = [plain, *(x.after for found in results.values() for x in found.values())]
    least, most = np.min(every), np.max(every)
    column = (most - least) / 5  # the width of each scope's numbers, to the right of the lines
    ends = len(names) - 0.5, -0.5
    traces = [line([plain.value] * 2, ends, PLAIN, "Plain")]
    data: dict[str, Any] = {"method": ["Plain", *names]}
    for scope, found in results.items():
        style, layer = STYLES[scope], SCOPES[scope].capitalize()
        lift = 0.4 * (scope - 0.5) if len(results) > 1 else 0
        lines = np.array([names.index(name) for name in found])
        places = lines + lift
        beside = np.full(len(found), most + (0.7 + scope) * column)
        errors, low, high = np.transpose([x.after for x in found.values()])
        tips = [f"{name}: {with_test(x)} against plain" for name, x in found.items()]
        y, x = _whiskers(places, low, high)
        traces += [
            line(x, y, Style(tint(style.colour, 0.4)), legendgroup=layer),
            points(errors, places, style, layer, 9, hovertext=tips),
            labels(beside, lines, map(percent, errors), style.colour, legendgroup=layer),
        ]
        known = [found[name].after if name in found else None for name in names]
        data |= _columns([plain, *known], f", {SCOPES[scope]}")
    down = axis("", ends, ticks=dict(enumerate(names)), showgrid=False)
    across = axis("", (least - column / 5, most + (0.3 + len(results)) * column), percent=True)
    return figure(traces, across, down), data


def error_given(steps: Sequence[ErrorGiven], title: str) -> Drawn:
    steps = [steps[0], *(step for step in steps[1:] if step.rows >= FEWEST_ROWS)]
    places = np.arange(len(steps))
    rates = [step.error for step in steps]
    errors, low, high = np.transpose(rates)
    names = ["all rows", *(f"{step.at_least:,}+" for step in steps[1:])]
    traces = [
        line(*_whiskers(places, low, high), Style(tint(CYCLE.colour, 0.4))),
        line(places, errors, CYCLE),
        points(places, errors, Style(CYCLE.colour)),
        labels(places, errors, (percent(x, 1) for x in errors), INK, "top left"),
        labels(places, places * 0, [counted(x.rows, "row") for x in steps], MUTED, "top center"),
    ]
    across = axis(title, (-0.4, len(steps) - 0.6), ticks=dict(enumerate(names)), showgrid=False)
    data = {f"{title}, at least": [x.at_least for x in steps], "rows": [x.rows for x in steps]}
    return figure(traces, across, axis("error", (0, 1.03), percent=True)), data | _columns(rates)


def coverage(curves: Mapping[str, Curve]) -> Drawn:
    """Cycles can set aside the cyclic rows and no more, so their curve stops early."""
    least = min(0.75, curves["cycles"].coverage[0])
    shown = {name: np.array(curve)[:, curve.coverage >= least] for name, curve in curves.items()}
    traces = [
        line(x, y, _MEASURES[name], f"By {name}", 3.5 if name == "cycles" else 2.2)
        for name, (x, y) in shown.items()
    ]
    traces.append(points(*xy(shown["cycles"].T[:1]), CYCLE, legendgroup="By cycles"))
    kept, errors = np.hstack(list(shown.values()))
    measures = [name for name, (x, _) in shown.items() for _ in x]
    drawn = figure(traces, axis("rows kept", (least, 1), percent=True), _error_axis(errors))
    return drawn, {"set aside by": measures, "share of rows kept": kept, "error": errors}


def rounds(runs: Mapping[str, Sequence[Comparison]], ceiling: Comparison, style: Style) -> Drawn:
    """Figure 2. The band is the interval of the last run."""
    first, last = runs
    turns = np.arange(len(runs[last])) + 1
    styles = {first: style._replace(dash="dashdot"), last: style}
    traces, data = _curves(turns, runs, styles, last)
    data[TRUE_LABELS] = np.full(len(turns), ceiling.after.value)
    traces.append(line(turns, data[TRUE_LABELS], TRUTH, TRUE_LABELS))
    up = _error_axis(list(data.values()))
    return figure(traces, axis("round", (0.8, turns[-1] + 0.2), dtick=1), up), {
        "round": turns
    } | data


def by_gate(results: Mapping[bool, Sequence[Comparison]], per_group: bool, chosen: int) -> Drawn:
    """Each scope's error at each gate. A ring marks the chosen scope and gate."""
    places = np.arange(len(GATE_NAMES))
    layers = {scope: SCOPES[scope].capitalize() for scope in results}
    runs = {layers[scope]: results[scope] for scope in results}
    styles = {layers[scope]: STYLES[scope] for scope in results}
    traces, data = _curves(places, runs, styles, layers[per_group], event="gate-step")
    ring = Style(INK, symbol="circle-open")
    traces.append(points([chosen], [results[per_group][chosen].after.value], ring, size=22))
    names = dict(enumerate(name.removesuffix("×") for name in GATE_NAMES.values()))
    across = axis("gate", (-0.4, len(places) - 0.4), ticks=names | {len(places) - 1: "∞"})
    up = _error_axis(list(data.values()))
    return figure(traces, across, up), {"gate": list(GATE_NAMES.values())} | data


def _curves(
    x: np.ndarray,
    runs: Mapping[str, Sequence[Comparison]],
    styles: Mapping[str, Style],
    banded: str,
    event: str = "",
) -> tuple[list[Trace], dict[str, Any]]:
    """Each run's errors and the plain one, with the intervals of one run. A click sends its x."""
    _, low, high = np.transpose([each.after for each in runs[banded]])
    data: dict[str, Any] = {"Plain": [each.before.value for each in runs[banded]]}
    traces = [
        band(x, low, high, styles[banded], opacity=0.1, legendgroup="95% intervals"),
        line(x, data["Plain"], PLAIN, "Plain"),
    ]
    for name, run in runs.items():
        errors = [each.after.value for each in run]
        marks = points(x, errors, styles[name], legendgroup=name, hovertext=[*map(with_test, run)])
        traces.append(line(x, errors, styles[name], name))
        traces.append(clickable(marks, event, x.tolist()) if event else marks)
        data |= _columns([each.after for each in run], f", {name}")
    return traces, data


def _error_axis(errors: Any) -> Axis:
    low, high = rounded(100 * np.min(errors), 100 * np.max(errors))
    return axis("error", (max(low, 0) / 100, min(high, 100) / 100), percent=True)


def _whiskers(places: np.ndarray, low: np.ndarray, high: np.ndarray) -> tuple[Any, Any]:
    """x and y of an upright line at each place."""
    return places.repeat(3), np.column_stack([low, high, low * np.nan]).ravel()


def _columns(rates: Sequence[Rate | None], suffix: str = "") -> dict[str, Any]:
    cells = np.transpose([rate or [np.nan] * 3 for rate in rates])
    names = ("error", "95% interval from", "95% interval to")
    return {name + suffix: column for name, column in zip(names, cells, strict=True)}
