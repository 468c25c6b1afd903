"""My course: the drawer in which a lecturer writes one. Every edit takes effect at once."""

from collections.abc import Collection, Sequence
from itertools import count
from typing import Any

from pages.boards.frame import lens, places
from pages.boards.frame.course_files import LESSONS, read_course, write_course
from pages.boards.frame.courses import NONE, Course, Step, swapped
from pages.boards.frame.mistakes import mistakes
from pages.boards.frame.state import State
from pages.boards.kit import cache
from pages.boards.kit.items import Button, Choice, Download, Item, Note, Opener, Text, Ticks
from pages.boards.kit.links import Scenario
from pages.boards.kit.screen import Board
from pages.boards.kit.text import counted, in_html

_MOST_SHELVED = 10  # browsers store about 5 MB for a site, and a course has up to 0.3
_TEXTS = {
    "title": "Step title",
    "note": "Note (with $maths$)",
    "question": "Question (optional)",
    "answer": "Answer (none: students write one)",
}
_LENS = ("controls", "handles", "layers", "show", "stacked", "hide")
_NOT_SAVED = ("lesson", "moves", "cited", "tool", "under", "upload")


def changed(state: State, action: str, value: Any) -> State:
    """Undo takes back any edit but typing, which its box can undo."""
    if action == "name":
        return _with(state, state.own.steps, value[:120])
    if action in _TEXTS:
        return _rewritten(state, **{action: value})
    return _edited(state, action, value).storing(undo=state.stored.course)


def drawer(state: State) -> list[Item]:
    course, stored = state.own, state.stored
    text = stored.course or write_course(course)
    items: list[Item] = [
        Button("course-add", "Add this view as a step", primary=True, span=0),
        Text("course-name", "Course title", course.title, lines=1, span=0),
        Download("course-save", "Save course", "course.toml", lambda: text, span=0),
        Opener("course-open", "Open a course", ".toml", span=0),
        Button("course-undo", "Undo", disabled=stored.undo is None, span=0),
    ]
    if stored.shelf:
        options = {None: _described(text)} | dict(enumerate(map(_described, stored.shelf)))
        items.append(Choice("course-shelf", "Back to an earlier course", None, options, span=0))
    if course.steps and (found := cache.later(mistakes, text)):
        lines = "".join(f"<li>{in_html(each)}</li>" for each in found)
        items.append(
            Note("mistakes", f'<b role="alert">To mend in this course</b><ul>{lines}</ul>')
        )
    if step := course.find(state.scenario.lesson):
        return items + _form(course, step, state.scenario)
    built_in = Download(
        "course-lessons", "Save the built-in course", LESSONS.name, LESSONS.read_bytes, span=0
    )
    return [*items, built_in]


def _form(course: Course, step: Step, now: Scenario) -> list[Item]:
    board = lens.whole(step, now)
    seen = lens.seen(step, board)
    on = [item.name for item in (*seen.side, *seen.stage)]
    grips = lens.grips(lens.seen(step.changed(handles=None), board).stage)
    before, after = course.neighbours(step)
    return [
        Button(
            "course-update", "Open on this setting", help="The step will open as it is now.", span=0
        ),
        Button("course-earlier", "Move earlier", -1, "course-move", disabled=not before, span=0),
        Button("course-later", "Move later", 1, "course-move", disabled=not after, span=0),
        Button("course-remove", "Remove step", span=0),
        Note("course-break", ""),
        *(
            Text(f"course-{key}", label, getattr(step, key), span=3)
            for key, label in _TEXTS.items()
        ),
        Ticks.of("course-control", "Controls", lens.controls(board.items), on),
        Ticks.of("course-chart", "Charts and notes", lens.pictures(board.items), on),
        Ticks.of("course-handle", "Handles and clicks", grips, lens.grips(seen.stage)),
    ]


def _described(text: str) -> str:
    course = read_course(text)
    return f"{course.title} ({counted(len(course.steps), 'step')})"


