"""/digits: both papers on handwriting."""

from pages.boards.digits import drawing, pen, results, two
from pages.boards.digits.settings import SECTIONS, Settings, changed
from pages.boards.kit.items import Button, Choice, Note
from pages.boards.kit.screen import Board, Gain, Screen

_BOARDS = {"two": two.board, "draw": drawing.board, "ten": drawing.board, "pen": pen.board}
_CREDIT = (
    "<small>5,000 digits of MNIST, © Yann LeCun and Corinna Cortes, from NIST's data, under "
    '<a href="https://creativecommons.org/licenses/by-sa/3.0/">CC BY-SA 3.0</a>; here in black '
    "and white. The forests learn from 330 of each digit, and are tested on the other 170.</small>"
)
_SYMBOLS = {
    "i, j": "Two digits: i is blue, and j orange.",
    "pixel": "One of 14 × 14 squares, each either inked or blank.",
    "edge": "Two pixels that a digit's model takes together, by their table, and not one by one.",
    "forest": "The edges of one digit's model. They close no loop.",
    "k": "The most edges that each forest may have. At 0 the test is naive Bayes.",
    "Chow-Liu": "One forest a digit, of the edges that describe it best.",
    "Discriminative": "Two forests for each pair of digits, of the edges that tell them apart.",
    "Least-error": "Ours, not the paper's: it adds the edges that most lower the error itself.",
    "held-out": "Kept from the forests while they learn, so that their error on it is fair.",
    "evidence": "A term of the log-ratio ln p̂ᵢ/p̂ⱼ, in nats. It is positive where it speaks for i.",
    "outright winner": "A digit that wins all its nine matches. With none, there is a cycle, and "
    "the digit that wins most of 1,000 knockouts in random orders is read.",
    "D̂": "The first paper's correction: the lead that i needs over j. It is estimated from the "
    "plain test's own answers, with no label, and only for digits that are alike.",
}


def board(now: Settings) -> Board:
    shown = _BOARDS[now.section](now)
    sections = Choice("section", "Section", now.section, SECTIONS, "tabs")
    about = "Hold out other digits, to see how much is luck."
    reseed = Button("reseed", "Another split", help=about)
    return shown._replace(side=[sections, *shown.side, reseed], below=[Note("credit", _CREDIT)])


SCREEN = Screen(
    Settings,
    "Digits",
    "Both papers on handwriting. Each pixel is a variable, and an edge joins two of them.",
    board,
    changed,
    results.readings,
    results.sweeps,
    script=results.script,
    symbols=_SYMBOLS,
    gain=Gain("Pr(err) saved by the second method", results.saved),
)
