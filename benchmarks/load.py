"""A class on one server: cold starts, 30 users at once, and memory over a long run."""

import asyncio
import json
import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from playwright.sync_api import Browser
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from benchmarks.browser import CHROMIUM, Server, chromium, serve
from benchmarks.harness import Cost, Result, fresh_seed, skipped, within
from lrcore.samples import APP_FOLDER

_ONE_CHART = """import plotly.graph_objects as go
import streamlit as st
st.plotly_chart(go.Figure(go.Scatter(y=[1, 3, 2])))
"""
_PAGES = ["correction", "tournaments", "forests"]


class User:
    """A websocket client that changes a page's controls as its browser would."""

    def __init__(self, server: Server, page: str, query: str = "") -> None:
        self.url = server.url.replace("http", "ws") + "/_stcore/stream"
        self.page, self.query = page, query
        self.board = self.fragment = self.script = ""
        self.message: dict[str, Any] = {}

    async def open(self) -> None:
        self.socket = await connect(self.url, max_size=None, proxy=None, ping_interval=None)
        await self._rerun(None)

    async def change(self) -> float:
        """Seconds until the answer, which must hold this user's own value."""
        name, value = {
            "correction": ("prior", random.uniform(0.1, 0.9)),
            "tournaments": ("point", [random.uniform(-3, 3), random.uniform(-3, 3)]),
            "forests": ("k", random.randrange(12)),
        }[self.page]
        held = [digest for _, digest, _ in self.message["items"]]
        start = time.perf_counter()
        await self._rerun({"id": str(start), "values": {name: value}, "held": held})
        if f"&{name}={json.dumps(value).replace(' ', '').strip('[]')}" not in self.message[
            "query"
        ].replace("%5B", ""):
            raise RuntimeError("a user was shown a state that is not their own")
        return time.perf_counter() - start

    async def _rerun(self, request: dict[str, Any] | None) -> None:
        sent = BackMsg()
        run = sent.rerun_script
        run.page_name, run.query_string, run.page_script_hash = self.page, self.query, self.script
        if request:
            run.fragment_id = self.fragment
            run.widget_states.widgets.add(
                id=self.board, json_value=json.dumps({"request": request})
            )
        await self.socket.send(sent.SerializeToString())
        while True:
            got = ForwardMsg.FromString(await self.socket.recv(decode=False))
            self.script = got.navigation.page_script_hash or self.script
            if (shown := got.delta.new_element.bidi_component).id.endswith("-board"):
                self.board, self.fragment = shown.id, got.delta.fragment_id
                self.message = json.loads(shown.bytes)
            if got.WhichOneof("type") == "script_finished":
                return


def run(data: Path | None) -> Iterator[Result]:
    if CHROMIUM:
        yield from _cold_starts()
    else:
        yield skipped("cold starts", "no chromium on PATH")
    with serve() as server:
        alone = asyncio.run(_class_of(server, 1, 40))
        name = "95th percentile response, 30 users each changing a control every 2 s"
        yield within(name, asyncio.run(_class_of(server, 30, 10)), "one user", alone, 5)
        busy = asyncio.run(_beside_an_experiment(server))
        name = "95th percentile response while another user runs 600 words"
        yield Result(name, str(busy), f"one user: {alone}", "", "under 0.5 s", busy.seconds < 0.5)
        early, late = asyncio.run(_memory(server))
        growth, met = f"{late / early - 1:+.1%}", late < 1.05 * early
        name = "server memory after 5,000 more reruns"
        yield Result(name, f"{late:.0f} MB", f"after 600: {early:.0f} MB", growth, "< 5% more", met)


def _cold_starts() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        plain = Path(folder) / "one_chart.py"
        plain.write_text(_ONE_CHART)
        baseline = _first_chart(browser, plain, "")
        for page in _PAGES:
            ours = _first_chart(browser, APP_FOLDER / "app.py", page)
            yield within(f"start to first chart, /{page}", ours, "a one-chart app", baseline, 1.5)


def _first_chart(browser: Browser, app: Path, path: str) -> Cost:
    times = []
    for _ in range(3):
        with browser.new_page() as page:
            start = time.perf_counter()
            with serve(app) as server:
                page.goto(f"{server.url}/{path}")
                page.wait_for_function("document.querySelector('.main-svg')")
                times.append(time.perf_counter() - start)
    return Cost(statistics.median(times))


async def _users(server: Server, count: int) -> list[User]:
    users = [User(server, _PAGES[n % 3]) for n in range(count)]
    for user in users:
        await user.open()
        await user.change()
    return users


async def _class_of(server: Server, count: int, changes: int) -> Cost:
    """Users are spread over the three pages. A lone user takes the pages in turn."""
    users = await _users(server, max(count, 3))

    async def sit(user: User) -> list[float]:
        await asyncio.sleep(random.uniform(0, 2))
        times = []
        for _ in range(changes):
            times.append(await user.change())
            await asyncio.sleep(random.uniform(1.5, 2.5) - times[-1] if count > 1 else 0.1)
        return times

    times = await asyncio.gather(*map(sit, users)) if count > 1 else [await sit(u) for u in users]
    return Cost(float(np.percentile(times, 95)))


async def _beside_an_experiment(server: Server) -> Cost:
    users, times = await _users(server, 3), []
    query = f"view=experiment&source=words&vocabulary=600&seed={fresh_seed() % 1000}"
    experiment = asyncio.create_task(User(server, "tournaments", query).open())
    while not experiment.done():
        times += [await user.change() for user in users]
        await asyncio.sleep(0.1)
    await experiment
    return Cost(float(np.percentile(times, 95)))


async def _memory(server: Server) -> tuple[float, float]:
    users, sizes = await _users(server, 3), []
    for reruns in (600, 5000):
        for n in range(reruns):
            await users[n % 3].change()
        sizes.append(psutil.Process(server.pid).memory_info().rss / 1e6)
    return sizes[0], sizes[1]
