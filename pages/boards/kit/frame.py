"""The frame round a board: its title, the step of a course, the toolbar and the open tool."""

from collections.abc import Sequence

from pages.boards import PAGES, PATHS, screen
from pages.boards.kit.courses import Course, Step, lessons
from pages.boards.kit.events import State
from pages.boards.kit.items import Button, Choice, Control, Item, Note
from pages.boards.kit.markup import markdown
from pages.boards.kit.text import in_html
from pages.boards.kit.tools import comparison, tools


def framed(state: State) -> tuple[dict[str, Sequence[Item]], str]:
    """The items of each region of the page, and the stage's grid."""
    now, shown = state.scenario, screen(state.scenario.view)
    board, offered = shown.board(now), tools(state)
    step = state.step(now.lesson)
    step = step if step and step.page == now.view else None

    def chosen(items: Sequence[Item]) -> list[Item]:
        if step is None or step.controls is None:
            return list(items)
        return [x for x in items if not isinstance(x, Control) or x.name in step.controls]

    question = "" if step else f"<p>{shown.question}</p>"
    side: list[Item] = [Note("title", f"<h1>{shown.title}</h1>{question}", "title")]
    views = PAGES[PATHS[now.view]].views
    if step:
        side.append(_card(step, state.course_of(step.title)))
    elif len(views) > 1:
        side.append(Choice("view", "View", now.view, views, "tabs"))
    bar = _lesson_controls(state, step) if shown.linked else []
    for name, (label, _) in offered.items():
        opened = name == now.tool
        bar.append(Button(f"tool-{name}", label, "" if opened else name, "tool", opened, span=0))
    if shown.linked:
        bar.append(Button("present", "Present", help="Or press P. Esc leaves.", span=0))
    try:
        drawer = [*(offered[now.tool][1]() if now.tool in offered else []), *comparison(now)]
    except ValueError as error:
        drawer = [Note("refusal", f"Nothing to show: {in_html(error)}.")]
    regions = {
        "side": side * bool(shown.title) + chosen(board.side),
        "stage": chosen(board.stage),
        "drawer": drawer,
        "bar": bar,
        "below": board.below,
    }
    return regions, board.grid


def _card(step: Step, course: Course) -> Note:
    place = f"Step {course.steps.index(step) + 1} of {len(course.steps)}"
    html = f"<small>{place}</small><h2>{in_html(step.title)}</h2>{markdown(step.note)}"
    if step.question:
        answer = f"<details><summary>Show the answer</summary>{markdown(step.answer)}</details>"
        html += f'<div class="lr-question">{markdown(step.question)}</div>{answer}'
    return Note("lesson-card", html, "lesson")


def _lesson_controls(state: State, step: Step | None) -> list[Item]:
    """From free play, Next starts at this page's first step."""
    options = {"": "Free play"}
    for course, mark in ((state.own, "Mine, "), (lessons(), "")):
        for number, each in enumerate(course.steps, start=1):
            options.setdefault(each.title, f"{mark}{number}. {each.title}")
    steps = state.course_of(step.title if step else "").steps
    if step:
        place = steps.index(step)
        before, after = steps[:place][-1:], steps[place + 1 :]
    else:
        before, after = (), (*(x for x in steps if x.page == state.scenario.view), *steps)

    def button(name: str, label: str, symbol: str, to: Sequence[Step]) -> Button:
        title = to[0].title if to else ""
        return Button(name, label, title, "lesson", disabled=not to, symbol=symbol, span=0)

    return [
        Choice("lesson", "Lesson", step.title if step else "", options, span=0),
        button("previous", "Previous lesson", "‹", before),
        button("next", "Next lesson", "›", after),
    ]
