"""The main picture: the classes, their models, some cases, and where each test says i or j."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from lrcore.classes.gaussian import Gaussian
from lrcore.classes.mixture import Mixture, TrueClass, as_mixture
from lrcore.offsets import training_rows
from pages.boards.correction.changes import apart, draggable
from pages.boards.correction.settings import BAYES, RESHAPE, Settings
from pages.boards.correction.study import applied, classes, study, truth
from pages.boards.kit import geometry
from pages.boards.kit.figures import (
    Figure,
    Trace,
    area,
    axis,
    boxes,
    figure,
    joined,
    judged,
    labels,
    line,
    points,
    rounded,
    same_scale,
    xy,
)
from pages.boards.kit.items import Chart, Columns, Handle, Handles, Item
from pages.boards.kit.theme import CORRECTED, PLAIN, TRUTH, P, Q, Style

_USUAL_WINDOW = np.array([[-4.6, 4.6], [-3.6, 3.6]])
_PROJECTED_WINDOW = np.array([[-3.5, 3.5], [-3.5, 3.5]])
_SHADE = 0.11  # the opacity of the two answers' regions
_CASES = 160  # drawn from both classes together
_MOST_ROWS = 200  # training samples drawn, of each class
_STRIP = 0.12  # in one dimension, the share of the height under the axis that holds the cases
_ALONG_A_CURVE = np.linspace(-4.5, 4.5, 73)  # in standard deviations
_BOUNDARIES = {BAYES: TRUTH, "plain": PLAIN, "corrected": CORRECTED}
_UNLISTED: dict[str, Any] = {"showlegend": False}


class Shown(NamedTuple):
    """A class or a model."""

    density: TrueClass
    gaussian: Gaussian  # what its handles move: the density itself, unless that has a shape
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

    @property
    def parts(self) -> list[tuple[float, Gaussian]]:
        """Each Gaussian component, with its weight."""
        mixture = as_mixture(self.density)
        return list(zip(mixture.weights, mixture.components, strict=True))

    def height(self, x: np.ndarray) -> np.ndarray:
        return self.share * np.exp(self.density.logpdf(x))


def picture(now: Settings) -> list[Item]:
    shown = _shown(now)
    dim = shown[0].density.dim
    drawn = {1: _on_a_line, 2: _in_the_plane}.get(dim, _projected)(now, shown)
    title = "Who wins where" if dim <= 2 else f"{dim} dimensions, projected"

    about = ["Drag i and j."] if draggable(now) else []
    if len(shown) > 2:
        about.append("Dotted: models.")
    if now.model == "fitted":
        about.append("Points: training samples.")
    elif dim <= 2:
        about.append("×: cases still wrong.")
    chart = Chart("classes", title, drawn, lambda: _parameters(shown), " ".join(about))
    if not draggable(now):
        return [chart]
    held = [each for each in shown[::-1] if apart(now) or not each.is_model]
    return [chart, Handles("grips", "classes", [grip for each in held for grip in _handles(each)])]


def cases(now: Settings) -> tuple[np.ndarray, np.ndarray]:
    """Rows, and which are of class i: as many as its prior asks. They follow a drag."""
    found = study(now)
    of_i = np.arange(_CASES) < round(_CASES * now.prior)
    return np.where(of_i[:, None], found.p.sample(_CASES, 0), found.q.sample(_CASES, 1)), of_i


def _shown(now: Settings) -> list[Shown]:
    found = study(now)
    p, q = classes(now)
    shown = [
        Shown(found.p, p, "i", P, now.prior, is_model=False),
        Shown(found.q, q, "j", Q, 1 - now.prior, is_model=False),
    ]
    if not now.models_are_right or now.assumed != now.prior:
        p_model, q_model = found.models
        shown += [
            Shown(p_model, p_model, "i", P, now.assumed, is_model=True),
            Shown(q_model, q_model, "j", Q, 1 - now.assumed, is_model=True),
        ]
    return shown


def _handles(each: Shown) -> Iterator[Handle]:
    """In one dimension they sit on the curve, but for a class's mean, which is on the axis."""
    prefix = "model-" if each.is_model else ""
    for grip, at in enumerate(geometry.grips(each.gaussian)):
        is_centre = grip == 0 and not each.is_model
        if len(at) == 1:
            y, axes = 0.0 if is_centre else float(each.height(at[None])[0]), "x"
        else:
            y, axes = at[1], "y" if grip == 2 else "xy"
        yield Handle(
            f"{prefix}{each.side}{grip}",
            f"{('Mean', 'Spread', 'Upward spread')[grip]} of {each.name}",
            at[0],
            y,
            each.style.colour,
            "disc" if is_centre else "diamond" if grip else "ring",
            axes,  # type: ignore[arg-type]
            each.side if is_centre else "",
            layer=RESHAPE if grip and each.is_model else each.layer,
        )


