"""What One game says: its formula, its verdict, its symbols and its script."""

from collections.abc import Sequence

from lrcore.helpers import scripts
from lrcore.one_row import Match, RowGame
from lrcore.plane_game import PlaneGame
from pages.boards.game.settings import BRACKETS, Settings, plane, point
from pages.boards.game.tournament import told
from pages.boards.kit import markup
from pages.boards.kit.markup import Term
from pages.boards.kit.text import explained, number, percent, percents
from pages.boards.kit.theme import CORRECTED, CYCLE, PLAIN

SYMBOLS = {
    "Sᵢⱼ": "The score of class i's match against class j. Class i wins if it is positive.",
    "pᵢ": "The density of the model of class i at the test point.",
    "Dᵢⱼ": "The correction, one for each pair: ½ (D(i‖j) − D(j‖i)), in nats.",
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
        score, plain, correction = (number(x, digits=2) for x in shown)
        html = markup.formula(
            Term("S_{ij}", score, f"{names[i]} beats {names[j]}"),
            "=",
            Term(r"\ln (p_i/p_j)", plain, "log-ratio", PLAIN.colour),
            "-",
            Term("D_{ij}", correction, "correction", CORRECTED.colour),
        )
        written.append(html)
    return [written[0], *written]


def commentary(matches: Sequence[Match], names: Sequence[str], winner: int) -> list[str]:
    lines = [f"{told(match, names)}." for match in matches]
    lines[-1] += f" <b>{names[winner]} wins.</b>"
    return ["Press play, or step through the matches.", *lines]


def verdict(now: Settings, game: RowGame, winner: int, is_counted: bool = True) -> str:
    """A drag among many classes cannot wait for the samples to be counted."""
    sentence, plain, corrected = _at_the_point(now, game, winner), "…", "…"
    if is_counted:
        whole = plane(now.world)
        plain, corrected = percents(*whole.errors)
        sentence += f" Cycles decide {percent(whole.undecided, 1)} of the samples. "
        sentence += _on_the_whole(whole, now.model)
    return markup.verdict(
        explained(sentence, SYMBOLS),
        ("in the top cycle", str(len(game.top_cycle)), CYCLE.colour),
        ("plain error", plain, PLAIN.colour),
        ("corrected", corrected, CORRECTED.colour),
    )


def _at_the_point(now: Settings, game: RowGame, winner: int) -> str:
    names = plane(now.world).names
    *others, last = top = [names[each] for each in game.top_cycle]
    if others:
        ring = f"{', '.join(others)} and {last}" if len(top) <= 5 else f"{len(top)} classes"
        said = f"<b>No [outright winner] here:</b> {ring} form a [cycle]"
        ending = f", and in this order {names[winner]} wins."
    else:
        likeliest = names[game.scores.argmax()]
        but = "" if last == likeliest else f", though {likeliest} is likelier"
        said = f"<b>{last} beats all others here</b>{but}"
        ending = "; only losers form a [cycle]." if game.triangles else "."
    if names[winner] not in top:
        ending = f". Yet {names[winner]} wins, as {BRACKETS[now.strategy]} sets classes aside."
    return said + ending


def _on_the_whole(whole: PlaneGame, model: str) -> str:
    gain = whole.errors[0] - whole.errors[1]
    if not whole.D.any():
        return "No pair is corrected."
    if model == "exact":
        effect = "the gain on these samples is chance" if gain > 0 else "correcting can only cost"
        return f"With right models, {effect}."
    effect = "changes little" if abs(gain) <= CHANCE else "helps" if gain > 0 else "hurts"
    return f"With these shifted models, correcting by the [first pass] {effect}."


def script(now: Settings) -> str:
    options = now.options | {"placed": scripts.Variable("placed")}
    return scripts.script(
        "placed = {",
        *(
            f"    {number}: {scripts.call('lrcore.Gaussian', each.mean, each.cov)},"
            for number, each in now.options["placed"].items()
        ),
        "}",
        f"plane = {scripts.call('plane_game.PlaneGame', now.classes, **options)}",
        f"""point = {point(now)}
scores = correction.score_matrix(plane.models, [point])
game = lrcore.play(scores, plane.D, "{now.strategy}", plane.order({now.order}))
graph = plane.at(point).graph(plane.names)  # a networkx DiGraph; edges point at the winner

print("Cyclic share of D", correction.split_correction(plane.D).cyclic_share)
print("Share with no outright winner", plane.undecided)
print("Triangles", game.triangles[0])
print("2^H", game.typical_winners[0])
print("Pr(err), plain", plane.errors[0])
print("Pr(err), corrected", plane.errors[1])
print("Winner", plane.names[game.winners[0]])""",
    )
