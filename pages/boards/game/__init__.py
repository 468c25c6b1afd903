"""/tournaments, One game: Gaussian classes in the plane, and their matches at one point."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lrcore.correction import split_correction
from lrcore.plane_game import PlaneGame
from lrcore.tournament.random_orders import typical_winners
from pages.boards.game import words
from pages.boards.game.board import board
from pages.boards.game.picture import FINE, decision_map
from pages.boards.game.settings import Placed, Settings, matches, plane, point, reach
from pages.boards.kit import exports, geometry
from pages.boards.kit.items import Download
from pages.boards.kit.screen import Gain, Reading, Screen, Sweep, field_sweep, stops
from pages.boards.kit.theme import CORRECTED, PLAIN

_GATES = (0.5, 1, 2, 4, 8, 16, 32)  # of a sweep


def changed(now: Settings, event: str, value: Any) -> Settings:
    """The point stays where it is, and the map keeps its size until the classes are others."""
    held = plane(now.world).classes[now.held]
    now = now.changed(point=point(now), reach=reach(now))
    match event.split("-"):
        case ["mean", number] if int(number) < now.classes:
            return _regripped(now.changed(chosen=int(number)), 0, np.array(value))
        case ["shape", "1" | "2" as grip]:
            # The diamonds are on the ellipse, half as far out as `geometry.grips`.
            return _regripped(now, int(grip), 2 * np.array(value) - held.mean)
        case ["shift"]:
            return now.changed(shift=(value - held.mean).round(4).tolist())
        case ["next", "cycle"]:
            spots = decision_map(now.world, reach(now), FINE).spots
            if not spots:
                raise ValueError("there is no cycle on this map")
            return now.changed(point=dict(pairwise(spots)).get(point(now), spots[0]))
        case ["played"] if value == len(matches(now)):
            value = now.bounds("played")[1]
        case ["classes"]:
            now = now.changed(reach=None)
        case ["seed"]:
            now = now.changed(reach=None, placed=())
        case ["pinwheel"]:
            return now.reset("classes", "placed", "shift", "point", "reach")
    return now.changed(**{event: value})


def _regripped(now: Settings, grip: int, to: np.ndarray) -> Settings:
    moved = geometry.move_grip(plane(now.world).classes[now.held], grip, to)
    others = (each for each in now.placed if each.number != now.held)
    return now.changed(placed=(*others, Placed.of(now.held, moved)))


def readings(now: Settings) -> list[Reading]:
    game = plane(now.world)
    row = game.at(point(now))
    return [
        Reading("Cyclic share of D", split_correction(game.D).cyclic_share),
        Reading("Share with no outright winner", game.undecided),
        Reading("Triangles at the point", row.triangles),
        Reading("2^H at the point", float(typical_winners(row.histogram()))),
        Reading("Pr(err), plain", game.errors[0], PLAIN),
        Reading("Pr(err), corrected", game.errors[1], CORRECTED),
    ]


def sweeps(now: Settings) -> dict[str, Sweep]:
    still = now.changed(point=point(now))
    length = float(np.hypot(*now.shift))
    direction = np.divide(now.shift, length) if length else Settings().shift

    def shifted(along: ArrayLike, at: float | None) -> Sweep:
        sizes = np.linspace(0, 2, 21)
        return Sweep(
            sizes.tolist(), lambda x: still.changed(model="shifted", shift=np.dot(x, along)), at
        )

    return {
        "Correction": field_sweep(still, "strength", stops(now, "strength", 0.125)),
        "Shift of the models": shifted(direction, length * (now.model == "shifted")),
        "Classes": field_sweep(still, "classes", stops(now, "classes", 3)),
        "Gate": field_sweep(still, "gate", _GATES, log=True)._replace(at=now.gate or _GATES[-1]),
        "Multiple of the models' shift": shifted(now.shift, None),
    }


def _error_saved(now: Settings) -> float:
    plain, corrected = PlaneGame(now.classes, **now.options).errors
    return plain - corrected


def files(now: Settings) -> list[Download]:
    game = plane(now.world)

    return [
        Download(
            "graph-file",
            "Graph as GraphML",
            "game.graphml",
            lambda: exports.graphml(game.at(point(now)).graph(game.names)),
        ),
        exports.samples(game.classes, game.names, now.seed),
    ]


SCREEN = Screen(
    Settings,
    "Tournaments",
    "Each pair of classes has its own correction, so a classifier must compare them two at a "
    "time, in matches. Is there always a winner?",
    board,
    changed,
    readings,
    sweeps,
    script=words.script,
    files=files,
    symbols=words.SYMBOLS,
    gain=Gain("Error saved by the correction", _error_saved),
)
