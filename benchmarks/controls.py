"""The controls of each first screen, found from its board, and a page that times their paints."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import psutil
from playwright.sync_api import Browser, Locator, Page

from benchmarks.browser import Server, serve, settle
from benchmarks.harness import fresh_seed
from pages.boards import PATHS
from pages.boards.frame.answer import Question, answer

SCREENS = {
    "opening": [f"view={view}" for view in PATHS if view != "your_data"]
    + ["view=decisions&section=many"],
    "largest": [
        "view=decisions&source=random&dim=50&model=shifted&section=many&observations=60",
        "view=correction&source=random&dim=50&rounds=10",
        "view=game&classes=30",
        "view=forests&source=random&dim=100",
        "view=forests&source=random&dim=100&samples=2000",
    ],
}

# Notes the first input, and the end of each frame that shows an answer or a changed chart in sight.
_PROBE = """
window.probe = {paints: []};
let due = false;
function painted() {
  if (due) return;
  due = true;
  requestAnimationFrame(() => {
    due = false;
    const channel = new MessageChannel();
    channel.port1.onmessage = () => probe.paints.push(performance.now());
    channel.port2.postMessage(0);
  });
}
const inSight = new WeakSet();
const watcher = new IntersectionObserver((entries) => {
  for (const each of entries) inSight[each.isIntersecting ? "add" : "delete"](each.target);
});
new MutationObserver((changes) => {
  for (const {target} of changes) {
    const chart = target.closest?.(".js-plotly-plot, .lr-plot");
    if (chart) watcher.observe(chart);
    if (inSight.has(chart)) return painted();
  }
}).observe(document, {subtree: true, childList: true});
window.WebSocket = class extends WebSocket {
  constructor(...given) {
    super(...given);
    this.addEventListener("message", ({data}) => data.includes?.('"regions"') && painted());
  }
};
for (const type of ["keydown", "click", "input", "pointermove"]) {
  addEventListener(type, (event) => {
    if (type !== "pointermove" || !event.isTrusted) probe.input ??= event.timeStamp;
  }, true);
}
"""


class Control(NamedTuple):
    """`kind` is an item's, or Handle. `spec` is what the browser is told of it."""

    screen: str
    name: str
    kind: str
    spec: dict[str, Any]

    def __str__(self) -> str:
        return f"“{self.spec['label']}” at {self.screen.removeprefix('view=')}"

    def find(self, page: Page) -> Locator:
        if self.kind == "Handle":
            chart = page.locator(f'[data-item="{self.name}"]')
            return chart.get_by_role("slider", name=self.spec["label"], exact=True)
        item = page.locator(f'[data-item="{self.name}"]')
        return item.locator("input") if self.kind == "Slider" else item

    @property
    def steps(self) -> range:
        """The indices of a slider's stops, from its value to its farther end."""
        gaps = [abs(stop - self.spec["value"]) for stop in self.spec["stops"]]
        start = gaps.index(min(gaps))
        return range(start + 1, len(gaps)) if 2 * start < len(gaps) else range(start - 1, -1, -1)


def controls(screen: str) -> Iterator[Control]:
    """Of a chart's handles, one of each shape."""
    told = json.loads(answer(Question(link=f"v=2&{screen}")))
    for region in ("side", "stage", "bar"):
        for name, _, spec in told["regions"][region]:
            if spec["kind"] == "Handles":
                shown = [each for each in spec["handles"] if each["layer"] not in told["hidden"]]
                for handle in {each["shape"]: each for each in shown}.values():
                    yield Control(screen, spec["chart"], "Handle", handle)
            elif spec["kind"] in ("Slider", "Choice", "Button") and not spec.get("disabled"):
                yield Control(screen, name, spec["kind"], spec)


@contextmanager
def running() -> Iterator[Server]:
    """A dashboard that has finished warming up."""
    with serve() as server:
        while psutil.Process(server.pid).cpu_percent(interval=2.5) > 5:
            pass
        yield server


@contextmanager
def probed(browser: Browser, url: str) -> Iterator[Page]:
    with browser.new_page(viewport={"width": 1280, "height": 720}) as page:
        page.add_init_script(_PROBE)
        page.goto(url)
        page.wait_for_selector(".js-plotly-plot .main-svg, .lr-plot svg", timeout=120_000)
        yield page


def show(page: Page, screen: str) -> None:
    """Open a screen with a fresh seed, so that the cache holds nothing that follows from it."""
    path = PATHS[screen.removeprefix("view=").partition("&")[0]]
    go = "(url) => { history.pushState(null, '', url); dispatchEvent(new Event('popstate')) }"
    page.evaluate(go, f"/{path}?v=2&{screen}&seed={fresh_seed() % 10**9}")
    settle(page)


def start_clock(page: Page) -> None:
    page.evaluate("probe = {paints: []}")


def paints(page: Page) -> list[float]:
    """The seconds from the first input to each paint since `start_clock`."""
    page.wait_for_function("probe.paints.at(-1) > probe.input", polling=50)
    times = page.evaluate("probe.paints.map((time) => time - probe.input)")
    return [time / 1000 for time in times if time > 0]
