"""The error and Ĵ against k, with a line for each method."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from lrcore.classes.error import error_bounds
from lrcore.forests.path import LEAST_ERROR
from pages.boards.forests.settings import BOUNDS
from pages.boards.forests.study import STYLES, TITLES, Ready, Study, known, learned
from pages.boards.kit import cache, figures, luck
from pages.boards.kit.figures import Figure, Piece, Trace, line, points
from pages.boards.kit.items import Chart
from pages.boards.kit.text import number, percent
from pages.boards.kit.theme import INK, MUTED, TRUTH, Style

Columns = dict[str, ArrayLike]
TRAINING = "On training rows"


@cache.remembered
def error(ready: Ready, ks: tuple[int, ...]) -> Chart:
    """Only the errors at `ks` are worked out. Once there are many draws, lines are their means."""
    study = ready.study
    curves = {method: study.errors(method, list(ks)) for method in ready.methods}
    data: Columns = {"k": ks}
    data |= {f"error, {TITLES[method]}": y for method, y in curves.items()}
    title, about = "Exact error", "Pr(err), as the forests grow."
    traces = []
    if study.split:
        title, about = "Held-out error", f"on {len(study.split.held_is_p):,} rows, in one draw."
        traces += _training(ready, data)
    if ready.has_draws:
        about = "Mean and 80% of draws; dots are this draw."
        traces += _draws(ready, curves, data)
        curves = {method: each.mean(axis=0) for method, each in ready.drawn_errors.items()}
    traces = _lines(ks, curves) + traces
    if (bayes := study.bayes_error) is not None:
        traces.append(_level(study, bayes, TRUTH, "Best possible"))
        data["Bayes error"] = [bayes] * len(ks)
    top = np.max([y for name, y in data.items() if name != "k"])
    if ready.mine:
        size, (_, own) = ready.mine
        traces += _star(size, own)
        top = max(top, own)
    if study.setting.is_exact:
        traces += _bounds(study, len(ks), data)
    drawn = _against_k(traces, study.dim, "", (0, 1.1 * top or 0.01), percent=True)
    return Chart("error", title, drawn, lambda: data, about, scrub="k")


def _training(ready: Ready, data: Columns) -> list[Trace]:
    """The errors on the training rows, and the k that validation chose. Both join `data`."""
    ks = np.arange(ready.study.dim)
    traces = [line([], [], Style(MUTED, "dot"), TRAINING)]
    for method in ready.compared:
        path, style, name = learned(ready.study, method), STYLES[method], TITLES[method]
        dotted = style._replace(dash="dot")
        traces.append(line(ks, path.training.error, dotted, width=1.4, legendgroup=TRAINING))
        data[f"training error, {name}"] = path.training.error
    if ready.is_whole:  # the verdict names this k too: it is the second method's
        k, ring = path.chosen_k, style._replace(symbol="circle-open")
        traces.append(points([k], path.held_out.error[[k]], ring, "Validation's k", 17))
    return traces


def _draws(ready: Ready, this_draw: Mapping[str, np.ndarray], data: Columns) -> list[Trace]:
    """This draw's errors as dots, over each band of many draws. The bands join `data`."""
    ks = np.arange(ready.study.dim)
    traces = []
    for method, errors in ready.drawn_errors.items():
        band, _ = luck.mean_and_band(ks, errors, STYLES[method], TITLES[method])
        traces.append(band)
        data |= luck.columns(errors, TITLES[method])
    for method, y in this_draw.items():
        has_line = method in ready.compared
        traces.append(points(ks, y, STYLES[method], TITLES[method], 4, showlegend=not has_line))
    return traces


def _bounds(study: Study, count: int, data: Columns) -> list[Trace]:
    """The slides' equation 7, which joins `data`. Discrete classes can break its upper bound."""
    lower, upper = error_bounds(known(study, "chow-liu").true_j)
    upper = min(upper, 1)
    style = Style(MUTED, "dashdot")
    said = f"{BOUNDS}: {percent(lower, 1)} to {percent(upper, 1)}"
    if not study.is_gaussian:
        said += " (if Gaussian)"
    data["lower J bound on the Bayes error"] = [lower] * count
    data["upper J bound on the Bayes error"] = [upper] * count
    return [_level(study, lower, style, said, BOUNDS), _level(study, upper, style, "", BOUNDS)]


@cache.remembered
def divergence(ready: Ready) -> Chart:
    """As on the slides, Ĵ is a share of the true J, where that is known and not zero."""
    study = ready.study
    ks = range(study.dim)
    curves = {x: study.path(x).j_divergence for x in ("discriminative", *ready.methods)}
    data: Columns = {"k": ks}
    data |= {f"Ĵ, {TITLES[method]}": y for method, y in curves.items()}
    true_j = known(study, "chow-liu").true_j if study.setting.is_exact else 0
    unit = true_j or 1
    curves = {method: y / unit for method, y in curves.items()}
    traces = _lines(ks, curves)
    heights = [0, *np.ravel(list(curves.values()))]
    axis, about = "nats", "of the forests."
    if true_j:
        axis, about = "Ĵ / J", f"as a share of the true J, {number(true_j)}."
        traces.append(_level(study, 1, TRUTH, "True J"))
        data |= {f"Ĵ/J, {TITLES[method]}": y for method, y in curves.items()}
        heights.append(1)
    if ready.mine:
        size, (own, _) = ready.mine
        traces += _star(size, own / unit)
        heights.append(own / unit)
    ends = min(heights), 1.1 * max(heights) or 1
    drawn = _against_k(traces, study.dim, axis, ends, percent=bool(true_j))
    return Chart("divergence", "Separation Ĵ", drawn, lambda: data, about, scrub="k")


def _lines(ks: Sequence[int], curves: Mapping[str, np.ndarray]) -> list[Trace]:
    """Each curve, with a mark at the current k. Ours is thinner, so it hides none of the others."""
    traces = []
    for method, values in curves.items():
        style, name = STYLES[method], TITLES[method]
        width = 1.8 if method == LEAST_ERROR else 3.2
        marks = (Piece([k], [y], k, k + 1) for k, y in zip(ks, values.tolist(), strict=True))
        traces += [
            line(ks, values, style, name, width),
            figures.in_pieces(points([], [], style, size=4 * width, legendgroup=name), marks),
        ]
    return traces


def _level(study: Study, height: float, style: Style, name: str, layer: str = "") -> Trace:
    ends = [0, study.dim - 1]
    return line(ends, [height, height], style, name, width=1.5, legendgroup=layer or name)


def _star(k: int, height: float) -> list[Trace]:
    return [
        points([k], [height], STYLES["hand"], size=16),
        figures.labels([k], [height], ["yours"], INK, "top right", bold=True),
    ]


def _against_k(
    traces: list[Trace], dim: int, title: str, ends: Sequence[float], percent: bool
) -> Figure:
    last = dim - 1
    across = figures.axis("edges k", (-0.03 * last, 1.03 * last), dtick=1, showgrid=False)
    cursor = figures.cursor(range(dim), *ends)
    return figures.figure([cursor, *traces], across, figures.axis(title, ends, percent=percent))
