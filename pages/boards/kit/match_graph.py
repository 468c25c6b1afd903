"""Who beats whom, as a picture: classes on a circle, and an arrow to the winner of each match."""

from collections.abc import Sequence

import numpy as np

from lrcore.one_row import RowGame
from pages.boards.kit.figures import (
    Figure,
    Trace,
    area,
    canvas,
    circle,
    joined,
    labels,
    line,
    points,
    xy,
)
from pages.boards.kit.items import Columns
from pages.boards.kit.text import number
from pages.boards.kit.theme import CORRECTED, CYCLE, HUES, INK, MUTED, Style, tint

ARROWS = "Arrows point at winners."
# The layer and style of a match, by whether the correction flipped it.
RESULTS = {False: ("likelier wins", Style(MUTED)), True: ("flipped by D", CORRECTED)}
RING = Style(tint(CYCLE.colour, 0.3))
_HUES = (*HUES[:6], HUES[7])  # no red, which marks cycles
_ROOMY = 12  # with more classes, arrows are thin and have no tips


def colour(place: int) -> str:
    return _HUES[place % len(_HUES)]


def beats(winner: str, loser: str, lead: float) -> str:
    return f"{winner} beats {loser} by {number(lead, digits=2)}"


def match_graph(
    names: Sequence[str], game: RowGame, winner: int, corrected: bool = True
) -> tuple[Figure, Columns]:
    """The table of wins `game.beats`, with a ring round `winner` and a band along one cycle.

    Unless the game is `corrected`, no match counts as flipped.
    """
    places, roomy = circle(len(names)), len(names) <= _ROOMY
    won, lost = np.nonzero(game.beats)
    flipped = game.flipped[won, lost] & corrected
    data = {"winner": np.take(names, won), "loser": np.take(names, lost)}
    data["lead"] = game.margins[won, lost]

    through = winner if winner in game.top_cycle else game.top_cycle[0]
    cycles = (places[[*cycle, cycle[0]]] for cycle in game.example_cycles(1, through))
    traces = [line(*joined(cycles), RING, "", 12, legendgroup="a cycle")]
    for flip in {False, corrected}:
        some = flipped == flip
        traces += _arrows(places[lost[some]], places[won[some]], flip, len(names))
    if roomy:
        tips = list(map(beats, *data.values()))
        on_arrows = xy(0.6 * places[won] + 0.4 * places[lost])
        traces.append(points(*on_arrows, Style(tint(MUTED, 0)), "", 20, hovertext=tips))

    size = 16 if roomy else 9
    for first, hue in enumerate(_HUES):
        traces.append(points(*xy(places[first :: len(_HUES)]), Style(hue), size=size))
    sides: str | list[str] = "middle center"
    if max(map(len, names)) > 2:
        sides = ["top center" if y > 0 else "bottom center" for y in places[:, 1]]
    traces += [
        points(*xy(places[[winner]]), Style(INK, symbol="circle-open"), size=1.6 * size),
        labels(*xy((1.27 if roomy else 1.14) * places), names, INK, sides, roomy),
    ]
    across, up = ((each.min() - 0.42, each.max() + 0.42) for each in places.T)
    return canvas(traces, across, up), (data | {"flipped": flipped} if corrected else data)


def _arrows(tails: np.ndarray, tips: np.ndarray, flipped: bool, classes: int) -> list[Trace]:
    """Shafts and heads. Each head stops one `step` short of its class."""
    layer, style = RESULTS[flipped]
    direction = (tips - tails) / np.linalg.norm(tips - tails, axis=1, keepdims=True)
    step = (0.05 + 0.24 / classes) * direction
    necks = tips - 2.3 * step
    across = step[:, ::-1] * [0.45, -0.45]

    def shapes(*corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return xy(np.stack([*corners, tips * np.nan], axis=1).reshape(-1, 2).round(3))

    opacity, width = (1, 1.5 + flipped) if classes <= _ROOMY else (0.3 + 0.5 * flipped, 1)
    heads = shapes(tips - step, necks + across, necks - across)
    return [
        line(*shapes(tails, necks), Style(tint(style.colour, opacity)), layer, width),
        area(*heads, style, opacity=opacity, legendgroup=layer),
    ]
