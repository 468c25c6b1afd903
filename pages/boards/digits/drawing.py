"""Draw one, and Ten digits: what the 45 pairs of discriminative forests make of the pad."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lrcore import digits
from lrcore.one_row import RowGame
from pages.boards.digits import parts
from pages.boards.digits.parts import centres, picture, sheet
from pages.boards.digits.settings import KS, MOST_POINTS, PAD_SIDE, TEN, Settings
from pages.boards.digits.study import by_k, held_out, reader
from pages.boards.kit import cache, figures, markup
from pages.boards.kit.items import Button, Chart, Control, Item, Note
from pages.boards.kit.markup import Term
from pages.boards.kit.match_graph import match_graph
from pages.boards.kit.screen import Board, slider
from pages.boards.kit.text import counted, number, percent
from pages.boards.kit.theme import INK, P, Q, Style, diverging

METHOD = "discriminative"
_STRONG = 3.0  # nats of evidence, which get the deepest colour and the widest edge
_WIDTHS = 5  # of edges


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
        return Board(
            side, [pad, Note("wait", "Learning 90 forests…")], '"strokes wait" 1fr / 1fr 1fr'
        )
    seen = read(now)
    side.append(_verdict(now, seen))
    if now.section == "draw":
        grid = '"strokes evidence" 1fr "sum sum" auto / 1fr 1fr'
        return Board(side, [pad, *_evidence(now, seen)], grid)

    drawn, data = match_graph(list(map(str, TEN)), seen.game, seen.winner, corrected=False)
    about = "Each arrow points at the winner."
    stage = [pad, Chart("matches", "The 45 matches", drawn, lambda: data, about)]
    if all(cache.later(by_k, now.seed, TEN, method) for method in now.methods):
        stage += [parts.errors_by_k(now.seed, TEN, now.methods), _cyclic(now.seed, now.k)]
        side.append(_summary(now.seed, now.k))
    return Board(side, stage, '"strokes matches" 3fr "cyclic error" 2fr / 1fr 1fr')


def _verdict(now: Settings, seen: Read) -> Note:
    if not seen.ink.any():
        return Note("verdict", markup.verdict("Draw on the pad, at any size."), "verdict")
    sentence = f"The {seen.winner} wins all nine of its matches."
    if len(seen.game.top_cycle) > 1:
        tied = ", ".join(map(str, seen.game.top_cycle))
        sentence = f"No digit wins outright: each of {tied} loses to another."
    tiles = [("read as", str(seen.winner), P.colour), ("nearest rival", str(seen.rival), Q.colour)]
    if now.row:
        tiles.append(("written as", str(held_out(now.seed).labels[now.row - 1]), INK))
    return Note("verdict", markup.verdict(sentence, *tiles), "verdict")


def _evidence(now: Settings, seen: Read) -> list[Item]:
    """The terms of the winner's match with its rival, and their sum."""
    fitted = reader(now.seed, TEN, METHOD)
    terms = fitted.forests.terms(fitted.rows(seen.ink)[0], seen.winner, seen.rival, now.k)
    ends = np.array(list(terms.edges), dtype=int).reshape(-1, 2)
    values = np.array(list(terms.edges.values()))

    key = f"for {seen.rival}", f"for {seen.winner}"
    shading = {"ends": (-_STRONG, _STRONG), "shades": diverging(Q.colour, P.colour), "key": key}
    inked = np.flatnonzero(digits.pooled(seen.ink))
    traces = [picture(terms.nodes, **shading)]
    widths = np.rint(_WIDTHS * (values / _STRONG).clip(-1, 1))
    for width in np.unique(widths[widths != 0]):
        paths = np.stack(centres(ends[widths == width]), axis=-1)
        style = Style((P if width > 0 else Q).colour)
        traces.append(figures.line(*figures.joined(paths), style, width=1.3 * abs(width)))
    traces.append(figures.points(*centres(inked), Style(INK), "your ink, centred", size=9))

    names = [*map(str, range(len(terms.nodes))), *(f"{s} and {t}" for s, t in ends)]
    data = {"pixels": names, "evidence": np.append(terms.nodes, values)}
    about = "of each pixel, inked or blank, and of each edge."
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
        Chart("evidence", "The evidence", sheet(traces, 1, 1), lambda: data, about),
        Note("sum", formula, "formula"),
    ]


@cache.remembered
def _cyclic(seed: int, k: int) -> Chart:
    ink, labels = held_out(seed)
    wrong, cyclic = (each[KS.index(k)] for each in by_k(seed, TEN, METHOD))
    rows = np.flatnonzero(cyclic)
    data = {
        "row": rows + 1,
        "digit": labels[rows],
        "read": np.where(wrong[rows], "wrongly", "rightly"),
    }
    return parts.gallery("cyclic", "No outright winner", "Click one.", ink, data, 9, click="row")


@cache.remembered
def _summary(seed: int, k: int) -> Note:
    wrong, cyclic = (each[KS.index(k)] for each in by_k(seed, TEN, METHOD))
    sentence = "Every held-out digit has an outright winner."
    if cyclic.any():
        sentence = (
            f"{counted(cyclic.sum(), 'held-out digit')} ({percent(cyclic.mean(), 1)}) had no "
            f"outright winner. {percent(wrong[cyclic].mean(), 0)} of those are read wrongly, "
            f"against {percent(wrong[~cyclic].mean(), 0)} of the rest."
        )
    methods = "chow-liu", METHOD
    errors = (by_k(seed, TEN, method).wrong[KS.index(k)] for method in methods)
    return Note("summary", markup.verdict(sentence, *parts.tiles(methods, errors)), "verdict")
