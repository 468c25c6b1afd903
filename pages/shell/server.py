"""What the web server does besides running pages: scripts, the socket, and keeping house."""

import asyncio
import ctypes
import functools
import gzip
import json
import mimetypes
import os
import platform
import sys
import threading
import time
import webbrowser
import zlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route, WebSocketRoute
from streamlit import get_option
from threadpoolctl import threadpool_limits

from lrcore import samples
from pages import assets
from pages.boards import PATHS
from pages.boards.frame.answer import Question, answer
from pages.boards.frame.course_files import lessons
from pages.boards.kit import cache
from pages.shell import inbox, socket, tabs

_FILES = assets()
_HOUSEKEEPING_SECONDS = 0.3
_IDLE_SECONDS = 0.02  # the most processor time that the other threads use in a quiet second


@functools.cache
def _packed(name: str) -> tuple[bytes, str]:
    content = _FILES[name].read_bytes()
    return gzip.compress(content, compresslevel=1), f'"{zlib.crc32(content)}"'


def _asset(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in _FILES:
        return Response(status_code=404)
    content, tag = _packed(name)
    headers = {"ETag": tag, "Cache-Control": "no-cache"}
    if request.headers.get("If-None-Match") == tag:
        return Response(status_code=304, headers=headers)
    kind = "text/javascript" if name.endswith(".js") else mimetypes.guess_type(name)[0]
    return Response(content, media_type=kind, headers=headers | {"Content-Encoding": "gzip"})


def _warm_up() -> None:
    """Draw each opening board. Then, when idle, load what tables need and do the slow parts."""
    seen = 0.0

    def give_way(_done: float = 0) -> None:
        nonlocal seen
        while (used_by_others := time.process_time() - time.thread_time()) > seen + _IDLE_SECONDS:
            seen = used_by_others
            time.sleep(1)

    for view in PATHS:
        answer(Question(view=view))
    answer(Question(events=[("lesson", lessons().steps[0].title)]))
    give_way()
    from pages.shell import uploads  # it loads pandas

    tables = [f"view=forests&source={name}" for name in samples.FEATURES]
    for link in [*(f"view={view}" for view in PATHS), *tables]:
        asked = Question(link=f"v=2&{link}", patient=True)
        while json.loads(answer(asked, progress=give_way))["waiting"]:
            give_way()
    for name in samples.FEATURES:
        with cache.answering(cache.Request(progress=give_way)):
            uploads.sample_result(name)


def _open_browser() -> None:
    """Streamlit does this for a script, but not for an `st.App`."""
    if not get_option("server.headless"):
        host, port = get_option("browser.serverAddress"), get_option("server.port")
        host = f"[{host}]" if ":" in host else host
        webbrowser.open(f"http://{host}:{port}/{get_option('server.baseUrlPath')}")


async def _keep_house() -> None:
    """Unless it is told to, glibc keeps each thread's heap as large as it ever was."""
    trim = ctypes.CDLL(None).malloc_trim if platform.libc_ver()[0] == "glibc" else None
    while True:
        await asyncio.sleep(_HOUSEKEEPING_SECONDS)
        tabs.expire(time.monotonic())
        if trim:
            await asyncio.to_thread(trim, 0)


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    # The pages' matrices are small: further BLAS threads would only spin, and slow other users.
    # The variables reach SciPy's BLAS, which loads later; the limit reaches NumPy's.
    os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    # A quick request waits this long for Python's lock after each NumPy call, if a slow one runs.
    sys.setswitchinterval(0.0005)
    # The limit comes first: its walk over the loaded libraries deadlocks with a thread's import.
    with threadpool_limits(1, "blas"):
        for chore in (_open_browser, _warm_up):
            threading.Thread(target=chore, daemon=True).start()
        keeper = asyncio.create_task(_keep_house())
        yield
    keeper.cancel()


ROUTES = [
    Route("/{base:path}lrcore-assets/{name}", _asset),
    Route("/{base:path}lrcore-inbox", inbox.receive, methods=["POST"]),
    WebSocketRoute("/{base:path}lrcore-socket", socket.serve),
]
