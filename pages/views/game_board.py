"""The board of one game on /tournaments."""

from collections.abc import Collection
from functools import lru_cache
from typing import Any

from lrcore.correction import split_correction
from lrcore.decision_map import DecisionMap
from lrcore.one_row import Match, RowGame
from lrcore.plane_game import PlaneGame
from lrcore.scenarios import GameScenario
from lrcore.tournament.random_orders import typical_winners
from lrcore.tournament.strategies import STRATEGIES
from pages.ui import lessons, live, theme, what_if
from pages.ui.figures import game as figures
from pages.ui.figures.base import matrix
from pages.ui.symbols import explained
from pages.ui.text import percent
from pages.ui.what_if import Reading, Sweep, field_sweep
from pages.ui.widgets import steps

_games = lru_cache(maxsize=32)(PlaneGame)


def game(scenario: GameScenario) -> PlaneGame:
    return _games(scenario.classes, scenario.seed, scenario.strength, scenario.gate)


def point(scenario: GameScenario) -> tuple[float, float]:
    """Until one is chosen: the first cycle of these classes under the paper's correction."""
    if scenario.point:
        return scenario.point
    return next(iter(game(scenario.changed(strength=1.0)).map.spots), (0.0, 0.0))


def readings(scenario: GameScenario) -> list[Reading]:
    found = game(scenario)
    row = found.at(point(scenario))
    return [
        Reading("Cyclic share of D", split_correction(found.D).cyclic_share),
        Reading("Triangles at the point", row.triangles),
        Reading("2^H at the point", float(typical_winners(row.histogram()))),
        Reading("Pr(err), plain", found.errors[0], theme.PLAIN),
        Reading("Pr(err), corrected", found.errors[1], theme.CORRECTED),
    ]


def items(scenario: GameScenario, dragged: Collection[str] = ()) -> list[live.Item]:
    found, at = game(scenario), point(scenario)
    row, names = found.at(at), found.names
    order = found.order(scenario.order)
    matches, counts = row.played(scenario.strategy, order), row.histogram()
    cycles = row.example_cycles(1 if len(names) < 8 else 3)
    rough = "classes" in dragged or "strength" in dragged
    height = lessons.room(scenario, 470)
    decision_map, correction = _pictures(found, rough, height)

    graph = figures.graph(row.beats, row.flipped, cycles, names, matches[-1].winner, row.margins)
    arrows = "Arrows point at winners; the bold node wins overall."
    spread = f"Winners of 1,000 random orders: 2^H = {typical_winners(counts):.2f}"
    played, strategy = range(len(matches) + 1), STRATEGIES[scenario.strategy]
    handle = live.Handle("point", "Test point", *at, shape="ring", follows_clicks=True)
    return [
        *lessons.card(scenario),
        live.Slider("classes", "Classes", scenario.classes, range(3, 31), 4),
        live.Slider(
            "strength",
            "Correction (1 is the paper's)",
            scenario.strength,
            steps(0, 3, 0.05),
            5,
            "D is multiplied by this. At 0 the game is transitive.",
        ),
        _next_button(not rough and not found.map.spots),
        live.Note("verdict", _verdict(row, cycles, names), look="verdict"),
        *what_if.comparison(scenario, readings),
        decision_map,
        live.Handles("handles", "map", [handle]),
        live.Chart("graph", "The game at the point", graph, 5, height, arrows),
        live.Slider(
            "played",
            "Matches played",
            min(scenario.played, played[-1]),
            played,
            5,
            scrub=True,
            steppers=True,
        ),
        live.Slider(
            "order",
            "Order of play",
            scenario.order,
            range(51),
            3,
            "0 is A, B, C…; the others are shuffles.",
        ),
        live.Note("match", _commentary(matches, names), 4),
        live.Chart(
            "bracket",
            strategy.title,
            figures.bracket(matches, order.tolist(), names),
            5,
            330,
            strategy.summary,
        ),
        live.Chart("winners", spread, figures.winners(counts, names), 3, 330),
        correction,
        live.Note("cost", _cost(None if rough else found)),
    ]


def _next_button(no_cycle: bool) -> live.Button:
    return live.Button("next", "No cycle on this map" if no_cycle else "Next cycle", 3, no_cycle)


