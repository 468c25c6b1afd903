"""The frame round a board: its title, the step of a course, the toolbar and the open tool."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pages.boards import PAGES, PATHS, screen
from pages.boards.frame.courses import Course, Step, lessons
from pages.boards.frame.events import State
from pages.boards.frame.tools import comparison, tools
from pages.boards.kit.items import Button, Choice, Control, Handles, Item, Note, Slider
from pages.boards.kit.markup import markdown
from pages.boards.kit.screen import Board
from pages.boards.kit.text import in_html


def framed(state: State) -> tuple[dict[str, Sequence[Item]], str]:
    """The items of each region of the page, and the stage's grid."""
    now, shown = state.scenario, screen(state.scenario.view)
    board, offered = shown.board(now), tools(state)
    step = state.step(now.lesson)
    step = step if step and step.page == now.view else None
    left_out = [item for item in (*board.side, *board.stage) if step and not _wanted(step, item)]
    board = _without(board, left_out) if left_out else board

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
        drawer = list(offered[now.tool][1]()) if now.tool in offered else []
        drawer += comparison(now) if now.tool in ("", "pin") else []
    except ValueError as error:
        drawer = [Note("refusal", f"Nothing to show: {in_html(error)}.")]
    regions = {
        "side": side * bool(shown.title) + list(board.side),
        "stage": board.stage,
        "drawer": drawer,
        "bar": bar,
        "below": board.below,
        "unseen": [item for item in left_out if isinstance(item, Slider)],  # they pick frames
    }
    return regions, board.grid


def _wanted(step: Step, item: Item) -> bool:
    if isinstance(item, Control) and step.controls is not None:
        return item.name in step.controls
    return (item.chart if isinstance(item, Handles) else item.name) not in step.hide


def _without(board: Board, left_out: Sequence[Item]) -> Board:
    """What is left takes the room: a control its whole row, and charts the emptied tracks."""
    side = [replace(item, span=12) for item in board.side if item not in left_out]
    stage = [item for item in board.stage if item not in left_out]
    if not (board.grid and stage):
        return board._replace(side=side, stage=stage)
    rows, _, across = board.grid.partition("/")
    areas, heights = zip(*re.findall(r'"([^"]*)"\s*([^"]*)', rows), strict=True)
    cells = np.array([row.split() for row in areas])
    cells[~np.isin(cells, [item.name for item in stage])] = "."
    cells, heights = _needed(cells, heights)
    cells, widths = _needed(cells.T, re.findall(r"\w+\(.*?\)|\S+", across))
    lines = (f'"{" ".join(row)}" {size}' for row, size in zip(cells.T, heights, strict=True))
    return board._replace(side=side, stage=stage, grid=f"{' '.join(lines)} / {' '.join(widths)}")


def _needed(cells: np.ndarray, sizes: Sequence[str]) -> tuple[np.ndarray, tuple[str, ...]]:
    """Without each row that has a hole and only what another has too, which gains its size."""
    kept = {row: size.strip() for row, size in enumerate(sizes)}
    for row in reversed(range(len(cells))):
        rest = set(cells[row]) - {"."}
        heirs = [each for each in kept if each != row and rest <= set(cells[each])]
        if "." in cells[row] and heirs:
            size = kept.pop(row)
            if rest and size.endswith("fr"):
                own = kept[heirs[0]]
                kept[heirs[0]] = (
                    f"{float(size[:-2]) + (float(own[:-2]) if own[-2:] == 'fr' else 0):g}fr"
                )
    return cells[list(kept)], tuple(kept.values())


def _card(step: Step, course: Course) -> Note:
    place = f"Step {course.steps.index(step) + 1} of {len(course.steps)}"
    html = f"<small>{place}</small><h2>{in_html(step.title)}</h2>{markdown(step.note)}"
    if step.question:
        answer = f"<details><summary>Answer</summary>{markdown(step.answer)}</details>"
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
