"""The map of who wins where, and the handles on it."""

from typing import Any

import numpy as np

from pages.boards.game.decision_map import DecisionMap, Paths
from pages.boards.game.settings import ANY_CYCLE, Settings, plane, point, reach
from pages.boards.kit import cache, geometry
from pages.boards.kit.figures import area, canvas, joined, line, points, xy
from pages.boards.kit.items import Chart, Columns, Handle, Handles, Item
from pages.boards.kit.match_graph import colour
from pages.boards.kit.theme import CYCLE, INK, MUTED, Style, tint

FINE, ROUGH = 140, 52  # points across the map
BORDERS = "uncorrected borders"
_DOTS = 240  # samples on show, of all classes


def picture(now: Settings, rough: bool) -> list[Item]:
    game = plane(now.world)
    far = reach(now)
    held = now.held

    def handle(name: str, label: str, at: np.ndarray, number: int, **more: Any) -> Handle:
        x, y = at.clip(-far, far).tolist()
        return Handle(name, f"{label} of class {game.names[number]}", x, y, colour(number), **more)

    handles = [
        handle(f"mean-{i}", "Mean", each.mean, i, text=game.names[i])
        for i, each in enumerate(game.classes)
    ]
    shape = game.classes[held]
    for grip, at in enumerate(shape.mean + shape.root.T, start=1):
        look = {"shape": "diamond", "layer": "classes"}
        handles.append(handle(f"shape-{grip}", f"Spread {grip}", at, held, **look))
    if now.model == "shifted":
        handles.append(handle("shift", "Model", game.models[held].mean, held, layer="models"))
    handles.append(Handle("point", "Test point", *point(now), shape="ring", follows_clicks=True))
    # With many classes, these two layers cost more than a drag can wait.
    hidden = (ANY_CYCLE, BORDERS) if rough and now.many else now.hidden
    cycles, borders = ANY_CYCLE not in hidden, BORDERS not in hidden
    drawn = _map(now.world, far, ROUGH if rough else FINE, cycles, borders)
    return [drawn, Handles("handles", "map", handles)]


@cache.remembered
def decision_map(world: Settings, far: float, across: int) -> DecisionMap:
    game = plane(world)
    return DecisionMap(game.models, game.D, far, across)


@cache.remembered
def _map(world: Settings, far: float, across: int, cycles: bool, borders: bool) -> Chart:
    game, found = plane(world), decision_map(world, far, across)
    won, undecided = found.regions()
    plain = DecisionMap(game.models, 0 * game.D, far, across).regions()[0] if borders else []
    hatch = {"shape": "/", "fgcolor": CYCLE.colour, "bgcolor": tint(CYCLE.colour, 0.25)}
    traces = [
        area(*_outline(found.cyclic() if cycles else []), Style(MUTED), ANY_CYCLE, 0.3),
        *(
            area(*_outline(paths), Style(colour(i)), "", 0.24, width=1, legendgroup="regions")
            for i, paths in enumerate(won)
        ),
        area(*_outline(undecided), CYCLE, "no outright winner", 0.25, width=1.5, fillpattern=hatch),
        line(*_outline([path for paths in plain for path in paths]), Style(MUTED), BORDERS, 1),
    ]
    if not world.many:
        for i, each in enumerate(game.classes):
            samples = each.sample(_DOTS // world.classes, i).round(3)
            dots = xy(samples[abs(samples).max(axis=1) < far])
            traces.append(points(*dots, Style(tint(colour(i), 0.6)), size=4, legendgroup="samples"))
    shapes = {("classes", "solid"): game.classes}
    width = 1 if world.many else 2
    about = "Drag the test point ⊙, a class, or a diamond to reshape it."
    if world.model == "shifted":
        about = "Drag the empty disc to move all the models."
        shapes["models", "dot"] = game.models
        traces.append(line([], [], Style(INK, "dot"), "models", width))
    for (layer, dash), some in shapes.items():
        for i, each in enumerate(some):
            ring = _outline([geometry.ellipse(each, 1)])
            traces.append(line(*ring, Style(colour(i), dash), "", width, legendgroup=layer))

    def data() -> Columns:
        x, y = xy(found.points.reshape(-1, 2))
        winners = np.take([*game.names, "none"], found.outright.ravel())
        return {"x1": x, "x2": y, "outright winner": winners, ANY_CYCLE: found.has_cycle.ravel()}

    drawn = canvas(traces, (-far, far), (-far, far), grow=False)
    return Chart("map", "Who wins where", drawn, data, about)


def _outline(paths: Paths) -> tuple[np.ndarray, np.ndarray]:
    """Three decimals are finer than a pixel, and a third as long to send."""
    x, y = np.round(joined(paths), 3)
    return x, y
