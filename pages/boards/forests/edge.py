"""One edge as a dependence: its two variables with and without it, and what it adds to Ĵ."""

from typing import TYPE_CHECKING

import numpy as np

from lrcore import Gaussian
from pages.boards.forests.settings import Settings
from pages.boards.forests.study import Study
from pages.boards.kit import cache, figures, geometry, markup
from pages.boards.kit.items import Chart, Note
from pages.boards.kit.markup import Term
from pages.boards.kit.text import number
from pages.boards.kit.theme import MUTED, P, Q, Style, tint

if TYPE_CHECKING:
    from pandas import DataFrame

_MOST_ROWS = 300
_FEW_LEVELS = 10  # a variable with no more is jittered, or its points would hide each other
_SPREAD = 0.35
_APART = 1.6  # from one picture's left edge to the next one's; each is 1 wide


def pointed(now: Settings) -> tuple[int, int, int]:
    """The side and the ends of the edge last pointed at, or else Kruskal's first."""
    if now.pointed:
        whose, s, t = now.pointed
        if s < t < now.study.dim:
            return "ij".index(whose), s, t
    return next(iter(now.changed(k=1).edges(now.kruskal)), (0, 0, 1))


def formula(now: Settings) -> Note:
    """ψ is the mean of the edge's term over its own class, less that over the other."""
    study = now.study
    side, s, t = pointed(now)
    psi, own = (study.path(x).weights[side, s, t] for x in ("discriminative", "chow-liu"))
    whose, other, p = ("ijp", "jiq")[side]
    term = rf"\ln\frac{{{p}_{{st}}}}{{{p}_s {p}_t}}"
    html = markup.formula(
        Term(rf"\psi_{whose}", number(psi), "adds to Ĵ", (P, Q)[side].colour),
        "=",
        Term(rf"\mathrm{{E}}_{whose}{term}", number(own), f"mean\u00a0on\u00a0{whose}"),
        "-",
        Term(rf"\mathrm{{E}}_{other}{term}", number(own - psi), f"mean\u00a0on\u00a0{other}"),
    )
    return Note("psi", html, "formula")


@cache.remembered
def picture(study: Study, s: int, t: int) -> Chart:
    """Without the edge, a model keeps each variable's values and forgets which go together."""
    rng = np.random.default_rng(0)
    split = study.split()
    is_i = split.is_p[:_MOST_ROWS]
    rows = np.column_stack([_numbers(split.rows[:_MOST_ROWS], column) for column in (s, t)])
    unpaired = rows.copy()
    for own in (is_i, ~is_i):
        unpaired[own, 1] = rng.permutation(rows[own, 1])

    # Points on the same levels are spread out: i's to the left of their place, j's to the right.
    levels = np.array([len(np.unique(column)) for column in rows.T])
    jitter = rng.uniform([0, -1], 1, rows.shape) * (levels <= _FEW_LEVELS) * _SPREAD / levels
    jitter[is_i] *= -1
    low = np.nanmin(rows, axis=0)
    width = np.nanmax(rows, axis=0) - low

    def placed(values: np.ndarray, place: int) -> np.ndarray:
        return (values - low) / np.where(width, width, 1) + [place * _APART, 0]

    traces = [figures.labels([0.5, 0.5 + _APART], [1.3, 1.3], ["without it", "with it"])]
    traces.append(figures.line([(1 + _APART) / 2] * 2, [-1, 2], Style(MUTED), width=1))
    for place, values in enumerate([unpaired, rows]):
        dots = (placed(values, place) + jitter).round(3)
        for own, style in [(is_i, P), (~is_i, Q)]:
            faint = style._replace(colour=tint(style.colour, 0.55))
            traces.append(figures.points(*figures.xy(dots[own]), faint, size=4))
        if study.is_gaussian and study.is_exact:
            for each, style in zip(study.classes(), (P, Q), strict=True):
                ring = _ring(each, [s, t], has_edge=values is rows)
                traces.append(figures.line(*figures.xy(placed(ring, place)), style))
    names = [study.names()[x] if study.is_table else f"variable {x + 1}" for x in (s, t)]
    across = figures.axis(names[0], (-0.3, 1.3 + _APART), ticks={}, showgrid=False)
    up = figures.axis(names[1], (-0.2, 1.4), ticks={}, showgrid=False)
    data = {"class": np.where(is_i, "i", "j"), names[0]: rows[:, 0], names[1]: rows[:, 1]}
    data[f"{names[1]}, without the edge"] = unpaired[:, 1]
    drawn = figures.figure(traces, across, up)
    return Chart("edge", "An edge is a dependence", drawn, data, study.edge_name(s, t))


def _numbers(rows: "np.ndarray | DataFrame", column: int) -> np.ndarray:
    """One column of an array or a data frame. A category is its number, and a gap is NaN."""
    if isinstance(rows, np.ndarray):
        return rows[:, column]
    values = rows.iloc[:, column]
    return values.cat.codes.where(values.notna()) if values.dtype == "category" else values


def _ring(own: Gaussian, ends: list[int], has_edge: bool) -> np.ndarray:
    """Two deviations out, in a class's model of two variables."""
    cov = own.cov[np.ix_(ends, ends)]
    model = Gaussian(own.mean[ends], cov if has_edge else np.diag(cov.diagonal()))
    return geometry.ellipse(model, deviations=2)
