"""The main picture: the classes, their models, and where each test says i or j."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from lrcore.classes.error import Models
from lrcore.classes.gaussian import Gaussian
from lrcore.offsets import OffsetStudy
from pages.boards.correction.changes import apart, draggable
from pages.boards.correction.settings import BAYES, RESHAPE, Settings
from pages.boards.correction.study import applied, study
from pages.boards.kit import geometry
from pages.boards.kit.figures import (
    Figure,
    Trace,
    area,
    axis,
    boxes,
    figure,
    joined,
    labels,
    line,
    points,
    rounded,
    same_scale,
    xy,
)
from pages.boards.kit.items import Chart, Columns, Handle, Handles, Item
from pages.boards.kit.theme import CORRECTED, PLAIN, TRUTH, P, Q, Style

_USUAL = np.array([[-4.6, 4.6], [-3.6, 3.6]])
_SHADE = 0.11
_UNLISTED: dict[str, Any] = {"showlegend": False}


class Shown(NamedTuple):
    """A class or a model."""

    density: Gaussian
    side: str
    style: Style
    share: float
    is_model: bool

    @property
    def layer(self) -> str:
        return "models" if self.is_model else "true classes"

    @property
    def name(self) -> str:
        return f"{'model' if self.is_model else 'class'} {self.side}"

    def height(self, x: np.ndarray) -> np.ndarray:
        return self.share * np.exp(self.density.logpdf(x))


def picture(now: Settings) -> list[Item]:
    found, offset = study(now), applied(now).mark.offset
    shown = _shown(now, (found.p, found.q), found.models)
    title, about = "Who wins where", "Filled: classes."
    about += " Dotted: models." * (now.model != "exact") + " Drag them." * draggable(now)
    if found.p.dim > 2:
        title, drawn = f"{found.p.dim} dimensions, projected", _projection(now, found, offset)
    else:
        drawn = (_densities if found.p.dim == 1 else _plane)(shown, found, offset)
    chart = Chart("classes", title, drawn, lambda: _parameters(shown), about)
    if not draggable(now):
        return [chart]
    held = [each for each in shown[::-1] if apart(now) or not each.is_model]
    return [chart, Handles("grips", "classes", [grip for each in held for grip in _handles(each)])]


def _shown(now: Settings, truth: Models, models: Models) -> list[Shown]:
    sides = [("i", P, now.prior), ("j", Q, 1 - now.prior)]
    pairs = [truth] if now.model == "exact" else [truth, models]
    return [
        Shown(each, *side, bool(is_model))
        for is_model, pair in enumerate(pairs)
        for each, side in zip(pair, sides, strict=True)
    ]


def _handles(each: Shown) -> Iterator[Handle]:
    """In one dimension they sit on the curve, but for a class's mean, which is on the axis."""
    for grip, at in enumerate(geometry.grips(each.density)):
        flat, lifted = len(at) == 1, bool(grip) or each.is_model
        yield Handle(
            f"{'model-' * each.is_model}{each.side}{grip}",
            f"{('Mean', 'Spread', 'Upward spread')[grip]} of {each.name}",
            at[0],
            float(each.height(at[None])[0]) * lifted if flat else at[1],
            each.style.colour,
            "diamond" if grip else "ring" if each.is_model else "disc",
            "x" if flat else "y" if grip == 2 else "xy",
            "" if lifted else each.side,
            layer=RESHAPE if grip and each.is_model else each.layer,
        )


def _window(shown: list[Shown], usual: np.ndarray = _USUAL) -> np.ndarray:
    """The usual frame while the classes suit it, so that it stays put between drags."""
    held = geometry.extent(shown[0].density, shown[1].density)
    means = np.transpose([each.density.mean for each in shown])
    usual, handled = usual[: len(held)], np.column_stack([held, means])
    within = (np.abs(np.column_stack([held / 1.35, means])) <= usual[:, 1:]).all()
    if within and np.ptp(handled, axis=1).max() > 1:
        return usual
    return np.array([rounded(ends.min(), ends.max()) for ends in handled])


def _tests(found: OffsetStudy, offset: float, at: np.ndarray) -> list[tuple[str, Style, Any]]:
    """Each test's score at some points, the corrected one's last. It says i above zero."""
    plain = geometry.log_ratio(found.models, at) + found.log_odds
    return [
        (BAYES, TRUTH, geometry.log_ratio((found.p, found.q), at) + found.log_odds),
        ("plain", PLAIN, plain),
        ("corrected", CORRECTED, plain + offset),
    ]


def _outline(each: Shown, x: np.ndarray, y: np.ndarray) -> Trace:
    if each.is_model:
        return line(x, y, each.style._replace(dash="dot"), each.layer, 2, **_UNLISTED)
    return area(x, y, each.style, each.layer, 0.25, width=2, **_UNLISTED)


def _label(
    place: Any, text: str, style: Style, layer: str, position: str = "middle center"
) -> Trace:
    return labels(place[:1], place[1:], [text], style.colour, position, True, legendgroup=layer)


def _line_label(place: Any, name: str, style: Style, found: OffsetStudy, offset: float) -> Trace:
    """The plain and the corrected boundary are named on the sides that face outwards."""
    moved_left = (offset < 0) == (found.models[0].mean[0] < found.models[1].mean[0])
    left = moved_left != (name == "plain")
    return _label(place, name, style, name, "middle left" if left else "middle right")


def _answers(places: np.ndarray, score: np.ndarray) -> Iterator[Trace]:
    """Write each answer at the one of `places` where it is surest."""
    for side, style, lead in (("i", P, score), ("j", Q, -score)):
        if lead.max() > 0:
            yield _label(places[lead.argmax()], f"says {side}", style, "regions")


