"""Going somewhere: to a link, a scenario file, a step of a course, or free play."""

from typing import Any
from urllib.parse import parse_qsl

from msgspec import structs

from pages.boards import screen
from pages.boards.frame.state import State
from pages.boards.kit import links
from pages.boards.kit.links import FRAMING, Scenario


def address(state: State) -> str:
    """The link to here. An untouched step's is its name, so it follows a course that changes."""
    now = state.scenario
    opening = state.step and state.opening(state.step)
    if not opening or (now.without(), now.hidden) != (opening.without(), opening.hidden):
        return now.to_link()
    fields = structs.asdict(now) | now.settings()  # the second has a pin as links spell it
    differing = [name for name in FRAMING if getattr(now, name) != getattr(opening, name)]
    return now.link_of({name: fields[name] for name in ("lesson", *differing)})


def go(state: State, query: str, view: str = "home") -> State:
    """Open a link. `view` is the one to show if it names none."""
    if len(query) > 3 * links.MOST_BYTES:
        return state.showing(screen(view).settings(), "The link is too long: showing the defaults.")
    asked = dict(parse_qsl(query, keep_blank_values=True))
    try:
        kind = screen(asked.get("view", view)).settings
        given = {name: links.read(asked[name]) for name in kind.fields() if name in asked}
        unmarked = 1 if given else links.VERSION  # format 1 had no "v"
        fields = _migrated(kind, links.read(asked["v"]) if "v" in asked else unmarked, given)
    except ValueError as error:
        return state.showing(screen(view).settings(), f"The link was not opened: {error}.")
    title = str(fields.get("lesson", ""))
    step = state.find(title)
    by_name = given.keys() <= set(FRAMING)  # the link holds no setting, so the step's is used
    if step and by_name:
        kind = screen(step.page).settings
    if step and step.page == kind.view and (by_name or "v" not in asked):
        fields = state.opening(step).settings() | given | {"lesson": title}
    elif title and by_name:
        lost = f"No open course has the step “{title[:120]}”: showing the opening example."
        return state.showing(kind(), lost)
    return _with_upload(state, *kind.salvage(fields))


def to_view(state: State, view: str) -> State:
    return go(state, state.kept.get(view, f"view={view}"))


def open_file(state: State, text: str) -> State:
    """A saved scenario, on whichever page it was saved."""
    if len(text) > links.MOST_BYTES:
        raise ValueError(f"a scenario file is at most {links.MOST_BYTES // 1000} kB")
    saved = links.read(text)
    if not isinstance(saved, dict) or not isinstance(saved.get("settings"), dict):
        raise ValueError("this is not a scenario file saved by lrcore")
    kind = screen(saved.get("view")).settings
    fields = _migrated(kind, saved.get("lrcore"), saved["settings"])
    return _with_upload(state, *kind.salvage(fields))


def start(state: State, title: str) -> State:
    """A step's setting, beside whatever is pinned on its page. No title is free play."""
    step = state.find(title)
    if step is None:
        return state.showing(free(state.scenario))
    there = state if step.page == state.scenario.view else to_view(state, step.page)
    left = there.step and there.step.scenario().pinned  # a step's own pin ends with it
    own_pin = None if there.scenario.pinned == left else there.scenario.pinned
    opening = state.opening(step)
    tool = "course" if state.scenario.tool == "course" else opening.tool
    return state.showing(opening.changed(pinned=opening.pinned or own_pin, tool=tool))


def free(now: Scenario) -> Scenario:
    """The same setting outside its step, with the page's usual layers."""
    return now.reset("lesson", "moves", "hidden") if now.lesson else now


def _migrated(kind: type[Scenario], version: object, given: dict[str, Any]) -> dict[str, Any]:
    if version not in (1, links.VERSION):
        raise ValueError(f"this version of lrcore reads formats 1 to {links.VERSION}")
    return kind.from_format_1(given) if version == 1 else given


def _with_upload(state: State, opened: Scenario, notices: list[str]) -> State:
    """A setting that was made for another table than this tab's is made anew, or left."""

    def is_stale(scenario: Scenario) -> bool:
        same_table = state.upload.stamp and scenario.upload.stamp == state.upload.stamp
        return scenario.uses_upload and not same_table

    pinned: Scenario | None = opened.pinned
    if pinned and is_stale(pinned):
        pinned = None
        notices.append("The pinned setting A was dropped: its table is no longer here.")
    elif pinned and pinned.uses_upload:
        pinned = state.showing(pinned).scenario
    now = state.showing(opened.changed(pinned=pinned)).scenario
    if is_stale(opened):
        try:
            now = screen(now.view).changed(now, "source", "own")
        except ValueError as error:
            now = type(now)().changed(pinned=pinned)
            notices.append(f"Showing the opening example: {error}.")
    return state.showing(now, *notices)
