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
from pages.boards.kit.figures import Figure, Piece, Trace, in_pieces, labels, line, points, xy
from pages.boards.kit.items import Chart, Item, Note
from pages.boards.kit.links import Scenario
from pages.boards.kit.screen import Board, Screen
from pages.boards.kit.text import percent
from pages.boards.kit.theme import CORRECTED, CYCLE, HUES, INK, PAPER, PLAIN, P, Q, Style

_FRAMES = 42
_MOVING = 25  # frames in which the boundary moves; it then rests
_META = {"film": {"frames": _FRAMES, "rate": 10}}  # assets/chart.js plays it, in frames a second
_GRID = '"boundary cycle edges" 1fr "correction game digits" auto / 1fr 1fr 1.5fr'


class Settings(Scenario, frozen=True):
    view = "welcome"


def board(_: Settings) -> Board:
    return Board(way_in(), _pictures(), _GRID)


@cache.remembered
def _pictures() -> list[Item]:
    digits = forests("edges", 0, (4, 9), "discriminative", ())
    film = figures.figure(digits.figure["data"], *digits.figure["layout"].values(), meta=_META)
    edges = replace(digits, title="Edges read a digit", figure=film, about="", scrub="")
    return [
        _boundary(),
        _card(
            "correction",
            "Correction",
            "When the models are wrong, can one number repair the ratio?",
        ),
        _cycle(),
        _card(
            "game", "Tournaments", "With three classes, corrected matches can go round in a ring."
        ),
        edges,
        _card("digits", "Forests, on digits", "Which few pairs of pixels tell a 4 from a 9?"),
    ]


def _card(view: str, title: str, text: str) -> Note:
    return Note(view, f"<h2>{markup.link(title, f'view={view}')}</h2><p>{text}</p>")


def _boundary() -> Chart:
    """The boundary of two wrong models slides from the plain test's to the corrected one's."""
    p = Gaussian([-1.1, 0], [[0.6, 0.1], [0.1, 1.2]])
    q = Gaussian([1.1, 0], [[0.6, 0], [0, 0.75]])
    models = shifted_models(p, q, 1.2)
    study = OffsetStudy(p, q, models)
    offsets = np.linspace(0, study.corrected.offset, _MOVING)
    errors = study.errors(offsets)
    grid = geometry.grid(np.array([[-5, 5], [-6, 6]]), 50, 50)
    evidence = geometry.log_ratio(models, grid)
    paths = [figures.joined(geometry.contours(grid, evidence, -offset)) for offset in offsets]
    captions = (([2.2], [-2.9], f"{percent(error, 1)} wrong") for error in errors)
    traces = [
        points(*xy(p.sample(90, 0)), P, size=7, opacity=0.7),
        points(*xy(q.sample(90, 1)), Q, size=7, opacity=0.7),
        line(*paths[0], PLAIN, "plain"),
        _frames(line([], [], CORRECTED, "corrected", 4), ((*path, "") for path in paths)),
        _frames(labels([], [], [], bold=True), captions),
    ]
    data = {"offset": offsets, "error": errors}
    return Chart("boundary", "A boundary moves", _film(traces, 3.1), data)


def _cycle() -> Chart:
    """A dot runs from each class to the one that beats it, and never finds a last one."""
    names = "ABC"
    winners = "BCA"
    ring = figures.circle(3 * _FRAMES)
    arrows = ring.reshape(3, -1, 2)[:, 7:-6]  # from each class to the next, clear of their discs
    tips, necks = arrows[:, -1], arrows[:, -4]
    heads = np.stack([tips, 1.08 * necks, 0.92 * necks], axis=1)
    nodes = xy(figures.circle(3))
    discs = points(*nodes, Style(INK), size=54)
    discs["marker"]["color"] = HUES[:3]
    runner = (Piece([x], [y], frame, frame + 1) for frame, (x, y) in enumerate(ring[::3]))
    traces = [
        line(*figures.joined(arrows[:, :-3]), CYCLE, width=4),
        figures.area(*figures.joined(heads), CYCLE, opacity=1),
        in_pieces(points([], [], Style(CYCLE.colour), size=15), runner),
        discs,
        labels(*nodes, names, PAPER, bold=True),
        labels([0] * 3, [0.2, 0, -0.2], map("{} beats {}".format, winners, names)),
    ]
    data = {"winner": list(winners), "loser": list(names)}
    return Chart("cycle", "No class wins", _film(traces, 1.25), data)


def _frames(trace: Trace, parts: Iterable[tuple[ArrayLike, ArrayLike, str]]) -> Trace:
    """One x, y and text a frame. The last stays."""
    stops = [*range(1, _MOVING), None]
    pieces = (Piece(x, y, n, stops[n], text) for n, (x, y, text) in enumerate(parts))
    return in_pieces(trace, pieces)


def _film(traces: list[Trace], reach: float) -> Figure:
    bare = figures.axis(ends=(-reach, reach), visible=False)
    return figures.figure(traces, *figures.same_scale(bare, bare), meta=_META)


SCREEN = Screen(
    Settings,
    "Likelihood ratios, live",
    "A classifier weighs evidence: how much likelier is what I saw under one class than under "
    "the other? Move every part of it, and see what helps.",
    board,
    changed=lambda now, *_: now,  # pointing at an edge changes nothing here
)
