"""Two Gaussian classes, their boundaries, and the error against the offset."""

from typing import Any

import numpy as np

from lrcore import geometry, offsets
from lrcore.gaussian import Gaussian
from lrcore.offsets import OffsetStudy
from pages.ui import theme
from pages.ui.figures import base
from pages.ui.figures.base import Figure, Trace, figure, joined, line, points
from pages.ui.theme import CORRECTED, INK, MUTED, PLAIN, TRUTH, Style, tint

CLASSES = {"class i": theme.P, "class j": theme.Q}
_USUAL = np.array([[-5.5, 5.5], [-3.6, 3.6]])


def _window(*classes: Gaussian) -> np.ndarray:
    """The usual frame while the classes suit it, so that it stays put between drags."""
    held = geometry.extent(*classes)
    usual = _USUAL[: len(held)]
    fits = (np.abs(held) <= usual[:, 1:] * 1.15).all() and np.ptp(held, axis=1).max() > 1
    return usual if fits else held + np.ptp(held, axis=1)[:, None] * [-0.1, 0.1]


def _wider(window: np.ndarray, times: float) -> np.ndarray:
    return window + np.ptp(window, axis=1)[:, None] * np.array([-1, 1]) * (times - 1) / 2


def _tests(study: OffsetStudy, at: np.ndarray) -> list[tuple[str, Style, np.ndarray]]:
    """Each test's score at some points: its boundary is where that is zero."""
    modelled = geometry.log_ratio(study.models, at) + study.log_odds
    return [
        ("plain", PLAIN, modelled),
        ("corrected", CORRECTED, modelled + study.corrected.offset),
        ("Bayes", TRUTH, geometry.log_ratio((study.p, study.q), at) + study.log_odds),
    ]


def _is_exact(study: OffsetStudy) -> bool:
    return study.models[0] is study.p


def densities(study: OffsetStudy) -> Figure:
    """One dimension: each density times its prior, so that they cross at the Bayes boundary."""
    window = _window(study.p, study.q)
    fine = np.linspace(*_wider(window, 1.3)[0], 1500)
    traces, top = [], 0.0
    shares = (study.prior, 1 - study.prior)
    for (name, style), truth, model, share in zip(
        CLASSES.items(), (study.p, study.q), study.models, shares, strict=True
    ):
        for each in (truth,) if _is_exact(study) else (truth, model):
            x = each.mean + each.root[0] * np.linspace(-4.5, 4.5, 73)
            y = share * np.exp(each.logpdf(x))
            top = max(top, y.max())
            filled = {"fill": "tozeroy", "fillcolor": tint(style.colour, 0.16)}
            traces.append(
                line(x, y, style, name, **filled) if each is truth else _model(x, y, style)
            )
    top *= 1.12
    for name, style, score in _tests(study, fine):
        cuts = (np.array([[x, 0], [x, top]]) for x in geometry.crossings(fine, score))
        traces.append(line(*joined(cuts), style, name, 2.6))
    up = {"title": "prior × density", "range": [-0.06 * top, top]}
    return figure(
        traces + _model_key(study), {"title": "x", "range": window[0]}, up, hovermode=False
    )


def plane(study: OffsetStudy) -> Figure:
    window = _window(study.p, study.q)
    spans = np.ptp(window, axis=1)
    comparable = 0.1 < spans[0] / spans[1] < 10
    covered = window.mean(axis=1)[:, None] + spans.max() * np.array([[-1, 1], [-0.7, 0.7]])
    grid = geometry.grid(covered if comparable else _wider(window, 1.4), 110, 70)
    traces = _shapes((study.p, study.q), None if _is_exact(study) else study.models)
    for name, style, score in _tests(study, grid):
        traces.append(line(*joined(geometry.contours(grid, score, 0)), style, name, 2.6))
    axes = base.square_axes(*window)
    if not comparable:
        del axes["y"]["scaleanchor"]
    axes["x"]["title"], axes["y"]["title"] = "x₁", "x₂"
    return figure(traces + _model_key(study), **axes, hovermode=False)


