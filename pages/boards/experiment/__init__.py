"""The first paper's tables and figures, rerun on real, simulated or uploaded scores."""

from pages.boards.experiment.board import board, simulation
from pages.boards.experiment.settings import Settings, changed, script
from pages.boards.experiment.words import SYMBOLS
from pages.boards.kit.screen import Screen

SCREEN = Screen(
    Settings,
    "The paper's experiments",
    "The correction re-judges each recording from the scores alone, with no true label. Does it "
    "fix more answers than it breaks?",
    board,
    changed,
    script=script,
    symbols=SYMBOLS,
    tools={"Simulation": simulation},
)
