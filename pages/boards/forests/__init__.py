"""/forests: which dependences are worth modelling, edge by edge."""

from pages.boards.forests import results
from pages.boards.forests.board import board
from pages.boards.forests.changes import changed
from pages.boards.forests.settings import Settings
from pages.boards.forests.words import SYMBOLS
from pages.boards.kit.screen import Gain, Screen

SCREEN = Screen(
    Settings,
    "Forests",
    "Nodes are variables, and edges the dependences that a model keeps. With only k edges a "
    "class, which ones best tell two classes apart?",
    board,
    changed,
    results.readings,
    results.sweeps,
    lambda now: now.study.classes() if now.study.is_gaussian else None,
    results.script,
    results.files,
    SYMBOLS,
    gain=Gain("Error saved by the second graph", results.saved),
)
