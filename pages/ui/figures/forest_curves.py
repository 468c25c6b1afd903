"""Divergence and error against k, and what a table adds: boosting, the ROC and one row."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from lrcore.error import error_bounds
from lrcore.forests.path import ForestPath, Growth
from pages.ui import theme
from pages.ui.figures.base import (
    Figure,
    Piece,
    Trace,
    band,
    cursor,
    figure,
    line,
    points,
    quick,
    rounded,
    scrubbed,
    xy,
)
from pages.ui.theme import BOOSTED, INK, METHODS, MUTED, TRUTH, Style, tint

if TYPE_CHECKING:
    from lrcore.learning.curves import BoostingCurve, Outcomes, TablePath

TITLES = {"chow-liu": "Chow-Liu", "discriminative": "Discriminative", "joint": "Joint"}


def _against_k(
    traces: list[Trace], count: int, title: str, low: float, high: float, **up: str
) -> Figure:
    bottom, top = rounded(low, high)
    low, high = bottom if low else -0.03 * top, top
    across = {
        "title": "edges k",
        "range": [-0.02 * count, 1.02 * count - 1],
        "dtick": 1 + count // 16,
    }
    return figure(
        [*map(quick, traces), cursor(range(count), low, high)],
        across,
        {"title": title, "range": [low, high]} | up,
    )


def _curve(path: Growth, values: np.ndarray) -> Trace:
    return line(np.arange(len(values)), values, METHODS[path.method], TITLES[path.method])


def _stops(paths: Sequence[Growth], curves: Sequence[np.ndarray]) -> list[Trace]:
    early = [(p.stop, c[p.stop]) for p, c in zip(paths, curves, strict=True) if p.stop < len(c) - 1]
    return [points(*xy(early), Style(INK, symbol="x"), "stops early", 9)] if early else []


def divergence(paths: Sequence[Growth], true_j: float | None) -> Figure:
    """Ĵ as a share of `true_j`, or in nats where that is unknown."""
    curves = [path.j_divergence / (true_j or 1) for path in paths]
    traces = [*map(_curve, paths, curves), *_stops(paths, curves)]
    if true_j:
        traces.append(line([0, len(curves[0]) - 1], [1, 1], TRUTH, "the true J", 1.5))
    span = min(0, np.min(curves)), max(np.max(curves), bool(true_j))
    return _against_k(traces, len(curves[0]), "Ĵ / J" if true_j else "Ĵ (nats)", *span)


def exact_error(paths: Sequence[ForestPath]) -> Figure:
    curves = [path.error for path in paths]
    ends, (lower, upper) = [0, len(curves[0]) - 1], error_bounds(paths[0].true_j)
    bounds = [*ends, np.nan, *ends], [lower, lower, np.nan, *[min(upper, 1)] * 2]
    traces = [
        *map(_curve, paths, curves),
        *_stops(paths, curves),
        line(ends, [paths[0].bayes_error] * 2, TRUTH, "Bayes", 1.5),
        line(*bounds, Style(MUTED, "dashdot"), "J bounds", 1.2),
    ]
    top = max(np.max(curves), upper if upper < min(0.65, 3 * np.max(curves)) else 0)
    return _against_k(traces, len(curves[0]), "Pr(err)", 0, top, tickformat=".3~p")


def _errors(
    x: Sequence[int], training: "Outcomes", held: "Outcomes", style: Style, name: str
) -> list[Trace]:
    return [
        band(x, held.interval[0], held.interval[1], tint(style.colour, 0.13)),
        line(
            x,
            training.error,
            style._replace(dash="dot"),
            f"{name}, training",
            1.4,
            showlegend=False,
        ),
        line(x, held.error, style, name),
    ]


_TRAINING = line([np.nan], [np.nan], Style(MUTED, "dot"), "on training rows", 1.4)


def learned_error(paths: Sequence["TablePath"], bayes_error: float | None) -> Figure:
    ks = list(range(len(paths[0].names)))
    traces = [
        trace
        for path in paths
        for trace in _errors(
            ks, path.training, path.held_out, METHODS[path.method], TITLES[path.method]
        )
    ]
    chosen = [(path.chosen_k, path.held_out.error[path.chosen_k]) for path in paths]
    traces += [
        _TRAINING,
        points(*xy(chosen), Style(INK, symbol="circle-open"), "chosen k", 13),
    ]
    if bayes_error is not None:
        traces.append(line([0, ks[-1]], [bayes_error] * 2, TRUTH, "Bayes", 1.5))
    top = max(max(path.held_out.interval.max(), path.training.error.max()) for path in paths)
    return _against_k(traces, len(ks), "error", 0, top, tickformat=".3~p")


def boosting(curve: "BoostingCurve") -> Figure:
    rounds = curve.rounds.tolist()
    traces = [*_errors(rounds, curve.training, curve.held_out, BOOSTED, "held out"), _TRAINING]
    return figure(traces, "rounds", {"title": "error", "tickformat": ".3~p", "rangemode": "tozero"})


def roc(paths: Sequence["TablePath"]) -> Figure:
    traces = [line([0, 1], [0, 1], Style(MUTED), "chance", 1, showlegend=False)]
    for path in paths:
        curves = (np.round(path.held_out.roc(k), 3) for k in range(len(path.names)))
        pieces = (Piece(*_corners(each), k, k + 1) for k, each in enumerate(curves))
        traces.append(scrubbed(line([], [], METHODS[path.method], TITLES[path.method]), pieces))
    axis = {"range": [-0.02, 1.02], "tickformat": ".0%"}
    return figure(
        traces, axis | {"title": "share of q called p"}, axis | {"title": "share of p called p"}
    )


def _corners(curve: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """At most 200 points of a curve: more would not show."""
    x, y = curve[:, np.unique(np.linspace(0, curve.shape[1] - 1, 200).round().astype(int))]
    return x, y


def one_row(paths: Sequence["TablePath"], row: int) -> Figure:
    curves = [path.held_out.log_odds[:, row] for path in paths]
    traces = [
        *map(_curve, paths, curves),
        line([0, len(curves[0]) - 1], [0, 0], theme.BOTH, width=1),
    ]
    span = min(0, np.min(curves)), max(0, np.max(curves))
    return _against_k(traces, len(curves[0]), "log-odds of p", *span)
