"""One game drawn three ways: as a graph, as a bracket, and as the winners of random orders."""

from collections.abc import Sequence

import numpy as np

from lrcore.one_row import Match, RowGame
from pages.boards.kit.figures import (
    Figure,
    Piece,
    area,
    axis,
    boxes,
    circle,
    figure,
    in_pieces,
    joined,
    labels,
    line,
    points,
    same_scale,
    xy,
)
from pages.boards.kit.items import Columns
from pages.boards.kit.text import number, percent
from pages.boards.kit.theme import CORRECTED, CYCLE, HUES, INK, MUTED, Style, tint

Drawn = tuple[Figure, Columns]
_HUES = (*HUES[:6], HUES[7])  # no red, which marks cycles
_RESULTS = {False: ("likelier wins", Style(MUTED)), True: ("flipped by D", CORRECTED)}
_RING = Style(tint(CYCLE.colour, 0.3))


def colour(number: int) -> str:
    return _HUES[number % len(_HUES)]


def graph(game: RowGame, names: Sequence[str], winner: int) -> Drawn:
    """Classes on a circle, arrows to the winners, and a cycle, through `winner` if any is."""
    places, (won, lost), crowded = circle(len(names)), np.nonzero(game.beats), len(names) > 12
    rings = (places[[*ring, ring[0]]] for ring in game.example_cycles(1, winner))
    traces = [line(*joined(rings), _RING, "", 12, legendgroup="a cycle")]
    size, leads = 0.05 + 0.24 / len(names), game.margins[won, lost]
    for flipped, (name, style) in _RESULTS.items():
        some = game.flipped[won, lost] == flipped
        tips, tails = places[won[some]], places[lost[some]]
        along = size * (tips - tails) / np.linalg.norm(tips - tails, axis=1, keepdims=True)
        necks, across, gap = tips - 2.3 * along, along[:, ::-1] * [0.45, -0.45], tips * np.nan
        shafts, heads = (
            xy(np.stack(parts, axis=1).reshape(-1, 2).round(3))
            for parts in ([tails, necks, gap], [tips - along, necks + across, necks - across, gap])
        )
        opacity, width = (0.3 + 0.5 * flipped, 1) if crowded else (1, 1.5 + flipped)
        traces += [
            line(*shafts, Style(tint(style.colour, opacity)), name, width),
            area(*heads, style, opacity=opacity, legendgroup=name),
        ]
    if not crowded:
        said = list(map(_beats, np.take(names, won), np.take(names, lost), leads))
        spots = xy(0.6 * places[won] + 0.4 * places[lost])
        traces.append(points(*spots, Style(tint(MUTED, 0)), "", 20, hovertext=said))
    for first, hue in enumerate(_HUES):
        traces.append(
            points(*xy(places[first :: len(_HUES)]), Style(hue), size=9 if crowded else 16)
        )
    sides: str | list[str] = "middle center"
    if max(map(len, names)) > 2:
        sides = ["top center" if y > 0 else "bottom center" for y in places[:, 1]]
    traces += [
        points(*xy(places[[winner]]), Style(INK, symbol="circle-open"), size=15 if crowded else 25),
        labels(*xy((1.14 if crowded else 1.27) * places), names, INK, sides, not crowded),
    ]
    x, y = (axis(ends=(each.min() - 0.42, each.max() + 0.42), visible=False) for each in places.T)
    data = {"winner": np.take(names, won), "loser": np.take(names, lost), "lead": leads}
    return figure(traces, *same_scale(x, y)), data | {"flipped": game.flipped[won, lost]}


def bracket(matches: Sequence[Match], order: Sequence[int], names: Sequence[str]) -> Drawn:
    """Players along the bottom, in their order. Frame m shows the first m matches."""
    at = {player: (float(place), 0) for place, player in enumerate(order)}
    top, crowded = max(match.round for match in matches), len(order) > 10
    joints: dict[bool, list[Piece]] = {False: [], True: []}
    victors, latest, closing = [], [], []
    for frame, match in enumerate(matches, start=1):
        (left, low), (right, high) = at[match.first], at[match.second]
        at[match.winner] = middle, _ = (left + right) / 2, match.round
        x, y = [left, left, right, right], [low, match.round, match.round, high]
        joints[match.flipped].append(Piece(x, y, frame, None, told(match, names)))
        latest.append(Piece(x, y, frame, frame + 1))
        closing += [Piece(x, y, frame)] * bool(match.cycle)
        gone = frame + 1 if crowded else None
        victors.append(Piece([middle], [match.round], frame, gone, names[match.winner]))
    traces = [
        in_pieces(line([], [], Style(tint(MUTED, 0.25)), width=9), latest),
        in_pieces(line([], [], _RING, width=9, legendgroup="a cycle"), closing),
        *(
            in_pieces(line([], [], style, name, showlegend=False), joints[flipped])
            for flipped, (name, style) in _RESULTS.items()
        ),
        in_pieces(labels([], [], [], INK, "top left", True), victors),
    ]
    players = {float(place): names[player] for place, player in enumerate(order)}
    drawn = figure(
        traces,
        axis("", (-0.5, len(order) - 0.5), ticks=players, showgrid=False),
        axis("", (0, 1.3 * top), visible=False),
    )
    first, second, winner = np.take(names, [match[1:4] for match in matches]).T
    data = {"round": [match.round for match in matches], "first": first, "second": second}
    data |= {"winner": winner, "lead": [match.margin for match in matches]}
    return drawn, data | {"then": [match.then for match in matches]}


def told(match: Match, names: Sequence[str]) -> str:
    result = _beats(names[match.winner], names[loser(match)], match.margin)
    if not match.cycle:
        return result + (", though less likely" if match.flipped else "")
    sequel = {
        "restart": "start afresh",
        "fall back": "take the likeliest",
        "drop": f"drop {names[match.dropped]}",
    }
    return f"{result} and closes a cycle: {sequel[match.then]}"


def loser(match: Match) -> int:
    return match.first + match.second - match.winner


def _beats(winner: str, loser: str, lead: float) -> str:
    return f"{winner} beats {loser} by {number(lead, digits=2)}"


def winners(counts: np.ndarray, names: Sequence[str]) -> Drawn:
    """Only the classes that ever win have a bar, the tallest first."""
    shares = counts / counts.sum()
    ranked = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
    traces = [
        boxes(at - 0.4, at + 0.4, 0, shares[i], Style(colour(i)), hovertext=percent(shares[i], 1))
        for at, i in enumerate(ranked)
    ]
    written = [names[i] for i in ranked]
    traces.append(labels(np.arange(len(ranked)), shares[ranked], written, INK, "top center", True))
    x = axis("", (-0.6, max(len(ranked), 3) - 0.4), visible=False)
    drawn = figure(traces, x, axis("share of orders", (0, 1.12), percent=True))
    return drawn, {"class": names, "orders won": counts}
