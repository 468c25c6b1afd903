"""/correction: when the KL correction helps two classes, and when it hurts."""

from pages.boards.correction import results, study
from pages.boards.correction.board import board
from pages.boards.correction.changes import changed
from pages.boards.correction.settings import Settings
from pages.boards.correction.words import SYMBOLS
from pages.boards.kit import exports
from pages.boards.kit.screen import Gain, Screen

SCREEN = Screen(
    Settings,
    "The KL correction",
    "Wrong models can favour one class. The correction takes points off the class that wins by "
    "wider margins. Does it lower the error?",
    board,
    changed,
    results.readings,
    results.sweeps,
    typed=lambda now: None if now.uses_upload else study.classes(now),
    script=results.script,
    files=lambda now: [exports.samples(study.truth(now), "ij", now.seed)],
    symbols=SYMBOLS,
    gain=Gain("Error saved by the correction", study.saved),
)
