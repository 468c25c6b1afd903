"""The items of One game, in screen order."""

from lrcore.correction import split_correction
from lrcore.tournament.strategies import STRATEGIES
from pages.boards.game import tournament, words
from pages.boards.game.picture import picture
from pages.boards.game.settings import BRACKETS, Settings, plane, point
from pages.boards.kit import cache
from pages.boards.kit.figures import matrix
from pages.boards.kit.items import Button, Chart, Choice, Item, Note, Slider
from pages.boards.kit.match_graph import ARROWS, match_graph
from pages.boards.kit.screen import Board, slider

MODELS = {"exact": "Right models", "shifted": "Wrong models"}
GRID = '"map graph" 1.35fr "map bracket" 1fr "map played" auto "map match" 2.8rem / 1.45fr 1fr'


def board(now: Settings) -> Board:
    game = plane(now.world)
    names = game.names
    row = game.at(point(now))
    order = game.order(now.order)
    matches, winner = row.played(now.strategy, order), row.winner(now.strategy, order)
    rough = cache.moving() not in ("", "point", "order", "played")
    how = STRATEGIES[now.strategy]
    orders = sorted({*range(51), now.order})
    side = [
        Note("formula", words.formulas(row, matches, names), "formula", "played"),
        slider(now, "classes", "Classes", span=6),
        slider(now, "strength", "Correction", 0.05, span=6, help="Times D. The paper's is 1."),
        Choice("model", "Models", now.model, MODELS, "tabs"),
        Choice("strategy", "Bracket", now.strategy, BRACKETS, help=how.summary),
        Slider("order", "Order of play", now.order, orders, span=7, help="0 is A, B, C…"),
        Button("next-cycle", "Next cycle", span=5, help="Moves the test point to a cycle."),
        Note("verdict", words.verdict(now, row, winner, not (rough and now.many)), "verdict"),
    ]

    frames = range(len(matches) + 1)
    played = min(now.played, len(matches))
    stage = [
        *picture(now, rough),
        Chart("graph", "The matches at the point", *match_graph(names, row, winner), ARROWS),
        tournament.bracket(how.title, matches, order.tolist(), names, winner),
        Slider("played", "Matches played", played, frames, play=True, steppers=True),
        Note("match", words.commentary(matches, names, winner), scrub="played"),
    ]

    winners = tournament.winners(row.histogram(), names)
    return Board(side, stage, GRID, [winners, _correction(now.world), *_rarer(now)])


@cache.remembered
def _correction(world: Settings) -> Chart:
    game = plane(world)
    source = "In closed form" if world.model == "exact" else "From the first pass"
    about = f"{source}. Its cyclic share is {split_correction(game.D).cyclic_share:.0%}."
    data = {"class": game.names} | dict(zip(game.names, game.D.T, strict=True))
    drawn = matrix(game.D, game.names, 1.5 * abs(game.D).max())
    return Chart("correction", "The corrections D, row against column", drawn, data, about, span=6)


def _rarer(now: Settings) -> list[Item]:
    gates = sorted({0.5, 1.0, 2.0, 4.0, 8.0, now.gate or 1.0})
    titles = {None: "Every pair"} | {gate: f"{gate:g}× the usual nearest" for gate in gates}
    return [
        Choice("gate", "Gate: which pairs are corrected", now.gate, titles, span=4),
        Button("reseed", "Draw new classes", span=0),
        Button("pinwheel", "Back to the opening classes", span=0),
    ]
