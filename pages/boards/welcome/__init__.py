"""Home: the three pictures that the other pages are about, each a short film."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from lrcore.classes.gaussian import Gaussian
from lrcore.offsets import OffsetStudy, shifted_models
from pages.boards.digits.two import forests
from pages.boards.home import way_in
from pages.boards.kit import cache, figures, geometry, markup
from pages.boards.kit.figures import Axis, Figure, Piece, Trace, in_pieces, labels, line, points, xy
from pages.boards.kit.items import Chart, Item, Note
from pages.boards.kit.links import Scenario
from pages.boards.kit.screen import Board, Screen
from pages.boards.kit.text import percent
from pages.boards.kit.theme import CORRECTED, CYCLE, HUES, INK, PLAIN, P, Q, Style

_MOVING = 25  # frames of each film; it then rests on the last
_FILM = {"frames": 42, "rate": 10}  # frames a second
_GRID = '"boundary cycle edges" 1fr "correction game digits" auto / 1fr 1fr 1.3fr'
_ONWARD = {
    "correction": ("Correction", "When the models are wrong, can one number repair the ratio?"),
    "game": ("Tournaments", "With three classes, corrected matches can go round in a ring."),
    "digits": ("Forests", "Which few pairs of pixels tell a 4 from a 9?"),
}


class Settings(Scenario, frozen=True):
    view = "welcome"


def board(_: Settings) -> Board:
    return Board(way_in(), _pictures(), _GRID)


@cache.remembered
def _pictures() -> list[Item]:
    digits = forests("edges", 0, (4, 9), "discriminative", ())
    unpointed = [
        trace | {"meta": trace.get("meta", {}) | {"point": None}} for trace in digits.figure["data"]
    ]
    edges = _film(unpointed, digits.figure["layout"]["xaxis"], digits.figure["layout"]["yaxis"])
    edges = replace(digits, title="Edges read a digit", figure=edges, about="", scrub="")
    cards = [
        Note(view, f"<h2>{markup.link(title, f'view={view}')}</h2><p>{text}</p>")
        for view, (title, text) in _ONWARD.items()
    ]
    charts = [_boundary(), _cycle(), edges]
    return [item for pair in zip(charts, cards, strict=True) for item in pair]


def _boundary() -> Chart:
    """The boundary of two wrong models slides from the plain test's to the corrected one's."""
    p, q = Gaussian([-1, 0], [[0.5, 0.2], [0.2, 1]]), Gaussian([1, 0], [[0.8, -0.3], [-0.3, 0.7]])
    models = shifted_models(p, q, 1)
    study = OffsetStudy(p, q, models)
    offsets = np.linspace(0, study.corrected.offset, _MOVING)
    errors = study.errors(offsets)
    grid = geometry.grid(np.array([[-5, 5], [-6, 6]]), 50, 50)
    evidence = geometry.log_ratio(models, grid)
    paths = [figures.joined(geometry.contours(grid, evidence, -offset)) for offset in offsets]
    captions = (([0], [-2.9], f"{percent(error, 1)} wrong") for error in errors)
    traces = [
        points(*xy(p.sample(90, 0)), P, size=7, opacity=0.7),
        points(*xy(q.sample(90, 1)), Q, size=7, opacity=0.7),
        line(*paths[0], PLAIN, "plain"),
        _frames(line([], [], CORRECTED, "corrected", 4), ((*path, "") for path in paths)),
        _frames(labels([], [], [], bold=True), captions),
    ]
    data = {"offset": offsets, "error": errors}
    return Chart("boundary", "A boundary moves", _film(traces, *_square(3.1)), lambda: data)


def _cycle() -> Chart:
    """A dot runs from each class to the one that beats it, and never finds a last one."""
    names = "ABC"
    winners = "BCA"
    ring = figures.circle(3 * _FILM["frames"])
    arrows = ring.reshape(3, -1, 2)[:, 7:-6]  # from each class to the next, clear of their discs
    tips, necks = arrows[:, -1], arrows[:, -4]
    heads = np.stack([tips, 1.08 * necks, 0.92 * necks], axis=1)
    nodes = xy(figures.circle(3))
    discs = points(*nodes, Style(INK), size=54, opacity=0.45)
    discs["marker"]["color"] = HUES[:3]
    runner = (Piece([x], [y], frame, frame + 1) for frame, (x, y) in enumerate(ring[::3]))
    traces = [
        line(*figures.joined(arrows[:, :-3]), CYCLE, width=4),
        figures.area(*figures.joined(heads), CYCLE, opacity=1),
        in_pieces(points([], [], Style(CYCLE.colour), size=15), runner),
        discs,
        labels(*nodes, names, bold=True),
        labels([0] * 3, [0.2, 0, -0.2], map("{} beats {}".format, winners, names)),
    ]
    data = {"winner": list(winners), "loser": list(names)}
    return Chart("cycle", "No class wins", _film(traces, *_square(1.25)), lambda: data)


def _frames(trace: Trace, parts: Iterable[tuple[ArrayLike, ArrayLike, str]]) -> Trace:
    """One x, y and text a frame. The last stays."""
    stops = [*range(1, _MOVING), None]
    pieces = (Piece(x, y, n, stops[n], text) for n, (x, y, text) in enumerate(parts))
    return in_pieces(trace, pieces)


def _square(reach: float) -> tuple[Axis, Axis]:
    bare = figures.axis(ends=(-reach, reach), visible=False)
    return figures.same_scale(bare, bare)


def _film(traces: list[Trace], x: Axis, y: Axis) -> Figure:
    return figures.figure(traces, x, y, meta={"film": _FILM})


SCREEN = Screen(
    Settings,
    "Likelihood ratios, live",
    "A classifier weighs evidence: how much likelier is what I saw under one class than under "
    "the other? Move every part of it, and see what helps.",
    board,
)
