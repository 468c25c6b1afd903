"""The experiments' charts. A mapping by `bool` has the paper's result, and perhaps ours."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lrcore.experiment.rejection import RowFacts
from lrcore.experiment.runs import GATES, TRUE_LABELS
from lrcore.significance import Comparison
from pages.boards.experiment.words import SCOPES, STYLES, with_test
from pages.boards.kit import exports
from pages.boards.kit.curves import Curves
from pages.boards.kit.figures import (
    Axis,
    axis,
    boxes,
    clickable,
    figure,
    labels,
    line,
    points,
    rounded,
)
from pages.boards.kit.items import Chart
from pages.boards.kit.text import counted, percent
from pages.boards.kit.theme import CORRECTED, CYCLE, INK, MUTED, PLAIN, TRUTH, Style

_MEASURES = {"cycles": CYCLE, "margin": PLAIN, "confidence": CORRECTED._replace(dash="dashdot")}
_MOST_DOTS = 300
_FEWEST_ROWS = 10  # the error of fewer tells nothing


def changes(
    results: Mapping[bool, Comparison], parts: Mapping[bool, dict[str, float]], noun: str
) -> Chart:
    """A bar for the change in error of each scope, and a dot for each part's own, in points."""
    plain = results[False].before.value
    data: dict[str, Any] = {"rows": ["all", *parts[False]]}
    points_lost = {
        x: [100 * (y.after.value - plain), *parts[x].values()] for x, y in results.items()
    }
    every = np.append([*points_lost.values()], 0)
    low, high = rounded(every.min(), every.max())
    ends = -0.5, len(results) - 0.5
    traces = [
        line(ends, [0, 0], PLAIN),
        labels([-0.5], [low], ["↓ fewer errors"], INK, "top right"),
    ]
    for place, (scope, result) in enumerate(results.items()):
        style, layer = STYLES[scope], SCOPES[scope]
        whole, *dots = data[f"change in points, {layer}"] = points_lost[scope]
        dots = dots[:_MOST_DOTS]
        across = place + np.linspace(-0.3, 0.3, len(dots))
        tips = [f"{name}: {change:+.1f} points" for name, change in parts[scope].items()]
        traces += [
            boxes(place - 0.36, place + 0.36, 0, whole, style, opacity=0.35, legendgroup=layer),
            points(across, dots, style, hovertext=tips[:_MOST_DOTS], size=9, legendgroup=layer),
            labels([place], [high], [with_test(result)], INK, "top center", True),
        ]
    drawn = figure(
        traces,
        axis("", ends, ticks=dict(enumerate(SCOPES.values())), showgrid=False),
        axis(f"change from the plain {percent(plain)}, in points", (low, high + (high - low) / 15)),
    )
    return Chart(
        "changes", "Does it help?", drawn, data, f"A dot is one {noun}, and a bar all of them."
    )


def dots(name: str, title: str, results: Mapping[bool, Mapping[str, Comparison]]) -> Chart:
    """A line for each method: each scope's error with its interval, if it is known."""
    methods = list(dict.fromkeys(method for found in results.values() for method in found))
    plain = results[False][methods[0]].before
    every = [plain, *(x.after for found in results.values() for x in found.values())]
    least, most = np.min(every), np.max(every)
    column = (most - least) / 4  # the width of each scope's numbers, to the right of the lines
    ends = len(methods) - 0.5, -0.5
    traces = [line([plain.value] * 2, ends, PLAIN, "Plain")]
    rows = [("Plain", "", *plain)]
    for scope, found in results.items():
        style, layer = STYLES[scope], SCOPES[scope]
        lines = np.array([methods.index(method) for method in found])
        y = lines + 0.4 * scope - 0.2
        beside = [most + (0.7 + scope) * column] * len(found)
        errors, low, high = np.transpose([x.after for x in found.values()])
        tips = [f"{method}: {with_test(x)} against plain" for method, x in found.items()]
        traces += [
            boxes(low, high, y - 0.04, y + 0.04, style, opacity=0.4, legendgroup=layer),
            points(errors, y, style, layer, 9, hovertext=tips),
            labels(beside, lines, map(percent, errors), style.colour, legendgroup=layer),
        ]
        rows += [(method, layer, *x.after) for method, x in found.items()]
    down = axis("", ends, ticks=dict(enumerate(methods)), showgrid=False)
    across = axis("", (least - column / 5, most + (0.3 + len(results)) * column), percent=True)
    data = exports.columns(["method", "correction", "error", "95% from", "95% to"], rows)
    return Chart(name, title, figure(traces, across, down), data, "With 95% intervals.")