def _window(shown: list[Shown], usual: np.ndarray = _USUAL_WINDOW) -> np.ndarray:
    """The usual frame while the classes suit it, so that it stays put between drags."""
    extent = geometry.extent(shown[0].density, shown[1].density)  # type: ignore[arg-type]
    means = np.transpose([each.density.mean for each in shown])
    needed = np.column_stack([extent, means])
    usual = usual[: len(extent)]
    # A class's rim may overhang by about a third, but no mean may.
    fits = (abs(np.column_stack([extent / 1.35, means])) <= usual[:, 1:]).all()
    fills = np.ptp(needed, axis=1).max() > 1
    return usual if fits and fills else np.array([rounded(min(x), max(x)) for x in needed])


def scores(now: Settings, at: np.ndarray) -> dict[str, np.ndarray]:
    """Each test's score at some points. It says i above zero."""
    found = study(now)
    plain = geometry.log_ratio(found.models, at) + found.log_odds
    return {
        BAYES: found.p.logpdf(at) - found.q.logpdf(at) + found.true_log_odds,
        "plain": plain,
        "corrected": plain + applied(now).offset,
    }


def _samples(now: Settings) -> tuple[np.ndarray, np.ndarray]:
    """The rows to draw, and which are of class i: the training samples, if there are any."""
    if now.model != "fitted":
        return cases(now)
    rows = [x[:_MOST_ROWS] for x in training_rows(*truth(now), now.samples, now.seed)]
    return np.vstack(rows), np.repeat([True, False], len(rows[0]))


def _dots(now: Settings, rows: np.ndarray, of_i: np.ndarray, places: np.ndarray) -> list[Trace]:
    """Training samples are all solid. Cases are judged by the corrected test."""
    places = places.astype(np.float32)
    wrong = (scores(now, rows)["corrected"] > 0) != of_i
    traces = []
    for own, style in ((of_i, P), (~of_i, Q)):
        if now.model == "fitted":
            traces.append(points(*xy(places[own]), style, "training samples", 7, **_UNLISTED))
        else:
            traces += judged(places[own], wrong[own], style, "cases")
    return traces


def _outline(each: Shown, x: np.ndarray, y: np.ndarray, weight: float = 1) -> Trace:
    if each.is_model:
        return line(x, y, each.style._replace(dash="dot"), each.layer, 2, **_UNLISTED)
    return area(x, y, each.style, each.layer, 0.2 * weight, width=0.5 + 1.5 * weight, **_UNLISTED)


def _label(place: Any, text: str, style: Style, layer: str, position: str) -> Trace:
    return labels(place[:1], place[1:], [text], style.colour, position, True, legendgroup=layer)


def _boundary_label(now: Settings, place: Any, name: str) -> Trace:
    """The plain and the corrected boundary are named on the sides that face outwards."""
    p_model, q_model = study(now).models
    moved_left = applied(now).offset * (p_model.mean[0] - q_model.mean[0]) > 0
    side = "left" if moved_left != (name == "plain") else "right"
    return _label(place, name, _BOUNDARIES[name], name, f"middle {side}")


def _answers(places: np.ndarray, score: np.ndarray) -> Iterator[Trace]:
    """Write each answer at the one of `places` where it is surest."""
    for side, style, lead in (("i", P, score), ("j", Q, -score)):
        if lead.max() > 0:
            yield _label(places[lead.argmax()], f"says {side}", style, "regions", "middle center")


def _spokes(each: Shown, grips: np.ndarray) -> Trace:
    paths = (grips[[0, grip]] for grip in range(1, len(grips)))
    return line(*joined(paths), Style(each.style.colour), RESHAPE, 1, **_UNLISTED)


def _on_a_line(now: Settings, shown: list[Shown]) -> Figure:
    """Each density times its prior, so that the true ones cross at the Bayes boundary."""
    (ends,) = _window(shown)
    outlines = []
    for each in shown:
        x = np.unique([part.mean + part.root[0] * _ALONG_A_CURVE for _, part in each.parts])
        outlines.append((each, x, each.height(x[:, None])))
    top = 1.15 * rounded(0, max(y.max() for _, _, y in outlines))[1]

    fine = np.linspace(ends[0], ends[1], 1000)
    score = scores(now, fine[:, None])
    corrected = score["corrected"]
    cuts = np.concatenate([ends[:1], geometry.crossings(fine, corrected), ends[1:]])
    in_turn = (P, Q) if corrected[0] > 0 else (Q, P)
    traces = [
        boxes(cuts[k:-1:2], cuts[k + 1 :: 2], 0, top, style, opacity=_SHADE, legendgroup="regions")
        for k, style in enumerate(in_turn)
    ]
    inner = slice(70, -70)  # so that the words stay inside the picture
    along_the_top = np.column_stack([fine, np.full_like(fine, 0.96 * top)])
    traces += _answers(along_the_top[inner], corrected[inner])

    traces += [_outline(*outline) for outline in outlines]
    for each in shown[2:]:
        grips = geometry.grips(each.gaussian)
        traces.append(_spokes(each, np.column_stack([grips, each.height(grips)])))
    rows, of_i = _samples(now)
    depths = np.random.default_rng(0).uniform(0.3, 0.9, len(rows)) * _STRIP * top
    traces += _dots(now, rows, of_i, np.column_stack([rows, -depths]))

    for name, style in _BOUNDARIES.items():
        places = geometry.crossings(fine, score[name])
        upright = joined(np.array([[x, -_STRIP * top], [x, top]]) for x in places)
        traces.append(line(*upright, style, name, **_UNLISTED))
        level = 0.82 if name == BAYES else 0.89
        traces += [_boundary_label(now, [x, level * top], name) for x in places[:1]]
    up = axis("prior × density", (-_STRIP * top, top), ticks={})
    return figure(traces, axis("x", ends), up)


