"""Two Gaussian classes, their boundaries, and the error against the offset."""

import numpy as np

from lrcore import geometry, offsets
from lrcore.gaussian import Gaussian
from lrcore.offsets import OffsetStudy
from pages.ui import theme
from pages.ui.figures import base
from pages.ui.figures.base import Figure, Trace, figure, joined, line, points, quick, rounded
from pages.ui.text import number, percent
from pages.ui.theme import CORRECTED, INK, MUTED, PLAIN, TRUTH, Style, tint

CLASSES = {"class i": theme.P, "class j": theme.Q}
_USUAL = np.array([[-5.5, 5.5], [-3.6, 3.6]])


def _window(*classes: Gaussian) -> np.ndarray:
    """The usual frame while the classes suit it, so that it stays put between drags."""
    held = geometry.extent(*classes)
    usual = _USUAL[: len(held)]
    fits = (np.abs(held) <= usual[:, 1:] * 1.15).all() and np.ptp(held, axis=1).max() > 1
    return usual if fits else np.array([rounded(*ends) for ends in held])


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
    left, right = _wider(window, 1.3)[0]
    fine = np.linspace(left, right, 1500)
    traces, top = [], 0.0
    shares = (study.prior, 1 - study.prior)
    for (name, style), truth, model, share in zip(
        CLASSES.items(), (study.p, study.q), study.models, shares, strict=True
    ):
        for each in (truth,) if _is_exact(study) else (truth, model):
            x = each.mean + each.root[0] * np.linspace(-4.5, 4.5, 73)
            y = share * np.exp(each.logpdf(x))
            top = max(top, y.max())
            filled: Trace = {"fill": "toself", "fillcolor": tint(style.colour, 0.16)}
            traces.append(
                line(x, y, style, name, **filled) if each is truth else _model(x, y, style)
            )
    top = rounded(0, top)[1]
    for name, style, score in _tests(study, fine):
        cuts = (np.array([[x, 0], [x, top]]) for x in geometry.crossings(fine, score))
        traces.append(line(*joined(cuts), style, name, 2.6))
    up = {"title": "prior × density", "range": [-0.06 * top, top]}
    return figure(
        map(quick, traces + _model_key(study)),
        {"title": "x", "range": window[0]},
        up,
        hovermode=False,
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
    axes = base.square_axes(window)
    if not comparable:
        del axes["y"]["scaleanchor"]
    axes["x"]["title"], axes["y"]["title"] = "x₁", "x₂"
    return figure(map(quick, traces + _model_key(study)), **axes, hovermode=False)


def projection(study: OffsetStudy) -> Figure:
    """More than two dimensions, seen in the plane that best tells the classes apart."""
    view, origin = geometry.telling_plane(study.p, study.q), (study.p.mean + study.q.mean) / 2
    p, q, *models = (geometry.project(c, view, origin) for c in (study.p, study.q, *study.models))
    traces = _shapes((p, q), None if _is_exact(study) else (models[0], models[1]))
    for seed, (each, style) in enumerate(zip((p, q), CLASSES.values(), strict=True)):
        traces.append(points(*base.xy(each.sample(60, seed)), style, size=4, opacity=0.6))
    axes = base.square_axes(_window(p, q))
    axes["x"]["title"], axes["y"]["title"] = "where the means differ", "where the spreads differ"
    return figure(map(quick, traces + _model_key(study)), **axes, hovermode=False)


def _shapes(
    truths: tuple[Gaussian, Gaussian], models: tuple[Gaussian, Gaussian] | None
) -> list[Trace]:
    traces = []
    for index, (name, style) in enumerate(CLASSES.items()):
        filled: Trace = {"fill": "toself", "fillcolor": tint(style.colour, 0.15)}
        traces.append(
            line(*base.xy(geometry.ellipse(truths[index], 2)), style, name, 1.8, **filled)
        )
        if models:
            traces.append(_model(*base.xy(geometry.ellipse(models[index], 2)), style))
    return traces


def _model(x: np.ndarray, y: np.ndarray, style: Style) -> Trace:
    return line(x, y, style._replace(dash="dot"), "model", 1.3, showlegend=False)


def _model_key(study: OffsetStudy) -> list[Trace]:
    return (
        [] if _is_exact(study) else [line([np.nan], [np.nan], Style(MUTED, "dot"), "models", 1.3)]
    )


def error_curve(study: OffsetStudy, pinned: OffsetStudy | None) -> Figure:
    marks = [
        ("plain", study.plain, PLAIN, 15),
        ("corrected", study.corrected, CORRECTED, 13),
        ("α*", study.least_squares, Style(INK, symbol="square-open"), 15),
        ("best", study.best, TRUTH, 10),
    ]
    marked = [mark.offset for _, mark, _, _ in marks]
    ends = rounded(min(marked) - 1, max(marked) + 1)
    shifts = np.union1d(np.linspace(ends[0], ends[1], 41), marked)
    curves = [each.errors(shifts) for each in (study, pinned) if each]
    traces = [
        line(shifts, curves[0], Style(tint(MUTED, 0.8)), "Pr(err)", showlegend=False),
        line(ends, [study.bayes_error] * 2, TRUTH, "Bayes", 1.5),
        *(line(shifts, curve, Style(MUTED, "dashdot"), "A", 1.3) for curve in curves[1:]),
    ]
    for name, (offset, error), style, size in marks:
        tip = f"{name}: offset {number(offset)}, error {percent(error)}"
        traces.append(points([offset], [error], style, name, size, text=[tip]))
    top = rounded(0, float(np.max(curves)))[1]
    return figure(
        map(quick, traces),
        {"title": "offset added to the score", "range": ends},
        {"title": "Pr(err)", "tickformat": ".3~p", "range": [-0.02 * top, top]},
        hovermode=False,
    )


def histograms(study: OffsetStudy) -> Figure:
    edges, shares = study.histograms()
    top = rounded(0, shares.max())[1]
    traces = []
    for (name, style), share in zip(CLASSES.items(), shares.T, strict=True):
        filled: Trace = {"fill": "toself", "fillcolor": tint(style.colour, 0.16)}
        traces.append(line(edges.repeat(2), np.pad(share.repeat(2), 1), style, name, 1.8, **filled))
    for name, style, mark in (
        ("plain", PLAIN, study.plain),
        ("corrected", CORRECTED, study.corrected),
    ):
        traces.append(line([-mark.offset] * 2, [0, top], style, name))
    up = {"title": "share of the class", "tickformat": ".0%", "range": [0, top]}
    across = {"title": "L̂ᵢⱼ + Rᵢⱼ: right of a threshold, say i", "range": rounded(*edges[[0, -1]])}
    return figure(map(quick, traces), across, up)


def by_ratio(study: OffsetStudy) -> Figure:
    now = offsets.variance_ratio(study.p, study.q)
    low, high = min(round(np.log2(now)), 0) - 2, max(round(np.log2(now)), 0) + 2
    ratios = 2 ** np.linspace(low, high, 41)
    curves = offsets.correction_by_ratio(study.p, study.q, ratios)
    traces = [
        line(ratios, curves[0], CORRECTED, "by definition"),
        line(ratios, curves[1], Style(MUTED, "dashdot"), "as printed", 1.6),
        points([now], [study.terms.total], CORRECTED, "now", 12),
    ]
    across = {"title": "variance of i ÷ variance of j", "type": "log", "tickformat": ".3~g"}
    ticks = {
        "tickvals": 2.0 ** np.arange(low, high + 1, 1 + (high - low) // 7),
        "range": np.log10(ratios[[0, -1]]),
    }
    up = {"title": "Dᵢⱼ", "range": rounded(curves.min(), curves.max())}
    return figure(
        map(quick, traces), across | ticks, up | {"zeroline": True, "zerolinecolor": MUTED}
    )
