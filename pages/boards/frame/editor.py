"""My course: the drawer in which a lecturer writes one. Every edit takes effect at once."""

from itertools import count
from typing import Any

from pages.boards.frame import lens, places
from pages.boards.frame.course_files import LESSONS, lessons, read_course, write_course
from pages.boards.frame.courses import NONE, Course, Step, swapped
from pages.boards.frame.mistakes import mistakes
from pages.boards.frame.state import State
from pages.boards.kit import cache
from pages.boards.kit.items import (
    Button,
    Choice,
    Control,
    Download,
    Handles,
    Item,
    Note,
    Opener,
    Text,
    Ticks,
)
from pages.boards.kit.links import Scenario
from pages.boards.kit.text import counted, in_html

_MOST_SHELVED = 10  # browsers store about 5 MB for a site, and a course has up to 0.3
_TEXTS = {
    "title": "Step title",
    "note": "Note (with $maths$)",
    "question": "Question (optional)",
    "answer": "Its answer (none: students write their own)",
}
_NOT_SAVED = ("lesson", "moves", "cited", "tool", "under", "upload")


def changed(state: State, action: str, value: Any) -> State:
    stored = state.stored
    match action:
        case "open":
            return _opened(state, value)
        case "shelf":
            return (
                _opened(state, stored.shelf[value]) if value in range(len(stored.shelf)) else state
            )
        case "undo":
            back = state.storing(course=stored.undo or "", undo=stored.course)
            return places.start(back, state.scenario.lesson)
        case "name":
            return _with(state, Course(value[:120], state.own.steps))
        case "add":
            return _added(state).storing(undo=stored.course)
    step = state.own.find(state.scenario.lesson)
    if step is None:
        raise ValueError("this step is no longer in your course")
    if action in _TEXTS:
        return _replaced(state, step, step.changed(**{action: value}))
    return _edited(state, step, action, value).storing(undo=stored.course)


def drawer(state: State) -> list[Item]:
    course, stored = state.own, state.stored
    items: list[Item] = [
        Button("course-add", "Add this view as a step", primary=True, span=0),
        Text("course-name", "Course title", course.title, lines=1, span=0),
        Download("course-save", "Save course", "course.toml", lambda: _saved(state), span=0),
        Opener("course-open", "Open a course", ".toml", span=0),
        Button("course-undo", "Undo", disabled=stored.undo is None, span=0),
    ]
    if stored.shelf:
        shelved = {n: _described(read_course(text)) for n, text in enumerate(stored.shelf)}
        options = {None: _described(course)} | shelved
        items.append(Choice("course-shelf", "Back to an earlier course", None, options, span=0))
    if found := cache.later(mistakes, stored.course) if stored.course else []:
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
    beside, staged, _, _ = lens.seen(step, board)
    shown = [*beside, *staged]
    on = {item.name for item in shown}
    controls = {x.name: x.label for x in lens.items_of(board) if isinstance(x, Control)}
    pictures = (x for x in lens.items_of(board) if not isinstance(x, Control | Handles))
    charts = {x.name: getattr(x, "title", x.name) for x in pictures}
    grips = lens.grips(lens.seen(step.changed(handles=None), board).stage)
    is_first = step is course.steps[0]
    is_last = step is course.steps[-1]
    return [
        Button(
            "course-update", "Open on this setting", help="The step will open as it is now.", span=0
        ),
        Button("course-earlier", "Move earlier", -1, "course-move", disabled=is_first, span=0),
        Button("course-later", "Move later", 1, "course-move", disabled=is_last, span=0),
        Button("course-remove", "Remove step", span=0),
        Note("course-break", ""),
        *(
            Text(f"course-{key}", label, getattr(step, key), span=3)
            for key, label in _TEXTS.items()
        ),
        Ticks.of("course-control", "Controls", controls, on),
        Ticks.of("course-chart", "Charts and notes", charts, on),
        Ticks.of(
            "course-handle",
            "Handles and clicks",
            grips,
            lens.grips(shown),
        ),
    ]


