"""The ROC, the four outcomes and the cost, tied by one threshold: drag any, and all follow.

They take any rates, exact or counted on held-out rows. The alarm names class i.
"""

from typing import Any, NamedTuple

import numpy as np

from pages.boards.kit.figures import axis, band, boxes, figure, labels, line, points, rounded
from pages.boards.kit.items import Chart, Handle, Handles, Item
from pages.boards.kit.text import percent
from pages.boards.kit.theme import INK, MUTED, TRUTH, P, Q, Style

RIGHT, WRONG = 0.18, 0.75  # how strongly an outcome is filled with its class's colour
EVENTS = ("roc-point", "miss-edge", "alarm-edge", "cost-point")


class Curve(NamedTuple):
    """Rates at one threshold, or at many in rising order."""

    threshold: Any
    miss: Any
    false_alarm: Any


class Stakes(NamedTuple):
    prior: float
    miss_cost: float
    alarm_cost: float

    def cost(self, rates: Curve) -> Any:
        """The expected cost of a case."""
        misses = self.prior * self.miss_cost * rates.miss
        return misses + (1 - self.prior) * self.alarm_cost * rates.false_alarm


def dragged(curve: Curve, event: str, to: list[float]) -> float:
    """The threshold after one of `EVENTS`."""
    if event == "cost-point":
        return to[0]
    along, wanted = {
        "roc-point": (curve.miss - curve.false_alarm, 1 - to[1] - to[0]),
        "miss-edge": (curve.miss, to[0]),
        "alarm-edge": (1 - curve.false_alarm, to[0]),
    }[event]
    return float(np.interp(wanted, np.maximum.accumulate(along), curve.threshold))


def roc(curve: Curve, at: Curve, auc: float) -> list[Item]:
    x, y = np.r_[1, curve.false_alarm, 0], np.r_[1, 1 - curve.miss, 0]
    traces = [
        band(x, 0, y, Style(MUTED), opacity=0.12, legendgroup="Area under the ROC"),
        labels(
            [1], [0], [f"area {auc:.3f}"], position="top left", legendgroup="Area under the ROC"
        ),
        line([0, 1], [0, 1], Style(MUTED, "dot"), "Guessing", 1.5, showlegend=False),
        line(x, y, Style(INK)),
        line([at.false_alarm] * 2, [0, 1 - at.miss], Q, width=2),
        line([0, at.false_alarm], [1 - at.miss] * 2, P, width=2),
    ]
    drawn = figure(
        traces,
        axis("false alarms", (-0.02, 1), percent=True),
        axis("found", (0, 1.02), percent=True),
    )
    data = {"threshold": curve.threshold, "false-alarm rate": x[1:-1], "share found": y[1:-1]}
    handle = Handle("roc-point", "Point on the ROC", at.false_alarm, 1 - at.miss, shape="ring")
    return [
        Chart("roc", "Every threshold: the ROC", drawn, lambda: data, span=4),
        Handles("roc-handles", "roc", [handle]),
    ]


def outcomes(at: Curve, prior: float, names: tuple[str, str], total: int, noun: str) -> list[Item]:
    """A bar a true class, parted where the answer changes from j to i."""
    rows = [
        (P, prior, at.miss, ("missed", "found"), (WRONG, RIGHT), 1.15),
        (Q, 1 - prior, 1 - at.false_alarm, ("cleared", "false alarms"), (RIGHT, WRONG), 0),
    ]
    traces, handles, counts = [], [], []
    for name, event, (style, share, edge, told, fills, y) in zip(
        names, EVENTS[1:3], rows, strict=True
    ):
        size = round(total * share)
        counts.append([round(size * edge), size - round(size * edge)])
        written = [f"{count:,} {word}" for count, word in zip(counts[-1], told, strict=True)]
        traces += [
            boxes(0, edge, y + 0.3, y + 0.7, style, opacity=fills[0], hovertext=percent(edge)),
            boxes(edge, 1, y + 0.3, y + 0.7, style, opacity=fills[1], hovertext=percent(1 - edge)),
            labels([0.5], [y + 0.7], [f"{size:,} {name[:30]}"], position="top center", bold=True),
            labels([0, 1], [y + 0.3] * 2, written, position=["bottom right", "bottom left"]),
        ]
        label = "Share missed" if style is P else "Share cleared"
        handles.append(Handle(event, label, edge, y + 0.5, shape="ring", axes="x"))
    drawn = figure(
        traces, axis("", (-0.05, 1.05), visible=False), axis("", (0, 2.2), visible=False)
    )
    called = {f"called {names[1 - side]}": [row[side] for row in counts] for side in (1, 0)}
    data = {"true class": names} | called
    return [
        Chart("outcomes", f"Of {total:,} {noun}", drawn, lambda: data, span=4),
        Handles("outcome-handles", "outcomes", handles),
    ]


def cost(curve: Curve, at: Curve, stakes: Stakes, bayes: Curve, across: str) -> list[Item]:
    reach = max(6, abs(bayes.threshold) + 1, abs(at.threshold))
    far = max(reach, np.abs(curve.threshold).max())
    x, y = np.r_[-far, curve.threshold, far], np.pad(stakes.cost(curve), 1, "edge")
    top = rounded(0, y.max())[1]
    traces = [
        line(x, y, Style(INK)),
        line([bayes.threshold] * 2, [0, top], TRUTH, "Bayes' threshold", 1.5, showlegend=False),
        labels([bayes.threshold], [top], ["Bayes"], position="bottom right")
        | {"legendgroup": "Bayes' threshold"},
        points([at.threshold], [stakes.cost(at)], Style(INK), size=5),
    ]
    drawn = figure(traces, axis(across, (-reach, reach)), axis("cost a case", (0, top)))
    data = {"threshold": curve.threshold, "expected cost": y[1:-1]}
    handle = Handle(
        "cost-point",
        "Point on the cost curve",
        at.threshold,
        stakes.cost(at),
        shape="ring",
        axes="x",
    )
    return [
        Chart("cost", "Expected cost", drawn, lambda: data, span=4),
        Handles("cost-handles", "cost", [handle]),
    ]
