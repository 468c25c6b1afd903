"""The first paper's tables and figures, rerun on real, simulated or uploaded scores."""

from pages.boards.experiment.board import board, simulation
from pages.boards.experiment.results import key_of, result
from pages.boards.experiment.settings import Settings, changed, script
from pages.boards.experiment.words import SYMBOLS
from pages.boards.kit.screen import Reading, Screen
from pages.boards.kit.theme import CORRECTED, PLAIN


def readings(now: Settings) -> list[Reading]:
    key = key_of(now)
    errors = result(key, "run", "Sequential").comparison
    caught = result(key, "facts").rejection()
    return [
        Reading("Pr(err), plain", errors.before.value, PLAIN),
        Reading("Pr(err), corrected", errors.after.value, CORRECTED),
        Reading("Cyclic rows", caught.rejected),
        Reading("Errors caught by cycles", caught.by_cycles),
        Reading("Errors caught by margin", caught.by_margin),
    ]


SCREEN = Screen(
    Settings,
    "The paper's experiments",
    "The correction re-judges each row from the scores alone, with no true label. Does it fix "
    "more answers than it breaks?",
    board,
    changed,
    readings,
    script=script,
    symbols=SYMBOLS,
    tools={"Simulation": simulation},
)
