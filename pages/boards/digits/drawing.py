"""Draw one, and Ten digits: what the 45 pairs of discriminative forests make of the pad."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lrcore import digits
from lrcore.one_row import RowGame
from pages.boards.digits import parts
from pages.boards.digits.parts import centres, picture, sheet
from pages.boards.digits.settings import MOST_POINTS, NAMES, PAD_SIDE, TEN, Settings
from pages.boards.digits.study import by_k, held_out, reader
from pages.boards.kit import cache, figures, markup
from pages.boards.kit.items import Button, Chart, Control, Item, Note
from pages.boards.kit.markup import Term
from pages.boards.kit.match_graph import match_graph
from pages.boards.kit.screen import Board, slider
from pages.boards.kit.text import number, percent
from pages.boards.kit.theme import MUTED, P, Q, Style, diverging

METHOD = "discriminative"
_GRIDS = {
    "draw": '"strokes evidence" 1fr / 1fr 1fr',
    "ten": '"strokes matches" 3fr "cyclic error" 2fr / 1fr 1fr',
}
_INVITATION = (
    "Draw on the pad, at any size. The forests learned from American writers, so a 1 with a flag "
    "or a 9 with a curled tail may fool them."
)
_COLUMNS = 10  # of the gallery
_STRONG = 2.0  # nats of evidence, which get the deepest colour and the widest edge
_BLUE_TO_ORANGE = diverging(P.colour, Q.colour)
_WIDTHS = 4  # of edges
_HALF = 0.42 / digits.POOLED_SIDE  # of the side of an inked pixel's outline


@dataclass(frozen=True, eq=False)
class Pad(Control):
    """A square of `side` cells to draw on, over the rows of `ink`. It sends all its strokes."""

    strokes: Sequence[Sequence[int]]
    ink: Sequence[Sequence[int]]
    side: int = PAD_SIDE
    most_points: int = MOST_POINTS


class Read(NamedTuple):
    """Some ink, 1 × 28 × 28, and its tournament. `rival` does best against the `winner`."""

    ink: np.ndarray
    game: RowGame
    winner: int
    rival: int


def read(now: Settings) -> Read:
    if now.row:
        ink = held_out(now.seed).ink[now.row - 1] | digits.traced(now.places)
    else:
        ink = digits.traced(digits.centred(now.places))
    [played] = reader(now.seed, TEN, METHOD).games(ink[None], [now.k])
    game, winner = RowGame(played.matches), int(played.winners[0])
    rival = min(set(TEN) - {winner}, key=lambda other: game.margins[winner, other])
    return Read(ink[None], game, winner, rival)


def board(now: Settings) -> Board:
    under = held_out(now.seed).ink[now.row - 1] + 0 if now.row else []
    pad = Pad("strokes", "Draw a digit", now.strokes, under)
    side: list[Item] = [
        parts.k_slider(now.k),
        slider(now, "row", "Held-out digit", words=["none"], steppers=True),
        Button("clear", "Clear the pad"),
    ]
    if not cache.later(reader, now.seed, TEN, METHOD):
        return Board([*side, Note("reading", "Learning 90 forests…")], [pad], _GRIDS[now.section])
    seen = read(now)
    side.append(_reading(now, seen))
    if now.section == "draw":
        evidence, formula = _evidence(now, seen)
        return Board([*side, formula], [pad, evidence], _GRIDS["draw"])

    drawn, data = match_graph(NAMES, seen.game, seen.winner, corrected=False)
    ring = figures.circle(10)
    wins = ([ring[seen.winner], beaten] for beaten in ring[seen.game.beats[seen.winner]])
    drawn["data"].append(figures.line(*figures.joined(wins), P, "won by the digit read"))
    about = "Each arrow points at the winner."
    stage = [pad, Chart("matches", "45 matches", drawn, data, about)]
    if all(cache.later(by_k, now.seed, TEN, method) for method in now.methods):
        stage += [_cyclic(now.seed, now.k, now.row), parts.errors_by_k(now.seed, TEN, now.methods)]
        side.append(parts.verdict_by_k(now.seed, TEN, now.methods))
    return Board(side, stage, _GRIDS["ten"])


def _reading(now: Settings, seen: Read) -> Note:
    sentence = f"It beats all nine others. Its nearest rival is the {seen.rival}."
    if is_blank := not seen.ink.any():
        sentence = _INVITATION
    elif len(seen.game.top_cycle) > 1:
        tied = ", ".join(map(str, seen.game.top_cycle))
        sentence = f"But no digit wins outright: each of {tied} loses to another."
    if now.row:
        sentence += f" The writer meant {held_out(now.seed).labels[now.row - 1]}."
    digit = "?" if is_blank else seen.winner
    html = f'<p class="lr-read"><span>Read as <b>{digit}</b></span> {sentence}</p>'
    return Note("reading", html, "verdict")


def _evidence(now: Settings, seen: Read) -> list[Item]:
    """The terms of the winner's match with its rival, and their sum."""
    fitted = reader(now.seed, TEN, METHOD)
    terms = fitted.forests.terms(fitted.rows(seen.ink)[0], seen.winner, seen.rival, now.k)
    ends = np.array(list(terms.edges), dtype=int).reshape(-1, 2)
    values = np.array(list(terms.edges.values()))

    key = f"for {seen.winner}", f"for {seen.rival}"
    pixels = picture(-terms.nodes, ends=(-_STRONG, _STRONG), shades=_BLUE_TO_ORANGE, key=key)
    x, y = centres(np.flatnonzero(digits.pooled(seen.ink)))
    inked = figures.boxes(
        x - _HALF, x + _HALF, y - _HALF, y + _HALF, Style(MUTED), name="inked", opacity=0, width=1.8
    )
    traces = [pixels, inked]
    widths = np.rint(_WIDTHS * (values / _STRONG).clip(-1, 1))
    for width in np.unique(widths[widths != 0]):
        paths = np.stack(centres(ends[widths == width]), axis=-1)
        style = Style((P if width > 0 else Q).colour)
        traces.append(figures.line(*figures.joined(paths), style, width=1.7 * abs(width)))

    names = [*map(str, range(len(terms.nodes))), *(f"{s} and {t}" for s, t in ends)]
    data = {"pixels": names, "evidence": np.append(terms.nodes, values)}
    about = "of each pixel and edge. Blank pixels count too."
    formula = markup.formula(
        Term(r"\textstyle\sum_s", number(terms.nodes.sum(), True, 1), "the pixels"),
        "+",
        Term(r"\textstyle\sum_{st}", number(values.sum(), True, 1), "the edges"),
        "=",
        Term(
            r"\ln \hat p_i / \hat p_j",
            number(terms.total, True, 1),
            f"{seen.winner} over {seen.rival}",
            P.colour,
        ),
    )
    return [
        Chart("evidence", "The evidence", sheet(traces, 1, 1), data, about),
        Note("sum", formula, "formula"),
    ]


@cache.remembered
def _cyclic(seed: int, k: int, on_pad: int) -> Chart:
    ink, labels = held_out(seed)
    wrong, cyclic = by_k(seed, TEN, METHOD).at(k)
    rows = np.flatnonzero(cyclic)
    data = {"row": rows + 1, "digit": labels[rows], "wrong": wrong[rows]}
    figure = parts.gallery(ink, data, _COLUMNS, np.where(wrong[rows], "×", "").tolist(), "row")
    x, y = np.compress(data["row"] == on_pad, parts.shelved(len(rows), _COLUMNS), axis=1)
    figure["data"].append(figures.boxes(x, x + 1, y, y + 1, P, opacity=0.25))
    about = (
        f"{len(rows)} of {len(ink):,} digits. Misread (×): {wrong[rows].sum()} of these, "
        f"and {percent(wrong[~cyclic].mean(), 0)} of the rest. Click one."
    )
    return Chart("cyclic", "No outright winner", figure, data, about, height=200)