def _ellipses(shown: list[Shown]) -> list[Trace]:
    """One for each component, as strong as its weight."""
    return [
        _outline(each, *xy(geometry.ellipse(part, 2)), weight)
        for each in shown
        for weight, part in each.parts
    ]


def _in_the_plane(now: Settings, shown: list[Shown]) -> Figure:
    window = _window(shown)
    centre = window.mean(axis=1)
    spans = np.ptp(window, axis=1)
    round_circles = 0.1 < spans[0] / spans[1] < 10
    reach = spans.max() * np.array([1.1, 0.9]) if round_circles else spans / 2  # the plot may grow
    grid = geometry.grid(np.column_stack([centre - reach, centre + reach]), 81, 67)
    score = scores(now, grid)

    traces = [
        area(*joined(geometry.regions(grid, lead)), style, opacity=_SHADE, legendgroup="regions")
        for style, lead in ((P, score["corrected"]), (Q, -score["corrected"]))
    ]
    corners = centre + spans * [[x, y] for y in (0.47, -0.47) for x in (-0.42, 0.42)]
    traces += _answers(corners, scores(now, corners)["corrected"])
    traces += _ellipses(shown)
    rows, of_i = _samples(now)
    traces += _dots(now, rows, of_i, rows)
    for each in shown[2:]:
        ring = geometry.ellipse(each.gaussian, 2)
        lowest = ring[ring[:, 1].argmin()]
        traces.append(_spokes(each, geometry.grips(each.gaussian)))
        traces.append(_label(lowest, each.name, each.style, "models", "bottom center"))

    for name, style in _BOUNDARIES.items():
        paths = geometry.contours(grid, score[name], 0)
        traces.append(line(*joined(paths), style, name, 2.8, **_UNLISTED))
        if paths:
            along = np.vstack(paths)
            spot = _label_spot((along - centre) / spans, at_top=name == BAYES)
            traces.append(_boundary_label(now, along[spot], name))
    axes = axis("x₁", window[0], showgrid=False), axis("x₂", window[1], showgrid=False)
    return figure(traces, *(same_scale(*axes) if round_circles else axes))


def _label_spot(places: np.ndarray, at_top: bool) -> int:
    """The place nearest the middle of the top or bottom edge, in a window from −½ to ½."""
    distance = abs(places - [0, 0.42 if at_top else -0.47]).sum(axis=1)
    would_overhang = (abs(places) > [0.33, 0.5]).any(axis=1)
    return int(np.lexsort([distance, would_overhang])[0])


def _projected(now: Settings, shown: list[Shown]) -> Figure:
    """The plane that best tells the classes apart. No boundary lies in it, so samples stand in."""
    p, q = classes(now)
    view = geometry.telling_plane(p, q)
    origin = (p.mean + q.mean) / 2
    rows, of_i = _samples(now)
    places = (rows - origin) @ view.T
    score = scores(now, rows)
    turned = (score["plain"] > 0) != (score["corrected"] > 0)
    flat = []
    for each in shown:
        weights, parts = zip(*each.parts, strict=True)
        projected = [geometry.project(part, view, origin) for part in parts]
        flat.append(each._replace(density=Mixture(weights, projected)))
    ring = CORRECTED._replace(symbol="circle-open")
    traces = [
        *_ellipses(flat),
        points(*xy(places[of_i]), P, "class i", 5),
        points(*xy(places[~of_i]), Q, "class j", 5),
        points(*xy(places[turned]), ring, "the correction changes the answer", 13),
    ]
    across, up = _window(flat, _PROJECTED_WINDOW)
    titles = axis("where the means differ", across), axis("where the spreads differ", up)
    return figure(traces, *same_scale(*titles))


def _parameters(shown: list[Shown]) -> Columns:
    """A row for each variable of each component: its weight, mean and row of the covariance."""
    rows = []
    for each in shown:
        for weight, part in each.parts:
            for variable, (mean, cov) in enumerate(zip(part.mean, part.cov, strict=True), start=1):
                rows.append((each.name, variable, mean, *cov, weight))
    covariances = [f"covariance with {n + 1}" for n in range(shown[0].density.dim)]
    headings = ["density", "variable", "mean", *covariances, "weight"]
    return dict(zip(headings, zip(*rows, strict=True), strict=True))
