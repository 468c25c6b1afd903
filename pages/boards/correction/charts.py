"""The first screen's companions: the divergences as bars, and the error against the offset."""

from collections.abc import Mapping

import numpy as np

from lrcore.classes.gaussian import correction_terms
from pages.boards.correction.settings import ALPHA, Settings
from pages.boards.correction.study import applied, study
from pages.boards.kit.figures import (
    Figure,
    Trace,
    axis,
    boxes,
    figure,
    labels,
    line,
    points,
    rounded,
)
from pages.boards.kit.items import Chart
from pages.boards.kit.text import number
from pages.boards.kit.theme import CORRECTED, INK, MUTED, PLAIN, TRUTH, P, Q, Style

Bar = tuple[str, float, Style]
Spot = tuple[str, float, float, Style, str]  # a name, x, y, and the label's position

OFFSET = "offset added to i's score"
SQUARE = Style(INK, symbol="square-open")
_APPLIED = {
    "first-pass": "Applied: from the first pass",
    "closed-form": "Applied: from the models alone",
    "true-labels": "From true labels (cheating)",
}


def bars(groups: Mapping[str, list[Bar]]) -> Figure:
    """Level bars on one scale, under their groups' headings. Later groups are paler."""
    values = [0, *(value for group in groups.values() for _, value, _ in group)]
    low, high = rounded(min(values), max(values))
    traces, names, row = [], dict[float, str](), 0.0
    for place, (heading, group) in enumerate(groups.items()):
        traces.append(labels([low], [row], [heading], position="middle right", bold=True))
        for name, value, style in group:
            row -= 1
            names[row] = name
            traces += [
                boxes(0, value, row - 0.36, row + 0.36, style, opacity=0.35 if place else 0.85),
                labels([max(value, 0)], [row], [number(value)], position="middle right"),
            ]
        row -= 1.2
    across = axis("", (low, high + 0.25 * (high - low)), visible=False)
    return figure(traces, across, axis("", (row + 0.6, 0.4), ticks=names, showgrid=False))


def bar_chart(name: str, title: str, groups: Mapping[str, list[Bar]], about: str = "") -> Chart:
    rows = [(heading, *bar[:2]) for heading, group in groups.items() for bar in group]
    data = dict(zip(("group", "term", "nats"), zip(*rows, strict=True), strict=True))
    return Chart(name, title, bars(groups), lambda: data, about)


def spots(*marked: Spot) -> list[Trace]:
    """Named points, each a layer."""
    return [
        trace
        for name, x, y, style, position in marked
        for trace in (
            points([x], [y], style, name, 12, showlegend=False),
            labels([x], [y], [name], style.colour, position, True, legendgroup=name),
        )
    ]


def divergences(now: Settings) -> Chart:
    found, (mark, (for_i, for_j)) = study(now), applied(now)
    groups = {
        _APPLIED[now.estimate]: [
            ("D̂(i‖j)", for_i, P),
            ("D̂(j‖i)", for_j, Q),
            ("D̂ᵢⱼ", -mark.offset, CORRECTED),
        ],
        "True classes: not applied": [
            ("D(i‖j)", found.divergences[0], P),
            ("D(j‖i)", found.divergences[1], Q),
            ("Dᵢⱼ", correction_terms(found.p, found.q).total, Style(MUTED)),
        ],
    }
    return bar_chart("divergences", "Mean margins, and half their gap", groups)


def error(now: Settings, pinned: Settings | None) -> Chart:
    found, mark = study(now), applied(now).mark
    marks = {
        "plain": found.plain,
        "corrected": mark,
        ALPHA: found.least_squares,
        "best offset": found.best,
    }
    marked = [each.offset for each in marks.values()]
    ends = rounded(min(marked) - 1, max(marked) + 1)
    offsets = np.union1d(np.linspace(ends[0], ends[1], 31), marked)
    curves = {"Pr(err)": found.errors(offsets)}
    traces = [line(offsets, curves["Pr(err)"], Style(MUTED))]
    if pinned:
        curves["Pr(err), pinned A"] = study(pinned).errors(offsets)
        traces.append(
            line(offsets, curves["Pr(err), pinned A"], Style(MUTED, "dashdot"), "pinned A", 1.4)
        )
    floor, top = found.bayes_error, rounded(0, 1.05 * np.max([*curves.values()]))[1]
    rightmost = int(found.best.offset < np.mean(ends))  # the end that is clear of labels
    traces += [
        line(ends, [floor] * 2, TRUTH, "Bayes error", 1.4, showlegend=False),
        labels(
            [ends[rightmost]],
            [floor],
            ["best possible"],
            INK,
            f"bottom {'left' if rightmost else 'right'}",
        )
        | {"legendgroup": "Bayes error"},
    ]

    def side(own: float, *others: float) -> str:
        """A label goes over the dip of the curve, unless another mark is in its way."""
        near = (own < other for other in others if abs(own - other) < 0.25 * np.ptp(ends))
        return "top left" if next(near, own > found.best.offset) else "top right"

    alpha = found.least_squares.offset
    under = ["bottom left", "bottom right"][:: 1 if alpha <= found.best.offset else -1]
    traces += spots(
        (ALPHA, *found.least_squares, SQUARE, under[0]),
        ("best offset", *found.best, TRUTH, under[1]),
        ("plain", *found.plain, PLAIN, side(0, mark.offset or 1e-9)),
        ("corrected", *mark, CORRECTED, side(mark.offset, 0, alpha)),
    )
    names = [", ".join(name for name in marks if marks[name].offset == x) for x in offsets]
    return Chart(
        "error",
        "Exact error at any handicap",
        figure(
            traces, axis(OFFSET, ends), axis("", (min(0, floor - 0.13 * top), top), percent=True)
        ),
        lambda: {"offset": offsets} | curves | {"mark": names},
    )
