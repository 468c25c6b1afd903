"""The board that a drag would give, answered without a Streamlit rerun.

A rerun costs the browser several frames, and a board is a pure function of its link. So while a
control is held the browser asks here, and tells Streamlit on release. Nothing is stored, and an
upload is out of reach.
"""

from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

import orjson
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from lrcore.links import MOST_BYTES, Scenario
from pages.ui import live

Items = Callable[[Any, Collection[str]], Sequence[live.Item]]  # a scenario, and what is dragged
Changed = Callable[[Any, dict[str, Any]], Any]


class View(NamedTuple):
    kind: type[Scenario]
    items: Items
    changed: Changed


VIEWS: dict[str, View] = {}  # by name; a page adds its own when it is first shown


async def respond(request: Request) -> Response:
    """On any refusal the browser falls back on a rerun, which can explain what is wrong."""
    # Another site's page cannot send this content type without the server's consent.
    if request.headers.get("Content-Type") != "application/json":
        return Response(status_code=415)
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > 2 * MOST_BYTES:
            return Response(status_code=413)
    # Streamlit's socket delays a small second write by 40 ms (Nagle). Closing it sends at once.
    headers = {"Content-Type": "application/json", "Connection": "close"}
    return Response(await run_in_threadpool(answer, body), headers=headers)


def answer(body: bytes) -> bytes:
    """The message for one request, or `null`."""
    try:
        asked = orjson.loads(body)
        link = dict(parse_qsl(asked["query"], keep_blank_values=True))
        view, values = VIEWS[link["view"]], dict(asked["values"])
        scenario = view.changed(view.kind.from_link(link).scenario, values)
        if scenario.uses_upload:
            return b"null"
        return live.encode(live.message(view.items(scenario, values), asked))
    except (ValueError, LookupError, TypeError, AttributeError):
        return b"null"
