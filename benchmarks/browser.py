"""A dashboard on a free loopback port, and Chromium to look at it. The tests use these too."""

import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Browser, Page, sync_playwright

from lrcore.samples import APP_FOLDER

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


class Server(NamedTuple):
    url: str
    pid: int


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serve(app: Path = APP_FOLDER / "app.py", port: int | None = None) -> Iterator[Server]:
    port = port or free_port()
    options = [f"--server.port={port}", "--server.address=127.0.0.1", "--server.headless=true"]
    command = [sys.executable, "-m", "streamlit", "run", app.name, *options]
    command.append("--browser.gatherUsageStats=false")
    with subprocess.Popen(command, cwd=app.parent, stdout=subprocess.DEVNULL) as process:
        try:
            while not _listening(port):
                if process.poll() is not None:
                    raise RuntimeError("the dashboard did not start")
                time.sleep(0.02)
            yield Server(f"http://127.0.0.1:{port}", process.pid)
        finally:
            process.kill()


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)


def settle(page: Page) -> None:
    """Wait until Python has answered, slow parts included, and the charts in sight are drawn."""
    ready = """() => document.querySelector('.lr-board[data-view]')
        && !document.querySelector('[data-test-script-state="running"]')
        && !document.querySelector('.lr-board[data-busy]:not([data-busy=stopped])')
        && [...document.querySelectorAll('.lr-plot')].every((plot) => plot.querySelector('svg')
            || !plot.clientWidth || plot.getBoundingClientRect().top >= innerHeight
            || plot.getBoundingClientRect().bottom <= 0)"""
    for _ in range(2):
        page.wait_for_timeout(40)
        page.wait_for_function(ready, timeout=120_000)


def _listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
