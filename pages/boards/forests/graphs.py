"""Forests as graphs on a ring. Each figure holds every k, for the browser to scrub."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import chain

import numpy as np

from lrcore.forests import trees
from lrcore.forests.path import Edge
from pages.boards.forests.settings import Forest, Settings
from pages.boards.forests.study import TITLES, Study
from pages.boards.kit import cache, exports, figures
from pages.boards.kit.figures import Figure, Piece, Trace, line, strokes
from pages.boards.kit.items import Chart
from pages.boards.kit.text import number, shortened
from pages.boards.kit.theme import CYCLE, INK, MUTED, PAPER, P, Q, Style, tint

_ABOUT = {
    "chow-liu": "takes the strongest dependences.",
    "discriminative": "takes the most telling ones.",
    "joint": "takes the most telling, in one pass.",
    "least-error": "is not in the paper.",
    "hand": "Click an edge, or two nodes.",
}
_HALO = Style(tint(MUTED, 0.3))
_MOST_DISCS = 24  # nodes that can hold their own numbers
_MOST_NAMES = 36  # that fit beside the ring
_LETTERS = 20  # of a name, for which there is always about room
_FEW_NODES = 16
_LEAN = 0.024  # of the ring's radius: enough to part two forests' lines, for the eye and a click
_LAYERS = "Forest of class i", "Forest of class j"


def graph(now: Settings, method: str) -> Chart:
    """Class i's forest and class j's. The figure holds every k, and the data only this one."""
    study = now.study
    is_editable = study.is_exact and method == now.compared[1]
    picked = now.picked if is_editable and now.picked in range(study.dim) else None
    hand = tuple(map(tuple, now.forests(method))) if method == "hand" else ()

    def data() -> dict[str, list]:
        names, weights = study.names(), weights_of(study, method)
        rows = [
            (study.class_name(side), names[s], names[t], weights[side, s, t])
            for side, s, t in now.edges(method)
            if _LAYERS[side] not in now.hidden
        ]
        return exports.columns(["forest", "variable s", "variable t", _symbol(method)], rows)

    drawn = _figure(study, method, is_editable, picked, hand)
    about = _ABOUT[method] if picked is None else "Now click the edge's other end."
    return Chart(f"graph-{method}", TITLES[method], drawn, data, about, scrub="k")


def weights_of(study: Study, method: str) -> np.ndarray:
    return study.path("chow-liu" if method == "chow-liu" else "discriminative").weights


def _symbol(method: str) -> str:
    return "mutual information" if method == "chow-liu" else "ψ"


@cache.remembered
def _figure(
    study: Study, method: str, is_editable: bool, picked: int | None, hand: tuple[Forest, ...]
) -> Figure:
    """The two forests lie side by side along any edge that both hold."""
    psi = study.path("discriminative").weights
    by_hand = [[Edge(s, t, psi[side, s, t], k=0) for s, t in x] for side, x in enumerate(hand)]
    thick = 3.6 if study.dim <= _MOST_DISCS else 2.6
    thin = thick / 2.4
    traces, newest = [], []
    for side, forest in enumerate(by_hand or study.path(method).forests):
        name, style = study.class_name(side), (P, Q)[side]
        telling: list[Piece] = []
        idle: list[Piece] = []
        arcs = _arcs(study, forest, lean=(_LEAN, -_LEAN)[side])
        for (s, t, weight, k), (x, y) in zip(forest, arcs, strict=True):
            tip = f"{study.edge_name(s, t)}: {_symbol(method)} is {number(weight)} for {name}"
            (telling if psi[side, s, t] > 0 else idle).append(
                Piece(x, y, k, None, tip, ["ij"[side], s, t])
            )
            if k:
                newest.append(Piece(x, y, k, k + 1))
        (legend,) = shortened([name], 2 * _LETTERS)
        for pieces, label, width in [(telling, legend, thick), (idle, "", thin)]:
            trace = strokes(pieces, style, label, width=width, legendgroup=_LAYERS[side])
            trace = figures.pointable(trace, "pointed")
            traces.append(figures.clickable(trace, "edge") if is_editable else trace)
    halo = strokes(newest, _HALO, width=12, legendgroup="Newest edges")
    key = line([], [], Style(MUTED), "thin: no help", thin, legendgroup="")
    return _with_nodes([halo, *traces, key], study, is_editable, picked)


def kruskal(study: Study, steps: Sequence[trees.Examined], style: Style) -> Figure:
    """Frame n has the edges taken among the first n candidates, and the nth if it is refused.

    The joint pass looks for loops among both forests' edges, so the other forest's stay in view.
    """
    arcs = _arcs(study, steps)
    looks = {
        trees.ACCEPTED: style,
        trees.OTHER_FOREST: Style(MUTED, "dash"),
        trees.LOOP: CYCLE._replace(dash="dot"),
        trees.NOT_POSITIVE: Style(INK, "dashdot"),
    }
    pieces = defaultdict(list)
    looked_at, loops, taken = [], [], {}
    for frame, ((s, t, _, verdict, _), (x, y)) in enumerate(zip(steps, arcs, strict=True), start=1):
        piece = Piece(x, y, frame, frame + 1)
        looked_at.append(piece)
        if verdict in (trees.ACCEPTED, trees.OTHER_FOREST):
            taken[s, t] = x, y
            piece = Piece(x, y, frame)
        elif verdict == trees.LOOP and study.dim <= _MOST_NAMES:
            loops += [Piece(*taken[edge], frame, frame + 1) for edge in _route(taken, s, t)]
        pieces[verdict].append(piece)
    traces = [
        strokes(looked_at, _HALO, width=12),
        strokes(loops, Style(tint(CYCLE.colour, 0.3)), width=12),
        *(strokes(some, looks[verdict], verdict, width=3) for verdict, some in pieces.items()),
    ]
    return _with_nodes(traces, study)


def _route(forest: Collection[tuple[int, int]], s: int, t: int) -> trees.Pairs:
    """The edges that lead from s to t: all that is left once every other leaf is pruned."""
    edges = list(forest)
    while True:
        degree = Counter([s, t, *chain(*edges)])
        kept = [(a, b) for a, b in edges if degree[a] > 1 and degree[b] > 1]
        if kept == edges:
            return edges
        edges = kept


def _told_apart(names: list[str]) -> list[str]:
    """The browser cuts a name's end if it lacks room. One that needs its end loses its middle."""
    pairs = zip(names, shortened(names, _LETTERS), strict=True)
    return [name if name.startswith(short[:-1]) else short for name, short in pairs]


