"""Forests as graphs and adjacency matrices. Each figure holds every k, for the browser to scrub."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lrcore.forests import trees
from lrcore.forests.path import Growth
from pages.ui import theme
from pages.ui.figures import base
from pages.ui.figures.base import HIDDEN, Figure, Piece, Trace, figure, line, scrubbed
from pages.ui.text import in_html, number
from pages.ui.theme import CYCLE, INK, MUTED, PAPER, Style, tint

KINDS = {"p̂ only": theme.P, "q̂ only": theme.Q, "both": theme.BOTH}
_NEWEST = Style(tint(MUTED, 0.4))
_ALONG = np.linspace(0, 1, 11)[:, None]


class Spell(NamedTuple):
    """A pair of variables while it is of one kind: from step `start` until `stop`."""

    kind: str
    s: int
    t: int
    start: int
    stop: int | None
    text: str


def spells(path: Growth, names: Sequence[str]) -> Iterator[Spell]:
    added = [{(edge.s, edge.t): edge.k for edge in forest} for forest in path.forests]
    symbol = "I" if path.method == "chow-liu" else "ψ"
    for s, t in sorted(added[0].keys() | added[1].keys()):
        in_p, in_q = (steps.get((s, t)) for steps in added)
        first, *later = sorted(k for k in (in_p, in_q) if k)
        for_p, for_q = (number(weights[s, t]) for weights in path.weights)
        text = f"{names[s]} – {names[t]}: {symbol} is {for_p} for p, {for_q} for q"
        if in_p != in_q:
            yield Spell(
                "p̂ only" if first == in_p else "q̂ only", s, t, first, min(later, default=None), text
            )
        if later:
            yield Spell("both", s, t, later[0], None, text)


def graph(path: Growth, names: Sequence[str]) -> Figure:
    places, found = _places(names), list(spells(path, names))
    thick = 2.6 if len(names) <= 30 else 1.5
    newest = (Piece(*_chord(places, e.s, e.t), e.start, e.start + 1) for e in found)
    traces = [scrubbed(line([], [], _NEWEST, "newest", 11), newest)]
    for kind, style in KINDS.items():
        edges = (
            Piece(*_chord(places, e.s, e.t), e.start, e.stop, e.text)
            for e in found
            if e.kind == kind
        )
        traces.append(
            scrubbed(line([], [], style, kind, thick * (1.4 if kind == "both" else 1)), edges)
        )
    return _with_nodes(traces, places, names)


def kruskal(steps: Sequence[trees.Step], names: Sequence[str], style: Style) -> Figure:
    """Frame n shows the edges accepted among the first n candidates, and the nth if rejected."""
    places = _places(names)
    kept, current = [], []
    rejected: dict[str, list[Piece]] = {trees.LOOP: [], trees.NOT_POSITIVE: []}
    for frame, step in enumerate(steps, start=1):
        chord = _chord(places, step.s, step.t)
        current.append(Piece(*chord, frame, frame + 1))
        if step.verdict == trees.ACCEPTED:
            kept.append(Piece(*chord, frame, None, f"weight {number(step.weight)}"))
        else:
            rejected[step.verdict].append(current[-1])
    traces = [
        scrubbed(line([], [], _NEWEST, "candidate", 11), current),
        scrubbed(line([], [], style, trees.ACCEPTED, 2.6), kept),
        scrubbed(line([], [], CYCLE._replace(dash="dot"), trees.LOOP, 3), rejected[trees.LOOP]),
        scrubbed(
            line([], [], Style(INK, "dashdot"), trees.NOT_POSITIVE), rejected[trees.NOT_POSITIVE]
        ),
    ]
    return _with_nodes(traces, places, names)


def adjacency(path: Growth, names: Sequence[str]) -> Figure:
    """p̂'s edges above the diagonal and q̂'s below it."""
    found, last = list(spells(path, names)), len(names) - 0.5
    across, down = np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]]) * 0.45

    def cells(spell: Spell, stop: int | None, grow: float = 1.0) -> list[Piece]:
        above, below = (spell.t, spell.s), (spell.s, spell.t)
        places = {"p̂ only": [above], "q̂ only": [below], "both": [above, below]}[spell.kind]
        return [
            Piece(x + grow * across, y + grow * down, spell.start, stop, spell.text)
            for x, y in places
        ]

    def filled(colour: str, name: str, pieces: list[Piece]) -> Trace:
        trace = line([], [], Style(colour), name, 0, fill="toself", fillcolor=colour)
        return scrubbed(trace | {"showlegend": False}, pieces)

    newest = [cell for e in found for cell in cells(e, e.start + 1, 1.4 + len(names) / 40)]
    traces = [
        line([-0.5, last], [-0.5, last], Style(MUTED), width=1),
        filled(_NEWEST.colour, "newest", newest),
    ]
    for kind, style in KINDS.items():
        traces.append(
            filled(
                style.colour, kind, [c for e in found if e.kind == kind for c in cells(e, e.stop)]
            )
        )
    ticks = np.arange(0, len(names), 1 + len(names) // 13)
    axis = {"tickvals": ticks, "ticktext": [str(tick + 1) for tick in ticks], "title": "variable"}
    return figure(
        traces, axis | {"range": [-0.5, last]}, axis | {"range": [last, -0.5]}, hovermode=False
    )


def _is_numbered(names: Sequence[str]) -> bool:
    return max(map(len, names)) <= 3


def _places(names: Sequence[str]) -> np.ndarray:
    """A circle; for long names, two arcs with evenly spaced heights so that labels cannot meet."""
    if _is_numbered(names):
        return base.circle(len(names))
    half = (len(names) + 1) // 2
    heights = np.linspace(1, -1, half) if half > 1 else np.zeros(1)
    right = np.column_stack([np.sqrt(1 - (0.85 * heights) ** 2), heights])
    return np.vstack([right, -right])[: len(names)]


def _chord(places: np.ndarray, s: int, t: int) -> tuple[np.ndarray, np.ndarray]:
    """A curve bent towards the centre, so that edges between near neighbours stay apart."""
    a, b = places[s], places[t]
    bend = (
        (a + b) / 2 * (1 - min(0.25 * float(np.linalg.norm(a - b)) + 0.1 * (len(places) > 24), 0.5))
    )
    x, y = ((1 - _ALONG) ** 2 * a + 2 * _ALONG * (1 - _ALONG) * bend + _ALONG**2 * b).T.round(3)
    return x, y


def _with_nodes(traces: list[Trace], places: np.ndarray, names: Sequence[str]) -> Figure:
    count, numbered = len(names), _is_numbered(names)
    inside = numbered and count <= 24
    discs = base.points([], [], Style(PAPER), size=25 if inside else 8)
    discs["marker"]["line"] = {"color": INK, "width": 1.2}
    at = list(enumerate(zip(places, names, strict=True), start=1))
    tips = (
        Piece([x], [y], 0, None, f"variable {n}: {name}" * (not numbered))
        for n, ((x, y), name) in at
    )
    if inside:
        text = scrubbed(
            base.labels([], [], []), (Piece([x], [y], 0, None, name) for _, ((x, y), name) in at)
        )
    else:
        shown = slice(None, None, 1 if count <= 40 else 5 if numbered else 3)
        short = [name if len(name) <= 24 else name[:23] + "…" for name in names[shown]]
        short = [f"\u00a0\u00a0{in_html(name)}\u00a0\u00a0" for name in short]
        beside = places[shown] * (1.06 if numbered else 1)
        text = base.labels(
            *base.xy(beside),
            short,
            textposition=base.outward(beside),
            textfont={"size": 12},
            cliponaxis=False,
        )
    across, up = (1.2, 1.15 if inside else 1.25) if numbered else (1.1, 1.08)
    side = 4 if numbered else 110
    frame = HIDDEN | {"range": [-across, across]}, HIDDEN | {"range": [-up, up]}
    return figure(
        [*traces, scrubbed(discs, tips), text],
        *frame,
        margin={"l": side, "r": side, "t": 30, "b": 4},
    )
