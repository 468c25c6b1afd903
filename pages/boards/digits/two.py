"""Two digits: each method's edges on the pixels. Every k is drawn ahead."""

import numpy as np
from numpy.typing import ArrayLike

from lrcore.digits import POOLED_SIDE, WHOLE_TREE, pooled
from pages.boards.digits import parts
from pages.boards.digits.parts import METHODS, centres, picture, sheet
from pages.boards.digits.settings import KS, NAMES, Settings
from pages.boards.digits.study import by_k, held_out, reader, split
from pages.boards.kit import cache, exports, figures
from pages.boards.kit.figures import Piece, in_pieces
from pages.boards.kit.items import Chart, Choice, Table
from pages.boards.kit.screen import Board
from pages.boards.kit.text import percent
from pages.boards.kit.theme import INK, PAPER, P, Q, Style

Pair = tuple[int, ...]  # of digits, or of pixels

_ABOUT = {
    "chow-liu": "joins pixels that go together within each digit.",
    "discriminative": "joins pixels that go together in one digit and not in the other.",
    "least-error": "joins the pixels that most lower the error itself.",
}
_GRID = '"chow-liu-forests error" 1fr "second-forests wrong" 1fr / 3fr 2fr'
_RING = Style(INK, symbol="circle-open")
_COLUMNS = 13  # of the gallery
# The ends of a shading. Rare ink is no haze round the shape, and solid ink is grey under the edges.
_FAINT = (0.12, 1.6)


def board(now: Settings) -> Board:
    seed, pair = now.seed, now.classes
    curves = ["chow-liu", "discriminative"]
    if cache.later(by_k, seed, pair, "least-error") or now.method == "least-error":
        curves.append("least-error")
    _, edges_of_j = reader(seed, pair, "discriminative").forests.edges(0, 1, k=1)
    edge = now.pointed or edges_of_j[0]

    digits = dict(enumerate(NAMES))
    methods = {"discriminative": "Discriminative", "least-error": "Least-error (ours)"}
    side = [
        Choice("first", "Digit i", now.first, digits, span=6),
        Choice("second", "Digit j", now.second, digits, span=6),
        Choice("method", "Beside Chow-Liu", now.method, methods, "tabs"),
        parts.k_slider(now.k),
        parts.verdict_by_k(seed, pair, now.methods),
        _table(seed, pair, edge),
    ]
    stage = [
        forests("second-forests", seed, pair, now.method, edge),
        forests("chow-liu-forests", seed, pair, "chow-liu", edge),
        parts.errors_by_k(seed, pair, tuple(curves)),
        _wrong(seed, pair, now.methods),
    ]
    return Board(side, stage, _GRID)


@cache.remembered
def forests(name: str, seed: int, pair: Pair, method: str, ringed: Pair) -> Chart:
    """Each digit's forest, over its mean."""
    ink, labels = split(seed, pair)[0]
    traces, listed = [], []
    for side, edges in enumerate(reader(seed, pair, method).forests.edges(0, 1, WHOLE_TREE)):
        style, pieces = Style((P, Q)[side].colour), []
        for k, edge in enumerate(edges, start=1):
            tip = f"Edge {k} of the {pair[side]}"
            pieces.append(Piece(*centres(edge, side), k, None, tip, edge))
            listed.append((pair[side], k, *edge))
        traces += [
            picture(pooled(ink[labels == side]).mean(axis=0), side, ends=_FAINT),
            figures.pointable(in_pieces(figures.line([], [], style), pieces), "pointed"),
            in_pieces(figures.points([], [], style, size=6), (x._replace(text="") for x in pieces)),
            figures.points(*centres(ringed, side), _RING, size=14, legendgroup="ringed pixels"),
            figures.labels([side + 0.5], [0.04], [f"the mean {pair[side]}"], style.colour),
        ]
    data = exports.columns(["digit", "k", "pixel", "other pixel"], listed)
    title, _ = METHODS[method]
    return Chart(name, title, sheet(traces, 2, 1), data, _ABOUT[method], 200, "k")


@cache.remembered
def _wrong(seed: int, pair: Pair, methods: tuple[str, str]) -> Chart:
    """Every digit that is wrong at some k, the hardest first. It is veiled while it is right."""
    ink, labels = held_out(seed, pair)
    wrong = np.array([by_k(seed, pair, method).wrong for method in methods])
    times = wrong.sum(axis=(0, 1))
    rows = np.argsort(-times, kind="stable")[: np.count_nonzero(times)]
    data: dict[str, ArrayLike] = {"row": rows + 1, "digit": np.take(pair, labels[rows])}
    figure = parts.gallery(ink, data, _COLUMNS)
    left, top = parts.shelved(len(rows), _COLUMNS)

    veils = []
    for k, right in zip(KS, np.all(~wrong[..., rows], axis=0), strict=True):
        x, y = left[right], top[right]
        boxes = figures.boxes(x, x + 1, y, y + 1, Style(PAPER))
        veils.append(Piece(boxes["x"], boxes["y"], k, k + 1))
    figure["data"].append(in_pieces(boxes | {"fillcolor": PAPER, "opacity": 0.9}, veils))

    for method, own, across in zip(methods, wrong[..., rows], (0.37, 0.63), strict=True):
        title, style = METHODS[method]
        frames = zip(KS, own, strict=True)
        marks = (Piece(left[at] + across, top[at] + 1.08, k, k + 1) for k, at in frames)
        figure["data"].append(in_pieces(figures.points([], [], style, title, size=5), marks))
        data[f"wrong at k, {title}"] = [" ".join(map(str, np.compress(x, KS))) for x in own.T]
    about = "Faint ones are right at this k."
    return Chart("wrong", "Still wrong", figure, data, about, scrub="k")


def _table(seed: int, pair: Pair, edge: Pair) -> Table:
    """How often each digit inks neither, one or both of two pixels: all that an edge knows."""
    ink, labels = split(seed, pair)[0]
    first, second = pooled(ink)[:, sorted(edge)].T
    one, other = (
        ("left", "right")
        if edge[0] // POOLED_SIDE == edge[1] // POOLED_SIDE
        else ("upper", "lower")
    )
    shares = {
        name: np.bincount(labels, first + 2 * second == state) / np.bincount(labels)
        for state, name in enumerate(["neither", one, other, "both"])
    }
    shown = {name: [percent(share, 0) for share in each] for name, each in shares.items()}
    heading = {"digit": pair}
    about = "Point at any edge. How often do its two pixels have ink?"
    return Table("edge-table", "The ringed edge", heading | shown, about, heading | shares)
