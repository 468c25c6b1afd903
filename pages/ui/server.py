"""What the web server does besides running pages: scripts, previews, uploads and warming up."""

import gzip
import mimetypes
import threading
import zlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from importlib import import_module, resources
from pathlib import Path

from starlette.formparsers import MultiPartParser
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from threadpoolctl import threadpool_limits

from pages.ui import preview

# By default, an upload over 1 MB passes through a temporary file. Zero keeps it in memory.
MultiPartParser.spool_max_size = 0

ASSETS = Path(__file__).parent / "assets"
_FILES = {path.name: path for path in ASSETS.iterdir()} | {
    "plotly.min.js": Path(str(resources.files("plotly") / "package_data" / "plotly.min.js"))
}


@cache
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
    """Do the first visit's imports while the browser is still loading Streamlit."""
    _packed("plotly.min.js")
    import_module("lrcore.scenarios")


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    threading.Thread(target=_warm_up, daemon=True).start()
    # The pages' matrices are small: further BLAS threads would only spin, and slow other users.
    with threadpool_limits(1, "blas"):
        yield


ROUTES = [
    Route("/{base:path}lrcore-assets/{name}", _asset),
    Route("/{base:path}lrcore-preview", preview.respond, methods=["POST"]),
]
