"""Every way in is an event, applied once: `changed(state, event, value)` is the next state.

The browser holds the state, as text, and sends it with each request. No host keeps any.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import parse_qsl

from msgspec import structs

from pages.boards import screen
from pages.boards.frame.courses import Course, Step, lessons, read_course
from pages.boards.frame.steps import check_course, layers, written_step
from pages.boards.kit import cache, links, typed
from pages.boards.kit.links import Scenario


@dataclass(frozen=True)
class State:
    scenario: Any
    course: str = ""  # the user's own, as its file
    undo: str | None = None  # the course before its last edit
    kept: Mapping[str, str] = field(default_factory=dict)  # the other views' links
    upload: cache.Upload = cache.NO_UPLOAD
    notices: tuple[str, ...] = ()

    @property
    def own(self) -> Course:
        return read_course(self.course) if self.course else Course()

    def course_of(self, title: str) -> Course:
        """The course that holds a step; for free play, the one to start on."""
        return self.own if self.own.find(title) or (self.own.steps and not title) else lessons()

    def step(self, title: str) -> Step | None:
        return self.course_of(title).find(title) if title else None

    def showing(self, scenario: Scenario, *notices: str) -> "State":
        scenario = structs.replace(scenario, upload=self.upload)
        return replace(self, scenario=scenario, notices=self.notices + notices)


def changed(state: State, event: str, value: Any) -> State:
    """An impossible event raises a ValueError that names the cause."""
    now = state.scenario
    match event:
        case "go":
            return go(state, value)
        case "view":
            return go(state, state.kept.get(value, f"view={value}"))
        case "open":
            scenario, notices = open_file(value)
            return _with_upload(state, scenario, notices)
        case "lesson":
            return _start(state, value)
        case "pin":
            return state.showing(now.changed(pinned=now if value else None))
        case "back" if now.pinned:
            return state.showing(now.pinned.changed(pinned=now.pinned, tool=now.tool))
        case "layer":
            return state.showing(now.changed(hidden=sorted({value} ^ set(now.hidden))))
        case "tool" | "sweep":
            return state.showing(now.changed(**{event: value}))
        case "reseed":
            event, value = "seed", (now.seed + 1) % now.bounds("seed")[1]
        case "typed":
            event, value = "pair", typed.read_pair(value)
    if event.startswith("course-"):
        return _edit_course(state, event.removeprefix("course-"), value)
    return state.showing(screen(now.view).changed(now, event, value))


def go(state: State, query: str, view: str = "home") -> State:
    """Open a link. `view` is the one to show if it names none."""
    if len(query) > 3 * links.MOST_BYTES:
        return state.showing(screen(view).settings(), "The link is too long: showing the defaults.")
    asked = dict(parse_qsl(query, keep_blank_values=True))
    try:
        kind = screen(asked.get("view", view)).settings
        given = {name: links.read(asked[name]) for name in kind.fields() if name in asked}
        version = links.read(asked["v"]) if "v" in asked else 1 if given else links.VERSION
        fields = _migrated(kind, version, given)
    except ValueError as error:
        return state.showing(screen(view).settings(), f"The link was not opened: {error}.")
    step = state.step(str(fields.get("lesson", "")))
    if step and step.page == kind.view and ("v" not in asked or len(given) == 1):
        fields = _entered(step).settings() | given | {"lesson": step.title}
    scenario, notices = kind.salvage(fields)
    return _with_upload(state, scenario, notices)


def open_file(text: str) -> tuple[Scenario, list[str]]:
    """A saved scenario, for whichever page it was saved on."""
    if len(text) > links.MOST_BYTES:
        raise ValueError(f"a scenario file is at most {links.MOST_BYTES // 1000} kB")
    saved = links.read(text)
    if not isinstance(saved, dict) or not isinstance(saved.get("settings"), dict):
        raise ValueError("this is not a scenario file saved by lrcore")
    kind = screen(saved.get("view")).settings
    return kind.salvage(_migrated(kind, saved.get("lrcore"), saved["settings"]))


def _migrated(kind: type[Scenario], version: object, given: dict[str, Any]) -> dict[str, Any]:
    if version not in (1, links.VERSION):
        raise ValueError(f"this version of lrcore reads formats 1 to {links.VERSION}")
    return kind.from_format_1(given) if version == 1 else given


def _with_upload(state: State, opened: Scenario, notices: list[str]) -> State:
    """A setting that was made for another table than this tab's is made anew, or left."""

    def stale(scenario: Scenario) -> bool:
        same = state.upload.stamp and scenario.upload.stamp == state.upload.stamp
        return scenario.uses_upload and not same

    pinned = opened.pinned and state.showing(opened.pinned).scenario
    if opened.pinned and stale(opened.pinned):
        pinned = None
        notices.append("The pinned setting A was dropped: its table is no longer here.")
    now, shown = state.showing(opened.changed(pinned=pinned)).scenario, screen(opened.view)
    if stale(opened):
        try:
            now = shown.changed(now, "source", "own")
        except ValueError as error:
            now = shown.settings(pinned=pinned)
            notices.append(f"Showing the opening example: {error}.")
    return state.showing(now, *notices)


def _start(state: State, title: str) -> State:
    """A step's setting, beside whatever is pinned on its page. No title is free play."""
    step = state.step(title)
    if step is None:
        return state.showing(state.scenario.changed(lesson=""))
    there = state if step.page == state.scenario.view else changed(state, "view", step.page)
    tool = "course" if state.scenario.tool == "course" else ""
    return state.showing(_entered(step).changed(pinned=there.scenario.pinned, tool=tool))


def _entered(step: Step) -> Scenario:
    scenario = step.scenario()
    if step.layers is None:
        return scenario
    return scenario.changed(hidden=sorted(set(layers(scenario)) - set(step.layers)))


def _edit_course(state: State, edit: str, value: Any) -> State:
    course, now = state.own, state.scenario
    steps, step = list(course.steps), course.find(now.lesson)
    match edit:
        case "open":
            opened = check_course(read_course(value))
            state = replace(state, course=value, undo=state.course)
            return _start(state, opened.steps[0].title if opened.steps else "")
        case "undo" if state.undo is not None:
            return replace(state, course=state.undo, undo=state.course)
        case "add" | "update":
            made = written_step(now, value)
            if lessons().find(made.title) and not course.find(made.title):
                raise ValueError("a built-in lesson has that title")
            place = steps.index(step) if step else len(steps)
            steps[place + (edit == "add") : place + 1] = [made]
            now = now.changed(lesson=made.title)
        case "move" if step:
            place = max(steps.index(step) + int(value), 0)
            steps.remove(step)
            steps.insert(place, step)
        case "remove" if step:
            steps.remove(step)
            now = now.changed(lesson="")
        case "title":
            course = course.changed(title=value)
    text = Course(course.title, tuple(steps)).to_toml()
    read_course(text)
    return replace(state, scenario=now, course=text, undo=state.course)
