"""The experiments' pictures. Each function gives a figure and the numbers that it shows."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lrcore.experiment.rejection import Curve, ErrorGiven
from lrcore.significance import Comparison, Rate
from pages.boards.experiment.words import GATE_NAMES, SCOPES, STYLES, p_value, with_test
from pages.boards.kit.figures import (
    Axis,
    Trace,
    axis,
    band,
    boxes,
    clickable,
    figure,
    joined,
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


def changes(results: Mapping[bool, Comparison], by_group: Sequence[np.ndarray], noun: str) -> Drawn:
    """A bar for the change in error of each scope, and a dot for each group's own change."""
    plain, traces = results[False].before.value, []
    whole = [x.after.value - plain for x in results.values()]
    low, high = rounded(*100 * np.sort(np.hstack([0, *whole, *by_group]))[[0, -1]])
    for place, (apart, result) in enumerate(results.items()):
        style, layer = STYLES[apart], {"legendgroup": SCOPES[apart].capitalize()}
        dots = 100 * by_group[place][:_MOST_DOTS]
        across = place + 0.6 * ((np.arange(len(dots)) + 0.5) / max(len(dots), 1) - 0.5)
        tips = [f"{noun} {n + 1}: {dot:+.1f} points" for n, dot in enumerate(dots)]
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
    names = {0.0: "the paper's", 1.0: f"ours: one a {noun}"}
    up = axis(f"change from the plain {percent(plain)}, in points", (low, high + (high - low) / 15))
    groups = [f"{noun} {n + 1}" for n in range(len(by_group[0]))]
    data: dict[str, Any] = {"rows": ["all", *groups]}
    for apart, total, each in zip(results, whole, by_group, strict=True):
        data[f"change in error, {SCOPES[apart]}"] = [total, *each]
    return figure(traces, axis("", (-0.5, right), ticks=names, showgrid=False), up), data


def dots(names: Sequence[str], results: Mapping[bool, Mapping[str, Comparison]]) -> Drawn:
    """A line for each name: each scope's error with its interval, if it is known."""
    plain = next(iter(results[False].values())).before
    ends, rates = (len(names) - 0.5, -0.5), [plain]
    traces = [line([plain.value] * 2, ends, PLAIN, "Plain")]
    data: dict[str, Any] = {"method": ["Plain", *names]}
    for apart, found in results.items():
        lift = 0.36 * (apart - 0.5) * (len(results) > 1)
        places, after = [names.index(x) + lift for x in found], [x.after for x in found.values()]
        tips = [f"{name}: {with_test(x)} against plain" for name, x in found.items()]
        traces += _marks(places, after, STYLES[apart], SCOPES[apart].capitalize(), tips, False)
        known = [found[name].after if name in found else None for name in names]
        data |= _columns([plain, *known], f", {SCOPES[apart]}")
        rates += after
    down = axis("", ends, ticks=dict(enumerate(names)), showgrid=False)
    return figure(traces, _error_axis(rates, ""), down), data


def error_given(steps: Sequence[ErrorGiven], title: str) -> Drawn:
    places, rates = np.arange(len(steps)), [step.error for step in steps]
    tips = [f"{percent(step.error.value)} of {counted(step.rows, 'row')}" for step in steps]
    names = ["all rows", *(f"{step.at_least:,}+" for step in steps[1:])]
    traces = [
        line(places, [rate.value for rate in rates], CYCLE),
        *_marks(places, rates, CYCLE._replace(symbol="circle"), "", tips, True),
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
    rates = {name: [x.after for x in results] for name, results in runs.items()}
    *_, last = rates.values()
    turns = np.arange(1, len(last) + 1)
    levels = {"Plain": (ceiling.before, PLAIN), "True labels (cheating)": (ceiling.after, TRUTH)}
    traces = [_band(turns, last, style)]
    data: dict[str, Any] = {"round": turns}
    for name, (rate, look) in levels.items():
        data[name] = [rate.value] * len(turns)
        traces.append(line(turns, data[name], look, name))
    for (name, each), look in zip(
        rates.items(), (style._replace(dash="dashdot"), style), strict=True
    ):
        traces.append(line(turns, [rate.value for rate in each], look, name))
        data |= _columns(each, f", {name}")
    traces.append(points(turns, [rate.value for rate in last], style, legendgroup=[*runs][-1]))
    up = _error_axis([*last, ceiling.before, ceiling.after, *next(iter(rates.values()))])
    return figure(traces, axis("round", (0.8, len(last) + 0.2), dtick=1), up), data


def by_gate(results: Mapping[bool, Sequence[Comparison]], apart: bool, chosen: int) -> Drawn:
    """Each scope's error at each gate. A ring marks the chosen scope and gate."""
    places, plain = np.arange(len(GATE_NAMES)), results[False][0].before
    rates = {scope: [x.after for x in each] for scope, each in results.items()}
    traces = [
        _band(places, rates[apart], STYLES[apart]),
        line(places[[0, -1]], [plain.value] * 2, PLAIN, "Plain"),
    ]
    data: dict[str, Any] = {"gate": list(GATE_NAMES.values()), "plain": [plain.value] * len(places)}
    for scope, each in rates.items():
        errors, name = [rate.value for rate in each], SCOPES[scope].capitalize()
        tips = [f"{percent(x.after.value)}, {p_value(x.p_paired)}" for x in results[scope]]
        marks = points(places, errors, STYLES[scope], legendgroup=name, hovertext=tips)
        traces += [
            line(places, errors, STYLES[scope], name),
            clickable(marks, "gate-step", places.tolist()),
        ]
        data |= _columns(each, f", {SCOPES[scope]}")
    ring = Style(INK, symbol="circle-open")
    traces.append(points([chosen], [rates[apart][chosen].value], ring, size=22))
    names = dict(enumerate(name.removesuffix("×") for name in GATE_NAMES.values()))
    across = axis("gate", (-0.4, len(places) - 0.4), ticks=names | {len(places) - 1: "∞"})
    return figure(traces, across, _error_axis([x for each in rates.values() for x in each])), data


def _marks(
    places: Any, rates: Sequence[Rate], style: Style, name: str, tips: list[str], upright: bool
) -> list[Trace]:
    """Errors with whiskers."""
    turn = 1 if upright else -1
    ends = (np.array([[at, x.low], [at, x.high]]) for at, x in zip(places, rates, strict=True))
    x, y = joined(ends)[::turn]
    whiskers = line(x, y, Style(tint(style.colour, 0.4)), width=2, legendgroup=name)
    x, y = (np.array(places), np.array([rate.value for rate in rates]))[::turn]
    return [whiskers, points(x, y, style, name, 9, hovertext=tips)]


def _band(x: np.ndarray, rates: Sequence[Rate], style: Style) -> Trace:
    _, low, high = np.transpose(rates)
    return band(x, low, high, style, opacity=0.1, legendgroup="95% intervals")


def _error_axis(errors: Any, title: str = "error") -> Axis:
    low, high = rounded(100 * np.min(errors), 100 * np.max(errors))
    return axis(title, (max(low, 0) / 100, min(high, 100) / 100), percent=True)


def _columns(rates: Sequence[Rate | None], suffix: str = "") -> dict[str, Any]:
    cells = np.transpose([rate or [np.nan] * 3 for rate in rates])
    names = ("error", "95% interval from", "95% interval to")
    return {name + suffix: column for name, column in zip(names, cells, strict=True)}
