"""The tools under a board. Each gives the items of the drawer that it opens."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from pages.boards import screen
from pages.boards.frame import editor, goals, hand_ins, homework, sweeps
from pages.boards.frame.state import State
from pages.boards.kit import typed
from pages.boards.kit.items import Button, Code, Download, Entry, Form, Item, Note, Opener, Table
from pages.boards.kit.links import Scenario
from pages.boards.kit.text import in_html, number


class Tool(NamedTuple):
    label: str
    items: Callable[[], Sequence[Item]]


def tools(state: State) -> dict[str, Tool]:
    """The tools that this screen has, by name."""
    now, shown, step = state.scenario, screen(state.scenario.view), state.step
    has_homework = step and any(map(hand_ins.is_set, state.course_of(step.title).steps))
    is_staged = step and sweeps.CHART in step.show
    common: dict[str, tuple[object, Tool]] = {
        "type": (shown.typed, Tool("Type the classes", partial(_type, now))),
        "pin": (shown.readings, Tool("Pin and compare", partial(_pin, now))),
        "sweep": (shown.sweeps and not is_staged, Tool("Sweep", partial(sweeps.drawer, now))),
        "symbols": (shown.symbols, Tool("Symbols", partial(_symbols, now))),
        "share": (shown.linked, Tool("Share and export", partial(_share, now))),
        "course": (shown.linked, Tool("My course", partial(editor.drawer, state))),
        "work": (has_homework, Tool("My work", partial(homework.drawer, state))),
    }
    own = {label: Tool(label, partial(make, now)) for label, make in shown.tools.items()}
    return own | {name: tool for name, (has, tool) in common.items() if has}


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
