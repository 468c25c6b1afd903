"""The error and Ĵ against k, with a line for each method."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lrcore.forests.path import Score
from pages.boards.forests.settings import BOUNDS
from pages.boards.forests.study import OURS, STYLES, TITLES, Study, path
from pages.boards.kit import cache, figures
from pages.boards.kit.figures import Figure, Piece, Trace, line
from pages.boards.kit.items import Chart
from pages.boards.kit.text import percent
from pages.boards.kit.theme import INK, MUTED, TRUTH, Style

Mine = tuple[int, Score] | None  # the size and the score of the user's own forests
TRAINING = line([], [], Style(MUTED, "dot"), "On training rows", 1.6)
_BAYES = "Best possible"


@cache.remembered
def error(
    study: Study,
    methods: tuple[str, ...],
    compared: tuple[str, str],
    ks: Sequence[int],
    validated: bool,
    mine: Mine,
) -> Chart:
    """Only the errors at `ks` are worked out. The `compared` methods show more of their rows."""
    curves = {method: study.errors(method)[list(ks)] for method in methods}
    data: dict[str, Any] = {"k": ks} | {f"error, {TITLES[m]}": y for m, y in curves.items()}
    traces, top = _lines(ks, curves, legend=False), np.max([*curves.values()])
    ends = {TITLES[m]: (y[-1], STYLES[m]) for m, y in curves.items()}
    title, about = "Exact error", "Pr(err), as the forests grow."
    if split := study.split:
        title, about = "Held-out error", f"on {len(split.held_is_p):,} rows, with 95% intervals."
        for method in compared:
            found = path(study, method)
            traces[:0] = tested(ks, found.training, found.held_out, STYLES[method], TITLES[method])
            data |= columns(found.training, found.held_out, f", {TITLES[method]}")
            top = max(top, found.held_out.interval.max(), found.training.error.max())
            if validated:
                k, ring = found.chosen_k, STYLES[method]._replace(symbol="circle-open")
                at, layer = ([k], [curves[method][k]]), TITLES[method]
                traces += [
                    figures.points(*at, ring, size=17, legendgroup=layer),
                    figures.labels(
                        *at, [str(k)], ring.colour, "top right", True, legendgroup=layer
                    ),
                ]
                data[f"chosen by validation, {layer}"] = np.equal(ks, k)
        ring = Style(MUTED, symbol="circle-open")
        traces += [TRAINING, figures.points([], [], ring, "The k that validation chose")]
    if (bayes := study.bayes_error) is not None:
        side = "bottom right" if bayes > 0.15 * top else "top right"
        traces += [
            _level(study, bayes, TRUTH, _BAYES),
            figures.labels([0], [bayes], [_BAYES], TRUTH.colour, side, legendgroup=_BAYES),
        ]
        data["Bayes error"] = [bayes] * len(ks)
    if study.setting.is_exact:
        lower, upper = path(study, "chow-liu").bounds
        bounds = {"lower": lower} if upper is None else {"lower": lower, "upper": min(upper, 1)}
        said = ", ".join(f"{end} {percent(value, 1)}" for end, value in bounds.items())
        key = line([], [], Style(MUTED, "dashdot"), f"{BOUNDS}: {said}", legendgroup=BOUNDS)
        traces += [
            key,
            *(_level(study, y, Style(MUTED, "dashdot"), BOUNDS) for y in bounds.values()),
        ]
        data |= {f"{end} J bound on the Bayes error": [y] * len(ks) for end, y in bounds.items()}
    if mine:
        traces += _star(mine[0], mine[1].error)
        top = max(top, mine[1].error)
    top = 1.1 * max(top, bayes or 0) or 0.01
    heights = _apart(np.array([y for y, _ in ends.values()]), top)
    for (name, (_, style)), y in zip(ends.items(), heights, strict=True):
        at = [1.01 * (study.dim - 1)], [y]
        traces.append(figures.labels(*at, [name], style.colour, "middle right", legendgroup=name))
    drawn = _against_k(traces, study.dim, "", (0, top), 0.4, percent=True)
    return Chart("error", title, drawn, lambda: data, about, scrub="k")


@cache.remembered
def divergence(study: Study, methods: tuple[str, ...], mine: Mine) -> Chart:
    ks, curves = range(study.dim), {m: path(study, m).j_divergence for m in methods}
    data = {"k": ks} | {f"Ĵ, {TITLES[method]}": y for method, y in curves.items()}
    traces, shown = _lines(ks, curves), [0, *np.ravel([*curves.values()])]
    about = "on the training rows."
    if study.setting.is_exact:
        true_j, about = path(study, "chow-liu").true_j, "is what the paper maximises."
        traces += [
            _level(study, true_j, TRUTH, "True J"),
            figures.labels([0], [true_j], ["true J"], INK, "bottom right", legendgroup="True J"),
        ]
        data["true J"] = [true_j] * study.dim
        shown.append(true_j)
    if mine:
        traces += _star(mine[0], mine[1].j_divergence)
        shown.append(mine[1].j_divergence)
    drawn = _against_k(traces, study.dim, "nats", (min(shown), 1.1 * max(shown) or 1))
    return Chart("divergence", "Separation Ĵ", drawn, lambda: data, about, scrub="k")


def one_row(study: Study, methods: Sequence[str], row: int) -> Chart:
    ks = range(study.dim)
    curves = {method: path(study, method).held_out.log_odds[:, row] for method in methods}
    data = {"k": ks} | {f"log-odds of i, {TITLES[method]}": y for method, y in curves.items()}
    traces = _lines(ks, curves)
    shown = np.append([*curves.values()], 0)
    ends = figures.rounded(shown.min(), shown.max())
    drawn = _against_k(traces, study.dim, "log-odds of i", ends, zeroline=True)
    about = "Above zero, it is called i."
    return Chart("one-row", "This row's log-odds", drawn, lambda: data, about, scrub="k", span=6)


def tested(x: Sequence[int], training: Any, held_out: Any, style: Style, layer: str) -> list[Trace]:
    """What goes behind a held-out error: its interval, and the error on the training rows."""
    low, high = held_out.interval
    dotted = style._replace(dash="dot")
    return [
        figures.band(x, low, high, style, opacity=0.11, legendgroup=layer),
        line(x, training.error, dotted, width=1.4, legendgroup=TRAINING["name"]),
    ]


def columns(training: Any, held_out: Any, whose: str = "") -> dict[str, np.ndarray]:
    """The numbers behind `tested`."""
    low, high = held_out.interval
    named = {"95% interval from": low, "95% interval to": high, "training error": training.error}
    return {name + whose: values for name, values in named.items()}


def _lines(ks: Sequence[int], curves: Mapping[str, np.ndarray], legend: bool = True) -> list[Trace]:
    """Each curve, with a mark at the current k. Ours is thinner, so it hides none of the others."""
    traces = []
    for method, values in curves.items():
        style, name, size = STYLES[method], TITLES[method], 7 if method == OURS else 13
        marks = (Piece([k], [y], k, k + 1) for k, y in zip(ks, values.tolist(), strict=True))
        traces += [
            line(ks, values, style, name, size / 3.8, showlegend=legend),
            figures.in_pieces(figures.points([], [], style, size=size, legendgroup=name), marks),
        ]
    return traces


def _level(study: Study, height: float, style: Style, layer: str) -> Trace:
    return line([0, study.dim - 1], [height] * 2, style, width=1.5, legendgroup=layer)


def _star(k: int, height: float) -> list[Trace]:
    return [
        figures.points([k], [height], STYLES["hand"], size=16),
        figures.labels([k], [height], ["yours"], INK, "top right", True),
    ]


def _apart(heights: np.ndarray, top: float) -> np.ndarray:
    """Heights for labels, in the same order, pushed apart but kept between 0 and `top`."""
    order = np.lexsort((-np.arange(len(heights)), (heights / top).round(6)))
    steps = 0.1 * top * np.arange(len(heights))
    base = heights[order] - steps
    base = (np.maximum.accumulate(base) + np.minimum.accumulate(base[::-1])[::-1]) / 2
    return (base.clip(0.05 * top, top - steps[-1]) + steps)[np.argsort(order)]


def _against_k(
    traces: list[Trace], dim: int, title: str, ends: Sequence[float], room: float = 0.03, **up: Any
) -> Figure:
    """`room` is kept free on the right, as a share of the range of k."""
    step = next(step for step in (1, 2, 5, 10, 20) if dim <= 8 * step)
    ticks = {float(k): str(k) for k in range(0, dim, step)}
    across = figures.axis(
        "edges k", (-0.03 * (dim - 1), (1 + room) * (dim - 1)), ticks=ticks, showgrid=False
    )
    cursor = figures.cursor(range(dim), *ends)
    return figures.figure([cursor, *traces], across, figures.axis(title, ends, **up))
