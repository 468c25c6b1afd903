"""The screens, free of any host. Each is a folder whose `SCREEN` says what it shows."""

from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from pages.boards.kit.screen import Screen


class Page(NamedTuple):
    """`views` are folders beside this file, each with the name of its tab if there are several."""

    title: str
    views: dict[str, str]


# By path, in the order of the navigation.
PAGES = {
    "": Page("Home", {"welcome": "Three ideas", "home": "What is a likelihood ratio?"}),
    "decisions": Page("Decisions", {"decisions": ""}),
    "correction": Page("Correction", {"correction": ""}),
    "tournaments": Page("Tournaments", {"game": "One game", "experiment": "The experiments"}),
    "forests": Page("Forests", {"forests": ""}),
    "digits": Page("Digits", {"digits": ""}),
    "claims": Page("Claims", {"claims": ""}),
    "your_data": Page("Your data", {"your_data": ""}),
}
PATHS = {view: path for path, page in PAGES.items() for view in page.views}


def screen(view: object) -> "Screen[Any]":
    if not isinstance(view, str) or view not in PATHS:
        raise ValueError(f"the page must be one of {', '.join(PATHS)}")
    return import_module(f"{__name__}.{view}").SCREEN