def projection(study: OffsetStudy) -> Figure:
    """More than two dimensions, seen in the plane that best tells the classes apart."""
    view, origin = geometry.telling_plane(study.p, study.q), (study.p.mean + study.q.mean) / 2
    p, q, *models = (geometry.project(c, view, origin) for c in (study.p, study.q, *study.models))
    traces = _shapes((p, q), None if _is_exact(study) else (models[0], models[1]))
    for seed, (each, style) in enumerate(zip((p, q), CLASSES.values(), strict=True)):
        traces.append(points(*each.sample(60, seed).T, style, size=4, opacity=0.6))
    axes = base.square_axes(*_window(p, q))
    axes["x"]["title"], axes["y"]["title"] = "where the means differ", "where the spreads differ"
    return figure(traces + _model_key(study), **axes, hovermode=False)


def _shapes(
    truths: tuple[Gaussian, Gaussian], models: tuple[Gaussian, Gaussian] | None
) -> list[Trace]:
    traces = []
    for index, (name, style) in enumerate(CLASSES.items()):
        filled = {"fill": "toself", "fillcolor": tint(style.colour, 0.15)}
        traces.append(line(*geometry.ellipse(truths[index], 2).T, style, name, 1.8, **filled))
        if models:
            traces.append(_model(*geometry.ellipse(models[index], 2).T, style))
    return traces


def _model(x: np.ndarray, y: np.ndarray, style: Style) -> Trace:
    return line(x, y, style._replace(dash="dot"), "model", 1.3, showlegend=False)


def _model_key(study: OffsetStudy) -> list[Trace]:
    return (
        [] if _is_exact(study) else [line([np.nan], [np.nan], Style(MUTED, "dot"), "models", 1.3)]
    )


def error_curve(study: OffsetStudy, pinned: OffsetStudy | None) -> Figure:
    shifts, errors = study.curve()
    traces = [
        line(shifts, errors, Style(tint(MUTED, 0.8)), "Pr(err)", showlegend=False),
        line(shifts[[0, -1]], [study.bayes_error] * 2, TRUTH, "Bayes", 1.5),
    ]
    if pinned:
        traces.append(line(shifts, pinned.errors(shifts), Style(MUTED, "dashdot"), "A", 1.3))
    marks = [
        ("plain", study.plain, PLAIN, 15),
        ("corrected", study.corrected, CORRECTED, 13),
        ("α*", study.least_squares, Style(INK, symbol="square-open"), 15),
        ("best", study.best, TRUTH, 10),
    ]
    traces += [
        points([at.offset], [at.error], style, name, size) for name, at, style, size in marks
    ]
    return figure(traces, "offset added to the score", {"title": "Pr(err)", "tickformat": ".3~p"})


def histograms(study: OffsetStudy) -> Figure:
    edges, shares = study.histograms()
    top = shares.max() * 1.08
    traces = []
    for (name, style), share in zip(CLASSES.items(), shares.T, strict=True):
        filled = {"fill": "tozeroy", "fillcolor": tint(style.colour, 0.16)}
        traces.append(line(edges.repeat(2)[1:-1], share.repeat(2), style, name, 1.8, **filled))
    for name, style, mark in (
        ("plain", PLAIN, study.plain),
        ("corrected", CORRECTED, study.corrected),
    ):
        traces.append(line([-mark.offset] * 2, [0, top], style, name))
    up = {"title": "share of the class", "tickformat": ".0%", "range": [0, top]}
    return figure(traces, "L̂ᵢⱼ + Rᵢⱼ: right of a threshold, say i", up)


def by_ratio(study: OffsetStudy) -> Figure:
    now = offsets.variance_ratio(study.p, study.q)
    ratios = np.geomspace(min(now, 1) / 4, max(now, 1) * 4, 41)
    defined, printed = offsets.correction_by_ratio(study.p, study.q, ratios)
    traces = [
        line(ratios, defined, CORRECTED, "by definition"),
        line(ratios, printed, Style(MUTED, "dashdot"), "as printed", 1.6),
        points([now], [study.terms.total], CORRECTED, "now", 12),
    ]
    across: dict[str, Any] = {
        "title": "variance of i ÷ variance of j",
        "type": "log",
        "tickformat": ".3~g",
    }
    across["tickvals"] = 2.0 ** np.unique(np.linspace(*np.log2(ratios[[0, -1]]), 5).round())
    return figure(traces, across, {"title": "Dᵢⱼ", "zeroline": True, "zerolinecolor": MUTED})
