"""A class on one server: the first chart, 30 users at once, and memory over a long run."""

import asyncio
import itertools
import json
import random
import statistics
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from playwright.sync_api import Browser
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from benchmarks import plain_page
from benchmarks.browser import CHROMIUM, Server, chromium, serve
from benchmarks.controls import running
from benchmarks.harness import Cost, Result, fresh_seed, skipped, within
from lrcore.samples import APP_FOLDER

_PAGES = ("", "decisions", "correction", "tournaments", "forests")
_CHANGES: dict[str, Callable[[], tuple[str, Any]]] = {
    "decisions": lambda: ("prior", random.uniform(0.1, 0.9)),
    "correction": lambda: ("shift", random.uniform(-1, 1)),
    "game": lambda: ("strength", random.uniform(0.5, 2)),
    "forests": lambda: ("seed", str(fresh_seed() % 10**9)),
}
_LARGE = "view=forests&source=random&dim=100&samples=2000"
_DEAREST = {
    "the longest job (600 words, round by round)": (
        "view=experiment&source=words&vocabulary=600&per_group=true&section=rounds"
    ),
    "the dearest picture (100 variables, 2,000 rows)": _LARGE,
}
_USERS, _SECONDS, _MOST_MEGABYTES = 30, 15, 500


class User:
    """It asks as a browser does, and holds a Streamlit session open as a browser does."""

    def __init__(self, socket: ClientConnection, query: str) -> None:
        self.socket, self.view = socket, query.removeprefix("view=")
        self.told: dict[str, Any] = {"link": f"v=2&{query}", "regions": {}}

    async def ask(self, *events: tuple[str, Any], patient: bool = False) -> float:
        """The seconds until the answer."""
        held = [digest for items in self.told["regions"].values() for _, digest, _ in items]
        asked = {"link": self.told["link"], "events": events, "patient": patient, "held": held}
        start = time.perf_counter()
        await self.socket.send(json.dumps(asked))
        while b'"progress"' in (text := await self.socket.recv(decode=False))[:30]:
            pass
        taken, self.told = time.perf_counter() - start, json.loads(text)
        if self.told.get("failed") or self.told["notices"]:
            raise RuntimeError(f"{self.view} was refused: {self.told.get('notices')}")
        return taken

    async def finish(self) -> None:
        while self.told["waiting"]:
            await self.ask(patient=True)


def run(data: Path | None) -> Iterator[Result]:
    if CHROMIUM:
        yield from _first_charts()
    else:
        yield skipped("first chart", "no chromium on PATH")
    with running() as server:
        alone, peak = asyncio.run(_class_of(server, 1))
        for beside, query in {"": "", **_DEAREST}.items():
            name = f"95th percentile answer, {_USERS} users" + f", one on {beside}" * bool(beside)
            busy, size = asyncio.run(_class_of(server, _USERS, query))
            peak = max(peak, size)
            yield within(name, busy, "one user", alone, 3)
        limit, met = f"< {_MOST_MEGABYTES} MB", peak < _MOST_MEGABYTES
        yield Result("the server's peak memory meanwhile", f"{peak:.0f} MB", target=limit, met=met)
    with running() as server:
        sizes = asyncio.run(_step_seeds(server, _LARGE, 24))
        early, late = statistics.mean(sizes[4:14]), statistics.mean(sizes[14:])
        name, growth = "memory over seeds 15 to 24 of 100 variables, 2,000 rows", late / early - 1
        beside = f"seeds 5 to 14: {early:.0f} MB"
        yield Result(name, f"{late:.0f} MB", beside, f"{growth:+.1%}", "< 5% more", growth < 0.05)