def error_given(name: str, title: str, facts: RowFacts, counts: np.ndarray, unit: str) -> Chart:
    """Figure 1: the error of the rows whose `counts` are at least some number of `unit`."""
    every_row, *levels = facts.error_by(counts)
    levels = [level for level in levels if level.rows >= _FEWEST_ROWS]
    least, rows, rates = zip(every_row, *levels, strict=True)
    curves = Curves(f"{unit}, at least", least, range(len(least)))
    curves.errors(rates, CYCLE, "Corrected")
    x, y = curves.x, [rate.value for rate in rates]
    curves.traces += [
        points(x, y, Style(CYCLE.colour)),
        labels(x, y, map(percent, y), INK, "top left"),
        labels(x, 0 * x, [counted(count, "row") for count in rows], MUTED, "top center"),
    ]
    across = _steps(f"{unit} in the top cycle", ["all rows", *(f"{n:,}+" for n in least[1:])])
    drawn = figure(curves.traces, across, axis("error", (0, 1.03), percent=True))
    about = f"The paper's Figure 1, with a 95% band, for levels of {_FEWEST_ROWS} rows or more."
    return Chart(name, title, drawn, curves.data | {"rows": rows}, about, span=6)


def coverage(facts: RowFacts) -> Chart:
    """Cycles can set aside the cyclic rows and no more, so their curve stops early."""
    curves = facts.coverage()
    kept, error = np.array(curves["cycles"])[:, :1]
    least = min(0.75, *kept)
    traces, rows = [points(kept, error, CYCLE, legendgroup="By cycles")], []
    for measure, curve in curves.items():
        shown = np.array(curve)[:, curve.coverage >= least]
        traces.append(line(shown[0], shown[1], _MEASURES[measure], f"By {measure}"))
        rows += [(measure, *each) for each in shown.T]
    data = exports.columns(["set aside by", "share of rows kept", "error"], rows)
    drawn = figure(traces, axis("rows kept", (least, 1), percent=True), _error_axis(data["error"]))
    return Chart("coverage", "Error with doubtful rows set aside", drawn, data)


def rounds(
    few: Sequence[Comparison], many: Sequence[Comparison], ceiling: float, scope: bool
) -> Chart:
    """Figure 2, with 500 random orders and with 1,000."""
    curves = Curves("round", range(1, len(many) + 1), range(len(many)))
    _add(curves, few, STYLES[scope]._replace(dash="dashdot"), "RAND500")
    _add(curves, many, STYLES[scope], "RAND1000")
    curves.line(TRUE_LABELS, ceiling, TRUTH, TRUE_LABELS)
    return _against_plain("rounds", "Figure 2. Error by round", curves, many[0], "")


def by_gate(
    results: Mapping[bool, dict[Any, Comparison]], scope: bool, gate: float | None
) -> Chart:
    """Each scope's error at each gate. A ring marks the chosen scope and gate."""
    curves = Curves("gate", [*GATES[:-1], "∞"], range(len(GATES)))
    for each, found in results.items():
        _add(curves, list(found.values()), STYLES[each], SCOPES[each])
        curves.traces[-1] = clickable(curves.traces[-1], "gate-step", range(len(GATES)))
    chosen, ring = results[scope][gate], Style(INK, symbol="circle-open")
    curves.traces.append(points([GATES.index(gate)], [chosen.after.value], ring, size=22))
    return _against_plain("gate", "Error by gate", curves, chosen, " Click a point to choose it.")


def _add(curves: Curves, results: Sequence[Comparison], style: Style, name: str) -> None:
    curves.errors([each.after for each in results], style, name)
    errors, tips = [each.after.value for each in results], list(map(with_test, results))
    curves.traces.append(points(curves.x, errors, style, legendgroup=name, hovertext=tips))


def _against_plain(name: str, title: str, curves: Curves, result: Comparison, hint: str) -> Chart:
    curves.line("Plain", result.before.value, PLAIN, "Plain")
    across = _steps(next(iter(curves.data)), [str(x).removesuffix(".0") for x in curves.values])
    drawn = figure(curves.traces, across, _error_axis(curves.heights))
    return Chart(name, title, drawn, curves.data, f"Bands are 95% intervals.{hint}")


def _steps(title: str, ticks: Sequence[str]) -> Axis:
    return axis(title, (-0.4, len(ticks) - 0.6), ticks=dict(enumerate(ticks)))


def _error_axis(errors: Any) -> Axis:
    return axis("error", np.clip(rounded(np.min(errors), np.max(errors)), 0, 1), percent=True)
