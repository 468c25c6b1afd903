"""A tournament drawn as a bracket, and many as the winners of random orders."""

from collections.abc import Sequence

import numpy as np

from lrcore.one_row import Match
from pages.boards.kit.figures import Piece, axis, boxes, figure, in_pieces, labels, line
from pages.boards.kit.match_graph import RESULTS, RING, Drawn, beats, colour
from pages.boards.kit.text import percent
from pages.boards.kit.theme import INK, MUTED, Style, tint

_ROOMY = 10  # with more classes, most labels are left out


def bracket(
    matches: Sequence[Match], order: Sequence[int], names: Sequence[str], winner: int
) -> Drawn:
    """Classes along the bottom, in their order. Frame m shows the first m matches.

    The last frame lifts `winner` to the top: under skip and break it need not win the last match.
    """
    at = {player: (float(place), 0) for place, player in enumerate(order)}
    joints: dict[bool, list[Piece]] = {False: [], True: []}
    victors, latest, closing = [], [], []
    for frame, match in enumerate(matches, start=1):
        (left, low), (right, high) = at[match.first], at[match.second]
        middle = (left + right) / 2
        at[match.winner] = middle, match.round
        x, y = [left, left, right, right], [low, match.round, match.round, high]
        joints[match.flipped].append(Piece(x, y, frame, None, told(match, names)))
        latest.append(Piece(x, y, frame, frame + 1))
        if match.cycle:
            closing.append(Piece(x, y, frame))
        if frame < len(matches):
            gone = None if len(order) <= _ROOMY else frame + 1
            victors.append(Piece([middle], [match.round], frame, gone, names[match.winner]))

    place, height = at[winner]
    top = 1.15 * max(match.round for match in matches)
    crown = Piece([place], [top], len(matches), None, f"{names[winner]} wins")
    inwards = "top left" if place > len(order) / 2 else "top right"
    traces = [
        in_pieces(line([], [], Style(tint(MUTED, 0.25)), width=9), latest),
        in_pieces(line([], [], RING, width=9, legendgroup="a cycle"), closing),
        *(
            in_pieces(line([], [], style, name, showlegend=False), joints[flipped])
            for flipped, (name, style) in RESULTS.items()
        ),
        in_pieces(line([], [], Style(INK)), [crown._replace(x=[place] * 2, y=[height, top])]),
        in_pieces(labels([], [], [], INK, "top left"), victors),
        in_pieces(labels([], [], [], INK, inwards, True), [crown]),
    ]
    players = {float(place): names[player] for place, player in enumerate(order)}
    across = axis("", (-0.5, len(order) - 0.5), ticks=players, showgrid=False)
    data = {
        "round": [match.round for match in matches],
        "first": [names[match.first] for match in matches],
        "second": [names[match.second] for match in matches],
        "winner": [names[match.winner] for match in matches],
        "lead": [match.margin for match in matches],
        "then": [match.then for match in matches],
    }
    return figure(traces, across, axis("", (0, 1.2 * top), visible=False)), data


def told(match: Match, names: Sequence[str]) -> str:
    result = beats(names[match.winner], names[match.loser], match.margin)
    if not match.cycle:
        return result + (", though less likely" if match.flipped else "")
    sequel = {
        "restart": "start afresh",
        "fall back": "take the likeliest",
        "drop": f"drop {names[match.dropped]}",
    }
    return f"{result} and closes a cycle: {sequel[match.then]}"


def winners(counts: np.ndarray, names: Sequence[str]) -> Drawn:
    """Only the classes that ever win have a bar, the tallest first."""
    shares = counts / counts.sum()
    ranked = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
    traces = [
        boxes(at - 0.4, at + 0.4, 0, shares[i], Style(colour(i))) for at, i in enumerate(ranked)
    ]
    written = [names[i] for i in ranked]
    if len(ranked) <= _ROOMY:
        written = [f"{names[i]} {percent(shares[i], 0)}" for i in ranked]
    traces.append(labels(np.arange(len(ranked)), shares[ranked], written, INK, "top center", True))
    x = axis("", (-0.6, max(len(ranked), 3) - 0.4), visible=False)
    drawn = figure(traces, x, axis("share of orders", (0, 1.12), percent=True))
    return drawn, {"class": np.take(names, ranked), "orders won": counts[ranked]}