def _first_charts() -> Iterator[Result]:
    """Each visit has a browser profile of its own, with nothing cached."""
    peer = "a one-chart Streamlit app"
    with plain_page.written(plain_page.ONE_CHART) as plain, chromium() as browser:
        cold: list[list[float]] = [[], []]
        for _ in range(3):
            for times, app in zip(cold, (APP_FOLDER / "app.py", plain), strict=True):
                start = time.perf_counter()
                with serve(app) as server:
                    times.append(_visit(browser, server.url)[1] - start)
        ours, theirs = (Cost(statistics.median(times)) for times in cold)
        yield within("from the command to the first chart", ours, peer, theirs, 1.5)
        with running() as server, serve(plain) as other:
            urls = [other.url, *(f"{server.url}/{page}" for page in _PAGES)]
            visits = [[np.ptp(_visit(browser, url)) for url in urls] for _ in range(3)]
        theirs, *pages = map(Cost, np.median(visits, axis=0))
        rows = [
            within(f"first chart on a running server, /{page}", ours, peer, theirs, 1)
            for ours, page in sorted(zip(pages, _PAGES, strict=True), reverse=True)
        ]
        yield rows[0]._replace(name=f"{rows[0].name} (the slowest page)")
        yield from (row._replace(detail=True) for row in rows[1:])


def _visit(browser: Browser, url: str) -> tuple[float, float]:
    """The clock on asking for the page, and on its first chart."""
    with browser.new_page(viewport={"width": 1280, "height": 720}) as page:
        start = time.perf_counter()
        page.goto(url, wait_until="commit")
        page.wait_for_function("document.querySelector('.main-svg, .lr-plot svg')")
        return start, time.perf_counter()


@asynccontextmanager
async def _user(server: Server, query: str) -> AsyncIterator[User]:
    address = server.url.replace("http", "ws")
    options: dict[str, Any] = {"max_size": None, "proxy": None, "ping_interval": None}
    async with (
        connect(f"{address}/_stcore/stream", **options) as session,
        connect(f"{address}/lrcore-socket", **options) as socket,
    ):
        await session.send(BackMsg(rerun_script=ClientState()).SerializeToString())
        text = ""
        while not text:
            got = ForwardMsg.FromString(await session.recv(decode=False))
            text = got.delta.new_element.bidi_component.json
        await socket.send("{key} {tab}".format_map(json.loads(text)))
        user = User(socket, query)
        await user.ask()
        yield user


async def _class_of(server: Server, count: int, dearest: str = "") -> tuple[Cost, float]:
    """The 95th percentile answer, and the peak megabytes.

    Users are spread over four pages, and each sets a new value every 2 s. One user alone takes the
    pages in turn. Whoever is on the `dearest` setting asks for one seed after another.
    """
    async with AsyncExitStack() as stack:
        queries = itertools.cycle(f"view={view}" for view in _CHANGES)
        users = [
            await stack.enter_async_context(_user(server, next(queries)))
            for _ in range(max(count - bool(dearest), len(_CHANGES)))
        ]
        times, sizes, end = [], [], time.perf_counter() + _SECONDS

        async def sit(seats: list[User], pause: float) -> None:
            for user in itertools.cycle(seats):
                await asyncio.sleep(random.uniform(0, 2 * pause))
                if time.perf_counter() > end:
                    return
                times.append(await user.ask(_CHANGES[user.view]()))
                sizes.append(_megabytes(server))
                await asyncio.sleep(0.12)
                await user.finish()

        hog = asyncio.create_task(_step_seeds(server, dearest, 1000)) if dearest else None
        await asyncio.gather(*[sit([each], 2) for each in users] if count > 1 else [sit(users, 0)])
        if hog and not hog.cancel():
            hog.result()
    return Cost(float(np.percentile(times, 95))), max(sizes)


async def _step_seeds(server: Server, query: str, count: int) -> list[float]:
    """The server's megabytes after each seed, with its slow parts."""
    sizes = []
    async with _user(server, query) as user:
        for _ in range(count):
            await user.ask(("seed", str(fresh_seed() % 10**9)))
            await user.finish()
            sizes.append(_megabytes(server))
    return sizes


def _megabytes(server: Server) -> float:
    return psutil.Process(server.pid).memory_info().rss / 1e6