def _is_named(study: Study) -> bool:
    return study.is_table and study.dim <= _MOST_NAMES


@cache.remembered
def _places(study: Study) -> np.ndarray:
    """Clockwise from the top. Few variables give more of the ring to those with telling edges;
    named ones are evenly spaced in height, so that their names cannot meet."""
    if _is_named(study):
        half = (study.dim + 1) // 2
        heights = 1 - (2 * np.arange(half) + 1) / half
        right = np.column_stack([0.77 * np.sqrt(1 - heights**2), heights])
        return np.vstack([right, -right])[: study.dim]
    is_telling = (study.path("discriminative").weights > 1e-3).any(axis=(0, 1))
    room = np.where(is_telling | (study.dim > _FEW_NODES), 2.4, 1)
    turn = 2 * np.pi * (room.cumsum() - room / 2) / room.sum()
    return np.column_stack([np.sin(turn), np.cos(turn)])


def _arcs(study: Study, edges: Sequence[Sequence], lean: float = 0) -> np.ndarray:
    """edges × (x, y) × points. Short ones bow inwards, off the ring; `lean` moves all sideways."""
    ends = np.array([edge[:2] for edge in edges], dtype=int).reshape(-1, 2)
    a, b = _places(study)[ends.T, :, None]
    length = np.linalg.norm(b - a, axis=1, keepdims=True)
    sideways = (b - a)[:, ::-1] * [[1], [-1]] / length
    bow = -(a + b) / 2 * np.minimum(0.5 * length, 0.02 * study.dim).clip(max=1)
    along = np.linspace(0, 1, 9)
    arcs = a + along * (b - a) + along * (1 - along) * bow + lean * sideways
    return arcs.round(3)


def _with_nodes(
    traces: list[Trace], study: Study, is_editable: bool = False, picked: int | None = None
) -> Figure:
    places, names = _places(study), study.names()
    has_discs = study.dim <= _MOST_DISCS and not study.is_table
    size = 26 if has_discs else min(12, 700 / study.dim)
    if picked is not None:
        traces.append(figures.points(*figures.xy(places[[picked]]), Style(MUTED), size=size + 12))
    nodes = figures.points(*figures.xy(places), Style(PAPER), size=size, hovertext=names)
    nodes["marker"]["line"] = {"color": INK, "width": 1.3}
    traces.append(figures.clickable(nodes, "variable", range(study.dim)) if is_editable else nodes)
    if _is_named(study):
        sides = ["middle right" if x > 0 else "middle left" for x in places[:, 0]]
        beside = figures.xy(places + np.sign(places) * [0.03, 0])
        traces.append(figures.labels(*beside, _told_apart(names), INK, sides))
        return figures.canvas(traces, (-1.75, 1.75), (-1.03, 1.03))
    every = 1 if study.dim <= _MOST_NAMES else 5
    numbers = np.arange(every, study.dim + 1, every)
    radius = 1 if has_discs else 1.14
    traces.append(figures.labels(*figures.xy(radius * places[numbers - 1]), map(str, numbers)))
    ends = -radius - 0.12, radius + 0.12
    return figures.canvas(traces, ends, ends)
