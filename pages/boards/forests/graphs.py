"""Forests as graphs on a ring. Each figure holds every k, for the browser to scrub."""

from collections.abc import Sequence

import numpy as np

from lrcore.forests import trees
from lrcore.forests.path import Edge
from pages.boards.forests.study import TITLES, Study, path
from pages.boards.kit import cache, figures
from pages.boards.kit.figures import Figure, Piece, Trace, in_pieces, line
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
_MOST_NAMES = 36


@cache.remembered
def graph(
    study: Study,
    method: str,
    editable: bool = False,
    picked: int | None = None,
    hand: tuple[tuple[tuple[int, int], ...], ...] = (),
) -> Chart:
    """Class i's forest and class j's, side by side along any edge that both hold."""
    names, psi = study.names, path(study, "discriminative").weights
    grown = [[Edge(s, t, psi[side, s, t], 0) for s, t in x] for side, x in enumerate(hand)]
    grown = grown or path(study, method).forests
    symbol = "mutual information" if method == "chow-liu" else "ψ"
    thick = 3.6 if study.dim <= _MOST_DISCS else 2.6
    traces, newest = [], []
    for side, (forest, style, name) in enumerate(
        zip(grown, (P, Q), study.class_names, strict=True)
    ):
        telling: list[Piece] = []
        idle: list[Piece] = []
        for edge, (x, y) in zip(forest, _arcs(study, forest, 1 - 2 * side), strict=True):
            s, t, weight, k = edge
            tip = f"{names[s]} – {names[t]}: {symbol} is {number(weight)} for {name}"
            piece = Piece(x, y, k, None, tip, ["ij"[side], s, t])
            (telling if psi[side, s, t] > 0 else idle).append(piece)
            newest += [Piece(x, y, k, k + 1)] if k else []
        layer = f"Forest of class {'ij'[side]}"
        for trace, pieces in (
            (line([], [], style, shortened([name], 16)[0], thick, legendgroup=layer), telling),
            (line([], [], style, width=thick / 2.4, legendgroup=layer), idle),
        ):
            traces.append(
                in_pieces(figures.clickable(trace, "edge") if editable else trace, pieces)
            )
    traces.insert(0, in_pieces(line([], [], _HALO, width=12, legendgroup="Newest edges"), newest))
    traces.append(line([], [], Style(MUTED), "thin: adds no Ĵ", thick / 2.4, legendgroup=""))

    def data() -> dict[str, list]:
        classes = study.class_names
        rows = [(name, e) for name, forest in zip(classes, grown, strict=True) for e in forest]
        return {
            "forest": [name for name, _ in rows],
            "joins at k": [e.k or None for _, e in rows],
            "variable s": [names[e.s] for _, e in rows],
            "variable t": [names[e.t] for _, e in rows],
            symbol: [e.weight for _, e in rows],
        }

    drawn = _with_nodes(traces, study, editable, picked)
    about = _ABOUT[method] if picked is None else "Now click the edge's other end."
    return Chart(f"graph-{method}", TITLES[method], drawn, data, about, scrub="k")


def kruskal(study: Study, steps: Sequence[trees.Examined], style: Style) -> Figure:
    """Frame n has the edges accepted among the first n candidates, and the nth if it is not."""
    frames = list(enumerate(zip(steps, _arcs(study, steps, 0), strict=True), start=1))
    looks = {
        trees.ACCEPTED: style,
        trees.LOOP: CYCLE._replace(dash="dot"),
        trees.NOT_POSITIVE: Style(INK, "dashdot"),
        trees.OTHER_FOREST: Style(MUTED, "dash"),
    }
    looked_at = (Piece(x, y, n, n + 1) for n, (_, (x, y)) in frames)
    traces = [in_pieces(line([], [], _HALO, width=12), looked_at)]
    for verdict, look in looks.items():
        pieces = [
            Piece(x, y, n, None if verdict == trees.ACCEPTED else n + 1)
            for n, (step, (x, y)) in frames
            if step.verdict == verdict
        ]
        traces += [in_pieces(line([], [], look, verdict, 3), pieces)] if pieces else []
    return _with_nodes(traces, study)


def _is_named(study: Study) -> bool:
    return study.setting.is_table and study.dim <= _MOST_NAMES


@cache.remembered
def _places(study: Study) -> np.ndarray:
    """Clockwise from the top. Few variables give more of the ring to those with telling edges;
    named ones are evenly spaced in height, so that their names cannot meet."""
    if _is_named(study):
        half = (study.dim + 1) // 2
        heights = 1 - (2 * np.arange(half) + 1) / half
        right = np.column_stack([0.77 * np.sqrt(1 - heights**2), heights])
        return np.vstack([right, -right])[: study.dim]
    room = np.ones(study.dim)
    if study.dim <= 16:
        room += 1.4 * (path(study, "discriminative").weights > 1e-3).any(axis=(0, 1))
    turn = 2 * np.pi * (room.cumsum() - room / 2) / room.sum()
    return np.column_stack([np.sin(turn), np.cos(turn)])


def _arcs(study: Study, edges: Sequence[Sequence], lean: int) -> np.ndarray:
    """edges × (x, y) × points. Short ones bow inwards, off the ring; `lean` moves all sideways."""
    ends = np.array([edge[:2] for edge in edges], dtype=int).reshape(-1, 2)
    a, b = _places(study)[ends.T, :, None]
    length = np.linalg.norm(b - a, axis=1, keepdims=True)
    sideways = (b - a)[:, ::-1] * [[1], [-1]] / length
    bow = -(a + b) / 2 * np.minimum(0.5 * length, 0.02 * study.dim).clip(max=1)
    along = np.linspace(0, 1, 9)
    arcs = a + along * (b - a) + along * (1 - along) * bow + 0.018 * lean * sideways
    return arcs.round(3)


def _with_nodes(
    traces: list[Trace], study: Study, editable: bool = False, picked: int | None = None
) -> Figure:
    places, names, named = _places(study), study.names, _is_named(study)
    roomy = study.dim <= _MOST_DISCS and not named
    size = 26 if roomy else min(12, 700 / study.dim)
    if picked is not None:
        ring = figures.xy(places[picked : picked + 1])
        traces.append(figures.points(*ring, Style(MUTED), size=size + 12))
    tips = [f"variable {n}" + f": {x}" * study.setting.is_table for n, x in enumerate(names, 1)]
    nodes = figures.points(*figures.xy(places), Style(PAPER), size=size, hovertext=tips)
    nodes["marker"]["line"] = {"color": INK, "width": 1.3}
    traces.append(figures.clickable(nodes, "variable", range(study.dim)) if editable else nodes)
    if named:
        sides = ["middle right" if x > 0 else "middle left" for x in places[:, 0]]
        beside = figures.xy(places + np.sign(places) * [0.03, 0])
        traces.append(figures.labels(*beside, shortened(names, 15), INK, sides))
    else:
        shown = np.arange(study.dim) if study.dim <= 40 else np.arange(4, study.dim, 5)
        at = figures.xy(places[shown] * (1 if roomy else 1.14))
        traces.append(figures.labels(*at, map(str, shown + 1)))
    ends = (1.75, 1.03) if named else (1.12, 1.12) if roomy else (1.22, 1.22)
    across, up = (figures.axis(ends=(-end, end), visible=False) for end in ends)
    return figures.figure(traces, *figures.same_scale(across, up))
