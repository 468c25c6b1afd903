"""What One game says: its formula, its verdict, its symbols and its script."""

from collections.abc import Sequence

from lrcore.one_row import Match, RowGame
from pages.boards.game.settings import Settings, plane, point
from pages.boards.game.tournament import told
from pages.boards.kit import markup
from pages.boards.kit.markup import Term
from pages.boards.kit.text import explained, number, percents
from pages.boards.kit.theme import CORRECTED, CYCLE, PLAIN

SYMBOLS = {
    "Sᵢⱼ": "The score of class i's match against class j. Class i wins if it is positive.",
    "pᵢ": "The density of the model of class i at the test point.",
    "Dᵢⱼ": "The correction, a handicap for each pair: ½ (D(i‖j) − D(j‖i)), in nats.",
    "cycle": "Classes that beat each other in a ring, as in rock, paper, scissors.",
    "flipped": "A match that the less likely class wins, because of the correction.",
    "outright winner": "A class that beats all the others. It wins any knockout, in any order.",
    "top cycle": "The smallest set of classes that beats every class outside it.",
    "2^H": "The typical number of winners over random orders; H is their entropy in bits.",
    "cyclic share": "The part of ‖D‖² that no bias a class can explain. Only it makes cycles.",
    "gate": "Correct a pair only if its divergence is within this multiple of the usual nearest.",
    "first pass": "The paper's way to D with no labels: each sample counts as its likeliest class.",
    "Pr(err)": "The share of 12,000 samples that go to a wrong class, in the order A, B, C…",
}
CHANCE = 0.005  # a change in the sampled error that other samples might not show


def formulas(game: RowGame, matches: Sequence[Match], names: Sequence[str]) -> list[str]:
    """The score of the latest match played; before any, of the first."""
    written = []
    for match in matches:
        i, j = match.winner, match.loser
        D = round(game.scores[i] - game.scores[j] - match.margin, 2)
        shown = match.margin, round(match.margin, 2) + D, D  # rounded so that they add up
        score, plain, handicap = (number(x, digits=2) for x in shown)
        terms = (
            Term("S_{ij}", score, f"{names[i]} beats {names[j]}"),
            "=",
            Term(r"\ln (p_i/p_j)", plain, "log-ratio", PLAIN.colour),
            "-",
            Term("D_{ij}", handicap, "handicap", CORRECTED.colour),
        )
        written.append(markup.formula(*terms))
    return [written[0], *written]


def commentary(matches: Sequence[Match], names: Sequence[str], winner: int) -> list[str]:
    lines = [f"{told(match, names)}." for match in matches]
    lines[-1] += f" <b>{names[winner]} wins.</b>"
    return ["Press play, or step through the matches.", *lines]


def verdict(now: Settings, game: RowGame, errors: tuple[float, float] | None) -> str:
    """`errors` is None while they are not known."""
    plain, corrected = percents(*errors) if errors else ("…", "…")
    sentence = f"{_at_the_point(game, plane(now.world).names)} {_on_the_whole(now, errors)}"
    return markup.verdict(
        explained(sentence, SYMBOLS),
        (
            "possible winner" + "s" * (len(game.top_cycle) > 1),
            str(len(game.top_cycle)),
            CYCLE.colour,
        ),
        ("plain error", plain, PLAIN.colour),
        ("corrected", corrected, CORRECTED.colour),
    )


def _at_the_point(game: RowGame, names: Sequence[str]) -> str:
    top = [names[each] for each in game.top_cycle]
    if len(top) > 1:
        ring = f"{', '.join(top[:-1])} and {top[-1]}" if len(top) <= 5 else f"{len(top)} classes"
        return f"<b>No [outright winner] here:</b> {ring} form a [cycle], so the order decides."
    likeliest = names[game.scores.argmax()]
    but = "" if top == [likeliest] else f", though {likeliest} is likelier"
    losers = "; only losers form a [cycle]" if game.triangles else ""
    return f"<b>{top[0]} beats all others here</b>{but}{losers}."


def _on_the_whole(now: Settings, errors: tuple[float, float] | None) -> str:
    if not plane(now.world).D.any():
        return "No pair is corrected."
    if now.model == "exact":
        if errors and errors[1] < errors[0]:
            return "With right models, the gain on these samples is chance."
        return "With right models, correcting can only cost."
    gain = errors[0] - errors[1] if errors else 0
    effect = "helps" if gain > CHANCE else "hurts" if gain < -CHANCE else "changes little"
    return f"With these shifted models, correcting by the [first pass] {effect if errors else '…'}."


def script(now: Settings) -> str:
    arguments = f"{now.classes}, seed={now.seed}, strength={now.strength}, gate={now.gate}"
    lines = [
        f"    {each.number}: lrcore.{each.gaussian()!r},\n"
        for each in now.placed
        if each.number < now.classes
    ]
    placed = f"placed = {{\n{''.join(lines)}}}\n" if lines else ""
    arguments += ", placed=placed" * bool(lines) + f", shift={now.shift}" * (now.model != "exact")
    return f"""import lrcore
from lrcore import correction
from lrcore.plane_game import PlaneGame

{placed}plane = PlaneGame({arguments})
point = {point(now)}
scores = correction.score_matrix(plane.models, [point])
game = lrcore.play(scores, plane.D, "{now.strategy}", plane.order({now.order}))
graph = plane.at(point).graph(plane.names)  # a networkx DiGraph; edges point at the winner

print("Cyclic share of D", correction.split_correction(plane.D).cyclic_share)
print("Triangles", game.triangles[0])
print("2^H", game.typical_winners[0])
print("Pr(err), plain", plane.errors[0])
print("Pr(err), corrected", plane.errors[1])
print("Winner", plane.names[game.winners[0]])
"""