def _edited(state: State, action: str, value: Any) -> State:
    stored, now = state.stored, state.scenario
    match action:
        case "open":
            return _opened(state, value)
        case "shelf":
            return _opened(state, dict(enumerate(stored.shelf)).get(value, stored.course))
        case "undo":
            return places.start(state.storing(course=stored.undo or ""), now.lesson)
        case "add":
            return _added(state)
        case "update":
            return places.start(_rewritten(state, settings=_settings(now)), now.lesson)
    step = _own_step(state)
    others = [each for each in state.own.steps if each is not step]
    match action:
        case "move":
            others.insert(max(state.own.steps.index(step) + value, 0), step)
            return _with(state, others)
        case "remove":
            return _with(state, others).showing(places.free(now))
    key, names = _list_of_box(step, lens.whole(step, now), action, value)
    switched = [each for each in names if each != value] if value in names else [*names, value]
    return _rewritten(state, **{key: switched})


def _opened(state: State, text: str) -> State:
    """The course that this one replaces goes on the shelf."""
    steps, stored = read_course(text).steps, state.stored
    replaced = [stored.course] if state.own.steps else []
    shelf = [each for each in dict.fromkeys([*replaced, *stored.shelf]) if each != text]
    state = state.storing(course=text, shelf=tuple(shelf[:_MOST_SHELVED]))
    state = state.showing(state.scenario.changed(tool="course"))
    return places.start(state, steps[0].title if steps else "")


def _added(state: State) -> State:
    """After the step on show, and through the same lens."""
    steps, like = list(state.own.steps), state.step or Step()
    titles = (f"Step {number}" for number in count(len(steps) + 1))
    title = next(each for each in titles if not state.find(each))
    lenses = {key: getattr(like, key) for key in _LENS}
    step = Step(title, page=state.scenario.view, settings=_settings(state.scenario), **lenses)
    steps.insert(steps.index(like) + 1 if like in steps else len(steps), step)
    return places.start(_with(state, steps), title)


def _list_of_box(step: Step, board: Board, kind: str, name: str) -> tuple[str, Collection[str]]:
    """The key of a step whose list a box switches its name in, and that list as it stands.

    Where it can, that is `hide`, so that what only another setting shows is still offered there.
    """
    seen = lens.seen(step, board)
    is_below = name in (item.name for item in board.below)
    is_beside = name in (item.name for item in board.side) and name not in step.show
    if kind == "handle":
        return "handles", lens.grips(board.items) if step.handles is None else step.handles
    if kind == "control" and step.controls is not None:
        return "controls", step.controls
    if kind == "control" and is_below:
        return "controls", lens.controls([*seen.side, *seen.stage])
    if is_below or (step.show and not is_beside):
        return "show", step.show or lens.controls(seen.stage) | lens.pictures(seen.stage)
    return "hide", step.hide


def _settings(now: Scenario) -> dict[str, Any]:
    """Those that differ from the page's own."""
    usual = type(now)().settings()
    given = now.reset(*_NOT_SAVED).settings().items()
    return swapped({name: value for name, value in given if value != usual.get(name)}, None, NONE)


def _own_step(state: State) -> Step:
    if step := state.own.find(state.scenario.lesson):
        return step
    raise ValueError("this step is no longer in your course")


def _rewritten(state: State, **changes: object) -> State:
    """With some keys of the step on show changed."""
    old = _own_step(state)
    new = old.changed(**changes)
    if new.title != old.title and state.find(new.title):
        raise ValueError("another step has that title")
    edited = _with(state, [new if each is old else each for each in state.own.steps])
    return edited.showing(state.scenario.changed(lesson=new.title))


def _with(state: State, steps: Sequence[Step], title: str | None = None) -> State:
    text = write_course(Course(state.own.title if title is None else title, tuple(steps)))
    read_course(text)  # so that a course which cannot be read is never stored
    return state.storing(course=text)
