"""Tournament graphs, brackets and decision maps."""

from collections.abc import Sequence

import numpy as np

from lrcore.decision_map import DecisionMap
from lrcore.geometry import ellipse
from lrcore.one_row import Match
from pages.ui import theme
from pages.ui.figures import base
from pages.ui.figures.base import Figure, Piece, Trace, figure, joined, labels, line, quick, xy
from pages.ui.text import in_html, number
from pages.ui.theme import CORRECTED, CYCLE, INK, MUTED, PAPER, Style, tint


def graph(
    beats: np.ndarray,
    flipped: np.ndarray,
    cycles: Sequence[Sequence[int]],
    names: Sequence[str],
    winner: int | None,
    margins: np.ndarray,
) -> Figure:
    """Classes on a circle, each arrow pointing at its match's winner. [i, j] is i beating j."""
    count = len(names)
    places, crowded = base.circle(count), count > 12
    size = 0.075 if crowded else 0.15
    cyclic = np.zeros_like(beats)
    for cycle in cycles:
        cyclic[np.roll(cycle, -1), cycle] = True
    cyclic = (cyclic | cyclic.T) & beats
    plain = Style(tint(MUTED, 0.3 if crowded else 0.9))
    bold = 1 if crowded else 2.2
    halo = joined(np.stack([places[side] for side in np.nonzero(cyclic)], axis=1))
    traces = [
        line(*halo, Style(tint(CYCLE.colour, 0.45)), "a cycle", 11),
        *_arrows(places, beats & ~flipped, size, plain, "as the likelihoods say", bold * 0.7),
        *_arrows(places, flipped, size, CORRECTED._replace(dash="dash"), "flipped", bold),
    ]
    if not crowded:
        wins, loses = np.argwhere(beats).T.tolist()
        tips = [
            f"{names[i]} beats {names[j]} by {number(margins[i, j])}"
            for i, j in zip(wins, loses, strict=True)
        ]
        spots = xy(0.6 * places[wins] + 0.4 * places[loses])
        traces.append(base.points(*spots, Style(tint(MUTED, 0)), size=20, text=tips))
    short = max(map(len, names)) <= 2
    for bold_ring in (False, True):
        some = np.flatnonzero((np.arange(count) == winner) == bold_ring).tolist()
        tips = [f"{names[i]}: {beats[i].sum()} wins" for i in some]
        nodes = base.points(*xy(places[some]), Style(PAPER), text=tips)
        nodes["marker"]["size"] = 30 if short and not crowded else 20
        nodes["marker"]["line"] = {"color": INK, "width": 4 if bold_ring else 1.2}
        traces.append(nodes)
    beside = labels(*xy(places * 1.14), map(in_html, names), textposition=base.outward(places))
    text = quick(labels(*xy(places), names)) if short else beside
    reach = 1.15 if short else 1.4
    axes = base.square_axes([[-reach, reach]] * 2, visible=False)
    return figure([*map(quick, traces), text], **axes, hovermode=False)


def _arrows(
    places: np.ndarray, edges: np.ndarray, gap: float, style: Style, name: str, width: float
) -> list[Trace]:
    tips, tails = (places[side] for side in np.nonzero(edges))
    along = (tips - tails) / np.linalg.norm(tips - tails, axis=1, keepdims=True) * gap
    across = along[:, ::-1] * [0.27, -0.27]
    tips = tips - 0.85 * along
    necks = tips - 0.75 * along
    shafts = joined(np.stack([tails, necks], axis=1))
    heads = joined(np.stack([tips, necks + across, necks - across, tips], axis=1))
    return [
        line(*shafts, style, name, width),
        line(*heads, style, "", 0, fill="toself", fillcolor=style.colour),
    ]


def bracket(matches: Sequence[Match], order: Sequence[int], names: Sequence[str]) -> Figure:
    """Players along the bottom in their order. Frame m shows the first m matches."""
    at = {player: (float(place), 0.0) for place, player in enumerate(order)}
    top = max(match.round for match in matches)
    joints: dict[bool, list[Piece]] = {False: [], True: []}
    winners, latest = [], []
    for frame, match in enumerate(matches, start=1):
        (left, low), (right, high) = at[match.first], at[match.second]
        middle = (left + right) / 2
        at[match.winner] = middle, match.round
        x, y = [left, left, right, right], [low, match.round, match.round, high]
        joints[match.flipped].append(Piece(x, y, frame, None, told(match, names)))
        latest.append(Piece(x, y, frame, frame + 1))
        beside = middle + 0.02 * len(order)
        winners.append(
            Piece([beside], [match.round + 0.05 * top], frame, None, names[match.winner])
        )
    traces = [
        base.scrubbed(line([], [], Style(tint(MUTED, 0.3)), width=9), latest),
        base.scrubbed(line([], [], Style(MUTED), "as the likelihoods say"), joints[False]),
        base.scrubbed(line([], [], CORRECTED._replace(dash="dash"), "flipped"), joints[True]),
        base.scrubbed(labels([], [], []), winners),
    ]
    players = {"tickvals": np.arange(len(order)), "ticktext": [names[player] for player in order]}
    return figure(
        traces,
        {"title": "order of play", "range": [-0.5, len(order) - 0.5], "showgrid": False} | players,
        {"title": "round", "range": [0, top * 1.12], "dtick": 1 + top // 8, "showgrid": False},
    )


def told(match: Match, names: Sequence[str]) -> str:
    loser = match.second if match.winner == match.first else match.first
    result = f"{names[match.winner]} beats {names[loser]} by {number(match.margin)}"
    return result + (", though it is the less likely" if match.flipped else "")


def winners(counts: np.ndarray, names: Sequence[str]) -> Figure:
    bars = {"type": "bar", "x": names, "y": counts / counts.sum(), "name": "share of orders won"}
    return figure(
        [bars | {"marker": {"color": CORRECTED.colour}}],
        {"title": "winner", "type": "category"},
        {"title": "share of orders", "range": [0, 1], "tickformat": ".0%"},
    )


def decision_map(found: DecisionMap, names: Sequence[str]) -> Figure:
    def area(paths: list[np.ndarray], name: str, opacity: float, hatch: str) -> Trace:
        pattern = {"shape": hatch, "fgcolor": CYCLE.colour, "size": 7, "solidity": 0.22}
        fill = tint(CYCLE.colour, opacity)
        trace = line(*joined(paths), CYCLE, name, 0, fill="toself", fillcolor=fill)
        return trace | {"fillpattern": pattern | {"bgcolor": fill}} if hatch else trace

    outlines = found.outlines()
    shapes = (ellipse(each, 1).astype(np.float32) for each in found.classes)
    traces = [
        area(outlines.cyclic, "has a cycle", 0.16, ""),
        area(outlines.no_winner, "no outright winner", 0.2, "x"),
        line(*joined(shapes), Style(tint(MUTED, 0.35)), width=1),
        line(*joined(outlines.plain), theme.PLAIN, "plain border", 1.3),
        line(*joined(outlines.corrected), CORRECTED, "corrected border", 1.8),
        labels(*xy([c.mean for c in found.classes]), names, textfont={"weight": 700}),
    ]
    frame = {"showgrid": False, "showline": True, "mirror": True, "linecolor": theme.GRID}
    axes = base.square_axes(found.window, constrain="domain", showticklabels=False, **frame)
    return figure(
        map(quick, traces), **axes, hovermode=False, margin={"l": 2, "r": 2, "t": 30, "b": 2}
    )
