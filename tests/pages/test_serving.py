import asyncio
import gc
import json
import os
import socket
import subprocess
import sys
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from streamlit import net_util
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from benchmarks.browser import serve
from lrcore.samples import APP_FOLDER
from pages.boards import screen
from pages.boards.kit.cache import Upload
from pages.shell import server, tabs
from pages.shell import socket as line


def test_the_command_opens_a_browser_on_the_dashboard(tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    opener, told = tmp_path / "browser", tmp_path / "told"
    opener.write_text(f'#!/bin/sh\necho "$1" > {told}.part && mv {told}.part {told}\n')
    opener.chmod(0o755)
    command = [sys.executable, "-m", "lrcore", "--port", str(port)]
    env = os.environ | {"BROWSER": str(opener), "PYTHONPATH": str(APP_FOLDER)}
    with subprocess.Popen(command, cwd=tmp_path, env=env, stdout=subprocess.DEVNULL) as process:
        try:
            for _ in range(1200):
                if told.exists() or process.poll() is not None:
                    break
                time.sleep(0.05)
        finally:
            process.kill()
    assert told.read_text().strip() == f"http://127.0.0.1:{port}/"


def test_the_socket_answers_nobody_without_the_key():
    with serve() as started:
        address = started.url.replace("http", "ws") + "/lrcore-socket"
        with connect(address, proxy=None) as line, pytest.raises(ConnectionClosed):
            line.send("wrong tab")
            line.send(json.dumps({"view": "home"}))
            line.recv(30)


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


def test_no_outside_service_is_asked_for_this_machines_address(monkeypatch):
    monkeypatch.setattr(socket, "socket", lambda *_: pytest.fail("a socket was opened"))
    assert server.ROUTES and net_util.get_external_ip() is net_util.get_internal_ip() is None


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
