import asyncio
import gc
import json
import os
import subprocess
import sys
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from benchmarks.browser import free_port
from lrcore.samples import APP_FOLDER
from pages.boards import screen
from pages.boards.kit.cache import Upload
from pages.shell import socket as line
from pages.shell import tabs


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    """The address that the command gives a browser. It may be run from anywhere."""
    folder, port = tmp_path_factory.mktemp("elsewhere"), free_port()
    opener, told = folder / "browser", folder / "told"
    opener.write_text(f'#!/bin/sh\necho "$1" > {told}.part && mv {told}.part {told}\n')
    opener.chmod(0o755)
    command = [sys.executable, "-m", "lrcore", "--port", str(port)]
    env = os.environ | {"BROWSER": str(opener), "PYTHONPATH": str(APP_FOLDER)}
    env["STREAMLIT_SERVER_CORS_ALLOWED_ORIGINS"] = "https://lr.example.edu"
    with subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.DEVNULL) as process:
        try:
            for _ in range(2400):
                if told.exists() or process.poll() is not None:
                    break
                time.sleep(0.05)
            yield port, told.read_text().strip()
        finally:
            process.kill()


def test_the_command_opens_a_browser_on_the_dashboard(started):
    port, address = started
    assert address == f"http://127.0.0.1:{port}/"


def test_the_socket_answers_nobody_without_the_key(started):
    address = f"ws://127.0.0.1:{started[0]}/lrcore-socket"
    with connect(address, proxy=None) as line, pytest.raises(ConnectionClosed):
        line.send("wrong tab")
        line.send(json.dumps({"view": "home"}))
        line.recv(30)


@pytest.mark.parametrize("path", ["_stcore/stream", "lrcore-socket"])
def test_only_our_own_and_named_origins_open_a_socket(started, path):
    port, own = started
    address = f"ws://127.0.0.1:{port}/{path}"
    for origin in (own.rstrip("/"), "https://lr.example.edu"):
        with connect(address, origin=origin, proxy=None):
            pass
    # Streamlit takes this origin, so the refusal is ours, and comes before it asks anyone.
    with (
        pytest.raises(InvalidStatus, match="403"),
        connect(address, origin="http://0.0.0.0:1", proxy=None),
    ):
        pass


def test_a_malformed_question_or_a_failing_board_leaves_the_socket_open(monkeypatch, caplog):
    class Browser:
        def __init__(self, *messages):
            self.messages, self.heard, self.answered = messages, [], asyncio.Event()

        async def accept(self):
            self.sent = self.ask()

        async def ask(self):
            yield f"{line.KEY} tab"
            for message in self.messages:
                self.answered.clear()
                yield message
                await asyncio.wait_for(self.answered.wait(), 30)

        def iter_text(self):
            return self.sent

        async def send_text(self, text):
            self.heard.append(json.loads(text))
            self.answered.set()

    monkeypatch.setitem(vars(screen("decisions")), "board", lambda _: 1 / 0)
    asked = [{"id": 1, "link": 7}, [], {"id": 2, "view": "decisions"}, {"id": 3, "view": "home"}]
    browser = Browser("{", *map(json.dumps, asked))
    with ThreadPoolExecutor() as apart:  # Playwright may hold this thread's event loop
        apart.submit(asyncio.run, line.serve(browser)).result()
    *failures, last = browser.heard
    assert failures == [{"id": number, "failed": True} for number in (0, 1, 0, 2)]
    assert (last["id"], last["view"]) == (3, "home")
    assert "ZeroDivisionError" in caplog.text


@pytest.mark.parametrize(("sockets", "minutes"), [(0, 2), (1, 60)])
def test_an_upload_goes_when_its_tab_has_closed_or_lain_idle(sockets, minutes):
    tab = tabs.tab(f"with {sockets} sockets")
    tab.sockets, tab.files["first"] = sockets, np.ones(3)
    tab.offer(Upload(table=tab.files["first"]))
    held = weakref.ref(tab.files["first"])
    tabs.expire(time.monotonic() + 60 * minutes - 5)
    assert held() is not None
    tabs.expire(time.monotonic() + 60 * minutes + 5)
    gc.collect()
    assert held() is None