def _saved(state: State) -> str:
    return state.stored.course or write_course(Course())


def _described(course: Course) -> str:
    return f"{course.title} ({counted(len(course.steps), 'step')})"


def _opened(state: State, text: str) -> State:
    """The course that this one replaces goes on the shelf."""
    steps, stored = read_course(text).steps, state.stored
    replaced = [stored.course] if state.own.steps else []
    shelf = [each for each in dict.fromkeys([*replaced, *stored.shelf]) if each != text]
    state = state.storing(course=text, undo=stored.course, shelf=tuple(shelf[:_MOST_SHELVED]))
    state = state.showing(state.scenario.changed(tool="course"))
    return places.start(state, steps[0].title if steps else "")


def _added(state: State) -> State:
    """After the step on show, and through the same lens."""
    course, like = state.own, state.step or Step()
    titles = (f"Step {number}" for number in count(len(course.steps) + 1))
    title = next(each for each in titles if not course.find(each))
    lenses = {key: getattr(like, key) for key in ("controls", "handles", "layers", "show", "hide")}
    step = Step(title, page=state.scenario.view, settings=_settings(state.scenario), **lenses)
    steps = list(course.steps)
    steps.insert(steps.index(like) + 1 if like in steps else len(steps), step)
    return places.start(_with(state, Course(course.title, tuple(steps))), title)


def _edited(state: State, step: Step, action: str, value: Any) -> State:
    course, now = state.own, state.scenario
    others = [each for each in course.steps if each is not step]
    match action:
        case "update":
            updated = _replaced(state, step, step.changed(settings=_settings(now)))
            return places.start(updated, step.title)
        case "move":
            others.insert(max(course.steps.index(step) + int(value), 0), step)
            return _with(state, Course(course.title, tuple(others)))
        case "remove":
            return _with(state, Course(course.title, tuple(others))).showing(places.free(now))
    return _replaced(state, step, _ticked(step, now, action, value))


def _ticked(step: Step, now: Scenario, kind: str, name: str) -> Step:
    """With one box switched. A name that this setting does not show is left as it is."""
    board = lens.whole(step, now)
    is_below = name in (item.name for item in board.below)
    is_beside = name in (item.name for item in board.side) and name not in step.show
    if kind == "handle":
        usual = lens.grips(lens.items_of(board))
        key, names = "handles", tuple(usual) if step.handles is None else step.handles
    elif kind == "control" and (is_below or step.controls is not None):
        offered = (x.name for x in (*board.side, *board.stage) if isinstance(x, Control))
        unhidden = tuple(each for each in offered if each not in step.hide)
        key, names = "controls", unhidden if step.controls is None else step.controls
    elif is_below or (step.show and not is_beside):
        staged = (x.name for x in lens.seen(step, board).stage if not isinstance(x, Handles))
        key, names = "show", step.show or tuple(staged)
    else:
        key, names = "hide", step.hide
    switched = [each for each in names if each != name] if name in names else [*names, name]
    return step.changed(**{key: switched})


def _settings(now: Scenario) -> dict[str, Any]:
    """Those that differ from the page's own."""
    usual = type(now)().settings()
    given = now.reset(*_NOT_SAVED).settings().items()
    return swapped({name: value for name, value in given if value != usual.get(name)}, None, NONE)


def _replaced(state: State, old: Step, new: Step) -> State:
    course = state.own
    if new.title != old.title and lessons().find(new.title):
        raise ValueError("a built-in lesson has that title")
    steps = tuple(new if each is old else each for each in course.steps)
    edited = _with(state, Course(course.title, steps))
    return edited.showing(state.scenario.changed(lesson=new.title))


def _with(state: State, course: Course) -> State:
    text = write_course(course)
    read_course(text)  # so that a course which cannot be read is never stored
    return state.storing(course=text)
