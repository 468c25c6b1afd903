"""/correction: when the KL correction helps two Gaussian classes, and when it hurts."""

from pages.boards.correction import results
from pages.boards.correction.board import board
from pages.boards.correction.changes import changed
from pages.boards.correction.settings import Settings
from pages.boards.correction.study import classes
from pages.boards.correction.words import SYMBOLS
from pages.boards.kit import exports
from pages.boards.kit.screen import Screen

SCREEN = Screen(
    Settings,
    "The KL correction",
    "Wrong models can favour one class. The correction is a handicap on the class that wins by "
    "wider margins. Does it lower the error?",
    board,
    changed,
    results.readings,
    results.sweeps,
    lambda now: None if now.uses_upload else classes(now),
    results.script,
    lambda now: [exports.samples(classes(now), "ij", now.seed)],
    SYMBOLS,
)
