"""The tools under a board. Each gives the items of the drawer that it opens."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pages.boards import screen
from pages.boards.frame import steps
from pages.boards.frame.events import State
from pages.boards.kit import cache, typed
from pages.boards.kit.figures import axis, figure, line, rounded
from pages.boards.kit.items import (
    Button,
    Chart,
    Choice,
    Code,
    Download,
    Entry,
    Form,
    Item,
    Note,
    Opener,
    Table,
)
from pages.boards.kit.links import Scenario
from pages.boards.kit.text import counted, in_html, number

Tool = tuple[str, Callable[[], Sequence[Item]]]  # its label, and its items


def tools(state: State) -> dict[str, Tool]:
    """The tools that this screen has, by name."""
    now, shown = state.scenario, screen(state.scenario.view)
    common: dict[str, tuple[object, str, Callable[[], Sequence[Item]]]] = {
        "type": (shown.typed, "Type the classes", lambda: _type(now)),
        "pin": (shown.readings, "Pin and compare", lambda: _pin(now)),
        "sweep": (shown.sweeps, "Sweep", lambda: _sweep(now)),
        "symbols": (shown.symbols, "Symbols", lambda: _symbols(now)),
        "share": (shown.linked, "Share and export", lambda: _share(now)),
        "course": (shown.linked, "My course", lambda: _course(state)),
    }
    own = {label: (label, lambda make=make: make(now)) for label, make in shown.tools.items()}
    return own | {name: (label, make) for name, (has, label, make) in common.items() if has}


def comparison(now: Scenario) -> list[Item]:
    """The pinned setting A, the current setting B, and their difference."""
    readings = screen(now.view).readings
    if not (readings and now.pinned):
        return []
    columns = {"Setting": ["A, pinned", "B, now", "B − A"]}
    pinned = {reading.name: reading for reading in readings(now.pinned)}
    for b in readings(now):
        if a := pinned.get(b.name):
            gap = b.value - a.value
            points = f"{100 * gap:+.2f} points".replace("-", "−")
            columns[b.name] = [str(a), str(b), points if b.error else number(gap, sign=True)]
    return [Table("comparison", "A against B", columns)]


def _type(now: Any) -> list[Item]:
    classes = screen(now.view).typed
    about = "Spaces or commas between numbers, one row a line. Spreadsheet cells paste too."
    return [Form("typed", "Use these classes", typed.boxes(classes and classes(now)), help=about)]


def _pin(now: Scenario) -> list[Item]:
    return [
        Button("pin", "Pin as A", span=0),
        Button("back", "Go back to A", disabled=not now.pinned, span=0),
        Button("unpin", "Unpin", False, "pin", disabled=not now.pinned, span=0),
        Note("pin-help", "Pin this setting, then change anything: B is shown against it.", span=0),
    ]


def _sweep(now: Scenario) -> list[Item]:
    sweeps = screen(now.view).sweeps
    names = list(sweeps(now)) if sweeps else []
    if not names:
        raise ValueError("this setting has nothing to sweep")
    chosen = now.sweep if now.sweep in names else names[0]
    choice = Choice("sweep", "Parameter to sweep", chosen, {name: name for name in names}, span=3)
    chart = cache.later(_swept, now.without(), chosen)
    waiting = Chart("swept", "Sweeping…", figure([], *[axis(ends=(0, 1), visible=False)] * 2), dict)
    return [choice, chart or replace(waiting, span=9, height=170)]


@cache.remembered
def _swept(now: Scenario, name: str) -> Chart:
    shown, report = screen(now.view), cache.progress()
    assert shown.sweeps and shown.readings
    values, apply, _, log = shown.sweeps(now)[name]
    rows = []
    for value in values:
        rows.append([each for each in shown.readings(apply(value)) if each.error])
        if report:
            report(len(rows) / len(values))
    curves = {series[0]: [each.value for each in series] for series in zip(*rows, strict=True)}
    traces = [line(values, y, of.error, of.name) for of, y in curves.items() if of.error]
    drawn = figure(
        traces,
        axis(name, (min(values), max(values)), log=log),
        axis("Pr(err)", (0, rounded(0, np.max([*curves.values()]))[1]), percent=True),
    )
    data = {name: values} | {of.name: y for of, y in curves.items()}
    about = "Everything else stays as it is now."
    return Chart("swept", "Errors over the sweep", drawn, lambda: data, about, 170, span=9)


def _symbols(now: Scenario) -> list[Item]:
    meanings = screen(now.view).symbols.items()
    lines = "".join(f"<li><b>{in_html(term)}</b>: {in_html(text)}</li>" for term, text in meanings)
    return [Note("symbols", f'<ul class="lr-glossary">{lines}</ul>')]


def _share(now: Scenario) -> list[Item]:
    shown = screen(now.view)
    files = [replace(file, span=0) for file in shown.files(now)] if shown.files else []
    about = "It holds this exact setting, and never an upload. Each chart's ⋯ menu exports it."
    items = [
        Download("save", "Save scenario", f"{now.view}.json", now.to_json, span=0),
        Opener("open", "Open a scenario", ".json", span=0),
        *files,
        Entry("seed", "Seed", str(now.seed), help="The same seed gives the same draws.", span=0),
        Note("share-break", ""),
        Code("address", "Copy link", help=about, span=6),
    ]
    if shown.script:
        about = "This script prints the numbers on screen."
        items.append(Code("script", "Copy as Python", shown.script(now), help=about, span=6))
    return items


def _course(state: State) -> list[Item]:
    course, now = state.own, state.scenario
    step = course.find(now.lesson)
    place = course.steps.index(step) if step else None
    boxes = steps.boxes(now, step, state.step(now.lesson))
    about = f"{counted(len(course.steps), 'step')}, kept in this browser and listed under Lesson."
    items: list[Item] = [
        Entry("course-title", "Course title", course.title, span=0),
        Download("course-save", "Save course", "course.toml", course.to_toml, span=0),
        Opener("course-open", "Open a course", ".toml", span=0),
        Button("course-undo", "Undo", disabled=state.undo is None, span=0),
    ]
    if step is None:
        return [*items, Form("course-add", "Add this view to my course", boxes, help=about)]
    last = len(course.steps) - 1
    return [
        *items,
        Button("course-earlier", "Move earlier", -1, "course-move", disabled=place == 0, span=0),
        Button("course-later", "Move later", 1, "course-move", disabled=place == last, span=0),
        Button("course-remove", "Remove step", span=0),
        Button("course-new", "New step", "", "lesson", primary=True, span=0),
        Form("course-update", "Update this step to this view", boxes, step.title, help=about),
    ]
