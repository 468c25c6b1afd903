"""The frame round a board: its title or its step, the toolbar, and the open tool."""

from collections.abc import Sequence
from importlib import import_module

from pages.boards import PAGES, PATHS, screen
from pages.boards.frame import homework, lens, places
from pages.boards.frame.course_files import lessons
from pages.boards.frame.courses import Step
from pages.boards.frame.state import State
from pages.boards.frame.tools import Tool, comparison, tools
from pages.boards.kit.items import Button, Choice, Item, Note
from pages.boards.kit.text import in_html

Regions = dict[str, Sequence[Item]]
_TOOLBAR = "tools"  # as a tool: a step's toolbar is unfolded, with no drawer open


def framed(state: State) -> tuple[Regions, str]:
    """The items of each region of the page, and the stage's grid."""
    now, step, offered = state.scenario, state.step, tools(state)
    if step:
        whole = lens.whole(step, now)
        board = lens.seen(step, whole)
        side = [
            _card(state, step),
            *homework.task(state, step),
            *board.side,
            *homework.question(step, state.work),
            *_onward(state, step),
        ]
    else:
        whole = board = screen(now.view).board(now)
        side = [*_heading(state), *board.side]
    regions = {
        "side": side,
        "stage": board.stage,
        "drawer": _drawer(state, offered),
        "bar": _bar(state, offered),
        "below": board.below,
        "unseen": lens.unseen(whole, board),
    }
    return regions, board.grid


def _heading(state: State) -> list[Item]:
    now, shown = state.scenario, screen(state.scenario.view)
    items: list[Item] = []
    if now.cited:
        card = import_module("pages.boards.claims").card(now.cited)
        items.append(Note("cited", card, "claim"))
    elif shown.title:
        items.append(Note("title", f"<h1>{shown.title}</h1><p>{shown.question}</p>", "title"))
    views = PAGES[PATHS[now.view]].views
    if len(views) > 1:
        items.append(Choice("view", "View", now.view, views, "tabs"))
    return items


def _card(state: State, step: Step) -> Note:
    course = state.course
    number, total = course.steps.index(step) + 1, len(course.steps)
    place = " · ".join(filter(None, [course.chapter_of(step), f"Step {number} of {total}"]))
    meter = f'<progress max="{total}" value="{number}" aria-label="Place in the course"></progress>'
    heading = f"<small>{in_html(place)}</small>{meter}<h2>{in_html(step.title)}</h2>"
    return Note("lesson-card", heading + lens.prose(step.note), "lesson")


def _onward(state: State, step: Step) -> list[Item]:
    before, after = state.course.neighbours(step)
    reset = "Put this step's setting back."
    return [
        Button("previous", "Previous", before, "lesson", disabled=not before, span=4),
        Button("reset", "Reset", step.title, "lesson", help=reset, span=4),
        Button("next", "Next", after, "lesson", disabled=not after, primary=True, span=4),
    ]


def _into_course(state: State) -> list[Item]:
    """From free play, Next starts at this page's first step.

    From a claim's evidence, the arrows go on from the step that led there.
    """
    steps = state.course_of("").steps
    here = [step for step in steps if step.page == state.scenario.view]
    before, after = "", next((step.title for step in (*here, *steps)), "")
    if state.scenario.cited and (left := places.to_view(state, "claims").step):
        before = left.title
        _, after = state.course_of(before).neighbours(left)
    return [
        Button("previous", "Previous", before, "lesson", disabled=not before, symbol="‹", span=0),
        Button("next", "Next", after, "lesson", disabled=not after, symbol="›", span=0),
    ]


def _menu(state: State) -> Choice:
    options = {"": "Free play"}
    for course, whose in ((state.own, "Mine, "), (lessons(), "")):
        work = state.work_on(course)
        for number, step in enumerate(course.steps, start=1):
            sign = f" {work.sign(step)}" if step.is_handed_in else ""
            chapter = f"{step.chapter.upper()}: " if step.chapter else ""
            options.setdefault(step.title, f"{whose}{number}. {chapter}{step.title}{sign}")
    return Choice("lesson", "Lesson", state.step.title if state.step else "", options, span=0)


def _bar(state: State, offered: dict[str, Tool]) -> list[Item]:
    """In a step the tools are behind one button, all but the student's own work."""
    now, in_step = state.scenario, state.step is not None
    unfolded = in_step and now.tool not in ("", "work")
    closed = _TOOLBAR if unfolded else ""

    def button(name: str) -> Button:
        is_open = name == now.tool
        to = (now.under or closed) if is_open else name
        return Button(f"tool-{name}", offered[name].label, to, "tool", is_open, span=0)

    if not screen(now.view).linked:
        return list(map(button, offered))
    present = Button("present", "Present", help="Or press P. Esc leaves.", span=0)
    if not in_step:
        return [_menu(state), *_into_course(state), *map(button, offered), present]
    switch = Button("tools", "Tools", "" if unfolded else _TOOLBAR, "tool", unfolded, span=0)
    shown = [name for name in offered if unfolded or name == "work"]
    return [_menu(state), switch, *map(button, shown), present]


def _drawer(state: State, offered: dict[str, Tool]) -> list[Item]:
    now = state.scenario
    try:
        tool = offered.get(now.tool)
        items = list(tool.items(tool.subject)) if tool else []
        return items + comparison(now) if now.tool in ("", _TOOLBAR, "pin") else items
    except ValueError as error:
        return [Note("refusal", f"Nothing to show: {in_html(error)}.")]
