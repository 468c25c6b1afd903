"""A host's one call: the browser's state and events in, the next state and its picture out.

A request is a pure function's arguments, so repeating one that was lost changes nothing.
"""

import base64
import re
from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import structs

from lrcore.helpers.batches import Progress
from pages.boards import PATHS, screen
from pages.boards.frame import events, places
from pages.boards.frame.layout import Regions, framed
from pages.boards.frame.state import State, Stored
from pages.boards.kit import cache, exports
from pages.boards.kit.items import Chart, Download, Item, Table, encode

# A published site lacks some libraries.
_REFUSALS = (ValueError, ModuleNotFoundError)


class Question(msgspec.Struct):
    """What the browser sends."""

    id: int = 0
    view: str = "home"  # to show if the link names none
    link: str = ""
    events: list[tuple[str, Any]] = []
    sliding: list[str] = []  # which of them come from a slider or a handle
    moving: str = ""  # the control that is still held
    patient: bool = False  # it will wait for one result of `later`
    held: list[str] = []  # the digests of the items that it has
    file: tuple[str, str] | None = None  # an item to export, and the format
    stored: dict[str, Any] = {}  # the fields of `Stored`
    kept: dict[str, str] = {}


def read_question(text: str | bytes) -> Question:
    try:
        return msgspec.json.decode(text, type=Question)
    except msgspec.DecodeError as error:
        raise ValueError(error) from None


def answer(asked: Question, upload: cache.Upload | None = None, progress: Progress = None) -> bytes:
    request = cache.Request(moving=asked.moving, patience=asked.patient, progress=progress)
    with cache.answering(request):
        state = before = _opened(asked, upload or cache.NO_UPLOAD)
        for event, value in asked.events:
            try:
                state = events.changed(state, event, value, event in asked.sliding)
            except _REFUSALS as error:
                state = _refused(state, "Nothing was changed", error)
        state, (regions, grid) = _drawn(state, before, request)
        file = None
        try:
            file = asked.file and _export(regions, *asked.file)
        except _REFUSALS as error:
            state = _refused(state, "Nothing was saved", error)
        now = state.scenario
        was, to_store = structs.asdict(before.stored), structs.asdict(state.stored)
        message = {
            "id": asked.id,
            "view": now.view,
            "path": PATHS[now.view],
            "link": places.address(state),
            "linked": screen(now.view).linked,
            "hidden": now.hidden,
            "grid": grid,
            "regions": {
                name: [_entry(item, asked.held) for item in items]
                for name, items in regions.items()
            },
            "notices": state.notices,
            "waiting": request.waiting,
            "file": file,
            "stored": {name: value for name, value in to_store.items() if value != was[name]},
        }
        return encode(message)


def _opened(asked: Question, upload: cache.Upload) -> State:
    state = State(kept=asked.kept, upload=upload)
    for name, value in asked.stored.items():
        try:
            state = state.storing(**{name: Stored.read_field(name, value)})
        except ValueError as error:
            state = _refused(state, f"The {name} that this browser keeps is left aside", error)
    return places.go(state, asked.link, asked.view)


def _drawn(
    state: State, before: State, request: cache.Request
) -> tuple[State, tuple[Regions, str]]:
    """A setting with no picture gives way to the one before it, and that to the opening one."""
    patience = request.patience
    try:
        return state, framed(state)
    except _REFUSALS as error:
        if request.patience < patience:  # the slow part failed: the rest can still be shown
            drawn, request.waiting = framed(state), False
            return _refused(state, "Not everything is shown", error), drawn
        if state is not before:
            back = _refused(before, "Nothing was changed", error)
            return _drawn(back, back, request)
        fresh = _refused(state, "Showing the opening example", error)
        fresh = fresh.showing(type(state.scenario)())
        return fresh, framed(fresh)


def _refused(state: State, outcome: str, error: Exception) -> State:
    why = str(error)
    if isinstance(error, ModuleNotFoundError):
        why = f"this needs {error.name}, which only the full dashboard has (run “lrcore”)"
    return state.showing(state.scenario, f"{outcome}: {why}.")


def _entry(item: Item, held: Sequence[str]) -> tuple[str, str, msgspec.Raw | None]:
    digest, body = item.encoded
    return item.name, digest, None if digest in held else msgspec.Raw(body)


def _export(regions: Regions, name: str, suffix: str) -> tuple[str, str]:
    """A file's name, and its content in base 64."""
    item = next((item for items in regions.values() for item in items if item.name == name), None)
    if isinstance(item, Download):
        filename, content = item.filename, item.make()
    elif isinstance(item, Chart | Table):
        columns = item.data() if callable(item.data) else item.data or getattr(item, "columns", {})
        filename = f"{re.sub(r'[^a-z0-9]+', '-', name.lower())}.{suffix}"
        content = exports.as_latex(columns) if suffix == "tex" else exports.as_csv(columns)
    else:
        raise ValueError("it is no longer on the page")
    raw = content.encode() if isinstance(content, str) else content
    return filename, base64.b64encode(raw).decode()
