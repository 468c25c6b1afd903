"""Class i against the rest: the panels of /decisions, counted on held-out rows."""

from typing import NamedTuple

import numpy as np

from pages.boards.decisions import panels
from pages.boards.decisions.panels import Curve, Stakes
from pages.boards.kit import cache, markup
from pages.boards.kit.figures import axis, boxes, figure, labels, line
from pages.boards.kit.items import Chart, Handle, Handles, Item, Note
from pages.boards.kit.text import in_html, percent
from pages.boards.kit.theme import INK, P, Q, Style
from pages.boards.your_data.figures import nearest_slider, short
from pages.boards.your_data.settings import Settings, analysis, decided, focus

HANDLES = ("cut", "precision-point", *panels.EVENTS)
_EDGES = np.linspace(0, 1, 26)
_REACH = 25  # the log-odds that the cost chart may stretch to
_STOPS = (np.arange(1, 100) / 100).tolist()


class Ranking(NamedTuple):
    """What no threshold changes. The curve's thresholds are log-odds."""

    curve: Curve
    precision: np.ndarray
    auc: float
    spread: list[np.ndarray]  # rows between `_EDGES`: of class i, and of the rest


def _log_odds(probability: np.ndarray | float) -> np.ndarray:
    clipped = np.clip(probability, 1e-300, 1 - 1e-16)
    return np.log(clipped) - np.log1p(-clipped)


@cache.remembered
def _ranking(index: int) -> Ranking:
    held = analysis().evaluation
    assert held
    found, own = held.curve(index), held.labels == index
    # Halfway between two rows, a threshold is safe from rounding.
    rows = _log_odds(found.threshold[:0:-1])
    below = np.unique(_log_odds(held.probabilities[:, index]))
    before = np.r_[below[0] - 0.2, below][below.searchsorted(rows)]
    between = np.r_[(before + rows) / 2, rows[-1] + 0.1]
    curve = Curve(between, 1 - found.recall[::-1], found.false_alarm[::-1])
    spread = [np.histogram(held.probabilities[part, index], _EDGES)[0] for part in (own, ~own)]
    return Ranking(curve, found.precision[::-1], found.auc, spread)


def possible(now: Settings) -> bool:
    held = analysis().evaluation
    return bool(held and 0 < held.counts[focus(now)] < len(held.labels))


def dragged(now: Settings, event: str, to: list[float]) -> float:
    """The probability after one of `HANDLES` has moved."""
    if event == "cut":
        return min(max(to[0], 0), 1)
    if not possible(now):
        raise ValueError("a threshold needs labelled rows of this class and of another")
    if event == "precision-point":
        event, to = "miss-edge", [1 - to[0], 0]
    return float(np.exp(-np.logaddexp(0, -panels.dragged(_ranking(focus(now)).curve, event, to))))


def parts(now: Settings) -> tuple[list[Item], Note, list[Item], str]:
    """The controls, the verdict, the stage and its grid."""
    result, index = decided(now.stakes), focus(now)
    held, ranking = result.evaluation, _ranking(index)
    assert held
    rest, total = np.arange(len(held.classes)) != index, len(held.labels)
    rows, found = held.counts[index], held.confusion[index, index]
    alarms, pair = held.confusion[rest, index].sum(), rest.sum() == 1
    names = held.classes[index], held.classes[rest.argmax()] if pair else "others"
    alarm_cost = np.average(held.costs[rest], weights=held.counts[rest])
    stakes = Stakes(rows / total, held.costs[index], alarm_cost)
    best = alarm_cost / (alarm_cost + stakes.miss_cost)
    cut = best if now.threshold is None else now.threshold
    at = Curve(np.clip(_log_odds(cut), -_REACH, _REACH), 1 - found / rows, alarms / (total - rows))
    precision = found / (found + alarms) if found + alarms else np.nan
    name = f"<b>{in_html(short(names[0]))}</b>"
    rule = f"A row is called {name} from a probability of {percent(cut, 1)} up."
    if now.threshold is None and not (pair and result.steered):
        rule = "Each row gets its likeliest class" + ", weighed by cost" * result.steered
        rule += f". Drag a ring to set a threshold for {name}."
    verdict = markup.verdict(
        f"{rule} Always naming one class would cost {held.blind_cost:.3g} a row.",
        ("found", percent(found / rows, 1), P.colour),
        ("precision", percent(precision, 1) if found + alarms else "none called"),
        ("cost a row", f"{held.cost:.3g}"),
    )
    words = [percent(stop, 1) for stop in _STOPS]
    slider = nearest_slider("threshold", "Threshold", cut, percent(cut, 1), _STOPS, words)
    bayes = Curve(float(_log_odds(best)), 0, 0)
    stage = [
        *_spread(ranking, names, cut),
        *_precision(index, found / rows, precision),
        *panels.outcomes(at, stakes.prior, names, total, "rows"),
        *panels.roc(ranking.curve, at, ranking.auc),
        *panels.cost(ranking.curve, at, stakes, bayes, "threshold, as log-odds"),
    ]
    grid = '"spread spread precision" 1fr "outcomes roc cost" 1fr / 1fr 1fr 1fr'
    return [slider], Note("verdict", verdict, "verdict"), stage, grid


def _spread(ranking: Ranking, names: tuple[str, str], cut: float) -> list[Item]:
    """Class i above the line and the rest below it, with the mistakes filled strongly."""
    own, rest = (counts / counts.sum() for counts in ranking.spread)
    top, left, right = 1.25 * max(own.max(), rest.max()), _EDGES[:-1], _EDGES[1:]
    middle = np.clip(cut, left, right)
    traces = [
        boxes(left, middle, 0, own, P, opacity=panels.WRONG),
        boxes(middle, right, 0, own, P, opacity=panels.RIGHT),
        boxes(left, middle, 0, -rest, Q, opacity=panels.RIGHT),
        boxes(middle, right, 0, -rest, Q, opacity=panels.WRONG),
        line([cut, cut], [-top, top], Style(INK), width=2),
        labels([1], [top], [short(names[0], 30)], P.colour, "bottom left", True),
        labels([1], [-top], [short(names[1], 30)], Q.colour, "top left", True),
    ]
    across = axis(f"probability of {short(names[0])}", (0, 1), percent=True)
    drawn = figure(traces, across, axis("", (-top, top), ticks={}))
    data = {"from": left, "to": right} | dict(
        zip(("rows of the class", "other rows"), ranking.spread, strict=True)
    )
    about = "Drag the line. Strong colour is on its wrong side."
    return [
        Chart("spread", "Where the rows fall", drawn, lambda: data, about),
        Handles(
            "spread-handles",
            "spread",
            [Handle("cut", "Threshold line", cut, 0, shape="ring", axes="x")],
        ),
    ]


def _precision(index: int, recall: float, precision: float) -> list[Item]:
    y = 1 if np.isnan(precision) else precision
    label = "Point on precision and recall"
    handle = Handle("precision-point", label, recall, y, shape="ring", axes="x")
    return [_precision_curve(index), Handles("precision-handles", "precision", [handle])]


@cache.remembered
def _precision_curve(index: int) -> Chart:
    curve, precision, *_ = _ranking(index)
    drawn = figure(
        [line(1 - curve.miss, precision, Style(INK))],
        axis("found (recall)", (0, 1), percent=True),
        axis("right when called", (0, 1.02), percent=True),
    )
    data = {"threshold, as log-odds": curve.threshold, "recall": 1 - curve.miss}
    return Chart(
        "precision", "Precision and recall", drawn, lambda: data | {"precision": precision}
    )
