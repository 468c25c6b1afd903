"""Class i against the rest: the panels of /decisions, counted on held-out rows."""

from typing import NamedTuple

import numpy as np

from pages.boards.decisions import panels
from pages.boards.decisions.panels import Curve, Stakes
from pages.boards.kit import cache, markup
from pages.boards.kit.figures import axis, boxes, figure, labels, line
from pages.boards.kit.items import Chart, Handle, Handles, Item, Note
from pages.boards.kit.screen import Board
from pages.boards.kit.text import in_html, percent
from pages.boards.kit.theme import INK, P, Q, Style
from pages.boards.your_data.figures import nearest_slider, short
from pages.boards.your_data.job import Job
from pages.boards.your_data.settings import Settings, decided

HANDLES = ("cut", *panels.EVENTS)
_EDGES = np.linspace(0, 1, 26)
_MOST_POINTS = 1000  # of a curve
_REACH = 25  # the log-odds that the cost chart may stretch to
_STOPS = (np.arange(1, 100) / 100).tolist()


class Ranking(NamedTuple):
    """What no threshold changes. The curve's thresholds are log-odds."""

    curve: Curve
    auc: float
    spread: list[np.ndarray]  # rows between `_EDGES`: of class i, and of the rest


def _log_odds(probability: np.ndarray | float) -> np.ndarray:
    clipped = np.clip(probability, 1e-300, 1 - 1e-16)
    return np.log(clipped) - np.log1p(-clipped)


@cache.remembered
def _ranking(job: Job, index: int) -> Ranking:
    held = job.analysis.evaluation
    assert held
    found = held.curve(index)
    along = found.false_alarm + found.recall  # rises from 0 to 2 along the ROC
    kept = np.unique(along.searchsorted(np.linspace(0, 2, _MOST_POINTS)))
    kept = kept[::-1]  # by rising threshold
    own = held.labels == index
    # Halfway between two rows, a threshold is safe from rounding.
    rows = _log_odds(found.threshold[kept[:-1]])
    below = np.unique(_log_odds(held.probabilities[:, index]))
    before = np.r_[below[0] - 0.2, below][below.searchsorted(rows)]
    between = np.r_[(before + rows) / 2, rows[-1] + 0.1]
    curve = Curve(between, 1 - found.recall[kept], found.false_alarm[kept])
    spread = [np.histogram(held.probabilities[part, index], _EDGES)[0] for part in (own, ~own)]
    return Ranking(curve, found.auc, spread)


def possible(now: Settings) -> bool:
    held = now.job.analysis.evaluation
    return bool(held and 0 < held.counts[now.class_i] < len(held.labels))


def dragged(now: Settings, event: str, to: list[float]) -> float:
    """The probability after one of `HANDLES` has moved."""
    if event == "cut":
        return min(max(to[0], 0), 1)
    if not possible(now):
        raise ValueError("a threshold needs labelled rows of this class and of another")
    ranking = _ranking(now.job, now.class_i)
    prior = ranking.spread[0].sum() / np.sum(ranking.spread)
    log_odds = panels.dragged(ranking.curve, event, to, prior)
    return float(np.exp(-np.logaddexp(0, -log_odds)))


def _rule(now: Settings, best: float) -> tuple[float, str]:
    """Where class i's line is drawn, and how a row gets its class. `best` is Bayes' threshold."""
    result, index = decided(now.stakes), now.class_i
    held = result.evaluation
    assert held
    name = f"<b>{in_html(short(result.classes[index]))}</b>"
    if result.threshold and result.focus == index:
        cut = result.threshold[1]
    elif len(result.classes) == 2:  # Any rule is then a threshold, in the gap between its answers.
        chances = held.probabilities[:, index]
        called = held.predictions == index
        cut = np.clip(best, chances[~called].max(initial=0), chances[called].min(initial=1))
    else:
        return best, f"The classes compete for each row. Drag a ring to give {name} a threshold."
    return cut, f"A row is called {name} from a probability of {percent(cut, 1)} up."


def section(now: Settings) -> Board:
    index = now.class_i
    held = decided(now.stakes).evaluation
    assert held
    ranking = _ranking(now.job, index)
    rest = np.arange(len(held.classes)) != index
    names = held.classes[index], held.classes[rest.argmax()] if rest.sum() == 1 else "others"
    total, rows, found = len(held.labels), held.counts[index], held.found[index]
    alarms = held.confusion[rest, index].sum()
    alarm_cost = np.average(held.costs[rest], weights=held.counts[rest])
    stakes = Stakes(rows / total, held.costs[index], alarm_cost)
    best = alarm_cost / (alarm_cost + stakes.miss_cost)
    cut, rule = _rule(now, best)
    at = Curve(np.clip(_log_odds(cut), -_REACH, _REACH), 1 - found / rows, alarms / (total - rows))
    called = found + alarms
    verdict = markup.verdict(
        f"{rule} Always naming one class would cost {held.blind_cost:.3g} a row.",
        ("found", percent(found / rows, 1), P.colour),
        ("precision", percent(found / called, 1) if called else "none called"),
        ("cost a row", f"{held.cost:.3g}"),
    )
    words = [percent(stop, 1) for stop in _STOPS]
    slider = nearest_slider("threshold", "Threshold", cut, percent(cut, 1), _STOPS, words)
    bayes = Curve(float(_log_odds(best)), 0, 0)
    stage = [
        *_spread(ranking, names, cut),
        *panels.outcomes(at, stakes.prior, names, total, "rows"),
        *panels.roc(ranking.curve, at, ranking.auc),
        *panels.cost(ranking.curve, at, stakes, bayes, "threshold, as log-odds"),
    ]
    grid = '"spread spread spread" 1fr "outcomes roc cost" 1fr / 1fr 1fr 1fr'
    return Board([slider, Note("verdict", verdict, "verdict")], stage, grid)


def _spread(ranking: Ranking, names: tuple[str, str], cut: float) -> list[Item]:
    """Class i above the line and the rest below it, with the mistakes filled strongly."""
    own, rest = (counts / counts.sum() for counts in ranking.spread)
    top = 1.25 * max(own.max(), rest.max())
    left, right = _EDGES[:-1], _EDGES[1:]
    middle = np.clip(cut, left, right)
    traces = [
        boxes(left, middle, 0, own, P, opacity=panels.WRONG),
        boxes(middle, right, 0, own, P, opacity=panels.RIGHT),
        boxes(left, middle, 0, -rest, Q, opacity=panels.RIGHT),
        boxes(middle, right, 0, -rest, Q, opacity=panels.WRONG),
        line([cut, cut], [-top, top], Style(INK), width=2),
        labels([1], [top], [short(names[0], 30)], P.colour, "bottom right", True),
        labels([1], [-top], [short(names[1], 30)], Q.colour, "top right", True),
    ]
    across = axis(f"probability of {short(names[0])}", (1, 0), percent=True)
    drawn = figure(traces, across, axis("", (-top, top), ticks={}))
    data = {"from": left, "to": right, "its rows": ranking.spread[0], "others": ranking.spread[1]}
    about = "Strong colour is on the wrong side of the line."
    handle = Handle("cut", "Threshold line", cut, 0, shape="ring", axes="x")
    return [
        Chart("spread", "Where the rows fall", drawn, data, about),
        Handles("spread-handles", "spread", [handle]),
    ]
