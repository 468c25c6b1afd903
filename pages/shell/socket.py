"""The socket on which a tab asks for its boards. A Streamlit rerun would cost several frames."""

import asyncio
import json
import logging
import secrets
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.websockets import WebSocket, WebSocketDisconnect

from pages.boards.frame.answer import Question, answer, read_question
from pages.boards.kit.items import encode
from pages.shell import tabs

# Given only to pages that Streamlit has let in, so another site's page cannot use the socket.
KEY = secrets.token_urlsafe()

# By whether a question is patient: long jobs cannot take the threads that quick answers need.
_THREADS = {patient: ThreadPoolExecutor(8) for patient in (False, True)}

_FIRST_PROGRESS_SECONDS = 0.3  # quicker work needs no bar
_PROGRESS_SECONDS = 0.15


class _Overtaken(Exception):
    """The tab has asked something newer, or has gone."""


class _Line:
    """One tab's questions. One that is patient runs beside the others, and never holds them up."""

    def __init__(self, socket: WebSocket, token: str) -> None:
        self.socket = socket
        self.token = token
        self.latest: Question | None = None
        self.turns = {patient: asyncio.Lock() for patient in (False, True)}

    async def send(self, message: bytes) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):
            await self.socket.send_text(message.decode())

    async def reply(self, asked: Question) -> None:
        loop = asyncio.get_running_loop()
        due = time.monotonic() + _FIRST_PROGRESS_SECONDS

        def report(done: float) -> None:
            nonlocal due
            if self.latest is not asked:
                raise _Overtaken
            if time.monotonic() > due:
                due = time.monotonic() + _PROGRESS_SECONDS
                message = encode({"id": asked.id, "progress": done})
                asyncio.run_coroutine_threadsafe(self.send(message), loop)

        def work() -> bytes:
            if self.latest is not asked:
                raise _Overtaken
            return answer(asked, tabs.tab(self.token).upload, report)

        async with self.turns[asked.patient]:
            try:
                await self.send(await loop.run_in_executor(_THREADS[asked.patient], work))
            except _Overtaken:
                pass
            except Exception:
                logging.getLogger(__name__).exception("A board failed")
                await self.send(_failure(asked.id))


def _failure(number: int) -> bytes:
    return encode({"id": number, "failed": True})


def _id_in(malformed: str) -> int:
    try:
        return int(json.loads(malformed)["id"])
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
        return 0


async def serve(socket: WebSocket) -> None:
    """The first message is the key and the tab's token; each further one is a question."""
    await socket.accept()
    key, _, token = (await anext(socket.iter_text(), "")).partition(" ")
    if not secrets.compare_digest(key.encode(), KEY.encode()):
        with suppress(WebSocketDisconnect, RuntimeError):  # it has closed already
            await socket.close(WS_1008_POLICY_VIOLATION)
        return
    line = _Line(socket, token)
    replies = set()  # asyncio holds its tasks only weakly
    tabs.tab(token).sockets += 1
    try:
        async for text in socket.iter_text():
            try:
                line.latest = read_question(text)
            except (ValueError, RecursionError):
                await line.send(_failure(_id_in(text)))
                continue
            task = asyncio.create_task(line.reply(line.latest))
            replies.add(task)
            task.add_done_callback(replies.discard)
    finally:
        line.latest = None
        tabs.tab(token).sockets -= 1
