"""A published site: its size, its start and its drags. The tests serve it in the same way."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import Page


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def file_server(root: Path) -> Iterator[str]:
    """Python's plain one, on a free loopback port: no compression, and no special headers."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=str(root))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def python_ready(page: Page) -> float:
    """Wait for Python, and give the seconds from the page's first request."""
    ready = "performance.getEntriesByName('python')[0]?.startTime"
    return page.wait_for_function(ready, timeout=120_000, polling=100).json_value() / 1000
