"""What a site shows in place of /your_data: it has no pandas, and takes no upload."""

from pages.boards.kit.items import Note
from pages.boards.kit.links import Scenario
from pages.boards.kit.screen import Board, Screen

_WORDS = (
    "<h1>Your data</h1><p>Your own tables and scores need the full dashboard, which runs on your "
    "own computer. This site reads no table, and takes no upload.</p><p>Install lrcore as its "
    "README says, run <code>lrcore</code>, and open <b>Your data</b> there. The part of any "
    "address here from the “?” on opens the same setting in the dashboard.</p>"
)


class Settings(Scenario, frozen=True):
    view = "your_data"


SCREEN = Screen(Settings, "", "", lambda _: Board([], [Note("away", _WORDS)]), linked=False)
