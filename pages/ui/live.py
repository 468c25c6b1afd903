"""The live component: a grid of sliders, buttons, notes and charts that redraws during a drag.

It knows no maths. The browser keeps one request in flight and the latest value wins; each answer
leaves out the items that the browser already holds. Spans are twelfths of the width.
"""

import hashlib
import time
from collections.abc import Callable, Collection, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import orjson
import streamlit as st

from lrcore.lazy import lazy
from pages.ui.figures.base import Figure, table
from pages.ui.theme import INK, PAPER

_LOADER = """
const live = await import(new URL("lrcore-assets/live.js", document.baseURI));
export default live.mount;
"""


class Item:
    """An item is encoded once, so a cached one costs nothing to show again."""

    name: str

    @lazy
    def encoded(self) -> tuple[str, bytes]:
        body = encode({"kind": type(self).__name__.lower(), **vars(self)})
        return hashlib.blake2s(body, digest_size=8).hexdigest(), body


@dataclass(frozen=True)
class Slider(Item):
    """Moves through `stops`. A board's one `scrub` slider picks the frame inside the browser."""

    name: str
    label: str
    value: float
    stops: Sequence[float]
    span: int = 4
    help: str = ""
    scrub: bool = False
    steppers: bool = False
    last: str = ""  # a word for the last stop, such as "all"


@dataclass(frozen=True)
class Button(Item):
    name: str
    label: str
    span: int = 2
    disabled: bool = False


@dataclass(frozen=True)
class Note(Item):
    """HTML, or one piece of HTML a frame. Users' text must pass through `text.in_html`."""

    name: str
    html: str | Sequence[str]
    span: int = 12
    look: Literal["plain", "verdict", "lesson"] = "plain"


@dataclass(frozen=True)
class Handle:
    """A point of a chart that can be dragged, or moved with the arrow keys."""

    name: str
    label: str
    x: float
    y: float
    colour: str = INK
    shape: Literal["disc", "diamond", "ring"] = "disc"
    axes: Literal["x", "y", "xy"] = "xy"
    text: str = ""
    follows_clicks: bool = False


@dataclass(frozen=True)
class Chart(Item):
    """`title` and `about` are plain text; `height` is in pixels on a laptop."""

    name: str
    title: str
    figure: Figure
    span: int = 6
    height: int = 320
    about: str = ""


@dataclass(frozen=True)
class Handles(Item):
    """The handles on one chart. They travel apart from it, so moving them redraws nothing."""

    name: str
    chart: str
    handles: Sequence[Handle]


def dragged(key: str) -> Collection[str]:
    """The controls of this board that are still held: a cheaper picture may then do."""
    request = st.session_state.get(f"{key}.request", {})
    return request["values"] if request.get("moving") else ()


def message(items: Sequence[Item], request: dict[str, Any]) -> dict[str, Any]:
    """The answer to a request. What the browser said it holds is good for one answer only."""
    held = request.pop("held", ())
    shown = []
    for item in items:
        digest, body = item.encoded
        shown.append([item.name, digest, None if digest in held else orjson.Fragment(body)])
    return {"answers": request.get("id"), "items": shown, "ink": INK, "paper": PAPER}


def board(
    key: str,
    items: Sequence[Item],
    on_change: Callable[[dict[str, Any]], None] | None = None,
    query: str | None = None,
) -> None:
    """Show `items`. `on_change` gets new values by name; `query` is as in `address`."""

    def receive() -> None:
        request = deepcopy(st.session_state[key].get("request") or {})
        st.session_state[f"{key}.request"] = request
        if on_change and request.get("values"):
            on_change(request["values"])

    request = st.session_state.get(f"{key}.request", {})
    answer, wanted = message(items, request) | _link(query), request.pop("csv", None)
    for item in items:
        if item.name == wanted and isinstance(item, Chart):
            from lrcore.tables import to_bytes

            answer["csv"] = [item.name, to_bytes(table(item.figure), ".csv").decode()]
    _mount(key=key, data=encode(answer), on_request_change=receive)


@st.fragment
def charts(key: str, items: Sequence[Item]) -> None:
    """A board with nothing to change in Python."""
    board(key, items)


def address(query: str) -> None:
    """Put `query` in the address bar, without an entry in the browser's history."""
    _mount(key="address", data=encode(_link(query)))


def _link(query: str | None) -> dict[str, Any]:
    """The time of the first visit tells a reconnected tab that this message is a new one."""
    return {"query": query, "since": st.session_state.setdefault("live.since", time.time())}


def _mount(**arguments: Any) -> None:
    st.components.v2.component("lrcore_live", js=_LOADER, isolate_styles=False)(**arguments)


def encode(value: object) -> bytes:
    return orjson.dumps(value, default=_plain, option=orjson.OPT_SERIALIZE_NUMPY)


def _plain(value: Any) -> list[Any]:
    """Ranges, named tuples, series and strided arrays, which orjson leaves to us."""
    return value.tolist() if isinstance(value, np.ndarray) else list(value)