@lru_cache(maxsize=32)
def _pictures(found: PlaneGame, rough: bool, height: int) -> tuple[live.Chart, live.Chart]:
    """The charts that do not depend on the point. While a slider moves, a coarser map will do."""
    drawn = DecisionMap(found.classes, found.D, across=110) if rough else found.map
    share = f"D, row against column: {split_correction(found.D).cyclic_share:.0%} cyclic share"
    about = "Drag the test point, or click anywhere"
    return (
        live.Chart(
            "map", "Who wins where", figures.decision_map(drawn, found.names), 7, height, about
        ),
        live.Chart("correction", share, matrix(found.D, found.names), 4, 330),
    )


def _verdict(row: RowGame, cycles: list[tuple[int, int, int]], names: list[str]) -> str:
    likeliest, top = names[row.scores.argmax()], [names[each] for each in row.top_cycle]
    plain = f" By likelihood alone, {likeliest} wins." if top != [likeliest] else ""
    if not cycles:
        return explained(f"<b>No [cycle] here:</b> {top[0]} beats every other class.{plain}")
    a, b, c = (names[each] for each in cycles[0])
    ring = f"{b} beats {a}, {c} beats {b}, and {a} beats {c}"
    if len(top) == 1:
        return explained(
            f"<b>A [cycle] among the losers:</b> {ring}, but {top[0]} beats all.{plain}"
        )
    return explained(
        f"<b>No [outright winner]:</b> {ring}. The order of play decides within the "
        f"[top cycle] of {', '.join(top) if len(top) <= 8 else f'{len(top)} classes'}.{plain}"
    )


def _commentary(matches: list[Match], names: list[str]) -> list[str]:
    lines = [f"<b>Match {n}:</b> {figures.told(m, names)}." for n, m in enumerate(matches, start=1)]
    lines[-1] += f" <b>{names[matches[-1].winner]} wins.</b>"
    return ["Press play, or step through the matches.", *lines]


def _cost(found: PlaneGame | None) -> str:
    plain, corrected = map(percent, found.errors) if found else "……"
    return (
        "These models are the true classes, so the correction cannot help here. On 12,000 samples "
        f"the error is {plain} without it and {corrected} with it. "
        "<i>The paper's experiments</i>, at the top, has cases where it does help."
    )


def changed(scenario: GameScenario, values: dict[str, Any]) -> GameScenario:
    spots = game(scenario).map.spots if values.pop("next", False) else []
    if spots:
        here = point(scenario)
        values["point"] = spots[(spots.index(here) + 1) % len(spots) if here in spots else 0]
    if values.get("played") == scenario.classes - 1:
        values["played"] = GameScenario().played  # "all", however many classes come later
    if "classes" in values:
        values.setdefault("point", point(scenario))
    return scenario.changed(**values)


def sweeps(scenario: GameScenario) -> dict[str, Sweep]:
    still = scenario.changed(point=point(scenario))
    return {
        "Correction": field_sweep(still, "strength", steps(0, 3, 0.25)),
        "Classes": field_sweep(still, "classes", range(3, 31, 3)),
        "Gate": field_sweep(still, "gate", [0.5, 1, 2, 4, 8, 16, 32], log=True),
    }


def script(scenario: GameScenario) -> str:
    correction = f"strength={scenario.strength}, gate={scenario.gate}"
    return f"""import lrcore
from lrcore import correction
from lrcore.plane_game import PlaneGame

plane = PlaneGame({scenario.classes}, seed={scenario.seed}, {correction})
point = {point(scenario)}
scores = correction.score_matrix(plane.classes, [point])
game = lrcore.play(scores, plane.D, "{scenario.strategy}", plane.order({scenario.order}))
graph = plane.at(point).graph(plane.names)  # a networkx DiGraph; edges point at the winner

print("Cyclic share of D", correction.split_correction(plane.D).cyclic_share)
print("Triangles", game.triangles[0])
print("2^H", game.typical_winners[0])
print("Pr(err), plain", plane.errors[0])
print("Pr(err), corrected", plane.errors[1])
print("Winner", plane.names[game.winners[0]])
"""