def _densities(shown: list[Shown], found: OffsetStudy, offset: float) -> Figure:
    """Each density times its prior, so that the true ones cross at the Bayes boundary."""
    (ends,) = _window(shown)
    top = 1.15 * rounded(0, max(each.height(each.density.mean[None])[0] for each in shown))[1]
    fine = np.linspace(ends[0], ends[1], 1000)
    tests = _tests(found, offset, fine[:, None])
    score = tests[-1][2]
    cuts = np.concatenate([ends[:1], geometry.crossings(fine, score), ends[1:]])
    traces = [
        boxes(cuts[k:-1:2], cuts[k + 1 :: 2], 0, top, style, opacity=_SHADE, legendgroup="regions")
        for k, style in enumerate((P, Q) if score[0] > 0 else (Q, P))
    ]
    traces += _answers(np.column_stack([fine, 0 * fine + 0.96 * top])[70:-70], score[70:-70])
    for each in shown:
        x = each.density.mean + each.density.root[0] * np.linspace(-4.5, 4.5, 73)
        traces.append(_outline(each, x, each.height(x[:, None])))
        if each.is_model:
            grips = geometry.grips(each.density)
            grips = np.column_stack([grips, each.height(grips)])
            traces.append(_spokes(each, grips))
    for (name, style, score), level in zip(tests, (0.85, 0.9, 0.9), strict=True):
        places = geometry.crossings(fine, score)
        upright = joined(np.array([[x, 0], [x, top]]) for x in places)
        traces.append(line(*upright, style, name, **_UNLISTED))
        traces += [_line_label([x, level * top], name, style, found, offset) for x in places[:1]]
    return figure(traces, axis("x", ends), axis("prior × density", (-0.04 * top, top)))


def _spokes(each: Shown, grips: np.ndarray) -> Trace:
    paths = (grips[[0, grip]] for grip in range(1, len(grips)))
    return line(*joined(paths), Style(each.style.colour), RESHAPE, 1, **_UNLISTED)


def _ellipses(shown: list[Shown]) -> list[Trace]:
    return [_outline(each, *xy(geometry.ellipse(each.density, 2))) for each in shown]


def _plane(shown: list[Shown], found: OffsetStudy, offset: float) -> Figure:
    window = _window(shown)
    centre, spans = window.mean(axis=1), np.ptp(window, axis=1)
    round_circles = 0.1 < spans[0] / spans[1] < 10
    reach = spans.max() * np.array([1.1, 0.9]) if round_circles else spans / 2  # the plot may grow
    grid = geometry.grid(np.column_stack([centre - reach, centre + reach]), 81, 67)
    tests = _tests(found, offset, grid)
    score = tests[-1][2]
    traces = [
        area(*joined(geometry.regions(grid, lead)), style, opacity=_SHADE, legendgroup="regions")
        for style, lead in ((P, score), (Q, -score))
    ]
    rim = centre + spans * [[x, y] for y in (0.47, -0.47) for x in (-0.42, 0.42)]
    traces += _answers(rim, _tests(found, offset, rim)[-1][2])
    traces += _ellipses(shown)
    for each in shown[2:]:
        traces.append(_spokes(each, geometry.grips(each.density)))
        ring = geometry.ellipse(each.density, 2)
        traces.append(
            _label(ring[ring[:, 1].argmin()], each.name, each.style, "models", "bottom center")
        )
    for (name, style, score), level in zip(tests, (0.42, -0.47, -0.47), strict=True):
        paths = geometry.contours(grid, score, 0)
        traces.append(line(*joined(paths), style, name, 2.8, **_UNLISTED))
        if paths:
            along = np.vstack(paths)
            place = (along - centre) / spans
            off = np.abs(place - [0, level]).sum(axis=1) + 9 * (np.abs(place) > [0.33, 0.5]).any(
                axis=1
            )
            traces.append(_line_label(along[off.argmin()], name, style, found, offset))
    axes = axis("x₁", window[0], showgrid=False), axis("x₂", window[1], showgrid=False)
    return figure(traces, *(same_scale(*axes) if round_circles else axes))


def _projection(now: Settings, found: OffsetStudy, offset: float) -> Figure:
    """The plane that best tells the classes apart. No boundary lies in it, so samples stand in."""
    view, origin = geometry.telling_plane(found.p, found.q), (found.p.mean + found.q.mean) / 2
    p, q, p_model, q_model = (
        geometry.project(each, view, origin) for each in (found.p, found.q, *found.models)
    )
    shown = _shown(now, (p, q), (p_model, q_model))
    drawn = np.stack([each.sample(80, seed) for seed, each in enumerate((found.p, found.q))])
    places, plain = (drawn - origin) @ view.T, geometry.log_ratio(found.models, drawn)
    turned = (plain + found.log_odds > 0) != (plain + found.log_odds + offset > 0)
    traces = _ellipses(shown)
    for each, seen in zip(shown, places, strict=False):
        traces.append(points(*xy(seen), each.style, each.name, 5))
    ring = CORRECTED._replace(symbol="circle-open")
    traces.append(points(*xy(places[turned]), ring, "the correction changes the answer", 13))
    across, up = _window(shown, np.array([[-3.5, 3.5]] * 2))
    titles = axis("where the means differ", across), axis("where the spreads differ", up)
    return figure(traces, *same_scale(*titles))


def _parameters(shown: list[Shown]) -> Columns:
    """A row for each variable of each density: its mean, and its row of the covariance."""
    dim, cov = shown[0].density.dim, np.vstack([each.density.cov for each in shown])
    return {
        "density": [each.name for each in shown for _ in range(dim)],
        "variable": list(range(1, dim + 1)) * len(shown),
        "mean": np.concatenate([each.density.mean for each in shown]),
    } | {f"covariance with {number}": column for number, column in enumerate(cov.T, start=1)}
