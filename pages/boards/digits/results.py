"""What leaves the screen: its numbers, sweeps over them, and a script that prints them."""

import numpy as np

from lrcore.helpers import scripts
from pages.boards.digits import drawing, pen
from pages.boards.digits.parts import METHODS
from pages.boards.digits.settings import KS, TEN, Settings
from pages.boards.digits.study import by_k, pen_results
from pages.boards.kit.screen import Reading, Sweep, field_sweep, stops
from pages.boards.kit.theme import CYCLE


def readings(now: Settings) -> list[Reading]:
    found = []
    if now.section != "draw":
        for method, wrong in _wrong(now).items():
            title, style = METHODS[method]
            found.append(Reading(f"Pr(err), {title}", float(wrong.mean()), style))
    if now.section == "two":
        found.append(Reading("Edges k", now.k, one_draw=True))
    if now.section == "ten":
        wrong, cyclic = by_k(now.seed, TEN, drawing.METHOD).at(now.k)
        found.append(Reading("No outright winner", int(cyclic.sum())))
        if cyclic.any():
            found.append(
                Reading("Pr(err), no outright winner", wrong[cyclic].mean(), CYCLE, one_draw=True)
            )
    if now.section in ("draw", "ten"):
        _, game, winner, rival = drawing.read(now)
        found += [
            Reading("Digit read", winner, one_draw=True),
            Reading("Log-ratio over its rival", game.margins[winner, rival], one_draw=True),
            Reading("Digits in the top cycle", len(game.top_cycle), one_draw=True),
        ]
    return found


def saved(now: Settings) -> float:
    first, second = _wrong(now).values()
    return float(first.mean() - second.mean())


def _wrong(now: Settings) -> dict[str, np.ndarray]:
    """The held-out digits that each of the section's two methods gets wrong."""
    if now.section == "pen":
        return dict(
            zip(pen.METHODS, pen_results(now.seed, now.thicker, now.slant).wrong, strict=True)
        )
    return {x: by_k(now.seed, now.classes, x).wrong[KS.index(now.k)] for x in now.methods}


def sweeps(now: Settings) -> dict[str, Sweep]:
    if now.section == "pen":
        return {
            "Pixels thicker": field_sweep(now, "thicker", stops(now, "thicker")),
            "Slant": field_sweep(now, "slant", stops(now, "slant", 0.1)),
        }
    if now.section == "draw":
        return {}
    return {"Edges k": field_sweep(now, "k", KS), "Split": field_sweep(now, "seed", range(8))}


def script(now: Settings) -> str:
    lines = [f"training, (ink, labels) = digits.split({now.seed}, {now.classes})"]
    if now.section == "pen":
        lines += [
            f"ink = digits.rewritten(ink, thicker={now.thicker}, slant={now.slant})",
            'scores = digits.Reader(training, "chow-liu").scores(ink)',
            "D, game = digits.corrected(scores)",
            'print("Pr(err), plain", np.mean(scores.argmax(axis=1) != labels))',
            'print("Pr(err), corrected", np.mean(game.winners != labels))',
        ]
    else:
        lines += [
            f"k = {now.k}",
            'print("Edges k", k)',
            f"for method in {now.methods}:",
            "    reader = digits.Reader(training, method)",
            "    [game] = reader.games(ink, [k])",
            '    print("Pr(err),", method, np.mean(game.winners != labels))',
            'print("No outright winner", len(game.open_rows))',
            "if len(game.open_rows):",
            "    wrong = (game.winners != labels)[game.open_rows]",
            '    print("Pr(err), no outright winner", wrong.mean())',
        ]
    if now.section in ("draw", "ten"):
        on_pad = f"ink[{now.row - 1}] | digits.traced(strokes)"
        lines += [
            f"strokes = [np.array(places) for places in {[x.tolist() for x in now.places]}]",
            f"drawn = {on_pad if now.row else 'digits.traced(digits.centred(strokes))'}",
            "[game] = reader.games(drawn[None], [k])",
            "margins = game.matches.margins(np.array([0]), game.winners)",
            'print("Digit read", game.winners[0])',
            'print("Log-ratio over its rival", np.delete(margins, game.winners).min())',
            'print("Digits in the top cycle", game.top_cycle.sum())',
        ]
    return scripts.script(*lines)
