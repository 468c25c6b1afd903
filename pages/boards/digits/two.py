"""Two digits: each method's edges on the pixels. Every k is drawn ahead."""

from dataclasses import replace

import numpy as np

from lrcore.digits import WHOLE_TREE, pooled
from lrcore.helpers.probabilities import LEVEL
from lrcore.significance import compare
from pages.boards.digits import parts
from pages.boards.digits.parts import METHODS, centres, picture, sheet
from pages.boards.digits.settings import KS, TEN, Settings
from pages.boards.digits.study import by_k, held_out, reader, split
from pages.boards.kit import cache, figures, markup
from pages.boards.kit.figures import Piece, in_pieces
from pages.boards.kit.items import Chart, Choice, Note, Table
from pages.boards.kit.screen import Board
from pages.boards.kit.text import counted, percent
from pages.boards.kit.theme import INK, PAPER, P, Q, Style

Pair = tuple[int, ...]  # of digits, or of pixels

_ABOUT = {
    "chow-liu": "joins pixels that go together within each digit.",
    "discriminative": "joins pixels that go together in one digit and not in the other.",
    "least-error": "joins the pixels that most lower the error itself.",
}
_GRID = '"chow-liu-forests error" 1fr "second-forests wrong" 1fr / 3fr 2fr'
_COLUMNS = 12  # of the gallery
_FAINT = (0, 2)  # ends of a shading in which even solid ink is grey, so that edges stand out


def board(now: Settings) -> Board:
    seed, pair = now.seed, now.classes
    curves = ["chow-liu", "discriminative"]
    if now.method == "least-error" or cache.later(by_k, seed, pair, "least-error"):
        curves.append("least-error")
    _, edges_of_j = reader(seed, pair, "discriminative").forests.edges(0, 1, k=1)
    edge = now.edge or edges_of_j[0]

    digits = {digit: str(digit) for digit in TEN}
    methods = {method: METHODS[method][0] for method in ("discriminative", "least-error")}
    side = [
        Choice("first", "Digit i", now.first, digits, span=3),
        Choice("second", "Digit j", now.second, digits, span=3),
        Choice("method", "Second method", now.method, methods, span=6),
        parts.k_slider(now.k),
        _verdict(seed, pair, now.methods),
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
            figures.pointable(in_pieces(figures.line([], [], style), pieces), "edge"),
            in_pieces(figures.points([], [], style, size=6), (x._replace(text="") for x in pieces)),
            figures.points(*centres(ringed, side), Style(INK, symbol="circle-open"), size=14),
        ]
    data = dict(zip(["digit", "k", "pixel", "other pixel"], np.transpose(listed), strict=True))
    title, _ = METHODS[method]
    return Chart(name, title, sheet(traces, 2, 1), lambda: data, _ABOUT[method], scrub="k")


@cache.remembered
def _wrong(seed: int, pair: Pair, methods: tuple[str, str]) -> Chart:
    """Every digit that is wrong at some k, the hardest first. It is veiled while it is right."""
    ink, labels = held_out(seed, pair)
    wrong = np.array([by_k(seed, pair, method).wrong for method in methods])
    times = wrong.sum(axis=(0, 1))
    rows = np.argsort(-times, kind="stable")[: np.count_nonzero(times)]
    listed = {"row": rows + 1, "digit": np.take(pair, labels[rows])}
    chart = parts.gallery(
        "wrong", "Still wrong", "The faint ones are right.", ink, listed, _COLUMNS
    )

    top, left = np.divmod(np.arange(len(rows)), _COLUMNS)
    veils = []
    for k, right in zip(KS, ~wrong.any(axis=0)[:, rows], strict=True):
        x, y = left[right], top[right]
        boxes = figures.boxes(x, x + 1, y, y + 1, Style(PAPER))
        veils.append(Piece(boxes["x"], boxes["y"], k, k + 1))
    traces = [in_pieces(boxes | {"fillcolor": PAPER, "opacity": 0.9}, veils)]
    for method, own, across in zip(methods, wrong[..., rows], (0.38, 0.62), strict=True):
        title, style = METHODS[method]
        frames = zip(KS, own, strict=True)
        marks = (Piece(left[at] + across, top[at] + 0.96, k, k + 1) for k, at in frames)
        traces.append(in_pieces(figures.points([], [], style, title, size=6), marks))
        listed[f"wrong at k, {title}"] = [" ".join(map(str, np.compress(x, KS))) for x in own.T]
    chart.figure["data"] += traces
    return replace(chart, scrub="k")


@cache.remembered
def _verdict(seed: int, pair: Pair, methods: tuple[str, str]) -> Note:
    frames = [""] * (WHOLE_TREE + 1)
    wrong = (by_k(seed, pair, method).wrong for method in methods)
    for k, first, second in zip(KS, *wrong, strict=True):
        better, _ = METHODS[methods[int(second.sum() < first.sum())]]
        if compare(first, second).p_paired >= LEVEL:
            better = "neither"
        sentence = f"With {counted(k, 'edge')} a digit, {better} is clearly better."
        if k == 0:
            sentence = "With no edges, both are naive Bayes: each pixel counts alone."
        frames[k] = markup.verdict(sentence, *parts.tiles(methods, (first, second)))
    return Note("verdict", frames, "verdict", "k")


def _table(seed: int, pair: Pair, edge: Pair) -> Table:
    """How often each digit inks neither, one or both of two pixels: all that an edge knows."""
    ink, labels = split(seed, pair)[0]
    first, second = pooled(ink)[:, edge].T
    states = {"neither": 0, "first": 1, "second": 2, "both": 3}
    shares = {
        name: np.bincount(labels, first + 2 * second == state) / np.bincount(labels)
        for name, state in states.items()
    }
    shown = {name: [percent(share, 0) for share in each] for name, each in shares.items()}
    heading = {"in a": pair}
    about = "Which ringed pixel has ink? Point at any edge."
    return Table("edge-table", "One edge", heading | shown, about, lambda: heading | shares)
