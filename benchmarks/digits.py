"""/digits: its first picture on a new server, and the pen's rate in both hosts."""

import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from playwright.sync_api import Browser, Page

from benchmarks.browser import CHROMIUM, chromium, serve, settle
from benchmarks.controls import paints, probed, running, show, start_clock
from benchmarks.harness import Cost, Result, measure, skipped
from benchmarks.site import file_server, python_ready
from pages.site.publish import publish

_LEAST_RATE = 30

# A 6 that starts where the mouse is, by one move a frame.
_DRAW = """async (pad) => {
  const {x, y, width} = pad.getBoundingClientRect();
  for (let move = 1; move <= 60; move++) {
    await new Promise(requestAnimationFrame);
    const [turn, radius] = [move / 8, width * (0.4 - move / 300)];
    const to = {clientX: x + width / 2 - radius * Math.sin(turn),
                clientY: y + width / 2 - radius * Math.cos(turn)};
    pad.dispatchEvent(new PointerEvent("pointermove", {...to, buttons: 1, isPrimary: true}));
  }
}"""


def run(data: Path | None) -> Iterator[Result]:
    if not (CHROMIUM and shutil.which("node")):
        yield skipped("digits", "it needs chromium and node on PATH")
        return
    with chromium() as browser:
        ours, theirs = (_opening(browser, path) for path in ("digits", "forests"))
        later = ours.seconds - theirs.seconds
        name, beside = "first picture, new server", f"/forests: {theirs}"
        yield Result(name, str(ours), beside, f"{later:+.1f} s", "≤ +1 s", later <= 1)

        with running() as server, probed(browser, server.url) as page:
            yield from _pen_rates(page, "dashboard")
        with tempfile.TemporaryDirectory() as folder, file_server(Path(folder)) as url:
            publish(Path(folder, "site"))
            with probed(browser, f"{url}/site/") as page:
                python_ready(page)
                yield from _pen_rates(page, "site")


def _opening(browser: Browser, path: str) -> Cost:
    def visit(page: Page) -> None:
        page.goto(f"{server.url}/{path}")
        page.wait_for_selector(".lr-plot svg", timeout=120_000)

    with serve() as server, browser.new_page() as page:
        return measure(partial(visit, page), repeats=1, memory=False)


def _pen_rates(page: Page, host: str) -> Iterator[Result]:
    for section in ("draw", "ten"):
        show(page, f"view=digits&section={section}")
        pad = page.get_by_role("application", name="Draw a digit")
        pad.hover()
        page.mouse.down()
        settle(page)
        start_clock(page)
        pad.evaluate(_DRAW)
        page.wait_for_selector(".lr-board:not([data-busy=now])")
        page.wait_for_timeout(100)
        times = paints(page)
        page.mouse.up()
        rate = len(times) / times[-1]
        name, target = f"the pen, {host}, section {section}", f"≥ {_LEAST_RATE}"
        yield Result(name, f"{rate:.0f} updates a second", target=target, met=rate >= _LEAST_RATE)
