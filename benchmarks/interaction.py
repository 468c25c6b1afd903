"""Input to paint, and updates a second in a drag, beside `st.slider` and `st.plotly_chart`."""

import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Browser, Locator, Page

from benchmarks.browser import CHROMIUM, chromium, serve, settle
from benchmarks.harness import Cost, Result, faster, fresh_seed, skipped

# Notes the time of each input, and the end of each frame in which a chart in sight changed.
_PROBE = """
window.probe = {input: 0, paints: []};
let due = false;
new MutationObserver((changes) => {
  const charts = new Set(changes.map(({target}) =>
    (target.closest ? target : target.parentElement)?.closest(".js-plotly-plot, .lr-pieces")));
  if (due || ![...charts].some((c) => c && c.getBoundingClientRect().top < innerHeight)) return;
  due = true;
  requestAnimationFrame(() => {
    due = false;
    setTimeout(() => probe.paints.push(performance.now()));
  });
}).observe(document, {subtree: true, childList: true, attributes: true});
addEventListener("keydown", (event) => (probe.input = event.timeStamp, probe.paints = []), true);
"""


class Case(NamedTuple):
    name: str
    page: str
    query: str
    label: str
    field: str
    times: float


_CASES = [
    Case("k, 12 variables", "forests", "k=0", "Edges k", "k", 10),
    Case("k, 100 variables", "forests", "source=random&dim=100", "Edges k", "k", 10),
    Case("variables", "forests", "source=random", "Variables", "dim", 2.5),
    Case("prior, 2-D", "correction", "prior=0.3", "Prior of class i", "prior", 2.5),
    Case("shift, 50-D", "correction", "source=random&dim=50", "Shift of the models", "shift", 2.5),
    Case("correction, 6 classes", "tournaments", "view=game", "Correction (1", "strength", 2.5),
    Case("correction, 30 classes", "tournaments", "classes=30", "Correction (1", "strength", 2.5),
]


def run(data: Path | None) -> Iterator[Result]:
    if not CHROMIUM:
        yield skipped("the live component", "no chromium on PATH")
        return
    with chromium() as browser, serve() as ours, _plain_server() as plain:
        for case in _CASES:
            path = f"{case.page}?{case.query}&seed={fresh_seed() % 10**9}"
            live = _slider(browser, f"{ours.url}/{path}", case.label)
            usual = _slider(
                browser, f"{plain}/?page={path.replace('?', '&')}&field={case.field}", ""
            )
            name = f"input to paint: {case.name}"
            yield faster(name, live[0], "st.slider, st.plotly_chart", usual[0], case.times)
            yield _rate(f"slider drag: {case.name}", live[1], f"st.slider: {usual[1]:.0f} a second")
        for name, path, label in [
            ("a class's mean, 2-D", "correction", "Mean of class i"),
            ("the test point, 6 classes", "tournaments", "Test point"),
            ("the test point, 30 classes", "tournaments?classes=30", "Test point"),
        ]:
            with _opened(browser, f"{ours.url}/{path}") as page:
                handle = page.get_by_role("slider", name=label)
                yield _rate(f"handle drag: {name}", _drag(page, handle, 150), "")


@contextmanager
def _plain_server() -> Iterator[str]:
    """In a folder of its own, so that Streamlit's default settings apply."""
    with tempfile.TemporaryDirectory() as folder:
        app, root = Path(folder) / "plain.py", Path(__file__).parents[1]
        app.write_text(
            f"import sys\nsys.path.insert(0, {str(root)!r})\n"
            "from benchmarks.plain_page import show\nshow()\n"
        )
        with serve(app) as server:
            yield server.url


@contextmanager
def _opened(browser: Browser, url: str) -> Iterator[Page]:
    with browser.new_page(viewport={"width": 1366, "height": 768}) as page:
        page.add_init_script(_PROBE)
        page.goto(url)
        page.wait_for_selector(".js-plotly-plot .main-svg", timeout=120_000)
        settle(page)
        page.wait_for_timeout(1500)
        yield page


def _slider(browser: Browser, url: str, label: str) -> tuple[Cost, float]:
    """The median time from an arrow key to the last paint it causes, and the rate in a drag."""
    with _opened(browser, url) as page:
        slider = page.get_by_role("slider", name=label).first
        slider.focus()
        times = []
        for _ in range(8):
            page.keyboard.press("ArrowRight")
            calm = "probe.paints.length && performance.now() - probe.paints.at(-1) > 400"
            page.wait_for_function(calm, polling=100)
            times.append(page.evaluate("probe.paints.at(-1) - probe.input"))
        return Cost(statistics.median(times[1:]) / 1000), _drag(
            page, slider, 350 if label == "Edges k" else 200
        )


def _drag(page: Page, control: Locator, reach: int, seconds: float = 2.0) -> float:
    """Frames a second in which a chart changed, while the pointer goes to and fro at 60 Hz."""
    box = control.bounding_box()
    assert box
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.evaluate("probe.paints = []")
    start = time.perf_counter()
    while (passed := time.perf_counter() - start) < seconds:
        page.mouse.move(x + reach * (1 - abs((passed * 4 + 1) % 4 - 2)), y)
        time.sleep(max(0.0, start + passed + 1 / 60 - time.perf_counter()))
    paints = page.evaluate("probe.paints.length")
    page.mouse.up()
    return paints / passed


def _rate(name: str, rate: float, beside: str) -> Result:
    return Result(name, f"{rate:.0f} updates a second", beside, "", "≥ 15", rate >= 15)
