"""The ROC, the four outcomes and the cost, tied by one threshold: drag any, and all follow.

They take any rates, exact or counted on held-out rows. The alarm names class i.
"""

from typing import Any, NamedTuple

import numpy as np

from pages.boards.kit.figures import Trace, axis, band, boxes, figure, labels, line, rounded
from pages.boards.kit.items import Chart, Handle, Handles, Item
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


class _Bar(NamedTuple):
    """A true class's outcomes. `words` and `fills` are for those called i, then j."""

    style: Style
    share: float
    called_i: float
    words: tuple[str, str]
    fills: tuple[float, float]
    event: str


def dragged(curve: Curve, event: str, to: list[float], prior: float) -> float:
    """The threshold after one of `EVENTS`."""
    x, y = to
    if event == "cost-point":
        return x
    # Something that rises with the threshold, and the value that the drag asks of it.
    along, wanted = {
        "roc-point": (curve.miss - curve.false_alarm, 1 - y - x),
        "miss-edge": (curve.miss, 1 - x / prior),
        "alarm-edge": (1 - curve.false_alarm, 1 - x / (1 - prior)),
    }[event]
    return float(np.interp(wanted, np.maximum.accumulate(along), curve.threshold))


def roc(curve: Curve, at: Curve, auc: float) -> list[Item]:
    x = np.r_[1, curve.false_alarm, 0]
    y = np.r_[1, 1 - curve.miss, 0]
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
        Chart("roc", "Every threshold: the ROC", drawn, data, span=4),
        Handles("roc-handles", "roc", [handle]),
    ]


def outcomes(at: Curve, prior: float, names: tuple[str, str], total: int, noun: str) -> list[Item]:
    """A bar a true class, as long as its share, and parted where the answer changes from i to j."""
    bars = [
        _Bar(P, prior, 1 - at.miss, ("found", "missed"), (RIGHT, WRONG), "miss-edge"),
        _Bar(
            Q, 1 - prior, at.false_alarm, ("false alarms", "cleared"), (WRONG, RIGHT), "alarm-edge"
        ),
    ]
    traces: list[Trace] = []
    handles, counts = [], []
    for name, bar, middle in zip(names, bars, (1.6, 0.5), strict=True):
        size = round(total * bar.share)
        called_i = round(size * bar.called_i)
        counts.append((called_i, size - called_i))
        told = ", ".join(f"{n:,} {word}" for n, word in zip(counts[-1], bar.words, strict=True))
        edge = bar.share * bar.called_i
        low, high = middle - 0.2, middle + 0.2
        traces += [
            boxes(0, edge, low, high, bar.style, opacity=bar.fills[0]),
            boxes(edge, bar.share, low, high, bar.style, opacity=bar.fills[1]),
            labels([0], [high], [f"{size:,} {name[:30]}"], position="top right", bold=True),
            labels([0], [low], [told], position="bottom right"),
        ]
        label = "Share missed" if bar.style is P else "Share cleared"
        handles.append(Handle(bar.event, label, edge, middle, shape="ring", axes="x"))
    longest = max(prior, 1 - prior)
    across = axis("", (-0.06 * longest, 1.05 * longest), visible=False)
    drawn = figure(traces, across, axis("", (0, 2.2), visible=False))
    headings = (f"called {name}" for name in names)
    data = {"true class": names} | dict(zip(headings, zip(*counts, strict=True), strict=True))
    return [
        Chart("outcomes", f"Of {total:,} {noun}", drawn, data, span=4),
        Handles("outcome-handles", "outcomes", handles),
    ]


def cost(curve: Curve, at: Curve, stakes: Stakes, bayes: Curve, across: str) -> list[Item]:
    """The axis runs from right to left, so that the side of class i is the left."""
    reach = max(6, abs(bayes.threshold) + 1, abs(at.threshold))
    far = max(reach, np.abs(curve.threshold).max())
    x = np.r_[-far, curve.threshold, far]
    y = np.pad(stakes.cost(curve), 1, "edge")
    top = rounded(0, y.max())[1]
    traces = [
        line(x, y, Style(INK)),
        line([bayes.threshold] * 2, [0, top], TRUTH, "Bayes' threshold", 1.5, showlegend=False),
        labels([bayes.threshold], [top], ["Bayes"], position="bottom right")
        | {"legendgroup": "Bayes' threshold"},
    ]
    drawn = figure(traces, axis(across, (reach, -reach)), axis("cost a case", (0, top)))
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
        Chart("cost", "Expected cost", drawn, data, span=4),
        Handles("cost-handles", "cost", [handle]),
    ]
