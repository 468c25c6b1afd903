"""The map of who wins where, and the handles on it."""

import numpy as np

from pages.boards.game.decision_map import DecisionMap
from pages.boards.game.settings import Settings, plane, point, reach
from pages.boards.game.tournament import colour
from pages.boards.kit import cache, geometry
from pages.boards.kit.figures import area, axis, figure, joined, line, same_scale, xy
from pages.boards.kit.items import Chart, Columns, Handle, Handles, Item
from pages.boards.kit.theme import CYCLE, INK, MUTED, Style, tint

FINE, ROUGH = 150, 56  # points across the map


def picture(now: Settings, rough: bool) -> list[Item]:
    game, far, held = plane(now.world), reach(now), now.held

    def handle(name: str, label: str, at: np.ndarray, number: int, **more: object) -> Handle:
        x, y = at.clip(-far, far).tolist()
        return Handle(name, f"{label} {game.names[number]}", x, y, colour(number), **more)  # type: ignore[arg-type]

    handles = [
        handle(f"mean-{i}", "Mean of class", each.mean, i, text=game.names[i])
        for i, each in enumerate(game.classes)
    ]
    handles += [
        handle(
            f"shape-{grip}", f"Spread {grip} of class", at, held, shape="diamond", layer="classes"
        )
        for grip, at in enumerate(geometry.grips(game.classes[held])[1:], start=1)
    ]
    if now.model == "shifted":
        at = game.models[held].mean
        handles.append(handle("shift", "Model of class", at, held, shape="ring", layer="models"))
    handles.append(Handle("point", "Test point", *point(now), shape="ring", follows_clicks=True))
    return [_map(now.world, far, rough), Handles("handles", "map", handles)]


@cache.remembered
def decision_map(world: Settings, far: float, across: int = FINE) -> DecisionMap:
    return DecisionMap(plane(world), far, across)


@cache.remembered
def _map(world: Settings, far: float, rough: bool) -> Chart:
    game, across = plane(world), ROUGH if rough else FINE
    found, few = decision_map(world, far, across), world.classes <= 8
    won, undecided = found.regions()
    traces = [
        area(*joined(paths), Style(colour(i)), "", 0.24, width=1, legendgroup="regions")
        for i, paths in enumerate(won)
    ]
    hatch = {"shape": "/", "fgcolor": CYCLE.colour, "bgcolor": tint(CYCLE.colour, 0.25)}
    traces.append(
        area(*joined(undecided), CYCLE, "no outright winner", 0.25, width=2, fillpattern=hatch)
    )
    # With many classes, these two layers cost more than a drag can wait.
    whole = few or not rough
    if world.classes > 3:
        cyclic = found.cyclic() if whole else []
        traces.insert(0, area(*joined(cyclic), Style(MUTED), "any cycle", 0.35))
    plain = _plain_borders(world.without("gate").changed(strength=0), far, across) if whole else []
    traces.append(line(*joined(plain), Style(MUTED), "uncorrected borders", 1))
    shapes = {"classes": ("solid", game.classes)}
    if world.model == "shifted":
        shapes["models"] = "dot", game.models
    for layer, (dash, some) in shapes.items():
        for i, each in enumerate(some):
            ring = xy(geometry.ellipse(each, 1).astype(np.float32))
            traces.append(line(*ring, Style(colour(i), dash), "", 1 + few, legendgroup=layer))
    if world.model == "shifted":
        traces.append(line([], [], Style(INK, "dot"), "models", 2))

    def data() -> Columns:
        x, y = xy(found.points.reshape(-1, 2))
        winners = np.take([*game.names, "none"], found.outright.ravel())
        return {"x1": x, "x2": y, "outright winner": winners, "any cycle": found.has_cycle.ravel()}

    side = axis(ends=(-far, far), visible=False)
    about = "Drag the black ring, a class, or a diamond to reshape it."
    return Chart(
        "map", "Who wins where", figure(traces, *same_scale(side, side, False)), data, about
    )


@cache.remembered
def _plain_borders(world: Settings, far: float, across: int) -> list[np.ndarray]:
    return [path for paths in DecisionMap(plane(world), far, across).regions()[0] for path in paths]
