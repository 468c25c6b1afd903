"""The tools under a board. Each gives the items of the drawer that it opens."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from pages.boards import screen
from pages.boards.frame import editor, goals, homework, sweeps
from pages.boards.frame.state import State
from pages.boards.kit import typed
from pages.boards.kit.items import Button, Code, Download, Entry, Form, Item, Note, Opener, Table
from pages.boards.kit.links import Scenario
from pages.boards.kit.text import in_html, number


class Tool(NamedTuple):
    label: str
    items: Callable[[Any], Sequence[Item]]
    subject: State | Scenario  # what `items` is called with


def tools(state: State) -> dict[str, Tool]:
    """The tools that this screen has, by name."""
    now, step = state.scenario, state.step
    shown = screen(now.view)
    found = {label: Tool(label, items, now) for label, items in shown.tools.items()}
    if shown.typed:
        found["type"] = Tool("Type the classes", _type, now)
    if shown.readings:
        found["pin"] = Tool("Pin and compare", _pin, now)
    if shown.sweeps and not (step and sweeps.CHART in step.show):
        found["sweep"] = Tool("Sweep", sweeps.drawer, now)
    if shown.symbols:
        found["symbols"] = Tool("Symbols", _symbols, now)
    if shown.linked:
        found["share"] = Tool("Share and export", _share, now)
        found["course"] = Tool("My course", editor.drawer, state)
    if step and any(each.is_handed_in for each in state.course.steps):
        found["work"] = Tool("My work", homework.drawer, state)
    return found


def comparison(now: Scenario) -> list[Item]:
    """The pinned setting A, the current setting B, and their difference."""
    if not now.pinned:
        return []
    shown: dict[str, list[str]] = {"Setting": ["A, pinned", "B, now", "B − A"]}
    exact: dict[str, list[object]] = {"Setting": ["A", "B", "B - A"]}
    pinned = goals.readings(now.pinned)
    for name, b in goals.readings(now).items():
        if a := pinned.get(name):
            gap = b.value - a.value
            points = f"{100 * gap:+.2f} points".replace("-", "−")
            shown[name] = [str(a), str(b), points if b.error else number(gap, sign=True)]
            exact[name] = [a.value, b.value, gap]
    return [Table("comparison", "A against B", shown, data=lambda: exact)]


def _type(now: Scenario) -> list[Item]:
    classes = screen(now.view).typed
    about = "Spaces or commas between numbers, one row a line. Spreadsheet cells paste too."
    boxes = typed.boxes(classes(now) if classes else None)
    return [Form("typed", "Use these classes", boxes, help=about)]


def _pin(now: Scenario) -> list[Item]:
    return [
        Button("pin", "Pin as A", span=0),
        Button("back", "Go back to A", disabled=not now.pinned, span=0),
        Button("unpin", "Unpin", False, "pin", disabled=not now.pinned, span=0),
        Note("pin-help", "Pin this setting, then change anything: B is shown against it.", span=0),
    ]


def _symbols(now: Scenario) -> list[Item]:
    meanings = screen(now.view).symbols.items()
    lines = "".join(f"<li><b>{in_html(term)}</b>: {in_html(text)}</li>" for term, text in meanings)
    return [Note("symbols", f'<ul class="lr-glossary">{lines}</ul>')]


def _share(now: Scenario) -> list[Item]:
    """What is shared is what was on show before this drawer covered it."""
    shown = screen(now.view)
    shared = now.changed(tool="" if now.under in ("course", "work") else now.under, under="")
    files = [replace(file, span=0) for file in shown.files(now)] if shown.files else []
    about = "It holds this exact setting, and never an upload. Each chart's ⋯ menu exports it."
    items = [
        Download("save", "Save scenario", f"{now.view}.json", shared.to_json, span=0),
        Opener("open", "Open a scenario", ".json", span=0),
        *files,
        Entry("seed", "Seed", str(now.seed), help="The same seed gives the same draws.", span=0),
        Note("share-break", ""),
        Code("address", "Copy link", shared.to_link(), is_link=True, help=about, span=6),
    ]
    if shown.script:
        about = "This script prints the numbers on screen."
        items.append(Code("script", "Copy as Python", shown.script(now), help=about, span=6))
    return items
