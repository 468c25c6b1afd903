"""A tournament drawn as a bracket, and many as the winners of random orders."""

from collections.abc import Sequence

import numpy as np

from lrcore.one_row import Match
from pages.boards.kit import exports
from pages.boards.kit.figures import Piece, axis, boxes, figure, in_pieces, labels, strokes
from pages.boards.kit.items import Chart
from pages.boards.kit.match_graph import RESULTS, RING, beats, colour
from pages.boards.kit.theme import INK, MUTED, Style, tint

_SEQUELS = {"restart": "start afresh", "fall back": "take the likeliest"}
_ROOMY = 10  # with more classes, most labels are left out


def bracket(
    title: str, matches: Sequence[Match], order: Sequence[int], names: Sequence[str], winner: int
) -> Chart:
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
        strokes(latest, Style(tint(MUTED, 0.25)), width=9),
        strokes(closing, RING, width=9, legendgroup="a cycle"),
        *(
            strokes(joints[flipped], style, name, showlegend=False)
            for flipped, (name, style) in RESULTS.items()
        ),
        strokes([Piece([place, place], [height, top], len(matches))], Style(INK)),
        in_pieces(labels([], [], [], INK, "top left"), victors),
        in_pieces(labels([], [], [], INK, inwards, True), [crown]),
    ]
    players = {float(place): names[player] for place, player in enumerate(order)}
    across = axis("", (-0.5, len(order) - 0.5), ticks=players, showgrid=False)
    drawn = figure(traces, across, axis("", (0, 1.2 * top), visible=False))
    rows = [(x.round, names[x.winner], names[x.loser], x.margin, x.then) for x in matches]
    data = exports.columns(["round", "winner", "loser", "lead", "then"], rows)
    return Chart("bracket", f"{title} bracket", drawn, data, "Read it upwards.", scrub="played")


def told(match: Match, names: Sequence[str]) -> str:
    result = beats(names[match.winner], names[match.loser], match.margin)
    if not match.cycle:
        return result + (", though less likely" if match.flipped else "")
    sequel = _SEQUELS.get(match.then, f"drop {names[match.dropped]}")
    return f"{result} and closes a cycle: {sequel}"


def winners(counts: np.ndarray, names: Sequence[str]) -> Chart:
    """Only the classes that ever win have a bar, the tallest first."""
    ranked = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    shares, named = counts[ranked] / counts.sum(), np.take(names, ranked)
    traces = [
        boxes(at - 0.4, at + 0.4, 0, shares[at], Style(colour(i))) for at, i in enumerate(ranked)
    ]
    written = (f"{name} {share:.0%}" for name, share in zip(named, shares, strict=True))
    traces.append(labels(np.arange(len(ranked)), shares, written, INK, "top center", True))
    x = axis("", (-0.6, max(len(ranked), 3) - 0.4), visible=False)
    drawn = figure(traces, x, axis("share of orders", (0, 1.12), percent=True))
    about = "The paper takes the tallest bar."
    if len(ranked) == 3:
        about = "In a cycle of three each wins a third: to take the tallest bar is a lottery."
    data = {"class": named, "orders won": counts[ranked]}
    return Chart("winners", "Winners of 1,000 random orders", drawn, data, about, span=6)
