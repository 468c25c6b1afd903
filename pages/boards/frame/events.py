"""Every way in is an event, applied once: `changed(state, event, value)` is the next state."""

from collections.abc import Callable
from typing import Any

from pages.boards.frame import editor, goals, homework, lens, places, sweeps
from pages.boards.frame.state import State
from pages.boards.kit.links import FRAMING, Scenario

_PLACES: dict[str, Callable[[State, str], State]] = {
    "go": places.go,
    "view": places.to_view,
    "open": places.open_file,
    "lesson": places.start,
}
_POINTED = "pointed"  # pointing at a chart changes no reading, so it is not a move
_FROM_TOOLS = ("typed", "seed", sweeps.POINT)  # they change a setting from outside its board


def changed(state: State, event: str, value: Any, sliding: bool = False) -> State:
    """An impossible event raises a ValueError that names the cause.

    A `sliding` event comes from a slider or a handle, whose next value will replace this one.
    """
    owner, _, action = event.partition("-")
    if event in _PLACES:
        return _PLACES[event](state, value)
    if owner == "course":
        return editor.changed(state, action, value)
    if owner == "work":
        return homework.changed(state, action, value)
    if framed := _reframed(state.scenario, event, value):
        return state.showing(framed)
    return homework.noted(state.showing(_moved(state, event, value, sliding).reset("cited")))


def _reframed(now: Scenario, event: str, value: Any) -> Scenario | None:
    """After an event of the frame; None for any other."""
    match event:
        case "pin":
            return now.changed(pinned=places.free(now) if value else None)
        case "back":
            return now.pinned.changed(pinned=now.pinned, tool=now.tool) if now.pinned else now
        case "layer":
            return now.changed(hidden=sorted({value} ^ set(now.hidden)))
        case "tool":
            return now.changed(tool=value, under=now.tool if value == "share" else "")
        case "sweep" | "against":
            return now.changed(**{event: value})
    return None


def _moved(state: State, event: str, value: Any, sliding: bool) -> Scenario:
    """A change that a step does not offer could make its text false, so it ends the step."""
    now, step = state.scenario, state.step
    if step is None or event == _POINTED:
        return goals.moved(now, event, value)
    if (step.goal or event in _FROM_TOOLS) and not lens.offers(step, now, event):
        return goals.moved(places.free(now), event, value)
    if not step.goal:
        return goals.moved(now, event, value)
    moves = goals.with_move(now.moves, event, value, sliding)
    framing = {name: getattr(now, name) for name in (*FRAMING, "hidden")}
    return goals.played(state.opening(step), moves).changed(**framing | {"moves": moves})
